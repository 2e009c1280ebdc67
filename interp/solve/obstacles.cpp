#include "solve/obstacles.h"

#include "solve/instantiation.h"
#include "support/budget.h"

namespace doppio::solve {

std::vector<Obstacle> find_obstacles(Normaliser& normaliser, const CaseState& state, bool opens_calls) {
  Prover& prover = normaliser.prover();
  TermPool& terms = normaliser.terms();
  using Promise = Obstacle::Promise;
  std::vector<Id> stuck;
  for (const Id formula : state.formulas(terms)) {
    terms.collect(
        formula, [&](Id part) { return terms[part].shape == Shape::Application || terms[part].shape == Shape::Same; },
        stuck);
  }
  const Values& values = prover.values();
  std::vector<Obstacle> found;
  const auto may_split = [&](Id term) {
    if (term == Id::None || terms.is_boolean(term) || values.is_built(term) || terms[term].shape == Shape::If)
      return false;
    // An operator that may add a value is a case of its own sort, which a split would only give back.
    if (terms[term].shape == Shape::Application && prover.vocabulary().is_addition(terms[term].symbol)) return false;
    const SortId sort = values.sort_of(term);
    return prover.names().generation(term) < limits::kDeepestSplit && sort != prover.policy().opaque &&
           normaliser.normalise(term).term == term && values.is_closed(sort);
  };
  const auto offer = [&](Id term, bool blocks_recursion, bool is_needed) {
    if (term != Id::None && is_needed && terms[term].shape == Shape::Unknown) {
      const SortId sort = terms[term].sort;
      if (values.is_open(sort) && sort != prover.policy().opaque && !values.constructors(sort).empty())
        add_unique(prover.unsplit, sort);
    }
    if (!may_split(term)) return;
    const SortId sort = values.sort_of(term);
    const std::uint8_t generation = prover.names().generation(term);
    const bool is_collection = values.is_collection(sort);
    const bool is_finite = !values.is_recursive(sort) || (is_needed && !blocks_recursion);
    if (!is_finite && is_collection && generation >= limits::kDeepestCollectionSplit) return;
    found.push_back({term,
                     is_finite                           ? (is_needed ? Promise::Needed : Promise::Finite)
                     : !is_collection && generation == 0 ? Promise::Shallow
                                                         : Promise::Deep,
                     blocks_recursion});
  };
  const auto is_enumeration = [&](SortId sort) {
    return std::ranges::all_of(values.cases(sort), [&](Id value) {
      return terms[value].shape == Shape::Application && terms[value].args.empty();
    });
  };
  // Two sequences are compared from an end at which one has an element.
  const auto offer_end_of_sequence = [&](Id open, Id other) {
    const SymbolId join = terms[other].symbol;
    if (!values.is_built(other) || !terms.is_assoc(join) || terms.is_comm(join) || !terms.has_head(open, join)) return;
    for (const bool is_at_end : {false, true}) {
      const auto end_of = [&](Id sequence) {
        return is_at_end ? terms[sequence].args.back() : terms[sequence].args[0];
      };
      const Id end = end_of(open);
      if (values.is_splice(join, end) && !values.is_splice(join, end_of(other)) && may_split(end) &&
          prover.names().generation(end) < limits::kDeepestCollectionSplit &&
          (!is_at_end ||
           kernel::patterns_of(values, values.sort_of(end), kernel::Induction::Expansion::Form::LastElement)))
        found.push_back({end, Promise::Needed, false, is_at_end});
    }
  };
  for (const Id term : stuck) {
    const Node& node = terms[term];
    if (std::ranges::any_of(node.args, [&](Id arg) { return normaliser.normalise(arg).term != arg; })) continue;
    if (node.shape == Shape::Application && !opens_calls) continue;
    if (node.shape == Shape::Application) {
      const Id obstacle = normaliser.try_definitions(term).obstacle;
      if (obstacle != term) offer(obstacle, prover.reading().recursions().of(node.symbol) != nullptr, true);
      // What is known of each listed value is known of any.
      for (const Id arg : node.args) {
        if (may_split(arg) && is_enumeration(values.sort_of(arg))) found.push_back({arg, Promise::Idle, false});
      }
      continue;
    }
    for (std::size_t side = 0; side < 2; ++side) {
      offer_end_of_sequence(node.args[side], node.args[1 - side]);
      if (values.is_built(node.args[1 - side]) || !values.is_recursive(terms[node.args[side]].sort))
        offer(node.args[side], false, false);
    }
  }
  std::ranges::stable_sort(found, {}, [&](const Obstacle& obstacle) {
    return std::tuple(obstacle.promise, prover.names().generation(obstacle.term), terms[obstacle.term].size);
  });
  return found;
}

std::vector<Id> closed_records(Normaliser& normaliser, const CaseState& state) {
  const Values& values = normaliser.values();
  const TermPool& terms = normaliser.terms();
  std::vector<Id> found;
  HashSet<Id> seen;
  HashMap<SortId, bool> is_record;
  const auto walk = [&](const auto& self, Id term) -> void {
    const Node& node = terms[term];
    if (!node.has_unknowns || node.shape == Shape::If || !seen.insert(term).second) return;
    budget::poll();
    const std::size_t inner = found.size();
    for (const Id arg : node.args) self(self, arg);
    if (found.size() > inner || values.is_built(term) || terms.is_boolean(term)) return;
    const auto [known, is_new] = is_record.try_emplace(node.sort);
    if (is_new) known->second = record_pattern(values, node.sort) != Id::None;
    if (known->second && node.sort != normaliser.prover().policy().opaque && normaliser.normalise(term).term == term &&
        normaliser.is_plain(term))
      found.push_back(term);
  };
  for (const GroundRule& rule : state.rules) {
    const Ids& args = terms[rule.left].args;
    if (rule.right != Id::True || terms[rule.left].shape != Shape::Application || args.size() != 1) continue;
    const SortId sort = terms[args[0]].sort;
    if (!values.is_built(args[0]) && values.is_closed(sort) && !values.is_recursive(sort) &&
        normaliser.try_definitions(rule.left).obstacle == args[0])
      found.push_back(args[0]);
  }
  if (!found.empty()) return found;
  for (const GroundRule& rule : state.rules) {
    walk(walk, rule.left);
    walk(walk, rule.right);
  }
  for (const Fact& fact : state.facts) walk(walk, fact.formula);
  return found;
}

}  // namespace doppio::solve
