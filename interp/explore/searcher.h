// The search predicates of RWL: breadth-first search over the states that transitions reach.
#pragma once

#include "explore/state_store.h"
#include "explore/successors.h"

namespace doppio {

// `d-k`: how deeply its search was nested, and a counter that all searches of one reduction share.
struct StateName {
  std::uint32_t nesting = 0;
  std::uint32_t number = 0;
  friend bool operator==(StateName, StateName) = default;
};

struct SearchMatch {
  Substitution bindings;
  Expr shown;  // The term in braces, evaluated; null if there is none.
};

struct SearchSolution {
  StateName name;
  Expr state;
  Expr target;
  std::vector<SearchMatch> matches;
};

enum class SearchEnd { Exhausted, EnoughSolutions, DepthReached };

// Hears of the searches that are not inside another search.
class SearchListener {
 public:
  virtual ~SearchListener() = default;
  virtual void on_solution(const SearchSolution& solution) = 0;
  // In the form with `if`: a transition for which the condition after `suchThat` holds.
  virtual void on_guarded_step(const Axiom& transition, const SearchMatch& match) = 0;
  virtual void on_end(SearchEnd end, std::size_t bound) = 0;
};

// What one search has seen.
struct SearchGraph {
  // Arcs are kept only for showing, so only for a small graph.
  static constexpr std::size_t kMostArcs = 100'000;
  struct Arc {
    StateId from;
    StateId to;
    const Axiom* transition;
  };
  struct Origin {
    StateId parent;
    std::uint32_t number;
    const Axiom* transition;  // Null for the start state.
  };

  SearchGraph(Interner& interner, std::uint32_t nesting) : nesting(nesting), states(interner) {}
  [[nodiscard]] StateName name(StateId id) const { return {nesting, origins[index_of(id)].number}; }

  std::uint32_t nesting;
  StateStore states;
  std::deque<Origin> origins;
  std::vector<Arc> arcs;
  HashMap<StateId, Substitution> solutions;  // The first match of each, as far as they were printed.
};

class Searcher final : public SearchHandler {
 public:
  explicit Searcher(Machine& machine) : machine_(machine) { machine.search_handler = this; }

  Term search(Machine& machine, SymbolId symbol, Term* args, Term* frame) override;
  void begin_reduction() override;

  SearchListener* listener = nullptr;

  // These are of the last reduction, and last until the next.
  struct Place {
    const SearchGraph* graph;
    StateId state;
  };
  [[nodiscard]] std::optional<Place> find(StateName name) const;
  [[nodiscard]] const SearchGraph* last_graph() const { return graphs_.empty() ? nullptr : graphs_.back().get(); }
  [[nodiscard]] Expr state(Place place) const;
  [[nodiscard]] std::size_t states_seen() const { return next_number_; }

  // For other explorations on the same machine.
  Interner& interner() { return interner_; }
  Successors& successors();

 private:
  class Run;

  Machine& machine_;
  Interner interner_;
  std::optional<Successors> successors_;
  std::vector<std::unique_ptr<SearchGraph>> graphs_;
  std::uint32_t nesting_ = 0;
  std::uint32_t next_number_ = 0;
};

}  // namespace doppio
