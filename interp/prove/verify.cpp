#include "prove/verify.h"

#include <fmt/format.h>

#include "prove/inference/inference.h"
#include "prove/invariant/reachability.h"
#include "prove/invariant/refuter.h"
#include "prove/invariant/replay.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using namespace solve;

constexpr std::uint64_t kWorkOfShortRun = 40'000;
// These are in units of `TermPool::Work`.
constexpr std::uint64_t kWorkOfShortRuns = 5'000'000;
constexpr std::uint64_t kWorkOfConditions = 80'000'000;

constexpr std::size_t kStatesToRun = 100;

class Verifier {
 public:
  Verifier(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge, Verification& proof)
      : request_(request),
        knowledge_(knowledge),
        proof_(proof),
        bench_(request.module, engine),
        obligations_(bench_, request, knowledge),
        terms_(bench_.reading.terms()),
        steps_(obligations_, proof),
        failures_(steps_.failures()) {}

  Bench& bench() { return bench_; }
  Obligations& obligations() { return obligations_; }

  StepProver& steps() { return steps_; }

  // Once every obligation is proved. False if a side condition is.
  bool conclude() {
    const System& system = obligations_.system();
    Expr violated;
    const ScopedValue shown(budget::activity, std::string("the side conditions"));
    bench_.conditions.allowance = kWorkOfConditions;
    Exprs assumed;

    for (const Operator* predicate : obligations_.assumed()) {
      if (std::erase(proof_.used, predicate->name.str()) == 0) continue;
      proof_.assumed.push_back(predicate);
      assumed.push_back(obligations_.formula_of(predicate));
    }
    SideConditions::Outcome outcome = bench_.conditions.conclude(
        bench_.kernel.state_invariant(system.state, system.start, request_.predicates, obligations_.known(),
                                      steps_.proofs(), assumed, request_.witnesses),
        [&] { return run(violated); });
    if (!outcome.theorem || violated) {
      proof_.reasons = outcome.theorem ? against(*outcome.theorem, violated) : std::move(outcome.refuted);
      return false;
    }
    proof_.establish(outcome.theorem, bench_.reading);
    for (const Hypothesis& lemma : bench_.conditions.lemmas) {
      if (contains(proof_.used, lemma.name)) proof_.earlier.push_back(knowledge_.proof_of(lemma.proof));
    }
    for (const TheoremPtr& theorem : obligations_.known()) {
      const auto is_used = [&](const Operator* predicate) { return contains(proof_.used, predicate->name.str()); };
      if (std::ranges::any_of(std::get<kernel::Invariant>(theorem->statement()).predicates, is_used))
        proof_.earlier.push_back(knowledge_.proof_of(theorem));
    }
    return true;
  }

  void explain_unknown() {
    for (const Axiom* rule : obligations_.system().moves.uncovered)
      proof_.reasons.emplace_back(reason::UnlistedPlaces{*rule});
    if (!failures_.empty()) proof_.reasons.emplace_back(reason::OpenCase{});
  }

 private:
  // A short run on small values. It gives the calls that were undefined, and an instance of a goal that is false.
  std::vector<Id> run(Expr& violated) {
    std::vector<Id> undefined;
    try {
      const auto allowed = terms_.allow(kWorkOfShortRuns);
      run(violated, undefined);
    } catch (const GiveUp&) {
      bench_.reading.activate();
    }
    // A run looks at all observations, also at those that a model chooses and that nothing reads.
    std::erase_if(undefined, [&](Id call) {
      const auto is_it = [&](Id observer) { return terms_.has_head(call, terms_[observer].symbol); };
      return bench_.reading.vocabulary().is_loose(terms_[call].symbol) &&
             !contains(bench_.conditions.watched(), terms_[call].symbol) &&
             std::ranges::any_of(obligations_.observers(), is_it);
    });
    return undefined;
  }

  void run(Expr& violated, std::vector<Id>& undefined) {
    Reachability reachability(obligations_);
    reachability.normaliser().undefined_calls = &undefined;
    if (const std::optional<Counterexample> found = reachability.find_violation(kWorkOfShortRun);
        found && found->values.empty())
      violated =
          substitute(found->violated, {{terms_.to_expr(obligations_.state_variable()), found->states.back().state}});
    PlainRun plain(reachability.normaliser());
    const std::size_t each = std::max<std::size_t>(128 / obligations_.goals().size(), 4);
    std::size_t count = 0;
    reachability.explore(kWorkOfShortRun, [&](Id state) {
      for (const Claim& goal : obligations_.goals())
        violated = violated ? violated : plain.false_instance(terms_.to_expr(goal.body), {{goal.state, state}}, each);
      return violated || ++count >= kStatesToRun || plain.allowance == 0;
    });
  }

  const VerifyRequest& request_;
  const Knowledge& knowledge_;
  Verification& proof_;
  Bench bench_;
  Obligations obligations_;
  TermPool& terms_;
  StepProver steps_;
  const std::vector<FailedStep>& failures_;
};

// The request with the lemmas as further predicates, or with those alone, is proved anew from the start.
TheoremPtr prove_with_inference(Verifier& verifier, Refuter& refuter, const VerifyRequest& request,
                                const Knowledge& knowledge, Verification& proof, Reasons& reasons) {
  Bench& bench = verifier.bench();
  std::optional<Verification> accepted;
  const auto judge = [&](const infer::Definitions& lemmas, bool with_goals) {
    Verification whole{proof.claim, Verdict::Unknown, lemmas.module};
    whole.inferred = lemmas.equations;
    VerifyRequest wider = request;
    wider.module = whole.module;
    if (!with_goals) wider.predicates.clear();
    wider.predicates.insert(wider.predicates.end(), lemmas.predicates.begin(), lemmas.predicates.end());
    Verifier second(wider, bench.engine, knowledge, whole);
    if (second.steps().prove(StepProver::Until::FirstFailure) && second.conclude()) accepted = std::move(whole);
    return accepted.has_value();
  };
  if (const std::optional<reason::NothingInferred> failure = infer::infer_lemmas(
          verifier.obligations(), judge, [&] { return refuter.refute_on_instance(Refuter::Depth::Deep); })) {
    reasons.emplace_back(*failure);
    if (accepted) proof.established = std::make_shared<Verification>(std::move(*accepted));
    return nullptr;
  }
  proof = std::move(accepted.value());
  return bench.kernel.conclude(bench.kernel.state_part_of(proof.theorem, request.predicates));
}

}  // namespace

TheoremPtr prove_invariant(const VerifyRequest& request, Engine& engine, const Knowledge& knowledge,
                           Verification& proof) {
  Verifier verifier(request, engine, knowledge, proof);
  Refuter refuter(verifier.obligations(), verifier.steps(), proof);
  using Until = StepProver::Until;
  bool is_inductive = verifier.steps().prove(Until::FirstDoubt);
  if (!is_inductive && (refuter.refute_at_once() || refuter.refute_on_instance(Refuter::Depth::Shallow) ||
                        refuter.has_unconfirmed_run()))
    return nullptr;
  // A step that takes long may be false, and `infer` is only needed once one has failed.
  if (!is_inductive && verifier.steps().failures().empty()) {
    if (refuter.refute_on_instance(Refuter::Depth::Deep)) return nullptr;
    if (request.infer) is_inductive = verifier.steps().prove(Until::FirstFailure);
  }
  Reasons of_inference;
  if (!is_inductive && request.infer && verifier.obligations().system().moves.uncovered.empty()) {
    if (TheoremPtr kept = prove_with_inference(verifier, refuter, request, knowledge, proof, of_inference)) return kept;
    if (proof.verdict == Verdict::Refuted) return nullptr;
  }
  if (!is_inductive) is_inductive = verifier.steps().prove(Until::End);
  if (is_inductive && verifier.conclude()) return proof.theorem;
  if (refuter.refute_on_instance(Refuter::Depth::Deep) || refuter.refute() || is_inductive ||
      refuter.has_unconfirmed_run())
    return nullptr;
  if (refuter.show_step_on_instance() || refuter.show_not_inductive()) {
    proof.reasons.clear();
    if (!proof.established) refuter.suggest();
    proof.verdict = Verdict::NotInductive;
  } else {
    verifier.explain_unknown();
  }
  proof.reasons.insert(proof.reasons.end(), of_inference.begin(), of_inference.end());
  if (!refuter.has_more_plans()) return nullptr;
  if (request.show_so_far) request.show_so_far(proof);
  verifier.bench().reading.activate();
  refuter.refute_at_length();
  return nullptr;
}

}  // namespace doppio
