#include "report/trace_text.h"

#include <fmt/format.h>

namespace doppio {

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 100;
  if (text.size() <= kLongest) return text;
  std::size_t end = kLongest;
  while (end > 0 && continues_character(text[end])) --end;
  return text.substr(0, end) + " ...";
}

std::string line_of(const Axiom& axiom) {
  const Span span = axiom.span;
  return span.file ? fmt::format("{}:{}", span.file->name, position_of(span).line) : "an attribute";
}

std::string located_axiom(const Printer& printer, const Axiom& axiom) {
  return (axiom.span.file ? line_of(axiom) + ": " : "") + shortened(printer.axiom(axiom));
}

std::string rule_of_step(const Printer& printer, const TraceStep& step) {
  if (step.axiom) return printer.axiom(*step.axiom, "\n     ");
  return step.before.is_application() ? "built-in " + step.before.op()->name.str() : "built-in";
}

std::string describe_step(const Printer& printer, const TraceStep& step, std::uint64_t number) {
  const int level = step.whole_before ? 1 : 2;
  return fmt::format("{0}>[{1}] rule: {2}\n{3}{0}<[{1}] {4} --> {5}\n", level, number, rule_of_step(printer, step),
                     step.axiom ? "    " + printer.substitution(step.bindings) + "\n" : "",
                     printer.with_sort(step.before), printer.with_sort(step.after));
}

std::string describe_whole_step(const Printer& printer, const TraceStep& step, std::uint64_t number) {
  const bool in_condition = !step.whole_before;
  return fmt::format("[{}{}]: {}\n---> {}\n", number, in_condition ? "(cond)" : "",
                     printer.with_sort(in_condition ? step.before : step.whole_before),
                     printer.with_sort(in_condition ? step.after : step.whole_after));
}

std::string describe_profile(const Printer& printer, const Profile& profile) {
  constexpr std::size_t kShown = 20;
  const double tail = profile.seconds_since_last_event();
  const std::vector<Profile::Entry> entries = profile.entries();
  double total = tail;
  for (const Profile::Entry& entry : entries) total += entry.seconds;
  std::string text = "-- profile:   time     rewrites   conditions  axiom\n";
  const auto row = [&](const Profile::Entry& entry, const std::string& what) {
    text += fmt::format("-- {:14.1f}% {:>12} {:>12}  {}\n", total > 0 ? 100 * entry.seconds / total : 0, entry.rewrites,
                        entry.conditions, what);
  };
  Profile::Entry others{nullptr};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Profile::Entry& entry = entries[i];
    if (i < kShown) {
      row(entry, located_axiom(printer, *entry.axiom));
    } else {
      others.rewrites += entry.rewrites;
      others.conditions += entry.conditions;
      others.seconds += entry.seconds;
    }
  }
  if (entries.size() > kShown) row(others, fmt::format("{} more", entries.size() - kShown));
  row({.axiom = nullptr, .seconds = tail}, "after the last of these: built-ins, and building the result");
  return text;
}

}  // namespace doppio
