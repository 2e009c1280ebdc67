// The search for gaps, against an enumeration of small ground states with a matcher of its own.
#include <fmt/format.h>

#include <map>
#include <random>

#include "prove/cover/state_cover.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

constexpr std::string_view kSystem = R"(
mod* NAME { [Name] }
mod! SYSTEM {
  pr(NAME)
  [Name < Line] [Item < Bag] [Mark] [State]
  ops off on : -> Mark {constr}
  op nil : -> Line {constr}
  op _;_ : Line Line -> Line {constr assoc id: nil}
  op item : Name Mark -> Item {constr}
  op none : -> Bag {constr}
  op __ : Bag Bag -> Bag {constr assoc comm id: none}
  op state : Line Bag -> State {constr}
  vars A B C : Name  vars M N : Mark  var L : Line  var S : Bag
  trans state(A ; L, item(A, off) S) => state(L, item(A, on) S) .
})";

constexpr int kNames = 4;

struct Ground {
  std::vector<int> line;
  std::vector<std::pair<int, bool>> bag;
};

// Lines and bags of up to three, with names in the order of their first use.
std::vector<Ground> small_states() {
  std::vector<Ground> states{{}};
  for (std::size_t next = 0; next < states.size(); ++next) {
    const Ground state = states[next];
    int used = 0;
    for (const int name : state.line) used = std::max(used, name + 1);
    for (const auto& item : state.bag) used = std::max(used, item.first + 1);
    for (int name = 0; name <= used && name < kNames; ++name) {
      if (state.bag.empty() && state.line.size() < 3) states.emplace_back(state).line.push_back(name);
      for (const bool on : {false, true}) {
        if (state.bag.size() < 3 && (state.bag.empty() || state.bag.back() <= std::pair(name, on)))
          states.emplace_back(state).bag.emplace_back(name, on);
      }
    }
  }
  return states;
}

void add_leaves(const Expr& term, Exprs& leaves) {
  if (term.is_variable() || term.op()->name == "item") return leaves.push_back(term);
  for (const Expr& arg : term.args()) add_leaves(arg, leaves);
}

class SlowPattern {
 public:
  explicit SlowPattern(const ValuePattern& pattern) : distinct_(pattern.distinct) {
    if (pattern.term.is_variable()) {
      anything_ = true;
      return;
    }
    add_leaves(pattern.term.arg(0), line_);
    add_leaves(pattern.term.arg(1), items_);
    has_rest_ =
        std::erase_if(items_, [](const Expr& leaf) { return leaf.is_variable() && leaf.sort()->name == "Bag"; }) > 0;
  }

  // With `chosen`, the pattern must also spell out the rule's match on that item of the bag.
  [[nodiscard]] bool matches(const Ground& state, std::optional<std::size_t> chosen) const {
    return anything_ ? !chosen : match_line(state, chosen, 0, 0, {});
  }

 private:
  using Values = std::map<std::uint32_t, int>;

  static bool bind(Values& values, const Expr& variable, int value) {
    return values.emplace(variable.name().id(), value).first->second == value;
  }

  [[nodiscard]] bool match_line(const Ground& state, std::optional<std::size_t> chosen, std::size_t part,
                                std::size_t at, Values values) const {
    if (part == line_.size()) return at == state.line.size() && match_bag(state, chosen, 0, 0, values);
    if (line_[part].sort()->name == "Name")
      return at < state.line.size() && bind(values, line_[part], state.line[at]) &&
             match_line(state, chosen, part + 1, at + 1, values);
    for (std::size_t end = at; end <= state.line.size(); ++end) {
      if (match_line(state, chosen, part + 1, end, values)) return true;
    }
    return false;
  }

  [[nodiscard]] bool match_bag(const Ground& state, std::optional<std::size_t> chosen, std::size_t part, unsigned taken,
                               const Values& values) const {
    if (part == items_.size()) {
      return (has_rest_ || items_.size() == state.bag.size()) && (!chosen || (taken >> *chosen & 1U) != 0) &&
             std::ranges::all_of(distinct_, [&](const auto& pair) {
               return values.at(pair.first.name().id()) != values.at(pair.second.name().id());
             });
    }
    const Expr& item = items_[part];
    for (std::size_t i = 0; i < state.bag.size(); ++i) {
      Values more = values;
      const auto [name, on] = state.bag[i];
      if ((taken >> i & 1U) != 0) continue;
      if (chosen == i && (item.is_variable() || item.arg(1).is_variable() || line_.empty() || item.arg(0) != line_[0]))
        continue;
      const bool fits =
          item.is_variable() ||
          (bind(more, item.arg(0), name) &&
           (item.arg(1).is_variable() ? bind(more, item.arg(1), on ? 1 : 0) : (item.arg(1).op()->name == "on") == on));
      if (fits && match_bag(state, chosen, part + 1, taken | 1U << i, more)) return true;
    }
    return false;
  }

  Exprs line_;
  Exprs items_;
  std::vector<std::pair<Expr, Expr>> distinct_;
  bool has_rest_ = false;
  bool anything_ = false;
};

// Whether the patterns take in every small state or, for the rule, every match on one.
bool slowly_covers(std::span<const StatePattern> patterns, bool of_rule, const ValuePattern* within = nullptr) {
  static const std::vector<Ground> states = small_states();
  std::vector<SlowPattern> slow;
  for (const StatePattern& pattern : patterns) slow.emplace_back(pattern.pattern);
  const std::optional<SlowPattern> scope = within ? std::optional(SlowPattern(*within)) : std::nullopt;
  const auto is_fine = [&](const Ground& state, std::optional<std::size_t> chosen) {
    return (scope && !scope->matches(state, chosen)) ||
           std::ranges::any_of(slow, [&](const SlowPattern& pattern) { return pattern.matches(state, chosen); });
  };
  return std::ranges::all_of(states, [&](const Ground& state) {
    for (std::size_t i = 0; of_rule && i < state.bag.size(); ++i) {
      if (!state.line.empty() && state.bag[i] == std::pair(state.line[0], false) && !is_fine(state, i)) return false;
    }
    return of_rule || is_fine(state, std::nullopt);
  });
}

StatePattern random_pattern(Harness& harness, const Module& module, std::mt19937& random) {
  const auto one_of = [&](std::initializer_list<std::string_view> words) {
    return words.begin()[random() % words.size()];
  };
  std::string bag(one_of({"S", "S", "S", "none"}));
  for (const std::string_view mark : {"M", "N"}) {
    if (random() % (mark == "M" ? 5 : 2) == 0) break;
    bag += fmt::format(" item({}, {})", one_of({"A", "A", "B"}), one_of({"off", "on", mark}));
  }
  const Expr term = harness.parse(
      module, fmt::format("state({}, {})", one_of({"L", "L", "nil", "A", "A ; L", "A ; L", "L ; A"}), bag));
  StatePattern pattern{{term}, {}};
  const Expr a = harness.parse(module, "A");
  const Expr b = harness.parse(module, "B");
  if (occurs_in(a, term) && occurs_in(b, term) && random() % 2 == 0) pattern.pattern.distinct.emplace_back(a, b);
  return pattern;
}

TEST_CASE("a cover has gaps exactly where small states are left out", "[cover]") {
  Harness harness;
  REQUIRE_FALSE(mentions(harness.run(std::string(kSystem)), "error"));
  const ModulePtr module = harness.module("SYSTEM");
  const SortId sort = module->signature().sort_of(harness.parse(*module, "state(nil, none)"));
  const Generators generators(module);
  std::size_t covers = 0;
  std::size_t gaps_found = 0;
  for (unsigned seed = 0; seed < seed_count(40); ++seed) {
    const bool of_rule = seed % 2 == 1;
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<StatePattern> patterns;
    for (std::size_t count = 1 + random() % 12; count > 0; --count)
      patterns.push_back(random_pattern(harness, *module, random));
    Engine& engine = harness.session.engine();
    const auto find = [&] {
      return (of_rule ? cover_rules(engine, generators, sort, patterns).at(0)
                      : cover_states(engine, generators, sort, patterns))
          .gaps;
    };
    const Gaps gaps = find();
    if (!gaps.decided) continue;
    REQUIRE(gaps.missing.empty() == slowly_covers(patterns, of_rule));
    ++(gaps.missing.empty() ? covers : gaps_found);
    for (const ValuePattern& missing : gaps.missing) REQUIRE_FALSE(slowly_covers(patterns, of_rule, &missing));
    if (gaps.missing.empty()) continue;
    for (const ValuePattern& missing : gaps.missing) patterns.push_back({missing, {}});
    REQUIRE(slowly_covers(patterns, of_rule));
    REQUIRE(find().missing.empty());
  }
  REQUIRE(covers >= 5);
  REQUIRE(gaps_found >= 5);
  REQUIRE(covers + gaps_found >= seed_count(40) * 9 / 10);
}

}  // namespace
}  // namespace doppio::testing
