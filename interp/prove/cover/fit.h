// Why a pattern does not match a term yet: either it never can, or a variable of the term has to be split first.
// This only steers the search for gaps. That a term is covered is shown by the kernel.
#pragma once

#include "prove/cover/generators.h"
#include "prove/cover/pattern.h"

namespace doppio {

struct Split {
  Expr variable;
  Expr other{};  // If set, the split is into "equal to it" and "different"; otherwise into the cases of the sort.
  Generators::End end = Generators::End::Front;
  bool grows = false;  // It makes a collection longer than the pattern's, which could go on for ever.
};

class Fit {
 public:
  Fit(Generators& generators, const ValuePattern& subject)
      : generators_(generators), signature_(generators.module().signature()), subject_(subject) {}

  // False if no instance of `term`, a part of the subject, is an instance of `pattern`, which is linear.
  bool may_match(const Expr& term, const Expr& pattern);
  // False if two parts of the subject are never equal.
  bool may_equal(const Expr& a, const Expr& b);

  std::vector<Split> splits;  // What would tell more, after an answer of true.

 private:
  struct Parts {
    Exprs all;
    Exprs elements;
    Exprs rests;
  };
  [[nodiscard]] Parts parts_of(SymbolId symbol, const Expr& expr) const;
  [[nodiscard]] bool overlap(SortId a, SortId b) const;
  bool attempt(FunctionRef<bool()> test);
  bool may_have_sort(const Expr& term, SortId sort);
  bool may_become(const Expr& variable, const Expr& term);
  bool may_match_arguments(const Expr& term, const Expr& pattern);
  bool may_match_collection(SymbolId symbol, const Expr& term, const Expr& pattern);
  bool may_match_ends(Parts& term, Parts& pattern);

  Generators& generators_;
  const Signature& signature_;
  const ValuePattern& subject_;
};

}  // namespace doppio
