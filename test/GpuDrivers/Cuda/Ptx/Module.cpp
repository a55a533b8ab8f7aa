#include "Ptx/Module.h"

#include "Ptx/Block.h"

#include <cstdlib>
#include <cstring>

namespace ptx {
namespace {

class ModuleReader {
public:
  ModuleReader(std::string_view text, Module &module, Memory &memory)
      : lexer(text), module(module), memory(memory) {}

  void readDirective();

  Lexer lexer;
  Declarations declarations;

private:
  std::vector<Variable> readParameters();
  Extent readExtent();
  void readFunction(bool isKernel);
  void readGlobal();

  Module &module;
  Memory &memory;
};

} // namespace

std::vector<Variable> ModuleReader::readParameters() {
  std::vector<Variable> parameters;
  if (lexer.take("("))
    for (; !lexer.take(")"); lexer.take(",")) {
      lexer.expect(".param");
      parameters.push_back(lexer.variable());
    }
  return parameters;
}

Extent ModuleReader::readExtent() {
  Extent extent = {1, 1, 1};
  for (unsigned &size : extent) {
    size = lexer.integer();
    if (!lexer.take(","))
      break;
  }
  return extent;
}

void ModuleReader::readFunction(bool isKernel) {
  Declarations::Function function;
  function.results = readParameters();
  std::string_view name = lexer.next();
  function.parameters = readParameters();
  Kernel kernel{std::string(name)};
  while (!lexer.take("{")) {
    if (lexer.take(";"))
      return;
    if (lexer.take(".reqntid"))
      kernel.requiredBlock = readExtent();
    else if (lexer.take(".maxntid"))
      kernel.maxThreads = volume(readExtent());
    else if (lexer.take(".minnctapersm") || lexer.take(".maxnreg"))
      lexer.integer();
    else if (!lexer.take(".noreturn"))
      refuse("unknown directive '", lexer.peek(), "'");
  }
  function.body = lexer;
  lexer.skipPast("}");
  declarations.functions[name] = function;
  if (isKernel)
    module.kernels.emplace(name, kernel);
}

void ModuleReader::readGlobal() {
  Variable variable = lexer.variable();
  Span span = memory.allocate(variable.bytes, Memory::Device);
  if (!span.data)
    refuse("no room for '", variable.name, "'");
  module.globals[std::string(variable.name)] = {new Span(span), {&memory}};
  declarations.addresses[variable.name] = span.address;
  std::memset(span.data, 0, span.bytes);
  if (lexer.take("=")) {
    bool isList = lexer.take("{");
    uint64_t size = variable.type.bits / 8, offset = 0;
    do {
      bool isNegative = lexer.take("-");
      uint64_t value = parseLiteral(lexer.next(), isNegative, variable.type);
      if (offset + size > span.bytes)
        refuse("too many values for '", variable.name, "'");
      std::memcpy(span.data + offset, &value, size);
      offset += size;
    } while (lexer.take(","));
    if (isList)
      lexer.expect("}");
  }
  lexer.expect(";");
}

void ModuleReader::readDirective() {
  if (lexer.take(".visible") || lexer.take(".weak"))
    return;
  if (lexer.take(".entry")) {
    readFunction(/*isKernel=*/true);
  } else if (lexer.take(".func")) {
    readFunction(/*isKernel=*/false);
  } else if (lexer.take(".global") || lexer.take(".const")) {
    readGlobal();
  } else if (lexer.take(".shared")) {
    Variable variable = lexer.variable();
    declarations.shared[variable.name] = variable;
    lexer.expect(";");
  } else if (lexer.take(".target")) {
    std::string target(lexer.next());
    if (!target.starts_with("sm_"))
      refuse("unknown target '", target, "'");
    module.architecture = std::strtoul(target.c_str() + 3, nullptr, 10);
  } else if (lexer.take(".address_size")) {
    lexer.expect("64");
  } else if (lexer.peek() == ".version" || lexer.peek() == ".file") {
    lexer.skipLine();
  } else if (lexer.take(".extern")) {
    unsigned line = lexer.line();
    std::string text;
    while (lexer.line() == line && !lexer.peek().empty())
      text += concat(' ', lexer.next());
    refuse("nothing defines", text);
  } else {
    refuse("unknown directive '", lexer.peek(), "'");
  }
}

void Module::Release::operator()(Span *span) const {
  memory->release(span->address, Memory::Device);
  delete span;
}

Module::Module(std::string_view text, Memory &memory, unsigned lanes) {
  ModuleReader reader(text, *this, memory);
  for (unsigned line = 1; !reader.lexer.peek().empty();) {
    try {
      line = reader.lexer.line();
      reader.readDirective();
    } catch (const Fault &fault) {
      refuse(fault.what(), " (PTX line ", line, ")");
    }
  }
  if (!architecture)
    refuse("the module has no '.target'");
  for (auto &[name, kernel] : kernels) {
    kernel.lanes = lanes;
    decodeKernel(kernel, reader.declarations);
  }
}

} // namespace ptx
