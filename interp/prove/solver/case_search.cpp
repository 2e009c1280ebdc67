#include "prove/solver/case_search.h"

#include "prove/solver/arithmetic.h"
#include "prove/solver/induction.h"
#include "prove/solver/instantiation.h"
#include "support/budget.h"

namespace doppio::symbolic {
namespace {

constexpr std::uint64_t kStepsForEachCase = 400;
constexpr unsigned kMostRounds = 5;
constexpr unsigned kMostInductions = 2;  // Along one branch.
constexpr unsigned kDeepestBranch = 400;
constexpr std::uint8_t kDeepestSplit = 4;
constexpr std::uint8_t kDeepestCollectionSplit = 2;

void merge(Closure& into, const Closure& part) {
  for (const std::string& name : part.premises) add_unique(into.premises, name);
  for (const std::size_t lemma : part.lemmas) add_unique(into.lemmas, lemma);
  for (const std::size_t decision : part.decisions) add_unique(into.decisions, decision);
}

}  // namespace

Assumption to_assumption(Normaliser& normaliser, Id literal) {
  const Replacement sides = orient(normaliser, literal);
  return {normaliser.terms().to_expr(sides.from), normaliser.terms().to_expr(sides.to)};
}

CaseSearch::CaseSearch(Specification& specification, Problem problem, SearchLimits limits)
    : specification_(specification),
      terms_(specification.terms()),
      normaliser_(specification, Normaliser::Mode::Symbolic),
      problem_(std::move(problem)),
      limits_(limits) {}

std::optional<Closure> CaseSearch::run() {
  // The searches that an induction starts spend from the allowance of this one.
  const ScopedValue allowance(
      specification_.work_limit,
      std::min(specification_.work_limit, specification_.work + limits_.cases * kStepsForEachCase));
  Branch root;
  const Id denial = terms_.negate(problem_.goal);
  root.state.facts.push_back({denial, denial, Fact::Source::Goal});
  const auto give = [&](Id formula) { root.state.facts.push_back({formula, formula, Fact::Source::Given}); };
  std::ranges::for_each(specification_.assumptions(), give);
  std::ranges::for_each(problem_.assumptions, give);
  for (std::size_t index = 0; index < problem_.premises.size(); ++index) {
    const Id formula = problem_.premises[index].formula;
    if (terms_[formula].has_variables || !root.instances.insert(formula).second) continue;
    premise_of_.emplace(formula, index);
    give(formula);
  }
  try {
    return search(std::move(root));
  } catch (const GiveUp& limit) {
    add_unique(notes_, limit.reason);
    deepest_case_ = open_case_;
    return std::nullopt;
  }
}

std::optional<Closure> CaseSearch::search(Branch branch) {
  budget::poll();
  if (limits_.cases == 0 || specification_.work > specification_.work_limit || ++branch.depth > kDeepestBranch)
    throw GiveUp{"there are too many cases"};
  --limits_.cases;
  const std::size_t mark = trail_.size();
  branch.state.load(normaliser_);
  std::optional<Closure> closure = close(branch);
  for (; trail_.size() > mark; trail_.pop_back()) {
    if (closure && contains(closure->decisions, trail_.size() - 1)) add_forced_split(*closure, trail_.size() - 1);
  }
  return closure;
}

void CaseSearch::add_forced_split(Closure& closure, std::size_t index) {
  const Decision& decision = trail_[index];
  Closure other = leaf(std::array{*decision.cause});
  std::erase(closure.decisions, index);
  merge(closure, other);
  closure.tree.assumption = to_assumption(normaliser_, decision.literal);
  other.tree.assumption = to_assumption(normaliser_, terms_.negate(decision.literal));
  CaseTree both;
  both.branches.push_back(std::move(other.tree));
  both.branches.push_back(std::move(closure.tree));
  closure.tree = std::move(both);
}

Closure CaseSearch::leaf(std::span<const Fact> facts) {
  Closure closure;
  Reason reason = Reason::None;
  for (const Fact& fact : facts) {
    reason = normaliser_.reasons.join(reason, fact.reason);
    if (fact.source != Fact::Source::Given) continue;
    add_unique(closure.tree.premises, terms_.to_expr(fact.origin));
    if (const auto lemma = lemma_of_.find(fact.origin); lemma != lemma_of_.end()) {
      add_unique(closure.lemmas, lemma->second);
    } else if (const auto premise = premise_of_.find(fact.origin); premise != premise_of_.end()) {
      add_unique(closure.premises, problem_.premises[premise->second].name);
    }
  }
  closure.decisions = normaliser_.reasons.members(reason);
  return closure;
}

std::optional<Closure> CaseSearch::close(Branch& branch) {
  const auto forced = [&](const Fact& fact) {
    trail_.push_back({fact.formula, fact});
    return normaliser_.reasons.single(trail_.size() - 1);
  };
  if (const std::optional<Fact> conflict = branch.state.settle_decisions(normaliser_))
    return leaf(std::array{*conflict});
  if (std::optional<Closure> closure = branch.is_instantiated ? std::nullopt : close_by_repetition()) return closure;
  while (true) {
    if (const std::optional<Fact> conflict = branch.state.settle(normaliser_, forced))
      return leaf(std::array{*conflict});
    Id atom = choose_atom(branch.state, true);
    if (atom == Id::None && !std::exchange(branch.is_instantiated, true)) {
      open_case_ = branch.state.literals(terms_, false);
      if (instantiate(branch)) continue;
    }
    if (atom == Id::None) atom = choose_atom(branch.state, false);
    if (atom != Id::None) return split(branch, atom, {Id::True, Id::False});
    if (std::optional<Closure> closure = close_by_arithmetic(branch.state)) return closure;
    if (!instantiate(branch)) return close_by_structure(branch);
  }
}

// A step that changes nothing that the goal speaks of leaves it as the hypothesis has it, and needs no more cases.
std::optional<Closure> CaseSearch::close_by_repetition() {
  const auto held = std::ranges::find_if(
      problem_.premises, [&](const Premise& premise) { return !terms_[premise.formula].has_variables; });
  if (held == problem_.premises.end()) return std::nullopt;
  const Value goal = normaliser_.normalise(problem_.goal);
  const Value known = normaliser_.normalise(held->formula);
  if (goal.term != known.term || terms_[goal.term].shape == Shape::Truth ||
      !terms_.leaves(goal.term, Shape::If).empty())
    return std::nullopt;
  return leaf(std::array{
      Fact{held->formula, held->formula, Fact::Source::Given, normaliser_.reasons.join(goal.reason, known.reason)}});
}

// Comparisons of numbers are left to Z3, unless they keep an equation from applying.
Id CaseSearch::choose_atom(const CaseState& state, bool goal_only) {
  const auto atom_of = [&](const auto& self, Id formula) -> Id {
    if (terms_[formula].is_connective()) {
      for (const Id arg : terms_[formula].args) {
        if (const Id atom = self(self, arg); atom != Id::None) return atom;
      }
      return Id::None;
    }
    const Id atom = first_atom(normaliser_, formula);
    Arithmetic& arithmetic = specification_.arithmetic();
    return atom == formula && arithmetic.is_comparison(atom) && arithmetic.is_available() ? Id::None : atom;
  };
  Id best = Id::None;
  std::size_t best_width = std::numeric_limits<std::size_t>::max();
  for (const Fact& fact : state.facts) {
    if (goal_only && fact.source == Fact::Source::Given) continue;
    const std::size_t width = goal_only ? 0 : terms_[fact.formula].size;
    if (width >= best_width) continue;
    if (const Id atom = atom_of(atom_of, fact.formula); atom != Id::None)
      std::tie(best, best_width) = std::pair(atom, width);
  }
  return best;
}

bool CaseSearch::instantiate(Branch& branch) {
  if (branch.rounds == kMostRounds) return false;
  const auto is_quantified = [&](const Premise& premise) { return terms_[premise.formula].has_variables; };
  if (std::ranges::none_of(problem_.premises, is_quantified)) return false;
  for (const Instantiator::Reach reach : {Instantiator::Reach::Matched, Instantiator::Reach::Guessed}) {
    if (reach == Instantiator::Reach::Guessed && branch.rounds + 2 > kMostRounds) break;
    Instantiator instantiator(normaliser_, branch.state, reach);
    const std::size_t known = branch.state.facts.size();
    for (std::size_t index = 0; index < problem_.premises.size(); ++index) {
      if (!is_quantified(problem_.premises[index])) continue;
      for (const Id instance : instantiator.instances(problem_.premises[index].formula)) {
        if (!branch.instances.insert(instance).second || normaliser_.normalise(instance).term == Id::True) continue;
        premise_of_.emplace(instance, index);
        branch.state.facts.push_back({instance, instance, Fact::Source::Given});
      }
    }
    if (branch.state.facts.size() == known) continue;
    ++branch.rounds;
    return true;
  }
  return false;
}

std::optional<Closure> CaseSearch::split(const Branch& branch, Id term, const Ids& values) {
  Closure whole;
  const std::size_t index = trail_.size();
  for (const Id value : values) {
    const Id literal = terms_.same(term, value);
    Branch part = branch;
    trail_.push_back({literal});
    part.state.decide(literal, normaliser_.reasons.single(index));
    std::optional<Closure> closure = search(std::move(part));
    trail_.pop_back();
    if (!closure || std::erase(closure->decisions, index) == 0) return closure;
    merge(whole, *closure);
    closure->tree.assumption = terms_.is_boolean(term) ? to_assumption(normaliser_, literal)
                                                       : Assumption{terms_.to_expr(term), terms_.to_expr(value)};
    whole.tree.branches.push_back(std::move(closure->tree));
  }
  return whole;
}

std::optional<Closure> CaseSearch::close_by_arithmetic(const CaseState& state) {
  std::vector<Fact> facts = state.facts;
  for (const Rule& rule : state.rules) {
    facts.push_back({terms_.same(rule.left, rule.right), rule.origin, Fact::Source::Decision, rule.reason});
  }
  std::vector<Id> formulas;
  for (const Fact& fact : facts) formulas.push_back(fact.formula);
  Arithmetic& arithmetic = specification_.arithmetic();
  if (std::ranges::none_of(formulas, [&](Id formula) { return arithmetic.occurs_in(formula); })) return std::nullopt;
  if (!arithmetic.is_available()) add_unique(notes_, "arithmetic needs Z3, and libz3 could not be loaded");
  std::vector<Fact> core;
  for (const std::size_t index : arithmetic.contradiction(formulas)) core.push_back(facts[index]);
  if (core.empty()) return std::nullopt;
  Closure closure = leaf(core);
  closure.tree.by_arithmetic = true;
  return closure;
}

std::vector<CaseSearch::Obstacle> CaseSearch::obstacles(const CaseState& state) {
  std::vector<Id> stuck;
  for (const Id formula : state.formulas(terms_)) {
    terms_.collect(
        formula, [&](Id part) { return terms_[part].shape == Shape::Application || terms_[part].shape == Shape::Same; },
        stuck);
  }
  std::vector<Obstacle> found;
  const auto offer = [&](Id term, bool blocks_recursion, bool is_needed) {
    if (term == Id::None || terms_.is_boolean(term) || normaliser_.is_built(term) || terms_[term].shape == Shape::If)
      return;
    const Node& node = terms_[term];
    if (node.generation >= kDeepestSplit || node.sort == specification_.opaque ||
        normaliser_.normalise(term).term != term || !specification_.is_generated(node.sort))
      return;
    const bool is_collection = specification_.is_collection(node.sort);
    const bool is_finite = !specification_.is_recursive(node.sort) || (is_needed && !blocks_recursion);
    if (!is_finite && is_collection && node.generation >= kDeepestCollectionSplit) return;
    const bool is_shallow = !is_collection && node.generation == 0;
    found.push_back({term,
                     is_finite    ? Promise::Finite
                     : is_shallow ? Promise::Shallow
                                  : Promise::Deep,
                     blocks_recursion});
  };
  for (const Id term : stuck) {
    const Node& node = terms_[term];
    if (std::ranges::any_of(node.args, [&](Id arg) { return normaliser_.normalise(arg).term != arg; })) continue;
    if (node.shape == Shape::Application) {
      const Id obstacle = normaliser_.try_equations(term, specification_.equations(node.symbol)).obstacle;
      if (obstacle != term) offer(obstacle, specification_.is_recursive(node.symbol), true);
      continue;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      if (normaliser_.is_built(node.args[1 - side]) || !specification_.is_recursive(terms_[node.args[side]].sort))
        offer(node.args[side], false, false);
    }
  }
  std::ranges::stable_sort(found, {}, [&](const Obstacle& obstacle) {
    return std::tuple(obstacle.promise, terms_[obstacle.term].generation, terms_[obstacle.term].size);
  });
  return found;
}

std::optional<Closure> CaseSearch::close_by_induction(Branch& branch, const std::vector<Obstacle>& obstacles) {
  std::vector<Id> targets;
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.blocks_recursion) add_unique(targets, obstacle.term);
  }
  Induction induction(specification_, problem_.premises, limits_.inductions - 1);
  const std::optional<LemmaInstance> lemma = induction.refute(branch.state.formulas(terms_), targets);
  if (!lemma || !branch.instances.insert(lemma->formula).second) return std::nullopt;
  lemma_of_.emplace(lemma->formula, lemma->lemma);
  branch.state.facts.push_back({lemma->formula, lemma->formula, Fact::Source::Given});
  return search(branch);
}

// Splits alone come first where they are likely to do. Induction comes before further splits, which would make its
// lemmas more special.
std::optional<Closure> CaseSearch::close_by_structure(Branch& branch) {
  const std::vector<Obstacle> found = obstacles(branch.state);
  const auto split_first = [&] {
    const Node& node = terms_[found[0].term];
    return split(branch, found[0].term, specification_.alternatives(node.sort, node.generation + 1));
  };
  if (!found.empty() && found[0].promise == Promise::Finite) return split_first();
  std::optional<Closure> closure;
  if (!found.empty() && limits_.inductions > 0 && branch.inductions++ < kMostInductions) {
    if (found[0].promise == Promise::Shallow) {
      const ScopedValue plain(limits_.inductions, 0U);
      closure = split_first();
    }
    if (!closure) closure = close_by_induction(branch, found);
  }
  if (!closure && !found.empty()) closure = split_first();
  if (!closure) deepest_case_ = branch.state.literals(terms_, true);
  return closure;
}

}  // namespace doppio::symbolic
