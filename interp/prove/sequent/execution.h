// Symbolic execution with induction (Balser, 2005): shows that no run satisfies a set of linear formulas.
// Each formula is rewritten into "this step, and from the next step on that". A node of the proof holds what is known
// of a state and the formulas that remain; a branch is closed when they contradict each other, or by induction when
// it is an instance of an earlier node.
// Invariant: every run that satisfies the formulas follows a path through the nodes. So there is no such run if every
// cycle postpones some eventuality for ever.
#pragma once

#include "prove/sequent/observations.h"

namespace doppio::sequent {

using temporal::FormulaId;
using temporal::Formulas;

struct ProofNode {
  std::vector<Fact> facts;
  std::size_t stage;  // Nodes have the same stage if the same formulas remain.
  std::optional<std::size_t> parent;
  std::vector<std::size_t> successors;  // Its children, and the nodes that it appeals to by induction.
};

struct ProofTree {
  enum class Status { Closed, Open, TooLarge };
  Status status = Status::Closed;
  std::vector<ProofNode> nodes{};
  std::size_t open_node = 0;  // It lies on a cycle that no induction closes.
  bool has_cycle = false;
};

// The meaning of a formula with no temporal operator.
Set meaning_of(Observations& observations, const Formulas& formulas, FormulaId formula);
// The parts of a conjunction; `[]` is distributed over them.
std::vector<FormulaId> conjuncts(Formulas& formulas, FormulaId formula);
// The part of `[] part`, if it has no temporal operator.
std::optional<FormulaId> invariant_part(const Formulas& formulas, FormulaId formula);

ProofTree execute(Observations& observations, const Formulas& formulas, const std::vector<FormulaId>& assumed,
                  std::size_t most_nodes);

}  // namespace doppio::sequent
