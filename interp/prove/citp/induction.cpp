#include "prove/citp/induction.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "syntax/term_parser.h"

namespace doppio::citp {
namespace {

Exprs sentence_variables(const Goal& goal) {
  Exprs all;
  for (const Axiom& sentence : goal.sentences) {
    for (const Expr& variable : sentence.variables()) add_unique(all, variable);
  }
  return all;
}

// Every way to take one item from each list; the first list varies slowest.
template <class T>
std::vector<std::vector<T>> product(const std::vector<std::vector<T>>& lists) {
  std::vector<std::vector<T>> tuples{{}};
  for (const std::vector<T>& list : lists) {
    for (const std::vector<T>& start : std::exchange(tuples, {})) {
      budget::poll();
      for (const T& item : list) tuples.emplace_back(start).push_back(item);
    }
  }
  return tuples;
}

Substitution pair_up(const Exprs& variables, const Exprs& values) {
  Substitution substitution;
  for (std::size_t i = 0; i < variables.size(); ++i) substitution.push_back({variables[i], values[i]});
  return substitution;
}

// The sentences of the parent, at one more case of the induction.
Pattern& add_case(Step& step, Goal& subgoal, const Exprs& values, std::string_view label) {
  const Axioms& sentences = subgoal.parent->sentences;
  const std::size_t variant = subgoal.sentences.size() / sentences.size();
  for (std::size_t index = 0; index < sentences.size(); ++index) {
    Axiom instance = instance_of(sentences[index], pair_up(step.subjects, values));
    instance.labels = {Name(label)};
    subgoal.add_sentence(std::move(instance), {index, variant});
  }
  return step.patterns.emplace_back(Pattern{&subgoal, values, variant});
}

void add_hypotheses(Goal& subgoal, const Substitution& substitution) {
  for (const Axiom& sentence : subgoal.parent->sentences)
    subgoal.assume(with_label(executable(instance_of(sentence, substitution)), "SI"));
}

void add_step_case(Step& step, Goal& subgoal, const Operators& constructors) {
  const Exprs& variables = step.subjects;
  Exprs values;
  std::vector<Exprs> at_most;  // For each variable: the parts of its value, then the value itself.
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Exprs args = introduce_arguments(subgoal, *constructors[i], variables[i].name().view(), "");
    std::ranges::copy_if(args, std::back_inserter(at_most.emplace_back()),
                         [&](const Expr& arg) { return has_sort(*subgoal.module, arg, variables[i].sort()); });
    at_most.back().push_back(values.emplace_back(Expr::application(constructors[i], args)));
  }
  for (const Exprs& smaller : product(at_most)) {
    if (smaller != values) add_hypotheses(subgoal, pair_up(variables, smaller));
  }
  add_case(step, subgoal, values, "STEP");
}

Exprs parse_patterns(const Goal& goal, TermParser& parser, const std::vector<Tokens>& written, const Sort* sort) {
  Exprs patterns;
  for (const Tokens& tokens : written) {
    const Expr& pattern = patterns.emplace_back(parser.parse(tokens, goal.module->signature().sorts().id(sort)));
    if (!has_sort(*goal.module, pattern, sort))
      throw Error(span_of(tokens), fmt::format("this pattern does not have the sort {}", sort->name.view()));
  }
  return patterns;
}

// Gives each variable of the pattern that has none yet a constant.
Expr fix_variables(Goal& subgoal, const Expr& pattern, Substitution& constants) {
  for (const Expr& variable : variables_of(substitute(pattern, constants))) {
    constants.push_back(
        {variable, subgoal.introduce(variable.name().str() + "#" + variable.sort()->name.str(), variable.sort())});
  }
  return substitute(pattern, constants);
}

}  // namespace

bool names_variable(const Module& module, const Token& token, const Expr& variable) {
  const std::string_view name = variable.name().view();
  return token.is(name) || (token.view().starts_with(std::string(name) + ":") &&
                            contains(module.find_sorts(token.view().substr(name.size() + 1)), variable.sort()));
}

Exprs find_variables(const Goal& goal, TokenSpan names) {
  const Exprs known = sentence_variables(goal);
  Exprs found;
  for (const Token& name : names) {
    const auto variable =
        std::ranges::find_if(known, [&](const Expr& each) { return names_variable(*goal.module, name, each); });
    if (variable == known.end())
      throw Error(name.span, fmt::format("goal {} has no variable {}", goal.name, quote(name.view())));
    add_unique(found, *variable);
  }
  return found;
}

Operators marked_constructors(const Tools& tools, const Goal& goal, const Sort* sort) {
  Operators found;
  const Signature& signature = goal.context()->signature();
  const SortOrder& sorts = signature.sorts();
  for (const Operator* op : signature.operators()) {
    const auto repeats = [&](const Operator* other) {
      return signature.symbol_of(op) == signature.symbol_of(other) && op->arguments == other->arguments;
    };
    if (op->attributes.constr && op->result != universal_sort() && sorts.leq(sorts.id(op->result), sorts.id(sort)) &&
        std::ranges::none_of(found, repeats))
      found.push_back(op);
  }
  const std::vector<Name>& order = tools.flags.constructor_order;
  std::ranges::stable_sort(found, {}, [&](const Operator* op) {
    return std::tuple(std::ranges::find(order, op->name) - order.begin(), op->arity(), op->builtin() == Builtin::False,
                      op->name.view());
  });
  return found;
}

void require_constructors(const Operators& constructors, const Expr& variable) {
  if (!constructors.empty()) return;
  throw Error({},
              fmt::format("there can be no induction on {}, as the sort {} has no constructors",
                          quote(variable.name().view()), variable.sort()->name.view()),
              "give the operators that make its values the attribute `constr`");
}

Exprs introduce_arguments(Goal& goal, const Operator& constructor, std::string_view stem, std::string_view separator) {
  Exprs constants;
  std::vector<const Sort*> seen;
  for (const Sort* sort : constructor.arguments) {
    seen.push_back(sort);
    const auto count = std::ranges::count(seen, sort);
    const std::string number = count > 1 ? fmt::format("{}{}", separator, count) : "";
    constants.push_back(goal.introduce(fmt::format("{}{}#{}", stem, number, sort->name.view()), sort));
  }
  return constants;
}

Step induct(const Tools& tools, Goal& goal) {
  const Exprs present = sentence_variables(goal);
  Exprs variables = goal.induction_variables;
  std::erase_if(variables, [&](const Expr& variable) { return !contains(present, variable); });
  Step step;
  if (variables.empty()) return step;
  step.kind = Step::Kind::Induction;
  step.subjects = variables;
  std::vector<Operators> choices;
  for (const Expr& variable : variables)
    require_constructors(choices.emplace_back(marked_constructors(tools, goal, variable.sort())), variable);
  std::vector<Operators> cases = product(choices);
  const auto steps = std::stable_partition(cases.begin(), cases.end(), [](const Operators& each) {
    return std::ranges::all_of(each, [](const Operator* op) { return op->arity() == 0; });
  });
  for (auto base = cases.begin(); base != steps; ++base) {
    Exprs values;
    for (const Operator* op : *base) values.push_back(Expr::application(op));
    add_case(step, step.subgoals.empty() ? step.add(goal) : *step.subgoals[0], values, "INDUCTION-BASE");
  }
  for (auto each = steps; each != cases.end(); ++each) add_step_case(step, step.add(goal), *each);
  return step;
}

Step induct(Goal& goal, const Scheme& scheme) {
  const Exprs variables = find_variables(goal, scheme.variables);
  if (variables.size() != 1) throw Error(span_of(scheme.variables), "a scheme of induction is for one variable");
  const Expr& variable = variables[0];
  TermParser parser(*goal.module, variables);
  const Exprs bases = parse_patterns(goal, parser, scheme.bases, variable.sort());
  const Exprs hypotheses = parse_patterns(goal, parser, scheme.hypotheses, variable.sort());
  const Exprs steps = parse_patterns(goal, parser, scheme.steps, variable.sort());
  Step step;
  step.kind = Step::Kind::Induction;
  step.subjects = variables;
  Goal& first = step.add(goal);
  Substitution base_constants;
  for (const Expr& base : bases) add_case(step, first, {fix_variables(first, base, base_constants)}, "INDUCTION-BASE");
  for (const Expr& pattern : steps) {
    Goal& subgoal = step.add(goal);
    Substitution constants;
    Exprs& assumed = add_case(step, subgoal, {fix_variables(subgoal, pattern, constants)}, "STEP").hypotheses;
    for (const Expr& hypothesis : hypotheses.empty() ? variables_of(pattern) : hypotheses) {
      if (has_sort(*goal.module, hypothesis, variable.sort()))
        add_hypotheses(subgoal, {{variable, assumed.emplace_back(fix_variables(subgoal, hypothesis, constants))}});
    }
  }
  for (const auto& subgoal : step.subgoals) subgoal->induction_variables = variables;
  return step;
}

}  // namespace doppio::citp
