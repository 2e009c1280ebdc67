#include "api/proofs.h"

#include <fmt/format.h>

#include <cassert>

#include "api/limits.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::api {
namespace {

// At a limit, the result keeps the steps that were proved by then.
std::shared_ptr<const Verification> attempt(std::string claim, const ModulePtr& module, Engine& engine,
                                            Knowledge& knowledge, FunctionRef<TheoremPtr(Verification&)> method) {
  const auto proof = std::make_shared<Verification>(Verification{std::move(claim), Verdict::Unknown, module});
  TheoremPtr theorem;
  if (std::optional<Reason> limit = within_limits(engine, [&] { theorem = method(*proof); })) {
    proof->verdict = Verdict::Unknown;
    proof->theorem = nullptr;
    proof->reasons.push_back(std::move(*limit));
  }
  if (proof->verdict == Verdict::Unknown && proof->reasons.empty()) proof->reasons.emplace_back(reason::OpenCase{});
  assert(is_established(proof->verdict) == (theorem != nullptr));
  if (theorem) knowledge.add(theorem, proof);
  return proof;
}

std::string claim_of(const VerifyRequest& request) {
  std::string names;
  for (const Operator* predicate : request.predicates) {
    names += (names.empty() ? "" : ", ") + predicate->name.str();
    for (const kernel::Witness& witness : request.witnesses) {
      if (witness.predicate == predicate) names += fmt::format(" (for some argument {})", witness.place + 1);
    }
  }
  const std::string start = request.initial_state ? Printer(*request.module).term(request.initial_state)
                                                  : request.initial_predicate->name.str();
  return fmt::format("verify in {} : {} from {}", request.module->title, names, start);
}

}  // namespace

std::shared_ptr<const Verification> verify(const VerifyRequest& request, Engine& engine, Knowledge& knowledge) {
  return attempt(claim_of(request), request.module, engine, knowledge,
                 [&](Verification& proof) { return prove_invariant(request, engine, knowledge, proof); });
}

std::shared_ptr<const Verification> lemma(const ModulePtr& module, const Expr& formula, Span span, Engine& engine,
                                          Knowledge& knowledge) {
  const Signature& signature = module->signature();
  if (!signature.is_boolean(formula)) {
    throw Error(span, fmt::format("a lemma is a Boolean term, and this one has the sort {}",
                                  quote(signature.sorts().display_name(signature.sort_of(formula)))));
  }
  return attempt(fmt::format("lemma in {} : {}", module->title, Printer(*module).term(formula)), module, engine,
                 knowledge, [&](Verification& proof) {
                   prove_lemma(formula, engine, knowledge, proof);
                   return proof.theorem;
                 });
}

}  // namespace doppio::api
