//===- ProcessorCheck.cpp - An error in place of SIGILL -------------------===//
//
// `cpuid` traps in a virtual machine, and then takes longer than a small model.
// A model has no mutable global in which to keep the answer, so it leaves a
// stamp at the start of the arena, and asks only when it finds none there. The
// stamp also says which level of a fleet is to run.
//
//===----------------------------------------------------------------------===//

#include "ProcessorCheck.h"

#include "ingot/Runtime/Abi.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace mlir;
using namespace mlir::ingot;

namespace {
enum CpuidRegister : uint8_t { Eax, Ebx, Ecx, Edx };

/// Where `cpuid` reports some features, each with its bit.
struct FeatureWord {
  uint32_t leaf;
  uint32_t subleaf;
  CpuidRegister reg;
  std::pair<StringRef, unsigned> bits[11];
};
} // namespace

/// The features whose instructions LLVM may choose unasked, by its names. No
/// `xgetbv` runs before the bit for OSXSAVE, which stands here for "avx" too.
static constexpr FeatureWord kFeatureWords[] = {
    // clang-format off
    {1, 0, Ecx, {{"sse3", 0}, {"pclmul", 1}, {"ssse3", 9}, {"fma", 12},
                 {"sse4.1", 19}, {"sse4.2", 20}, {"movbe", 22}, {"popcnt", 23},
                 {"avx", 27}, {"avx", 28}, {"f16c", 29}}},
    {7, 0, Ebx, {{"bmi", 3}, {"avx2", 5}, {"bmi2", 8}, {"avx512f", 16},
                 {"avx512dq", 17}, {"avx512ifma", 21}, {"avx512cd", 28},
                 {"avx512bw", 30}, {"avx512vl", 31}}},
    {7, 0, Ecx, {{"avx512vbmi", 1}, {"avx512vbmi2", 6}, {"gfni", 8},
                 {"avx512vnni", 11}, {"avx512bitalg", 12},
                 {"avx512vpopcntdq", 14}}},
    {7, 0, Edx, {{"avx512fp16", 23}}},
    {7, 1, Eax, {{"avxvnni", 4}, {"avx512bf16", 5}, {"avxifma", 23}}},
    {7, 1, Edx, {{"avxvnniint8", 4}, {"avxneconvert", 5}, {"avxvnniint16", 10}}},
    {0x80000001, 0, Ecx, {{"lzcnt", 5}, {"sse4a", 6}, {"xop", 11}, {"fma4", 16},
                          {"tbm", 21}}},
    // clang-format on
};

static constexpr StringLiteral kBaselineProcessor = "x86-64";

/// The bits of XCR0 by which the system says that it saves these registers.
static constexpr uint32_t kAvxState = 0x06;
static constexpr uint32_t kAvx512State = 0xe6;

static llvm::Value *buildInstruction(llvm::IRBuilder<> &b, StringRef name,
                                     StringRef constraints, unsigned results,
                                     ArrayRef<llvm::Value *> operands) {
  auto words = [&](size_t count) {
    return SmallVector<llvm::Type *>(count, b.getInt32Ty());
  };
  auto *type = llvm::FunctionType::get(
      llvm::StructType::get(b.getContext(), words(results)),
      words(operands.size()), /*isVarArg=*/false);
  return b.CreateCall(
      llvm::InlineAsm::get(type, name, constraints, /*hasSideEffects=*/true),
      operands);
}

/// Builds code that goes to `lacking` unless the processor has `features`.
static void buildFeatureTests(llvm::IRBuilder<> &b, StringRef features,
                              llvm::BasicBlock *lacking) {
  auto require = [&](llvm::Value *condition) {
    auto *next =
        llvm::BasicBlock::Create(b.getContext(), "", lacking->getParent());
    b.CreateCondBr(condition, next, lacking);
    b.SetInsertPoint(next);
  };
  auto requireBits = [&](llvm::Value *word, uint32_t mask) {
    require(b.CreateICmpEQ(b.CreateAnd(word, mask), b.getInt32(mask)));
  };
  std::map<std::pair<uint32_t, uint32_t>, llvm::Value *> answers;
  auto ask = [&](uint32_t leaf, uint32_t subleaf, CpuidRegister reg) {
    llvm::Value *&answer = answers[{leaf, subleaf}];
    if (!answer)
      answer = buildInstruction(b, "cpuid", "={ax},={bx},={cx},={dx},0,2", 4,
                                {b.getInt32(leaf), b.getInt32(subleaf)});
    return b.CreateExtractValue(answer, reg);
  };
  auto isNeeded = [&](StringRef name) {
    return !name.empty() &&
           llvm::is_contained(llvm::split(features, ','), name);
  };

  for (const FeatureWord &word : kFeatureWords) {
    uint32_t mask = 0;
    for (auto [name, bit] : word.bits)
      mask |= isNeeded(name) ? 1U << bit : 0;
    if (mask == 0)
      continue;
    // Every x86-64 processor has the other leaves.
    if (word.leaf == 7)
      require(b.CreateICmpUGE(ask(0, 0, Eax), b.getInt32(word.leaf)));
    requireBits(ask(word.leaf, word.subleaf, word.reg), mask);
  }
  if (isNeeded("avx")) {
    llvm::Value *state =
        buildInstruction(b, "xgetbv", "={ax},={dx},{cx}", 2, b.getInt32(0));
    requireBits(b.CreateExtractValue(state, 0),
                isNeeded("avx512f") ? kAvx512State : kAvxState);
  }
}

/// Returns the arena of the call that `entry` gets, and its size. Goes to
/// `skip` if there are none.
static std::pair<llvm::Value *, llvm::Value *>
buildArenaArguments(llvm::IRBuilder<> &b, llvm::Function &entry,
                    llvm::BasicBlock *skip) {
  if (entry.arg_size() > 1)
    return {entry.getArg(0), entry.getArg(1)};
  llvm::Value *call = entry.getArg(0);
  auto loadMember = [&](llvm::Type *type, size_t offset) {
    return b.CreateLoad(type, b.CreatePtrAdd(call, b.getInt64(offset)));
  };
  auto *present = llvm::BasicBlock::Create(b.getContext(), "", &entry);
  auto *whole = llvm::BasicBlock::Create(b.getContext(), "", &entry);
  b.CreateCondBr(b.CreateIsNull(call), skip, present);
  b.SetInsertPoint(present);
  b.CreateCondBr(
      b.CreateICmpULT(loadMember(b.getInt64Ty(), offsetof(ingot_call, size)),
                      b.getInt64(offsetof(ingot_call, dims))),
      skip, whole);
  b.SetInsertPoint(whole);
  return {loadMember(b.getPtrTy(), offsetof(ingot_call, arena)),
          loadMember(b.getInt64Ty(), offsetof(ingot_call, arena_bytes))};
}

/// Adds a function like `run`, for any x86-64 processor, that takes its name.
static llvm::Function *takeOverEntry(llvm::Function &run) {
  auto *entry = llvm::Function::Create(run.getFunctionType(), run.getLinkage(),
                                       "", run.getParent());
  entry->addFnAttr("target-cpu", kBaselineProcessor);
  entry->takeName(&run);
  run.setName(entry->getName() + ".checked");
  run.setLinkage(llvm::GlobalValue::InternalLinkage);
  return entry;
}

void ingot::addProcessorCheck(ArrayRef<ProcessorChoice> choices) {
  llvm::Function *entry = takeOverEntry(*choices.back().run);
  auto addBlock = [&] {
    return llvm::BasicBlock::Create(entry->getContext(), "", entry);
  };
  llvm::IRBuilder<> b(addBlock());
  llvm::BasicBlock *read = addBlock();
  llvm::BasicBlock *test = addBlock();

  // Without room for a stamp, the call gets an error from what it runs.
  auto [arena, bytes] = buildArenaArguments(b, *entry, test);
  b.CreateCondBr(
      b.CreateAnd(b.CreateIsNotNull(arena),
                  b.CreateICmpUGE(bytes, b.getInt64(sizeof(uint64_t)))),
      read, test);

  // A stamp is mixed with its own address, so that a copy of an arena has none.
  auto mixWithAddress = [&](llvm::Value *word, llvm::Value *place) {
    return b.CreateXor(b.CreatePtrToInt(place, b.getInt64Ty()), word);
  };
  b.SetInsertPoint(read);
  llvm::Value *found =
      b.CreateFreeze(b.CreateAlignedLoad(b.getInt64Ty(), arena, llvm::Align()));
  llvm::SwitchInst *known = b.CreateSwitch(mixWithAddress(found, arena), test);

  b.SetInsertPoint(test);
  llvm::PHINode *place = b.CreatePHI(b.getPtrTy(), 0);
  for (llvm::BasicBlock *from : llvm::predecessors(test))
    place->addIncoming(
        from == read ? arena : llvm::ConstantPointerNull::get(b.getPtrTy()),
        from);

  // Models that ask the same questions share a stamp. One that asked for less
  // says nothing of the better levels.
  SmallVector<StringRef> asked;
  for (auto [run, features] : choices) {
    asked.push_back(features);
    llvm::ConstantInt *stamp =
        b.getInt64(llvm::xxh3_64bits(llvm::join(asked, ";")));
    llvm::BasicBlock *write = addBlock();
    llvm::BasicBlock *proceed = addBlock();
    llvm::BasicBlock *lacking = addBlock();
    known->addCase(stamp, proceed);
    buildFeatureTests(b, features, lacking);
    b.CreateCondBr(b.CreateIsNull(place), proceed, write);
    b.SetInsertPoint(write);
    b.CreateAlignedStore(mixWithAddress(stamp, place), place, llvm::Align());
    b.CreateBr(proceed);

    b.SetInsertPoint(proceed);
    llvm::CallInst *call =
        b.CreateCall(run, llvm::to_vector_of<llvm::Value *>(
                              llvm::make_pointer_range(entry->args())));
    if (run->isDeclaration())
      call->setTailCallKind(llvm::CallInst::TCK_MustTail);
    b.CreateRet(call);
    b.SetInsertPoint(lacking);
  }
  b.CreateRet(b.getInt32(INGOT_ERROR_PROCESSOR));
}

/// Without SSE4.1, FMA or F16C, LLVM calls a library for these.
static bool needsFloatExtensions(const llvm::Function &function) {
  return llvm::any_of(llvm::instructions(function), [](const auto &op) {
    return op.getType()->isHalfTy() || (llvm::isa<llvm::IntrinsicInst>(op) &&
                                        op.getType()->isFloatingPointTy());
  });
}

void ingot::keepToBaseline(llvm::Function &function) {
  if (function.isDeclaration() || needsFloatExtensions(function))
    return;
  function.addFnAttr("target-cpu", kBaselineProcessor);
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = dyn_cast<llvm::CallInst>(&instruction))
      if (llvm::Function *callee = call->getCalledFunction())
        keepToBaseline(*callee);
}
