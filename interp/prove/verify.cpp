#include "prove/verify.h"

#include <fmt/core.h>

#include "prove/invariant/constraints.h"
#include "prove/invariant/inference.h"
#include "prove/invariant/reachability.h"
#include "prove/invariant/replay.h"
#include "prove/invariant/unrolling.h"
#include "support/budget.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using namespace symbolic;

constexpr std::uint64_t kWorkOfSearch = 400'000;
constexpr std::uint64_t kWorkOfUnrolling = 12'000'000;
constexpr std::size_t kDepthOfUnrolling = 6;
constexpr std::size_t kMostOpenSteps = 4;
constexpr std::string_view kUnconfirmed = "a violation was found that plain rewriting does not confirm";
constexpr std::string_view kNothingInferred = "`infer` found no lemmas that complete the proof";

void add_answer(Verification& proof, std::string title, const Expr& goal, Answer answer) {
  for (const std::string& note : answer.notes) add_unique(proof.notes, note);
  if (!answer.proved()) {
    proof.open_steps.push_back({std::move(title), goal, answer.open_cases.empty() ? Case() : answer.open_cases[0]});
    return;
  }
  proof.steps.push_back({std::move(title), goal, std::move(answer.cases)});
  for (const std::string& name : answer.used) add_unique(proof.used, name);
  for (InductiveLemma& lemma : answer.lemmas) {
    if (std::ranges::find(proof.lemmas, lemma.formula, &InductiveLemma::formula) == proof.lemmas.end())
      proof.lemmas.push_back(std::move(lemma));
  }
}

// A limit of the user's ends the work with what there is so far.
void within_limits(Verification& proof, FunctionRef<void()> work) {
  try {
    work();
  } catch (const GiveUp& limit) {
    proof.verdict = Verdict::Unknown;
    proof.notes.push_back(limit.reason);
  } catch (const Stopped& stop) {
    if (stop.reason() == StopReason::Interrupt) throw;
    budget::begin_command();
    proof.verdict = Verdict::Unknown;
    proof.notes.push_back(
        fmt::format("the {} limit was reached", stop.reason() == StopReason::Memory ? "memory" : "time"));
  }
}

bool is_consistent(Solver& solver, Verification& proof) {
  const std::string contradiction = solver.contradiction();
  if (!contradiction.empty()) proof.notes.push_back("the specification has no model: " + contradiction);
  return contradiction.empty();
}

bool respects_axioms(Specification& specification, const Counterexample& found, Verification& proof) {
  const std::string doubt = doubtful_constraint(specification, found);
  if (!doubt.empty()) add_unique(proof.notes, fmt::format("a counterexample was found, but it may break {}", doubt));
  return doubt.empty();
}

// The constants of a loose sort, if several are marked `{constr}`: that may be meant to say that there are no others.
Exprs listed_values(Specification& specification, const Sort* sort) {
  const SortId id = specification.sorts().id(sort);
  Exprs found;
  for (const Rank* rank : specification.constructors(id)) {
    if (!rank->arguments.empty() || !rank->op->attributes.constr) return {};
    found.push_back(Expr::application(rank->op, {}));
  }
  return found.size() < 2 || specification.is_closed(id) ? Exprs() : found;
}

bool has_unlisted_value(Specification& specification, const Case& values) {
  return std::ranges::any_of(values, [&](const Assumption& value) {
    return std::ranges::any_of(variables_of(value.right), [&](const Expr& element) {
      return !listed_values(specification, element.sort()).empty();
    });
  });
}

// Formulas that keep the variables of `goal` to the listed values.
Exprs within_listed_values(Specification& specification, const Expr& goal) {
  TermPool& terms = specification.terms();
  Exprs formulas;
  for (const Expr& variable : variables_of(goal)) {
    Ids cases;
    for (const Expr& value : listed_values(specification, variable.sort()))
      cases.push_back(terms.same(terms.intern(variable, Shape::Unknown), terms.intern(value, Shape::Unknown)));
    if (!cases.empty()) formulas.push_back(terms.to_expr(terms.make(Shape::Or, std::move(cases))));
  }
  return formulas;
}

void add_trust(Verification& proof, const Solver& solver, const Knowledge& knowledge) {
  proof.trusted = solver.trusted();
  for (const std::string& name : proof.used) {
    for (const std::shared_ptr<const Verification>& earlier : knowledge.proofs_of(proof.module, name)) {
      add_unique(proof.earlier, earlier);
      for (const std::string& what : earlier->trusted) add_unique(proof.trusted, what);
    }
  }
}

class Verifier {
 public:
  Verifier(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge, Verification& proof)
      : proof_(proof),
        solver_(request.module, engine),
        obligations_(solver_, request, knowledge),
        terms_(solver_.specification().terms()) {}

  Solver& solver() { return solver_; }
  Obligations& obligations() { return obligations_; }

  // Goes on from where it stopped, until that many obligations have failed.
  bool prove(std::size_t most_failures) {
    const std::vector<Claim>& goals = obligations_.goals();
    for (; next_ < goals.size() * obligations_.count() && failures_.size() < most_failures; ++next_) {
      const Claim& goal = goals[next_ / obligations_.count()];
      StepObligation obligation = obligations_.make(next_ % obligations_.count(), goal, goals);
      std::vector<Id> open_case;
      Answer answer = solve(solver_.specification(), obligation.problem, {}, open_case);
      const bool is_open = !answer.proved();
      add_answer(proof_, fmt::format("{}, {}", goal.name, obligation.title), terms_.to_expr(obligation.problem.goal),
                 std::move(answer));
      if (is_open) failures_.push_back({std::move(obligation), &goal, std::move(open_case)});
    }
    for (const Claim& goal : goals) std::erase(proof_.used, goal.name);
    return failures_.empty() && obligations_.system().moves.uncovered.empty();
  }

  void explain_unknown() {
    for (const Axiom* rule : obligations_.system().moves.uncovered) {
      proof_.notes.push_back(
          fmt::format("the places where the rule `{}` can apply cannot be listed", rule_name(*rule)));
    }
    if (next_ < obligations_.goals().size() * obligations_.count())
      proof_.notes.emplace_back("the remaining steps were not tried");
  }

  bool refute() {
    reserve_names();
    Reachability reachability(obligations_);
    std::optional<Counterexample> found = reachability.find_violation(kWorkOfSearch);
    if (!found && obligations_.has_actions() && reachability.depth_covered() < kDepthOfUnrolling) {
      found = find_violation_by_unrolling(obligations_, kDepthOfUnrolling, kWorkOfUnrolling);
      reserve_names();
    }
    for (std::size_t i = 0; i < failures_.size() && !found; ++i) {
      const StepObligation& failed = failures_[i].obligation;
      const bool is_start = !obligations_.has_actions() || failed.after == obligations_.initial_state();
      if (!failed.step && is_start) found = concrete_step(failures_[i]);
    }
    if (found && !replays(solver_.specification(), &obligations_.system(), *found)) {
      proof_.notes.emplace_back(kUnconfirmed);
      return false;
    }
    if (found && !respects_axioms(solver_.specification(), *found, proof_)) return false;
    proof_.counterexample = std::move(found);
    return proof_.counterexample.has_value();
  }

  bool show_not_inductive() {
    reserve_names();
    for (const Failure& failure : failures_) {
      std::optional<Counterexample> found = failure.obligation.step ? concrete_step(failure) : std::nullopt;
      if (!found || !respects_axioms(solver_.specification(), *found, proof_)) continue;
      proof_.counterexample = std::move(found);
      return true;
    }
    return false;
  }

 private:
  struct Failure {
    StepObligation obligation;
    const Claim* goal;
    std::vector<Id> open_case;
  };

  void reserve_names() {
    std::vector<Id> mentioned;
    for (const Failure& failure : failures_) {
      const Problem& problem = failure.obligation.problem;
      mentioned.insert(mentioned.end(), {problem.goal, failure.obligation.after, failure.obligation.before});
      mentioned.insert(mentioned.end(), problem.assumptions.begin(), problem.assumptions.end());
      mentioned.insert(mentioned.end(), failure.open_case.begin(), failure.open_case.end());
    }
    solver_.specification().restart_names(mentioned);
  }

  // The step of a failed obligation, or its initial state, on values.
  std::optional<Counterexample> concrete_step(const Failure& failure) {
    Specification& specification = solver_.specification();
    StepObligation obligation = failure.obligation;
    std::vector<Id> hint = failure.open_case;
    Problem& problem = obligation.problem;
    std::erase_if(problem.premises, [](const Premise& premise) { return premise.name.starts_with("lemma "); });
    if (obligations_.has_actions() && obligation.step) {
      const Replacements some_state{{obligation.before, specification.element(specification.opaque, 0)}};
      for (Id* term : {&obligation.before, &obligation.after, &problem.goal}) *term = terms_.replace(*term, some_state);
      for (Premise& premise : problem.premises) premise.formula = terms_.replace(premise.formula, some_state);
      for (Id& literal : hint) literal = terms_.replace(literal, some_state);
    }
    Ids wanted = obligation.parameters;
    wanted.push_back(obligation.after);
    if (obligation.step) wanted.push_back(obligation.before);
    Normaliser normaliser(specification, Normaliser::Mode::Concrete);
    const std::optional<Model> model = find_counter_model(normaliser, problem, hint, wanted);
    if (!model) return std::nullopt;
    Counterexample found;
    Replacements parameters;
    for (const Id variable : terms_.leaves(failure.goal->body, Shape::Variable)) {
      if (variable != failure.goal->state) parameters.push_back({variable, model->values[parameters.size()]});
    }
    found.violated = terms_.to_expr(terms_.replace(failure.goal->body, parameters));
    const Id after = model->values[obligation.parameters.size()];
    const Id before = model->values.back();
    std::vector<Id> observed;
    Replacements constants;
    for (const Replacement& call : model->interpretation) {
      normaliser.assume(call.from, {call.to});
      if (obligations_.has_actions() && terms_.occurs(before, call.from)) {
        observed.push_back(terms_.replace(call.from, {{before, obligations_.state_variable()}}));
      } else {
        constants.push_back(call);
      }
    }
    found.values = to_case(terms_, constants);
    if (obligation.step) found.states.push_back(snapshot(obligations_, normaliser, observed, before));
    found.states.push_back(snapshot(obligations_, normaliser, observed, after));
    if (obligation.step) found.states.back().step = obligation.step->name;
    return found;
  }

  Verification& proof_;
  Solver solver_;
  Obligations obligations_;
  TermPool& terms_;
  std::vector<Failure> failures_;
  std::size_t next_ = 0;
};

std::string claim_of(const VerifyRequest& request) {
  std::string names;
  for (const Operator* predicate : request.predicates) names += (names.empty() ? "" : ", ") + predicate->name.str();
  const std::string start = request.initial_state ? Printer(*request.module).term(request.initial_state)
                                                  : request.initial_predicate->name.str();
  return fmt::format("verify in {} : {} from {}", request.module->title, names, start);
}

// The same request with the lemmas as further predicates, proved anew from the start.
bool prove_with(const std::vector<Claim>& lemmas, Obligations& obligations, VerifyRequest request, Engine& engine,
                const Knowledge& knowledge, Verification& proof) {
  Verification whole{proof.claim, Verdict::Proved, Module::open(request.module)};
  whole.inferred = define_lemmas(obligations.specification(), lemmas, *whole.module);
  request.module = whole.module;
  for (const Axiom& definition : whole.inferred) request.predicates.push_back(definition.lhs.op());
  Verifier verifier(request, engine, knowledge, whole);
  const bool proved = verifier.prove(1);
  if (proved) add_trust(whole, verifier.solver(), knowledge);
  if (proved) proof = std::move(whole);
  obligations.specification().activate();
  return proved;
}

}  // namespace

std::shared_ptr<const Verification> verify(const VerifyRequest& request, Engine& engine, Knowledge& knowledge) {
  const auto proof = std::make_shared<Verification>(Verification{claim_of(request), Verdict::Unknown, request.module});
  System system;
  within_limits(*proof, [&] {
    Verifier verifier(request, engine, knowledge, *proof);
    system = verifier.obligations().system();
    if (!is_consistent(verifier.solver(), *proof)) return;
    if (verifier.prove(1)) {
      add_trust(*proof, verifier.solver(), knowledge);
      proof->verdict = Verdict::Proved;
      return;
    }
    if (verifier.refute()) {
      proof->verdict = Verdict::Refuted;
      return;
    }
    if (contains(proof->notes, kUnconfirmed)) return;
    if (request.infer && system.moves.uncovered.empty()) {
      const std::vector<Claim> lemmas = infer_lemmas(verifier.obligations());
      if (!lemmas.empty() && prove_with(lemmas, verifier.obligations(), request, engine, knowledge, *proof)) return;
      proof->notes.emplace_back(kNothingInferred);
    }
    verifier.prove(kMostOpenSteps);
    if (!verifier.show_not_inductive()) return verifier.explain_unknown();
    proof->notes.clear();
    if (request.infer) proof->notes.emplace_back(kNothingInferred);
    const std::vector<Claim> lemmas = suggest_lemmas(verifier.obligations(), *proof->counterexample);
    proof->module = Module::open(request.module);
    proof->candidates = define_lemmas(verifier.solver().specification(), lemmas, *proof->module);
    proof->verdict = Verdict::NotInductive;
  });
  if (proof->verdict != Verdict::Proved) return proof;
  for (const Operator* predicate : request.predicates)
    knowledge.add_invariant(request.module, system, predicate, proof);
  return proof;
}

std::shared_ptr<const Verification> prove_lemma(const ModulePtr& module, const Expr& formula, Span span, Engine& engine,
                                                Knowledge& knowledge) {
  if (!module->signature().is_boolean(formula)) {
    throw Error(span,
                fmt::format("a lemma is a Boolean term, and this one has the sort {}",
                            quote(module->signature().sorts().display_name(module->signature().sort_of(formula)))));
  }
  const std::string claim = fmt::format("lemma in {} : {}", module->title, Printer(*module).term(formula));
  const auto proof = std::make_shared<Verification>(Verification{claim, Verdict::Unknown, module});
  within_limits(*proof, [&] {
    Solver solver(module, engine);
    if (!is_consistent(solver, *proof)) return;
    // Lower-case names, since the variables become the constants of a proof score.
    Specification& specification = solver.specification();
    Substitution constants;
    for (const Expr& variable : variables_of(formula)) {
      const Id unknown =
          specification.fresh(Shape::Unknown, specification.sorts().id(variable.sort()), 0, variable.name().view());
      constants.push_back({variable, specification.terms().to_expr(unknown)});
    }
    const Expr goal = substitute(formula, constants);
    const Answer answer = solver.ask({goal, {}, knowledge.lemmas(module)});
    add_answer(*proof, "the claim", goal, answer);
    if (answer.proved()) {
      add_trust(*proof, solver, knowledge);
      proof->verdict = Verdict::Proved;
    } else if (answer.status == Answer::Status::Refuted) {
      Counterexample found{{}, formula, answer.counter_model};
      if (has_unlisted_value(specification, found.values)) {
        const Answer listed = solver.ask({goal, within_listed_values(specification, goal)});
        if (listed.status != Answer::Status::Refuted || has_unlisted_value(specification, listed.counter_model)) {
          proof->notes.emplace_back("it is false if a loose sort has other values than its `{constr}` constants");
          return;
        }
        found.values = listed.counter_model;
      }
      for (Assumption& value : found.values) {
        const auto named = std::ranges::find(constants, value.left, &Binding::value);
        if (named != constants.end()) value.left = named->variable;
      }
      if (!replays(specification, nullptr, found) || !respects_axioms(specification, found, *proof)) return;
      proof->counterexample = std::move(found);
      proof->verdict = Verdict::Refuted;
    }
  });
  if (proof->verdict == Verdict::Proved) knowledge.add_lemma(module, formula, proof);
  return proof;
}

}  // namespace doppio
