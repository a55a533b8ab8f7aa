#include "Ptx/Statement.h"

#include "Ptx/Lanewise.h"

#include <algorithm>
#include <cfenv>

namespace ptx {

Row RowPool::add(bool isWide) {
  Row first = kernel.rows;
  kernel.rows += isWide ? 2 : 1;
  return first;
}

Row RowPool::constant(uint64_t value, bool isWide) {
  auto [entry, isNew] = constants.try_emplace({value, isWide});
  if (isNew) {
    entry->second = add(isWide);
    kernel.constants.push_back({entry->second, isWide, value});
  }
  return entry->second;
}

Row RowPool::temporary(size_t index) {
  if (index == temporaries.size())
    temporaries.push_back(add(/*isWide=*/true));
  return temporaries[index];
}

Statement::Statement(std::string_view opcode, const Step &prototype,
                     RowPool &pool)
    : name(opcode.substr(0, opcode.find('.'))), opcode(opcode),
      prototype(prototype), pool(pool) {
  for (size_t dot = name.size(); dot < opcode.size();) {
    size_t end = std::min(opcode.find('.', dot + 1), opcode.size());
    modifiers.push_back(opcode.substr(dot + 1, end - dot - 1));
    dot = end;
  }
}

bool Statement::take(std::string_view modifier) {
  auto found = std::ranges::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

std::string_view
Statement::takeAny(std::initializer_list<std::string_view> choices) {
  for (std::string_view choice : choices)
    if (take(choice))
      return choice;
  return {};
}

Type Statement::takeType() {
  for (std::string_view modifier : modifiers)
    if (std::optional<Type> type = Type::parse(modifier)) {
      take(modifier);
      return *type;
    }
  unknown();
}

Space Statement::takeSpace() {
  if (take("shared") || take("shared::cta"))
    return Space::Shared;
  if (take("global") || take("const"))
    return Space::Global;
  if (take("param"))
    return Space::Parameter;
  return take("local") ? Space::Local : Space::Generic;
}

void Statement::unknown() const {
  refuse("unknown instruction '", opcode, "'");
}

const Operand &Statement::operand(size_t index) const {
  if (index >= operands.size())
    refuse("'", opcode, "' has too few operands");
  return operands[index];
}

Row Statement::source(const Operand &operand, Type type) {
  if (operand.kind == Operand::Literal)
    return constant(parseLiteral(operand.text, operand.isNegated, type), type);
  if (operand.kind == Operand::Symbol)
    return constant(operand.offset, type);
  if (operand.kind != Operand::Register || (type.bits == 64 && !operand.isWide))
    refuse("an operand of '", opcode, "' does not fit its type");
  if (operand.isNegated)
    return compute(lanewise([](bool p) { return !p; }), {operand.row});
  if (operand.isWide && type.bits < 64)
    return compute(convert<uint32_t, uint64_t>(), {operand.row});
  return operand.row;
}

Row Statement::result(const Operand &operand, Type type) {
  if (operand.kind == Operand::Sink)
    return temporary();
  if (operand.kind != Operand::Register || (type.bits == 64 && !operand.isWide))
    refuse("a result of '", opcode, "' does not fit its type");
  if (!operand.isWide || type.bits == 64)
    return operand.row;
  Row narrow = temporary();
  extensions.push_back({type.kind == Type::Signed
                            ? convert<uint64_t, int32_t>()
                            : convert<uint64_t, uint32_t>(),
                        {operand.row, narrow}});
  return narrow;
}

Step &Statement::emit(Handler handler, const std::vector<Row> &rows) {
  if (!handler || rows.size() > prototype.rows.size())
    unknown();
  Step &step = pool.kernel.steps.emplace_back(prototype);
  step.run = handler;
  std::ranges::copy(rows, step.rows.begin());
  return step;
}

Row Statement::compute(Handler handler, std::vector<Row> sources) {
  sources.insert(sources.begin(), temporary());
  emit(handler, sources);
  return sources.front();
}

Step &Statement::emitUniform(Handler handler, Type type, size_t sources) {
  if (operands.size() != sources + 1)
    unknown();
  std::vector<Row> rows = {result(0, type)};
  for (size_t i = 1; i <= sources; ++i)
    rows.push_back(source(i, type));
  return emit(handler, rows);
}

void Statement::withRounding(std::string_view mode,
                             const std::function<void()> &body) {
  if (mode.empty() || mode.starts_with("rn")) {
    body();
    return;
  }
  Handler setMode = [](Warp &, const Step &step, Mask) {
    std::fesetround(step.immediate);
  };
  emit(setMode).immediate = mode.starts_with("rz")   ? FE_TOWARDZERO
                            : mode.starts_with("rm") ? FE_DOWNWARD
                                                     : FE_UPWARD;
  body();
  emit(setMode).immediate = FE_TONEAREST;
}

void Statement::finish() {
  if (!modifiers.empty())
    unknown();
  for (const auto &[handler, rows] : extensions)
    emit(handler, rows);
}

} // namespace ptx
