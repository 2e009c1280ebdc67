#include "prove/audit/derived_rules.h"

#include "solve/proof_log.h"

namespace doppio::audit {

using kernel::StepId;

Judgement contradiction(Desk& desk, Id formula) {
  solve::ProofLog log(true);
  const StepId is_false = log.restate(Id::False, formula, log.assume(desk.terms.negate(formula)));
  return desk.bench.kernel.check(log.certificate, log.chain(is_false, log.assume(formula)), Id::False);
}

Judgement modus_ponens(Desk& desk, const Judgement& premise, const Judgement& implication) {
  kernel::Kernel& kernel = desk.bench.kernel;
  const Id clause = implication.sequent().goal;
  const Ids& sides = desk.terms[clause].args;
  solve::ProofLog log(true);
  const auto denied = [&](Id side) { return log.restate(side, Id::False, log.assume(desk.terms.negate(side))); };
  const StepId is_false =
      log.add(kernel::Rule::Congruence, std::array{denied(sides[0]), denied(sides[1])}, std::array{clause});
  const StepId absurd = log.transport(clause, Id::False, log.assume(clause), is_false);
  return kernel.cut(premise, kernel.cut(implication, kernel.check(log.certificate, absurd, sides[1])));
}

Judgement split_at_end(Desk& desk, SortId sort, const Ids& named, const kernel::Judgements& cases) {
  solve::ProofLog log(true);
  std::vector<StepId> each;
  while (each.size() < cases.size()) each.push_back(log.add(kernel::Rule::Judged, {}, {}, each.size()));
  const StepId absurd = log.add(kernel::Rule::SplitAtEnd, each, as_span(named), index_of(sort));
  return desk.bench.kernel.check(log.certificate, absurd, cases[0].sequent().goal, cases);
}

}  // namespace doppio::audit
