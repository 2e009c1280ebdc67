// Semantic tokens: the kind of each word of a document, by its spelling and the module around it.
#pragma once

#include <array>

#include "shell/lsp/analysis.h"

namespace doppio::lsp {

// In the protocol's words, a sort is a type, a module a namespace, and an operator a function.
constexpr auto kTokenTypes = std::to_array<std::string_view>(
    {"keyword", "comment", "string", "number", "type", "namespace", "function", "variable"});

// Five numbers for each token, as the protocol encodes them.
std::vector<std::size_t> semantic_tokens(Analysis& analysis, const std::string& text);

}  // namespace doppio::lsp
