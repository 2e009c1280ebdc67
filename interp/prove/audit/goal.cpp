#include "prove/audit/goal.h"

#include <fmt/format.h>

#include "module/theory.h"
#include "prove/audit/formula.h"
#include "prove/cover/naming.h"
#include "support/budget.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

struct Reading {
  Stage* stage;
  Expr goal;
  GoalCase in;
};

Literal literal_of(const Stage& stage, Expr left, const Expr& right, const Axiom* source) {
  if (!is_truth_value(right)) return {left, right, true, source};
  bool holds = has_builtin_head(right, Builtin::True);
  for (; has_builtin_head(left, Builtin::Not); holds = !holds) left = Expr(left.arg(0));
  const bool negated = has_builtin_head(left, Builtin::NotIdentical);
  if (!is_equality(left) && !negated) return {left, stage.apply(Builtin::True), holds, source};
  const bool swapped = is_truth_value(left.arg(0));
  Literal inner = literal_of(stage, left.arg(swapped ? 1 : 0), left.arg(swapped ? 0 : 1), source);
  inner.holds = inner.holds == (holds != negated);
  return inner;
}

// Lemmas and hypotheses come as predicates, equations or implications. `not p implies x = y` has none.
bool is_one_statement(const Expr& implication) {
  const Expr& last = implication.arg(1);
  if (!last.is_application() || last.op()->builtin() == Builtin::None || has_builtin_head(last, Builtin::Implies) ||
      has_builtin_head(last, Builtin::And))
    return false;
  return implication.arg(0).op() != last.op() &&
         std::ranges::any_of(conjuncts_of(implication.arg(0)), [](const Expr& part) {
           return has_builtin_head(part, Builtin::Not) || has_builtin_head(part, Builtin::Or);
         });
}

class PassageReader {
 public:
  PassageReader(const Passage& passage, Stage& stage) : passage_(passage), stage_(stage) {}

  // One for each conjunct of the conclusion.
  std::vector<Reading> read() {
    Expr term = stage_.adopt(passage_.term);
    if (!term || !sort_axioms()) return {};
    std::vector<Reading> readings;
    split(term, {}, readings);
    return readings;
  }

 private:
  struct Equation {
    Axiom adopted;
    const Axiom* source;
  };

  bool sort_axioms() {
    std::vector<const Axiom*> axioms = passage_.axioms;
    std::ranges::stable_sort(axioms, {}, [](const Axiom* axiom) { return axiom->span.begin; });
    const auto is_imported_case = [&](const Axiom* axiom) {
      return axiom->lhs.is_ground() && !stage_.arbitrary_constants(axiom->lhs).empty();
    };
    std::vector<const Axiom*> imported;
    std::ranges::copy_if(stage_.imported_claims(), std::back_inserter(imported), is_imported_case);
    axioms.insert(axioms.begin(), imported.begin(), imported.end());
    for (const Axiom* axiom : axioms) {
      if (axiom->is_transition() || !axiom->executable) continue;
      Axiom adopted = axiom->transformed([&](const Expr& part) { return stage_.adopt(part); });
      if (!adopted.lhs || !adopted.rhs || (axiom->condition && !adopted.condition)) return false;
      const bool is_ground = axiom->lhs.is_ground() && axiom->rhs.is_ground() && !axiom->condition;
      const bool of_own_function =
          any_subterm(adopted.lhs, [](const Expr& part) { return part.is_application() && part.op()->scratch; });
      (is_ground ? ground_ : of_own_function ? defining_ : general_).push_back({std::move(adopted), axiom});
    }
    return true;
  }

  // The functions that the block defines by one equation are only abbreviations, and another block has others.
  Expr expanded(const Expr& expr, std::size_t depth = 0) const {
    constexpr std::size_t kDeepest = 16;
    if (defining_.empty() || depth == kDeepest) return expr;
    return replace_subterms(expr, [&](const Expr& part) {
      const Expr body = abbreviated(part);
      return body ? expanded(body, depth + 1) : Expr();
    });
  }

  [[nodiscard]] Expr abbreviated(const Expr& expr) const {
    const auto defines = [&](const Equation& equation) { return equation.adopted.lhs.op() == expr.op(); };
    if (!expr.is_application() || std::ranges::count_if(defining_, defines) != 1) return {};
    return apply_definition(std::ranges::find_if(defining_, defines)->adopted, expr);
  }

  // What a name for a whole induction step stands for, as in `istep(i) = inv(s,i) implies inv(s',i)`; else null.
  [[nodiscard]] Expr named_step(const Expr& formula) const {
    const Expr own = abbreviated(formula);
    Expr body = own ? own : stage_.unfolded(formula);
    if (!body || !has_builtin_head(body, Builtin::Implies)) return {};
    const Expr last = conclusion_of(body);
    if (!last.is_application() || last.op()->builtin() != Builtin::None) return {};
    const auto is_before = [&](const Expr& premise) {
      if (premise.op() != last.op()) return false;
      const auto [before, after] = std::ranges::mismatch(premise.args(), last.args());
      if (before == premise.args().end() || !std::equal(before + 1, premise.args().end(), after + 1)) return false;
      return stage_.is_arbitrary(*before) && (!occurs_in(*before, formula) || occurs_in(*before, *after) ||
                                              stage_.module()->signature().sorts().is_hidden(stage_.sort_of(*before)));
    };
    for (Expr rest = body; has_builtin_head(rest, Builtin::Implies); rest = Expr(rest.arg(1))) {
      if (std::ranges::any_of(conjuncts_of(rest.arg(0)), is_before)) return body;
    }
    return {};
  }

  void split(const Expr& formula, Exprs premises, std::vector<Reading>& readings) {
    budget::poll();
    const auto names_it = [&](const Equation& equation) {
      return formula.is_backquoted() && equation.adopted.lhs == formula && !is_truth_value(equation.adopted.rhs);
    };
    if (has_builtin_head(formula, Builtin::Implies) && !is_one_statement(formula)) {
      std::ranges::copy(conjuncts_of(formula.arg(0)), std::back_inserter(premises));
      split(formula.arg(1), std::move(premises), readings);
    } else if (has_builtin_head(formula, Builtin::And)) {
      for (const Expr& conjunct : conjuncts_of(formula)) split(conjunct, premises, readings);
    } else if (const auto name = std::ranges::find_if(ground_, names_it); name != ground_.end()) {
      const Expr body = name->adopted.rhs;
      ground_.erase(name);
      split(body, std::move(premises), readings);
    } else if (const Expr step = ++unfoldings_ < kMostUnfoldings ? named_step(formula) : Expr()) {
      split(step, std::move(premises), readings);
    } else {
      readings.push_back(read_case(formula, premises));
    }
  }

  // Whether `eq c = T` only gives T a name, rather than being one of several cases of c.
  [[nodiscard]] bool is_naming(const Axiom& axiom, const Reading& so_far) const {
    if (!stage_.is_arbitrary(axiom.lhs) || occurs_in(axiom.lhs, axiom.rhs)) return false;
    const auto in_literal = [&](const Literal& literal) { return occurs_in(axiom.lhs, literal.right); };
    if (!occurs_in(axiom.lhs, so_far.goal)) {
      return axiom.lhs.is_backquoted() && !axiom.rhs.args().empty() &&
             std::ranges::none_of(so_far.in.literals, in_literal) &&
             std::ranges::none_of(ground_,
                                  [&](const Equation& other) { return occurs_in(axiom.lhs, other.adopted.rhs); });
    }
    if (axiom.rhs.args().empty()) return false;
    if (passage_.searches) return stage_.generators().is_constructor(axiom.rhs.op());
    // The successor state of an induction step.
    return std::ranges::any_of(axiom.rhs.args(), [&](const Expr& before) {
      if (!stage_.is_arbitrary(before) || !stage_.same_kind(before, axiom.lhs) || occurs_in(before, so_far.goal))
        return false;
      return stage_.module()->signature().sorts().is_hidden(stage_.sort_of(before)) ||
             std::ranges::any_of(so_far.in.reliances, [&](const Reliance& reliance) {
               return !reliance.source && reliance.formula.op() == so_far.goal.op() &&
                      occurs_in(before, reliance.formula);
             });
    });
  }

  Reading read_case(const Expr& goal, const Exprs& premises) {
    Reading reading{&stage_, stage_.canonical(expanded(goal)), {&passage_, &stage_}};
    GoalCase& in = reading.in;
    for (const Expr& premise : premises) in.reliances.push_back({stage_.canonical(expanded(premise))});
    const auto formula_of = [&](const Equation& equation) {
      return stage_.formula_of(equation.adopted.transformed([&](const Expr& part) { return expanded(part); }));
    };
    for (const Equation& equation : general_) in.reliances.push_back({formula_of(equation), equation.source});
    for (const Equation& equation : defining_) {
      if (!abbreviated(equation.adopted.lhs)) in.definitions.push_back(formula_of(equation));
    }
    std::vector<const Axiom*> namings;
    for (const Equation& equation : ground_) {
      const Axiom& axiom = equation.adopted;
      if (is_naming(axiom, reading)) {
        namings.push_back(&axiom);
      } else {
        in.literals.push_back(literal_of(stage_, expanded(axiom.lhs), expanded(axiom.rhs), equation.source));
      }
    }
    for (const auto& [first, second] : passage_.presumed) {
      const Expr left = stage_.adopt(is_truth_value(first) ? second : first);
      const Expr right = stage_.adopt(is_truth_value(first) ? first : second);
      Literal& literal = in.literals.emplace_back(literal_of(stage_, left, right, nullptr));
      literal.holds = !literal.holds;
    }
    // A name may be used by an earlier one as well as by a later one.
    for (std::size_t round = 0; round < std::min<std::size_t>(namings.size(), 2); ++round) {
      for (const Axiom* naming : namings) {
        transform(reading, [&](const Expr& term) {
          return replace_subterms(term, [&](const Expr& part) { return part == naming->lhs ? naming->rhs : Expr(); });
        });
      }
    }
    drop_unrelated(reading);
    renumber(reading);
    return reading;
  }

  // A block with several reductions may assume something of constants that have nothing to do with this one.
  void drop_unrelated(Reading& reading) const {
    Exprs related = stage_.arbitrary_constants(reading.goal);
    std::vector<Exprs> groups;
    for (const Reliance& reliance : reading.in.reliances) {
      for (const Expr& constant : reliance.source ? Exprs() : stage_.arbitrary_constants(reliance.formula))
        add_unique(related, constant);
    }
    for (const Literal& literal : reading.in.literals)
      groups.push_back(stage_.arbitrary_constants(literal.formula(stage_)));
    // The module's own constants may be reached through its definitions.
    const auto is_related = [&](const Exprs& group) {
      return group.empty() || std::ranges::any_of(group, [&](const Expr& one) {
               return !one.is_backquoted() || contains(related, one);
             });
    };
    for (std::size_t known = 0; std::exchange(known, related.size() + 1) != related.size() + 1;) {
      for (const Exprs& group : groups) {
        if (!is_related(group)) continue;
        for (const Expr& constant : group) add_unique(related, constant);
      }
    }
    auto group = groups.begin();
    std::vector<Literal> kept;
    std::ranges::copy_if(reading.in.literals, std::back_inserter(kept),
                         [&](const Literal& literal) { return is_related(*group++) || !literal.source; });
    reading.in.literals = std::move(kept);
  }

  // A local constant is named after the equation that brings it in, so that blocks agree on it whatever they call it.
  void renumber(Reading& reading) const {
    Substitution& names = reading.in.names;
    const auto renamed = [&](const Expr& term) {
      return replace_subterms(term, [&](const Expr& part) {
        const auto known = part.is_backquoted() ? std::ranges::find(names, part, &Binding::value) : names.end();
        return known == names.end() ? Expr() : known->variable;
      });
    };
    const auto number = [&](const Expr& term, const std::string& prefix) {
      std::size_t count = 0;
      any_subterm(term, [&](const Expr& part) {
        if (part.is_backquoted() && std::ranges::find(names, part, &Binding::value) == names.end())
          names.push_back({Expr::variable(Name(fmt::format("` {}{}", prefix, ++count)), part.sort()), part});
        return false;
      });
    };
    number(reading.goal, "");
    const std::vector<Literal>& literals = reading.in.literals;
    for (auto literal = literals.begin(); literal != literals.end(); ++literal) {
      const auto mentions_right = [&](const Literal& earlier) {
        return occurs_in(literal->right, earlier.left) || occurs_in(literal->right, earlier.right);
      };
      if (!literal->holds || (literal->right.args().empty() && std::any_of(literals.begin(), literal, mentions_right)))
        continue;
      const std::string binder = spelling_of(renamed(literal->left)) + spelling_of(stage_.generalised(literal->right));
      // What the left side speaks of is no witness: it is as arbitrary as the constants of the goal.
      const Expr witnessed = replace_subterms(literal->right, [&](const Expr& part) {
        return part.is_backquoted() && occurs_in(part, literal->left) ? reading.goal : Expr();
      });
      number(witnessed, fmt::format("l{:x}.", std::hash<std::string>()(binder)));
    }
    transform(reading, renamed);
  }

 public:
  static void transform(Reading& reading, FunctionRef<Expr(const Expr&)> change) {
    reading.goal = change(reading.goal);
    for (Literal& literal : reading.in.literals)
      std::tie(literal.left, literal.right) = std::pair(change(literal.left), change(literal.right));
    for (Reliance& reliance : reading.in.reliances) reliance.formula = change(reliance.formula);
    for (Expr& definition : reading.in.definitions) definition = change(definition);
  }

 private:
  static constexpr std::size_t kMostUnfoldings = 10'000;

  const Passage& passage_;
  Stage& stage_;
  std::vector<Equation> ground_;
  std::vector<Equation> general_;
  std::vector<Equation> defining_;
  std::size_t unfoldings_ = 0;
};

// Goals that are spelt alike differ if their operators were declared apart, or if their searches follow other rules.
std::string key_of(const Reading& reading) {
  std::string key = spelling_of(reading.goal);
  const auto add_place = [&](Span span) { key += fmt::format(" {}:{}", fmt::ptr(span.file), span.begin); };
  any_subterm(reading.goal, [&](const Expr& part) {
    if (part.is_application() && !part.op()->scratch) add_place(part.op()->span);
    return false;
  });
  if (reading.in.passage->searches) {
    for (const Axiom* axiom : reading.stage->module()->all_axioms()) {
      if (axiom->is_transition()) add_place(axiom->span);
    }
  }
  return key;
}

// The cases of a goal may open different modules. Nothing, if `stage` lacks an operator of one of them.
std::optional<Goal> goal_on(Stage& stage, std::span<const Reading> readings) {
  Goal goal{&stage, {}};
  for (Reading reading : readings) {
    bool adopted = true;
    if (reading.stage != &stage) {
      const auto adopt = [&](const Expr& term) {
        Expr own = stage.adopt(term);
        adopted &= static_cast<bool>(own);
        return own;
      };
      PassageReader::transform(reading, adopt);
      for (Binding& name : reading.in.names) name.variable = adopt(name.variable);
    }
    if (!adopted) return std::nullopt;
    goal.formula = reading.goal;
    goal.cases.push_back(std::move(reading.in));
  }
  return goal;
}

void add_goals(std::span<const Reading> readings, std::vector<Goal>& goals) {
  std::vector<Stage*> candidates;
  for (const Reading& reading : readings) add_unique(candidates, reading.stage);
  for (Stage* stage : candidates) {
    if (std::optional<Goal> goal = goal_on(*stage, readings)) return goals.push_back(std::move(*goal));
  }
  for (Stage* stage : candidates) {
    std::vector<Reading> own;
    std::ranges::copy_if(readings, std::back_inserter(own),
                         [&](const Reading& reading) { return reading.stage == stage; });
    goals.push_back(*goal_on(*stage, own));
  }
}

}  // namespace

Expr Literal::formula(const Stage& stage) const {
  const Expr atom = stage.equation(left, right);
  return holds ? atom : stage.apply(Builtin::Not, {atom});
}

bool is_local(const Expr& constant) { return constant.is_backquoted() && constant.name().view().starts_with("` l"); }

bool Goal::is_obligation() const {
  return std::ranges::any_of(cases, [](const GoalCase& in) { return in.passage->is_obligation(); });
}

SourcePlace Goal::place() const { return SourcePlace::of(cases.front().passage->span); }

std::string Goal::text(const Expr& term, const GoalCase& named_by) const {
  Naming naming(*stage->module());
  const Expr written = replace_subterms(term, [&](const Expr& part) {
    if (!part.is_backquoted()) return Expr();
    const auto name = std::ranges::find(named_by.names, part, &Binding::variable);
    return naming.named(name == named_by.names.end() ? part : name->value);
  });
  return Printer(*stage->module()).term(written);
}

std::vector<Goal> read_goals(std::span<const Passage> passages, Engine& engine, std::deque<Stage>& stages) {
  HashMap<std::string, Stage*> stage_by_key;
  std::vector<std::pair<const Passage*, Stage*>> staged;
  for (const Passage& passage : passages) {
    if (!passage.holds && !passage.is_obligation()) continue;
    Stage*& stage = stage_by_key[Stage::key_of(*passage.module)];
    if (!stage) stage = &stages.emplace_back(passage.module, engine);
    stage->admit(*passage.module);
    // Without BOOL there are no formulas to reason with.
    if (stage->module()->signature().builtin_operator(Builtin::Implies)) staged.emplace_back(&passage, stage);
  }
  HashMap<std::string, std::size_t> index_by_key;
  std::vector<std::vector<Reading>> grouped;
  for (const auto& [passage, stage] : staged) {
    for (Reading& reading : PassageReader(*passage, *stage).read()) {
      std::string key = key_of(reading);
      // Under one set of equations, `p(a)` and `p(b)` are two facts about an example, and no two cases of one goal.
      if (const auto known = index_by_key.find(key); known != index_by_key.end()) {
        const Passage& last = *grouped[known->second].back().in.passage;
        if (last.module == passage->module && last.axioms == passage->axioms) {
          for (const Binding& name : reading.in.names) key += name.value.name().view();
        }
      }
      const auto [entry, is_new] = index_by_key.emplace(key, grouped.size());
      (is_new ? grouped.emplace_back() : grouped[entry->second]).push_back(std::move(reading));
    }
  }
  std::vector<Goal> goals;
  for (const std::vector<Reading>& readings : grouped) add_goals(readings, goals);
  return goals;
}

}  // namespace doppio::audit
