//===- Findings.cpp - What a check has found ------------------------------===//

#include "ingot/Check/Findings.h"

#include "ingot/Analysis/NodeNames.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::check;
namespace json = llvm::json;

static std::string formatPosition(size_t index, const runtime::Shape &shape) {
  runtime::Shape position(shape.size());
  for (size_t axis : llvm::reverse(llvm::seq(shape.size()))) {
    position[axis] = static_cast<int64_t>(index) % shape[axis];
    index /= shape[axis];
  }
  return llvm::formatv("[{0}]", llvm::iterator_range(position));
}

Comparison::Comparison(const runtime::Tensor &actual,
                       const runtime::Tensor &wanted, const Distance &distance,
                       const Distance &tolerance)
    : tensor(describe(*actual.type, actual.shape)), distance(distance),
      tolerance(tolerance) {
  if (actual.shape != wanted.shape)
    worst = "it is not " + describe(*wanted.type, wanted.shape);
  else if (distance.largest > 0)
    worst = "element " + formatPosition(distance.worst, actual.shape) + " is " +
            actual.formatElement(distance.worst) + ", not " +
            wanted.formatElement(distance.worst);
}

bool Findings::agree() const {
  return !culprit && llvm::all_of(outputs, [](const Output &output) {
    return !output.comparison || output.comparison->agrees();
  });
}

static std::string formatError(double error) {
  if (error == 0 || std::isinf(error))
    return error == 0 ? "0" : "inf";
  return llvm::formatv("{0:e1}", error);
}

static void writeComparison(raw_ostream &os, const Comparison &comparison) {
  const auto &[tensor, worst, distance, tolerance] = comparison;
  os << tensor << (comparison.agrees() ? " agrees" : " DIFFERS");
  if (distance.largest == 0)
    os << " exactly";
  else if (comparison.agrees() || distance.largest > tolerance.largest)
    os << ": error " << formatError(distance.largest) << ", tolerance "
       << formatError(tolerance.largest);
  else
    os << ": root mean square error " << formatError(distance.rms)
       << ", tolerance " << formatError(tolerance.rms);
  os << '\n';
  if (!comparison.agrees())
    os << "    " << worst << '\n';
  else if (comparison.isLoose())
    os << "    note: a tolerance this wide can hide a fault\n";
  if (distance.nans != 0)
    os << "    note: the reference has NaN in " << distance.nans
       << " of its elements\n";
}

void Findings::writeText(raw_ostream &os) const {
  for (const Input &input : inputs)
    os << "input  " << makePrintable(input.name) << ": " << input.tensor
       << (input.isMadeUp ? ", made up\n" : "\n");
  for (const Output &output : outputs) {
    os << "output " << makePrintable(output.name) << ": ";
    if (output.comparison)
      writeComparison(os, *output.comparison);
    else
      os << "not compared\n";
  }
  os << "\nThe tuned build " << (agree() ? "agrees with " : "differs from ")
     << (hasExpected ? "the expected outputs.\n" : "the generic path.\n");
  if (pathsAgree)
    os << "It agrees with the generic path, so look at the import or at the "
          "files.\n";
  if (!culprit)
    return;
  os << "The first node that differs"
     << (hasExpected && !pathsAgree ? " from the generic path" : "")
     << (pathsAgree ? ", of those that give an output," : "") << " is '"
     << makePrintable(culprit->node) << "'";
  if (!culprit->op.empty())
    os << " (" << makePrintable(culprit->op) << ")";
  os << ":\n  ";
  writeComparison(os, culprit->comparison);
}

/// JSON has no infinity.
static json::Value describeError(double error) {
  return std::isinf(error) ? json::Value(nullptr) : error;
}

static json::Object describeComparison(StringRef name,
                                       const Comparison &comparison) {
  return json::Object{
      {"name", json::fixUTF8(name)},
      {"tensor", comparison.tensor},
      {"agrees", comparison.agrees()},
      {"error", describeError(comparison.distance.largest)},
      {"tolerance", describeError(comparison.tolerance.largest)},
      {"rms_error", describeError(comparison.distance.rms)},
      {"rms_tolerance", describeError(comparison.tolerance.rms)},
      {"nans", static_cast<int64_t>(comparison.distance.nans)},
      {"worst", comparison.worst}};
}

void Findings::writeJson(raw_ostream &os) const {
  json::Array inputList;
  for (const Input &input : inputs)
    inputList.push_back(json::Object{{"name", json::fixUTF8(input.name)},
                                     {"tensor", input.tensor},
                                     {"made_up", input.isMadeUp}});
  json::Array outputList;
  for (const Output &output : outputs)
    if (output.comparison)
      outputList.push_back(describeComparison(output.name, *output.comparison));
  json::Value node = nullptr;
  if (culprit) {
    json::Object object =
        describeComparison(culprit->node, culprit->comparison);
    object["op"] = json::fixUTF8(culprit->op);
    object["reference"] = pathsAgree ? "expected" : "generic";
    node = std::move(object);
  }
  json::Value findings =
      json::Object{{"agrees", agree()},
                   {"reference", hasExpected ? "expected" : "generic"},
                   {"inputs", std::move(inputList)},
                   {"outputs", std::move(outputList)},
                   {"first_node", std::move(node)}};
  os << llvm::formatv("{0:2}\n", findings);
}
