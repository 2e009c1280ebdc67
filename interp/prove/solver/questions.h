// What `Solver` does, on the solver's own terms.
#pragma once

#include "prove/solver/case_search.h"
#include "prove/solver/model_finder.h"

namespace doppio::symbolic {

Id intern_hypothesis(TermPool& terms, const Hypothesis& hypothesis);
// It looks for no counter-model. `open_case` gets the literals of a case that stays open.
Answer solve(Specification& specification, const Problem& problem, Effort effort, std::vector<Id>& open_case);
// Values for `wanted` in a model of the problem's assumptions and premises in which its goal is false. `hint` is a
// case that is likely to hold one.
std::optional<Model> find_counter_model(Normaliser& concrete, const Problem& problem, const std::vector<Id>& hint,
                                        const Ids& wanted);

}  // namespace doppio::symbolic
