#include "prove/score.h"

#include "prove/polynomials.h"
#include "solve/case_search.h"
#include "solve/model_finder.h"
#include "support/diagnostic.h"

namespace doppio {
namespace {

using namespace solve;

constexpr unsigned kFurtherSplits = 6;

// One block, or several if CafeOBJ would be too slow on that.
void add_blocks(Prover& prover, const Case& path, const CaseTree& leaf, const Expr& goal, unsigned splits,
                std::vector<ScoreBlock>& blocks) {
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
  Id claim = intern(goal);
  for (std::size_t i = premises.size(); i-- > 0;) claim = terms.implies(premises[i], claim);
  if (const Id atom = splits > 0 ? atom_of_long_polynomial(normaliser, claim) : Id::None; atom != Id::None) {
    for (const Id literal : {atom, terms.negate(atom)}) {
      Case narrower = path;
      narrower.push_back(to_assumption(prover.values(), literal));
      add_blocks(prover, narrower, leaf, goal, splits - 1, blocks);
    }
    return;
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
  blocks.push_back(std::move(block));
}

// The premises that have the predicate of the goal, as the induction hypothesis has, and no constant of a split.
Exprs hypotheses_of(const ProvedStep& step) {
  Exprs found;
  Exprs introduced;
  const auto walk = [&](const auto& self, const CaseTree& tree) -> void {
    if (tree.assumption.right && tree.assumption.right.is_application())
      collect_variables(tree.assumption.right, introduced);
    for (const Expr& premise : tree.premises) {
      if (premise.is_application() && step.goal.is_application() && premise.op() == step.goal.op())
        add_unique(found, premise);
    }
    for (const CaseTree& branch : tree.branches) self(self, branch);
  };
  walk(walk, step.cases);
  const auto is_introduced = [&](const Expr& part) { return contains(introduced, part); };
  found.erase(std::remove_if(found.begin(), found.end(),
                             [&](const Expr& premise) { return any_subterm(premise, is_introduced); }),
              found.end());
  return found;
}

// A constant that a rule takes out of the state would be anybody's guess, unless a premise shows where it comes from.
CaseTree with_constants_shown(CaseTree leaf, const Case& path, const Expr& goal, const Exprs& hypotheses) {
  Exprs shown = variables_of(goal);
  for (const Expr& premise : leaf.premises) {
    if (contains(hypotheses, premise)) collect_variables(premise, shown);
  }
  for (const Expr& hypothesis : hypotheses) {
    const auto is_needed = [&](const Expr& constant) {
      return !contains(shown, constant) && std::ranges::any_of(path, [&](const Assumption& assumption) {
        return occurs_in(constant, assumption.left);
      });
    };
    if (std::ranges::none_of(variables_of(hypothesis), is_needed)) continue;
    leaf.premises.push_back(hypothesis);
    collect_variables(hypothesis, shown);
  }
  return leaf;
}

bool has_arithmetic(const CaseTree& tree) {
  return tree.by_arithmetic || std::ranges::any_of(tree.branches, has_arithmetic);
}

Expr with_open_equalities(const TermPool& terms, const Expr& expr) {
  return replace_subterms(expr, [&](const Expr& part) -> Expr {
    const Builtin builtin = part.is_application() ? part.op()->builtin() : Builtin::None;
    const Signature& signature = terms.signature();
    if ((builtin != Builtin::Identical && builtin != Builtin::NotIdentical) ||
        terms.is_coarse(signature.sort_of(part.arg(0))))
      return {};
    const bool is_of_formulas = terms.sorts().sort(signature.sort_of(part.arg(0)))->role == SortRole::Bool;
    const Expr same =
        Expr::application(signature.builtin_operator(is_of_formulas ? Builtin::Iff : Builtin::Equals),
                          {with_open_equalities(terms, part.arg(0)), with_open_equalities(terms, part.arg(1))});
    return builtin == Builtin::Identical ? same : Expr::application(signature.builtin_operator(Builtin::Not), {same});
  });
}

}  // namespace

std::vector<ScoreBlock> score_blocks(Solver& solver, const ProvedStep& step) {
  std::vector<ScoreBlock> blocks;
  Case path;
  const Exprs hypotheses = hypotheses_of(step);
  const auto walk = [&](const auto& self, const CaseTree& tree) -> void {
    if (tree.branches.empty())
      add_blocks(solver.prover(), path, with_constants_shown(tree, path, step.goal, hypotheses), step.goal,
                 kFurtherSplits, blocks);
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

std::vector<Axiom> score_equations(Solver& solver, const Verification& proof) {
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
  // Z3 closes a case without deciding its equalities, and `==` would then take them for false.
  const auto is_by_z3 = [](const std::vector<ProvedStep>& steps) {
    return std::ranges::any_of(steps, has_arithmetic, &ProvedStep::cases);
  };
  if (!is_by_z3(proof.steps) && std::ranges::none_of(proof.lemmas, is_by_z3, &InductiveLemma::steps)) return equations;
  for (Axiom& equation : equations) {
    if (equation.lhs.is_application() && equation.lhs.op()->builtin() == Builtin::Equals) continue;
    equation.rhs = with_open_equalities(reading.terms(), equation.rhs);
    equation.condition = with_open_equalities(reading.terms(), equation.condition);
  }
  return equations;
}

}  // namespace doppio
