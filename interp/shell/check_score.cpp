#include "shell/check_score.h"

#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "logic/limit.h"
#include "prove/audit/audit.h"
#include "report/condition_text.h"
#include "report/explanation_text.h"
#include "report/html.h"
#include "shell/command.h"
#include "shell/subject.h"

namespace doppio {
namespace {

class SilentConsole final : public Console {
 public:
  void write(std::string_view /*text*/) override {}
  void write_error(std::string_view /*text*/) override {}
};

class Deadline {
 public:
  [[nodiscard]] bool has_passed(double grace = 0) const {
    return limit > 0 &&
           std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() > limit + grace;
  }

  const double limit = budget::limits().seconds;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Collector final : public SessionListener {
 public:
  Collector(Session& session, audit::Audit& auditor, const Deadline& deadline, bool has_own_timeout)
      : session_(session), audit_(auditor), deadline_(deadline), has_own_timeout_(has_own_timeout) {}

  // A submission that loops must not hold up the class, nor lose the points for its other claims.
  void before_command(const Token& keyword) {
    constexpr double kSecondsForReduction = 2;
    constexpr double kSecondsAfterLoop = 0.25;
    const Command* command = find_command(keyword.text);
    const bool reduces = command && is_one_of(command->each_name()[0], {"red", "exec", "bred", "claim"});
    // A tactic that closes a CITP proof also has it checked.
    const double times = keyword.view().starts_with(':') ? 5 : reduces ? 1 : 0;
    const bool is_hurried = times > 0 && (has_claims_ || keyword.is("claim")) && !has_own_timeout_;
    const double seconds =
        is_hurried ? times * (has_looped_ ? kSecondsAfterLoop : kSecondsForReduction) : deadline_.limit;
    if (budget::limits().seconds != seconds) budget::set_limits({seconds, budget::limits().bytes, 1});
  }

  void on_diagnostic(const Diagnostic& diagnostic) override {
    has_looped_ |= budget::limits().seconds != deadline_.limit && diagnostic.severity == Severity::Error;
    if (deadline_.has_passed()) {
      stopped = diagnostic;
      throw Quit();
    }
    audit_.add_diagnostic(diagnostic);
  }

  void on_reduction(const Subject& subject, const Reduction& reduction, bool with_transitions) override {
    budget::set_limits({deadline_.limit, budget::limits().bytes, 1});
    const ScopedValue<SearchListener*> unheard(session_.searcher().listener, nullptr);
    audit_.add_reduction({subject.module, {}, subject.term, subject.span, false, with_transitions}, reduction, [&] {
      if (reduction.omitted_size > 0) return std::string("-- Its result is too large to explain.\n");
      return describe_stuck_goal(*subject.module, subject.term, reduction,
                                 inspect::explain(session_.engine(), subject.module, subject.term, reduction));
    });
  }

  void on_outcome(const Outcome& outcome) override {
    audit_.add_outcome(outcome);
    if (!deadline_.has_passed()) return;
    stopped.span = outcome.span;
    throw Quit();
  }

  [[nodiscard]] bool marks_claims() const override { return true; }

  void on_claim(const audit::Claim& claim) override {
    audit::Claim made = claim;
    made.is_set = is_in_task;
    has_claims_ = true;
    audit_.add_claim(std::move(made));
  }

  // What follows need not be CafeOBJ at all, so only a line that starts with a word of a proof counts.
  void on_end_of_file(Span command) override {
    const std::string_view text = command.file->text;
    for (std::size_t line = text.find('\n', command.end); line != std::string_view::npos;
         line = text.find('\n', line + 1)) {
      const std::size_t begin = std::min(text.find_first_not_of(" \t", line + 1), text.size());
      const std::string_view word = text.substr(begin, text.find_first_of(" \t\r\n{", begin) - begin);
      if (!is_one_of(word, {"open", "claim", "verify", "lemma", "modelcheck", "diagram", "sequent", "cover", ":goal"}))
        continue;
      return audit_.add_unread(
          command, {command.file, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + word.size())});
    }
  }

  Diagnostic stopped;
  bool is_in_task = false;

 private:
  Session& session_;
  audit::Audit& audit_;
  const Deadline& deadline_;
  bool has_own_timeout_;
  bool has_claims_ = false;
  bool has_looped_ = false;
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
  SessionOptions options = score.options;
  options.allow_shell = options.allow_writing = false;
  // What a file includes may include further files by their paths from the first one's folder.
  for (const std::string& file : score.files)
    add_unique(options.library_path, std::filesystem::path(file).parent_path().string());
  SilentConsole console;
  Session session(console, options);
  const Deadline deadline;
  // After the stop, there is a moment to find the equations of a loop.
  double grace = 0;
  const auto keep_deadline = [&](double /*seconds*/) {
    if (!deadline.has_passed(grace)) return;
    grace = 1;
    throw Stopped(StopReason::Time);
  };
  budget::on_tick(keep_deadline);
  ScoreReport report{score.name};
  audit::Audit auditor(session.engine(), report,
                       {{describe_proviso, describe_reasons}, score.is_by_hand, score.is_strict});
  Collector collector(session, auditor, deadline, score.has_own_timeout);
  session.listener = &collector;
  session.intercept = [&](Reader& /*reader*/, const Token& keyword) {
    return collector.before_command(keyword), false;
  };
  for (std::size_t index = 0; index < score.files.size(); ++index) {
    collector.is_in_task = index < score.first_own || index >= score.end_of_own;
    try {
      if (index == score.end_of_own) session.workspace().clear();
      if (!deadline.has_passed()) session.load(score.files[index]);
    } catch (const Quit&) {
      continue;  // `quit` ends one file: the obligations of the next must not go unchecked.
    }
  }
  session.listener = nullptr;
  budget::set_limits({deadline.limit, budget::limits().bytes, 1});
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
    report.findings.push_back({FindingKind::Limit, SourcePlace::of(collector.stopped.span),
                               fmt::format("stopped at the time limit of {} s", deadline.limit),
                               collector.stopped.hint.empty() ? "`--timeout` sets the limit" : collector.stopped.hint});
  }
  auditor.tidy();
  if (score.is_strict) refuse_trust(report);
  if (score.wants_page) report.outcomes_html = outcomes_html(auditor.outcomes());
  return report;
}

}  // namespace doppio
