// The sentences that earlier proofs have discharged, for `:use` and `:embed`.
// Invariant: one that the kernel did not accept hands the caveats of its proof to every proof that rests on it.
#pragma once

#include "prove/citp/proof.h"

namespace doppio::citp {

class Theorems {
 public:
  struct Theorem {
    ModulePtr context;
    Axiom sentence;
    Span proof;
    TheoremPtr accepted;          // Null if the kernel did not accept it.
    Certification certification;  // Of its whole proof.
  };
  using Selection = std::vector<Theorem>;

  [[nodiscard]] std::span<const Theorem> all() const { return theorems_; }
  // Keeps the claims of the proof if it is complete, and forgets them if it has been reopened.
  void update(const Proof& proof);
  // The latest theorems with these labels. Throws unless each was proved in a module that `module` includes.
  [[nodiscard]] Selection labelled(const Module& module, TokenSpan labels) const;
  // Those of `module` and its imports that the kernel has accepted.
  [[nodiscard]] Selection valid_in(const Module& module) const;
  // Those that still hold in the module of `reading`.
  [[nodiscard]] std::vector<Hypothesis> lemmas(const logic::Reading& reading) const;
  // For a goal to assume.
  [[nodiscard]] static Lemmas as_lemmas(const Selection& theorems);
  // Makes theorems of `source` axioms of a module; or, if there are `attributes`, gives their operators those instead.
  // `target` is asked for the module, which includes `source`, once nothing can fail.
  void embed(const Tools& tools, const Module& source, const Selection& theorems,
             const std::optional<Attributes>& attributes, Span where, FunctionRef<ModulePtr()> target);
  // The caveats of all that was embedded in what `module` includes, or holds a copy of.
  [[nodiscard]] Caveats embedded_in(const Module& module) const;

 private:
  std::vector<Theorem> theorems_;
  std::vector<std::pair<ModulePtr, Selection>> embeddings_;
};

}  // namespace doppio::citp
