// What a score sets out to prove, and what it relies on. Each statement gets a tree of cases whose leaves are blocks.
#pragma once

#include "prove/audit/desk.h"

namespace doppio::audit {

struct Statement;

// A transition system of the stage.
struct Runs {
  Runs(solve::Bench& bench, logic::System system);

  [[nodiscard]] bool has_actions() const { return system.style == logic::System::Style::Observational; }

  logic::System system;
  std::vector<logic::Step> steps;  // The origins come first.
  Id state;                        // The kernel's variable for it.
  solve::Prover prover;
};

// A proof has the hypothesis that `source` holds with these values for some of its variables.
struct Use {
  Statement* source;
  Replacements values;
  Span span;
  Id needed;  // What the block asked for.
};

// A case of an induction, or a step of a system, or all that there is to show.
struct Obligation {
  Replacements values;  // For the variables of the statement, and of the step.
  Id goal;
  const logic::Step* step = nullptr;
  Id before = Id::None;
  Id after = Id::None;
  Id condition = Id::None;
  std::optional<Judgement> proof{};
  std::vector<Use> uses{};
};

struct Statement {
  enum class Origin {
    Score,    // The blocks are about it.
    Lemma,    // A block assumes it.
    Claim,    // A claim states it.
    Allowed,  // A claim lets it be assumed.
    Choice,   // It is the axiom of some Skolem functions.
    Known,    // A proving command has shown it.
  };
  enum class Method {
    Cases,
    Induction,  // A block has the usual step, or states its hypothesis as an equation.
    Perhaps,    // A block may be a step of an induction, or else a theorem that only looks like one.
  };
  Origin origin;
  Expr written;  // It is read as `formula`.
  Id formula;
  Forms forms;  // As something that is known.
  Span span;
  Runs* runs = nullptr;         // If it has the variable for a state.
  Id conclusion = Id::None;     // Of `formula`, unless it is known. Blocks are about the statement if they end in it.
  std::uint64_t operators = 0;  // Those that the conclusions of all its forms have. See `Shapes::operators`.
  Method method = Method::Cases;
  std::vector<const Block*> blocks{};          // Those that it was guessed from, unless it is an induction.
  bool is_split = false;                       // Several of them have cases of their own.
  Ids conditions{};                            // Its premises that the blocks have as equations.
  bool is_of_case = false;                     // It was assumed only of the constants of a block.
  std::vector<const Statement*> assumed_by{};  // If it is a lemma.
  TheoremPtr theorem{};                        // If it is known.
  bool is_invariant = false;                   // It is about reachable states only.

  // The argument for it.
  bool is_developed = false;
  bool is_by_runs = false;
  bool is_by_solver = false;
  Ids unknowns{};
  std::vector<kernel::Induction::Expansion> expansions{};
  Id number = Id::None;
  std::vector<Obligation> obligations{};
  std::vector<const Block*> used{};
  bool has_identities = false;  // A block has needed a coarse `_=_` to be identity.
  std::vector<Finding> gaps{};
  std::optional<Judgement> judgement{};

  [[nodiscard]] bool is_assumed() const { return origin == Origin::Allowed || origin == Origin::Choice; }
  [[nodiscard]] bool is_given() const { return is_assumed() || origin == Origin::Known; }
  [[nodiscard]] bool is_complete() const {
    return is_given() ||
           (gaps.empty() && !obligations.empty() &&
            std::ranges::all_of(obligations, [](const Obligation& each) { return each.proof.has_value(); }));
  }
};

class Statements {
 public:
  explicit Statements(Desk& desk) : desk_(desk), terms_(desk.terms) {}

  // From now on, statements about its states are about those that it reaches.
  Runs& add_runs(logic::System system);
  // Null unless the sort is that of a system. One with actions is found by its initial constant.
  Runs* runs_of(SortId sort);

  // For all values of its variables and unknowns. `state`, if given, is the one of them that is to be the state.
  Statement& add(Id formula, Statement::Origin origin, Span span, Id state = Id::None);
  // The same, unless there is such a lemma already.
  Statement& lemma(Id formula, Span span, Id state);
  // The axiom of choice for the predicate of the call. It supplies nothing by itself.
  Statement& choice(Id call);
  void restate(Statement& statement, Id formula);
  void add_known(const TheoremPtr& theorem);
  // It supplies nothing any more.
  void withdraw(const Statement& statement);
  // Of two that supply the same, the one that comes first is taken.
  void put_general_first();

  struct Instance {
    Statement* source;
    Replacements values;
  };
  // A statement, of those that `may_use` accepts, that `formula` follows from by its form, where `known` hold.
  std::optional<Instance> supply(Id formula, std::span<const Id> known,
                                 FunctionRef<bool(const Statement&, const Replacements&)> may_use);
  // Whether the conclusion of the block is an instance of that of the statement.
  std::optional<Replacements> instance_in(const Statement& statement, const Block& block);
  // The blocks of which that may be so.
  std::vector<const Block*> blocks_near(const Statement& statement);

  [[nodiscard]] const std::vector<Statement*>& all() const { return order_; }

 private:
  std::optional<Replacements> subsumes(const Form& general, const Form& special, std::span<const Id> known,
                                       FunctionRef<bool(const Replacements&)> is_wanted);

  Desk& desk_;
  logic::TermPool& terms_;
  std::deque<Statement> store_;
  std::vector<Statement*> order_;
  std::deque<Runs> runs_;
  HashMap<SortId, Runs*> runs_by_sort_;
  HashMap<SymbolId, Statement*> choices_;
};

// The predicate that the statement says of the state and of different variables; null if it says something else.
const Operator* predicate_of(Desk& desk, const Statement& statement);

// Adds what the blocks seem to be about: first the inductions, and then the goals that they split into cases.
void guess_statements(Desk& desk, Statements& statements);
// In groups whose whole formulas, premises included, differ only in names.
std::vector<std::vector<const Block*>> group_by_formula(Desk& desk, std::span<const Block* const> blocks);
// The statement of which these blocks, whose conclusions differ only in names, are the cases.
Statement& add_group(Desk& desk, Statements& statements, std::span<const Block* const> blocks);
// Whether it shows, for a step of the rules, that a predicate holds after it if it did before.
bool is_step_of_rules(Desk& desk, const Block& block, const logic::Step& step);

}  // namespace doppio::audit
