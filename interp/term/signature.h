// The sorts and operators of one flat module. Declarations of one name over the same kinds form one symbol.
// Symbols can be added and taken away in stack order, which is what makes `open` cheap.
#pragma once

#include <deque>

#include "term/operator.h"
#include "term/sort_order.h"

namespace doppio {

// The first symbols are the same in every signature. Terms are ordered by symbol first, so numbers come first,
// and the three ways to hold a Boolean formula are neighbours.
enum class SymbolId : std::uint32_t {
  Integer,
  Rational,
  Float,
  Character,
  String,
  Qid,
  Identifier,
  SortName,
  Variable,
  Nothing,  // The empty part of a collection whose operator has no identity.
  True,
  False,
  Formula,
  And,
  Xor,
  FirstDeclared,
};
constexpr std::size_t kMaxSymbols = std::size_t{1} << 20;

struct Rank {
  SmallVector<SortId> arguments;
  SortId result = SortId::Universal;
  const Operator* op = nullptr;
  std::uint64_t comparable = 0;  // The set of the symbol's ranks that are above or below this one.
};

struct Symbol {
  const Operator* op = nullptr;  // The first declaration; null for literals and for connectives that are not imported.
  std::vector<Rank> ranks;       // A declaration comes before those above it.
  Attributes attributes;         // Of all the declarations together.
  const Operator* identity_owner = nullptr;
  bool polymorphic = false;  // It has an argument of the universal sort.
  bool has_top = true;       // The last rank is above all others.
  // Some arguments fit two ranks of which neither is below the other. If no third is below both, the application has
  // no least declaration.
  bool may_be_irregular = false;
  // The result sorts on which the user has declared the conditional again. There it has the default strategy.
  std::vector<SortId> redeclared;
  // A namesake on lower sorts that has other equational attributes, such as NAT's `_+_` below a user's free `_+_`.
  // An application whose arguments fit it belongs to it.
  std::optional<SymbolId> lower;
  // For overloaded symbols: at [position * sorts + sort], the set of ranks that accept the sort there.
  std::vector<std::uint64_t> accepting;

  [[nodiscard]] std::size_t arity() const { return op ? op->arity() : 0; }
  [[nodiscard]] Builtin builtin() const { return attributes.builtin; }
  // `or` is expanded one binary node at a time, so it never forms a collection.
  [[nodiscard]] bool is_assoc() const { return attributes.assoc && builtin() != Builtin::Or; }
  [[nodiscard]] bool is_comm() const { return attributes.comm; }
  [[nodiscard]] bool matches_identity() const { return attributes.identity_use == IdentityUse::Matching && identity(); }
  [[nodiscard]] Expr identity() const { return identity_owner ? identity_owner->identity : Expr(); }
  [[nodiscard]] const Rank& top() const { return ranks.back(); }
};

class Signature {
 public:
  explicit Signature(SortOrder sorts);

  [[nodiscard]] const SortOrder& sorts() const { return sorts_; }
  [[nodiscard]] std::size_t symbol_count() const { return symbols_.size(); }
  [[nodiscard]] const Symbol& symbol(SymbolId id) const { return *symbols_[index_of(id)]; }
  [[nodiscard]] SymbolId symbol_of(const Operator* op) const;
  [[nodiscard]] SymbolId symbol_of(const Expr& expr) const;
  [[nodiscard]] bool has(const Operator* op) const { return ids_.contains(op); }
  [[nodiscard]] std::span<const SymbolId> named(Name name) const;
  // The first operator bound to `builtin`; null if the module has none.
  [[nodiscard]] const Operator* builtin_operator(Builtin builtin) const;
  // Every declaration, in the order in which they were added.
  [[nodiscard]] std::span<const Operator* const> operators() const { return operators_; }

  SymbolId add(const Operator* op);
  // Whether adding `op` would change a symbol that is already there. `rollback` cannot undo that.
  [[nodiscard]] bool would_overload(const Operator& op) const;
  struct Mark {
    std::size_t operators;
    std::size_t symbols;
  };
  [[nodiscard]] Mark mark() const { return {operators_.size(), symbols_.size()}; }
  // Does not look at the operators that it removes, which may be gone.
  void rollback(Mark mark);

  // The least declaration that accepts arguments of these sorts; null if none does. If there is no least one, it is
  // the lowest that is above all the candidates.
  [[nodiscard]] const Rank* least_rank(SymbolId id, std::span<const SortId> arguments) const;
  [[nodiscard]] bool is_irregular(SymbolId id, std::span<const SortId> arguments) const;
  // The least sort of an application, which is an error sort if no declaration fits.
  [[nodiscard]] SortId result_sort(SymbolId id, std::span<const SortId> arguments) const;
  // Whether arguments of these sorts are at least in the right kinds.
  [[nodiscard]] bool accepts_kinds(SymbolId id, std::span<const SortId> arguments) const;
  [[nodiscard]] SortId literal_sort(LiteralKind kind, std::string_view value) const;
  [[nodiscard]] SortId sort_of(const Expr& expr) const;
  [[nodiscard]] bool is_boolean(const Expr& expr) const;

 private:
  [[nodiscard]] Rank rank_of(const Operator& op) const;
  struct Family {
    std::optional<SymbolId> same;   // The symbol that the declaration belongs to.
    std::optional<SymbolId> apart;  // One that it would belong to, but for its equational attributes.
  };
  [[nodiscard]] Family family_of(const Operator& op, const Rank& rank) const;
  [[nodiscard]] bool rank_leq(const Rank& lower, const Rank& upper) const;
  void add_rank(Symbol& symbol, Rank rank);
  void find_irregularity(Symbol& symbol) const;
  [[nodiscard]] std::uint64_t fitting_ranks(const Symbol& symbol, std::span<const SortId> arguments) const;

  SortOrder sorts_;
  std::vector<std::unique_ptr<Symbol>> symbols_;
  std::vector<Name> symbol_names_;
  std::vector<const Operator*> operators_;
  HashMap<const Operator*, SymbolId> ids_;
  HashMap<Name, SmallVector<SymbolId, 2>> by_name_;
  std::array<const Operator*, index_of(Builtin::ToQid) + 1> builtins_{};
};

}  // namespace doppio
