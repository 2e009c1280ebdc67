#include "solve/lemmas/tester.h"

#include "solve/induction.h"
#include "solve/model_finder.h"

namespace doppio::solve {
namespace {

constexpr std::uint64_t kStepsForCall = 1500;
constexpr std::uint64_t kWorkForRewrittenCall = 4000;
constexpr std::size_t kModelsToCompare = 60;
constexpr std::size_t kLargestResult = 200;
constexpr std::uint64_t kWorkForNarrowing = 4000;

}  // namespace

Tester::Tester(Prover& prover)
    : prover_(prover),
      terms_(prover.terms()),
      graph_(prover.reading()),
      narrowing_(prover),
      concrete_(prover, Normaliser::Mode::Concrete) {
  choose_model();
}

// Random results would break what the axioms say of a loose operator. Of the models that are found, the one with the
// most varied results makes the fewest conjectures true by accident.
void Tester::choose_model() {
  EquationList hypotheses = prover_.reading().equations().axioms();
  std::erase_if(hypotheses, [](const Equation* axiom) { return axiom->standing != Standing::Hypothesis; });
  if (hypotheses.empty()) return;
  Replacements best;
  std::size_t most_varied = 0;
  std::size_t models = 0;
  try {
    ModelFinder finder(concrete_);
    Ids instances;
    for (const Equation* axiom : hypotheses)
      instances.push_back(
          all_instances(finder, terms_, prover_.reading().equations().formula(*axiom), Samples::kElements));
    instances.erase(std::remove(instances.begin(), instances.end(), Id::None), instances.end());
    finder.find(terms_.make(Shape::And, instances), {},
                {Samples::kElements, limits::kLargestValue, limits::kStepsForWitness}, [&](const Model& model) {
                  std::size_t variety = 1;
                  for (const Replacement& call : model.interpretation) {
                    variety += std::ranges::count_if(model.interpretation,
                                                     [&](const Replacement& other) { return other.to != call.to; });
                  }
                  if (variety > most_varied) best = model.interpretation;
                  most_varied = std::max(most_varied, variety);
                  return ++models == kModelsToCompare;
                });
  } catch (const GiveUp&) {
    // The best so far will do.
  }
  concrete_.retract_all();
  for (const Replacement& call : best) concrete_.assume(call.from, {call.to});
}

Id Tester::standardised(Id term) {
  std::vector<Id> leaves;
  terms_.collect(
      term, [&](Id part) { return terms_[part].shape == Shape::Variable || terms_[part].shape == Shape::Unknown; },
      leaves);
  std::ranges::stable_sort(leaves, {}, [&](Id leaf) { return terms_[leaf].sort; });
  Replacements names;
  for (const Id leaf : leaves) names.push_back({leaf, numbered_variable(terms_, terms_[leaf].sort, "", names.size())});
  return names.empty() ? term : terms_.replace(term, names);
}

Id Tester::sample(Id variable, std::size_t row) {
  if (!samples_.contains(variable)) {
    std::vector<Id> column;
    for (std::size_t i = 0; i < kRows; ++i) {
      // Where all values are tiny, they are often equal, and so meet the premises of a conjecture.
      const std::size_t depth = i < kShortRows ? 3 - i % 8 / 6 : 1 + i % 5;
      const Id value = prover_.bench().samples.random_value(terms_[variable].sort, random_, depth, depth > 2 ? 3 : 1);
      column.push_back(value == Id::None ? value : rewrite(value));
    }
    samples_[variable] = std::move(column);
  }
  return samples_[variable][row];
}

// An operator that a model chooses gets random results, as far as they are asked for.
Id Tester::rewrite(Id call) {
  const auto is_open = [&](Id part) {
    const Node& node = terms_[part];
    return node.shape == Shape::Application && prover_.vocabulary().is_loose(node.symbol) &&
           !concrete_.is_value(part) && concrete_.evaluate(part) == part &&
           std::ranges::all_of(node.args, [&](Id arg) { return concrete_.is_value(arg); });
  };
  try {
    const auto allowance = terms_.allow(kWorkForRewrittenCall);
    while (true) {
      const Id result = concrete_.normalise(call).term;
      if (concrete_.is_value(result)) return terms_[result].size <= kLargestResult ? result : Id::None;
      std::vector<Id> open;
      terms_.collect(result, is_open, open);
      if (open.empty() && concrete_.obstacle(result) != Id::None)
        terms_.collect(concrete_.obstacle(result), is_open, open);
      if (open.empty()) return Id::None;
      // With so few elements, chance would often make a predicate constant.
      const Id chosen = terms_.is_boolean(open[0])
                            ? TermPool::truth(choices_[terms_[open[0]].symbol]++ % 2 == 0)
                            : prover_.bench().samples.random_value(prover_.values().sort_of(open[0]), random_, 2);
      if (chosen == Id::None || chosen == open[0]) return Id::None;
      concrete_.assume(open[0], {chosen});
    }
  } catch (const GiveUp&) {
    concrete_.forget();
    return Id::None;
  }
}

Id Tester::run(Id model, const Ids& values) {
  const SymbolId symbol = terms_[model].symbol;
  if (graph_.is_free(symbol)) return terms_.apply(symbol, values);
  const auto [known, is_new] = can_run_.try_emplace(symbol);
  if (is_new) known->second = terms_.builtin(model) == Builtin::None && graph_.can_run(model);
  if (!known->second) return rewrite(terms_.apply(symbol, values));
  graph_.clear();
  return graph_.value_of(graph_.build_call(symbol, values), kStepsForCall, kLargestResult,
                         [](SortId) { return Id::None; });
}

Id Tester::apply(Id model, const Ids& values) {
  ++terms_.work.spent;
  const Node& node = terms_[model];
  const Id deciding = TermPool::truth(node.shape == Shape::Or);
  if ((node.shape == Shape::And || node.shape == Shape::Or) && contains(values, deciding)) return deciding;
  if (node.shape == Shape::If && values[0] != Id::None) return values[values[0] == Id::True ? 1 : 2];
  if (contains(values, Id::None)) return Id::None;
  if (node.shape == Shape::Same || node.shape == Shape::Iff) return TermPool::truth(values[0] == values[1]);
  if (node.shape != Shape::Application) return terms_.fold(node.shape, values);
  std::uint64_t hash = mix_hash(1, index_of(node.symbol));
  for (const Id value : values) hash = mix_hash(hash + 1, index_of(value));
  if (const auto known = results_.find(hash); known != results_.end()) return known->second;
  const Id result = run(model, values);
  return results_[hash] = result;
}

Id Tester::value(Id term, std::size_t row) {
  const Node& node = terms_[term];
  if (node.shape == Shape::Variable) return sample(term, row);
  if (node.leaf) return term;
  Ids values;
  for (const Id arg : node.args) values.push_back(value(arg, row));
  return apply(term, values);
}

bool Tester::passes_rows(Id formula) {
  const Id standard = standardised(formula);
  if (const auto known = passes_.find(standard); known != passes_.end()) return known->second;
  bool is_ever_true = false;
  for (std::size_t row = 0; row < kRows; ++row) {
    const Id outcome = value(standard, row);
    if (outcome == Id::False) return passes_[standard] = false;
    is_ever_true |= outcome == Id::True;
  }
  return passes_[standard] = is_ever_true;
}

bool Tester::seems_true(Id formula) {
  if (!passes_rows(formula)) return false;
  const Id standard = standardised(formula);
  if (const auto known = withstands_.find(standard); known != withstands_.end()) return known->second;
  const bool is_refuted =
      narrowing_.can_run(standard) && narrowing_.search(standard, LazyNarrowing::Order::BySize, kWorkForNarrowing,
                                                        [](const Replacements&) { return true; });
  return withstands_[standard] = !is_refuted;
}

}  // namespace doppio::solve
