// Structural induction, modulo associativity, commutativity and identity. From a case that splits cannot close, it
// takes the fewest literals that no small values satisfy together, and proves that no values do.
#pragma once

#include "solve/case_search.h"

namespace doppio::solve {

struct LemmaInstance {
  std::size_t lemma;
  Id formula;
  Replacements values;
};

class Induction {
 public:
  // Of `premises` only those with no unknowns are used, so that a lemma holds outside the case that it came from.
  Induction(Prover& prover, std::span<const Premise> premises, unsigned nesting);

  // A premise with unknowns after all. The lemmas that use it hold only of those unknowns.
  void admit(const Premise& premise) { add_unique(premises_, premise); }
  // The hypothesis keeps the other variables as they are, but that `others`, if any, gets the members that are taken
  // off.
  void fix_parameters(Id others) { others_ = others; }

  // An instance of a lemma that contradicts `literals`, by induction on one of `targets`.
  std::optional<LemmaInstance> refute(const std::vector<Id>& literals, const std::vector<Id>& targets);
  // The number of the lemma, if `formula` is proved for all values of its variables.
  std::optional<std::size_t> prove(Id formula, Id variable);

 private:
  bool is_foreign(Id term);
  Id generalise(Id term, Id target, Replacements& names);
  Id set_apart(Id term, Id target, Id twin);
  std::optional<LemmaInstance> refute(const std::vector<Id>& literals, Id target, Id meant);
  std::vector<Id> nested_calls(const std::vector<Id>& literals);
  std::vector<Id> conjectures(const std::vector<Id>& literals, Id variable);
  std::optional<LemmaInstance> try_conjecture(Id conjecture, Id variable, const Replacements& names);

  Prover& prover_;
  const Values& values_;
  TermPool& terms_;
  std::vector<Premise> premises_;
  unsigned nesting_;
  std::optional<Id> others_;
};

// A variable with a short name, which is the initial of its sort, `mark` and one more than `number`.
Id numbered_variable(TermPool& terms, SortId sort, std::string_view mark, std::size_t number);
// The name of the constructor, or of the subsort, that one case of a split has.
std::string title_of_case(const TermPool& terms, Id value);
// The assumptions imply the goal. Its variables are the namesakes of their unknowns.
Id whole_claim(TermPool& terms, const Problem& problem);
// The proof of the problem from that lemma of the prover which is its whole claim.
Closure prove_from_whole_claim(Prover& prover, const Problem& problem, std::size_t lemma,
                               std::optional<kernel::Judgement>& proof);
// The whole claim as a lemma, which keeps its connectives together where a single case would be too weak.
std::optional<Closure> prove_whole_by_induction(Prover& prover, const Problem& problem,
                                                std::optional<kernel::Judgement>& proof);

}  // namespace doppio::solve
