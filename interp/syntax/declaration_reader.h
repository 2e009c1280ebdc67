// Reads declarations and whole modules. Each function starts just after the keyword, which it is given.
#pragma once

#include "syntax/ast.h"
#include "syntax/reader.h"

namespace doppio {

bool is_declaration_keyword(std::string_view word);
bool is_axiom_keyword(std::string_view word);
std::span<const std::string_view> declaration_keywords();

Declaration read_declaration(Reader& reader, const Token& keyword);
AxiomDecl read_axiom(Reader& reader, const Token& keyword);
VarDecl read_variables(Reader& reader);
// A faulty declaration is reported to `sink` and marks the module as faulty; reading goes on to the module's end.
ModuleDecl read_module(Reader& reader, const Token& keyword, DiagnosticSink& sink);
ModuleDecl read_make(Reader& reader);

// Splits the tokens of an operator's name at each `_`, and drops parentheses around the whole.
Form form_of(TokenSpan tokens);
// The text of a comment that began with `marker`, which was just read.
std::string read_comment(Reader& reader, const Token& marker);

}  // namespace doppio
