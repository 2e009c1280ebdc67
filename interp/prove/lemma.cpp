#include "prove/invariant/replay.h"
#include "prove/verify.h"
#include "solve/solver.h"

namespace doppio {
namespace {

using namespace solve;

// The constants of a loose sort, if several are marked `{constr}`: that may be meant to say that there are no others.
Exprs listed_values(const Values& values, const Sort* sort) {
  const SortId id = values.sorts().id(sort);
  Exprs found;
  for (const Rank* rank : values.constructors(id)) {
    if (!rank->arguments.empty() || !rank->op->attributes.constr) return {};
    found.push_back(Expr::application(rank->op, {}));
  }
  return found.size() < 2 || values.is_closed(id) ? Exprs() : found;
}

bool has_unlisted_value(const Values& values, const Case& chosen) {
  return std::ranges::any_of(chosen, [&](const Assumption& value) {
    return std::ranges::any_of(variables_of(value.right),
                               [&](const Expr& element) { return !listed_values(values, element.sort()).empty(); });
  });
}

// Formulas that keep the variables of `goal` to the listed values.
Exprs within_listed_values(const Values& values, const Expr& goal) {
  TermPool& terms = values.terms();
  Exprs formulas;
  for (const Expr& variable : variables_of(goal)) {
    Ids cases;
    for (const Expr& value : listed_values(values, variable.sort()))
      cases.push_back(terms.same(terms.intern(variable, Shape::Unknown), terms.intern(value, Shape::Unknown)));
    if (!cases.empty()) formulas.push_back(terms.to_expr(terms.make(Shape::Or, std::move(cases))));
  }
  return formulas;
}

void refute(Solver& solver, const Expr& formula, const Substitution& constants, Case values, Verification& proof) {
  const Expr goal = substitute(formula, constants);
  if (has_unlisted_value(solver.reading().values(), values)) {
    const Answer listed = solver.ask({goal, within_listed_values(solver.reading().values(), goal)});
    if (listed.status != Answer::Status::Refuted ||
        has_unlisted_value(solver.reading().values(), listed.counter_model)) {
      proof.reasons.emplace_back(reason::OnlyUnlisted{});
      return;
    }
    values = listed.counter_model;
  }
  for (Assumption& value : values) {
    const auto named = std::ranges::find(constants, value.left, &Binding::value);
    if (named != constants.end()) value.left = named->variable;
  }
  Counterexample found{{}, formula, std::move(values)};
  if (!replays(solver.bench(), nullptr, found)) {
    proof.reasons.emplace_back(reason::Unconfirmed{});
    return;
  }
  proof.counterexample = std::move(found);
  proof.verdict = Verdict::Refuted;
  proof.reasons.clear();
}

}  // namespace

void prove_lemma(const Expr& formula, Engine& engine, const Knowledge& knowledge, Verification& proof) {
  Solver solver(proof.module, engine);
  // Lower-case names, since the variables become the constants of a proof score.
  TermPool& terms = solver.reading().terms();
  Substitution constants;
  for (const Expr& variable : variables_of(formula))
    constants.push_back({variable, terms.to_expr(solver.bench().names.fresh(terms.sorts().id(variable.sort()), 0,
                                                                            variable.name().view()))});
  const Expr goal = substitute(formula, constants);
  const std::vector<Hypothesis> lemmas = knowledge.theorems().lemmas(solver.reading());
  const Answer answer = solver.ask({goal, {}, lemmas}, {.explores = true});
  proof.add_step("the claim", goal, answer, answer.proved());
  if (answer.status == Answer::Status::Refuted) return refute(solver, formula, constants, answer.counter_model, proof);
  if (!answer.proved()) return;
  if (!answer.theorem->provisos().empty()) {
    Normaliser concrete(solver.prover(), Normaliser::Mode::Concrete);
    if (const Expr instance = PlainRun(concrete).false_instance(goal)) {
      proof.reasons = against(*answer.theorem, instance);
      proof.steps.clear();
      return;
    }
  }
  proof.establish(answer.theorem, solver.reading());
  for (const Hypothesis& lemma : lemmas) {
    if (contains(proof.used, lemma.name)) proof.earlier.push_back(knowledge.proof_of(lemma.proof));
  }
}

}  // namespace doppio
