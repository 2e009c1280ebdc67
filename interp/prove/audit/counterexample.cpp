#include "prove/audit/counterexample.h"

#include <fmt/format.h>

#include "prove/invariant/reachability.h"
#include "prove/invariant/replay.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

constexpr std::uint64_t kStepsOfRuns = 100'000;
constexpr std::uint64_t kWorkForRuns = 300'000;

struct Violation {
  const Operator* predicate = nullptr;
  std::string text;
};

Violation find_violation(Desk& desk, const logic::System& system, const std::vector<const Operator*>& predicates) {
  Violation found;
  if (system.moves.steps.empty()) return found;
  desk.search_aside(kWorkForRuns, [&] {
    // The obligations set these for a proof of their own.
    const ScopedValue states(desk.bench.conditions.states, desk.bench.conditions.states);
    const ScopedValue lemmas(desk.bench.conditions.lemmas, desk.bench.conditions.lemmas);
    solve::Obligations obligations(desk.bench,
                                   {desk.stage.module(), predicates, system.start.state, system.start.predicate}, {});
    const std::optional<Counterexample> run = solve::Reachability(obligations).find_violation(kStepsOfRuns);
    if (!run || !run->values.empty() || !solve::replays(desk.bench, &obligations.system(), *run)) return;
    const Expr state = desk.terms.to_expr(obligations.state_variable());
    const Signature& signature = desk.terms.signature();
    const auto violated = std::ranges::find_if(predicates, [&](const Operator* predicate) {
      return run->violated.is_application() && signature.symbol_of(predicate) == signature.symbol_of(run->violated);
    });
    found = {
        violated == predicates.end() ? predicates.front() : *violated,
        fmt::format(
            "a run makes {} false",
            quote(Printer(*desk.stage.module()).term(substitute(run->violated, {{state, run->states.back().state}}))))};
  });
  return found;
}

}  // namespace

std::vector<std::string> counterexamples(Desk& desk, std::span<const Statement* const> statements, bool is_brief) {
  std::vector<std::string> texts(statements.size());
  std::vector<const Operator*> predicates;
  for (std::size_t i = 0; i < statements.size(); ++i) {
    const Statement& statement = *statements[i];
    if (const Operator* predicate = predicate_of(desk, statement)) {
      add_unique(predicates, predicate);
    } else if ((!statement.runs || statement.runs->has_actions()) && !desk.choices.occur_in(statement.formula)) {
      const std::optional<Desk::Refutation> found = desk.refute(desk.as_unknowns(statement.formula), {});
      if (found && found->is_concrete) texts[i] = found->text;
    }
  }
  while (!predicates.empty()) {
    const auto allowed = desk.terms.allow(is_brief ? kWorkForRuns : std::numeric_limits<std::uint64_t>::max());
    const Violation found = find_violation(desk, statements[0]->runs->system, predicates);
    if (!found.predicate) break;
    std::erase(predicates, found.predicate);
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (predicate_of(desk, *statements[i]) == found.predicate) texts[i] = found.text;
    }
  }
  return texts;
}

std::string counterexample(Desk& desk, const Statement& statement) {
  return counterexamples(desk, std::array{&statement}, false)[0];
}

}  // namespace doppio::audit
