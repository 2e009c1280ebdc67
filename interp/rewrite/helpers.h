// The shared implementations of instructions, which both executors call. Each names the fields that it reads.
// A helper that is a test gives null for no.
#pragma once

#include "rewrite/code.h"
#include "rewrite/pattern.h"

namespace doppio::helpers {

// ---- Terms
Term equal(Machine& machine, Term* frame, const Instruction& instruction);         // a, b
Term identical(Machine& machine, Term* frame, const Instruction& instruction);     // a, b; notes a doubt if unsure
Term view(Machine& machine, Term* frame, const Instruction& instruction);          // a
Term force(Machine& machine, Term* frame, const Instruction& instruction);         // a
Term same(Machine& machine, Term* frame, const Instruction& instruction);          // a, b; in representation too
Term hash_literal(Machine& machine, Term* frame, const Instruction& instruction);  // a; 0 for any other term
// The new suspension a, with the value that the cell b knows; or the suspension in b, if that has the same term.
Term share(Machine& machine, Term* frame, const Instruction& instruction);
Term poll(Machine& machine, Term* frame, const Instruction& instruction);
Term construct(Machine& machine, Term* frame, const Instruction& instruction);  // symbol, operands
struct Template {
  Expr expr;
  Exprs variables;
};
Term suspend(Machine& machine, Term* frame, const Instruction& instruction);  // a `Template`, operands

// ---- The arguments of the running procedure, which is `symbol`'s
Term fits(Machine& machine, Term* frame, const Instruction& instruction);
Term fits_lower_rank(Machine& machine, Term* frame, const Instruction& instruction);

Term drop_identity(Machine& machine, Term* frame, const Instruction& instruction);
// Their collection, which may hold suspensions; null if one of them is empty.
Term join_unevaluated(Machine& machine, Term* frame, const Instruction& instruction);
// Gives the result, unless rules have to be tried (a says if there are any); then a bag's new element is second,
// and the slot b says whether it was first.
Term prepare_join(Machine& machine, Term* frame, const Instruction& instruction);

// ---- The collection a, of `symbol`
Term count(Machine& machine, Term* frame, const Instruction& instruction);
Term element(Machine& machine, Term* frame, const Instruction& instruction);  // at b
// The leaf that holds the element at b. The slots of the two operands get the places where it starts and ends.
Term find_leaf(Machine& machine, Term* frame, const Instruction& instruction);
Term slice(Machine& machine, Term* frame, const Instruction& instruction);    // between two operands
Term without(Machine& machine, Term* frame, const Instruction& instruction);  // the indices in operands
Term join(Machine& machine, Term* frame, const Instruction& instruction);     // with b
// The operands of these two are a run: a sequence, and two places in it. For the second, then the last place to try.
Term has_run(Machine& machine, Term* frame, const Instruction& instruction);   // at b
Term seek_run(Machine& machine, Term* frame, const Instruction& instruction);  // where it may start, from b on
// The next element from b on that has the symbol in the first operand, up to the place in the second.
Term seek_symbol(Machine& machine, Term* frame, const Instruction& instruction);
// Between two operands, and to be evaluated across the seam, which is after the procedure's first argument.
Term reopen_seam(Machine& machine, Term* frame, const Instruction& instruction);
Term find_equal(Machine& machine, Term* frame, const Instruction& instruction);   // where b would be
Term find_prefix(Machine& machine, Term* frame, const Instruction& instruction);  // where b(operands, ...) would be
// The candidates for b(operands, ...), or for anything if b is `Nothing`, in the order in which they were written.
// The slot `result` holds the last one.
Term first_written(Machine& machine, Term* frame, const Instruction& instruction);
Term next_written(Machine& machine, Term* frame, const Instruction& instruction);
Term skip_equal(Machine& machine, Term* frame, const Instruction& instruction);  // the next after b that differs
Term leaves_two(Machine& machine, Term* frame, const Instruction& instruction);  // when operands are taken away
Term reopen_top(Machine& machine, Term* frame, const Instruction& instruction);  // a, if it is headed by `symbol`
Term reopen(Machine& machine, Term* frame, const Instruction& instruction);      // a, to be evaluated afresh
Term suspend_collection(Machine& machine, Term* frame, const Instruction& instruction);

// ---- The general matcher. The subject is a; b and the slot after it hold the state, which starts as zeros.
struct GeneralMatch {
  struct Link {
    std::size_t variable;
    Operand at;
  };
  Pattern pattern;
  std::size_t variables;
  std::vector<Link> inputs;
  std::vector<Link> outputs;
  bool unevaluated;
};
Term next_match(Machine& machine, Term* frame, const Instruction& instruction);

// ---- The context of evaluation. The first two give the old one.
Term enter_argument(Machine& machine, Term* frame, const Instruction& instruction);  // a is a `Behaviour`
Term enter_condition(Machine& machine, Term* frame, const Instruction& instruction);
Term restore_context(Machine& machine, Term* frame, const Instruction& instruction);  // a
Term outside_condition(Machine& machine, Term* frame, const Instruction& instruction);
Term count_barred(Machine& machine, Term* frame, const Instruction& instruction);
Term behaviour_allowed(Machine& machine, Term* frame, const Instruction& instruction);

// ---- Reports
Term assumption_failed(Machine& machine, Term* frame, const Instruction& instruction);
Term doubt_condition(Machine& machine, Term* frame, const Instruction& instruction);  // a
Term add_step(Machine& machine, Term* frame, const Instruction& instruction);  // an `Axiom`, result a, condition b
Term count_condition(Machine& machine, Term* frame, const Instruction& instruction);  // an `Axiom`
Term count_rewrite(Machine& machine, Term* frame, const Instruction& instruction);    // an `Axiom`
struct TracedRule {
  const Axiom* axiom;
  Exprs variables;
};
Term trace_rewrite(Machine& machine, Term* frame,
                   const Instruction& instruction);  // a `TracedRule`, result a, operands

}  // namespace doppio::helpers
