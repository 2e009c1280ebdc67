// What the kernel has accepted. Only `Kernel::conclude` can make one.
#pragma once

#include <variant>

#include "logic/side_condition.h"
#include "logic/system.h"

namespace doppio::logic {
class Footprint;
}

namespace doppio::kernel {

class Theorem;
using TheoremPtr = std::shared_ptr<const Theorem>;

// True for all values of `bound`. Its other variables are those of the statement that it belongs to.
struct Hypothesis {
  std::string name;
  Expr formula;
  Exprs bound;
  TheoremPtr proof{};  // If it is a lemma, and so nothing that is assumed.
};

// The goal is true for all values of the variables for which the assumptions and the hypotheses are.
struct Implication {
  Expr goal;
  Exprs assumptions{};
  std::vector<Hypothesis> hypotheses{};
};

// What the module's hypotheses are to a statement.
enum class Hypotheses {
  NeedModel,    // Part of the module, which has to have a model.
  ArePremises,  // The assumptions of a case, which may well contradict each other.
};

// The predicates hold in every reachable state, for all values of their other arguments.
struct Invariant {
  logic::System system;
  std::vector<const Operator*> predicates;
  Exprs formulas{};  // These hold there too. In them, `state_variable` is the state.
  Exprs assumed{};   // Formulas of the same kind that all this rests on.
  // These hold there for some values of the arguments that are calls of Skolem operators.
  Exprs witnessed{};
};

// A property of paths, which the checker of a graph argument has accepted.
struct Temporal {};

using Statement = std::variant<Implication, Invariant, Temporal>;

class Theorem {
 public:
  [[nodiscard]] const ModulePtr& module() const { return module_; }
  [[nodiscard]] const Statement& statement() const { return statement_; }
  // The side conditions that it rests on and that were not shown. With none, it holds outright.
  [[nodiscard]] const std::vector<logic::SideCondition>& provisos() const { return provisos_; }
  // Whether later proofs in the module of `reading` may use it.
  [[nodiscard]] bool holds_in(const logic::Reading& reading) const;

 private:
  friend class Kernel;
  Theorem(ModulePtr module, Statement statement, std::vector<logic::SideCondition> provisos,
          std::vector<const Axiom*> hypotheses, std::shared_ptr<const logic::Footprint> footprint)
      : module_(std::move(module)),
        statement_(std::move(statement)),
        provisos_(std::move(provisos)),
        hypotheses_(std::move(hypotheses)),
        footprint_(std::move(footprint)) {}

  ModulePtr module_;
  Statement statement_;
  std::vector<logic::SideCondition> provisos_;
  // The axioms of its module that it may rest on. An importer can contradict them and leave the footprint as it is.
  std::vector<const Axiom*> hypotheses_;
  std::shared_ptr<const logic::Footprint> footprint_;  // Only a lemma and an invariant have one.
};

}  // namespace doppio::kernel
