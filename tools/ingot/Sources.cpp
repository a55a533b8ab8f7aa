//===- Sources.cpp - The files that a model is made of --------------------===//

#include "Sources.h"

#include "ingot/Dialect/Weights.h"
#include "ingot/Runtime/Error.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include <filesystem>
#include <set>

using namespace mlir;

SmallVector<std::string>
ingot::listSources(ModuleOp module, const std::string &path,
                   ArrayRef<std::string> externalData) {
  std::set<std::string> names(externalData.begin(), externalData.end());
  AttrTypeWalker walker;
  walker.addWalk(
      [&](FileBytesAttr bytes) { names.insert(bytes.getFile().str()); });
  module.walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });

  SmallVector<std::string> sources = {path};
  for (const std::string &name : names)
    sources.push_back(std::filesystem::path(path).replace_filename(name));
  return sources;
}

static std::string escapeForMake(StringRef path) {
  if (path.contains('\n') || path.ends_with("\\"))
    throw ingot::runtime::Error("--depfile: Make cannot spell the name '" +
                                path.str() + "'");
  std::string escaped;
  size_t backslashes = 0;
  for (char c : path) {
    // Backslashes stand for themselves, except before what one escapes.
    if (c == ' ' || c == '\t' || c == '#')
      escaped.append(backslashes + 1, '\\');
    else if (c == '$')
      escaped += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    escaped += c;
  }
  return escaped;
}

std::string ingot::formatMakeRule(StringRef output,
                                  ArrayRef<std::string> sources) {
  std::string rule = escapeForMake(output) + ":";
  for (const std::string &source : sources)
    rule.append(" \\\n  ").append(escapeForMake(source));
  return rule + "\n";
}
