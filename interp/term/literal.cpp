#include "term/literal.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "support/unicode.h"

namespace doppio {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::string_view without_minus(std::string_view text) { return text.starts_with('-') ? text.substr(1) : text; }

Expr read_number(std::string_view token) {
  const std::size_t slash = token.find('/');
  const std::string_view whole = without_minus(token.substr(0, slash));
  if (!is_digits(whole)) return {};
  if (slash == std::string_view::npos && (whole[0] != '0' || token == "0")) {
    return Expr::literal(LiteralKind::Integer, std::string(token));
  }
  if (slash != std::string_view::npos && !is_digits(token.substr(slash + 1))) return {};
  mpq_class number{std::string(token), 10};
  if (number.get_den() == 0) return {};
  number.canonicalize();
  return Expr::literal(number.get_den() == 1 ? LiteralKind::Integer : LiteralKind::Rational, number.get_str());
}

Expr read_float_token(std::string_view token) {
  std::string text(token.starts_with('+') && !token.starts_with("+-") ? token.substr(1) : token);
  if (is_digits(text)) return {};
  if (const std::size_t marker = text.find_first_of("dDfFsSlL"); marker != std::string::npos) text[marker] = 'e';
  const std::string_view digits = without_minus(text);
  if (digits.empty() || (!is_digits(digits.substr(0, 1)) && digits[0] != '.') || text.ends_with('.')) return {};
  if (text.find_first_not_of("0123456789.eE+-") != std::string::npos) return {};
  char* end = nullptr;
  errno = 0;
  const double number = std::strtod(text.c_str(), &end);
  if (*end != '\0' || (errno == ERANGE && (number == 0 || std::isinf(number)))) return {};
  return Expr::literal(LiteralKind::Float, float_value(number));
}

constexpr std::string_view kEscapeLetters = "nst";
constexpr std::string_view kEscaped = "\n \t";

// What stands between the quotes of a character literal: the character, or a backslash and then a letter of
// `kEscapeLetters`, a decimal code, or any other character for itself.
std::optional<std::string> read_character(std::string_view inside) {
  if (count_characters(inside) == 1) return std::string(inside);
  if (!inside.starts_with('\\')) return std::nullopt;
  inside.remove_prefix(1);
  if (std::int64_t code = -1; is_digits(inside)) {
    std::from_chars(inside.data(), inside.data() + inside.size(), code);
    return is_code_point(code) ? std::optional(utf8_of(static_cast<char32_t>(code))) : std::nullopt;
  }
  if (count_characters(inside) != 1) return std::nullopt;
  const std::size_t named = kEscapeLetters.find(inside);
  return std::string(named == std::string_view::npos ? inside : kEscaped.substr(named, 1));
}

std::string spell_character(std::string_view bytes) {
  if (const std::size_t named = kEscaped.find(bytes); named != std::string_view::npos)
    return fmt::format("'\\{}'", kEscapeLetters[named]);
  std::string_view rest = bytes;
  const char32_t code = take_character(rest).value();
  if (has_class(code, CharacterClass::Control)) return fmt::format("'\\{}'", static_cast<std::uint32_t>(code));
  return fmt::format("'{}'", bytes);
}

Expr read_any(std::string_view token) {
  if ((token.starts_with('"') || token.starts_with('\'')) && end_of_utf8(token) != token.size()) return {};
  if (token.size() >= 2 && token.front() == '"' && token.back() == '"') {
    std::string text;
    for (std::size_t i = 1; i + 1 < token.size(); ++i) {
      if (token[i] == '\r' && token[i + 1] == '\n') continue;
      text += token[i] == '\\' ? token[++i] : token[i];
    }
    return Expr::literal(LiteralKind::String, std::move(text));
  }
  if (token.size() >= 2 && token.front() == '\'') {
    const std::string_view inside = token.substr(1, token.size() - 2);
    if (std::optional<std::string> character = token.back() == '\'' ? read_character(inside) : std::nullopt)
      return Expr::literal(LiteralKind::Character, std::move(*character));
    return Expr::literal(LiteralKind::Qid, std::string(token));
  }
  if (token.empty() || (!contains(std::string_view("+-."), token[0]) && !is_digits(token.substr(0, 1)))) return {};
  if (Expr number = read_number(token)) return number;
  return read_float_token(token);
}

// As Lisp prints a double: `1.5d0`, `1.0d20`, `2.5d-7`.
std::string spell_float(double number) {
  const double size = std::fabs(number);
  const bool plain = size == 0 || (size >= 1e-3 && size < 1e7);
  std::array<char, 64> buffer{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string text(buffer.data(),
                         std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, format).ptr);
  const std::size_t marker = text.find('e');
  const std::string digits = text.substr(0, marker);
  const int exponent = plain ? 0 : std::stoi(text.substr(marker + 1));
  return fmt::format("{}{}d{}", digits, contains(digits, '.') ? "" : ".0", exponent);
}

}  // namespace

Expr read_literal(const Signature& signature, std::string_view token) {
  Expr literal = read_any(token);
  if (literal && signature.literal_sort(literal.literal_kind(), literal.value()) != SortId::Universal) return literal;
  return {};
}

std::string_view module_for_literal(std::string_view token) {
  const Expr literal = read_any(token);
  if (!literal) return {};
  switch (literal.literal_kind()) {
    case LiteralKind::Integer: return token[0] == '-' ? "INT" : "NAT";
    case LiteralKind::Rational: return "RAT";
    case LiteralKind::Float: return "FLOAT";
    case LiteralKind::Character: return "CHARACTER";
    case LiteralKind::String: return "STRING";
    default: return "QID";
  }
}

std::string spell_literal(const Expr& literal) {
  const std::string& value = literal.value();
  switch (literal.literal_kind()) {
    case LiteralKind::Float: return spell_float(read_float(value));
    case LiteralKind::Character: return spell_character(value);
    case LiteralKind::String: {
      std::string text = "\"";
      for (const char byte : value) {
        if (byte == '"' || byte == '\\') text += '\\';
        text += byte;
      }
      return text + '"';
    }
    default: return value;
  }
}

std::string float_value(double number) { return fmt::format("{}", number); }

double read_float(std::string_view value) { return std::strtod(std::string(value).c_str(), nullptr); }

}  // namespace doppio
