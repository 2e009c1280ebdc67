// The one table of commands. It drives dispatch, `?`, and the suggestions for a misspelt command.
#pragma once

#include <optional>

#include "syntax/reader.h"

namespace doppio {

class Session;

struct Command {
  std::string_view names;  // Separated by spaces; the first is the main one.
  std::string_view synopsis;
  std::string_view help;
  // Reads the rest of the command, and then carries it out. A command that throws while it is still reading is
  // followed by a skip to the next line that starts with a command.
  void (*run)(Session& session, Reader& reader, const Token& keyword);

  [[nodiscard]] std::vector<std::string_view> each_name() const;
  // A command that is known only to be refused has no synopsis.
  [[nodiscard]] bool is_supported() const { return !synopsis.empty(); }
};

// Each file of commands gives its part of the table.
std::span<const Command> module_commands();
std::span<const Command> reduction_commands();
std::span<const Command> explanation_commands();
std::span<const Command> file_commands();
std::span<const Command> show_commands();
std::span<const Command> switch_commands();
std::span<const Command> citp_commands();
std::span<const Command> proof_commands();
std::span<const Command> instance_commands();
std::span<const Command> claim_commands();
std::span<const Command> cafeinmaude_commands();
std::span<const Command> cover_commands();
std::span<const Command> temporal_commands();
std::span<const Command> sequent_commands();
std::span<const Command> stepping_commands();
std::span<const Command> help_commands();
std::span<const Command> behaviour_commands();
std::span<const Command> boolean_commands();
std::span<const Command> signature_commands();
std::span<const Command> directory_commands();
std::span<const Command> refused_commands();

// Nothing unless all of `text` is a number.
std::optional<std::uint64_t> read_natural(std::string_view text);
// A path ends at white space, unless it is in quotes.
Token read_path(Reader& reader);

const std::vector<const Command*>& all_commands();
// Null if there is none. Declarations are not in the table.
const Command* find_command(Name word);

}  // namespace doppio
