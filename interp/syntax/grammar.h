// The operators of a signature as productions, indexed by token. Productions come and go in stack order.
#pragma once

#include "term/signature.h"

namespace doppio {

struct Production {
  const Operator* op;
  SymbolId symbol;
  Form form;  // With the parentheses and commas of a prefix operator written out.
  int precedence;
  int left_limit;   // The highest precedence that an argument on the left edge may have.
  int right_limit;  // Likewise on the right edge.

  // The token by which it is found: the first, or the second after a leading place. Empty for juxtaposition.
  [[nodiscard]] Name key() const { return form[0].empty() && form.size() > 1 ? form[1] : form[0]; }
};

class Grammar {
 public:
  struct TokenUses {
    SmallVector<const Production*, 1> starts;     // Productions that begin with the token.
    SmallVector<const Production*, 1> continues;  // Those that have it just after a leading place.
    int count = 0;                                // Its occurrences in all forms.
  };

  // Gives `op` a production, unless its symbol has one under that name.
  void add(const Signature& signature, const Operator* op);
  [[nodiscard]] std::size_t mark() const { return productions_.size(); }
  void rollback(std::size_t mark);

  // Null for a token that no operator has.
  [[nodiscard]] const TokenUses* uses(Name token) const;
  // Productions that begin with two places.
  [[nodiscard]] std::span<const Production* const> juxtapositions() const { return juxtapositions_; }
  [[nodiscard]] std::vector<std::string_view> words() const;

 private:
  std::vector<std::unique_ptr<Production>> productions_;
  HashMap<Name, TokenUses> uses_;
  std::vector<const Production*> juxtapositions_;
};

int precedence_of(const Symbol& symbol, const Operator& op);

}  // namespace doppio
