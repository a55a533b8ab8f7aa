//===- Heap.cpp - The blocks that a call holds ----------------------------===//

#include "Heap.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr char kHeapFunctions[] = R"mlir(
!ptr = !llvm.ptr
!size = i{1}
!allocator = !llvm.struct<(ptr, ptr, ptr)>

// Returns the first slot that holds %block, or null.
llvm.func internal @main.find_slot(%heap: !ptr, %block: !ptr) -> !ptr {{
  %null = llvm.mlir.zero : !ptr
  %last = llvm.getelementptr %heap[{0}] : (!ptr) -> !ptr, !ptr
  llvm.br ^next(%heap : !ptr)
^next(%previous: !ptr):
  %more = llvm.icmp "ne" %previous, %last : !ptr
  llvm.cond_br %more, ^compare, ^exit(%null : !ptr)
^compare:
  %slot = llvm.getelementptr %previous[1] : (!ptr) -> !ptr, !ptr
  %held = llvm.load %slot : !ptr -> !ptr
  %found = llvm.icmp "eq" %held, %block : !ptr
  llvm.cond_br %found, ^exit(%slot : !ptr), ^next(%slot : !ptr)
^exit(%result: !ptr):
  llvm.return %result : !ptr
}

llvm.func internal @main.open_heap(%heap: !ptr, %allocator: !ptr) {{
  %empty = llvm.mlir.zero : !llvm.array<{0} x ptr>
  %slots = llvm.getelementptr %heap[1] : (!ptr) -> !ptr, !ptr
  llvm.store %allocator, %heap : !ptr, !ptr
  llvm.store %empty, %slots : !llvm.array<{0} x ptr>, !ptr
  llvm.return
}

llvm.func internal @main.allocate(%heap: !ptr, %bytes: i64) -> !ptr
    attributes {{no_inline} {{
  %null = llvm.mlir.zero : !ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.call @main.find_slot(%heap, %null) : (!ptr, !ptr) -> !ptr
  %has_room = llvm.icmp "ne" %slot, %null : !ptr
  %most = llvm.mlir.constant({2} : i64) : i64
  %fits = llvm.icmp "ule" %bytes, %most : i64
  %may_ask = llvm.and %has_room, %fits : i1
  llvm.cond_br %may_ask, ^ask, ^exit(%null : !ptr)
^ask:
  %allocator = llvm.load %heap : !ptr -> !ptr
  %fields = llvm.load %allocator : !ptr -> !allocator
  %self = llvm.extractvalue %fields[0] : !allocator
  %allocate = llvm.extractvalue %fields[1] : !allocator
  %wanted = llvm.intr.umax(%bytes, %one) : (i64, i64) -> i64
  // Unlike `llvm.trunc`, this also takes two types that are the same.
  %address = llvm.inttoptr %wanted : i64 to !ptr
  %size = llvm.ptrtoint %address : !ptr to !size
  %block = llvm.call %allocate(%self, %size) : !ptr, (!ptr, !size) -> !ptr
  llvm.store %block, %slot : !ptr, !ptr
  llvm.br ^exit(%block : !ptr)
^exit(%result: !ptr):
  llvm.return %result : !ptr
}

llvm.func internal @main.release(%heap: !ptr, %block: !ptr)
    attributes {{no_inline} {{
  %null = llvm.mlir.zero : !ptr
  %slot = llvm.call @main.find_slot(%heap, %block) : (!ptr, !ptr) -> !ptr
  llvm.store %null, %slot : !ptr, !ptr
  %allocator = llvm.load %heap : !ptr -> !ptr
  %fields = llvm.load %allocator : !ptr -> !allocator
  %self = llvm.extractvalue %fields[0] : !allocator
  %release = llvm.extractvalue %fields[2] : !allocator
  llvm.call %release(%self, %block) : !ptr, (!ptr, !ptr) -> ()
  llvm.return
}

llvm.func internal @main.close_heap(%heap: !ptr, %status: i32) {{
  %null = llvm.mlir.zero : !ptr
  %ok = llvm.mlir.constant(0 : i32) : i32
  %last = llvm.getelementptr %heap[{0}] : (!ptr) -> !ptr, !ptr
  %failed = llvm.icmp "ne" %status, %ok : i32
  llvm.cond_br %failed, ^visit(%last : !ptr), ^exit
^visit(%slot: !ptr):
  %block = llvm.load %slot : !ptr -> !ptr
  %is_held = llvm.icmp "ne" %block, %null : !ptr
  llvm.cond_br %is_held, ^release, ^next
^release:
  llvm.call @main.release(%heap, %block) : (!ptr, !ptr) -> ()
  llvm.br ^next
^next:
  %previous = llvm.getelementptr %slot[-1] : (!ptr) -> !ptr, !ptr
  %more = llvm.icmp "ne" %previous, %heap : !ptr
  llvm.cond_br %more, ^visit(%previous : !ptr), ^exit
^exit:
  llvm.return
}
)mlir";

void ingot::addHeapFunctions(ModuleOp module, int64_t slots,
                             int64_t pointerBits) {
  if (failed(parseSourceString(
          llvm::formatv(kHeapFunctions, slots, pointerBits,
                        llvm::maxIntN(pointerBits))
              .str(),
          module.getBody(),
          ParserConfig(module.getContext(), /*verifyAfterParse=*/false))))
    llvm::reportFatalInternalError("the heap's functions do not parse");
}

Value ingot::buildHeap(OpBuilder &b, Location loc, int64_t slots) {
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Value count =
      LLVM::ConstantOp::create(b, loc, b.getI64IntegerAttr(slots + 1));
  return LLVM::AllocaOp::create(b, loc, pointer, pointer, count);
}

void ingot::buildOpenHeap(OpBuilder &b, Location loc, Value heap,
                          Value allocator) {
  LLVM::CallOp::create(b, loc, TypeRange(), "main.open_heap",
                       ValueRange{heap, allocator});
}

Value ingot::buildAllocate(OpBuilder &b, Location loc, Value heap,
                           Value bytes) {
  return LLVM::CallOp::create(b, loc, heap.getType(), "main.allocate",
                              ValueRange{heap, bytes})
      .getResult();
}

void ingot::buildRelease(OpBuilder &b, Location loc, Value heap, Value block) {
  LLVM::CallOp::create(b, loc, TypeRange(), "main.release",
                       ValueRange{heap, block});
}

void ingot::buildCloseHeap(OpBuilder &b, Location loc, Value heap,
                           Value status) {
  LLVM::CallOp::create(b, loc, TypeRange(), "main.close_heap",
                       ValueRange{heap, status});
}
