#include "rewrite/text_builtins.h"

#include "support/unicode.h"
#include "term/text.h"

namespace doppio {
namespace {

bool is_text(Term term) { return term.symbol() >= SymbolId::Character && term.symbol() <= SymbolId::Qid; }

// The end counts as a position.
std::optional<std::size_t> position_in(Term string, Term number) {
  const bool within = number.is_small() && number.integer() >= 0 && number.as_index() <= count_characters(string);
  return within ? std::optional(number.as_index()) : std::nullopt;
}

bool is_alphanumeric(char32_t character) {
  return has_class(character, CharacterClass::Letter) || has_class(character, CharacterClass::Digit);
}

std::string with_case(Builtin builtin, std::string_view text) {
  std::string changed;
  for (bool starts_word = true; !text.empty();) {
    budget::poll();
    const char32_t character = take_character(text).value();
    const bool upper = builtin == Builtin::Upcase || (builtin == Builtin::Capitalize && starts_word);
    changed += utf8_of(upper ? upper_case(character) : lower_case(character));
    starts_word = builtin == Builtin::Capitalize && !is_alphanumeric(character);
  }
  return changed;
}

Term of_character(Terms& terms, Builtin builtin, std::string_view bytes) {
  const char32_t character = take_character(bytes).value();
  const auto is = [&](CharacterClass wanted) { return has_class(character, wanted); };
  switch (builtin) {
    case Builtin::CharCode: return Term::index(character);
    case Builtin::IsGraphic: return terms.boolean(!is(CharacterClass::Control));
    case Builtin::IsAlpha: return terms.boolean(is(CharacterClass::Letter));
    case Builtin::IsUpper: return terms.boolean(is(CharacterClass::Upper));
    case Builtin::IsLower: return terms.boolean(is(CharacterClass::Lower));
    case Builtin::HasCase: return terms.boolean(is(CharacterClass::Upper) || is(CharacterClass::Lower));
    case Builtin::IsDigit: return terms.boolean(is(CharacterClass::Digit));
    default: return terms.boolean(is_alphanumeric(character));
  }
}

Term of_one_text(Terms& terms, Builtin builtin, Term text) {
  switch (builtin) {
    case Builtin::Length: return Term::index(count_characters(text));
    case Builtin::ToString: return make_text(terms, SymbolId::String, bytes_of_text(text));
    case Builtin::ToQid: return make_text(terms, SymbolId::Qid, "'" + bytes_of_text(text));
    case Builtin::Upcase:
    case Builtin::Downcase:
    case Builtin::Capitalize: return make_text(terms, text.symbol(), with_case(builtin, bytes_of_text(text)));
    default: return text.symbol() == SymbolId::Character ? of_character(terms, builtin, text.bytes()) : Term();
  }
}

Term of_two_texts(Terms& terms, Builtin builtin, Term a, Term b) {
  switch (builtin) {
    case Builtin::TextEqual: return terms.boolean(terms.equal(a, b));
    case Builtin::TextLess: return terms.boolean(compare_texts(a, b) < 0);
    case Builtin::TextLessEqual: return terms.boolean(compare_texts(a, b) <= 0);
    case Builtin::TextGreater: return terms.boolean(compare_texts(a, b) > 0);
    case Builtin::TextGreaterEqual: return terms.boolean(compare_texts(a, b) >= 0);
    default:
      return a.symbol() == SymbolId::String && b.symbol() == SymbolId::String ? concatenate_strings(terms, a, b)
                                                                              : Term();
  }
}

Term part_of(Terms& terms, Builtin builtin, std::span<const Term> args) {
  const Term string = args[0];
  const std::optional<std::size_t> begin = position_in(string, args[1]);
  if (!begin) return {};
  if (builtin == Builtin::Prefix) return substring(terms, string, 0, *begin);
  if (builtin == Builtin::CharAt)
    return *begin < count_characters(string) ? make_text(terms, SymbolId::Character, character_at(string, *begin))
                                             : Term();
  const std::optional<std::size_t> end = args.size() == 3 ? position_in(string, args[2]) : count_characters(string);
  return end && *end >= *begin ? substring(terms, string, *begin, *end) : Term();
}

Term find(Terms& terms, Builtin builtin, std::span<const Term> args) {
  const std::optional<std::size_t> from = position_in(args[1], args[2]);
  if (!from || args[0].symbol() != SymbolId::Character) return {};
  if (const auto found = find_character(args[1], args[0].bytes(), *from, builtin == Builtin::FindLast))
    return Term::index(*found);
  return terms.constant(terms.signature().symbol_of(terms.signature().builtin_operator(Builtin::NotFound)));
}

}  // namespace

Term compute_text(Terms& terms, Builtin builtin, std::span<const Term> args) {
  if (builtin == Builtin::CodeChar) {
    if (!args[0].is_small() || !is_code_point(args[0].integer())) return {};
    return make_text(terms, SymbolId::Character, utf8_of(static_cast<char32_t>(args[0].integer())));
  }
  if (!is_text(args[0])) return {};
  if (args.size() == 1) return of_one_text(terms, builtin, args[0]);
  if (builtin == Builtin::Substring || builtin == Builtin::Prefix || builtin == Builtin::CharAt)
    return part_of(terms, builtin, args);
  if (!is_text(args[1])) return {};
  return args.size() == 2 ? of_two_texts(terms, builtin, args[0], args[1]) : find(terms, builtin, args);
}

}  // namespace doppio
