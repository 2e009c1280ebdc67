#include "prove/temporal/enabling.h"

#include <fmt/format.h>

#include "prove/temporal/logic.h"
#include "term/expr_theory.h"

namespace doppio::temporal {
namespace {

bool has_plain_constructor_head(const logic::Reading& reading, const Expr& term) {
  if (!term.is_application()) return false;
  const logic::Vocabulary& vocabulary = reading.vocabulary();
  const Signature& signature = vocabulary.signature();
  const SymbolId symbol = signature.symbol_of(term);
  return vocabulary.is_constructor(symbol) && !vocabulary.is_reducible(symbol) &&
         vocabulary.is_tight(signature.symbol(symbol).top().result);
}

class Definer {
 public:
  Definer(Module& scratch, const logic::Reading& base, const logic::Step& step, const Exprs& process)
      : scratch_(scratch), base_(base), logic_(scratch), step_(step), process_(process) {
    for (const Expr& term : process) wanted_.push_back(fresh(sort_of(term)));
  }

  const Operator* define(const Sort* state) {
    Soup soup;
    const Expr context = open_soup(step_.before, soup);
    const Operator* enabled = declare("enabled", {fresh(state)});
    if (any_subterm(step_.before, [&](const Expr& part) { return is_evaluated(base_, part); })) return enabled;
    if (context) {
      define_by_search(enabled, context, soup);
    } else {
      add_match(enabled, {step_.before});
    }
    scratch_.add_axioms(std::move(equations_));
    return enabled;
  }

 private:
  // A multiset of which the rule takes one element and leaves the rest alone.
  struct Soup {
    const Operator* join = nullptr;
    Expr element;
    Expr whole;       // The variable that stands for it in the context.
    Exprs variables;  // Those that stand for the other parts of the context,
    Exprs patterns;   // and what the rule has there.
  };

  [[nodiscard]] const Sort* sort_of(const Expr& term) const {
    return scratch_.signature().sorts().sort(scratch_.signature().sort_of(term));
  }
  // With a space, which no name in a file has.
  Expr fresh(const Sort* sort) { return Expr::variable(Name(fmt::format("V {}", ++variable_count_)), sort); }

  const Operator* declare(std::string_view stem, const Exprs& examples) {
    Operator op;
    Name name(fmt::format("{}-{}", stem, step_.name));
    while (!scratch_.signature().named(name).empty()) name = Name(name.str() + "'");
    op.set_form({name});
    for (const Exprs* part : {&examples, &std::as_const(wanted_)}) {
      for (const Expr& example : *part) op.arguments.push_back(sort_of(example));
    }
    op.result = logic_.truth(true).op()->result;
    op.module = scratch_.name;
    return scratch_.add_operator(std::move(op));
  }

  [[nodiscard]] Expr call(const Operator* op, Exprs args) const {
    args.insert(args.end(), wanted_.begin(), wanted_.end());
    return Expr::application(op, std::move(args));
  }

  void add(Expr lhs, Expr rhs, Expr condition = {}) {
    Axiom& equation = equations_.emplace_back();
    equation.lhs = std::move(lhs);
    equation.rhs = std::move(rhs);
    equation.condition = std::move(condition);
  }

  void add_match(const Operator* op, Exprs patterns) {
    Exprs conditions;
    for (std::size_t i = 0; i < process_.size(); ++i) conditions.push_back(logic_.same(process_[i], wanted_[i]));
    if (step_.condition) conditions.push_back(step_.condition);
    if (const Sort* natural = natural_sort()) {
      for (const Expr& variable : variables_of(step_.before)) {
        if (variable.sort()->role == SortRole::Positive) widen(variable, fresh(natural), patterns, conditions);
      }
    }
    add(call(op, std::move(patterns)), logic_.truth(true), conditions.empty() ? Expr() : logic_.all(conditions));
  }

  [[nodiscard]] const Sort* natural_sort() const {
    const SortOrder& sorts = scratch_.signature().sorts();
    return sorts.has_role(SortRole::Nat) ? sorts.sort(sorts.with_role(SortRole::Nat)) : nullptr;
  }

  // That a number is positive is for arithmetic to show, which a pattern would not ask.
  void widen(const Expr& positive, const Expr& natural, Exprs& patterns, Exprs& conditions) const {
    const Signature& signature = scratch_.signature();
    const Substitution wider{{positive, natural}};
    const auto occurs = [&](const Expr& pattern) { return occurs_in(positive, pattern); };
    if (std::ranges::none_of(patterns, occurs) ||
        signature.sorts().is_error(signature.sort_of(substitute(step_.before, wider))))
      return;
    for (Exprs* terms : {&patterns, &conditions}) {
      for (Expr& term : *terms) term = substitute(term, wider);
    }
    conditions.insert(conditions.begin(),
                      logic_.negated(logic_.same(natural, Expr::literal(LiteralKind::Integer, "0"))));
  }

  [[nodiscard]] bool is_idle_rest(const Expr& part, SortId whole) const {
    if (!part.is_variable() || scratch_.signature().sort_of(part) != whole) return false;
    std::size_t uses = 0;
    any_subterm(step_.before, [&](const Expr& other) { return (uses += other == part ? 1 : 0) > 1; });
    return uses == 1 && !occurs_in(part, step_.condition) &&
           std::ranges::none_of(process_, [&](const Expr& term) { return occurs_in(part, term); });
  }

  // `pattern` with variables for the soup and for all beside the way to it; null if it has no soup.
  Expr open_soup(const Expr& pattern, Soup& soup) {
    if (!has_plain_constructor_head(base_, pattern)) return {};
    const bool is_free = has_free_head(base_, pattern);
    const Signature& signature = scratch_.signature();
    const SymbolId id = signature.symbol_of(pattern);
    const Rank top = signature.symbol(id).top();
    if (const Symbol& symbol = signature.symbol(id);
        symbol.is_assoc() && symbol.is_comm() && symbol.matches_identity()) {
      Exprs parts = flatten(signature, id, pattern);
      if (parts.size() == 2 && is_idle_rest(parts[0], top.result)) std::swap(parts[0], parts[1]);
      const auto is_element_sort = [&](SortId sort) {
        return !signature.sorts().leq(signature.sort_of(symbol.identity()), sort) &&
               std::ranges::none_of(symbol.ranks,
                                    [&](const Rank& rank) { return signature.sorts().leq(rank.result, sort); });
      };
      if (parts.size() != 2 || !is_idle_rest(parts[1], top.result) || !is_element_sort(signature.sort_of(parts[0])))
        return {};
      soup = {top.op, parts[0], fresh(top.op->result), {}, {}};
      return soup.whole;
    }
    for (std::size_t way = 0; is_free && way < pattern.args().size(); ++way) {
      Exprs args = pattern.args();
      args[way] = open_soup(pattern.arg(way), soup);
      if (!args[way]) continue;
      for (std::size_t i = 0; i < args.size(); ++i) {
        if (i == way) continue;
        soup.patterns.push_back(args[i]);
        soup.variables.push_back(args[i] = fresh(top.op->arguments[i]));
      }
      return pattern.with_args(std::move(args));
    }
    return {};
  }

  // By recursion over the elements, so that induction can relate it to the user's predicates.
  void define_by_search(const Operator* enabled, const Expr& context, const Soup& soup) {
    const auto with = [](Exprs args, const Expr& last) {
      args.push_back(last);
      return args;
    };
    const Expr element = fresh(sort_of(soup.element));
    const Operator* here = declare("matches", with(soup.variables, element));
    const Operator* somewhere = declare("matches-within", with(soup.variables, soup.whole));
    const auto within = [&](const Expr& part) { return call(somewhere, with(soup.variables, part)); };
    add(call(enabled, {context}), within(soup.whole));
    add(within(scratch_.signature().symbol(scratch_.signature().symbol_of(soup.join)).identity()), logic_.truth(false));
    add(within(Expr::application(soup.join, {element, soup.whole})),
        logic_.any({call(here, with(soup.variables, element)), within(soup.whole)}));
    add_match(here, with(soup.patterns, soup.element));
  }

  Module& scratch_;
  const logic::Reading& base_;
  Logic logic_;
  const logic::Step& step_;
  const Exprs& process_;
  Exprs wanted_;
  std::vector<Axiom> equations_;
  unsigned variable_count_ = 0;
};

}  // namespace

bool is_evaluated(const logic::Reading& reading, const Expr& term) {
  if (!term.is_application()) return false;
  const SymbolId symbol = reading.module()->signature().symbol_of(term);
  const Builtin builtin = reading.module()->signature().symbol(symbol).builtin();
  if (reading.vocabulary().is_constructor(symbol) || builtin == Builtin::Successor) return false;
  return !reading.equations().definitions(symbol).empty() || (builtin != Builtin::None && !term.args().empty());
}

bool has_free_head(const logic::Reading& reading, const Expr& term) {
  if (!has_plain_constructor_head(reading, term)) return false;
  const Signature& signature = reading.module()->signature();
  const Symbol& symbol = signature.symbol(signature.symbol_of(term));
  return !symbol.attributes.assoc && !symbol.is_comm() && !symbol.identity();
}

const Operator* define_enabling(Module& scratch, const logic::Reading& base, const Sort* state, const logic::Step& step,
                                const Exprs& process) {
  return Definer(scratch, base, step, process).define(state);
}

}  // namespace doppio::temporal
