#include "shell/watcher.h"

#include <fmt/format.h>

#include "module/builder.h"
#include "report/trace_text.h"
#include "rewrite/matcher.h"
#include "shell/command.h"
#include "term/convert.h"

namespace doppio {
namespace {

constexpr std::string_view kStepperHelp = R"(  n, next         make this rewrite (so does an empty line)
  g, go NUMBER    make that many
  c, continue     go on, as far as the stop pattern
  q, quit         go on to the end
  a, abort        give up the reduction
  r, rule         show the axiom
  s, subst        show the substitution
  t, term         show the whole term
  l, limit        show the limit on rewrites
  p, pattern      show the stop pattern
  stop [TERM] .   set or unset the stop pattern
  set trace ...   turn a trace on or off
)";

std::uint64_t read_count(const Token& keyword, TokenSpan words) {
  const std::uint64_t count = read_natural(text_of(words)).value_or(0);
  if (count == 0) throw Error(keyword.span, "expected a number of rewrites after this");
  return count;
}

}  // namespace

Watcher::Watcher(Session& session, const Module& module, Span command)
    : session_(session), module_(module), printer_(module), command_(command) {
  if (!session.switches.step) return;
  if (session.can_ask()) {
    next_pause_ = 1;
  } else {
    session.warn(command, "there is no prompt to step at, so the reduction runs to its end");
  }
}

void Watcher::attach(ReduceOptions& options) {
  const Switches& switches = session_.switches;
  options.observer = this;
  options.counted = switches.profile || (options.transitions && switches.transition_limit != 0);
  options.traced = switches.trace || switches.trace_whole || (options.transitions && switches.trace_transitions) ||
                   next_pause_ != 0 || has_stop_pattern();
}

void Watcher::finish() {
  if (session_.switches.profile) session_.console().write(describe_profile(printer_, profile_));
}

void Watcher::on_rewrite(const Axiom& axiom) {
  const Switches& switches = session_.switches;
  if (switches.profile) profile_.record_rewrite(axiom);
  if (axiom.is_transition() && switches.transition_limit != 0 && ++transitions_ > switches.transition_limit) {
    throw Error(command_, fmt::format("stopped at the limit of {} transitions", switches.transition_limit),
                "`set exec limit` sets it");
  }
}

void Watcher::on_condition(const Axiom& axiom) {
  if (session_.switches.profile) profile_.record_condition(axiom);
}

void Watcher::on_step(const TraceStep& step) {
  const Switches& switches = session_.switches;
  Console& console = session_.console();
  ++steps_;
  const bool meets = may_pause_ && meets_stop_pattern(step.before);
  if (meets) console.line(">> term matches the stop pattern: " + printer_.term(step.before));
  if (meets && !(switches.step && session_.can_ask())) {
    console.line(">> stopped at: " + printer_.with_sort(step.whole_before ? step.whole_before : step.before));
    throw Abandoned();
  }
  if (meets || steps_ == next_pause_) pause(step);
  if (switches.trace || (switches.trace_transitions && step.axiom && step.axiom->is_transition()))
    console.write(describe_step(printer_, step, steps_));
  if (switches.trace_whole) console.write(describe_whole_step(printer_, step, steps_));
}

bool Watcher::wants_whole_term() const {
  return session_.switches.trace_whole || session_.switches.step || session_.switches.stop_pattern;
}

bool Watcher::has_stop_pattern() const {
  const Expr& wanted = session_.switches.stop_pattern;
  const Signature& signature = module_.signature();
  const auto is_foreign = [&](const Expr& part) {
    return part.is_application() ? !signature.has(part.op()) : part.sort() && !signature.sorts().has(part.sort());
  };
  return wanted && !any_subterm(wanted, is_foreign);
}

// The engine is in the middle of a reduction, so this matches on its terms, which moves none of them.
bool Watcher::meets_stop_pattern(const Expr& term) {
  if (!has_stop_pattern()) return false;
  Terms& terms = session_.engine().machine().terms();
  Arena arena;
  Exprs variables;
  const Pattern pattern = make_pattern(terms, arena, session_.switches.stop_pattern, variables);
  std::vector<Term> bindings(variables.size());
  return Matcher(terms, bindings).match(pattern, to_value(terms, term), [] { return true; });
}

void Watcher::pause(const TraceStep& step) {
  session_.console().line(">> target: " + printer_.term(step.before));
  for (;;) {
    const std::optional<std::string> line = session_.ask(fmt::format("STEP[{}]? ", steps_));
    try {
      if (obey(line.value_or("quit"), step)) return;
    } catch (const Error& error) {
      session_.report(error.diagnostic());
    }
  }
}

bool Watcher::obey(const std::string& line, const TraceStep& step) {
  Console& console = session_.console();
  Switches& switches = session_.switches;
  Reader reader(session_.keep_source("<stepper>", line), session_.library().vocabulary());
  const Token keyword = reader.next();
  const Tokens words = reader.line();
  const std::string_view word = keyword.view().substr(keyword.view().starts_with(':') ? 1 : 0);
  const auto go_on = [&](std::uint64_t next_pause) {
    next_pause_ = next_pause;
    return true;
  };
  if (is_one_of(word, {"", "n", "next"})) return go_on(steps_ + 1);
  if (is_one_of(word, {"g", "go"})) return go_on(steps_ + read_count(keyword, words));
  if (is_one_of(word, {"c", "cont", "continue"})) return go_on(0);
  if (is_one_of(word, {"q", "quit"})) {
    may_pause_ = false;
    return go_on(0);
  }
  if (is_one_of(word, {"a", "abort"})) throw Abandoned();
  if (is_one_of(word, {"r", "rule"})) {
    console.line(rule_of_step(printer_, step));
  } else if (is_one_of(word, {"s", "subst"})) {
    console.line(printer_.substitution(step.bindings));
  } else if (is_one_of(word, {"t", "term"})) {
    console.line(printer_.with_sort(step.whole_before ? step.whole_before : step.before));
  } else if (is_one_of(word, {"l", "limit"})) {
    console.write(describe_switches(session_, "rwt limit"));
  } else if (is_one_of(word, {"p", "pattern"})) {
    console.line(has_stop_pattern() ? printer_.term(switches.stop_pattern) : "there is no stop pattern");
  } else if (word == "stop") {
    switches.stop_pattern = words.empty() ? Expr() : Builder(*session_.last_module, session_).parse_term(words);
    switches.stop_module = session_.last_module;
  } else if (is_one_of(word, {"?", "h", "help"})) {
    console.write(kStepperHelp);
  } else if (word == "set" && !words.empty() && words[0].is("trace")) {
    set_switch(session_, words, keyword.span);
  } else {
    throw Error(keyword.span, fmt::format("the stepper has no command {}", quote(line)), "`?` lists its commands");
  }
  return false;
}

}  // namespace doppio
