// What the kernel is asked about a cover set. A verdict `proved` rests on this file.
//
// Each subject gets a new predicate on its variables, of which nothing is known but that it holds wherever a pattern
// is an instance of the subject. If it then holds of all values, the patterns cover the subject.
#pragma once

#include "prove/cover/state_cover.h"
#include "solve/solver.h"

namespace doppio {

struct PartProof {
  std::vector<TheoremPtr> theorems;  // One for each subject, if it is proved.
  bool is_proved = false;
  ValuePattern open{};  // A case that was not shown to be covered. Its term is null if something else was in the way.
  Reasons reasons{};
};

// One for each of `parts`.
std::vector<PartProof> prove_parts(Engine& engine, const ModulePtr& module, std::span<const CoverPart> parts,
                                   std::span<const StatePattern> patterns);

// The theorem, from those of all the parts, with the condition that every step leads to a state. Null if that is false.
TheoremPtr conclude_cover(Solver& solver, SortId sort, std::span<const TheoremPtr> premises, Reasons& reasons);

}  // namespace doppio
