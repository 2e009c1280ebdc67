// Deductive model checking (Sipma, Uribe and Manna, 1996), run automatically. While the product of a partition with
// the tableau of the negated formula has a fair path, each node on it is split by what some of its states lack to
// follow the path. That ends when no path is left, or when one is real.
#pragma once

#include "prove/temporal/deduction.h"
#include "prove/temporal/partition.h"

namespace doppio::temporal {

constexpr std::size_t kUsualSplitLimit = 300;

// Leaves in `deduction` what stands in the way of `formula`, if anything. A search for real counterexamples is made
// only if the formula `is_the_claim`.
void refine(Partition& partition, FormulaId formula, bool is_the_claim, std::size_t most_splits, Deduction& deduction);
Sketch sketch_of(Partition& partition);

// The claim's formula is linear.
Deduction check_deductively(SymbolicSystem& system, std::size_t most_splits);
// Whether a linear formula can be shown to hold of the claim's system.
bool can_deduce(SymbolicSystem& system, const Formulas& formulas, FormulaId formula);

}  // namespace doppio::temporal
