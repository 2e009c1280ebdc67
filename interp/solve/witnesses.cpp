#include "solve/witnesses.h"

#include "solve/counter_model.h"
#include "solve/models.h"
#include "solve/ranks.h"

namespace doppio::solve {
namespace {

using Kind = SideCondition::Kind;
using Method = Condition::Method;

// The terms, and then what they come to, on values for which the hypotheses hold and the goal does not.
std::optional<ConditionWitness> witness_against(Prover& prover, const Sequent& sequent, Id term, Id result, Id other,
                                                FunctionRef<bool(Normaliser&, Id, const Replacements&)> is_real) {
  TermPool& terms = prover.terms();
  Problem problem{sequent.goal};
  for (const Id hypothesis : sequent.hypotheses) problem.premises.push_back({{}, hypothesis});
  std::vector<Id> mentioned(sequent.hypotheses.begin(), sequent.hypotheses.end());
  mentioned.insert(mentioned.end(), {sequent.goal, term});
  prover.names().restart(mentioned);
  std::vector<Id> unknowns =
      terms.leaves(terms.make(Shape::Or, Ids(mentioned.begin(), mentioned.end())), Shape::Unknown);
  // A state is known by its observations, so it is tried as an element before it is built.
  for (const bool as_elements : {false, true}) {
    Replacements values;
    for (const Id unknown : unknowns) {
      const SortId sort = terms[unknown].sort;
      if (as_elements && prover.values().is_open(sort) && prover.values().is_recursive(sort))
        values.push_back({unknown, prover.names().element(sort, values.size())});
    }
    if (as_elements && values.empty()) break;
    Problem instance{terms.replace(problem.goal, values), {}, problem.premises};
    for (Premise& premise : instance.premises) premise.formula = terms.replace(premise.formula, values);
    Ids wanted;
    for (const Id unknown : unknowns) wanted.push_back(terms.replace(unknown, values));
    Normaliser concrete(prover, Normaliser::Mode::Concrete);
    const std::optional<Model> model = find_counter_model(concrete, instance, {}, wanted, limits::kStepsForWitness);
    if (!model) continue;
    values.clear();
    for (std::size_t i = 0; i < unknowns.size(); ++i) values.push_back({unknowns[i], model->values[i]});
    for (const Replacement& call : model->interpretation) concrete.assume(call.from, {call.to});
    if (!is_real(concrete, terms.replace(term, values), model->interpretation)) continue;
    const auto value_of = [&](Id part) {
      return part == Id::None ? Expr() : terms.to_expr(concrete.evaluate(terms.replace(part, values)));
    };
    return ConditionWitness{terms.to_expr(terms.replace(term, values)), value_of(result), value_of(other),
                            to_case(terms, model->interpretation)};
  }
  return std::nullopt;
}

// A gap may be larger than what is left undefined.
constexpr auto is_stuck = [](Normaliser& concrete, Id call, const Replacements&) {
  return !concrete.is_value(concrete.evaluate(call));
};

// So that a search does not stop at a set that has an element twice, and is no value.
void add_distinct_elements(const Values& values, Id term, Ids& hypotheses) {
  TermPool& terms = values.terms();
  if (!values.is_reducible(term) || !terms.head(term).attributes.idem) return;
  const Ids& elements = terms[term].args;
  const auto is_single = [&](Id element) { return !values.is_splice(terms[term].symbol, element); };
  for (std::size_t i = 0; i < elements.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (is_single(elements[i]) && is_single(elements[j]))
        hypotheses.push_back(terms.negate(terms.same(elements[i], elements[j])));
    }
  }
}

bool breaks_sort(Normaliser& concrete, const Condition& condition, Id call) {
  const TermPool& terms = concrete.terms();
  // With several declarations, the one that is broken may be a lower one than the subject names.
  const SortId given = terms[concrete.evaluate(call)].sort;
  return !terms.sorts().leq(given, terms.sorts().id(condition.subject.sort)) ||
         !terms.sorts().leq(given, terms[call].sort);
}

}  // namespace

std::optional<ConditionWitness> find_witness(Bench& bench, const Condition& condition) {
  Prover prover(bench, {.consequences_before = 0});
  TermPool& terms = prover.terms();
  const auto is_real = [&](Normaliser& concrete, Id call, const Replacements& choices) {
    if (condition.subject.kind == Kind::Sorts) {
      const std::vector<Id> elements = terms.leaves(call, Shape::Element);
      const auto is_state = [&](Id element) { return terms[element].sort == bench.conditions.states; };
      return std::ranges::none_of(elements, is_state) && breaks_sort(concrete, condition, call);
    }
    if (!condition.overlap) return true;
    // The equations of a loose operator narrow down what a model may choose for its other calls.
    const auto is_own = [&](const Replacement& choice) { return terms.has_head(choice.from, condition.symbol); };
    if (!choices.empty() && std::ranges::all_of(choices, is_own) && prover.vocabulary().is_loose(condition.symbol))
      return false;
    // What becomes of arguments that are no values is the matter of the overlap with their own equations.
    const auto is_normal = [&](Id arg) { return !prover.values().is_built(arg) || concrete.evaluate(arg) == arg; };
    return condition.overlap->kind != Overlap::Kind::Self || terms.is_assoc(condition.symbol) ||
           std::ranges::all_of(terms[call].args, is_normal);
  };
  const Kind kind = condition.subject.kind;
  switch (condition.method) {
    case Method::Holds:
    case Method::Runs: return std::nullopt;
    case Method::Fails: return ConditionWitness{};
    case Method::Ranking: return find_endless_call(prover, *condition.recursion);
    case Method::Model: return find_contradiction(bench, condition.group);
    case Method::Overlap:
      for (const CriticalPair& pair : condition.overlap->pairs) {
        Sequent agrees{{pair.condition}, terms.same(pair.left, pair.right)};
        for (const Id arg : condition.overlap->kind == Overlap::Kind::Self ? terms[pair.peak].args : Ids())
          add_distinct_elements(prover.values(), arg, agrees.hypotheses);
        if (std::optional<ConditionWitness> found =
                witness_against(prover, agrees, pair.peak, pair.left, pair.right, is_real))
          return found;
      }
      return std::nullopt;
    case Method::Obligations: break;
  }
  // A call in an equation may be undefined for arguments that the claim never gives that equation.
  if ((kind == Kind::Definedness || kind == Kind::Decision) && !condition.is_in_claim) return std::nullopt;
  for (std::size_t i = 0; i < condition.obligations.size(); ++i) {
    const Id call = condition.calls[i];
    const Id other = kind != Kind::Consequence ? Id::None
                     : condition.group[0]->standing == Standing::Comparison
                         ? Id::True
                         : terms.reshape(condition.group[0]->rhs, Shape::Variable, Shape::Unknown);
    const bool is_about_gaps = kind == Kind::Totality || kind == Kind::Definedness;
    std::optional<ConditionWitness> found =
        is_about_gaps ? witness_against(prover, condition.obligations[i], call, Id::None, Id::None, is_stuck)
                      : witness_against(prover, condition.obligations[i], call, call, other, is_real);
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<ConditionWitness> witness_at(Bench& bench, const Condition& condition, Id call) {
  Prover prover(bench, {.consequences_before = 0});
  Normaliser concrete(prover, Normaliser::Mode::Concrete);
  TermPool& terms = prover.terms();
  if (terms[call].symbol != condition.symbol) return std::nullopt;
  if (condition.subject.kind == Kind::Definedness)
    return concrete.evaluate(call) == call ? std::optional(ConditionWitness{terms.to_expr(call)}) : std::nullopt;
  if (condition.method != Method::Runs || condition.subject.kind == Kind::Order) return std::nullopt;
  const Condition& whole = bench.reading.conditions()[*condition.implied_by];
  if (!whole.overlap) {
    if (!breaks_sort(concrete, whole, call)) return std::nullopt;
    return ConditionWitness{terms.to_expr(call), terms.to_expr(concrete.evaluate(call))};
  }
  const Equation& equation = *whole.overlap->equation;
  Ids results;
  Matcher matcher(prover.values(), Matcher::Reach::Written);
  matcher.match_call(equation.lhs, call, [&] {
    if (concrete.evaluate(terms.replace(equation.condition, matcher.bindings())) == Id::True)
      add_unique(results, concrete.evaluate(matcher.instance(equation.rhs)));
    return results.size() == 2;
  });
  if (results.size() < 2) return std::nullopt;
  return ConditionWitness{terms.to_expr(call), terms.to_expr(results[0]), terms.to_expr(results[1])};
}

}  // namespace doppio::solve
