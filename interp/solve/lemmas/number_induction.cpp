#include "solve/lemmas/number_induction.h"

#include "solve/case_search.h"
#include "solve/inference.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kCasesOnNumbers = 40;

// The calls that `call` makes of its own operator, by those equations that have only variables for arguments.
std::vector<Id> recursive_calls(const Reading& reading, Id call) {
  TermPool& terms = reading.terms();
  const Recursion* recursion = reading.recursions().of(terms[call].symbol);
  std::vector<Id> found;
  for (const RecursiveCall& site : recursion ? std::span(recursion->calls) : std::span<const RecursiveCall>()) {
    const Node& left = terms[site.equation->lhs];
    if (left.symbol != terms[call].symbol || !terms.has_head(site.call, left.symbol) ||
        left.args.size() != terms[call].args.size())
      continue;
    Replacements values;
    for (std::size_t i = 0; i < left.args.size(); ++i) {
      if (terms[left.args[i]].shape == Shape::Variable) values.push_back({left.args[i], terms[call].args[i]});
    }
    if (const Id next = terms.replace(site.call, values); !terms[next].has_variables) add_unique(found, next);
  }
  return found;
}

// For each recursive call, the values for the variables of `formula` that put it in the place of its caller.
std::vector<Replacements> recursive_instances(const Reading& reading, Id formula, const Replacements& unknowns) {
  TermPool& terms = reading.terms();
  std::vector<Id> calls;
  add_calls(reading.values(), formula, calls);
  std::vector<Replacements> found;
  for (const Id call : calls) {
    for (const Id next : recursive_calls(reading, terms.replace(call, unknowns))) {
      Replacements& values = found.emplace_back(unknowns);
      for (std::size_t i = 0; i < std::min(terms[call].args.size(), terms[next].args.size()); ++i) {
        const auto own = std::ranges::find(values, terms[call].args[i], &Replacement::from);
        if (own != values.end() && reading.values().membership(terms[next].args[i], terms[own->from].sort) == Id::True)
          own->to = terms[next].args[i];
      }
    }
  }
  return found;
}

std::optional<InductiveProof> descend(Prover& prover, const LemmaLibrary& library, Id formula,
                                      const Replacements& unknowns, Id number,
                                      std::span<const Replacements> instances) {
  TermPool& terms = prover.terms();
  Problem problem{terms.replace(formula, unknowns)};
  std::vector<kernel::Member::Use> uses;
  for (const Replacements& values : instances) {
    const Id less = kernel::is_less(terms, number, values, unknowns);
    add_unique(problem.premises, Premise{{}, terms.implies(less, terms.replace(formula, values))});
    uses.push_back({0, values});
  }
  const std::vector<Premise> hypotheses = problem.premises;
  std::vector<Id> calls;
  add_calls(prover.values(), problem.goal, calls);
  for (const Premise& hypothesis : hypotheses) add_calls(prover.values(), hypothesis.formula, calls);
  std::vector<std::pair<Id, Replacements>> lemmas;
  for (const LemmaLibrary::Entry& entry : library.entries()) {
    for (Replacements& values : entry.all_triggers.matches(calls, true)) {
      add_unique(problem.premises, Premise{{}, terms.replace(entry.statement.formula, values)});
      lemmas.emplace_back(entry.statement.formula, std::move(values));
    }
  }
  ProvedCase proved{"any number", problem.goal, {}};
  CaseSearch search(prover, std::move(problem), {kCasesOnNumbers, 0});
  const std::optional<Closure> closure = search.run();
  if (!closure) return std::nullopt;
  kernel::Kernel& kernel = prover.bench().kernel;
  kernel::Judgement proof = search.certify(*closure);
  proved.instances.assign(proof.sequent().hypotheses.begin(), proof.sequent().hypotheses.end());
  for (const auto& [lemma, values] : lemmas) {
    if (contains(proved.instances, terms.replace(lemma, values)))
      proof = kernel.cut(Inference(prover.reading(), kernel).specialise(kernel.trivial(lemma), values), proof);
  }
  kernel::Member member{formula, {}, {}, {{std::move(uses), proof}}, {}, number};
  for (const Replacement& unknown : unknowns) member.unknowns.push_back(unknown.to);
  const bool is_inductive =
      std::ranges::any_of(hypotheses, [&](const Premise& each) { return contains(proved.instances, each.formula); });
  return InductiveProof{kernel.induct_jointly({&member, 1})[0], is_inductive ? number : Id::None, {proved}};
}

}  // namespace

std::optional<InductiveProof> induct_on_number(Prover& prover, const LemmaLibrary& library, Id formula,
                                               const Replacements& unknowns) {
  const SortOrder& sorts = prover.terms().sorts();
  if (!sorts.has_role(SortRole::Nat)) return std::nullopt;
  const std::vector<Replacements> all = recursive_instances(prover.reading(), formula, unknowns);
  for (const Replacement& own : unknowns) {
    const SortId sort = prover.terms()[own.from].sort;
    if (!sorts.leq(sort, sorts.with_role(SortRole::Nat)) || !prover.values().is_integer(sort)) continue;
    // An accumulator changes too, but it grows.
    std::vector<Replacements> instances;
    std::ranges::copy_if(all, std::back_inserter(instances), [&](const Replacements& values) {
      const Builtin step = prover.terms().builtin(replacement_for(values, own.from));
      return is_arithmetic(step) && step != Builtin::Add && step != Builtin::Multiply && step != Builtin::Successor;
    });
    if (instances.empty()) continue;
    if (std::optional<InductiveProof> proof = descend(prover, library, formula, unknowns, own.from, instances))
      return proof;
  }
  return std::nullopt;
}

}  // namespace doppio::solve
