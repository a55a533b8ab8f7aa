//===- Tables.cpp - Dispatches as constant data ---------------------------===//

#include "Tables.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr unsigned kFieldBits = 16;
static constexpr unsigned kOffsetBits = 64 - kFieldBits;

/// Two kilobytes of stack.
static constexpr size_t kBasesInFullTable = 256;

static constexpr StringLiteral kTableWalker = R"mlir(
!ptr = !llvm.ptr
!header = !llvm.struct<(i16, i16, i16, i16)>
!executor = !llvm.struct<(ptr, i32, ptr)>
#compact = #llvm.loop_annotation<vectorize = <disable = true>,
                                 unroll = <disable = true>>

llvm.func internal @main.walk(%table: !ptr, %words: i64, %bases: !ptr,
    %args: !ptr, %executor: !ptr) attributes {no_inline} {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %field_bits = llvm.mlir.constant(16 : i64) : i64
  %field_mask = llvm.mlir.constant(65535 : i64) : i64
  %first_worker = llvm.mlir.constant(0 : i32) : i32
  %null = llvm.mlir.zero : !ptr
  %end = llvm.getelementptr %table[%words] : (!ptr, i64) -> !ptr, i64
  llvm.br ^dispatch(%table : !ptr)

^dispatch(%record: !ptr):
  %header = llvm.load %record : !ptr -> !header
  %kernel_field = llvm.extractvalue %header[0] : !header
  %tasks_field = llvm.extractvalue %header[1] : !header
  %operands_field = llvm.extractvalue %header[2] : !header
  %sharing_field = llvm.extractvalue %header[3] : !header
  %kernel_base = llvm.zext %kernel_field : i16 to i64
  %tasks_base = llvm.zext %tasks_field : i16 to i64
  %operands = llvm.zext %operands_field : i16 to i64
  %sharing = llvm.zext %sharing_field : i16 to i64
  %first = llvm.getelementptr %record[1] : (!ptr) -> !ptr, i64
  %next = llvm.getelementptr %first[%operands] : (!ptr, i64) -> !ptr, i64
  llvm.br ^operand(%first, %args : !ptr, !ptr)

^operand(%cursor: !ptr, %slot: !ptr):
  %pending = llvm.icmp "ne" %cursor, %next : !ptr
  llvm.cond_br %pending, ^decode, ^decoded

^decode:
  %word = llvm.load %cursor : !ptr -> i64
  %index = llvm.and %word, %field_mask : i64
  %offset = llvm.ashr %word, %field_bits : i64
  %base_at = llvm.getelementptr %bases[%index] : (!ptr, i64) -> !ptr, i64
  %base = llvm.load %base_at : !ptr -> i64
  %value = llvm.add %base, %offset : i64
  llvm.store %value, %slot : i64, !ptr
  %next_cursor = llvm.getelementptr %cursor[1] : (!ptr) -> !ptr, i64
  %next_slot = llvm.getelementptr %slot[1] : (!ptr) -> !ptr, i64
  llvm.br ^operand(%next_cursor, %next_slot : !ptr, !ptr)
      {loop_annotation = #compact}

^decoded:
  %kernel_at = llvm.getelementptr %bases[%kernel_base]
      : (!ptr, i64) -> !ptr, i64
  %tasks_at = llvm.getelementptr %bases[%tasks_base] : (!ptr, i64) -> !ptr, i64
  %tasks = llvm.load %tasks_at : !ptr -> i64
  %has_tasks = llvm.icmp "sgt" %tasks, %zero : i64
  llvm.cond_br %has_tasks, ^start, ^done

^done:
  %more = llvm.icmp "ne" %next, %end : !ptr
  llvm.cond_br %more, ^dispatch(%next : !ptr), ^exit

^exit:
  llvm.return
)mlir";

/// The two ends of the walker, of which a target takes one.
static constexpr StringLiteral kRunTasks = R"mlir(
^start:
  %kernel = llvm.load %kernel_at : !ptr -> !ptr
  %has_workers = llvm.icmp "ne" %executor, %null : !ptr
  %is_large = llvm.icmp "sge" %tasks, %sharing : i64
  %share = llvm.and %has_workers, %is_large : i1
  llvm.cond_br %share, ^parallel, ^serial

^parallel:
  %fields = llvm.load %executor : !ptr -> !executor
  %self = llvm.extractvalue %fields[0] : !executor
  %parallel_for = llvm.extractvalue %fields[2] : !executor
  llvm.call %parallel_for(%self, %kernel, %args, %tasks)
      : !ptr, (!ptr, !ptr, !ptr, i64) -> ()
  llvm.br ^done

^serial:
  llvm.call %kernel(%args, %zero, %tasks, %first_worker)
      : !ptr, (!ptr, i64, i64, i32) -> ()
  llvm.br ^done
}
)mlir";

static constexpr StringLiteral kLaunchTasks = R"mlir(
^start:
  %kernel = llvm.load %kernel_at : !ptr -> i64
  llvm.call @ingot_gpu_launch(%executor, %kernel, %sharing, %args, %operands,
      %tasks) : (!ptr, i64, i64, !ptr, i64, i64) -> ()
  llvm.br ^done
}

llvm.func @ingot_gpu_launch(!ptr, i64, i64, !ptr, i64, i64)
)mlir";

LLVM::LLVMFuncOp ingot::addTableWalker(ModuleOp module, bool isForGpu) {
  std::string text =
      (kTableWalker + (isForGpu ? kLaunchTasks : kRunTasks)).str();
  Block parsed;
  if (failed(parseSourceString(
          text, &parsed,
          ParserConfig(module.getContext(), /*verifyAfterParse=*/false))))
    llvm::reportFatalInternalError("the table walker does not parse");
  auto walker = cast<LLVM::LLVMFuncOp>(parsed.front());
  module.getBody()->getOperations().splice(module.end(),
                                           parsed.getOperations());
  return walker;
}

/// Builds the 64 bits that stand for `value` in a task's arguments.
static Value buildWord(OpBuilder &b, Value value) {
  Location loc = value.getLoc();
  if (isa<MemRefType>(value.getType()))
    value = memref::ExtractAlignedPointerAsIndexOp::create(b, loc, value);
  if (value.getType().isIndex())
    return arith::IndexCastOp::create(b, loc, b.getI64Type(), value);
  unsigned bits = value.getType().getIntOrFloatBitWidth();
  if (isa<FloatType>(value.getType()))
    value = arith::BitcastOp::create(b, loc, b.getIntegerType(bits), value);
  if (bits < 64)
    value = arith::ExtUIOp::create(b, loc, b.getI64Type(), value);
  return value;
}

/// Returns the word of `value` if it is a constant.
static std::optional<int64_t> getConstantWord(Value value) {
  if (APFloat number(0.0); matchPattern(value, m_ConstantFloat(&number)))
    return static_cast<int64_t>(number.bitcastToAPInt().getZExtValue());
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return static_cast<int64_t>(number.getZExtValue());
  return std::nullopt;
}

uint64_t DispatchTable::getBase(OpBuilder &b, Key key,
                                function_ref<Value()> build) {
  auto [entry, isNew] = indices.try_emplace(key, indices.size());
  if (isNew) {
    Value slot = LLVM::GEPOp::create(
        b, bases.getLoc(), bases.getType(), b.getI64Type(), bases,
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(entry->second)});
    LLVM::StoreOp::create(b, bases.getLoc(), build(), slot);
  }
  return entry->second;
}

uint64_t DispatchTable::getBase(OpBuilder &b, Value value) {
  Key key(value.getAsOpaquePointer(), nullptr);
  if (Attribute constant; matchPattern(value, m_Constant(&constant)))
    key.first = constant.getAsOpaquePointer();
  else if (auto view = value.getDefiningOp<memref::ViewOp>())
    key = {view.getSource().getAsOpaquePointer(),
           view.getByteShift().getAsOpaquePointer()};
  return getBase(b, key, [&] { return buildWord(b, value); });
}

uint64_t DispatchTable::encode(OpBuilder &b, Value operand) {
  while (auto cast = operand.getDefiningOp<memref::CastOp>())
    operand = cast.getSource();
  auto view = operand.getDefiningOp<memref::ViewOp>();
  std::optional<int64_t> offset =
      getConstantWord(view ? Value(view.getByteShift()) : operand);
  if (!offset || !llvm::isInt<kOffsetBits>(*offset))
    return getBase(b, operand);
  auto buildZero = [&]() -> Value {
    return LLVM::ConstantOp::create(b, bases.getLoc(), b.getI64IntegerAttr(0));
  };
  uint64_t base =
      view ? getBase(b, view.getSource()) : getBase(b, Key(), buildZero);
  return base | static_cast<uint64_t>(*offset) << kFieldBits;
}

void DispatchTable::append(DispatchOp dispatch) {
  OpBuilder b(dispatch);
  FlatSymbolRefAttr name = dispatch.getKernelAttr();
  uint64_t kernel =
      getBase(b, Key(name.getAsOpaquePointer(), nullptr), [&]() -> Value {
        if (launches)
          return LLVM::ConstantOp::create(
              b, dispatch.getLoc(),
              b.getI64IntegerAttr(launches->at(name.getAttr()).number));
        return LLVM::AddressOfOp::create(b, dispatch.getLoc(), bases.getType(),
                                         name);
      });
  uint64_t tasks = getBase(b, dispatch.getTasks());
  ValueRange operands = dispatch.getOperands().drop_front();
  uint64_t sharing = launches ? launches->at(name.getAttr()).threads
                              : std::min(dispatch.getMinParallel(),
                                         llvm::maxUIntN(kFieldBits));
  words.push_back(kernel | tasks << kFieldBits |
                  operands.size() << 2 * kFieldBits |
                  sharing << 3 * kFieldBits);
  for (Value operand : operands)
    words.push_back(encode(b, operand));
}

bool DispatchTable::isFull() const {
  return indices.size() >= kBasesInFullTable;
}
