// The answers to questions about the words of a document.
#pragma once

#include "shell/lsp/documents.h"

namespace doppio::lsp {

// What the word means, and why the reduction around it is stuck.
Json hover_at(Documents& documents, Document& document, std::size_t offset);
Json definitions_at(Documents& documents, Document& document, std::size_t offset);
Json completions_at(Documents& documents, Document& document, std::size_t offset);
Json symbols_in(Documents& documents, Document& document, bool is_nested);

}  // namespace doppio::lsp
