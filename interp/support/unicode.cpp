#include "support/unicode.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cwctype>

namespace doppio {
namespace {

// The C library has this locale built in. ASCII does not ask for it, so most runs never load its tables.
locale_t tables_for(char32_t character) {
  static const locale_t ascii = newlocale(LC_CTYPE_MASK, "C", nullptr);
  if (character < 0x80) return ascii;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return unicode ? unicode : ascii;
}

// The zeros of the scripts that have decimal digits in the basic plane. The C library counts these as letters.
constexpr std::u32string_view kZeros =
    U"0\u0660\u06F0\u07C0\u0966\u09E6\u0A66\u0AE6\u0B66\u0BE6\u0C66\u0CE6\u0D66\u0DE6\u0E50\u0ED0\u0F20\u1040\u1090"
    U"\u17E0\u1810\u1946\u19D0\u1A80\u1A90\u1B50\u1BB0\u1C40\u1C50\uA620\uA8D0\uA900\uA9D0\uA9F0\uAA50\uABF0\uFF10";

struct Confusable {
  std::u32string_view characters;
  std::string_view name;
  std::string_view twin;
};

constexpr auto kConfusables = std::to_array<Confusable>({
    {U"\u3000", "a full-width space", " "},
    {U"\u00A0\u202F", "a no-break space", " "},
    {U"\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u205F", "a space", " "},
    {U"\u200B\uFEFF", "a zero-width space", ""},
    {U"\u00AD", "a soft hyphen", ""},
    {U"\u200C\u200D\u200E\u200F\u202A\u202B\u202C\u202D\u202E\u2060\u2066\u2067\u2068\u2069\uFE0E\uFE0F",
     "an invisible mark", ""},
    {U"\u2010\u2011\u2012\u2212\u30FC", "a dash", "-"},
    {U"\u2013\u2014\u2015", "a dash", "-` or `--"},
    {U"\u2018\u2019\u2032\u00B4", "a curly quote", "'"},
    {U"\u201C\u201D\u201E\u2033", "a curly quote", "\""},
    {U"\u2192\u27F6\u2794\u279D\u21A6", "an arrow", "->"},
    {U"\u21D2\u27F9", "an arrow", "=>` or `implies"},
    {U"\u2190\u27F5", "an arrow", "<-"},
    {U"\u2194\u21D4\u27FA", "an arrow", "iff"},
    {U"\u219D\u21DD\u2933", "an arrow", "~>"},
    {U"\u2264\u2266\u2A7D", "", "<="},
    {U"\u2265\u2267\u2A7E", "", ">="},
    {U"\u2260", "", "=/="},
    {U"\u2261", "", "=="},
    {U"\u2254", "", ":="},
    {U"\u2237", "", "::"},
    {U"\u2236", "", ":"},
    {U"\u00D7\u2217\u22C5\u00B7", "", "*"},
    {U"\u00F7\u2215\u2044", "", "/"},
    {U"\u2227", "", "and"},
    {U"\u2228", "", "or"},
    {U"\u00AC", "", "not"},
    {U"\u2295", "", "xor"},
    {U"\u25A1\u25FB", "", "[]"},
    {U"\u25C7\u25CA\u22C4", "", "<>"},
    {U"\u22A8\u22A7", "", "|="},
    {U"\u2223\u2502", "", "|"},
    {U"\u223C\u301C", "", "~"},
    {U"\u2329\u27E8\u3008", "", "<"},
    {U"\u232A\u27E9\u3009", "", ">"},
    {U"\u00AB\u27EA", "", "<<"},
    {U"\u00BB\u27EB", "", ">>"},
    {U"\u2026", "", "..."},
    {U"\u3001", "", ","},
    {U"\u3002", "", "."},
    {U"\u037E", "", ";"},
    {U"\uFB00", "a ligature", "ff"},
    {U"\uFB01", "a ligature", "fi"},
    {U"\uFB02", "a ligature", "fl"},
    {U"\uFB03", "a ligature", "ffi"},
});

// Cyrillic and Greek letters, above the Latin ones that they look like.
constexpr std::u32string_view kForeignLetters =
    U"\u0430\u0441\u0435\u0456\u0458\u043E\u0440\u0455\u0445\u0443\u0410\u0412\u0421\u0415\u041D\u0406\u041A\u041C"
    U"\u041E\u0420\u0405\u0422\u0425\u03BF\u03BD\u0391\u0392\u0395\u0397\u0399\u039A\u039C\u039D\u039F\u03A1\u03A4"
    U"\u03A7\u03A5\u0396";
constexpr std::string_view kLatinLetters = "aceijopsxyABCEHIKMOPSTXovABEHIKMNOPTXYZ";
static_assert(kForeignLetters.size() == kLatinLetters.size());

}  // namespace

bool is_code_point(std::int64_t code) { return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF); }

std::string utf8_of(char32_t character) {
  const int extra = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  std::string bytes(1, static_cast<char>((extra == 0 ? 0 : 0xFF80U >> extra) | character >> (6 * extra)));
  for (int i = extra - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | (character >> (6 * i) & 0x3F));
  return bytes;
}

std::optional<char32_t> take_character(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const std::string_view bytes = text.substr(0, static_cast<std::size_t>(std::clamp(std::countl_one(first), 1, 4)));
  char32_t code = first & (bytes.size() == 1 ? 0xFFU : 0x7FU >> bytes.size());
  for (const char byte : bytes.substr(1)) code = code << 6 | (static_cast<unsigned char>(byte) & 0x3FU);
  const bool valid = first < 0x80 || (is_code_point(code) && utf8_of(code) == bytes);
  text.remove_prefix(valid ? bytes.size() : 1);
  return valid ? std::optional(code) : std::nullopt;
}

std::size_t end_of_utf8(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t offset = text.size() - rest.size();
    if (!take_character(rest)) return offset;
  }
  return text.size();
}

// Unicode does not pair the two sharp s, though the C library of the playground does.
char32_t upper_case(char32_t character) {
  if (character == U'\u00DF') return character;
  const wint_t other = towupper_l(character, tables_for(character));
  return towlower_l(other, tables_for(character)) == static_cast<wint_t>(character) ? other : character;
}

char32_t lower_case(char32_t character) {
  if (character == U'\u1E9E') return character;
  const wint_t other = towlower_l(character, tables_for(character));
  return towupper_l(other, tables_for(character)) == static_cast<wint_t>(character) ? other : character;
}

bool has_class(char32_t character, CharacterClass wanted) {
  switch (wanted) {
    case CharacterClass::Letter:
      return iswalpha_l(character, tables_for(character)) != 0 && !has_class(character, CharacterClass::Digit);
    case CharacterClass::Digit:
      return std::ranges::any_of(kZeros, [&](char32_t zero) { return character - zero < 10; });
    case CharacterClass::Upper: return lower_case(character) != character;
    case CharacterClass::Lower: return upper_case(character) != character;
    case CharacterClass::Control: return character < 0x20 || (character >= 0x7F && character < 0xA0);
  }
  return false;
}

std::optional<Lookalike> lookalike_of(char32_t character) {
  constexpr char32_t kFullWidthOffset = 0xFEE0;
  if (character > kFullWidthOffset + ' ' && character <= kFullWidthOffset + '~')
    return Lookalike{"a full-width character", utf8_of(character - kFullWidthOffset)};
  if (const std::size_t place = kForeignLetters.find(character); place != std::u32string_view::npos)
    return Lookalike{"a letter that is not Latin", std::string(1, kLatinLetters[place])};
  for (const Confusable& entry : kConfusables) {
    if (entry.characters.find(character) != std::u32string_view::npos)
      return Lookalike{entry.name, std::string(entry.twin)};
  }
  return std::nullopt;
}

std::string without_lookalikes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const char32_t character = take_character(text).value_or(U'\uFFFD');
    const std::optional<Lookalike> lookalike = character < 0x80 ? std::nullopt : lookalike_of(character);
    plain += lookalike ? lookalike->twin : utf8_of(character);
  }
  return plain;
}

std::string explain_characters(std::string_view text) {
  std::string first;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::optional<char32_t> character = take_character(text);
    if (!character) return fmt::format("the byte 0x{:02X} here is not UTF-8; save the file as UTF-8", byte);
    if (*character < 0x80) continue;
    const std::string code = fmt::format("U+{:04X}", static_cast<std::uint32_t>(*character));
    const std::optional<Lookalike> lookalike = lookalike_of(*character);
    if (!lookalike) {
      if (first.empty()) first = fmt::format("`{}` ({}) here is not ASCII", utf8_of(*character), code);
      continue;
    }
    const std::string name = lookalike->name.empty() ? "`" + utf8_of(*character) + "`" : std::string(lookalike->name);
    return fmt::format("there is {} ({}) here; {}", name, code,
                       lookalike->twin.empty()  ? "it cannot be seen, and is a part of its word"
                       : lookalike->twin == " " ? "only ASCII white space separates words"
                                                : "in ASCII, write `" + lookalike->twin + "`");
  }
  return first;
}

}  // namespace doppio
