#include "prove/cover/gaps.h"

#include "prove/cover/fit.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

constexpr std::size_t kMostNodes = 20'000;
constexpr std::size_t kMostGrowth = 6;
constexpr std::size_t kMostDepth = 200;

// A pattern in which each variable occurs once, and what its repeated variables said.
struct LinearPattern {
  ValuePattern shape;
  std::vector<std::pair<Expr, Expr>> equal{};
};

// Splits the variables of a tuple until each case is matched by a pattern, or by none whatever it stands for.
class GapSearch {
 public:
  GapSearch(Engine& engine, const Module& module) : engine_(engine), module_(module), generators_(module) {}

  void add(const ValuePattern& pattern) { patterns_.push_back(linearised(pattern)); }

  Gaps run(const Expr& tuple) {
    Gaps gaps;
    for (ValuePattern& found : refine({tuple}, 0, 0)) {
      const auto holds_it = [&](const ValuePattern& earlier) {
        Fit fit(generators_, found);
        return matches(linearised(earlier), found, fit);
      };
      if (std::ranges::none_of(gaps.missing, holds_it)) gaps.missing.push_back(std::move(found));
    }
    gaps.decided = decided_;
    return gaps;
  }

 private:
  using Missing = std::vector<ValuePattern>;

  LinearPattern linearised(const ValuePattern& pattern) {
    LinearPattern linear;
    Substitution first;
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
  bool matches(const LinearPattern& pattern, const ValuePattern& subject, Fit& fit) {
    if (!fit.may_match(subject.term, pattern.shape.term)) return false;
    const Signature& signature = module_.signature();
    std::vector<Split> structural = std::exchange(fit.splits, {});
    bool matched = false;
    engine_.match(module_, pattern.shape.term, subject.term, [&](const Substitution& match) {
      const std::size_t before = fit.splits.size();
      bool possible = true;
      matched = true;
      for (const bool same : {true, false}) {
        for (const auto& [first, second] : same ? pattern.equal : pattern.shape.distinct) {
          const Expr a = substitute(first, match);
          const Expr b = substitute(second, match);
          if (const bool are_same = equivalent(signature, a, b); are_same || !fit.may_equal(a, b)) {
            possible &= are_same == same;
          } else {
            matched = false;
            undecidable_ |= fit.splits.size() == before;
          }
        }
      }
      if (!possible) fit.splits.resize(before);
      return matched &= possible;
    });
    fit.splits.insert(fit.splits.end(), structural.begin(), structural.end());
    return matched;
  }

  std::vector<ValuePattern> cases_of(const ValuePattern& subject, const Split& split) {
    const Signature& signature = module_.signature();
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

  // With equations between constructors, as in a set, a term may be another way to write what is covered.
  bool is_covered_when_reduced(const ValuePattern& subject) {
    const Reduction reduction = engine_.reduce(module_, subject.term);
    if (!reduction.doubts.empty() || equivalent(module_.signature(), reduction.result, subject.term)) return false;
    const ValuePattern reduced{reduction.result, subject.distinct};
    return std::ranges::any_of(patterns_, [&](const LinearPattern& pattern) {
      Fit fit(generators_, reduced);
      return matches(pattern, reduced, fit);
    });
  }

  Missing refine(const ValuePattern& subject, std::size_t depth, std::size_t growth) {
    budget::poll();
    std::optional<Split> best;
    undecidable_ = false;
    for (const LinearPattern& pattern : patterns_) {
      Fit fit(generators_, subject);
      if (matches(pattern, subject, fit)) return {};
      for (const Split& split : fit.splits) {
        if (!best || (best->grows && !split.grows)) best = split;
      }
    }
    if (!best && !undecidable_) return is_covered_when_reduced(subject) ? Missing() : Missing{subject};
    const std::vector<ValuePattern> cases = best ? cases_of(subject, *best) : std::vector<ValuePattern>();
    if (cases.empty() || ++nodes_ > kMostNodes || depth == kMostDepth || (best->grows && growth == kMostGrowth)) {
      decided_ = false;
      return {};
    }
    const bool was_decided = decided_;
    Missing missing;
    bool all_missing = true;
    for (const ValuePattern& found : cases) {
      const Missing below = refine(found, depth + 1, growth + (best->grows ? 1 : 0));
      // Longer collections would give gaps without end. One shows that the subject is needed, and it holds them all.
      if (!below.empty() && (best->grows || growth > 0)) {
        decided_ = was_decided;
        return {subject};
      }
      all_missing &= below.size() == 1 && below[0].term.is(found.term) && below[0].distinct == found.distinct;
      missing.insert(missing.end(), below.begin(), below.end());
    }
    return all_missing ? Missing{subject} : missing;
  }

  Engine& engine_;
  const Module& module_;
  Generators generators_;
  std::vector<LinearPattern> patterns_;
  std::size_t nodes_ = 0;
  bool decided_ = true;
  bool undecidable_ = false;  // Of the subject at hand: a pattern may match, and no split would tell.
};

}  // namespace

Gaps find_gaps(Engine& engine, const ModulePtr& module, const Expr& subject, std::span<const ValuePattern> patterns) {
  const Exprs variables = variables_of(subject);
  if (variables.size() > kMaxArity) return {.missing = {}, .decided = false};
  const ModulePtr layer = Module::open(module);
  Operator declaration;
  declaration.set_form({Name(" tuple")});
  for (const Expr& variable : variables) declaration.arguments.push_back(variable.sort());
  const SortOrder& sorts = module->signature().sorts();
  declaration.result = sorts.sort(module->signature().sort_of(subject));
  const Expr tuple = Expr::application(layer->add_operator(std::move(declaration)), variables);

  GapSearch search(engine, *layer);
  const Generators generators(*module);
  bool has_computed_part = false;
  for (const ValuePattern& pattern : patterns) {
    Exprs instances;
    engine.match(*layer, subject, pattern.term, [&](const Substitution& match) {
      add_unique(instances, substitute(tuple, match));
      return false;
    });
    for (const Expr& instance : instances) {
      search.add({instance, pattern.distinct});
      has_computed_part |= any_subterm(instance, [&](const Expr& part) {
        return !part.is(instance) && !part.is_ground() && part.is_application() &&
               !generators.is_constructor(part.op());
      });
    }
  }
  Gaps gaps = search.run(tuple);
  // What such a part can stand for is not known, so a gap might be none.
  if (has_computed_part && !gaps.missing.empty()) return {.missing = {}, .decided = false};
  for (ValuePattern& missing : gaps.missing) {
    Substitution values;
    for (std::size_t i = 0; i < variables.size(); ++i) values.push_back({variables[i], missing.term.arg(i)});
    missing.term = remove_identities(module->signature(), substitute(subject, values));
  }
  return gaps;
}

}  // namespace doppio
