#include "prove/citp/cimpa.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include "module/builder.h"
#include "prove/citp/induction.h"
#include "prove/citp/splits.h"
#include "support/budget.h"

namespace doppio::citp::cimpa {
namespace {

std::string head_of(const Expr& term) {
  if (term.is_literal()) return term.value();
  return term.is_application() ? term.op()->name.str() : term.name().str() + ":" + term.sort()->name.str();
}

std::strong_ordering compare_terms(const Expr& a, const Expr& b) {
  budget::poll();
  const auto key = [](const Expr& term) { return std::tuple(!term.args().empty(), head_of(term), term.args().size()); };
  if (const std::strong_ordering order = key(a) <=> key(b); std::is_neq(order)) return order;
  return std::lexicographical_compare_three_way(a.args().begin(), a.args().end(), b.args().begin(), b.args().end(),
                                                compare_terms);
}

// Those of the sort and of its subsorts.
Operators constructors_by_name(const Tools& tools, const Goal& goal, const Sort* sort) {
  Operators found = marked_constructors(tools, goal, sort);
  std::ranges::stable_sort(
      found, {}, [](const Operator* op) { return std::pair(op->builtin() != Builtin::True, op->name.view()); });
  return found;
}

Operators own_constructors(const Tools& tools, const Goal& goal, const Sort* sort) {
  Operators found = constructors_by_name(tools, goal, sort);
  std::erase_if(found, [&](const Operator* op) { return op->result != sort; });
  return found;
}

// Names the constants of one case. They say which kind of split made them, and in which goal: `P#CS1-2.Pid`.
class Namer {
 public:
  Namer(Goal& subgoal, std::string_view split) : subgoal_(subgoal), split_(split) {}

  // `P#Pid` for the first argument of a sort, then `P0#Pid`, `P1#Pid`, ...
  Expr argument(const Operator& op, std::size_t place, std::string_view part = "") {
    const Sort* sort = op.arguments[place];
    const auto earlier = std::ranges::count(std::span(op.arguments).first(place), sort);
    return constant(fmt::format("{}{}#", initial(sort), earlier == 0 ? "" : std::to_string(earlier - 1)), part, sort);
  }

  Expr applied(const Operator* op, std::string_view part = "") {
    Exprs args;
    while (args.size() < op->arity()) args.push_back(argument(*op, args.size(), part));
    return Expr::application(op, std::move(args));
  }

  // Earlier versions of CiMPA wrote the goal `1-2` as `12`, or not at all. Their scripts are still about.
  Expr constant(std::string_view prefix, std::string_view part, const Sort* sort) {
    const auto name = [&](std::string_view place) {
      return fmt::format("{}{}{}{}{}", prefix, split_, place, part, sort->name.view());
    };
    const Goal& parent = *subgoal_.parent;
    if (split_.empty() || !parent.parent) return subgoal_.introduce(name(""), sort);
    Expr made = subgoal_.introduce(name(parent.name + "."), sort);
    std::string digits = parent.name;
    std::erase(digits, '-');
    for (const Name older : {Name(name(digits)), Name(name(""))}) {
      if (subgoal_.module->signature().named(older).empty()) subgoal_.module->bind(older, made);
    }
    return made;
  }

  static std::string_view initial(const Sort* sort) {
    const std::string_view name = sort->name.view();
    const auto is_continuation = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
    return {name.begin(), std::find_if_not(name.begin() + 1, name.end(), is_continuation)};
  }

 private:
  Goal& subgoal_;
  std::string_view split_;
};

// One kind of element of a sequence: a constructor on new constants, or else any value of the sort.
struct Element {
  const Sort* sort;
  const Operator* op = nullptr;
  bool stands_for_constants = false;
};

std::vector<Element> elements_of(const Tools& tools, const Goal& goal, const Sort* sequence) {
  const SortOrder& sorts = goal.context()->signature().sorts();
  std::vector<const Sort*> lower;
  for (const Sort* sort : sorts.declared()) {
    if (sort != sequence && sorts.leq(sorts.id(sort), sorts.id(sequence))) lower.push_back(sort);
  }
  std::ranges::stable_sort(lower, {}, [](const Sort* sort) { return sort->name.view(); });
  std::vector<Element> elements;
  for (const Sort* sort : lower) {
    const Operators marked = own_constructors(tools, goal, sort);
    if (marked.empty()) elements.push_back({sort});
    const bool merges = std::ranges::count(marked, 0U, &Operator::arity) > 1;
    bool is_merged = false;
    for (const Operator* op : marked) {
      if (!merges || op->arity() > 0) {
        elements.push_back({sort, op});
      } else if (!std::exchange(is_merged, true)) {
        elements.push_back({sort, nullptr, true});
      }
    }
  }
  return elements;
}

Step split_sequence(const Tools& tools, Goal& goal, const Split& how, const Expr& subject, const Sort* sort) {
  Operators marked = own_constructors(tools, goal, sort);
  std::ranges::stable_sort(marked, {}, &Operator::arity);
  const std::vector<Element> elements = elements_of(tools, goal, sort);
  if (marked.size() != 2 || marked[0]->arity() != 0 || marked[1]->arity() != 2 || elements.empty() ||
      std::ranges::count(marked[1]->arguments, sort) != 2) {
    throw Error(span_of(how.term), fmt::format("the sort {} is not one of sequences", sort->name.view()),
                "it needs a subsort of elements and two constructors: a constant, and one that joins two sequences");
  }
  const bool at_front = how.kind == Split::Kind::ByFirstElement;
  Step step;
  add_value_case(step.add(goal, goal.sentences), subject, Expr::application(marked[0]));
  for (const Element& kind : elements) {
    Goal& subgoal = step.add(goal, goal.sentences);
    Namer names(subgoal, at_front ? "EVS" : "ESV");
    const Expr element = kind.op ? names.applied(kind.op, "Sub")
                         : kind.stands_for_constants
                             ? names.constant(fmt::format("{}0", Namer::initial(kind.sort)), "", kind.sort)
                             : names.constant("", "Sub", kind.sort);
    const Expr rest = names.argument(*marked[1], at_front ? 1 : 0);
    add_value_case(subgoal, subject,
                   Expr::application(marked[1], at_front ? Exprs{element, rest} : Exprs{rest, element}));
  }
  return step;
}

Expr with_numerals(const Signature& signature, const Expr& term) {
  if (!term || !term.is_application()) return term;
  budget::poll();
  Exprs args;
  for (const Expr& arg : term.args()) args.push_back(with_numerals(signature, arg));
  if (signature.symbol(signature.symbol_of(term)).builtin() == Builtin::Successor && args[0].is_literal() &&
      args[0].literal_kind() == LiteralKind::Integer && !args[0].value().starts_with('-'))
    return Expr::literal(LiteralKind::Integer, mpz_class(mpz_class(args[0].value()) + 1).get_str());
  return term.with_args(std::move(args));
}

}  // namespace

bool comes_before(const Axiom& a, const Axiom& b) {
  const std::strong_ordering order = compare_terms(a.lhs, b.lhs);
  return std::is_lt(std::is_eq(order) ? compare_terms(a.rhs, b.rhs) : order);
}

void take_on_trust(Goal& root, const Exprs& formulas) {
  Axioms facts;
  for (const Expr& formula : formulas) facts.push_back(equation(formula, logical(*root.module, Builtin::True), ""));
  std::ranges::stable_sort(facts, comes_before);
  for (std::size_t index = 0; index < facts.size(); ++index) {
    Axiom& fact = facts[index];
    const Caveat caveat{Caveat::Kind::Trusted, quoted(*root.module, fact) + ", which `:proven` assumes"};
    fact.labels = {Name(fmt::format("proven-goal{}", index)), Name(":nonexec")};
    if (index == 0) fact.labels.emplace_back("proven-goal");
    fact.executable = false;
    root.lemmas.push_back({.axiom = fact, .caveats = {caveat}});
  }
}

Step induct(const Tools& tools, Goal& goal) {
  if (goal.induction_variables.size() != 1)
    throw Error({}, "CiMPA's induction is on one variable", "write `:ind on (VARIABLE)` first");
  const Expr variable = goal.induction_variables[0];
  const Sort* sort = variable.sort();
  const auto has_it = [&](const Axiom& sentence) { return contains(sentence.variables(), variable); };
  if (std::ranges::none_of(goal.sentences, has_it))
    throw Error({}, fmt::format("goal {} has no variable {}", goal.name, quote(variable.name().view())));
  const Operators constructors = constructors_by_name(tools, goal, sort);
  require_constructors(constructors, variable);
  Step step{
      .kind = Step::Kind::Induction, .subgoals = {}, .trace = {}, .subjects = {variable}, .patterns = {}, .names = {}};
  for (const Operator* op : constructors) {
    Goal& subgoal = step.add(goal);
    Exprs args;
    for (const Sort* argument : op->arguments) {
      args.push_back(args.empty() && argument == sort
                         ? subgoal.introduce(variable.name().str() + "#" + sort->name.str(), sort)
                         : Namer(subgoal, "").argument(*op, args.size()));
    }
    Substitution first;
    for (const Expr& arg : args) {
      if (!has_sort(*subgoal.module, arg, sort)) continue;
      if (first.empty()) first = {{variable, arg}};
      for (const Axiom& sentence : goal.sentences) subgoal.assume(instance_of(sentence, {{variable, arg}}));
    }
    for (const Lemma& lemma : goal.lemmas) {
      if (!lemma.axiom.executable) subgoal.assume(instance_of(lemma.axiom, first));
    }
    const Expr value = Expr::application(op, std::move(args));
    for (std::size_t index = 0; index < goal.sentences.size(); ++index)
      subgoal.add_sentence(instance_of(goal.sentences[index], {{variable, value}}), {index});
    step.patterns.push_back({&subgoal, {value}});
  }
  return step;
}

Step split_term(const Tools& tools, Goal& goal, const Split& how) {
  const Expr written = read_subject(tools, goal, how.term);
  const Expr subject = with_numerals(goal.module->signature(), written);
  const SortId reduced = goal.module->signature().sort_of(Evaluator(tools, goal).normal(subject));
  const Signature& signature = goal.module->signature();
  const Sort* sort = signature.sorts().sort(signature.sorts().is_error(reduced) ? signature.sort_of(subject) : reduced);
  if (how.kind != Split::Kind::ByConstructors) {
    Step step = split_sequence(tools, goal, how, subject, sort);
    find_patterns(goal, step);
    return step;
  }
  const Operators constructors = constructors_by_name(tools, goal, sort);
  if (constructors.empty())
    throw Error(span_of(how.term), fmt::format("the sort {} has no constructors", sort->name.view()));
  Step step;
  for (const Operator* op : constructors) {
    Goal& subgoal = step.add(goal, goal.sentences);
    add_value_case(subgoal, subject, Namer(subgoal, "CS").applied(op));
  }
  find_patterns(goal, step);
  return step;
}

Axiom with_numerals(const Signature& signature, const Axiom& assumption) {
  return assumption.transformed([&](const Expr& part) { return with_numerals(signature, part); });
}

}  // namespace doppio::citp::cimpa
