// An operator as its module declares it. Its identity is its address; a `Signature` groups overloads into symbols.
#pragma once

#include <optional>
#include <vector>

#include "term/builtin.h"
#include "term/expr.h"
#include "term/sort.h"

namespace doppio {

constexpr std::size_t kMaxArity = 250;
constexpr int kMaxPrecedence = 127;

enum class Grouping : std::uint8_t { None, Left, Right };
enum class IdentityUse : std::uint8_t { None, Rewriting, Matching };  // no attribute, `idr:`, `id:`

struct Attributes {
  bool assoc = false;
  bool comm = false;
  bool idem = false;
  bool constr = false;
  bool memo = false;
  bool behavioural = false;  // Declared with `bop`.
  bool coherent = false;
  IdentityUse identity_use = IdentityUse::None;
  Grouping grouping = Grouping::None;
  Builtin builtin = Builtin::None;
  std::optional<int> precedence;
  std::optional<std::vector<int>> strategy;
};

// The tokens of an operator's name; an empty `Name` is a place for an argument.
using Form = std::vector<Name>;

struct Operator {
  Name name;  // The form without spaces where none is needed: `_+_`, `f`, `if_then_else_fi`.
  Form form;
  std::vector<const Sort*> arguments;
  const Sort* result = nullptr;
  Attributes attributes;
  Expr identity;
  Name module;
  Span span;
  bool scratch = false;  // Declared in an `open` block or by a proof: it stands for an arbitrary value.

  [[nodiscard]] std::size_t arity() const { return arguments.size(); }
  [[nodiscard]] bool is_mixfix() const { return contains(form, Name()); }
  [[nodiscard]] Builtin builtin() const { return attributes.builtin; }
  void set_form(Form tokens);
  [[nodiscard]] int default_precedence() const;
};

Name name_of_form(const Form& form);

inline bool has_builtin_head(const Expr& expr, Builtin builtin) {
  return expr.is_application() && expr.op()->builtin() == builtin;
}

}  // namespace doppio
