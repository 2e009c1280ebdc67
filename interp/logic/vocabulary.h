// What each operator of a module is, judged by where it is declared and how equations use it, never by its name.
// It fails closed: an operator that may stand in a normal form as data builds values, with `{constr}` or without.
#pragma once

#include "module/module.h"

namespace doppio::logic {

enum class OpRole : std::uint8_t {
  Builtin,      // At the prelude's ranks it has the prelude's meaning. Equations define it at any others.
  Constructor,  // Patterns take it apart. Equations may identify the terms that it builds.
  Defined,      // By its equations, in their order. Where none applies, the call is undefined.
  Unknown,      // Each model chooses it: a loose operator, or a constant of an `open` block.
};

class Vocabulary {
 public:
  explicit Vocabulary(const Module& module);

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const SortOrder& sorts() const { return signature_.sorts(); }
  // All but the literals and the connectives that every signature has.
  [[nodiscard]] const std::vector<SymbolId>& symbols() const { return declared_; }

  [[nodiscard]] OpRole role(SymbolId symbol) const { return facts(symbol).role; }
  [[nodiscard]] bool is_constructor(SymbolId symbol) const { return role(symbol) == OpRole::Constructor; }
  // A constructor that equations rewrite, as `ceq act(S) = S if ...` and `eq E E = E` do.
  [[nodiscard]] bool is_reducible(SymbolId symbol) const {
    return is_constructor(symbol) && facts(symbol).is_rewritten;
  }
  // Whether a model may choose what no equation says about it.
  [[nodiscard]] bool is_loose(SymbolId symbol) const;
  // An unknown operator into a sort whose values are listed, which its module does not promise to protect. It may name
  // one of those values or add another, so a split has a case for it.
  [[nodiscard]] bool is_addition(SymbolId symbol) const { return facts(symbol).is_addition; }
  // Whether it is a constant that some definition tells apart from others, as `init` is.
  [[nodiscard]] bool is_named_in_pattern(SymbolId symbol) const { return facts(symbol).is_taken_apart; }

  [[nodiscard]] bool is_builtin(SortId sort) const { return sorts().sort(sort)->role != SortRole::None; }
  // Whether different constructor terms of the sort are different values, unless an equation rewrites them.
  [[nodiscard]] bool is_tight(SortId sort) const { return tight_[index_of(sort)]; }
  [[nodiscard]] const Module& owner(const Operator* op) const { return *operator_owners_.at(op); }
  [[nodiscard]] bool is_from_prelude(const Rank& rank) const { return owner(rank.op).from_prelude; }

  // Whether it says something about a constant of an `open` block, and is not that constant's one definition.
  [[nodiscard]] bool is_assumption(const Axiom& axiom) const;

  // The operators with equations and without `{constr}` that are used like constructors. They are such if their
  // equations leave calls over, which takes the other constructors to find out.
  [[nodiscard]] const std::vector<SymbolId>& suspects() const { return suspects_; }
  void convict(SymbolId suspect);

 private:
  struct Facts {
    OpRole role = OpRole::Builtin;
    bool is_rewritten = false;    // An equation that is no assumption has it on top.
    bool is_taken_apart = false;  // It is inside a left side, or on top of that of a rule.
    bool is_observed = false;     // The same, by an operator into another kind.
    bool is_nested = false;       // It is inside one of its own left sides.
    bool is_listed = false;       // An operator of its own module has it in a pattern.
    bool has_catch_all = false;
    bool is_identity = false;
    bool is_addition = false;
  };
  [[nodiscard]] const Facts& facts(SymbolId symbol) const { return facts_[index_of(symbol)]; }
  [[nodiscard]] const Module* owner(SortId sort) const;
  [[nodiscard]] bool is_definition_of_constant(const Axiom& axiom) const;
  [[nodiscard]] bool is_algebraic(SymbolId symbol) const;
  [[nodiscard]] bool is_pattern(const Expr& lhs) const;
  void note_left_side(const Axiom& axiom);
  void classify(SymbolId symbol, const HashSet<SortId>& marked_kinds);
  void loosen_identified_kinds();

  const Module& module_;
  const Signature& signature_;
  std::vector<SymbolId> declared_;
  std::vector<Facts> facts_;
  std::vector<bool> tight_;
  std::vector<SymbolId> suspects_;
  HashMap<const Operator*, const Module*> operator_owners_;
  HashMap<const Sort*, const Module*> sort_owners_;
};

}  // namespace doppio::logic
