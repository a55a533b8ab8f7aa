//===- CommandLine.cpp - Options and their help ---------------------------===//

#include "ingot/Runtime/CommandLine.h"

#include "ingot/Runtime/Error.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>

using namespace mlir::ingot::runtime;

void CommandLine::add(std::string name, std::string valueName, std::string help,
                      Handler handler) {
  options.push_back({std::move(name), std::move(valueName), std::move(help),
                     std::move(handler)});
}

void CommandLine::printHelp() const {
  constexpr size_t kIndent = 25;
  constexpr size_t kWidth = 80;
  std::cout << introduction << "\n\nOptions:\n";
  for (const Option &option : options) {
    std::string line = "  " + option.name + " " + option.valueName;
    std::istringstream words(option.help);
    for (std::string word; words >> word;) {
      if (line.size() + 1 + word.size() > kWidth) {
        std::cout << line << '\n';
        line.clear();
      }
      line.resize(std::max(line.size(), kIndent), ' ');
      line += " " + word;
    }
    std::cout << line << '\n';
  }
  std::cout << conclusion;
}

std::optional<Arguments> CommandLine::parse(const Arguments &arguments) const {
  Arguments others;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string &argument = *next++;
    if (argument == "--help" || argument == "-h") {
      printHelp();
      return std::nullopt;
    }
    if (argument.size() < 2 || argument.front() != '-') {
      others.push_back(argument);
      continue;
    }

    size_t equals = argument.find('=');
    std::string name = argument.substr(0, equals);
    auto option = std::find_if(options.begin(), options.end(),
                               [&](const Option &o) { return o.name == name; });
    if (option == options.end())
      throw Error("unknown option '" + name + "'; see --help");
    bool isFlag = option->valueName.empty();
    std::string value;
    if (equals != std::string::npos)
      value = argument.substr(equals + 1);
    else if (!isFlag && next != arguments.end())
      value = *next++;
    if (isFlag != value.empty())
      throw Error(name + (isFlag ? " takes no value"
                                 : " needs a value: " + option->valueName));
    try {
      option->handler(value);
    } catch (const Error &error) {
      throw Error(name + ": " + error.what());
    }
  }
  return others;
}

int64_t mlir::ingot::runtime::parseInteger(const std::string &text, int64_t low,
                                           int64_t high) {
  int64_t value = 0;
  const char *end = text.data() + text.size();
  auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc() && stop == end && value >= low && value <= high)
    return value;
  std::string range = high == INT64_MAX ? "of at least " + std::to_string(low)
                                        : "from " + std::to_string(low) +
                                              " to " + std::to_string(high);
  throw Error("expected an integer " + range + ", but found '" + text + "'");
}

int mlir::ingot::runtime::runMain(
    int argc, char **argv, const std::function<bool(const Arguments &)> &body) {
  // A write past the limit on file sizes then fails, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    bool succeeded = body(Arguments(argv + 1, argv + argc));
    if (!std::cout.flush())
      throw Error(std::string("cannot write the standard output: ") +
                  std::strerror(errno));
    return succeeded ? 0 : 1;
  } catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
