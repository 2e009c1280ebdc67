// Structural induction, modulo associativity, commutativity and identity. From a case that splits cannot close, it
// takes the fewest literals that no small values satisfy together, and proves that no values do.
#pragma once

#include "prove/solver/case_search.h"

namespace doppio::symbolic {

class LemmaStore {
 public:
  struct Lemma {
    Id formula;
    InductiveLemma proof;
    std::vector<std::size_t> lemmas;  // The earlier ones that it rests on.
    std::vector<Premise> premises;
  };
  std::vector<Lemma> proved;
  HashMap<Id, unsigned> failed;  // With the deepest nesting that was allowed.
};

struct LemmaInstance {
  std::size_t lemma;
  Id formula;
};

class Induction {
 public:
  // Of `premises` only those with no unknowns are used, so that a lemma holds outside the case that it came from.
  Induction(Specification& specification, std::span<const Premise> premises, unsigned nesting);

  // An instance of a lemma that contradicts `literals`, by induction on one of `targets`.
  std::optional<LemmaInstance> refute(const std::vector<Id>& literals, const std::vector<Id>& targets);
  // The number of the lemma, if `formula` is proved for all values of its variables.
  std::optional<std::size_t> prove(Id formula, Id variable);

 private:
  bool is_foreign(Id term);
  Id generalise(Id term, Id target, Replacements& names);
  std::vector<Id> nested_calls(const std::vector<Id>& literals);
  std::vector<Id> conjectures(const std::vector<Id>& literals, Id variable);
  std::optional<LemmaInstance> try_conjecture(Id conjecture, Id variable, const Replacements& names);

  Specification& specification_;
  TermPool& terms_;
  std::vector<Premise> premises_;
  unsigned nesting_;
};

}  // namespace doppio::symbolic
