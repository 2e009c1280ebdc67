#include "explore/temporal/path_check.h"

#include <map>
#include <set>

namespace doppio::temporal {
namespace {

std::optional<std::size_t> position_after(const Path& path, std::size_t position) {
  return position + 1 < path.states.size() ? position + 1 : path.loop;
}

bool follows_steps(Structure& structure, const Path& path) {
  for (std::size_t i = 0; i < path.actions.size(); ++i) {
    const Structure::Steps steps = structure.steps(path.states[i]);
    bool found = false;
    for (std::size_t step = 0; step < steps.targets.size(); ++step)
      found |= steps.actions[step] == path.actions[i] && steps.targets[step] == path.states[*position_after(path, i)];
    if (!found) return false;
  }
  return true;
}

bool has_fair_loop(Structure& structure, const Path& path) {
  const Demands& demands = structure.demands();
  std::map<std::uint32_t, std::set<std::size_t>> raised_at;
  for (std::size_t i = *path.loop; i < path.states.size(); ++i) {
    for (const ActionId action : structure.enabled(path.states[i])) {
      for (const std::uint32_t demand : demands.of_action[index_of(action)]) raised_at[demand].insert(i);
    }
  }
  for (const ActionId action : std::span(path.actions).subspan(*path.loop)) {
    for (const std::uint32_t demand : demands.of_action[index_of(action)]) raised_at.erase(demand);
  }
  return std::ranges::all_of(raised_at, [&](const auto& unmet) {
    return demands.strengths[unmet.first] == Strength::Just && unmet.second.size() < path.states.size() - *path.loop;
  });
}

class Evaluator {
 public:
  Evaluator(Structure& structure, const Formulas& formulas, const Path& path)
      : structure_(structure), formulas_(formulas), path_(path) {}

  bool holds(FormulaId formula, std::size_t at) {
    budget::poll();
    const FormulaNode& node = formulas_[formula];
    if (node.connective >= Connective::And) {
      if (const auto known = known_.find({formula, at}); known != known_.end()) return known->second;
    }
    switch (node.connective) {
      case Connective::True: return true;
      case Connective::False: return false;
      case Connective::And: return note(formula, at, holds(node.left, at) && holds(node.right, at));
      case Connective::Or: return note(formula, at, holds(node.left, at) || holds(node.right, at));
      case Connective::Next: return position_after(path_, at) && holds(node.left, *position_after(path_, at));
      case Connective::Until:
      case Connective::Release: return walk(formula, at);
      default: return structure_.satisfies(path_.states[at], formula);
    }
  }

 private:
  bool note(FormulaId formula, std::size_t at, bool value) { return known_[{formula, at}] = value; }

  // Goes on to the position that settles an until or a release. All that it passes get the same value.
  bool walk(FormulaId formula, std::size_t from) {
    const FormulaNode& node = formulas_[formula];
    const bool is_until = node.connective == Connective::Until;
    std::vector<std::size_t> passed;
    std::optional<bool> value;
    for (std::optional<std::size_t> at = from; !value; at = position_after(path_, *at)) {
      if (!at || passed.size() == path_.states.size()) {
        value = at && !is_until;
        break;
      }
      passed.push_back(*at);
      if (const auto known = known_.find({formula, *at}); known != known_.end()) {
        value = known->second;
      } else if (holds(node.right, *at) == is_until) {
        value = is_until;
      } else if (holds(node.left, *at) != is_until) {
        value = !is_until;
      }
    }
    for (const std::size_t at : passed) note(formula, at, *value);
    return *value;
  }

  Structure& structure_;
  const Formulas& formulas_;
  const Path& path_;
  HashMap<std::pair<FormulaId, std::size_t>, bool> known_;
};

}  // namespace

bool is_fair_witness(Structure& structure, const Formulas& formulas, FormulaId formula, const Path& path) {
  return follows_steps(structure, path) && (!path.loop || has_fair_loop(structure, path)) &&
         Evaluator(structure, formulas, path).holds(formula, 0);
}

}  // namespace doppio::temporal
