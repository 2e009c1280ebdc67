#include "prove/inference/inference.h"

#include "prove/finite/domains.h"
#include "prove/inference/learner.h"
#include "support/budget.h"

namespace doppio::solve::infer {
namespace {

constexpr std::size_t kMostProofs = 4;
constexpr std::size_t kStagesBeforeDoubt = 2;

std::unique_ptr<Teacher> teacher_for(Obligations& obligations, const Language& language) {
  return obligations.has_actions() ? circuit_teacher(obligations) : rule_teacher(obligations, language);
}

// Whether the formula has the atom, or all that it compares, but for the names of variables.
bool speaks_of(TermPool& terms, Id formula, Id atom) {
  Replacements anonymous;
  for (const Id index : terms.leaves(terms.make(Shape::Or, {formula, atom}), Shape::Variable))
    anonymous.push_back({index, terms.leaf(Shape::Variable, "any#", terms[index].sort)});
  const auto has = [&](Id part) {
    return terms[part].is_ground() ||
           (terms[part].leaf ? terms.occurs(part, formula)
                             : terms.occurs(terms.replace(part, anonymous), terms.replace(formula, anonymous)));
  };
  const bool compares = terms[atom].shape == Shape::Same || terms.builtin(atom) == Builtin::Less;
  return compares ? std::ranges::all_of(terms[atom].args, has) : has(atom);
}

}  // namespace

std::optional<reason::NothingInferred> infer_lemmas(Obligations& obligations, Judge judge, FunctionRef<bool()> refute) {
  using Cause = reason::NothingInferred::Cause;
  const ScopedValue shown(budget::activity, std::string("inferring lemmas"));
  const Reading& reading = obligations.prover().reading();
  reason::NothingInferred failure{Cause::Language};
  try {
    Language language(obligations);
    const std::unique_ptr<Teacher> teacher = teacher_for(obligations, language);
    Learner learner(obligations, language, *teacher);
    const auto is_accepted = [&](const Lemmas& lemmas, bool with_goals) {
      const bool accepted = judge(define(reading.module(), reading.terms(), language, lemmas), with_goals);
      reading.activate();
      return accepted;
    };
    std::vector<Lemmas> tried{{}};
    std::size_t stages = 0;
    for (const Stage& stage : language.stages()) {
      if (stages++ == kStagesBeforeDoubt && refute()) return failure;
      if (failure.cause == Cause::Work || tried.size() > kMostProofs) break;
      failure.indices = std::max({failure.indices, stage.indices, stage.items});
      failure.literals = std::max(failure.literals, stage.width);
      learner.enter(stage);
      Learner::End end = learner.close(false);
      failure.cause = Cause::Language;
      for (std::size_t round = 0; end == Learner::End::Closed; end = learner.close(true)) {
        failure.cause = learner.needed().empty() ? Cause::Instance : Cause::Proof;
        if (!contains(tried, learner.needed()) && is_accepted(tried.emplace_back(learner.needed()), true))
          return std::nullopt;
        if (++round == kMostProofs || tried.size() > kMostProofs) break;
      }
      if (end == Learner::End::OutOfWork) failure.cause = Cause::Work;
    }
    if (const Lemmas part = learner.inductive_part(); !part.empty()) is_accepted(part, false);
  } catch (const GiveUp& stop) {
    reading.activate();
    failure.cause = stop.limit == Limit::TermSize ? Cause::Instance : Cause::Work;
  }
  return failure;
}

Definitions suggest_lemmas(Obligations& obligations, const Counterexample& step) {
  constexpr std::size_t kMostSuggestions = 3;
  Prover& prover = obligations.prover();
  TermPool& terms = prover.terms();
  Language language(obligations);
  const std::unique_ptr<Teacher> teacher = teacher_for(obligations, language);
  Learner learner(obligations, language, *teacher);
  learner.enter({2, 0, 3});
  teacher->test({});  // No proof will follow that could find a candidate out.

  Normaliser normaliser(prover, Normaliser::Mode::Concrete);
  finite::Domains domains(normaliser, {});
  const Id state = terms.intern(step.states[0].state, Shape::Element);
  const Replacements named{{terms.leaf(Shape::Element, terms[obligations.state_variable()].leaf), state}};
  for (const Case* values : {&step.values, &step.states[0].observations}) {
    for (const Assumption& value : *values) {
      normaliser.assume(terms.replace(terms.intern(value.left, Shape::Element), named),
                        {terms.intern(value.right, Shape::Element)});
    }
  }
  Lemmas found;
  // The step does not show all of the state, so a row has only the literals that are surely false.
  const auto rows_of = [&](const Scope& scope) {
    std::vector<Row> rows;
    domains.for_each(as_span(scope.indices), false, [&](const Replacements& values) {
      if (!is_ascending(terms, values)) return;
      Row& row = rows.emplace_back();
      for (std::size_t i = 0; i < scope.atoms.size(); ++i) {
        const Id atom = obligations.at({"", language.state(), terms.replace(scope.atoms[i], values)}, state);
        const Id value = atom == Id::None ? atom : normaliser.evaluate(atom);
        // The next suggestion has to say something else.
        const auto has_it = [&](const Lemma* lemma) { return speaks_of(terms, lemma->formula, scope.atoms[i]); };
        if (terms[value].shape == Shape::Truth && value != Id::None && std::ranges::none_of(found, has_it))
          row.set(2 * i + (value == Id::True ? 1 : 0));
      }
    });
    return rows;
  };
  while (found.size() < kMostSuggestions) {
    const Lemma* lemma = learner.separate(rows_of);
    if (!lemma || lemma->clause.empty()) break;
    found.push_back(lemma);
  }
  return define(prover.reading().module(), terms, language, found);
}

}  // namespace doppio::solve::infer
