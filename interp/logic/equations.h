// The equations of a module, told apart by their form into definitions and other axioms.
//
// A definition has patterns for arguments, and holds where no earlier one applies (see overlaps.h). Any other equation
// holds as it stands, on a side condition: that it follows from the definitions, or else, if it speaks of something
// that a model chooses, that some model satisfies it.
#pragma once

#include <deque>

#include "logic/values.h"

namespace doppio::logic {

enum class Standing : std::uint8_t {
  Definition,
  Prelude,      // A law of a built-in operator.
  Consequence,  // It has to follow from the definitions.
  Hypothesis,   // It narrows the models down.
  Comparison,   // It says what `_=_` makes of a call that may be undefined (see comparisons.h).
};

struct Equation {
  const Axiom* written;
  // The same, with a variable and a condition for each constant in its left side that may be any of a sort's values.
  Axiom axiom;
  Standing standing = Standing::Definition;
  std::uint32_t index = 0;  // In `Equations::all`.
  Id lhs = Id::None;
  Id rhs = Id::None;
  Id condition = Id::True;
  Id exclusion = Id::True;  // That no variable stands for an identity where rewriting would not let it.
  Ids variables{};
  // The parts `P := T` of the condition, as P and T, which give values to further variables.
  Replacements matches{};
  bool is_law = false;  // It is the attribute `idem`.

  [[nodiscard]] bool is_ground() const { return variables.empty(); }
};
using EquationList = std::vector<const Equation*>;

// Also for a transition rule.
Equation read_equation(const Values& values, const Axiom& axiom);
// For `Equation::exclusion`.
Id exclusion_of(const Values& values, const Axiom& axiom, Id lhs);

class Equations {
 public:
  explicit Equations(const Values& values);

  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] const std::deque<Equation>& all() const { return all_; }
  // In the order of trial; for a built-in operator, with the prelude's.
  [[nodiscard]] const EquationList& definitions(SymbolId symbol) const { return definitions_[index_of(symbol)]; }
  // The consequences and hypotheses, in the order in which they were written.
  [[nodiscard]] const EquationList& axioms() const { return axioms_; }
  [[nodiscard]] const EquationList& comparisons() const { return comparisons_; }
  // The module in which it is written; null for an attribute.
  [[nodiscard]] const Module* owner(const Equation& equation) const;
  // Whether an equation gives `_=_` a value on the sort for any two arguments at all.
  [[nodiscard]] bool has_catch_all_equality(SortId sort) const;
  // The symbols that evaluating `terms` may come to, in the order of discovery.
  [[nodiscard]] std::vector<SymbolId> reach(std::span<const Id> terms) const;

  // True for all values of its variables, unless it is a definition.
  [[nodiscard]] Id formula(const Equation& equation) const;
  // A formula that is true wherever `definition` matches the value of `call` and its condition holds.
  [[nodiscard]] Id may_apply(const Equation& definition, Id call) const;
  // A formula that is true only where it does, given that the arguments of `call` are normal forms.
  [[nodiscard]] Id must_apply(const Equation& definition, Id call) const;
  // `may_apply` for any definition of the head of `term`.
  [[nodiscard]] Id may_reduce(Id term) const;

 private:
  [[nodiscard]] bool has_form_of_definition(const Equation& equation, SymbolId head) const;
  [[nodiscard]] bool is_catch_all_equality(const Equation& equation) const;
  [[nodiscard]] bool follows_reflexive_case(const Equation& equation) const;
  [[nodiscard]] bool is_overruled(const Equation& equation, const EquationList& siblings) const;
  [[nodiscard]] bool constrains_model(const Equation& equation) const;
  Equation& add(const Axiom& axiom);
  void read_comparisons();

  const Values& values_;
  TermPool& terms_;
  std::deque<Equation> all_;
  std::vector<EquationList> definitions_;
  EquationList axioms_;
  EquationList comparisons_;
  std::vector<SortId> catch_all_sorts_;
  HashMap<const Axiom*, const Module*> owners_;
  // Nested actions would otherwise take exponential time. It is empty until all equations have their standing.
  mutable std::optional<HashMap<Id, Id>> may_reduce_;
};

// The same equation on variables that no other has.
Equation renamed_apart(TermPool& terms, const Equation& equation);

}  // namespace doppio::logic
