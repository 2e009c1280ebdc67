#include "prove/sequent/observations.h"

#include "logic/reading.h"
#include "support/budget.h"

namespace doppio::sequent {
namespace {

// The variables of one observation are neighbours, since a step mostly relates them to each other.
constexpr std::size_t kStates = std::tuple_size_v<StepStates>;
constexpr std::size_t state_of(Variable variable) { return index_of(variable) % kStates; }
constexpr std::size_t kGroupSize = 64;

// Past these limits less is known, which can lose a proof but cannot make one.
constexpr std::size_t kDeepestUnfolding = 100;
constexpr std::size_t kMostObservations = 1000;
constexpr std::size_t kMostRelatedVariables = 20;
constexpr std::size_t kMostQuestions = 2000;

bool is_equality(const Expr& term) {
  return has_builtin_head(term, Builtin::Equals) || has_builtin_head(term, Builtin::Identical);
}

Expr with_part(const Expr& term, const Expr& part, const Expr& value) {
  return replace_subterms(term, [&](const Expr& candidate) { return candidate == part ? value : Expr(); });
}

}  // namespace

Observations::Observations(const Module& module, GraphArgument& argument, StepStates states)
    : signature_(module.signature()),
      argument_(argument),
      logic_(module),
      states_(std::move(states)),
      truth_values_{logic_.truth(false), logic_.truth(true)} {}

const Exprs& Observations::values_of(const Expr& term) {
  const SortOrder& sorts = signature_.sorts();
  const SortId sort = signature_.sort_of(term);
  if (sort == sorts.with_role(SortRole::Bool)) return truth_values_;
  const auto [entry, is_new] = values_.try_emplace(sort);
  if (!is_new || sort == SortId::Universal || sorts.is_error(sort) || sort == signature_.sort_of(states_[0]))
    return entry->second;
  Exprs values;
  for (const Rank* rank : argument_.reading().values().constructors(sort)) {
    if (!rank->arguments.empty() || values.size() == kMostValues) return entry->second;
    values.push_back(Expr::application(rank->op));
  }
  const Expr any = Expr::variable(Name("X"), sorts.sort(sort));
  Exprs choices;
  for (std::size_t i = 0; i < values.size(); ++i) {
    choices.push_back(logic_.same(any, values[i]));
    for (std::size_t j = 0; j < i; ++j) {
      if (!has_builtin_head(argument_.simplify(logic_.same(values[i], values[j])), Builtin::False))
        return entry->second;
    }
  }
  if (!values.empty() && argument_.ask({logic_.any(choices)}, {.induction = false, .counter_model = false}).proved())
    entry->second = std::move(values);
  return entry->second;
}

Set Observations::meaning(const Expr& assertion) { return cases(assertion, truth_values_)[1]; }

Observations::Cases Observations::cases(const Expr& term, const Exprs& values) {
  if (const auto found = known_.find(term); found != known_.end() && values == values_of(term)) return found->second;
  budget::poll();
  ++depth_;
  Cases result = depth_ > kDeepestUnfolding ? observe(term, values) : analyse(argument_.simplify(term), values);
  --depth_;
  if (values == values_of(term)) known_[term] = result;
  return result;
}

Observations::Cases Observations::analyse(const Expr& term, const Exprs& values) {
  if (contains(values, term)) {
    Cases result;
    for (const Expr& value : values) result.push_back(value == term ? Set::Full : Set::Empty);
    return result;
  }
  if (!term.is_application()) return observe(term, values);
  if (values == truth_values_) {
    if (const std::optional<Set> set = connective(term)) return {sets_.complement(*set), *set};
  }
  Expr conditional;
  any_subterm(term, [&](const Expr& part) {
    if (has_builtin_head(part, Builtin::If)) conditional = part;
    return static_cast<bool>(conditional);
  });
  if (conditional) return branch(term, conditional, values);
  std::optional<Cases> split = split_argument(term, values);
  return split ? *std::move(split) : observe(term, values);
}

std::optional<Set> Observations::connective(const Expr& term) {
  const Builtin builtin = term.op()->builtin();
  if (is_equality(term)) return equality(term.arg(0), term.arg(1));
  if (builtin == Builtin::Not) return sets_.complement(meaning(term.arg(0)));
  if (builtin != Builtin::And && builtin != Builtin::Or && builtin != Builtin::Xor && builtin != Builtin::Implies &&
      builtin != Builtin::Iff)
    return std::nullopt;
  // A long chain of connectives is no unfolding.
  --depth_;
  const Set a = meaning(term.arg(0));
  const Set b = meaning(term.arg(1));
  ++depth_;
  switch (builtin) {
    case Builtin::And: return sets_.both(a, b);
    case Builtin::Or: return sets_.either(a, b);
    case Builtin::Implies: return sets_.choose(a, b, Set::Full);
    case Builtin::Xor: return sets_.choose(a, sets_.complement(b), b);
    default: return sets_.choose(a, b, sets_.complement(b));
  }
}

std::optional<Set> Observations::equality(const Expr& a, const Expr& b) {
  const Exprs& values = values_of(a);
  if (values.empty() || values != values_of(b)) return std::nullopt;
  const Cases left = cases(a, values);
  const Cases right = cases(b, values);
  Set same = Set::Empty;
  for (std::size_t i = 0; i < values.size(); ++i) same = sets_.choose(left[i], right[i], same);
  return same;
}

Observations::Cases Observations::branch(const Expr& term, const Expr& conditional, const Exprs& values) {
  const Set condition = meaning(conditional.arg(0));
  Cases result = cases(with_part(term, conditional, conditional.arg(1)), values);
  const Cases otherwise = cases(with_part(term, conditional, conditional.arg(2)), values);
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = sets_.choose(condition, result[i], otherwise[i]);
  return result;
}

std::optional<Observations::Cases> Observations::split_argument(const Expr& term, const Exprs& values) {
  for (const Expr& argument : term.args()) {
    const Exprs& choices = values_of(argument);
    if (choices.empty() || contains(choices, argument)) continue;
    const Cases conditions = cases(argument, choices);
    Cases result(values.size(), Set::Empty);
    for (std::size_t choice = 0; choice < choices.size(); ++choice) {
      if (conditions[choice] == Set::Empty) continue;
      const Cases part = cases(with_part(term, argument, choices[choice]), values);
      for (std::size_t i = 0; i < values.size(); ++i) result[i] = sets_.choose(conditions[choice], part[i], result[i]);
    }
    return result;
  }
  return std::nullopt;
}

Variable Observations::variable_for(std::size_t number, std::size_t state) const {
  return static_cast<Variable>(observations_[number].place * kStates + state);
}

std::size_t Observations::number_of(Variable variable) const { return number_at_.at(index_of(variable) / kStates); }

// Observations with the same index, such as those of one process, are neighbours too. Otherwise a set would have to
// remember something of every process on its way from one kind of observation to the next.
std::size_t Observations::place_for(const Expr& term) {
  Expr index = term;
  if (term.is_application()) {
    const auto found =
        std::ranges::find_if(term.args(), [&](const Expr& argument) { return !contains(states_, argument); });
    if (found != term.args().end()) index = *found;
  }
  std::size_t& next = next_places_[index];
  if (next % kGroupSize == 0) next = kGroupSize * group_count_++;
  return next++;
}

Observations::Cases Observations::observe(const Expr& term, const Exprs& values) {
  std::vector<std::size_t> mentioned;
  for (std::size_t state = 0; state < kStates; ++state) {
    if (occurs_in(states_[state], term)) mentioned.push_back(state);
  }
  const std::size_t state = mentioned.size() == 1 ? mentioned[0] : 0;
  const Expr general = substitute(term, {{states_[state], states_[0]}});
  // A term whose sort has shrunk by rewriting may be met with the values of another sort.
  const auto found = numbers_.find(general);
  const bool is_known = found != numbers_.end() && observations_[found->second].values == values;
  const std::size_t number = is_known ? found->second : observations_.size();
  if (!is_known) {
    numbers_[general] = number;
    const std::size_t place = place_for(general);
    number_at_[place] = number;
    observations_.push_back({general, values, mentioned.size(), place});
  }
  add_unique(observations_[number].variables, variable_for(number, state));
  Cases result;
  for (std::size_t i = 0; i < values.size(); ++i)
    result.push_back(sets_.of({variable_for(number, state), values.size(), std::uint64_t{1} << i}));
  return result;
}

bool Observations::is_plain(const Expr& term) const {
  return !term.is_application() || (term.op()->builtin() == Builtin::None &&
                                    argument_.reading().equations().definitions(signature_.symbol_of(term)).empty());
}

bool Observations::equates_states(const Expr& term) const {
  return is_equality(term) && std::ranges::all_of(term.args(), [&](const Expr& side) {
           return signature_.sorts().leq(signature_.sort_of(side), signature_.sort_of(states_[0]));
         });
}

Expr Observations::term_of(Variable variable) const {
  return substitute(observations_[number_of(variable)].term, {{states_[0], states_[state_of(variable)]}});
}

std::vector<Set> Observations::laws_of_equality() {
  std::vector<Variable> equalities;
  for (const Observation& observation : observations_) {
    if (equates_states(observation.term))
      equalities.insert(equalities.end(), observation.variables.begin(), observation.variables.end());
  }
  std::vector<Set> laws;
  // The laws bring up further observations. Comparisons among those would bring up ever more, so they get none.
  const std::size_t written = observations_.size();
  for (std::size_t number = 0; number < std::min(observations_.size(), kMostObservations); ++number) {
    const Observation& observation = observations_[number];
    if (observation.state_count != 1 || (number >= written && !is_plain(observation.term))) continue;
    for (const Variable variable : equalities) {
      const Expr sides = term_of(variable);
      const auto at = [&](const Expr& state) { return substitute(observation.term, {{states_[0], state}}); };
      const Set agree = meaning(logic_.same(at(sides.arg(0)), at(sides.arg(1))));
      laws.push_back(sets_.choose(sets_.of({variable, 2, 2}), agree, Set::Full));
    }
  }
  return laws;
}

Set Observations::laws_of_data() {
  std::vector<Variable> variables;
  for (std::size_t number = 0; number < observations_.size(); ++number) {
    const Observation& observation = observations_[number];
    if (is_plain(observation.term) || equates_states(observation.term)) continue;
    for (const Variable variable : observation.variables) variables.push_back(variable);
    if (observation.state_count != 1) continue;
    add_unique(variables, variable_for(number, 0));
    add_unique(variables, variable_for(number, kStates - 1));
  }
  if (variables.size() > kMostRelatedVariables) return Set::Full;
  Exprs assumed;
  std::size_t questions_left = kMostQuestions;
  return consistent(variables, assumed, questions_left);
}

Set Observations::consistent(std::span<const Variable> variables, Exprs& assumed, std::size_t& questions_left) {
  if (questions_left == 0) return Set::Full;
  --questions_left;
  constexpr Effort kBrief{.cases = 50, .induction = false, .counter_model = false};
  if (!assumed.empty() && argument_.ask({logic_.truth(false), assumed}, kBrief).proved()) return Set::Empty;
  if (variables.empty()) return Set::Full;
  const Expr term = term_of(variables[0]);
  const Exprs& values = observations_[number_of(variables[0])].values;
  Set result = Set::Empty;
  for (std::size_t i = 0; i < values.size(); ++i) {
    assumed.push_back(values != truth_values_ ? logic_.same(term, values[i]) : i == 0 ? logic_.negated(term) : term);
    const Set rest = consistent(variables.subspan(1), assumed, questions_left);
    assumed.pop_back();
    result = sets_.choose(sets_.of({variables[0], values.size(), std::uint64_t{1} << i}), rest, result);
  }
  return result;
}

Set Observations::first_states(Set steps) {
  return sets_.project(steps, [&](Variable variable) {
    return observations_[number_of(variable)].state_count <= 1 && state_of(variable) == 0 ? variable : Variable::None;
  });
}

Set Observations::next_states(Set steps) {
  return sets_.project(steps, [&](Variable variable) {
    const bool stays = observations_[number_of(variable)].state_count == 0 || state_of(variable) == kStates - 1;
    return stays ? variable_for(number_of(variable), 0) : Variable::None;
  });
}

std::vector<Fact> Observations::facts(const Cube& cube) const {
  std::vector<Fact> facts;
  for (const Restriction& restriction : cube) {
    Fact& fact = facts.emplace_back(Fact{term_of(restriction.variable), {}, {}});
    const Exprs& values = observations_[number_of(restriction.variable)].values;
    for (std::size_t i = 0; i < values.size(); ++i)
      (((restriction.values >> i) & 1U) != 0 ? fact.values : fact.excluded).push_back(values[i]);
  }
  return facts;
}

}  // namespace doppio::sequent
