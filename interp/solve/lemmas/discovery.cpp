#include "solve/lemmas/discovery.h"

#include "solve/induction.h"
#include "solve/lemmas/number_induction.h"

namespace doppio::solve {
namespace {

constexpr std::uint64_t kWorkForAttempt = 400'000;
constexpr std::uint64_t kWorkForSpeculation = 2'000'000;
constexpr std::uint64_t kWorkForDeepCases = 200'000;  // They are left out once speculation has taken that much.
constexpr std::size_t kWishes = 16;
constexpr std::size_t kLargestConjecture = 48;
// The right sides of equations are looked for among small terms first, since there are far fewer of those.
constexpr std::size_t kNearReach = 5;
constexpr std::size_t kFarReach = 7;
// What counts against a conjecture, beside its size.
constexpr std::size_t kCostOfLevel = 2;
constexpr std::size_t kCostOfSplit = 1;
constexpr std::size_t kCostOfRetry = 4;
constexpr std::size_t kCostOfFarReach = 14;

}  // namespace

Discovery::Discovery(Prover& prover, const Problem& problem)
    : prover_(prover),
      terms_(prover.terms()),
      problem_(problem),
      claim_(whole_claim(terms_, problem)),
      order_(prover.reading()),
      tester_(prover),
      library_(prover.values(), order_),
      missing_rules_(prover, tester_, order_, claim_),
      generaliser_(prover.values(), tester_) {
  for (const Premise& premise : problem.premises) library_.add(premise, std::nullopt);
  // An axiom about defined operators would leave the verdict conditional, though induction may do without it.
  const Equations& equations = prover.reading().equations();
  for (const Premise& axiom : prover.unused_axioms()) {
    const auto is_about_models = [&](const Equation* each) {
      return each->standing == Standing::Hypothesis && equations.formula(*each) == axiom.formula;
    };
    if (std::ranges::any_of(equations.axioms(), is_about_models)) library_.add(axiom, std::nullopt);
  }
}

// Its lemmas have no trees of cases, so other searches must not find them.
Discovery::~Discovery() {
  while (!proved_.empty() && prover_.lemmas.size() > proved_[0].lemma) prover_.lemmas.pop_back();
}

// The cheapest conjecture that something unproved still asks for, and for which there is something new to try.
Id Discovery::next() {
  struct Wanted {
    Id formula;
    std::size_t cost;
    std::size_t level;
  };
  std::vector<Wanted> wanted{{claim_, kCostOfRetry, 0}};
  HashSet<Id> seen{claim_, tester_.standardised(claim_)};
  std::pair<std::size_t, Id> best{std::numeric_limits<std::size_t>::max(), Id::None};
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Wanted one = wanted[i];
    const Conjecture& conjecture = conjectures_[one.formula];
    const auto offer = [&](std::size_t cost) {
      if (cost < best.first) best = {cost, one.formula};
    };
    if (conjecture.attempts == 0) offer(one.cost);
    if (conjecture.lemmas_known < library_.entries().size()) offer(one.cost + kCostOfRetry * conjecture.attempts);
    if (conjecture.reach == kNearReach) offer(kCostOfFarReach + kCostOfLevel * one.level);
    for (const auto& [wish, cost] : conjecture.wishes) {
      const Conjecture& wished = conjectures_[wish];
      if (wished.proved_at >= conjecture.lemmas_known) offer(0);
      if (!wished.proved_at && !wished.is_dropped && seen.insert(wish).second)
        wanted.push_back({wish, cost + kCostOfLevel * one.level, one.level + 1});
    }
  }
  return best.second;
}

void Discovery::add_wishes(const StuckCase& stuck, std::size_t reach, Wishes& wishes) {
  const auto wish = [&](Id formula) {
    const Conjecture& known = conjectures_[formula];
    if (!known.proved_at && !known.is_dropped && terms_[formula].has_variables &&
        terms_[formula].size <= kLargestConjecture)
      wishes.emplace_back(formula, terms_[formula].size + kCostOfSplit * stuck.splits);
  };
  std::ranges::for_each(generaliser_.conjectures(stuck.literals), wish);
  std::vector<Id> calls;
  for (const Id literal : stuck.literals) add_calls(prover_.values(), literal, calls);
  for (const Id call : calls) {
    if (is_defined_call(prover_.values(), call)) std::ranges::for_each(missing_rules_.of(call, reach), wish);
  }
}

void Discovery::speculate(Id formula) {
  Conjecture& conjecture = conjectures_[formula];
  Wishes all;
  const std::uint64_t soon = terms_.work.spent + kWorkForDeepCases;
  std::ranges::stable_sort(conjecture.stuck, {}, &StuckCase::splits);
  try {
    const auto allowance = terms_.allow(kWorkForSpeculation);
    for (const StuckCase& stuck : conjecture.stuck) {
      if (stuck.splits <= 1 || terms_.work.spent < soon) add_wishes(stuck, conjecture.reach, all);
    }
  } catch (const GiveUp&) {
    // The wishes so far will have to do.
  }
  std::ranges::stable_sort(all, {}, &std::pair<Id, std::size_t>::second);
  conjecture.wishes.clear();
  HashSet<Id> seen{formula};
  for (const auto& each : all) {
    if (conjecture.wishes.size() < kWishes && seen.insert(each.first).second) conjecture.wishes.push_back(each);
  }
}

void Discovery::attempt(Id formula) {
  Conjecture& conjecture = conjectures_[formula];
  if (conjecture.attempts > 0 && conjecture.lemmas_known == library_.entries().size()) {
    conjecture.reach = kFarReach;
    return speculate(formula);
  }
  ++conjecture.attempts;
  conjecture.lemmas_known = library_.entries().size();
  conjecture.is_dropped = formula != claim_ && !tester_.seems_true(formula);
  if (conjecture.is_dropped) return;
  InductionAttempt induction(prover_, library_, order_, tester_, formula);
  std::optional<InductiveProof> proof;
  try {
    const auto allowance = terms_.allow(kWorkForAttempt);
    conjecture.is_dropped = formula != claim_ && induction.is_redundant();
    if (conjecture.is_dropped) return;
    proof = induct_on_number(prover_, library_, formula, induction.unknowns());
    if (!proof) proof = induction.run();
  } catch (const GiveUp&) {
    // The cases that were stuck until then may still suggest what it lacks.
  } catch (const kernel::Refusal&) {
    // The search is not trusted, and other conjectures may still lead to a proof.
  }
  if (proof) return record(formula, std::move(*proof));
  conjecture.stuck = std::move(induction.stuck);
  // A recursion on numbers unfolds without end, and so is stuck nowhere.
  if (conjecture.stuck.empty())
    conjecture.stuck.push_back({{terms_.negate(terms_.replace(formula, induction.unknowns()))}, 0});
  conjecture.reach = std::max(conjecture.reach, kNearReach);
  speculate(formula);
}

// An equation reads best with its simpler side on the right.
Expr Discovery::written(Id formula) {
  const Node& node = terms_[formula];
  Expr plain = terms_.to_expr(formula);
  if (node.shape != Shape::Same && node.shape != Shape::Iff) return plain;
  const std::size_t left = order_.is_greater(node.args[1], node.args[0]) ? 1 : 0;
  return Expr::application(plain.op(), {terms_.to_expr(node.args[left]), terms_.to_expr(node.args[1 - left])});
}

void Discovery::record(Id formula, InductiveProof proof) {
  FoundLemma lemma{formula, proof.judgement, {written(formula), {}, {}}, {}, {}};
  if (proof.variable != Id::None) lemma.proof.variable = terms_.to_expr(proof.variable);
  for (const LemmaLibrary::Entry& entry : library_.entries()) {
    if (!contains(proof.judgement.sequent().hypotheses, entry.statement.formula)) continue;
    if (!entry.lemma) {
      add_unique(lemma.premises, entry.statement);
      continue;
    }
    const FoundLemma& earlier = prover_.lemmas[*entry.lemma];
    lemma.judgement = prover_.bench().kernel.cut(earlier.judgement, lemma.judgement);
    lemma.lemmas.push_back(*entry.lemma);
    for (const Premise& premise : earlier.premises) add_unique(lemma.premises, premise);
  }
  lemma.judgement = prover_.cut_known(lemma.judgement);
  conjectures_[formula].proved_at = library_.entries().size();
  proved_.push_back({prover_.lemmas.size(), std::move(proof.cases)});
  prover_.lemmas.push_back(std::move(lemma));
  library_.add({{}, formula}, proved_.back().lemma);
}

// The kernel has the proof already. A reader and a proof score need it as a tree of cases.
CaseTree Discovery::tree_of(const ProvedCase& proved) {
  Problem problem{proved.goal};
  std::vector<Id> mentioned = proved.instances;
  mentioned.push_back(proved.goal);
  prover_.names().restart(mentioned);
  CaseTree flat;
  for (const Id instance : proved.instances) {
    problem.premises.push_back({{}, instance});
    flat.premises.push_back(terms_.to_expr(instance));
  }
  std::optional<Closure> closure = CaseSearch(prover_, std::move(problem), {limits::kCasesForInductionStep, 0}).run();
  return closure ? std::move(closure->tree) : flat;
}

void Discovery::write_out(std::size_t lemma) {
  if (!prover_.lemmas[lemma].proof.steps.empty()) return;
  for (const std::size_t earlier : std::vector(prover_.lemmas[lemma].lemmas)) write_out(earlier);
  for (const ProvedCase& each : std::ranges::find(proved_, lemma, &Proved::lemma)->cases) {
    ProvedStep step{each.title, terms_.to_expr(each.goal), tree_of(each)};
    prover_.lemmas[lemma].proof.steps.push_back(std::move(step));
  }
}

Attempt Discovery::conclude() {
  const std::size_t claim = proved_.back().lemma;
  write_out(claim);
  Attempt attempt;
  attempt.answer.cases = prove_from_whole_claim(prover_, problem_, claim, attempt.proof).tree;
  prover_.add_lemmas(std::array{claim}, attempt.answer);
  std::erase(attempt.answer.used, std::string());
  if (!attempt.answer.lemmas.back().variable && problem_.assumptions.empty()) {
    attempt.answer.cases = std::move(attempt.answer.lemmas.back().steps[0].cases);
    attempt.answer.lemmas.pop_back();
  }
  return attempt;
}

std::optional<Attempt> Discovery::run(std::uint64_t work) {
  const std::uint64_t end = terms_.work.spent + work;
  while (terms_.work.spent < end) {
    const Id formula = next();
    if (formula == Id::None) break;
    attempt(formula);
    if (conjectures_[claim_].proved_at) return conclude();
  }
  return std::nullopt;
}

}  // namespace doppio::solve
