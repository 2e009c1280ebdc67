#include "prove/audit/audit.h"

#include <fmt/core.h>

#include "prove/audit/comparisons.h"
#include "prove/audit/lemmas.h"
#include "prove/audit/splits.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 600;
  if (text.size() <= kLongest) return text;
  std::size_t end = kLongest;
  while (end > 0 && continues_character(text[end])) --end;
  return text.substr(0, end) + " ...";
}

// In the order of the text, and each once: a block with several reductions, or a conjunction, may be found out twice.
void tidy(std::vector<Finding>& findings) {
  std::vector<std::string> files;
  for (const Finding& finding : findings) add_unique(files, finding.place.file);
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    return std::tuple(std::ranges::find(files, finding.place.file) - files.begin(), finding.place.line,
                      finding.place.column);
  });
  HashSet<std::string> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    const bool once = finding.kind == FindingKind::Undecided;
    return !seen.insert(finding.place.text() + (once ? "" : finding.message)).second;
  });
}

}  // namespace

void Audit::add_diagnostic(const Diagnostic& diagnostic) {
  report_.findings.push_back({diagnostic.severity == Severity::Error ? FindingKind::Error : FindingKind::Warning,
                              SourcePlace::of(diagnostic.span), diagnostic.message, diagnostic.hint});
}

void Audit::add_obligation(const Passage& passage, const Expr& result) {
  const Printer printer(*passage.module);
  const SourcePlace place = SourcePlace::of(passage.span);
  const std::string claim = printer.term(passage.term);
  report_.obligations.push_back({place, shortened(claim), passage.holds});
  if (passage.holds) return;
  std::string detail = fmt::format("it gives: {}\n", shortened(printer.term(result)));
  for (const Axiom* axiom : passage.axioms) detail += fmt::format("under: {} .\n", printer.axiom(*axiom));
  report_.findings.push_back(
      {FindingKind::NotTrue, place, fmt::format("{} does not reduce to true", quote(claim)), detail});
}

// A block that declares a constant of the module again gets that constant, and all that is known of it.
void Audit::check_freshness(const Passage& passage, const Generators& generators) {
  const Module& block = *passage.module;
  for (const auto& op : block.own_operators()) {
    if (op->arity() > 0) continue;
    if (op->attributes.constr) {
      const auto builds_it = [&](const Operator* other) {
        return other->result == op->result && other->attributes.constr && !other->scratch;
      };
      if (any_subterm(passage.term, [&](const Expr& part) { return part.op() == op.get(); }) &&
          std::ranges::any_of(block.signature().operators(), builds_it)) {
        report_.findings.push_back(
            {FindingKind::Assumption, SourcePlace::of(op->span),
             fmt::format("{} is marked `constr`, so it is a new value of {}, not an arbitrary one",
                         quote(op->name.view()), op->result->name.view())});
      }
      continue;
    }
    const Symbol& symbol = block.signature().symbol(block.signature().symbol_of(op.get()));
    const auto old = std::ranges::find_if(symbol.ranks, [](const Rank& rank) { return !rank.op->scratch; });
    if (old == symbol.ranks.end()) continue;
    const auto is_it = [&](const Expr& part) { return part.op() == op.get() || part.op() == old->op; };
    const auto says_something = [&](const Axiom* axiom) {
      return !contains(passage.axioms, axiom) &&
             (any_subterm(axiom->lhs, is_it) || any_subterm(axiom->condition, is_it));
    };
    const auto assumes_it = [&](const Axiom* axiom) {
      return any_subterm(axiom->lhs, is_it) || any_subterm(axiom->rhs, is_it);
    };
    if (!any_subterm(passage.term, is_it) && std::ranges::none_of(passage.axioms, assumes_it)) continue;
    if (!generators.is_constructor(old->op) && std::ranges::none_of(block.all_axioms(), says_something)) continue;
    report_.findings.push_back({FindingKind::NotFresh, SourcePlace::of(op->span),
                                fmt::format("{} is not fresh: it is the constant that {} declares at {}",
                                            quote(op->name.view()), old->op->module.view(), location_of(old->op->span)),
                                "give it another name"});
  }
}

void Audit::add_reduction(const ModulePtr& module, const Expr& term, const Reduction& reduction, Span span) {
  // A long search from a ground state is not run again: it has no doubts, and it is no pattern of a cover.
  constexpr std::uint64_t kLongSearch = 100'000;
  const bool searches = std::exchange(searches_seen_, engine_.machine().side_effects) != engine_.machine().side_effects;
  if (!module->signature().is_boolean(term)) return;
  Passage passage{module, {}, term, span, has_builtin_head(reduction.result, Builtin::True), searches};
  const Generators generators = generators_.of(module);
  if (passage.is_obligation()) {
    for (const auto& axiom : module->own_axioms()) passage.axioms.push_back(axiom.get());
    add_obligation(passage, reduction.result);
    if (passage.holds) check_freshness(passage, generators);
  }
  if (!searches) {
    const std::vector<SideCondition> provisos =
        passage.holds ? add_presumptions(engine_, generators, passage, reduction.doubts, report_.findings)
                      : std::vector<SideCondition>();
    if (passage.is_obligation() && !provisos.empty()) add_provisos(SourcePlace::of(span), provisos);
  } else if ((passage.is_obligation() && !reduction.doubts.empty()) || reduction.rewrites < kLongSearch) {
    searches_.add(passage, generators);
  }
  if (passage.holds && passage.is_obligation()) catch_alls_.add(passage, generators, !reduction.doubts.empty());
  searches_seen_ = engine_.machine().side_effects;
  passages_.push_back(std::move(passage));
}

void Audit::add_provisos(const SourcePlace& place, std::span<const SideCondition> provisos) {
  for (const SideCondition& proviso : provisos)
    report_.findings.push_back({FindingKind::Assumption, place, describe_(proviso)});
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
    report_.obligations.push_back({place, outcome.claim, is_established(outcome.verdict)});
    if (!is_established(outcome.verdict)) {
      report_.findings.push_back({FindingKind::NotProved, place,
                                  fmt::format("{}: {}", outcome.claim, verdict_name(outcome.verdict)), outcome.detail});
    }
    for (const std::string& trusted : outcome.trusted)
      report_.findings.push_back({FindingKind::Assumption, place, trusted});
    add_provisos(place, outcome.provisos);
  }
}

void Audit::judge() {
  std::vector<Finding>& findings = report_.findings;
  searches_.judge_covers();
  catch_alls_.judge(passages_, findings);
  std::deque<Stage> stages;
  std::vector<Goal> goals = read_goals(passages_, engine_, stages);
  const std::vector<Induction> inductions = audit_inductions(goals, findings);
  audit_lemmas(goals, inductions, findings);
  audit_splits(goals, findings);
  for (const Stage& stage : stages) {
    const auto first = std::ranges::find(goals, &stage, &Goal::stage);
    if (first == goals.end()) continue;
    add_provisos(first->place(), stage.provisos());
    if (stage.has_unexamined_conditions())
      findings.push_back({FindingKind::Assumption, first->place(),
                          "the side conditions of this module hold; `check definitions` examines them"});
  }
  tidy(findings);
}

}  // namespace doppio::audit
