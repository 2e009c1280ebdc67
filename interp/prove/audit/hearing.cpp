#include "prove/audit/hearing.h"

#include <fmt/format.h>

#include "prove/audit/counterexample.h"
#include "prove/verify.h"
#include "support/diagnostic.h"

namespace doppio::audit {
namespace {

using Origin = Statement::Origin;
using Method = Statement::Method;

// A command may have been about a second copy of the specification, or about an importer with further predicates.
TheoremPtr prove_again(Desk& desk, Knowledge& knowledge, FunctionRef<TheoremPtr(Verification&)> method) {
  Verification proof{{}, Verdict::Unknown, desk.stage.module()};
  TheoremPtr theorem;
  try {
    theorem = method(proof);
  } catch (const logic::GiveUp&) {
  } catch (const kernel::Refusal&) {
  } catch (const Error&) {
    // In each case it is not known here.
  }
  desk.bench.reading.activate();
  if (theorem) knowledge.add(theorem, nullptr);
  return theorem;
}

void add_known(Desk& desk, Knowledge& knowledge, const ProofSubject& subject) {
  const auto holds = [&](const TheoremPtr& theorem) { return theorem && theorem->holds_in(desk.bench.reading); };
  if (std::ranges::all_of(subject.theorems, holds)) {
    for (const TheoremPtr& theorem : subject.theorems) knowledge.add(desk.known.emplace_back(theorem), nullptr);
    return;
  }
  if (desk.options.by_hand) return;
  for (const Expr& written : subject.formulas) {
    const Expr formula = desk.stage.adopt(written);
    const TheoremPtr theorem = !formula ? nullptr : prove_again(desk, knowledge, [&](Verification& proof) {
      prove_lemma(formula, desk.bench.engine, knowledge, proof);
      return proof.theorem;
    });
    if (theorem) desk.known.push_back(theorem);
  }
  VerifyRequest request{desk.stage.module(), {}, {}, nullptr, subject.infers};
  for (const Operator* predicate : subject.predicates) request.predicates.push_back(desk.stage.adopt(predicate));
  if (subject.start.state) request.initial_state = desk.stage.adopt(subject.start.state);
  if (subject.start.predicate) request.initial_predicate = desk.stage.adopt(subject.start.predicate);
  if ((!request.initial_state && !request.initial_predicate) || contains(request.predicates, nullptr)) return;
  const auto verify = [&](Verification& proof) {
    return prove_invariant(request, desk.bench.engine, knowledge, proof);
  };
  if (const TheoremPtr theorem = prove_again(desk, knowledge, verify)) desk.known.push_back(theorem);
}

// `inv(s) implies inv(s)` is true, but nobody writes it for that: it is meant to derive the invariant from others.
void refuse_self_assumption(Desk& desk, Statement& statement) {
  const Form form = desk.shapes.innermost(statement.formula);
  if (statement.origin != Origin::Score || !statement.runs || !contains(form.premises, form.conclusion) ||
      desk.shapes.unfolded(form.conclusion) == Id::None)
    return;
  add_unique(statement.gaps, Finding{FindingKind::Circular, SourcePlace::of(statement.span),
                                     fmt::format("{} is assumed in its own proof", desk.quoted(form.conclusion)),
                                     "an induction hypothesis is about the state before a step\n"});
}

}  // namespace

std::unique_ptr<Desk> open_desk(Record& record, Stage stage) {
  if (!stage.module()->signature().builtin_operator(Builtin::Implies)) return nullptr;
  auto desk = std::make_unique<Desk>(std::move(stage), record.engine, record.options);
  desk->read(record.passages);
  Knowledge knowledge;
  for (const Outcome& outcome : record.outcomes) {
    if (is_established(outcome.verdict) && (outcome.subject.is_by_hand || !record.options.by_hand))
      add_known(*desk, knowledge, outcome.subject);
  }
  desk->bench.conditions.lemmas = knowledge.theorems().lemmas(desk->bench.reading);
  return desk;
}

void add_provisos(Record& record, const SourcePlace& place, std::span<const SideCondition> provisos) {
  constexpr std::size_t kMostListed = 5;
  std::vector<Finding>& findings = record.report.findings;
  for (const SideCondition& proviso : provisos.first(std::min(provisos.size(), kMostListed))) {
    std::string text = record.options.wording.proviso(proviso);
    if (std::ranges::find(findings, text, &Finding::message) == findings.end())
      findings.push_back({FindingKind::Assumption, place, std::move(text)});
  }
  if (provisos.size() > kMostListed) {
    findings.push_back(
        {FindingKind::Assumption, place,
         fmt::format("{} more side conditions, which `check definitions` lists", provisos.size() - kMostListed)});
  }
}

Hearing::Hearing(Record& record, Desk& desk, const logic::System* system)
    : record_(record), desk_(desk), statements_(desk) {
  if (system) statements_.add_runs(*system);
  for (const TheoremPtr& theorem : desk.known) statements_.add_known(theorem);
}

// Blocks with one conclusion may also be several theorems: one for each set of premises, or one for each block.
std::vector<Statement*> Hearing::settle(Statement& statement) {
  develop(desk_, statements_, statement);
  // A reduction that is not `true` has its finding already.
  if (statement.method == Method::Cases && statement.used.empty() && !statement.blocks.empty() &&
      std::ranges::none_of(statement.blocks, [](const Block* block) { return block->passage->holds; })) {
    accounted_.insert(statement.blocks.begin(), statement.blocks.end());
    return {};
  }
  if (statement.method != Method::Cases || statement.blocks.size() < 2 || is_firm(statement)) return {&statement};
  const std::vector<std::vector<const Block*>> groups = group_by_formula(desk_, statement.blocks);
  std::vector<Statement*> parts;
  statements_.withdraw(statement);
  for (const std::vector<const Block*>& group : groups.size() > 1 ? groups : decltype(groups)()) {
    parts.push_back(&add_group(desk_, statements_, group));
    develop(desk_, statements_, *parts.back());
  }
  const auto is_theorem = [](Statement* part) { return part->conditions.empty() && is_firm(*part); };
  if (!parts.empty() && std::ranges::all_of(parts, is_theorem)) return parts;
  for (const Statement* part : parts) statements_.withdraw(*part);
  return statement.is_split ? std::vector{&statement} : std::vector<Statement*>();
}

void Hearing::account_for(const Statement& statement, bool with_notes) {
  constexpr std::size_t kMostExamined = 20;
  accounted_.insert(statement.used.begin(), statement.used.end());
  const bool has_premises = !desk_.shapes.innermost(statement.formula).premises.empty();
  if (statement.origin == Origin::Lemma || statement.is_given()) return;
  std::size_t examined = 0;
  for (const Block* near : statements_.blocks_near(statement)) {
    const Block& block = *near;
    if (!statements_.instance_in(statement, block) || accounted_.contains(&block)) continue;
    if (has_premises && statement.method == Method::Cases && !contains(statement.blocks, &block)) continue;
    // Of a statement that is not shown, it may still be a theorem by itself.
    if (statement.origin == Origin::Claim && !statement.is_complete()) continue;
    accounted_.insert(&block);
    if (!with_notes || !statement.is_complete() || statement.used.empty() || !block.passage->is_obligation() ||
        !block.passage->holds || block.givens.empty())
      continue;
    solve::Problem problem{Id::False};
    for (const Given& given : block.givens) {
      if (!given.is_quantified) problem.assumptions.push_back(desk_.as_unknowns(given.formula));
    }
    const bool is_impossible = ++examined <= kMostExamined && desk_.prove(problem, {.cases = 1, .induction = false});
    record_.report.findings.push_back(
        {is_impossible ? FindingKind::Contradictory : FindingKind::Redundant, SourcePlace::of(block.passage->span),
         is_impossible ? "the equations of this block contradict each other" : "the other blocks cover this case"});
  }
}

std::vector<Statement*> Hearing::take_up(FunctionRef<bool(const Passage&)> is_own) {
  std::vector<const Block*> pending;
  for (const Block& block : desk_.blocks) {
    const Passage& written = block.passage->search ? *block.passage->search : *block.passage;
    if (!written.is_obligation() || block.is_example || !is_own(written) || record_.accounted.contains(&written))
      continue;
    if (contains(block.form.premises, Id::False)) {
      accounted_.insert(&block);
      record_.report.findings.push_back(
          {FindingKind::Contradictory, SourcePlace::of(written.span), "a premise is `false`"});
    } else {
      pending.push_back(&block);
    }
  }
  std::vector<Statement*> roots;
  HashSet<const Statement*> noted;
  const auto take = [&](Statement& statement) {
    const std::vector<Statement*> settled = settle(statement);
    roots.insert(roots.end(), settled.begin(), settled.end());
    for (const Statement* needed : closure_of(settled)) {
      if (noted.insert(needed).second) account_for(*needed, true);
    }
  };
  const HashSet<const Block*> own(pending.begin(), pending.end());
  for (Statement* statement : std::vector(statements_.all())) {
    const bool is_of_cases = statement->method == Method::Cases;
    const auto is_pending = [&](const Block* block) {
      return own.contains(block) && !accounted_.contains(block) &&
             (is_of_cases || statements_.instance_in(*statement, *block));
    };
    if (statement->origin == Origin::Score &&
        std::ranges::any_of(is_of_cases ? statement->blocks : statements_.blocks_near(*statement), is_pending))
      take(*statement);
  }
  for (const Block* block : pending) {
    if (!block->passage->search && accounted_.insert(block).second)
      take(add_group(desk_, statements_, std::array{block}));
  }
  return roots;
}

void Hearing::add_theorems(std::span<Statement* const> statements, const Conclusion& conclusion, Result& result) {
  const bool is_outright = conclusion.theorem && conclusion.theorem->provisos().empty();
  bool is_false = false;
  const std::vector<std::string> found =
      counterexamples(desk_, is_outright ? statements.first(0) : statements, conclusion.theorem != nullptr);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Statement* statement = statements[i];
    const std::string& values = found[i];
    if (values.empty()) continue;
    is_false = true;
    result.gaps.push_back(
        {FindingKind::NotProved, SourcePlace::of(statement->span),
         fmt::format("{} is false, although its blocks give `true`", desk_.quoted(statement->formula)),
         values + "\n" + desk_.options.wording.reasons(*desk_.stage.module(), conclusion.reasons)});
  }
  result.is_proved &= conclusion.theorem && !is_false;
  if (is_false) return;
  if (!conclusion.theorem) {
    std::string detail = desk_.options.wording.reasons(*desk_.stage.module(), conclusion.reasons);
    if (std::ranges::find(result.gaps, detail, &Finding::detail) == result.gaps.end()) {
      result.gaps.push_back({FindingKind::Assumption, SourcePlace::of(statements[0]->span),
                             fmt::format("that {} holds, although the kernel gives no theorem for it",
                                         desk_.quoted(statements[0]->formula)),
                             std::move(detail)});
    }
    return;
  }
  for (const SideCondition& proviso : conclusion.theorem->provisos()) add_unique(result.open, proviso);
  for (Statement* statement : statements) {
    const std::vector<Statement*> closure = closure_of(std::array{statement});

    if (statement->origin == Origin::Claim || statement->used.empty()) continue;
    Established theorem{SourcePlace::of(statement->used[0]->passage->span), describe(desk_, *statement), !is_outright};
    std::string_view separator = " assuming ";
    for (const Statement* other : closure) {
      if (other->origin == Origin::Allowed)
        theorem.statement += std::string(std::exchange(separator, ", ")) + desk_.text(other->formula);
    }
    std::vector<Established>& listed = record_.report.theorems;
    if (std::ranges::find(listed, theorem.statement, &Established::statement) == listed.end())
      listed.push_back(std::move(theorem));
  }
}

Hearing::Result Hearing::conclude(std::span<Statement* const> roots) {
  Result result;
  std::vector<Statement*> closure = closure_of(roots);
  order_inductions(desk_, closure);
  // What only may be an induction is no failure if it is none.
  for (Statement* statement : closure) {
    if (statement->method != Method::Perhaps || desk_.stage.is_for_claim()) continue;
    const std::vector<Statement*> below = closure_of(std::array{statement});
    for (const Statement* other : below) {
      const auto failure = std::ranges::find(other->gaps, Weight::Failure, &Finding::weight);
      if (failure == other->gaps.end() || (other != statement && other->origin != Origin::Lemma) ||
          failure->kind == FindingKind::Undecided)
        continue;
      statement->gaps = {{FindingKind::Unjudged, SourcePlace::of(statement->span),
                          fmt::format("that the blocks for {} are a whole induction", desk_.quoted(statement->formula)),
                          failure->message + "\n" + failure->detail}};
      statement->obligations.clear();
      break;
    }
  }
  closure = closure_of(roots);

  std::vector<std::vector<Statement*>> invariants;
  for (Statement* statement : closure) {
    account_for(*statement, false);
    refuse_self_assumption(desk_, *statement);
    result.gaps.insert(result.gaps.end(), statement->gaps.begin(), statement->gaps.end());
    const bool is_root = contains(roots, statement);
    const auto uses_it = [&](Statement* other) {
      return other != statement && contains(closure_of(std::array{other}), statement);
    };
    if (!statement->conditions.empty() && is_root && statement->is_complete() && std::ranges::none_of(roots, uses_it)) {
      result.gaps.push_back(
          {FindingKind::Assumption, SourcePlace::of(statement->span),
           fmt::format("the equations of the block, since it shows only {}", desk_.quoted(statement->formula))});
    }
    if (statement->is_given() || !is_firm(*statement)) {
      result.is_proved &= statement->is_given();
    } else if (statement->is_invariant) {
      auto same = std::ranges::find(invariants, statement->runs, [](const auto& group) { return group[0]->runs; });
      (same == invariants.end() ? invariants.emplace_back() : *same).push_back(statement);
    } else if (is_root || !statement->used.empty()) {
      add_theorems(std::array{statement}, audit::conclude(desk_, *statement), result);
    }
  }
  for (const std::vector<Statement*>& group : invariants)
    add_theorems(group, conclude_invariants(desk_, group), result);
  HashSet<const Passage*> left;
  for (const Block& block : desk_.blocks) {
    if (!accounted_.contains(&block) && !block.is_example) left.insert(block.passage);
  }
  for (const Block& block : desk_.blocks) {
    if (left.contains(block.passage) || (!accounted_.contains(&block) && desk_.stage.is_for_claim())) continue;
    record_.accounted.insert(block.passage->search ? block.passage->search : block.passage);
  }
  return result;
}

}  // namespace doppio::audit
