#include "shell/lsp/recorder.h"

#include <fmt/format.h>

#include "logic/limit.h"
#include "report/explanation_text.h"
#include "report/html.h"
#include "shell/command.h"
#include "shell/explanation.h"
#include "shell/proof_commands.h"
#include "shell/subject.h"
#include "shell/temporal_claim.h"
#include "syntax/printer.h"

namespace doppio::lsp {
namespace {

constexpr std::size_t kHeadBytes = 48 << 10;
constexpr std::size_t kTailBytes = 8 << 10;
constexpr std::size_t kLongestHtml = 1 << 20;
constexpr std::size_t kMostExplanations = 200;
// Beyond these, there is room for a quarter more, but only for what has failed.
constexpr std::size_t kMostResults = 2000;
constexpr std::size_t kMostBytes = 8 << 20;

std::string one_line(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  std::size_t length = std::min({text.find('\n'), text.size(), kLongest});
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  return std::string(text.substr(0, length)) + (length < text.size() ? "..." : "");
}

Status status_of(Verdict verdict) {
  return verdict == Verdict::Conditional ? Status::Conditional : is_established(verdict) ? Status::Good : Status::Bad;
}

// For what only adds to a result, and must not fail its command. False if it was given up.
bool try_within(Session& session, double seconds, FunctionRef<void()> work) {
  const Limits limits = budget::limits();
  budget::set_limits({seconds, limits.bytes, limits.jobs});
  budget::begin_command();
  bool is_done = false;
  bool is_interrupted = false;
  try {
    work();
    is_done = true;
  } catch (const Stopped& stopped) {
    is_interrupted = stopped.reason() == StopReason::Interrupt;
    session.engine().machine().store.clear();
    session.last_module = nullptr;
  } catch (const Error&) {
    is_done = false;
  } catch (const logic::GiveUp&) {
    is_done = false;
  }
  budget::set_limits(limits);
  budget::begin_command();
  if (is_interrupted) throw Stopped(StopReason::Interrupt);
  return is_done;
}

}  // namespace

void Excerpt::append(std::string_view text) {
  const std::size_t room = std::min(kHeadBytes - head_.size(), text.size());
  head_ += text.substr(0, room);
  tail_ += text.substr(room);
  if (tail_.size() <= 2 * kTailBytes) return;
  omitted_ += tail_.size() - kTailBytes;
  tail_.erase(0, tail_.size() - kTailBytes);
}

std::string Excerpt::take() {
  const Excerpt all = std::exchange(*this, {});
  return all.head_ + (all.omitted_ > 0 ? fmt::format("\n[{} bytes are left out]\n", all.omitted_) : "") + all.tail_;
}

void Recorder::record(Session& session, const std::string& path, bool wants_html, Hearers hearers) {
  *this = {};
  session_ = &session;
  wants_html_ = wants_html;
  explanations_left_ = kMostExplanations;
  const ScopedValue hearing(hearers_, std::move(hearers));
  const ScopedValue<SessionListener*> listening(session.listener, this);
  const ScopedValue<decltype(session.intercept)> intercepting(
      session.intercept, [this](Reader& reader, const Token& keyword) { return begin(reader, keyword), false; });
  try {
    session.load(path);
  } catch (const Stopped&) {
    was_interrupted_ = true;
    if (command_.lexer) finish();
    throw;
  } catch (const Quit&) {
    if (command_.lexer) finish();
    throw;
  }
}

Result Recorder::converse(Session& session, std::string_view input) {
  *this = {};
  session_ = &session;
  wants_html_ = true;
  const ScopedValue<SessionListener*> listening(session.listener, this);
  const auto next_line = [&](const std::string& /*prompt*/) -> std::optional<std::string> {
    if (input.empty() || was_interrupted_) return std::nullopt;
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(line.size() + 1, input.size()));
    return std::string(line);
  };
  command_.includes = true;  // So that every outcome counts.
  session.run_lines(next_line, true);
  summarise();
  illustrate();
  return std::exchange(command_, {}).result;
}

void Recorder::begin(Reader& reader, const Token& keyword) {
  if (!file_) file_ = keyword.span.file;
  if (keyword.span.file != file_) {
    command_.includes = true;
    return;
  }
  command_ = {keyword, &reader.lexer()};
  command_.result.command = {keyword.span.begin, keyword.span.end};
  if (find_command(keyword.text) && !is_one_of(keyword.view(), {"open", "close"}) && results_ < kMostResults)
    hearers_.on_running(command_.result.command, "");
}

void Recorder::show_progress(std::string_view text) {
  if (!command_.lexer) return;
  // What follows is advice for a terminal.
  hearers_.on_running({command_.keyword.span.begin, command_.lexer->after_last().end}, text.substr(0, text.rfind(';')));
}

void Recorder::on_diagnostic(const Diagnostic& diagnostic) {
  if (diagnostic.severity == Severity::Error && command_.failure.empty())
    command_.failure = "error: " + diagnostic.message;
}

void Recorder::on_interrupt() {
  was_interrupted_ = true;
  command_.failure = "interrupted";
  if (command_.lexer) command_.result.command.end = command_.lexer->after_last().end;
}

void Recorder::on_reduction(const Subject& subject, const Reduction& reduction, bool /*with_transitions*/) {
  const Module& module = *subject.module;
  const bool is_true = has_builtin_head(reduction.result, Builtin::True);
  const bool is_goal = module.base() && module.signature().is_boolean(subject.term);
  const Status status = is_true   ? (reduction.doubts.empty() ? Status::Good : Status::Conditional)
                        : is_goal ? Status::Bad
                                  : Status::Neutral;
  command_.result.status = std::max(command_.result.status, status);
  command_.reduces = subject.span.file == file_ || !file_;
  if (!command_.reduces) return;
  command_.result.summary = one_line(Printer(module).term(reduction.result));
  // To explain a search would run it again, and replace the graph that later commands look at.
  command_.is_explicable = !is_true && reduction.omitted_size == 0 && !session_->searcher().last_graph();
}

void Recorder::on_outcome(const Outcome& outcome) {
  std::erase_if(command_.outcomes, [&](const Outcome& earlier) {
    return !command_.includes || (earlier.span.file == outcome.span.file && earlier.span.begin == outcome.span.begin);
  });
  command_.outcomes.push_back(outcome);
  if (!outcome.subject.infers || !is_established(outcome.verdict) || !command_.keyword.is("verify")) return;
  const InferredLemmas& lemmas = session_->state<InferredLemmas>();
  const Module& module = *outcome.subject.module;
  command_.result.inference = {lemmas.names, lemmas.declarations, module.base() ? "" : module.title,
                               module.span.file == file_ ? module.span.end : 0};
}

void Recorder::on_command_end(Span end) {
  if (end.file != file_ || !command_.lexer) return;
  command_.result.command.end = std::max<std::size_t>(end.end, command_.result.command.end);
  finish();
}

void Recorder::summarise() {
  Result& result = command_.result;
  result.output = command_.output.take();
  // A goal of CITP is open until its last tactic, and `check` says so if it stays open.
  if (command_.keyword.view().starts_with(':') && command_.outcomes.size() == 1 &&
      command_.outcomes[0].verdict == Verdict::Unknown) {
    result.summary = verdict_name(Verdict::Unknown);
    command_.outcomes.clear();
  }
  for (const Outcome& outcome : command_.outcomes) {
    if (status_of(outcome.verdict) < result.status && command_.includes) continue;
    result.status = status_of(outcome.verdict);
    result.summary = verdict_name(outcome.verdict);
  }
  // Only `check` says that a whole file is proved.
  if (command_.includes && file_ && !command_.reduces && result.status == Status::Good) {
    result.status = Status::Neutral;
    result.summary.clear();
  }
  if (command_.failure.empty()) return;
  result.status = Status::Bad;
  result.summary = one_line(command_.failure);
}

void Recorder::illustrate() {
  constexpr double kSeconds = 5;
  if (!wants_html_ || was_interrupted_) return;
  std::string& html = command_.result.html;
  const auto add = [&](const std::string& part) {
    if (html.size() + part.size() <= kLongestHtml) html += part;
  };
  const bool has_graph = command_.reduces && session_->searcher().last_graph() && session_->exports.contains("dot");
  if (command_.outcomes.empty() && !has_graph) return;
  try_within(*session_, kSeconds, [&] {
    for (const Outcome& outcome : command_.outcomes) add(outcome_html(outcome));
    if (has_graph) add(drawing_html({std::string(temporal::kSearchCaption), session_->exports.at("dot")()}));
  });
}

void Recorder::explain() {
  constexpr double kSeconds = 2;
  constexpr std::uint64_t kMostRewrites = 1'000'000;
  const LastReduction& last = session_->state<LastReduction>();
  if (!command_.is_explicable || !last.module || last.reduction.rewrites > kMostRewrites) return;
  if (was_interrupted_ || explanations_left_ == 0) return;
  const bool is_done = try_within(*session_, kSeconds, [&] {
    const inspect::Explanation found = inspect::explain(session_->engine(), last.module, last.term, last.reduction);
    if (found.stuck.empty() && found.falsity.empty() && !found.split) return;
    --explanations_left_;
    Excerpt why;
    why.append(describe_explanation(*last.module, last.term, last.reduction, found));
    command_.result.why = why.take();
  });
  if (!is_done) explanations_left_ = 0;
}

void Recorder::finish() {
  command_.lexer = nullptr;
  summarise();
  Result& result = command_.result;
  const std::size_t quarters = result.status == Status::Bad ? 5 : 4;
  const bool fits = 4 * results_ < quarters * kMostResults && 4 * bytes_ < quarters * kMostBytes;
  if (result.output.empty() && result.summary.empty()) return;
  if (!fits) {
    ++omitted_;
    return;
  }
  const auto deliver = [&] {
    ++results_;
    bytes_ += result.output.size() + result.html.size() + result.why.size();
    hearers_.on_result(result);
  };
  try {
    illustrate();
    explain();
  } catch (const Stopped&) {
    deliver();
    throw;
  }
  deliver();
}

}  // namespace doppio::lsp
