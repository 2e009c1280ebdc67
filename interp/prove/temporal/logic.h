// Builds the Boolean terms of verification conditions.
#pragma once

#include "explore/temporal/formula.h"
#include "module/module.h"

namespace doppio::temporal {

// A number that is `plus - minus`. There may be no subtraction to write it with.
struct RankTerm {
  Expr plus;
  Expr minus{};
};
// Compared lexicographically. Empty where a state has no rank.
using RankTuple = std::vector<RankTerm>;
RankTuple substitute(RankTuple rank, const Substitution& substitution);
using doppio::substitute;

class Logic {
 public:
  // Throws an `Error` if the module lacks BOOL.
  explicit Logic(const Module& module);

  [[nodiscard]] Expr truth(bool value) const { return apply(value ? Builtin::True : Builtin::False, {}); }
  [[nodiscard]] Expr negated(const Expr& term) const;
  [[nodiscard]] Expr all(const Exprs& parts) const;
  [[nodiscard]] Expr any(const Exprs& parts) const;
  [[nodiscard]] Expr same(const Expr& a, const Expr& b) const { return apply(Builtin::Identical, {a, b}); }
  // A formula with no temporal operator and no quantifier, as one term.
  [[nodiscard]] Expr as_term(const Formulas& formulas, FormulaId formula) const;
  // A linear formula of `from`, made again in `to` with each largest such part as one assertion.
  FormulaId with_whole_assertions(const Formulas& from, FormulaId formula, Formulas& to) const;

  // Whether the term is a built-in integer, and can be compared.
  [[nodiscard]] bool is_number(const Expr& term) const;
  // That `later` is below `earlier` in a well-founded order; or, unless `strictly`, not above it.
  [[nodiscard]] Expr descends(std::span<const RankTerm> earlier, std::span<const RankTerm> later, bool strictly) const;

 private:
  [[nodiscard]] Expr apply(Builtin builtin, Exprs args) const {
    return Expr::application(module_.signature().builtin_operator(builtin), std::move(args));
  }
  [[nodiscard]] Expr sum(const Expr& a, const Expr& b) const { return b ? apply(Builtin::Add, {a, b}) : a; }

  const Module& module_;
};

}  // namespace doppio::temporal
