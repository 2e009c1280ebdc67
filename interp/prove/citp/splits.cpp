#include "prove/citp/splits.h"

#include <fmt/format.h>

#include "module/builder.h"
#include "prove/citp/constructors.h"
#include "prove/citp/induction.h"
#include "prove/citp/solving.h"
#include "support/budget.h"

namespace doppio::citp {
namespace {

// What one subgoal assumes.
using Branch = Axioms;

// Whether `term` is a constant that may stand for any value of its sort.
bool is_unconstrained(const Tools& tools, const Goal& goal, const Expr& term) {
  return term.is_application() && term.args().empty() && term.op()->builtin() == Builtin::None &&
         !Constructors(tools, goal).generates(*term.op()) && !goal.constrains(*term.op());
}

bool is_plain_equation(const Axiom& axiom) { return !axiom.is_transition() && axiom.variables().empty(); }

const Sort* sort_of(const Goal& goal, const Expr& term) {
  const Signature& signature = goal.module->signature();
  return signature.sorts().sort(signature.sort_of(term));
}

// Whether the cases that read `subject = pattern` cover. A constant that occurs nowhere else stands for any value.
Coverage cover_by_patterns(const Tools& tools, const Goal& goal, const Expr& subject,
                           const std::vector<Branch>& cases) {
  const auto as_variable = [&](const Expr& part) {
    const bool fresh =
        is_unconstrained(tools, goal, part) && !mentions(subject, *part.op()) && !goal.states(*part.op());
    return fresh ? Expr::variable(part.op()->name, part.op()->result) : Expr();
  };
  Exprs patterns;
  for (const Branch& each : cases) {
    if (each.size() == 1 && is_plain_equation(each[0]) && !each[0].condition && each[0].lhs == subject)
      patterns.push_back(replace_subterms(each[0].rhs, as_variable));
  }
  Coverage coverage = Constructors(tools, goal).cover(sort_of(goal, subject), patterns);
  const bool exact = patterns.size() == cases.size() && is_unconstrained(tools, goal, subject);
  return exact || coverage.kind == Coverage::Kind::Complete ? coverage : Coverage();
}

Caveats judge_cover(const Tools& tools, const Goal& goal, const std::vector<Branch>& cases) {
  const Module& module = *goal.module;
  Exprs alternatives;
  Exprs subjects;
  std::vector<std::string> shown;
  for (const Branch& each : cases) {
    Exprs parts;
    std::vector<std::string> texts;
    for (const Axiom& axiom : each) {
      texts.push_back(quoted(module, axiom));
      if (!is_plain_equation(axiom)) continue;
      parts.push_back(formula_of(module, axiom));
      add_unique(subjects, axiom.lhs);
    }
    if (parts.size() == each.size()) alternatives.push_back(joined(module, Builtin::And, parts));
    shown.push_back(fmt::format("{}", fmt::join(texts, " with ")));
  }
  const Expr some_case = joined(module, Builtin::Or, alternatives);
  if (Evaluator(tools, goal).surely(some_case)) return {};
  for (const Expr& subject : subjects) {
    const Coverage coverage = cover_by_patterns(tools, goal, subject, cases);
    if (coverage.kind == Coverage::Kind::Complete) return coverage.caveats;
    if (coverage.kind == Coverage::Kind::Incomplete) {
      return {{Caveat::Kind::Fault,
               "the split has no case for " + quoted(module, equation(subject, coverage.missing, ""))}};
    }
  }
  if (alternatives.size() == cases.size()) {
    if (std::optional<Caveats> settled = settle(tools, goal, some_case, "no case of the split applies"))
      return *settled;
  }
  return {{Caveat::Kind::Trusted, fmt::format("one of these cases holds: {}", fmt::join(shown, ", "))}};
}

void add_cases(Step& step, Goal& goal, const Axioms& sentences, const std::vector<Branch>& cases) {
  for (const Branch& each : cases) {
    Goal& subgoal = step.add(goal, sentences);
    for (const Axiom& axiom : each) subgoal.assume(axiom);
  }
}

Step split_by_constructors(const Tools& tools, Goal& goal, TokenSpan tokens) {
  const Expr subject = Builder(*goal.module, tools.sink).parse_term(tokens);
  if (!subject.is_ground()) {
    throw Error(span_of(tokens), "a split needs a term without variables", "the tactic TC turns them into constants");
  }
  const Sort* sort = sort_of(goal, subject);
  const Constructors constructors(tools, goal);
  const Operators marked = constructors.marked(sort);
  if (marked.empty()) throw Error(span_of(tokens), fmt::format("the sort {} has no constructors", sort->name.view()));
  Step step;
  step.caveats = constructors.judge_marked(sort);
  // A term that equations speak of may never take the values that are left out.
  if (!is_unconstrained(tools, goal, subject) && has_kind(step.caveats, Caveat::Kind::Fault)) {
    step.caveats = {{Caveat::Kind::Trusted, fmt::format("the value of {} is made by an operator marked `constr`",
                                                        quote(Printer(*goal.module).term(subject)))}};
  }
  if (sort->proper) {
    step.caveats = {{Caveat::Kind::Trusted, quote(Printer(*goal.module).term(subject)) + " is not an error value"}};
  }
  for (const Operator* op : marked) {
    Goal& subgoal = step.add(goal, goal.sentences);
    const Expr value = Expr::application(op, introduce_arguments(subgoal, *op, "CTF", "-"));
    const bool equates = has_builtin_head(subject, Builtin::Equals) && is_true(value);
    subgoal.assume(equates ? equation(subject.arg(0), subject.arg(1), "CTF") : equation(subject, value, "CTF"));
  }
  return step;
}

Axiom negation(const Module& module, Axiom axiom) {
  if (!is_true(axiom.rhs) && !is_false(axiom.rhs)) axiom.lhs = logical(module, Builtin::Equals, {axiom.lhs, axiom.rhs});
  axiom.rhs = logical(module, is_false(axiom.rhs) ? Builtin::True : Builtin::False);
  return axiom;
}

bool guides_analysis(const Axiom& axiom) {
  return axiom.condition && std::ranges::any_of(axiom.labels, [](Name label) {
           return is_one_of(label.view().substr(0, 3), {"CA-", "ca-", "Ca-", "cA-"});
         });
}

class CaseFinder {
 public:
  CaseFinder(const Tools& tools, const Goal& goal) : tools_(tools), module_(*goal.module), evaluator(tools, goal) {
    for (const Axiom* axiom : module_.all_axioms()) {
      if (guides_analysis(*axiom)) guides_.push_back(axiom);
    }
  }

  // Whether `term` or a part of it has cases.
  bool visit(const Expr& term) {
    if (!term || !term.is_application() || guides_.empty()) return false;
    budget::poll();
    bool inner = false;
    for (const Expr& arg : term.args()) inner |= visit(arg);
    if (inner || contains(terms_, term)) return true;
    if (!term.is_ground()) return false;
    Exprs conditions;
    for (const Axiom* guide : guides_) {
      tools_.engine.match(module_, guide->lhs, term, [&](const Substitution& substitution) {
        if (const Expr condition = substitute(guide->condition, substitution); condition.is_ground())
          add_unique(conditions, condition);
        return false;
      });
    }
    if (conditions.empty()) return false;
    terms_.push_back(term);
    std::vector<Branch>& cases = alternatives.emplace_back();
    for (const Expr& condition : conditions) cases.push_back(evaluator.assumptions_of(condition, "CA"));
    return true;
  }

 private:
  const Tools& tools_;
  const Module& module_;
  std::vector<const Axiom*> guides_;
  Exprs terms_;

 public:
  Evaluator evaluator;
  std::vector<std::vector<Branch>> alternatives;  // For each term, in the order of the equations.
};

// Scripts rely on CafeOBJ's numbering: the second case, then the others from the last to the first.
std::vector<Branch> in_reference_order(std::vector<Branch> cases) {
  std::ranges::reverse(cases);
  if (cases.size() > 2) std::rotate(cases.begin(), cases.end() - 2, cases.end() - 1);
  return cases;
}

std::vector<Branch> combine(const std::vector<std::vector<Branch>>& alternatives) {
  if (alternatives.empty()) return {{}};
  if (alternatives.size() == 1) return in_reference_order(alternatives[0]);
  std::vector<Branch> combined = alternatives[0];
  for (const std::vector<Branch>& next : std::span(alternatives).subspan(1)) {
    std::vector<Branch> earlier = std::exchange(combined, {});
    for (const Branch& outer : in_reference_order(next)) {
      if (combined.size() == earlier.size()) std::ranges::reverse(earlier);
      for (const Branch& inner : earlier) {
        budget::poll();
        Branch& both = combined.emplace_back(outer);
        both.insert(both.end(), inner.begin(), inner.end());
      }
    }
  }
  return combined;
}

}  // namespace

Step split(const Tools& tools, Goal& goal, const Split& how) {
  if (how.kind == Split::Kind::ByConstructors) return split_by_constructors(tools, goal, how.term);
  const bool by_truth = how.kind == Split::Kind::ByTruth;
  std::vector<Branch> cases;
  for (const AxiomDecl& decl : how.cases) {
    Axiom axiom = Builder(*goal.module, tools.sink).parse_axiom(decl);
    axiom.labels.emplace_back(by_truth ? "CTF" : "CSP");
    cases.push_back({axiom});
  }
  Step step;
  if (by_truth) {
    const Axiom affirmed = cases[0][0];
    // That a transition is impossible cannot be written as an axiom, so its second case assumes nothing.
    cases.push_back(affirmed.is_transition() ? Branch{} : Branch{negation(*goal.module, affirmed)});
  }
  if (!by_truth || !cases[0][0].variables().empty()) step.caveats = judge_cover(tools, goal, cases);
  add_cases(step, goal, goal.sentences, cases);
  return step;
}

Step analyse_cases(const Tools& tools, Goal& goal) {
  Step step;
  for (const Axiom& sentence : goal.sentences) {
    CaseFinder finder(tools, goal);
    for (const Expr& part : {sentence.lhs, sentence.rhs, sentence.condition}) finder.visit(part);
    if (finder.alternatives.empty() && goal.sentences.size() == 1) break;
    for (const std::vector<Branch>& cases : finder.alternatives) append(step.caveats, judge_cover(tools, goal, cases));
    append(step.caveats, finder.evaluator.doubts);
    add_cases(step, goal, {sentence}, combine(finder.alternatives));
  }
  return step;
}

}  // namespace doppio::citp
