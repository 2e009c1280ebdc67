// Hints for what people write out of habit, from Maude or from programming languages. Each is empty for other words.
#pragma once

#include <string_view>

namespace doppio {

// For a word in a term that no operator has.
std::string_view hint_for_foreign_operator(std::string_view word);
// For a word where a command or a declaration should start.
std::string_view hint_for_foreign_keyword(std::string_view word);

}  // namespace doppio
