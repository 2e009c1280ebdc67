// The states that one transition leads to. Transitions apply at every position: the top before the arguments, and
// those from left to right. Each successor is in normal form.
#pragma once

#include "rewrite/machine.h"

namespace doppio {

class Successors {
 public:
  // For the machine's present program.
  explicit Successors(Machine& machine);

  // The steps from one state. They are kept on the machine, in stack order, for as long as this object lives.
  class Steps {
   public:
    explicit Steps(Machine& machine) : machine_(machine), first_(machine.step_axioms.size()) {}
    ~Steps() {
      machine_.step_axioms.resize(first_);
      machine_.step_terms.truncate(2 * first_);
      machine_.step_actors.truncate(first_);
    }
    Steps(const Steps&) = delete;
    Steps& operator=(const Steps&) = delete;

    [[nodiscard]] std::size_t size() const { return machine_.step_axioms.size() - first_; }
    [[nodiscard]] Term state(std::size_t index) const { return machine_.step_terms[2 * (first_ + index)]; }
    [[nodiscard]] Term condition(std::size_t index) const { return machine_.step_terms[2 * (first_ + index) + 1]; }
    [[nodiscard]] const Axiom* transition(std::size_t index) const { return machine_.step_axioms[first_ + index]; }
    [[nodiscard]] Term actors(std::size_t index) const { return machine_.step_actors[first_ + index]; }

   private:
    Machine& machine_;
    std::size_t first_;
  };

  // Adds the steps from `state` to the newest `Steps`. With `guarded`, also those whose condition is not true.
  void find(Term state, Term* frame, bool guarded = false);

 private:
  void find_at(Term* frame, SymbolId parent, bool guarded);
  void try_rules(SymbolId head, Term* frame, bool guarded);
  void find_in_arguments(Term* frame, bool guarded);
  void find_in_elements(Term* frame, bool guarded);
  [[nodiscard]] bool may_hold_redex(SortId sort) const {
    return live_kinds_[index_of(machine_.terms().sorts().kind(sort))] != 0;
  }

  Machine& machine_;
  std::vector<std::uint8_t> is_head_;
  std::vector<SymbolId> collapsing_heads_;  // Those with an identity, whose rules may match under another symbol.
  std::vector<std::uint8_t> live_kinds_;    // Those whose terms may have a redex in them.
};

}  // namespace doppio
