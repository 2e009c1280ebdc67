#include "prove/citp/replay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cassert>

#include "prove/citp/division.h"
#include "prove/citp/solving.h"
#include "prove/invariant/obligations.h"
#include "prove/questions.h"
#include "solve/prover.h"
#include "support/budget.h"

namespace doppio::citp {
namespace {

using namespace logic;
using Kind = Caveat::Kind;

// The tactics have made the splits, so the solver needs few of its own.
constexpr Effort kForReduction{.cases = 50, .induction = false};
constexpr Effort kForNamedInstances{.cases = 500, .induction = false};
constexpr Effort kForCounterexample{.cases = 1, .induction = false};

// What is to be shown in a goal, and what is known there.
struct Claim {
  Id core;
  Ids premises{};  // The cases that led here, the oldest first.
  Judgements facts{};
  Replacements constants{};  // What the constants of the goal stand for.
  Replacements variables{};  // The same for the variables of its sentences.
};

// An induction that is under way, on the variables of the step from `level` on.
struct Descent {
  const Goal& goal;
  std::size_t level;
  Ids sentences;
  Ids values;  // Of the variables before `level`.
};

// Ends a replay that has no use for a proof with gaps.
struct Stuck {};

class Replayer {
 public:
  Replayer(const Tools& tools, Solver& solver) : tools_(&tools), solver_(&solver), prover_(solver.prover()) {}
  // This one explains no gap, and throws `Stuck` at the first.
  explicit Replayer(solve::Prover& prover) : prover_(prover) {}

  Replay run(const Goal& root, std::size_t index, const Axiom& sentence) {
    const Id general = formula(root, sentence, {});
    Claim claim{terms_.reshape(general, Shape::Variable, Shape::Unknown)};
    for (const Id variable : terms_.leaves(general, Shape::Variable))
      claim.variables.push_back({variable, terms_.leaf(Shape::Unknown, terms_[variable].leaf)});
    is_about_runs_ = sentence.is_transition() || searches({general});
    Judgement proof = follow(root, {index}, std::move(claim));
    return {is_about_runs_ ? std::nullopt : std::optional(std::move(proof)), gaps_, gaps_.size() == listings_,
            is_by_hand_};
  }

  std::optional<Judgement> run(const Goal& root, const solve::StepObligation& obligation) {
    Claim claim{obligation.problem.goal};
    for (const solve::Premise& premise : obligation.problem.premises)
      claim.facts.push_back(prover_.cut_known(kernel_.trivial(premise.formula)));
    const Pattern* pattern = choose(root, {obligation.after}, claim);
    for (std::size_t index = 0; pattern && index < root.sentences.size(); ++index) {
      claim.variables.clear();
      if (match(values_, formula(root, root.sentences[index], {}), claim.core, claim.variables))
        return follow(*pattern->subgoal, {index, pattern->variant}, claim);
    }
    return std::nullopt;
  }

 private:
  void give_up_unless_explaining() const {
    if (!solver_) throw Stuck{};
  }

  Id term(const Goal& goal, const Expr& written, const Replacements& constants) {
    return terms_.replace(terms_.intern(lifted(goal, written), Shape::Variable), constants);
  }

  Id formula(const Goal& goal, const Axiom& axiom, const Replacements& constants) {
    return terms_.replace(terms_.intern(claim_of(terms_, goal, axiom), Shape::Variable), constants);
  }

  Id under(const Ids& premises, Id core) {
    for (const Id premise : premises) core = terms_.implies(premise, core);
    return core;
  }
  Id whole(const Claim& claim) { return under(claim.premises, claim.core); }

  static Claim given(Claim claim, Id premise) {
    claim.premises.push_back(premise);
    return claim;
  }

  bool searches(const std::vector<Id>& formulas) {
    return std::ranges::any_of(reading_.equations().reach(formulas), [&](SymbolId symbol) {
      return terms_.signature().symbol(symbol).builtin() == Builtin::Search;
    });
  }

  // Printing puts the layers of the goal in force.
  std::string text_of(const Goal& goal, const Axiom& axiom) {
    std::string text = quoted(*goal.module, axiom);
    reading_.activate();
    return text;
  }

  Expr with_wildcards(Id value) {
    return replace_subterms(terms_.to_expr(value), [](const Expr& part) {
      return part.is_variable() ? Expr::variable(Name("_"), part.sort()) : Expr();
    });
  }
  std::string text_of(Id value) { return quote(Printer(*reading_.module()).term(with_wildcards(value))); }

  void note(const Goal& goal, Kind kind, const std::string& text) {
    give_up_unless_explaining();
    if (noted_.insert(text).second) gaps_.push_back({kind, fmt::format("goal {}: {}", goal.name, text)});
    has_fault_ |= kind == Kind::Fault;
  }

  static bool has_gap(const Judgement& proof) { return contains(proof.sequent().hypotheses, Id::False); }

  // The solver uses whatever comes to hand, so it may have taken a fact with a gap that it can do without.
  std::optional<Judgement> attempt(const Claim& claim, Effort effort) {
    if (!solver_) {
      // The script has named the instances that it needs, and the general facts may lead the solver astray.
      Claim named = claim;
      std::erase_if(named.facts, [&](const Judgement& fact) { return terms_[fact.sequent().goal].has_variables; });
      if (std::optional<Judgement> proof = search(named, kForNamedInstances)) return proof;
    }
    std::optional<Judgement> proof = search(claim, effort);
    if (!proof || !has_gap(*proof)) return proof;
    Claim firm = claim;
    std::erase_if(firm.facts, has_gap);
    std::optional<Judgement> better = search(firm, effort);
    return better ? better : proof;
  }

  std::optional<Judgement> search(const Claim& claim, Effort effort) {
    solve::Problem problem{whole(claim)};
    assert(!terms_[problem.goal].has_variables);
    std::vector<Id> mentioned{problem.goal};
    for (const Judgement& fact : claim.facts) {
      const Id known = mentioned.emplace_back(fact.sequent().goal);
      if (terms_[known].has_variables) problem.premises.push_back({"a fact", known});
      if (!terms_[known].has_variables) problem.assumptions.push_back(known);
    }
    prover_.names().restart(mentioned);
    std::optional<Judgement> proof;
    try {
      proof = prover_.prove(problem, effort).proof;
    } catch (const GiveUp&) {
      return std::nullopt;
    }
    for (auto fact = claim.facts.begin(); proof && fact != claim.facts.end(); ++fact)
      proof = kernel_.cut(*fact, *proof);
    return proof;
  }

  std::optional<std::string> refute(const Claim& claim) {
    give_up_unless_explaining();
    std::vector<Id> all{whole(claim)};
    Question question{terms_.to_expr(all[0])};
    for (const Judgement& fact : claim.facts) {
      Replacements apart;
      Exprs bound;
      for (const Id variable : terms_.leaves(all.emplace_back(fact.sequent().goal), Shape::Variable)) {
        apart.push_back({variable, inference_.fresh(variable, Shape::Variable)});
        bound.push_back(terms_[apart.back().to].leaf);
      }
      question.hypotheses.push_back({"a fact", terms_.to_expr(terms_.replace(all.back(), apart)), bound});
    }
    if (searches(all)) return std::nullopt;
    return describe_refutation(*tools_, *solver_, solver_->ask(question, kForCounterexample));
  }

  // A case that no subgoal has. Where the claim is about runs, it has to be impossible.
  Judgement close_other_case(const Claim& claim, FunctionRef<void(const Claim&)> report) {
    Claim asked = claim;
    if (is_about_runs_) asked.core = Id::False;
    const std::optional<Judgement> proof = has_fault_ ? std::nullopt : attempt(asked, kForReduction);
    if (proof && !is_about_runs_) return *proof;
    if (!proof && !has_fault_) report(asked);
    return inference_.assume(whole(claim));
  }

  void note_doubts(const Goal& leaf) {
    for (const Goal* goal : leaf.path()) {
      if (!doubted_.insert(goal).second) continue;
      for (const Trace* trace : {&goal->trace, &goal->step.trace}) {
        if (trace->is_on_pattern) add_unique(gaps_, cover_caveat());
        for (const std::string& doubt : trace->doubts) note(*goal, Kind::Doubt, doubt);
        for (const Axiom* equation :
             trace->doubts.empty() && !trace->is_on_pattern ? trace->fired : std::vector<const Axiom*>()) {
          if (may_be_catch_all(*solver_, equation))
            note(*goal, Kind::Doubt, text_of(*goal, *equation) + " was used where an equation before it may apply");
        }
      }
    }
  }

  Judgement close(const Goal& goal, const Claim& claim) {
    if (has_fault_) return inference_.assume(whole(claim));
    if (is_about_runs_) {
      note(*goal.path().front(), Kind::Trusted,
           "the reductions, as the kernel has no rules for transitions and searches");
    } else if (std::optional<Judgement> proof = attempt(claim, goal.is_solved ? Effort() : kForReduction)) {
      is_by_hand_ &= !goal.is_solved;
      return *proof;
    } else if (const std::optional<std::string> values = refute(claim)) {
      note(goal, Kind::Fault, "what it had to prove is false" + *values);
    } else {
      gaps_.push_back(
          {Kind::Trusted, fmt::format("goal {}: its last step, which the solver did not confirm", goal.name)});
    }
    note_doubts(goal);
    return inference_.assume(whole(claim));
  }

  // An instance of an axiom or of a fact needs no search.
  std::optional<Judgement> instantiate(const Goal& goal, const Lemma& lemma, const Claim& claim) {
    if (!lemma.general) return std::nullopt;
    Replacements values;
    for (const Binding& binding : lemma.values) {
      values.push_back({term(goal, binding.variable, {}), term(goal, binding.value, claim.constants)});
      if (values_.membership(values.back().to, terms_[values.back().from].sort) != Id::True) return std::nullopt;
    }
    const Id general = formula(goal, *lemma.general, claim.constants);
    for (const Judgement& fact : claim.facts) {
      if (fact.sequent().goal == general) return inference_.specialise(fact, values);
    }
    // A fact may have other names for its variables, or be about all states.
    const Id wanted = terms_.replace(general, values);
    for (const Judgement& fact : claim.facts) {
      if (Replacements found; !terms_[wanted].has_variables && match(values_, fact.sequent().goal, wanted, found) &&
                              terms_.replace(fact.sequent().goal, found) == wanted)
        return inference_.specialise(fact, found);
    }
    for (const Equation* axiom : reading_.equations().axioms()) {
      if (reading_.equations().formula(*axiom) == general) return inference_.specialise(kernel_.axiom(*axiom), values);
    }
    return std::nullopt;
  }

  Judgement establish(const Goal& goal, const Lemma& lemma, const Claim& claim) {
    is_by_hand_ &= lemma.is_by_hand;
    if (lemma.theorem && lemma.theorem->holds_in(reading_)) return kernel_.recall(lemma.theorem);
    if (std::optional<Judgement> instance = instantiate(goal, lemma, claim)) return *instance;
    const Id stated = formula(goal, lemma.axiom, claim.constants);
    const Id general = under(claim.premises, stated);
    const Replacements unknowns = inference_.unknowns_for(general);
    Claim ground = claim;
    ground.core = terms_.replace(stated, unknowns);
    if (has_fault_) return inference_.assume(general);
    if (std::optional<Judgement> proof = attempt(ground, kSmallEffort)) {
      // What the score merely assumes, the solver has proved for it.
      is_by_hand_ &= lemma.caveats.empty() && (lemma.general || lemma.theorem || lemma.defines);
      return inference_.generalise(general, unknowns, *proof);
    }
    for (const Caveat& caveat : lemma.caveats) note(goal, caveat.kind, caveat.text);
    const std::string text = text_of(goal, lemma.axiom);
    if (const std::optional<std::string> values = lemma.defines ? std::nullopt : refute(ground)) {
      note(goal, Kind::Fault, fmt::format("the assumption {} is false{}", text, *values));
    } else if (lemma.general && may_be_catch_all(*solver_, lemma.general)) {
      note(goal, Kind::Doubt, text + " was used where an equation before it may apply");
    } else if (lemma.caveats.empty()) {
      note(goal, Kind::Trusted, text + (lemma.theorem ? " still holds in this module" : ", which was not shown"));
    }
    return inference_.assume(general);
  }

  // Gives the constants of the goal their meaning. `named` are those that a pattern has.
  void enter(const Goal& goal, const Replacements& named, Claim& claim) {
    claim.constants.insert(claim.constants.begin(), named.begin(), named.end());
    for (const Binding& binding : goal.fixed) {
      const Id value = replacement_for(claim.variables, term(goal, binding.variable, {}));
      if (value != Id::None) claim.constants.push_back({term(goal, binding.value, {}), value});
    }
    for (const Expr& written : goal.constants) {
      const Id constant = term(goal, written, {});
      if (replacement_for(claim.constants, constant) == Id::None)
        claim.constants.push_back({constant, inference_.fresh(constant)});
    }
  }

  Judgement follow(const Goal& goal, Origin origin, Claim claim) {
    budget::poll();
    assert(contains(goal.given, origin));
    for (const Lemma& lemma : goal.lemmas) {
      if (!lemma.axiom.is_transition()) {
        claim.facts.push_back(establish(goal, lemma, claim));
      } else if (!lemma.general) {
        note(goal, Kind::Trusted, text_of(goal, lemma.axiom) + ", which was not shown");
        for (const Caveat& caveat : lemma.caveats) note(goal, caveat.kind, caveat.text);
      }
    }
    const auto place = std::ranges::find(goal.origins, origin);
    if (place == goal.origins.end()) return close(goal, claim);
    const Origin next{static_cast<std::size_t>(place - goal.origins.begin())};
    if (goal.step.kind == Step::Kind::Induction) return by_induction(goal, next.sentence, claim);
    if (std::optional<Judgement> proof = by_patterns(goal, next, claim)) return *proof;
    std::vector<const Goal*> cases;
    for (const auto& subgoal : goal.step.subgoals) {
      if (contains(subgoal->given, next)) cases.push_back(subgoal.get());
    }
    assert(!cases.empty());
    return by_formulas(goal, next, claim, cases, 0);
  }

  // Each case is taken where those before it fail.
  Judgement by_formulas(const Goal& goal, Origin origin, const Claim& outer, const std::vector<const Goal*>& cases,
                        std::size_t index, const Ids& failed = {}) {
    Claim claim = outer;
    claim.premises.insert(claim.premises.end(), failed.begin(), failed.end());
    if (index == cases.size()) {
      if (goal.step.kind == Step::Kind::Premise && is_about_runs_) return inference_.assume(whole(claim));
      return close_other_case(claim, [&](const Claim& asked) { note_no_case(goal, cases, asked); });
    }
    const Goal& subgoal = *cases[index];
    Claim inner = claim;
    enter(subgoal, {}, inner);
    Ids parts;
    for (const Axiom& premise : subgoal.premises) {
      if (!premise.is_transition()) parts.push_back(formula(subgoal, premise, inner.constants));
    }
    const Id premise = terms_.make(Shape::And, parts);
    if (!std::ranges::all_of(subgoal.premises, is_plain_equation)) {
      // It is no formula that is true or false here. It is followed only for the sake of its gaps.
      inner.facts.push_back(inference_.assume(premise));
      follow(subgoal, origin, std::move(inner));
      return by_formulas(goal, origin, outer, cases, index + 1, failed);
    }
    if (premise == Id::True || contains(failed, premise)) return follow(subgoal, origin, std::move(inner));
    const Judgement if_so = follow(subgoal, origin, given(std::move(inner), premise));
    Ids more = failed;
    more.push_back(terms_.negate(premise));
    return inference_.by_cases(premise, whole(claim), if_so, by_formulas(goal, origin, outer, cases, index + 1, more));
  }

  void note_no_case(const Goal& goal, const std::vector<const Goal*>& cases, const Claim& asked) {
    const bool is_exact = goal.step.names.empty() && std::ranges::all_of(cases, [](const Goal* each) {
                            return each->constants.empty() && std::ranges::all_of(each->premises, is_plain_equation);
                          });
    if (const std::optional<std::string> values = is_exact ? refute(asked) : std::nullopt)
      return note(goal, Kind::Fault, "no case of the split applies" + *values);
    std::vector<std::string> shown;
    for (const Goal* each : cases) {
      std::vector<std::string> texts;
      for (const Axiom& premise : each->premises) texts.push_back(text_of(*each, premise));
      shown.push_back(fmt::format("{}", fmt::join(texts, " with ")));
    }
    note(goal, Kind::Trusted, fmt::format("one of these cases holds: {}", fmt::join(shown, ", ")));
    note_doubts(goal);
  }

  // The constants of the subgoal, and the names of the step, are its variables.
  Id pattern_of(const Goal& goal, const Pattern& pattern, const Expr& value, const Claim& claim) {
    Replacements constants;
    for (const Expr& name : goal.step.names) {
      const Id constant = term(goal, name, {});
      if (!values_.is_built(constant)) constants.push_back({constant, variable_for(goal, name)});
    }
    constants.insert(constants.end(), claim.constants.begin(), claim.constants.end());
    return term(*pattern.subgoal, value, constants);
  }

  Id variable_for(const Goal& goal, const Expr& name) {
    return terms_.leaf(Shape::Variable, fmt::format("[{}]", name.op()->name.view()), terms_[term(goal, name, {})].sort);
  }

  // The first pattern of which `values` are an instance, with the claim as its subgoal sees it.
  const Pattern* choose(const Goal& goal, const Ids& values, Claim& claim) {
    for (const Pattern& pattern : goal.step.patterns) {
      assert(pattern.values.size() == values.size());
      Replacements named;
      std::size_t count = 0;
      while (count < values.size() &&
             match(values_, pattern_of(goal, pattern, pattern.values[count], claim), values[count], named))
        ++count;
      if (count < values.size()) continue;
      for (const Expr& name : goal.step.names) {
        const Id value = replacement_for(named, variable_for(goal, name));
        if (value != Id::None) named.push_back({term(goal, name, {}), value});
      }
      enter(*pattern.subgoal, named, claim);
      return &pattern;
    }
    return nullptr;
  }

  std::vector<Id> patterns_at(const Goal& goal, std::size_t level, const Claim& claim) {
    std::vector<Id> patterns;
    for (const Pattern& pattern : goal.step.patterns)
      add_unique(patterns, pattern_of(goal, pattern, pattern.values[level], claim));
    return patterns;
  }

  // Has the kernel divide the values of `variable`. `prove` gets each case, and the unknowns for the other variables.
  Judgement for_all_values(const Goal& goal, Id general, Id variable, std::span<const Id> patterns,
                           FunctionRef<kernel::Induction::Case(Id, const Replacements&, bool)> prove) {
    Replacements others = inference_.unknowns_for(general);
    kernel::Induction induction{general, variable, {}, {}, {}};
    for (const Replacement& unknown : others) induction.unknowns.push_back(unknown.to);
    Division division = divide(values_, inference_, replacement_for(others, variable), patterns);
    others.erase(std::ranges::find(others, variable, &Replacement::from));
    for (const Id value : division.cases) {
      // An operator that may add a value may as well name one of the others.
      const bool is_decided =
          !contains(division.undecided, value) && std::ranges::all_of(terms_.leaves(value, Shape::Application),
                                                                      [&](Id part) { return values_.is_built(part); });
      induction.cases.push_back(prove(value, others, is_decided));
    }
    induction.expansions = std::move(division.expansions);
    if (!division.open_sort) return kernel_.induct(induction);
    const std::size_t known = gaps_.size();
    note(goal, Kind::Trusted,
         fmt::format("{} has no other values than its constructors make", division.open_sort->name.view()));
    if (has_unlisted_value(*solver_, Expr::variable(Name("_"), division.open_sort))) listings_ += gaps_.size() - known;
    return inference_.assume(general);
  }

  // `is_certain`: no pattern covers any of it, and nothing keeps the subject from having such a value.
  void note_missing(const Goal& goal, const Claim& asked, const std::string& what, bool is_decided, bool is_certain) {
    const std::string_view step = goal.step.kind == Step::Kind::Induction ? "induction" : "split";
    if (is_decided && (is_certain || refute(asked)))
      return note(goal, Kind::Fault, fmt::format("the {} has no case for {}", step, what));
    note(goal, Kind::Trusted, fmt::format("the {} needs no further case for {}", step, what));
  }

  std::optional<Judgement> by_patterns(const Goal& goal, Origin origin, const Claim& claim) {
    if (goal.step.patterns.empty()) return std::nullopt;
    const Id subject = term(goal, goal.step.subjects[0], claim.constants);
    const SortId sort = values_.sort_of(subject);
    if (!is_divisible(values_, sort)) return std::nullopt;
    const std::vector<Id> patterns = patterns_at(goal, 0, claim);
    std::vector<Id> calls;
    const auto is_call = [&](Id part) { return terms_[part].shape != Shape::Variable && !values_.is_built(part); };
    for (const Id pattern : patterns) terms_.collect(pattern, is_call, calls);
    if (!calls.empty() && std::ranges::none_of(patterns, [&](Id pattern) { return terms_[pattern].has_variables; }))
      return std::nullopt;
    const Id variable = terms_.leaf(Shape::Variable, "[value]", sort);
    const auto prove = [&](Id value, const Replacements& /*others*/, bool is_decided) -> kernel::Induction::Case {
      Claim inner = given(claim, terms_.same(subject, value));
      if (const Pattern* pattern = choose(goal, {value}, inner)) return {{}, follow(*pattern->subgoal, origin, inner)};
      // It may still be a case whose pattern has a call, or a constant that the goal speaks of.
      std::vector<const Goal*> others;
      for (const Pattern& pattern : goal.step.patterns) {
        if (!is_decided && !terms_[pattern_of(goal, pattern, pattern.values[0], claim)].has_variables)
          others.push_back(pattern.subgoal);
      }
      if (!others.empty()) return {{}, by_formulas(goal, origin, inner, others, 0)};
      return {{}, close_other_case(inner, [&](const Claim& asked) {
                const Axiom missing = equation(goal.step.subjects[0], with_wildcards(value), "");
                note_missing(goal, asked, text_of(goal, missing), is_decided, false);
              })};
    };
    const Id general = terms_.implies(terms_.same(subject, variable), whole(claim));
    const Judgement each = for_all_values(goal, general, variable, patterns, prove);
    const Id is_itself = terms_.same(subject, subject);
    const std::optional<Judgement> if_not = attempt(given({whole(claim)}, terms_.negate(is_itself)), kForReduction);
    if (!if_not) throw GiveUp{Limit::Rewrites};
    return inference_.by_cases(is_itself, whole(claim), inference_.specialise(each, {{variable, subject}}), *if_not);
  }

  Id conjunction(const Claim& claim, const Ids& sentences) {
    Ids parts;
    for (const Id sentence : sentences) parts.push_back(under(claim.premises, sentence));
    return terms_.make(Shape::And, std::move(parts));
  }

  Ids replaced(Ids sentences, const Replacements& values) {
    for (Id& sentence : sentences) sentence = terms_.replace(sentence, values);
    return sentences;
  }

  Judgement conjunct(const Judgement& all, const Replacements& values, std::size_t index, std::size_t count) {
    return inference_.specialise(all, values, count == 1 ? std::nullopt : std::optional(index));
  }

  // All the sentences of the goal are proved together, once.
  Judgement by_induction(const Goal& goal, std::size_t index, Claim claim) {
    Descent descent{goal, 0, {}, {}};
    for (const Axiom& sentence : goal.sentences) descent.sentences.push_back(formula(goal, sentence, claim.constants));
    std::vector<Id> key{conjunction(claim, descent.sentences)};
    for (const Judgement& fact : claim.facts) key.push_back(fact.sequent().goal);
    auto known = inductions_.find(key);
    if (known == inductions_.end()) known = inductions_.emplace(key, descend(descent, claim)).first;
    Replacements values = claim.variables;
    for (const Replacement& unknown : inference_.unknowns_for(key[0])) values.push_back(unknown);
    Judgement instance = conjunct(known->second, values, index, descent.sentences.size());
    if (instance.sequent().goal == whole(claim)) return instance;
    // A tactic has changed the sentence.
    claim.facts.push_back(std::move(instance));
    return close(goal, claim);
  }

  // An induction on several variables is one on each, inside that on the one before.
  Judgement descend(const Descent& descent, const Claim& claim) {
    const Goal& goal = descent.goal;
    const Id variable = term(goal, goal.step.subjects[descent.level], {});
    const Id general = conjunction(claim, descent.sentences);
    const std::size_t count = descent.sentences.size();
    const auto prove = [&](Id value, const Replacements& others, bool is_decided) -> kernel::Induction::Case {
      Descent next{goal, descent.level + 1, replaced(descent.sentences, {{variable, value}}), descent.values};
      next.values.push_back(value);
      Claim inner = claim;
      inner.variables = others;
      const bool is_last = next.level == goal.step.subjects.size();
      const Pattern* pattern = is_last ? choose(goal, next.values, inner) : nullptr;
      std::vector<Id> candidates;
      if (pattern && !pattern->hypotheses.empty()) {
        for (const Expr& written : pattern->hypotheses)
          add_unique(candidates, term(*pattern->subgoal, written, inner.constants));
      } else {
        candidates = terms_.leaves(value, Shape::Unknown);
      }
      Ids smaller;
      for (const Id candidate : candidates) {
        const bool fits = values_.membership(candidate, terms_[variable].sort) == Id::True;
        const bool descends = fits && reading_.recursions().sizes().compare(candidate, value) == Size::Smaller;
        if (!descends && (!pattern || pattern->hypotheses.empty())) continue;
        const Id hypothesis = terms_.replace(general, {{variable, candidate}});
        if (descends) smaller.push_back(candidate);
        if (!descends) note_no_descent(goal, candidate, value);
        const Judgement all = descends ? kernel_.trivial(hypothesis) : inference_.assume(hypothesis);
        for (std::size_t index = 0; index < count; ++index) inner.facts.push_back(conjunct(all, {}, index, count));
      }
      if (!is_last) return {smaller, inference_.specialise(descend(next, inner), others)};
      return {smaller, prove_case(next, replaced(next.sentences, others), pattern, inner, is_decided)};
    };
    return for_all_values(goal, general, variable, patterns_at(goal, descent.level, claim), prove);
  }

  void note_no_descent(const Goal& goal, Id hypothesis, Id value) {
    const bool is_circular = terms_.occurs(value, hypothesis) && !values_.is_collection(terms_[value].sort);
    note(goal, is_circular ? Kind::Fault : Kind::Trusted,
         fmt::format("the hypothesis {} is {}smaller than the step {}", text_of(hypothesis), is_circular ? "not " : "",
                     text_of(value)));
  }

  Judgement prove_case(const Descent& descent, const Ids& sentences, const Pattern* pattern, Claim claim,
                       bool is_decided) {
    const auto report = [&](const Claim& asked) {
      std::vector<std::string> texts;
      for (const Id value : descent.values) texts.push_back(text_of(value));
      const bool is_certain = std::ranges::all_of(descent.values, [&](Id value) {
        const SortId sort = terms_[value].sort;
        return values_.is_built(value) ? terms_.sorts().sort(sort)->tight : reading_.vocabulary().is_builtin(sort);
      });
      note_missing(descent.goal, asked, fmt::format("{}", fmt::join(texts, " with ")), is_decided, is_certain);
    };
    Judgements parts;
    for (std::size_t index = 0; index < sentences.size(); ++index) {
      claim.core = sentences[index];
      parts.push_back(pattern ? follow(*pattern->subgoal, {index, pattern->variant}, claim)
                              : close_other_case(claim, report));
    }
    return inference_.conjoin(parts);
  }

  const Tools* tools_ = nullptr;
  Solver* solver_ = nullptr;
  solve::Prover& prover_;
  const logic::Reading& reading_ = prover_.reading();
  const Values& values_ = reading_.values();
  TermPool& terms_ = reading_.terms();
  kernel::Kernel& kernel_ = prover_.bench().kernel;
  Inference inference_{reading_, kernel_};
  std::map<std::vector<Id>, Judgement> inductions_;
  bool is_by_hand_ = true;
  Caveats gaps_;
  std::size_t listings_ = 0;  // How many of the gaps are about unlisted values.
  HashSet<std::string> noted_;
  HashSet<const Goal*> doubted_;
  bool is_about_runs_ = false;  // Only the side conditions of its steps can be looked at.
  bool has_fault_ = false;      // There is no use in searching any further.
};

}  // namespace

Replay replay(const Tools& tools, Solver& solver, const Goal& root, std::size_t index, const Axiom& sentence) {
  assert(!root.parent && root.is_proved());
  return Replayer(tools, solver).run(root, index, sentence);
}

std::optional<Judgement> replay_step(solve::Prover& prover, const Goal& root, const solve::StepObligation& obligation) {
  assert(!root.parent && root.is_proved() && root.step.kind == Step::Kind::Induction);
  try {
    return Replayer(prover).run(root, obligation);
  } catch (const Stuck&) {
    prover.reading().activate();
    return std::nullopt;
  }
}

bool has_unlisted_value(Solver& solver, const Expr& value) {
  const Values& values = solver.reading().values();
  const SortOrder& sorts = values.sorts();
  return any_subterm(value, [&](const Expr& part) {
    if (!part.is_variable()) return false;
    // A single marked constant may well be one element among many.
    return std::ranges::any_of(sorts.declared(), [&](const Sort* upper) {
      const auto is_marked = [](const Rank* rank) { return rank->op->attributes.constr; };
      const SortId own = sorts.id(part.sort());
      return sorts.leq(own, sorts.id(upper)) && std::ranges::any_of(values.constructors(own), is_marked) &&
             std::ranges::count_if(values.constructors(sorts.id(upper)), is_marked) > 1;
    });
  });
}

std::optional<std::string> describe_refutation(const Tools& tools, Solver& solver, const Answer& answer) {
  const auto is_unlisted = [&](const Assumption& value) { return has_unlisted_value(solver, value.right); };
  if (answer.status != Answer::Status::Refuted || std::ranges::any_of(answer.counter_model, is_unlisted))
    return std::nullopt;
  if (answer.counter_model.empty()) return "";
  return " if " + tools.describe_case(*solver.reading().module(), answer.counter_model);
}

}  // namespace doppio::citp
