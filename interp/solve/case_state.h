// What is known in one case of a proof. Invariant, once it is settled: the rules are ground, no left side occurs in
// another rule, and the facts are normal under the rules. Facts are kept apart, never multiplied out.
#pragma once

#include "solve/normaliser.h"

namespace doppio::solve {

struct Fact {
  enum class Source : std::uint8_t { Goal, Given, Decision };
  Id formula;
  Id origin;  // The formula that it is left over from.
  Source source;
  StepId proof;
  std::uint8_t generation = 0;  // How far instances of hypotheses have led away from the problem.
};

struct GroundRule {
  Id left;
  Id right;
  Id origin;
  StepId proof;
  std::uint8_t generation = 0;
};

class CaseState {
 public:
  // Is told of a literal that a fact forces, and gives the proof that the literal is to carry.
  using Forced = FunctionRef<StepId(const Fact&)>;

  void decide(Id literal, StepId proof, std::uint8_t generation = 0) {
    facts.push_back({literal, literal, Fact::Source::Decision, proof, generation});
  }
  // Turns the facts that are literals into rules. It stops at a fact that has become false, and takes that out.
  std::optional<Fact> settle(Normaliser& normaliser, Forced forced);
  // The same for the decisions alone.
  std::optional<Fact> settle_decisions(Normaliser& normaliser);
  std::optional<Fact> settle(Normaliser& normaliser) {
    return settle(normaliser, [](const Fact& fact) { return fact.proof; });
  }
  // The rules and the facts as formulas, but for the rules that only say what an unknown is.
  std::vector<Id> formulas(TermPool& terms) const;
  // All the rules as formulas, and the facts that are not just given, or else all facts.
  std::vector<Id> literals(TermPool& terms, bool with_given) const;

  std::vector<GroundRule> rules;
  std::vector<Fact> facts;

 private:
  bool absorb(Normaliser& normaliser, Fact& fact);
  void add_rule(Normaliser& normaliser, const Fact& literal);
};

// What a normal formula is if every atom in it is false, as it is in the model that makes no more true than it must.
// That says nothing of a comparison of numbers, of an atom with variables, or of one with a condition inside.
enum class Default { False, Open, True };
Default by_default(Normaliser& normaliser, Id formula);
// The two sides of a literal, the one to be rewritten first.
Replacement orient(const Values& values, Id literal);
// The atom to decide first in a normal formula: conditions inside an atom come before the atom.
Id first_atom(Normaliser& normaliser, Id formula);
// The first condition inside a normal term; None if it has none.
Id inner_atom(Normaliser& normaliser, Id term);

}  // namespace doppio::solve
