#include "prove/questions.h"

#include "solve/bench.h"
#include "solve/solver.h"

namespace doppio {

using namespace solve;

Expr sameness(Solver& solver, const Expr& left, const Expr& right) {
  return sameness(solver.reading().terms(), left, right);
}

Expr sameness(const TermPool& terms, const Expr& left, const Expr& right) {
  const Signature& signature = terms.signature();
  const bool is_coarse = terms.is_coarse(signature.sort_of(left)) && terms.is_coarse(signature.sort_of(right));
  return Expr::application(signature.builtin_operator(is_coarse ? Builtin::Identical : Builtin::Equals), {left, right});
}

bool may_be_catch_all(Solver& solver, const Axiom* equation) {
  Bench& bench = solver.bench();
  const auto yields = [&](const Overlap* overlap) {
    return overlap->kind == Overlap::Kind::Earlier &&
           !bench.conditions.show(bench.reading.conditions().of_overlap(*overlap));
  };
  return std::ranges::any_of(bench.reading.equations().all(), [&](const Equation& read) {
    return read.written == equation && read.standing == Standing::Definition &&
           std::ranges::any_of(bench.reading.overlaps().of(read), yields);
  });
}

}  // namespace doppio
