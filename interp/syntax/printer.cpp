#include "syntax/printer.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "term/literal.h"

namespace doppio {

std::string spaced_form(const Form& form) {
  std::string text;
  for (const Name token : form) {
    if (!text.empty()) text += ' ';
    text += token.empty() ? "_" : token.view();
  }
  return text;
}

std::string Printer::sort(const Sort* sort) const {
  const SortOrder& sorts = scope_.signature().sorts();
  return sorts.has(sort) ? sorts.display_name(sorts.id(sort)) : sort->name.str();
}

void Printer::write(const Expr& expr, bool parenthesise, Exprs& seen, std::string& out) const {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return write(expr, parenthesise, seen, out); });
  if (expr.is_literal()) {
    out += spell_literal(expr);
    return;
  }
  if (!expr.is_application()) {
    out += expr.name().view();
    if (contains(seen, expr) || scope_.lookup(expr.name()) == expr) return;
    std::erase_if(seen, [&](const Expr& hidden) { return hidden.name() == expr.name(); });
    seen.push_back(expr);
    out += ':' + sort(expr.sort());
    return;
  }
  budget::poll();
  const Operator& op = *expr.op();
  if (!op.is_mixfix()) {
    out += op.form.size() == 1 ? op.name.view() : std::string_view(spaced_form(op.form));
    for (std::size_t i = 0; i < op.arity(); ++i) {
      out += i == 0 ? '(' : ',';
      write(expr.arg(i), true, seen, out);
    }
    if (op.arity() > 0) out += ')';
    return;
  }
  if (parenthesise) out += '(';
  std::size_t next = 0;
  for (std::size_t i = 0; i < op.form.size(); ++i) {
    if (i > 0) out += ' ';
    if (op.form[i].empty()) {
      write(expr.arg(next++), true, seen, out);
    } else {
      out += op.form[i].view();
    }
  }
  if (parenthesise) out += ')';
}

std::string Printer::term(const Expr& expr) const {
  std::string out;
  Exprs seen;
  write(expr, false, seen, out);
  return out;
}

std::string Printer::operand(const Expr& expr) const {
  std::string out;
  Exprs seen;
  write(expr, true, seen, out);
  return out;
}

std::string Printer::with_sort(const Expr& expr, std::optional<SortId> sort) const {
  const Signature& signature = scope_.signature();
  const std::string sort_name = signature.sorts().display_name(sort ? *sort : signature.sort_of(expr));
  if (expr.is_variable()) return fmt::format("{}:{}", expr.name().view(), sort_name);
  return "(" + term(expr) + "):" + sort_name;
}

std::string Printer::axiom(const Axiom& axiom, std::string_view before_if) const {
  std::string out = fmt::format("{}{}{} ", axiom.behavioural ? "b" : "", axiom.condition ? "c" : "",
                                axiom.is_transition() ? "trans" : "eq");
  for (std::size_t i = 0; i < axiom.labels.size(); ++i) {
    out += fmt::format("{}{}{}", i == 0 ? "[" : "", axiom.labels[i].view(), i + 1 == axiom.labels.size() ? "]: " : " ");
  }
  Exprs seen;
  write(axiom.lhs, true, seen, out);
  out += axiom.is_transition() ? " => " : " = ";
  write(axiom.rhs, true, seen, out);
  if (axiom.condition) {
    out += fmt::format("{}if ", before_if);
    write(axiom.condition, true, seen, out);
  }
  return axiom.otherwise ? out + " {owise}" : out;
}

std::string Printer::substitution(const Substitution& substitution) const {
  std::string out;
  for (const Binding& binding : substitution) {
    out += fmt::format("{}{} |-> {}", out.empty() ? "{ " : ", ", term(binding.variable), operand(binding.value));
  }
  return out.empty() ? "{}" : out + " }";
}

std::string Printer::declaration(const Operator& op) const {
  const Attributes& attributes = op.attributes;
  const std::string form = spaced_form(op.form);
  std::string out =
      fmt::format("{} {} :", attributes.behavioural ? "bop" : "op", contains(op.form, ":") ? "(" + form + ")" : form);
  for (const Sort* argument : op.arguments) out += " " + sort(argument);
  out += " -> " + sort(op.result);
  std::string list;
  const auto flag = [&](bool present, std::string_view word) {
    if (present) list += fmt::format(" {}", word);
  };
  flag(attributes.assoc, "assoc");
  flag(attributes.comm, "comm");
  flag(attributes.idem, "idem");
  if (op.identity)
    list +=
        fmt::format(" {}: ({})", attributes.identity_use == IdentityUse::Matching ? "id" : "idr", term(op.identity));
  flag(attributes.constr, "constr");
  flag(attributes.memo, "memo");
  flag(attributes.coherent, "coherent");
  if (attributes.strategy) {
    std::string steps;
    for (const int step : *attributes.strategy) steps += fmt::format("{}{}", steps.empty() ? "" : " ", step);
    list += fmt::format(" strat: ({})", steps);
  }
  if (attributes.precedence) list += fmt::format(" prec: {}", *attributes.precedence);
  flag(attributes.grouping == Grouping::Left, "l-assoc");
  flag(attributes.grouping == Grouping::Right, "r-assoc");
  return list.empty() ? out : fmt::format("{} {{{} }}", out, list);
}

}  // namespace doppio
