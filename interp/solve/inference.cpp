#include "solve/inference.h"

#include <fmt/format.h>

#include <cassert>

#include "logic/matcher.h"
#include "solve/proof_log.h"

namespace doppio::solve {
namespace {

// That `formula` is false, assuming its negation.
StepId denied(ProofLog& log, TermPool& terms, Id formula) {
  return log.restate(formula, Id::False, log.assume(terms.negate(formula)));
}

// `holds` shows `goal`.
Judgement check(kernel::Kernel& kernel, ProofLog& log, TermPool& terms, Id goal, StepId holds) {
  const StepId absurd = log.transport(goal, Id::False, holds, denied(log, terms, goal));
  return kernel.check(log.certificate, absurd, goal);
}

}  // namespace

Id Inference::fresh(Id like, Shape shape) {
  const SortId sort = terms_[like].sort;
  return terms_.leaf(shape, fmt::format("{}[{}]", terms_.sorts().sort(sort)->name.view(), ++count_), sort);
}

Replacements Inference::unknowns_for(Id term) {
  Replacements unknowns;
  for (const Id variable : terms_.leaves(term, Shape::Variable)) unknowns.push_back({variable, fresh(variable)});
  return unknowns;
}

Judgement Inference::assume(Id goal) {
  const Replacements unknowns = unknowns_for(goal);
  ProofLog log(true);
  const StepId absurd = log.assume(Id::False);
  return generalise(goal, unknowns, kernel_.check(log.certificate, absurd, terms_.replace(goal, unknowns)));
}

Judgement Inference::by_cases(Id premise, Id goal, const Judgement& if_so, const Judgement& if_not) {
  ProofLog log(true);
  const auto refute = [&](Id literal, const Judgement& known) {
    const Id clause = known.sequent().goal;
    assert(clause == terms_.implies(literal, goal));
    const std::array sides{denied(log, terms_, terms_.negate(literal)), denied(log, terms_, goal)};
    return log.transport(clause, Id::False, log.assume(clause),
                         log.add(kernel::Rule::Congruence, sides, std::array{clause}));
  };
  const std::array both{refute(premise, if_so), refute(terms_.negate(premise), if_not)};
  const StepId absurd = log.add(kernel::Rule::Resolve, both, std::array{premise});
  return kernel_.cut(if_so, kernel_.cut(if_not, kernel_.check(log.certificate, absurd, goal)));
}

Judgement Inference::resolve(Id pivot, const Judgement& if_so, const Judgement& if_not) {
  ProofLog log(true);
  const std::array both{log.add(kernel::Rule::Judged, {}, {}, 0), log.add(kernel::Rule::Judged, {}, {}, 1)};
  const StepId absurd = log.add(kernel::Rule::Resolve, both, std::array{pivot});
  return kernel_.check(log.certificate, absurd, if_so.sequent().goal, std::array{if_so, if_not});
}

Judgement Inference::split(SortId sort, const Ids& named, const Judgements& cases) {
  assert(!cases.empty());
  ProofLog log(true);
  std::vector<StepId> each;
  while (each.size() < cases.size()) each.push_back(log.add(kernel::Rule::Judged, {}, {}, each.size()));
  const StepId absurd = log.add(kernel::Rule::Split, each, as_span(named), index_of(sort));
  return kernel_.check(log.certificate, absurd, cases[0].sequent().goal, cases);
}

Judgement Inference::conjoin(const Judgements& parts) {
  assert(!parts.empty());
  if (parts.size() == 1) return parts[0];
  ProofLog log(true);
  Ids formulas;
  std::vector<StepId> each;
  for (const Judgement& part : parts) each.push_back(log.assume(formulas.emplace_back(part.sequent().goal)));
  const Id all = terms_.make(Shape::And, formulas);
  Judgement whole = check(kernel_, log, terms_, all, log.add(kernel::Rule::Congruence, each, std::array{all}));
  for (const Judgement& part : parts) whole = kernel_.cut(part, whole);
  return whole;
}

Judgement Inference::specialise(const Judgement& general, const Replacements& values, std::optional<std::size_t> part) {
  const Id whole = general.sequent().goal;
  const Id instance = terms_.replace(whole, values);
  const Id wanted = part ? terms_[instance].args[*part] : instance;
  const Replacements unknowns = unknowns_for(wanted);
  ProofLog log(true);
  StepId holds = log.instance(log.assume(whole), values);
  if (part) holds = log.add(kernel::Rule::Part, std::array{holds}, {}, *part);
  const Judgement ground = check(kernel_, log, terms_, terms_.replace(wanted, unknowns), log.instance(holds, unknowns));
  return generalise(wanted, unknowns, kernel_.cut(general, ground));
}

// An induction with one case and no hypothesis.
Judgement Inference::generalise(Id formula, const Replacements& unknowns, Judgement instance) {
  assert(unknowns.size() == terms_.leaves(formula, Shape::Variable).size());
  if (unknowns.empty()) return instance;
  kernel::Induction induction{formula, unknowns[0].from, {}, {}, {}};
  for (const Replacement& unknown : unknowns) induction.unknowns.push_back(unknown.to);
  induction.cases.push_back({{}, std::move(instance)});
  return kernel_.induct(induction);
}

bool match(const Values& values, Id pattern, Id term, Replacements& bindings) {
  Matcher matcher(values, Matcher::Reach::Written, bindings);
  return matcher.match(pattern, term, [&] {
    bindings = matcher.bindings();
    return true;
  });
}

}  // namespace doppio::solve
