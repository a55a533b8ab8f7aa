//===- IngotOpt.cpp - Runs Ingot's passes one at a time -------------------===//

#include "ingot/Check/Passes.h"
#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Pipeline/Pipeline.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/Path.h"

using namespace mlir;

namespace {
/// Makes the dialect look for weights files beside the input.
struct FindWeights : DialectExtension<FindWeights, ingot::IngotDialect> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FindWeights)

  explicit FindWeights(StringRef input)
      : directory(llvm::sys::path::parent_path(input)) {}

  void apply(MLIRContext *, ingot::IngotDialect *dialect) const override {
    dialect->getWeightFiles().setDirectory(directory);
  }

  std::string directory;
};
} // namespace

int main(int argc, char **argv) {
  DialectRegistry registry;
  ingot::registerDialects(registry);
  ingot::registerPasses();
  ingot::registerCheckPasses();
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Runs Ingot's passes one at a time\n", registry);
  registry.addExtension(TypeID::get<FindWeights>(),
                        std::make_unique<FindWeights>(input));
  return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
}
