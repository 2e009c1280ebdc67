#include "prove/solver/questions.h"

#include "prove/solver/footing.h"
#include "prove/solver/induction.h"

namespace doppio::symbolic {
namespace {

constexpr unsigned kInductionNesting = 3;
constexpr std::uint64_t kStepsForWholeInduction = 200;  // For each case that is allowed.

void add_lemma(const LemmaStore& store, std::size_t index, std::vector<std::size_t>& order) {
  if (contains(order, index)) return;
  for (const std::size_t earlier : store.proved[index].lemmas) add_lemma(store, earlier, order);
  order.push_back(index);
}

// The whole claim as a lemma, which keeps its connectives together where a single case would be too weak.
std::optional<Closure> prove_whole_by_induction(Specification& specification, const Problem& problem) {
  TermPool& terms = specification.terms();
  const Id claim =
      problem.assumptions.empty()
          ? problem.goal
          : terms.implies(terms.make(Shape::And, Ids(problem.assumptions.begin(), problem.assumptions.end())),
                          problem.goal);
  Replacements general;
  for (const Id unknown : terms.leaves(claim, Shape::Unknown)) {
    if (terms[unknown].leaf.is_variable())
      general.push_back({unknown, terms.leaf(Shape::Variable, terms[unknown].leaf)});
  }
  for (const Replacement& variable : general) {
    const SortId sort = terms[variable.to].sort;
    if (!specification.is_recursive(sort) || !specification.is_generated(sort)) continue;
    const std::optional<std::size_t> lemma = Induction(specification, problem.premises, kInductionNesting - 1)
                                                 .prove(terms.replace(claim, general), variable.to);
    if (!lemma) continue;
    Closure closure{.lemmas = {*lemma}};
    closure.tree.premises.push_back(terms.to_expr(claim));
    for (const Id assumption : problem.assumptions) closure.tree.premises.push_back(terms.to_expr(assumption));
    return closure;
  }
  return std::nullopt;
}

// The rules count too: a problem about a step has their parts in a form that is already simplified.
std::vector<Id> terms_at_stake(Specification& specification, const Problem& problem) {
  std::vector<Id> all = specification.assumptions();
  all.insert(all.end(), problem.assumptions.begin(), problem.assumptions.end());
  for (const Premise& premise : problem.premises) all.push_back(premise.formula);
  for (const Axiom* axiom : specification.module().all_axioms()) {
    if (!axiom->is_transition()) continue;
    for (const Expr& part : {axiom->lhs, axiom->rhs, axiom->condition}) {
      if (part) all.push_back(specification.terms().intern(part, Shape::Variable));
    }
  }
  all.push_back(problem.goal);
  return all;
}

}  // namespace

Id intern_hypothesis(TermPool& terms, const Hypothesis& hypothesis) {
  Replacements bound;
  for (const Expr& variable : hypothesis.bound) {
    bound.push_back({terms.leaf(Shape::Unknown, variable), terms.leaf(Shape::Variable, variable)});
  }
  return terms.replace(terms.intern(hypothesis.formula, Shape::Unknown), bound);
}

Answer solve(Specification& specification, const Problem& problem, Effort effort, std::vector<Id>& open_case) {
  Answer answer;
  CaseSearch search(specification, problem, {effort.cases, effort.induction ? kInductionNesting : 0});
  std::optional<Closure> closure = search.run();
  const auto is_general = [&](const Premise& premise) { return !specification.terms()[premise.formula].has_unknowns; };
  if (!closure && effort.induction && std::ranges::all_of(problem.premises, is_general)) {
    const ScopedValue allowance(specification.work_limit, specification.work + effort.cases * kStepsForWholeInduction);
    closure = prove_whole_by_induction(specification, problem);
  }
  if (!closure) {
    open_case = search.deepest_case();
    answer.notes = search.notes();
    Normaliser normaliser(specification, Normaliser::Mode::Symbolic);
    Case& assumptions = answer.open_cases.emplace_back();
    for (const Id literal : search.open_case()) assumptions.push_back(to_assumption(normaliser, literal));
    return answer;
  }
  if (std::string flaw = flaw_in_footing(specification, terms_at_stake(specification, problem)); !flaw.empty())
    return {.notes = {std::move(flaw)}};
  answer.status = Answer::Status::Proved;
  answer.cases = std::move(closure->tree);
  answer.used = std::move(closure->premises);
  std::vector<std::size_t> order;
  for (const std::size_t lemma : closure->lemmas) add_lemma(specification.lemmas(), lemma, order);
  for (const std::size_t index : order) {
    const LemmaStore::Lemma& lemma = specification.lemmas().proved[index];
    answer.lemmas.push_back(lemma.proof);
    for (const Premise& premise : lemma.premises) add_unique(answer.used, premise.name);
  }
  return answer;
}

std::optional<Model> find_counter_model(Normaliser& concrete, const Problem& problem, const std::vector<Id>& hint,
                                        const Ids& wanted) {
  constexpr std::size_t kMostElements = 4;
  constexpr unsigned kLargest = 12;
  constexpr std::uint64_t kWork = 60000;
  TermPool& terms = concrete.terms();
  ModelFinder finder(concrete);
  std::optional<Model> found;
  for (const bool hinted : {true, false}) {
    for (std::size_t elements = 1; elements <= kMostElements && !found; ++elements) {
      Ids parts = hinted ? Ids(hint.begin(), hint.end()) : Ids();
      parts.insert(parts.end(), concrete.specification().assumptions().begin(),
                   concrete.specification().assumptions().end());
      parts.insert(parts.end(), problem.assumptions.begin(), problem.assumptions.end());
      parts.push_back(terms.negate(problem.goal));
      for (const Premise& premise : problem.premises)
        parts.push_back(all_instances(finder, terms, premise.formula, elements));
      if (contains(parts, Id::None)) return std::nullopt;
      try {
        finder.find(terms.make(Shape::And, parts), wanted, {elements, kLargest, kWork}, [&](const Model& model) {
          found = model;
          return true;
        });
      } catch (const GiveUp&) {
        concrete.retract_all();
      }
    }
  }
  return found;
}

}  // namespace doppio::symbolic
