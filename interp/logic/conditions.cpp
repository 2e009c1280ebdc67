#include "logic/conditions.h"

#include <cassert>

#include "logic/comparisons.h"
#include "logic/equality.h"

namespace doppio::logic {

using Kind = SideCondition::Kind;
using Method = Condition::Method;

Conditions::Conditions(ModulePtr module, const Equations& equations, const Overlaps& overlaps,
                       const Recursions& recursions)
    : module_(std::move(module)),
      equations_(equations),
      overlaps_(overlaps),
      recursions_(recursions),
      values_(equations.values()),
      terms_(values_.terms()) {}

SideCondition Conditions::about(Kind kind, SymbolId symbol) const {
  const Symbol& head = terms_.signature().symbol(symbol);
  // The user's declaration, where it overloads the prelude's.
  const auto own = std::ranges::find_if_not(
      head.ranks, [&](const Rank& rank) { return values_.vocabulary().is_from_prelude(rank); });
  const Operator* op = own == head.ranks.end() ? head.op : own->op;
  return {kind, module_, op->span, op};
}

SideCondition Conditions::about(Kind kind, SortId sort) const {
  const Sort* declared = terms_.sorts().sort(sort);
  return {kind, module_, declared->span, nullptr, declared};
}

ConditionId Conditions::make(const Key& key, FunctionRef<Condition()> build) const {
  if (const auto known = ids_.find(key); known != ids_.end()) return known->second;
  Condition condition = build();
  if (condition.method == Method::Obligations && condition.obligations.empty()) condition.method = Method::Holds;
  assert(condition.calls.size() == condition.obligations.size());
  store_.push_back(std::move(condition));
  return ids_[key] = static_cast<ConditionId>(store_.size() - 1);
}

ConditionId Conditions::failed(SideCondition subject) const {
  const auto known = std::ranges::find(store_, subject, &Condition::subject);
  if (known != store_.end()) return static_cast<ConditionId>(known - store_.begin());
  store_.push_back({std::move(subject), Method::Fails});
  return static_cast<ConditionId>(store_.size() - 1);
}

const ConditionIds& Conditions::of_definition(SymbolId symbol) const {
  if (const auto known = of_definition_.find(symbol); known != of_definition_.end()) return known->second;
  ConditionIds found;
  if (const std::optional<ConditionId> ends = termination(symbol)) found.push_back(*ends);
  for (const Rank& rank : terms_.signature().symbol(symbol).ranks) {
    if (const std::optional<ConditionId> fits = sorts_of_builtin(symbol, rank)) found.push_back(*fits);
  }
  for (const Equation* definition : equations_.definitions(symbol)) {
    if (const std::optional<ConditionId> fits = sorts_of(*definition)) found.push_back(*fits);
    for (const Overlap* overlap : overlaps_.of(*definition)) {
      if (overlap->is_law) found.push_back(of_overlap(*overlap));
    }
  }
  return of_definition_[symbol] = std::move(found);
}

ConditionIds Conditions::of_unfolding(SymbolId symbol) const {
  ConditionIds found = of_definition(symbol);
  std::erase_if(found, [&](ConditionId id) {
    const Condition& condition = (*this)[id];
    return condition.overlap ? overlaps_.is_optional(*condition.overlap)
                             : condition.subject.kind == Kind::Sorts && !condition.subject.axioms.empty();
  });
  return found;
}

std::optional<ConditionId> Conditions::for_runs(ConditionId id) const {
  const Condition& whole = (*this)[id];
  const bool is_about_calls = whole.overlap ? whole.overlap->kind == Overlap::Kind::Self
                                            : whole.subject.kind == Kind::Sorts && !whole.subject.axioms.empty();
  const bool is_axiom = whole.subject.kind == Kind::Consequence;
  if (!is_axiom &&
      (!is_about_calls || values_.vocabulary().role(whole.symbol) != OpRole::Defined || terms_.is_assoc(whole.symbol)))
    return std::nullopt;
  return make({index_of(Kind::Law), index_of(id)}, [&] {
    Condition part{whole.subject, Method::Runs, whole.symbol};
    if (!is_axiom && projected_pair(equations_, whole.symbol)) part.subject.kind = Kind::Order;
    part.subject.is_for_runs = part.subject.kind != Kind::Order;
    part.implied_by = id;
    return part;
  });
}

const ConditionIds& Conditions::of_ground_equations() const {
  if (of_ground_equations_) return *of_ground_equations_;
  ConditionIds found;
  for (const Equation* comparison : equations_.comparisons()) found.push_back(of_axiom(*comparison));
  for (const Equation* axiom : equations_.axioms()) {
    if (axiom->standing == Standing::Consequence && axiom->is_ground()) found.push_back(of_axiom(*axiom));
  }
  HashSet<Id> defined;
  for (const SymbolId symbol : values_.vocabulary().symbols()) {
    for (const Equation* definition : equations_.definitions(symbol)) {
      if (!definition->is_ground() || defined.insert(definition->lhs).second) continue;
      for (const Overlap* overlap : overlaps_.of(*definition)) {
        if (overlap->is_shadowed) found.push_back(of_overlap(*overlap));
      }
    }
  }
  return of_ground_equations_.emplace(std::move(found));
}

std::optional<ConditionId> Conditions::termination(SymbolId symbol) const {
  const Recursion* recursion = recursions_.of(symbol);
  if (!recursion) return std::nullopt;
  return make({index_of(Kind::Termination), index_of(recursion->symbols[0])}, [&] {
    const bool shrinks = passes_size_change(recursion->calls);
    Condition condition{about(Kind::Termination, recursion->symbols[0]), shrinks ? Method::Holds : Method::Ranking,
                        recursion->symbols[0]};
    condition.recursion = recursion;
    return condition;
  });
}

bool Conditions::passes_size_change(std::span<const RecursiveCall> calls) const {
  return recursions_.passes_size_change(calls, [&](SymbolId symbol) { return is_determined(symbol); });
}

bool Conditions::is_determined(SymbolId symbol) const {
  if (!gaps(symbol).empty()) return false;
  return !values_.vocabulary().is_loose(symbol) || std::ranges::all_of(general_calls(values_, symbol), [&](Id call) {
    return find_gaps(values_, call, equations_.definitions(symbol), Unlisted::AreGaps, &equations_).empty();
  });
}

ConditionId Conditions::of_overlap(const Overlap& overlap) const {
  if (const auto known = of_overlap_.find(&overlap); known != of_overlap_.end()) return known->second;
  const SymbolId symbol = terms_[overlap.equation->lhs].symbol;
  Condition& condition = store_.emplace_back(
      Condition{about(overlap.is_law ? Kind::Law : Kind::Agreement, symbol), Method::Overlap, symbol});
  condition.overlap = &overlap;
  condition.subject.span = overlap.equation->written->span;
  condition.subject.axioms.push_back(*overlap.equation->written);
  if (overlap.rival && overlap.rival != overlap.equation) condition.subject.axioms.push_back(*overlap.rival->written);
  return of_overlap_[&overlap] = static_cast<ConditionId>(store_.size() - 1);
}

std::vector<Sequent> Conditions::critical_pairs(const Overlap& overlap, const OverlapList& together) const {
  assert(contains(together, &overlap));
  if (!overlap.is_complete) return {{{}, Id::False}};
  // The induction needs rewriting to end in any order. A rank shows only that it ends if each equation waits its turn.
  const std::optional<ConditionId> ends = termination(terms_[overlap.equation->lhs].symbol);
  const bool is_inductive = (!ends || (*this)[*ends].method == Method::Holds) &&
                            !recursions_.sizes().may_grow(terms_[overlap.equation->lhs].symbol);
  std::vector<Sequent> obligations;
  for (const CriticalPair& pair : overlap.pairs)
    obligations.push_back(overlaps_.obligation(overlap, pair, is_inductive ? together : OverlapList()));
  return obligations;
}

// Hypotheses constrain each other through the operators that a model chooses, and through the size of an open sort.
EquationList Conditions::group_of(const Equation& hypothesis, const Module* top) const {
  struct Subject {
    std::vector<SymbolId> symbols;
    std::vector<SortId> kinds;
  };
  const auto subject_of = [&](const Equation& equation) {
    const Id formula = equations_.formula(equation);
    Subject subject{equations_.reach(std::array{formula}), {}};
    std::vector<Id> parts;
    terms_.collect(
        formula, [](Id) { return true; }, parts);
    std::vector<SortId> sorts;
    for (const Id part : parts) {
      add_unique(sorts, terms_[part].sort);
      if (terms_[part].shape == Shape::Unknown) add_unique(subject.kinds, terms_.sorts().kind(terms_[part].sort));
    }
    for (const SortId sort : sorts) {
      for (const SortId open : values_.open_parts(sort)) add_unique(subject.kinds, terms_.sorts().kind(open));
    }
    std::erase_if(subject.symbols, [&](SymbolId symbol) { return !values_.vocabulary().is_loose(symbol); });
    return subject;
  };
  std::vector<std::pair<const Equation*, Subject>> others;
  for (const Equation* axiom : equations_.axioms()) {
    if (axiom->standing != Standing::Hypothesis || axiom == &hypothesis) continue;
    const Module* owner = equations_.owner(*axiom);
    if (!top || !owner || owner == top || !owner->includes(top)) others.emplace_back(axiom, subject_of(*axiom));
  }
  EquationList group{&hypothesis};
  for (std::vector<Subject> pending{subject_of(hypothesis)}; !pending.empty();) {
    const Subject next = std::move(pending.back());
    pending.pop_back();
    std::erase_if(others, [&](const std::pair<const Equation*, Subject>& other) {
      const bool is_linked = std::ranges::find_first_of(next.symbols, other.second.symbols) != next.symbols.end() ||
                             std::ranges::find_first_of(next.kinds, other.second.kinds) != next.kinds.end();
      if (is_linked) group.push_back(other.first);
      if (is_linked) pending.push_back(other.second);
      return is_linked;
    });
  }
  std::ranges::sort(group, {}, &Equation::index);
  return group;
}

// Among any linked hypotheses, one has none of the others in a module above its own, so its group has them all. That is
// why all the theorems about a module have a model in common.
ConditionId Conditions::model_of(const Equation& hypothesis, const Module* top) const {
  const EquationList group = group_of(hypothesis, top);
  Key key{index_of(Kind::Model)};
  for (const Equation* member : group) key.push_back(member->index);
  const ConditionId id = make(key, [&] {
    Condition condition{{Kind::Model, module_, group[0]->written->span}, Method::Model};
    condition.group = group;
    for (const Equation* member : group) condition.subject.axioms.push_back(*member->written);
    if (top && group_of(hypothesis, nullptr) != group) condition.implied_by = model_of(hypothesis, nullptr);
    return condition;
  });
  for (const Equation* member : group) {
    if (equations_.owner(*member) == top) of_axiom_[member] = id;
  }
  return id;
}

ConditionId Conditions::of_axiom(const Equation& axiom) const {
  if (const auto known = of_axiom_.find(&axiom); known != of_axiom_.end()) return known->second;
  assert(axiom.standing != Standing::Definition && axiom.standing != Standing::Prelude);
  if (axiom.standing == Standing::Hypothesis) return model_of(axiom, equations_.owner(axiom));
  Condition condition{{Kind::Consequence, module_, axiom.written->span}, Method::Obligations};
  condition.group = {&axiom};
  condition.subject.axioms.push_back(*axiom.written);
  if (axiom.standing == Standing::Comparison) {
    condition.obligations = where_defined(equations_, axiom);
    for (const Sequent& obligation : condition.obligations) condition.calls.push_back(obligation.goal);
  } else {
    condition.obligations.push_back({{}, terms_.reshape(equations_.formula(axiom), Shape::Variable, Shape::Unknown)});
    condition.calls.push_back(terms_.reshape(axiom.lhs, Shape::Variable, Shape::Unknown));
  }
  store_.push_back(std::move(condition));
  return of_axiom_[&axiom] = static_cast<ConditionId>(store_.size() - 1);
}

ConditionId Conditions::of_axiom_among_all(const Equation& axiom) const {
  const ConditionId id = of_axiom(axiom);
  return (*this)[id].implied_by.value_or(id);
}

const std::vector<Gap>& Conditions::gaps(SymbolId symbol) const {
  if (const auto known = gaps_.find(symbol); known != gaps_.end()) return known->second;
  const Vocabulary& vocabulary = values_.vocabulary();
  const Symbol& head = terms_.signature().symbol(symbol);
  std::vector<Gap> found;
  if ((vocabulary.role(symbol) != OpRole::Defined && vocabulary.role(symbol) != OpRole::Builtin) || head.polymorphic)
    return gaps_[symbol] = found;
  EquationList definitions = equations_.definitions(symbol);
  std::erase_if(definitions, [](const Equation* equation) { return equation->standing != Standing::Definition; });
  for (const Id call : general_calls(values_, symbol)) {
    for (Gap& gap : find_gaps(values_, call, definitions,
                              vocabulary.is_loose(symbol) ? Unlisted::AreUnknown : Unlisted::AreGaps, &equations_)) {
      for (const Rank& rank : head.ranks) {
        if (head.builtin() != Builtin::None && vocabulary.is_from_prelude(rank))
          gap.conditions.push_back(terms_.negate(values_.fits(gap.call, rank)));
      }
      if (!contains(gap.conditions, Id::False)) found.push_back(std::move(gap));
    }
  }
  return gaps_[symbol] = std::move(found);
}

ConditionId Conditions::totality(SymbolId symbol) const {
  return make({index_of(Kind::Totality), index_of(symbol)}, [&] {
    Condition condition{about(Kind::Totality, symbol), Method::Obligations, symbol};
    for (const Gap& gap : gaps(symbol)) {
      condition.obligations.push_back({gap.conditions, Id::False});
      condition.calls.push_back(gap.call);
    }
    return condition;
  });
}

Conditions::Key Conditions::key_of(Kind kind, const Site& site) const {
  Key key{index_of(kind), index_of(terms_.intern(site.term, Shape::Unknown))};
  for (const Id guard : site.guards) key.push_back(index_of(guard));
  return key;
}

void Conditions::add_gap_obligations(Id call, const Ids& guards, std::span<const Gap> gaps, Id goal,
                                     Condition& condition) const {
  const Node& node = terms_[call];
  const bool commutes = node.shape == Shape::Same || terms_.is_comm(node.symbol);
  for (const Gap& gap : gaps) {
    const Ids& patterns = terms_[gap.call].args;
    for (std::size_t turn = 0; turn < (commutes ? 2U : 1U); ++turn) {
      Sequent obligation{guards, goal};
      // The call of an associative operator may be grouped in any way.
      if (node.shape == Shape::Same || !terms_.is_assoc(node.symbol)) {
        for (std::size_t i = 0; i < patterns.size(); ++i)
          obligation.hypotheses.push_back(terms_.same(node.args[turn == 0 ? i : 1 - i], patterns[i]));
      }
      obligation.hypotheses.insert(obligation.hypotheses.end(), gap.conditions.begin(), gap.conditions.end());
      condition.obligations.push_back(std::move(obligation));
      condition.calls.push_back(call);
    }
  }
}

std::optional<ConditionId> Conditions::definedness(const Site& site) const {
  const SymbolId symbol = terms_.signature().symbol_of(site.term);
  const Symbol& head = terms_.signature().symbol(symbol);
  const Id call = terms_.intern(site.term, Shape::Unknown);
  if (!terms_.has_head(call, symbol) || head.polymorphic) return std::nullopt;
  const auto fits = [&](const Rank& rank) { return values_.fits(call, rank) == Id::True; };
  if (values_.is_builtin_call(call)) return std::nullopt;
  const bool is_well_sorted = !terms_.sorts().is_error(terms_[call].sort) || std::ranges::any_of(head.ranks, fits);
  if (is_well_sorted && gaps(symbol).empty()) return std::nullopt;
  Ids ways;
  for (const Equation* definition : equations_.definitions(symbol)) {
    if (definition->standing == Standing::Definition) ways.push_back(equations_.must_apply(*definition, call));
  }
  const Id applies = terms_.any(std::move(ways));
  if (applies == Id::True && !values_.vocabulary().is_constructor(symbol)) return std::nullopt;
  const std::optional<ConditionId> total = is_well_sorted ? std::optional(totality(symbol)) : std::nullopt;
  return make(key_of(Kind::Definedness, site), [&] {
    Condition condition{about(Kind::Definedness, symbol), Method::Obligations, symbol};
    condition.subject.term = site.term;
    condition.subject.span = site.span;
    condition.implied_by = total;
    condition.is_in_claim = site.is_in_claim;
    Ids ranks;
    for (const Rank& rank : is_well_sorted ? std::span<const Rank>() : head.ranks) {
      Ids parts;
      for (std::size_t i = 0; i < rank.arguments.size(); ++i)
        parts.push_back(values_.has_sort(terms_.intern(site.term.arg(i), Shape::Unknown), rank.arguments[i]));
      ranks.push_back(terms_.all(std::move(parts)));
    }
    if (!is_well_sorted) {
      condition.obligations.push_back({site.guards, terms_.any(std::move(ranks))});
      condition.calls.push_back(call);
    }
    add_gap_obligations(call, site.guards, gaps(symbol), applies, condition);
    return condition;
  });
}

std::optional<ConditionId> Conditions::decision(const Site& site) const {
  const Id equality = terms_.intern(site.term, Shape::Unknown);
  const bool is_coarse = terms_[equality].shape == Shape::Application && terms_.builtin(equality) == Builtin::Equals;
  if (terms_[equality].shape != Shape::Same && !is_coarse) return std::nullopt;
  const Ids& sides = terms_[equality].args;
  const SortId sort = terms_.sorts().join(values_.sort_of(sides[0]), values_.sort_of(sides[1]));
  if (values_.is_open(sort) || equations_.has_catch_all_equality(sort)) return std::nullopt;
  const auto any_value = [&](const char* name, SortId of) { return terms_.leaf(Shape::Unknown, name, of); };
  std::vector<Gap> of_predicate;
  if (is_coarse) {
    // It is an ordinary predicate, which is decided where one of its equations applies.
    const SymbolId symbol = terms_[equality].symbol;
    const SortId right = values_.sort_of(sides[1]);
    const Id general =
        terms_.apply(symbol, {any_value("left side", values_.sort_of(sides[0])), any_value("right side", right)});
    EquationList definitions = equations_.definitions(symbol);
    std::erase_if(definitions, [](const Equation* equation) { return equation->standing != Standing::Definition; });
    of_predicate = find_gaps(values_, general, definitions, Unlisted::AreUnknown, &equations_);
  } else if (!undecided_.contains(sort)) {
    EquationList equalities = equations_.axioms();
    std::erase_if(equalities, [&](const Equation* axiom) {
      return !axiom->axiom.executable || terms_[axiom->lhs].shape != Shape::Same;
    });
    const Id general = terms_.same(any_value("left side", sort), any_value("right side", sort));
    std::vector<Gap> found = find_gaps(values_, general, equalities, Unlisted::AreUnknown, &equations_);
    for (Gap& gap : found) gap.conditions.push_back(terms_.negate(gap.call));
    undecided_[sort] = std::move(found);
  }
  const std::vector<Gap>& gaps = is_coarse ? of_predicate : undecided_[sort];
  if (gaps.empty()) return std::nullopt;
  return make(key_of(Kind::Decision, site), [&] {
    Condition condition{about(Kind::Decision, sort), Method::Obligations};
    condition.subject.term = site.term;
    condition.subject.span = site.span;
    condition.is_in_claim = site.is_in_claim;
    add_gap_obligations(equality, site.guards, gaps, Id::False, condition);
    return condition;
  });
}

std::optional<ConditionId> Conditions::sort_of(const Site& site, SortId sort) const {
  const Id term = terms_.intern(site.term, Shape::Unknown);
  const Id fits = values_.has_sort(term, sort);
  if (fits == Id::True) return std::nullopt;
  Key key = key_of(Kind::Sorts, site);
  key.push_back(index_of(sort));
  return make(key, [&] {
    Condition condition{about(Kind::Sorts, sort), Method::Obligations, {}, {{site.guards, fits}}, {term}};
    condition.subject.term = site.term;
    condition.subject.span = site.span;
    return condition;
  });
}

// A user's declaration of a built-in operator may promise a lower sort than the prelude's computation keeps to.
std::optional<ConditionId> Conditions::sorts_of_builtin(SymbolId symbol, const Rank& rank) const {
  const Symbol& head = terms_.signature().symbol(symbol);
  const Vocabulary& vocabulary = values_.vocabulary();
  const SortOrder& sorts = terms_.sorts();
  if (head.builtin() == Builtin::None || vocabulary.is_from_prelude(rank)) return std::nullopt;
  const auto keeps_promise = [&](const Rank& other) {
    return vocabulary.is_from_prelude(other) && sorts.leq(other.result, rank.result) &&
           std::ranges::equal(rank.arguments, other.arguments, [&](SortId a, SortId b) { return sorts.leq(a, b); });
  };
  const auto may_break_it = [&](const Rank& other) {
    return vocabulary.is_from_prelude(other) && !sorts.leq(other.result, rank.result) &&
           std::ranges::equal(rank.arguments, other.arguments,
                              [&](SortId a, SortId b) { return overlap(sorts, a, b); });
  };
  if (std::ranges::any_of(head.ranks, keeps_promise) || std::ranges::none_of(head.ranks, may_break_it))
    return std::nullopt;
  return make({index_of(Kind::Sorts), 0, index_of(symbol), static_cast<std::size_t>(&rank - head.ranks.data())}, [&] {
    Ids args;
    for (const SortId sort : rank.arguments)
      args.push_back(terms_.leaf(Shape::Unknown, std::string(1, static_cast<char>('x' + args.size())), sort));
    const Id call = terms_.apply(symbol, args);
    // Every formula takes the declaration for true, so there is none to prove.
    return Condition{{Kind::Sorts, module_, rank.op->span, rank.op, sorts.sort(rank.result), {}, terms_.to_expr(call)},
                     Method::Obligations,
                     symbol,
                     {{{}, Id::False}},
                     {call}};
  });
}

std::optional<ConditionId> Conditions::sorts_of(const Equation& definition) const {
  if (const auto known = sorts_.find(&definition); known != sorts_.end()) return known->second;
  const std::optional<ConditionId> found = find_sorts_of(definition);
  return sorts_[&definition] = found;
}

// By induction on rewriting, the calls in a right side may be taken to have their declared sorts.
std::optional<ConditionId> Conditions::find_sorts_of(const Equation& definition) const {
  if (definition.standing != Standing::Definition) return std::nullopt;
  const Node& call = terms_[definition.lhs];
  Condition condition{about(Kind::Sorts, call.symbol), Method::Obligations, call.symbol};
  const auto require = [&](SortId sort, const Replacements& narrowing) {
    const auto instance = [&](Id term) {
      return terms_.reshape(terms_.replace(term, narrowing), Shape::Variable, Shape::Unknown);
    };
    const Id fits = values_.has_sort(instance(definition.rhs), sort);
    if (fits == Id::True) return;
    condition.obligations.push_back(
        {{instance(definition.condition), narrowing.empty() ? overlaps_.its_turn(definition) : Id::True}, fits});
    condition.calls.push_back(instance(definition.lhs));
    if (!condition.subject.sort) condition.subject.sort = terms_.sorts().sort(sort);
  };
  const SortId declared = values_.sort_of(definition.lhs);
  require(declared, {});
  // An instance may fit a lower declaration, which promises more.
  const Symbol& head = terms_.head(definition.lhs);
  for (const Rank& rank : head.ranks) {
    if (terms_.sorts().leq(declared, rank.result) ||
        (head.builtin() != Builtin::None && values_.vocabulary().is_from_prelude(rank)))
      continue;
    const bool is_positional = rank.arguments.size() == call.args.size();
    for (std::size_t turn = 0; turn < (is_positional && terms_.is_comm(call.symbol) ? 2U : 1U); ++turn) {
      Replacements narrowing;
      bool may_fit = true;
      for (std::size_t i = 0; i < call.args.size() && is_positional; ++i) {
        const Node& arg = terms_[call.args[i]];
        const SortId wanted = rank.arguments[turn == 0 ? i : 1 - i];
        may_fit &= values_.may_have_sort(call.args[i], wanted);
        if (arg.shape == Shape::Variable && arg.sort != wanted && terms_.sorts().leq(wanted, arg.sort))
          narrowing.push_back({call.args[i], terms_.leaf(Shape::Variable, arg.leaf.name().view(), wanted)});
      }
      if (may_fit) require(rank.result, narrowing);
    }
  }
  if (condition.obligations.empty()) return std::nullopt;
  condition.subject.term = definition.written->rhs;
  condition.subject.span = definition.written->span;
  condition.subject.axioms.push_back(*definition.written);
  return make({index_of(Kind::Sorts), 0, definition.index}, [&] { return condition; });
}

}  // namespace doppio::logic
