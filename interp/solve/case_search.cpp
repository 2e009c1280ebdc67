#include "solve/case_search.h"

#include <bit>

#include "solve/induction.h"
#include "solve/instantiation.h"
#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr unsigned kFirstLookAtArithmetic = 16;

constexpr std::size_t kDeepestUnfolding = 8;

// The most calls of one operator that are directly inside each other, as in `p p p n`.
std::size_t self_nesting(const Values& values, Id term) {
  budget::poll();
  const TermPool& terms = values.terms();
  std::size_t deepest = 0;
  for (Id inner = term; terms[inner].shape == Shape::Application && !values.is_built(inner); ++deepest) {
    const auto next =
        std::ranges::find_if(terms[inner].args, [&](Id arg) { return terms.has_head(arg, terms[term].symbol); });
    if (next == terms[inner].args.end()) break;
    inner = *next;
  }
  for (const Id arg : terms[term].args) deepest = std::max(deepest, self_nesting(values, arg));
  return deepest;
}

void merge(Closure& into, const Closure& part) {
  for (const std::string& name : part.premises) add_unique(into.premises, name);
  for (const std::size_t lemma : part.lemmas) add_unique(into.lemmas, lemma);
  for (const std::size_t decision : part.decisions) add_unique(into.decisions, decision);
}

}  // namespace

Assumption to_assumption(const Values& values, Id literal) {
  const Replacement sides = orient(values, literal);
  return {values.terms().to_expr(sides.from), values.terms().to_expr(sides.to)};
}

CaseSearch::CaseSearch(Prover& prover, Problem problem, SearchLimits limits)
    : prover_(prover),
      terms_(prover.terms()),
      normaliser_(prover, Normaliser::Mode::Symbolic),
      problem_(std::move(problem)),
      limits_(limits) {
  normaliser_.rewrites = problem_.rewrites;
}

std::optional<Closure> CaseSearch::run() {
  // The searches that an induction starts spend from the allowance of this one.
  Fuel& fuel = prover_.fuel();
  const ScopedValue allowance(fuel.limit, std::min(fuel.limit, fuel.spent + limits_.cases * limits::kStepsForEachCase));
  Branch root;
  const Id denial = terms_.negate(problem_.goal);
  root.state.facts.push_back({denial, denial, Fact::Source::Goal, normaliser_.log.assume(denial)});
  const auto give = [&](Id formula) {
    root.state.facts.push_back({formula, formula, Fact::Source::Given, normaliser_.log.assume(formula)});
  };
  std::ranges::for_each(prover_.facts(), give);
  std::ranges::for_each(problem_.assumptions, give);
  for (std::size_t index = 0; index < problem_.premises.size(); ++index) {
    const Id formula = problem_.premises[index].formula;
    if (terms_[formula].has_variables || !root.instances.insert(formula).second) continue;
    premise_of_.emplace(formula, index);
    give(formula);
  }
  try {
    return search(std::move(root));
  } catch (const GiveUp& stop) {
    add_unique(reached_, stop.limit);
    deepest_case_ = open_case_;
    return std::nullopt;
  }
}

kernel::Judgement CaseSearch::certify(const Closure& closure) {
  kernel::Kernel& kernel = prover_.bench().kernel;
  kernel::Judgement proof = kernel.check(certificate(), closure.refutation, problem_.goal);
  for (const std::size_t lemma : closure.lemmas) proof = kernel.cut(prover_.lemmas[lemma].judgement, proof);
  return prover_.cut_known(std::move(proof));
}

std::optional<Closure> CaseSearch::search(Branch branch) {
  budget::poll();
  if (limits_.cases == 0 || prover_.fuel().is_spent() || ++branch.depth > limits::kDeepestBranch)
    throw GiveUp{Limit::Cases};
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
  closure.refutation =
      normaliser_.log.add(kernel::Rule::Cut, std::array{decision.cause->proof, closure.refutation}, {});
  closure.tree.assumption = to_assumption(prover_.values(), decision.literal);
  other.tree.assumption = to_assumption(prover_.values(), terms_.negate(decision.literal));
  CaseTree both;
  both.branches.push_back(std::move(other.tree));
  both.branches.push_back(std::move(closure.tree));
  closure.tree = std::move(both);
}

Closure CaseSearch::leaf(std::span<const Fact> facts) {
  Closure closure;
  std::vector<StepId> proofs;
  for (const Fact& fact : facts) {
    proofs.push_back(fact.proof);
    if (fact.source != Fact::Source::Given) continue;
    add_unique(closure.tree.premises, terms_.to_expr(fact.origin));
    if (const auto lemma = lemma_of_.find(fact.origin); lemma != lemma_of_.end()) {
      add_unique(closure.lemmas, lemma->second);
    } else if (const auto premise = premise_of_.find(fact.origin); premise != premise_of_.end()) {
      add_unique(closure.premises, problem_.premises[premise->second].name);
    }
  }
  closure.decisions = normaliser_.log.decisions(proofs);
  closure.refutation = proofs[0];
  return closure;
}

std::optional<Closure> CaseSearch::close(Branch& branch) {
  const auto forced = [&](const Fact& fact) {
    trail_.push_back({fact.formula, fact});
    return normaliser_.log.decide(fact.formula, trail_.size() - 1);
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
    // A function that recurs under `if` unfolds for ever, unless arithmetic says that the case is impossible.
    const std::size_t nesting = atom == Id::None ? 0 : self_nesting(prover_.values(), atom);
    if (nesting > kDeepestUnfolding) atom = Id::None;
    const bool is_deep = nesting > 2 || (branch.depth >= kFirstLookAtArithmetic && std::has_single_bit(branch.depth));
    if (std::optional<Closure> closure = atom != Id::None && is_deep ? close_by_arithmetic(branch.state) : std::nullopt)
      return closure;
    if (atom != Id::None) return split(branch, atom);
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
  ProofLog& log = normaliser_.log;
  const StepId holds = log.transport(held->formula, known.term, log.assume(held->formula), known.proof);
  const StepId is_false = log.restate(Id::False, problem_.goal, log.assume(terms_.negate(problem_.goal)));
  return leaf(std::array{
      Fact{Id::False, held->formula, Fact::Source::Given, log.chain(log.chain(is_false, goal.proof), holds)}});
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
    const Id atom =
        limits_.opens_calls || terms_[formula].shape == Shape::If ? first_atom(normaliser_, formula) : formula;
    kernel::Arithmetic& arithmetic = prover_.bench().kernel.arithmetic();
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
  if (branch.rounds == limits::kRoundsOfInstances) return false;
  const auto is_quantified = [&](const Premise& premise) { return terms_[premise.formula].has_variables; };
  if (std::ranges::none_of(problem_.premises, is_quantified)) return false;
  for (const Instantiator::Reach reach : {Instantiator::Reach::Matched, Instantiator::Reach::Guessed}) {
    if (reach == Instantiator::Reach::Guessed && branch.rounds + 2 > limits::kRoundsOfInstances) break;
    Instantiator instantiator(normaliser_, branch.state, reach);
    const std::size_t known = branch.state.facts.size();
    for (std::size_t index = 0; index < problem_.premises.size(); ++index) {
      if (!is_quantified(problem_.premises[index])) continue;
      const Id general = problem_.premises[index].formula;
      for (const auto& [instance, values] : instantiator.instances(general)) {
        if (!branch.instances.insert(instance).second || normaliser_.normalise(instance).term == Id::True) continue;
        premise_of_.emplace(instance, index);
        branch.state.facts.push_back({instance, instance, Fact::Source::Given,
                                      normaliser_.log.instance(normaliser_.log.assume(general), values)});
      }
    }
    if (branch.state.facts.size() == known) continue;
    ++branch.rounds;
    return true;
  }
  return false;
}

// On the two truth values of a formula, or on the cases of the sort of any other term.
std::optional<Closure> CaseSearch::split(const Branch& branch, Id term) {
  ProofLog& log = normaliser_.log;
  const bool is_formula = terms_.is_boolean(term);
  const SortId sort = prover_.values().sort_of(term);
  Ids named{term};
  Ids values{Id::True, Id::False};
  if (!is_formula) {
    values = prover_.values().cases(sort);
    for (Id& value : values)
      value = prover_.names().on_unknowns(value, Id::None, prover_.names().generation(term) + 1, &named);
  }
  Closure whole;
  std::vector<StepId> refutations;
  const std::size_t index = trail_.size();
  for (const Id value : values) {
    const Id literal = terms_.same(term, value);
    const std::size_t mark = log.certificate.size();
    Branch part = branch;
    trail_.push_back({literal});
    part.state.decide(literal, log.decide(literal, index));
    std::optional<Closure> closure = search(std::move(part));
    trail_.pop_back();
    // Most steps of a case were tried in vain, and nothing else refers to them any more.
    normaliser_.retract_all();
    const StepId kept = log.certificate.trim(mark, closure ? closure->refutation : StepId::Reflexivity);
    if (closure) closure->refutation = refutations.emplace_back(kept);
    if (!closure || std::erase(closure->decisions, index) == 0) return closure;
    merge(whole, *closure);
    closure->tree.assumption =
        is_formula ? to_assumption(prover_.values(), literal) : Assumption{terms_.to_expr(term), terms_.to_expr(value)};
    whole.tree.branches.push_back(std::move(closure->tree));
  }
  whole.refutation =
      log.add(is_formula ? kernel::Rule::Resolve : kernel::Rule::Split, refutations, as_span(named), index_of(sort));
  return whole;
}

std::optional<Closure> CaseSearch::close_by_arithmetic(const CaseState& state) {
  std::vector<Fact> facts = state.facts;
  for (const GroundRule& rule : state.rules) {
    facts.push_back({terms_.same(rule.left, rule.right), rule.origin, Fact::Source::Decision, rule.proof});
  }
  std::vector<Id> formulas;
  for (const Fact& fact : facts) formulas.push_back(fact.formula);
  kernel::Arithmetic& arithmetic = prover_.bench().kernel.arithmetic();
  if (std::ranges::none_of(formulas, [&](Id formula) { return arithmetic.occurs_in(formula); })) return std::nullopt;
  if (!arithmetic.is_available()) add_unique(reached_, Limit::NoZ3);
  std::vector<Fact> core;
  for (const std::size_t index : arithmetic.contradiction(formulas)) core.push_back(facts[index]);
  if (core.empty()) return std::nullopt;
  Closure closure = leaf(core);
  closure.tree.by_arithmetic = true;
  std::vector<StepId> premises;
  for (const Fact& fact : core) premises.push_back(fact.proof);
  closure.refutation = normaliser_.log.add(kernel::Rule::Arithmetic, premises, {});
  return closure;
}

std::vector<CaseSearch::Obstacle> CaseSearch::obstacles(const CaseState& state) {
  std::vector<Id> stuck;
  for (const Id formula : state.formulas(terms_)) {
    terms_.collect(
        formula, [&](Id part) { return terms_[part].shape == Shape::Application || terms_[part].shape == Shape::Same; },
        stuck);
  }
  const Values& values = prover_.values();
  std::vector<Obstacle> found;
  const auto may_split = [&](Id term) {
    if (term == Id::None || terms_.is_boolean(term) || values.is_built(term) || terms_[term].shape == Shape::If)
      return false;
    // An operator that may add a value is a case of its own sort, which a split would only give back.
    if (terms_[term].shape == Shape::Application && prover_.vocabulary().is_addition(terms_[term].symbol)) return false;
    const SortId sort = values.sort_of(term);
    return prover_.names().generation(term) < limits::kDeepestSplit && sort != prover_.policy().opaque &&
           normaliser_.normalise(term).term == term && values.is_closed(sort);
  };
  const auto offer = [&](Id term, bool blocks_recursion, bool is_needed) {
    if (term != Id::None && is_needed && terms_[term].shape == Shape::Unknown) {
      const SortId sort = terms_[term].sort;
      if (values.is_open(sort) && sort != prover_.policy().opaque && !values.constructors(sort).empty())
        add_unique(prover_.unsplit, sort);
    }
    if (!may_split(term)) return;
    const SortId sort = values.sort_of(term);
    const std::uint8_t generation = prover_.names().generation(term);
    const bool is_collection = values.is_collection(sort);
    const bool is_finite = !values.is_recursive(sort) || (is_needed && !blocks_recursion);
    if (!is_finite && is_collection && generation >= limits::kDeepestCollectionSplit) return;
    found.push_back({term,
                     is_finite                           ? Promise::Finite
                     : !is_collection && generation == 0 ? Promise::Shallow
                                                         : Promise::Deep,
                     blocks_recursion});
  };
  const auto is_enumeration = [&](SortId sort) {
    return std::ranges::all_of(values.cases(sort), [&](Id value) {
      return terms_[value].shape == Shape::Application && terms_[value].args.empty();
    });
  };
  for (const Id term : stuck) {
    const Node& node = terms_[term];
    if (std::ranges::any_of(node.args, [&](Id arg) { return normaliser_.normalise(arg).term != arg; })) continue;
    if (node.shape == Shape::Application && !limits_.opens_calls) continue;
    if (node.shape == Shape::Application) {
      const Id obstacle = normaliser_.try_definitions(term).obstacle;
      if (obstacle != term) offer(obstacle, prover_.reading().recursions().of(node.symbol) != nullptr, true);
      // What is known of each listed value is known of any.
      for (const Id arg : node.args) {
        if (may_split(arg) && is_enumeration(values.sort_of(arg))) found.push_back({arg, Promise::Idle, false});
      }
      continue;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      if (values.is_built(node.args[1 - side]) || !values.is_recursive(terms_[node.args[side]].sort))
        offer(node.args[side], false, false);
    }
  }
  std::ranges::stable_sort(found, {}, [&](const Obstacle& obstacle) {
    return std::tuple(obstacle.promise, prover_.names().generation(obstacle.term), terms_[obstacle.term].size);
  });
  return found;
}

std::optional<Closure> CaseSearch::close_by_induction(Branch& branch, const std::vector<Obstacle>& obstacles) {
  std::vector<Id> targets;
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.blocks_recursion) add_unique(targets, obstacle.term);
  }
  Induction induction(prover_, problem_.premises, limits_.inductions - 1);
  const std::optional<LemmaInstance> lemma = induction.refute(branch.state.formulas(terms_), targets);
  if (!lemma || !branch.instances.insert(lemma->formula).second) return std::nullopt;
  lemma_of_.emplace(lemma->formula, lemma->lemma);
  const StepId general = normaliser_.log.assume(prover_.lemmas[lemma->lemma].formula);
  branch.state.facts.push_back(
      {lemma->formula, lemma->formula, Fact::Source::Given, normaliser_.log.instance(general, lemma->values)});
  return search(branch);
}

// Splits alone come first where they are likely to do. Induction comes before further splits, which would make its
// lemmas more special.
std::optional<Closure> CaseSearch::close_by_structure(Branch& branch) {
  const std::vector<Obstacle> found = obstacles(branch.state);
  const auto split_first = [&] { return split(branch, found[0].term); };
  if (!found.empty() && found[0].promise == Promise::Finite) return split_first();
  std::optional<Closure> closure;
  if (!found.empty() && limits_.inductions > 0 && branch.inductions++ < limits::kInductionsAlongBranch) {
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

}  // namespace doppio::solve
