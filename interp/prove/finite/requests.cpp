#include "prove/finite/requests.h"

#include "prove/invariant/refuter.h"
#include "support/diagnostic.h"

namespace doppio::solve::finite {
namespace {

void with_instance(const InstanceRequest& request, Engine& engine, const Knowledge& knowledge, Extent& extent,
                   FunctionRef<void(FiniteInstance&)> work) {
  const Span span = request.system.span;
  Bench bench(request.system.module, engine);
  Obligations obligations(bench, request.system, knowledge);
  if (!obligations.has_actions()) {
    throw Error(span, "this system has transition rules, and an instance is made of observers and actions",
                "search it from a state with `=(*,*)=>*` or `modelcheck`");
  }
  if (!request.system.initial_state) throw Error(span, "the runs of an instance start from a term, not a predicate");
  try {
    FiniteInstance instance(obligations, request.sizes);
    if (Unrolling(instance).solve(std::array{Unrolling::Fact{instance.is_initial()}}) == Unrolling::Answer::Impossible)
      throw Error(span, "no instance of this size satisfies the axioms and holds the initial state",
                  "choose other sizes after `with`");
    extent = instance.domains().extent();
    work(instance);
  } catch (const GiveUp& stop) {
    if (stop.limit != Limit::TermSize) throw;
    throw Error(span, "this instance has too many values, or a sort of it has none",
                "choose smaller sizes after `with`");
  }
}

}  // namespace

void search_instance(const InstanceRequest& request, const SearchMethod& method, Engine& engine,
                     const Knowledge& knowledge, InstanceSearch& search) {
  with_instance(request, engine, knowledge, search.extent, [&](FiniteInstance& instance) {
    std::optional<Finding> found;
    if (const std::size_t* depth = std::get_if<std::size_t>(&method)) {
      BoundedSearch bounded = finite::search(instance, *depth, std::numeric_limits<std::size_t>::max());
      search.depth = bounded.depth;
      found = std::move(bounded.found);
    } else {
      found = simulate(instance, std::get<RandomRuns>(method));
    }
    Verification& result = *search.result;
    const StepProver steps(instance.obligations(), result);
    if (found &&
        !Refuter(instance.obligations(), steps, result).accept(found->counterexample, &instance, found->choices) &&
        result.reasons.empty())
      result.reasons.emplace_back(reason::Unconfirmed{});
  });
}

void check_instance(const InstanceRequest& request, const InstanceClaim& claim, Engine& engine,
                    const Knowledge& knowledge, InstanceModelCheck& result) {
  with_instance(request, engine, knowledge, result.extent,
                [&](FiniteInstance& instance) { result.check = model_check(instance, claim); });
}

}  // namespace doppio::solve::finite
