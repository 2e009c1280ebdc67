#include "rewrite/boolean_kernel.h"

#include "rewrite/machine.h"
#include "rewrite/matcher.h"
#include "term/collection.h"
#include "term/formula.h"

namespace doppio {
namespace {

// With more than 64 parts, bits are shared, which only makes more formulas be looked at.
std::uint64_t bit_of_part(std::size_t part) { return std::uint64_t{1} << part % 64; }

}  // namespace

void BooleanKernel::clear() {
  has_read_rules_ = false;
  and_triggers_.clear();
  xor_triggers_.clear();
  parts_.clear();
  atom_masks_.clear();
  node_masks_.clear();
}

void BooleanKernel::add_parts(const Expr& expr, Trigger& trigger) {
  const SymbolId symbol = machine_.terms().signature().symbol_of(expr);
  if (is_formula_symbol(symbol)) {
    for (const Expr& arg : expr.args()) add_parts(arg, trigger);
  } else if (expr.is_variable()) {
    trigger.takes_any_atom = true;
  } else if (symbol != SymbolId::True) {
    Exprs variables;
    Pattern pattern = make_pattern(machine_.terms(), *arena_, expr, variables);
    trigger.parts |= bit_of_part(parts_.size());
    parts_.push_back({std::move(pattern), variables.size()});
  }
}

void BooleanKernel::read_rules() {
  has_read_rules_ = true;
  Program& program = machine_.program();
  if (!program.convention(SymbolId::And).has_rules && !program.convention(SymbolId::Xor).has_rules) return;
  arena_ = std::make_unique<Arena>();
  for (const SymbolId symbol : {SymbolId::And, SymbolId::Xor}) {
    for (const Axiom* rule : program.rules_among(program.theory().axioms(symbol))) {
      add_parts(rule->lhs, (symbol == SymbolId::And ? and_triggers_ : xor_triggers_).emplace_back());
    }
  }
}

BooleanKernel::Mask BooleanKernel::mask_of_atom(std::uint32_t atom) {
  while (atom_masks_.size() <= atom) {
    Mask mask = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      SmallVector<Term, 8> bindings(parts_[i].variables);
      Matcher matcher(machine_.terms(), {bindings.data(), bindings.size()});
      if (matcher.match(parts_[i].pattern, machine_.store.atoms[atom_masks_.size()], [] { return true; }))
        mask |= bit_of_part(i);
    }
    atom_masks_.push_back(mask);
  }
  return atom_masks_[atom];
}

// A node is younger than its children, so the masks can be filled in order.
BooleanKernel::Mask BooleanKernel::mask_of(BddNode node) {
  const Bdd& bdd = machine_.store.bdd;
  node_masks_.resize(std::max<std::size_t>(node_masks_.size(), 2));
  while (node_masks_.size() <= index_of(node)) {
    const auto next = static_cast<BddNode>(node_masks_.size());
    const Mask own = mask_of_atom(bdd.top_variable(next));
    node_masks_.push_back(own | node_masks_[index_of(bdd.low(next))] | node_masks_[index_of(bdd.high(next))]);
  }
  return node_masks_[index_of(node)];
}

std::optional<BddNode> BooleanKernel::try_rules(SymbolId symbol, Term whole, Term* frame) {
  if (!is_collection_of(symbol, whole)) return std::nullopt;
  frame[0] = whole;
  const Term result = machine_.call(machine_.program().procedure(symbol, Role::OnWhole), frame);
  return result == machine_.terms().nothing() ? std::nullopt : std::optional(diagram_of(machine_.terms(), result));
}

BddNode BooleanKernel::rewrite_monomials(BddNode factor, std::span<const std::uint32_t> atoms,
                                         std::vector<std::uint32_t>& chosen, Term* frame) {
  Bdd& bdd = machine_.store.bdd;
  if (factor == BddNode::False) return factor;
  budget::poll();
  if (atoms.empty()) {
    const Term monomial = monomial_of(machine_.terms(), chosen);
    const BddNode unchanged = diagram_of(machine_.terms(), monomial);
    const std::optional<BddNode> rewritten = try_rules(SymbolId::And, monomial, frame);
    return rewritten ? conjoin(*rewritten, factor, frame) : bdd.conjoin(unchanged, factor);
  }
  const BddNode low = bdd.restrict(factor, atoms[0], false);
  const BddNode derivative = bdd.exclusive(low, bdd.restrict(factor, atoms[0], true));
  const BddNode without_atom = rewrite_monomials(low, atoms.subspan(1), chosen, frame);
  chosen.push_back(atoms[0]);
  const BddNode with_atom = rewrite_monomials(derivative, atoms.subspan(1), chosen, frame);
  chosen.pop_back();
  return bdd.exclusive(without_atom, with_atom);
}

BddNode BooleanKernel::conjoin(BddNode a, BddNode b, Term* frame) {
  const BddNode product = machine_.store.bdd.conjoin(a, b);
  if (Bdd::is_constant(product) || product == a || product == b) return product;
  if (and_triggers_.empty()) return rewrite_sum(product, frame);
  const Mask present = mask_of(product);
  Trigger triggered;
  for (const Trigger& trigger : and_triggers_) {
    if ((present & trigger.parts) == trigger.parts)
      triggered = {triggered.parts | trigger.parts, triggered.takes_any_atom || trigger.takes_any_atom};
  }
  std::vector<std::uint32_t> atoms;
  if (triggered.parts != 0 || triggered.takes_any_atom) {
    for (std::uint32_t atom = 0; atom <= machine_.store.bdd.top_variable(product); ++atom) {
      if (triggered.takes_any_atom || (mask_of_atom(atom) & triggered.parts) != 0) atoms.push_back(atom);
    }
  }
  std::vector<std::uint32_t> chosen;
  return rewrite_sum(atoms.empty() ? product : rewrite_monomials(product, atoms, chosen, frame), frame);
}

BddNode BooleanKernel::rewrite_sum(BddNode sum, Term* frame) {
  if (std::ranges::none_of(xor_triggers_,
                           [&](const Trigger& trigger) { return (mask_of(sum) & trigger.parts) == trigger.parts; }))
    return sum;
  Terms& terms = machine_.terms();
  return try_rules(SymbolId::Xor, written_out(terms, SymbolId::Xor, formula_of(terms, sum)), frame).value_or(sum);
}

BddNode BooleanKernel::exclusive(BddNode a, BddNode b, Term* frame) {
  const BddNode sum = machine_.store.bdd.exclusive(a, b);
  return a == BddNode::False || b == BddNode::False ? sum : rewrite_sum(sum, frame);
}

Term BooleanKernel::apply(Builtin connective, Term a, Term b, Term* frame) {
  Terms& terms = machine_.terms();
  if (connective == Builtin::Not) b = terms.boolean(true);
  if (!is_boolean(terms, a) || !is_boolean(terms, b)) return {};
  ++machine_.rewrites;
  // A constant often decides, and then the other side need not become an atom.
  if (connective == Builtin::And || connective == Builtin::Or) {
    const Term neutral = terms.boolean(connective == Builtin::And);
    const Term absorbing = terms.boolean(connective == Builtin::Or);
    if (a == neutral || b == absorbing) return b;
    if (b == neutral || a == absorbing) return a;
  }
  if (!has_read_rules_) read_rules();
  const bool plain = and_triggers_.empty() && xor_triggers_.empty();
  if (const Term monomial = plain && connective == Builtin::And ? conjoin_long_monomials(terms, a, b) : Term())
    return monomial;
  Bdd& bdd = machine_.store.bdd;
  const BddNode x = diagram_of(terms, a);
  const BddNode y = diagram_of(terms, b);

  BddNode result = BddNode::False;
  switch (connective) {
    case Builtin::And: result = conjoin(x, y, frame); break;
    case Builtin::Not:
    case Builtin::Xor: result = exclusive(x, y, frame); break;
    case Builtin::Iff: result = exclusive(x, exclusive(y, BddNode::True, frame), frame); break;
    default: {
      const bool is_or = connective == Builtin::Or;
      if (plain || (is_or && x == y)) return formula_of(terms, bdd.disjoin(is_or ? x : bdd.negate(x), y));
      const BddNode both = conjoin(x, y, frame);
      result = exclusive(both, exclusive(x, is_or ? y : BddNode::True, frame), frame);
    }
  }
  return formula_of(terms, result);
}

}  // namespace doppio
