#include "rewrite/match_compiler.h"

#include "rewrite/helpers.h"
#include "term/collection.h"
#include "term/formula.h"

namespace doppio {

Operand count_elements(CodeBuilder& code, SymbolId symbol, Operand term) {
  const int slot = code.reserve();
  code.add({.opcode = Opcode::Count, .symbol = symbol, .result = slot, .a = term, .helper = helpers::count});
  return Operand::slot(slot);
}

Value view_of(CodeBuilder& code, const Value& subject) {
  return subject.lazy ? Value{code.helper({.a = subject.at, .helper = helpers::view}), subject.sort} : subject;
}

Value load_argument(CodeBuilder& code, SymbolId symbol, const Value& subject, bool unevaluated, std::size_t position,
                    bool inspected) {
  const Convention convention =
      code.signature().symbol(symbol).attributes.strategy ? code.convention(symbol) : Convention();
  const int slot = code.reserve();
  code.add({.opcode = Opcode::Field, .result = slot, .base = static_cast<int>(position), .a = subject.at});
  Value argument{Operand::slot(slot), code.argument_sort(symbol, position, code.optimistic() && !unevaluated),
                 unevaluated || Convention::has(convention.kept, position)};
  if (inspected && Convention::has(convention.on_demand, position)) {
    code.force(slot, argument.at);
    argument.lazy = false;
  } else if (inspected && Convention::has(convention.kept, position)) {
    // Another occurrence of the suspension may have been evaluated since the term was built.
    const Label unknown = code.label();
    code.add({.opcode = Opcode::Peek, .result = slot, .a = argument.at}, unknown);
    code.place(unknown);
  }
  return argument;
}

bool is_wildcard(CodeBuilder& code, const Pattern& pattern, bool needed, SymbolId symbol, std::size_t position) {
  return pattern.is_variable() && !needed &&
         code.sorts().leq(code.argument_sort(symbol, position, code.optimistic()), pattern.sort);
}

// Free structure goes first, because it has no choices and binds the keys that collections are searched by.
Label MatchCompiler::match(const Tasks& tasks, Label fail) {
  budget::poll();
  Tasks postponed;
  for (const Task& task : tasks) match_structure(*task.pattern, task.subject, fail, postponed);
  std::stable_partition(postponed.begin(), postponed.end(),
                        [](const Task& task) { return task.pattern->kind != Pattern::Kind::Bag; });
  for (const auto& [pattern, subject] : postponed) {
    if (!has_plan(*pattern, subject)) {
      fail = match_generally(*pattern, subject, fail);
    } else if (pattern->kind == Pattern::Kind::Pair) {
      fail = match_pair(*pattern, subject, fail);
    } else {
      fail = pattern->kind == Pattern::Kind::Bag ? match_bag(*pattern, subject, fail)
                                                 : match_sequence(*pattern, subject, fail);
    }
  }
  return fail;
}

void MatchCompiler::match_structure(const Pattern& pattern, Value subject, Label fail, Tasks& postponed) {
  if (pattern.is_variable()) return bind(pattern, subject, fail);
  if (const std::optional<Value> key = key_of(pattern)) return code_.jump_unless_equal(subject, *key, fail);
  if (pattern.kind != Pattern::Kind::Free) return postponed.push_back({&pattern, subject});
  budget::poll();
  const Value seen = view_of(code_, subject);
  code_.jump_unless_symbol(seen, pattern.symbol, fail);
  for (std::size_t i = 0; i < pattern.args.size(); ++i) {
    const Pattern& arg = pattern.args[i];
    if (is_wildcard(code_, arg, arg.is_variable() && bindings_.variables[arg.variable].needed, pattern.symbol, i))
      continue;
    match_structure(arg, load_argument(code_, pattern.symbol, seen, subject.lazy, i, !arg.is_variable()), fail,
                    postponed);
  }
}

void MatchCompiler::bind(const Pattern& variable, Value subject, Label fail) {
  if (bindings_.variables[variable.variable].bound) {
    return code_.jump_unless_equal(bindings_.read(code_, variable.variable), subject, fail);
  }
  if (!variable.extension) code_.jump_unless_sort(subject, variable.sort, fail);
  if (!code_.sorts().leq(subject.sort, variable.sort)) subject.sort = variable.sort;
  bindings_.bind(variable.variable, subject);
}

bool MatchCompiler::is_key(const Pattern& pattern) const {
  if (pattern.is_variable()) return bindings_.variables[pattern.variable].bound;
  return pattern.args.empty();
}

std::optional<Value> MatchCompiler::key_of(const Pattern& pattern) {
  if (!is_key(pattern)) return std::nullopt;
  if (pattern.is_variable()) return bindings_.read(code_, pattern.variable);
  return code_.constant(pattern.literal ? pattern.literal : code_.terms().constant(pattern.symbol));
}

bool MatchCompiler::has_plan(const Pattern& pattern, const Value& subject) const {
  if (pattern.kind == Pattern::Kind::Pair) return !code_.terms().matches_identity(pattern.symbol);
  if (subject.lazy || is_formula_symbol(pattern.symbol) || code_.convention(pattern.symbol).kept != 0) return false;
  std::size_t wide = 0;
  for (const Pattern& part : pattern.args) {
    if (part.is_single_element()) continue;
    if (!part.wide || !part.is_variable()) return false;
    if (pattern.kind == Pattern::Kind::Bag && (is_key(part) || pattern.occurrences(part.variable) > 1)) return false;
    ++wide;
  }
  return pattern.kind == Pattern::Kind::Sequence || wide <= 1;
}

Label MatchCompiler::match_generally(const Pattern& pattern, Value subject, Label fail) {
  helpers::GeneralMatch task{pattern, bindings_.variables.size(), {}, {}, subject.lazy};
  // Below an operator with a strategy of its own, there may be suspensions.
  const auto has_lazy_part = [&](const auto& self, const Pattern& part) -> bool {
    return !part.args.empty() && (code_.convention(part.symbol).kept != 0 ||
                                  std::ranges::any_of(part.args, [&](const Pattern& arg) { return self(self, arg); }));
  };
  task.unevaluated |= has_lazy_part(has_lazy_part, pattern);
  const auto collect = [&](const auto& self, const Pattern& part) -> void {
    for (const Pattern& arg : part.args) self(self, arg);
    if (!part.is_variable() ||
        std::ranges::find(task.outputs, part.variable, &helpers::GeneralMatch::Link::variable) != task.outputs.end())
      return;
    if (is_key(part)) return task.inputs.push_back({part.variable, bindings_.read(code_, part.variable).at});
    task.outputs.push_back({part.variable, Operand::slot(code_.reserve())});
    bindings_.bind(part.variable, {task.outputs.back().at, part.sort, task.unevaluated});
  };
  collect(collect, pattern);
  const Operand state = code_.copy(Operand::number(0));
  code_.copy(Operand::number(0));
  const Label next = code_.label();
  code_.place(next);
  code_.effect(
      {.a = subject.at, .b = state, .helper = helpers::next_match, .data = code_.keep_payload(std::move(task))}, fail);
  return next;
}

Label MatchCompiler::match_pair(const Pattern& pattern, Value subject, Label fail) {
  const Value seen = view_of(code_, subject);
  code_.jump_unless_symbol(seen, pattern.symbol, fail);
  Value left = load_argument(code_, pattern.symbol, seen, subject.lazy, 0, false);
  Value right = load_argument(code_, pattern.symbol, seen, subject.lazy, 1, false);
  left.lazy = right.lazy = left.lazy || right.lazy;
  const Operand swapped = code_.copy(Operand::number(0));
  const Label attempt = code_.label();
  const Label swap = code_.label();
  code_.place(attempt);
  code_.out_of_line(swap, [&] {
    code_.branch(Opcode::JumpUnlessSame, swapped, Operand::number(0), fail);
    const Label differ = code_.label();
    code_.jump_unless_equal(left, right, differ);
    code_.jump(fail);
    code_.place(differ);
    code_.move(swapped.index(), left.at);
    code_.move(left.at.index(), right.at);
    code_.move(right.at.index(), swapped);
    code_.move(swapped.index(), Operand::number(1));
    code_.jump(attempt);
  });
  return match(Tasks{{pattern.args.data(), left}, {&pattern.args[1], right}}, swap);
}

// The number of elements, after checking that there can be enough and not too many.
Operand MatchCompiler::count(const Pattern& pattern, const Value& subject, Label fail) {
  const Operand size = count_elements(code_, pattern.symbol, subject.at);
  const auto least = static_cast<std::size_t>(std::ranges::count(pattern.args, false, &Pattern::optional));
  const bool exact = std::ranges::none_of(pattern.args, &Pattern::wide);
  if (exact || least > 0)
    code_.branch(exact ? Opcode::JumpUnlessSame : Opcode::JumpIfLess, size, Operand::number(least), fail);
  return size;
}

Value MatchCompiler::element(SymbolId symbol, const Value& subject, Operand index) {
  const int slot = code_.reserve();
  code_.add({.opcode = Opcode::Element,
             .symbol = symbol,
             .result = slot,
             .a = subject.at,
             .b = index,
             .helper = helpers::element});
  // Below a polymorphic operator, the subject may be of any kind, and is then its own one element.
  return {Operand::slot(slot), code_.sorts().kind(subject.sort)};
}

MatchCompiler::Window MatchCompiler::open_window(const Value& subject) {
  const Operand tree = code_.copy(subject.at);
  const Operand start = code_.copy(Operand::number(0));
  return {tree, start, code_.copy(Operand::number(kLeafCapacity))};
}

// Beyond the first leaf's worth of elements, the index must only grow.
Value MatchCompiler::element_through(const Window& window, SymbolId symbol, const Value& subject, Operand index) {
  const Label beyond = code_.label();
  const Label within = code_.label();
  code_.branch(Opcode::JumpUnlessLess, index, window.end, beyond);
  code_.place(within);
  code_.out_of_line(beyond, [&] {
    code_.effect({.result = window.tree.index(),
                  .a = subject.at,
                  .b = index,
                  .operands = code_.keep(std::array{window.start, window.end}),
                  .helper = helpers::find_leaf});
    code_.jump(within);
  });
  const int place = code_.reserve();
  code_.add({.opcode = Opcode::Subtract, .result = place, .a = index, .b = window.start});
  code_.release(place);
  return element(symbol, {window.tree, subject.sort}, Operand::slot(place));
}

// The part is built when it is first read.
void MatchCompiler::bind_part(SymbolId symbol, const Pattern& variable, const Value& subject, Instruction maker) {
  maker.symbol = symbol;
  maker.a = subject.at;
  maker.result = code_.reserve();
  bindings_.bind(variable.variable, {Operand::slot(maker.result), variable.sort});
  bindings_.variables[variable.variable].deferred = maker;
}

void MatchCompiler::check_part(SymbolId symbol, const Pattern& variable, const Value& subject, Label fail) {
  const auto check = [&] {
    const Operand part = bindings_.read(code_, variable.variable).at;
    code_.jump_unless_sort({part, code_.sorts().kind(variable.sort)}, variable.sort, fail);
  };
  if (!holds_all_parts(code_.signature(), symbol, variable.sort)) return check();
  if (code_.sorts().leq(subject.sort, variable.sort) || code_.sorts().is_error(variable.sort)) return;
  // If the whole does not have the sort, the part may still have it.
  const Label doubtful = code_.label();
  const Label fits = code_.label();
  code_.jump_unless_sort(subject, variable.sort, doubtful);
  code_.place(fits);
  code_.out_of_line(doubtful, [&] {
    const Bindings::Variable before = bindings_.variables[variable.variable];
    check();
    code_.jump(fits);
    bindings_.variables[variable.variable] = before;
  });
}

// How much of an element is known before it is looked for.
std::size_t MatchCompiler::selectivity(const Pattern& part) const {
  if (is_key(part)) return kMaxArity + 2;
  if (part.is_variable() || is_formula_symbol(part.symbol) || code_.terms().matches_identity(part.symbol)) return 0;
  if (part.kind != Pattern::Kind::Free) return 1;
  return 1 + static_cast<std::size_t>(
                 std::ranges::find_if(part.args, [&](const Pattern& arg) { return !is_key(arg); }) - part.args.begin());
}

// The elements are sorted by symbol and then by arguments, so those that can match are neighbours.
Label MatchCompiler::find_element(SymbolId symbol, const Pattern& part, const Value& subject, Operand count,
                                  std::vector<Operand>& taken, Label fail) {
  const std::optional<Value> whole = key_of(part);
  const std::size_t known = selectivity(part);
  std::vector<Value> keys;
  for (std::size_t i = 0; !whole && i + 1 < known; ++i) keys.push_back(*key_of(part.args[i]));
  SmallVector<Operand> prefix;
  for (const Value& key : keys) prefix.push_back(key.at);
  Instruction search{.symbol = symbol,
                     .a = subject.at,
                     .b = Operand::number(index_of(known > 0 ? part.symbol : SymbolId::Nothing)),
                     .operands = code_.keep(as_span(prefix)),
                     .helper = as_written_ ? helpers::first_written : helpers::find_prefix};
  Operand index;
  if (whole) {
    index = code_.helper({.symbol = symbol, .a = subject.at, .b = whole->at, .helper = helpers::find_equal});
  } else if (known > 0 || as_written_) {
    index = code_.helper(search);
  } else {
    index = code_.copy(Operand::number(0));
  }
  const bool in_written_order = as_written_ && !whole;
  // A key leaves few candidates, and a lone variable mostly takes the first.
  const std::optional window =
      whole || !keys.empty() || (taken.empty() && known == 0) ? std::nullopt : std::optional(open_window(subject));
  // Copies of one element, as of a constant, would give the same match again.
  const bool skips_copies = in_written_order && keys.empty();
  const Operand previous = skips_copies ? code_.copy(Operand::constant(code_.terms().nothing())) : Operand();
  const Label test = code_.label();
  const Label step = code_.label();
  code_.out_of_line(step, [&] {
    search.result = index.index();
    search.helper = helpers::next_written;
    const Label in_sorted_order = code_.label();
    if (in_written_order) {
      code_.branch(Opcode::JumpIfLess, Operand::number(kMostOrdered), count, in_sorted_order);
      code_.effect(search);
      code_.jump(test);
    }
    code_.place(in_sorted_order);
    code_.add({.opcode = Opcode::Add, .result = index.index(), .a = index, .b = Operand::number(1)});
    code_.jump(test);
  });
  code_.place(test);
  code_.branch(Opcode::JumpUnlessLess, index, count, fail);
  for (const Operand other : taken) code_.branch(Opcode::JumpIfSame, index, other, step);
  taken.push_back(index);
  const Value candidate = window ? element_through(*window, symbol, subject, index) : element(symbol, subject, index);
  if (whole) {
    code_.jump_unless_equal(candidate, *whole, fail);
    return fail;
  }
  if (known > 0) code_.jump_unless_symbol(candidate, part.symbol, fail);
  if (skips_copies) {
    code_.branch(Opcode::JumpIfSame, candidate.at, previous, step);
    code_.move(previous.index(), candidate.at);
  }
  Tasks rest;
  if (part.kind != Pattern::Kind::Free) rest.push_back({&part, candidate});
  for (std::size_t i = 0; part.kind == Pattern::Kind::Free && i < part.args.size(); ++i) {
    const Value arg =
        load_argument(code_, part.symbol, candidate, false, i, i >= keys.size() && !part.args[i].is_variable());
    if (i < keys.size()) {
      code_.jump_unless_equal(arg, keys[i], fail);
    } else {
      rest.push_back({&part.args[i], arg});
    }
  }
  if (keys.size() == part.args.size() && !keys.empty()) return fail;
  if (const Label inner = match(rest, step); inner != step || in_written_order) return inner;
  // An equal element would give the same match again.
  const Label retry = code_.label();
  code_.out_of_line(retry, [&] {
    code_.effect(
        {.symbol = symbol, .result = index.index(), .a = subject.at, .b = index, .helper = helpers::skip_equal});
    code_.jump(test);
  });
  return retry;
}

Label MatchCompiler::match_bag(const Pattern& pattern, Value subject, Label fail) {
  const Operand size = count(pattern, subject, fail);
  std::vector<const Pattern*> parts;
  for (const Pattern& part : pattern.args) {
    if (!part.wide) parts.push_back(&part);
  }
  std::vector<Operand> taken;
  while (!parts.empty()) {
    const auto best = std::ranges::max_element(parts, {}, [&](const Pattern* part) { return selectivity(*part); });
    fail = find_element(pattern.symbol, **best, subject, size, taken, fail);
    parts.erase(best);
  }
  if (const auto rest = std::ranges::find_if(pattern.args, &Pattern::wide); rest != pattern.args.end()) {
    bind_part(pattern.symbol, *rest, subject, {.operands = code_.keep(taken), .helper = helpers::without});
    check_part(pattern.symbol, *rest, subject, fail);
  }
  return fail;
}

}  // namespace doppio
