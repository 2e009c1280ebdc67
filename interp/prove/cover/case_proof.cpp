#include "prove/cover/case_proof.h"

#include <cassert>

#include "solve/proof_log.h"
#include "solve/prover.h"

namespace doppio {
namespace {

using namespace solve;
using kernel::Judgement;
using Proof = std::optional<Judgement>;
using Depth = GapSearch::Depth;

constexpr Effort kEffortForCase{.cases = 300, .induction = false, .counter_model = false};

std::vector<ValuePattern> values_of(std::span<const CoveredPattern> patterns) {
  std::vector<ValuePattern> values;
  for (const CoveredPattern& covered : patterns) values.push_back(covered.pattern);
  return values;
}

// Each case is a pattern, for the search, and a formula, for the kernel: it is covered, or it breaks an assumption.
class CaseProver {
 public:
  CaseProver(Solver& solver, std::span<const CoveredPattern> patterns)
      : prover_(solver.bench(), {.uses_hypotheses = false}),
        kernel_(prover_.bench().kernel),
        terms_(prover_.terms()),
        generators_(prover_.reading()),
        search_(prover_.bench().engine, generators_, values_of(patterns)),
        patterns_(patterns) {}

  CaseProof run(const Expr& goal) {
    // The variables of the goal may be named like those that the search makes.
    Substitution names;
    Replacements back;
    for (const Expr& variable : goal.args()) {
      Expr name = generators_.new_variable(variable.sort());
      while (contains(goal.args(), name)) name = generators_.new_variable(variable.sort());
      names.push_back({variable, name});
      back.push_back({terms_.leaf(Shape::Variable, name), terms_.leaf(Shape::Unknown, variable)});
    }
    const Expr renamed = substitute(goal, names);
    if (const Proof proof = prove({renamed}, term(renamed), {}))
      result_.judgement = instance(generalised(*proof), back);
    return std::move(result_);
  }

 private:
  Id term(const Expr& expr) { return terms_.replace(terms_.intern(expr, Shape::Unknown), nonzero_); }
  const Signature& signature() { return terms_.signature(); }

  Judgement instance(const Judgement& general, const Replacements& values) {
    const Id formula = general.sequent().goal;
    const Id special = terms_.replace(formula, values);
    if (special == formula) return general;
    ProofLog log(true);
    const StepId holds = log.instance(log.assume(formula), values);
    const StepId fails = log.restate(Id::False, special, log.assume(terms_.negate(special)));
    return kernel_.cut(general, kernel_.check(log.certificate, log.chain(fails, holds), special));
  }

  // An induction without hypotheses is a split. Its conclusion has variables for the unknowns of `goal`.
  kernel::Induction split_of(Id goal, Id unknown) {
    const Id formula = terms_.reshape(goal, Shape::Unknown, Shape::Variable);
    kernel::Induction induction{formula, terms_.leaf(Shape::Variable, terms_[unknown].leaf), {}, {}, {}};
    for (const Replacement& pair : namesakes(formula)) induction.unknowns.push_back(pair.to);
    return induction;
  }

  Replacements namesakes(Id formula) {
    Replacements pairs;
    for (const Id variable : terms_.leaves(formula, Shape::Variable))
      pairs.push_back({variable, terms_.leaf(Shape::Unknown, terms_[variable].leaf)});
    return pairs;
  }

  Judgement generalised(const Judgement& proof) {
    const std::vector<Id> unknowns = terms_.leaves(proof.sequent().goal, Shape::Unknown);
    if (unknowns.empty()) return proof;
    kernel::Induction induction = split_of(proof.sequent().goal, unknowns[0]);
    induction.cases.push_back({{}, proof});
    return kernel_.induct(induction);
  }

  Proof from(const kernel::Judgements& lemmas, Id goal) {
    Sequent sequent{{}, goal};
    for (const Judgement& lemma : lemmas) sequent.hypotheses.push_back(lemma.sequent().goal);
    Proof proof = prover_.prove(sequent, kEffortForCase);
    for (const Judgement& lemma : lemmas) {
      if (proof) proof = kernel_.cut(lemma, *proof);
    }
    return proof;
  }

  Judgement assumed(const Hypothesis& hypothesis) {
    return kernel_.trivial(kernel::intern_hypothesis(terms_, hypothesis));
  }

  Proof prove(const ValuePattern& subject, Id goal, Depth depth) {
    const GapSearch::Advice advice = search_.examine(subject, depth);
    if (Proof proof = advice.pattern ? by_pattern(patterns_[*advice.pattern], advice.match, goal) : std::nullopt)
      return proof;
    if (const std::optional<Split>& split = advice.split) {
      const SortId sort = signature().sort_of(split->variable);
      if (split->other || prover_.vocabulary().is_builtin(sort))
        return by_comparison(subject, goal, *split, depth.after(*split));
      if (prover_.values().is_closed(sort)) return by_constructors(subject, goal, *split, depth.after(*split));
      result_.reasons.emplace_back(reason::OpenSort{terms_.sorts().sort(sort)});
    }
    // The equations may turn it into a case that is covered, or its assumptions contradict each other.
    kernel::Judgements all;
    for (const CoveredPattern& covered : patterns_) all.push_back(assumed(covered.exact));
    Proof proof = from(all, goal);
    if (!proof) result_.open = subject;
    return proof;
  }

  Proof by_pattern(const CoveredPattern& covered, const Substitution& match, Id goal) {
    const auto fits = [&](const Binding& binding) {
      return prover_.values().membership(term(binding.value), signature().sort_of(binding.variable)) == Id::True;
    };
    const Hypothesis& hypothesis = std::ranges::all_of(match, fits) ? covered.exact : covered.general;
    assert(hypothesis.bound.size() == covered.exact.bound.size());
    Replacements values;
    for (std::size_t i = 0; i < hypothesis.bound.size(); ++i)
      values.push_back(
          {terms_.leaf(Shape::Variable, hypothesis.bound[i]), term(substitute(covered.exact.bound[i], match))});
    return from({instance(assumed(hypothesis), values)}, goal);
  }

  // The variable has a certain value, or it has not.
  Proof by_comparison(const ValuePattern& subject, Id goal, const Split& split, Depth depth) {
    const Exprs cases = split.other ? Exprs{split.other} : generators_.cases(signature().sort_of(split.variable));
    if (cases.empty()) {
      result_.open = subject;
      return std::nullopt;
    }
    const Id unknown = term(split.variable);
    const Id is_equal = terms_.same(unknown, term(cases[0]));
    const auto with_value = [&](const Expr& value, Id assumption) -> Proof {
      const Proof special = prove(subject.instance(signature(), {{split.variable, value}}),
                                  terms_.replace(goal, {{unknown, term(value)}}), depth);
      return special ? from({*special}, terms_.implies(assumption, goal)) : std::nullopt;
    };
    const Proof if_equal = with_value(cases[0], is_equal);
    if (!if_equal) return std::nullopt;
    Proof otherwise;
    if (split.other) {
      ValuePattern apart = subject;
      apart.distinct.emplace_back(split.variable, split.other);
      otherwise = prove(apart, terms_.implies(terms_.negate(is_equal), goal), depth);
    } else if (cases[1].is_variable()) {
      nonzero_.push_back({terms_.leaf(Shape::Unknown, cases[1]), unknown});
      otherwise = prove(subject.instance(signature(), {{split.variable, cases[1]}}),
                        terms_.implies(terms_.negate(is_equal), goal), depth);
    } else {
      otherwise = with_value(cases[1], terms_.negate(is_equal));
    }
    return otherwise ? from({*if_equal, *otherwise}, goal) : std::nullopt;
  }

  Proof at(Id value, const ValuePattern& subject, Id goal, const Split& split, Depth depth) {
    return prove(subject.instance(signature(), {{split.variable, terms_.to_expr(value)}}),
                 terms_.replace(goal, {{term(split.variable), value}}), depth);
  }

  // `goal` with variables, from each case of `unknown`. That of a collection may assume it of the rest.
  Proof by_cases(Id goal, Id unknown, FunctionRef<Proof(Id)> prove_case, bool is_inductive = false) {
    kernel::Induction induction = split_of(goal, unknown);
    Ids parts;
    for (const Id pattern : prover_.values().cases(terms_[unknown].sort)) {
      const Id value = on_new_unknowns(pattern, parts);
      Proof proof = prove_case(value);
      if (!proof) return std::nullopt;
      induction.cases.push_back(
          {is_inductive && has_rest(value) ? Ids{terms_[value].args[1]} : Ids(), std::move(*proof)});
    }
    induction.expansions.push_back({unknown, std::move(parts)});
    return kernel_.induct(induction);
  }

  bool has_rest(Id value) { return prover_.values().is_built(value) && terms_.is_assoc(terms_[value].symbol); }

  Proof by_constructors(const ValuePattern& subject, Id goal, const Split& split, Depth depth) {
    const Id unknown = term(split.variable);
    const Ids& cases = prover_.values().cases(terms_[unknown].sort);
    const bool is_sequence =
        !cases.empty() && has_rest(cases.back()) && terms_[terms_[cases.back()].args[1]].sort == terms_[unknown].sort;
    const Proof general =
        split.end == Generators::End::Back && is_sequence
            ? by_last_element(subject, goal, split, depth, terms_[cases.back()].symbol)
            : by_cases(goal, unknown, [&](Id value) { return at(value, subject, goal, split, depth); });
    return general ? Proof(instance(*general, namesakes(general->sequent().goal))) : std::nullopt;
  }

  // The kernel takes a sequence apart at its front. By induction, what each last element keeps, any tail keeps.
  Proof by_last_element(const ValuePattern& subject, Id goal, const Split& split, Depth depth, SymbolId join) {
    const Id tail = term(split.variable);
    const Id front = terms_.leaf(Shape::Unknown, generators_.new_variable(split.variable.sort()));
    const Id keeps = terms_.implies(terms_.replace(goal, {{tail, front}}),
                                    terms_.replace(goal, {{tail, terms_.apply(join, {front, tail})}}));
    const Id lemma = terms_.reshape(keeps, Shape::Unknown, Shape::Variable);
    const auto variable = [&](Id unknown) { return terms_.leaf(Shape::Variable, terms_[unknown].leaf); };
    const auto applied = [&](const Judgement& general, Id start, Id rest) {
      Replacements values = namesakes(general.sequent().goal);
      for (Replacement& pair : values) pair.to = pair.to == front ? start : pair.to == tail ? rest : pair.to;
      return instance(general, values);
    };
    const auto keeps_case = [&](Id value) -> Proof {
      const Id wanted = terms_.replace(keeps, {{tail, value}});
      if (value == terms_.identity(join)) return from({}, wanted);
      const Id longer = terms_.apply(join, {front, has_rest(value) ? terms_[value].args[0] : value});
      const Proof step = at(longer, subject, goal, split, depth);
      if (!step || !has_rest(value)) return step ? from({*step}, wanted) : std::nullopt;
      const Id rest = terms_[value].args[1];
      return from({*step, applied(kernel_.trivial(terms_.replace(lemma, {{variable(tail), rest}})), longer, rest)},
                  wanted);
    };
    const Proof kept = by_cases(keeps, tail, keeps_case, true);
    if (!kept) return std::nullopt;
    return by_cases(goal, tail, [&](Id value) -> Proof {
      const Id first = has_rest(value) ? terms_[value].args[0] : value;
      Proof start = at(first, subject, goal, split, depth);
      if (!start || !has_rest(value)) return start;
      return from({*start, applied(*kept, first, terms_[value].args[1])}, terms_.replace(goal, {{tail, value}}));
    });
  }

  Id on_new_unknowns(Id pattern, Ids& parts) {
    Replacements names;
    for (const Id variable : terms_.leaves(pattern, Shape::Variable)) {
      parts.push_back(terms_.leaf(Shape::Unknown, generators_.new_variable(terms_[variable].leaf.sort())));
      names.push_back({variable, parts.back()});
    }
    return terms_.replace(pattern, names);
  }

  Prover prover_;
  kernel::Kernel& kernel_;
  TermPool& terms_;
  Generators generators_;
  GapSearch search_;
  std::span<const CoveredPattern> patterns_;
  Replacements nonzero_;  // The search gives a number that is not zero a new variable. The proof keeps its unknown.
  CaseProof result_;
};

}  // namespace

CaseProof prove_by_cases(Solver& solver, const Expr& goal, std::span<const CoveredPattern> patterns) {
  assert(std::ranges::all_of(goal.args(), &Expr::is_variable));
  return CaseProver(solver, patterns).run(goal);
}

}  // namespace doppio
