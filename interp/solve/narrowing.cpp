#include "solve/narrowing.h"

#include <fmt/format.h>

#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kMostSolutions = 48;
constexpr std::uint64_t kWalksOfGoal = 6;  // They build no term, and would otherwise count as no work.

}  // namespace

Id atom_of(const TermPool& terms, Id literal) {
  return terms[literal].shape == Shape::Not ? terms[literal].args[0] : literal;
}

Narrowing::Narrowing(Normaliser& concrete, Id state, std::vector<SymbolId> observers)
    : normaliser_(concrete),
      terms_(concrete.terms()),
      values_(concrete.values()),
      state_(state),
      observers_(std::move(observers)) {}

Id Narrowing::unknown(SortId sort, std::uint32_t index) {
  const auto [known, is_new] = unknowns_.try_emplace({sort, index});
  if (is_new) {
    known->second = terms_.leaf(Shape::Unknown, fmt::format("open#{}", index), sort);
    indices_[known->second] = index;
  }
  return known->second;
}

std::optional<std::uint32_t> Narrowing::index(Id unknown) const {
  const auto known = indices_.find(unknown);
  return known == indices_.end() ? std::nullopt : std::optional(known->second);
}

std::vector<Id> Narrowing::observations(Id term) const {
  std::vector<Id> found;
  const auto observes = [&](Id part) {
    const Node& node = terms_[part];
    return node.shape == Shape::Application && contains(node.args, state_) && contains(observers_, node.symbol);
  };
  if (has_state(term)) terms_.collect(term, observes, found);
  return found;
}

Id Narrowing::given(std::span<const Id> literals, Id formula) {
  Replacements known;
  for (const Id literal : literals) {
    const Id atom = atom_of(terms_, literal);
    known.push_back({atom, TermPool::truth(atom == literal)});
    if (terms_[literal].shape != Shape::Same) continue;
    const Ids& sides = terms_[literal].args;
    if (has_state(sides[0]) != has_state(sides[1]))
      known.push_back(has_state(sides[0]) ? Replacement{sides[0], sides[1]} : Replacement{sides[1], sides[0]});
  }
  return normaliser_.evaluate(terms_.replace(formula, known));
}

// The leftmost subterm that passes the test and has no conditional above it, inner ones first.
Id Narrowing::first(Id term, FunctionRef<bool(Id)> test) const {
  const Node& node = terms_[term];
  for (std::size_t i = 0; i < node.args.size() && node.shape != Shape::If; ++i) {
    if (const Id found = first(node.args[i], test); found != Id::None) return found;
  }
  return test(term) ? term : Id::None;
}

// A negative literal is easier to check later than to solve.
Id Narrowing::call_to_narrow(Id literal) const {
  if (terms_[literal].shape == Shape::Not) return Id::None;
  return first(literal, [&](Id part) {
    const Node& node = terms_[part];
    if (node.shape != Shape::Application || !node.has_unknowns || contains(node.args, state_)) return false;
    const Reading& reading = normaliser_.prover().reading();
    return values_.vocabulary().role(node.symbol) != OpRole::Builtin && !terms_.is_assoc(node.symbol) &&
           !reading.equations().definitions(node.symbol).empty() && !reading.recursions().of(node.symbol) &&
           normaliser_.obstacle(part) != Id::None;
  });
}

// A test of a collection that waits for the form of a new part is taken to be about some element, or about all. Then
// the new part can be tested by itself, once it is known. None if the atom has another form.
Id Narrowing::distribute(Id atom) {
  if (terms_[atom].shape != Shape::Application) return Id::None;
  const Id whole = first(atom, [&](Id part) {
    return values_.is_built(part) && terms_.is_assoc(terms_[part].symbol) &&
           std::ranges::count_if(terms_[part].args, [&](Id arg) { return has_state(arg); }) == 1;
  });
  if (whole == Id::None || !contains(terms_[atom].args, whole)) return Id::None;
  const auto has_result = [&](Shape shape) {
    return std::ranges::any_of(normaliser_.prover().definitions(terms_[atom].symbol),
                               [&](const Equation* equation) { return terms_[equation->rhs].shape == shape; });
  };
  Ids parts;
  for (const Id part : terms_[whole].args) parts.push_back(terms_.replace(atom, {{whole, part}}));
  return terms_.make(has_result(Shape::And) && !has_result(Shape::Or) ? Shape::And : Shape::Or, std::move(parts));
}

void Narrowing::bind(Branch& branch, Id unknown, Id value) {
  const Replacements binding{{unknown, value}};
  Solution& solution = branch.solution;
  for (Replacement& earlier : solution.bindings) earlier.to = terms_.replace(earlier.to, binding);
  solution.bindings.push_back(binding[0]);
  if (branch.excluded != Id::None) branch.excluded = terms_.replace(branch.excluded, binding);
  const auto reopen = [&](Observed fact) {
    if (!terms_.occurs(unknown, fact.formula)) return false;
    branch.pending.push_back(fact);
    return true;
  };
  std::erase_if(solution.facts, reopen);
  std::erase_if(branch.choices, reopen);
  solution.constraints.erase(std::remove_if(solution.constraints.begin(), solution.constraints.end(),
                                            [&](Id constraint) { return reopen({constraint}); }),
                             solution.constraints.end());
  for (Observed& goal : branch.pending) goal.formula = terms_.replace(goal.formula, binding);
}

bool Narrowing::equate(Branch& branch, Observed goal) {
  std::array sides{terms_[goal.formula].args[0], terms_[goal.formula].args[1]};
  // The newer of two unknowns gives way.
  if (index(sides[0]) < index(sides[1])) std::swap(sides[0], sides[1]);
  for (std::size_t turn = 0; turn < 2; ++turn) {
    const Id unknown = sides[turn];
    const Id value = sides[1 - turn];
    if (terms_[unknown].shape != Shape::Unknown) continue;
    const SortId sort = terms_[unknown].sort;
    if (!values_.may_have_sort(value, sort) || (values_.is_rigid(value) && terms_.occurs(unknown, value))) return false;
    if (terms_.occurs(unknown, value) || !terms_.sorts().leq(values_.sort_of(value), sort)) continue;
    bind(branch, unknown, value);
    return true;
  }
  add_unique(branch.solution.constraints, goal.formula);
  return true;
}

bool Narrowing::add_fact(Branch& branch, Observed fact) {
  Solution& solution = branch.solution;
  if (const Id parts = distribute(atom_of(terms_, fact.formula)); parts != Id::None) {
    branch.pending.push_back({terms_.replace(fact.formula, {{atom_of(terms_, fact.formula), parts}}), fact.moment});
    return true;
  }
  // An unknown names each further observation, since different steps may have set them.
  const std::vector<Id> observed = observations(fact.formula);
  const auto inner =
      std::ranges::find_if_not(observed, [&](Id call) { return values_.is_collection(terms_[call].sort); });
  if (observed.size() > 1 && inner != observed.end()) {
    const Id name = unknown(values_.sort_of(*inner), solution.unknowns++);
    branch.pending.push_back({terms_.replace(fact.formula, {{*inner, name}}), fact.moment});
    branch.pending.push_back({terms_.same(*inner, name), fact.moment});
    return true;
  }
  if (branch.excluded != Id::None && fact.formula == normaliser_.evaluate(branch.excluded)) return false;
  for (const Observed& other : solution.facts) {
    if (other.moment != fact.moment || observed.empty() || !terms_.occurs(observed[0], other.formula)) continue;
    const Id rest = given(std::array{other.formula}, fact.formula);
    if (has_state(rest)) continue;
    branch.pending.push_back({rest, fact.moment});
    return true;
  }
  if (!contains(solution.facts, fact)) solution.facts.push_back(fact);
  return true;
}

// Does what needs no choice. False if the goal cannot hold.
bool Narrowing::simplify(Branch& branch, Observed goal) {
  goal.formula = normaliser_.evaluate(goal.formula);
  terms_.work.spent += kWalksOfGoal * terms_[goal.formula].size;
  const Id atom = atom_of(terms_, goal.formula);
  const bool is_positive = atom == goal.formula;
  const Node& node = terms_[atom];
  if (node.shape == Shape::Truth) return goal.formula == Id::True;
  // Where the equations on a coarser `_=_` do not decide it, a run takes it for true equality.
  if (node.shape == Shape::Application && terms_.builtin(atom) == Builtin::Equals) {
    branch.pending.push_back(
        {terms_.replace(goal.formula, {{atom, terms_.make(Shape::Same, node.args)}}), goal.moment});
    return true;
  }
  if (node.shape == (is_positive ? Shape::And : Shape::Or)) {
    for (const Id part : node.args) branch.pending.push_back({is_positive ? part : terms_.negate(part), goal.moment});
    return true;
  }
  const bool is_pure = !has_state(atom);
  const auto is_conditional = [&](Id part) { return terms_[part].shape == Shape::If; };
  const bool has_choice =
      node.is_connective() || first(atom, is_conditional) != Id::None || call_to_narrow(goal.formula) != Id::None;
  if (has_choice && (is_positive || !is_pure)) {
    branch.choices.push_back(goal);
    return true;
  }
  if (!is_pure) return add_fact(branch, goal);
  if (is_positive && node.shape == Shape::Same) return equate(branch, goal);
  add_unique(branch.solution.constraints, goal.formula);
  return true;
}

std::vector<Id> Narrowing::alternatives(Id formula, std::uint32_t& unknowns) {
  const Id atom = atom_of(terms_, formula);
  const Node& node = terms_[atom];
  const auto by_cases = [&](Id condition, Id part, Id if_so, Id if_not) {
    return std::vector{terms_.all({condition, terms_.replace(formula, {{part, if_so}})}),
                       terms_.all({terms_.negate(condition), terms_.replace(formula, {{part, if_not}})})};
  };
  std::vector<Id> found;
  if (node.shape == Shape::Iff) return by_cases(node.args[0], node.args[0], Id::True, Id::False);
  if (node.is_connective()) {
    for (const Id part : node.args) found.push_back(atom == formula ? part : terms_.negate(part));
    return found;
  }
  if (const Id part = first(atom, [&](Id term) { return terms_[term].shape == Shape::If; }); part != Id::None)
    return by_cases(terms_[part].args[0], part, terms_[part].args[1], terms_[part].args[2]);
  const Id call = call_to_narrow(formula);
  for (const Equation* equation : normaliser_.prover().definitions(terms_[call].symbol)) {
    const Ids& patterns = terms_[equation->lhs].args;
    if (patterns.size() != terms_[call].args.size()) continue;
    Replacements fresh;
    for (const Id variable : equation->variables)
      fresh.push_back({variable, unknown(terms_[variable].sort, unknowns++)});
    Ids parts{terms_.replace(formula, {{call, terms_.replace(equation->rhs, fresh)}}),
              terms_.replace(equation->condition, fresh)};
    for (std::size_t i = 0; i < patterns.size(); ++i)
      parts.push_back(terms_.same(terms_[call].args[i], terms_.replace(patterns[i], fresh)));
    found.push_back(terms_.all(std::move(parts)));
  }
  return found;
}

void Narrowing::extend(Branch branch, std::vector<Solution>& found) {
  while (!branch.pending.empty()) {
    budget::poll();
    const Observed goal = branch.pending.back();
    branch.pending.pop_back();
    if (!simplify(branch, goal)) return;
  }
  if (branch.choices.empty()) return found.push_back(std::move(branch.solution));
  const Observed choice = branch.choices.front();
  branch.choices.erase(branch.choices.begin());
  for (const Id alternative : alternatives(choice.formula, branch.solution.unknowns)) {
    if (found.size() == kMostSolutions) return;
    Branch next = branch;
    next.pending.push_back({alternative, choice.moment});
    extend(std::move(next), found);
  }
}

std::vector<Solution> Narrowing::solve(Solution known, std::vector<Observed> goals, Id excluded) {
  for (Observed& goal : goals) goal.formula = terms_.replace(goal.formula, known.bindings);
  std::vector<Solution> found;
  extend({std::move(known), std::move(goals), {}, excluded}, found);
  return found;
}

}  // namespace doppio::solve
