// `set`, and the one table of switches.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "module/builder.h"
#include "shell/command.h"
#include "shell/session.h"

namespace doppio {
namespace {

// The words after the name of a switch.
struct Value {
  TokenSpan words;
  Span where;

  [[nodiscard]] std::string text() const { return text_of(words); }
};

bool read_flag(const Value& value) {
  if (!is_one_of(value.text(), {"on", "off"})) throw Error(value.where, "expected `on` or `off`");
  return value.text() == "on";
}

// `off`, or nothing before the period, is no limit.
std::uint64_t read_limit(const Value& value) {
  const std::string text = value.text();
  if (is_one_of(text, {"", "off", "unlimited", "-1"})) return 0;
  const std::optional<std::uint64_t> limit = read_natural(text);
  if (!limit) throw Error(value.where, "expected a number, or `off`");
  return *limit;
}

std::string flag_text(bool flag) { return flag ? "on" : "off"; }
std::string limit_text(std::uint64_t limit) { return limit == 0 ? "off" : std::to_string(limit); }

struct Switch {
  std::string_view name;
  std::string_view help;
  void (*set)(Session&, const Value&);
  std::string (*get)(Session&);
};

template <bool Switches::*Member>
constexpr Switch flag(std::string_view name, std::string_view help) {
  return {name, help, [](Session& session, const Value& value) { session.switches.*Member = read_flag(value); },
          [](Session& session) { return flag_text(session.switches.*Member); }};
}

template <bool Library::*Member>
constexpr Switch library_flag(std::string_view name, std::string_view help) {
  return {name, help, [](Session& session, const Value& value) { session.library().*Member = read_flag(value); },
          [](Session& session) { return flag_text(session.library().*Member); }};
}

template <std::uint64_t Switches::*Member>
constexpr Switch limit(std::string_view name, std::string_view help) {
  return {name, help, [](Session& session, const Value& value) { session.switches.*Member = read_limit(value); },
          [](Session& session) { return limit_text(session.switches.*Member); }};
}

constexpr auto kPrintModes = std::to_array<std::string_view>({":normal", ":fancy", ":tree", ":s-expr"});

void set_print_mode(Session& session, const Value& value) {
  const std::string word = value.text();
  const auto mode = std::ranges::find(kPrintModes, word.starts_with(':') ? word : ":" + word);
  if (mode == kPrintModes.end()) throw Error(value.where, "expected `:normal`, `:fancy`, `:tree` or `:s-expr`");
  session.switches.style.mode = static_cast<PrintMode>(mode - kPrintModes.begin());
}

void set_stop_pattern(Session& session, const Value& value) {
  const ModulePtr module = value.words.empty() ? nullptr : session.workspace().context(std::nullopt, value.where);
  session.switches.stop_pattern = module ? Builder(*module, session).parse_term(value.words) : Expr();
  session.switches.stop_module = module;
}

std::string stop_pattern_text(Session& session) {
  const Switches& switches = session.switches;
  return switches.stop_pattern ? Printer(*switches.stop_module).term(switches.stop_pattern) : "off";
}

void set_library_path(Session& session, const Value& value) {
  std::vector<std::string>& path = session.options().library_path;
  const bool adds = !value.words.empty() && value.words[0].is("+");
  const bool removes = !value.words.empty() && value.words[0].is("-");
  const std::vector<std::string> folders = split_path_list(text_of(value.words.subspan(adds || removes ? 1 : 0)));
  if (!adds && !removes) path.clear();
  std::erase_if(path, [&](const std::string& folder) { return contains(folders, folder); });
  if (!removes) path.insert(path.begin(), folders.begin(), folders.end());
}

constexpr auto kSwitches = std::to_array<Switch>({
    flag<&Switches::trace>("trace", "show each rewrite, with its axiom and substitution"),
    flag<&Switches::trace_whole>("trace whole", "show the whole term at each rewrite"),
    flag<&Switches::trace_transitions>("exec trace", "show each transition that `exec` makes"),
    flag<&Switches::step>("step", "ask before each rewrite"),
    {"stop pattern", "stop at a rewrite of a term that matches this", set_stop_pattern, stop_pattern_text},
    flag<&Switches::profile>("profile", "show the axioms where the time of a reduction goes"),
    flag<&Switches::statistics>("stats", "show the time and the number of rewrites"),
    limit<&Switches::rewrite_limit>("rwt limit", "the most rewrites in one reduction"),
    limit<&Switches::transition_limit>("exec limit", "the most transitions in one `exec`"),
    flag<&Switches::reduce_conditions>("reduce conditions", "let `apply` reduce the condition of an axiom"),
    flag<&Switches::find_all_rules>("find all rules", "let `find` and `match` look at the prelude's axioms too"),
    library_flag<&Library::include_bool>("include BOOL", "import BOOL into each new module"),
    library_flag<&Library::include_rwl>("include RWL", "import RWL into each new module that has transitions"),
    flag<&Switches::auto_context>("auto context", "select each module that is defined or named by `in`"),
    flag<&Switches::accept_congruence>("accept =*= proof", "define `=*=` also when it is only judged a congruence"),
    flag<&Switches::check_regularity>("check regularity", "run this check on each new module"),
    flag<&Switches::check_compatibility>("check compatibility", "run this check on each new module"),
    flag<&Switches::check_sensible>("check sensible", "run this check on each new module"),
    flag<&Switches::quiet>("quiet", "do not announce files, modules and views"),
    flag<&Switches::verbose>("verbose", "show the cases of the `=*=` proof and of `cbred`, and sorts in trees"),
    flag<&Switches::all_axioms>("all axioms", "let `show` include what a module imports"),
    {"print mode", "`:normal`, `:fancy`, `:tree` or `:s-expr`", set_print_mode,
     [](Session& session) { return std::string(kPrintModes[index_of(session.switches.style.mode)]); }},
    {"print depth", "show what lies deeper in a term as `...`",
     [](Session& session, const Value& value) { session.switches.style.depth = read_limit(value); },
     [](Session& session) { return limit_text(session.switches.style.depth); }},
    limit<&Switches::print_limit>("print limit", "cut short a result that has more symbols"),
    {"libpath", "where `in` looks for files: `DIRS`, `+ DIRS` or `- DIRS`", set_library_path,
     [](Session& session) { return fmt::format("{}", fmt::join(session.options().library_path, ":")); }},
});

constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"statistics", "stats"},
    {"rewrite limit", "rwt limit"},
    {"rew limit", "rwt limit"},
});

// Switches of CafeOBJ that change no result, or that ask for what doppio does anyway.
constexpr auto kIdleSwitches = std::to_array<std::string_view>(
    {"memo", "always memo", "clean memo", "cond limit", "variables as constant", "variable as constant",
     "include FOPL-CLAUSE", "show mode", "show var sorts", "show ext-rule", "show every finding", "print trs",
     "print grind", "print fancy", "tree horizontal", "tree print", "exec normalize"});

// Switches of CafeOBJ, or of its older versions, that ask for something that doppio does not do.
constexpr auto kUnsupportedSwitches =
    std::to_array<std::string_view>({"regularize signature", "reg signature", "check import", "check coherency",
                                     "parse normalize", "BOOL", "tram", "sys", "mel", "debug"});

// How many of `words` spell `name`; 0 if they do not start with it.
std::size_t words_spelling(std::string_view name, TokenSpan words) {
  const auto count = static_cast<std::size_t>(std::ranges::count(name, ' ')) + 1;
  return count <= words.size() && text_of(words.first(count)) == name ? count : 0;
}

void set(Session& session, Reader& reader, const Token& keyword) { set_switch(session, reader.line(), keyword.span); }

void stop(Session& session, Reader& reader, const Token& keyword) {
  const Tokens words = reader.line();
  set_stop_pattern(session, {words, keyword.span});
}

}  // namespace

void set_switch(Session& session, TokenSpan words, Span where) {
  if (words.empty()) throw Error(where, "expected a switch and its value after `set`", "`set ?` lists the switches");
  if (words[0].is("?")) {
    for (const Switch& entry : kSwitches)
      session.console().line(fmt::format("  set {:<20} {}", entry.name, entry.help));
    return;
  }
  const Switch* found = nullptr;
  std::size_t length = 0;
  for (const Switch& entry : kSwitches) {
    std::size_t used = words_spelling(entry.name, words);
    for (const auto& [synonym, name] : kSynonyms) {
      if (name == entry.name) used = std::max(used, words_spelling(synonym, words));
    }
    if (used <= length) continue;
    found = &entry;
    length = used;
  }
  if (found) {
    const TokenSpan value = words.subspan(length);
    return found->set(session, {value, value.empty() ? span_of(words).just_after() : span_of(value)});
  }
  const auto is_spelt = [&](std::string_view name) { return words_spelling(name, words) != 0; };
  if (std::ranges::any_of(kIdleSwitches, is_spelt)) return;
  if (std::ranges::any_of(kUnsupportedSwitches, is_spelt)) {
    if (!words.back().is("off")) session.warn(span_of(words), "doppio does not have this switch; it has no effect");
    return;
  }
  const TokenSpan name = words.first(std::max<std::size_t>(words.size() - 1, 1));
  std::vector<std::string_view> known;
  for (const Switch& entry : kSwitches) known.push_back(entry.name);
  throw Error(span_of(name), fmt::format("there is no switch {}", quote(text_of(name))),
              suggest_spelling(text_of(name), known));
}

std::string describe_switches(Session& session, std::string_view prefix) {
  std::string text;
  for (const Switch& entry : kSwitches) {
    if (!entry.name.starts_with(prefix)) continue;
    const std::string value = entry.get(session);
    text += fmt::format("{:<20} {}\n", entry.name, value.empty() ? "none" : value);
  }
  return text;
}

std::vector<std::string> split_path_list(std::string_view list) {
  std::vector<std::string> folders;
  while (!list.empty()) {
    const std::string_view folder = list.substr(0, list.find(':'));
    if (!folder.empty()) folders.emplace_back(folder);
    list.remove_prefix(std::min(folder.size() + 1, list.size()));
  }
  return folders;
}

std::span<const Command> switch_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"set", "set SWITCH VALUE", "Changes a switch. `set ?` lists them, and `show switches` gives their values.", set},
      {"stop", "stop [PATTERN] .", "Stops reductions at a term that matches the pattern, or no longer.", stop},
  });
  return kCommands;
}

}  // namespace doppio
