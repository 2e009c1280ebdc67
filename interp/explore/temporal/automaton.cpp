#include "explore/temporal/automaton.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "support/diagnostic.h"

namespace doppio::temporal {

// The ways to satisfy formulas in one state: what each leaves to the next state.
class Automaton::Expansion {
 public:
  struct Way {
    Set next{};
    Marks postponed = 0;

    [[nodiscard]] bool asks_at_most(const Way& other) const {
      return (postponed & ~other.postponed) == 0 && std::ranges::includes(other.next, next);
    }
  };
  using Ways = std::vector<Way>;

  Expansion(const Automaton& automaton, FunctionRef<bool(FormulaId)> holds) : automaton_(automaton), holds_(holds) {}

  Ways of_all(const Set& formulas) {
    Ways ways{Way{}};
    for (const FormulaId formula : formulas) ways = and_also(ways, formula);
    return ways;
  }

 private:
  static void add(Ways& ways, Way way) {
    budget::poll();
    if (std::ranges::any_of(ways, [&](const Way& known) { return known.asks_at_most(way); })) return;
    std::erase_if(ways, [&](const Way& known) { return way.asks_at_most(known); });
    ways.push_back(std::move(way));
  }
  static bool is_free(const Ways& ways) { return ways.size() == 1 && ways[0].next.empty(); }
  static Ways joined(Ways ways, const Ways& more) {
    for (const Way& way : more) add(ways, way);
    return ways;
  }

  Ways and_also(const Ways& ways, FormulaId formula) {
    Ways combined;
    for (const Way& second : ways.empty() ? Ways() : of(formula)) {
      for (const Way& first : ways) {
        Way both{{}, first.postponed | second.postponed};
        std::ranges::set_union(first.next, second.next, std::back_inserter(both.next));
        add(combined, std::move(both));
      }
    }
    return combined;
  }

  Ways of(FormulaId formula) {
    if (const auto known = known_.find(formula); known != known_.end()) return known->second;
    budget::poll();
    Ways ways = expand(formula);
    known_.emplace(formula, ways);
    return ways;
  }

  Ways expand(FormulaId formula) {
    const FormulaNode& node = automaton_.formulas_[formula];
    switch (node.connective) {
      case Connective::True: return {Way{}};
      case Connective::False: return {};
      case Connective::Next: return {Way{{node.left}}};
      case Connective::And: return and_also(of(node.left), node.right);
      case Connective::Or: {
        const Ways left = of(node.left);
        return is_free(left) ? left : joined(left, of(node.right));
      }
      case Connective::Until: {
        const Ways now = of(node.right);
        const auto mark = automaton_.marks_.find(formula);
        const Way later{{formula}, mark == automaton_.marks_.end() ? 0 : mark->second};
        return is_free(now) ? now : joined(now, and_also({later}, node.left));
      }
      case Connective::Release: {
        const Ways now = of(node.right);
        return joined(and_also(now, node.left), and_also({Way{{formula}}}, node.right));
      }
      default: return holds_(formula) ? Ways{Way{}} : Ways();
    }
  }

  const Automaton& automaton_;
  FunctionRef<bool(FormulaId)> holds_;
  HashMap<FormulaId, Ways> known_;
};

Automaton::Automaton(const Formulas& formulas, FormulaId formula) : formulas_(formulas) {
  HashSet<std::pair<FormulaId, bool>> seen;
  assign_marks(formula, false, seen);
  state_of({});
  start_ = state_of({formula});
}

// Only what lies under a release can come back once it has been fulfilled.
void Automaton::assign_marks(FormulaId formula, bool repeats, HashSet<std::pair<FormulaId, bool>>& seen) {
  constexpr std::size_t kMostMarks = std::numeric_limits<Marks>::digits;
  const FormulaNode& node = formulas_[formula];
  if (!node.is_temporal || !seen.emplace(formula, repeats).second) return;
  budget::poll();
  if (node.connective == Connective::Until && repeats) {
    if (marks_.size() == kMostMarks) {
      throw Error({}, fmt::format("this formula has more than {} eventualities that recur", kMostMarks),
                  "fairness is better put on the rules, with `:just` or `:compassionate`");
    }
    marks_.emplace(formula, Marks{1} << marks_.size());
  }
  for (const FormulaId part : {node.left, node.right})
    assign_marks(part, repeats || node.connective == Connective::Release, seen);
}

Obligations Automaton::state_of(Set formulas) {
  std::erase(formulas, FormulaId::True);
  // `[] f` brings `f` back by itself.
  for (const FormulaId formula : Set(formulas)) {
    const FormulaNode& node = formulas_[formula];
    if (node.connective == Connective::Release && node.left == FormulaId::False) std::erase(formulas, node.right);
  }
  const auto [entry, is_new] = known_.emplace(formulas, static_cast<Obligations>(states_.size()));
  if (!is_new) return entry->second;
  // An eventuality with no mark stays on a cycle only by being postponed for ever.
  const bool is_recurrent = std::ranges::none_of(formulas, [&](FormulaId formula) {
    return formulas_[formula].connective == Connective::Until && !marks_.contains(formula);
  });
  states_.push_back({std::move(formulas), is_recurrent});
  return entry->second;
}

std::span<const Move> Automaton::moves(Obligations from, FunctionRef<bool(FormulaId)> holds) {
  const Question* question = states_[index_of(from)].first_question;
  while (question && question->literal) question = question->answers[holds(*question->literal) ? 1 : 0];
  return question ? question->moves : learn(from, holds);
}

// An expansion asks the same questions for as long as it gets the same answers.
std::span<const Move> Automaton::learn(Obligations from, FunctionRef<bool(FormulaId)> holds) {
  Question** place = &states_[index_of(from)].first_question;
  const auto ask = [&](FormulaId literal) {
    const bool answer = holds(literal);
    if (!*place) *place = &questions_.emplace_back(Question{literal});
    place = &(*place)->answers[answer ? 1 : 0];
    return answer;
  };
  Question leaf;
  for (Expansion::Way& way : Expansion(*this, ask).of_all(states_[index_of(from)].formulas))
    leaf.moves.push_back({state_of(std::move(way.next)), way.postponed});
  *place = &questions_.emplace_back(std::move(leaf));
  return (*place)->moves;
}

}  // namespace doppio::temporal
