//===- BufferizeHost.cpp - From the host's tensors to flat buffers --------===//

#include "Failures.h"
#include "HostBufferizer.h"
#include "ingot/Host/CallMemory.h"
#include "ingot/Host/Passes.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_BUFFERIZEHOSTPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

/// Builds a function before `old` that takes the dimensions and succeeds.
static func::FuncOp startHost(func::FuncOp old, InterfaceAttr interface) {
  OpBuilder b(old);
  Location loc = old.getLoc();
  auto host = func::FuncOp::create(b, loc, kHostName,
                                   b.getFunctionType({}, b.getI32Type()));
  b.setInsertionPointToEnd(host.addEntryBlock());
  func::ReturnOp::create(b, loc, buildStatus(b, loc, INGOT_OK));
  ArgumentAppender arguments(host);
  for (size_t count = interface.getDimensions().size(); count > 0; --count)
    arguments.append(Role::Dimension, b.getIndexType());
  return host;
}

static LogicalResult bufferizeHost(ModuleOp module, func::FuncOp old) {
  FailureOr<InterfaceAttr> interface = findInterface(module);
  if (failed(interface))
    return failure();
  Location loc = old.getLoc();
  if (!old.getBody().hasOneBlock() ||
      old.getNumArguments() != interface->getInputs().size() ||
      old.getNumResults() != interface->getOutputs().size())
    return emitError(loc, "expected one block with the interface's ")
           << interface->getInputs().size() << " inputs and "
           << interface->getOutputs().size() << " outputs";

  LateSizes late;
  while (true) {
    size_t known = late.count();
    func::FuncOp host = startHost(old, *interface);
    HostBufferizer bufferizer(host, late);
    if (failed(bufferizer.run(old, *interface)))
      return failure();
    if (late.count() == known) {
      getIngotDialect(old.getContext())
          .getWeightsAttrHelper()
          .setAttr(module, bufferizer.getWeights());
      break;
    }
    bufferizer.getShapesFunction().erase();
    host->dropAllReferences();
    host.erase();
  }
  old.erase();

  SmallVector<int64_t> allocated(late.outputs.begin(), late.outputs.end());
  llvm::sort(allocated);
  if (!allocated.empty())
    module->setAttr(kAllocatedOutputs,
                    DenseI64ArrayAttr::get(module.getContext(), allocated));
  return success();
}

namespace {
struct BufferizeHost : ingot::impl::BufferizeHostPassBase<BufferizeHost> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> host = findFunction(getOperation(), kHostName);
    if (failed(host) || failed(bufferizeHost(getOperation(), *host)))
      signalPassFailure();
  }
};
} // namespace
