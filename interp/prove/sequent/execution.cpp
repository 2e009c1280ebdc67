#include "prove/sequent/execution.h"

#include <boost/container/flat_set.hpp>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

#include "support/budget.h"

namespace doppio::sequent {
namespace {

using temporal::Connective;
using temporal::FormulaNode;
using FormulaSet = boost::container::flat_set<FormulaId>;

struct Future {
  FormulaSet remaining{};
  FormulaSet postponed{};  // The eventualities that this step puts off.
  bool operator<(const Future& other) const {
    return std::tie(remaining, postponed) < std::tie(other.remaining, other.postponed);
  }
};
// A disjunction: the step is in the set, and the future follows.
using NormalForm = std::map<Future, Set>;

class Executor {
 public:
  Executor(Observations& observations, const Formulas& formulas, const std::vector<FormulaId>& assumed)
      : observations_(observations), sets_(observations.sets()), formulas_(formulas) {
    for (const FormulaId formula : assumed) {
      if (const std::optional<FormulaId> part = invariant_part(formulas, formula)) {
        invariants_.push_back(meaning_of(observations, formulas, *part));
        continue;
      }
      observe_parts(formula);
      first_.insert(formula);
    }
    for (const Set law : observations.laws_of_equality()) invariants_.push_back(law);
  }

  // The quick way first. Subsumption can make a cycle that no run follows, and so can ignorance about data.
  ProofTree run(std::size_t most_nodes) {
    ProofTree tree = attempt(most_nodes, true);
    if (tree.status != ProofTree::Status::Open) return tree;
    const Set laws = observations_.laws_of_data();
    // With no formula left, the branch is a counterexample whatever cycle follows it.
    const bool is_final = stage_of({}) == tree.nodes[tree.open_node].stage;
    if (laws == Set::Full && is_final) return tree;
    invariants_.push_back(laws);
    ProofTree exact = attempt(most_nodes, is_final);
    return exact.status == ProofTree::Status::TooLarge ? tree : exact;
  }

 private:
  struct Edge {
    std::size_t to;
    FormulaSet postponed;
  };
  struct Node {
    Cube known;
    std::size_t stage;
    std::optional<std::size_t> parent;
    std::vector<Edge> edges{};
  };
  struct Stage {
    NormalForm form;
    std::vector<std::size_t> nodes{};
    HashMap<Set, std::size_t> by_states{};
  };

  void observe_parts(FormulaId formula) {
    const FormulaNode& node = formulas_[formula];
    if (!node.is_temporal) {
      meaning_of(observations_, formulas_, formula);
    } else if (observed_.insert(formula).second) {
      observe_parts(node.left);
      observe_parts(node.right);
    }
  }

  void add(NormalForm& form, const Future& future, Set steps) {
    if (steps == Set::Empty) return;
    Set& entry = form[future];
    entry = sets_.either(entry, steps);
  }

  NormalForm both(const NormalForm& left, const NormalForm& right) {
    NormalForm form;
    for (const auto& a : left) {
      for (const auto& b : right) {
        budget::poll();
        Future future = a.first;
        future.remaining.insert(b.first.remaining.begin(), b.first.remaining.end());
        future.postponed.insert(b.first.postponed.begin(), b.first.postponed.end());
        add(form, future, sets_.both(a.second, b.second));
      }
    }
    return form;
  }

  // A step that settles the disjunction by itself needs no other alternative.
  NormalForm either(NormalForm left, const NormalForm& right) {
    for (const auto& alternative : right) add(left, alternative.first, alternative.second);
    const auto settled = left.find(Future{});
    if (settled == left.end()) return left;
    NormalForm form{*settled};
    for (const auto& other : left) add(form, other.first, sets_.choose(settled->second, Set::Empty, other.second));
    return form;
  }

  const NormalForm& normal_form(FormulaId formula) {
    if (const auto found = forms_.find(formula); found != forms_.end()) return found->second;
    budget::poll();
    const FormulaNode& node = formulas_[formula];
    const auto later = [](FormulaSet remaining, FormulaSet postponed) {
      return NormalForm{{{std::move(remaining), std::move(postponed)}, Set::Full}};
    };
    NormalForm form;
    if (!node.is_temporal) {
      add(form, {}, meaning_of(observations_, formulas_, formula));
    } else if (node.connective == Connective::Next) {
      form = later({node.left}, {});
    } else {
      const NormalForm& left = normal_form(node.left);
      const NormalForm& right = normal_form(node.right);
      switch (node.connective) {
        case Connective::And: form = both(left, right); break;
        case Connective::Or: form = either(left, right); break;
        case Connective::Until: form = either(right, both(left, later({formula}, {formula}))); break;
        default: form = both(right, either(left, later({formula}, {})));
      }
    }
    return forms_[formula] = std::move(form);
  }

  std::size_t stage_of(const FormulaSet& remaining) {
    const auto [entry, is_new] = stage_numbers_.try_emplace(remaining, stages_.size());
    if (is_new) {
      NormalForm form{{Future{}, Set::Full}};
      for (const FormulaId formula : remaining) form = both(form, normal_form(formula));
      stages_.push_back({std::move(form)});
    }
    return entry->second;
  }

  std::size_t node_for(const Cube& known, std::size_t stage_number, std::optional<std::size_t> parent, bool subsume) {
    Stage& stage = stages_[stage_number];
    const auto [entry, is_new] = stage.by_states.try_emplace(sets_.of(known), nodes_.size());
    if (!is_new) return entry->second;
    if (subsume) {
      const auto wider =
          std::ranges::find_if(stage.nodes, [&](std::size_t at) { return is_within(known, nodes_[at].known); });
      if (wider != stage.nodes.end()) return entry->second = *wider;
    }
    stage.nodes.push_back(nodes_.size());
    nodes_.push_back({known, stage_number, parent});
    return entry->second;
  }

  bool step(std::size_t from, std::size_t most_nodes, bool subsume) {
    Node& node = nodes_[from];
    std::vector<Set> parts{sets_.of(node.known)};
    for (const Set invariant : invariants_) parts.push_back(sets_.given(invariant, node.known));
    const Set steps = sets_.intersection(std::move(parts));
    for (const auto& alternative : stages_[node.stage].form) {
      const Set next = observations_.next_states(sets_.both(steps, sets_.given(alternative.second, node.known)));
      const bool fits = sets_.for_each_cube(next, [&](const Cube& cube) {
        const Future& future = alternative.first;
        node.edges.push_back({node_for(cube, stage_of(future.remaining), from, subsume), future.postponed});
        return nodes_.size() <= most_nodes;
      });
      if (!fits) return false;
    }
    return true;
  }

  ProofTree attempt(std::size_t most_nodes, bool subsume) {
    nodes_.clear();
    stages_.clear();
    stage_numbers_.clear();
    // What is said of the first state alone goes into the roots.
    std::vector<Set> initial;
    FormulaSet remaining;
    for (const FormulaId formula : first_) {
      if (!formulas_[formula].is_temporal) {
        const Set steps = meaning_of(observations_, formulas_, formula);
        initial.push_back(observations_.first_states(steps));
        if (initial.back() == steps) continue;
      }
      remaining.insert(formula);
    }
    bool fits = sets_.for_each_cube(sets_.intersection(std::move(initial)), [&](const Cube& cube) {
      node_for(cube, stage_of(remaining), std::nullopt, subsume);
      return nodes_.size() <= most_nodes;
    });
    for (std::size_t from = 0; fits && from < nodes_.size(); ++from) fits = step(from, most_nodes, subsume);
    if (!fits) return {ProofTree::Status::TooLarge};
    ProofTree tree;
    for (const Node& node : nodes_) {
      ProofNode& shown =
          tree.nodes.emplace_back(ProofNode{observations_.facts(node.known), node.stage, node.parent, {}});
      for (const Edge& edge : node.edges) add_unique(shown.successors, edge.to);
    }
    judge_cycles(tree);
    return tree;
  }

  void judge_cycles(ProofTree& tree) {
    if (nodes_.empty()) return;
    boost::adjacency_list<> graph(nodes_.size());
    for (std::size_t from = 0; from < nodes_.size(); ++from) {
      for (const std::size_t to : tree.nodes[from].successors) boost::add_edge(from, to, graph);
    }
    std::vector<std::size_t> component(nodes_.size());
    const std::size_t count = boost::strong_components(graph, component.data());
    std::vector<std::optional<FormulaSet>> always_postponed(count);
    for (std::size_t from = 0; from < nodes_.size(); ++from) {
      for (const Edge& edge : nodes_[from].edges) {
        if (component[from] != component[edge.to]) continue;
        tree.has_cycle = true;
        std::optional<FormulaSet>& common = always_postponed[component[from]];
        FormulaSet kept;
        std::ranges::set_intersection(common.value_or(edge.postponed), edge.postponed, std::inserter(kept, kept.end()));
        common = std::move(kept);
      }
    }
    for (std::size_t at = 0; at < nodes_.size(); ++at) {
      if (always_postponed[component[at]] != FormulaSet{}) continue;
      tree.status = ProofTree::Status::Open;
      tree.open_node = at;
      return;
    }
  }

  Observations& observations_;
  DecisionDiagrams& sets_;
  const Formulas& formulas_;
  std::vector<Set> invariants_;  // They hold of every step, and are kept apart until a state is known.
  FormulaSet first_;
  FormulaSet observed_;
  std::map<FormulaId, NormalForm> forms_;
  std::deque<Node> nodes_;
  std::deque<Stage> stages_;
  std::map<FormulaSet, std::size_t> stage_numbers_;
};

}  // namespace

Set meaning_of(Observations& observations, const Formulas& formulas, FormulaId formula) {
  budget::poll();
  const FormulaNode& node = formulas[formula];
  DecisionDiagrams& sets = observations.sets();
  switch (node.connective) {
    case Connective::True: return Set::Full;
    case Connective::Holds: return observations.meaning(formulas.assertions()[node.assertion]);
    case Connective::And: {
      const Set left = meaning_of(observations, formulas, node.left);
      return sets.both(left, meaning_of(observations, formulas, node.right));
    }
    default: return sets.complement(meaning_of(observations, formulas, negation(formula)));
  }
}

std::vector<FormulaId> conjuncts(Formulas& formulas, FormulaId formula) {
  budget::poll();
  const FormulaNode node = formulas[formula];
  if (formula == FormulaId::True) return {};
  if (node.connective == Connective::And) {
    std::vector<FormulaId> parts = conjuncts(formulas, node.left);
    for (const FormulaId part : conjuncts(formulas, node.right)) add_unique(parts, part);
    return parts;
  }
  if (node.connective != Connective::Release || node.left != FormulaId::False) return {formula};
  std::vector<FormulaId> parts = conjuncts(formulas, node.right);
  for (FormulaId& part : parts) part = formulas.always(part);
  return parts;
}

std::optional<FormulaId> invariant_part(const Formulas& formulas, FormulaId formula) {
  const FormulaNode& node = formulas[formula];
  if (node.connective != Connective::Release || node.left != FormulaId::False || formulas[node.right].is_temporal)
    return std::nullopt;
  return node.right;
}

ProofTree execute(Observations& observations, const Formulas& formulas, const std::vector<FormulaId>& assumed,
                  std::size_t most_nodes) {
  return Executor(observations, formulas, assumed).run(most_nodes);
}

}  // namespace doppio::sequent
