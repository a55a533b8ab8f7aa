//===- Page.cpp - A summary as one HTML page ------------------------------===//

#include "Markup.h"
#include "ingot/Analysis/NodeNames.h"
#include "ingot/Dialect/IngotDialect.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

static constexpr char kPageStyle[] =
#include "Page.inc"
    ;

/// The policy forbids scripts and requests, whatever the page holds.
static constexpr char kPageStart[] = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

/// Page.css has so many colours for kinds.
static constexpr uint32_t kKindColours = 12;

/// Up to so many dispatches, every kernel starts open.
static constexpr size_t kOpenDispatches = 12;

std::string inspect::escapeMarkup(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printHTMLEscaped(makePrintable(text), os);
  return escaped;
}

std::string inspect::getKindClass(StringRef kind) {
  auto number = static_cast<uint32_t>(
      symbolizeKernelKind(kind).value_or(KernelKind::Generic));
  // The first colour is the generic path's alone.
  return "k" + std::to_string(
                   number == 0 ? 0 : 1 + (number - 1) % (kKindColours - 1));
}

static void writeRow(raw_ostream &os, ArrayRef<std::string> cells) {
  os << "<tr>";
  for (const std::string &cell : cells)
    os << "<td>" << escapeMarkup(cell);
  os << '\n';
}

static void writeInterface(raw_ostream &os, const Summary &summary) {
  os << "<h2>Interface</h2>\n<table class=\"interface\">\n";
  for (auto [role, ports] :
       {std::pair("input", &summary.inputs), {"output", &summary.outputs}}) {
    for (const Port &port : *ports) {
      std::string use = port.describeUse();
      writeRow(os, {role, port.name,
                    port.describeTensor() + (use.empty() ? "" : "; ") + use});
    }
  }
  for (const Dimension &dimension : summary.dimensions)
    writeRow(os, {"dimension", dimension.name, dimension.describeRange()});
  os << "</table>\n<h2>Ops</h2>\n<ul class=\"nodes\">\n";
  for (const auto &[op, uses] : summary.sortOps())
    os << "<li><b>" << escapeMarkup(op) << "</b> " << uses.count << '\n';
  os << "</ul>\n";
}

static void writeFallbacks(raw_ostream &os, const Plan &plan) {
  os << "<h2>On the generic path</h2>\n";
  bool hasAny = false;
  for (auto [kernel, uses] :
       llvm::zip_equal(plan.kernels, plan.groupByKernel())) {
    if (kernel.fallback.empty())
      continue;
    hasAny = true;
    os << llvm::formatv(
        "<p class=\"fallback k0\"><a href=\"#d{0}\">{1}</a> "
        "<code>{2}</code>{3}<br>{4}</p>\n",
        uses.front(), escapeMarkup(kernel.name),
        escapeMarkup(plan.dispatches[uses.front()].node),
        uses.size() == 1 ? ""
                         : " and " + std::to_string(uses.size() - 1) + " more",
        escapeMarkup(kernel.fallback));
  }
  os << (hasAny ? "<p class=\"aside\">These run as scalar loops on one thread."
                : "<p>Nothing: every kernel is tuned.")
     << "</p>\n";
}

static void writeDispatch(raw_ostream &os, const Summary &summary,
                          const Dispatch &dispatch, size_t number) {
  os << llvm::formatv("<div class=\"dispatch\" id=\"d{0}\"><span>{0}</span>"
                      "<ul class=\"nodes\">",
                      number);
  for (const auto &[node, isAbsorbed] : dispatch.members) {
    os << (isAbsorbed ? "<li class=\"absorbed\">" : "<li>");
    if (std::string op = summary.opOfNode.lookup(node); !op.empty())
      os << "<b>" << escapeMarkup(op) << "</b> ";
    os << escapeMarkup(node);
  }
  if (dispatch.members.empty())
    os << "<li class=\"aside\">prepares a buffer";
  os << "</ul></div>\n";
}

/// Returns the distinct ops of a dispatch, as a hint at what its kernel does.
static std::string listOps(const Summary &summary, const Dispatch &dispatch) {
  std::vector<std::string> ops;
  for (const Member &member : dispatch.members) {
    std::string list = summary.opOfNode.lookup(member.node);
    for (StringRef op : llvm::split(list, ", "))
      if (!op.empty() && !llvm::is_contained(ops, op))
        ops.push_back(op.str());
  }
  return llvm::join(ops, ", ");
}

static void writeKernelList(raw_ostream &os, const Summary &summary,
                            const Plan &plan) {
  os << "<h2>Kernels</h2>\n<p class=\"aside\">Each kernel lists its "
        "dispatches, and each of those the nodes that it computes. A dashed "
        "node has left no code of its own, and is shown with its reader. Nodes "
        "that cost nothing, as most reshapes do, are left out.</p>\n";
  for (auto [kernel, uses] :
       llvm::zip_equal(plan.kernels, plan.groupByKernel())) {
    const Dispatch &first = plan.dispatches[uses.front()];
    os << llvm::formatv(
        "<details{0}><summary><span class=\"kind {1}\">{2}</span><span "
        "class=\"count\">&times;{3}</span><code>{4}</code><span "
        "class=\"aside\">{5}</span></summary>\n",
        plan.dispatches.size() <= kOpenDispatches ? " open" : "",
        getKindClass(kernel.kind), escapeMarkup(kernel.name), uses.size(),
        escapeMarkup(first.loops), escapeMarkup(listOps(summary, first)));
    for (size_t number : uses)
      writeDispatch(os, summary, plan.dispatches[number], number);
    os << "</details>\n";
  }
}

void Summary::writePage(raw_ostream &os) const {
  std::string title = escapeMarkup(llvm::sys::path::filename(path));
  os << kPageStart << "<title>" << title << "</title>\n<style>\n"
     << kPageStyle << "</style>\n<h1>" << title << "</h1>\n<p class=\"aside\">"
     << format << ", compiled for "
     << escapeMarkup(figures.getString("target").value_or("")) << "; needs "
     << escapeMarkup(figures.getString("instructions").value_or(""))
     << "</p>\n<dl>\n";
  for (const auto &[label, text] : listFigures())
    if (label != "target" && label != "needs")
      os << "<div><dt>" << label << "<dd>" << escapeMarkup(text) << "</div>\n";
  os << "</dl>\n";
  writeInterface(os, *this);
  if (!plan)
    return;
  writeFallbacks(os, *plan);
  os << "<h2>The arena over time</h2>\n";
  writeArenaPicture(os, *plan);
  writeKernelList(os, *this, *plan);
}
