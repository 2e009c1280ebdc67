#include "shell/check_score.h"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "logic/limit.h"
#include "prove/audit/audit.h"
#include "report/condition_text.h"
#include "report/html.h"
#include "shell/session.h"

namespace doppio {
namespace {

class SilentConsole final : public Console {
 public:
  void write(std::string_view /*text*/) override {}
  void write_error(std::string_view /*text*/) override {}
};

class Deadline {
 public:
  [[nodiscard]] bool has_passed() const {
    const double limit = budget::limits().seconds;
    return limit > 0 && std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() > limit;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Collector final : public SessionListener {
 public:
  Collector(Searcher& searcher, audit::Audit& auditor, const Deadline& deadline)
      : searcher_(searcher), audit_(auditor), deadline_(deadline) {}

  void on_diagnostic(const Diagnostic& diagnostic) override {
    if (deadline_.has_passed()) {
      stopped_at = diagnostic.span;
      throw Quit();
    }
    audit_.add_diagnostic(diagnostic);
  }
  void on_reduction(const ModulePtr& module, const Expr& term, const Reduction& reduction, Span span) override {
    const ScopedValue<SearchListener*> unheard(searcher_.listener, nullptr);
    audit_.add_reduction(module, term, reduction, span);
  }
  void on_outcome(const Outcome& outcome) override {
    audit_.add_outcome(outcome);
    std::erase_if(outcomes, [&](const Outcome& earlier) {
      return earlier.span.file == outcome.span.file && earlier.span.begin == outcome.span.begin;
    });
    outcomes.push_back(outcome);
    if (!deadline_.has_passed()) return;
    stopped_at = outcome.span;
    throw Quit();
  }

  Span stopped_at;
  std::vector<Outcome> outcomes;

 private:
  Searcher& searcher_;
  audit::Audit& audit_;
  const Deadline& deadline_;
};

void refuse_trust(ScoreReport& report) {
  const auto first = std::ranges::find(report.findings, Weight::Trust, &Finding::weight);
  if (first == report.findings.end()) return;
  report.findings.push_back(
      {FindingKind::NotProved, first->place, "the score is conditional, and `--strict` takes nothing on trust"});
}

// The score has been judged by now: at a limit the page loses exhibits, and no verdict changes.
std::string outcomes_html(std::vector<Outcome>& outcomes) {
  std::string html;
  for (Outcome& outcome : outcomes) {
    try {
      html += outcome_html(outcome);
    } catch (const Stopped& stopped) {
      if (stopped.reason() == StopReason::Interrupt) throw;
      outcome.exhibits = nullptr;
      outcome.detail += fmt::format("there are no trees or pictures, since {}\n", stopped.what());
      html += outcome_html(outcome);
    }
  }
  return html;
}

}  // namespace

ScoreReport check_score(const Score& score) {
  SessionOptions options;
  options.allow_shell = options.allow_writing = false;
  // What a file includes may include further files by their paths from the first one's folder.
  for (const std::string& file : score.files)
    add_unique(options.library_path, std::filesystem::path(file).parent_path().string());
  SilentConsole console;
  Session session(console, options);
  const Deadline deadline;
  const auto keep_deadline = [&](double /*seconds*/) {
    if (deadline.has_passed()) throw Stopped(StopReason::Time);
  };
  budget::on_tick(keep_deadline);
  ScoreReport report{score.name};
  audit::Audit auditor(session.engine(), report, describe_proviso);
  Collector collector(session.searcher(), auditor, deadline);
  session.listener = &collector;
  for (const std::string& file : score.files) {
    try {
      if (!deadline.has_passed()) session.load(file);
    } catch (const Quit&) {
      continue;  // `quit` ends one file: the obligations of the next must not go unchecked.
    }
  }
  session.listener = nullptr;
  budget::on_tick({});  // What was found is listed even after the deadline.
  budget::begin_command();
  auditor.list_obligations();
  budget::on_tick(keep_deadline);
  try {
    if (!deadline.has_passed()) auditor.judge();
  } catch (const logic::GiveUp&) {
    report.findings.push_back({FindingKind::Limit, {}, "the audit stopped: a term is too large"});
  } catch (const Stopped& stopped) {
    if (stopped.reason() == StopReason::Interrupt) throw;
    if (!deadline.has_passed())
      report.findings.push_back({FindingKind::Limit, {}, fmt::format("the audit stopped: {}", stopped.what())});
  }
  if (deadline.has_passed()) {
    report.findings.push_back({FindingKind::Limit, SourcePlace::of(collector.stopped_at),
                               fmt::format("stopped at the time limit of {} s", budget::limits().seconds),
                               "`--timeout` sets it"});
  }
  if (score.is_strict) refuse_trust(report);
  if (score.wants_page) report.outcomes_html = outcomes_html(collector.outcomes);
  return report;
}

}  // namespace doppio
