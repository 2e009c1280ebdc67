#include "prove/invariant/steps.h"

#include <fmt/format.h>

#include "solve/parcel.h"
#include "support/stoppable.h"

namespace doppio::solve {
namespace {

constexpr Effort kFirstTry{.cases = 500};
constexpr Effort kFirstOfSurvey{.cases = 100, .induction = false};
constexpr Effort kForSurvey{.cases = 500, .induction = false};

bool is_limit(const Reason& reason) { return std::holds_alternative<Limit>(reason); }

bool ran_out_of_cases(const Attempt& attempt) {
  return !attempt.proof && std::ranges::any_of(attempt.answer.reasons, [](const Reason& reason) {
    return is_limit(reason) && std::get<Limit>(reason) == Limit::Cases;
  });
}

}  // namespace

const Claim& StepProver::goal_of(std::size_t index) const { return obligations_.goals()[index / obligations_.count()]; }

StepObligation StepProver::make(std::size_t index) {
  return obligations_.make(index % obligations_.count(), goal_of(index), obligations_.goals());
}

void StepProver::record(std::size_t index, StepObligation obligation, Attempt attempt) {
  const bool is_proved = attempt.proof.has_value();
  proof_.table[index / obligations_.count()].steps[index % obligations_.count()].second = is_proved;
  proof_.add_step(fmt::format("{}, {}", goal_of(index).name, obligation.title),
                  obligations_.prover().terms().to_expr(obligation.problem.goal), std::move(attempt.answer), is_proved);
  if (!is_proved) return failures_.push_back({std::move(obligation), &goal_of(index), std::move(attempt.open_case)});
  const auto later =
      std::ranges::count_if(std::span(proofs_).subspan(index), [](const auto& one) { return one.has_value(); });
  std::rotate(proof_.steps.end() - 1 - later, proof_.steps.end() - 1, proof_.steps.end());
  proofs_[index] = {std::move(obligation.unknowns), std::move(*attempt.proof)};
}

bool StepProver::prove(Until until) {
  const std::size_t count = obligations_.goals().size() * obligations_.count();
  const ScopedValue shown(budget::activity, std::string());
  const auto is_in_doubt = [&] { return !failures_.empty() || !postponed_.empty(); };
  while (proofs_.size() < count && (until == Until::End || !is_in_doubt())) {
    const std::size_t index = proofs_.size();
    StepObligation obligation = make(index);
    budget::activity = fmt::format("step {} of {} ({}, {}), {} open", index + 1, count, goal_of(index).name,
                                   obligation.title, failures_.size());
    const bool is_survey = failures_.size() >= kMostOpenSteps;
    const bool may_wait = until != Until::FirstFailure;
    Attempt attempt = obligations_.prove(obligation, !may_wait ? Effort() : is_survey ? kFirstOfSurvey : kFirstTry);
    if (index % obligations_.count() == 0) proof_.table.push_back({goal_of(index).name});
    proof_.table.back().steps.emplace_back(obligation.title, false);
    proofs_.emplace_back();
    if (may_wait && ran_out_of_cases(attempt)) {
      postponed_.push_back({index, std::move(attempt)});
    } else {
      record(index, std::move(obligation), std::move(attempt));
    }
  }
  if (until == Until::FirstDoubt && is_in_doubt()) return false;
  const bool is_survey = failures_.size() >= kMostOpenSteps;
  finish(std::exchange(postponed_, {}), is_survey ? kForSurvey : Effort(), is_survey ? count : kMostOpenSteps);
  for (const Claim& goal : obligations_.goals()) std::erase(proof_.used, goal.name);
  return failures_.empty() && obligations_.system().moves.uncovered.empty();
}

void StepProver::finish(std::vector<Postponed> postponed, Effort effort, std::size_t most_failures) {
  Prover& prover = obligations_.prover();
  const Shared shared{prover.terms().size(), prover.lemmas.size()};
  std::vector<std::string> parcels;
  std::size_t failures = failures_.size();
  const auto report = [&] {
    budget::activity = fmt::format("hard step {} of {}", parcels.size() + 1, postponed.size());
  };
  report();
  if (postponed.size() == 1) parcels.emplace_back();
  if (postponed.size() > 1) {
    run_side_by_side(
        postponed.size(),
        [&](std::size_t i) {
          const ScopedValue keeping(prover.keeps_refutations, true);
          return pack(prover, shared, obligations_.prove(make(postponed[i].index), effort));
        },
        [&](std::string parcel) {
          failures += is_failure(parcels.emplace_back(std::move(parcel))) ? 1 : 0;
          report();
          return failures < most_failures;
        });
  }
  for (std::size_t i = 0; i < postponed.size(); ++i) {
    StepObligation obligation = make(postponed[i].index);
    Attempt attempt = std::move(postponed[i].attempt);
    if (i < parcels.size()) {
      std::optional<Attempt> sent = unpack(prover, shared, obligation.problem.goal, parcels[i]);
      if (sent && !sent->proof)
        std::ranges::remove_copy_if(attempt.answer.reasons, std::back_inserter(sent->answer.reasons), is_limit);
      attempt = sent ? std::move(*sent) : obligations_.prove(obligation, effort);
    }
    record(postponed[i].index, std::move(obligation), std::move(attempt));
  }
}

std::vector<kernel::StepProof> StepProver::proofs() const {
  std::vector<kernel::StepProof> all;
  for (const std::optional<kernel::StepProof>& proof : proofs_) all.push_back(proof.value());
  return all;
}

std::vector<const Claim*> StepProver::suspects() const {
  std::vector<const Claim*> found;
  for (const FailedStep& failure : failures_) add_unique(found, failure.goal);
  const std::vector<Claim>& goals = obligations_.goals();
  for (std::size_t i = proofs_.size() / obligations_.count(); i < goals.size(); ++i) add_unique(found, &goals[i]);
  return found;
}

}  // namespace doppio::solve
