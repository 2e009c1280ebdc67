// UTF-8, and what doppio has to know about characters beyond ASCII.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace doppio {

// The first character of `text`, which is then passed over. If its bytes are not UTF-8: nothing, and one is passed.
std::optional<char32_t> take_character(std::string_view& text);
// The offset of the first byte that is not UTF-8; the size if there is none.
std::size_t end_of_utf8(std::string_view text);
bool is_code_point(std::int64_t code);
std::string utf8_of(char32_t character);

enum class CharacterClass { Letter, Digit, Upper, Lower, Control };
bool has_class(char32_t character, CharacterClass wanted);
// The character itself, if it has no partner that maps back to it.
char32_t upper_case(char32_t character);
char32_t lower_case(char32_t character);

// A name for a character that is easily taken for an ASCII one or for nothing, and what was probably meant by it.
struct Lookalike {
  std::string_view name;  // Empty if there is none to give.
  std::string twin;       // Empty if the character cannot be seen.
};
std::optional<Lookalike> lookalike_of(char32_t character);
// `text` with the twin in the place of each such character.
std::string without_lookalikes(std::string_view text);
// A hint that names the first such character, or else the first that is not ASCII. Empty if there is none.
std::string explain_characters(std::string_view text);

}  // namespace doppio
