// A call that can occur twice in one run of a procedure is evaluated once: twice in a rule, or in the condition of one
// rule and then in a later rule. It has a cell in the frame, which holds nothing at first, and then the call's value or
// its suspension.
#pragma once

#include "rewrite/code_builder.h"
#include "rewrite/pattern.h"

namespace doppio {

struct CallCell {
  // A variable that may have changed since the cell was filled, and the slot with what it was then. Another match may
  // bind it to something else. Or it is passed lazily and has been evaluated, which a result with suspensions can show.
  struct Guard {
    Expr variable;
    bool is_fixed = false;  // Only the second can happen.
    Operand last{};
  };
  Operand at;
  SmallVector<Guard, 1> guards{};
  std::optional<Operand> barred_steps{};  // Under `exec`: the machine's count when the cell was made.
};

// By the call as one rule writes it.
struct CallCells {
  HashMap<Expr, CallCell> in_condition;
  HashMap<Expr, CallCell> in_body;
};

// Whether calls may be shared with those below an argument, and with the argument itself.
bool shares_below(const Expr& expr, std::size_t position);
bool shares_argument(CodeBuilder& code, const Expr& expr, std::size_t position);

// Whether occurrences may share a suspension. Under `exec`, one of them could take its transitions before a condition
// looks at another.
bool shares_suspensions(const ProgramOptions& options);

// Adds cells for what one rule repeats. They must be emptied for each match, so this emits code after the matching.
// `apart` says that a call in the condition need not have the value of the same call in the body.
void open_own_cells(CodeBuilder& code, const Axiom& axiom, const Expr& body, bool apart, CallCells& cells);

// Between a condition and its right side. Under `exec`, what passed over a transition has to be evaluated again.
void empty_barred_cells(CodeBuilder& code, const Expr& body, const CallCells& cells);

// The calls of one rule under names that mean the same in every rule: a variable is named by its place in the
// arguments.
class NamedCalls {
 public:
  struct Call {
    Expr name;
    Expr written;
    bool in_condition;
  };

  NamedCalls(CodeBuilder& code, const Axiom& axiom, const Exprs& variables, std::span<const Pattern* const> arguments);

  [[nodiscard]] std::span<const Call> calls() const { return calls_; }
  // Emits the code that makes an empty cell for the call.
  [[nodiscard]] CallCell open(CodeBuilder& code, const Call& call) const;
  // Of those that are open, by name.
  [[nodiscard]] CallCells cells_among(CodeBuilder& code, const HashMap<Expr, CallCell>& open) const;

 private:
  void name_variables(const Pattern& pattern, const Exprs& variables, const std::string& place, bool is_fixed);

  Substitution names_;
  Exprs fixed_;  // The variables that every match binds to the same.
  std::vector<Call> calls_;
};

}  // namespace doppio
