//===- NodeNames.cpp - The model's own names for ops ----------------------===//

#include "ingot/Analysis/NodeNames.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;

std::string ingot::getNodeName(Location loc) {
  if (auto node = loc->findInstanceOf<NameLoc>())
    return node.getName().str();
  auto position = loc->findInstanceOf<FileLineColLoc>();
  if (position && position.getLine() != 0)
    return "line " + std::to_string(position.getLine());
  return "";
}

std::string ingot::makePrintable(StringRef text) {
  namespace unicode = llvm::sys::unicode;
  std::string printable;
  while (!text.empty()) {
    const llvm::UTF8 *next = text.bytes_begin();
    llvm::UTF32 code = 0;
    bool isValid =
        llvm::convertUTF8Sequence(&next, text.bytes_end(), &code,
                                  llvm::strictConversion) == llvm::conversionOK;
    size_t bytes = isValid ? next - text.bytes_begin() : 1;
    bool isHarmless = isValid && unicode::isPrintable(static_cast<int>(code)) &&
                      !unicode::isFormatting(static_cast<int>(code));
    printable += isHarmless ? text.take_front(bytes) : "?";
    text = text.drop_front(bytes);
  }
  return printable;
}
