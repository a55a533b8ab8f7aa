//===- BufferizeHost.cpp - From the host's tensors to flat buffers --------===//

#include "Failures.h"
#include "HostBufferizer.h"
#include "ingot/Host/Passes.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_BUFFERIZEHOSTPASS
#include "ingot/Host/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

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

  OpBuilder b(old);
  auto host = func::FuncOp::create(b, loc, kHostName,
                                   b.getFunctionType({}, b.getI32Type()));
  b.setInsertionPointToEnd(host.addEntryBlock());
  func::ReturnOp::create(b, loc, buildStatus(b, loc, INGOT_OK));
  for (size_t count = interface->getDimensions().size(); count > 0; --count)
    appendArgument(host, Role::Dimension, b.getIndexType());
  HostBufferizer bufferizer(host);
  if (failed(bufferizer.run(old, *interface)))
    return failure();
  getIngotDialect(b.getContext())
      .getWeightsAttrHelper()
      .setAttr(module, bufferizer.getWeights());
  old.erase();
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
