// Commands that read files and end them.
#include <fmt/format.h>

#include "module/library_files.h"
#include "shell/command.h"
#include "shell/session.h"

namespace doppio {
namespace {

void input(Session& session, Reader& reader, const Token& keyword) {
  Tokens paths{read_path(reader)};
  while (keyword.is("load") && reader.line_continues() && !reader.peek().is(".")) paths.push_back(read_path(reader));
  for (const Token& path : paths) session.load(path.view(), path.span);
}

void reload(Session& session, Reader& /*reader*/, const Token& keyword) {
  if (!session.reload(keyword.span)) session.console().line("-- no file has changed");
}

void require(Session& session, Reader& reader, const Token& /*keyword*/) {
  const Token feature = read_path(reader);
  std::string path =
      reader.line_continues() && !reader.peek().is(".") ? read_path(reader).text.str() : feature.text.str();
  if (session.features.contains(feature.text) || is_library_file(feature.view())) return;
  for (std::size_t at = path.find("::"); at != std::string::npos; at = path.find("::")) path.replace(at, 2, "/");
  session.load(path, feature.span);
}

void provide(Session& session, Reader& reader, const Token& /*keyword*/) { session.provide(read_path(reader).text); }

struct Autoloads {
  HashMap<Name, Token> files;  // By module.
};

void autoload(Session& session, Reader& reader, const Token& /*keyword*/) {
  const Token module = reader.word("the name of a module");
  session.state<Autoloads>().files[module.text] = read_path(reader);
  session.library().on_missing = [&session](Name name) {
    HashMap<Name, Token>& files = session.state<Autoloads>().files;
    const auto found = files.find(name);
    if (found == files.end()) return;
    const Token path = found->second;
    files.erase(found);
    session.load(path.view(), path.span);
  };
}

void no_autoload(Session& session, Reader& reader, const Token& keyword) {
  if (keyword.is("no")) reader.expect("autoload", "after `no`");
  session.state<Autoloads>().files.erase(reader.word("the name of a module").text);
}

void end_of_file(Session& session, Reader& /*reader*/, const Token& keyword) {
  if (session.listener) session.listener->on_end_of_file(keyword.span);
  throw EndOfFile();
}

void quit(Session& session, Reader& /*reader*/, const Token& keyword) {
  if (session.listener) session.listener->on_end_of_file(keyword.span);
  throw Quit();
}

}  // namespace

Token read_path(Reader& reader) {
  Token path = reader.lexer().peek();
  if (path.at_end()) reader.fail_expecting("the name of a file");
  reader.lexer().next();
  if (path.is_string()) return path.prefix(path.view().size() - 1).suffix(1);
  while (reader.line_continues() && reader.lexer().peek().span.begin == path.span.end)
    path.span.end = reader.lexer().next().span.end;
  path.text = Name(path.span.text());
  return path;
}

std::span<const Command> file_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"in input prelude load", "in FILE",
       "Reads FILE, FILE.cafe or FILE.mod: from the working directory, beside the including file, or on the library "
       "path.",
       input},
      {"reload", "reload", "Reads again each file that has changed, or that read one that has.", reload},
      {"require", "require FEATURE [FILE]", "Reads the file, unless the feature has been provided.", require},
      {"provide", "provide FEATURE", "Says that a feature has been read.", provide},
      {"autoload", "autoload MODULE FILE", "Reads the file when the module is first needed.", autoload},
      {"no no-autoload", "no autoload MODULE", "Takes back an `autoload`.", no_autoload},
      {"eof", "eof", "Ends the file here.", end_of_file},
      {"quit q :q", "quit", "Leaves doppio.", quit},
  });
  return kCommands;
}

}  // namespace doppio
