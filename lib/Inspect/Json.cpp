//===- Json.cpp - A summary for programs ----------------------------------===//

#include "ingot/Inspect/Summary.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;
namespace json = llvm::json;

template <typename Range, typename Function>
static json::Array mapToArray(const Range &items, Function describe) {
  json::Array array;
  for (const auto &item : items)
    array.push_back(describe(item));
  return array;
}

static json::Value axisToJson(const Survey::Axis &axis) {
  if (axis.size >= 0)
    return axis.size;
  return axis.name.empty() ? json::Value(nullptr) : json::fixUTF8(axis.name);
}

static json::Object portToJson(const Port &port) {
  json::Object object{{"name", json::fixUTF8(port.name)},
                      {"type", port.type},
                      {"shape", nullptr}};
  if (port.shape)
    object["shape"] = mapToArray(*port.shape, axisToJson);
  if (port.isAllocated)
    object["allocated"] = true;
  if (!port.scales.empty())
    object["quantization"] =
        json::Object{{"axis", port.quantizedAxis},
                     {"scales", mapToArray(port.scales,
                                           [](double scale) {
                                             return std::isfinite(scale)
                                                        ? json::Value(scale)
                                                        : nullptr;
                                           })},
                     {"zero_points", port.zeroPoints}};
  return object;
}

static json::Object dimensionToJson(const Dimension &dimension) {
  return json::Object{{"name", json::fixUTF8(dimension.name)},
                      {"low", dimension.low},
                      {"high", dimension.high},
                      {"stored", dimension.stored}};
}

static json::Object kernelToJson(const Kernel &kernel) {
  json::Object object{{"name", json::fixUTF8(kernel.name)},
                      {"kind", kernel.kind}};
  if (!kernel.fallback.empty())
    object["fallback"] = kernel.fallback;
  return object;
}

static json::Object planToJson(const Plan &plan) {
  auto dispatchToJson = [&](const Dispatch &dispatch) {
    return json::Object{
        {"kernel", json::fixUTF8(plan.kernels[dispatch.kernel].name)},
        {"node", json::fixUTF8(dispatch.node)},
        {"loops", dispatch.loops},
        {"nodes", mapToArray(dispatch.members, [](const Member &member) {
           return json::fixUTF8(member.node);
         })}};
  };
  auto bufferToJson = [](const Placement &buffer) {
    return json::Object{{"offset", buffer.offset},
                        {"bytes", buffer.bytes},
                        {"first", buffer.first},
                        {"last", buffer.last}};
  };
  json::Object object{{"kernels", mapToArray(plan.kernels, kernelToJson)}};
  if (!plan.dispatches.empty()) {
    object["dispatches"] = mapToArray(plan.dispatches, dispatchToJson);
    object["buffers"] = mapToArray(plan.arena.buffers, bufferToJson);
  }
  return object;
}

void Summary::writeJson(raw_ostream &os) const {
  json::Object object = figures;
  object["format"] = format;
  object["inputs"] = mapToArray(inputs, portToJson);
  object["outputs"] = mapToArray(outputs, portToJson);
  object["dimensions"] = mapToArray(dimensions, dimensionToJson);
  object["errors"] = mapToArray(errors, json::fixUTF8);
  json::Object counts;
  json::Array unsupported;
  for (const auto &[op, uses] : ops) {
    counts[json::fixUTF8(op)] = uses.count;
    if (!uses.isSupported)
      unsupported.push_back(json::fixUTF8(op));
  }
  object["ops"] = std::move(counts);
  object["unsupported_ops"] = std::move(unsupported);
  if (plan)
    object["plan"] = planToJson(*plan);
  os << llvm::formatv("{0:2}\n", json::Value(std::move(object)));
}
