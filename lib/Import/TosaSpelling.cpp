//===- TosaSpelling.cpp - TOSA as other versions print it -----------------===//

#include "TosaSpelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <algorithm>
#include <cstring>

using namespace mlir;

/// The attributes of an op come within this many bytes, unless they are data.
static constexpr size_t kOpTextBytes = 1024;

static bool anyTosaOpMatches(StringRef text, const llvm::Regex &pattern) {
  return llvm::any_of(llvm::split(text, '\n'), [&](StringRef line) {
    line = line.take_front(kOpTextBytes);
    return line.contains("tosa.") && pattern.match(line);
  });
}

bool ingot::isOldTosa(StringRef text) {
  return anyTosaOpMatches(
      text,
      llvm::Regex(R"(tosa\.(fully_connected|int_div|div)[" ])"
                  R"(|tosa\.const"[^{]*\{value =)"
                  R"(|tosa\.transpose"?[ (]%[^ ,]+, %)"
                  R"(|tosa\.[a-z0-9_]+[^/]*[{ ](new_shape|quantization_info|)"
                  R"(min_fp|min_int|multiples|start|shift|double_round|scale|)"
                  R"(out_shape) =)"));
}

bool ingot::isNewerTosa(StringRef text) {
  return anyTosaOpMatches(
      text, llvm::Regex(R"( tosa\.[a-z0-9_]+[^:{(]* [a-z_][a-z0-9_]*[(<])"));
}

namespace {
/// Text to put in place of `old`, which is a part of the model's text.
struct Respelling {
  StringRef old;
  std::string text;
};
} // namespace

/// MLIR 21 has strings where 22 has enums.
static void respellEnums(StringRef text, SmallVectorImpl<Respelling> &changes) {
  static constexpr std::pair<StringLiteral, StringLiteral> kEnums[] = {
      {"PROPAGATE", "nan_mode"},          {"IGNORE", "nan_mode"},
      {"SINGLE_ROUND", "rounding_mode"},  {"DOUBLE_ROUND", "rounding_mode"},
      {"INEXACT_ROUND", "rounding_mode"}, {"BILINEAR", "resize_mode"},
      {"NEAREST_NEIGHBOR", "resize_mode"}};
  for (size_t at = 0; (at = text.find("mode", at)) != StringRef::npos;) {
    at += strlen("mode");
    StringRef rest = text.substr(at).ltrim(' ');
    if (!rest.consume_front("="))
      continue;
    rest = rest.ltrim(' ');
    for (auto [value, attribute] : kEnums)
      if (rest.starts_with(("\"" + value + "\"").str()))
        changes.push_back({rest.take_front(value.size() + 2),
                           ("#tosa." + attribute + "<" + value + ">").str()});
  }
}

/// In a newer MLIR, `tosa.cast` has as a property what Ingot takes as a plain
/// attribute.
static void respellCasts(StringRef text, SmallVectorImpl<Respelling> &changes) {
  for (StringRef old :
       {"<{input_unsigned = false}>", "<{input_unsigned = true}>"})
    for (size_t at = 0; (at = text.find(old, at)) != StringRef::npos; ++at)
      changes.push_back(
          {text.substr(at, old.size()), old.drop_front().drop_back().str()});
}

std::optional<std::string> ingot::respellTosa(StringRef text) {
  SmallVector<Respelling, 0> changes;
  respellEnums(text, changes);
  respellCasts(text, changes);
  if (changes.empty())
    return std::nullopt;
  std::ranges::sort(changes, {},
                    [](const Respelling &change) { return change.old.data(); });
  std::string result;
  const char *copied = text.begin();
  for (const Respelling &change : changes) {
    result.append(copied, change.old.begin()).append(change.text);
    copied = change.old.end();
  }
  return result.append(copied, text.end());
}
