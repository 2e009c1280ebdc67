// What a search in a copy of this process has found, as bytes. The two processes agree on the terms that were there
// when the copy was made; each later term is written out. A certificate is checked where it arrives, like any other.
#pragma once

#include "solve/prover.h"

namespace doppio::solve {

// What both processes have.
struct Shared {
  std::size_t terms;
  std::size_t lemmas;
};

// Empty for a proof that cannot be sent, as it rests on a new lemma or has no single certificate.
std::string pack(Prover& prover, Shared shared, const Attempt& attempt);
// Of the reasons for a failure only the limits arrive. Nothing, if the proof has to be looked for again here.
std::optional<Attempt> unpack(Prover& prover, Shared shared, Id goal, std::string_view parcel);
bool is_failure(std::string_view parcel);

}  // namespace doppio::solve
