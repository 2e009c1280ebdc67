#include "shell/command.h"

#include <fmt/core.h>

#include "shell/session.h"

namespace doppio {
namespace {

void help(Session& session, Reader& reader, const Token& /*keyword*/) {
  const Tokens topic = reader.line();
  if (topic.empty()) {
    for (const Command* command : all_commands()) session.console().line(fmt::format("  {}", command->synopsis));
    return session.console().line("`? COMMAND` says more about one.");
  }
  const Command* command = find_command(topic[0].text);
  if (!command) throw Error(topic[0].span, fmt::format("there is no command {}", quote(topic[0].view())));
  session.console().line(fmt::format("  {}\n{}", command->synopsis, command->help));
}

}  // namespace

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
      {"? help", "? [COMMAND]", "Lists the commands, or describes one.", help},
  });
  return kCommands;
}

const std::vector<const Command*>& all_commands() {
  static const std::vector<const Command*> table = [] {
    std::vector<const Command*> commands;
    for (const std::span<const Command> part : {
             module_commands(),
             reduction_commands(),
             proof_commands(),
             cover_commands(),
             temporal_commands(),
             citp_commands(),
             stepping_commands(),
             show_commands(),
             switch_commands(),
             file_commands(),
             help_commands(),
         }) {
      for (const Command& command : part) commands.push_back(&command);
    }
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
