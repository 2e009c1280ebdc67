#include "term/convert.h"

#include <bit>
#include <cstring>

#include "term/collection.h"
#include "term/expr_theory.h"
#include "term/formula.h"
#include "term/literal.h"
#include "term/number.h"
#include "term/text.h"

namespace doppio {
namespace {

class Converter {
 public:
  Converter(Terms& terms, ConversionOptions options) : terms_(terms), options_(options) {}

  Conversion run(Term term) {
    Expr expr = convert(term);
    return {std::move(expr), complete_};
  }

 private:
  Expr omitted() {
    complete_ = false;
    return Expr::literal(LiteralKind::Identifier, "...");
  }

  Expr convert(Term term) {
    if (os::wants_new_stack()) return os::on_new_stack([&] { return convert(term); });
    if (term.is_suspended() && term.layout() == Layout::Spent) term = terms_.view(term);
    while (term.is_suspended() && term.cached_value() && options_.show_progress) term = term.cached_value();
    if (options_.symbol_limit == 0) return omitted();
    --options_.symbol_limit;
    budget::poll();
    const SymbolId symbol = term.symbol();
    if (symbol <= SymbolId::Variable) return atom(term);
    if (symbol == SymbolId::Nothing) return Expr::literal(LiteralKind::Identifier, "()");
    if (symbol == SymbolId::Formula) return polynomial(diagram_of(terms_, term));
    if (is_collection(term)) return collection(term);
    if (term.arity() == 0) {
      Expr& constant = constants_[symbol];
      if (!constant) constant = Expr::application(terms_.signature().symbol(symbol).ranks[0].op);
      return constant;
    }
    Exprs args;
    args.reserve(term.arity());
    for (std::size_t i = 0; i < term.arity(); ++i) args.push_back(convert(term.arg(i)));
    return Expr::application(op(symbol), std::move(args));
  }

  [[nodiscard]] const Operator* op(SymbolId symbol) const { return terms_.signature().symbol(symbol).op; }

  [[nodiscard]] Expr atom(Term term) const {
    const auto kind = static_cast<LiteralKind>(term.symbol());
    switch (term.symbol()) {
      case SymbolId::Integer:
      case SymbolId::Rational: return Expr::literal(kind, number_text(term));
      case SymbolId::Float: return Expr::literal(kind, float_value(float_of(term)));
      case SymbolId::SortName: return Expr::sort_name(terms_.sorts().sort(static_cast<SortId>(term.arg(0).as_index())));
      case SymbolId::Variable: return Expr::variable(Name(term.bytes()), terms_.sorts().sort(term.stored_sort()));
      default: return Expr::literal(kind, bytes_of_text(term));
    }
  }

  Expr grouped(const Operator* joiner, std::uint64_t& grouping, const Term*& next) {
    const bool is_application = (grouping & 1) != 0;
    grouping >>= 1;
    if (!is_application) return convert(*next++);
    Expr left = grouped(joiner, grouping, next);
    return Expr::application(joiner, {std::move(left), grouped(joiner, grouping, next)});
  }

  Expr collection(Term term) {
    if (term.layout() == Layout::Leaf && !has_written_order(term)) {
      std::uint64_t grouping = leaf_grouping(term);
      const Term* next = leaf_elements(term).data();
      return grouped(op(term.symbol()), grouping, next);
    }
    Exprs parts;
    for (std::size_t i = 0; i < length(term) && complete_; ++i)
      parts.push_back(convert(run_from(term, written_index(term, i))[0]));
    if (parts.size() < length(term) && (parts.empty() || !parts.back().is_literal())) parts.push_back(omitted());
    return fold_right(op(term.symbol()), parts);
  }

  Expr polynomial(BddNode diagram) {
    Exprs monomials;
    terms_.store().bdd.for_each_monomial(diagram, [&](std::span<const std::uint32_t> atoms) {
      monomials.push_back(convert(monomial_of(terms_, atoms)));
      return complete_;
    });
    return fold_right(op(SymbolId::Xor), monomials);
  }

  Terms& terms_;
  ConversionOptions options_;
  bool complete_ = true;
  HashMap<SymbolId, Expr> constants_;
};

class Measure {
 public:
  explicit Measure(Terms& terms) : terms_(terms) {}

  double size(Term term) {
    if (os::wants_new_stack()) return os::on_new_stack([&] { return size(term); });
    if (!term || term.is_small() || term.symbol() <= SymbolId::Variable || term.slot_count() == 0) return 1;
    if (term.symbol() == SymbolId::Formula) return polynomial(diagram_of(terms_, term)).symbols;
    // Small terms are the common case, and are not worth a table.
    constexpr std::size_t kUntabled = 1 << 16;
    const bool tabled = ++visits_ > kUntabled;
    if (const auto known = tabled ? sizes_.find(term.word()) : sizes_.end(); known != sizes_.end())
      return known->second;
    budget::poll();
    double total = 1;
    if (term.layout() == Layout::Branch) {
      total = size(left_part(term)) + size(right_part(term));
    } else if (term.layout() == Layout::Spent) {
      total = size(terms_.view(term));
    } else {
      for (const Term part :
           term.layout() == Layout::Leaf ? leaf_elements(term) : std::span<const Term>(term.slots(), term.arity()))
        total += size(part);
    }
    if (tabled) sizes_.emplace(term.word(), total);
    return total;
  }

 private:
  struct Polynomial {
    double monomials;
    double symbols;
  };

  Polynomial polynomial(BddNode diagram) {
    if (Bdd::is_constant(diagram)) return {diagram == BddNode::True ? 1.0 : 0.0, diagram == BddNode::True ? 1.0 : 0.0};
    if (const auto known = polynomials_.find(diagram); known != polynomials_.end()) return known->second;
    budget::poll();
    Bdd& bdd = terms_.store().bdd;
    const Polynomial rest = polynomial(bdd.low(diagram));
    const Polynomial factor = polynomial(bdd.exclusive(bdd.low(diagram), bdd.high(diagram)));
    const double atom = size(terms_.store().atoms[bdd.top_variable(diagram)]);
    return polynomials_[diagram] = {rest.monomials + factor.monomials,
                                    rest.symbols + factor.symbols + factor.monomials * atom};
  }

  Terms& terms_;
  std::size_t visits_ = 0;
  HashMap<std::uint64_t, double> sizes_;
  HashMap<BddNode, Polynomial> polynomials_;
};

}  // namespace

Term make_float(Terms& terms, double value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value == 0 ? 0.0 : value);  // -0 equals 0.
  return terms.text(SymbolId::Float, terms.sorts().with_role(SortRole::Float), {bytes.data(), bytes.size()});
}

double float_of(Term term) { return std::bit_cast<double>(term.cell()[2]); }

Term to_atom(Terms& terms, const Expr& expr) {
  const SymbolId symbol = terms.signature().symbol_of(expr);
  if (symbol <= SymbolId::Rational) return read_number(terms, expr.value());
  const SortId sort = terms.signature().sort_of(expr);
  switch (symbol) {
    case SymbolId::Float: return make_float(terms, read_float(expr.value()));
    case SymbolId::SortName:
      return terms.tuple(std::array{Term::index(index_of(terms.sorts().id(expr.sort())))}, symbol, sort);
    case SymbolId::Variable: return terms.text(symbol, sort, expr.name().view());
    default: return make_text(terms, symbol, expr.value());
  }
}

Term to_value(Terms& terms, const Expr& expr) {
  if (!expr.is_application()) return to_atom(terms, expr);
  budget::poll();
  SmallVector<Term> args;
  for (const Expr& arg : expr.args()) args.push_back(to_value(terms, arg));
  const SymbolId symbol = terms.signature().symbol_of(expr);
  if (terms.is_assoc(symbol)) return join(terms, symbol, args[0], args[1]);
  if (terms.identity(symbol) && (is_empty(terms, symbol, args[0]) || is_empty(terms, symbol, args[1]))) {
    return is_empty(terms, symbol, args[0]) ? args[1] : args[0];
  }
  return terms.node(symbol, as_span(args));
}

Conversion to_expr(Terms& terms, Term term, ConversionOptions options) { return Converter(terms, options).run(term); }

double written_size(Terms& terms, Term term) { return Measure(terms).size(term); }

}  // namespace doppio
