#include "inspect/focus.h"

#include <fmt/format.h>

#include "support/diagnostic.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

Expr replace_at(const Expr& term, std::span<const std::size_t> path, const Expr& replacement) {
  if (path.empty()) return replacement;
  budget::poll();
  Exprs args = term.args();
  args[path[0]] = replace_at(args[path[0]], path.subspan(1), replacement);
  return term.with_args(std::move(args));
}

std::size_t position_in(const Selector& selector, std::size_t number, std::size_t count) {
  if (number < 1 || number > count) {
    throw Error(selector.span, fmt::format("there is no argument {} here: the term has {}", number,
                                           count == 0 ? "none" : std::to_string(count)));
  }
  return number - 1;
}

// Regroups the associative term at `place` so that the selected arguments are one subterm.
Place gather(const Signature& signature, const Place& place, const Selector& selector) {
  const Expr term = place.part();
  const bool is_subset = selector.kind == Selector::Kind::Subset;
  const Attributes none;
  const Attributes& attributes = term.is_application() ? signature.symbol(signature.symbol_of(term)).attributes : none;
  if (!attributes.assoc || (is_subset && !attributes.comm)) {
    throw Error(selector.span, is_subset ? "`{ }` selects from a term whose operator is associative and commutative"
                                         : "`[ ]` selects from a term whose operator is associative");
  }
  const Exprs parts = flatten(signature, signature.symbol_of(term), term);
  std::vector<std::size_t> positions;
  for (const std::size_t number : selector.numbers) add_unique(positions, position_in(selector, number, parts.size()));
  if (!is_subset && positions.front() > positions.back()) throw Error(selector.span, "this range is empty");
  Exprs before;
  Exprs inside;
  Exprs after;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool selected = is_subset ? contains(positions, i) : i >= positions.front() && i <= positions.back();
    (selected ? inside : inside.empty() && !is_subset ? before : after).push_back(parts[i]);
  }
  Path path = place.path;
  path.insert(path.end(), before.size(), 1);
  if (!after.empty()) path.push_back(0);
  before.push_back(fold_right(term.op(), inside));
  before.insert(before.end(), after.begin(), after.end());
  return {place.replaced_by(fold_right(term.op(), before)), std::move(path)};
}

// The rule, and for an associative left side the forms that leave other arguments beside it.
std::vector<Axiom> extensions(const Signature& signature, const Axiom& rule, const Expr& term) {
  std::vector<Axiom> forms{rule};
  if (!rule.lhs.is_application() || !term.is_application()) return forms;
  const SymbolId id = signature.symbol_of(rule.lhs);
  const Symbol& symbol = signature.symbol(id);
  if (!symbol.is_assoc() || id != signature.symbol_of(term)) return forms;
  const Sort* anything = symbol.top().op->result->error_sort();
  const auto extend = [&](Axiom form, bool on_left) {
    const Expr rest = Expr::variable(Name(on_left ? "left rest" : "right rest"), anything);
    for (Expr* side : {&form.lhs, &form.rhs})
      *side = Expr::application(term.op(), on_left ? Exprs{rest, *side} : Exprs{*side, rest});
    forms.push_back(std::move(form));
  };
  extend(rule, false);
  if (symbol.is_comm()) return forms;
  extend(forms.back(), true);
  extend(rule, true);
  return forms;
}

std::optional<RuleMatch> first_match(Engine& engine, const Module& module, const Axiom& rule, const Expr& term,
                                     bool needs_true_condition) {
  const Signature& signature = module.signature();
  for (const Axiom& form : extensions(signature, rule, term)) {
    std::vector<Substitution> matches;
    engine.match(module, form.lhs, term, [&](const Substitution& bindings) {
      matches.push_back(bindings);
      return !needs_true_condition;
    });
    for (Substitution& bindings : matches) {
      const Expr condition = form.condition ? substitute(form.condition, bindings) : Expr();
      if (needs_true_condition && !has_builtin_head(engine.reduce(module, condition).result, Builtin::True)) continue;
      const Expr result = substitute(form.rhs, bindings);
      const bool is_extended = !form.lhs.is(rule.lhs);
      std::erase_if(bindings, [&](const Binding& binding) { return !occurs_in(binding.variable, rule.lhs); });
      return RuleMatch{std::move(bindings), is_extended ? remove_identities(signature, result) : result,
                       needs_true_condition ? Expr() : condition};
    }
  }
  return std::nullopt;
}

}  // namespace

Expr Place::part() const {
  const Expr* term = &whole;
  for (const std::size_t position : path) term = &term->arg(position);
  return *term;
}

Expr Place::replaced_by(const Expr& replacement) const { return replace_at(whole, path, replacement); }

std::optional<RuleMatch> match_rule(Engine& engine, const Module& module, const Axiom& rule, const Expr& term) {
  return first_match(engine, module, rule, term, false);
}

Place Focus::locate(const Signature& signature, std::span<const Selector> selectors) const {
  Place place{term(), {}};
  for (auto selector = selectors.rbegin(); selector != selectors.rend(); ++selector) {
    switch (selector->kind) {
      case Selector::Kind::Top: break;
      case Selector::Kind::Chosen: place = chosen_; break;
      case Selector::Kind::Arguments:
        for (const std::size_t number : selector->numbers)
          place.path.push_back(position_in(*selector, number, place.part().args().size()));
        break;
      case Selector::Kind::Range:
      case Selector::Kind::Subset: place = gather(signature, place, *selector); break;
    }
  }
  return place;
}

Focus::Applied Focus::apply(Engine& engine, const Module& module, const Axiom& rule, const Place& place, bool within,
                            bool reduce_conditions) {
  Applied applied = Applied::No;
  Expr whole = place.whole;
  std::vector<std::pair<Expr, Path>> unvisited{{place.part(), place.path}};
  while (!unvisited.empty()) {
    budget::poll();
    const auto [part, path] = std::move(unvisited.back());
    unvisited.pop_back();
    const std::optional<RuleMatch> match = first_match(engine, module, rule, part, reduce_conditions && rule.condition);
    if (match && match->condition) {
      pending_.push_back({{whole, path}, rule, match->result, match->condition});
      chosen_ = {match->condition, {}};
      return Applied::AwaitsCondition;
    }
    if (match) {
      whole = replace_at(whole, path, match->result);
      applied = Applied::Yes;
    } else if (within) {
      for (std::size_t i = part.args().size(); i-- > 0;) unvisited.emplace_back(part.arg(i), path).second.push_back(i);
    }
  }
  if (applied == Applied::Yes) chosen_ = {whole, {}};
  return applied;
}

std::optional<bool> Focus::settle() {
  const bool holds = has_builtin_head(term(), Builtin::True);
  if (pending_.empty() || (!holds && !has_builtin_head(term(), Builtin::False))) return std::nullopt;
  const Pending step = std::move(pending_.back());
  pending_.pop_back();
  replace(step.place, holds ? step.replacement : step.place.part());
  return holds;
}

}  // namespace doppio
