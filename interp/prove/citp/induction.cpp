#include "prove/citp/induction.h"

#include <fmt/core.h>

#include "prove/citp/constructors.h"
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

void add_sentences(Goal& subgoal, const Substitution& substitution, std::string_view label) {
  for (const Axiom& sentence : subgoal.parent->sentences) {
    subgoal.sentences.emplace_back(instance_of(sentence, substitution)).labels = {Name(label)};
  }
}

void add_hypotheses(Goal& subgoal, const Substitution& substitution) {
  for (const Axiom& sentence : subgoal.parent->sentences)
    subgoal.assume(with_label(executable(instance_of(sentence, substitution)), "SI"));
}

void add_step_case(Goal& subgoal, const Exprs& variables, const Operators& constructors) {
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
  add_sentences(subgoal, pair_up(variables, values), "STEP");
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

Caveats judge_scheme_cover(const Tools& tools, const Goal& goal, const Sort* sort, const Exprs& patterns) {
  const Coverage coverage = Constructors(tools, goal).cover(sort, patterns);
  if (coverage.kind == Coverage::Kind::Complete) return coverage.caveats;
  if (coverage.kind == Coverage::Kind::Unknown)
    return {{Caveat::Kind::Trusted, "the patterns of the induction cover " + sort->name.str()}};
  return {
      {Caveat::Kind::Fault, "the induction has no case for " + quote(Printer(*goal.module).term(coverage.missing))}};
}

Caveats judge_descent(const Goal& goal, const Expr& hypothesis, const Expr& step) {
  if (hypothesis != step && occurs_in(hypothesis, step)) return {};
  const Printer printer(*goal.module);
  const bool circular = occurs_in(step, hypothesis);
  return {{circular ? Caveat::Kind::Fault : Caveat::Kind::Trusted,
           fmt::format("the hypothesis {} is {}smaller than the step {}", quote(printer.term(hypothesis)),
                       circular ? "not " : "", quote(printer.term(step)))}};
}

// Whether the sort has a value that is not made from another of its values.
bool has_start(const Module& module, const Operators& constructors, const Sort* sort) {
  const SortOrder& sorts = module.signature().sorts();
  return std::ranges::any_of(constructors, [&](const Operator* op) {
    return std::ranges::none_of(op->arguments,
                                [&](const Sort* arg) { return sorts.leq(sorts.id(arg), sorts.id(sort)); });
  });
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
  const Constructors constructors(tools, goal);
  std::vector<Operators> choices;
  for (const Expr& variable : variables) {
    const std::string_view sort = variable.sort()->name.view();
    if (choices.emplace_back(constructors.marked(variable.sort())).empty()) {
      throw Error({},
                  fmt::format("there can be no induction on {}, as the sort {} has no constructors",
                              quote(variable.name().view()), sort),
                  "give the operators that make its values the attribute `constr`");
    }
    append(step.caveats, constructors.judge_marked(variable.sort()));
    if (!has_start(*goal.context(), choices.back(), variable.sort()))
      step.caveats.push_back({Caveat::Kind::Fault, fmt::format("the induction over {} has no base case", sort)});
  }
  std::vector<Operators> cases = product(choices);
  const auto steps = std::stable_partition(cases.begin(), cases.end(), [](const Operators& each) {
    return std::ranges::all_of(each, [](const Operator* op) { return op->arity() == 0; });
  });
  for (auto base = cases.begin(); base != steps; ++base) {
    Exprs values;
    for (const Operator* op : *base) values.push_back(Expr::application(op));
    add_sentences(step.subgoals.empty() ? step.add(goal, {}) : *step.subgoals[0], pair_up(variables, values),
                  "INDUCTION-BASE");
  }
  for (auto each = steps; each != cases.end(); ++each) add_step_case(step.add(goal, {}), variables, *each);
  return step;
}

Step induct(const Tools& tools, Goal& goal, const Scheme& scheme) {
  const Exprs variables = find_variables(goal, scheme.variables);
  if (variables.size() != 1) throw Error(span_of(scheme.variables), "a scheme of induction is for one variable");
  const Expr& variable = variables[0];
  TermParser parser(*goal.module, variables);
  const Exprs bases = parse_patterns(goal, parser, scheme.bases, variable.sort());
  const Exprs hypotheses = parse_patterns(goal, parser, scheme.hypotheses, variable.sort());
  const Exprs steps = parse_patterns(goal, parser, scheme.steps, variable.sort());
  Step step;
  Goal& first = step.add(goal, {});
  Substitution base_constants;
  for (const Expr& base : bases)
    add_sentences(first, {{variable, fix_variables(first, base, base_constants)}}, "INDUCTION-BASE");
  for (const Expr& pattern : steps) {
    Goal& subgoal = step.add(goal, {});
    Substitution constants;
    add_sentences(subgoal, {{variable, fix_variables(subgoal, pattern, constants)}}, "STEP");
    for (const Expr& hypothesis : hypotheses.empty() ? variables_of(pattern) : hypotheses) {
      if (!has_sort(*goal.module, hypothesis, variable.sort())) continue;
      append(step.caveats, judge_descent(goal, hypothesis, pattern));
      add_hypotheses(subgoal, {{variable, fix_variables(subgoal, hypothesis, constants)}});
    }
  }
  for (const auto& subgoal : step.subgoals) subgoal->induction_variables = variables;
  Exprs patterns = bases;
  patterns.insert(patterns.end(), steps.begin(), steps.end());
  append(step.caveats, judge_scheme_cover(tools, goal, variable.sort(), patterns));
  return step;
}

}  // namespace doppio::citp
