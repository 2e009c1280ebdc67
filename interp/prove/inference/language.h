// What an inferred lemma may say. It is a clause over the literals of a scope: some quantified indices or some items of
// a multiset, with the observers or components of the state, and the module's own functions and predicates on these.
#pragma once

#include <map>

#include "prove/finite/bits.h"
#include "prove/invariant/obligations.h"

namespace doppio::solve::infer {

// The literals of a scope that are not true, in one state and for one choice of its indices and items. Each atom has
// two in a row: itself and its negation.
using Row = finite::Bits<16>;
using LiteralId = std::uint16_t;
using Clause = SmallVector<LiteralId, 8>;

constexpr std::size_t kMostVariablesOfAtom = 5;

struct Scope {
  Ids indices{};            // Variables; those of one sort stand together.
  Id multiset = Id::None;   // A component of the state.
  Ids items{};              // Patterns, for different members of that.
  std::vector<Id> atoms{};  // The simplest first.

  [[nodiscard]] std::size_t weight() const { return indices.size() + items.size(); }
  [[nodiscard]] Id formula(TermPool& terms, const Clause& clause) const;
};

// Other values for the indices of a scope only permute such values.
bool is_ascending(const TermPool& terms, const Replacements& indices);
// Gives the variables of an item the parts of a member, if it has that form.
bool bind_item(const TermPool& terms, Id item, Id member, Replacements& binding);

// A sum that no step changes: of integer components, and of a number for each member of a multiset.
struct Balance {
  struct Term {
    Id multiset;  // None for a component, or for the constant.
    Id item;      // The pattern of the members that count.
    Id quantity;  // A number, in terms of the component or of the pattern.
    std::int64_t factor = 0;
  };
  std::vector<Term> terms;  // They add up to zero.
};

struct Lemma {
  // For all its indices and items. Of a goal it is the body, and of a balance None.
  Id formula;
  const Scope* scope = nullptr;  // Null unless it is a clause.
  Clause clause{};
  Balance balance{};
};

// How rich the lemmas may be.
struct Stage {
  std::size_t indices;
  std::size_t items;
  std::size_t width;
  enum class Terms : std::uint8_t {
    Plain,     // With functions of one argument.
    Compound,  // With all functions, successors and sums.
  } terms = Terms::Plain;
  // Whether it has no more indices of a sort than a goal, an action or an observer has arguments of it.
  bool is_frugal = false;
};

class Language {
 public:
  explicit Language(Obligations& obligations);

  // The state variable; or the one constructor of states, on a variable for each component.
  [[nodiscard]] Id state() const { return state_; }
  [[nodiscard]] const Ids& components() const { return components_; }
  // The patterns of the members of a component; none unless it is a multiset. There are two copies, on different
  // variables.
  [[nodiscard]] const Ids& items(Id component, std::size_t copy = 0) const;
  // The operator that builds such a component.
  [[nodiscard]] SymbolId join(Id multiset) const { return multisets_.at(multiset).join; }

  [[nodiscard]] std::vector<Stage> stages() const;
  // Those of that weight. They last as long as the language.
  std::vector<const Scope*> scopes(const Stage& stage, std::size_t weight);
  // A variable that no lemma has yet.
  Id variable(SortId sort);

 private:
  struct Multiset {
    SymbolId join;
    std::array<Ids, 2> items;
  };
  void choose_state();
  void read_multiset(Id component);
  void choose_operators();
  void choose_indices();
  void collect_constants();
  const Scope* scope_of(Scope scope, Stage::Terms level);
  void for_each_call(SymbolId symbol, const std::vector<Id>& pool, FunctionRef<void(Id)> visit);
  std::vector<Id> constants_of(SortId sort, bool all);
  std::vector<Id> basic_terms(const Scope& scope);
  void add_atoms(Scope& scope, Stage::Terms level);

  Obligations& obligations_;
  Prover& prover_;
  TermPool& terms_;
  Normaliser normaliser_;
  Id state_;
  Ids components_;
  std::map<Id, Multiset> multisets_;
  std::vector<SymbolId> functions_;
  std::vector<SymbolId> predicates_;
  std::vector<SymbolId> sums_;
  std::vector<Ids> indices_;  // For each sort.
  std::vector<std::size_t> usual_counts_;
  std::vector<Id> mentioned_;
  std::vector<SortId> compared_;  // By the equations of an observational system.
  Exprs written_;                 // The variables of the module.
  std::vector<std::string> names_{"S"};
  std::map<std::tuple<Ids, Ids, Stage::Terms>, Scope> scopes_;
};

}  // namespace doppio::solve::infer
