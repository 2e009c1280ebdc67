#include "prove/finite/requests.h"

#include "prove/invariant/refuter.h"
#include "support/diagnostic.h"

namespace doppio::solve::finite {
namespace {

void with_instance(const InstanceRequest& request, Engine& engine, const Knowledge& knowledge, Extent& extent,
                   const InstanceClaim* claim, FunctionRef<void(FiniteInstance&)> work) {
  const Span span = request.system.span;
  Bench bench(request.system.module, engine);
  Obligations obligations(bench, request.system, knowledge);
  if (!obligations.has_actions()) {
    throw Error(span, "this system has transition rules, and an instance is made of observers and actions",
                "search it from a state with `=(*,*)=>*` or `modelcheck`");
  }
  if (!request.system.initial_state) throw Error(span, "the runs of an instance start from a term, not a predicate");
  try {
    FiniteInstance instance(obligations, request.sizes, claim ? assertions_of(obligations, *claim) : Ids());
    if (Unrolling(instance).solve(std::array{Unrolling::Fact{instance.is_initial()}}) == Unrolling::Answer::Impossible)
      throw Error(span, "no instance of this size satisfies the axioms and holds the initial state",
                  "choose other sizes after `with`");
    extent.sizes = instance.domains().extent();
    for (const auto& chosen : request.sizes.of_sort) {
      const Sort* sort = instance.terms().sorts().sort(chosen.first);
      if (std::ranges::none_of(extent.sizes, [&](const auto& size) { return size.first == sort; }))
        throw Error(span, "the size of " + quote(sort->name.view()) + " cannot be chosen",
                    "give sizes to the loose sorts, numbers and lists that the system uses");
    }
    work(instance);
    extent.left_out.assign(instance.left_out.begin(), instance.left_out.end());
  } catch (const GiveUp& stop) {
    if (stop.limit != Limit::TermSize) throw;
    throw Error(span, "this instance has too many values, or a sort of it has none",
                "choose smaller sizes after `with`");
  }
}

}  // namespace

void search_instance(const InstanceRequest& request, const SearchMethod& method, Engine& engine,
                     const Knowledge& knowledge, InstanceSearch& search) {
  with_instance(request, engine, knowledge, search.extent, nullptr, [&](FiniteInstance& instance) {
    std::optional<Finding> found;
    if (const std::size_t* depth = std::get_if<std::size_t>(&method)) {
      BoundedSearch bounded = finite::search(instance, *depth, std::numeric_limits<std::size_t>::max(), true);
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
  with_instance(request, engine, knowledge, result.extent, &claim,
                [&](FiniteInstance& instance) { result.check = model_check(instance, claim); });
}

}  // namespace doppio::solve::finite
