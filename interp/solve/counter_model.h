// Values that make a claim false, and the check that they belong to a model of all the module's axioms.
#pragma once

#include "solve/model_finder.h"

namespace doppio::solve {

// Values for `wanted` in a model of the problem's assumptions and premises in which its goal is false. `hint` is a
// case that is likely to hold one.
std::optional<Model> find_counter_model(Normaliser& concrete, const Problem& problem, const std::vector<Id>& hint,
                                        const Ids& wanted, std::uint64_t work = limits::kStepsForModel);

// A counterexample chooses values for what no equation defines, and takes different normal forms for different values.
// This gives an axiom that may forbid that. `shown` are the terms of the counterexample, and `choices` its calls.
// If the caller has a whole model, `hold` says whether some formulas are true in it; otherwise one is looked for.
using ModelCheck = std::function<bool(std::span<const Id>)>;
std::optional<reason::MayBreak> doubtful_axiom(Prover& prover, std::span<const Id> shown, const Replacements& choices,
                                               const ModelCheck& hold = {});

}  // namespace doppio::solve
