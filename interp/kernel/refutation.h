// Checks a certificate, step by step. The rules are described in certificate.h.
#pragma once

#include "kernel/arithmetic.h"
#include "kernel/basis.h"
#include "kernel/certificate.h"

namespace doppio::kernel {

// The assumptions that `last` shows to contradict each other. What it uses goes into `basis`. Throws a `Refusal`.
Ids check_refutation(const logic::Reading& reading, Arithmetic& arithmetic, const Certificate& certificate, StepId last,
                     std::span<const logic::Sequent> judged, Basis& basis);

// Notes that a proof uses a consequence or a hypothesis.
void use_axiom(const logic::Reading& reading, const logic::Equation& axiom, Basis& basis);

// `pattern` on the next unknowns of `fresh`, which have to be different ones of the sorts of its variables. `used`
// gets them.
Id name_parts(logic::TermPool& terms, Id pattern, std::span<const Id>& fresh, std::vector<Id>& used);

}  // namespace doppio::kernel
