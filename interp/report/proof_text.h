// The result of `verify` or `lemma`, for a reader.
#pragma once

#include "prove/verify.h"

namespace doppio {

class ProofPrinter;

// `a = 1, b = 2`
std::string describe_values(ProofPrinter& printer, const Case& values);
// What the observation `now` has beyond its value `before`, if it is a bag that has lost nothing, or a
// sequence that has only grown at its front.
std::optional<Exprs> added_elements(const Signature& signature, const Snapshot& before, const Assumption& now);
// The rule, or the action with its arguments, that led to the state.
std::string describe_step(ProofPrinter& printer, const Snapshot& state);
// The step that is not inductive: a heading, and a row for each observation. Empty for any other counterexample.
std::vector<std::vector<std::string>> before_and_after(ProofPrinter& printer, const Verification& result);
// `by induction on L`, or `by cases`.
std::string describe_method(ProofPrinter& printer, const InductiveLemma& lemma);
// The operators and their equations, as indented lines of a module.
std::string declare_definitions(const Module& module, const std::vector<Axiom>& definitions);
// On one line.
std::string describe_case(const Module& module, const Case& assumptions);
// All that comes between the claim and the line of the verdict, but for the provisos.
std::string describe_verification(const Verification& verification);
// What it takes on trust, one line for each predicate.
std::vector<std::string> describe_assumed(const Verification& proof);

}  // namespace doppio
