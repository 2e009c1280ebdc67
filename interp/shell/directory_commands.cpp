// Commands about the working directory, and `!`.
#include <fmt/format.h>

#include <filesystem>

#include "shell/command.h"
#include "shell/session.h"

namespace doppio {
namespace {

namespace fs = std::filesystem;

struct DirectoryStack {
  std::vector<fs::path> saved;
};

fs::path working_directory(Span where) {
  std::error_code failure;
  fs::path path = fs::current_path(failure);
  if (failure) throw Error(where, "cannot tell the working directory: " + failure.message());
  return path;
}

void enter(const fs::path& folder, Span where) {
  std::error_code failure;
  fs::current_path(folder, failure);
  if (failure) throw Error(where, fmt::format("cannot go to {}: {}", quote(folder.string()), failure.message()));
}

Token read_folder(Reader& reader, const Token& keyword) {
  if (!reader.line_continues()) throw Error(keyword.span, "expected a directory after this");
  return read_path(reader);
}

void change_directory(Session& /*session*/, Reader& reader, const Token& keyword) {
  const Token folder = read_folder(reader, keyword);
  enter(folder.view(), folder.span);
}

void print_directory(Session& session, Reader& /*reader*/, const Token& keyword) {
  session.console().line(working_directory(keyword.span).string());
}

void push_directory(Session& session, Reader& reader, const Token& keyword) {
  const Token folder = read_folder(reader, keyword);
  fs::path before = working_directory(keyword.span);
  enter(folder.view(), folder.span);
  session.state<DirectoryStack>().saved.push_back(std::move(before));
}

void pop_directory(Session& session, Reader& /*reader*/, const Token& keyword) {
  std::vector<fs::path>& saved = session.state<DirectoryStack>().saved;
  if (saved.empty()) throw Error(keyword.span, "no directory has been saved by `pushd`");
  const fs::path folder = std::move(saved.back());
  saved.pop_back();
  enter(folder, keyword.span);
}

void list_stack(Session& session, Reader& reader, const Token& keyword) {
  print_directory(session, reader, keyword);
  const std::vector<fs::path>& saved = session.state<DirectoryStack>().saved;
  for (auto folder = saved.rbegin(); folder != saved.rend(); ++folder) session.console().line(folder->string());
}

void list_files(Session& session, Reader& reader, const Token& keyword) {
  const Token folder = reader.line_continues() ? read_path(reader) : Token{Name("."), false, keyword.span};
  std::error_code failure;
  std::vector<std::string> names;
  for (fs::directory_iterator entry(folder.view(), failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    std::error_code ignored;
    names.push_back(entry->path().filename().string() + (entry->is_directory(ignored) ? "/" : ""));
  }
  if (failure) throw Error(folder.span, fmt::format("cannot list {}: {}", quote(folder.view()), failure.message()));
  std::ranges::sort(names);
  for (const std::string& name : names) session.console().line(name);
}

void run_shell(Session& session, Reader& reader, const Token& keyword) {
  const std::string command(reader.lexer().rest_of_line().text());
  if (!session.at_prompt() && !session.options().allow_shell) {
    return session.report({Severity::Error, keyword.span, "a file cannot run a shell command",
                           "`!` works at the prompt, or with `--allow-shell`"});
  }
  session.console().flush();
  if (std::system(command.c_str()) != 0) session.warn(keyword.span, "the shell command failed");
}

}  // namespace

std::span<const Command> directory_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"cd", "cd DIRECTORY", "Changes the working directory.", change_directory},
      {"pwd", "pwd", "Prints the working directory.", print_directory},
      {"ls", "ls [DIRECTORY]", "Lists the files of a directory.", list_files},
      {"pushd", "pushd DIRECTORY", "Saves the working directory, and changes it.", push_directory},
      {"popd", "popd", "Goes back to the directory that was saved last.", pop_directory},
      {"dirs", "dirs", "Prints the working directory and the saved ones.", list_stack},
      {"!", "! COMMAND", "Runs a shell command; in a file, only with `--allow-shell`.", run_shell},
  });
  return kCommands;
}

}  // namespace doppio
