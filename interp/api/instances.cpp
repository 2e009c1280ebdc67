#include "api/instances.h"

#include "api/limits.h"

namespace doppio::api {

solve::finite::InstanceSearch search_instance(const solve::finite::InstanceRequest& request,
                                              const solve::finite::SearchMethod& method, Engine& engine,
                                              const Knowledge& knowledge) {
  solve::finite::InstanceSearch search{
      std::make_shared<Verification>(Verification{{}, Verdict::Unknown, request.system.module})};
  if (std::optional<Reason> limit =
          within_limits(engine, [&] { solve::finite::search_instance(request, method, engine, knowledge, search); }))
    search.result->reasons.push_back(std::move(*limit));
  return search;
}

solve::finite::InstanceModelCheck modelcheck_instance(const solve::finite::InstanceRequest& request,
                                                      const solve::finite::InstanceClaim& claim, Engine& engine,
                                                      const Knowledge& knowledge) {
  solve::finite::InstanceModelCheck result;
  if (std::optional<Reason> limit =
          within_limits(engine, [&] { solve::finite::check_instance(request, claim, engine, knowledge, result); }))
    result.reasons.push_back(std::move(*limit));
  return result;
}

}  // namespace doppio::api
