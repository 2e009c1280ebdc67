#include "prove/audit/confirmation.h"

#include <fmt/format.h>

#include "logic/equality.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

using namespace logic;

// As a premise, the induction hypothesis closes at once a step that leaves it as it is.
solve::Problem problem_of(Desk& desk, const Statement& statement, Id goal, std::vector<Id> facts,
                          const Reliances& reliances) {
  solve::Problem problem{goal, std::move(facts), reliances.premises, reliances.rules};
  for (const Id formula : reliances.ground) {
    if (statement.is_by_runs && desk.terms.has_head(formula, desk.terms[goal].symbol)) {
      problem.premises.push_back({"the hypothesis", formula});
    } else {
      problem.assumptions.push_back(formula);
    }
  }
  return problem;
}

// The solver orients the literals of a case as it sees fit. Failing that, it applies them as they were written.
std::optional<Judgement> prove_block(Desk& desk, solve::Problem problem, const Reliances& reliances,
                                     solve::Prover* prover) {
  if (std::optional<Judgement> proof = desk.prove(problem, kForBlock, prover)) return proof;
  solve::Problem as_written = problem;
  for (const solve::Rewrite& rule : reliances.literals) {
    if (std::erase(as_written.assumptions, rule.formula(desk.terms)) > 0) as_written.rewrites.push_back(rule);
  }
  if (as_written.rewrites.size() > problem.rewrites.size()) {
    if (std::optional<Judgement> proof = desk.prove(as_written, kForBlock, prover)) return proof;
  }
  return std::exchange(problem.rewrites, {}).empty() ? std::nullopt : desk.prove(problem, kForBlock, prover);
}

struct Identity {
  Id literal;
  const Axiom* source;
};

std::vector<Identity> identities_of(Desk& desk, const Situation& situation, const Attempt& attempt) {
  std::vector<Identity> found;
  for (const Given& given : attempt.block().givens) {
    if (given.is_quantified || !given.source || desk.terms[given.formula].shape != Shape::Same) continue;
    const Id literal = instance_of(desk, given.formula, attempt.bindings());
    const Id coarse = desk.coarser(literal);
    if (coarse != Id::None && !contains(situation.known, literal) &&
        (contains(situation.known, coarse) || contains(situation.targets[attempt.candidate->target].premises, coarse)))
      found.push_back({literal, given.source});
  }
  return found;
}

}  // namespace

Reliances reliances_of(Desk& desk, const Branch& branch, const Attempt& attempt) {
  Reliances found;
  const auto instance = [&](Id term) { return instance_of(desk, term, attempt.bindings()); };
  for (const auto& entry : branch.supplied) found.ground.push_back(entry.first);
  const auto need_supplied = [&](Id formula) {
    for (const Id supplied : found.ground) {
      if (desk.terms.replace(supplied, branch.situation.solved) == formula) found.needed.push_back(supplied);
    }
  };
  for (const Id premise : attempt.candidate->form.premises) need_supplied(instance(premise));
  for (const Given& given : attempt.block().givens) {
    if (given.is_presumed() || (given.is_quantified && !given.is_needed)) continue;
    Id formula = instance(given.formula);
    if (given.rule.left != Id::None) {
      const solve::Rewrite rule{instance(given.rule.left), instance(given.rule.right), instance(given.rule.condition)};
      if (given.is_quantified) formula = rule.formula(desk.terms);
      (given.is_quantified ? found.rules : found.literals).push_back(rule);
    }
    if (given.is_quantified) {
      found.premises.push_back({"a lemma", formula});
      found.needed.push_back(formula);
    } else if (given.is_needed) {
      need_supplied(formula);
    }
  }
  return found;
}

Id goal_of(Desk& desk, const Obligation& obligation, const Attempt& attempt) {
  const Id witnessed = attempt.block().witnessed;
  if (witnessed == Id::None || !desk.terms.has_head(obligation.goal, desk.terms[witnessed].symbol))
    return obligation.goal;
  return desk.choices.with_witnesses(obligation.goal, instance_of(desk, witnessed, attempt.bindings()));
}

Confirmation confirm(Desk& desk, const Statement& statement, const Obligation& obligation, const Branch& branch,
                     const Attempt& attempt, const Reliances& reliances) {
  if (branch.whole) {
    const std::vector<Id> facts = branch.facts(obligation);
    const auto is_at_hand = [&](Id formula) { return contains(facts, formula) || contains(reliances.ground, formula); };
    if (std::ranges::all_of(branch.whole->sequent().hypotheses, is_at_hand)) return {*branch.whole};
  }
  solve::Prover* prover = statement.is_by_runs ? &statement.runs->prover : nullptr;
  solve::Problem problem =
      problem_of(desk, statement, goal_of(desk, obligation, attempt), branch.facts(obligation), reliances);
  const std::vector<Identity> identities = identities_of(desk, branch.situation, attempt);
  Confirmation found;
  // A statement that has needed one identity has no theorem, so the later ones need not be done without.
  if (identities.empty() || !statement.has_identities) found.proof = prove_block(desk, problem, reliances, prover);
  for (const Identity& identity : identities) problem.assumptions.push_back(identity.literal);
  if (!found.proof && !identities.empty()) found.proof = prove_block(desk, problem, reliances, prover);
  // One step of the engine, such as a look-up in a set, may be right only by a lemma.
  if (!found.proof && statement.is_by_runs && !desk.options.by_hand)
    desk.search_aside(kWorkForCase, [&] { found.proof = desk.prove(problem, kForCase, prover); });
  for (const Identity& identity : identities) {
    if (found.proof && !found.identity && contains(found.proof->sequent().hypotheses, identity.literal))
      found.identity = identity.source;
  }
  return found;
}

bool confirm_together(Desk& desk, const Statement& statement, const Obligation& obligation, Branch& branch,
                      const Attempts& attempts) {
  constexpr std::size_t kFewestBlocks = 3;
  constexpr std::size_t kCasesForEachBlock = 4;
  constexpr std::uint64_t kWorkForEachBlock = 3'000;
  if (!statement.is_by_runs || statement.has_identities || attempts.size() < kFewestBlocks) return false;
  std::optional<Ids> common;
  for (const Attempt& attempt : attempts) {
    const auto is_lemma = [](const Given& given) { return given.is_quantified && given.is_needed; };
    if (!attempt.fit.way->needs || std::ranges::any_of(attempt.block().givens, is_lemma)) return false;
    Ids premises;
    for (const Way::Need& need : *attempt.fit.way->needs) {
      if (need.kind == Given::Kind::Premise) premises.push_back(need.literal);
    }
    if ((common && premises != *common) || goal_of(desk, obligation, attempt) != goal_of(desk, obligation, attempts[0]))
      return false;
    common = std::move(premises);
  }
  const solve::Problem problem = problem_of(desk, statement, goal_of(desk, obligation, attempts[0]),
                                            branch.facts(obligation), {{common->begin(), common->end()}});
  const auto allowed = desk.terms.allow(kWorkForEachBlock * attempts.size());
  const std::optional<Judgement> proof =
      desk.prove(problem, {.cases = kCasesForEachBlock * attempts.size(), .induction = false}, &statement.runs->prover);
  if (proof) branch.whole = std::make_shared<const Judgement>(*proof);
  return true;
}

Finding identification_of(Desk& desk, const Axiom& identity) {
  const Module& module = *desk.stage.module();
  std::string detail =
      "the cases `eq a = b` and `eq (a = b) = false` leave out different values of which `_=_` is true\n";
  for (const Axiom* law : doubtful_equalities(module)) {
    if (desk.terms.is_coarse(module.signature().sort_of(law->lhs.arg(0))))
      detail += fmt::format("{} may make it so ({})\n", quote(Printer(module).axiom(*law)), location_of(law->span));
  }
  return {FindingKind::Assumption, SourcePlace::of(identity.span),
          "that values of which `_=_` is true can be put for each other, here and in other blocks", std::move(detail)};
}

}  // namespace doppio::audit
