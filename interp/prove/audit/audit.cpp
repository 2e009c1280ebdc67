#include "prove/audit/audit.h"

#include <fmt/core.h>

#include "syntax/printer.h"

namespace doppio {
namespace {

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 600;
  if (text.size() <= kLongest) return text;
  std::size_t end = kLongest;
  while (end > 0 && continues_character(text[end])) --end;
  return text.substr(0, end) + " ...";
}

}  // namespace

void Audit::add_diagnostic(const Diagnostic& diagnostic) {
  report_.findings.push_back({diagnostic.severity == Severity::Error ? FindingKind::Error : FindingKind::Warning,
                              SourcePlace::of(diagnostic.span), diagnostic.message, diagnostic.hint});
}

void Audit::add_reduction(const ModulePtr& module, const Expr& term, const Reduction& reduction, Span span) {
  if (!module->signature().is_boolean(term)) return;
  Passage passage{module, {}, term, reduction.doubts, span, has_builtin_head(reduction.result, Builtin::True)};
  if (passage.is_obligation()) {
    for (const auto& axiom : module->own_axioms()) passage.axioms.push_back(axiom.get());
    const Printer printer(*module);
    const SourcePlace place = SourcePlace::of(span);
    const std::string claim = printer.term(term);
    report_.obligations.push_back({place, shortened(claim), passage.holds});
    if (!passage.holds) {
      std::string detail = fmt::format("it gives: {}\n", shortened(printer.term(reduction.result)));
      for (const Axiom* axiom : passage.axioms) detail += fmt::format("under: {} .\n", printer.axiom(*axiom));
      report_.findings.push_back(
          {FindingKind::NotTrue, place, fmt::format("{} does not reduce to true", quote(claim)), detail});
    }
  }
  passages_.push_back(std::move(passage));
}

void Audit::add_outcome(const Outcome& outcome) {
  const auto earlier = std::ranges::find_if(outcomes_, [&](const Outcome& known) {
    return known.span.file == outcome.span.file && known.span.begin == outcome.span.begin;
  });
  (earlier == outcomes_.end() ? outcomes_.emplace_back() : *earlier) = outcome;
}

void Audit::list_obligations() {
  for (const Outcome& outcome : outcomes_) {
    const SourcePlace place = SourcePlace::of(outcome.span);
    report_.obligations.push_back({place, outcome.claim, outcome.verdict == Verdict::Proved});
    if (outcome.verdict != Verdict::Proved) {
      report_.findings.push_back({FindingKind::NotProved, place,
                                  fmt::format("{}: {}", outcome.claim, verdict_name(outcome.verdict)), outcome.detail});
    }
    for (const std::string& trusted : outcome.trusted)
      report_.findings.push_back({FindingKind::Assumption, place, trusted});
  }
}

void Audit::judge() {
  for (const Passage& passage : passages_) {
    if (!passage.holds || !passage.is_obligation()) continue;
    for (const Doubt& doubt : passage.doubts) {
      if (doubt.kind == Doubt::Kind::State) continue;
      report_.findings.push_back({FindingKind::Undecided, SourcePlace::of(passage.span),
                                  "this `true` rests on a test that was not decided",
                                  Printer(*passage.module).term(doubt.term)});
    }
  }
}

}  // namespace doppio
