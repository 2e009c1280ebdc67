#include "prove/score.h"

#include "solve/case_state.h"
#include "solve/model_finder.h"
#include "support/diagnostic.h"

namespace doppio {
namespace {

using namespace solve;

ScoreBlock block_of(Prover& prover, const Case& path, const CaseTree& leaf, const Expr& goal) {
  TermPool& terms = prover.terms();
  const auto intern = [&](const Expr& expr) { return terms.intern(expr, Shape::Unknown); };
  Normaliser normaliser(prover, Normaliser::Mode::Symbolic);
  CaseState state;
  Ids premises;
  Ids contradicted;
  for (const Assumption& assumption : path) {
    const Id literal = terms.same(intern(assumption.left), intern(assumption.right));
    state.decide(literal, normaliser.log.assume(literal));
    while (const std::optional<Fact> conflict = state.settle(normaliser)) contradicted.push_back(conflict->origin);
  }
  const auto is_false = [&](Id formula) { return normaliser.evaluate(formula) == Id::False; };
  if (const auto plainest = std::ranges::find_if(contradicted, is_false); plainest != contradicted.end()) {
    premises.push_back(*plainest);
  } else {
    premises = contradicted;
    for (const Fact& fact : state.facts) add_unique(premises, fact.origin);
    for (const Expr& premise : leaf.premises) add_unique(premises, intern(premise));
  }
  Replacements free_steps;
  normaliser.free_steps = &free_steps;
  normaliser.forget();
  const Id residue = normaliser.evaluate(terms.implies(terms.make(Shape::And, premises), intern(goal)));
  ScoreBlock block{path, {}, to_case(terms, free_steps), {}, {}};
  Ids numeric;
  for (const GroundRule& rule : state.rules) {
    block.equations.push_back({terms.to_expr(rule.left), terms.to_expr(rule.right)});
    if (const Id formula = terms.same(rule.left, rule.right); prover.bench().kernel.arithmetic().occurs_in(formula))
      numeric.push_back(formula);
  }
  for (const Id premise : premises) block.premises.push_back(terms.to_expr(premise));
  if (leaf.by_arithmetic && residue != Id::True) {
    block.by_arithmetic =
        terms.to_expr(numeric.empty() ? residue : terms.implies(terms.make(Shape::And, numeric), residue));
  }
  return block;
}

}  // namespace

std::vector<ScoreBlock> score_blocks(Solver& solver, const ProvedStep& step) {
  std::vector<ScoreBlock> blocks;
  Case path;
  const auto walk = [&](const auto& self, const CaseTree& tree) -> void {
    if (tree.branches.empty()) blocks.push_back(block_of(solver.prover(), path, tree, step.goal));
    for (const CaseTree& branch : tree.branches) {
      path.push_back(branch.assumption);
      self(self, branch);
      path.pop_back();
    }
  };
  try {
    walk(walk, step.cases);
  } catch (const GiveUp&) {
    throw Error({}, "the proof score cannot be written: the equations of one of its blocks do not settle");
  }
  return blocks;
}

bool is_library(const Module* module) {
  return module->from_prelude && module->denotation != Denotation::Loose && module->name == module->title;
}

std::vector<Axiom> score_equations(Solver& solver) {
  const Reading& reading = solver.reading();
  const auto is_premise = [&](const Axiom* axiom) {
    return std::ranges::any_of(reading.equations().axioms(),
                               [&](const Equation* read) { return read->written == axiom && is_fact(reading, *read); });
  };
  std::vector<Axiom> equations;
  const std::vector<const Module*>& parts = reading.module()->closure();
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    for (const auto& axiom : (*part)->own_axioms()) {
      if (!is_library(*part) && axiom->executable && !axiom->is_transition() && !is_premise(axiom.get()))
        equations.push_back(*axiom);
    }
  }
  std::stable_partition(equations.begin(), equations.end(), [](const Axiom& axiom) { return !axiom.otherwise; });
  for (Axiom& equation : equations) equation.otherwise = false;
  return equations;
}

}  // namespace doppio
