#include "prove/cover/gaps.h"

#include <fmt/format.h>

#include <cassert>

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

constexpr std::size_t kMostNodes = 20'000;
constexpr std::size_t kMostGrowth = 6;
constexpr std::size_t kMostDepth = 200;

}  // namespace

GapSearch::GapSearch(Engine& engine, Generators generators, std::span<const ValuePattern> patterns)
    : engine_(engine), generators_(std::move(generators)) {
  static_cast<void>(generators_.reading());  // Reading changes the layers in force, which a match must not see.
  for (const ValuePattern& pattern : patterns) patterns_.push_back(linearised(pattern));
}

Gaps GapSearch::run(const Expr& tuple) {
  Gaps gaps;
  for (ValuePattern& found : refine({tuple}, {})) {
    const auto holds_it = [&](const ValuePattern& earlier) {
      Fit fit(generators_, found);
      return match(linearised(earlier), found, fit).has_value();
    };
    if (std::ranges::none_of(gaps.missing, holds_it)) gaps.missing.push_back(std::move(found));
  }
  gaps.decided = decided_;
  return gaps;
}

GapSearch::LinearPattern GapSearch::linearised(const ValuePattern& pattern) {
  LinearPattern linear;
  Substitution& first = linear.first;
  linear.shape.term = replace_subterms(pattern.term, [&](const Expr& part) {
    if (!part.is_variable()) return Expr();
    Expr own = generators_.new_variable(part.sort());
    if (const auto seen = std::ranges::find(first, part, &Binding::variable); seen != first.end()) {
      linear.equal.emplace_back(seen->value, own);
    } else {
      first.push_back({part, own});
    }
    return own;
  });
  for (const auto& [a, b] : pattern.distinct)
    linear.shape.distinct.emplace_back(substitute(a, first), substitute(b, first));
  return linear;
}

// If it does not match, `fit` is left with the splits after which it might.
std::optional<Substitution> GapSearch::match(const LinearPattern& pattern, const ValuePattern& subject, Fit& fit) {
  if (!fit.may_match(subject.term, pattern.shape.term)) return std::nullopt;
  const Signature& signature = generators_.module().signature();
  std::vector<Split> structural = std::exchange(fit.splits, {});
  std::optional<Substitution> found;
  engine_.match(generators_.module(), pattern.shape.term, subject.term, [&](const Substitution& way) {
    const std::size_t before = fit.splits.size();
    bool possible = true;
    bool certain = true;
    for (const bool same : {true, false}) {
      for (const auto& [first, second] : same ? pattern.equal : pattern.shape.distinct) {
        const Expr a = substitute(first, way);
        const Expr b = substitute(second, way);
        if (const bool are_same = equivalent(signature, a, b); are_same || !fit.may_equal(a, b)) {
          possible &= are_same == same;
        } else {
          certain = false;
          undecidable_ |= fit.splits.size() == before;
        }
      }
    }
    if (!possible) fit.splits.resize(before);
    if (!possible || !certain) return false;
    found = pattern.first;
    for (Binding& binding : *found) binding.value = substitute(binding.value, way);
    return true;
  });
  fit.splits.insert(fit.splits.end(), structural.begin(), structural.end());
  return found;
}

GapSearch::Missing GapSearch::cases_of(const ValuePattern& subject, const Split& split) {
  const Signature& signature = generators_.module().signature();
  std::vector<ValuePattern> cases;
  for (const Expr& value :
       split.other ? Exprs{split.other} : generators_.cases(signature.sort_of(split.variable), split.end))
    cases.push_back(subject.instance(signature, {{split.variable, value}}));
  if (split.other) cases.emplace_back(subject).distinct.emplace_back(split.variable, split.other);
  std::erase_if(cases, [&](const ValuePattern& found) {
    return std::ranges::any_of(found.distinct,
                               [&](const auto& pair) { return equivalent(signature, pair.first, pair.second); });
  });
  for (ValuePattern& found : cases) {
    std::erase_if(found.distinct, [&](const auto& pair) {
      const ValuePattern unconstrained{found.term};
      return !Fit(generators_, unconstrained).may_equal(pair.first, pair.second);
    });
  }
  return cases;
}

GapSearch::Advice GapSearch::examine(const ValuePattern& subject, Depth depth) {
  budget::poll();
  std::optional<Split> best;
  undecidable_ = false;
  for (std::size_t index = 0; index < patterns_.size(); ++index) {
    Fit fit(generators_, subject);
    if (std::optional<Substitution> found = match(patterns_[index], subject, fit)) return {index, std::move(*found)};
    for (const Split& split : fit.splits) {
      if (!best || (best->grows && !split.grows)) best = split;
    }
  }
  if (!best) return {.is_undecided = undecidable_};
  assert(best->variable.is_variable());
  if (++nodes_ > kMostNodes || depth.splits == kMostDepth || (best->grows && depth.growth == kMostGrowth))
    return {.is_undecided = true};
  return {.split = best};
}

GapSearch::Missing GapSearch::refine(const ValuePattern& subject, Depth depth) {
  const Advice advice = examine(subject, depth);
  if (advice.pattern) return {};
  if (!advice.split && !advice.is_undecided) {
    const auto is_no_value = [&](const Expr& part) { return generators_.is_never_normal(part); };
    return std::ranges::any_of(subject.term.args(), is_no_value) ? Missing() : Missing{subject};
  }
  const Missing cases = advice.split ? cases_of(subject, *advice.split) : Missing();
  if (cases.empty()) {
    decided_ = false;
    return {};
  }
  const Depth deeper = depth.after(*advice.split);
  const bool was_decided = decided_;
  Missing missing;
  bool all_missing = true;
  for (const ValuePattern& found : cases) {
    const Missing below = refine(found, deeper);
    // Longer collections would give gaps without end. One shows that the subject is needed, and it holds them all.
    if (!below.empty() && deeper.growth > 0) {
      decided_ = was_decided;
      return {subject};
    }
    all_missing &= below.size() == 1 && below[0].term.is(found.term) && below[0].distinct == found.distinct;
    missing.insert(missing.end(), below.begin(), below.end());
  }
  return all_missing ? Missing{subject} : missing;
}

Expr declare_tuple(Module& layer, const Exprs& variables) {
  assert(layer.base());
  if (variables.size() > kMaxArity) return {};
  const SortOrder& sorts = layer.signature().sorts();
  Operator declaration;
  declaration.set_form({Name(fmt::format(" covered{}", layer.own_operators().size()))});
  for (const Expr& variable : variables) declaration.arguments.push_back(variable.sort());
  declaration.result = sorts.sort(sorts.with_role(SortRole::Bool));
  return Expr::application(layer.add_operator(std::move(declaration)), variables);
}

Gaps find_gaps(Engine& engine, const Generators& generators, const Expr& subject,
               std::span<const ValuePattern> patterns) {
  const Exprs variables = variables_of(subject);
  const ModulePtr layer = Module::open(generators.shared_module());
  const Expr tuple = generators.reading() ? declare_tuple(*layer, variables) : Expr();
  if (!tuple) return {.missing = {}, .decided = false};
  const Generators on_layer = generators.on(layer);
  std::vector<ValuePattern> tuples;
  bool has_computed_part = false;
  for (const ValuePattern& pattern : patterns) {
    Exprs instances;
    engine.match(*layer, subject, pattern.term, [&](const Substitution& match) {
      add_unique(instances, substitute(tuple, match));
      return false;
    });
    for (const Expr& instance : instances) {
      tuples.push_back({instance, pattern.distinct});
      has_computed_part |= any_subterm(instance, [&](const Expr& part) {
        return !part.is(instance) && !part.is_ground() && part.is_application() && !on_layer.is_constructor(part.op());
      });
    }
  }
  Gaps gaps = GapSearch(engine, on_layer, tuples).run(tuple);
  // What such a part can stand for is not known, so a gap might be none.
  if (has_computed_part && !gaps.missing.empty()) return {.missing = {}, .decided = false};
  for (ValuePattern& missing : gaps.missing) {
    Substitution values;
    for (std::size_t i = 0; i < variables.size(); ++i) values.push_back({variables[i], missing.term.arg(i)});
    missing.term = remove_identities(layer->signature(), substitute(subject, values));
  }
  return gaps;
}

}  // namespace doppio
