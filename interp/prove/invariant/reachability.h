// Breadth-first search of small instances of a system: a few elements of each loose sort, and small numbers.
// States of an observational system count as one if all their observations agree.
#pragma once

#include "prove/invariant/obligations.h"

namespace doppio::solve {

class Reachability {
 public:
  explicit Reachability(Obligations& obligations);

  // Visits states until `visit` says true, which it gives back, or until about `work` steps have been spent.
  bool explore(std::uint64_t work, FunctionRef<bool(Id)> visit);
  // A shortest way from some small initial state to a state in which a goal is false.
  std::optional<Counterexample> find_violation(std::uint64_t work);

  // These are for the instance that is being visited.
  Normaliser& normaliser() { return normaliser_; }
  ModelFinder& finder() { return finder_; }
  [[nodiscard]] std::size_t elements() const { return elements_; }
  [[nodiscard]] const Replacements& interpretation() const { return interpretation_; }

  // The results of the transition rules on `term`, before equations are applied.
  using Successor = FunctionRef<void(Id, const Axiom*)>;
  void apply_rules(Id term, Successor visit);

 private:
  struct Reached {
    Id state;
    std::size_t parent;
    const Axiom* rule;
    Id written;  // What the step gave, before equations were applied.
  };

  Ids arbitrary_constants();
  bool explore_instance(std::uint64_t work, FunctionRef<bool(Id)> visit);
  bool explore_from(Id start, std::uint64_t work, FunctionRef<bool(Id)> visit);
  bool is_new(Id state);
  void apply_actions(Id state, Successor visit);
  std::vector<Snapshot> path_to(std::size_t index);

  Obligations& obligations_;
  Prover& prover_;
  TermPool& terms_;
  Normaliser normaliser_;
  ModelFinder finder_;
  std::vector<Equation> rules_;
  std::vector<Id> actions_;  // On the state variable, with unknowns for their other arguments.
  std::size_t elements_ = 0;
  Replacements interpretation_;
  std::vector<Id> observations_;
  std::vector<Reached> reached_;
  HashSet<std::vector<Id>> seen_;
};

// The observers on the state variable, with all small values for their other arguments.
std::vector<Id> observations(Obligations& obligations, ModelFinder& finder, std::size_t elements);
Snapshot snapshot(Obligations& obligations, Normaliser& normaliser, std::span<const Id> observed, Id state);
// One step, or with None for `before` an initial state, in a model that chooses these `calls`. Those on `before` are
// its observations.
Counterexample show_step(Obligations& obligations, Normaliser& normaliser, const Replacements& calls, Id before,
                         Id after, std::string step);

}  // namespace doppio::solve
