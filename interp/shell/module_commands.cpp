// Commands that define, select and open modules.
#include <fmt/format.h>

#include "shell/cafeinmaude.h"
#include "shell/command.h"
#include "shell/session.h"
#include "syntax/declaration_reader.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

void define(Session& session, ModuleDecl decl) {
  const std::string_view mark = decl.denotation == Denotation::Tight   ? "!"
                                : decl.denotation == Denotation::Loose ? "*"
                                                                       : "";
  session.announce(fmt::format("-- defining module{} {}", mark, decl.name.view()));
  for (const Declaration& declaration : decl.declarations) {
    if (const auto* echo = std::get_if<EchoDecl>(&declaration)) session.console().line(echo->text);
  }
  ModuleExpr name;
  name.name = decl.name;
  session.state<CafeInMaude>().last_module = decl.name.text;
  const bool usable = !session.library().define(std::move(decl))->faulty;
  if (usable && session.switches.auto_context && !session.workspace().is_open()) session.workspace().select(name);
}

void define_module(Session& session, Reader& reader, const Token& keyword) {
  define(session, read_module(reader, keyword, session));
}

void make(Session& session, Reader& reader, const Token& /*keyword*/) { define(session, read_make(reader)); }

void define_view(Session& session, Reader& reader, const Token& /*keyword*/) {
  const ViewDecl decl = read_view(reader);
  session.announce(fmt::format("-- defining view {}", decl.name.view()));
  session.library().define(decl);
}

void select(Session& session, Reader& reader, const Token& /*keyword*/) {
  if (!reader.line_continues() || reader.accept(".")) {
    if (!session.workspace().is_open()) session.workspace().clear();
    return;
  }
  const ModuleExpr expr = read_module_expr_on_line(reader);
  reader.accept_on_line(".");
  session.workspace().select(expr);
}

void open(Session& session, Reader& reader, const Token& keyword) {
  const ModuleExpr expr = reader.peek().is(".") ? ModuleExpr() : read_module_expr_on_line(reader);
  reader.accept_on_line(".");
  session.workspace().open(expr, keyword.span);
  session.announce("-- opening module " + session.workspace().title().substr(1));
}

void close(Session& session, Reader& /*reader*/, const Token& keyword) { session.workspace().close(keyword.span); }

void protect(Session& session, Reader& reader, const Token& keyword) {
  const Token name = reader.word("the name of a module");
  session.library().find(name.text, name.span);
  session.library().set_protected(name.text, keyword.is("protect"));
}

// The prelude cannot be changed and memo tables last for one reduction, so there is nothing to restore or to clean.
void reset(Session& /*session*/, Reader& reader, const Token& keyword) {
  if (keyword.is("clean")) reader.expect("memo", "after `clean`");
}

void full_reset(Session& session, Reader& reader, const Token& keyword) {
  if (keyword.is("full")) reader.expect("reset", "after `full`");
  session.workspace().clear();
  session.library().clear();
  session.features.clear();
  session.term_module = nullptr;
}

}  // namespace

std::span<const Command> module_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"mod mod! mod* module module! module* sys:mod sys:mod! sys:mod* sys:module sys:module! sys:module*",
       "mod NAME [(PARAMETERS)] { DECLARATIONS }",
       "Defines a module. `mod!` has just the terms as its model, and `mod*` any model of its axioms.", define_module},
      {"make", "make NAME (MODULE)", "Names a module expression, so that its importers share one copy of it.", make},
      {"view", "view NAME from THEORY to MODULE { MAPPING }", "Says how a module fits a parameter.", define_view},
      {"select", "select MODULE .", "Makes a module the one that commands work in.", select},
      {"open", "open MODULE .", "Starts a block in which declarations are added to a scratch copy of the module.",
       open},
      {"close", "close", "Ends the block, and drops its declarations.", close},
      {"protect unprotect", "protect MODULE | unprotect MODULE",
       "Forbids the redefinition of a module, or allows it again.", protect},
      {"full full-reset", "full reset", "Forgets every module, view and feature.", full_reset},
      {"reset clean", "reset | clean memo",
       "Does nothing: the prelude cannot change, and memo tables last for one reduction.", reset},
  });
  return kCommands;
}

}  // namespace doppio
