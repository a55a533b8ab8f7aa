//===- CommandLine.h - Options and their help -------------------*- C++ -*-===//
//
// `llvm::cl` would not do: emitted programs have no LLVM, and lld resets its
// global options whenever it links.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_RUNTIME_COMMANDLINE_H
#define INGOT_RUNTIME_COMMANDLINE_H

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mlir::ingot::runtime {

using Arguments = std::vector<std::string>;

class CommandLine {
public:
  using Handler = std::function<void(const std::string &value)>;

  /// `introduction` comes before the options in the help.
  explicit CommandLine(std::string introduction)
      : introduction(std::move(introduction)) {}

  /// Adds an option that takes a value, or a flag if `valueName` is empty. An
  /// error that `handler` throws gains the option's name.
  void add(std::string name, std::string valueName, std::string help,
           Handler handler);

  /// Adds text after the options in the help.
  void appendHelp(const std::string &text) { conclusion += text; }

  /// Handles the options and returns the other arguments, or nothing if it has
  /// printed the help.
  std::optional<Arguments> parse(const Arguments &arguments) const;

private:
  struct Option {
    std::string name;
    std::string valueName;
    std::string help;
    Handler handler;
  };

  void printHelp() const;

  std::string introduction;
  std::string conclusion;
  std::vector<Option> options;
};

/// Returns the integer that all of `text` spells, which must be in the range.
int64_t parseInteger(const std::string &text, int64_t low, int64_t high);

/// Calls `body` with the arguments of `main`, and returns the exit status: 1 if
/// it returns false or throws.
int runMain(int argc, char **argv,
            const std::function<bool(const Arguments &)> &body);

} // namespace mlir::ingot::runtime

#endif // INGOT_RUNTIME_COMMANDLINE_H
