//===- Summary.cpp - A summary, in words ----------------------------------===//

#include "ingot/Inspect/Summary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::ingot;
using namespace mlir::ingot::inspect;

std::string inspect::formatBytes(int64_t bytes) {
  static constexpr const char *kUnits[] = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024)
    return std::to_string(bytes) + " B";
  unsigned unit =
      std::min<unsigned>(llvm::Log2_64(bytes) / 10, std::size(kUnits));
  return llvm::formatv("{0:f1} {1}",
                       static_cast<double>(bytes) /
                           static_cast<double>(1LL << 10 * unit),
                       kUnits[unit - 1]);
}

std::string Port::describeTensor() const {
  if (!shape)
    return type + " of unknown rank";
  SmallVector<std::string> sizes;
  for (const auto &[size, label] : *shape) {
    if (size >= 0)
      sizes.push_back(std::to_string(size));
    else
      sizes.push_back(label.empty() ? "?" : label);
  }
  return type + "[" + llvm::join(sizes, ", ") + "]";
}

std::string Port::describeUse() const {
  SmallVector<std::string> parts;
  if (quantizedAxis >= 0)
    parts.push_back("quantised along axis " + std::to_string(quantizedAxis));
  else if (!scales.empty())
    parts.push_back("scale " + llvm::to_string(llvm::format("%g", scales[0])) +
                    ", zero point " + std::to_string(zeroPoints[0]));
  if (isAllocated)
    parts.push_back("its shape depends on data");
  return llvm::join(parts, "; ");
}

std::string Dimension::describeRange() const {
  std::string text = std::to_string(low);
  text += high ? " to " + std::to_string(*high) : " or more";
  return stored ? text + ", by default " + std::to_string(*stored) : text;
}

std::vector<std::pair<std::string, std::string>> Summary::listFigures() const {
  static constexpr std::pair<StringLiteral, StringLiteral> kLabels[] = {
      {"name", "name"},
      {"abi_version", "interface version"},
      {"target", "target"},
      {"instructions", "needs"},
      {"kernels", "kernels"},
      {"fallback_kernels", "fallback kernels"},
      {"dispatches", "dispatches"},
      {"file_bytes", "file"},
      {"code_bytes", "code"},
      {"table_bytes", "tables"},
      {"weight_bytes", "weights"},
      {"arena_bytes", "arena"},
      {"stack_bytes", "stack"}};
  std::vector<std::pair<std::string, std::string>> list;
  for (auto [key, label] : kLabels) {
    if (std::optional<StringRef> text = figures.getString(key))
      list.emplace_back(label, *text);
    else if (std::optional<int64_t> count = figures.getInteger(key))
      list.emplace_back(label, key.ends_with("_bytes")
                                   ? formatBytes(*count)
                                   : std::to_string(*count));
  }
  if (figures.getBoolean("uses_allocator").value_or(false))
    list.emplace_back("allocator", "needed");
  return list;
}

std::vector<std::pair<std::string, Survey::Uses>> Summary::sortOps() const {
  std::vector<std::pair<std::string, Survey::Uses>> sorted(ops.begin(),
                                                           ops.end());
  llvm::sort(sorted, [](const auto &lhs, const auto &rhs) {
    return std::tuple(lhs.second.isSupported, -lhs.second.count, lhs.first) <
           std::tuple(rhs.second.isSupported, -rhs.second.count, rhs.first);
  });
  return sorted;
}
