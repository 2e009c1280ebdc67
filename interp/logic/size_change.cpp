#include "logic/size_change.h"

#include <map>
#include <set>

#include "support/budget.h"

namespace doppio::logic {
namespace {

constexpr std::size_t kMostGraphs = 200'000;

SizeChange compose(const SizeChange& first, const SizeChange& second) {
  SizeChange both{first.caller, second.callee, {}};
  for (const SizeChange::Arc& a : first.arcs) {
    for (const SizeChange::Arc& b : second.arcs) {
      if (a.to != b.from) continue;
      const auto known =
          std::ranges::find_if(both.arcs, [&](const auto& arc) { return arc.from == a.from && arc.to == b.to; });
      if (known == both.arcs.end()) {
        both.arcs.push_back({a.from, b.to, a.is_strict || b.is_strict});
      } else {
        known->is_strict |= a.is_strict || b.is_strict;
      }
    }
  }
  std::ranges::sort(both.arcs);
  return both;
}

// Every graph of the closure that repeats itself has to shrink one of its own parameters.
bool passes(const std::set<SizeChange>& calls) {
  std::map<SymbolId, std::vector<const SizeChange*>> by_caller;
  std::set<SizeChange> closure = calls;
  std::vector<const SizeChange*> pending;
  for (const SizeChange& call : calls) {
    by_caller[call.caller].push_back(&call);
    pending.push_back(&call);
  }
  while (!pending.empty()) {
    budget::poll();
    const SizeChange& graph = *pending.back();
    pending.pop_back();
    const auto shrinks = [](const SizeChange::Arc& arc) { return arc.from == arc.to && arc.is_strict; };
    if (graph.caller == graph.callee && std::ranges::none_of(graph.arcs, shrinks) && compose(graph, graph) == graph)
      return false;
    for (const SizeChange* next : by_caller[graph.callee]) {
      if (const auto [place, is_new] = closure.insert(compose(graph, *next)); is_new) pending.push_back(&*place);
    }
    if (closure.size() > kMostGraphs) return false;
  }
  return true;
}

}  // namespace

bool descends_for_ever(std::vector<SizeChange> calls) {
  // Fewer arcs can only fail more often, and the first parameter alone keeps the closure of a large system small.
  std::set<SizeChange> on_first;
  for (SizeChange& call : calls) {
    std::ranges::sort(call.arcs);
    SizeChange narrow = call;
    std::erase_if(narrow.arcs, [](const SizeChange::Arc& arc) { return arc.from != 0 || arc.to != 0; });
    on_first.insert(std::move(narrow));
  }
  return passes(on_first) || passes({calls.begin(), calls.end()});
}

}  // namespace doppio::logic
