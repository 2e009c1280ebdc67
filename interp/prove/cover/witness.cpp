#include "prove/cover/witness.h"

#include <fmt/format.h>

#include <cassert>

#include "prove/cover/matches.h"
#include "solve/counter_model.h"

namespace doppio {
namespace {

using namespace solve;

constexpr unsigned kSamples = 400;
constexpr unsigned kSamplesOfEachDepth = 80;

// Visits the instances of `term` on small values, smallest first, until `visit` says true.
bool any_sample(Bench& bench, Id term, FunctionRef<bool(const Replacements&)> visit) {
  TermPool& terms = bench.reading.terms();
  const Values& values = bench.reading.values();
  const std::vector<Id> variables = terms.leaves(term, Shape::Variable);
  std::mt19937 random(0);
  HashSet<Id> seen;
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    Replacements chosen;
    for (const Id variable : variables) {
      const SortId sort = terms[variable].sort;
      // There are too few random elements for many names to differ.
      const bool is_new_name = sample % 2 == 0 && values.is_open(sort) && values.cases(sort).empty();
      const Id value = is_new_name ? bench.names.element(sort, chosen.size())
                                   : bench.samples.random_value(sort, random, sample / kSamplesOfEachDepth);
      if (value != Id::None) chosen.push_back({variable, value});
    }
    if (chosen.size() == variables.size() && seen.insert(terms.replace(term, chosen)).second && visit(chosen))
      return true;
  }
  return false;
}

// Tells, by matching alone, that a pattern does not hold some values.
class Exclusion {
 public:
  Exclusion(const Reading& reading, Normaliser& concrete)
      : values_(reading.values()), terms_(reading.terms()), generators_(reading), concrete_(concrete) {}

  // A value, or a name for an element of an open sort, which the model of a counterexample keeps apart from all others.
  bool is_fixed(Id term) {
    const Node& node = terms_[term];
    if (!node.is_ground()) return false;
    if (node.shape != Shape::Application) return values_.is_rigid(term);
    if (!values_.is_built(term)) {
      return node.args.empty() && values_.vocabulary().role(node.symbol) == OpRole::Unknown &&
             values_.is_open(node.sort) && !values_.is_collection(node.sort) &&
             !generators_.is_arbitrary(terms_.to_expr(term));
    }
    return !terms_.sorts().is_error(node.sort) &&
           std::ranges::all_of(node.args, [&](Id arg) { return is_fixed(arg); }) &&
           (!values_.is_reducible(term) || is_normal(term));
  }

  bool may_hold(const ValuePattern& pattern, const Expr& subject, const Ids& tuple) {
    return std::ranges::any_of(matches_of(values_, subject, terms_.intern(pattern.term, Shape::Unknown)),
                               [&](const Ids& general) { return may_be_instance(tuple, general, pattern); });
  }

 private:
  bool is_normal(Id term) {
    const Normaliser::Step step = concrete_.try_definitions(term);
    return step.result.term == Id::None && step.obstacle == Id::None;
  }

  // With a variable for each part whose value may have another form than it is written in.
  Id widened(Id term) {
    const Node& node = terms_[term];
    if (node.shape == Shape::Unknown) return terms_.leaf(Shape::Variable, node.leaf);
    if (is_fixed(term)) return term;
    if (values_.is_built(term) && !values_.is_reducible(term)) {
      const Id unit = terms_.identity(node.symbol);
      if (!terms_.head(term).lower && (unit == Id::None || (terms_.head(term).matches_identity() && is_fixed(unit)))) {
        Ids args = node.args;
        for (Id& arg : args) arg = widened(arg);
        return terms_.with_args(term, std::move(args));
      }
    }
    return terms_.leaf(Shape::Variable, fmt::format("any#{}", index_of(term)), terms_.sorts().kind(node.sort));
  }

  bool may_be_instance(const Ids& tuple, const Ids& general, const ValuePattern& pattern) {
    assert(tuple.size() == general.size());
    Matcher matcher(values_, Matcher::Reach::Written);
    const auto value_of = [&](const Expr& variable) {
      return terms_.replace(terms_.intern(variable, Shape::Variable), matcher.bindings());
    };
    const auto match_from = [&](const auto& self, std::size_t next) -> bool {
      if (next < tuple.size())
        return matcher.match(widened(general[next]), tuple[next], [&] { return self(self, next + 1); });
      return std::ranges::none_of(pattern.distinct,
                                  [&](const auto& pair) { return value_of(pair.first) == value_of(pair.second); });
    };
    return match_from(match_from, 0);
  }

  const Values& values_;
  TermPool& terms_;
  Generators generators_;
  Normaliser& concrete_;
};

}  // namespace

bool has_uncovered_value(Solver& solver, const CoverPart& part, const ValuePattern& missing,
                         std::span<const StatePattern> patterns, Reasons& reasons) {
  Prover& prover = solver.prover();
  TermPool& terms = prover.terms();
  Normaliser concrete(prover, Normaliser::Mode::Concrete);
  Exclusion exclusion(prover.reading(), concrete);
  const Id general = terms.intern(missing.term, Shape::Variable);
  Id state = Id::None;
  const auto is_left_out = [&](const Expr& subject) {
    return std::ranges::any_of(matches_of(prover.values(), subject, state), [&](const Ids& tuple) {
      return std::ranges::none_of(
          patterns, [&](const StatePattern& given) { return exclusion.may_hold(given.pattern, subject, tuple); });
    });
  };
  const bool is_found = any_sample(prover.bench(), general, [&](const Replacements& chosen) {
    const auto value_of = [&](const Expr& side) { return terms.replace(terms.intern(side, Shape::Variable), chosen); };
    state = terms.replace(general, chosen);
    return std::ranges::none_of(missing.distinct,
                                [&](const auto& pair) { return value_of(pair.first) == value_of(pair.second); }) &&
           exclusion.is_fixed(state) && std::ranges::any_of(part.subjects, is_left_out);
  });
  if (!is_found) return false;
  std::vector<Id> shown;
  for (const StatePattern& given : patterns)
    shown.push_back(terms.same(state, terms.intern(given.pattern.term, Shape::Unknown)));
  std::optional<reason::MayBreak> doubt = doubtful_axiom(prover, shown, {});
  if (doubt && reasons.empty()) reasons.emplace_back(std::move(*doubt));
  return !doubt;
}

std::vector<Id> undefined_calls(Solver& solver, std::span<const Step> steps) {
  Prover& prover = solver.prover();
  TermPool& terms = prover.terms();
  std::vector<Id> calls;
  for (const Step& step : steps) {
    const Id after = terms.intern(step.after, Shape::Variable);
    const Id condition = step.condition ? terms.intern(step.condition, Shape::Variable) : Id::True;
    const Id before = terms.intern(step.before, Shape::Variable);
    Normaliser guard(prover, Normaliser::Mode::Concrete);
    Normaliser concrete(prover, Normaliser::Mode::Concrete);
    concrete.undefined_calls = &calls;
    const Id whole = terms.make(Shape::And, {terms.same(before, after), condition});
    any_sample(prover.bench(), whole, [&](const Replacements& chosen) {
      const Id state = terms.replace(before, chosen);
      if (guard.evaluate(state) == state && guard.evaluate(terms.replace(condition, chosen)) == Id::True)
        concrete.evaluate(terms.replace(after, chosen));
      return !calls.empty();
    });
  }
  return calls;
}

}  // namespace doppio
