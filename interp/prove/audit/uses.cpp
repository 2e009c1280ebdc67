#include "prove/audit/uses.h"

#include "prove/audit/derived_rules.h"

namespace doppio::audit {

using namespace logic;

namespace {

Ids known_in(const Situation& situation) {
  Ids known = situation.known;
  known.insert(known.end(), situation.targets.back().premises.begin(), situation.targets.back().premises.end());
  return known;
}

}  // namespace

Supplier::Supplier(Desk& desk, Statements& statements, Statement& statement, Obligation& obligation)
    : desk_(desk), terms_(desk.terms), statements_(statements), statement_(statement), obligation_(obligation) {
  for (const Replacement& value : obligation.values) {
    terms_.collect(
        value.to, [&](Id part) { return terms_[part].shape == Shape::Unknown; }, outer_);
  }
}

Replacements Supplier::outer_values(const Statement& source, const Replacements& values, const Situation& situation) {
  Replacements kept;
  for (Replacement value : values) {
    for (const Id state : {obligation_.after, obligation_.before}) {
      if (source.runs && value.from == source.runs->state && state != Id::None &&
          terms_.replace(state, situation.solved) == value.to)
        value.to = state;
    }
    const auto is_outer = [&](Id unknown) { return contains(outer_, unknown); };
    if (!terms_[value.to].has_variables && std::ranges::all_of(terms_.leaves(value.to, Shape::Unknown), is_outer))
      kept.push_back(value);
  }
  return kept;
}

// A variable that is a `Nat` and has another value, or what a premise says is less than at the obligation.
Id Supplier::number_in(const Replacements& values, Id formula, const Situation& situation) {
  Replacements back;
  for (const Replacement& value : values) {
    if (terms_[value.to].shape == Shape::Variable) back.push_back({value.to, value.from});
  }
  for (const Id premise : desk_.shapes.innermost(formula).premises) {
    if (terms_.builtin(premise) != Builtin::Less) continue;
    const Id number = terms_.replace(terms_[premise].args[0], back);
    if (terms_[number].has_variables && terms_.replace(number, obligation_.values) == terms_[premise].args[1])
      return number;
  }
  for (const Replacement& value : values) {
    const SortRole role = terms_.sorts().sort(terms_[value.from].sort)->role;
    if (role != SortRole::Nat || terms_[value.to].has_variables || !desk_.values.is_integer(terms_[value.from].sort))
      continue;
    solve::Problem lower{kernel::is_less(terms_, value.from, values, obligation_.values)};
    lower.assumptions.assign(situation.known.begin(), situation.known.end());
    if (desk_.prove(lower, {.cases = 10, .induction = false})) return value.from;
  }
  return Id::None;
}

bool Supplier::is_smaller(const Replacements& values, Id formula, const Situation& situation) {
  const Replacements outer = outer_values(statement_, values, situation);
  if (statement_.is_by_runs)
    return obligation_.before != Id::None && replacement_for(outer, statement_.runs->state) == obligation_.before;
  std::vector<Id> lower;
  std::vector<Id> upper;
  const Sizes& sizes = desk_.bench.reading.recursions().sizes();
  for (const Replacement& value : statement_.number == Id::None ? outer : Replacements()) {
    lower.push_back(value.to);
    upper.push_back(replacement_for(obligation_.values, value.from));
    if (sizes.compare(lower.back(), upper.back()) == Size::Smaller) return true;
  }
  if (!lower.empty() && sizes.compare(lower, upper) == Size::Smaller) return true;
  const Id number = terms_.signature().builtin_operator(Builtin::Less) && !statement_.runs
                        ? number_in(values, formula, situation)
                        : Id::None;
  const auto uses_itself = [&](const Obligation& other) {
    return std::ranges::find(other.uses, &statement_, &Use::source) != other.uses.end();
  };
  if (statement_.number == Id::None && std::ranges::none_of(statement_.obligations, uses_itself))
    statement_.number = number;
  return number != Id::None && number == statement_.number;
}

std::optional<Statements::Instance> Supplier::find(Id formula, const Situation& situation) {
  const auto may_use = [&](const Statement& source, const Replacements& values) {
    if (&source == &statement_) return is_smaller(values, formula, situation);
    return source.is_given() ||
           (source.origin == Statement::Origin::Score && !contains(statement_.assumed_by, &source));
  };
  return statements_.supply(formula, as_span(known_in(situation)), may_use);
}

// A part of what an abbreviation stands for may be a lemma with a proof of its own. So may the statement for other
// constants, unless it is being proved by induction.
bool Supplier::is_circular(Id formula, const Situation& situation) {
  const Id assumed = desk_.shapes.innermost(formula).conclusion;
  Replacements values;
  if (!solve::match(desk_.values, statement_.conclusion, assumed, values)) return false;
  const auto is_at_hand = [&](const Replacement& value) {
    return terms_[value.to].shape == Shape::Variable ||
           value.to == terms_.replace(replacement_for(obligation_.values, value.from), situation.solved);
  };
  if (statement_.method == Statement::Method::Cases && !statement_.is_by_runs &&
      statement_.origin == Statement::Origin::Score && !std::ranges::all_of(values, is_at_hand))
    return false;
  const auto is_itself = [&](const Statement& source, const Replacements&) { return &source == &statement_; };
  return statements_.supply(formula, as_span(known_in(situation)), is_itself).has_value();
}

Statements::Instance Supplier::as_lemma(Id formula, const Situation& situation, Span span) {
  Id general = formula;
  Id state = Id::None;
  for (const Id term : {obligation_.before, obligation_.after}) {
    const Id solved = term == Id::None ? term : terms_.replace(term, situation.solved);
    if (state != Id::None || term == Id::None || !terms_.occurs(solved, formula)) continue;
    state = terms_.leaf(Shape::Variable, "state#lemma", terms_[statement_.runs->state].sort);
    general = terms_.replace(formula, {{solved, state}});
  }
  Statement& lemma = statements_.lemma(general, span, state);
  lemma.assumed_by.push_back(&statement_);
  const auto is_it = [&](const Statement& source, const Replacements&) { return &source == &lemma; };
  std::optional<Statements::Instance> instance = statements_.supply(formula, {}, is_it);
  if (instance) return *instance;
  // It has been regrouped, so its variables are found by their names.
  Replacements values;
  solve::match(desk_.values, lemma.formula, terms_.intern(terms_.to_expr(formula), Shape::Unknown), values);
  for (Replacement& value : values) {
    for (const Id variable : terms_.leaves(formula, Shape::Variable))
      value.to = terms_.replace(value.to, {{desk_.as_unknowns(variable), variable}});
  }
  return {&lemma, values};
}

std::optional<Judgement> Supplier::use(const Statements::Instance& instance, Id formula, const Situation& situation,
                                       const std::vector<Id>& facts, Span span) {
  const Statement& source = *instance.source;
  const Replacements outer = outer_values(source, instance.values, situation);
  const auto is_same = [&](const Use& other) {
    return other.source == &source &&
           std::ranges::equal(other.values, outer, [](auto a, auto b) { return a.from == b.from && a.to == b.to; });
  };
  if (std::ranges::none_of(obligation_.uses, is_same))
    obligation_.uses.push_back({instance.source, outer, span, formula});
  Id hypothesis = terms_.replace(source.formula, outer);
  if (&source == &statement_ && statement_.number != Id::None)
    hypothesis = terms_.implies(kernel::is_less(terms_, statement_.number, outer, obligation_.values), hypothesis);
  kernel::Kernel& kernel = desk_.bench.kernel;
  if (hypothesis == formula) return kernel.trivial(formula);
  const Replacements arbitrary = desk_.inference.unknowns_for(formula);
  Replacements rest;
  for (const Id variable : terms_.leaves(hypothesis, Shape::Variable)) {
    const Id value = replacement_for(instance.values, variable);
    rest.push_back({variable, value == Id::None ? desk_.fresh(variable) : terms_.replace(value, arbitrary)});
  }
  std::optional<Judgement> proof = desk_.inference.specialise(kernel.trivial(hypothesis), rest);
  if (const Id wanted = terms_.replace(formula, arbitrary); proof->sequent().goal != wanted) {
    solve::Problem problem{wanted, facts};
    problem.assumptions.push_back(proof->sequent().goal);
    const std::optional<Judgement> bridge =
        desk_.prove(problem, {.cases = 500, .induction = false}, statement_.runs ? &statement_.runs->prover : nullptr);
    if (!bridge) return std::nullopt;
    proof = kernel.cut(*proof, *bridge);
  }
  return desk_.inference.generalise(formula, arbitrary, std::move(*proof));
}

std::optional<Judgement> Supplier::by_choice(const Judgement& witnessed, const Situation& situation, Span span) {
  const Id step = terms_.implies(witnessed.sequent().goal, obligation_.goal);
  Statements::Instance instance{&statements_.choice(obligation_.goal), {}};
  if (!solve::match(desk_.values, instance.source->formula, step, instance.values)) return std::nullopt;
  const std::optional<Judgement> chosen = use(instance, step, situation, {}, span);
  return chosen ? std::optional(modus_ponens(desk_, witnessed, *chosen)) : std::nullopt;
}

}  // namespace doppio::audit
