// The sentences that earlier proofs have discharged, for `:use` and `:embed`.
// Invariant: a theorem hands the caveats of its proof to every proof that rests on it.
#pragma once

#include "prove/citp/proof.h"

namespace doppio::citp {

class Theorems {
 public:
  struct Theorem {
    ModulePtr context;
    Axiom sentence;
    Caveats caveats;
    Span proof;
  };

  [[nodiscard]] std::span<const Theorem> all() const { return theorems_; }
  // Keeps the claims of the proof if it is complete, and forgets them if it has been reopened.
  void update(const Proof& proof);
  // The latest theorems with these labels. Throws unless each was proved in a module that `module` includes.
  [[nodiscard]] Lemmas labelled(const Module& module, TokenSpan labels) const;
  [[nodiscard]] Lemmas valid_in(const Module& module) const;
  // Makes theorems of `source` axioms of a module; or, if there are `attributes`, gives their operators those instead.
  // `target` is asked for the module, which includes `source`, once nothing can fail.
  void embed(const Tools& tools, const Module& source, const Lemmas& lemmas,
             const std::optional<Attributes>& attributes, Span where, FunctionRef<ModulePtr()> target);
  // The caveats of all that was embedded in what `module` includes.
  [[nodiscard]] Caveats embedded_in(const Module& module) const;

 private:
  std::vector<Theorem> theorems_;
  std::vector<std::pair<ModulePtr, Caveats>> embeddings_;
};

}  // namespace doppio::citp
