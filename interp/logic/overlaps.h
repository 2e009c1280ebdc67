// Where a definition does not simply hold: an earlier one may take the call, an equation of a constructor may change an
// argument first, or it may match in several ways. It holds where its rivals do not apply, and also where one does if
// the two agree on all their critical pairs (Knuth and Bendix, 1970; Peterson and Stickel, 1981, for the extensions).
#pragma once

#include "logic/lookup.h"

namespace doppio::logic {

// `peak` is rewritten to `left` and to `right` where `condition` holds. All are terms with unknowns.
struct CriticalPair {
  Id peak;
  Id left;
  Id right;
  Id condition;
};

struct Overlap {
  enum class Kind : std::uint8_t {
    Earlier,   // `rival` comes first.
    Inner,     // `rival` may rewrite `part` of the left side.
    Self,      // It matches in two ways.
    Identity,  // The identity law of its operator applies too.
    Builtin,   // The arguments may fit a declaration of the prelude's, or a lower one with other attributes.
  };
  Kind kind;
  const Equation* equation;
  const Equation* rival = nullptr;
  Id part = Id::None;
  std::vector<CriticalPair> pairs{};  // Of `equation` on the left, and without those that are plainly joinable.
  bool is_complete = true;            // Whether `pairs` are all.
  // Without agreement the operator is no function on values modulo its attributes, so order cannot settle the matter.
  bool is_law = false;
  bool is_exception = false;  // `equation` is a catch-all, which is meant to yield.
  bool is_shadowed = false;   // `equation` is ground, or `rival` takes all its calls: it cannot be meant to yield.
};
using OverlapList = std::vector<const Overlap*>;

class Overlaps {
 public:
  explicit Overlaps(const Equations& equations)
      : equations_(equations), values_(equations.values()), terms_(values_.terms()) {}

  [[nodiscard]] const OverlapList& of(const Equation& definition) const;
  [[nodiscard]] OverlapList of(SymbolId symbol) const;

  // Whether a proof may go without this law, since its operator is then read as a look-up or a projection.
  [[nodiscard]] bool is_optional(const Overlap& overlap) const;

  // What has to hold for the instance of `equation` to be true. `is_excused` says which overlaps are known to agree.
  [[nodiscard]] Id guard(const Equation& equation, const Replacements& instance,
                         FunctionRef<bool(const Overlap&)> is_excused) const;

  // A formula, on the unknowns that are named like its variables, that is true whenever rewriting comes to try it.
  [[nodiscard]] Id its_turn(const Equation& definition) const;

  // That `pair` is joinable. It is one step of an induction on rewriting that shows all of `together` to agree, so it
  // may use the definitions of the operator on the calls that its two sides lead to (Newman's lemma).
  [[nodiscard]] Sequent obligation(const Overlap& overlap, const CriticalPair& pair, const OverlapList& together) const;
  [[nodiscard]] const std::optional<Lookup>& lookup(SymbolId symbol) const;

 private:
  struct Extension {
    Id lhs;
    Id rhs;
    bool on_left;
    bool on_right;
  };
  struct Unfolding {
    Id call;
    Id result;
    Id guard;
  };

  void add_lookup_guard(const Lookup& lookup, const Equation& equation, const Replacements& instance, Ids& parts) const;
  void find(const Equation& definition, OverlapList& found) const;
  [[nodiscard]] std::vector<Extension> extensions(const Equation& equation, std::string_view mark) const;
  void add_pairs_at_top(Overlap& overlap) const;
  void add_inner_pairs(Overlap& overlap) const;
  void add_identity_pairs(Overlap& overlap) const;
  void add_pairs(Overlap& overlap, Id a, Id b, const CriticalPair& general) const;
  void add_pair(Overlap& overlap, const CriticalPair& pair) const;
  [[nodiscard]] Id escapes_builtin(Id call) const;
  [[nodiscard]] bool subsumes(const Equation& general, const Equation& special) const;
  [[nodiscard]] std::vector<Unfolding> unfoldings(Id term, SymbolId symbol, const OverlapList& together,
                                                  std::size_t most) const;

  const Equations& equations_;
  const Values& values_;
  TermPool& terms_;
  mutable std::deque<Overlap> store_;
  mutable std::unordered_map<SymbolId, std::optional<Lookup>> lookups_;
  mutable std::unordered_map<const Equation*, OverlapList> lists_;
};

}  // namespace doppio::logic
