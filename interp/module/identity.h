// Identity completion: what an axiom means when some of its variables stand for an `id:` element.
#pragma once

#include "term/axiom.h"
#include "term/signature.h"

namespace doppio {

// The instances in which all arguments but one of the top operator vanish, so that another operator is on top.
std::vector<Axiom> collapsed_instances(const Signature& signature, const Axiom& axiom);

// The smallest ways to set variables to identities under which the axiom would rewrite a term to one that holds an
// instance of it again. The axiom does not fire on such matches.
std::vector<Substitution> looping_instances(const Signature& signature, const Axiom& axiom);

}  // namespace doppio
