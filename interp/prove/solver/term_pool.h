// The solver's terms. Invariant: two terms have one id exactly when they are equal modulo associativity,
// commutativity, identity and idempotence. Ids are given in order of arrival, so their order is reproducible.
#pragma once

#include <deque>

#include "term/signature.h"

namespace doppio::symbolic {

enum class Id : std::uint32_t { None, True, False };
using Ids = SmallVector<Id>;

enum class Shape : std::uint8_t {
  Truth,
  Literal,
  Variable,  // Of a pattern or a quantifier.
  Unknown,   // An arbitrary value.
  Element,   // One particular value of a loose sort, different from all others.
  Application,
  Same,  // Equality.
  If,
  Not,
  And,
  Or,
  Iff,
};

struct Node {
  Shape shape = Shape::Truth;
  bool has_variables = false;
  bool has_unknowns = false;
  std::uint8_t generation = 0;  // How many splits on constructors led to its newest unknown.
  SortId sort = SortId::Universal;
  SymbolId symbol{};
  std::uint32_t size = 1;
  Ids args{};
  Expr leaf{};

  [[nodiscard]] bool is_ground() const { return !has_variables && !has_unknowns; }
  [[nodiscard]] bool is_connective() const { return shape >= Shape::Not; }
};

struct Replacement {
  Id from;
  Id to;
};
using Replacements = SmallVector<Replacement, 8>;
Id replacement_for(const Replacements& replacements, Id from);

// A limit of the solver, as opposed to one of the user's.
struct GiveUp {
  std::string reason;
};

class TermPool {
 public:
  // `_=_` stays an ordinary predicate in the kinds where it is `coarse`, that is, may hold of different values.
  TermPool(const Signature& signature, std::vector<SortId> coarse);

  const Node& operator[](Id id) const { return nodes_[index_of(id)]; }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const SortOrder& sorts() const { return signature_.sorts(); }
  [[nodiscard]] const Symbol& head(Id id) const { return signature_.symbol((*this)[id].symbol); }
  [[nodiscard]] Builtin builtin(Id id) const;
  [[nodiscard]] bool is_boolean(Id id) const { return sorts().kind((*this)[id].sort) == sorts().kind(bool_); }
  [[nodiscard]] bool has_head(Id id, SymbolId symbol) const;
  [[nodiscard]] bool occurs(Id part, Id whole) const;
  // Appends the subterms that pass `test` and that `found` lacks, inner ones first.
  void collect(Id term, FunctionRef<bool(Id)> test, std::vector<Id>& found) const;
  [[nodiscard]] std::vector<Id> leaves(Id term, Shape shape) const;

  // `variables` says what the variables of `expr` become.
  Id intern(const Expr& expr, Shape variables);
  [[nodiscard]] Expr to_expr(Id id) const;

  Id leaf(Shape shape, const Expr& expr, std::uint8_t generation = 0);
  Id integer(std::int64_t value);
  Id apply(SymbolId symbol, Ids args);
  Id make(Shape shape, Ids args);
  Id negate(Id formula);
  Id same(Id a, Id b);
  Id implies(Id premise, Id conclusion) { return make(Shape::Or, {negate(premise), conclusion}); }
  Id with_args(Id term, Ids args);
  Id replace(Id term, const Replacements& replacements);
  // None if `symbol` has no identity.
  Id identity(SymbolId symbol);
  // The arguments of `term` as a collection under `symbol`: none for the identity, itself if it has another head.
  Ids elements(SymbolId symbol, Id term);

  static Id truth(bool value) { return value ? Id::True : Id::False; }

 private:
  Id add(Node node);
  Id intern_application(const Expr& expr, Ids args);
  [[nodiscard]] SortId sort_of(SymbolId symbol, const Ids& args) const;
  [[nodiscard]] Expr joined(Builtin connective, const Exprs& parts) const;

  const Signature& signature_;
  std::vector<SortId> coarse_;
  SortId bool_;
  std::deque<Node> nodes_;
  HashMap<std::uint64_t, Ids> by_hash_;
  HashMap<SymbolId, Id> identities_;
};

}  // namespace doppio::symbolic
