#include "logic/matcher.h"

#include "logic/equality.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

constexpr std::size_t kMostElementsToDivide = 14;

}  // namespace

Id Matcher::instance(Id rhs) {
  const Id core = terms_.replace(rhs, bindings_);
  if (before_.empty() && after_.empty()) return core;
  Ids all = before_;
  all.push_back(core);
  all.insert(all.end(), after_.begin(), after_.end());
  return terms_.apply(extended_, std::move(all));
}

bool Matcher::collects(Id pattern) const {
  return terms_[pattern].shape == Shape::Application &&
         (terms_.is_assoc(terms_[pattern].symbol) || terms_.head(pattern).matches_identity());
}

bool Matcher::blocked_by(Id obstacle, Visit visit) {
  if (reach_ == Reach::Written) return false;
  const ScopedValue blocked(obstacle_, obstacle_ == Id::None ? obstacle : obstacle_);
  return visit();
}

// A constructor is an obstacle only where an equation rewrites it, so it cannot stand for the others.
bool Matcher::blocked_by_any(std::span<const Id> obstacles, Visit visit) {
  for (const Id obstacle : obstacles) {
    if (blocked_by(obstacle, visit)) return true;
    if (!values_.is_reducible(obstacle)) break;
  }
  return false;
}

Ids Matcher::splices(SymbolId join, const Ids& elements) const {
  Ids found;
  std::ranges::copy_if(elements, std::back_inserter(found),
                       [&](Id element) { return values_.is_splice(join, element); });
  return found;
}

bool Matcher::provided(Id condition, Visit visit) {
  if (condition == Id::True) return visit();
  if (reach_ == Reach::Written || condition == Id::False || (may_hold && !(*may_hold)(condition))) return false;
  conditions_.push_back(condition);
  const bool ended = visit();
  conditions_.pop_back();
  return ended;
}

bool Matcher::match_call(Id pattern, Id subject, Visit visit) {
  if (collects(pattern)) return match_collection(pattern, subject, true, visit);
  const bool same_head =
      terms_[pattern].shape == terms_[subject].shape && terms_[pattern].symbol == terms_[subject].symbol;
  return same_head && !terms_[pattern].leaf && match_arguments(pattern, subject, visit);
}

bool Matcher::match(Id pattern, Id subject, Visit visit) {
  const Node& wanted = terms_[pattern];
  if (wanted.shape == Shape::Variable) return match_variable(pattern, subject, visit);
  if (pattern == subject && !wanted.has_variables) return visit();
  budget::poll();
  ++terms_.work.spent;
  const Node& given = terms_[subject];
  const bool same_head = wanted.shape == given.shape && wanted.symbol == given.symbol && !wanted.leaf;
  if (!collects(pattern) && !same_head) return match_other_head(pattern, subject, visit);
  if (collects(pattern) ? match_collection(pattern, subject, false, visit) : match_arguments(pattern, subject, visit))
    return true;
  if (reach_ == Reach::Written) return false;
  // Its value may have another shape than it is written in. For a collection, its splices have said so.
  const bool may_change = terms_.is_assoc(wanted.symbol) ? values_.is_reducible(subject) : !values_.is_rigid(subject);
  return may_change && blocked_by(subject, visit);
}

bool Matcher::match_other_head(Id pattern, Id subject, Visit visit) {
  if (reach_ == Reach::Written) return false;
  const Node& wanted = terms_[pattern];
  const SortId given = values_.sort_of(subject);
  if (wanted.args.empty() && !values_.is_built(pattern)) {
    // A literal, a truth value, or a constant that a model chooses.
    const bool is_apart = values_.is_rigid(pattern)
                              ? values_.is_rigid(subject) || !terms_.sorts().leq(wanted.sort, given)
                              : !overlap(terms_.sorts(), wanted.sort, given);
    return !is_apart && provided(terms_.same(pattern, subject), visit);
  }
  if (values_.is_rigid(subject)) return false;
  if (values_.is_built(subject) && !values_.is_reducible(subject)) {
    // It has another head only if all its elements but one vanish.
    const Node& node = terms_[subject];
    const Ids open = splices(node.symbol, node.args);
    const auto single = std::ranges::find_if(node.args, [&](Id element) { return !contains(open, element); });
    return blocked_by_any(as_span(open),
                          [&] { return single == node.args.end() ? visit() : match(pattern, *single, visit); });
  }
  const auto may_build = [&](const Rank& rank) { return terms_.sorts().leq(rank.result, given); };
  if (values_.is_built(pattern) && terms_.identity(wanted.symbol) == Id::None &&
      std::ranges::none_of(terms_.head(pattern).ranks, may_build)) {
    return false;
  }
  // Where a sort has some named elements among others, all that can be asked is whether it is this one.
  const std::vector<const Rank*>& constructors = values_.constructors(given);
  const bool has_only_names = constructors.empty() || constructors.back()->arguments.empty();
  if (wanted.args.empty() && has_only_names && !values_.is_closed(given) && !values_.is_built(subject))
    return provided(terms_.same(pattern, subject), visit);
  return blocked_by(subject, visit);
}

bool Matcher::match_variable(Id variable, Id subject, Visit visit) {
  if (const Id known = replacement_for(bindings_, variable); known != Id::None) {
    return known == subject ? visit() : reach_ == Reach::Possible && provided(terms_.same(known, subject), visit);
  }
  const auto bind = [&] {
    const std::size_t count = bindings_.size();
    bindings_.push_back({variable, subject});
    const bool ended = visit();
    if (!ended) bindings_.resize(count);
    return ended;
  };
  const SortId sort = terms_[variable].sort;
  const SortId given = values_.sort_of(subject);
  if (terms_.sorts().leq(given, sort)) return bind();
  if (reach_ == Reach::Written || !values_.may_have_sort(subject, sort)) return false;
  if (provided(values_.membership(subject, sort), bind)) return true;
  if (values_.is_integer(given)) return false;
  if (!values_.is_built(subject)) return blocked_by(subject, visit);
  // Its sort may fall with that of any part.
  std::vector<Id> changing;
  terms_.collect(
      subject, [&](Id part) { return !values_.is_rigid(part); }, changing);
  return blocked_by_any(changing, visit);
}

bool Matcher::match_each(std::span<const Id> patterns, std::span<const Id> subjects, Visit visit) {
  if (patterns.empty()) return visit();
  return match(patterns[0], subjects[0], [&] { return match_each(patterns.subspan(1), subjects.subspan(1), visit); });
}

bool Matcher::match_arguments(Id pattern, Id subject, Visit visit) {
  const Node& wanted = terms_[pattern];
  const Ids& given = terms_[subject].args;
  if (wanted.args.size() != given.size()) return false;
  if (match_each(as_span(wanted.args), as_span(given), visit)) return true;
  const bool commutes = wanted.shape == Shape::Same || wanted.shape == Shape::Iff ||
                        (wanted.shape == Shape::Application && terms_.is_comm(wanted.symbol));
  return commutes && given[0] != given[1] && match_each(as_span(wanted.args), std::array{given[1], given[0]}, visit);
}

bool Matcher::takes_several(SymbolId join, Id part) const {
  const Node& node = terms_[part];
  const Symbol& symbol = terms_.signature().symbol(join);
  // A pattern with an identity of its own may collapse to a variable.
  if (node.shape != Shape::Variable) return collects(part) && terms_.head(part).matches_identity();
  return (symbol.matches_identity() && terms_.sorts().leq(terms_[terms_.identity(join)].sort, node.sort)) ||
         std::ranges::any_of(symbol.ranks,
                             [&](const Rank& rank) { return terms_.sorts().leq(rank.result, node.sort); });
}

bool Matcher::match_collection(Id pattern, Id subject, bool extend, Visit visit) {
  const SymbolId join = terms_[pattern].symbol;
  Collection collection{join, terms_[pattern].args, extend};
  const Ids elements = terms_.elements(join, subject);
  if (!terms_.is_assoc(join)) {
    const Id unit = terms_.identity(join);
    if ((elements.size() == 2 && match_arguments(pattern, subject, visit)) ||
        match_each(as_span(collection.parts), std::array{subject, unit}, visit) ||
        match_each(as_span(collection.parts), std::array{unit, subject}, visit)) {
      return true;
    }
  } else if (terms_.is_comm(join)) {
    std::ranges::stable_sort(collection.parts, {}, [&](Id part) {
      return takes_several(join, part) ? 2 : terms_[part].shape == Shape::Variable ? 1 : 0;
    });
    if (match_multiset(collection, 0, elements, visit)) return true;
  } else {
    for (std::size_t skipped = 0; skipped == 0 || (extend && skipped < elements.size()); ++skipped) {
      if (extend) before_.assign(elements.begin(), elements.begin() + static_cast<std::ptrdiff_t>(skipped));
      if (match_sequence(collection, 0, as_span(elements).subspan(skipped), visit)) return true;
    }
  }
  if (reach_ == Reach::Written) return false;
  const Ids open = splices(join, elements);
  if (open.empty()) return false;
  // The elements of a sequence before its first splice are known, and may rule a match out.
  if (terms_.is_assoc(join) && !terms_.is_comm(join) && !extend && open[0] != elements[0] &&
      !takes_several(join, collection.parts[0])) {
    return blocked_by_any(as_span(open), [&] { return match(collection.parts[0], elements[0], visit); });
  }
  return blocked_by_any(as_span(open), visit);
}

bool Matcher::match_part(const Collection& pattern, std::size_t next, const Ids& taken, Visit visit) {
  if (taken.empty() && !terms_.signature().symbol(pattern.join).matches_identity()) return false;
  return match(pattern.parts[next], taken.size() == 1 ? taken[0] : terms_.apply(pattern.join, taken), visit);
}

bool Matcher::match_multiset(const Collection& pattern, std::size_t next, const Ids& elements, Visit visit) {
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
  if (elements.size() > kMostElementsToDivide) throw GiveUp{Limit::Divisions};
  for (std::size_t subset = (std::size_t{1} << elements.size()) - 1; subset-- > 0;) {
    Ids taken;
    Ids left;
    for (std::size_t i = 0; i < elements.size(); ++i) ((subset >> i & 1U) != 0 ? taken : left).push_back(elements[i]);
    if (go_on(taken, left)) return true;
  }
  return false;
}

bool Matcher::match_sequence(const Collection& pattern, std::size_t next, std::span<const Id> elements, Visit visit) {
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

}  // namespace doppio::logic
