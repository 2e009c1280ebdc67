// The compiled form of one theory. Code is made on first call, and when the layers change, only code that has their
// equations, or whose assumptions no longer hold, is made again.
#pragma once

#include "module/theory.h"
#include "rewrite/code.h"
#include "term/terms.h"

namespace doppio {

struct ProgramOptions {
  bool transitions = false;  // `exec`: transitions rewrite too.
  // Assume that every term is well sorted and every conditional is decided. Then sort tests can go, and lazy
  // arguments can be evaluated early. The machine gives up on the program when an assumption fails.
  bool optimistic = false;
  bool counted = false;  // Tell the observer of each rewrite.
  bool traced = false;   // Build every right side as a term first, and show it to the observer.
  bool chained = true;   // Let the equations of layers fall through to the code of the base.
  // The rest is for optimistic programs.
  // Evaluate early what both branches of a conditional need. If the conditional is then undecided, that was more than
  // the language evaluates, and may not have ended.
  bool speculative = false;
  bool steps_in_arguments = false;  // Under `exec`: evaluating a lazy argument may take a transition.
  bool drops_terms = false;         // Assume that nothing looks at a suspension once it has been evaluated.
  friend bool operator==(const ProgramOptions&, const ProgramOptions&) = default;
};

// Whether behavioural equations may be used in an argument.
enum class Behaviour : std::uint8_t { Inherit, Allow, Forbid, AsCommand };

class Program {
 public:
  Program(Theory& theory, Terms& terms, ProgramOptions options) : theory_(theory), terms_(terms), options_(options) {}

  // Must be called after the layers have changed, and not during a reduction.
  void synchronise();

  [[nodiscard]] const ProgramOptions& options() const { return options_; }
  Theory& theory() { return theory_; }
  Terms& terms() { return terms_; }
  [[nodiscard]] const Signature& signature() const { return terms_.signature(); }

  const Convention& convention(SymbolId symbol) {
    const Known& known = conventions_[index_of(symbol)];
    return known.epoch == epoch_ ? known.convention : compute_convention(symbol);
  }
  Procedure& procedure(SymbolId symbol, Role role = Role::Main);
  // Gives the procedure its code.
  void resolve(Procedure& procedure);
  [[nodiscard]] std::span<Procedure* const> resolved() const { return resolved_; }
  // Where native code goes for a procedure that has no native code.
  const void* interpreter_entry = nullptr;

  // Those of `axioms` that rewrite in this program, in the order of trial.
  [[nodiscard]] std::vector<const Axiom*> rules_among(std::span<const Axiom* const> axioms) const;
  // Whether something may look at an unevaluated term, rather than at its value.
  [[nodiscard]] bool observes_suspensions() const { return observes_suspensions_; }
  // Whether a suspension keeps its term after it has been evaluated.
  [[nodiscard]] bool keeps_suspensions() const { return observes_suspensions_ && !options_.drops_terms; }
  // Whether `ProgramOptions::speculative` has made a difference.
  [[nodiscard]] bool speculates() const { return speculates_; }
  // Those with an explicit strategy that evaluates arguments after its last attempt at the top.
  [[nodiscard]] std::span<const SymbolId> unfinished_symbols() const { return unfinished_; }
  [[nodiscard]] bool is_behavioural() const { return behavioural_; }
  [[nodiscard]] Behaviour behaviour_of(SymbolId symbol, std::size_t position) const;
  // Whether terms with this head are certainly different from terms with another such head.
  bool is_rigid(SymbolId symbol);
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }

 private:
  // What the axioms of a symbol say about how to call it.
  struct Summary {
    std::uint64_t covered = ~std::uint64_t{0};  // Positions where each has a variable that takes anything.
    bool has_axioms = false;                    // On the top declaration.
    bool has_rules = false;
    bool has_user_rules = false;
    bool precedes_builtin = false;
  };
  struct Known {
    Convention convention;
    std::uint64_t epoch = 0;
    std::optional<Summary> base;
  };

  const Convention& compute_convention(SymbolId symbol);
  void summarise(SymbolId symbol, std::span<const Axiom* const> axioms, Summary& summary) const;
  Summary summary(SymbolId symbol);
  [[nodiscard]] bool is_rule(const Axiom& axiom) const;
  Code* base_code(SymbolId symbol, Role role);

  Theory& theory_;
  Terms& terms_;
  ProgramOptions options_;
  std::uint64_t epoch_ = 0;
  std::vector<Known> conventions_;
  std::vector<std::unique_ptr<Procedure>> procedures_;
  std::vector<Procedure*> resolved_;
  std::vector<SymbolId> unfinished_;
  std::uint64_t version_ = 0;  // Of the theory, at the last `synchronise`.
  bool observes_suspensions_ = true;
  bool speculates_ = false;
  bool behavioural_ = false;
};

// Whether a user's equation on an arithmetic operator is tried before the built-in, as it is in CafeOBJ.
bool precedes_builtin(const Signature& signature, SymbolId symbol, const Axiom& axiom);

// The arguments that an explicit strategy evaluates before each attempt at the top, and after the last.
struct Stage {
  std::uint64_t arguments;
  bool then_top;
};
std::vector<Stage> stages_of(const std::vector<int>& strategy);

}  // namespace doppio
