#include "prove/graph_argument.h"

#include <cassert>

#include "solve/case_state.h"
#include "solve/prover.h"

namespace doppio {
namespace {

constexpr Effort kBrief{.cases = 200, .induction = false, .counter_model = false};

bool depends_on_conditions(const Answer& answer) {
  if (answer.proved()) return !answer.theorem->provisos().empty();
  return std::ranges::any_of(answer.reasons,
                             [](const Reason& given) { return std::holds_alternative<ConditionStatus>(given); });
}

// `TermPool::to_expr` gathers the negations of a disjunction in front of `implies`, which reads back as another term.
Expr written_down(logic::TermPool& terms, const temporal::Logic& connectives, logic::Id term) {
  using logic::Id;
  const auto is_negation = [&](Id part) { return terms[part].shape == logic::Shape::Not; };
  const auto is_reworded = [&](Id part) {
    return terms[part].shape == logic::Shape::Or &&
           std::any_of(terms[part].args.begin() + 1, terms[part].args.end(), is_negation);
  };
  std::vector<Id> disjunctions;
  terms.collect(term, is_reworded, disjunctions);
  if (disjunctions.empty()) return terms.to_expr(term);
  Exprs parts;
  for (const Id arg : logic::Ids(terms[term].args)) parts.push_back(written_down(terms, connectives, arg));
  if (terms[term].shape == logic::Shape::Or) return connectives.any(parts);
  if (terms[term].shape == logic::Shape::And) return connectives.all(parts);
  const Expr whole = terms.to_expr(term);
  return whole.args().size() == parts.size() ? whole.with_args(std::move(parts)) : whole;
}

}  // namespace

// The same question as a refutation of hypotheses. The kernel takes a goal and its assumptions for terms that are run,
// and wants their calls defined. No run evaluates a question of a graph argument, which has roots of its own.
Question GraphArgument::unevaluated(Question question) const {
  question.assumptions.push_back(logic_.negated(question.goal));
  for (const Expr& assumption : question.assumptions) question.hypotheses.push_back({{}, assumption, {}});
  return {logic_.truth(false), {}, std::move(question.hypotheses)};
}

Answer GraphArgument::ask(const Question& question, Effort effort) {
  // Induction and counter-models work on the question as it is written.
  const bool is_plain = !effort.induction && !effort.counter_model;
  Answer answer = solver_.ask(is_plain ? unevaluated(question) : question, effort);
  if (!is_plain && depends_on_conditions(answer)) {
    effort.counter_model = false;
    if (Answer again = solver_.ask(unevaluated(question), effort); again.proved()) answer = std::move(again);
  }
  std::erase(answer.used, std::string());
  if (answer.proved()) assume(answer.theorem);
  return answer;
}

// The steps of the rewriting are the certificate. A search for another proof could well fail.
Expr GraphArgument::simplify(const Expr& term) {
  using namespace solve;
  if (const auto known = simplified_.find(term); known != simplified_.end()) return known->second;
  Prover& prover = solver_.prover();
  TermPool& terms = prover.terms();
  Normaliser normaliser(prover, Normaliser::Mode::Symbolic);
  ProofLog& log = normaliser.log;
  CaseState state;
  for (const Id fact : prover.facts()) state.decide(fact, log.assume(fact));
  const Id written = terms.intern(term, Shape::Unknown);
  Expr simple;
  Value normal;
  Value again;
  try {
    state.settle(normaliser);
    normal = normaliser.normalise(written);
    simple = written_down(terms, logic_, normal.term);
    // Written down, its connectives may be grouped in another way.
    const Id stated = terms.intern(simple, Shape::Unknown);
    again = stated == normal.term ? Value{stated} : normaliser.normalise(stated);
  } catch (const GiveUp&) {
    return simplified_[term] = term;
  }
  const Question is_equal{logic_.same(term, simple)};
  if (const Id stated = terms.intern(simple, Shape::Unknown); stated != written && again.term == normal.term) {
    const Id equality = terms.same(written, stated);
    const StepId holds = log.chain(normal.proof, log.restate(normal.term, stated, again.proof));
    const StepId refutation = log.chain(log.restate(Id::False, equality, log.assume(terms.negate(equality))),
                                        log.restate(equality, Id::True, holds));
    kernel::Kernel& kernel = prover.bench().kernel;
    equalities_.push_back(kernel.state(unevaluated(is_equal),
                                       prover.cut_known(kernel.check(log.certificate, refutation, Id::False)),
                                       kernel::Hypotheses::NeedModel));
  } else if (stated != written && !ask(is_equal, kBrief).proved()) {
    simple = term;
  }
  simplified_.emplace(term, simple);
  return simple;
}

void GraphArgument::assume(const TheoremPtr& theorem) {
  assert(theorem);
  premises_.push_back(theorem);
}

Conclusion GraphArgument::conclude(kernel::Statement statement, std::vector<logic::Root> roots) {
  solve::Bench& bench = solver_.bench();
  const auto settle = [&](const kernel::Draft& draft) {
    solve::SideConditions::Outcome outcome = bench.conditions.conclude(draft, [] { return std::vector<logic::Id>(); });
    assert(outcome.theorem || !outcome.refuted.empty());
    return Conclusion{std::move(outcome.theorem), std::move(outcome.refuted)};
  };
  for (; !equalities_.empty(); equalities_.pop_back()) {
    Conclusion equality = settle(equalities_.back());
    if (!equality.theorem) return equality;
    assume(equality.theorem);
  }
  return settle(bench.kernel.state_by_graph_argument(std::move(statement), premises_, std::move(roots)));
}

}  // namespace doppio
