#include "shell/completion.h"

#include "shell/command.h"
#include "syntax/declaration_reader.h"

namespace doppio {
namespace {

using Words = std::vector<std::string_view>;

Words split_words(std::string_view text) {
  Words words;
  for (std::size_t begin = text.find_first_not_of(kWordBreaks); begin != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(kWordBreaks, begin), text.size());
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(kWordBreaks, end);
  }
  return words;
}

void add_commands(Words& known) {
  for (const Command* command : all_commands()) {
    if (!command->is_supported()) continue;
    for (const std::string_view name : command->each_name()) {
      // Of the other spellings, only those that the synopsis shows.
      if (name == command->each_name()[0] || contains(split_words(command->synopsis), name)) known.push_back(name);
    }
  }
  known.insert(known.end(), declaration_keywords().begin(), declaration_keywords().end());
}

void add_modules(Session& session, Words& known) {
  for (const Name name : session.library().module_names()) known.push_back(name.view());
  for (const Name name : session.library().view_names()) known.push_back(name.view());
  for (const PreludeFile& file : prelude_files()) known.push_back(file.module);
}

// The operators, variables and sorts of the module after `in`, or of the current one.
void add_vocabulary(Session& session, const ModulePtr& current, const Words& words, Words& known) {
  try {
    const ModulePtr module = words.size() > 2 && words[1] == "in" ? session.library().find(Name(words[2])) : current;
    if (!module) return;
    std::ranges::copy(module->grammar().words(), std::back_inserter(known));
    std::ranges::copy(module->names(), std::back_inserter(known));
    for (const Sort* sort : module->visible_sorts()) known.push_back(sort->name.view());
  } catch (const Error&) {
    return;
  }
}

}  // namespace

std::optional<std::vector<std::string>> complete_word(Session& session, std::string_view before, std::string_view word,
                                                      bool continues_command, const ModulePtr& scope) {
  // Only the last statement of the line counts.
  if (const std::size_t period = before.rfind(" . "); period != std::string_view::npos)
    before.remove_prefix(period + 3);
  const Words words = split_words(before);
  const std::string_view first = words.empty() ? "" : words.front();
  const std::string_view last = words.empty() ? "" : words.back();
  if (is_one_of(first, {"in", "input", "require", "cd", "ls", "pushd", "!"}) ||
      (is_one_of(first, {"export", "autoload"}) && words.size() > 1))
    return std::nullopt;

  Words known;
  const bool is_at_start = before.find_first_not_of(" \t") == std::string_view::npos;
  const bool wants_module =
      is_one_of(first, {"select", "open", "protect", "unprotect", "make", "view"}) ||
      is_one_of(last, {"in", "pr", "ex", "us", "inc", "protecting", "extending", "using", "including"});
  const bool wants_command = is_at_start || is_one_of(first, {"?", "help"});
  if (wants_command) add_commands(known);
  if (wants_module || is_one_of(first, {"show", "sh", "describe", "check", "names"})) add_modules(session, known);
  if (!wants_module && (!wants_command || continues_command))
    add_vocabulary(session, scope ? scope : session.workspace().current(), words, known);

  // In `X:Na` the sort is completed.
  const std::size_t colon = is_at_start ? std::string_view::npos : word.rfind(':');
  const std::string_view kept = colon == std::string_view::npos || colon == 0 ? "" : word.substr(0, colon + 1);
  std::vector<std::string> found;
  for (const std::string_view candidate : known) {
    if (candidate.starts_with(word.substr(kept.size())) &&
        candidate.find_first_of(kWordBreaks) == std::string_view::npos)
      add_unique(found, std::string(kept).append(candidate));
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace doppio
