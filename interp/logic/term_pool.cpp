#include "logic/term_pool.h"

#include <cassert>

#include "support/budget.h"
#include "term/expr_theory.h"
#include "term/literal.h"

namespace doppio::logic {
namespace {

constexpr std::uint32_t kLargestTerm = 1U << 20;  // As a tree: whatever is proved has to be printed.

}  // namespace

Id replacement_for(const Replacements& replacements, Id from) {
  const auto found = std::ranges::find(replacements, from, &Replacement::from);
  return found == replacements.end() ? Id::None : found->to;
}

TermPool::TermPool(const Signature& signature, std::vector<SortId> coarse)
    : signature_(signature), coarse_(std::move(coarse)), bool_(signature.sorts().with_role(SortRole::Bool)) {
  store({});
  for (const Builtin value : {Builtin::True, Builtin::False})
    store({.sort = bool_, .leaf = Expr::application(signature.builtin_operator(value))});
}

Id TermPool::store(Node node) {
  if (count_ % kPageSize == 0) pages_.push_back(std::make_unique<std::array<Node, kPageSize>>());
  node.parts |= std::uint64_t{1} << (count_ % 64);
  (*pages_.back())[count_ % kPageSize] = std::move(node);
  return static_cast<Id>(count_++);
}

bool TermPool::has_laws(SymbolId symbol) const {
  return std::ranges::none_of(signature_.symbol(symbol).ranks,
                              [](const Rank& rank) { return is_float_operation(rank.op->builtin()); });
}

bool TermPool::is_assoc(SymbolId symbol) const {
  return signature_.symbol(symbol).attributes.assoc && has_laws(symbol);
}

bool TermPool::is_comm(SymbolId symbol) const { return signature_.symbol(symbol).is_comm() && has_laws(symbol); }

Builtin TermPool::builtin(Id id) const {
  return (*this)[id].shape == Shape::Application ? head(id).builtin() : Builtin::None;
}

bool TermPool::is_boolean(Id id) const {
  const Node& node = (*this)[id];
  if (sorts().leq(node.sort, bool_)) return true;
  if (node.shape == Shape::If) return is_boolean(node.args[1]) && is_boolean(node.args[2]);
  return node.shape == Shape::Application && sorts().is_error(node.sort) && sorts().leq(head(id).top().result, bool_);
}

bool TermPool::has_head(Id id, SymbolId symbol) const {
  return (*this)[id].shape == Shape::Application && (*this)[id].symbol == symbol;
}

bool TermPool::occurs(Id part, Id whole) const {
  if (whole <= part) return whole == part;  // A term arrives after its subterms.
  if (((*this)[part].parts & ~(*this)[whole].parts) != 0) return false;
  budget::poll();
  return std::ranges::any_of((*this)[whole].args, [&](Id arg) { return occurs(part, arg); });
}

Ids TermPool::conjuncts(Id formula) const {
  return (*this)[formula].shape == Shape::And ? (*this)[formula].args : formula == Id::True ? Ids() : Ids{formula};
}

void TermPool::collect(Id term, FunctionRef<bool(Id)> test, std::vector<Id>& found) const {
  budget::poll();
  for (const Id arg : (*this)[term].args) collect(arg, test, found);
  if (test(term)) add_unique(found, term);
}

std::vector<Id> TermPool::leaves(Id term, Shape shape) const {
  std::vector<Id> found;
  const auto walk = [&](const auto& self, Id part) -> void {
    const Node& node = (*this)[part];
    if ((shape == Shape::Variable && !node.has_variables) || (shape == Shape::Unknown && !node.has_unknowns)) return;
    budget::poll();
    for (const Id arg : node.args) self(self, arg);
    if (node.shape == shape) add_unique(found, part);
  };
  walk(walk, term);
  return found;
}

TermPool::Slot& TermPool::slot_for(std::uint32_t hash, FunctionRef<bool(const Node&)> is_it) {
  for (std::size_t place = hash;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.id == Id::None || (slot.hash == hash && is_it((*this)[slot.id]))) return slot;
  }
}

Id TermPool::add(Shape shape, SymbolId symbol, Ids& args, const Expr& leaf) {
  if (++work.spent > work.limit) throw GiveUp{Limit::Work};
  std::uint64_t mixed = mix_hash(index_of(shape) + 1, leaf ? hash_value(leaf) : index_of(symbol) << 8);
  for (const Id arg : args) mixed = mix_hash(mixed + 1, index_of(arg));
  const auto hash = static_cast<std::uint32_t>(mixed);
  Slot& slot = slot_for(hash, [&](const Node& known) {
    return known.shape == shape && known.symbol == symbol && std::ranges::equal(as_span(known.args), as_span(args)) &&
           (!leaf || known.leaf == leaf);
  });
  if (slot.id != Id::None) return slot.id;
  Node node{shape,
            shape == Shape::Variable,
            shape == Shape::Unknown,
            shape == Shape::Element,
            bool_,
            symbol,
            1,
            0,
            std::move(args),
            leaf};
  for (const Id arg : node.args) {
    const Node& part = (*this)[arg];
    node.has_variables |= part.has_variables;
    node.has_unknowns |= part.has_unknowns;
    node.has_elements |= part.has_elements;
    node.size += part.size;
    node.parts |= part.parts;
    if (node.size > kLargestTerm) throw GiveUp{Limit::TermSize};
  }
  if (leaf) node.sort = signature_.sort_of(leaf);
  if (shape == Shape::Application) node.sort = sort_of(symbol, node.args);
  if (shape == Shape::If) node.sort = sorts().join((*this)[node.args[1]].sort, (*this)[node.args[2]].sort);
  const Id id = store(std::move(node));
  slot = {hash, id};
  if (2 * count_ > slots_.size()) {
    for (const Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.id != Id::None) slot_for(old.hash, [](const Node&) { return false; }) = old;
    }
  }
  return id;
}

SortId TermPool::sort_of(SymbolId symbol, const Ids& args) const {
  SmallVector<SortId> argument_sorts;
  for (const Id arg : args) argument_sorts.push_back((*this)[arg].sort);
  if (!is_assoc(symbol)) return signature_.result_sort(symbol, as_span(argument_sorts));
  SortId sort = argument_sorts.back();
  for (std::size_t i = args.size() - 1; i-- > 0;) {
    sort = signature_.result_sort(symbol, std::array{argument_sorts[i], sort});
  }
  return sort;
}

Id TermPool::leaf(Shape shape, const Expr& expr) {
  // The two zeros are written differently, but are equal.
  if (shape == Shape::Literal && expr.literal_kind() == LiteralKind::Float && expr.value() == float_value(-0.0))
    return leaf(shape, Expr::literal(LiteralKind::Float, float_value(0.0)));
  Ids none;
  return add(shape, {}, none, expr);
}

Id TermPool::leaf(Shape shape, std::string_view name, SortId sort) {
  return leaf(shape, Expr::variable(Name(name), sorts().sort(sort)));
}

Id TermPool::integer(std::int64_t value) {
  return leaf(Shape::Literal, Expr::literal(LiteralKind::Integer, std::to_string(value)));
}

Id TermPool::identity(SymbolId symbol) {
  const Symbol& head = signature_.symbol(symbol);
  if (!head.identity_owner || !head.identity_owner->identity || !has_laws(symbol)) return Id::None;
  if (const auto known = identities_.find(symbol); known != identities_.end()) return known->second;
  const ScopedValue unlimited(work, Work());
  identities_[symbol] = Id::None;  // An identity may be written with its own operator.
  const Id id = intern(head.identity(), Shape::Unknown);
  return identities_[symbol] = id;
}

Ids TermPool::elements(SymbolId symbol, Id term) {
  if (has_head(term, symbol)) return (*this)[term].args;
  return term == identity(symbol) ? Ids{} : Ids{term};
}

Id TermPool::apply(SymbolId symbol, Ids args) {
  const Symbol& head = signature_.symbol(symbol);
  assert(args.size() == head.arity() || is_assoc(symbol) || identity(symbol) != Id::None);
  if (head.builtin() == Builtin::Equals && !(is_coarse((*this)[args[0]].sort) && is_coarse((*this)[args[1]].sort)))
    return same(args[0], args[1]);
  if (head.lower) {
    const SortId bound = signature_.symbol(*head.lower).top().arguments[0];
    if (std::ranges::all_of(args, [&](Id arg) { return sorts().leq((*this)[arg].sort, bound); }))
      return apply(*head.lower, std::move(args));
  }
  if (is_assoc(symbol)) {
    Ids flat;
    for (const Id arg : args) {
      if (!has_head(arg, symbol)) flat.push_back(arg);
      if (has_head(arg, symbol)) flat.insert(flat.end(), (*this)[arg].args.begin(), (*this)[arg].args.end());
    }
    args = std::move(flat);
  }
  if (is_comm(symbol)) std::ranges::sort(args);
  if (head.arity() == 2) {
    const Id unit = identity(symbol);
    args.erase(std::remove(args.begin(), args.end(), unit), args.end());
    if (args.size() < 2) return args.empty() ? unit : args[0];
  }
  return add(Shape::Application, symbol, args, {});
}

Id TermPool::make(Shape shape, Ids args) {
  if ((shape == Shape::And || shape == Shape::Or) && args.size() < 2) {
    return args.empty() ? truth(shape == Shape::And) : args[0];
  }
  if (shape == Shape::Same || shape == Shape::Iff) std::ranges::sort(args);
  return add(shape, {}, args, {});
}

Id TermPool::negate(Id formula) {
  if ((*this)[formula].shape == Shape::Truth) return truth(formula == Id::False);
  return (*this)[formula].shape == Shape::Not ? (*this)[formula].args[0] : make(Shape::Not, {formula});
}

Id TermPool::same(Id a, Id b) {
  if (!is_boolean(a) || !is_boolean(b)) return make(Shape::Same, {a, b});
  if (b < a) std::swap(a, b);
  if ((*this)[a].shape == Shape::Truth) return a == Id::True ? b : negate(b);
  return make(Shape::Iff, {a, b});
}

Id TermPool::fold_junction(Shape shape, const Ids& args) {
  const Id deciding = truth(shape == Shape::Or);
  Ids kept;
  for (const Id arg : args) {
    if (arg == deciding) return deciding;
    if ((*this)[arg].shape == shape) {
      for (const Id inner : (*this)[arg].args) add_unique(kept, inner);
    } else if ((*this)[arg].shape != Shape::Truth) {
      add_unique(kept, arg);
    }
  }
  return make(shape, std::move(kept));
}

Id TermPool::fold(Shape shape, Ids args) {
  switch (shape) {
    case Shape::And:
    case Shape::Or: return fold_junction(shape, args);
    case Shape::Not: return negate(args[0]);
    case Shape::If:
      if ((*this)[args[0]].shape == Shape::Truth) return args[args[0] == Id::True ? 1 : 2];
      return make(shape, std::move(args));
    default:
      assert(shape == Shape::Same || shape == Shape::Iff);
      return args[0] == args[1] ? Id::True : same(args[0], args[1]);
  }
}

Id TermPool::with_args(Id term, Ids args) {
  const Node& node = (*this)[term];
  if (args == node.args) return term;
  if (node.shape == Shape::Not) return negate(args[0]);
  if (node.shape == Shape::Same) return same(args[0], args[1]);
  return node.shape == Shape::Application ? apply(node.symbol, std::move(args)) : make(node.shape, std::move(args));
}

Id TermPool::replace(Id term, const Replacements& replacements) {
  // Most replacements are of variables or of unknowns, which most subterms do not have.
  const auto all_have = [&](bool Node::*flag) {
    return std::ranges::all_of(replacements, [&](const Replacement& pair) { return (*this)[pair.from].*flag; });
  };
  const bool of_variables = all_have(&Node::has_variables);
  const bool of_unknowns = all_have(&Node::has_unknowns);
  const auto walk = [&](const auto& self, Id part) -> Id {
    const Node& node = (*this)[part];
    if ((of_variables && !node.has_variables) || (of_unknowns && !node.has_unknowns)) return part;
    if (const Id to = replacement_for(replacements, part); to != Id::None) return to;
    budget::poll();
    Ids args = node.args;
    for (Id& arg : args) arg = self(self, arg);
    return with_args(part, std::move(args));
  };
  return walk(walk, term);
}

Id TermPool::reshape(Id term, Shape from, Shape to) {
  Replacements twins;
  for (const Id part : leaves(term, from)) {
    if ((*this)[part].leaf.is_variable()) twins.push_back({part, leaf(to, (*this)[part].leaf)});
  }
  return twins.empty() ? term : replace(term, twins);
}

Id TermPool::intern(const Expr& expr, Shape variables) {
  if (expr.is_literal()) return leaf(Shape::Literal, expr);
  if (!expr.is_application()) return leaf(expr.is_variable() ? variables : Shape::Unknown, expr);
  budget::poll();
  Ids args;
  for (const Expr& arg : expr.args()) args.push_back(intern(arg, variables));
  return intern_application(expr, std::move(args));
}

Id TermPool::intern_application(const Expr& expr, Ids args) {
  const SymbolId symbol = signature_.symbol_of(expr.op());
  const Builtin builtin = signature_.symbol(symbol).builtin();
  for (std::size_t i = 0; i < (builtin == Builtin::If ? 1 : args.size()); ++i) {
    if (takes_formulas(builtin)) args[i] = holds(args[i]);
  }
  switch (builtin) {
    case Builtin::True: return Id::True;
    case Builtin::False: return Id::False;
    case Builtin::Not: return negate(args[0]);
    case Builtin::And:
    case Builtin::AndAlso:
    case Builtin::Conjunction: return make(Shape::And, std::move(args));
    case Builtin::Or:
    case Builtin::OrElse: return make(Shape::Or, std::move(args));
    case Builtin::Implies: return implies(args[0], args[1]);
    case Builtin::Iff: return same(args[0], args[1]);
    case Builtin::Xor:
    case Builtin::NotIdentical: return negate(same(args[0], args[1]));
    case Builtin::If: return make(Shape::If, std::move(args));
    case Builtin::Match:  // Its pattern has been given the values that make it match.
    case Builtin::Identical: return same(args[0], args[1]);
    default: break;
  }
  return apply(symbol, std::move(args));
}

Expr TermPool::joined(Builtin connective, const Exprs& parts) const {
  const Operator* op = signature_.builtin_operator(connective);
  return op->arity() == 2 ? fold_right(op, parts) : Expr::application(op, parts);
}

Expr TermPool::to_expr(Id id) const {
  const Node& node = (*this)[id];
  if (node.leaf) return node.leaf;
  budget::poll();
  Exprs args;
  Exprs premises;  // Of a disjunction, which reads better as an implication.
  for (const Id arg : node.args) {
    const bool is_premise = node.shape == Shape::Or && (*this)[arg].shape == Shape::Not;
    (is_premise ? premises : args).push_back(to_expr(is_premise ? (*this)[arg].args[0] : arg));
  }
  switch (node.shape) {
    case Shape::Same:
      if (node.args[0] < node.args[1] && (*this)[node.args[0]].is_ground()) std::swap(args[0], args[1]);
      return joined(is_coarse((*this)[node.args[0]].sort) ? Builtin::Identical : Builtin::Equals, args);
    case Shape::If: return joined(Builtin::If, args);
    case Shape::Not: return joined(Builtin::Not, args);
    case Shape::And: return joined(Builtin::And, args);
    case Shape::Iff: return joined(Builtin::Iff, args);
    case Shape::Or:
      if (premises.empty()) return joined(Builtin::Or, args);
      if (args.empty()) return joined(Builtin::Not, {joined(Builtin::And, premises)});
      return joined(Builtin::Implies, {joined(Builtin::And, premises), joined(Builtin::Or, args)});
    default: {
      const Operator* op = head(id).top().op;
      return op->arity() == 2 ? fold_right(op, args) : Expr::application(op, std::move(args));
    }
  }
}

}  // namespace doppio::logic
