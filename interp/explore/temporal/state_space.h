// The states of a module's transition system, found on demand, with the truth of assertions in them.
// Invariant: whatever it has answered is decided. If a state, a condition or an assertion is not, it throws.
#pragma once

#include "explore/successors.h"
#include "explore/temporal/product.h"
#include "explore/temporal/rule_fairness.h"
#include "explore/term_template.h"

namespace doppio::temporal {

// Why a search could not go on.
struct Obstacle : Inconclusive {
  enum class Kind { StateLimit, Assertion, Doubt, Unknown };
  explicit Obstacle(Kind kind) : kind(kind) {}
  Kind kind;
  Expr state;
  Expr assertion;
  Expr stuck;  // What the assertion reduced to, or the term whose value is unknown.
  Doubt doubt{};
};

// A rule, with the values of the variables that its fairness is about.
struct Action {
  const LabelledRule* rule = nullptr;  // Null for the step of a state that has no other.
  Exprs process{};
};

class StateSpace : public Structure {
 public:
  struct Subject {
    const Module& module;
    const RuleFairness& fairness;
    const Formulas& formulas;
    Expr state_variable;
    std::vector<const Operator*> data;  // What states are built from, beside literals.
    std::size_t most_states;
  };
  // It lasts for one job of the engine.
  StateSpace(Machine& machine, Term* frame, const Subject& subject);

  StateId add(const Expr& state);
  [[nodiscard]] std::size_t size() const { return store_.size(); }
  [[nodiscard]] bool is_expanded(StateId state) const { return ranges_[index_of(state)].count != 0; }
  Expr term(StateId state);
  [[nodiscard]] const Action& action(ActionId id) const { return actions_[index_of(id)]; }

  Steps steps(StateId state) override;
  // For assertions alone.
  bool satisfies(StateId state, FormulaId literal) override;

 private:
  struct Range {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };
  enum class Truth : std::uint8_t { NotAsked, False, True };

  StateId insert(Term state);
  Term load(StateId state);
  [[nodiscard]] Term unknown_part(Term term) const;
  void expand(StateId state);
  ActionId action_of(const Axiom* transition, Term actors);
  void add_action(const Axiom* transition, Term actors);
  void check_doubts(StateId state);
  [[noreturn]] void give_up(StateId state, Obstacle obstacle);

  Machine& machine_;
  Term* frame_;
  Subject subject_;
  Interner interner_;
  StateStore store_{interner_};
  Successors successors_;
  std::vector<std::uint8_t> is_data_;
  std::vector<Range> ranges_;
  std::vector<StateId> targets_;
  std::vector<ActionId> labels_;
  std::vector<Action> actions_{1};
  HashMap<std::pair<const Axiom*, std::uint64_t>, ActionId> known_actions_;
  HashMap<std::pair<std::size_t, Exprs>, std::uint32_t> known_demands_;
  std::deque<TermTemplate> assertions_;
  std::vector<std::vector<Truth>> truths_;
  Roots loaded_;  // The term of `loaded_state_`.
  std::optional<StateId> loaded_state_;
};

}  // namespace doppio::temporal
