#include "solve/case_search.h"

#include <bit>

#include "solve/collection_laws.h"
#include "solve/folds.h"
#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr unsigned kFirstLookAtArithmetic = 16;
constexpr std::size_t kManyInstances = 32;
constexpr std::size_t kDeepestUnfolding = 8;
constexpr unsigned kWitnesses = 5;  // Members of collections that one lemma on folds may speak of.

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

void merge(std::vector<std::size_t>& into, const std::vector<std::size_t>& more) {
  std::vector<std::size_t> both;
  std::ranges::set_union(into, more, std::back_inserter(both));
  into = std::move(both);
}

std::size_t count_atoms(const TermPool& terms, Id formula) {
  if (!terms[formula].is_connective()) return 1;
  std::size_t count = 0;
  for (const Id arg : terms[formula].args) count += count_atoms(terms, arg);
  return count;
}

// A probe has the whole case around it, of which only the small unknowns, and what is observed of the values in
// `literal`, are worth a split.
void keep_near(const Prover& prover, Id literal, std::vector<Obstacle>& obstacles) {
  const TermPool& terms = prover.terms();
  const auto is_in_literal = [&](Id unknown) { return terms.occurs(unknown, literal); };
  std::erase_if(obstacles, [&](const Obstacle& obstacle) {
    const Node& node = terms[obstacle.term];
    if (node.shape == Shape::Unknown && !prover.values().is_recursive(node.sort)) return false;
    return !std::ranges::all_of(terms.leaves(obstacle.term, Shape::Unknown), is_in_literal);
  });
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

CaseSearch::Outcome CaseSearch::search_from_root() {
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
    if (terms_[formula].has_variables) {
      hypotheses_.push_back(formula);
      hypothesis_sources_.push_back({Source::Kind::Premise, index});
    } else if (is_instance_.insert(formula).second) {
      sources_.emplace(formula, Source{Source::Kind::Premise, index});
      give(formula);
    }
  }
  for (const Id law : prover_.laws()) {
    hypotheses_.push_back(law);
    hypothesis_sources_.push_back({Source::Kind::Law, 0});
  }
  try {
    return search(std::move(root));
  } catch (const GiveUp& stop) {
    add_unique(reached_, stop.limit);
    deepest_case_ = open_case_;
    return std::nullopt;
  }
}

std::optional<std::vector<Id>> CaseSearch::core() {
  const Outcome closed = search_from_root();
  return closed ? std::optional(trees_.premises(closed->tree)) : std::nullopt;
}

std::optional<Closure> CaseSearch::run() {
  const Outcome closed = search_from_root();
  if (!closed) return std::nullopt;
  Closure closure{trees_.written(prover_.values(), closed->tree), {}, {}, closed->refutation};
  for (const Id formula : trees_.premises(closed->tree)) {
    const auto source = sources_.find(formula);
    if (source == sources_.end()) continue;
    if (source->second.kind == Source::Kind::Lemma) add_unique(closure.lemmas, source->second.index);
    if (source->second.kind == Source::Kind::Premise)
      add_unique(closure.premises, problem_.premises[source->second.index].name);
  }
  return closure;
}

kernel::Judgement CaseSearch::certify(const Closure& closure) {
  return prover_.certify(certificate(), closure.refutation, problem_.goal, closure.lemmas);
}

CaseSearch::Outcome CaseSearch::search(Branch branch) {
  budget::poll();
  if (limits_.cases == 0 || prover_.fuel().is_spent() || ++branch.depth > limits::kDeepestBranch)
    throw GiveUp{Limit::Cases};
  const std::size_t cases = limits_.cases--;
  const std::size_t decisions = trail_.size();
  const std::size_t rules = normaliser_.mark();
  const std::size_t instances = instances_.size();
  Outcome closed = close(branch);
  for (; trail_.size() > decisions; trail_.pop_back()) {
    if (closed && !closed->decisions.empty() && closed->decisions.back() == trail_.size() - 1)
      add_forced_split(*closed, trail_.size() - 1);
  }
  for (; instances_.size() > instances; instances_.pop_back()) is_instance_.erase(instances_.back());
  normaliser_.undo(rules);
  if (closed && cases - limits_.cases >= limits::kCasesWorthLearning) learn(*closed);
  return closed;
}

void CaseSearch::learn(const Closed& closed) {
  Learnt learnt{{}, closed.tree, closed.refutation};
  for (const std::size_t index : closed.decisions) learnt.literals.push_back(trail_[index].literal);
  // The latest decision is the likeliest not to hold elsewhere, so it is looked at first.
  std::ranges::reverse(learnt.literals);
  if (!learnt_.empty() && learnt_.back().refutation == learnt.refutation) return;
  if (learnt_.size() == limits::kLearntCases) learnt_.erase(learnt_.begin());
  learnt_.push_back(std::move(learnt));
}

CaseSearch::Outcome CaseSearch::close_by_learnt_case() {
  const auto holds = [&](Id literal) { return normaliser_.normalise(literal).term == Id::True; };
  for (const Learnt& learnt : learnt_) {
    if (!std::ranges::all_of(learnt.literals, holds)) continue;
    std::vector<StepId> proofs;
    StepId refutation = learnt.refutation;
    for (const Id literal : learnt.literals) {
      proofs.push_back(normaliser_.normalise(literal).proof);
      refutation = normaliser_.log.add(kernel::Rule::Cut, std::array{proofs.back(), refutation}, {});
    }
    return Closed{learnt.tree, normaliser_.log.decisions(proofs), refutation};
  }
  return std::nullopt;
}

void CaseSearch::add_forced_split(Closed& closed, std::size_t index) {
  const Decision& decision = trail_[index];
  const Closed other = leaf(std::array{*decision.cause});
  closed.decisions.pop_back();
  merge(closed.decisions, other.decisions);
  closed.refutation = normaliser_.log.add(kernel::Rule::Cut, std::array{decision.cause->proof, closed.refutation}, {});
  closed.tree = trees_.split(
      {{terms_.negate(decision.literal), Id::None, other.tree}, {decision.literal, Id::None, closed.tree}});
}

CaseSearch::Closed CaseSearch::leaf(std::span<const Fact> facts, bool by_arithmetic) {
  Ids premises;
  std::vector<StepId> proofs;
  for (const Fact& fact : facts) {
    proofs.push_back(fact.proof);
    if (fact.source != Fact::Source::Given) continue;
    add_unique(premises, fact.origin);
    activity_[fact.origin] = ++clock_;
  }
  return {trees_.leaf(std::move(premises), by_arithmetic), normaliser_.log.decisions(proofs),
          by_arithmetic ? normaliser_.log.add(kernel::Rule::Arithmetic, proofs, {}) : proofs[0]};
}

// The cheaper and the more relevant a way of going on is, the earlier it comes.
CaseSearch::Outcome CaseSearch::close(Branch& branch) {
  using Reach = Instantiator::Reach;
  const auto forced = [&](const Fact& fact) {
    trail_.push_back({fact.formula, fact});
    return normaliser_.log.decide(fact.formula, trail_.size() - 1);
  };
  if (const std::optional<Fact> conflict = branch.state.settle_decisions(normaliser_))
    return leaf(std::array{*conflict});
  if (branch.opens_records) {
    if (const Id record = next_record(branch.state); record != Id::None) return split(branch, {record});
    branch.opens_records = false;
  }
  if (Outcome closed = branch.is_instantiated ? std::nullopt : close_by_repetition()) return closed;
  std::size_t instances = instances_.size();
  for (unsigned round = 0;; ++round) {
    if (const std::optional<Fact> conflict = branch.state.settle(normaliser_, forced))
      return leaf(std::array{*conflict});
    if (Outcome closed = close_by_learnt_case()) return closed;
    if (const Choice choice = choose_atom(branch.state, Among::Goals); choice.term != Id::None)
      return split_on_atom(branch, choice);
    // Instances breed others, and would crowd out the laws of collections and the comparisons, which only Z3 judges.
    const std::size_t earlier = std::exchange(instances, instances_.size());
    if (instances >= kManyInstances && std::bit_width(earlier) < std::bit_width(instances)) {
      if (Outcome closed = close_by_arithmetic(branch.state)) return closed;
      if (limits_.is_step) find_collection_laws(normaliser_, branch.state, hypotheses_);
    }
    if (!std::exchange(branch.is_instantiated, true)) open_case_ = branch.state.literals(terms_, false);
    if (round < limits::kRoundsBeforeSplit && instantiate(branch, Reach::Violated)) continue;
    // A hypothesis on the fields of a record does not match the record until that is written out.
    if (limits_.is_step && next_record(branch.state) != Id::None) {
      branch.opens_records = true;
      return close(branch);
    }
    if (const Choice choice = choose_atom(branch.state, Among::Violated); choice.term != Id::None)
      return split_on_atom(branch, choice);
    if (round >= limits::kRoundsBeforeSplit && instantiate(branch, Reach::Violated)) continue;
    if (limits_.is_step && find_collection_laws(normaliser_, branch.state, hypotheses_) &&
        instantiate(branch, Reach::Violated))
      continue;
    if (const Choice choice = choose_atom(branch.state, Among::All); choice.term != Id::None)
      return split_on_atom(branch, choice);
    if (Outcome closed = close_by_arithmetic(branch.state)) return closed;
    const bool may_go_on = branch.loose_rounds < limits::kRoundsOfLooseInstances;
    std::vector<Obstacle> obstacles = find_obstacles(normaliser_, branch.state, limits_.opens_calls);
    if (limits_.is_probe) keep_near(prover_, problem_.assumptions[0], obstacles);
    // Among many hypotheses, most of the instances that the case does not violate are idle.
    if (limits_.is_step && !obstacles.empty() && obstacles[0].promise == Obstacle::Promise::Needed)
      return split(branch, {obstacles[0].term, 0, obstacles[0].is_at_end});
    if (limits_.is_step && prover_.policy().opaque == SortId::Universal && add_fold_lemmas(branch)) continue;
    if (may_go_on && instantiate(branch, Reach::Matched)) {
      ++branch.loose_rounds;
    } else if (may_go_on && instantiate(branch, Reach::Guessed)) {
      branch.loose_rounds += limits_.is_step ? 3 : 1;
    } else {
      return close_by_structure(branch, obstacles);
    }
  }
}

Id CaseSearch::next_record(const CaseState& state) {
  for (const Id record : closed_records(normaliser_, state)) {
    if (std::ranges::find(trail_, record, &Decision::subject) == trail_.end()) return record;
  }
  return Id::None;
}

// A step that changes nothing that the goal speaks of leaves it as the hypothesis has it, and needs no more cases.
CaseSearch::Outcome CaseSearch::close_by_repetition() {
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
CaseSearch::Choice CaseSearch::choose_atom(const CaseState& state, Among among) {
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
    if (atom == formula && arithmetic.is_comparison(atom) && arithmetic.is_available()) return Id::None;
    return self_nesting(prover_.values(), atom) > kDeepestUnfolding ? Id::None : atom;
  };
  Choice best;
  std::tuple<std::int64_t, std::size_t, std::uint8_t> best_rank;
  for (const Fact& fact : state.facts) {
    if (among == Among::Goals && fact.source == Fact::Source::Given) continue;
    const auto active = activity_.find(fact.origin);
    const std::tuple rank(active == activity_.end() ? 0 : -std::int64_t{active->second},
                          count_atoms(terms_, fact.formula), fact.generation);
    if (best.term != Id::None && rank >= best_rank) continue;
    if (among != Among::All && by_default(normaliser_, fact.formula) == Default::True) continue;
    const Id atom = atom_of(atom_of, fact.formula);
    if (atom == Id::None) continue;
    best = {atom, fact.generation};
    best_rank = rank;
    if (among == Among::Goals) break;
  }
  return best;
}

// A function that recurs under `if` unfolds for ever, unless arithmetic says that the case is impossible.
CaseSearch::Outcome CaseSearch::split_on_atom(const Branch& branch, Choice choice) {
  const bool is_deep = self_nesting(prover_.values(), choice.term) > 2 ||
                       (branch.depth >= kFirstLookAtArithmetic && std::has_single_bit(branch.depth));
  if (Outcome closed = is_deep ? close_by_arithmetic(branch.state) : std::nullopt) return closed;
  return split(branch, choice);
}

void CaseSearch::gather_hypotheses() {
  const auto is_at_hand = [&](const Premise& premise) { return contains(problem_.premises, premise); };
  for (; limits_.is_step && lemmas_seen_ < prover_.lemmas.size(); ++lemmas_seen_) {
    const FoundLemma& lemma = prover_.lemmas[lemmas_seen_];
    if (!lemma.is_hypothesis || !std::ranges::all_of(lemma.premises, is_at_hand)) continue;
    hypotheses_.push_back(lemma.formula);
    hypothesis_sources_.push_back({Source::Kind::Lemma, lemmas_seen_});
  }
}

bool CaseSearch::add_instance(Branch& branch, Id general, Source source, const Replacements& values,
                              std::uint8_t generation) {
  const Id instance = terms_.replace(general, values);
  if (!is_instance_.insert(instance).second) return false;
  instances_.push_back(instance);
  sources_.emplace(instance, source);
  ProofLog& log = normaliser_.log;
  branch.state.facts.push_back(
      {instance, instance, Fact::Source::Given, log.instance(log.assume(general), values), generation});
  return true;
}

bool CaseSearch::add_fold_lemmas(Branch& branch) {
  const bool may_induct = limits_.inductions > 0 || limits_.is_probe;
  if (!prover_.policy().keeps_lemmas || !may_induct || std::exchange(branch.has_tried_folds, true)) return false;
  using Place = FoldSearch::Place;
  const FoldResult result = find_fold_lemmas(
      normaliser_, branch.state,
      limits_.is_step ? FoldSearch{problem_, kWitnesses, Place::Step}
                      : FoldSearch{problem_, limits_.inductions, limits_.is_probe ? Place::Probe : Place::Lemma});
  if (limits_.is_probe && result.needs_more_witnesses) add_unique(reached_, Limit::Cases);
  bool is_new = false;
  for (const LemmaInstance& found : result.lemmas) {
    is_new |=
        add_instance(branch, prover_.lemmas[found.lemma].formula, {Source::Kind::Lemma, found.lemma}, found.values, 0);
  }
  return is_new;
}

bool CaseSearch::instantiate(Branch& branch, Instantiator::Reach reach) {
  gather_hypotheses();
  if (hypotheses_.empty() || instances_.size() >= limits::kInstancesInCase) return false;
  bool is_new = false;
  // Where the case gives `meet(q, r)` another name, an axiom on it no longer matches, and has to become a fact.
  const bool keeps_grants = reach == Instantiator::Reach::Matched && prover_.policy().keeps_lemmas;
  for (const Equation* axiom : keeps_grants ? prover_.reading().equations().axioms() : EquationList()) {
    const Node& atom = terms_[axiom->lhs];
    if (!grants_atom(*axiom) || atom.shape != Shape::Application || !contains(prover_.rules(atom.symbol), axiom))
      continue;
    for (const Id arg : atom.args) {
      for (const GroundRule& rule : branch.state.rules) {
        Matcher matcher(prover_.values(), Matcher::Reach::Written);
        matcher.match(arg, rule.left, [&] {
          if (terms_[arg].shape == Shape::Application && matcher.bindings().size() == axiom->variables.size())
            is_new |= add_instance(branch, prover_.reading().equations().formula(*axiom), {Source::Kind::Law, 0},
                                   matcher.bindings(), rule.generation);
          return true;
        });
      }
    }
  }
  for (const Instantiator::Instance& found : Instantiator(normaliser_, branch.state, reach).instances(hypotheses_)) {
    is_new |= add_instance(branch, hypotheses_[found.hypothesis], hypothesis_sources_[found.hypothesis], found.values,
                           found.generation);
  }
  return is_new;
}

// On the two truth values of a formula, or on the cases of the sort of any other term. `false` comes first: an equality
// that holds rewrites much of the case, which would then seem to rest on it.
CaseSearch::Outcome CaseSearch::split(const Branch& branch, Choice choice) {
  ProofLog& log = normaliser_.log;
  const Id term = choice.term;
  const bool is_formula = terms_.is_boolean(term);
  const SortId sort = prover_.values().sort_of(term);
  Ids named{term};
  Ids values{Id::False, Id::True};
  if (!is_formula) {
    using Form = kernel::Induction::Expansion::Form;
    values =
        kernel::patterns_of(prover_.values(), sort, choice.is_at_end ? Form::LastElement : Form::Constructors).value();
    const std::uint8_t generation = prover_.names().generation(term) + (branch.opens_records ? 0 : 1);
    for (Id& value : values) value = prover_.names().on_unknowns(value, Id::None, generation, &named);
  }
  std::vector<ClosedCases::Branch> branches;
  std::vector<std::size_t> decisions;
  std::vector<StepId> refutations;
  const std::size_t index = trail_.size();
  for (const Id value : values) {
    const Id literal = terms_.same(term, value);
    Branch part = branch;
    part.depth -= branch.opens_records ? 1 : 0;
    trail_.push_back({literal, std::nullopt, term});
    part.state.decide(literal, log.decide(literal, index), choice.generation);
    Outcome closed = search(std::move(part));
    trail_.pop_back();
    if (!closed || std::erase(closed->decisions, index) == 0) return closed;
    merge(decisions, closed->decisions);
    refutations.push_back(closed->refutation);
    branches.push_back({is_formula ? literal : term, is_formula ? Id::None : value, closed->tree});
  }
  if (is_formula) {
    std::swap(refutations[0], refutations[1]);
    std::swap(branches[0], branches[1]);
  }
  return Closed{trees_.split(std::move(branches)), std::move(decisions),
                log.add(is_formula         ? kernel::Rule::Resolve
                        : choice.is_at_end ? kernel::Rule::SplitAtEnd
                                           : kernel::Rule::Split,
                        refutations, as_span(named), index_of(sort))};
}

CaseSearch::Outcome CaseSearch::close_by_arithmetic(const CaseState& state) {
  std::vector<Fact> facts = state.facts;
  for (const GroundRule& rule : state.rules) {
    facts.push_back({terms_.same(rule.left, rule.right), rule.origin, Fact::Source::Decision, rule.proof});
  }
  const auto any_part = [&](const auto& self, Id term, const auto& test) -> bool {
    return test(term) || std::ranges::any_of(terms_[term].args, [&](Id arg) { return self(self, arg, test); });
  };
  const auto is_number = [&](Id term) { return prover_.values().is_integer(prover_.values().sort_of(term)); };
  std::erase_if(facts, [&](const Fact& fact) { return !any_part(any_part, fact.formula, is_number); });
  // Equalities between numbers, with no operation or literal in them, have been settled by rewriting.
  const auto is_computed = [&](Id term) {
    return is_arithmetic(terms_.builtin(term)) || (terms_[term].shape == Shape::Literal && is_number(term));
  };
  kernel::Arithmetic& arithmetic = prover_.bench().kernel.arithmetic();
  std::vector<Id> formulas;
  for (const Fact& fact : facts) formulas.push_back(fact.formula);
  if (std::ranges::none_of(formulas, [&](Id formula) {
        return any_part(any_part, formula, is_computed) && arithmetic.occurs_in(formula);
      }))
    return std::nullopt;
  if (!arithmetic.is_available()) add_unique(reached_, Limit::NoZ3);
  if (consistent_.contains(formulas)) return std::nullopt;
  terms_.work.spent += limits::kWorkOfZ3;
  std::vector<Fact> core;
  for (const std::size_t index : arithmetic.contradiction(formulas)) core.push_back(facts[index]);
  if (!core.empty()) return leaf(core, true);
  consistent_.insert(std::move(formulas));
  return std::nullopt;
}

CaseSearch::Outcome CaseSearch::close_by_induction(Branch& branch, const std::vector<Obstacle>& obstacles) {
  std::vector<Id> targets;
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.blocks_recursion) add_unique(targets, obstacle.term);
  }
  Induction induction(prover_, problem_.premises, limits_.inductions - 1);
  const std::optional<LemmaInstance> lemma = induction.refute(branch.state.formulas(terms_), targets);
  if (!lemma || !add_instance(branch, prover_.lemmas[lemma->lemma].formula, {Source::Kind::Lemma, lemma->lemma},
                              lemma->values, 0))
    return std::nullopt;
  return search(branch);
}

// Splits alone come first where they are likely to do. Induction comes before further splits, which would make its
// lemmas more special.
CaseSearch::Outcome CaseSearch::close_by_structure(Branch& branch, const std::vector<Obstacle>& found) {
  using Promise = Obstacle::Promise;
  const auto split_first = [&] { return split(branch, {found[0].term, 0, found[0].is_at_end}); };
  if (!found.empty() && found[0].promise == Promise::Needed) return split_first();
  if (add_fold_lemmas(branch)) return search(branch);
  if (!found.empty() && found[0].promise == Promise::Finite) {
    // It may be a parameter of a fold.
    branch.has_tried_folds &= limits_.is_probe || terms_[found[0].term].shape != Shape::Unknown;
    return split_first();
  }
  if (limits_.is_probe) return std::nullopt;
  const auto is_collection = [](const Obstacle& each) {
    return each.blocks_recursion || each.promise == Promise::Idle;
  };
  const auto is_ground = [&](const Premise& premise) { return !terms_[premise.formula].has_variables; };
  if (limits_.is_step && branch.has_tried_folds && std::ranges::all_of(found, is_collection) &&
      std::ranges::all_of(problem_.premises, is_ground) && has_only_quantifiers(normaliser_, branch.state)) {
    const auto idle = std::ranges::find(found, Promise::Idle, &Obstacle::promise);
    branch.has_tried_folds = false;
    if (idle != found.end()) return split(branch, {idle->term});
    deepest_case_ = branch.state.literals(terms_, true);
    return std::nullopt;
  }
  Outcome closed;
  if (!found.empty() && limits_.inductions > 0 && branch.inductions++ < limits::kInductionsAlongBranch) {
    if (found[0].promise == Promise::Shallow) {
      const ScopedValue plain(limits_.inductions, 0U);
      closed = split_first();
    }
    if (!closed) closed = close_by_induction(branch, found);
  }
  if (!closed && !found.empty()) closed = split_first();
  if (!closed) deepest_case_ = branch.state.literals(terms_, true);
  return closed;
}

}  // namespace doppio::solve
