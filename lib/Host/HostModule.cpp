//===- HostModule.cpp - The parts of a planned module ---------------------===//

#include "HostModule.h"

using namespace mlir;
using namespace mlir::ingot;

static constexpr StringLiteral kRoleAttribute = "ingot.role";
static constexpr StringLiteral kRoleNames[] = {
    "dimension", "input",  "output", "weights",      "workers",      "arena",
    "executor",  "status", "heap",   "host_weights", "device_status"};

std::optional<Role> ingot::getRole(func::FuncOp function,
                                   BlockArgument argument) {
  if (auto name = function.getArgAttrOfType<StringAttr>(argument.getArgNumber(),
                                                        kRoleAttribute))
    for (auto [index, known] : llvm::enumerate(kRoleNames))
      if (known == name.getValue())
        return static_cast<Role>(index);
  return std::nullopt;
}

void ingot::setRole(func::FuncOp function, BlockArgument argument, Role role) {
  function.setArgAttr(argument.getArgNumber(), kRoleAttribute,
                      StringAttr::get(function.getContext(),
                                      kRoleNames[static_cast<size_t>(role)]));
}

SmallVector<BlockArgument> ingot::getSizeArguments(func::FuncOp function) {
  return llvm::filter_to_vector(
      function.getArguments(), [&](BlockArgument argument) {
        std::optional<Role> role = getRole(function, argument);
        return role == Role::Dimension || role == Role::Workers;
      });
}

BlockArgument ingot::findArgument(func::FuncOp function, Role role) {
  for (BlockArgument argument : llvm::reverse(function.getArguments()))
    if (getRole(function, argument) == role)
      return argument;
  return {};
}

ArgumentAppender::ArgumentAppender(func::FuncOp function) : function(function) {
  function.getAllArgAttrs(attributes);
}

ArgumentAppender::~ArgumentAppender() {
  function.setFunctionType(FunctionType::get(
      function.getContext(), function.front().getArgumentTypes(),
      function.getResultTypes()));
  function.setAllArgAttrs(attributes);
}

BlockArgument ArgumentAppender::append(Role role, Type type) {
  Builder b(function);
  attributes.push_back(b.getDictionaryAttr(b.getNamedAttr(
      kRoleAttribute, b.getStringAttr(kRoleNames[static_cast<size_t>(role)]))));
  return function.front().addArgument(type, function.getLoc());
}

BlockArgument ingot::appendArgument(func::FuncOp function, Role role,
                                    Type type) {
  return ArgumentAppender(function).append(role, type);
}

BlockArgument ingot::getOrAppendArgument(func::FuncOp function, Role role,
                                         Type type) {
  if (BlockArgument argument = findArgument(function, role))
    return argument;
  return appendArgument(function, role, type);
}

MemRefType ingot::getBytesType(MLIRContext *context) {
  return MemRefType::get(ShapedType::kDynamic, IntegerType::get(context, 8));
}

FailureOr<func::FuncOp> ingot::findFunction(ModuleOp module, StringRef name) {
  auto function = module.lookupSymbol<func::FuncOp>(name);
  if (!function || function.isExternal())
    return emitError(module.getLoc(), "expected a definition of @") << name;
  return function;
}

FailureOr<InterfaceAttr> ingot::findInterface(ModuleOp module) {
  if (InterfaceAttr interface = getIngotDialect(module.getContext())
                                    .getInterfaceAttrHelper()
                                    .getAttr(module))
    return interface;
  return emitError(module.getLoc(), "expected a module with `ingot.interface`");
}

FailureOr<HostProgram> HostProgram::of(ModuleOp module) {
  FailureOr<func::FuncOp> host = findFunction(module, kHostName);
  if (failed(host))
    return failure();
  if (host->getNumResults() == 0 || !host->getResultTypes()[0].isInteger(32))
    return emitError(
        host->getLoc(),
        "expected a bufferized host function, which returns a status");

  HostProgram program{*host, {}};
  SymbolTable symbols(module);
  WalkResult result = host->walk([&](DispatchOp dispatch) -> WalkResult {
    auto kernel = symbols.lookup<func::FuncOp>(dispatch.getKernel());
    if (!kernel || kernel.isExternal() || kernel.getNumResults() != 0 ||
        llvm::any_of(kernel.getArgumentTypes(), llvm::IsaPred<TensorType>))
      return dispatch.emitOpError(
          "expected a kernel that is defined on buffers");
    program.kernels[kernel].push_back(dispatch);
    return WalkResult::advance();
  });
  if (result.wasInterrupted())
    return failure();
  return program;
}

BlockArgument ingot::addDestination(func::FuncOp kernel,
                                    ArrayRef<DispatchOp> dispatches,
                                    Type type) {
  DispatchOp dispatch = dispatches.front();
  size_t position = dispatch.getInputs().size() + dispatch.getOutputs().size();
  // A `func.func` can take any type, so this cannot fail.
  (void)kernel.insertArgument(position, type, {}, kernel.getLoc());
  return kernel.getArgument(position);
}

int64_t ingot::getStatistic(ModuleOp module, StringRef name) {
  DictionaryAttr statistics = getIngotDialect(module.getContext())
                                  .getStatisticsAttrHelper()
                                  .getAttr(module);
  auto value = statistics ? statistics.getAs<IntegerAttr>(name) : IntegerAttr();
  return value ? value.getValue().getSExtValue() : 0;
}

void ingot::recordStatistic(ModuleOp module, StringRef name, int64_t value) {
  Builder b(module.getContext());
  auto attribute = getIngotDialect(b.getContext()).getStatisticsAttrHelper();
  NamedAttrList statistics(attribute.getAttr(module));
  statistics.set(name, b.getI64IntegerAttr(value));
  attribute.setAttr(module, statistics.getDictionary(b.getContext()));
}
