#include "prove/verification.h"

#include "solve/bench.h"

namespace doppio {

using namespace solve;

void Verification::add_step(std::string title, const Expr& goal, Answer answer, bool is_closed) {
  const auto is_known = [&](const Reason& given) {
    const auto* status = std::get_if<ConditionStatus>(&given);
    return std::ranges::any_of(reasons, [&](const Reason& known) {
      if (known.index() != given.index()) return false;
      return status ? std::get<ConditionStatus>(known).condition == status->condition
                    : !std::holds_alternative<Limit>(given) || std::get<Limit>(given) == std::get<Limit>(known);
    });
  };
  for (Reason& given : answer.reasons) {
    if (!is_known(given)) reasons.push_back(std::move(given));
  }
  if (!is_closed) {
    if (!answer.open_cases.empty()) open_steps.push_back({std::move(title), goal, answer.open_cases[0]});
    return;
  }
  steps.push_back({std::move(title), goal, std::move(answer.cases)});
  for (const std::string& name : answer.used) add_unique(used, name);
  for (InductiveLemma& lemma : answer.lemmas) {
    if (std::ranges::find(lemmas, lemma.formula, &InductiveLemma::formula) == lemmas.end())
      lemmas.push_back(std::move(lemma));
  }
}

void Verification::establish(const TheoremPtr& accepted, const Reading& reading) {
  theorem = accepted;
  verdict = verdict_of(*accepted);
  reasons.clear();
  const Signature& signature = reading.terms().signature();
  const auto is_without_equation = [](const Gap& gap) { return gap.equations == 0; };
  for (const SymbolId symbol : reading.vocabulary().symbols()) {
    const Symbol& head = signature.symbol(symbol);
    const auto is_its_sort = [&](const InductiveLemma& lemma) {
      return lemma.variable && signature.sorts().leq(head.top().result, signature.sort_of(lemma.variable));
    };
    if (reading.vocabulary().role(symbol) == OpRole::Defined && !reading.vocabulary().is_loose(symbol) &&
        std::ranges::any_of(lemmas, is_its_sort) &&
        std::ranges::any_of(reading.conditions().gaps(symbol), is_without_equation)) {
      partial.push_back(head.top().op);
    }
  }
}

}  // namespace doppio
