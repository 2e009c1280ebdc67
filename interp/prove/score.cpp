#include "prove/score.h"

#include "prove/polynomials.h"
#include "solve/case_search.h"
#include "solve/model_finder.h"
#include "support/diagnostic.h"

namespace doppio {
namespace {

using namespace solve;

constexpr unsigned kFurtherSplits = 6;

bool is_about_sum(const Signature& signature, const Assumption& assumption) {
  if (!assumption.left || !assumption.left.is_application()) return false;
  const Builtin builtin = signature.symbol(signature.symbol_of(assumption.left)).builtin();
  return builtin == Builtin::Add || builtin == Builtin::Multiply;
}

// What a block assumes, and what it has to reduce.
class Leaf {
 public:
  // CafeOBJ would apply `p + 1 = q` to a part of a longer sum too, where the solver does not. If it `keeps_sums`, such
  // an assumption is stated as a true atom instead.
  Leaf(Prover& prover, const Case& path, const CaseTree& leaf, const Expr& goal, bool keeps_sums)
      : prover_(prover), terms_(prover.terms()), normaliser_(prover, Normaliser::Mode::Symbolic), goal_(intern(goal)) {
    CaseState state;
    Ids contradicted;
    Ids sums;
    for (const Assumption& assumption : path) {
      const Id literal = terms_.same(intern(assumption.left), intern(assumption.right));
      if (keeps_sums && is_about_sum(terms_.signature(), assumption)) {
        sums.push_back(literal);
        continue;
      }
      state.decide(literal, normaliser_.log.assume(literal));
      while (const std::optional<Fact> conflict = state.settle(normaliser_)) contradicted.push_back(conflict->origin);
    }
    for (const GroundRule& rule : state.rules) rules_.push_back({rule.left, rule.right});
    std::ranges::stable_sort(sums, {}, [&](Id literal) { return terms_[literal].size; });
    for (const Id literal : sums) {
      const Id atom = normaliser_.evaluate(literal);
      if (atom == Id::False) contradicted.push_back(literal);
      if (terms_[atom].shape != Shape::Same) continue;
      normaliser_.assume(atom, {Id::True, normaliser_.log.assume(atom)});
      rules_.push_back({atom, Id::True});
    }
    const auto is_false = [&](Id formula) { return normaliser_.evaluate(formula) == Id::False; };
    if (const auto plainest = std::ranges::find_if(contradicted, is_false); plainest != contradicted.end()) {
      premises_.push_back(*plainest);
      return;
    }
    premises_ = contradicted;
    for (const Fact& fact : state.facts) add_unique(premises_, fact.origin);
    for (const Expr& premise : leaf.premises) add_unique(premises_, intern(premise));
  }

  // None if CafeOBJ can reduce the block as it is.
  Id atom_to_split() {
    Id claim = goal_;
    for (std::size_t i = premises_.size(); i-- > 0;) claim = terms_.implies(premises_[i], claim);
    return atom_in_the_way(normaliser_, claim);
  }

  // Nothing if it takes more than rewriting and Z3, unless it `is_last_resort`.
  std::optional<ScoreBlock> block(const Case& path, bool by_arithmetic, bool is_last_resort) {
    Replacements free_steps;
    normaliser_.free_steps = &free_steps;
    normaliser_.forget();
    const Id residue = normaliser_.evaluate(terms_.implies(terms_.make(Shape::And, premises_), goal_));
    normaliser_.free_steps = nullptr;
    ScoreBlock block{path, to_case(terms_, with_commutative_calls_named()), to_case(terms_, free_steps), {}, {}};
    for (const Id premise : premises_) block.premises.push_back(terms_.to_expr(premise));
    if (residue == Id::True || (is_last_resort && !by_arithmetic)) return block;
    std::vector<Id> formulas;
    for (const Replacement& rule : rules_) formulas.push_back(terms_.same(rule.from, rule.to));
    formulas.push_back(terms_.negate(residue));
    const std::vector<std::size_t> core = prover_.bench().kernel.arithmetic().contradiction(formulas);
    if (core.empty() && !is_last_resort) return std::nullopt;
    Ids needed;
    for (std::size_t i = 0; i < rules_.size(); ++i) {
      if (core.empty() || contains(core, i)) needed.push_back(formulas[i]);
    }
    block.by_arithmetic =
        terms_.to_expr(needed.empty() ? residue : terms_.implies(terms_.make(Shape::And, needed), residue));
    return block;
  }

 private:
  Id intern(const Expr& expr) { return terms_.intern(expr, Shape::Unknown); }

  // CafeOBJ 1.6 crashes when it matches a commutative pattern, such as `sd(n, 1)`, against a number.
  Replacements with_commutative_calls_named() {
    const auto is_commutative = [&](Id term) {
      const Node& node = terms_[term];
      return node.shape == Shape::Application && terms_.is_comm(node.symbol) && !terms_.is_assoc(node.symbol) &&
             prover_.values().is_integer(node.sort);
    };
    std::vector<Id> calls;
    std::vector<Id> mentioned(premises_.begin(), premises_.end());
    mentioned.push_back(goal_);
    for (const Replacement& rule : rules_) {
      for (const Id arg : terms_[rule.from].args) terms_.collect(arg, is_commutative, calls);
      mentioned.insert(mentioned.end(), {rule.from, rule.to});
    }
    prover_.names().restart(mentioned);
    Replacements names;
    Replacements equations;
    const auto named_inside = [&](Id term) {
      Ids args = terms_[term].args;
      for (Id& arg : args) arg = terms_.replace(arg, names);
      return terms_.with_args(term, std::move(args));
    };
    for (const Id call : calls) {
      equations.push_back({named_inside(call), prover_.names().fresh(terms_[call].sort)});
      names.push_back({call, equations.back().to});
    }
    for (const Replacement& rule : rules_) equations.push_back({named_inside(rule.from), rule.to});
    return equations;
  }

  Prover& prover_;
  TermPool& terms_;
  Normaliser normaliser_;
  Id goal_;
  Replacements rules_;
  Ids premises_;
};

// One block, or several if CafeOBJ would not get through that.
void add_blocks(Prover& prover, const Case& path, const CaseTree& tree, const Expr& goal, unsigned splits,
                std::vector<ScoreBlock>& blocks) {
  Leaf leaf(prover, path, tree, goal, false);
  if (const Id atom = splits > 0 ? leaf.atom_to_split() : Id::None; atom != Id::None) {
    for (const Id literal : {atom, prover.terms().negate(atom)}) {
      Case narrower = path;
      narrower.push_back(to_assumption(prover.values(), literal));
      add_blocks(prover, narrower, tree, goal, splits - 1, blocks);
    }
    return;
  }
  std::optional<ScoreBlock> block;
  if (std::ranges::any_of(path, [&](const Assumption& each) { return is_about_sum(prover.terms().signature(), each); }))
    block = Leaf(prover, path, tree, goal, true).block(path, tree.by_arithmetic, false);
  blocks.push_back(block ? std::move(*block) : leaf.block(path, tree.by_arithmetic, true).value());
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

bool has_arithmetic(const Signature& signature, const CaseTree& tree) {
  return tree.by_arithmetic || is_about_sum(signature, tree.assumption) ||
         std::ranges::any_of(tree.branches, [&](const CaseTree& branch) { return has_arithmetic(signature, branch); });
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
  // In one module, an axiom on a named constant would be read as an exception to the definitions after it.
  const auto is_about_constant = [&](const Axiom* axiom) {
    return std::ranges::any_of(reading.equations().axioms(), [&](const Equation* read) {
      const Node& lhs = reading.terms()[read->lhs];
      return read->written == axiom && read->standing == Standing::Hypothesis && lhs.shape == Shape::Application &&
             !reading.equations().definitions(lhs.symbol).empty() &&
             std::ranges::all_of(axiom->lhs.args(), [](const Expr& arg) { return arg.args().empty(); });
    });
  };
  std::vector<Axiom> equations;
  std::vector<Axiom> last;
  const std::vector<const Module*>& parts = reading.module()->closure();
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    for (const auto& axiom : (*part)->own_axioms()) {
      if (!is_library(*part) && axiom->executable && !axiom->is_transition() && !is_premise(axiom.get()))
        (is_about_constant(axiom.get()) ? last : equations).push_back(*axiom);
    }
  }
  equations.insert(equations.end(), last.begin(), last.end());
  std::stable_partition(equations.begin(), equations.end(), [](const Axiom& axiom) { return !axiom.otherwise; });
  for (Axiom& equation : equations) equation.otherwise = false;
  // Z3 closes a case without deciding its equalities, and `==` would then take them for false.
  const auto is_by_z3 = [&](const std::vector<ProvedStep>& steps) {
    return std::ranges::any_of(
        steps, [&](const ProvedStep& step) { return has_arithmetic(reading.terms().signature(), step.cases); });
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
