#include "prove/cover/fit.h"

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {

bool Fit::attempt(FunctionRef<bool()> test) {
  const std::size_t before = splits.size();
  if (test()) return true;
  splits.resize(before);
  return false;
}

bool Fit::overlap(SortId a, SortId b) const {
  const SortOrder& sorts = signature_.sorts();
  return std::ranges::any_of(sorts.declared(), [&](const Sort* common) {
    return sorts.leq(sorts.id(common), a) && sorts.leq(sorts.id(common), b);
  });
}

bool Fit::may_have_sort(const Expr& term, SortId sort) {
  const SortOrder& sorts = signature_.sorts();
  if (sorts.leq(signature_.sort_of(term), sort)) return true;
  if (term.is_variable()) {
    if (!overlap(signature_.sort_of(term), sort) || generators_.cases(signature_.sort_of(term)).empty()) return false;
    splits.push_back({term});
    return true;
  }
  if (term.is_ground()) return false;
  const Symbol& symbol = signature_.symbol(signature_.symbol_of(term));
  const bool overloaded =
      std::ranges::any_of(symbol.ranks, [&](const Rank& rank) { return sorts.leq(rank.result, sort); });
  const Parts parts = symbol.is_assoc() ? parts_of(signature_.symbol_of(term), term) : Parts();
  if (!overloaded && (!symbol.identity() || parts.elements.size() > 1)) return false;
  for (const Expr& variable : overloaded ? variables_of(term) : parts.rests) {
    if (!generators_.is_open(signature_.sort_of(variable)))
      splits.push_back({.variable = variable, .grows = overloaded});
  }
  return true;
}

bool Fit::may_become(const Expr& variable, const Expr& term) {
  const SortId sort = signature_.sort_of(variable);
  if (!generators_.is_open(sort)) {
    const bool possible = term.args().empty() ? signature_.sorts().leq(signature_.sort_of(term), sort)
                                              : overlap(sort, signature_.sort_of(term));
    if (possible) splits.push_back({variable});
    return possible;
  }
  // An open sort has values that no term describes, so a term with variables of its own covers no case of it.
  if (!term.is_ground() || subject_.separates(signature_, variable, term) ||
      !signature_.sorts().leq(signature_.sort_of(term), sort))
    return false;
  splits.push_back({variable, term});
  return true;
}

bool Fit::may_match(const Expr& term, const Expr& pattern) {
  budget::poll();
  if (pattern.is_variable()) return may_have_sort(term, signature_.sort_of(pattern));
  for (const Expr* side : {&pattern, &term}) {
    if (side->is_application() && signature_.symbol(signature_.symbol_of(*side)).is_assoc())
      return attempt([&] { return may_match_collection(signature_.symbol_of(*side), term, pattern); });
  }
  if (term.is_variable()) return may_become(term, pattern);
  if (!term.is_application() || !pattern.is_application()) return term == pattern;
  return signature_.symbol_of(term) == signature_.symbol_of(pattern) && may_match_arguments(term, pattern);
}

bool Fit::may_match_arguments(const Expr& term, const Expr& pattern) {
  const auto in_order = [&](const Exprs& args) {
    return attempt([&] {
      return std::ranges::equal(args, pattern.args(), [&](const Expr& a, const Expr& b) { return may_match(a, b); });
    });
  };
  const bool straight = in_order(term.args());
  const bool swapped = signature_.symbol(signature_.symbol_of(term)).is_comm() && in_order({term.arg(1), term.arg(0)});
  return straight || swapped;
}

Fit::Parts Fit::parts_of(SymbolId symbol, const Expr& expr) const {
  const Symbol& joiner = signature_.symbol(symbol);
  Parts parts;
  for (const Expr& part : flatten(signature_, symbol, expr)) {
    if (joiner.identity() && equivalent(signature_, part, joiner.identity())) continue;
    const bool is_rest = part.is_variable() && std::ranges::any_of(joiner.ranks, [&](const Rank& rank) {
                           return signature_.sorts().leq(rank.result, signature_.sort_of(part));
                         });
    parts.all.push_back(part);
    (is_rest ? parts.rests : parts.elements).push_back(part);
  }
  return parts;
}

// Takes away the elements that face each other at the two ends of a sequence.
bool Fit::may_match_ends(Parts& term, Parts& pattern) {
  for (const Generators::End end : {Generators::End::Front, Generators::End::Back}) {
    const auto at_end = [&](Exprs& parts) { return end == Generators::End::Front ? parts.begin() : parts.end() - 1; };
    while (!term.all.empty() && !pattern.all.empty() && !contains(pattern.rests, *at_end(pattern.all))) {
      if (contains(term.rests, *at_end(term.all))) {
        splits.push_back({.variable = *at_end(term.all), .end = end});
        break;
      }
      if (!may_match(*at_end(term.all), *at_end(pattern.all))) return false;
      for (Parts* side : {&term, &pattern}) {
        side->all.erase(at_end(side->all));
        side->elements.erase(at_end(side->elements));
      }
    }
  }
  return true;
}

bool Fit::may_match_collection(SymbolId symbol, const Expr& term, const Expr& pattern) {
  Parts have = parts_of(symbol, term);
  Parts want = parts_of(symbol, pattern);
  const std::size_t first = splits.size();
  if (!signature_.symbol(symbol).is_comm() && !may_match_ends(have, want)) return false;
  const std::size_t least_rest = signature_.symbol(symbol).matches_identity() ? 0 : 1;
  const auto least_size = [&](const Parts& parts) { return parts.elements.size() + least_rest * parts.rests.size(); };
  if (have.rests.empty() && least_size(want) > have.elements.size()) return false;
  if (want.rests.empty() && have.elements.size() > want.elements.size()) return false;

  std::vector<bool> placed(have.elements.size());
  std::size_t unplaced = 0;
  for (const Expr& wanted : want.elements) {
    bool found = false;
    for (std::size_t i = 0; i < have.elements.size(); ++i) {
      if (may_match(have.elements[i], wanted)) found = placed[i] = true;
    }
    unplaced += found ? 0 : 1;
  }
  if (want.rests.empty() && contains(placed, false)) return false;
  if (have.rests.empty() && unplaced > 0) return false;

  const bool grows = !want.rests.empty() && have.elements.size() >= least_size(want);
  if (grows && unplaced > 0) {
    for (Split& split : std::span(splits).subspan(first)) split.grows = true;
  }
  const bool takes_anything = want.elements.empty() && least_rest == 0 && !want.rests.empty();
  for (const Expr& rest : have.rests) {
    if (!takes_anything) splits.push_back({.variable = rest, .grows = grows});
  }
  // The rest of the pattern may be of a lower sort than the whole.
  if (want.rests.size() == 1 && want.elements.empty()) {
    for (const Expr& part : have.all) may_have_sort(part, signature_.sort_of(want.rests[0]));
  }
  return true;
}

bool Fit::may_equal(const Expr& a, const Expr& b) {
  budget::poll();
  if (equivalent(signature_, a, b)) return true;
  if (subject_.separates(signature_, a, b) || (a.is_ground() && b.is_ground())) return false;
  const SortOrder& sorts = signature_.sorts();
  for (const auto& [variable, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (!variable.is_variable() || occurs_in(variable, other) ||
        !sorts.leq(signature_.sort_of(other), signature_.sort_of(variable)))
      continue;
    // A finite sort may have too few values for all the terms that would be said to differ.
    splits.push_back({variable, generators_.is_finite(signature_.sort_of(variable)) ? Expr() : other});
    return true;
  }
  const auto has_theory = [&](const Expr& side) {
    return side.is_application() && (side.op()->attributes.assoc || side.op()->attributes.comm);
  };
  if (a.is_variable() || b.is_variable() || has_theory(a) || has_theory(b)) {
    if (!has_theory(a) && !has_theory(b) && !overlap(signature_.sort_of(a), signature_.sort_of(b))) return false;
    const std::size_t before = splits.size();
    Exprs variables = variables_of(a);
    collect_variables(b, variables);
    for (const Expr& variable : variables) {
      if (!generators_.is_open(signature_.sort_of(variable))) splits.push_back({.variable = variable, .grows = true});
    }
    if (splits.size() > before || !has_theory(a)) return true;
    // What is left are elements of open sorts, which may be equal in any pairing.
    bool possible = false;
    for (const Expr& left : flatten(signature_, signature_.symbol_of(a), a)) {
      for (const Expr& right : flatten(signature_, signature_.symbol_of(a), b))
        possible |= !equivalent(signature_, left, right) && !has_theory(right) && may_equal(left, right);
    }
    return possible;
  }
  return a.is_application() && b.is_application() && signature_.symbol_of(a) == signature_.symbol_of(b) && attempt([&] {
           return std::ranges::equal(a.args(), b.args(), [&](const Expr& x, const Expr& y) { return may_equal(x, y); });
         });
}

}  // namespace doppio
