// Reductions and searches as text, in CafeOBJ's form.
#pragma once

#include "explore/searcher.h"
#include "report/console.h"
#include "rewrite/engine.h"
#include "syntax/printer.h"

namespace doppio {

// The notes under a result: what was cut short, and what was taken for false without knowing.
std::string describe_caveats(const Printer& printer, const Reduction& reduction);
std::string describe_doubt(const Printer& printer, const Doubt& doubt);

class SearchPrinter final : public SearchListener {
 public:
  SearchPrinter(Console& console, const Scope& scope) : console_(console), printer_(scope) {}
  void on_solution(const SearchSolution& solution) override;
  void on_guarded_step(const Axiom& transition, const SearchMatch& match) override;
  void on_end(SearchEnd end, std::size_t bound) override;

  void show_state(const Searcher& searcher, Searcher::Place place);
  // The states and transitions from the start state to `place`; or the labels alone.
  void show_path(const Searcher& searcher, Searcher::Place place, bool labels_only);
  void show_graph(const Searcher& searcher, const SearchGraph& graph);

 private:
  void show_match(const SearchMatch& match);

  Console& console_;
  Printer printer_;
};

}  // namespace doppio
