// The requests about a finite instance of an observational system. A limit becomes a reason in the result.
#pragma once

#include "prove/finite/requests.h"

namespace doppio::api {

solve::finite::InstanceSearch search_instance(const solve::finite::InstanceRequest& request,
                                              const solve::finite::SearchMethod& method, Engine& engine,
                                              const Knowledge& knowledge);
solve::finite::InstanceModelCheck modelcheck_instance(const solve::finite::InstanceRequest& request,
                                                      const solve::finite::InstanceClaim& claim, Engine& engine,
                                                      const Knowledge& knowledge);

}  // namespace doppio::api
