// The terms of proofs. Invariant: two terms have one id exactly when they are equal modulo associativity,
// commutativity and identity. Ids are given in order of arrival, so their order is reproducible.
#pragma once

#include <array>

#include "logic/limit.h"
#include "term/signature.h"

namespace doppio::logic {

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
  bool has_elements = false;
  SortId sort = SortId::Universal;
  SymbolId symbol{};
  std::uint32_t size = 1;
  std::uint64_t parts = 0;  // A Bloom filter of its subterms, itself included.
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

// `goal` holds for all values of the unknowns for which the hypotheses do. The variables of each hypothesis are
// quantified within it.
struct Sequent {
  Ids hypotheses;
  Id goal;
};

// Of `if`, only the first argument is one.
constexpr bool takes_formulas(Builtin builtin) { return builtin >= Builtin::And && builtin <= Builtin::If; }

class TermPool {
 public:
  // `_=_` stays an ordinary predicate between the `coarse` sorts, where it may hold of different values.
  TermPool(const Signature& signature, std::vector<SortId> coarse);

  const Node& operator[](Id id) const { return (*pages_[index_of(id) / kPageSize])[index_of(id) % kPageSize]; }
  [[nodiscard]] bool has(Id id) const { return id != Id::None && index_of(id) < count_; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const SortOrder& sorts() const { return signature_.sorts(); }
  [[nodiscard]] const Symbol& head(Id id) const { return signature_.symbol((*this)[id].symbol); }
  // The laws modulo which terms are kept. Floats obey none, whatever their operators declare.
  [[nodiscard]] bool is_assoc(SymbolId symbol) const;
  [[nodiscard]] bool is_comm(SymbolId symbol) const;
  [[nodiscard]] bool is_coarse(SortId sort) const { return contains(coarse_, sort); }
  [[nodiscard]] Builtin builtin(Id id) const;
  // Whether its value is true or false. A sort above `Bool` has others.
  [[nodiscard]] bool is_boolean(Id id) const;
  [[nodiscard]] bool has_head(Id id, SymbolId symbol) const;
  [[nodiscard]] bool occurs(Id part, Id whole) const;
  // None for `true`.
  [[nodiscard]] Ids conjuncts(Id formula) const;
  // Appends the subterms that pass `test` and that `found` lacks, inner ones first.
  void collect(Id term, FunctionRef<bool(Id)> test, std::vector<Id>& found) const;
  [[nodiscard]] std::vector<Id> leaves(Id term, Shape shape) const;

  // `variables` says what the variables of `expr` become.
  Id intern(const Expr& expr, Shape variables);
  [[nodiscard]] Expr to_expr(Id id) const;

  Id leaf(Shape shape, const Expr& expr);
  Id leaf(Shape shape, std::string_view name, SortId sort);
  Id integer(std::int64_t value);
  Id apply(SymbolId symbol, Ids args);
  Id make(Shape shape, Ids args);
  // That `term` is true.
  Id holds(Id term) { return same(term, Id::True); }
  Id negate(Id formula);
  Id same(Id a, Id b);
  Id implies(Id premise, Id conclusion) { return make(Shape::Or, {negate(premise), conclusion}); }
  // Like `make`, but for what the truth values among `args`, and arguments that are the same, settle.
  Id fold(Shape shape, Ids args);
  Id all(Ids formulas) { return fold(Shape::And, std::move(formulas)); }
  Id any(Ids formulas) { return fold(Shape::Or, std::move(formulas)); }
  Id with_args(Id term, Ids args);
  Id replace(Id term, const Replacements& replacements);
  // Turns each leaf of one shape into its namesake of another.
  Id reshape(Id term, Shape from, Shape to);
  // None if `symbol` has no identity.
  Id identity(SymbolId symbol);
  // The arguments of `term` as a collection under `symbol`: none for the identity, itself if it has another head.
  Ids elements(SymbolId symbol, Id term);

  static Id truth(bool value) { return value ? Id::True : Id::False; }

  // Each term that is built, looked up or matched counts one, which measures all work on terms alike on every machine.
  // Past the limit, building a term throws `GiveUp`.
  struct Work {
    std::uint64_t spent = 0;
    std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
  };
  Work work;
  // Lowers the limit until the end of the scope.
  [[nodiscard]] ScopedValue<std::uint64_t> allow(std::uint64_t more) {
    return {work.limit, more < work.limit - std::min(work.limit, work.spent) ? work.spent + more : work.limit};
  }

 private:
  // A table with open addressing, which is never more than half full.
  struct Slot {
    std::uint32_t hash = 0;
    Id id = Id::None;
  };
  static constexpr std::size_t kPageSize = 256;
  Id store(Node node);
  Id add(Shape shape, SymbolId symbol, Ids& args, const Expr& leaf);
  Slot& slot_for(std::uint32_t hash, FunctionRef<bool(const Node&)> is_it);
  Id fold_junction(Shape shape, const Ids& args);
  [[nodiscard]] bool has_laws(SymbolId symbol) const;
  Id intern_application(const Expr& expr, Ids args);
  [[nodiscard]] SortId sort_of(SymbolId symbol, const Ids& args) const;
  [[nodiscard]] Expr joined(Builtin connective, const Exprs& parts) const;

  const Signature& signature_;
  std::vector<SortId> coarse_;
  SortId bool_;
  std::vector<std::unique_ptr<std::array<Node, kPageSize>>> pages_;  // A node never moves.
  std::size_t count_ = 0;
  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  HashMap<SymbolId, Id> identities_;
};

}  // namespace doppio::logic
