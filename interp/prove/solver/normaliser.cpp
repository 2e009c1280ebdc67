#include "prove/solver/normaliser.h"

#include <fmt/core.h>

#include "prove/solver/symbolic_matcher.h"
#include "support/budget.h"

namespace doppio::symbolic {
namespace {

constexpr unsigned kDeepest = 4000;
constexpr std::uint64_t kMostStepsForOneTerm = 1'000'000;

// Small enough that sums and products do not overflow.
std::optional<std::int64_t> small_integer(const Node& node) {
  if (node.shape != Shape::Literal || node.leaf.literal_kind() != LiteralKind::Integer) return std::nullopt;
  return node.leaf.value().size() <= 9 ? std::optional(std::stoll(node.leaf.value())) : std::nullopt;
}

Id compute_small(TermPool& terms, Builtin builtin, std::int64_t a, std::int64_t b) {
  switch (builtin) {
    case Builtin::Add: return terms.integer(a + b);
    case Builtin::Subtract: return terms.integer(a - b);
    case Builtin::Multiply: return terms.integer(a * b);
    case Builtin::Less: return TermPool::truth(a < b);
    case Builtin::LessEqual: return TermPool::truth(a <= b);
    case Builtin::Greater: return TermPool::truth(a > b);
    case Builtin::GreaterEqual: return TermPool::truth(a >= b);
    default: return Id::None;
  }
}

}  // namespace

Reason Reasons::single(std::size_t assumption) {
  links_.push_back({Reason::None, static_cast<std::uint32_t>(assumption)});
  return static_cast<Reason>(links_.size() - 1);
}

Reason Reasons::join(Reason a, Reason b) {
  if (a == Reason::None || a == b) return b;
  if (b == Reason::None) return a;
  links_.push_back({a, static_cast<std::uint32_t>(b)});
  return static_cast<Reason>(links_.size() - 1);
}

std::vector<std::size_t> Reasons::members(Reason reason) const {
  std::vector<std::size_t> found;
  HashSet<Reason> seen{Reason::None};
  for (std::vector<Reason> pending{reason}; !pending.empty();) {
    const Reason next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    const Link link = links_[index_of(next)];
    if (link.left == Reason::None) {
      found.push_back(link.right);
    } else {
      pending.insert(pending.end(), {link.left, static_cast<Reason>(link.right)});
    }
  }
  std::ranges::sort(found);
  return found;
}

void Normaliser::assume(Id left, Value right) {
  assumed_[left] = right;
  forget();
}

void Normaliser::retract(Id left) {
  assumed_.erase(left);
  forget();
}

void Normaliser::retract_all() {
  assumed_.clear();
  forget();
}

Id Normaliser::obstacle(Id term) const {
  const auto found = memo_.find(term);
  return found == memo_.end() ? Id::None : found->second.obstacle;
}

Id Normaliser::evaluate(Id term) {
  try {
    return normalise(term).term;
  } catch (const GiveUp&) {
    forget();
    return term;
  }
}

Value Normaliser::normalise(Id term) {
  const Shape shape = terms()[term].shape;
  if (shape == Shape::Truth || shape == Shape::Literal || shape == Shape::Element) return {term};
  // An entry with no value is of a term that is being rewritten. A condition of `_=_` may ask about its own sides.
  const auto [known, is_new] = memo_.try_emplace(term, Entry{{}, term});
  if (!is_new && known->second.value.term != Id::None) return known->second.value;
  if (!is_new && shape == Shape::Application) throw GiveUp{"rewriting goes round in a circle"};
  if (!is_new) return {term};
  budget::poll();
  if (depth_ == 0) work_limit_ = specification_.work + kMostStepsForOneTerm;
  if (++specification_.work > work_limit_ || depth_ > kDeepest) throw GiveUp{"rewriting does not seem to end"};
  const ScopedValue deeper(depth_, depth_ + 1);
  const Entry entry = rewrite(term);
  memo_[term] = entry;
  return entry.value;
}

Normaliser::Entry Normaliser::rewrite(Id term) {
  const Node& node = terms()[term];
  if (node.is_connective() || node.shape == Shape::If) return {connective(term)};
  Reason reason = Reason::None;
  Ids args = node.args;
  for (Id& arg : args) {
    const Value value = normalise(arg);
    arg = value.term;
    reason = reasons.join(reason, value.reason);
  }
  Id next = terms().with_args(term, std::move(args));
  if (next == term) {
    const auto assumed = assumed_.find(term);
    const Attempt attempt =
        assumed == assumed_.end() ? step(term) : Attempt{assumed->second.term, Id::None, assumed->second.reason};
    reason = reasons.join(reason, attempt.reason);
    if (attempt.result == Id::None) return {{term, reason}, attempt.obstacle};
    next = attempt.result;
  }
  const Value value = normalise(next);
  return {{value.term, reasons.join(reason, value.reason)}};
}

Value Normaliser::connective(Id term) {
  const Node& node = terms()[term];
  if (node.shape == Shape::And || node.shape == Shape::Or) return junction(term);
  const Value first = normalise(node.args[0]);
  if (node.shape == Shape::Not) return {terms().negate(first.term), first.reason};
  if (node.shape == Shape::If && terms()[first.term].shape != Shape::Truth) {
    return {terms().make(Shape::If, {first.term, node.args[1], node.args[2]}), first.reason};
  }
  const Value second = normalise(node.args[node.shape == Shape::If && first.term == Id::False ? 2 : 1]);
  const Reason reason = reasons.join(first.reason, second.reason);
  if (node.shape == Shape::If) return {second.term, reason};
  return {first.term == second.term ? Id::True : terms().same(first.term, second.term), reason};
}

Value Normaliser::junction(Id term) {
  const Node& node = terms()[term];
  const Id deciding = TermPool::truth(node.shape == Shape::Or);
  Reason reason = Reason::None;
  Ids kept;
  for (const Id arg : node.args) {
    const Value value = normalise(arg);
    if (value.term == deciding) return value;
    reason = reasons.join(reason, value.reason);
    const Node& part = terms()[value.term];
    if (part.shape == node.shape) {
      for (const Id inner : part.args) add_unique(kept, inner);
    } else if (part.shape != Shape::Truth) {
      add_unique(kept, value.term);
    }
  }
  return {terms().make(node.shape, std::move(kept)), reason};
}

Normaliser::Attempt Normaliser::step(Id term) {
  const Node& node = terms()[term];
  if (node.shape == Shape::Same) return compare(term);
  if (node.shape != Shape::Application) return {};
  if (const Id computed = compute(term); computed != Id::None) return {computed};
  Attempt attempt = try_equations(term, specification_.equations(node.symbol));
  // Two elements of a set may turn out to be one.
  if (terms().head(term).attributes.idem && attempt.obstacle == Id::None &&
      !std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); })) {
    attempt.obstacle = term;
  }
  return attempt;
}

Id Normaliser::compute(Id term) {
  TermPool& pool = terms();
  const Node& node = pool[term];
  const Builtin builtin = pool.builtin(term);
  switch (builtin) {
    case Builtin::None: return Id::None;
    case Builtin::Equals:
    case Builtin::BehaviourallyEqual:
    case Builtin::Congruent: return node.args[0] == node.args[1] ? Id::True : Id::None;
    case Builtin::HasSort: {
      const SortId sort = pool.sorts().id(pool[node.args[1]].leaf.sort());
      if (pool.sorts().leq(pool[node.args[0]].sort, sort)) return Id::True;
      return may_have_sort(node.args[0], sort) ? Id::None : Id::False;
    }
    case Builtin::Match:
    case Builtin::Search:
      throw GiveUp{fmt::format("the solver cannot reason about `{}`", pool.head(term).op->name.view())};
    default: break;
  }
  Ids literals;
  Ids rest;
  for (const Id arg : node.args) (pool[arg].shape == Shape::Literal ? literals : rest).push_back(arg);
  const bool is_sum = pool.head(term).attributes.assoc && pool.head(term).is_comm();
  if (is_sum ? literals.size() < 2 : !rest.empty()) return Id::None;
  for (; is_sum && literals.size() > 2; literals.pop_back()) rest.push_back(literals.back());
  Id result = Id::None;
  if (literals.size() == 2 && small_integer(pool[literals[0]]) && small_integer(pool[literals[1]])) {
    result = compute_small(pool, builtin, *small_integer(pool[literals[0]]), *small_integer(pool[literals[1]]));
  }
  if (result == Id::None) {
    const Expr call = pool.to_expr(pool.with_args(term, literals));
    result = pool.intern(specification_.engine().reduce(specification_.module(), call).result, Shape::Unknown);
    if (pool[result].shape != Shape::Literal && pool[result].shape != Shape::Truth) return Id::None;
  }
  rest.push_back(result);
  return rest.size() == 1 ? result : pool.apply(node.symbol, std::move(rest));
}

Value Normaliser::condition(Id formula, Replacements& bindings) {
  TermPool& pool = terms();
  const Node& node = pool[formula];
  if (node.shape == Shape::And) {
    std::vector<Id> matches;
    pool.collect(
        formula, [&](Id part) { return pool.builtin(part) == Builtin::Match; }, matches);
    if (matches.empty()) return normalise(pool.replace(formula, bindings));
    Value all{Id::True};
    for (std::size_t i = 0; i < node.args.size() && all.term == Id::True; ++i) {
      const Value next = condition(node.args[i], bindings);
      all = {next.term, reasons.join(all.reason, next.reason)};
    }
    return all;
  }
  if (pool.builtin(formula) != Builtin::Match) return normalise(pool.replace(formula, bindings));
  const Value subject = normalise(pool.replace(node.args[1], bindings));
  SymbolicMatcher matcher(*this, SymbolicMatcher::Doubts::Report, bindings);
  Id outcome = Id::False;
  matcher.match(node.args[0], subject.term, [&] {
    outcome = matcher.doubt() == Id::None ? Id::True : matcher.doubt();
    bindings = matcher.bindings();
    return true;
  });
  if (outcome == Id::True && !is_concrete() && !is_value(subject.term)) {
    unsigned ways = 0;
    SymbolicMatcher(*this).match(node.args[0], subject.term, [&] { return ++ways > 1; });
    if (ways > 1) throw GiveUp{"a condition with `:=` matches in several ways"};
  }
  return {outcome, reasons.join(subject.reason, matcher.reason())};
}

// `is_allowed` is told whether the match is one that an instance of `term` might not have, or not first.
Normaliser::Attempt Normaliser::try_equation(Id term, const Equation& equation, FunctionRef<bool(bool)> is_allowed) {
  Attempt attempt;
  SymbolicMatcher matcher(*this);
  const auto note = [&](Id obstacle) {
    if (attempt.obstacle == Id::None) attempt.obstacle = obstacle;
    return false;
  };
  matcher.match_call(equation.lhs, term, [&] {
    if (matcher.doubt() != Id::None) return note(matcher.doubt());
    // With an identity for a variable, an equation such as f(X Y) = f(X) + f(Y) would go round in a circle.
    if (equation.has_collection && (terms().occurs(term, matcher.instance(equation.rhs)) ||
                                    terms().occurs(term, terms().replace(equation.condition, matcher.bindings())))) {
      return false;
    }
    const Value holds = condition(equation.condition, matcher.bindings());
    attempt.reason = reasons.join(attempt.reason, holds.reason);
    if (holds.term != Id::True) return holds.term != Id::False && note(holds.term);
    if (!is_allowed(matcher.is_unstable() || (equation.has_collection && !is_concrete()))) return note(term);
    attempt.result = matcher.instance(equation.rhs);
    return true;
  });
  attempt.reason = reasons.join(attempt.reason, matcher.reason());
  return attempt;
}

Normaliser::Attempt Normaliser::try_equations(Id term, std::span<Equation> equations) {
  const SymbolId symbol = terms()[term].symbol;
  Attempt outcome;
  SmallVector<Equation*> undecided;
  SmallVector<Equation*> waiting;  // For a condition. It can be split on, and samples would miss a rare one.
  for (Equation& equation : equations) {
    if (equation.is_assumption && !(is_concrete() && terms()[term].args.empty())) continue;
    const auto is_allowed = [&](bool is_unstable) {
      if (is_concrete() && undecided.empty()) return !is_unstable || terms()[term].is_ground();
      const auto may_overtake = [&](Equation* earlier) {
        if (contains(waiting, earlier) && (earlier->rhs != equation.rhs || !terms()[equation.rhs].is_ground()))
          return false;
        return specification_.may_overtake(symbol, equation, *earlier);
      };
      if (!std::ranges::all_of(undecided, may_overtake)) return false;
      if (!is_unstable || equation.axiom->from_prelude) return true;
      if (!specification_.is_reliable(symbol, equation)) return false;
      specification_.trust(symbol);
      return true;
    };
    const Attempt attempt = try_equation(term, equation, is_allowed);
    outcome.reason = reasons.join(outcome.reason, attempt.reason);
    if (attempt.result != Id::None) return {attempt.result, Id::None, outcome.reason};
    if (attempt.obstacle == Id::None || equation.axiom->from_prelude) continue;
    if (equation.has_call && is_concrete() && terms()[term].is_ground()) continue;
    undecided.push_back(&equation);
    const bool is_condition = terms().is_boolean(attempt.obstacle) && attempt.obstacle != term;
    if (is_condition && equation.condition != Id::True) waiting.push_back(&equation);
    if (outcome.obstacle == Id::None || (is_condition && !equation.has_call && !terms().is_boolean(outcome.obstacle)))
      outcome.obstacle = attempt.obstacle;
  }
  return outcome;
}

bool Normaliser::is_open(SymbolId join, Id element) {
  if (!specification_.is_constructor(join) || is_rigid(element)) return false;
  const SortId sort = terms()[element].sort;
  const Id unit = terms().identity(join);
  const auto fits = [&](const Rank& rank) { return terms().sorts().leq(rank.result, sort); };
  return (unit != Id::None && terms().sorts().leq(terms()[unit].sort, sort)) ||
         std::ranges::any_of(terms().signature().symbol(join).ranks, fits);
}

bool Normaliser::is_rigid(Id term) {
  const Node& node = terms()[term];
  if (node.shape != Shape::Application) {
    return node.shape == Shape::Truth || node.shape == Shape::Literal || node.shape == Shape::Element;
  }
  if (!specification_.is_constructor(node.symbol)) {
    return is_concrete() && node.args.empty() && specification_.equations(node.symbol).empty() &&
           !specification_.is_builtin(node.sort) && !specification_.is_closed(node.sort);
  }
  if (obstacle(term) != Id::None) return false;
  if (terms().identity(node.symbol) == Id::None) return true;
  return std::ranges::count_if(node.args, [&](Id arg) { return !is_open(node.symbol, arg); }) >= 2;
}

bool Normaliser::is_value(Id term) {
  const Node& node = terms()[term];
  if (!node.is_ground()) return false;
  budget::poll();
  const auto known = memo_.find(term);
  if (known != memo_.end() && known->second.is_value) return true;
  if (!std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); }) || !is_rigid(term)) return false;
  if (known != memo_.end()) known->second.is_value = true;
  return true;
}

bool Normaliser::may_have_sort(Id term, SortId sort) {
  const Node& node = terms()[term];
  if (terms().sorts().leq(node.sort, sort)) return true;
  if (!is_rigid(term)) {
    const bool has_element = node.shape == Shape::Application && specification_.is_constructor(node.symbol) &&
                             terms().head(term).attributes.assoc && specification_.equations(node.symbol).empty() &&
                             std::ranges::any_of(node.args, [&](Id arg) { return !is_open(node.symbol, arg); });
    if (!has_element) return specification_.overlap(node.sort, sort);
    if (std::ranges::any_of(node.args, [&](Id arg) { return !is_open(node.symbol, arg) && may_have_sort(arg, sort); }))
      return true;
  }
  if (node.args.empty()) return false;
  return std::ranges::any_of(terms().head(term).ranks, [&](const Rank& rank) {
    if (!terms().sorts().leq(rank.result, sort)) return false;
    return terms().head(term).attributes.assoc || terms().head(term).is_comm() ||
           std::ranges::equal(node.args, rank.arguments,
                              [&](Id arg, SortId wanted) { return may_have_sort(arg, wanted); });
  });
}

}  // namespace doppio::symbolic
