// Proofs of sequents, as text and as pictures.
#pragma once

#include "prove/sequent/sequent.h"
#include "report/picture.h"

namespace doppio::sequent {

// A small proof tree is part of it.
std::string describe_proof(const Printer& printer, const Sequent& sequent, const SequentProof& proof);
// A line for each node, below its parent, with what has changed since then.
std::string describe_tree(const Printer& printer, const ProofTree& tree);
Picture picture_of_tree(const Printer& printer, const std::string& title, const ProofTree& tree);

}  // namespace doppio::sequent
