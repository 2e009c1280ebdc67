#include "shell/lsp/analysis.h"

#include <filesystem>

#include "module/builder.h"
#include "shell/command.h"
#include "syntax/declaration_reader.h"
#include "syntax/module_expr_reader.h"

namespace doppio::lsp {
namespace {

SessionOptions options_for(const std::string& path, const Surroundings& surroundings) {
  SessionOptions options;
  options.looks_beside_first = true;
  options.allow_writing = false;
  options.library_path = surroundings.library_path;
  options.library_path.insert(options.library_path.begin(), std::filesystem::path(path).parent_path());
  options.read_source = surroundings.read_source;
  options.holds_source = surroundings.holds_source;
  return options;
}

Span since(const Token& keyword, Reader& reader) { return keyword.span.through(reader.lexer().after_last()); }

bool is_refused(const Command& command) {
  return std::ranges::any_of(refused_commands(), [&](const Command& refused) { return &refused == &command; });
}

// Passes over a command whose syntax is not known here. Unless it ends with a period, it ends with its line, or with
// that of its closing bracket.
void skip_command(Reader& reader, const Token& keyword, const Command& command) {
  if (keyword.is("!")) {
    reader.lexer().rest_of_line();
  } else if (command.synopsis.ends_with(" .")) {
    reader.until_period(keyword);
  } else {
    while (reader.line_continues() ||
           is_one_of(reader.lexer().peek().view(), {"{", "(", ":", "by", "as", "into", "><"})) {
      const Token token = reader.next();
      if (token.nesting() > 0) reader.until_closing(token);
    }
  }
}

}  // namespace

Analysis::Analysis(const std::string& path, const std::string& text, const Surroundings& surroundings)
    : session_(console_, options_for(path, surroundings)), index_(path), end_(text.size()) {
  budget::on_tick({});
  session_.library().on_built = nullptr;  // The automatic checks reduce.
  session_.listener = this;
  session_.intercept = [this](Reader& reader, const Token& keyword) { return intercept(reader, keyword); };
  try {
    for (const std::string& file : surroundings.preloaded) session_.load(file);
    session_.run_text(path, text);
    if (session_.workspace().is_open()) session_.workspace().close({});
  } catch (const Error& error) {
    session_.report(error.diagnostic());
  }
  session_.listener = nullptr;
}

void Analysis::on_diagnostic(const Diagnostic& diagnostic) {
  const bool is_here = index_.is_in_document(diagnostic.span);
  if (is_here || diagnostic.severity == Severity::Error)
    problems_.push_back({diagnostic, is_here ? diagnostic.span : statement_});
}

bool Analysis::intercept(Reader& reader, const Token& keyword) {
  if (index_.is_in_document(keyword.span)) statement_ = keyword.span;
  const Command* command = find_command(keyword.text);
  if (!command) {
    if (!is_declaration_keyword(keyword.view())) return false;
    declare(reader, keyword);
    return true;
  }
  const std::string_view name = command->each_name().front();
  if (is_one_of(name, {"eof", "quit"}) && index_.is_in_document(keyword.span)) end_ = keyword.span.begin;
  if (is_refused(*command) || is_one_of(name, {"in", "require", "provide", "autoload", "no", "eof", "set", "protect"}))
    return false;
  if (name == "quit") throw EndOfFile();
  if (is_one_of(name, {"mod", "make"})) {
    define_module(reader, keyword);
  } else if (name == "view") {
    define_view(reader, keyword);
  } else if (is_one_of(name, {"red", "exec", "exec!", "bred", "parse", "start", "lemma"})) {
    parse_subject(reader, keyword);
  } else if (is_one_of(name, {"open", "close", "select", "full"})) {
    const ModulePtr before = std::exchange(scope_, nullptr);
    command->run(session_, reader, keyword);
    // The index keeps every block, and one that adds a sort has a theory of its own.
    if (before && before->base()) before->release_caches();
    follow_context(name, since(keyword, reader));
  } else {
    const bool takes_context = command->synopsis.find(" [in MODULE :]") == name.size();
    const std::optional<ModuleExpr> named = takes_context ? read_context(reader) : std::nullopt;
    skip_command(reader, keyword, *command);
    const Span whole = since(keyword, reader);
    const ModulePtr module = takes_context ? session_.workspace().context(named, whole) : scope_;
    index_.add({whole, module});
    if (named) index_.add({named->span, module, {}, true});
  }
  return true;
}

void Analysis::define_module(Reader& reader, const Token& keyword) {
  const ModuleDecl decl = keyword.is("make") ? read_make(reader) : read_module(reader, keyword, session_);
  const ModulePtr module = session_.library().define(decl);
  index_.add_module(keyword, decl, module, since(keyword, reader));
  if (module->faulty || !session_.switches.auto_context || session_.workspace().is_open()) return;
  ModuleExpr name;
  name.name = decl.name;
  session_.workspace().select(name);
  scope_ = module;
}

void Analysis::define_view(Reader& reader, const Token& keyword) {
  const ViewDecl decl = read_view(reader);
  session_.library().define(decl);
  index_.add_view(decl, session_.library().evaluate(decl.target), since(keyword, reader));
}

void Analysis::declare(Reader& reader, const Token& keyword) {
  try {
    const Declaration declaration = read_declaration(reader, keyword);
    index_.add_declaration(declaration, scope_, since(keyword, reader));
    session_.workspace().declare(declaration, keyword.span);
  } catch (const Error&) {
    session_.workspace().spoil_block();
    throw;
  }
}

void Analysis::parse_subject(Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens tokens = reader.until_period(keyword);
  const Span whole = since(keyword, reader);
  if (tokens.empty()) throw Error(whole, "expected a term after " + quote(keyword.view()));
  const ModulePtr module = session_.workspace().context(named, whole);
  index_.add({whole, module, {tokens}});
  if (named) index_.add({named->span, module, {}, true});
  if (named && session_.switches.auto_context && !session_.workspace().is_open()) {
    session_.workspace().select(*named);
    scope_ = module;
  }
  // The term stands in for its result, which is of the same kind.
  module->bind(Name("$$term"), Builder(*module, session_).parse_term(tokens));
}

void Analysis::follow_context(std::string_view command, Span whole) {
  if (command == "open") index_.open_block(whole);
  if (command == "close") index_.close_block(whole);
  if (session_.workspace().has_context()) scope_ = session_.workspace().context(std::nullopt, whole);
  index_.add({whole, scope_, {}, true});
}

}  // namespace doppio::lsp
