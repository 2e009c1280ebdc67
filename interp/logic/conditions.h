// The side conditions of one module, each with what it takes to show it. They are made on demand, and once.
#pragma once

#include <map>

#include "logic/gaps.h"
#include "logic/recursion.h"
#include "logic/side_condition.h"

namespace doppio::logic {

enum class ConditionId : std::uint32_t {};
using ConditionIds = std::vector<ConditionId>;

struct Condition {
  enum class Method : std::uint8_t {
    Holds,        // By its form.
    Fails,        // By its form.
    Obligations,  // Prove all of `obligations`.
    Ranking,      // Give ranks that the calls of `recursion` lower.
    Overlap,      // Prove the critical pairs of `overlap`.
    Model,        // Give an interpretation that satisfies `group`.
    Runs,         // Show `implied_by`, of which it is the part that runs come to.
  };
  SideCondition subject;
  Method method;
  SymbolId symbol{};
  std::vector<Sequent> obligations{};
  std::vector<Id> calls{};  // For each obligation, the term that it is about.
  const Recursion* recursion = nullptr;
  const Overlap* overlap = nullptr;
  EquationList group{};
  // A call is defined if its operator is total, and a model of more hypotheses is one of fewer.
  std::optional<ConditionId> implied_by{};
  bool is_in_claim = false;  // It is about the claim itself, not about an equation that may go unused.
};

// A term in its context: it matters only where the guards hold. All have unknowns for variables.
struct Site {
  Expr term;
  Ids guards;
  Span span;
  bool is_in_claim;
};

class Conditions {
 public:
  Conditions(ModulePtr module, const Equations& equations, const Overlaps& overlaps, const Recursions& recursions);

  const Condition& operator[](ConditionId id) const { return store_[index_of(id)]; }

  // What makes the definitions of `symbol` define a function: termination, sorts and laws.
  [[nodiscard]] const ConditionIds& of_definition(SymbolId symbol) const;
  // The part of those that a proof needs as soon as it uses any of the definitions.
  [[nodiscard]] ConditionIds of_unfolding(SymbolId symbol) const;
  // That the right side fits the sort of the left; nothing if it does by its form.
  [[nodiscard]] std::optional<ConditionId> sorts_of(const Equation& definition) const;
  // The same condition, but only of the calls that runs come to. Nothing, unless it is about single calls.
  [[nodiscard]] std::optional<ConditionId> for_runs(ConditionId id) const;
  [[nodiscard]] ConditionId of_overlap(const Overlap& overlap) const;
  // For a consequence, a hypothesis or a comparison. A hypothesis needs a model together with all that it is linked to,
  // but for those of the importers of its module: they spoil only the proofs that depend on them.
  [[nodiscard]] ConditionId of_axiom(const Equation& axiom) const;
  // The same, with the hypotheses of the importers too.
  [[nodiscard]] ConditionId of_axiom_among_all(const Equation& axiom) const;
  // That no equation without variables makes different values equal, and that the comparisons hold. Every claim
  // depends on these.
  [[nodiscard]] const ConditionIds& of_ground_equations() const;
  [[nodiscard]] std::optional<ConditionId> termination(SymbolId symbol) const;
  [[nodiscard]] ConditionId totality(SymbolId symbol) const;
  // These give nothing where the form of the term settles it.
  [[nodiscard]] std::optional<ConditionId> definedness(const Site& call) const;
  [[nodiscard]] std::optional<ConditionId> decision(const Site& equality) const;
  [[nodiscard]] std::optional<ConditionId> sort_of(const Site& site, SortId sort) const;
  // One that its form refutes.
  [[nodiscard]] ConditionId failed(SideCondition subject) const;

  // What it takes to show that `overlap` agrees, in one proof with the others of `together`, of the same operator.
  [[nodiscard]] std::vector<Sequent> critical_pairs(const Overlap& overlap, const OverlapList& together) const;

  [[nodiscard]] bool passes_size_change(std::span<const RecursiveCall> calls) const;
  [[nodiscard]] const std::vector<Gap>& gaps(SymbolId symbol) const;
  // Whether its equations give each call on values a result. A loose operator may have no gaps, and yet leave some to
  // the model.
  [[nodiscard]] bool is_determined(SymbolId symbol) const;
  [[nodiscard]] SideCondition about(SideCondition::Kind kind, SymbolId symbol) const;
  [[nodiscard]] SideCondition about(SideCondition::Kind kind, SortId sort) const;

 private:
  using Key = std::vector<std::size_t>;
  [[nodiscard]] ConditionId make(const Key& key, FunctionRef<Condition()> build) const;
  [[nodiscard]] Key key_of(SideCondition::Kind kind, const Site& site) const;
  [[nodiscard]] std::optional<ConditionId> find_sorts_of(const Equation& definition) const;
  [[nodiscard]] std::optional<ConditionId> sorts_of_builtin(SymbolId symbol, const Rank& rank) const;
  void add_gap_obligations(Id call, const Ids& guards, std::span<const Gap> gaps, Id goal, Condition& condition) const;
  // These leave out the hypotheses of the modules that import `top`, if it is given.
  [[nodiscard]] EquationList group_of(const Equation& hypothesis, const Module* top) const;
  [[nodiscard]] ConditionId model_of(const Equation& hypothesis, const Module* top) const;

  ModulePtr module_;
  const Equations& equations_;
  const Overlaps& overlaps_;
  const Recursions& recursions_;
  const Values& values_;
  TermPool& terms_;
  mutable std::deque<Condition> store_;
  mutable std::map<Key, ConditionId> ids_;
  mutable HashMap<const Overlap*, ConditionId> of_overlap_;
  mutable HashMap<const Equation*, ConditionId> of_axiom_;
  mutable std::unordered_map<SymbolId, ConditionIds> of_definition_;
  mutable HashMap<const Equation*, std::optional<ConditionId>> sorts_;
  mutable std::optional<ConditionIds> of_ground_equations_;
  mutable std::unordered_map<SymbolId, std::vector<Gap>> gaps_;
  mutable std::unordered_map<SortId, std::vector<Gap>> undecided_;
};

}  // namespace doppio::logic
