#include "tests/support/random_temporal.h"

#include <fmt/format.h>

#include <bitset>

#include "support/containers.h"

namespace doppio::testing {
namespace {

using Formula = RandomFormula;
using Mark = RandomSystem::Mark;
constexpr unsigned kNoLabel = 99;

// The paths of a system that satisfy one formula.
class Tableau {
 public:
  Tableau(const RandomSystem& system, const Formula& formula) : system_(system), formula_(formula) {
    collect(formula);
    std::vector<RandomSystem::Edge> edges = system.edges;
    for (unsigned state = 0; state < system.states; ++state) {
      if (std::ranges::count(edges, state, &RandomSystem::Edge::from) == 0)
        edges.push_back({state, state, kNoLabel, 0});
    }
    for (unsigned from = 0; from < size(); ++from) {
      for (unsigned to = 0; to < size(); ++to) {
        for (const RandomSystem::Edge& edge : edges) {
          if (edge.from == state(from) && edge.to == state(to) && keeps_promises(from, to))
            arcs_.push_back({from, to, edge});
        }
      }
    }
  }

  // The states from which a fair path gives the formula this value.
  [[nodiscard]] std::vector<bool> states_with(bool wanted) const {
    std::vector<Condition> conditions;
    for (unsigned label = 0; label < system_.labels.size(); ++label) {
      const RandomSystem::Label& kind = system_.labels[label];
      for (unsigned process = 0; kind.mark != Mark::None && process < (kind.per_process ? 2U : 1U); ++process)
        conditions.push_back({label, kind.per_process ? process : kNoLabel, kind.mark});
    }
    Nodes fair;
    for (unsigned shunned = 0; shunned < 1U << conditions.size(); ++shunned)
      fair |= on_fair_cycles(conditions, shunned);
    const std::vector<Nodes> reach = closure(Nodes().set());
    std::vector<bool> found(system_.states);
    for (unsigned node = 0; node < size(); ++node) {
      if (value(formula_, node) == wanted && (reach[node] & fair).any()) found[state(node)] = true;
    }
    return found;
  }

 private:
  using Nodes = std::bitset<1024>;
  struct Arc {
    unsigned from, to;
    RandomSystem::Edge edge;
  };
  struct Condition {
    unsigned label, process;
    Mark mark;
    [[nodiscard]] bool covers(const RandomSystem::Edge& edge) const {
      return edge.label == label && (process == kNoLabel || edge.process == process);
    }
  };

  void collect(const Formula& formula) {
    if (is_one_of(formula.connective, {"A", "E"})) {
      const bool exists = formula.connective == "E";
      std::vector<bool> truth = Tableau(system_, formula.parts[0]).states_with(exists);
      if (!exists) truth.flip();
      quantified_[&formula] = truth;
      return;
    }
    if (is_one_of(formula.connective, {"O", "[]", "<>", "U", "W", "R"})) temporal_.push_back(&formula);
    for (const Formula& part : formula.parts) collect(part);
  }

  [[nodiscard]] unsigned size() const { return system_.states << temporal_.size(); }
  [[nodiscard]] unsigned state(unsigned node) const { return node >> temporal_.size(); }
  // That the subformula, or for `O` its part, holds at the next node.
  [[nodiscard]] bool promises(const Formula& formula, unsigned node) const {
    return (node >> (std::ranges::find(temporal_, &formula) - temporal_.begin()) & 1) != 0;
  }

  [[nodiscard]] bool value(const Formula& formula, unsigned node) const {
    const std::string& word = formula.connective;
    if (formula.parts.empty()) return (system_.truths[state(node)] >> (word[0] - 'a') & 1) != 0;
    if (quantified_.contains(&formula)) return quantified_.at(&formula)[state(node)];
    const bool left = value(formula.parts.front(), node);
    const bool right = formula.parts.size() == 1 ? left : value(formula.parts.back(), node);
    if (word == "~") return !left;
    if (word == "/\\") return left && right;
    if (word == "\\/") return left || right;
    if (word == "->") return !left || right;
    if (word == "<->") return left == right;
    const bool later = promises(formula, node);
    if (word == "O") return later;
    if (word == "[]") return left && later;
    if (word == "<>") return left || later;
    return word == "R" ? right && (left || later) : right || (left && later);
  }

  [[nodiscard]] bool keeps_promises(unsigned from, unsigned to) const {
    return std::ranges::all_of(temporal_, [&](const Formula* formula) {
      return promises(*formula, from) == value(formula->connective == "O" ? formula->parts[0] : *formula, to);
    });
  }

  // Whether the value of the subformula at the node does not wait for anything later.
  [[nodiscard]] bool is_settled(const Formula& formula, unsigned node) const {
    const std::string& word = formula.connective;
    const bool last = value(formula.parts.back(), node);
    if (word == "U" || word == "<>") return !value(formula, node) || last;
    if (word == "W") return value(formula, node) || !value(formula.parts[0], node);
    return word == "O" || value(formula, node) || !last;
  }

  [[nodiscard]] std::vector<Nodes> closure(const Nodes& allowed) const {
    std::vector<Nodes> reach(size());
    for (const Arc& arc : arcs_) reach[arc.from][arc.to] = allowed[arc.from] && allowed[arc.to];
    for (unsigned via = 0; via < size(); ++via) {
      for (Nodes& row : reach) {
        if (row[via]) row |= reach[via];
      }
    }
    return reach;
  }

  [[nodiscard]] bool enables(unsigned node, const Condition& condition) const {
    return std::ranges::any_of(system_.edges,
                               [&](const auto& edge) { return edge.from == state(node) && condition.covers(edge); });
  }

  // The cycles that never enable the shunned conditions, and take the other compassionate ones.
  [[nodiscard]] Nodes on_fair_cycles(const std::vector<Condition>& conditions, unsigned shunned) const {
    Nodes allowed = Nodes().set();
    for (unsigned i = 0; i < conditions.size(); ++i) {
      if ((shunned >> i & 1) == 0) continue;
      if (conditions[i].mark == Mark::Just) return {};
      for (unsigned node = 0; node < size(); ++node) allowed[node] = allowed[node] && !enables(node, conditions[i]);
    }
    const std::vector<Nodes> reach = closure(allowed);
    Nodes fair;
    for (unsigned node = 0; node < size(); ++node) {
      if (!reach[node][node]) continue;
      std::vector<Arc> inside;
      std::ranges::copy_if(arcs_, std::back_inserter(inside),
                           [&](const Arc& arc) { return reach[node][arc.from] && reach[arc.to][node]; });
      fair[node] = std::ranges::all_of(temporal_, [&](const Formula* formula) {
        return std::ranges::any_of(inside, [&](const Arc& arc) { return is_settled(*formula, arc.from); });
      });
      for (unsigned i = 0; i < conditions.size() && fair[node]; ++i) {
        fair[node] = (shunned >> i & 1) != 0 || std::ranges::any_of(inside, [&](const Arc& arc) {
                       return conditions[i].covers(arc.edge) ||
                              (conditions[i].mark == Mark::Just && !enables(arc.from, conditions[i]));
                     });
      }
    }
    return fair;
  }

  const RandomSystem& system_;
  const Formula& formula_;
  std::vector<const Formula*> temporal_;
  HashMap<const Formula*, std::vector<bool>> quantified_;
  std::vector<Arc> arcs_;
};

}  // namespace

RandomSystem::RandomSystem(std::mt19937& random, bool with_fairness, bool with_processes) : states(2 + random() % 4) {
  const auto below = [&](std::size_t bound) { return static_cast<unsigned>(random() % bound); };
  for (unsigned label = 0; label < 3; ++label)
    labels.push_back({with_fairness ? static_cast<Mark>(below(3)) : Mark::None, with_processes && below(2) == 0});
  for (unsigned state = 0; state < states; ++state) {
    truths.push_back(below(4));
    for (unsigned count = state == 0 ? 1 + below(3) : (below(8) + 2) / 3; count > 0; --count)
      edges.push_back({state, below(states), below(labels.size()), below(kProcesses)});
  }
}

std::string RandomSystem::text() const {
  std::string out = "mod! K {\n pr(NAT) [Place State] [Nat < Soup]\n ops";
  for (unsigned state = 0; state < states; ++state) out += fmt::format(" s{}", state);
  out +=
      " : -> Place {constr}\n op _;_ : Soup Soup -> Soup {constr assoc comm}\n op st : Place Soup -> State {constr}\n"
      " op all : -> Soup\n eq all = 0 ; 1 .\n preds a b : State\n pred at : State Place\n"
      " var P : Nat  var PS : Soup\n eq at(st(X:Place, PS), Y:Place) = (X == Y) .\n";
  for (unsigned state = 0; state < states; ++state) {
    out += fmt::format(" eq a(st(s{0}, PS)) = {1} .\n eq b(st(s{0}, PS)) = {2} .\n", state, (truths[state] & 1) != 0,
                       (truths[state] & 2) != 0);
  }
  for (const Edge& edge : edges) {
    const Label& label = labels[edge.label];
    const std::string mark = label.mark == Mark::None
                                 ? ""
                                 : fmt::format(" :{}{}", label.mark == Mark::Just ? "just" : "compassionate",
                                               label.per_process ? "(P)" : "");
    out += label.per_process
               ? fmt::format(" ctrans [t{}{}]: st(s{}, P ; PS) => st(s{}, P ; PS) if P == {} .\n", edge.label, mark,
                             edge.from, edge.to, edge.process)
               : fmt::format(" trans [t{}{}]: st(s{}, PS) => st(s{}, PS) .\n", edge.label, mark, edge.from, edge.to);
  }
  return out + "}\n";
}

RandomFormula RandomFormula::draw(std::mt19937& random, unsigned size, bool with_quantifiers) {
  static const std::vector<std::string> kUnary{"~", "O", "[]", "<>", "[]", "<>", "A", "E", "E"};
  static const std::vector<std::string> kBinary{"/\\", "\\/", "->", "<->", "U", "W", "R"};
  if (size == 0) return {random() % 2 == 0 ? "a" : "b"};
  if (random() % 3 != 0)
    return {kUnary[random() % (with_quantifiers ? 9 : 6)], {draw(random, size - 1, with_quantifiers)}};
  const unsigned left = random() % size;
  return {kBinary[random() % kBinary.size()],
          {draw(random, left, with_quantifiers), draw(random, size - 1 - left, with_quantifiers)}};
}

std::string RandomFormula::text() const {
  if (parts.empty()) return connective + "(S:State)";
  if (parts.size() == 2) return fmt::format("({} {} {})", parts[0].text(), connective, parts[1].text());
  return is_one_of(connective, {"A", "E"}) ? fmt::format("{}[ {} ]", connective, parts[0].text())
                                           : connective + " " + parts[0].text();
}

bool holds_by_tableau(const RandomSystem& system, const RandomFormula& formula) {
  return !Tableau(system, formula).states_with(false)[0];
}

}  // namespace doppio::testing
