#include "solve/lemmas/lazy_narrowing.h"

namespace doppio::solve {
namespace {

constexpr unsigned kRoomInDepth = 160;
constexpr unsigned kLeastRoomAtRandom = 6;
constexpr unsigned kRoomsAtRandom = 24;
constexpr std::size_t kChoicesAtRandom = 100;
constexpr unsigned kCostOfLiteral = 3;  // At most. The first ones cost less.
constexpr std::uint64_t kStepsForPass = 200'000;
constexpr std::size_t kLargestCounterexample = 2000;

}  // namespace

const std::vector<LazyNarrowing::Choice>& LazyNarrowing::choices(SortId sort) {
  const auto [place, is_new] = choices_.try_emplace(sort);
  std::vector<Choice>& found = place->second;
  if (!is_new) return found;
  const Values& values = prover_.values();
  for (const Id pattern : prover_.vocabulary().is_builtin(sort) ? Ids() : values.cases(sort)) {
    if (terms_[pattern].shape == Shape::Variable || graph_.is_free(terms_[pattern].symbol))
      found.push_back({pattern, values.is_recursive(sort) || !found.empty() ? 1U : 0U});
  }
  Ids plain = prover_.vocabulary().is_builtin(sort) ? prover_.bench().samples.literals(sort) : Ids();
  for (const int negative : values.is_integer(sort) ? std::vector{-2, -3} : std::vector<int>()) {
    if (terms_.sorts().leq(terms_[terms_.integer(negative)].sort, sort)) add_unique(plain, terms_.integer(negative));
  }
  const auto is_constant = [](const Rank* rank) { return rank->arguments.empty(); };
  const bool has_elements = values.is_open(sort) && std::ranges::all_of(values.constructors(sort), is_constant);
  for (std::size_t i = 0; i < limits::kElements && has_elements; ++i) plain.push_back(prover_.names().element(sort, i));
  for (const Id value : plain)
    found.push_back({value, terms_.is_boolean(value) ? 0 : std::min<unsigned>(found.size(), kCostOfLiteral)});
  return found;
}

// What evaluation has not asked for may be anything.
bool LazyNarrowing::offer(Search& search) {
  std::mt19937 random;
  const auto smallest = [&](SortId sort) {
    const std::vector<Choice>& all = choices(sort);
    return !all.empty() && terms_[all[0].pattern].is_ground() ? all[0].pattern
                                                              : prover_.bench().samples.random_value(sort, random, 0);
  };
  Replacements values;
  for (const auto& [name, hole] : search.holes) {
    values.push_back({name, graph_.value_of(hole, kStepsForPass, kLargestCounterexample, smallest)});
    if (values.back().to == Id::None) return false;
  }
  return search.visit(values);
}

bool LazyNarrowing::extend(Search& search, unsigned room) {
  if (terms_.work.spent >= search.end_of_work || search.choices_left == 0) return false;
  --search.choices_left;
  const LazyGraph::Ref hole =
      graph_.evaluate(search.formula, std::min(kStepsForPass, search.end_of_work - terms_.work.spent));
  if (hole == LazyGraph::Ref::False) return offer(search);
  if (!graph_.is_hole(hole)) return false;
  const SortId sort = graph_.sort_of_hole(hole);
  SmallVector<Choice, 16> all(choices(sort).begin(), choices(sort).end());
  for (std::size_t i = 0;
       search.order == Order::InDepth && prover_.values().is_integer(sort) && i < graph_.compared().size(); ++i) {
    const Id number = terms_.integer(graph_.compared()[i]);
    if (terms_.sorts().leq(terms_[number].sort, sort) && std::ranges::find(all, number, &Choice::pattern) == all.end())
      all.push_back({number, 0});
  }
  // The cheaper of two random choices goes first.
  for (std::size_t i = 0; search.order == Order::AtRandom && i + 1 < all.size(); ++i) {
    Choice& one = all[i + random_() % (all.size() - i)];
    Choice& other = all[i + random_() % (all.size() - i)];
    std::swap(all[i], other.cost < one.cost ? other : one);
  }
  const LazyGraph::Mark mark = graph_.mark();
  for (const Choice& choice : all) {
    const unsigned cost = search.order == Order::InDepth && terms_[choice.pattern].args.empty() ? 0 : choice.cost;
    search.was_cramped |= cost > room;
    if (cost > room) continue;
    LazyGraph::Bindings parts;
    graph_.fill(hole, graph_.build(choice.pattern, parts));
    const bool is_found = extend(search, room - cost);
    graph_.undo(mark);
    if (is_found) return true;
  }
  return false;
}

bool LazyNarrowing::search(Id formula, Order order, std::uint64_t work, Visit visit) {
  graph_.clear();
  graph_.shapes_first = order == Order::InDepth;
  Search search{{}, {}, terms_.work.spent + work, visit, order, true};
  search.formula = graph_.build(formula, search.holes);
  if (order == Order::InDepth) return extend(search, kRoomInDepth);
  for (unsigned round = 0; terms_.work.spent < search.end_of_work; ++round) {
    // Once nothing has been left out, all values have been tried.
    if (!std::exchange(search.was_cramped, false) && search.choices_left > 0) break;
    if (order == Order::AtRandom) search.choices_left = kChoicesAtRandom;
    if (extend(search, order == Order::BySize ? round : kLeastRoomAtRandom + round % kRoomsAtRandom)) return true;
  }
  return false;
}

}  // namespace doppio::solve
