//===- Sparsity.cpp - Weights that leave out their zeros ------------------===//
//
// A sparse tensor is a tree with a level for each axis, and then one for each
// axis of a block. A level is dense, or lists each node's children as in CSR.
//
//===----------------------------------------------------------------------===//

#include "ModelFile.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::from_tflite;

/// A few bytes of a file can ask for any amount of memory.
static constexpr int64_t kMaxDensifiedBytes = int64_t{1} << 30;

static void requireWellFormed(bool condition) {
  require(condition, "its sparse indices are damaged");
}

static Axes readIndices(schema::Indices type, const void *table) {
  requireWellFormed(table != nullptr);
  if (type == schema::Indices::Ints)
    return getNumbers(static_cast<const schema::Ints *>(table)->values());
  if (type == schema::Indices::Shorts)
    return getNumbers(static_cast<const schema::Shorts *>(table)->values());
  requireWellFormed(type == schema::Indices::Bytes);
  return getNumbers(static_cast<const schema::Bytes *>(table)->values());
}

/// Returns the offsets of the children of the nodes that are at `offsets`.
static Axes descend(ArrayRef<int64_t> offsets, const schema::SparseAxis &level,
                    int64_t size, int64_t stride) {
  Axes children;
  if (!level.is_sparse()) {
    for (int64_t offset : offsets)
      for (int64_t index : llvm::seq(size))
        children.push_back(offset + index * stride);
    return children;
  }
  Axes segments = readIndices(level.segments_type(), level.segments());
  Axes indices = readIndices(level.indices_type(), level.indices());
  requireWellFormed(segments.size() > offsets.size() && segments[0] == 0 &&
                    llvm::is_sorted(segments) &&
                    segments.back() <= std::ssize(indices));
  for (auto [node, offset] : llvm::enumerate(offsets)) {
    requireWellFormed(segments[node + 1] - segments[node] <= size);
    for (int64_t child : llvm::seq(segments[node], segments[node + 1])) {
      requireWellFormed(indices[child] >= 0 && indices[child] < size);
      children.push_back(offset + indices[child] * stride);
    }
  }
  return children;
}

std::string from_tflite::densify(const schema::Tensor &tensor, StringRef values,
                                 int64_t elementBytes) {
  Axes sizes = getNumbers(tensor.shape());
  int64_t rank = std::ssize(sizes);
  int64_t total = llvm::product_of(sizes) * elementBytes;
  require(total <= kMaxDensifiedBytes, "it is too large to be made dense");
  Axes order = getNumbers(tensor.sparsity()->traversal_order());
  Axes blocked = getNumbers(tensor.sparsity()->block_map());
  SmallVector<const schema::SparseAxis *> levels =
      getTables(tensor.sparsity()->axes());
  requireWellFormed(total > 0 && order.size() == levels.size() &&
                    order.size() == sizes.size() + blocked.size() &&
                    isPermutationVector(order));

  Axes strides = computeStrides(sizes);
  Axes levelOf = invertPermutationVector(order);
  for (int64_t axis : blocked) {
    int64_t block = levels[levelOf[sizes.size()]]->dense_size();
    requireWellFormed(axis >= 0 && axis < rank && block > 0 &&
                      sizes[axis] % block == 0);
    sizes.push_back(block);
    strides.push_back(strides[axis]);
    sizes[axis] /= block;
    strides[axis] *= block;
  }

  Axes offsets{0};
  for (auto [level, axis] : llvm::zip_equal(levels, order))
    offsets = descend(offsets, *level, sizes[axis], strides[axis]);
  requireWellFormed(std::ssize(offsets) * elementBytes <= std::ssize(values));
  std::string dense(total, 0);
  for (auto [index, offset] : llvm::enumerate(offsets))
    llvm::copy(values.substr(index * elementBytes, elementBytes),
               dense.begin() + offset * elementBytes);
  return dense;
}
