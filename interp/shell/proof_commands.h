// What `verify`, `lemma` and `export` do once they have been read. CafeInMaude's jobs come to the same.
#pragma once

#include "prove/verify.h"
#include "shell/session.h"

namespace doppio {

// What `infer` added to the last proof: `session.state<InferredLemmas>()`.
struct InferredLemmas {
  std::string declarations;  // To be pasted into a module.
  std::vector<std::string> names;
};

void run_verify(Session& session, const VerifyRequest& request);
// For a search that has printed its own heading.
void show_refutation(Session& session, const std::shared_ptr<const Verification>& result, const VerifyRequest& request);
void run_lemma(Session& session, const ModulePtr& module, const Expr& formula, Span formula_span, Span command);
// `format` and `path` are what an error points at.
void run_export(Session& session, const Token& format, const Token& path, Span command);

}  // namespace doppio
