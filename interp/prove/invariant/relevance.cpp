#include "prove/invariant/relevance.h"

namespace doppio::solve {
namespace {

// The operators that `term` leads to, by all equations but those about other actions than that of `after`.
void add_operators(const Prover& prover, Id term, Id after, HashSet<SymbolId>& found) {
  const TermPool& terms = prover.terms();
  for (const Id arg : terms[term].args) add_operators(prover, arg, after, found);
  if (terms[term].shape != Shape::Application || !found.insert(terms[term].symbol).second) return;
  const auto is_other_action = [&](Id arg) {
    return terms[arg].shape == Shape::Application && terms[arg].sort == prover.policy().opaque &&
           !terms.has_head(after, terms[arg].symbol);
  };
  for (const Equation* definition : prover.definitions(terms[term].symbol)) {
    if (std::ranges::any_of(terms[definition->lhs].args, is_other_action)) continue;
    for (const Id part : {definition->rhs, definition->condition}) add_operators(prover, part, after, found);
  }
}

}  // namespace

Problem with_close_premises(Obligations& obligations, const StepObligation& obligation, std::size_t strangers) {
  const Prover& prover = obligations.prover();
  HashSet<SymbolId> at_hand;
  add_operators(prover, obligation.problem.goal, obligation.after, at_hand);
  Problem problem = obligation.problem;
  std::erase_if(problem.premises, [&](const Premise& premise) {
    HashSet<SymbolId> own;
    add_operators(prover, premise.formula, obligation.before, own);
    const auto is_strange = [&](Id observer) {
      return own.contains(prover.terms()[observer].symbol) && !at_hand.contains(prover.terms()[observer].symbol);
    };
    return static_cast<std::size_t>(std::ranges::count_if(obligations.observers(), is_strange)) > strangers;
  });
  return problem;
}

}  // namespace doppio::solve
