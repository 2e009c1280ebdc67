#include "logic/cone.h"

#include <set>

#include "logic/equality.h"
#include "logic/evaluation.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

using Kind = SideCondition::Kind;

// What the context of a term needs of it.
using Demand = unsigned;
constexpr Demand kValue = 1;     // No call in it is stuck.
constexpr Demand kState = 2;     // No call of a tight operator is.
constexpr Demand kDecided = 4;   // No `_=_` in it is stuck.
constexpr Demand kPositive = 8;  // The same, but for a `_=_` that can only help to make it true: stuck is false there.

Demand of_part(Demand demand) { return (demand & kPositive) != 0 ? (demand & ~kPositive) | kDecided : demand; }

class ConeFinder {
 public:
  ConeFinder(const Equations& equations, const Overlaps& overlaps, const Conditions& conditions, Range range,
             FunctionRef<bool(ConditionId)> is_shown)
      : equations_(equations),
        overlaps_(overlaps),
        conditions_(conditions),
        values_(equations.values()),
        vocabulary_(values_.vocabulary()),
        terms_(values_.terms()),
        signature_(terms_.signature()),
        range_(range),
        is_shown_(is_shown) {}

  Cone find(std::span<const Root> roots, std::span<const Id> more) {
    std::vector<Id> terms(more.begin(), more.end());
    for (const Root& root : roots) terms.push_back(terms_.intern(root.term, Shape::Unknown));
    for (const Equation* comparison : equations_.comparisons()) terms.push_back(comparison->lhs);
    add_symbols(terms);
    for (const SymbolId symbol : cone_.symbols) add_conditions(symbol);
    for (const Equation* axiom : cone_.axioms) need(conditions_.of_axiom(*axiom));
    for (const ConditionId id : conditions_.of_ground_equations()) need(id);
    // What an operator needs of its arguments depends on what those that it calls need.
    for (has_grown_ = true; std::exchange(has_grown_, false);) {
      entered_.clear();
      for (const SymbolId symbol : cone_.symbols) enter(symbol, 0);
      for (const Root& root : roots) {
        Context context{root.guards, root.span, std::nullopt, 0, !root.state};
        visit(root.term, context, !root.state ? 0 : compares_ ? kValue | kDecided : kState);
      }
    }
    for (const Root& root : roots) {
      if (root.state)
        need(conditions_.sort_of({root.term, root.guards, root.span, false}, signature_.sorts().id(root.state)));
    }
    add_sorts(terms, roots);
    return std::move(cone_);
  }

 private:
  struct Context {
    Ids guards;
    Span span;
    std::optional<SymbolId> caller;
    Demand of_call;  // What is needed of the call whose equation this is.
    bool is_in_claim;
  };

  void need(std::optional<ConditionId> id) {
    if (id && conditions_[*id].method != Condition::Method::Holds && needed_.insert(*id).second)
      cone_.conditions.push_back(*id);
  }

  // Arguments are evaluated first, so a call inside a left side matches only where it is stuck.
  bool waits_for_stuck_call(Id pattern) {
    const Node& node = terms_[pattern];
    const bool is_eager = node.shape == Shape::Application
                              ? !terms_.head(pattern).attributes.strategy || terms_.builtin(pattern) != Builtin::None
                              : node.shape == Shape::Same;
    return is_eager && std::ranges::any_of(node.args, [&](Id arg) {
             const SymbolId symbol = terms_[arg].symbol;
             const bool is_call = terms_[arg].shape == Shape::Application &&
                                  vocabulary_.role(symbol) == OpRole::Defined && !vocabulary_.is_loose(symbol) &&
                                  !terms_.is_assoc(symbol);
             return (is_call && (conditions_.gaps(symbol).empty() || has_to_be_defined(symbol, 0))) ||
                    waits_for_stuck_call(arg);
           });
  }

  // An axiom can apply if evaluation comes to all the defined operators of its left side. The others may be in a value.
  // One that has an identity also matches where it is not written, and at the top one of its arguments stands in for
  // it.
  bool may_apply(const Equation& axiom, const HashSet<SymbolId>& reached) {
    const auto is_reached = [&](Id part) {
      return terms_[part].shape == Shape::Application && reached.contains(terms_[part].symbol);
    };
    std::vector<Id> missing;
    terms_.collect(
        axiom.lhs,
        [&](Id part) {
          const Node& node = terms_[part];
          if (node.shape != Shape::Application || reached.contains(node.symbol)) return false;
          if (terms_.head(part).matches_identity())
            return part == axiom.lhs && std::ranges::none_of(node.args, is_reached);
          return part == axiom.lhs ||
                 (!vocabulary_.is_constructor(node.symbol) && !equations_.definitions(node.symbol).empty());
        },
        missing);
    const Node& lhs = terms_[axiom.lhs];
    if (lhs.shape == Shape::Same && !kinds_.contains(terms_.sorts().kind(terms_[lhs.args[0]].sort))) return false;
    return axiom.axiom.executable && missing.empty();
  }

  void add_symbols(std::vector<Id>& terms) {
    for (bool grew = true; std::exchange(grew, false);) {
      cone_.symbols = equations_.reach(terms);
      const HashSet<SymbolId> reached(cone_.symbols.begin(), cone_.symbols.end());
      for (const SortId sort : sorts_of(terms, true)) kinds_.insert(terms_.sorts().kind(sort));
      for (const Equation* axiom : equations_.axioms()) {
        if (contains(cone_.axioms, axiom) || !may_apply(*axiom, reached)) continue;
        // It need not be true of all values, if runs hardly come to it.
        if (range_ == Range::Runs && axiom->standing == Standing::Consequence && waits_for_stuck_call(axiom->lhs)) {
          need(conditions_.for_runs(conditions_.of_axiom(*axiom)));
          continue;
        }
        cone_.axioms.push_back(axiom);
        terms.push_back(equations_.formula(*axiom));
        grew = true;
      }
    }
  }

  // The sorts of the leaves of `terms`, of the results of the operators (the unknown ones, unless `of_all`), and of the
  // parts of their values.
  std::vector<SortId> sorts_of(std::span<const Id> terms, bool of_all) {
    std::vector<SortId> sorts;
    for (const Id term : terms) {
      for (const Shape shape : {Shape::Unknown, Shape::Variable}) {
        for (const Id leaf : terms_.leaves(term, shape)) add_unique(sorts, terms_[leaf].sort);
      }
    }
    for (const SymbolId symbol : cone_.symbols) {
      if (!of_all && vocabulary_.role(symbol) != OpRole::Unknown) continue;
      for (const Rank& rank : signature_.symbol(symbol).ranks) {
        add_unique(sorts, rank.result);
        for (const SortId argument : of_all ? rank.arguments : SmallVector<SortId>()) add_unique(sorts, argument);
      }
    }
    std::erase(sorts, SortId::Universal);
    for (std::size_t next = 0; next < sorts.size(); ++next) {
      for (const Rank* rank : values_.constructors(sorts[next])) {
        for (const SortId argument : rank->arguments) {
          if (argument != SortId::Universal) add_unique(sorts, argument);
        }
      }
    }
    return sorts;
  }

  void add_conditions(SymbolId symbol) {
    for (const ConditionId id : conditions_.of_definition(symbol))
      need(range_ == Range::Runs ? conditions_.for_runs(id).value_or(id) : id);
    for (const Overlap* overlap : overlaps_.of(symbol)) {
      if (overlap->is_shadowed) need(conditions_.of_overlap(*overlap));
      if (overlap->is_law || is_shown_(conditions_.of_overlap(*overlap))) continue;
      // A set that has an entry twice gives a look-up no other entry to take.
      if (overlap->kind == Overlap::Kind::Inner && overlaps_.lookup(symbol)) continue;
      ordered_.insert(symbol);
      of_arguments_[symbol] = kValue | kDecided;
      compares_ = true;
    }
    if (is_tried_too_early(equations_, symbol)) need(conditions_.failed(conditions_.about(Kind::Strategy, symbol)));
    if (signature_.symbol(symbol).builtin() == Builtin::Search)
      need(conditions_.failed(conditions_.about(Kind::Search, symbol)));
    for (const Equation* definition : equations_.definitions(symbol)) {
      if (!matches_ambiguously(values_, *definition)) continue;
      SideCondition subject = conditions_.about(Kind::Search, symbol);
      subject.axioms.push_back(*definition->written);
      subject.span = definition->written->span;
      need(conditions_.failed(std::move(subject)));
    }
  }

  void add_sorts(std::span<const Id> terms, std::span<const Root> roots) {
    cone_.sorts = sorts_of(terms, true);
    const std::vector<SortId> arbitrary = sorts_of(terms, false);
    Exprs written;
    for (const Root& root : roots) written.push_back(root.term);
    for (const SortId sort : cone_.sorts) {
      for (const Rank* rank : values_.constructors(sort)) {
        const SymbolId constructor = signature_.symbol_of(rank->op);
        if (may_hold_a_call(values_, constructor, written))
          need(conditions_.failed(conditions_.about(Kind::Strategy, constructor)));
      }
      const auto extends = [&](const Rank* rank) {
        const SymbolId symbol = signature_.symbol_of(rank->op);
        if (!contains(arbitrary, sort) && !contains(cone_.symbols, symbol)) return;
        SideCondition subject = conditions_.about(Kind::Extension, symbol);
        subject.sort = terms_.sorts().sort(sort);
        need(conditions_.failed(std::move(subject)));
      };
      if (!vocabulary_.is_builtin(sort)) {
        // `==` tells an added value from all others, also where an axiom says which of them it is.
        for (const Rank* rank : tests_identity_ ? values_.additions(sort) : std::vector<const Rank*>()) {
          const auto constrains_it = [&](const Equation* axiom) {
            return axiom->standing == Standing::Hypothesis &&
                   contains(equations_.reach(std::array{equations_.formula(*axiom)}), signature_.symbol_of(rank->op));
          };
          if (std::ranges::any_of(equations_.axioms(), constrains_it)) extends(rank);
        }
        continue;
      }
      std::ranges::for_each(values_.constructors(sort), extends);
      // A constant that may only name a value can be told from the others only by a comparison.
      if (compares_) std::ranges::for_each(values_.additions(sort), extends);
    }
  }

  void enter(SymbolId symbol, Demand demand) {
    if (!entered_.insert({symbol, demand}).second) return;
    for (const Equation* axiom : cone_.axioms) {
      if (!terms_.has_head(axiom->lhs, symbol)) continue;
      Context context{{}, axiom->axiom.span, symbol, demand, false};
      if (axiom->axiom.condition) visit(axiom->axiom.condition, context, of_part(demand));
      context.guards.push_back(terms_.reshape(axiom->condition, Shape::Variable, Shape::Unknown));
      visit(axiom->axiom.rhs, context, demand);
    }
    for (const Equation* definition : equations_.definitions(symbol)) {
      if (definition->standing != Standing::Definition) continue;
      const Axiom& axiom = definition->axiom;
      Context context{{overlaps_.its_turn(*definition)}, axiom.span, symbol, demand, false};
      if (axiom.condition)
        visit(axiom.condition, context, of_part(demand) | (ordered_.contains(symbol) ? kValue | kPositive : 0));
      context.guards.push_back(terms_.reshape(definition->condition, Shape::Variable, Shape::Unknown));
      visit(axiom.rhs, context, demand);
    }
  }

  // What the equations on `_=_` put in the place of an equality has to be decided too.
  void enter_equalities(SortId sort) {
    if (!entered_equalities_.insert(terms_.sorts().kind(sort)).second) return;
    for (const Equation* axiom : cone_.axioms) {
      const Node& lhs = terms_[axiom->lhs];
      if (lhs.shape != Shape::Same || !terms_.sorts().same_kind(terms_[lhs.args[0]].sort, sort)) continue;
      Context context{{}, axiom->axiom.span, std::nullopt, kDecided, false};
      visit(axiom->axiom.rhs, context, kDecided);
    }
  }

  Site site_of(const Expr& term, const Context& context) {
    Site site{term, context.guards, context.span, context.is_in_claim};
    site.guards.erase(std::remove(site.guards.begin(), site.guards.end(), Id::True), site.guards.end());
    return site;
  }

  bool has_to_be_defined(SymbolId symbol, Demand demand) {
    const auto compares_it = [&](const Equation* comparison) {
      return std::ranges::any_of(terms_[comparison->lhs].args, [&](Id side) { return terms_.has_head(side, symbol); });
    };
    if ((demand & kValue) != 0 || std::ranges::any_of(equations_.comparisons(), compares_it)) return true;
    if (vocabulary_.is_loose(symbol) || vocabulary_.is_constructor(symbol)) return false;
    const bool is_meant_to_be_total =
        vocabulary_.role(symbol) == OpRole::Builtin || !equations_.definitions(symbol).empty();
    return (demand & kState) != 0 || (is_meant_to_be_total && !values_.is_open(signature_.symbol(symbol).top().result));
  }

  bool may_be_undefined(const Expr& term) {
    return any_subterm(term, [&](const Expr& part) {
      return part.is_application() && (terms_.sorts().is_error(signature_.sort_of(part)) ||
                                       !conditions_.gaps(signature_.symbol_of(part)).empty());
    });
  }

  // What the operator of `term` itself needs of its arguments.
  Demand visit_head(const Expr& term, SymbolId symbol, const Context& context, Demand demand) {
    Demand own = 0;
    switch (signature_.symbol(symbol).builtin()) {
      case Builtin::Equals: {
        const SortId sort = signature_.sort_of(term.arg(0));
        if (equations_.has_catch_all_equality(sort)) own = kValue | kDecided;
        if ((demand & kDecided) != 0) need(conditions_.decision(site_of(term, context)));
        if ((demand & kDecided) != 0) enter_equalities(sort);
        if (!terms_.is_coarse(sort)) break;
        [[fallthrough]];
      }
      default:
        if (const auto known = of_arguments_.find(symbol); known != of_arguments_.end()) own |= known->second;
        if (has_to_be_defined(symbol, demand) && index_of(symbol) >= index_of(SymbolId::FirstDeclared))
          need(conditions_.definedness(site_of(term, context)));
        if (demand != 0) enter(symbol, demand);
        return own;
      case Builtin::Identical:
      case Builtin::NotIdentical:
      case Builtin::BehaviourallyEqual:
      case Builtin::Congruent:
      case Builtin::Match:
      case Builtin::HasSort: own = kValue | kDecided; break;
    }
    const SortId sort = signature_.sort_of(term.arg(0));
    if (has_behavioural_equation(equations_, sort)) need(conditions_.failed(conditions_.about(Kind::Behaviour, sort)));
    tests_identity_ |= own != 0;
    has_grown_ |= own != 0 && !std::exchange(compares_, true);
    return own;
  }

  void visit(const Expr& term, Context& context, Demand demand) {
    if (term.is_variable() && context.caller && context.of_call == 0) {
      Demand& known = of_arguments_[*context.caller];
      has_grown_ |= (known | of_part(demand)) != known;
      known |= of_part(demand);
    }
    if (!term.is_application()) return;
    budget::poll();
    const SymbolId symbol = signature_.symbol_of(term);
    const Builtin builtin = signature_.symbol(symbol).builtin();
    const bool is_junction = builtin == Builtin::And || builtin == Builtin::Or;
    const bool is_monotone =
        is_junction || builtin == Builtin::AndAlso || builtin == Builtin::OrElse || builtin == Builtin::Conjunction;
    const bool is_logical = takes_formulas(builtin);
    const Demand own = is_logical ? 0 : visit_head(term, symbol, context, demand);
    for (std::size_t position = 0; position < term.args().size(); ++position) {
      Id guard = relevance(terms_, term, position, Shape::Unknown, Laziness::OfValue);
      // Either side of `and` may guard the other, as long as not both do.
      if (is_junction && position == 0 && term.arg(0).is_application() && may_be_undefined(term.arg(0)) &&
          !may_be_undefined(term.arg(1)))
        guard = terms_.same(terms_.holds(terms_.intern(term.arg(1), Shape::Unknown)),
                            TermPool::truth(builtin == Builtin::And));
      const bool keeps_sign = is_monotone || (position > 0 && (builtin == Builtin::If || builtin == Builtin::Implies));
      context.guards.push_back(guard);
      if (is_logical && has_sort_above_bool_ && (position == 0 || builtin != Builtin::If))
        need(conditions_.sort_of(site_of(term.arg(position), context), terms_.sorts().with_role(SortRole::Bool)));
      visit(term.arg(position), context, own | (keeps_sign ? demand : of_part(demand)));
      context.guards.pop_back();
    }
  }

  const Equations& equations_;
  const Overlaps& overlaps_;
  const Conditions& conditions_;
  const Values& values_;
  const Vocabulary& vocabulary_;
  TermPool& terms_;
  const Signature& signature_;
  Range range_;
  FunctionRef<bool(ConditionId)> is_shown_;

  Cone cone_;
  HashSet<ConditionId> needed_;
  HashSet<SortId> kinds_;
  HashSet<SymbolId> ordered_;  // Some equation of these applies only because another does not.
  HashMap<SymbolId, Demand> of_arguments_;
  std::set<std::pair<SymbolId, Demand>> entered_;
  HashSet<SortId> entered_equalities_;
  bool has_sort_above_bool_ = std::ranges::any_of(terms_.sorts().declared(), [&](const Sort* sort) {
    return sort->role != SortRole::Bool && sort->role != SortRole::Universal &&
           terms_.sorts().leq(terms_[Id::True].sort, terms_.sorts().id(sort));
  });
  bool compares_ = false;  // Somewhere being stuck is taken for an answer.
  bool tests_identity_ = false;
  bool has_grown_ = false;
};

}  // namespace

Cone find_cone(const Equations& equations, const Overlaps& overlaps, const Conditions& conditions,
               std::span<const Root> roots, std::span<const Id> more, Range range,
               FunctionRef<bool(ConditionId)> is_shown) {
  return ConeFinder(equations, overlaps, conditions, range, is_shown).find(roots, more);
}

}  // namespace doppio::logic
