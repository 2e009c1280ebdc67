#include "prove/citp/proof.h"

#include <fmt/format.h>

#include <cassert>
#include <numeric>

#include "module/builder.h"
#include "prove/citp/cimpa.h"
#include "prove/citp/induction.h"
#include "prove/citp/solving.h"
#include "prove/citp/splits.h"
#include "support/budget.h"

namespace doppio::citp {
namespace {

// `premise implies claim`, as a sentence.
Axiom under_premise(const Module& module, const Expr& premise, Axiom sentence) {
  const Expr condition = std::exchange(sentence.condition, {});
  sentence.lhs = logical(module, Builtin::Implies, {premise, formula_of(module, sentence)});
  sentence.rhs = logical(module, Builtin::True);
  sentence.condition = condition;
  return sentence;
}

class Application {
 public:
  Application(const Tools& tools, ProofListener& listener, Goal& goal, std::string_view name)
      : tools_(tools), listener_(listener), goal_(goal), name_(name) {}

  void operator()(Rule rule) {
    switch (rule) {
      case Rule::Induction: return attach(tools_.flags.is_cimpa ? cimpa::induct(tools_, goal_) : induct(tools_, goal_));
      case Rule::CaseAnalysis: return analyse();
      case Rule::Constants: return attach(fix_variables(), Spoiling::KeepingSentences);
      case Rule::Implication: return attach(move_conditions(false), Spoiling::KeepingSentences);
      case Rule::ImplicationAsTerm: return attach(move_conditions(true), Spoiling::KeepingSentences);
      case Rule::Reduction: return tools_.flags.is_cimpa ? reduce_together(true) : reduce();
      case Rule::ReductionInPlace: return tools_.flags.is_cimpa ? reduce_together(false) : void(discharge(goal_));
      case Rule::NormalForm: return normalise();
      case Rule::Solver: return hand_to_solver();
      case Rule::Contradiction:
        if (!discharge_absurd(goal_)) discharge_unordered(goal_, name_);
    }
  }

  void operator()(const Split& how) {
    attach(split(tools_, goal_, how), how.keeps_sentences ? Spoiling::KeepingSentences : Spoiling::ReducingSentences);
  }

  void operator()(const Scheme& scheme) { attach(induct(goal_, scheme)); }

  void operator()(const Instantiation& instantiation) {
    Lemmas lemmas = instantiate(tools_, goal_, instantiation);
    if (instantiation.as_premise) return add_premises(lemmas);
    Evaluator evaluator(tools_, goal_);
    for (Axiom& instance : lemmas.axioms) {
      if (!tools_.flags.normalise_instances) break;
      if (tools_.flags.normalise_left_sides) instance.lhs = evaluator.normal(instance.lhs);
      instance.rhs = evaluator.normal(instance.rhs);
      // A condition that binds variables, or that may yet be decided, is judged when the instance is used.
      if (instance.condition && !is_true(instance.lhs) && !is_false(instance.lhs) && !unbound_or_matching(instance))
        instance.condition = evaluator.normal(instance.condition);
    }
    lemmas.trace.add(evaluator.trace);
    assume(goal_, lemmas);
    for (const Axiom& instance : lemmas.axioms) listener_.on_assumption(goal_, instance);
  }

 private:
  enum class Spoiling { Never, KeepingSentences, ReducingSentences };

  // The sentences of a goal that reduction did not discharge, in normal form.
  struct Residue {
    Axioms sentences;
    Trace trace;
  };

  static bool unbound_or_matching(const Axiom& axiom) {
    return !axiom.condition.is_ground() || has_match(axiom.condition);
  }

  void attach(Step step, Spoiling spoiling = Spoiling::Never) {
    if (step.subgoals.empty()) return;
    goal_.step = std::move(step);
    for (const auto& subgoal : goal_.step.subgoals) subgoal->tactic = name_;
    for (const auto& subgoal : goal_.step.subgoals) {
      if (spoiling == Spoiling::Never) break;
      if (analysing_ && discharge_unordered(*subgoal, "le")) continue;
      if (!tools_.flags.spoiler) continue;
      Residue residue = discharge(*subgoal);
      if (spoiling != Spoiling::ReducingSentences) continue;
      assert(residue.sentences.size() == subgoal->sentences.size());
      subgoal->sentences = std::move(residue.sentences);
      subgoal->trace.add(residue.trace);
    }
    listener_.on_subgoals(goal_);
  }

  void discharge_sentence(Goal& goal, std::size_t index, std::string_view tactic) {
    goal.discharge(index);
    listener_.on_discharge(goal, tactic, goal.discharged.back());
  }

  bool discharge_absurd(Goal& goal) {
    Evaluator evaluator(tools_, goal);
    const std::optional<Axiom> absurd = evaluator.contradiction(goal.all_assumptions());
    if (!absurd) return false;
    goal.trace.add(evaluator.trace);
    listener_.on_contradiction(goal, name_, *absurd);
    while (!goal.sentences.empty()) discharge_sentence(goal, 0, name_);
    return true;
  }

  bool discharge_unordered(Goal& goal, std::string_view tactic) {
    if (!Evaluator(tools_, goal).has_order_cycle(goal.all_assumptions())) return false;
    while (!goal.sentences.empty()) discharge_sentence(goal, 0, tactic);
    return true;
  }

  Residue discharge(Goal& goal) {
    Residue residue;
    if (discharge_absurd(goal)) return residue;
    for (std::size_t index = 0; index < goal.sentences.size();) {
      Evaluator evaluator(tools_, goal);
      const Axiom normal = evaluator.normal(goal.sentences[index]);
      if (evaluator.holds(normal)) {
        goal.trace.add(evaluator.trace);
        discharge_sentence(goal, index, name_);
      } else {
        residue.trace.add(evaluator.trace);
        residue.sentences.push_back(normal);
        ++index;
      }
    }
    return residue;
  }

  void continue_with(Residue residue) {
    if (residue.sentences.empty()) return;
    Step step;
    step.add(goal_, residue.sentences);
    step.trace = std::move(residue.trace);
    attach(std::move(step));
  }

  void reduce() { continue_with(discharge(goal_)); }

  // CiMPA discharges all the sentences of a goal or none, and makes no subgoal for what is left.
  void reduce_together(bool keeps_normal_forms) {
    Evaluator evaluator(tools_, goal_);
    Axioms normal;
    for (const Axiom& sentence : goal_.sentences) normal.push_back(evaluator.normal(sentence));
    const bool holds = std::ranges::all_of(normal, [&](const Axiom& sentence) { return evaluator.holds(sentence); });
    if (holds || keeps_normal_forms) goal_.trace.add(evaluator.trace);
    if (!holds && keeps_normal_forms) goal_.sentences = std::move(normal);
    while (holds && !goal_.sentences.empty()) discharge_sentence(goal_, 0, name_);
  }

  void normalise() {
    Evaluator evaluator(tools_, goal_);
    Axioms sentences;
    for (const Axiom& sentence : goal_.sentences) sentences.push_back(evaluator.normal(sentence));
    continue_with({sentences, evaluator.trace});
  }

  void hand_to_solver() {
    for (std::size_t index = 0; index < goal_.sentences.size();) {
      const Axiom& sentence = goal_.sentences[index];
      if (sentence.is_transition()) throw Error(sentence.span, "SOLVE proves equations, and not transitions");
      const Answer answer = ask_solver(tools_.engine, goal_, sentence);
      if (answer.proved()) {
        goal_.is_solved = true;
        discharge_sentence(goal_, index, name_);
      } else {
        listener_.on_unsolved(goal_, sentence, answer);
        ++index;
      }
    }
  }

  void analyse() {
    analysing_ = true;
    Step step = analyse_cases(tools_, goal_);
    if (step.subgoals.empty() && tools_.flags.spoiler) {
      Evaluator trial(tools_, goal_);
      if (trial.holds(trial.normal(goal_.sentences[0]))) step.add(goal_, goal_.sentences);
    }
    attach(std::move(step), Spoiling::KeepingSentences);
  }

  Step fix_variables() {
    Step step;
    std::vector<std::size_t> order(goal_.sentences.size());
    std::iota(order.begin(), order.end(), 0);
    if (tools_.flags.is_cimpa)
      std::ranges::stable_sort(order, cimpa::comes_before, [&](std::size_t index) { return goal_.sentences[index]; });
    for (const std::size_t index : order) {
      const Axiom& sentence = goal_.sentences[index];
      const Exprs variables = sentence.variables();
      if (variables.empty() && goal_.sentences.size() == 1 && !tools_.flags.is_cimpa) break;
      Goal& subgoal = step.add(goal_);
      Substitution& constants = subgoal.fixed;
      for (const Expr& variable : variables) {
        constants.push_back(
            {variable, subgoal.introduce(variable.name().str() + "@" + variable.sort()->name.str(), variable.sort())});
      }
      subgoal.add_sentence(variables.empty() ? sentence : with_label(instance_of(sentence, constants), "TC"), {index});
    }
    return step;
  }

  Step move_conditions(bool into_term) {
    Step step;
    Evaluator evaluator(tools_, goal_);
    step.kind = Step::Kind::Premise;
    for (std::size_t index = 0; index < goal_.sentences.size(); ++index) {
      Axiom sentence = goal_.sentences[index];
      const bool movable =
          sentence.condition && sentence.condition.is_ground() && !(into_term && sentence.is_transition());
      if (!movable && goal_.sentences.size() == 1) break;
      Goal& subgoal = step.add(goal_);
      const Expr condition = movable ? std::exchange(sentence.condition, {}) : Expr();
      if (movable && into_term) {
        sentence = with_label(under_premise(*goal_.module, evaluator.normal(condition), sentence), "IP+");
        listener_.on_premise(goal_, name_, sentence);
      } else if (movable) {
        subgoal.premises = {equation(condition, logical(*goal_.module, Builtin::True), "IP")};
        const Axioms parts = evaluator.assumptions_of(condition, "IP");
        for (auto part = parts.rbegin(); part != parts.rend(); ++part) subgoal.assume(*part);
      }
      subgoal.add_sentence(sentence, {index});
    }
    step.trace = evaluator.trace;
    return step;
  }

  void add_premises(const Lemmas& lemmas) {
    if (std::ranges::any_of(lemmas.axioms, &Axiom::is_transition) ||
        std::ranges::any_of(goal_.sentences, &Axiom::is_transition)) {
      throw Error({}, "`:imp` works on equations, and not on transitions");
    }
    Axioms sentences = goal_.sentences;
    for (Axiom& sentence : sentences) {
      for (const Axiom& lemma : lemmas.axioms)
        sentence = with_label(under_premise(*goal_.module, formula_of(*goal_.module, lemma), sentence), "IMP");
    }
    goal_.lemmas.insert(goal_.lemmas.end(), lemmas.grounds.begin(), lemmas.grounds.end());
    goal_.sentences = std::move(sentences);
    for (const Axiom& sentence : goal_.sentences) listener_.on_premise(goal_, name_, sentence);
  }

  const Tools& tools_;
  ProofListener& listener_;
  Goal& goal_;
  std::string_view name_;
  bool analysing_ = false;
};

void apply_in_turn(const Tools& tools, ProofListener& listener, Goal& goal, std::span<const Tactic> tactics) {
  if (tactics.empty()) return;
  budget::poll();
  listener.on_tactic(goal, tactics[0].name);
  if (!goal.sentences.empty()) std::visit(Application(tools, listener, goal, tactics[0].name), tactics[0].action);
  if (goal.step.subgoals.empty()) return apply_in_turn(tools, listener, goal, tactics.subspan(1));
  for (const auto& subgoal : goal.step.subgoals) apply_in_turn(tools, listener, *subgoal, tactics.subspan(1));
}

}  // namespace

Proof::Proof(const ModulePtr& context, Axioms sentences, Span span)
    : root_(std::make_unique<Goal>()), claims_(std::move(sentences)), span_(span) {
  root_->module = Module::open(context);
  for (std::size_t index = 0; index < claims_.size(); ++index) root_->add_sentence(claims_[index], {index});
}

Goal* Proof::find(std::string_view name) const {
  const std::vector<Goal*> goals = root_->subtree();
  const auto found = std::ranges::find(goals, name, &Goal::name);
  return found == goals.end() ? nullptr : *found;
}

std::vector<Goal*> Proof::open_goals() const {
  std::vector<Goal*> goals = root_->subtree();
  std::erase_if(goals, [](const Goal* goal) { return !goal->step.subgoals.empty() || goal->sentences.empty(); });
  return goals;
}

Goal* Proof::target() const {
  if (selected_) return selected_;
  const std::vector<Goal*> open = open_goals();
  return open.empty() ? nullptr : *std::ranges::min_element(open, {}, &Goal::turn);
}

void Proof::move(Goal& goal, int turn) {
  selected_ = nullptr;
  for (Goal* each : goal.subtree()) each->turn = turn;
}

void Proof::certify(const Tools& tools, Certifier& certifier, LemmaSource lemmas) {
  assert(!certification_);
  if (!root_->is_proved()) return;
  certification_ = certifier.certify(tools, *root_, claims_, lemmas);
  append(certification_->caveats, inherited_);
}

void Proof::apply(const Tools& tools, ProofListener& listener, Goal& goal, std::span<const Tactic> tactics) {
  assert(!certification_);
  const auto stays = [](const Tactic& tactic) { return std::holds_alternative<Instantiation>(tactic.action); };
  if (selected_ != &goal || !std::ranges::all_of(tactics, stays)) selected_ = nullptr;
  if (!tactics.empty()) goal.step = {};
  apply_in_turn(tools, listener, goal, tactics);
}

void Proof::roll_back(Goal& goal) {
  selected_ = goal.parent;
  selected_->step = {};
}

void assume(Goal& goal, const Lemmas& lemmas) {
  goal.step = {};
  goal.lemmas.insert(goal.lemmas.end(), lemmas.grounds.begin(), lemmas.grounds.end());
  goal.trace.add(lemmas.trace);
  for (const Axiom& axiom : lemmas.axioms) goal.assume(axiom);
}

void assume_attributes(const Tools& tools, Goal& goal, const OpDecl& decl, const Lemmas& theorems) {
  Module& module = *goal.module;
  std::vector<const Sort*> arguments;
  for (const Token& sort : decl.arguments) arguments.push_back(module.sort(sort));
  const Sort* result = module.sort(decl.result);
  const Name name = name_of_form(decl.names[0].form);
  const auto declared = module.signature().operators();
  const auto known = std::ranges::find_if(declared, [&](const Operator* op) {
    return op->name == name && op->arguments == arguments && op->result == result;
  });
  if (known == declared.end()) throw Error(decl.names[0].span, "the goal has no operator of this name and rank");
  const Operator* original = *known;
  Operator changed = with_attributes(module, *original, decl.attributes, decl.names[0].span);
  if (!decl.identity.empty())
    changed.identity = Builder(module, tools.sink).parse_term(decl.identity, module.signature().sorts().id(result));
  if (changed.identity && !changed.identity.is_ground())
    throw Error(span_of(decl.identity), "an identity element cannot have variables");
  Lemmas laws;
  for (const Axiom& law : laws_of(*original, decl.attributes, decl.identity.empty() ? Expr() : changed.identity)) {
    const auto stated = std::ranges::find_if(
        theorems.grounds, [&](const Lemma& theorem) { return is_instance(tools, module, law, theorem.axiom); });
    laws.grounds.push_back(stated == theorems.grounds.end() ? Lemma{law} : *stated);
  }
  assume(goal, laws);
  module.add_operator(std::move(changed));
}

}  // namespace doppio::citp
