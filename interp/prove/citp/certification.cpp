#include "prove/citp/certification.h"

#include <cassert>

#include "prove/citp/replay.h"
#include "prove/citp/solving.h"
#include "prove/invariant/replay.h"
#include "support/budget.h"

namespace doppio::citp {
namespace {

// For a proof that has no theorem to dispel them.
void keep_doubts(const Goal& goal, Caveats& caveats) {
  budget::poll();
  for (const Trace* trace : {&goal.trace, &goal.step.trace}) {
    if (trace->is_on_pattern) add_unique(caveats, cover_caveat());
    for (const std::string& doubt : trace->doubts)
      add_unique(caveats, Caveat{Caveat::Kind::Doubt, "goal " + goal.name + ": " + doubt});
  }
  for (const auto& subgoal : goal.step.subgoals) keep_doubts(*subgoal, caveats);
}

// Nobody asked for a search, so its work is limited, to an amount that grows with the tree.
constexpr std::uint64_t kWorkForProof = 15'000'000;
constexpr std::uint64_t kWorkForGoal = 200'000;

std::size_t count_goals(const Goal& goal) {
  budget::poll();
  std::size_t count = 1;
  for (const auto& subgoal : goal.step.subgoals) count += count_goals(*subgoal);
  return count;
}

// Whether a step takes a value apart, or leaves a goal to the solver.
bool names_parts(const Goal& goal) {
  budget::poll();
  return goal.is_solved || !goal.step.names.empty() || goal.step.subgoals.size() > 2 ||
         std::ranges::any_of(goal.step.subgoals,
                             [](const auto& each) { return !each->constants.empty() || names_parts(*each); });
}

class Judge {
 public:
  Judge(const Tools& tools, const Goal& root, Solver& solver, const std::vector<Hypothesis>& lemmas,
        Certification& result)
      : tools_(tools), root_(root), solver_(solver), lemmas_(lemmas), result_(result) {}

  // Null if it is not proved.
  TheoremPtr prove(std::size_t index, const Axiom& sentence) {
    solver_.bench().conditions.lemmas = lemmas_;
    const Replay found = replay(tools_, solver_, root_, index, sentence);
    const Question question{claim_of(solver_.reading().terms(), root_, sentence), {}, lemmas_};
    result_.is_by_hand &= found.is_by_hand;
    if (found.proof && found.proof->sequent().hypotheses.empty()) return conclude(question, *found.proof);
    assert(!found.gaps.empty());
    const Caveats earlier = result_.caveats;
    append(result_.caveats, found.gaps);
    if (!found.proof || has_kind(found.gaps, Caveat::Kind::Fault)) return nullptr;
    // The solver may yet settle it, one way or the other.
    const Answer answer = found.fails_only_if_unlisted ? Answer() : solver_.ask(question, kSmallEffort);
    if (answer.proved()) {
      result_.caveats = earlier;
      result_.is_by_hand = false;
      return with_provisos_kept(answer.theorem);
    }
    if (const std::optional<std::string> values = describe_refutation(tools_, solver_, answer)) {
      result_.caveats.push_back({Caveat::Kind::Fault, quoted(*root_.context(), sentence) + " is false" + *values});
    } else if (!has_kind(found.gaps, Caveat::Kind::Doubt)) {
      // What was confirmed has side conditions of its own.
      conclude({question.goal, {}, {{"a gap", logical(*root_.context(), Builtin::False), {}}}}, *found.proof);
    }
    return nullptr;
  }

 private:
  TheoremPtr with_provisos_kept(const TheoremPtr& theorem) {
    for (const SideCondition& proviso : theorem->provisos()) add_unique(result_.provisos, proviso);
    return theorem;
  }

  // Not if it is only something that the kernel has no rules for, or if its witness may be in no model that was meant.
  bool is_fault(const Reason& given) {
    const auto* status = std::get_if<ConditionStatus>(&given);
    if (!status) return std::holds_alternative<reason::RunsToFalse>(given);
    return status->status == ConditionStatus::Status::Refuted &&
           status->condition.kind != SideCondition::Kind::Search && status->witness.values.empty() &&
           !has_unlisted_value(solver_, status->witness.term);
  }

  // One false equation settles the matter, and spares deciding all the other conditions.
  Reasons find_false_equation(const kernel::Draft& draft) {
    solve::Bench& bench = solver_.bench();
    for (const logic::ConditionId id : bench.kernel.needs(draft).unshown) {
      const SideCondition::Kind kind = bench.reading.conditions()[id].subject.kind;
      if ((kind != SideCondition::Kind::Sorts && kind != SideCondition::Kind::Law) || bench.conditions.show(id))
        continue;
      if (const Reason status = bench.conditions.status(id); is_fault(status)) return {status};
    }
    return {};
  }

  // The declared sort of a call matters to a proof only where that goes through the values of the sort.
  bool is_only_ill_sorted(const Reason& given, const Expr& claim) {
    const auto* status = std::get_if<ConditionStatus>(&given);
    if (!status || status->condition.kind != SideCondition::Kind::Sorts || names_parts(root_)) return false;
    solve::Normaliser concrete(solver_.prover(), solve::Normaliser::Mode::Concrete);
    return !solve::PlainRun(concrete).false_instance(claim);
  }

  TheoremPtr conclude(const Question& question, const kernel::Judgement& proof) {
    solve::Bench& bench = solver_.bench();
    bench.conditions.lemmas = lemmas_;
    const kernel::Draft draft = bench.kernel.state(question, proof, kernel::Hypotheses::NeedModel);
    Reasons reasons = find_false_equation(draft);
    if (!reasons.empty() && is_only_ill_sorted(reasons[0], question.goal)) reasons.clear();

    if (reasons.empty()) {
      Expr violation;
      const solve::SideConditions::Outcome outcome = bench.conditions.conclude(draft, [&] {
        solve::Normaliser concrete(solver_.prover(), solve::Normaliser::Mode::Concrete);
        std::vector<logic::Id> undefined;
        concrete.undefined_calls = &undefined;
        violation = solve::PlainRun(concrete).false_instance(question.goal);
        return undefined;
      });
      if (outcome.theorem && !violation) return with_provisos_kept(outcome.theorem);
      reasons = outcome.theorem ? against(*outcome.theorem, violation) : outcome.refuted;
    }
    for (const Reason& given : reasons)
      (is_fault(given) && !is_only_ill_sorted(given, question.goal) ? result_.refuted : result_.obstacles)
          .push_back(given);
    if (result_.refuted.empty()) keep_doubts(root_, result_.caveats);
    return nullptr;
  }

  const Tools& tools_;
  const Goal& root_;
  Solver& solver_;
  const std::vector<Hypothesis>& lemmas_;
  Certification& result_;
};

}  // namespace

bool Certification::is_faulty() const { return !refuted.empty() || has_kind(caveats, Caveat::Kind::Fault); }

Verdict Certification::verdict() const {
  if (is_faulty() || has_kind(caveats, Caveat::Kind::Doubt)) return Verdict::Unknown;
  const auto is_outright = [](const TheoremPtr& theorem) { return theorem && verdict_of(*theorem) == Verdict::Proved; };
  if (theorems.empty() || !caveats.empty() || !std::ranges::all_of(theorems, is_outright)) return Verdict::Conditional;
  return verdict_of(*theorems.front());
}

Certification Certifier::certify(const Tools& tools, const Goal& root, const Axioms& sentences, LemmaSource lemmas) {
  assert(root.is_proved());
  const ModulePtr& module = root.context();
  Certification result;
  result.theorems.resize(sentences.size());
  if (!module->signature().builtin_operator(Builtin::Implies)) {
    result.caveats.push_back({Caveat::Kind::Trusted, "every step, as the kernel needs BOOL"});
    keep_doubts(root, result.caveats);
    return result;
  }
  const auto give_up = [&](Reason reason) {
    result.obstacles.push_back(std::move(reason));
    keep_doubts(root, result.caveats);
  };
  std::vector<std::uint64_t> revisions;
  for (const Module* part : module->closure()) revisions.push_back(part->revision());
  // Work that is cut short leaves nothing behind.
  std::unique_ptr<Solver> solver = std::move(solver_);
  try {
    const bool is_new = std::exchange(revisions_, revisions) != revisions || !solver;
    if (is_new) solver = std::make_unique<Solver>(module, tools.engine);
    const std::vector<Hypothesis> known = lemmas(solver->reading());
    // A new lemma may show a condition that was left open.
    const auto count = static_cast<std::size_t>(
        std::ranges::count_if(known, [](const Hypothesis& lemma) { return lemma.proof->provisos().empty(); }));
    if (std::exchange(lemma_count_, count) != count && !is_new) solver = std::make_unique<Solver>(module, tools.engine);
    const std::uint64_t work = kWorkForProof + kWorkForGoal * count_goals(root);
    solver->bench().conditions.allowance = work;
    const auto allowed = solver->reading().terms().allow(work);
    Judge judge(tools, root, *solver, known, result);
    for (std::size_t index = 0; index < sentences.size(); ++index)
      result.theorems[index] = judge.prove(index, sentences[index]);
    // The layers of a block come and go.
    if (!module->base()) solver_ = std::move(solver);
  } catch (const logic::GiveUp& stop) {
    give_up(stop.limit);
  } catch (const kernel::Refusal& refusal) {
    give_up(reason::Refused{refusal.requirement});
  } catch (const Stopped& stop) {
    if (stop.reason() == StopReason::Interrupt) throw;
    budget::begin_command();
    give_up(stop.reason());
  }
  return result;
}

}  // namespace doppio::citp
