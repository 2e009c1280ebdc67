// Looks for what shows that the goals do not hold, or are not inductive, and writes it into the result. Whatever method
// finds a run, the engine runs it again, and it has to belong to a model of all the axioms.
#pragma once

#include "prove/finite/bugs.h"
#include "prove/invariant/steps.h"

namespace doppio::solve {

class Refuter {
 public:
  Refuter(Obligations& obligations, const StepProver& steps, Verification& proof);

  [[nodiscard]] bool has_unconfirmed_run() const { return is_unconfirmed_; }
  // Whether a longer search might find what `refute` has not.
  [[nodiscard]] bool has_more_plans() const { return has_more_plans_; }

  // Small runs give a shortest counterexample, and a shallow one saves the work on the other steps.
  bool refute_at_once();
  // It gives up in time for the open cases to be shown.
  bool refute();
  // Random runs on a small instance of an observational system; or else longer ones, and a bounded search.
  enum class Depth { Shallow, Deep };
  bool refute_on_instance(Depth depth);
  // A step that is not inductive gives the user something to work on, so less time goes by.
  bool refute_at_length();
  bool show_not_inductive();
  bool show_step_on_instance();
  void suggest();
  bool accept(std::optional<Counterexample> found, finite::FiniteInstance* instance = nullptr,
              const Replacements& model = {});

 private:
  bool on_instance(finite::Sizes sizes, FunctionRef<bool(finite::FiniteInstance&)> work);
  std::optional<Counterexample> hunt(std::uint64_t work, FunctionRef<std::optional<Counterexample>()> search);
  std::optional<Counterexample> try_small_runs(std::uint64_t part);
  std::optional<Counterexample> plan(std::uint64_t work);
  // If it comes from an `instance`, `model` has all that was chosen there.
  bool respects_axioms(const Counterexample& found, finite::FiniteInstance* instance = nullptr,
                       const Replacements& model = {});
  void reserve_names();
  // The step of a failed obligation, or its initial state, on values.
  std::optional<Counterexample> concrete_step(const FailedStep& failure);

  Obligations& obligations_;
  Bench& bench_;
  TermPool& terms_;
  const StepProver& steps_;
  const std::vector<FailedStep>& failures_;
  Verification& proof_;
  bool has_more_plans_ = false;
  bool is_unconfirmed_ = false;
  bool has_searched_deep_ = false;
  bool fits_instance_ = false;  // Then the other searches have little to add.
};

}  // namespace doppio::solve
