//===- SizeFunction.cpp - Checking and measuring a call -------------------===//

#include "SizeFunction.h"

#include "Failures.h"
#include "HostModule.h"
#include "SizeChecks.h"

using namespace mlir;
using namespace mlir::ingot;

SizeFunction::SizeFunction(func::FuncOp host, StringRef name)
    : b(host), values(b) {
  b.setInsertionPointAfter(host);
  function =
      func::FuncOp::create(b, host.getLoc(), name, b.getFunctionType({}, {}));
  b.setInsertionPointToEnd(function.addEntryBlock());
  ArgumentAppender arguments(function);
  for (BlockArgument argument : getSizeArguments(host))
    if (std::optional<Role> role = getRole(host, argument))
      values.map(argument, arguments.append(*role, argument.getType()));
}

void SizeFunction::require(Value condition, ingot_status status,
                           StringRef message) {
  buildRequirement(b, condition.getLoc(), values.get(condition), status,
                   message);
}

void SizeFunction::requireAtLeast(Value size, int64_t low) {
  buildAtLeast(b, values.get(size), low);
}

void SizeFunction::requireAtMost(Value size, int64_t high) {
  buildAtMost(b, values.get(size), high);
}

void SizeFunction::finish(ValueRange sizes) {
  SmallVector<Value> results{buildStatus(b, function.getLoc(), INGOT_OK)};
  for (Value size : sizes)
    results.push_back(values.get(size));
  func::ReturnOp::create(b, function.getLoc(), results);
  function.setType(b.getFunctionType(function.getArgumentTypes(),
                                     ValueRange(results).getTypes()));
  for (Operation &op : function.front()) {
    guardDivision(&op);
    if (mayOverflow(&op))
      guardOverflow(&op);
  }
}
