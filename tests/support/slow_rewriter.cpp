#include "tests/support/slow_rewriter.h"

#include <cmath>

namespace doppio::testing {
namespace {

Tree truth(bool value) { return {value ? SymbolId::True : SymbolId::False}; }
Tree number(long long value) { return {SymbolId::Integer, std::to_string(value)}; }

}  // namespace

bool Tree::operator==(const Tree& other) const {
  return symbol == other.symbol && text == other.text && args == other.args;
}

bool Tree::operator<(const Tree& other) const {
  if (symbol != other.symbol) return symbol < other.symbol;
  if (text != other.text) return text < other.text;
  return std::lexicographical_compare(args.begin(), args.end(), other.args.begin(), other.args.end());
}

std::vector<Tree> SlowRewriter::elements(SymbolId symbol, const Tree& term) const {
  const Symbol& about = signature_.symbol(symbol);
  if (about.is_assoc() && term.symbol == symbol) return term.args;
  if (term.symbol == SymbolId::Nothing || (about.matches_identity() && term == tree(about.identity()))) return {};
  return {term};
}

Tree SlowRewriter::make(SymbolId symbol, const std::vector<Tree>& args) const {
  const Symbol& about = signature_.symbol(symbol);
  Tree term{symbol, "", SortId::Universal, args};
  if (about.is_assoc() || about.matches_identity()) {
    term.args.clear();
    for (const Tree& arg : args) std::ranges::copy(elements(symbol, arg), std::back_inserter(term.args));
    if (term.args.empty()) return about.matches_identity() ? tree(about.identity()) : Tree();
    if (term.args.size() == 1) return term.args[0];
  }
  if (about.is_comm()) std::sort(term.args.begin(), term.args.end());
  return term;
}

Tree SlowRewriter::tree(const Expr& expr) const {
  if (expr.is_literal()) return {signature_.symbol_of(expr), expr.value()};
  if (expr.is_variable()) return {SymbolId::Variable, expr.name().str(), signature_.sort_of(expr)};
  std::vector<Tree> args;
  for (const Expr& arg : expr.args()) args.push_back(tree(arg));
  return make(signature_.symbol_of(expr), args);
}

SortId SlowRewriter::sort_of(const Tree& term) const {
  if (term.symbol == SymbolId::Integer) return signature_.literal_sort(LiteralKind::Integer, term.text);
  std::vector<SortId> sorts;
  for (const Tree& arg : term.args) sorts.push_back(sort_of(arg));
  while (signature_.symbol(term.symbol).is_assoc() && sorts.size() > 2) {
    const SortId joined = signature_.result_sort(term.symbol, std::span(sorts).last(2));
    sorts.pop_back();
    sorts.back() = joined;
  }
  return signature_.result_sort(term.symbol, sorts);
}

// Every way to see the subject as the symbol applied to that many parts. An empty part is the identity, or nothing.
std::vector<std::vector<Tree>> SlowRewriter::divisions(SymbolId symbol, const Tree& subject, std::size_t parts) const {
  const Symbol& about = signature_.symbol(symbol);
  std::vector<std::vector<Tree>> all;
  if (!about.is_assoc()) {
    if (subject.symbol == symbol) all.push_back(subject.args);
    if (subject.symbol == symbol && about.is_comm()) all.push_back({subject.args[1], subject.args[0]});
    if (about.matches_identity())
      all.insert(all.end(), {{subject, tree(about.identity())}, {tree(about.identity()), subject}});
    return all;
  }
  const std::vector<Tree> items = elements(symbol, subject);
  if (std::pow(parts, items.size()) > 3000) throw TooLarge();
  for (std::vector<std::size_t> owner(items.size());;) {
    if (about.is_comm() || std::ranges::is_sorted(owner)) {
      std::vector<std::vector<Tree>> shares(parts);
      for (std::size_t i = 0; i < items.size(); ++i) shares[owner[i]].push_back(items[i]);
      all.emplace_back();
      for (const std::vector<Tree>& share : shares) all.back().push_back(make(symbol, share));
    }
    std::size_t digit = 0;
    while (digit < owner.size() && ++owner[digit] == parts) owner[digit++] = 0;
    if (digit == owner.size()) return all;
  }
}

std::set<TreeBindings> SlowRewriter::matches(const Tree& pattern, const Tree& subject,
                                             const TreeBindings& bound) const {
  if (pattern.symbol == SymbolId::Variable) {
    const bool fits = pattern.sort == SortId::Universal ||
                      (subject.symbol != SymbolId::Nothing && signature_.sorts().leq(sort_of(subject), pattern.sort));
    TreeBindings more = bound;
    return fits && more.emplace(pattern.text, subject).first->second == subject ? std::set{more}
                                                                                : std::set<TreeBindings>();
  }
  if (pattern.args.empty()) return pattern == subject ? std::set{bound} : std::set<TreeBindings>();
  if (subject.symbol == SymbolId::Nothing) return {};
  std::set<TreeBindings> all;
  for (const std::vector<Tree>& parts : divisions(pattern.symbol, subject, pattern.args.size())) {
    std::set<TreeBindings> so_far{bound};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for (const TreeBindings& bindings : std::exchange(so_far, {}))
        so_far.merge(matches(pattern.args[i], parts[i], bindings));
    }
    all.merge(so_far);
  }
  return all;
}

std::optional<Tree> SlowRewriter::compute(const Tree& term) const {
  const Builtin builtin = signature_.symbol(term.symbol).builtin();
  const std::vector<Tree>& args = term.args;
  const auto truths = static_cast<std::size_t>(std::ranges::count(args, truth(true)));
  const auto value = [&](std::size_t i) { return std::stoll(args[i].text); };
  long long total = builtin == Builtin::Multiply ? 1 : 0;
  switch (builtin) {
    case Builtin::Identical: return truth(args[0] == args[1]);
    case Builtin::NotIdentical: return truth(args[0] != args[1]);
    case Builtin::Not: return truth(truths == 0);
    case Builtin::And: return truth(truths == args.size());
    case Builtin::Or: return truth(truths > 0);
    case Builtin::Xor: return truth(truths % 2 == 1);
    case Builtin::Iff: return truth(truths != 1);
    case Builtin::Implies: return truth(args[0] == truth(false) || args[1] == truth(true));
    case Builtin::Add:
    case Builtin::Multiply:
      for (std::size_t i = 0; i < args.size(); ++i)
        total = builtin == Builtin::Add ? total + value(i) : total * value(i);
      return number(total);
    case Builtin::Remainder: return number(value(0) % value(1));
    case Builtin::Quotient: return number(value(0) / value(1));
    case Builtin::Distance: return number(std::abs(value(0) - value(1)));
    case Builtin::Predecessor: return number(value(0) - 1);
    case Builtin::Less: return truth(value(0) < value(1));
    case Builtin::LessEqual: return truth(value(0) <= value(1));
    default: return std::nullopt;
  }
}

std::vector<Tree> SlowRewriter::results(const Axiom& axiom, const Tree& term, bool all) const {
  Tree lhs = tree(axiom.lhs);
  Tree rhs = tree(axiom.rhs);
  if (lhs.symbol != term.symbol) return {};
  if (const Symbol& head = signature_.symbol(lhs.symbol); head.is_assoc()) {
    const Tree front{SymbolId::Variable, "front rest"};
    const Tree back{SymbolId::Variable, "back rest"};
    rhs = {lhs.symbol, "", SortId::Universal, head.is_comm() ? std::vector{rhs, back} : std::vector{front, rhs, back}};
    if (!head.is_comm()) lhs.args.insert(lhs.args.begin(), front);
    lhs.args.push_back(back);
  }
  std::vector<Tree> found;
  for (const TreeBindings& bindings : matches(lhs, term)) {
    if (axiom.condition && normalise(tree(axiom.condition), bindings) != truth(true)) continue;
    found.push_back(normalise(rhs, bindings));
    if (!all) break;
  }
  return found;
}

Tree SlowRewriter::normalise(const Tree& term, const TreeBindings& bindings) const {
  if (term.symbol == SymbolId::Variable) return bindings.at(term.text);
  if (term.symbol == SymbolId::Integer) return term;
  if (signature_.symbol(term.symbol).builtin() == Builtin::If) {
    return normalise(term.args[normalise(term.args[0], bindings) == truth(true) ? 1 : 2], bindings);
  }
  Tree redex{term.symbol};
  for (const Tree& arg : term.args) redex.args.push_back(normalise(arg, bindings));
  if (std::optional<Tree> computed = compute(redex)) return *computed;
  redex = make(term.symbol, redex.args);
  for (const Axiom* axiom : axioms_) {
    if (axiom->is_transition() || signature_.symbol_of(axiom->lhs) != redex.symbol) continue;
    if (const std::vector<Tree> found = results(*axiom, redex, false); !found.empty()) return found[0];
  }
  return redex;
}

std::set<Tree> SlowRewriter::successors(const Tree& state) const {
  std::set<Tree> next;
  for (const Axiom* axiom : axioms_) {
    if (axiom->is_transition()) std::ranges::copy(results(*axiom, state, true), std::inserter(next, next.end()));
  }
  return next;
}

std::set<Tree> SlowRewriter::reachable(const Tree& start) const {
  std::set<Tree> seen{start};
  for (std::vector<Tree> pending{start}; !pending.empty();) {
    const std::set<Tree> next = successors(pending.back());
    pending.pop_back();
    std::ranges::copy_if(next, std::back_inserter(pending),
                         [&](const Tree& state) { return seen.insert(state).second; });
  }
  return seen;
}

}  // namespace doppio::testing
