//===- SurveyMlir.cpp - What a model in MLIR declares ---------------------===//

#include "ingot/Import/SurveyMlir.h"

#include "ingot/Analysis/NodeNames.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Import/LoadModel.h"

using namespace mlir;
using namespace mlir::ingot;

static bool worksOnTensors(Operation *op) {
  return !op->hasTrait<OpTrait::IsTerminator>() &&
         (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>) ||
          llvm::any_of(op->getResultTypes(), llvm::IsaPred<ShapedType>));
}

Survey ingot::surveyMlir(ModuleOp module) {
  Survey survey{.format = "MLIR"};
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!worksOnTensors(op))
      return;
    std::string name = op->getName().getStringRef().str();
    std::string node = getNodeName(op->getLoc());
    std::string earlier = survey.opOfNode.lookup(node);
    survey.addNode(name, node, /*isSupported=*/true);
    // A converter gives one name to all that it makes of a node.
    bool isConstant = op->hasTrait<OpTrait::ConstantLike>();
    if (isConstant || earlier.empty())
      survey.opOfNode[node] = isConstant ? earlier : name;
    else if (!StringRef(earlier).contains(name))
      survey.opOfNode[node] += ", " + name;
  });
  return survey;
}

void ingot::markUnsupportedOps(ModuleOp module, Survey &survey) {
  // Until it has an interface, a model may still have buffers and calls.
  if (!getIngotDialect(module.getContext())
           .getInterfaceAttrHelper()
           .isAttrPresent(module))
    return;
  Survey refused;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isSupportedOp(op->getName()))
      refused.addNode(op->getName().getStringRef().str(),
                      getNodeName(op->getLoc()), /*isSupported=*/false);
  });
  for (const auto &[name, uses] : refused.ops)
    survey.ops[name] = uses;
}
