#include "prove/citp/splits.h"

#include <fmt/format.h>

#include "module/builder.h"
#include "prove/citp/cimpa.h"
#include "prove/citp/induction.h"
#include "support/budget.h"

namespace doppio::citp {
namespace {

// What one subgoal assumes.
using Branch = Axioms;

void add_premises(Goal& subgoal, const Branch& branch) {
  subgoal.premises = branch;
  for (const Axiom& axiom : branch) subgoal.assume(axiom);
}

Step split_by_constructors(const Tools& tools, Goal& goal, TokenSpan tokens) {
  const Expr subject = read_subject(tools, goal, tokens);
  const Signature& signature = goal.module->signature();
  const Sort* sort = signature.sorts().sort(signature.sort_of(subject));
  const Operators marked = marked_constructors(tools, goal, sort);
  if (marked.empty()) throw Error(span_of(tokens), fmt::format("the sort {} has no constructors", sort->name.view()));
  Step step;
  for (const Operator* op : marked) {
    Goal& subgoal = step.add(goal, goal.sentences);
    add_value_case(subgoal, subject, Expr::application(op, introduce_arguments(subgoal, *op, "CTF", "-")));
  }
  find_patterns(goal, step);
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

Expr read_subject(const Tools& tools, const Goal& goal, TokenSpan tokens) {
  Expr subject = Builder(*goal.module, tools.sink).parse_term(tokens);
  // CiMPA takes it, though the cases then do not cover. The kernel has to do without that step.
  if (!subject.is_ground() && !tools.flags.is_cimpa) {
    throw Error(span_of(tokens), "a split needs a term without variables", "the tactic TC turns them into constants");
  }
  return subject;
}

void add_value_case(Goal& subgoal, const Expr& subject, const Expr& value) {
  const bool equates = has_builtin_head(subject, Builtin::Equals) && is_true(value);
  subgoal.premises = {equation(subject, value, "CTF")};
  subgoal.assume(equates ? equation(subject.arg(0), subject.arg(1), "CTF") : subgoal.premises[0]);
}

void find_patterns(const Goal& goal, Step& step) {
  const Axiom& first = step.subgoals[0]->premises[0];
  const auto gives_value = [&](const auto& subgoal) {
    const Axiom& premise = subgoal->premises[0];
    return is_plain_equation(premise) && !premise.condition && premise.lhs == first.lhs;
  };
  const bool has_subject = std::ranges::all_of(step.subgoals, gives_value);
  if (has_subject) step.subjects = {first.lhs};
  for (const auto& subgoal : step.subgoals) {
    const Axiom& premise = subgoal->premises[0];
    if (has_subject) step.patterns.push_back({subgoal.get(), {premise.rhs}});
    any_subterm(premise.rhs, [&](const Expr& part) {
      if (part.is_application() && part.args().empty() && !contains(subgoal->constants, part) &&
          !mentions(premise.lhs, *part.op()) && is_new_name(goal, *part.op()))
        add_unique(step.names, part);
      return false;
    });
  }
}

Step split(const Tools& tools, Goal& goal, const Split& how) {
  if (!how.term.empty() && (tools.flags.is_cimpa || how.kind != Split::Kind::ByConstructors))
    return cimpa::split_term(tools, goal, how);
  if (how.kind == Split::Kind::ByConstructors) return split_by_constructors(tools, goal, how.term);
  const bool by_truth = how.kind == Split::Kind::ByTruth;
  std::vector<Branch> cases;
  for (const AxiomDecl& decl : how.cases) {
    Axiom axiom = Builder(*goal.module, tools.sink).parse_axiom(decl);
    if (tools.flags.is_cimpa) axiom = cimpa::with_numerals(goal.module->signature(), axiom);
    axiom.labels.emplace_back(by_truth ? "CTF" : "CSP");
    cases.push_back({axiom});
  }
  Step step;
  if (by_truth) {
    const Axiom affirmed = cases[0][0];
    // That a transition is impossible cannot be written as an axiom, so its second case assumes nothing.
    cases.push_back(affirmed.is_transition() ? Branch{} : Branch{negation(*goal.module, affirmed)});
  }
  for (const Branch& each : cases) add_premises(step.add(goal, goal.sentences), each);
  if (!by_truth && !cases.empty()) find_patterns(goal, step);
  return step;
}

Step analyse_cases(const Tools& tools, Goal& goal) {
  Step step;
  for (std::size_t index = 0; index < goal.sentences.size(); ++index) {
    const Axiom& sentence = goal.sentences[index];
    CaseFinder finder(tools, goal);
    for (const Expr& part : {sentence.lhs, sentence.rhs, sentence.condition}) finder.visit(part);
    if (finder.alternatives.empty() && goal.sentences.size() == 1) break;
    step.trace.add(finder.evaluator.trace);
    for (const Branch& each : combine(finder.alternatives)) {
      Goal& subgoal = step.add(goal);
      subgoal.add_sentence(sentence, {index});
      add_premises(subgoal, each);
    }
  }
  return step;
}

}  // namespace doppio::citp
