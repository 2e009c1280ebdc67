// Solves formulas by binding their unknowns: unification of constructor terms, and narrowing with the equations of
// operators that are not recursive. What it cannot solve is kept as a constraint until more is known of its unknowns.
//
// It works in the free model and ignores the order of equations, so a solution is a guess that has to be run.
#pragma once

#include "solve/normaliser.h"

namespace doppio::solve {

// A formula about the state, with a tag that says at which moment.
struct Observed {
  Id formula;
  std::uint8_t moment = 0;
  friend bool operator==(const Observed&, const Observed&) = default;
};

struct Solution {
  std::vector<Observed> facts{};  // Literals, each about one observation.
  Ids constraints{};              // They do not mention the state.
  Replacements bindings{};        // No bound unknown occurs anywhere else.
  std::uint32_t unknowns = 0;     // The next index for `Narrowing::unknown`.
};

class Narrowing {
 public:
  // `state` is an unknown that is never bound, nor put into a binding. `observers` are what can be asked of it.
  Narrowing(Normaliser& concrete, Id state, std::vector<SymbolId> observers);

  // The ways to extend `known` so that all of `goals` hold, up to a bound on their number. `excluded` is a literal that
  // no solution may rest on.
  std::vector<Solution> solve(Solution known, std::vector<Observed> goals, Id excluded = Id::None);

  Id unknown(SortId sort, std::uint32_t index);
  // Nothing, unless `unknown` made it.
  [[nodiscard]] std::optional<std::uint32_t> index(Id unknown) const;
  [[nodiscard]] bool has_state(Id term) const { return state_ != Id::None && terms_.occurs(state_, term); }
  [[nodiscard]] std::vector<Id> observations(Id term) const;
  // The normal form of `formula` where the `literals` hold.
  Id given(std::span<const Id> literals, Id formula);

 private:
  struct Branch {
    Solution solution;
    std::vector<Observed> pending;
    std::vector<Observed> choices;  // They wait until nothing else can be done.
    Id excluded;
  };

  void extend(Branch branch, std::vector<Solution>& found);
  bool simplify(Branch& branch, Observed goal);
  bool equate(Branch& branch, Observed goal);
  bool add_fact(Branch& branch, Observed fact);
  void bind(Branch& branch, Id unknown, Id value);
  std::vector<Id> alternatives(Id formula, std::uint32_t& unknowns);
  Id first(Id term, FunctionRef<bool(Id)> test) const;
  Id call_to_narrow(Id literal) const;
  Id distribute(Id atom);

  Normaliser& normaliser_;
  TermPool& terms_;
  const Values& values_;
  Id state_;
  std::vector<SymbolId> observers_;
  HashMap<std::pair<SortId, std::uint32_t>, Id> unknowns_;
  HashMap<Id, std::uint32_t> indices_;
};

// The literal without its `not`.
Id atom_of(const TermPool& terms, Id literal);

}  // namespace doppio::solve
