//===- Arena.cpp - Where buffers lie, and when ----------------------------===//

#include "Arena.h"

#include "ingot/Dialect/IngotOps.h"
#include "ingot/Dialect/StoredSizes.h"
#include "ingot/Dialect/Weights.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

namespace {
class ArenaReader {
public:
  explicit ArenaReader(func::FuncOp host);

  void bind(Value argument, int64_t size) {
    constants[argument] = IntegerAttr::get(argument.getType(), size);
  }

  /// Folds the scalars of the host that follow from those that are bound.
  void evaluate();

  std::optional<Placement> place(memref::ViewOp view) const;

private:
  std::optional<int64_t> getSize(Value size) const;
  void addUses(Value buffer, Block *block, size_t &first, size_t &end) const;

  func::FuncOp host;
  DenseMap<Value, Attribute> constants;
  /// How many dispatches come before each op starts, and before it ends.
  DenseMap<Operation *, std::pair<size_t, size_t>> spans;
};
} // namespace

ArenaReader::ArenaReader(func::FuncOp host) : host(host) {
  size_t now = 0;
  host->walk([&](Operation *op, const WalkStage &) {
    auto &span = spans.try_emplace(op, now, now).first->second;
    now += isa<DispatchOp>(op);
    span.second = now;
  });
}

void ArenaReader::evaluate() {
  host.walk([&](Operation *op) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value value) {
      return constants.lookup(value);
    });
    SmallVector<OpFoldResult> folded;
    if (op->getNumResults() != 1 || op->getNumRegions() != 0 ||
        !op->getResult(0).getType().isIntOrIndexOrFloat() ||
        llvm::is_contained(operands, Attribute()) ||
        failed(op->fold(operands, folded)) || folded.size() != 1)
      return;
    auto same = dyn_cast<Value>(folded.front());
    Attribute constant =
        same ? constants.lookup(same) : cast<Attribute>(folded.front());
    constants[op->getResult(0)] = constant;
  });
}

std::optional<int64_t> ArenaReader::getSize(Value size) const {
  auto constant = dyn_cast_if_present<IntegerAttr>(constants.lookup(size));
  if (!constant || constant.getInt() < 0)
    return std::nullopt;
  return constant.getInt();
}

/// A use below `block` lasts for the whole op around it, which may be a loop.
void ArenaReader::addUses(Value buffer, Block *block, size_t &first,
                          size_t &end) const {
  for (Operation *user : buffer.getUsers()) {
    bool isAlias = false;
    for (Value alias : user->getResults()) {
      if (isa<BaseMemRefType>(alias.getType())) {
        addUses(alias, block, first, end);
        isAlias = true;
      }
    }
    if (isAlias)
      continue;
    auto [start, stop] = spans.at(block->findAncestorOpInBlock(*user));
    first = std::min(first, start);
    end = std::max(end, stop);
  }
}

std::optional<Placement> ArenaReader::place(memref::ViewOp view) const {
  std::optional<int64_t> offset = getSize(view.getByteShift());
  uint64_t bytes = getElementBytes(view.getType().getElementType());
  auto dynamic = view.getSizes().begin();
  for (int64_t size : view.getType().getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(
        bytes,
        ShapedType::isStatic(size) ? size : getSize(*dynamic++).value_or(0));
  size_t first = SIZE_MAX;
  size_t end = 0;
  addUses(view, view->getBlock(), first, end);
  // No dispatch sees a buffer that only the host uses between two of them.
  if (!offset || bytes == 0 ||
      bytes > static_cast<uint64_t>(INT64_MAX - *offset) || first >= end)
    return std::nullopt;
  return Placement{*offset, static_cast<int64_t>(bytes), first, end - 1};
}

static std::vector<std::pair<std::string, int64_t>>
chooseArenaSizes(ModuleOp module) {
  ArrayAttr dimensions = getIngotDialect(module.getContext())
                             .getInterfaceAttrHelper()
                             .getAttr(module)
                             .getDimensions();
  ArrayRef<int64_t> stored = getStoredSizes(module, dimensions.size());
  std::vector<std::pair<std::string, int64_t>> sizes;
  for (DimensionAttr dimension : dimensions.getAsRange<DimensionAttr>()) {
    int64_t least = std::max<int64_t>(
        stored.empty() ? dimension.getLow() : stored[sizes.size()], 1);
    sizes.emplace_back(dimension.getName().str(),
                       dimension.getHigh() < 0 ? least : dimension.getHigh());
  }
  return sizes;
}

std::string Arena::describeCall() const {
  std::string text = std::to_string(kWorkers) + " workers";
  for (const auto &[name, size] : sizes)
    text += ", " + name + "=" + std::to_string(size);
  return text;
}

Arena inspect::readArena(func::FuncOp host) {
  Arena arena{chooseArenaSizes(host->getParentOfType<ModuleOp>())};
  ArenaReader reader(host);
  ArrayRef sizes(arena.sizes);
  Value memory;
  for (BlockArgument argument : host.getArguments()) {
    auto role = host.getArgAttrOfType<StringAttr>(argument.getArgNumber(),
                                                  "ingot.role");
    StringRef name = role ? role.getValue() : "";
    if (name == "dimension" && !sizes.empty())
      reader.bind(argument, sizes.consume_front().second);
    else if (name == "workers")
      reader.bind(argument, Arena::kWorkers);
    else if (name == "arena")
      memory = argument;
  }
  reader.evaluate();
  host.walk([&](memref::ViewOp view) {
    if (view.getSource() != memory)
      return;
    if (std::optional<Placement> buffer = reader.place(view))
      arena.buffers.push_back(*buffer);
  });
  return arena;
}
