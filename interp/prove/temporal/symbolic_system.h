// The system of a claim as the deductive methods see it: sets of states, the steps between them, and questions
// about both for the case solver, which is given the lemmas and the invariants proved so far.
// Invariant: every concrete step is an instance of a transition, and if it is the step that a demand of fairness
// asks for, then of a transition that meets the demand.
#pragma once

#include "prove/knowledge.h"
#include "prove/temporal/claim.h"
#include "prove/temporal/logic.h"

namespace doppio::temporal {

// The instances of `shape` that satisfy the constraints. No variable occurs twice in the shape.
struct Region {
  Expr shape;
  Exprs constraints{};
};

// One condition of fairness: a fair label, for one process if it is fair for each. The terms of the process may
// speak of the state.
struct Demand {
  std::size_t label;
  Exprs process{};
  friend bool operator==(const Demand&, const Demand&) = default;
};

struct Transition {
  std::string name;
  const LabelledRule* rule;
  Expr before;
  Expr after;
  Exprs conditions;
  SmallVector<std::uint32_t, 2> meets{};
  // If set, this is that other transition where it changes which process the demand is about, which voids it.
  std::optional<std::size_t> variant_of{};
};

// What a question assumes.
struct Situation {
  bool is_impossible = false;  // Seen from the constructors alone.
  Expr before{};               // A reachable state; null for the start.
  Expr after{};
  Exprs assumptions{};
  std::vector<Hypothesis> exclusions{};
  Substitution source{};  // What the variables of the shapes stand for.
  Substitution target{};
};

// Thrown if the places where a rule applies cannot be listed.
struct UnlistedSteps : std::exception {
  explicit UnlistedSteps(const Axiom* rule) : rule(rule) {}
  const Axiom* rule;
};

class SymbolicSystem {
 public:
  // It knows the demands of the labels that are not per process, those for the values that the claim names, and
  // `wanted`. The variables of `wanted` and `reserved` are parameters too.
  SymbolicSystem(const Claim& claim, Engine& engine, const Knowledge& knowledge, std::vector<Demand> wanted = {},
                 Exprs reserved = {});

  [[nodiscard]] const Claim& claim() const { return claim_; }
  // The claim's module, with the predicates that say what is enabled.
  [[nodiscard]] const ModulePtr& module() const { return scratch_; }
  [[nodiscard]] const Logic& logic() const { return logic_; }
  Engine& engine() { return engine_; }
  const logic::Reading& reading() { return argument_->reading(); }
  // For advice on which no verdict depends.
  Solver& adviser() { return argument_->adviser(); }
  Expr simplify(const Expr& term) { return argument_->simplify(term); }
  [[nodiscard]] const std::vector<Transition>& transitions() const { return transitions_; }
  [[nodiscard]] const std::vector<Demand>& demands() const { return demands_; }
  // Assertions: that the demand is raised, and that any step can be taken.
  [[nodiscard]] const Expr& enabling(std::size_t demand) const { return enablings_[demand]; }
  [[nodiscard]] const Expr& liveliness() const { return liveliness_; }
  // Whether the head of the term is one of the predicates that those are made of.
  [[nodiscard]] bool is_enabling(const Expr& term) const;
  Expr fresh_variable(const Sort* sort, std::string_view stem = {});

  Situation at_start();
  Situation inside(const Region& region);
  Situation stepping(const Region& from, const Transition& transition);
  // The same, where the state afterwards is in `target`.
  Situation into(Situation situation, const Region& target);

  Answer ask(const Situation& situation, const Expr& goal, Effort effort = {});
  // With little effort: for the many questions whose answer may well be no.
  bool shows(const Situation& situation, const Expr& goal);
  bool is_possible(const Situation& situation) { return !shows(situation, logic_.truth(false)); }

  // The names of the lemmas and invariants that the answers so far rest on.
  [[nodiscard]] const std::vector<std::string>& used() const { return used_; }
  // Makes a theorem of a graph argument that rests on those answers. Every reachable state is in one of `regions`.
  Conclusion conclude(const std::vector<Region>& regions);

 private:
  void add_named_demands();
  void add_transitions(const logic::Step& step, GraphArgument& base, std::vector<Exprs>& enablings, Exprs& any_step);
  void add_variants();
  void place(const Expr& shape, const Expr& state, bool apart, Substitution& values, Situation& situation);
  Expr twin_of(const Expr& variable);
  [[nodiscard]] std::vector<Hypothesis> instances(const std::vector<TheoremPtr>& invariants, const Expr& state) const;
  logic::Ids guards_of(const Situation& situation);

  const Claim& claim_;
  Engine& engine_;
  ModulePtr scratch_;
  Logic logic_;
  std::vector<Demand> demands_;
  Exprs parameters_;
  HashSet<Name> taken_names_;
  HashMap<Expr, Expr> twins_;
  std::vector<Hypothesis> lemmas_;
  std::vector<TheoremPtr> invariants_;  // The argument assumes these.
  std::vector<TheoremPtr> reserve_;     // Those with provisos, until a question needs them.
  std::vector<logic::Step> steps_;
  std::vector<Transition> transitions_;
  Exprs enablings_;
  Expr liveliness_;
  std::optional<GraphArgument> argument_;  // Made once the enabling predicates are defined.
  std::vector<std::string> used_;
};

}  // namespace doppio::temporal
