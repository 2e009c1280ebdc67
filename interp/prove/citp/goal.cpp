#include "prove/citp/goal.h"

#include <cassert>

#include "module/builder.h"
#include "support/budget.h"
#include "syntax/printer.h"
#include "term/expr_theory.h"

namespace doppio::citp {
namespace {

bool axiom_mentions(const Axiom& axiom, const Operator& op) {
  return mentions(axiom.lhs, op) || mentions(axiom.rhs, op) || mentions(axiom.condition, op);
}

}  // namespace

void append(Caveats& caveats, const Caveats& more) {
  for (const Caveat& caveat : more) add_unique(caveats, caveat);
}

void Trace::add(const Trace& more) {
  for (const std::string& doubt : more.doubts) add_unique(doubts, doubt);
  is_on_pattern |= more.is_on_pattern;
  for (const Axiom* axiom : more.fired) add_unique(fired, axiom);
}

Caveat cover_caveat() {
  return {Caveat::Kind::Trusted,
          "that the state patterns of the goals cover the left sides of the rules: a search "
          "takes their constants as they stand, and different names for different values"};
}

Goal& Step::add(Goal& parent) {
  budget::poll();
  Goal& goal = *subgoals.emplace_back(std::make_unique<Goal>());
  goal.name = (parent.parent ? parent.name + "-" : "") + std::to_string(subgoals.size());
  goal.parent = &parent;
  goal.turn = parent.turn;
  goal.module = Module::open(parent.module);
  goal.induction_variables = parent.induction_variables;
  return goal;
}

Goal& Step::add(Goal& parent, const Axioms& sentences) {
  assert(sentences.size() == parent.sentences.size());
  Goal& goal = add(parent);
  for (std::size_t index = 0; index < sentences.size(); ++index) goal.add_sentence(sentences[index], {index});
  return goal;
}

void Goal::add_sentence(Axiom sentence, Origin origin) {
  assert(!contains(given, origin));
  sentences.push_back(std::move(sentence));
  given.push_back(origins.emplace_back(origin));
}

void Goal::discharge(std::size_t index) {
  assert(index < sentences.size() && origins.size() == sentences.size() && step.subgoals.empty());
  discharged.push_back(sentences[index]);
  sentences.erase(sentences.begin() + static_cast<std::ptrdiff_t>(index));
  origins.erase(origins.begin() + static_cast<std::ptrdiff_t>(index));
}

bool Goal::is_proved() const {
  return step.subgoals.empty() ? sentences.empty() : std::ranges::all_of(step.subgoals, &Goal::is_proved);
}

std::vector<const Goal*> Goal::path() const {
  std::vector<const Goal*> goals;
  for (const Goal* goal = this; goal; goal = goal->parent) goals.push_back(goal);
  std::ranges::reverse(goals);
  return goals;
}

Axioms Goal::all_assumptions() const {
  Axioms all;
  for (const Goal* goal : path()) all.insert(all.end(), goal->assumptions.begin(), goal->assumptions.end());
  return all;
}

bool Goal::states(const Operator& op) const {
  return std::ranges::any_of(sentences, [&](const Axiom& sentence) { return axiom_mentions(sentence, op); });
}

bool Goal::constrains(const Operator& op) const {
  return std::ranges::any_of(module->all_axioms(), [&](const Axiom* axiom) { return axiom_mentions(*axiom, op); }) ||
         std::ranges::any_of(module->signature().operators(),
                             [&](const Operator* other) { return mentions(other->identity, op); });
}

std::vector<Goal*> Goal::subtree() {
  std::vector<Goal*> goals;
  for (std::vector<Goal*> pending{this}; !pending.empty();) {
    const auto& below = goals.emplace_back(pending.back())->step.subgoals;
    pending.pop_back();
    for (auto goal = below.rbegin(); goal != below.rend(); ++goal) pending.push_back(goal->get());
  }
  return goals;
}

Expr Goal::introduce(std::string wanted, const Sort* sort) {
  while (!module->signature().named(Name(wanted)).empty() || module->lookup(Name(wanted))) wanted += '\'';
  return constants.emplace_back(module->add_constant(Name(wanted), sort));
}

void Goal::assume(Axiom axiom) { module->add_axioms({assumptions.emplace_back(as_rule(*module, std::move(axiom)))}); }

Axiom as_rule(const Module& module, Axiom axiom) {
  axiom.from_prelude = false;
  axiom.executable = axiom.executable && axiom.lhs.is_application() && !unbound_variable(axiom) &&
                     !equivalent(module.signature(), axiom.lhs, axiom.rhs);
  return axiom;
}

Axiom executable(Axiom axiom) {
  axiom.executable = true;
  std::erase_if(axiom.labels, [](Name label) { return label.view().starts_with(":no"); });
  return axiom;
}

Axiom equation(Expr lhs, Expr rhs, std::string_view label) {
  Axiom axiom;
  axiom.lhs = std::move(lhs);
  axiom.rhs = std::move(rhs);
  return label.empty() ? axiom : with_label(std::move(axiom), label);
}

Axiom with_label(Axiom axiom, std::string_view label) {
  if (!axiom.has_label(label)) axiom.labels.insert(axiom.labels.begin(), Name(label));
  return axiom;
}

Axiom instance_of(const Axiom& axiom, const Substitution& substitution) {
  return axiom.transformed([&](const Expr& part) { return substitute(part, substitution); });
}

bool is_new_name(const Goal& goal, const Operator& op) {
  return op.builtin() == Builtin::None && !op.attributes.constr && !goal.states(op) && !goal.constrains(op);
}

bool mentions(const Expr& term, const Operator& op) {
  return any_subterm(term, [&](const Expr& part) { return part.is_application() && part.op()->name == op.name; });
}

bool has_sort(const Module& module, const Expr& term, const Sort* sort) {
  const Signature& signature = module.signature();
  return signature.sorts().leq(signature.sort_of(term), signature.sorts().id(sort));
}

std::string quoted(const Module& module, Axiom axiom) {
  axiom.labels.clear();
  return "`" + Printer(module).axiom(axiom) + "`";
}

}  // namespace doppio::citp
