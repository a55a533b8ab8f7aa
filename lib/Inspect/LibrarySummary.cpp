//===- LibrarySummary.cpp - What a library says of itself -----------------===//

#include "LibraryImage.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Emulator/Damage.h"
#include "ingot/Emulator/GuestDescriptor.h"
#include "ingot/Inspect/Summary.h"
#include "ingot/Runtime/Tensor.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;
using llvm::object::ELFObjectFileBase;

/// What follows the last weight in its section, so that a vector may be loaded.
static constexpr int64_t kWeightTailBytes = 64;

/// The descriptor has no symbol, but it alone points to both of the model's
/// functions `arena_bytes` and `output_shapes`.
static uint64_t findDescriptor(const ELFObjectFileBase &file,
                               const LibraryImage &image) {
  llvm::StringMap<uint64_t> addresses;
  for (llvm::object::ELFSymbolRef symbol :
       file.isRelocatableObject() ? file.symbols()
                                  : file.getDynamicSymbolIterators())
    addresses[takeUndamaged(symbol.getName())] = image.getAddress(symbol);

  unsigned bytes = file.getBytesInAddress();
  // Four integers, three strings and three lists come before the functions.
  uint64_t offset = 4 * sizeof(int32_t) + 6 * uint64_t{bytes};
  SmallVector<uint64_t> found;
  for (StringRef name : addresses.keys()) {
    if (!name.consume_back("_descriptor"))
      continue;
    auto arena = addresses.find((name + "_arena_bytes").str());
    auto shapes = addresses.find((name + "_output_shapes").str());
    if (arena == addresses.end() || shapes == addresses.end())
      continue;
    for (uint64_t pointer : image.findPointers(arena->second))
      if (image.load(pointer + bytes, bytes) == shapes->second)
        found.push_back(pointer - offset);
  }
  if (found.size() != 1)
    throw runtime::Error(
        "expected a library with one model that Ingot compiled, but it has " +
        std::to_string(found.size()));
  return found.front();
}

static Port summarizeTensor(const ingot_tensor &tensor,
                            ArrayRef<Dimension> dimensions) {
  if (tensor.rank < 0 || (tensor.rank > 0 && !tensor.shape))
    reportDamage("a tensor has no shape");
  std::vector<Survey::Axis> axes;
  for (int32_t axis = 0; axis < tensor.rank; ++axis) {
    axes.push_back({tensor.shape[axis]});
    if (int32_t index = tensor.dimensions ? tensor.dimensions[axis] : -1;
        index >= 0 && index < std::ssize(dimensions))
      axes.back().name = dimensions[index].name;
  }
  Port port{{tensor.name, runtime::ElementType::get(tensor.type).name,
             std::move(axes)}};
  if (const ingot_quantization *q = tensor.quantization) {
    if (q->count < 1 || !q->scales || !q->zero_points)
      reportDamage("a quantised tensor has no scale");
    port.scales.assign(q->scales, q->scales + q->count);
    port.zeroPoints.assign(q->zero_points, q->zero_points + q->count);
    port.quantizedAxis = q->axis;
  }
  port.isAllocated = tensor.allocated != 0;
  return port;
}

/// A kernel's function is called KIND_NUMBER, unless the file is stripped.
static Plan listKernels(const ELFObjectFileBase &file) {
  std::map<std::pair<int64_t, StringRef>, StringRef> found;
  for (llvm::object::ELFSymbolRef symbol : file.symbols()) {
    // LLVM may add a suffix, and the levels of a fleet repeat names.
    StringRef name = takeUndamaged(symbol.getName()).split('.').first;
    auto [kind, digits] = name.rsplit('_');
    if (int64_t number = 0; symbol.getELFType() == llvm::ELF::STT_FUNC &&
                            symbolizeKernelKind(kind) &&
                            !digits.getAsInteger(10, number))
      found[{number, kind}] = name;
  }
  Plan plan;
  for (auto [key, name] : found)
    plan.kernels.push_back({name.str(), key.second.str()});
  return plan;
}

static void measureSections(const ELFObjectFileBase &file,
                            llvm::json::Object &figures) {
  int64_t code = 0;
  int64_t weights = 0;
  for (llvm::object::SectionRef section : file.sections()) {
    if (section.isText())
      code += std::ssize(takeUndamaged(section.getContents()));
    else if (holdsWeights(section))
      weights = std::ssize(takeUndamaged(section.getContents()));
  }
  figures["code_bytes"] = code;
  figures["weight_bytes"] = std::max<int64_t>(weights - kWeightTailBytes, 0);
}

Summary Summary::ofLibrary(const std::string &path) {
  auto owner = takeUndamaged(llvm::object::ObjectFile::createObjectFile(path));
  const auto &file = *cast<ELFObjectFileBase>(owner.getBinary());
  LibraryImage image(file);
  GuestDescriptor descriptor(image, file.getBytesInAddress(),
                             findDescriptor(file, image));
  const ingot_descriptor &model = descriptor.data;

  Summary summary{.format = file.isRelocatableObject() ? "object file"
                                                       : "shared library"};
  for (const ingot_dimension *size :
       ArrayRef(model.dimensions, model.dimension_count)) {
    Dimension dimension{size->name, size->low};
    if (size->high != INT64_MAX)
      dimension.high = size->high;
    if (size->stored >= 0)
      dimension.stored = size->stored;
    summary.dimensions.push_back(dimension);
  }
  for (const ingot_tensor *port : ArrayRef(model.inputs, model.input_count))
    summary.inputs.push_back(summarizeTensor(*port, summary.dimensions));
  for (const ingot_tensor *port : ArrayRef(model.outputs, model.output_count))
    summary.outputs.push_back(summarizeTensor(*port, summary.dimensions));

  const char *needs =
      descriptor.gpuArchitecture ? descriptor.gpuArchitecture : model.features;
  summary.figures =
      llvm::json::Object{{"name", llvm::json::fixUTF8(model.name)},
                         {"abi_version", descriptor.version},
                         {"target", llvm::json::fixUTF8(model.target)},
                         {"instructions", llvm::json::fixUTF8(needs)},
                         {"uses_allocator", descriptor.runEx != 0}};
  measureSections(file, summary.figures);
  summary.plan = listKernels(file);
  return summary;
}
