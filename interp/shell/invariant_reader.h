// `PREDICATE, ... from INIT`, as `verify` and `claim` have it.
#pragma once

#include "prove/verify.h"
#include "shell/session.h"

namespace doppio {

// Throws an `Error` unless there is something on each side of `from`.
void require_invariant(TokenSpan tokens, Span where);
// Whether what stands before `from` starts with the name of a predicate.
bool is_invariant(const Module& module, TokenSpan tokens);
VerifyRequest read_invariant(Session& session, ModulePtr module, TokenSpan tokens, Span where);
// Null unless the tokens are the name of a predicate. Of several, it is the one on the states of `request`.
const Operator* read_predicate(const VerifyRequest& request, TokenSpan tokens);
// The parts between the commas that are outside parentheses. Throws an `Error` if one is empty.
std::vector<TokenSpan> between_commas(TokenSpan tokens, std::string_view what, Span where);

}  // namespace doppio
