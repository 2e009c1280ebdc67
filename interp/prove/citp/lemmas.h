// What a goal may assume besides its cases: instances of axioms, laws of operators, and critical pairs.
#pragma once

#include "prove/citp/evaluator.h"
#include "prove/citp/tactic.h"

namespace doppio::citp {

// Sentences for a goal to assume.
struct Lemmas {
  Axioms axioms;
  std::vector<Lemma> grounds;  // What they follow from.
  Trace trace;
};

// The instances that `:init` assumes or `:imp` uses, one for each axiom of that label that has the variables.
Lemmas instantiate(const Tools& tools, const Goal& goal, const Instantiation& instantiation);
// A second declaration of `op`, which adds equational attributes. Throws if its rank does not allow them.
Operator with_attributes(const Module& module, Operator op, const Attributes& added, Span where);
// The equations that `assoc`, `comm`, `idem` and an identity, which may be null, state of a binary operator.
Axioms laws_of(const Operator& op, const Attributes& attributes, const Expr& identity);
// Whether `sentence` is an instance of `axiom`, read in either direction if it is an equation.
bool is_instance(const Tools& tools, const Module& module, const Axiom& sentence, const Axiom& axiom);
// The overlaps of two equations, in normal form, without those whose sides meet.
Lemmas critical_pairs(const Tools& tools, const Goal& goal, const AxiomReference& first, const AxiomReference& second);

}  // namespace doppio::citp
