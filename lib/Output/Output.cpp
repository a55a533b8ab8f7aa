//===- Output.cpp - From the LLVM dialect to files ------------------------===//

#include "ingot/Output/Output.h"

#include "DeviceOutput.h"
#include "GpuRuntime.h"
#include "Link.h"
#include "ObjectCode.h"
#include "WeightsObject.h"
#include "ingot/Target/Fleet.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::ingot;

/// Weights are written in small pieces, and there may be gigabytes of them.
static constexpr size_t kFileBufferBytes = 256 << 10;

std::string Report::toJson() const {
  llvm::json::Object json{{"target", target},
                          {"instructions", instructions},
                          {"kernels", kernels},
                          {"dispatches", dispatches},
                          {"fallback_kernels", fallbackKernels},
                          {"code_bytes", codeBytes},
                          {"table_bytes", tableBytes},
                          {"weight_bytes", weightBytes},
                          {"stack_bytes", stackBytes},
                          {"arena_bytes", arenaBytes},
                          {"uses_allocator", usesAllocator}};
  if (sharedWeightBytes)
    json["shared_weight_bytes"] = *sharedWeightBytes;
  return llvm::formatv("{0:2}\n", llvm::json::Value(std::move(json)));
}

LogicalResult
ingot::writeFile(StringRef path, Location loc,
                 function_ref<LogicalResult(raw_ostream &)> write) {
  std::error_code error;
  llvm::raw_fd_ostream os(path, error);
  LogicalResult written = success();
  if (!error) {
    os.SetBufferSize(kFileBufferBytes);
    written = write(os);
    os.close();
    error = os.error();
    os.clear_error();
  }
  if (error)
    return emitError(loc, "cannot write ") << path << ": " << error.message();
  return written;
}

LogicalResult ingot::writeFile(StringRef path, Location loc, StringRef bytes) {
  return writeFile(path, loc, [&](raw_ostream &os) {
    os << bytes;
    return success();
  });
}

/// Returns the bytes of instructions and of constant pools.
static int64_t countCodeBytes(const llvm::object::ObjectFile &object) {
  uint64_t bytes = 0;
  for (llvm::object::SectionRef section : object.sections())
    if (section.isText() ||
        llvm::cantFail(section.getName()).contains("rodata.cst"))
      bytes += section.getSize();
  return static_cast<int64_t>(bytes);
}

/// Returns the float type that `target` lacks, if one of `imports` emulates it.
static StringRef findEmulatedFloat(ArrayRef<StringRef> imports,
                                   const Target &target) {
  auto mentions = [&](StringRef mode, StringRef multiplyAdd) {
    return llvm::any_of(imports, [&](StringRef name) {
      return name.contains(mode) || name == multiplyAdd;
    });
  };
  if (target.scalarFloatBits < 32 && mentions("sf", "fmaf"))
    return "f32";
  return target.scalarFloatBits < 64 && mentions("df", "fma") ? "f64" : "";
}

/// Checks that `object` would link on bare metal.
static LogicalResult checkImports(const llvm::object::ObjectFile &object,
                                  const Model &model, StringRef import) {
  SmallVector<StringRef> forbidden;
  for (llvm::object::SymbolRef symbol : object.symbols()) {
    StringRef name = llvm::cantFail(symbol.getName());
    if (llvm::cantFail(symbol.getFlags()) &
            llvm::object::SymbolRef::SF_Undefined &&
        name != "memcpy" && name != "memset" && name != import &&
        name != model.getWeightsSymbol() &&
        !(model.target.isGpu() && isGpuRuntimeImport(name)))
      forbidden.push_back(name);
  }
  if (forbidden.empty())
    return success();
  InFlightDiagnostic error = emitError(model.loc);
  if (StringRef type = findEmulatedFloat(forbidden, model.target);
      !type.empty())
    error << "the model computes in " << type << ", which "
          << model.target.instructions << " has no instructions for, so ";
  return error << "the code needs " << forbidden
               << ", but a model may need only memcpy and memset";
}

static std::string describeInstructions(const Target &target, StringRef cpu) {
  if (cpu.empty())
    return target.instructions;
  // A RISC-V processor adds to the target's extensions, and takes none away.
  if (target.isRISCV())
    return target.instructions + " and the extensions of " + cpu.str();
  if (std::optional<Target> other = Target::lookup(cpu);
      other && !isFleet(*other))
    return other->instructions;
  return ("the instructions of " + cpu).str();
}

/// Assembly is the device's alone, so that its vendor's tools read it.
static LogicalResult writeGpuListing(const Model &model,
                                     const OutputOptions &options,
                                     const DeviceOutput &device,
                                     raw_ostream &os) {
  os << device.listing;
  if (options.kind == OutputKind::Assembly)
    return success();
  os << "\n; The host's module follows.\n\n";
  return writeListing(model, options, os);
}

FailureOr<Report> ingot::writeOutput(ModuleOp module,
                                     const OutputOptions &options,
                                     StringRef path, Timer timer) {
  FailureOr<Model> model = Model::read(module, options.name);
  if (failed(model))
    return failure();

  FailureOr<DeviceOutput> device = DeviceOutput();
  if (model->target.isGpu()) {
    TimingScope compiling = timer.nest("device code");
    device = takeDeviceOutput(module, *model, options);
    if (failed(device))
      return failure();
  }

  bool isListing =
      options.kind == OutputKind::Assembly || options.kind == OutputKind::LLVM;
  if (isListing) {
    TimingScope listing = timer.nest("listing");
    if (failed(writeFile(path, model->loc, [&](raw_ostream &os) {
          if (model->target.isGpu())
            return writeGpuListing(*model, options, *device, os);
          return writeListing(*model, options, os);
        })))
      return failure();
  }

  model->deviceCode = device->image;
  Timer codeTimer = timer.nest("machine code");
  TimingScope compiling = codeTimer;
  FailureOr<ObjectCode> machineCode =
      compileToObject(*model, options, codeTimer);
  if (failed(machineCode))
    return failure();
  compiling.stop();
  std::unique_ptr<llvm::object::ObjectFile> object =
      llvm::cantFail(llvm::object::ObjectFile::createObjectFile(
          llvm::MemoryBufferRef(machineCode->bytes, options.name)));
  // A listing goes unchecked, since it is how one finds the offending call.
  if (!isListing && !options.sanitizer &&
      failed(checkImports(*object, *model, options.import)))
    return failure();
  if (!isListing &&
      failed(linkModel(*model, machineCode->bytes, options, path, timer)))
    return failure();

  Report report = model->report;
  report.instructions = describeInstructions(model->target, options.cpu);
  report.codeBytes = countCodeBytes(*object) + std::ssize(device->image);
  report.weightBytes = countWeightBytes(*model);
  report.stackBytes = machineCode->stackBytes;
  return report;
}
