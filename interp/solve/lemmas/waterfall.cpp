#include "solve/lemmas/waterfall.h"

#include "solve/case_search.h"
#include "solve/lemmas/missing_rules.h"

namespace doppio::solve {
namespace {

using kernel::Rule;

constexpr std::size_t kGoalsInCase = 200;
constexpr std::size_t kSplitsOnConditions = 12;
constexpr std::size_t kHypothesesInCase = 3;
constexpr unsigned kRoundsOfConsequences = 2;
constexpr std::size_t kCasesAtLeaf = 24;

Fact given_fact(Id formula, StepId proof) { return {formula, formula, Fact::Source::Given, proof}; }

}  // namespace

Waterfall::Waterfall(Prover& prover, const LemmaLibrary& library, PathOrder& order, Tester& tester)
    : prover_(prover),
      values_(prover.values()),
      terms_(prover.terms()),
      library_(library),
      order_(order),
      tester_(tester),
      descends_([&order](const Rewrite& step) { return order.is_greater(step.left, step.right); }),
      normaliser_(prover, Normaliser::Mode::Symbolic) {
  normaliser_.rewrites = library.rules();
  normaliser_.is_simpler = &is_simpler_;
}

// Also of a call whose value the case assumes.
Id Waterfall::obstacle_of(Id call) { return normaliser_.try_definitions(call).obstacle; }

Id Waterfall::simplify(Id formula) {
  normaliser_.undo(0);
  return normaliser_.normalise(formula).term;
}

std::optional<StepId> Waterfall::prove(Id goal, Hypotheses hypotheses) {
  const ScopedValue<const Hypotheses*> at_hand(hypotheses_, &hypotheses);
  stuck.clear();
  blockers.clear();
  goals_left_ = kGoalsInCase;
  Goal root;
  for (const Id fact : prover_.facts()) root.facts.push_back(given_fact(fact, log_.assume(fact)));
  root.facts.push_back(given_fact(terms_.negate(goal), log_.assume(terms_.negate(goal))));
  return close(std::move(root));
}

// Puts the facts in force. `literals` gets those that do more than name a term, and `open` one that is no literal.
Waterfall::Outcome Waterfall::settle(Goal& goal, Ids& literals, Id& open) {
  normaliser_.undo(0);
  CaseState state;
  state.facts = std::exchange(goal.facts, {});
  if (const std::optional<Fact> conflict = state.settle(normaliser_)) return conflict->proof;
  for (const GroundRule& rule : state.rules) {
    const Id formula = terms_.same(rule.left, rule.right);
    goal.facts.push_back({formula, formula, Fact::Source::Decision, log_.restate(formula, Id::True, rule.proof)});
  }
  goal.facts.insert(goal.facts.end(), state.facts.begin(), state.facts.end());
  for (const Id formula : state.formulas(terms_)) literals.push_back(formula);
  open = state.facts.empty() ? Id::None : state.facts[0].formula;
  return std::nullopt;
}

Waterfall::Outcome Waterfall::close(Goal goal) {
  if (goals_left_ == 0) return std::nullopt;
  --goals_left_;
  Ids literals;
  Id open = Id::None;
  if (const Outcome conflict = settle(goal, literals, open)) return conflict;
  if (open != Id::None) return split(goal, first_atom(normaliser_, open));
  std::vector<Id> calls;
  for (const Id literal : literals) add_calls(values_, literal, calls);
  const std::vector<Fact> found = consequences(calls);
  if (!found.empty() && found.back().formula == Id::False) return found.back().proof;
  if (!goal.unused) {
    find_blockers(calls);
    goal.unused = relevant_hypotheses(calls);
  }
  if (const Id further = goal.unused->empty() ? further_hypothesis(goal, calls) : Id::None; further != Id::None)
    goal.unused->push_back(further);
  if (!goal.unused->empty()) return use_hypothesis(std::move(goal), calls);
  if (!found.empty() && goal.rounds++ < kRoundsOfConsequences) {
    goal.facts.insert(goal.facts.end(), found.begin(), found.end());
    return close(std::move(goal));
  }
  if (const Outcome closed = may_need_arithmetic(literals, calls) ? close_by_arithmetic(goal) : std::nullopt)
    return closed;
  if (const Outcome closed = close_by_case_search(goal, calls)) return closed;
  stuck.push_back(std::move(literals));
  return std::nullopt;
}

Waterfall::Outcome Waterfall::split(const Goal& goal, Id atom) {
  if (goal.splits == kSplitsOnConditions) return std::nullopt;
  std::array<StepId, 2> refutations{};
  for (const bool holds : {false, true}) {
    const Id literal = holds ? atom : terms_.negate(atom);
    Goal part = goal;
    part.facts.push_back({literal, literal, Fact::Source::Decision, log_.decide(literal, part.splits++)});
    const std::size_t earlier = stuck.size();
    const Outcome closed = close(std::move(part));
    if (!closed) return closed;
    stuck.resize(earlier);
    if (!contains(log_.decisions(std::array{*closed}), goal.splits)) return closed;
    refutations[holds ? 0 : 1] = *closed;
  }
  return log_.add(Rule::Resolve, refutations, std::array{atom});
}

Fact Waterfall::simplified(Id formula, StepId proof) {
  const Value normal = normaliser_.normalise(formula);
  return given_fact(normal.term,
                    normal.term == Id::True ? proof : log_.transport(formula, normal.term, proof, normal.proof));
}

// The literals that instances of lemmas force in this case. If one is false, it is the last.
std::vector<Fact> Waterfall::consequences(std::span<const Id> calls) {
  std::vector<Fact> found;
  for (const LemmaLibrary::Entry& entry : library_.entries()) {
    const Id lemma = entry.statement.formula;
    for (const Replacements& values : entry.triggers.matches(calls, true)) {
      const Id instance = terms_.replace(lemma, values);
      const Id normal = normaliser_.normalise(instance).term;
      const Node& atom = terms_[terms_[normal].shape == Shape::Not ? terms_[normal].args[0] : normal];
      // An equation between two calls would only be turned round, and back again.
      const bool is_news = atom.shape == Shape::Application ||
                           (atom.shape == Shape::Same && std::ranges::any_of(atom.args, [&](Id side) {
                              return terms_[lemma].shape == Shape::Or && !is_defined_call(values_, side);
                            }));
      if (normal != Id::False && (!is_news || std::ranges::find(found, normal, &Fact::formula) != found.end()))
        continue;
      found.push_back(simplified(instance, log_.instance(log_.assume(lemma), values)));
      if (normal == Id::False) return found;
    }
  }
  return found;
}

// An instance is the better, the more of it the case mentions. The best comes last.
std::vector<Id> Waterfall::relevant_hypotheses(std::span<const Id> calls) {
  struct Scored {
    std::ptrdiff_t score;
    Id instance;
    Id normal;
  };
  std::vector<Scored> all;
  for (const Id instance : (*hypotheses_)(calls)) {
    const Id normal = normaliser_.normalise(instance).term;
    if (normal == Id::False) return {instance};
    if (normal == Id::True || std::ranges::find(all, normal, &Scored::normal) != all.end()) continue;
    std::vector<Id> own;
    add_calls(values_, normal, own);
    std::ptrdiff_t score = 0;
    for (const Id call : own) score += contains(calls, call) ? std::ptrdiff_t{terms_[call].size} : -1;
    all.push_back({score, instance, normal});
  }
  std::ranges::stable_sort(all, std::greater(), &Scored::score);
  std::vector<Id> best;
  for (const Scored& each : all) {
    if (best.size() < kHypothesesInCase && (best.empty() || 2 * each.score >= all[0].score))
      best.insert(best.begin(), each.instance);
  }
  return best;
}

// One that simplifies a call which the earlier ones have brought in, and does not just take one of those back.
Id Waterfall::further_hypothesis(const Goal& goal, std::span<const Id> calls) {
  if (goal.used.empty() || goal.used.size() > kHypothesesInCase) return Id::None;
  for (const Id instance : (*hypotheses_)(calls)) {
    const Node& normal = terms_[contains(goal.used, instance) ? Id::True : normaliser_.normalise(instance).term];
    for (std::size_t side = 0; side < 2 && normal.shape == Shape::Same; ++side) {
      if (contains(calls, normal.args[side]) && order_.is_greater(normal.args[side], normal.args[1 - side]))
        return instance;
    }
  }
  return Id::None;
}

Value Waterfall::replace(Id term, Id from, Value to) {
  if (term == from) return to;
  if (!terms_.occurs(from, term)) return {term};
  const Node& node = terms_[term];
  Ids args;
  SmallVector<StepId> premises;
  for (const Id arg : node.args) {
    const Value part = replace(arg, from, to);
    args.push_back(part.term);
    premises.push_back(part.proof);
  }
  return {node.shape == Shape::Application ? terms_.with_args(term, args) : terms_.fold(node.shape, args),
          log_.add(Rule::Congruence, as_span(premises), std::array{term})};
}

Waterfall::Outcome Waterfall::use_hypothesis(Goal goal, std::span<const Id> calls) {
  const Fact known = simplified(goal.unused->back(), log_.assume(goal.unused->back()));
  const Node& node = terms_[known.formula];
  // An equation is kept back until its conditions are decided, since as a fact it would be used in one direction only.
  const auto is_equation = [&](Id part) { return terms_[part].shape == Shape::Same && terms_[part].size > 3; };
  if (node.shape == Shape::Or && is_equation(node.args.back()))
    return split(goal, first_atom(normaliser_, node.args[0]));
  const Id condition = is_equation(known.formula) ? inner_atom(normaliser_, known.formula) : Id::None;
  if (condition != Id::None) return split(goal, condition);
  goal.used.push_back(goal.unused->back());
  goal.unused->pop_back();
  Ids sides = is_equation(known.formula) ? node.args : Ids();
  if (!sides.empty() && order_.is_greater(sides[1], sides[0])) std::swap(sides[0], sides[1]);
  bool is_used = false;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (!contains(calls, sides[side])) continue;
    is_used = true;
    const Value other{sides[1 - side], log_.restate(sides[side], sides[1 - side], known.proof)};
    Goal fertilised = goal;
    for (Fact& fact : fertilised.facts) {
      const Value next = replace(fact.formula, sides[side], other);
      if (next.term != fact.formula)
        fact = given_fact(next.term, log_.transport(fact.formula, next.term, fact.proof, next.proof));
    }
    if (const Outcome closed = close(std::move(fertilised))) return closed;
  }
  if (is_used) return std::nullopt;
  goal.facts.push_back(known);
  return close(std::move(goal));
}

// Z3 costs as much as a whole attempt. It cannot help if some numbers in place of the calls satisfy the literals,
// unless it finds the arguments of two calls equal.
bool Waterfall::may_need_arithmetic(const Ids& literals, std::span<const Id> calls) {
  const auto is_computed = [&](Id term) { return is_arithmetic(terms_.builtin(term)); };
  if (std::ranges::none_of(calls, is_computed)) return false;
  const auto may_be_equal = [&](Id a, Id b) { return a == b || is_computed(a) || is_computed(b); };
  Replacements numbers;
  for (const Id call : calls) {
    if (is_computed(call)) continue;
    const auto is_twin = [&](Id other) {
      return other != call && terms_.has_head(other, terms_[call].symbol) &&
             std::ranges::equal(terms_[call].args, terms_[other].args, may_be_equal);
    };
    if (std::ranges::any_of(calls, is_twin)) return true;
    numbers.push_back({call, variable_for(values_, call)});
  }
  Ids about_numbers;
  for (const Id literal : literals) {
    const Id abstract = terms_.replace(literal, numbers);
    if (prover_.bench().kernel.arithmetic().occurs_in(abstract)) about_numbers.push_back(abstract);
  }
  return tester_.passes_rows(terms_.negate(terms_.make(Shape::And, std::move(about_numbers))));
}

Waterfall::Outcome Waterfall::close_by_arithmetic(const Goal& goal) {
  std::vector<Id> formulas;
  for (const Fact& fact : goal.facts) formulas.push_back(fact.formula);
  terms_.work.spent += limits::kWorkOfZ3;
  std::vector<StepId> core;
  for (const std::size_t index : prover_.bench().kernel.arithmetic().contradiction(formulas))
    core.push_back(goal.facts[index].proof);
  return core.empty() ? std::nullopt : Outcome(log_.add(Rule::Arithmetic, core, {}));
}

// That search can split on the constructor of a call.
Waterfall::Outcome Waterfall::close_by_case_search(const Goal& goal, std::span<const Id> calls) {
  const bool may_help = std::ranges::any_of(calls, [&](Id call) {
    const Id obstacle = obstacle_of(call);
    return obstacle != Id::None && is_defined_call(values_, obstacle) &&
           (!prover_.reading().recursions().of(terms_[call].symbol) || !values_.is_recursive(terms_[obstacle].sort));
  });
  if (!may_help) return std::nullopt;
  Problem problem{terms_.negate(goal.facts[0].formula)};
  for (const Fact& fact : goal.facts) problem.assumptions.push_back(fact.formula);
  CaseSearch search(prover_, std::move(problem), {kCasesAtLeaf, 0});
  const std::optional<Closure> closure = search.run();
  if (!closure) return std::nullopt;
  const Sequent sequent = judged_.emplace_back(search.certify(*closure)).sequent();
  StepId refutation = log_.add(Rule::Judged, {}, {}, judged_.size() - 1);
  for (const Fact& fact : goal.facts) {
    if (&fact == goal.facts.data() || contains(sequent.hypotheses, fact.formula))
      refutation = log_.add(Rule::Cut, std::array{fact.proof, refutation}, {});
  }
  return refutation;
}

void Waterfall::find_blockers(std::span<const Id> calls) {
  std::vector<std::tuple<bool, std::size_t, Id>> found;
  for (const Id call : calls) {
    Id blocker = obstacle_of(call);
    std::size_t distance = 0;
    for (; blocker != Id::None && blocker != call && contains(calls, blocker) && distance < calls.size(); ++distance)
      blocker = obstacle_of(blocker);
    if (blocker == Id::None || terms_[blocker].shape != Shape::Unknown || !values_.is_closed(terms_[blocker].sort))
      continue;
    const Ids& args = terms_[call].args;
    const auto has_matched = [&](const Equation* equation) {
      const Ids& patterns = terms_[equation->lhs].args;
      for (std::size_t i = 0; i < patterns.size() && patterns.size() == args.size(); ++i) {
        if (values_.is_built(patterns[i]) && terms_.has_head(args[i], terms_[patterns[i]].symbol)) return true;
      }
      return false;
    };
    const bool is_half_matched = !values_.is_recursive(terms_[blocker].sort) ||
                                 std::ranges::any_of(prover_.definitions(terms_[call].symbol), has_matched);
    found.emplace_back(!is_half_matched, distance, blocker);
  }
  std::ranges::stable_sort(found, {}, [](const auto& each) { return std::pair(std::get<0>(each), std::get<1>(each)); });
  blockers.clear();
  for (const auto& each : found) {
    if (std::ranges::find(blockers, std::get<Id>(each), &Blocker::unknown) == blockers.end())
      blockers.push_back({std::get<Id>(each), !std::get<bool>(each)});
  }
}

kernel::Judgement Waterfall::certify(StepId refutation, Id goal) {
  return prover_.bench().kernel.check(log_.certificate, refutation, goal, judged_);
}

std::vector<Id> Waterfall::instances(StepId refutation) {
  std::vector<Id> found;
  HashSet<StepId> seen{StepId::Reflexivity};
  for (std::vector<StepId> pending{refutation}; !pending.empty();) {
    const StepId next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    const kernel::Certificate::Step step = log_.certificate[next];
    pending.insert(pending.end(), step.premises.begin(), step.premises.end());
    if (step.rule != Rule::Instance) continue;
    Replacements values;
    for (std::size_t i = 0; i < step.terms.size(); i += 2) values.push_back({step.terms[i], step.terms[i + 1]});
    add_unique(found, terms_.replace(log_.certificate[step.premises[0]].terms[0], values));
  }
  return found;
}

}  // namespace doppio::solve
