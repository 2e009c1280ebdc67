#include "solve/closed_cases.h"

#include "support/budget.h"

namespace doppio::solve {

const Expr& ClosedCases::expr_of(const TermPool& terms, Id term) {
  const auto [place, is_new] = exprs_.try_emplace(term);
  if (is_new) place->second = terms.to_expr(term);
  return place->second;
}

std::vector<Id> ClosedCases::premises(Tree tree) const {
  std::vector<Id> found;
  HashSet<Tree> seen;
  const auto walk = [&](const auto& self, Tree next) -> void {
    if (!seen.insert(next).second) return;
    budget::poll();
    for (const Id premise : parts_[index_of(next)].premises) add_unique(found, premise);
    for (const Branch& branch : parts_[index_of(next)].branches) self(self, branch.tree);
  };
  walk(walk, tree);
  return found;
}

CaseTree ClosedCases::written(const Values& values, Tree tree) {
  budget::poll();
  const Part& part = parts_[index_of(tree)];
  CaseTree whole{.by_arithmetic = part.by_arithmetic};
  for (const Id premise : part.premises) whole.premises.push_back(expr_of(values.terms(), premise));
  for (const Branch& branch : part.branches) {
    const Replacement sides =
        branch.value == Id::None ? orient(values, branch.subject) : Replacement{branch.subject, branch.value};
    whole.branches.push_back(written(values, branch.tree));
    whole.branches.back().assumption = {expr_of(values.terms(), sides.from), expr_of(values.terms(), sides.to)};
  }
  return whole;
}

}  // namespace doppio::solve
