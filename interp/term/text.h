// Characters, strings and quoted identifiers as terms. Their bytes are UTF-8, and positions count characters.
// Invariant: a string of up to `kFlatCharacters` is flat. A longer one is a rope of flat strings, of any shape.
#pragma once

#include <string>

#include "term/terms.h"

namespace doppio {

constexpr std::size_t kFlatCharacters = 128;

// For a term that is not a small integer.
inline bool is_long_string(Term term) { return term.symbol() == SymbolId::String && term.layout() != Layout::Bytes; }

Term make_text(Terms& terms, SymbolId symbol, std::string_view bytes);
std::string bytes_of_text(Term text);
std::size_t count_characters(Term text);
Term concatenate_strings(Terms& terms, Term left, Term right);
// From `begin` to `end`, which are within the string.
Term substring(Terms& terms, Term string, std::size_t begin, std::size_t end);
// The bytes of one character, which is within the string.
std::string_view character_at(Term string, std::size_t position);
// The first or the last position of a character, from `from` on.
std::optional<std::size_t> find_character(Term string, std::string_view character, std::size_t from, bool last);
// In the order of code points. Parts that the two share are passed over.
int compare_texts(Term a, Term b);
// Of a flat text or a rope; it does not depend on the shape.
std::uint64_t hash_text(Terms& terms, Term text);

}  // namespace doppio
