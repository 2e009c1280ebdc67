// Chooses the instances of quantified hypotheses that bear on a case.
//
// It looks first for those that are false in the least model of the case, as a hyper tableau does (Baumgartner, Furbach
// and Niemelä, 1996). A hypothesis gets its values one call at a time, and is normalised under the case in between, so
// matching is modulo the known equalities and the module's equations.
#pragma once

#include "solve/case_state.h"

namespace doppio::solve {

class Instantiator {
 public:
  enum class Reach {
    Violated,  // Those that `by_default` does not find true.
    Matched,   // All whose calls the case mentions.
    Guessed,   // Also with the terms in scope for the variables that this leaves open.
  };
  struct Instance {
    std::size_t hypothesis;
    Id residue;  // What the case leaves of it.
    Replacements values;
    std::uint8_t generation;
  };

  Instantiator(Normaliser& normaliser, const CaseState& state, Reach reach);
  // The shortest come first. None repeats a fact of the case.
  std::vector<Instance> instances(std::span<const Id> hypotheses);

 private:
  struct Known {
    Id term;
    std::uint8_t generation;
  };
  struct Partial {
    Id formula;
    Replacements values;  // In the order in which they were given; a value may have the variables of later ones.
    std::uint8_t generation;
  };

  void index_terms();
  void extend(Partial partial);
  void bind(const Partial& partial, const Replacements& values, unsigned generation);
  void match(const Partial& partial, Id pattern, std::span<const Known> subjects, unsigned cost);
  bool follow_premise(const Partial& partial);
  std::vector<Known> granted_atoms(Id premise);
  void follow_mentions(const Partial& partial);
  void guess(const Partial& partial, std::span<const Id> variables);
  void add(const Partial& partial);
  void add_parts(Id term, std::vector<Id>& parts, unsigned detours);
  [[nodiscard]] std::optional<Replacement> solution(Id equality) const;
  [[nodiscard]] bool is_call(Id term) const;
  [[nodiscard]] bool is_pattern(Id term) const;
  [[nodiscard]] bool is_flat_call(Id term) const;
  std::span<const Known> calls_of(SymbolId symbol);
  const std::vector<Known>& candidates(SortId sort);

  Normaliser& normaliser_;
  TermPool& terms_;
  const Values& values_;
  const CaseState& state_;
  Reach reach_;
  HashMap<SymbolId, std::vector<Known>> true_atoms_;
  bool is_indexed_ = false;
  HashMap<SymbolId, std::vector<Known>> calls_;
  std::vector<Known> in_scope_;
  std::unordered_map<SortId, std::vector<Known>> candidates_;
  HashSet<Id> residues_;
  std::vector<Instance> found_;
  // Of the hypothesis at hand.
  std::size_t number_ = 0;
  Id hypothesis_ = Id::None;
  HashSet<Id> visited_;
};

// The one case of a sort that has a single constructor and no recursion; None for any other sort.
Id record_pattern(const Values& values, SortId sort);

}  // namespace doppio::solve
