//===- CodeGenerator.h - LLVM, set up for tuned kernels ---------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_CODEGENERATOR_H
#define INGOT_LIB_OUTPUT_CODEGENERATOR_H

#include "StackUsage.h"
#include "ingot/Output/Output.h"
#include "ingot/Target/Target.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::ingot {

struct MachineCode {
  /// An object file, or assembly text.
  SmallString<0> bytes;
  StackDepth stack;
};

class CodeGenerator {
public:
  /// `cpu` replaces the target's processor, unless it is empty.
  static FailureOr<CodeGenerator> create(const Target &target, StringRef cpu,
                                         Location loc);

  /// Returns the features that the code may use, separated by commas.
  std::string getFeatures() const;

  /// Translates a module in the LLVM dialect. Returns null after an error.
  std::unique_ptr<llvm::Module> translate(ModuleOp module,
                                          llvm::LLVMContext &context) const;

  /// Optimises `code`, and then instruments it if there is a `sanitizer`.
  void optimize(llvm::Module &code, std::optional<Sanitizer> sanitizer) const;

  /// Generates code from `code`, which is of no further use.
  FailureOr<MachineCode> generate(llvm::Module &code,
                                  llvm::CodeGenFileType type) const;

private:
  CodeGenerator(std::unique_ptr<llvm::TargetMachine> machine, Target target,
                Location loc)
      : machine(std::move(machine)), target(std::move(target)), loc(loc) {}

  void configure(llvm::Function &function) const;

  std::unique_ptr<llvm::TargetMachine> machine;
  Target target;
  Location loc;
};

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_CODEGENERATOR_H
