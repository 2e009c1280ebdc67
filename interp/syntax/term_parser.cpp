#include "syntax/term_parser.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "syntax/chart.h"
#include "syntax/parse_failure.h"
#include "syntax/printer.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

// The smallest part of a reading that has a rival which means something else.
std::optional<Diagnostic> find_ambiguity(const Scope& scope, const Chart& chart, TokenSpan tokens, Chart::ItemId root) {
  std::vector<Chart::ItemId> contested;
  for (SmallVector<Chart::ItemId, 16> pending{root}; !pending.empty();) {
    const Chart::ItemId id = pending.back();
    pending.pop_back();
    if (chart.item(id).rival != Chart::kNoItem) contested.push_back(id);
    for (const Chart::ItemId child : chart.children(chart.item(id))) pending.push_back(child);
  }
  std::ranges::stable_sort(contested, {}, [&](Chart::ItemId id) { return chart.item(id).end - chart.item(id).begin; });
  for (const Chart::ItemId id : contested) {
    const Chart::Item& item = chart.item(id);
    const Expr first = chart.build(id);
    const Expr second = chart.build(item.rival);
    if (equivalent(scope.signature(), first, second)) continue;
    return describe_ambiguity(scope, span_of(tokens.subspan(item.begin, item.end - item.begin)), first, second);
  }
  return std::nullopt;
}

// Two sorts of one name, at the first place where two readings that print the same have different ones.
std::pair<const Sort*, const Sort*> namesakes_in(const Expr& first, const Expr& second) {
  if (!first.is_application() || !second.is_application() || first.args().size() != second.args().size()) return {};
  budget::poll();
  const auto are_namesakes = [](const Sort* a, const Sort* b) { return a != b && a->name == b->name; };
  if (are_namesakes(first.op()->result, second.op()->result)) return {first.op()->result, second.op()->result};
  for (std::size_t i = 0; i < first.args().size(); ++i) {
    if (const auto found = namesakes_in(first.arg(i), second.arg(i)); found.first) return found;
  }
  return {};
}

}  // namespace

Diagnostic describe_ambiguity(const Scope& scope, Span span, const Expr& first, const Expr& second) {
  const Printer printer(scope);
  const std::string one = printer.with_sort(first);
  const std::string other = printer.with_sort(second);
  std::string advice = "add parentheses";
  if (const auto [a, b] = one == other ? namesakes_in(first, second) : std::pair<const Sort*, const Sort*>(); a) {
    const auto origin = [](const Sort* sort) {
      return quote((sort->instance.empty() ? sort->module : sort->instance).view());
    };
    advice = fmt::format(
        "one has the sort {} of {}, and the other that of {}{}\n"
        "each instance makes sorts of its own: name one with `make` and use it twice, or rename its sorts",
        quote(a->name.view()), origin(a), origin(a) == origin(b) ? "a second " : "", origin(b));
  } else if (printer.term(first) == printer.term(second)) {
    advice = "say which is meant by qualifying a term with its sort, as in `(t):S`";
  } else if (first.is_application() && second.is_application()) {
    const std::string name = quote(first.op()->name.view());
    advice +=
        first.op()->name == second.op()->name
            ? fmt::format(", or give {} the attribute `l-assoc`, `r-assoc` or `assoc`", name)
            : fmt::format(", or give {} and {} different `prec:` attributes", name, quote(second.op()->name.view()));
  }
  return {Severity::Error, span, "this term is ambiguous",
          fmt::format("it can be read as {}\n            or as {}\n{}", quote(one), quote(other), advice)};
}

std::vector<Reading> TermParser::readings(TokenSpan tokens) {
  const Chart chart(scope_, tokens, locals_);
  if (chart.complete().empty()) throw explain_failure(scope_, chart, tokens);
  const SortOrder& sorts = scope_.signature().sorts();
  const auto better = [&](const Chart::Item& a, const Chart::Item& b) {
    return a.misfits != b.misfits ? a.misfits < b.misfits : a.sort != b.sort && sorts.leq(a.sort, b.sort);
  };
  std::vector<Reading> found;
  for (const Chart::ItemId id : chart.complete()) {
    const Chart::Item& item = chart.item(id);
    const auto in_kind = [&](SortId sort) { return sorts.kind(sort) == sorts.kind(item.sort); };
    if (std::ranges::any_of(chart.complete(), [&](Chart::ItemId other) {
          return in_kind(chart.item(other).sort) && better(chart.item(other), item);
        })) {
      continue;
    }
    const Expr term = chart.build(id);
    const auto earlier = std::ranges::find_if(found, in_kind, &Reading::sort);
    if (earlier == found.end()) {
      found.push_back({term, item.sort, item.misfits, find_ambiguity(scope_, chart, tokens, id)});
    } else if (!earlier->ambiguity && !equivalent(scope_.signature(), earlier->term, term)) {
      earlier->ambiguity = describe_ambiguity(scope_, span_of(tokens), earlier->term, term);
    }
  }
  std::ranges::stable_sort(found, {}, &Reading::misfits);
  return found;
}

Reading TermParser::best_reading(TokenSpan tokens, std::optional<SortId> wanted) {
  std::vector<Reading> all = readings(tokens);
  const SortOrder& sorts = scope_.signature().sorts();
  if (wanted) {
    const auto fitting =
        std::ranges::find_if(all, [&](const Reading& reading) { return sorts.same_kind(reading.sort, *wanted); });
    if (fitting != all.end()) return *fitting;
    throw Error(span_of(tokens), fmt::format("expected a term of sort {}, but this one has sort {}",
                                             sorts.display_name(*wanted), sorts.display_name(all[0].sort)));
  }
  if (all.size() > 1 && all[0].misfits == all[1].misfits && !all[0].ambiguity) {
    all[0].ambiguity = describe_ambiguity(scope_, span_of(tokens), all[0].term, all[1].term);
  }
  return all[0];
}

Expr TermParser::parse(TokenSpan tokens, std::optional<SortId> wanted) {
  const Reading reading = best_reading(tokens, wanted);
  if (reading.ambiguity) throw Error(reading.ambiguity->span, reading.ambiguity->message, reading.ambiguity->hint);
  return reading.term;
}

}  // namespace doppio
