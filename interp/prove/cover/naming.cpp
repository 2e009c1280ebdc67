#include "prove/cover/naming.h"

#include <fmt/format.h>

#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio {

Expr Naming::new_constant(const Expr& variable) {
  std::string stem = variable.name().str();
  std::erase(stem, '`');
  if (stem.starts_with("REST")) stem = " ";
  if (stem.starts_with(' '))
    stem = std::isalpha(static_cast<unsigned char>(variable.sort()->name.view()[0])) != 0
               ? variable.sort()->name.view().substr(0, 1)
               : "x";
  if (variable.is_variable())
    std::ranges::transform(stem, stem.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto is_taken = [&](Name name) {
    return !module_.signature().named(name).empty() || module_.lookup(name) ||
           std::ranges::find(made_, name, &Operator::name) != made_.end();
  };
  Name name(stem);
  for (std::size_t number = 1; is_taken(name); ++number) name = Name(stem + std::to_string(number));
  Operator& op = made_.emplace_back();
  op.set_form({name});
  op.result = variable.sort();
  return Expr::application(&op);
}

Expr Naming::named(const Expr& term) {
  return replace_subterms(term, [&](const Expr& part) {
    if (!part.is_variable() && !part.is_backquoted()) return Expr();
    const auto known = std::ranges::find(names_, part, &Binding::variable);
    return known != names_.end() ? known->value : names_.emplace_back(Binding{part, new_constant(part)}).value;
  });
}

bool Naming::were_given_distinct(const Expr& a, const Expr& b) const {
  return std::ranges::any_of(given_, [&](const StatePattern& state) {
    return std::ranges::any_of(state.pattern.distinct, [&](const auto& pair) {
      const Expr first = substitute(pair.first, state.constants);
      const Expr second = substitute(pair.second, state.constants);
      return (first == a && second == b) || (first == b && second == a);
    });
  });
}

std::string Naming::pattern_text(const ValuePattern& pattern, std::string remark) {
  Substitution names;
  for (const Expr& variable : variables_of(pattern.term)) {
    Exprs candidates;
    for (const StatePattern& state : given_) {
      for (const Binding& constant : state.constants) {
        if (constant.variable.sort() == variable.sort() && !constant.value.is_variable())
          add_unique(candidates, constant.value);
      }
    }
    for (const Operator& op : made_) {
      if (op.result == variable.sort()) candidates.push_back(Expr::application(&op));
    }
    const auto fits = [&](const Expr& candidate) {
      return std::ranges::none_of(names, [&](const Binding& other) {
        return other.value == candidate || (were_given_distinct(other.value, candidate) &&
                                            !pattern.separates(module_.signature(), other.variable, variable));
      });
    };
    const auto chosen = std::ranges::find_if(candidates, fits);
    names.push_back({variable, chosen == candidates.end() ? new_constant(variable) : *chosen});
  }
  const Printer printer(module_);
  for (const auto& [first, second] : pattern.distinct) {
    remark += fmt::format("{}{} differs from {}", remark.empty() ? "" : "; ", printer.operand(substitute(first, names)),
                          printer.operand(substitute(second, names)));
  }
  return fmt::format("{} .{}{}", printer.operand(substitute(pattern.term, names)), remark.empty() ? "" : "  -- ",
                     remark);
}

std::string Naming::declarations(std::string_view indent) const {
  std::string text;
  for (const Operator& op : made_) text += fmt::format("{}{} .\n", indent, Printer(module_).declaration(op));
  return text;
}

std::string rule_title(const Axiom& rule) {
  return rule.labels.empty() ? "the rule at " + location_of(rule.span) : "rule " + quote(rule.labels[0].view());
}

}  // namespace doppio
