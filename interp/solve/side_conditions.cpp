#include "solve/side_conditions.h"

#include "solve/models.h"
#include "solve/ranks.h"
#include "solve/witnesses.h"

namespace doppio::solve {
namespace {

using Kind = SideCondition::Kind;
using Method = Condition::Method;

constexpr std::uint64_t kWorkForLaw = 1'500'000;  // By induction, in which its operator cannot be unfolded.
constexpr std::size_t kFailuresOfOneKind = 2;
constexpr Effort kBrief{60, false, false};
constexpr Effort kPlain{limits::kCasesForCondition, false, false};
constexpr Effort kInductive{limits::kCasesForCondition, true, false};

}  // namespace

// The effort that a side condition takes, and the names that it uses, must not change the proof that asked for it.
void SideConditions::on_the_side(std::vector<SymbolId> barred, FunctionRef<void()> work, std::uint64_t most) {
  if (allowance == 0) return;
  barred.insert(barred.end(), barred_.begin(), barred_.end());
  const ScopedValue barring(barred_, std::move(barred));
  const ScopedValue fuel(bench_.fuel, Fuel());
  TermPool::Work& spending = bench_.reading.terms().work;
  const ScopedValue own_work(spending, TermPool::Work{0, std::min(allowance / shares, most)});
  const ScopedValue names(bench_.names.in_use, {});
  try {
    work();
  } catch (const GiveUp&) {
    // It stays open.
  } catch (const kernel::Refusal&) {
    // So it does if its proof turns out to rest on itself, through the proof of another.
  }
  allowance -= std::min(allowance, spending.spent);
}

void SideConditions::show_obligations(ConditionId id) {
  const Condition& condition = bench_.reading.conditions()[id];
  Prover prover(bench_, {.consequences_before = condition.group.empty() ? 0 : condition.group[0]->index});
  // The many calls of one operator, or equalities of one sort, mostly fail for one reason.
  const SideCondition& subject = condition.subject;
  const bool is_of_site = subject.kind == Kind::Definedness || subject.kind == Kind::Decision;
  std::size_t& failures = failures_[{subject.op, subject.sort}];
  const bool is_hopeless = is_of_site && failures >= kFailuresOfOneKind;
  failures += is_of_site ? 1 : 0;
  kernel::Judgements proofs;
  for (const Sequent& obligation : condition.obligations) {
    std::optional<kernel::Judgement> proof = prover.prove(obligation, is_hopeless ? kBrief : kPlain);
    if (!proof && !is_hopeless && subject.kind != Kind::Decision && !refute(id))
      proof = prover.prove(obligation, kInductive);
    if (!proof) return;
    proofs.push_back(std::move(*proof));
  }
  failures -= is_of_site ? 1 : 0;
  bench_.kernel.show(id, proofs);
}

// The overlaps are proved together, so the ones that fail are dropped until the rest holds up.
void SideConditions::show_agreement(SymbolId symbol) {
  const Conditions& conditions = bench_.reading.conditions();
  const OverlapList all = bench_.reading.overlaps().of(symbol);
  for (const Overlap* overlap : all) known_[conditions.of_overlap(*overlap)].is_tried = true;
  const auto is_shown = [&](const Overlap* overlap) {
    return bench_.kernel.has_proof(conditions.of_overlap(*overlap));
  };
  const auto lacks_a_law = [&] {
    return std::ranges::any_of(all, [&](const Overlap* overlap) { return overlap->is_law && !is_shown(overlap); });
  };
  const auto round = [&](bool by_induction) {
    Prover prover(bench_, {.consequences_before = 0});
    OverlapList together = all;
    std::erase_if(together, is_shown);
    std::vector<kernel::Judgements> proofs;
    const auto prove = [&](const Overlap& overlap, kernel::Judgements& found) {
      for (const Sequent& obligation : conditions.critical_pairs(overlap, together)) {
        std::optional<kernel::Judgement> proof = overlap.is_complete ? prover.prove(obligation, kPlain) : std::nullopt;
        if (!proof && by_induction && overlap.is_complete && !overlap.is_exception &&
            !refute(conditions.of_overlap(overlap)))
          proof = prover.prove(obligation, kInductive);
        if (!proof) return false;
        found.push_back(std::move(*proof));
      }
      return true;
    };
    for (bool has_dropped = true; has_dropped && !together.empty();) {
      OverlapList kept;
      proofs.clear();
      for (const Overlap* overlap : together) {
        kernel::Judgements found;
        if (!prove(*overlap, found)) continue;
        kept.push_back(overlap);
        proofs.push_back(std::move(found));
      }
      has_dropped = kept.size() < together.size();
      together = std::move(kept);
    }
    if (!together.empty()) bench_.kernel.show_agreement(together, proofs);
  };
  // Until its laws are shown, the operator cannot be unfolded at will. Induction comes last, since it may use up the
  // work.
  for (const bool by_induction : {false, true}) {
    if (lacks_a_law())
      on_the_side(
          {symbol}, [&] { round(by_induction); }, by_induction ? kWorkForLaw : kWorkForOne);
    if (!lacks_a_law() && !std::ranges::all_of(all, is_shown)) on_the_side({}, [&] { round(by_induction); });
  }
}

bool SideConditions::show(ConditionId id) {
  const Condition& condition = bench_.reading.conditions()[id];
  if (condition.method == Method::Holds || (condition.implied_by && show(*condition.implied_by))) return true;
  if (std::exchange(known_[id].is_tried, true)) return bench_.kernel.has_proof(id);
  switch (condition.method) {
    case Method::Obligations:
      on_the_side(condition.subject.kind == Kind::Sorts && condition.subject.op ? std::vector{condition.symbol}
                                                                                : std::vector<SymbolId>(),
                  [&] { show_obligations(id); });
      break;
    case Method::Ranking:
      on_the_side(condition.recursion->symbols, [&] {
        Prover prover(bench_, {.consequences_before = 0});
        if (const auto rounds = find_ranks(prover, *condition.recursion)) bench_.kernel.show_termination(id, *rounds);
      });
      break;
    case Method::Overlap: show_agreement(condition.symbol); break;
    case Method::Model: on_the_side({}, [&] { find_model(bench_, id); }); break;
    default: break;
  }
  return bench_.kernel.has_proof(id);
}

const ConditionWitness* SideConditions::refute(ConditionId id) {
  Known& known = known_[id];
  if (!std::exchange(known.is_searched, true) && !bench_.kernel.has_proof(id))
    on_the_side({}, [&] { known.witness = find_witness(bench_, bench_.reading.conditions()[id]); });
  return known.witness ? &*known.witness : nullptr;
}

ConditionStatus SideConditions::status(ConditionId id) {
  using Status = ConditionStatus::Status;
  const SideCondition& subject = bench_.reading.conditions()[id].subject;
  if (!show(id)) {
    const ConditionWitness* witness = refute(id);
    return witness ? ConditionStatus{subject, Status::Refuted, *witness} : ConditionStatus{subject, Status::Open};
  }
  for (bool grew = true; std::exchange(grew, false);) {
    for (const ConditionId other : bench_.kernel.unshown(id)) grew |= show(other);
  }
  return {subject, bench_.kernel.unshown(id).empty() ? Status::Shown : Status::Open};
}

SideConditions::Outcome SideConditions::conclude(const kernel::Draft& draft, FunctionRef<std::vector<Id>()> run) {
  const Conditions& conditions = bench_.reading.conditions();
  kernel::Kernel::Needs needs = bench_.kernel.needs(draft);
  const auto is_about_order = [&](ConditionId id) {
    const Kind kind = conditions[id].subject.kind;
    return kind == Kind::Definedness || kind == Kind::Decision || kind == Kind::Extension;
  };
  for (bool grew = true; std::exchange(grew, false) && !needs.unshown.empty();) {
    // Where equations agree, their order does not matter, and fewer calls have to be defined.
    for (const SymbolId symbol :
         std::ranges::any_of(needs.unshown, is_about_order) ? needs.cone.symbols : std::vector<SymbolId>()) {
      for (const Overlap* overlap : bench_.reading.overlaps().of(symbol)) {
        const ConditionId id = conditions.of_overlap(*overlap);
        if (!known_[id].is_tried) grew |= show(id);
      }
    }
    for (const ConditionId id : grew ? ConditionIds() : needs.unshown) grew |= show(id);
    if (grew) needs = bench_.kernel.needs(draft);
  }
  Outcome outcome{nullptr, {}, std::move(needs.cone)};
  for (const ConditionId id : needs.unshown) {
    if (refute(id)) outcome.refuted.emplace_back(status(id));
  }
  watched_.clear();
  for (const ConditionId id : needs.unshown) {
    if (conditions[id].method == Method::Runs) watched_.push_back(conditions[id].symbol);
  }
  for (const Id call : outcome.refuted.empty() && !needs.unshown.empty() ? run() : std::vector<Id>()) {
    for (auto id = needs.unshown.begin(); id != needs.unshown.end() && outcome.refuted.empty(); ++id) {
      if (conditions[*id].symbol != bench_.reading.terms()[call].symbol) continue;
      if (const std::optional<ConditionWitness> witness = witness_at(bench_, conditions[*id], call))
        outcome.refuted.emplace_back(
            ConditionStatus{conditions[*id].subject, ConditionStatus::Status::Refuted, *witness});
    }
  }
  if (outcome.refuted.empty()) outcome.theorem = bench_.kernel.conclude(draft);
  return outcome;
}

}  // namespace doppio::solve
