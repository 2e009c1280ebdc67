// What the word at a place of a document means. In a term that parses, overloading is resolved as the parser does it;
// elsewhere the word is looked up by its spelling, so that a term which is being typed has answers too.
#pragma once

#include "shell/lsp/analysis.h"

namespace doppio::lsp {

struct Meaning {
  Span word;
  std::string description;
  std::vector<Span> declarations{};
};

std::optional<Meaning> meaning_at(Analysis& analysis, std::size_t offset);

}  // namespace doppio::lsp
