#include "prove/audit/induction.h"

#include <fmt/core.h>

#include "prove/audit/formula.h"
#include "prove/cover/gaps.h"
#include "prove/cover/naming.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

Expr replaced(const Expr& whole, const Expr& from, const Expr& to) {
  return replace_subterms(whole, [&](const Expr& part) { return part == from ? to : Expr(); });
}

const Sort* sort_above(const Stage& stage, const Expr& a, const Expr& b) {
  const SortOrder& sorts = stage.module()->signature().sorts();
  return sorts.sort(sorts.join(stage.sort_of(a), stage.sort_of(b)));
}

// The variable of an induction keeps this name in its statement.
Expr variable_of(const Stage& stage, const Induction& induction) {
  return Expr::variable(Name(" induction"), sort_above(stage, induction.larger, induction.smaller));
}

bool is_successor(const Expr& term) {
  const auto is_one = [](const Expr& arg) { return arg.is_literal() && arg.value() == "1"; };
  if (term.args().empty() || term.op()->result->role == SortRole::None) return false;
  return term.op()->name == "s_" || (term.op()->name == "_+_" && std::ranges::any_of(term.args(), is_one));
}

// Of a sort whose constructors are not known, any operator that is not built in may be one.
bool builds(Stage& stage, const Expr& term) {
  if (term.args().empty()) return false;
  if (term.op()->builtin() != Builtin::None || is_successor(term)) return is_successor(term);
  return stage.generators().is_constructor(term.op()) ||
         (term.op()->result->role == SortRole::None && stage.generators().is_open(stage.sort_of(term)));
}

// The arbitrary constants of the term's own kind that it is built on.
void add_smaller(Stage& stage, const Expr& whole, const Expr& term, Exprs& smaller) {
  if (stage.is_arbitrary(term) && !term.is(whole) && stage.same_kind(term, whole)) add_unique(smaller, term);
  if (!builds(stage, term)) return;
  for (const Expr& arg : term.args()) add_smaller(stage, whole, arg, smaller);
}

struct Hypotheses {
  bool any = false;
  bool as_equation = false;
  bool as_plain_premise = false;
};

// Removes from the cases what says the goal of `smaller`, for any values of the other constants.
Hypotheses take_hypotheses(Goal& goal, const Expr& pattern, const Expr& smaller) {
  Hypotheses found;
  const auto takes = [&](const Expr& formula, bool is_premise) {
    if (!occurs_in(smaller, formula)) return false;
    const bool plain = goal.stage->match(pattern, formula).has_value();
    if (!plain && (!has_builtin_head(formula, Builtin::Implies) || !goal.stage->match(pattern, conclusion_of(formula))))
      return false;
    found = {true, found.as_equation || !is_premise, found.as_plain_premise || (is_premise && plain)};
    return true;
  };
  for (GoalCase& in : goal.cases) {
    std::erase_if(in.reliances, [&](const Reliance& reliance) { return takes(reliance.formula, !reliance.source); });
    std::erase_if(in.literals,
                  [&](const Literal& literal) { return literal.source && takes(literal.formula(*goal.stage), false); });
  }
  return found;
}

class InductionAudit {
 public:
  InductionAudit(std::span<Goal> goals, std::vector<Finding>& findings) : goals_(goals), findings_(findings) {}

  std::vector<Induction> run() {
    for (std::size_t index = 0; index < goals_.size(); ++index) find_steps(index);
    std::vector<Induction> inductions;
    for (Found& found : found_) {
      enlist(found);
      judge(found);
      inductions.push_back(found.induction);
    }
    return inductions;
  }

 private:
  struct Found {
    Induction induction;
    Expr statement;
    Hypotheses hypotheses;
  };

  void find_steps(std::size_t index) {
    Goal& goal = goals_[index];
    Stage& stage = *goal.stage;
    if (std::ranges::all_of(goal.cases, [](const GoalCase& in) { return in.literals.empty() && in.reliances.empty(); }))
      return;
    Exprs candidates;
    any_subterm(goal.formula, [&](const Expr& part) {
      if (builds(stage, part)) add_unique(candidates, part);
      return false;
    });
    for (const Expr& larger : candidates) {
      Exprs smaller;
      add_smaller(stage, larger, larger, smaller);
      for (const Expr& constant : smaller) {
        const Induction induction{index, larger, constant};
        const Expr statement = induction.statement(stage, goal.formula);
        if (occurs_in(constant, replaced(goal.formula, larger, variable_of(stage, induction)))) continue;
        const Hypotheses hypotheses =
            take_hypotheses(goal, replaced(statement, variable_of(stage, induction), constant), constant);
        if (hypotheses.any) add({induction, statement, hypotheses});
      }
    }
  }

  // Each step of an induction finds it again, and a step for special arguments finds a special case of it.
  void add(Found found) {
    const auto includes = [&](const Found& general, const Found& special) {
      Stage& stage = *goals_[special.induction.step].stage;
      const Expr pattern = stage.adopt(general.statement);
      return pattern && stage.match(pattern, special.statement);
    };
    for (Found& known : found_) {
      if (includes(known, found)) return;
      if (!includes(found, known)) continue;
      known = std::move(found);
      return;
    }
    found_.push_back(std::move(found));
  }

  void enlist(Found& found) {
    const Stage& home = *goals_[found.induction.step].stage;
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      Goal& goal = goals_[index];
      const Expr statement = goal.stage->adopt(found.statement);
      const std::optional<Substitution> match = statement ? goal.stage->match(statement, goal.formula) : std::nullopt;
      if (!match) continue;
      found.induction.members.push_back(index);
      const Expr value = substitute(goal.stage->adopt(variable_of(home, found.induction)), *match);
      add_smaller(*goal.stage, value, value, goal.smaller);
    }
    for (const std::size_t index : found.induction.members) {
      Goal& goal = goals_[index];
      goal.in_induction = true;
      goal.is_invariant_step |= found.hypotheses.as_plain_premise && !goal.smaller.empty() &&
                                found.induction.members.size() > 1 && !has_builtin_head(goal.formula, Builtin::Equals);
    }
  }

  Gaps gaps_of(const Found& found) {
    Stage& stage = *goals_[found.induction.step].stage;
    const Expr variable = variable_of(stage, found.induction);
    std::vector<ValuePattern> patterns;
    for (const std::size_t index : found.induction.members) {
      if (const Expr member = goals_[index].pattern_on(stage)) patterns.push_back({member});
    }
    // To the cover, the successor of a built-in number is any positive one.
    const SortOrder& sorts = stage.module()->signature().sorts();
    if (is_successor(found.induction.larger) && variable.sort()->role == SortRole::Nat) {
      const Expr zero = replaced(found.statement, variable, Expr::literal(LiteralKind::Integer, "0"));
      std::erase_if(patterns, [&](const ValuePattern& pattern) { return !stage.match(zero, pattern.term); });
      const Expr positive = stage.generators().new_variable(sorts.sort(sorts.with_role(SortRole::Positive)));
      patterns.push_back({replaced(found.statement, variable, positive)});
    } else if (stage.generators().is_open(sorts.id(variable.sort()))) {
      return {.missing = {}, .decided = false};
    }
    Gaps gaps = find_gaps(stage.engine(), stage.generators(), found.statement, patterns);
    std::erase_if(gaps.missing, [&](const ValuePattern& missing) {
      return std::ranges::any_of(goals_, [&](const Goal& goal) {
        const Expr shown = goal.pattern_on(stage);
        if (!shown) return false;
        return stage.match(shown, missing.term).has_value();
      });
    });
    return gaps;
  }

  // Whether the score itself shows a missing case to be false, and so does not claim the statement.
  [[nodiscard]] bool is_denied(const Goal& step, const Gaps& gaps) const {
    return std::ranges::any_of(goals_, [&](const Goal& goal) {
      const Expr shown = has_builtin_head(goal.formula, Builtin::Not) ? goal.pattern_on(*step.stage) : Expr();
      return shown && std::ranges::any_of(gaps.missing, [&](const ValuePattern& missing) {
               return step.stage->match(shown.arg(0), missing.term).has_value();
             });
    });
  }

  static bool is_plainly_false(const Goal& step, const Gaps& gaps) {
    return std::ranges::any_of(gaps.missing, [&](const ValuePattern& missing) {
      return step.stage->contradict({missing.term}, {}, {.cases = 4, .induction = false, .counter_model = false}) ==
             Answer::Status::Proved;
    });
  }

  void judge(const Found& found) {
    const Goal& step = goals_[found.induction.step];
    if (!step.is_obligation()) return;
    const Gaps gaps = gaps_of(found);
    if (gaps.is_covered()) return;
    const Induction& induction = found.induction;
    const std::string claim =
        quote(step.text(replaced(step.formula, induction.larger, induction.smaller), step.cases.front()));
    const std::string sort = variable_of(*step.stage, induction).sort()->name.str();
    // `P(x) implies P(c(x))` on its own, or with a stride of two, may be a theorem and no part of an induction.
    const bool is_meant =
        contains(induction.larger.args(), induction.smaller) && !is_denied(step, gaps) &&
        (induction.members.size() > 1 || (found.hypotheses.as_equation && !is_plainly_false(step, gaps)));
    if (gaps.missing.empty() || !is_meant) {
      const bool is_open = step.stage->generators().is_open(step.stage->sort_of(induction.smaller));
      findings_.push_back(
          {FindingKind::Unjudged, step.place(),
           !gaps.missing.empty()
               ? fmt::format("this looks like a step of an induction for {}, whose other cases are not here", claim)
               : fmt::format("that the induction for {} has all the cases of {}{}", claim, sort,
                             is_open ? ", whose constructors are not declared" : "")});
      return;
    }
    for (const ValuePattern& missing : gaps.missing) report(found, claim, missing);
  }

  void report(const Found& found, const std::string& claim, const ValuePattern& missing) {
    const Goal& step = goals_[found.induction.step];
    Stage& stage = *step.stage;
    const Printer printer(*stage.module());
    Naming naming(*stage.module());
    const Expr goal = naming.named(missing.term);
    std::string assumed;
    for (const auto& [a, b] : missing.distinct)
      assumed +=
          fmt::format("  eq ({} = {}) = false .\n", printer.operand(naming.named(a)), printer.operand(naming.named(b)));
    std::string premises;
    const Expr variable = variable_of(stage, found.induction);
    Substitution values = stage.match(found.statement, missing.term).value_or(Substitution());
    if (const auto bound = std::ranges::find(values, variable, &Binding::variable); bound != values.end()) {
      for (const Expr& smaller : Exprs(bound->value.args())) {
        if (!smaller.is_variable() || stage.sort_of(smaller) != stage.sort_of(variable)) continue;
        bound->value = smaller;
        const Expr hypothesis = naming.named(substitute(found.statement, values));
        if (!found.hypotheses.as_equation) {
          premises += printer.operand(hypothesis) + " implies ";
        } else if (is_equality(hypothesis)) {
          assumed +=
              fmt::format("  eq {} = {} .\n", printer.operand(hypothesis.arg(0)), printer.operand(hypothesis.arg(1)));
        } else {
          assumed += fmt::format("  eq {} = true .\n", printer.operand(hypothesis));
        }
      }
    }
    findings_.push_back(
        {FindingKind::MissingCase, step.place(),
         fmt::format("the induction for {} has no block for {}", claim, quote(printer.term(goal))),
         fmt::format("open {} .\n{}{}  red {}{} .\nclose\n", stage.module()->base()->title, naming.declarations("  "),
                     assumed, premises, premises.empty() ? printer.term(goal) : printer.operand(goal))});
  }

  std::span<Goal> goals_;
  std::vector<Finding>& findings_;
  std::vector<Found> found_;
};

}  // namespace

Expr Induction::statement(const Stage& stage, const Expr& formula) const {
  const Expr variable = variable_of(stage, *this);
  return stage.generalised(replaced(formula, larger, variable), {variable});
}

std::vector<Induction> audit_inductions(std::span<Goal> goals, std::vector<Finding>& findings) {
  return InductionAudit(goals, findings).run();
}

}  // namespace doppio::audit
