#include "report/message_chart.h"

#include <fmt/format.h>

#include "report/proof_printer.h"
#include "report/proof_text.h"

namespace doppio {
namespace {

// The first arguments, as far as they are constants of one kind. A message has two or more.
Exprs parties_of(const Signature& signature, const Expr& message) {
  Exprs parties;
  for (const Expr& arg : message.is_application() ? message.args() : Exprs()) {
    if ((arg.is_application() && !arg.args().empty()) ||
        !signature.sorts().same_kind(signature.sort_of(arg), signature.sort_of(message.arg(0))))
      break;
    parties.push_back(arg);
  }
  const bool is_datum =
      !parties.empty() && signature.sorts().same_kind(signature.sort_of(parties[0]), signature.sort_of(message));
  return parties.size() < 2 || is_datum ? Exprs() : parties;
}

}  // namespace

std::optional<exhibit::Chart> chart_of(const Module& module, const Counterexample& run) {
  const Signature& signature = module.signature();
  std::vector<Exprs> sent(run.states.size());
  std::optional<SortId> party_sort;
  for (std::size_t i = 1; i < run.states.size(); ++i) {
    for (const Assumption& now : run.states[i].observations) {
      for (const Expr& added : added_elements(signature, run.states[i - 1], now).value_or(Exprs())) {
        const Exprs parties = parties_of(signature, added);
        if (parties.empty()) continue;
        sent[i].push_back(added);
        party_sort = signature.sort_of(parties[0]);
      }
    }
  }
  if (!party_sort) return std::nullopt;
  ProofPrinter printer(module);
  exhibit::Chart chart{"The messages of the run"};
  const auto line_of = [&](const std::string& party) {
    add_unique(chart.parties, party);
    return static_cast<std::size_t>(std::ranges::find(chart.parties, party) - chart.parties.begin());
  };
  // A step that sends nothing is drawn with the party that sends next, whom it prepares for that.
  std::vector<std::string> waiting;
  const auto place_waiting = [&](std::size_t line) {
    for (std::string& action : std::exchange(waiting, {})) chart.events.push_back({std::move(action), {}, line, line});
  };
  for (std::size_t i = 1; i < run.states.size(); ++i) {
    const std::string action = fmt::format("{}. {}", i, run.states[i].step);
    if (sent[i].empty()) waiting.push_back(action);
    for (const Expr& message : sent[i]) {
      const Exprs parties = parties_of(signature, message);
      const std::size_t from = line_of(printer.term(parties.front()));
      place_waiting(from);
      chart.events.push_back({action, printer.term(message), from, line_of(printer.term(parties.back()))});
    }
  }
  place_waiting(chart.events.back().to);
  return chart;
}

}  // namespace doppio
