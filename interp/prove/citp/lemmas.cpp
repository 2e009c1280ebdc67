#include "prove/citp/lemmas.h"

#include <fmt/format.h>

#include "module/builder.h"
#include "prove/citp/induction.h"
#include "prove/citp/maude_terms.h"
#include "prove/citp/overlaps.h"
#include "term/expr_theory.h"

namespace doppio::citp {
namespace {

// Whether the axiom speaks of an operator that nothing else in the goal does, as `eq s = cons(e, rest)` may.
bool defines_something(const Goal& goal, const Axiom& axiom) {
  const auto is_new = [&](const Expr& part) { return part.is_application() && is_new_name(goal, *part.op()); };
  return any_subterm(axiom.lhs, is_new) || any_subterm(axiom.rhs, is_new) || any_subterm(axiom.condition, is_new);
}

std::vector<Lemma> resolve(const Tools& tools, const Goal& goal, const AxiomReference& reference) {
  if (const auto* decl = std::get_if<AxiomDecl>(&reference)) {
    const Axiom written = Builder(*goal.module, tools.sink).parse_axiom(*decl);
    return {{.axiom = written, .defines = defines_something(goal, written)}};
  }
  const auto& label = std::get<Token>(reference);
  std::vector<Lemma> found;
  std::vector<std::string_view> known;
  for (const Axiom* axiom : goal.module->all_axioms()) {
    for (const Name each : axiom->labels) known.push_back(each.view());
    // An instance keeps the label of its axiom, which still means the axiom.
    if (axiom->has_label(label.view()) && (label.is("INIT") || !axiom->has_label("INIT")))
      found.push_back({*axiom, axiom});
  }
  if (found.empty()) {
    throw Error(label.span, fmt::format("goal {} has no axiom labelled {}", goal.name, quote(label.view())),
                suggest_spelling(label.view(), known));
  }
  return found;
}

Lemma overlapping_equation(const Tools& tools, const Goal& goal, const AxiomReference& reference) {
  const std::vector<Lemma> found = resolve(tools, goal, reference);
  const Span where = std::visit([](const auto& written) { return written.span; }, reference);
  if (found.size() > 1) throw Error(where, "more than one axiom has this label");
  if (found[0].axiom.is_transition()) throw Error(where, "critical pairs are taken between equations");
  return found[0];
}

}  // namespace

bool is_instance(const Tools& tools, const Module& module, const Axiom& sentence, const Axiom& axiom) {
  if (axiom.kind != sentence.kind || axiom.otherwise || (axiom.behavioural && !sentence.behavioural) ||
      (axiom.condition && !sentence.condition)) {
    return false;
  }
  const Signature& signature = module.signature();
  if (!signature.sorts().same_kind(signature.sort_of(axiom.lhs), signature.sort_of(sentence.lhs))) return false;
  // One term holds all the parts, so that they share one match. The conditional does not commute them.
  const auto whole = [&](const Expr& condition, const Expr& lhs, const Expr& rhs) {
    return logical(module, Builtin::If, {axiom.condition ? condition : logical(module, Builtin::True), lhs, rhs});
  };
  const Expr pattern = whole(axiom.condition, axiom.lhs, axiom.rhs);
  const auto matches = [&](const Expr& lhs, const Expr& rhs) {
    bool found = false;
    tools.engine.match(module, pattern, whole(sentence.condition, lhs, rhs),
                       [&](const Substitution& /*substitution*/) { return found = true; });
    return found;
  };
  return matches(sentence.lhs, sentence.rhs) || (!axiom.is_transition() && matches(sentence.rhs, sentence.lhs));
}

Lemmas instantiate(const Tools& tools, const Goal& goal, const Instantiation& instantiation) {
  Lemmas lemmas;
  const Token* stranger = nullptr;
  for (Lemma& lemma : resolve(tools, goal, instantiation.axiom)) {
    const Exprs variables = lemma.axiom.variables();
    Substitution& substitution = lemma.values;
    for (const auto& [name, value] : instantiation.assignments) {
      const Token& written = name;
      const auto variable = std::ranges::find_if(
          variables, [&](const Expr& each) { return names_variable(*goal.module, written, each); });
      if (variable == variables.end()) {
        stranger = &name;
        break;
      }
      const SortId sort = goal.module->signature().sort_of(*variable);
      const Tokens term = tools.flags.is_cimpa ? cimpa::in_mixfix(*goal.module, value) : value;
      substitution.push_back({*variable, Builder(*goal.module, tools.sink).parse_term(term, sort)});
    }
    if (substitution.size() < instantiation.assignments.size()) continue;
    Axiom instance = executable(instance_of(lemma.axiom, substitution));
    instance.otherwise = false;
    lemma.axiom = instance;
    lemmas.grounds.push_back(std::move(lemma));
    if (!instantiation.label.empty()) instance.labels = {instantiation.label};
    lemmas.axioms.push_back(instantiation.label.empty() ? with_label(instance, "INIT") : instance);
  }
  if (stranger && lemmas.axioms.empty())
    throw Error(stranger->span, fmt::format("the axiom has no variable {}", quote(stranger->view())));
  return lemmas;
}

Operator with_attributes(const Module& module, Operator op, const Attributes& added, Span where) {
  const SortOrder& sorts = module.signature().sorts();
  const auto related = [&](const Sort* a, const Sort* b) { return sorts.same_kind(sorts.id(a), sorts.id(b)); };
  const bool closes = added.assoc || added.idem || added.identity_use != IdentityUse::None;
  if (op.arity() != 2 || op.builtin() != Builtin::None || !related(op.arguments[0], op.arguments[1]) ||
      (closes && !related(op.arguments[0], op.result))) {
    throw Error(where, fmt::format("{} cannot be given these attributes", quote(op.name.view())));
  }
  op.attributes.assoc |= added.assoc;
  op.attributes.comm |= added.comm;
  op.attributes.idem |= added.idem;
  op.attributes.identity_use = std::max(op.attributes.identity_use, added.identity_use);
  return op;
}

Axioms laws_of(const Operator& op, const Attributes& attributes, const Expr& identity) {
  const auto apply = [&](const Expr& left, const Expr& right) { return Expr::application(&op, {left, right}); };
  const Expr x = Expr::variable(Name("X"), op.arguments[0]);
  const Expr y = Expr::variable(Name("Y"), op.arguments[1]);
  const Expr z = Expr::variable(Name("Z"), op.arguments[1]);
  Axioms laws;
  if (attributes.assoc) laws.push_back(equation(apply(apply(x, y), z), apply(x, apply(y, z)), ""));
  if (attributes.comm) laws.push_back(equation(apply(x, y), apply(y, x), ""));
  if (attributes.idem) laws.push_back(equation(apply(x, x), x, ""));
  if (identity) {
    laws.push_back(equation(apply(x, identity), x, ""));
    laws.push_back(equation(apply(identity, y), y, ""));
  }
  return laws;
}

Lemmas critical_pairs(const Tools& tools, const Goal& goal, const AxiomReference& first, const AxiomReference& second) {
  const Module& module = *goal.module;
  Lemmas lemmas;
  lemmas.grounds = {overlapping_equation(tools, goal, first), overlapping_equation(tools, goal, second)};
  const Axiom one = lemmas.grounds[0].axiom;
  const Axiom other = renamed_apart(lemmas.grounds[1].axiom, one);
  Axioms pairs = overlaps(module, one, other);
  for (Axiom& pair : overlaps(module, other, one)) {
    std::swap(pair.lhs, pair.rhs);
    pairs.push_back(pair);
  }
  Evaluator evaluator(tools, goal);
  for (const Axiom& pair : pairs) {
    Axiom normal = evaluator.normal(pair);
    if (normal.condition && is_true(normal.condition)) normal.condition = {};
    const auto repeats = [&](const Axiom& known) { return is_instance(tools, module, normal, known); };
    if (!equivalent(module.signature(), normal.lhs, normal.rhs) && std::ranges::none_of(lemmas.axioms, repeats))
      lemmas.axioms.push_back(normal);
  }
  for (const Axiom& pair : lemmas.axioms) lemmas.grounds.push_back({pair});
  lemmas.trace = evaluator.trace;
  return lemmas;
}

}  // namespace doppio::citp
