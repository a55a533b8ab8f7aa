//===- FrameSizes.cpp - The stack frames that LLVM lays out ---------------===//

#include "FrameSizes.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/TargetParser/RISCVTargetParser.h"

using namespace mlir::ingot;

/// A frame with vectors in it is counted for the longest that a board has.
static constexpr uint64_t kLongestBoardVector = 1024;

/// Returns the bytes of `frame` that grow with the vector length. LLVM leaves
/// them out of the frame's size.
static uint64_t countScalableBytes(const llvm::MachineFrameInfo &frame) {
  int64_t lowest = 0;
  for (int slot = 0; slot < frame.getObjectIndexEnd(); ++slot)
    if (!frame.isDeadObjectIndex(slot) &&
        frame.getStackID(slot) == llvm::TargetStackID::ScalableVector)
      lowest = std::min(lowest, frame.getObjectOffset(slot));
  if (lowest == 0)
    return 0;
  // Padding above these slots keeps them aligned.
  return -lowest * (kLongestBoardVector / llvm::RISCV::RVVBitsPerBlock) +
         frame.getMaxAlign().value();
}

namespace {
class RecordFrameSizes : public llvm::MachineFunctionPass {
public:
  explicit RecordFrameSizes(StackUsage &stack)
      : MachineFunctionPass(identity), stack(stack) {}

  llvm::StringRef getPassName() const override { return "Record frame sizes"; }

protected:
  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    const llvm::MachineFrameInfo &frame = function.getFrameInfo();
    stack.setFrameBytes(function.getFunction(),
                        frame.getStackSize() + countScalableBytes(frame));
    return false;
  }

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

private:
  static inline char identity = 0;
  StackUsage &stack;
};
} // namespace

llvm::Pass *mlir::ingot::createRecordFrameSizesPass(StackUsage &stack) {
  return new RecordFrameSizes(stack);
}
