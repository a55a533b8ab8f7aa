//===- Text.cpp - A summary for a terminal --------------------------------===//

#include "ingot/Analysis/NodeNames.h"
#include "ingot/Inspect/Summary.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

using TextRows = std::vector<std::vector<std::string>>;

/// A longer cell pushes only its own row to the right.
static constexpr int kMaxColumnWidth = 40;

static void writeRows(raw_ostream &os, StringRef title, TextRows rows) {
  if (rows.empty())
    return;
  auto measure = llvm::sys::unicode::columnWidthUTF8;
  SmallVector<int> widths;
  for (std::vector<std::string> &row : rows) {
    while (!row.empty() && row.back().empty())
      row.pop_back();
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [cell, width] : llvm::zip(row, widths)) {
      cell = makePrintable(cell);
      width = std::max(width, std::min(measure(cell), kMaxColumnWidth));
    }
  }
  os << '\n' << title << '\n';
  for (const std::vector<std::string> &row : rows) {
    int gap = 0;
    for (auto [cell, width] : llvm::zip(row, widths)) {
      os.indent(gap + 2) << cell;
      gap = std::max(width - measure(cell), 0);
    }
    os << '\n';
  }
}

static TextRows tabulatePorts(ArrayRef<Port> ports) {
  TextRows rows;
  for (const Port &port : ports)
    rows.push_back({port.name, port.describeTensor(), port.describeUse()});
  return rows;
}

static std::string countNoun(size_t count, StringRef one, StringRef many) {
  return (Twine(count) + " " + (count == 1 ? one : many)).str();
}

static void writeKernelKinds(raw_ostream &os, const Plan &plan) {
  llvm::MapVector<StringRef, std::pair<size_t, size_t>> kinds;
  TextRows fallbacks;
  for (auto [kernel, uses] :
       llvm::zip_equal(plan.kernels, plan.groupByKernel())) {
    ++kinds[kernel.kind].first;
    kinds[kernel.kind].second += uses.size();
    if (!kernel.fallback.empty())
      fallbacks.push_back(
          {kernel.name, plan.dispatches[uses.front()].node, kernel.fallback});
  }
  TextRows rows;
  for (auto [kind, counts] : kinds)
    rows.push_back({kind.str(), countNoun(counts.first, "kernel", "kernels"),
                    counts.second == 0
                        ? ""
                        : countNoun(counts.second, "dispatch", "dispatches")});
  writeRows(os, "Kernels", rows);
  writeRows(os, "On the generic path", fallbacks);
}

void Summary::writeText(raw_ostream &os) const {
  os << makePrintable(path) << ": " << format
     << (errors.empty() ? "\n" : "; it does not compile\n");
  writeRows(os, "Inputs", tabulatePorts(inputs));
  writeRows(os, "Outputs", tabulatePorts(outputs));
  TextRows rows;
  for (const Dimension &dimension : dimensions)
    rows.push_back({dimension.name, dimension.describeRange()});
  writeRows(os, "Dimensions", std::exchange(rows, {}));
  for (const auto &[op, uses] : sortOps())
    rows.push_back({op, std::to_string(uses.count),
                    uses.isSupported
                        ? ""
                        : "not supported; first at '" + uses.firstNode + "'"});
  writeRows(os, "Ops", std::exchange(rows, {}));
  if (plan)
    writeKernelKinds(os, *plan);

  for (const auto &[label, text] : listFigures()) {
    rows.push_back({label, text});
    if (label == "arena" && plan)
      rows.back().back() += " for " + plan->arena.describeCall();
  }
  writeRows(os, "Figures", rows);
}
