#include "logic/gaps.h"

#include <fmt/format.h>

#include "logic/matcher.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

constexpr std::size_t kMostSplits = 20000;
constexpr std::size_t kMostGaps = 400;  // More would take too long to close at each call.
constexpr std::size_t kMostSplitsOfCollections = 300;

class GapFinder {
 public:
  GapFinder(const Values& values, const EquationList& equations, Unlisted unlisted, const Equations* constructors)
      : values_(values), terms_(values.terms()), unlisted_(unlisted), constructors_(constructors) {
    for (const Equation* equation : equations) {
      std::vector<Id> parts;
      terms_.collect(
          equation->lhs, [&](Id part) { return values.is_built(part) && terms_.is_assoc(terms_[part].symbol); }, parts);
      for (const Id part : parts) longest_ = std::max(longest_, terms_[part].args.size());
      deepest_ = std::max(deepest_, height(equation->lhs));
    }
  }

  std::vector<Gap> gaps;

  // `candidates` are the equations that may match some instance of the call.
  void examine(Id call, SymbolId head, const EquationList& candidates) {
    budget::poll();
    if (gaps.size() > kMostGaps) return;
    // An identity or a lower declaration has taken the call.
    if (terms_[call].shape == Shape::Same ? terms_[call].args[0] == terms_[call].args[1] : !terms_.has_head(call, head))
      return;
    Reading reading;
    EquationList possible;
    for (const Equation* equation : candidates) {
      const std::size_t known = reading.failures.size();
      if (surely_applies(*equation, call, reading)) return;
      if (std::exchange(reading.may_match, false)) possible.push_back(equation);
      reading.equations += reading.failures.size() > known ? 1 : 0;
    }
    if (!may_be_normal(call, reading.failures) || contradict(reading.failures)) return;
    const Id unknown = reading.obstacle;
    if (unknown != Id::None) {
      ++splits_;
      collection_splits_ += values_.is_collection(terms_[unknown].sort) ? 1 : 0;
      for (const Id pattern : values_.cases(terms_[unknown].sort)) {
        const ScopedValue names(count_, count_);  // Only the unknowns of one call have to differ.
        examine(terms_.replace(call, {{unknown, on_unknowns(pattern, unknown)}}), head, possible);
      }
      if (values_.is_closed(terms_[unknown].sort)) return;
    }
    if (unlisted_ == Unlisted::AreGaps || (unknown == Id::None && !reading.needs_unlisted))
      gaps.push_back({call, reading.failures, reading.equations});
  }

 private:
  struct Reading {
    Ids failures{};
    std::size_t equations = 0;
    Id obstacle = Id::None;
    bool may_match = false;       // Of the last equation.
    bool needs_unlisted = false;  // It could be told which element of an open sort an argument is.
  };

  std::size_t height(Id term) const {
    budget::poll();
    std::size_t below = 0;
    for (const Id arg : terms_[term].args) below = std::max(below, height(arg));
    return below + 1;
  }

  Id on_unknowns(Id pattern, Id parent) {
    Replacements parts;
    for (const Id variable : terms_.leaves(pattern, Shape::Variable)) {
      const SortId sort = terms_[variable].sort;
      const Id part = terms_.leaf(Shape::Unknown, fmt::format("gap# {}", ++count_), sort);
      const std::size_t taken_off = sort == terms_[parent].sort ? taken_off_[parent] + 1 : 0;
      taken_off_[part] = taken_off;
      const bool is_rest = sort == terms_[parent].sort && values_.is_collection(sort);
      const std::size_t depth = depths_[parent] + (is_rest ? 0 : 1);
      depths_[part] = depth;
      parts.push_back({variable, part});
    }
    return terms_.replace(pattern, parts);
  }

  bool may_split(Id term) {
    const SortId sort = terms_[term].sort;
    if (terms_[term].shape != Shape::Unknown || values_.vocabulary().is_builtin(sort) || splits_ > kMostSplits ||
        depths_[term] > deepest_)
      return false;
    return !values_.is_collection(sort) ||
           (taken_off_[term] <= longest_ && collection_splits_ < kMostSplitsOfCollections);
  }

  bool is_about_open_sort(Id condition) {
    return terms_[condition].shape == Shape::Same && values_.is_open(terms_[terms_[condition].args[0]].sort);
  }

  bool surely_applies(const Equation& equation, Id call, Reading& reading) {
    Matcher matcher(values_, Matcher::Reach::Possible);
    return matcher.match_call(equation.lhs, call, [&] {
      reading.may_match = true;
      if (matcher.obstacle() != Id::None) {
        if (reading.obstacle == Id::None && may_split(matcher.obstacle())) reading.obstacle = matcher.obstacle();
        return false;
      }
      for (const Id condition : matcher.conditions()) {
        if (unlisted_ == Unlisted::AreGaps || !is_about_open_sort(condition)) continue;
        reading.needs_unlisted |= std::ranges::none_of(
            terms_[condition].args, [&](Id side) { return values_.is_built(side) && !terms_[side].args.empty(); });
      }
      Ids parts = matcher.conditions();
      for (const Id formula : {equation.condition, equation.exclusion})
        parts.push_back(terms_.replace(formula, matcher.bindings()));
      const Id holds = terms_.all(std::move(parts));
      // That some match of a `:=` exists is more than a formula can say, and a gap may be too large.
      if (holds != Id::True && !terms_[holds].has_variables) add_unique(reading.failures, terms_.negate(holds));
      return holds == Id::True;
    });
  }

  // Values are normal forms, so no equation of a constructor applies inside them.
  bool may_be_normal(Id call, Ids& conditions) {
    if (!constructors_) return true;
    std::vector<Id> reducible;
    for (const Id arg : terms_[call].args)
      terms_.collect(
          arg, [&](Id part) { return values_.is_reducible(part); }, reducible);
    for (const Id part : reducible) {
      Reading inner;
      for (const Equation* equation : constructors_->definitions(terms_[part].symbol)) {
        if (surely_applies(*equation, part, inner)) return false;
      }
      for (const Id failure : inner.failures) add_unique(conditions, failure);
    }
    return true;
  }

  bool contradict(const Ids& conditions) {
    return std::ranges::any_of(conditions, [&](Id one) { return contains(conditions, terms_.negate(one)); });
  }

  const Values& values_;
  TermPool& terms_;
  Unlisted unlisted_;
  const Equations* constructors_;
  std::size_t longest_ = 0;  // Of the collections in the patterns. Splitting beyond it shows nothing new.
  std::size_t deepest_ = 0;  // The depth of the patterns, below which splitting shows nothing new either.
  HashMap<Id, std::size_t> taken_off_;
  HashMap<Id, std::size_t> depths_;
  std::size_t count_ = 0;
  std::size_t splits_ = 0;
  std::size_t collection_splits_ = 0;
};

}  // namespace

std::vector<Gap> find_gaps(const Values& values, Id call, const EquationList& equations, Unlisted unlisted,
                           const Equations* constructors) {
  GapFinder finder(values, equations, unlisted, constructors);
  finder.examine(call, values.terms()[call].symbol, equations);
  if (finder.gaps.size() > kMostGaps) return {{call, {}, 0}};
  return std::move(finder.gaps);
}

Ids general_calls(const Values& values, SymbolId symbol) {
  TermPool& terms = values.terms();
  const Symbol& head = terms.signature().symbol(symbol);
  Ids calls;
  for (auto rank = head.ranks.begin(); rank != head.ranks.end(); ++rank) {
    const auto includes_it = [&](const Rank& other) {
      return std::ranges::equal(rank->arguments, other.arguments,
                                [&](SortId a, SortId b) { return terms.sorts().leq(a, b); });
    };
    if (std::any_of(rank + 1, head.ranks.end(), includes_it)) continue;
    if (head.builtin() != Builtin::None && values.vocabulary().is_from_prelude(*rank)) continue;
    Ids args;
    for (const SortId sort : rank->arguments)
      args.push_back(terms.leaf(Shape::Unknown, fmt::format("argument# {}", args.size()), sort));
    calls.push_back(terms.apply(symbol, std::move(args)));
  }
  return calls;
}

}  // namespace doppio::logic
