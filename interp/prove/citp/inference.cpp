#include "prove/citp/inference.h"

#include <fmt/core.h>

#include <cassert>

#include "logic/matcher.h"
#include "solve/proof_log.h"

namespace doppio::citp {
namespace {

using namespace logic;
using kernel::StepId;
using solve::ProofLog;

// That `formula` is false, assuming its negation.
StepId denied(ProofLog& log, TermPool& terms, Id formula) {
  return log.restate(formula, Id::False, log.assume(terms.negate(formula)));
}

// `holds` shows `goal`.
Judgement check(kernel::Kernel& kernel, ProofLog& log, TermPool& terms, Id goal, StepId holds) {
  const StepId absurd = log.transport(goal, Id::False, holds, denied(log, terms, goal));
  return kernel.check(log.certificate, absurd, goal);
}

// What stands between a case and the patterns.
struct Obstacle {
  bool is_undecided = false;
  Id unknown = Id::None;  // Its cases would tell more.
};

Obstacle find_obstacle(const Values& values, Id term, std::span<const Id> patterns) {
  TermPool& terms = values.terms();
  const auto covers = [&](Id pattern) {
    Replacements bindings;
    return match(values, pattern, term, bindings);
  };
  Obstacle found;
  if (std::ranges::any_of(patterns, covers)) return found;
  for (const Id pattern : patterns) {
    Matcher matcher(values, Matcher::Reach::Possible);
    matcher.match(pattern, term, [&] {
      found.is_undecided = true;
      Ids blocking = matcher.conditions();
      if (matcher.obstacle() != Id::None) blocking.insert(blocking.begin(), matcher.obstacle());
      // A case that has outgrown a pattern comes no nearer to it.
      if (terms[term].size > terms[pattern].size + 1) return false;
      for (const Id unknown : terms.leaves(terms.make(Shape::Or, blocking), Shape::Unknown)) {
        const SortId sort = terms[unknown].sort;
        if (!terms.occurs(unknown, term) || !is_divisible(values, sort)) continue;
        found.unknown = unknown;
        return true;
      }
      return false;
    });
    if (found.unknown != Id::None) break;
  }
  return found;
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

bool is_divisible(const Values& values, SortId sort) {
  return values.is_closed(sort) ||
         (values.is_open(sort) && !values.sorts().is_error(sort) && !values.constructors(sort).empty());
}

Division divide(const Values& values, Inference& inference, Id unknown, std::span<const Id> patterns) {
  constexpr std::size_t kMostCases = 2000;
  TermPool& terms = values.terms();
  Division division{{}, {unknown}, {}, nullptr};
  std::vector<Id>& cases = division.cases;
  for (std::size_t next = 0; next < cases.size();) {
    const Obstacle obstacle = find_obstacle(values, cases[next], patterns);
    if (obstacle.unknown == Id::None || cases.size() > kMostCases) {
      if (obstacle.is_undecided) add_unique(division.undecided, cases[next]);
      ++next;
      continue;
    }
    // The kernel expands an unknown in the first case that has it, which may be one that needed no more.
    const auto place = std::ranges::find_if(cases, [&](Id term) { return terms.occurs(obstacle.unknown, term); });
    const SortId sort = terms[obstacle.unknown].sort;
    if (!values.is_closed(sort)) division.open_sort = terms.sorts().sort(sort);
    kernel::Induction::Expansion expansion{obstacle.unknown, {}};
    std::vector<Id> finer;
    for (const Id value : values.cases(sort)) {
      const Replacements parts = inference.unknowns_for(value);
      for (const Replacement& part : parts) expansion.parts.push_back(part.to);
      finer.push_back(terms.replace(*place, {{obstacle.unknown, terms.replace(value, parts)}}));
    }
    division.expansions.push_back(std::move(expansion));
    next = static_cast<std::size_t>(place - cases.begin());
    cases.insert(cases.erase(place), finer.begin(), finer.end());
  }
  return division;
}

}  // namespace doppio::citp
