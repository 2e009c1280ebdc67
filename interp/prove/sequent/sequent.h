// Sequents of linear temporal formulas whose assertions are about steps, and the two ways to prove one: by symbolic
// execution, and by the rule that composes rely-guarantee properties (Abadi and Lamport, 1995).
// Either may first replace a subsystem by what a lemma says of it.
#pragma once

#include "prove/sequent/execution.h"

namespace doppio::sequent {

struct Sequent;

struct LemmaUse {
  std::shared_ptr<const Sequent> lemma;
  Substitution values;  // None of them mentions a state.
};

// Every run that satisfies the premises satisfies the goal, for all values of the other variables.
struct Sequent {
  enum class Method { Execution, Composition };
  std::string name;
  ModulePtr module;
  std::uint64_t revision = 0;
  StepStates states{};
  // The constants that stand for them in `formulas`, whose parser takes all variables of their sort for one state.
  StepStates written_states{};
  Formulas formulas{};
  std::vector<FormulaId> premises{};  // The first is the system, which a use of the sequent replaces.
  FormulaId goal = FormulaId::True;
  std::vector<LemmaUse> lemmas{};
  Method method = Method::Execution;
  std::size_t most_nodes = 20'000;
  Span span{};
  TheoremPtr theorem{};  // Once it is established.
};

struct SequentProof {
  enum class Fault {
    None,
    Unfinished,        // `reasons` say why.
    LemmaLost,         // The lemma `subject` does not hold in this module.
    PremiseMissing,    // One of the lemma `subject`.
    NotRelyGuarantee,  // The goal has another form.
    GuaranteeFails,
    RelyFails,  // That of the lemma `subject`.
    Vacuous,
    Open,
    TooLarge,
  };
  Fault fault = Fault::None;
  std::string subject{};
  std::vector<Fact> step{};  // One that breaks a side condition.
  ProofTree tree{};
  TheoremPtr theorem{};  // Exactly if there is no fault.
  Reasons reasons{};
};

// `module` is that of the sequent, or one that includes it.
SequentProof prove_sequent(const Sequent& sequent, const ModulePtr& module, Engine& engine);

}  // namespace doppio::sequent
