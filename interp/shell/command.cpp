#include "shell/command.h"

#include <fmt/format.h>

#include <charconv>

#include "report/diagnostic_text.h"
#include "shell/examples.h"
#include "shell/installation.h"
#include "shell/session.h"
#include "syntax/declaration_reader.h"

namespace doppio {
namespace {

void describe(Console& console, const Command& command) {
  if (command.is_supported()) console.line(fmt::format("  {}", command.synopsis));
  console.line(command.help);
}

struct Group {
  std::string_view name;
  std::vector<const Command*> commands;
};

const std::vector<Group>& groups() {
  static const std::vector<Group> table = [] {
    std::vector<Group> all;
    const auto add = [&](std::string_view name, std::initializer_list<std::span<const Command>> parts) {
      all.push_back({name, {}});
      for (const std::span<const Command> part : parts) {
        for (const Command& command : part) all.back().commands.push_back(&command);
      }
    };
    add("modules", {module_commands()});
    add("reducing", {reduction_commands(), explanation_commands()});
    add("proving", {proof_commands(), instance_commands(), claim_commands(), cover_commands(), signature_commands(),
                    behaviour_commands()});
    add("temporal", {temporal_commands(), sequent_commands()});
    add("citp", {citp_commands()});
    add("formulas", {boolean_commands()});
    add("stepping", {stepping_commands()});
    add("looking", {show_commands(), switch_commands()});
    add("files", {file_commands(), directory_commands()});
    add("others", {help_commands(), cafeinmaude_commands(), refused_commands()});
    return all;
  }();
  return table;
}

void list_groups(Console& console) {
  constexpr std::size_t kIndent = 12;
  constexpr std::size_t kWidth = 79;
  for (const Group& group : groups()) {
    std::string line = fmt::format("  {:<{}}", group.name, kIndent - 2);
    for (const Command* command : group.commands) {
      if (!command->is_supported()) continue;
      const std::string_view name = command->each_name()[0];
      if (line.size() + 1 + name.size() > kWidth) console.line(std::exchange(line, std::string(kIndent, ' ')));
      line.append(" ").append(name);
    }
    console.line(line);
  }
  console.line("`? COMMAND` describes one. `? GROUP` and `? all` list their forms.");
}

void help(Session& session, Reader& reader, const Token& /*keyword*/) {
  const Tokens topic = reader.line();
  if (topic.empty()) return list_groups(session.console());
  const auto group = std::ranges::find(groups(), topic[0].view(), &Group::name);
  if (topic[0].is("all") || group != groups().end()) {
    for (const Command* command : topic[0].is("all") ? all_commands() : group->commands) {
      if (command->is_supported()) session.console().line(fmt::format("  {}", command->synopsis));
    }
    return;
  }
  const Command* command = find_command(topic[0].text);
  if (!command && is_declaration_keyword(topic[0].view()))
    return session.console().line("It starts a declaration, in a module or between `open` and `close`.");
  if (!command) throw Error(topic[0].span, fmt::format("there is no command {}", quote(topic[0].view())));
  describe(session.console(), *command);
  if (const std::string example = example_of(*command); !example.empty())
    session.console().write("For example:\n" + indented(example));
}

void apropos(Session& session, Reader& reader, const Token& keyword) {
  const Tokens words = reader.line();
  if (words.empty()) throw Error(keyword.span, "expected the words to look for after this");
  bool found = false;
  for (const Command* command : all_commands()) {
    const std::string text = fmt::format("{} {} {}", command->names, command->synopsis, command->help);
    const auto is_mentioned = [&](const Token& word) { return text.find(word.view()) != std::string::npos; };
    if (!command->is_supported() || !std::ranges::all_of(words, is_mentioned)) continue;
    describe(session.console(), *command);
    found = true;
  }
  if (!found) session.console().line("No command's description has these words.");
}

void version(Session& session, Reader& /*reader*/, const Token& /*keyword*/) { session.console().line(version_line()); }

}  // namespace

std::optional<std::uint64_t> read_natural(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::vector<std::string_view> Command::each_name() const {
  std::vector<std::string_view> each;
  for (std::string_view rest = names; !rest.empty();
       rest.remove_prefix(std::min(each.back().size() + 1, rest.size()))) {
    each.push_back(rest.substr(0, rest.find(' ')));
  }
  return each;
}

std::span<const Command> help_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"? help ?? ?ex ?example ?com ?command commands com", "? [COMMAND | GROUP | all]",
       "Lists the commands by groups, or describes one.", help},
      {"?apropos ?ap", "?apropos WORD...", "Describes the commands whose description has all the words.", apropos},
      {"version", "version", "Prints the version.", version},
  });
  return kCommands;
}

const std::vector<const Command*>& all_commands() {
  static const std::vector<const Command*> table = [] {
    std::vector<const Command*> commands;
    for (const Group& group : groups()) commands.insert(commands.end(), group.commands.begin(), group.commands.end());
    return commands;
  }();
  return table;
}

const Command* find_command(Name word) {
  static const HashMap<Name, const Command*> by_name = [] {
    HashMap<Name, const Command*> commands;
    for (const Command* command : all_commands()) {
      for (const std::string_view name : command->each_name()) commands.emplace(Name(name), command);
    }
    return commands;
  }();
  const auto found = by_name.find(word);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace doppio
