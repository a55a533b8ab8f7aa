//===- SelectEntry.cpp - One function for the whole model -----------------===//

#include "ingot/Dialect/IngotDialect.h"
#include "ingot/Import/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::ingot {
#define GEN_PASS_DEF_SELECTENTRYPASS
#include "ingot/Import/Passes.h.inc"
} // namespace mlir::ingot

using namespace mlir;
using namespace mlir::ingot;

static FailureOr<func::FuncOp> findEntry(ModuleOp module) {
  SmallVector<func::FuncOp> candidates;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    if (function.getName() == "main")
      return function;
    if (function.isPublic())
      candidates.push_back(function);
  }
  if (candidates.size() == 1)
    return candidates.front();

  InFlightDiagnostic error = emitError(
      module.getLoc(),
      "expected a function called 'main', or one public function; found ");
  if (candidates.empty())
    error << "none";
  llvm::interleaveComma(candidates, error, [&](func::FuncOp function) {
    error << "'" << function.getName() << "'";
  });
  return error;
}

static void replaceByBody(func::CallOp call, Block &body) {
  OpBuilder b(call);
  IRMapping mapping;
  mapping.map(body.getArguments(), call.getOperands());
  for (Operation &op : body.without_terminator())
    b.clone(op, mapping);
  for (auto [result, returned] :
       llvm::zip(call.getResults(), body.getTerminator()->getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
}

/// Inlines every call in `function`, which `callers` are waiting for.
/// Upstream's inliner would canonicalize, and would silently leave what it
/// cannot inline.
static LogicalResult inlineCalls(func::FuncOp function, SymbolTable &symbols,
                                 DenseSet<Operation *> &callers) {
  callers.insert(function);
  WalkResult walk = function.walk([&](func::CallOp call) -> WalkResult {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    auto refuse = [&](StringRef cause) {
      return emitError(call.getLoc(), "cannot inline '")
             << call.getCallee() << "': " << cause;
    };
    if (!callee || callee.isExternal())
      return refuse("the model does not define it");
    if (callers.contains(callee))
      return refuse("it is recursive");
    if (!callee.getBody().hasOneBlock())
      return refuse("it has branches; use scf for control flow");
    if (failed(inlineCalls(callee, symbols, callers)))
      return failure();
    replaceByBody(call, callee.front());
    return success();
  });
  callers.erase(function);
  return failure(walk.wasInterrupted());
}

/// Returns whether `entry` may need `op`, its neighbour in the module.
/// Converters leave globals and initialisers there that nothing refers to.
static bool isStateOf(func::FuncOp entry, Operation *op) {
  if (isa<func::FuncOp>(op))
    return false;
  // TOSA refers to a variable by a string, which is no symbol use.
  if (!op->use_empty() || isa<tosa::VariableOp>(op))
    return true;
  return isa<SymbolOpInterface>(op) &&
         !SymbolTable::symbolKnownUseEmpty(op, entry);
}

namespace {
struct SelectEntry : ingot::impl::SelectEntryPassBase<SelectEntry> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<func::FuncOp> entry = findEntry(module);
    SymbolTable symbols(module);
    DenseSet<Operation *> callers;
    if (failed(entry) || failed(inlineCalls(*entry, symbols, callers)))
      return signalPassFailure();

    for (Operation &op : llvm::make_early_inc_range(module.getOps()))
      if (&op != *entry && !isStateOf(*entry, &op))
        op.erase();
    entry->setName("main");
    entry->setPublic();

    module->setDiscardableAttrs(llvm::filter_to_vector(
        module->getDiscardableAttrs(), [](NamedAttribute attribute) {
          return isa_and_present<IngotDialect>(attribute.getNameDialect());
        }));
  }
};
} // namespace
