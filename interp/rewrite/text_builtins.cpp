#include "rewrite/text_builtins.h"

#include <cctype>

namespace doppio {
namespace {

constexpr std::size_t kNoPlace = std::string_view::npos;

bool is_text(Term term) { return term.symbol() >= SymbolId::Character && term.symbol() <= SymbolId::Qid; }

// Where the character at a position starts; the end counts as a position.
std::size_t offset_of(std::string_view text, Term position) {
  if (!position.is_small() || position.integer() < 0) return kNoPlace;
  std::size_t offset = 0;
  for (std::size_t left = position.as_index(); left > 0; --left) {
    if (offset == text.size()) return kNoPlace;
    do ++offset;
    while (offset < text.size() && continues_character(text[offset]));
  }
  return offset;
}

std::int64_t code_of(std::string_view character) {
  std::int64_t code =
      static_cast<unsigned char>(character[0]) & (character.size() == 1 ? 0xFF : 0x7F >> character.size());
  for (const char byte : character.substr(1, 3)) code = code << 6 | (byte & 0x3F);
  return code;
}

std::string character_with(std::int64_t code) {
  const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes(1, static_cast<char>((extra == 0 ? 0 : 0xFF80 >> extra) | code >> (6 * extra)));
  for (int i = extra - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
  return bytes;
}

std::string with_case(Builtin builtin, std::string_view text) {
  std::string changed;
  bool starts_word = true;
  for (const char byte : text) {
    const auto letter = static_cast<unsigned char>(byte);
    const bool upper = builtin == Builtin::Upcase || (builtin == Builtin::Capitalize && starts_word);
    changed += static_cast<char>(upper ? std::toupper(letter) : std::tolower(letter));
    starts_word = std::isalnum(letter) == 0 && letter < 0x80;
  }
  return changed;
}

Term make(Terms& terms, SymbolId symbol, std::string_view text) {
  return terms.text(symbol, terms.signature().literal_sort(static_cast<LiteralKind>(symbol), text), text);
}

Term of_one_text(Terms& terms, Builtin builtin, Term arg) {
  const std::string_view text = arg.bytes();
  const int first = text.empty() ? 0 : static_cast<unsigned char>(text[0]);
  switch (builtin) {
    case Builtin::CharCode: return Term::small(code_of(text));
    case Builtin::IsGraphic: return terms.boolean(std::iscntrl(first) == 0);
    case Builtin::IsAlpha: return terms.boolean(std::isalpha(first) != 0);
    case Builtin::IsUpper: return terms.boolean(std::isupper(first) != 0);
    case Builtin::IsLower: return terms.boolean(std::islower(first) != 0);
    case Builtin::IsDigit: return terms.boolean(std::isdigit(first) != 0);
    case Builtin::IsAlphanumeric: return terms.boolean(std::isalnum(first) != 0);
    case Builtin::Length: return Term::index(count_characters(text));
    case Builtin::ToString: return make(terms, SymbolId::String, text);
    case Builtin::ToQid: return make(terms, SymbolId::Qid, "'" + std::string(text));
    default: return make(terms, arg.symbol(), with_case(builtin, text));
  }
}

Term of_two_texts(Terms& terms, Builtin builtin, std::string_view a, std::string_view b) {
  switch (builtin) {
    case Builtin::TextEqual: return terms.boolean(a == b);
    case Builtin::TextLess: return terms.boolean(a < b);
    case Builtin::TextLessEqual: return terms.boolean(a <= b);
    case Builtin::TextGreater: return terms.boolean(a > b);
    case Builtin::TextGreaterEqual: return terms.boolean(a >= b);
    default:
      if (a.size() + b.size() > 1 << 24) budget::require_room(2 * (a.size() + b.size()));
      return make(terms, SymbolId::String, std::string(a).append(b));
  }
}

Term part_of(Terms& terms, Builtin builtin, std::span<const Term> args) {
  const std::string_view text = args[0].bytes();
  const std::size_t begin = offset_of(text, args[1]);
  if (begin == kNoPlace) return {};
  if (builtin == Builtin::Prefix) return make(terms, SymbolId::String, text.substr(0, begin));
  const bool single = builtin == Builtin::CharAt;
  const std::size_t end = single             ? offset_of(text, Term::index(args[1].as_index() + 1))
                          : args.size() == 3 ? offset_of(text, args[2])
                                             : text.size();
  if (end == kNoPlace || end < begin) return {};
  return make(terms, single ? SymbolId::Character : SymbolId::String, text.substr(begin, end - begin));
}

Term find(Terms& terms, Builtin builtin, std::span<const Term> args) {
  const std::string_view text = args[1].bytes();
  const std::size_t from = offset_of(text, args[2]);
  if (from == kNoPlace) return {};
  const std::size_t found = builtin == Builtin::Find ? text.find(args[0].bytes(), from) : text.rfind(args[0].bytes());
  if (found != kNoPlace && found >= from) return Term::index(count_characters(text.substr(0, found)));
  return terms.constant(terms.signature().symbol_of(terms.signature().builtin_operator(Builtin::NotFound)));
}

}  // namespace

Term compute_text(Terms& terms, Builtin builtin, std::span<const Term> args) {
  constexpr std::int64_t kLastCode = 0x10FFFF;
  if (builtin == Builtin::CodeChar) {
    const bool is_code = args[0].is_small() && args[0].integer() >= 0 && args[0].integer() <= kLastCode;
    return is_code ? make(terms, SymbolId::Character, character_with(args[0].integer())) : Term();
  }
  if (!is_text(args[0])) return {};
  if (args.size() == 1) return of_one_text(terms, builtin, args[0]);
  if (builtin == Builtin::Substring || builtin == Builtin::Prefix || builtin == Builtin::CharAt)
    return part_of(terms, builtin, args);
  if (!is_text(args[1])) return {};
  return args.size() == 2 ? of_two_texts(terms, builtin, args[0].bytes(), args[1].bytes()) : find(terms, builtin, args);
}

}  // namespace doppio
