#include "rewrite/code_builder.h"

#include "rewrite/dead_slots.h"
#include "rewrite/helpers.h"

namespace doppio {

CodeBuilder::CodeBuilder(Program& program, std::size_t arity)
    : program_(program), code_(std::make_unique<Code>()), streams_(1), free_slot_(static_cast<int>(arity)) {
  constexpr std::size_t kUsualLength = 128;
  streams_[0].reserve(kUsualLength);
  code_->arity = code_->frame_size = arity;
  if (arity == 0) reserve();  // Each call must advance the stack, so that endless recursion meets its limit.
}

std::unique_ptr<Code> CodeBuilder::finish() {
  std::vector<std::size_t> starts{0};
  for (const std::vector<Instruction>& stream : streams_) starts.push_back(starts.back() + stream.size());
  code_->instructions.reserve(starts.back());
  for (const std::vector<Instruction>& stream : streams_)
    code_->instructions.insert(code_->instructions.end(), stream.begin(), stream.end());
  const auto locate = [&](int& target) {
    if (target == kNowhere) return;
    const auto [stream, index] = places_[static_cast<std::size_t>(target)];
    target = static_cast<int>(starts[stream] + index);
  };
  for (Instruction& instruction : code_->instructions) {
    locate(instruction.target);
    for (SwitchCase& entry : instruction.cases) locate(entry.target);
  }
  if (optimistic()) clear_dead_slots(*code_);
  return std::move(code_);
}

Convention CodeBuilder::convention(SymbolId symbol) {
  const Convention convention = program_.convention(symbol);
  if (assumed_.insert(symbol).second) code_->assumptions.emplace_back(symbol, convention);
  return convention;
}

SortId CodeBuilder::argument_sort(SymbolId id, std::size_t position, bool well_sorted) const {
  const Symbol& symbol = signature().symbol(id);
  const auto& declared = symbol.top().arguments;
  if (!well_sorted || !symbol.has_top || symbol.is_assoc()) return sorts().kind(declared[position]);
  return symbol.is_comm() ? sorts().join(declared[0], declared[1]) : declared[position];
}

Label CodeBuilder::label() {
  places_.emplace_back();
  used_.push_back(false);
  return static_cast<Label>(places_.size() - 1);
}

void CodeBuilder::place(Label label) { places_[index_of(label)] = {stream_, streams_[stream_].size()}; }

void CodeBuilder::out_of_line(Label start, FunctionRef<void()> emit) {
  const ScopedValue deeper(stream_, stream_ + 1);
  const ScopedValue slots(free_slot_, free_slot_);
  if (stream_ == streams_.size()) streams_.emplace_back();
  place(start);
  emit();
}

int CodeBuilder::reserve() {
  code_->frame_size = std::max(code_->frame_size, static_cast<std::size_t>(free_slot_) + 1);
  return free_slot_++;
}

Instruction& CodeBuilder::add(Instruction instruction, std::optional<Label> target) {
  if (target) {
    instruction.target = static_cast<int>(*target);
    used_[index_of(*target)] = true;
  }
  return streams_[stream_].emplace_back(instruction);
}

std::span<const Operand> CodeBuilder::keep(std::span<const Operand> operands) {
  auto* kept = reinterpret_cast<Operand*>(arena().allocate(operands.size()));
  std::ranges::copy(operands, kept);
  return {kept, operands.size()};
}

bool CodeBuilder::may_be_small(SortId sort) const {
  return std::ranges::any_of(std::array{SortRole::Negative, SortRole::Zero, SortRole::Positive},
                             [&](SortRole role) { return sorts().leq(sorts().with_role(role), sort); });
}

void CodeBuilder::move(int slot, Operand from) {
  if (from != Operand::slot(slot)) add({.opcode = Opcode::Move, .result = slot, .a = from});
}

Operand CodeBuilder::copy(Operand from) {
  const int slot = reserve();
  move(slot, from);
  return Operand::slot(slot);
}

void CodeBuilder::branch(Opcode opcode, Operand a, Operand b, Label target) {
  add({.opcode = opcode, .a = a, .b = b}, target);
}

void CodeBuilder::jump_unless_equal(const Value& a, const Value& b, Label target) {
  const auto is_one_word = [](const Value& value) {
    return !value.at.is_slot() && (value.at.term().is_small() || value.at.term().words() == 1);
  };
  if ((is_one_word(a) && !b.lazy) || (is_one_word(b) && !a.lazy))
    return branch(Opcode::JumpUnlessSame, a.at, b.at, target);
  add({.opcode = Opcode::JumpUnlessEqual, .a = a.at, .b = b.at, .helper = helpers::equal}, target);
}

void CodeBuilder::jump_unless_sort(const Value& value, SortId sort, Label target) {
  if (sorts().leq(value.sort, sort)) return;
  add({.opcode = Opcode::JumpUnlessSort,
       .may_be_small = may_be_small(value.sort),
       .may_be_suspended = value.lazy,
       .sort = sort,
       .a = value.at,
       .data = sorts().below(sort)},
      target);
}

void CodeBuilder::jump_unless_symbol(const Value& value, SymbolId symbol, Label target) {
  const Label yes = label();
  switch_on(Opcode::SwitchSymbol, value, {{static_cast<std::int64_t>(symbol), yes}}, target);
  place(yes);
}

void CodeBuilder::switch_on(Opcode opcode, const Value& value, std::vector<std::pair<std::int64_t, Label>> cases,
                            Label otherwise) {
  std::ranges::sort(cases);
  auto* kept = reinterpret_cast<SwitchCase*>(arena().allocate(cases.size() * sizeof(SwitchCase) / 8));
  for (std::size_t i = 0; i < cases.size(); ++i) kept[i] = {cases[i].first, static_cast<int>(cases[i].second)};
  add({.opcode = opcode, .may_be_small = may_be_small(value.sort), .a = value.at, .cases = {kept, cases.size()}},
      otherwise);
}

Operand CodeBuilder::offset(Operand index, std::int64_t amount) {
  if (amount == 0) return index;
  if (!index.is_slot()) return Operand::constant(Term::small(index.term().integer() + amount));
  const int slot = reserve();
  add({.opcode = Opcode::Add, .result = slot, .a = index, .b = Operand::constant(Term::small(amount))});
  return Operand::slot(slot);
}

void CodeBuilder::force(int slot, Operand from) {
  add({.opcode = Opcode::Force, .result = slot, .base = free_slot_, .a = from, .helper = helpers::force});
}

Operand CodeBuilder::helper(Instruction instruction, std::optional<Label> if_null) {
  instruction.result = reserve();
  effect(instruction, if_null);
  return Operand::slot(instruction.result);
}

void CodeBuilder::effect(Instruction instruction, std::optional<Label> if_null) {
  instruction.opcode = Opcode::Helper;
  instruction.base = free_slot_;
  add(instruction, if_null);
}

void CodeBuilder::call(SymbolId symbol, int base) {
  release(base);
  reserve();
  code_->call_sites += static_cast<std::size_t>(signature().symbol(symbol).builtin() == Builtin::None);
  add({.opcode = Opcode::Call, .result = base, .base = base, .procedure = &program_.procedure(symbol)});
}

void CodeBuilder::tail_call(SymbolId symbol, Role role, std::span<const Operand> arguments) {
  add({.opcode = Opcode::TailCall, .operands = keep(arguments), .procedure = &program_.procedure(symbol, role)});
}

}  // namespace doppio
