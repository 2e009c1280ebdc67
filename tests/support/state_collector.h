// Keeps the solutions of the searches that are made while it lives.
#pragma once

#include "tests/support/harness.h"

namespace doppio::testing {

class StateCollector final : public SearchListener {
 public:
  explicit StateCollector(Harness& harness) : listening_(harness.session.searcher().listener, this) {}
  void on_solution(const SearchSolution& solution) override { states.push_back(solution.state); }
  void on_guarded_step(const Axiom& /*transition*/, const SearchMatch& /*match*/) override {}
  void on_end(SearchEnd /*end*/, std::size_t /*bound*/) override {}

  Exprs states;

 private:
  ScopedValue<SearchListener*> listening_;
};

}  // namespace doppio::testing
