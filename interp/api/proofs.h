// The requests `verify` and `lemma`. They throw an `Error` if they are malformed. What they prove is added to
// `knowledge`, and a result that is unknown has a reason.
#pragma once

#include "prove/verify.h"

namespace doppio::api {

std::shared_ptr<const Verification> verify(const VerifyRequest& request, Engine& engine, Knowledge& knowledge);
std::shared_ptr<const Verification> lemma(const ModulePtr& module, const Expr& formula, Span span, Engine& engine,
                                          Knowledge& knowledge);

}  // namespace doppio::api
