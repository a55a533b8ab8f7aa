// Reads the body of a kernel: its declarations, names and control flow.

#include "Ptx/Lanewise.h"
#include "Ptx/Module.h"
#include "Ptx/Statement.h"

#include <algorithm>
#include <unordered_map>

namespace ptx {
namespace {

/// The names of one pair of braces.
struct Scope {
  std::unordered_map<std::string_view, Operand> names;
  /// Registers, and families such as `%r<9>`. Each gets a row on first use.
  std::unordered_map<std::string_view, Type> registers;
  std::map<std::string_view, size_t> labels;
  std::map<std::string_view, std::vector<std::string_view>> labelTables;
  /// The steps that branch to each label.
  std::multimap<std::string_view, size_t> branches;
};

class Decoder {
public:
  Decoder(Kernel &kernel, const Declarations &declarations)
      : kernel(kernel), declarations(declarations), pool(kernel) {}

  void decode();

  /// The line of the statement that is being read.
  unsigned line = 0;

private:
  Operand declare(const Variable &variable, Space space);
  Operand lookUp(std::string_view name);
  Operand readOperand();
  void readFunction(const Declarations::Function &function, Scope parameters);
  void readScope();
  void readDeclaration();
  void readInstruction();
  void readCall(const Step &prototype);
  bool decodeBranch(Statement &s, const Step &prototype);
  void emitBranch(Step step, std::string_view label);
  void closeScope();

  Kernel &kernel;
  const Declarations &declarations;
  RowPool pool;
  Lexer lexer;
  /// Those of the function that is being read, innermost last.
  std::vector<Scope> scopes;
  std::unordered_map<std::string_view, Operand> moduleNames;
  unsigned callDepth = 0;
};

} // namespace

/// Stands after the last step of a function. No label of PTX is spelled so.
static constexpr std::string_view returnLabel = "<return>";

Operand Decoder::declare(const Variable &variable, Space space) {
  Layout &layout = space == Space::Shared  ? kernel.shared
                   : space == Space::Local ? kernel.local
                                           : kernel.parameters;
  if (variable.bytes + variable.alignment > 1 << (Layout::windowBits - 1))
    refuse("'", variable.name, "' is too large");
  int64_t address = layout.add(variable.bytes, variable.alignment);
  return {.kind = Operand::Symbol, .space = space, .offset = address};
}

Operand Decoder::lookUp(std::string_view name) {
  std::string_view family =
      name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (size_t depth = scopes.size(); depth-- > 0;) {
    Scope *scope = &scopes[depth];
    if (auto found = scope->names.find(name); found != scope->names.end())
      return found->second;
    for (std::string_view key : {name, family})
      if (auto found = scope->registers.find(key);
          found != scope->registers.end()) {
        bool isWide = found->second.bits == 64;
        return scope->names[name] = {Operand::Register, pool.add(isWide),
                                     isWide};
      }
  }
  if (auto found = moduleNames.find(name); found != moduleNames.end())
    return found->second;
  if (declarations.shared.contains(name))
    return moduleNames[name] =
               declare(declarations.shared.at(name), Space::Shared);
  if (declarations.addresses.contains(name))
    return {.kind = Operand::Symbol,
            .space = Space::Global,
            .offset = static_cast<int64_t>(declarations.addresses.at(name))};

  static const std::map<std::string_view, Row> special = {
      {"%laneid", LaneRow},           {"%warpid", WarpRow},
      {"%tid.x", ThreadRow},          {"%tid.y", ThreadRow + 1},
      {"%tid.z", ThreadRow + 2},      {"%ntid.x", BlockSizeRow},
      {"%ntid.y", BlockSizeRow + 1},  {"%ntid.z", BlockSizeRow + 2},
      {"%ctaid.x", BlockRow},         {"%ctaid.y", BlockRow + 1},
      {"%ctaid.z", BlockRow + 2},     {"%nctaid.x", GridSizeRow},
      {"%nctaid.y", GridSizeRow + 1}, {"%nctaid.z", GridSizeRow + 2}};
  if (auto found = special.find(name); found != special.end())
    return {Operand::Register, found->second};
  if (name == "WARP_SZ")
    return {Operand::Register, pool.constant(kernel.lanes, false)};
  if (name != "_")
    refuse("unknown name '", name, "'");
  return {Operand::Sink};
}

Operand Decoder::readOperand() {
  Operand operand{Operand::List};
  if (lexer.take("{")) {
    do
      operand.list.push_back(readOperand());
    while (lexer.take(","));
    lexer.expect("}");
    return operand;
  }
  bool isAddress = lexer.take("[");
  bool isNegated = lexer.take("-") || lexer.take("!");
  operand = lexer.atNumber()
                ? Operand{.kind = Operand::Literal, .text = lexer.next()}
                : lookUp(lexer.next());
  operand.isNegated = isNegated;
  if (lexer.take("+"))
    operand.offset += lexer.integer();
  if (isAddress)
    lexer.expect("]");
  if (lexer.take("|"))
    return {.kind = Operand::List, .list = {operand, readOperand()}};
  return operand;
}

void Decoder::readDeclaration() {
  if (lexer.take(".reg")) {
    Variable first = lexer.variable();
    for (std::string_view name = first.name;; name = lexer.next()) {
      scopes.back().registers[name] = first.type;
      if (lexer.take("<"))
        lexer.skipPast(">");
      if (!lexer.take(","))
        break;
    }
    lexer.expect(";");
  } else if (lexer.peek() == ".loc") {
    lexer.skipLine();
  } else if (lexer.take(".pragma")) {
    lexer.skipPast(";");
  } else {
    // The parameters of a call are private to a thread, as local memory is.
    bool isShared = lexer.take(".shared");
    if (!isShared && !lexer.take(".local") && !lexer.take(".param"))
      refuse("unknown directive '", lexer.peek(), "'");
    Variable variable = lexer.variable();
    scopes.back().names[variable.name] =
        declare(variable, isShared ? Space::Shared : Space::Local);
    lexer.expect(";");
  }
}

void Decoder::emitBranch(Step step, std::string_view label) {
  step.flow = Flow::Branch;
  scopes.back().branches.emplace(label, kernel.steps.size());
  kernel.steps.push_back(step);
}

void Decoder::readCall(const Step &prototype) {
  auto readList = [&] {
    std::vector<Operand> list;
    if (lexer.take("("))
      for (; !lexer.take(")"); lexer.take(","))
        list.push_back(readOperand());
    lexer.take(",");
    return list;
  };
  std::vector<Operand> results = readList();
  std::string_view name = lexer.next();
  lexer.take(",");
  std::vector<Operand> arguments = readList();

  constexpr unsigned maxCallDepth = 16;
  auto found = declarations.functions.find(name);
  if (found == declarations.functions.end() || prototype.guard != NoRow ||
      callDepth == maxCallDepth)
    refuse("unknown instruction: a guarded, indirect or recursive call");
  const Declarations::Function &callee = found->second;
  if (results.size() != callee.results.size() ||
      arguments.size() != callee.parameters.size())
    refuse("the call does not match '", name, "'");
  Scope parameters;
  for (size_t i = 0; i < results.size(); ++i)
    parameters.names[callee.results[i].name] = results[i];
  for (size_t i = 0; i < arguments.size(); ++i)
    parameters.names[callee.parameters[i].name] = arguments[i];
  ++callDepth;
  readFunction(callee, std::move(parameters));
  --callDepth;
}

bool Decoder::decodeBranch(Statement &s, const Step &prototype) {
  if (s.name == "bra") {
    emitBranch(prototype, lexer.next());
  } else if (s.name == "ret" && callDepth > 0) {
    emitBranch(prototype, returnLabel);
  } else if (s.name == "ret" || s.name == "exit") {
    kernel.steps.emplace_back(prototype).flow = Flow::Exit;
  } else if (s.name == "call") {
    readCall(prototype);
  } else if (s.name == "brx" && s.take("idx") && prototype.guard == NoRow) {
    Row index = s.source(readOperand(), b32);
    lexer.expect(",");
    uint32_t position = 0;
    for (std::string_view label : scopes.back().labelTables[lexer.next()]) {
      Step branch = prototype;
      branch.guard =
          s.compute(lanewise([](uint32_t a, uint32_t b) { return a == b; }),
                    {index, s.constant(position++)});
      emitBranch(branch, label);
    }
    s.emit([](Warp &warp, const Step &step, Mask active) {
      warp.fail(step, std::countr_zero(active), Fault::OutOfBounds,
                "out-of-bounds index into a table of labels");
    });
  } else {
    return false;
  }
  s.take("uni");
  return true;
}

static void decodeOperation(Statement &s) {
  if (s.name == "trap") {
    s.emit([](Warp &warp, const Step &step, Mask active) {
      warp.fail(step, std::countr_zero(active), Fault::Trap, "trap");
    });
  } else if (!decodeAccess(s) && !decodeBits(s) && !decodeCollective(s) &&
             !decodeComparison(s) && !decodeConversion(s) && !decodeMatrix(s)) {
    Type type = s.takeType();
    (type.isFloat() ? decodeFloat : decodeInteger)(s, type);
  }
}

void Decoder::readInstruction() {
  Step prototype{.line = line};
  if (lexer.take("@")) {
    prototype.isGuardNegated = lexer.take("!");
    prototype.guard = lookUp(lexer.next()).row;
  }
  std::string_view word = lexer.next();
  if (lexer.take(":")) {
    scopes.back().labels[word] = kernel.steps.size();
    if (lexer.take(".branchtargets"))
      for (; !lexer.peek().empty() && !lexer.take(";"); lexer.take(","))
        scopes.back().labelTables[word].push_back(lexer.next());
    return;
  }
  Statement s(word, prototype, pool);
  if (!decodeBranch(s, prototype)) {
    for (; lexer.peek() != ";"; lexer.take(","))
      s.operands.push_back(readOperand());
    decodeOperation(s);
  }
  s.finish();
  lexer.expect(";");
}

void Decoder::closeScope() {
  Scope scope = std::move(scopes.back());
  scopes.pop_back();
  for (auto [label, step] : scope.branches) {
    if (scope.labels.contains(label))
      kernel.steps[step].immediate = scope.labels[label];
    else if (!scopes.empty())
      scopes.back().branches.emplace(label, step);
    else
      refuse("unknown label '", label, "'");
  }
}

void Decoder::readScope() {
  scopes.emplace_back();
  while (!lexer.take("}")) {
    line = lexer.line();
    if (lexer.take("{"))
      readScope();
    else if (lexer.peek().starts_with('.'))
      readDeclaration();
    else
      readInstruction();
  }
  closeScope();
}

void Decoder::readFunction(const Declarations::Function &function,
                           Scope parameters) {
  Lexer caller = std::exchange(lexer, function.body);
  std::vector<Scope> callerScopes =
      std::exchange(scopes, {std::move(parameters)});
  readScope();
  scopes.back().labels[returnLabel] = kernel.steps.size();
  closeScope();
  scopes = std::move(callerScopes);
  lexer = caller;
}

void Decoder::decode() {
  const Declarations::Function &entry = declarations.functions.at(kernel.name);
  Scope parameters;
  for (const Variable &parameter : entry.parameters)
    parameters.names[parameter.name] = declare(parameter, Space::Parameter);
  readFunction(entry, std::move(parameters));
  kernel.steps.push_back({.flow = Flow::Exit, .line = line});

  // The limits of sm_80, and of every driver before CUDA 12.1.
  if (kernel.shared.bytes > 48 * 1024)
    refuse("over 48 KB of static shared memory");
  if (kernel.parameters.bytes > 4096)
    refuse("over 4 KB of parameters");
}

void decodeKernel(Kernel &kernel, const Declarations &declarations) {
  Decoder decoder(kernel, declarations);
  try {
    decoder.decode();
  } catch (const Fault &fault) {
    refuse(fault.what(), " (kernel ", kernel.name, ", PTX line ", decoder.line,
           ")");
  }
}

} // namespace ptx
