#include "rewrite/helpers.h"

#include "rewrite/builtins.h"
#include "rewrite/machine.h"
#include "rewrite/matcher.h"
#include "term/collection.h"
#include "term/convert.h"
#include "term/representation.h"

namespace doppio::helpers {
namespace {

constexpr Term kDone = Term::small(0);

Term test(bool holds) { return holds ? kDone : Term(); }

SmallVector<Term, 8> operand_values(const Instruction& instruction, const Term* frame) {
  SmallVector<Term, 8> values;
  for (const Operand operand : instruction.operands) values.push_back(operand.in(frame));
  return values;
}

const Rank* rank_of_arguments(Terms& terms, SymbolId symbol, const Term* frame) {
  SmallVector<SortId> sorts;
  for (std::size_t i = 0; i < terms.signature().symbol(symbol).arity(); ++i) sorts.push_back(terms.sort_of(frame[i]));
  return terms.signature().least_rank(symbol, as_span(sorts));
}

// Compares an element with the symbol b and the leading arguments in the operands.
inline int compare_with_prefix(Terms& terms, Term element, const Term* frame, const Instruction& instruction) {
  const auto wanted = static_cast<SymbolId>(instruction.b.term().as_index());
  if (wanted == SymbolId::Nothing) return 0;
  if (element.symbol() != wanted) return element.symbol() < wanted ? -1 : 1;
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    if (const int order = terms.compare(element.arg(i), instruction.operands[i].in(frame)); order != 0) return order;
  }
  return 0;
}

Term candidate_from(Terms& terms, Term bag, std::size_t place, const Term* frame, const Instruction& instruction) {
  for (; place < length(bag); ++place) {
    const std::size_t index = written_index(bag, place);
    if (compare_with_prefix(terms, leaf_elements(bag)[index], frame, instruction) == 0) return Term::index(index);
  }
  return Term::index(length(bag));
}

template <class Predicate>
Term place_in(Machine& machine, SymbolId symbol, Term subject, const Predicate& before) {
  if (is_collection_of(symbol, subject)) return Term::index(partition_point(subject, before));
  return Term::index(
      static_cast<std::size_t>(count_elements(machine.terms(), symbol, subject) == 1 && before(subject)));
}

// The first place from b to the last operand where `test` holds of the element; one beyond if there is none.
template <class Predicate>
Term seek(const Term* frame, const Instruction& instruction, const Predicate& test) {
  const Term subject = instruction.a.in(frame);
  std::size_t place = instruction.b.in(frame).as_index();
  if (!is_collection_of(instruction.symbol, subject)) return Term::index(place);
  budget::poll();
  const std::int64_t last = instruction.operands.back().in(frame).integer();
  while (static_cast<std::int64_t>(place) <= last && place < length(subject)) {
    const std::span<const Term> run = run_from(subject, place);
    const auto found = std::find_if(run.begin(), run.end(), test);
    place += static_cast<std::size_t>(found - run.begin());
    if (found != run.end()) break;
  }
  return Term::index(place);
}

Term suspend_elements(Terms& terms, Term collection) {
  const SymbolId symbol = collection.symbol();
  Term rest = run_from(collection, length(collection) - 1)[0];
  for (std::size_t i = length(collection) - 1; i-- > 0;)
    rest = terms.suspension(symbol, std::array{run_from(collection, i)[0], rest});
  return rest;
}

// Literals sort first, so a sum or a product has at most one, at its front.
Term combine_literals(Machine& machine, SymbolId symbol, Term* frame) {
  Terms& terms = machine.terms();
  const Term literal = compute_builtin(terms, terms.signature().symbol(symbol).builtin(),
                                       std::array{element_at(symbol, frame[0], 0), element_at(symbol, frame[1], 0)});
  if (!literal) return {};
  const auto rest = [&](Term term) {
    return is_collection_of(symbol, term) ? doppio::slice(terms, symbol, term, 1, length(term)) : terms.nothing();
  };
  const std::array rests{rest(frame[0]), rest(frame[1])};
  frame[0] = literal;
  const Term others = machine.apply(symbol, rests, frame + 1);
  return machine.apply(symbol, std::array{others, frame[0]}, frame + 1);
}

// Finds the next few matches again from the start, and keeps their bindings as a list. Each batch is larger than
// all before it together, so the repeated work is a constant factor.
void find_batch(Terms& terms, const GeneralMatch& task, Term subject, const Term* frame, Term* state) {
  const std::size_t skipped = state[1].as_index();
  const std::size_t wanted = 3 * skipped + 1;
  SmallVector<Term, 16> bindings(task.variables);
  for (const GeneralMatch::Link& input : task.inputs) bindings[input.variable] = input.at.in(frame);
  SmallVector<Term, 16> found;
  std::size_t seen = 0;
  const bool more = Matcher(terms, {bindings.data(), bindings.size()}).match(task.pattern, subject, [&] {
    if (++seen <= skipped) return false;
    found.push_back(kDone);  // A match with no bindings takes a place too.
    for (const GeneralMatch::Link& output : task.outputs) found.push_back(bindings[output.variable]);
    return seen == skipped + wanted;
  });
  for (auto value = found.rbegin(); value != found.rend(); ++value)
    state[0] = terms.tuple(std::array{*value, state[0]});
  state[1] = more ? Term::index(seen) : Term::small(-1);
}

}  // namespace

Term equal(Machine& machine, Term* frame, const Instruction& instruction) {
  return test(machine.terms().equal(instruction.a.in(frame), instruction.b.in(frame)));
}

Term identical(Machine& machine, Term* frame, const Instruction& instruction) {
  return test(are_identical(machine, instruction.a.in(frame), instruction.b.in(frame)));
}

Term view(Machine& machine, Term* frame, const Instruction& instruction) {
  return machine.terms().view(instruction.a.in(frame));
}

Term force(Machine& machine, Term* frame, const Instruction& instruction) {
  return machine.try_force(instruction.a.in(frame), frame + instruction.base);
}

Term same(Machine& machine, Term* frame, const Instruction& instruction) {
  return test(same_representation(machine.terms(), instruction.a.in(frame), instruction.b.in(frame)));
}

Term hash_literal(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term term = instruction.a.in(frame);
  return Term::index(term.symbol() <= SymbolId::Variable ? machine.terms().hash(term) : 0);
}

Term share(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term fresh = instruction.a.in(frame);
  const Term cell = instruction.b.in(frame);
  if (!fresh.is_suspended() || cell == machine.terms().nothing()) return fresh;
  const Term value = cell.is_suspended() ? cell.cached_value() : cell;
  if (!value) return same_representation(machine.terms(), fresh, cell) ? cell : fresh;
  machine.store.heap.cache(fresh, value);
  return fresh;
}

Term poll(Machine& machine, Term* frame, const Instruction& instruction) {
  machine.safe_point(frame + instruction.base);
  return kDone;
}

Term construct(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term node = machine.terms().node(instruction.symbol, as_span(operand_values(instruction, frame)));
  machine.check_assumptions();
  return node;
}

Term suspend(Machine& machine, Term* frame, const Instruction& instruction) {
  const auto& term = instruction.payload<Template>();
  return machine.suspend(term.expr, term.variables, as_span(operand_values(instruction, frame)));
}

Term fits(Machine& machine, Term* frame, const Instruction& instruction) {
  return test(rank_of_arguments(machine.terms(), instruction.symbol, frame) != nullptr);
}

Term fits_lower_rank(Machine& machine, Term* frame, const Instruction& instruction) {
  return test(rank_of_arguments(machine.terms(), instruction.symbol, frame) !=
              &machine.terms().signature().symbol(instruction.symbol).top());
}

Term drop_identity(Machine& machine, Term* frame, const Instruction& instruction) {
  Terms& terms = machine.terms();
  const bool first_goes = is_empty(terms, instruction.symbol, frame[0]) && frame[1] != terms.nothing();
  if (!first_goes && !is_empty(terms, instruction.symbol, frame[1])) return {};
  const Term kept = frame[first_goes ? 1 : 0];
  if (kept != terms.nothing() && !terms.has_sort(kept, terms.signature().symbol(instruction.symbol).top().result))
    machine.assumption_failed();
  return kept;
}

Term prepare_join(Machine& machine, Term* frame, const Instruction& instruction) {
  const SymbolId symbol = instruction.symbol;
  Terms& terms = machine.terms();
  if (const Term kept = drop_identity(machine, frame, instruction)) return kept;
  if (terms.signature().symbol(symbol).builtin() != Builtin::None) {
    if (const Term combined = combine_literals(machine, symbol, frame)) return combined;
  }
  if (!terms.is_comm(symbol) || instruction.a.term().as_index() == 0) return {};
  const auto size = [&](Term term) { return is_collection_of(symbol, term) ? length(term) : 1; };
  const bool swapped = size(frame[0]) < size(frame[1]);
  if (swapped) std::swap(frame[0], frame[1]);
  frame[instruction.b.index()] = Term::index(static_cast<std::size_t>(swapped));
  if (size(frame[1]) == 1) return {};
  for (std::size_t i = 0, count = length(frame[1]); i < count; ++i) {
    const Term added = run_from(frame[1], written_index(frame[1], swapped ? count - 1 - i : i))[0];
    const Term grown =
        machine.apply(symbol, swapped ? std::array{added, frame[0]} : std::array{frame[0], added}, frame + 2);
    frame[0] = grown;
  }
  return frame[0];
}

Term count(Machine& machine, Term* frame, const Instruction& instruction) {
  return Term::index(count_elements(machine.terms(), instruction.symbol, instruction.a.in(frame)));
}

Term element(Machine& /*machine*/, Term* frame, const Instruction& instruction) {
  return element_at(instruction.symbol, instruction.a.in(frame), instruction.b.in(frame).as_index());
}

Term find_leaf(Machine& /*machine*/, Term* frame, const Instruction& instruction) {
  Term tree = instruction.a.in(frame);
  std::size_t start = 0;
  while (tree.layout() == Layout::Branch) {
    const std::size_t middle = start + length(left_part(tree));
    const bool on_left = instruction.b.in(frame).as_index() < middle;
    tree = on_left ? left_part(tree) : right_part(tree);
    start = on_left ? start : middle;
  }
  frame[instruction.operands[0].index()] = Term::index(start);
  frame[instruction.operands[1].index()] = Term::index(start + length(tree));
  return tree;
}

// A loop over matches may build a part each time and call nothing, so this and `without` are safe points.
Term slice(Machine& machine, Term* frame, const Instruction& instruction) {
  machine.safe_point(frame + instruction.base);
  return doppio::slice(machine.terms(), instruction.symbol, instruction.a.in(frame),
                       instruction.operands[0].in(frame).as_index(), instruction.operands[1].in(frame).as_index());
}

Term without(Machine& machine, Term* frame, const Instruction& instruction) {
  machine.safe_point(frame + instruction.base);
  SmallVector<std::size_t, 8> indices;
  for (const Operand operand : instruction.operands) indices.push_back(operand.in(frame).as_index());
  if (indices.size() > 1) std::ranges::sort(indices);
  return doppio::without(machine.terms(), instruction.symbol, instruction.a.in(frame), as_span(indices));
}

Term join(Machine& machine, Term* frame, const Instruction& instruction) {
  // A recursion that joins as it returns makes no call, so this is a safe point.
  Term* args = frame + instruction.base;
  std::ranges::copy(std::array{instruction.a.in(frame), instruction.b.in(frame)}, args);
  machine.safe_point(args + 2);
  const Term joined = doppio::join(machine.terms(), instruction.symbol, args[0], args[1]);
  machine.check_assumptions();
  return joined;
}

Term join_unevaluated(Machine& machine, Term* frame, const Instruction& instruction) {
  Terms& terms = machine.terms();
  const std::array args{frame[0], frame[1]};
  const Term joined = terms.suspension(instruction.symbol, args);
  if (contains(args, joined)) return {};
  const Term collection = terms.view(joined);
  if (terms.sorts().is_error(terms.sort_of(collection))) machine.assumption_failed();
  return collection;
}

Term has_run(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term subject = instruction.a.in(frame);
  const Term source = instruction.operands[0].in(frame);
  const auto elements = [&](const Term& term, std::size_t from) {
    return is_collection_of(instruction.symbol, term) ? run_from(term, from) : std::span(&term, 1);
  };
  const std::size_t end = instruction.operands[2].in(frame).as_index();
  std::size_t place = instruction.b.in(frame).as_index();
  for (std::size_t from = instruction.operands[1].in(frame).as_index(); from < end;) {
    const std::span<const Term> found = elements(subject, place);
    const std::span<const Term> wanted = elements(source, from);
    const std::size_t common = std::min({found.size(), wanted.size(), end - from});
    for (std::size_t i = 0; i < common; ++i) {
      if (!machine.terms().equal(found[i], wanted[i])) return {};
    }
    place += common;
    from += common;
  }
  return kDone;
}

Term seek_run(Machine& machine, Term* frame, const Instruction& instruction) {
  const std::size_t from = instruction.operands[1].in(frame).as_index();
  if (from == instruction.operands[2].in(frame).as_index()) return instruction.b.in(frame);
  const Term first = element_at(instruction.symbol, instruction.operands[0].in(frame), from);
  if (first.is_small() || first.words() == 1)
    return seek(frame, instruction, [&](Term other) { return other == first; });
  return seek(frame, instruction, [&](Term other) { return machine.terms().equal(other, first); });
}

Term seek_symbol(Machine& /*machine*/, Term* frame, const Instruction& instruction) {
  const auto wanted = static_cast<SymbolId>(instruction.operands[0].term().as_index());
  return seek(frame, instruction, [&](Term other) { return other.symbol() == wanted; });
}

Term reopen_seam(Machine& machine, Term* frame, const Instruction& instruction) {
  Terms& terms = machine.terms();
  const auto part = [&](std::size_t from, std::size_t to) {
    return doppio::slice(terms, instruction.symbol, instruction.a.in(frame), from, to);
  };
  const std::size_t begin = instruction.operands[0].in(frame).as_index();
  const std::size_t end = instruction.operands[1].in(frame).as_index();
  const std::size_t seam = count_elements(terms, instruction.symbol, frame[0]);
  if (seam <= begin || end <= seam) return part(begin, end);
  return terms.suspension(instruction.symbol, std::array{part(begin, seam), part(seam, end)});
}

Term find_equal(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term key = instruction.b.in(frame);
  if (key.is_small()) {  // Small integers come before all else.
    return place_in(machine, instruction.symbol, instruction.a.in(frame),
                    [&](Term other) { return other.is_small() && other.integer() < key.integer(); });
  }
  return place_in(machine, instruction.symbol, instruction.a.in(frame),
                  [&](Term other) { return machine.terms().compare(other, key) < 0; });
}

Term find_prefix(Machine& machine, Term* frame, const Instruction& instruction) {
  return place_in(machine, instruction.symbol, instruction.a.in(frame),
                  [&](Term other) { return compare_with_prefix(machine.terms(), other, frame, instruction) < 0; });
}

Term first_written(Machine& machine, Term* frame, const Instruction& instruction) {
  budget::poll();
  const Term bag = instruction.a.in(frame);
  if (is_collection_of(instruction.symbol, bag) && has_written_order(bag))
    return candidate_from(machine.terms(), bag, 0, frame, instruction);
  return instruction.b == Operand::number(index_of(SymbolId::Nothing)) ? Term::index(0)
                                                                       : find_prefix(machine, frame, instruction);
}

Term next_written(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term bag = instruction.a.in(frame);
  const std::size_t last = frame[instruction.result].as_index();
  if (!is_collection_of(instruction.symbol, bag) || !has_written_order(bag)) return Term::index(last + 1);
  std::size_t place = 0;
  while (written_index(bag, place) != last) ++place;
  return candidate_from(machine.terms(), bag, place + 1, frame, instruction);
}

Term skip_equal(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term subject = instruction.a.in(frame);
  std::size_t index = instruction.b.in(frame).as_index();
  if (!is_collection_of(instruction.symbol, subject)) return Term::index(index + 1);
  const Term current = run_from(subject, index)[0];
  do ++index;
  while (index < length(subject) && machine.terms().equal(run_from(subject, index)[0], current));
  return Term::index(index);
}

Term leaves_two(Machine& machine, Term* frame, const Instruction& instruction) {
  std::size_t left = count_elements(machine.terms(), instruction.symbol, instruction.a.in(frame));
  for (const Operand operand : instruction.operands)
    left -= count_elements(machine.terms(), instruction.symbol, operand.in(frame));
  return test(left >= 2);
}

Term reopen_top(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term term = instruction.a.in(frame);
  if (term.is_suspended() || term.symbol() != instruction.symbol) return term;
  return machine.terms().suspension(instruction.symbol, {term.slots(), term.arity()});
}

Term reopen(Machine& machine, Term* frame, const Instruction& instruction) {
  return machine.suspend(to_expr(machine.terms(), instruction.a.in(frame)));
}

Term suspend_collection(Machine& machine, Term* frame, const Instruction& instruction) {
  const Term part = instruction.a.in(frame);
  return is_collection_of(instruction.symbol, part) ? suspend_elements(machine.terms(), part) : part;
}

Term next_match(Machine& machine, Term* frame, const Instruction& instruction) {
  const auto& task = instruction.payload<GeneralMatch>();
  Term* state = frame + instruction.b.index();
  if (state[0].is_small() && state[1].integer() >= 0)
    find_batch(machine.terms(), task, instruction.a.in(frame), frame, state);
  if (state[0].is_small()) return {};
  state[0] = state[0].arg(1);
  for (const GeneralMatch::Link& output : task.outputs) {
    const Term value = state[0].arg(0);
    frame[output.at.index()] =
        task.unevaluated && is_collection(value) ? suspend_elements(machine.terms(), value) : value;
    state[0] = state[0].arg(1);
  }
  return kDone;
}

Term enter_argument(Machine& machine, Term* /*frame*/, const Instruction& instruction) {
  return Term::index(
      std::exchange(machine.context, machine.context_for(static_cast<Behaviour>(instruction.a.term().as_index()))));
}

Term enter_condition(Machine& machine, Term* /*frame*/, const Instruction& /*instruction*/) {
  return Term::index(std::exchange(machine.context, machine.context | Machine::kInCondition));
}

Term restore_context(Machine& machine, Term* frame, const Instruction& instruction) {
  machine.context = instruction.a.in(frame).as_index();
  return kDone;
}

Term outside_condition(Machine& machine, Term* /*frame*/, const Instruction& /*instruction*/) {
  const bool outside = (machine.context & Machine::kInCondition) == 0;
  machine.barred_steps += static_cast<std::uint64_t>(!outside);
  return test(outside);
}

Term count_barred(Machine& machine, Term* /*frame*/, const Instruction& /*instruction*/) {
  return Term::index(machine.barred_steps);
}

Term behaviour_allowed(Machine& machine, Term* /*frame*/, const Instruction& /*instruction*/) {
  return test((machine.context & Machine::kBehavioural) != 0);
}

Term assumption_failed(Machine& machine, Term* /*frame*/, const Instruction& /*instruction*/) {
  machine.assumption_failed();
  return kDone;
}

Term doubt_condition(Machine& machine, Term* frame, const Instruction& instruction) {
  machine.doubt(Doubt::Kind::Condition, instruction.a.in(frame));
  return kDone;
}

Term add_step(Machine& machine, Term* frame, const Instruction& instruction) {
  machine.step_terms.push_back(instruction.a.in(frame));
  machine.step_terms.push_back(instruction.b.in(frame));
  machine.step_axioms.push_back(&instruction.payload<Axiom>());
  SmallVector<Term> actors;
  for (const Operand operand : instruction.operands) actors.push_back(operand.in(frame));
  machine.step_actors.push_back(actors.empty()       ? Term()
                                : actors.size() == 1 ? actors[0]
                                                     : machine.terms().tuple(as_span(actors)));
  return kDone;
}

Term count_rewrite(Machine& machine, Term* /*frame*/, const Instruction& instruction) {
  machine.observer->on_rewrite(instruction.payload<Axiom>());
  return kDone;
}

Term count_condition(Machine& machine, Term* /*frame*/, const Instruction& instruction) {
  machine.observer->on_condition(instruction.payload<Axiom>());
  return kDone;
}

Term trace_rewrite(Machine& machine, Term* frame, const Instruction& instruction) {
  const auto& rule = instruction.payload<TracedRule>();
  Substitution bindings;
  for (std::size_t i = 0; i < rule.variables.size(); ++i) {
    if (contains(rule.variables[i].name().view(), ' ')) continue;  // An extension.
    bindings.push_back(
        {rule.variables[i], to_expr(machine.terms(), instruction.operands[i].in(frame), {.show_progress = true}).expr});
  }
  machine.trace(rule.axiom, std::move(bindings), instruction.a.in(frame));
  return kDone;
}

}  // namespace doppio::helpers
