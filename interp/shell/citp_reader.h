// Reads the arguments of CITP's commands. Each function starts just after the command's keyword.
#pragma once

#include "prove/citp/tactic.h"
#include "syntax/reader.h"

namespace doppio::citp {

// `{ AXIOM . ... }`, with at least one.
std::vector<AxiomDecl> read_axioms(Reader& reader);
// `( WORD ... )` or `[ WORD ... ]`, without commas.
Tokens read_words(Reader& reader, std::string_view what);
AxiomReference read_reference(Reader& reader);
// Whether `keyword` is one of the commands that `read_tactic` reads.
bool starts_tactic(const Token& keyword);
// `:ctf`, `:csp`, their `-` forms, `:init`, `:imp`, or `:ind { ... }`.
Tactic read_tactic(Reader& reader, const Token& keyword);
// The built-in tactics by name, in lower case.
std::span<const Tactic> built_in_tactics();

}  // namespace doppio::citp
