#include <fmt/format.h>

#include "syntax/printer.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"
#include "tests/support/random_spec.h"
#include "tests/support/slow_rewriter.h"
#include "tests/support/state_collector.h"

namespace doppio::testing {
namespace {

template <class Work>
std::optional<std::invoke_result_t<Work>> unless_too_large(const Work& work) {
  try {
    return work();
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace

TEST_CASE("every configuration of the engine agrees with the slow rewriter") {
  const unsigned seed = GENERATE(range(0U, seed_count(25)));
  const RandomSpec spec = random_spec(seed, false);
  CAPTURE(seed, spec.module);
  std::map<std::string, std::optional<Tree>> normal_forms;
  std::map<std::string, std::optional<std::set<Tree>>> state_spaces;
  for (const auto& [name, settings] : engine_configurations()) {
    Harness harness(settings);
    REQUIRE(harness.results(spec.module).empty());
    const ModulePtr module = harness.module("M");
    const SlowRewriter slow(*module);
    for (const std::string& text : spec.terms) {
      INFO(name << ": " << text);
      const Expr term = harness.parse(*module, text);
      const Reduction reduction = harness.session.engine().reduce(*module, term);
      if (!normal_forms.contains(text))
        normal_forms[text] = unless_too_large([&] { return slow.normalise(slow.tree(term)); });
      if (normal_forms[text]) CHECK(slow.tree(reduction.result) == *normal_forms[text]);
    }
    for (const std::string& start : spec.start_states) {
      INFO(name << ": " << start);
      StateCollector collector(harness);
      harness.session.engine().reduce(*module, harness.parse(*module, start + " =(*,*)=>* T:S"));
      if (!state_spaces.contains(start))
        state_spaces[start] =
            unless_too_large([&] { return slow.reachable(slow.normalise(slow.tree(harness.parse(*module, start)))); });
      std::set<Tree> found;
      for (const Expr& state : collector.states) found.insert(slow.tree(state));
      CHECK(collector.states.size() == found.size());
      if (state_spaces[start]) CHECK(found == *state_spaces[start]);
    }
  }
  CHECK(std::ranges::any_of(normal_forms, [](const auto& entry) { return entry.second.has_value(); }));
}

TEST_CASE("no optimisation changes a result that is stuck or ill sorted") {
  const unsigned seed = GENERATE(range(0U, seed_count(60)));
  const RandomSpec spec = random_spec(seed, true);
  CAPTURE(seed, spec.module);
  std::map<std::string, Tree> first;
  for (const auto& [name, settings] : engine_configurations()) {
    Harness harness(settings);
    REQUIRE(harness.results(spec.module).empty());
    const ModulePtr module = harness.module("M");
    for (const std::string& text : spec.terms) {
      const Expr result = harness.session.engine().reduce(*module, harness.parse(*module, text)).result;
      INFO(name << ": " << text << " gives " << Printer(*module).term(result));
      const Tree tree = SlowRewriter(*module).tree(result);
      CHECK(first.emplace(text, tree).first->second == tree);
    }
  }
}

}  // namespace doppio::testing
