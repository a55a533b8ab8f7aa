//===- ArenaPicture.cpp - The arena over time -----------------------------===//

#include "Markup.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

/// The picture stretches to its box, so this is only a unit.
static constexpr double kPictureHeight = 1000;

/// With more dispatches than this, one gets under six pixels of a wide page.
static constexpr size_t kCrowdedDispatches = 160;

/// Returns the most bytes in use at once, and the dispatch that needs them.
static std::pair<int64_t, size_t> findPeak(const Plan &plan) {
  std::vector<int64_t> changes(plan.dispatches.size() + 1);
  for (const Placement &buffer : plan.arena.buffers) {
    changes[buffer.first] += buffer.bytes;
    changes[buffer.last + 1] -= buffer.bytes;
  }
  std::pair<int64_t, size_t> peak;
  int64_t bytes = 0;
  for (auto [dispatch, change] : llvm::enumerate(changes)) {
    bytes += change;
    if (bytes > peak.first)
      peak = {bytes, dispatch};
  }
  return peak;
}

static void writeBuffer(raw_ostream &os, const Plan &plan,
                        const Placement &buffer, int64_t top) {
  const Dispatch &writer = plan.dispatches[buffer.first];
  const Kernel &kernel = plan.kernels[writer.kernel];
  double scale = kPictureHeight / static_cast<double>(top);
  os << llvm::formatv(
      R"(<a href="#d{0}" tabindex="-1"><rect class="{1}" x="{0}" width="{2}" )"
      R"(y="{3:f2}" height="{4:f2}"><title>{5} at {6}, dispatches {0} to {7})"
      "\n{8}: {9}</title></rect></a>\n",
      buffer.first, getKindClass(kernel.kind), buffer.last - buffer.first + 1,
      scale * static_cast<double>(top - buffer.offset - buffer.bytes),
      scale * static_cast<double>(buffer.bytes), formatBytes(buffer.bytes),
      formatBytes(buffer.offset), buffer.last, escapeMarkup(kernel.name),
      escapeMarkup(writer.node));
}

/// Labels about eight dispatches, at round numbers.
static void writeTimeAxis(raw_ostream &os, size_t count) {
  size_t step = 1;
  for (size_t turn = 0; count > 8 * step; ++turn)
    step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
  os << "<div class=\"time\">";
  for (size_t dispatch = 0; dispatch < count; dispatch += step)
    os << llvm::formatv("<span style=\"left:{0:f2}%\">{1}</span>",
                        100 * (static_cast<double>(dispatch) + 0.5) /
                            static_cast<double>(count),
                        dispatch);
  os << "</div>";
}

void inspect::writeArenaPicture(raw_ostream &os, const Plan &plan) {
  const Arena &arena = plan.arena;
  if (arena.buffers.empty()) {
    os << "<p>No kernel needs a buffer in the arena.</p>\n";
    return;
  }
  int64_t top = 0;
  llvm::SetVector<StringRef> kinds;
  for (const Placement &buffer : arena.buffers) {
    top = std::max(top, buffer.offset + buffer.bytes);
    kinds.insert(plan.kernels[plan.dispatches[buffer.first].kernel].kind);
  }
  auto [peak, when] = findPeak(plan);
  os << llvm::formatv(
      "<p>For {0}, the buffers span {1}. The most in use at once is {2}, at "
      "<a href=\"#d{3}\">dispatch {3}</a>.{4}</p>\n",
      escapeMarkup(arena.describeCall()), formatBytes(top), formatBytes(peak),
      when,
      arena.sizes.empty() ? "" : " <code>--dim</code> chooses other sizes.");

  size_t count = plan.dispatches.size();
  bool isCrowded = count > kCrowdedDispatches;
  if (isCrowded)
    os << R"(<input type="checkbox" id="zoom"><label for="zoom">Zoom in</label>)";
  os << llvm::formatv(
      "<div class=\"arena{0}\" style=\"--dispatches:{1}\"><div "
      "class=\"offsets\">"
      "<span>{2}</span><span>{3}</span><span>0</span></div><div "
      "class=\"scroll\"><div class=\"plot\"><svg viewBox=\"0 0 {1} {4:f0}\" "
      "preserveAspectRatio=\"none\" role=\"img\" aria-label=\"The arena's "
      "buffers over time\">\n",
      isCrowded ? " crowded" : "", count, formatBytes(top),
      formatBytes(top / 2), kPictureHeight);
  for (const Placement &buffer : arena.buffers)
    writeBuffer(os, plan, buffer, top);
  os << "</svg>";
  writeTimeAxis(os, count);
  os << "</div></div></div>\n<p class=\"aside\">Each rectangle is a buffer. "
        "Dispatches run across, and the colour is that of the first kernel to "
        "use it:";
  for (StringRef kind : kinds)
    os << " <span class=\"kind " << getKindClass(kind) << "\">" << kind
       << "</span>";
  os << "</p>\n";
}
