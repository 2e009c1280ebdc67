#include "prove/finite/model.h"

#include <fmt/format.h>

namespace doppio::solve::finite {
namespace {

constexpr std::size_t kCasesBeyond = 2000;
constexpr double kMostInstancesBeyond = 20'000;

// One equation for each operator that no other equation speaks of, and otherwise one for each call.
std::vector<Rewrite> define_choices(FiniteInstance& instance, const Replacements& choices) {
  TermPool& terms = instance.terms();
  const Prover& prover = instance.obligations().prover();
  std::vector<Rewrite> rewrites;
  for (const Replacement& choice : choices) {
    const Node& call = terms[choice.from];
    if (call.shape != Shape::Application) continue;
    Ids pattern = call.args;
    Ids same;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (terms.sorts().same_kind(terms[pattern[i]].sort, prover.policy().opaque)) continue;
      pattern[i] =
          terms.leaf(Shape::Variable, fmt::format("argument# {}", i), terms.head(choice.from).top().arguments[i]);
      same.push_back(terms.same(pattern[i], call.args[i]));
    }
    const Id general = terms.with_args(choice.from, pattern);
    const Equations& equations = prover.reading().equations();
    if (equations.may_reduce(terms.reshape(general, Shape::Variable, Shape::Unknown)) != Id::False) {
      if (equations.may_reduce(choice.from) == Id::False) rewrites.push_back({choice.from, choice.to});
      continue;
    }
    const Id usual = instance.domains().of(terms[general].sort)[0];
    auto known = std::ranges::find(rewrites, general, &Rewrite::left);
    if (known == rewrites.end()) known = rewrites.insert(known, {general, usual});
    if (choice.to != usual) known->right = terms.fold(Shape::If, {terms.all(std::move(same)), choice.to, known->right});
  }
  return rewrites;
}

}  // namespace

ModelReader::ModelReader(Prover& prover, const Replacements& choices)
    : normaliser(prover, Normaliser::Mode::Concrete), finder_(normaliser) {
  for (const Replacement& choice : choices) offer(choice);
}

Id ModelReader::evaluate(Id term) {
  for (;;) {
    const Id value = normaliser.evaluate(term);
    const auto choice = unread_.find(finder_.open_place(value));
    if (choice == unread_.end()) return value;
    normaliser.assume(choice->first, {choice->second});
    read.push_back({choice->first, choice->second});
    unread_.erase(choice);
  }
}

bool holds_beyond(FiniteInstance& instance, const Replacements& choices, std::span<const Id> formulas) {
  TermPool& terms = instance.terms();
  Prover& prover = instance.obligations().prover();
  // No table of calls shows that an operator obeys its attributes.
  const auto has_laws = [&](const Replacement& choice) {
    const Node& call = terms[choice.from];
    return call.shape == Shape::Application &&
           (terms.is_assoc(call.symbol) || terms.is_comm(call.symbol) || terms.identity(call.symbol) != Id::None ||
            terms.head(choice.from).attributes.idem);
  };
  if (std::ranges::any_of(choices, has_laws)) return false;
  ModelReader reader(prover, choices);
  Prover free(prover.bench(), {.opaque = prover.policy().opaque,
                               .freeness = Freeness::OfAllSorts,
                               .uses_hypotheses = false,
                               .consequences_before = 0});
  const std::vector<Rewrite> rewrites = define_choices(instance, choices);
  bool holds = true;
  for (const Id formula : formulas) {
    std::vector<Id> variables = terms.leaves(formula, Shape::Variable);
    std::erase_if(variables, [&](Id variable) { return !instance.domains().is_whole(terms[variable].sort); });
    if (instance.domains().count(variables) > kMostInstancesBeyond) return false;
    instance.domains().for_each(variables, false, [&](const Replacements& values) {
      const Id part = terms.replace(formula, values);
      if (!holds || (!terms[part].has_variables && reader.evaluate(part) == Id::True)) return;
      const ScopedValue names(prover.names().in_use, prover.names().in_use);
      holds =
          CaseSearch(free, {prover.names().on_unknowns(part), {}, {}, rewrites}, {kCasesBeyond, 0}).run().has_value();
    });
  }
  return holds;
}

}  // namespace doppio::solve::finite
