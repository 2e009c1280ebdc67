#include "shell/session.h"

#include <fmt/format.h>

#include <cassert>
#include <cstring>
#include <filesystem>

#include "logic/limit.h"
#include "module/library_files.h"
#include "report/condition_text.h"
#include "report/diagnostic_text.h"
#include "report/html.h"
#include "shell/command.h"
#include "shell/inspection.h"
#include "shell/installation.h"
#include "support/os.h"
#include "support/unicode.h"
#include "syntax/declaration_reader.h"
#include "syntax/habits.h"

namespace doppio {
namespace {

namespace fs = std::filesystem;

constexpr auto kStartsCommand = [](const Token& token) {
  return find_command(token.text) || is_declaration_keyword(token.view()) || starts_comment(token.view());
};

Error unknown_command(const Token& keyword, bool is_in_terms) {
  std::vector<std::string_view> known(declaration_keywords().begin(), declaration_keywords().end());
  for (const Command* command : all_commands()) {
    if (command->is_supported()) std::ranges::copy(command->each_name(), std::back_inserter(known));
  }
  std::string hint(hint_for_foreign_keyword(keyword.view()));
  if (hint.empty() && is_in_terms) hint = "to evaluate a term, write `red TERM .`";
  if (hint.empty()) hint = suggest_spelling(keyword.view(), known);
  return {keyword.span, fmt::format("{} is not a command or a declaration", quote(keyword.view())), hint};
}

// A character that is not what it looks like explains whatever is wrong on its line, unless its word is declared and it
// can be seen. Any other that is not ASCII is named if it is in the very word of the error.
Diagnostic with_odd_bytes(Diagnostic diagnostic, const Vocabulary& declared) {
  const Span span = diagnostic.span;
  if (diagnostic.severity != Severity::Error || !span.file || diagnostic.hint.find("(U+") != std::string::npos)
    return diagnostic;
  const std::string_view text = span.file->text;
  const std::size_t begin = span.begin - position_of(span).offset_in_line;
  const SourceFile lines{"", std::string(text.substr(begin, text.find_first_of("\r\n", span.end) - begin))};
  Lexer lexer(lines);
  try {
    for (Token token = lexer.next(); !token.at_end(); token = lexer.next()) {
      const std::string_view word = token.view();
      if (starts_comment(word)) lexer.rest_of_line();
      if (starts_comment(word) || token.is_string() || explain_odd_bytes(word).empty()) continue;
      const std::string plain = without_lookalikes(word);
      const bool is_blank = contains(plain, ' ') || count_characters(plain) < count_characters(word);
      if (is_blank || contains(word, '\0') || (plain != word && !declared.contains(token.text))) {
        diagnostic.hint = explain_odd_bytes(word);
        break;
      }
      if (begin + token.span.begin == span.begin && !declared.contains(token.text))
        diagnostic.hint += (diagnostic.hint.empty() ? "" : "\n") + explain_odd_bytes(word);
    }
  } catch (const Error&) {
    // A string or a comment goes on beyond these lines, and may hold anything.
  }
  return diagnostic;
}

// The tighter of doppio's own limit and the system's.
std::pair<std::size_t, std::string_view> memory_limit() {
  const std::optional<os::SystemLimit> system = os::address_space_limit();
  const std::size_t own = budget::limits().bytes;
  return system && system->bytes / os::kRegionsInLimit < own ? std::pair(system->bytes, system->source)
                                                             : std::pair(own, std::string_view("`--memory`"));
}

}  // namespace

Session::Session(Console& console, SessionOptions options)
    : console_(console), options_(std::move(options)), engine_(options_.engine), searcher_(engine_.machine()) {
  library_.on_built = [this](const ModulePtr& module) {
    run_automatic_checks(*this, *module);
    define_congruence(*this, module);
  };
  show_progress();
}

void Session::show_progress() {
  budget::on_tick([this](double seconds) {
    constexpr std::uint64_t kTicksPerUpdate = 10;
    if (seconds < 1 || budget::ticks() % kTicksPerUpdate != 0) return;
    const std::size_t states = searcher_.states_seen();
    const std::string rewrites =
        fmt::format("{} rewrites{}", engine_.machine().rewrites, states > 0 ? fmt::format(", {} states", states) : "");
    console_.show_progress(fmt::format("{:.0f} s, {}, {} MiB; Ctrl-C stops it", seconds,
                                       budget::activity.empty() ? rewrites : budget::activity,
                                       os::resident_bytes() >> 20));
  });
}

Session::~Session() { budget::on_tick({}); }

void Session::report(const Diagnostic& diagnostic) {
  const Diagnostic explained = with_odd_bytes(diagnostic, library_.vocabulary());
  failed_ |= diagnostic.severity == Severity::Error;
  console_.write_error(render(explained, console_.colours_errors()));
  if (listener) listener->on_diagnostic(explained);
}

void Session::conclude(const Outcome& outcome) {
  assert(outcome.provisos.empty() || outcome.verdict != Verdict::Proved);
  const bool is_conditional = outcome.verdict == Verdict::Conditional;
  failed_ |= !is_established(outcome.verdict) || (is_conditional && options_.strict);
  for (const std::string& proviso : describe_provisos(outcome.provisos)) console_.line("provided that " + proviso);
  const Colour colour = is_conditional ? Colour::Yellow : is_established(outcome.verdict) ? Colour::Green : Colour::Red;
  console_.line(fmt::format("verdict: {}", verdict_name(outcome.verdict)), colour);
  exports["html"] = [outcome] { return page_of(outcome); };
  if (listener) listener->on_outcome(outcome);
}

std::optional<std::string> Session::locate(std::string_view path, Span where) const {
  std::vector<fs::path> folders{""};
  if (!loading_.empty()) {
    const OpenFile& including = loading_.back();
    std::error_code ignored;
    const bool moved = fs::absolute(including.name, ignored) != including.absolute;
    folders.push_back(fs::path(moved ? including.absolute : including.name).parent_path());
  } else if (where.file && options_.looks_beside_first) {
    folders.push_back(fs::path(where.file->name).parent_path());
  }
  if (options_.looks_beside_first) std::ranges::reverse(folders);
  folders.insert(folders.end(), options_.library_path.begin(), options_.library_path.end());
  std::ranges::copy(shipped_folders("specs"), std::back_inserter(folders));
  for (const fs::path& folder : folders) {
    for (const std::string_view extension : {"", ".cafe", ".mod"}) {
      const fs::path candidate = folder / std::string(path).append(extension);
      if (options_.holds_source && options_.holds_source(candidate.string())) return candidate.string();
      if (std::error_code failure; fs::exists(candidate, failure) && !fs::is_directory(candidate, failure))
        return candidate.string();
    }
  }
  return std::nullopt;
}

void Session::load(std::string_view path, Span where) {
  const std::optional<std::string> found = locate(path, where);
  if (!found && is_library_file(path)) return;
  std::optional<std::string> text = options_.read_source(found.value_or(std::string(path)));
  if (!text || !found)
    return report({Severity::Error, where, fmt::format("cannot read {}: {}", quote(path), std::strerror(errno)), ""});
  std::error_code ignored;
  const auto is_this_file = [&](const OpenFile& outer) {
    return fs::equivalent(outer.absolute, *found, ignored) ||
           (!fs::exists(*found, ignored) &&
            fs::path(outer.absolute).lexically_normal() == fs::absolute(*found, ignored).lexically_normal());
  };
  if (std::ranges::any_of(loading_, is_this_file)) {
    return report(
        {Severity::Error, where, fmt::format("{} is already being read, so this would never end", quote(*found)), ""});
  }
  announce("processing input : " + *found);
  std::vector<OpenFile> deeper = loading_;
  deeper.push_back({*found, fs::absolute(*found, ignored)});
  const SourceFile& source = keep_source(*found, std::move(*text));
  read_files_.record(deeper.back().absolute, source, loading_.empty());
  const ScopedValue inside(loading_, std::move(deeper));
  run_file(source);
}

bool Session::reload(Span where) {
  const std::vector<ReadFiles::Root> changed = read_files_.changed();
  // Otherwise `require` would pass over the files that have changed.
  for (const ReadFiles::Root& root : changed) {
    for (const Name feature : root.features) features.erase(feature);
  }
  for (const ReadFiles::Root& root : changed) {
    const ReadFiles::File& file = root.files[0];
    std::error_code ignored;
    load(fs::equivalent(file.source->name, file.absolute, ignored) ? file.source->name : file.absolute, where);
  }
  return !changed.empty();
}

void Session::provide(Name feature) {
  if (features.insert(feature).second && !loading_.empty()) read_files_.record_feature(feature);
}

const SourceFile& Session::keep_source(std::string name, std::string text) {
  return sources_.emplace_back(SourceFile{std::move(name), std::move(text)});
}

void Session::run_text(std::string name, std::string text) { run_file(keep_source(std::move(name), std::move(text))); }

void Session::announce(std::string_view text) {
  if (!switches.quiet && !reading_prelude) console_.line(text);
}

std::optional<std::string> Session::ask(const std::string& prompt) {
  console_.flush();
  std::optional<std::string> line = (*next_line_)(prompt);
  budget::begin_command();
  return line;
}

void Session::run_file(const SourceFile& file) {
  const ScopedValue strict(workspace_.forgiving, false);
  // A zero byte in the first line is not in a comment that someone typed.
  if (const std::size_t zero = file.text.find('\0'); zero < std::min<std::size_t>(file.text.find('\n'), 16)) {
    const auto offset = static_cast<std::uint32_t>(zero);
    return report({Severity::Error,
                   {&file, offset, offset + 1},
                   "this is not a text file that doppio can read",
                   explain_odd_bytes({"\0", 1})});
  }
  Reader reader(file, library_.vocabulary());
  try {
    while (run_command(reader)) {
      if (listener) listener->on_command_end(reader.lexer().after_last());
    }
  } catch (const EndOfFile&) {
    return;
  }
}

// What a person should know on entering `line`, after the lines of an unfinished command.
void Session::advise(std::string_view line, std::string_view unfinished_text) {
  if (unfinished_text.empty() && !line.starts_with("reload") && !line.starts_with("in ")) {
    for (const std::string& name : read_files_.take_news())
      console_.line(fmt::format("-- {} has changed; `reload` reads it again", name), Colour::Yellow);
  }
  // A module may well have empty lines in it.
  const bool in_braces = std::ranges::count(unfinished_text, '{') > std::ranges::count(unfinished_text, '}');
  if (!unfinished_text.empty() && line.empty() && (!in_braces || unfinished_text.ends_with("\n\n"))) {
    console_.line(fmt::format("-- the command is not finished: {} ends it, and Ctrl-C abandons it",
                              in_braces ? "`}`" : "a space and a period"),
                  Colour::Yellow);
  }
}

void Session::run_lines(const std::function<std::optional<std::string>(const std::string&)>& next_line, bool typed) {
  SourceFile& input = sources_.emplace_back(SourceFile{"<input>", ""});
  const ScopedValue asking(next_line_, &next_line);
  bool ended = false;
  std::size_t command_begin = 0;
  const auto supply = [&](bool unfinished) {
    console_.flush();
    const std::string title = workspace_.title();
    const std::optional<std::string> line =
        ended ? std::nullopt
              : next_line(unfinished ? std::string(title.size(), ' ').append(kContinuationMark) : title + "> ");
    budget::begin_command();
    ended = !line;
    if (!unfinished) command_begin = input.text.size();
    if (line && typed) advise(*line, std::string_view(input.text).substr(command_begin));
    if (line) input.text += *line + "\n";
    return !ended;
  };
  Reader reader(input, library_.vocabulary(), supply, typed);
  const ScopedValue forgiving(workspace_.forgiving, typed);
  for (bool more = true; more;) {
    try {
      more = run_command(reader);
    } catch (const Stopped&) {
      if (!typed) throw;
      reader.lexer().discard_input();
    } catch (const EndOfFile&) {
      more = typed;
    }
  }
}

void Session::dispatch(Reader& reader, const Token& keyword) {
  if (intercept && intercept(reader, keyword)) return;
  const std::string_view word = keyword.view();
  if (const Command* command = find_command(keyword.text)) return command->run(*this, reader, keyword);
  if (starts_comment(word)) {
    const std::string text = read_comment(reader, keyword);
    if (starts_echo(word)) console_.line(text);
  } else if (is_declaration_keyword(word)) {
    try {
      workspace_.declare(read_declaration(reader, keyword), keyword.span);
    } catch (const Error&) {
      workspace_.spoil_block();
      throw;
    }
  } else if (word != "." && !keyword.is_string()) {
    workspace_.spoil_block();
    const bool is_in_terms =
        reader.is_declared(keyword.text) || keyword.is("(") || std::isdigit(static_cast<unsigned char>(word[0])) != 0;
    throw unknown_command(keyword, is_in_terms);
  }
}

void Session::report_stop(StopReason reason, Span where) {
  const Limits limits = budget::limits();
  const bool is_too_deep = budget::was_too_deep();
  std::string cause;
  try {
    budget::begin_command();
    if (const auto explain = std::exchange(explain_stop, {})) cause = explain();
  } catch (const Stopped& again) {
    if (again.reason() == StopReason::Interrupt) reason = StopReason::Interrupt;
  }
  const auto fail = [&](const std::string& limit, std::string_view remedy) {
    report({Severity::Error, where, "stopped at the " + limit, cause.append(remedy)});
  };
  switch (reason) {
    case StopReason::Interrupt:
      console_.write_error(render({Severity::Note, where, "interrupted", cause}, console_.colours_errors()));
      if (listener) listener->on_interrupt();
      throw Stopped(reason);
    case StopReason::Time: return fail(fmt::format("time limit of {} s", limits.seconds), "`--timeout` sets the limit");
    case StopReason::Memory: {
      if (is_too_deep)
        return fail("limit on depth", "a recursion has no end, or is deeper than the browser's stack allows");
      const auto [bytes, source] = memory_limit();
      return fail(fmt::format("memory limit of {} MiB", bytes >> 20),
                  fmt::format("a term or a recursion may be growing without end; {} sets the limit", source));
    }
    case StopReason::Steps:
      return fail(fmt::format("limit of {} rewrites", switches.rewrite_limit), "`set rwt limit` sets the limit");
  }
}

bool Session::run_command(Reader& reader) {
  Lexer& lexer = reader.lexer();
  Token keyword;
  const auto stop = [&](StopReason reason) {
    if (reason != StopReason::Interrupt || explain_stop) {
      engine_.machine().store.clear();
      last_module = nullptr;
    }
    // An interrupt is reported once, by the innermost command, and not at all if it came while waiting for input.
    if (!keyword.at_end() && (reason != StopReason::Interrupt || !std::exchange(interrupt_reported_, true))) {
      report_stop(reason, keyword.span.through(lexer.after_last()));
    }
    if (reason == StopReason::Interrupt) throw Stopped(reason);
    if (is_declaration_keyword(keyword.view())) workspace_.spoil_block();
  };
  try {
    lexer.set_between_commands(true);
    keyword = lexer.next();
    lexer.set_between_commands(false);
    if (keyword.at_end()) return false;
    interrupt_reported_ = false;
    budget::begin_command();
    dispatch(reader, keyword);
    return true;
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    if (!diagnostic.span.file) diagnostic.span = keyword.span;
    report(diagnostic);
  } catch (const logic::GiveUp&) {
    report({Severity::Error, keyword.span, "a term is too large for this command", ""});
  } catch (const Stopped& stopped) {
    stop(stopped.reason());
  } catch (const std::bad_alloc&) {
    stop(StopReason::Memory);
  }
  budget::begin_command();
  try {
    // A command that was read to its period leaves nothing to skip.
    if (!lexer.after_period()) reader.recover(keyword, kStartsCommand);
  } catch (const Error& error) {
    report(error.diagnostic());
  }
  return true;
}

}  // namespace doppio
