#include "prove/solver/symbolic_matcher.h"

#include "support/budget.h"

namespace doppio::symbolic {
namespace {

constexpr std::size_t kMostElementsToDivide = 14;

bool is_collection(const Symbol& head) { return head.attributes.assoc || head.matches_identity(); }

}  // namespace

Id SymbolicMatcher::instance(Id rhs) {
  const Id core = terms_.replace(rhs, bindings_);
  if (before_.empty() && after_.empty()) return core;
  Ids all = before_;
  all.push_back(core);
  all.insert(all.end(), after_.begin(), after_.end());
  return terms_.apply(extended_, std::move(all));
}

bool SymbolicMatcher::doubt(Id obstacle, Visit visit) {
  if (doubts_ == Doubts::Ignore) return false;
  const ScopedValue doubting(doubt_, doubt_ == Id::None ? obstacle : doubt_);
  return visit();
}

bool SymbolicMatcher::match_call(Id pattern, Id subject, Visit visit) {
  if (terms_[pattern].shape == Shape::Application) {
    if (is_collection(terms_.head(pattern))) return match_collection(pattern, subject, true, visit);
    if (!terms_.has_head(subject, terms_[pattern].symbol)) return false;
  }
  return match_arguments(pattern, subject, visit);
}

bool SymbolicMatcher::match(Id pattern, Id subject, Visit visit) {
  const Node& wanted = terms_[pattern];
  if (wanted.shape == Shape::Variable) return match_variable(pattern, subject, visit);
  if (pattern == subject && !wanted.has_variables && normaliser_.obstacle(subject) == Id::None) return visit();
  budget::poll();
  const Node& given = terms_[subject];
  const Id obstacle = normaliser_.obstacle(subject);
  const bool is_built = normaliser_.is_built(subject);
  // A constructor with a condition pending, such as an action whose guard is not known, may vanish.
  if (is_built && obstacle != Id::None && terms_.is_boolean(obstacle)) return doubt(obstacle, visit);
  const bool collects = wanted.shape == Shape::Application && is_collection(terms_.head(pattern));
  const bool same_head = wanted.shape == given.shape && wanted.symbol == given.symbol && !wanted.leaf;
  if (!collects && !same_head) return match_other_head(pattern, subject, visit);
  const bool is_unstable = same_head && (!is_built || obstacle != Id::None);
  {
    const ScopedValue noting(unstable_, unstable_ || is_unstable);
    if (collects ? match_collection(pattern, subject, false, visit) : match_arguments(pattern, subject, visit))
      return true;
  }
  return is_unstable && doubt(subject, visit);
}

bool SymbolicMatcher::match_other_head(Id pattern, Id subject, Visit visit) {
  if (doubts_ == Doubts::Ignore || normaliser_.is_rigid(subject)) return false;
  Specification& specification = normaliser_.specification();
  const Node& given = terms_[subject];
  if (terms_.is_boolean(subject)) return doubt(subject, visit);
  if (normaliser_.is_built(subject) && terms_.identity(given.symbol) != Id::None &&
      specification.equations(given.symbol).empty()) {
    // It has another head only if all its elements but one vanish.
    const auto is_open = [&](Id element) { return normaliser_.is_open(given.symbol, element); };
    const auto open = std::ranges::find_if(given.args, is_open);
    const auto single = std::ranges::find_if_not(given.args, is_open);
    if (open == given.args.end()) return doubt(subject, visit);
    if (single == given.args.end()) return doubt(*open, visit);
    return doubt(*open, [&] { return match(pattern, *single, visit); });
  }
  const bool is_rigid_constant = terms_[pattern].args.empty() && normaliser_.is_rigid(pattern);
  const auto fits = [&](const Rank& rank) { return terms_.sorts().leq(rank.result, given.sort); };
  if (is_rigid_constant ? !terms_.sorts().leq(terms_[pattern].sort, given.sort)
                        : normaliser_.is_built(pattern) && std::ranges::none_of(terms_.head(pattern).ranks, fits)) {
    return false;
  }
  // Where a sort has some named elements among others, all that can be asked is whether it is this one.
  const std::vector<const Rank*>& constructors = specification.constructors(given.sort);
  const bool has_only_names = constructors.empty() || constructors.back()->arguments.empty();
  if (is_rigid_constant && has_only_names && !specification.is_closed(given.sort))
    return match_same(pattern, subject, visit);
  return doubt(subject, visit);
}

bool SymbolicMatcher::match_variable(Id variable, Id subject, Visit visit) {
  if (const Id known = replacement_for(bindings_, variable); known != Id::None)
    return match_same(known, subject, visit);
  const SortId sort = terms_[variable].sort;
  if (!terms_.sorts().leq(terms_[subject].sort, sort)) {
    return doubts_ == Doubts::Report && normaliser_.may_have_sort(subject, sort) && doubt(subject, visit);
  }
  const std::size_t count = bindings_.size();
  bindings_.push_back({variable, subject});
  const bool ended = visit();
  if (!ended) bindings_.resize(count);
  return ended;
}

bool SymbolicMatcher::match_same(Id known, Id subject, Visit visit) {
  if (known == subject) return visit();
  if (doubts_ == Doubts::Ignore) return false;
  const Value same = normaliser_.normalise(terms_.same(known, subject));
  reason_ = normaliser_.reasons.join(reason_, same.reason);
  if (same.term == Id::False) return false;
  return same.term == Id::True ? visit() : doubt(same.term, visit);
}

bool SymbolicMatcher::match_each(std::span<const Id> patterns, std::span<const Id> subjects, Visit visit) {
  if (patterns.empty()) return visit();
  return match(patterns[0], subjects[0], [&] { return match_each(patterns.subspan(1), subjects.subspan(1), visit); });
}

bool SymbolicMatcher::match_arguments(Id pattern, Id subject, Visit visit) {
  const Node& wanted = terms_[pattern];
  const Ids& given = terms_[subject].args;
  if (wanted.args.size() != given.size()) return false;
  if (match_each(as_span(wanted.args), as_span(given), visit)) return true;
  const bool commutes =
      wanted.shape == Shape::Same || (wanted.shape == Shape::Application && terms_.head(pattern).is_comm());
  return commutes && given[0] != given[1] && match_each(as_span(wanted.args), std::array{given[1], given[0]}, visit);
}

bool SymbolicMatcher::takes_several(SymbolId join, Id part) {
  const Node& node = terms_[part];
  const Symbol& symbol = terms_.signature().symbol(join);
  if (node.shape != Shape::Variable) return false;
  return (symbol.matches_identity() && terms_.sorts().leq(terms_[terms_.identity(join)].sort, node.sort)) ||
         std::ranges::any_of(symbol.ranks,
                             [&](const Rank& rank) { return terms_.sorts().leq(rank.result, node.sort); });
}

bool SymbolicMatcher::match_collection(Id pattern, Id subject, bool extend, Visit visit) {
  const Symbol& head = terms_.head(pattern);
  Collection collection{terms_[pattern].symbol, terms_[pattern].args, extend && head.attributes.assoc};
  const Ids elements = terms_.elements(collection.join, subject);
  if (!head.attributes.assoc) {
    const Id unit = terms_.identity(collection.join);
    if ((elements.size() == 2 && match_arguments(pattern, subject, visit)) ||
        match_each(as_span(collection.parts), std::array{subject, unit}, visit) ||
        match_each(as_span(collection.parts), std::array{unit, subject}, visit)) {
      return true;
    }
  } else if (head.is_comm()) {
    std::ranges::stable_sort(collection.parts, {}, [&](Id part) {
      return terms_[part].shape != Shape::Variable ? 0 : takes_several(collection.join, part) ? 2 : 1;
    });
    if (match_multiset(collection, 0, elements, visit)) return true;
  } else {
    for (std::size_t skipped = 0; skipped == 0 || (collection.extend && skipped < elements.size()); ++skipped) {
      if (collection.extend) before_.assign(elements.begin(), elements.begin() + static_cast<std::ptrdiff_t>(skipped));
      if (match_sequence(collection, 0, as_span(elements).subspan(skipped), visit)) return true;
    }
  }
  const auto open =
      std::ranges::find_if(elements, [&](Id element) { return normaliser_.is_open(collection.join, element); });
  if (open == elements.end()) return false;
  // The elements of a sequence before its first open part are known, and may rule a match out.
  if (head.attributes.assoc && !head.is_comm() && !collection.extend && open != elements.begin() &&
      !takes_several(collection.join, collection.parts[0])) {
    return doubt(*open, [&] { return match(collection.parts[0], elements[0], visit); });
  }
  return doubt(*open, visit);
}

bool SymbolicMatcher::match_part(const Collection& pattern, std::size_t next, const Ids& taken, Visit visit) {
  if (taken.empty() && !terms_.signature().symbol(pattern.join).matches_identity()) return false;
  if (taken.size() == 1) return match(pattern.parts[next], taken[0], visit);
  return match(pattern.parts[next], terms_.apply(pattern.join, taken), visit);
}

bool SymbolicMatcher::match_multiset(const Collection& pattern, std::size_t next, const Ids& elements, Visit visit) {
  if (next == pattern.parts.size()) {
    if (!pattern.extend) return elements.empty() && visit();
    extended_ = pattern.join;
    after_ = elements;
    return visit();
  }
  budget::poll();
  const auto go_on = [&](const Ids& taken, const Ids& left) {
    return match_part(pattern, next, taken, [&] { return match_multiset(pattern, next + 1, left, visit); });
  };
  if (!takes_several(pattern.join, pattern.parts[next])) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (i > 0 && elements[i] == elements[i - 1]) continue;
      Ids left = elements;
      left.erase(left.begin() + static_cast<std::ptrdiff_t>(i));
      if (go_on({elements[i]}, left)) return true;
    }
    return false;
  }
  if (go_on(elements, {})) return true;
  if (next + 1 == pattern.parts.size() && !pattern.extend) return false;
  if (elements.size() > kMostElementsToDivide) throw GiveUp{"a collection can be divided in too many ways"};
  for (std::size_t subset = (std::size_t{1} << elements.size()) - 1; subset-- > 0;) {
    Ids taken;
    Ids left;
    for (std::size_t i = 0; i < elements.size(); ++i) ((subset >> i & 1U) != 0 ? taken : left).push_back(elements[i]);
    if (go_on(taken, left)) return true;
  }
  return false;
}

bool SymbolicMatcher::match_sequence(const Collection& pattern, std::size_t next, std::span<const Id> elements,
                                     Visit visit) {
  if (next == pattern.parts.size()) {
    if (!pattern.extend) return elements.empty() && visit();
    extended_ = pattern.join;
    after_.assign(elements.begin(), elements.end());
    return visit();
  }
  budget::poll();
  const bool several = takes_several(pattern.join, pattern.parts[next]);
  const bool takes_all = several && next + 1 == pattern.parts.size() && !pattern.extend;
  const std::size_t longest = several ? elements.size() : std::min<std::size_t>(1, elements.size());
  for (std::size_t length = takes_all ? longest : several ? 0 : 1; length <= longest; ++length) {
    const Ids taken(elements.begin(), elements.begin() + static_cast<std::ptrdiff_t>(length));
    if (match_part(pattern, next, taken,
                   [&] { return match_sequence(pattern, next + 1, elements.subspan(length), visit); }))
      return true;
  }
  return false;
}

}  // namespace doppio::symbolic
