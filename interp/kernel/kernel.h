// The checker that every proof ends in, after Milner's LCF: its results have private constructors, so what has their
// type has been checked. It makes each obligation again from the reading of the module. Whatever it does not accept
// gets a `Refusal`.
//
// A `Judgement` is a sequent that follows from the definitions and some side conditions. Those are shown by judgements
// in turn, none of which may rest on what it shows. A `Theorem` lists the ones that were left.
#pragma once

#include "kernel/refutation.h"
#include "logic/footprint.h"
#include "logic/interpretation.h"

namespace doppio::kernel {

class Kernel;

class Judgement {
 public:
  [[nodiscard]] const logic::Sequent& sequent() const { return sequent_; }

 private:
  friend class Kernel;
  Judgement(const Kernel& maker, logic::Sequent sequent, Basis basis)
      : maker_(&maker), sequent_(std::move(sequent)), basis_(std::move(basis)) {}
  const Kernel* maker_;
  logic::Sequent sequent_;
  Basis basis_;
};
using Judgements = std::vector<Judgement>;

// A statement that is proved but for its side conditions.
class Draft {
  friend class Kernel;
  Draft(const Kernel& maker, Statement statement) : maker_(&maker), statement_(std::move(statement)) {}
  const Kernel* maker_;
  Statement statement_;
  std::vector<logic::Root> roots_;
  Basis basis_;
  bool is_reusable_ = false;
  bool takes_hypotheses_ = false;
};

// Well-founded induction on the size of one variable of a formula.
struct Induction {
  // The first case from `first` on that has `unknown` is replaced by one for each case of its sort, on the new
  // unknowns `parts`.
  struct Expansion {
    // A sequence may also be taken apart at its end. A `Nat` is zero, or else a `NzNat`, `s N` or `N + 1`.
    enum class Form { Constructors, LastElement, Positive, Successor, PlusOne };
    Id unknown;
    Ids parts;
    std::size_t first = 0;
    Form form = Form::Constructors;
  };
  // The formula at the case, from the formula at the `smaller` terms.
  struct Case {
    Ids smaller;
    Judgement proof;
  };
  Id formula;
  Id variable;
  Ids unknowns;  // For the variables of the formula, in the order of `TermPool::leaves`. The first case is one of them.
  std::vector<Expansion> expansions;
  std::vector<Case> cases;
};

// One of some formulas that are proved together, by well-founded induction. An instance of a member comes before
// another if its `measure` is smaller, or is not larger and the member comes earlier.
struct Member {
  // The formula of a member, with these values for some of its variables.
  struct Use {
    std::size_t member;
    logic::Replacements values;
  };
  struct Case {
    std::vector<Use> uses;
    Judgement proof;
  };
  Id formula;
  Ids unknowns;  // For its variables, in the order of `TermPool::leaves`. They are the first case.
  std::vector<Induction::Expansion> expansions{};
  std::vector<Case> cases{};
  std::vector<Ids> measure{};  // Groups of its variables, whose total sizes are compared one group after the other.
  // A lone member may descend on this term of the sort `Nat` instead. Each use then has the premise that it is less.
  Id number = Id::None;
};

// A formula on `state_variable` and on parameters. One that `follows` is shown of any state, from the earlier ones.
struct Property {
  Expr formula;
  bool follows = false;
  // It claims only that these variables have some value. Each is given a Skolem operator on all the other variables,
  // which stands for such a value. An obligation asks for the values from before the step, and may assume that no
  // values will do after it.
  Substitution witnesses{};
};

// Makes one argument of a predicate existential. The Skolem operator takes the arguments that are not.
struct Witness {
  const Operator* predicate;
  std::size_t place;
  const Operator* skolem;
};

// That a step keeps a predicate, or that an origin has it.
struct StepProof {
  logic::Replacements unknowns;  // For the variables of the step and the parameters of the predicate.
  Judgement proof;
};

// Each call is shown to lower the rank, and is then set aside, or else not to raise it.
struct RankProof {
  struct Call {
    bool lowers;
    Judgements proofs;
  };
  logic::Ranking ranking;
  std::vector<Call> calls;
};

class Kernel {
 public:
  explicit Kernel(const logic::Reading& reading)
      : reading_(reading), terms_(reading.terms()), arithmetic_(reading.values()) {}

  Arithmetic& arithmetic() { return arithmetic_; }

  // `last` refutes the negation of `goal` and some further assumptions, which become the hypotheses.
  Judgement check(const Certificate& certificate, StepId last, Id goal, std::span<const Judgement> judged = {});
  // A goal that is `true`, or one of the hypotheses.
  [[nodiscard]] Judgement trivial(Id goal) const;
  // The formula of a consequence or a hypothesis.
  [[nodiscard]] Judgement axiom(const logic::Equation& equation) const;
  // See `logic::law_of_projections`.
  [[nodiscard]] Judgement projections(SymbolId pair) const;
  // `main`, with the hypotheses of `lemma` for the one that is its goal.
  [[nodiscard]] Judgement cut(const Judgement& lemma, const Judgement& main) const;
  [[nodiscard]] Judgement induct(const Induction& induction) const;
  [[nodiscard]] Judgements induct_jointly(std::span<const Member> members) const;
  // A lemma of an earlier proof, with variables.
  [[nodiscard]] Judgement recall(const TheoremPtr& lemma) const;

  // These show a side condition, each for one `Condition::Method`. The proofs are of its obligations, in order.
  void show(logic::ConditionId id, const Judgements& proofs);
  void show_termination(logic::ConditionId id, std::span<const RankProof> rounds);
  void show_agreement(const logic::OverlapList& together, std::span<const Judgements> proofs);
  void show_model(logic::ConditionId id, const logic::Interpretation& interpretation, const Judgements& proofs);
  // The conditions that `id` rests on and that are not shown, itself included.
  [[nodiscard]] logic::ConditionIds unshown(logic::ConditionId id) const;
  [[nodiscard]] bool has_proof(logic::ConditionId id) const { return proofs_.contains(id); }

  [[nodiscard]] Draft state(Implication implication, const Judgement& proof, Hypotheses hypotheses) const;
  // For each predicate, the proofs of the origins and then of the steps. They may assume the `known` invariants.
  [[nodiscard]] Draft state_invariant(const Sort* state, const logic::Start& start,
                                      const std::vector<const Operator*>& predicates, std::span<const TheoremPtr> known,
                                      std::span<const StepProof> proofs, const Exprs& assumed = {},
                                      std::span<const Witness> witnesses = {}) const;
  // The same for formulas. After a step, each may also assume the earlier ones. One that `follows` has one proof.
  [[nodiscard]] Draft state_invariant(const Sort* state, const logic::Start& start,
                                      std::span<const Property> properties, const Exprs& assumed,
                                      std::span<const TheoremPtr> known, std::span<const StepProof> proofs) const;
  // Some predicates of an invariant that was proved in a block on this module, which only defines further ones.
  [[nodiscard]] Draft state_part_of(const TheoremPtr& whole, const std::vector<const Operator*>& predicates) const;
  // For the trusted checkers of graph arguments alone: what one has accepted of the module's rules, given `premises`
  // and that `roots` evaluate as the reading says. An `Invariant` has to be of the system of `read_rules`.
  [[nodiscard]] Draft state_by_graph_argument(Statement statement, std::span<const TheoremPtr> premises,
                                              std::vector<logic::Root> roots) const;

  struct Needs {
    logic::Cone cone;
    logic::ConditionIds unshown;
    std::vector<TheoremPtr> theorems;
    std::vector<const Axiom*> hypotheses;  // Those of the module that need a model, shown or not.
  };
  [[nodiscard]] Needs needs(const Draft& draft) const;
  [[nodiscard]] TheoremPtr conclude(const Draft& draft) const;

 private:
  // All that a basis rests on, through the proofs of its conditions.
  struct Closure {
    Basis basis;
    logic::ConditionIds unshown;
  };
  [[nodiscard]] std::vector<Ids> cases_of(const Member& member, std::vector<Id>& arbitrary, Basis& basis) const;
  void check_skolems(std::span<const Property> properties, const Exprs& others) const;
  void close(const Basis& basis, Closure& closure) const;
  void close(logic::ConditionId id, Closure& closure) const;
  void close(const TheoremPtr& theorem, Closure& closure) const;
  void add_proof(const Judgement& proof, const logic::Sequent& obligation, Basis& basis) const;
  void add_proofs(const Judgements& proofs, std::span<const logic::Sequent> obligations, Basis& basis) const;
  void record(std::span<const logic::ConditionId> shown, const Basis& basis);

  const logic::Reading& reading_;
  logic::TermPool& terms_;
  Arithmetic arithmetic_;
  std::unordered_map<logic::ConditionId, Basis> proofs_;
};

// Linear patterns, of which each value of the sort is an instance. None if the sort has no such form.
std::optional<Ids> patterns_of(const logic::Values& values, SortId sort, Induction::Expansion::Form form);
// Whether the `values` for the variables of `used` come before the case `instance` of `member`, by their measures.
logic::Size compare_measures(const logic::Reading& reading, const Member& used, const logic::Replacements& values,
                             const Member& member, const logic::Replacements& instance);
// That the number of `member` is less at `values` than at `instance`.
Id is_less(logic::TermPool& terms, Id number, const logic::Replacements& values, const logic::Replacements& instance);
Expr state_variable(const Sort* state);
// That `predicate` holds of `state`.
Property property_of(const Signature& signature, const Operator* predicate, const Sort* sort, const Expr& state,
                     std::span<const Witness> witnesses);
inline Expr skolemised(const Property& property) { return substitute(property.formula, property.witnesses); }
// Its predicates and its formulas, on `state_variable`.
Exprs formulas_of(const Signature& signature, const Invariant& invariant, const Sort* state);
// With unknowns for the variables that it does not bind.
Id intern_hypothesis(logic::TermPool& terms, const Hypothesis& hypothesis);
// Whether `theorem` is an invariant that holds in `system`, which is one of the module of `reading`.
bool is_invariant_of(const Theorem& theorem, const logic::Reading& reading, const logic::System& system);

}  // namespace doppio::kernel
