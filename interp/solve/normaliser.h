// Rewriting of terms with unknowns in them, under assumptions. Each result comes with its proof. Where a step would be
// right for some values of the unknowns only, the term stays, and its obstacle says what would have to be known.
#pragma once

#include "logic/matcher.h"
#include "solve/assumptions.h"
#include "solve/prover.h"

namespace doppio::solve {

class Normaliser {
 public:
  // `Concrete` proves nothing. It works in one model, by the definitions alone: that in which all constructors are
  // free and the constants of open sorts differ.
  enum class Mode { Symbolic, Concrete };

  Normaliser(Prover& prover, Mode mode);

  // Throws `GiveUp` if rewriting does not seem to end; then `forget` has to come next.
  Value normalise(Id term);
  // The normal form; the term itself if it seems to have none.
  Id evaluate(Id term);

  // `left` is normal and does not occur in `right`.
  void assume(Id left, Value right) { assumptions_.set(left, right); }
  void retract(Id left) { assumptions_.set(left, {}); }
  [[nodiscard]] std::size_t mark() const { return assumptions_.mark(); }
  void undo(std::size_t mark) { assumptions_.undo(mark); }
  void retract_all();
  void forget();

  // Gives values to the variables of the patterns `P := T` in the condition. It says true if they all match; otherwise
  // false, or what is in the way.
  Id bind_matches(const Equation& equation, Replacements& bindings);

  struct Step {
    Value result{};  // None if there is no step.
    Id obstacle = Id::None;
  };
  // One step at the top of `term`, whose arguments are normal.
  Step try_definitions(Id term);

  // Of a normal term: a condition, or a term whose constructor is needed. None if nothing would let it be rewritten.
  Id obstacle(Id term);
  // Of a normal term: whether there is no condition inside it, and none that a part of it waits for.
  bool is_plain(Id term);
  // Of a normal term: whether it is rigid throughout, with no unknown in it.
  bool is_value(Id term);

  [[nodiscard]] Prover& prover() const { return prover_; }
  [[nodiscard]] TermPool& terms() const { return terms_; }
  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] bool is_concrete() const { return mode_ == Mode::Concrete; }

  ProofLog log;
  std::vector<Rewrite> rewrites;  // Proofs assume those that they use.
  // If set, those come after the module's equations instead, and apply only to the instances of which this says yes.
  const FunctionRef<bool(const Rewrite&)>* is_simpler = nullptr;
  // If set, gets the equalities that were decided because constructors are free, which CafeOBJ leaves as they are.
  Replacements* free_steps = nullptr;
  // If set, gets the calls on values that no equation reduces, and those that the side conditions watch.
  std::vector<Id>* undefined_calls = nullptr;
  // Whether a model may also make the constants of open sorts equal, as far as no pattern tells them apart.
  bool constants_vary = false;

 private:
  struct Entry {
    Value value;
    Id obstacle = Id::None;
    bool is_plain = true;
    bool is_value = false;  // Once that has been asked.
    Assumptions::Time checked = 0;
    Assumptions::Questions asked{};
  };
  using Excuse = FunctionRef<bool(const Overlap&, const Replacements&)>;

  // Null if the term was never met. Good until the next term is normalised.
  Entry* entry_of(Id term);
  bool is_current(Entry& entry);
  Entry rewrite(Id term);
  Step step_at_top(Id term);
  [[nodiscard]] Id clash(const Equation& definition, Id term) const;
  [[nodiscard]] bool may_match(Id lhs, Id term) const;
  Value with_normal_arguments(Id term);
  Step step(Id term);
  Step try_equation(Id term, const Equation& equation, Excuse is_excused);
  Step try_axioms(Id term, const EquationList& axioms, bool has_to_decide = false);
  [[nodiscard]] Id plainer(Id term, Id first, Id second) const;
  Value apply(Id term, const Equation& equation, Matcher& matcher, const Replacements& bindings, StepId guard);
  Value try_rewrites(Id term);
  StepId in_context(Id term, Id redex, const Matcher& matcher, StepId proof);
  Step compare(Id equality);
  Id live(Id obstacle);
  bool is_rigid(Id term);
  [[nodiscard]] const Equation* naming_hypothesis(Id constant) const;

  Prover& prover_;
  const Reading& reading_;
  const Values& values_;
  TermPool& terms_;
  Mode mode_;
  Assumptions assumptions_;
  Assumptions::Questions asked_;  // By the work on the term at hand.
  HashMap<Id, Entry> memo_;
  HashMap<Id, Step> steps_;  // Those that asked nothing, and so hold under any assumptions.
  unsigned depth_ = 0;
  std::uint64_t work_limit_ = 0;
};

}  // namespace doppio::solve
