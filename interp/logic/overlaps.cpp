#include "logic/overlaps.h"

#include <fmt/format.h>

#include <cassert>

#include "logic/matcher.h"
#include "logic/unifier.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

constexpr std::size_t kMostUnfoldings = 24;  // That one critical pair is given.
constexpr std::size_t kMostReducts = 64;     // That are looked at for a common one.

// Visits the applications of `symbol` in `term`, with the conditions of the branches that they are in.
void for_each_call(TermPool& terms, Id term, SymbolId symbol, Id branch, FunctionRef<void(Id, Id)> visit) {
  budget::poll();
  const Node& node = terms[term];
  for (std::size_t i = 0; i < node.args.size(); ++i) {
    const bool is_branch = node.shape == Shape::If && i > 0;
    const Id inner = is_branch ? terms.all({branch, terms.same(node.args[0], TermPool::truth(i == 1))}) : branch;
    for_each_call(terms, node.args[i], symbol, inner, visit);
  }
  if (terms.has_head(term, symbol)) visit(term, branch);
}

}  // namespace

const OverlapList& Overlaps::of(const Equation& definition) const {
  if (const auto known = lists_.find(&definition); known != lists_.end()) return known->second;
  OverlapList found;
  if (definition.standing == Standing::Definition) find(definition, found);
  return lists_[&definition] = std::move(found);
}

OverlapList Overlaps::of(SymbolId symbol) const {
  OverlapList all;
  for (const Equation* definition : equations_.definitions(symbol))
    all.insert(all.end(), of(*definition).begin(), of(*definition).end());
  return all;
}

bool Overlaps::subsumes(const Equation& general, const Equation& special) const {
  return general.condition == Id::True &&
         Matcher(values_, Matcher::Reach::Written)
             .match_call(general.lhs, terms_.reshape(special.lhs, Shape::Variable, Shape::Unknown),
                         [] { return true; });
}

void Overlaps::find(const Equation& definition, OverlapList& found) const {
  const SymbolId head = terms_[definition.lhs].symbol;
  const Symbol& symbol = terms_.signature().symbol(head);
  const auto keep = [&](Overlap overlap) {
    overlap.is_law |= terms_.is_assoc(head) || definition.is_law;
    if (!overlap.pairs.empty() || !overlap.is_complete) found.push_back(&store_.emplace_back(std::move(overlap)));
  };
  if ((symbol.builtin() != Builtin::None && symbol.builtin() != Builtin::Equals) || symbol.lower) {
    // With associativity, the built-in meaning may take a part of any call.
    if (terms_.is_assoc(head) || escapes_builtin(definition.lhs) != Id::True)
      keep({.kind = Overlap::Kind::Builtin, .equation = &definition, .is_complete = false, .is_exception = true});
  }
  for (const Equation* earlier : equations_.definitions(head)) {
    if (earlier == &definition) break;
    const bool are_other_rows = terms_[earlier->lhs].is_ground() && terms_[definition.lhs].is_ground() &&
                                earlier->lhs != definition.lhs && !symbol.attributes.assoc;
    if (earlier->standing == Standing::Prelude || are_other_rows) continue;
    Overlap overlap{Overlap::Kind::Earlier, &definition, earlier};
    add_pairs_at_top(overlap);
    if (overlap.pairs.empty() && overlap.is_complete) continue;
    overlap.is_shadowed = !definition.axiom.otherwise && (subsumes(*earlier, definition) ||
                                                          (definition.is_ground() && earlier->condition == Id::True));
    overlap.is_exception = !overlap.is_shadowed && (definition.axiom.otherwise || subsumes(definition, *earlier));
    keep(std::move(overlap));
  }
  std::vector<Id> parts;
  terms_.collect(
      definition.lhs, [&](Id part) { return terms_[part].shape == Shape::Application; }, parts);
  const auto has_attributes = [&](Id part) {
    const SymbolId id = terms_[part].symbol;
    return terms_.is_assoc(id) || terms_.is_comm(id) || terms_.identity(id) != Id::None;
  };
  if (std::ranges::any_of(parts, has_attributes)) {
    Overlap overlap{.kind = Overlap::Kind::Self, .equation = &definition, .rival = &definition, .is_law = true};
    add_pairs_at_top(overlap);
    keep(std::move(overlap));
  }
  Overlap identity{.kind = Overlap::Kind::Identity, .equation = &definition, .is_law = true};
  add_identity_pairs(identity);
  keep(std::move(identity));
  for (const Id part : parts) {
    if (part == definition.lhs || !values_.is_reducible(part)) continue;
    for (const Equation* rival : equations_.definitions(terms_[part].symbol)) {
      Overlap overlap{Overlap::Kind::Inner, &definition, rival, part};
      add_inner_pairs(overlap);
      keep(std::move(overlap));
    }
  }
}

std::vector<Overlaps::Extension> Overlaps::extensions(const Equation& equation, std::string_view mark) const {
  std::vector<Extension> all{{equation.lhs, equation.rhs, false, false}};
  const SymbolId join = terms_[equation.lhs].symbol;
  if (!terms_.is_assoc(join)) return all;
  const Rank& top = terms_.head(equation.lhs).top();
  const SortId sort = terms_.sorts().join(top.result, terms_.sorts().join(top.arguments[0], top.arguments[1]));
  const auto extend = [&](Extension core, bool on_left) {
    const Id rest = terms_.leaf(Shape::Variable, fmt::format("{} {}", on_left ? "front" : "rest", mark), sort);
    for (Id* side : {&core.lhs, &core.rhs}) *side = terms_.apply(join, on_left ? Ids{rest, *side} : Ids{*side, rest});
    (on_left ? core.on_left : core.on_right) = true;
    all.push_back(core);
  };
  extend(all[0], false);
  for (std::size_t i = 0; i < 2 && !terms_.is_comm(join); ++i) extend(all[i], true);
  return all;
}

void Overlaps::add_pairs_at_top(Overlap& overlap) const {
  const Equation& mine = *overlap.equation;
  const Equation rival = renamed_apart(terms_, *overlap.rival);
  const Id condition = terms_.all({mine.condition, mine.exclusion, rival.condition, rival.exclusion});
  for (const Extension& one : extensions(mine, "1")) {
    for (const Extension& other : extensions(rival, "2")) {
      // In a sequence, what both leave over at one end plays no part.
      if (!terms_.is_comm(terms_[mine.lhs].symbol) &&
          ((one.on_left && other.on_left) || (one.on_right && other.on_right)))
        continue;
      add_pairs(overlap, one.lhs, other.lhs, {one.lhs, one.rhs, other.rhs, condition});
    }
  }
}

void Overlaps::add_inner_pairs(Overlap& overlap) const {
  const Equation& mine = *overlap.equation;
  const Equation rival = renamed_apart(terms_, *overlap.rival);
  const Id condition = terms_.all({mine.condition, mine.exclusion, rival.condition, rival.exclusion});
  for (const Extension& other : extensions(rival, "2"))
    add_pairs(overlap, overlap.part, other.lhs,
              {mine.lhs, mine.rhs, terms_.replace(mine.lhs, {{overlap.part, other.rhs}}), condition});
}

void Overlaps::add_identity_pairs(Overlap& overlap) const {
  const Equation& mine = *overlap.equation;
  const Node& call = terms_[mine.lhs];
  const Id unit = terms_.identity(call.symbol);
  if (unit == Id::None) return;
  // With `idr:` the law competes with the equation. With `id:` the equation is not tried where it would loop.
  const Id condition =
      terms_.head(mine.lhs).matches_identity() ? terms_.all({mine.condition, mine.exclusion}) : mine.condition;
  for (std::size_t staying = 0; staying < call.args.size(); ++staying) {
    Replacements vanishing;
    for (std::size_t i = 0; i < call.args.size(); ++i) {
      const Node& arg = terms_[call.args[i]];
      if (i != staying && arg.shape == Shape::Variable && terms_.sorts().leq(terms_[unit].sort, arg.sort))
        vanishing.push_back({call.args[i], unit});
    }
    if (vanishing.size() + 1 < call.args.size()) continue;
    const auto instance = [&](Id term) {
      return terms_.reshape(terms_.replace(term, vanishing), Shape::Variable, Shape::Unknown);
    };
    add_pair(overlap, {instance(mine.lhs), instance(mine.rhs), instance(mine.lhs), instance(condition)});
  }
}

void Overlaps::add_pairs(Overlap& overlap, Id a, Id b, const CriticalPair& general) const {
  const Unifiers unifiers = unify(terms_, a, b);
  overlap.is_complete &= unifiers.is_complete;
  // A defined operator is applied to two values at a time, and a call of it is no value.
  const SymbolId head = terms_[overlap.equation->lhs].symbol;
  const auto binds_a_call = [&](const Replacement& binding) {
    return terms_.has_head(binding.to, head) && !values_.is_built(binding.to);
  };
  for (const Replacements& unifier : unifiers.all) {
    if (std::ranges::any_of(unifier, binds_a_call)) continue;
    const auto instance = [&](Id term) {
      return terms_.reshape(terms_.replace(term, unifier), Shape::Variable, Shape::Unknown);
    };
    add_pair(overlap,
             {instance(general.peak), instance(general.left), instance(general.right), instance(general.condition)});
  }
}

void Overlaps::add_pair(Overlap& overlap, const CriticalPair& pair) const {
  const Ids conditions = terms_.conjuncts(pair.condition);
  const auto is_false = [&](Id condition) {
    const Id denial = terms_.negate(condition);
    const Node& node = terms_[denial];
    return contains(conditions, denial) || (node.shape == Shape::Same && node.args[0] == node.args[1]) ||
           (node.shape == Shape::And &&
            std::ranges::all_of(node.args, [&](Id part) { return contains(conditions, part); }));
  };
  const auto is_known = [&](const CriticalPair& other) {
    return other.condition == pair.condition &&
           std::minmax(other.left, other.right) == std::minmax(pair.left, pair.right);
  };
  if (pair.left == pair.right || pair.condition == Id::False || std::ranges::any_of(conditions, is_false) ||
      std::ranges::any_of(overlap.pairs, is_known)) {
    return;
  }
  overlap.pairs.push_back(pair);
}

Id Overlaps::escapes_builtin(Id call) const {
  const Symbol& head = terms_.head(call);
  const Symbol& taking = head.lower ? terms_.signature().symbol(*head.lower) : head;
  Ids escapes;
  for (const Rank& rank : taking.ranks) {
    if (!head.lower && !values_.vocabulary().is_from_prelude(rank)) continue;
    const Ids& args = terms_[call].args;
    for (const bool swapped : {false, true}) {
      if (args.size() != rank.arguments.size()) return Id::False;
      if (swapped && !terms_.is_comm(terms_[call].symbol)) continue;
      Ids misfits;
      for (std::size_t i = 0; i < args.size(); ++i) {
        const SortId wanted = rank.arguments[swapped ? 1 - i : i];
        if (!values_.may_have_sort(args[i], wanted)) misfits.push_back(Id::True);
        if (values_.is_integer(values_.sort_of(args[i])))
          misfits.push_back(terms_.negate(values_.membership(args[i], wanted)));
      }
      escapes.push_back(terms_.any(std::move(misfits)));
    }
  }
  return terms_.all(std::move(escapes));
}

const std::optional<Lookup>& Overlaps::lookup(SymbolId symbol) const {
  if (const auto known = lookups_.find(symbol); known != lookups_.end()) return known->second;
  return lookups_[symbol] = read_lookup(equations_, symbol);
}

bool Overlaps::is_optional(const Overlap& overlap) const {
  const SymbolId symbol = terms_[overlap.equation->lhs].symbol;
  return overlap.kind == Overlap::Kind::Self && (lookup(symbol) || projected_pair(equations_, symbol));
}

// Which equation an entry comes under does not depend on the others.
void Overlaps::add_lookup_guard(const Lookup& lookup, const Equation& equation, const Replacements& instance,
                                Ids& parts) const {
  const Id rest = lookup.rest(values_, equation);
  const Id unit = terms_.identity(terms_[terms_[lookup.hit->lhs].args[lookup.place]].symbol);
  const Id alone =
      terms_.replace(rest == Id::None ? equation.lhs : terms_.replace(equation.lhs, {{rest, unit}}), instance);
  for (const Overlap* overlap : of(equation)) {
    if (overlap->kind == Overlap::Kind::Earlier)
      parts.push_back(terms_.negate(equations_.may_apply(*overlap->rival, alone)));
    if (overlap->kind == Overlap::Kind::Builtin) parts.push_back(Id::False);
  }
  if (&equation != lookup.hit) return;
  const Id passes = terms_.any({terms_.negate(terms_[equation.rhs].args[0]), terms_.same(rest, unit)});
  parts.push_back(terms_.replace(passes, instance));
}

Id Overlaps::guard(const Equation& equation, const Replacements& instance,
                   FunctionRef<bool(const Overlap&)> is_excused) const {
  Ids parts;
  for (const Id variable : equation.variables) {
    const Id value = replacement_for(instance, variable);
    assert(value != Id::None);
    parts.push_back(values_.membership(value, terms_[variable].sort));
  }
  parts.push_back(terms_.replace(equation.exclusion, instance));
  if (equation.standing != Standing::Definition)
    return terms_.all({terms_.all(std::move(parts)), terms_.replace(equation.condition, instance)});
  const auto goes_without = [&](const Overlap* law) { return is_optional(*law) && !is_excused(*law); };
  const SymbolId head = terms_[equation.lhs].symbol;
  const bool is_lookup = lookup(head) && (std::ranges::any_of(of(*lookup(head)->hit), goes_without) ||
                                          std::ranges::any_of(of(head), goes_without));
  if (!lookup(head) && std::ranges::any_of(of(equation), goes_without)) return Id::False;
  if (is_lookup) add_lookup_guard(*lookup(head), equation, instance, parts);
  for (const Overlap* overlap : of(equation)) {
    if (is_lookup || overlap->is_law || is_excused(*overlap)) continue;
    const Id call = terms_.replace(overlap->kind == Overlap::Kind::Inner ? overlap->part : equation.lhs, instance);
    if (overlap->kind != Overlap::Kind::Builtin) {
      const Id may_apply = equations_.may_apply(*overlap->rival, call);
      // Where nothing rules the rival out, it may still be seen to give the same truth value.
      const bool may_agree =
          may_apply == Id::True && overlap->kind == Overlap::Kind::Earlier &&
          terms_[overlap->rival->rhs].shape == Shape::Truth && terms_[equation.rhs].shape != Shape::Truth &&
          std::ranges::any_of(terms_[equation.lhs].args, [&](Id pattern) { return values_.is_built(pattern); });
      parts.push_back(may_agree ? terms_.same(terms_.replace(equation.rhs, instance), overlap->rival->rhs)
                                : terms_.negate(may_apply));
    } else {
      parts.push_back(terms_.has_head(call, terms_[equation.lhs].symbol) ? escapes_builtin(call) : Id::False);
    }
  }
  parts.push_back(terms_.replace(equation.condition, instance));
  return terms_.all(std::move(parts));
}

Id Overlaps::its_turn(const Equation& definition) const {
  Ids parts;
  for (const Overlap* overlap : of(definition)) {
    if (overlap->kind != Overlap::Kind::Earlier || overlap->is_law) continue;
    parts.push_back(terms_.negate(
        equations_.must_apply(*overlap->rival, terms_.reshape(definition.lhs, Shape::Variable, Shape::Unknown))));
  }
  return terms_.all(std::move(parts));
}

std::vector<Overlaps::Unfolding> Overlaps::unfoldings(Id term, SymbolId symbol, const OverlapList& together,
                                                      std::size_t most) const {
  const auto is_excused = [&](const Overlap& overlap) { return contains(together, &overlap); };
  std::vector<Unfolding> found;
  for_each_call(terms_, term, symbol, Id::True, [&](Id call, Id branch) {
    for (const Equation* definition : equations_.definitions(symbol)) {
      const auto is_lawless = [&](const Overlap* overlap) { return overlap->is_law && !is_excused(*overlap); };
      if (definition->standing != Standing::Definition || !definition->matches.empty() ||
          std::ranges::any_of(of(*definition), is_lawless))
        continue;
      Matcher matcher(values_, Matcher::Reach::Written);
      matcher.match_call(definition->lhs, call, [&] {
        const Unfolding step{call, matcher.instance(definition->rhs),
                             terms_.all({branch, guard(*definition, matcher.bindings(), is_excused)})};
        const auto is_it = [&](const Unfolding& other) {
          return other.call == call && other.result == step.result && other.guard == step.guard;
        };
        if (step.guard != Id::False && step.result != call && std::ranges::none_of(found, is_it)) found.push_back(step);
        return found.size() >= most;
      });
    }
  });
  return found;
}

Sequent Overlaps::obligation(const Overlap& overlap, const CriticalPair& pair, const OverlapList& together) const {
  const SymbolId symbol = terms_[overlap.equation->lhs].symbol;
  Ids given = terms_.conjuncts(pair.condition);
  // Two ways to match matter only where no earlier equation takes the call.
  for (const Overlap* other : of(*overlap.equation)) {
    if (overlap.kind == Overlap::Kind::Self && other->kind == Overlap::Kind::Earlier && !other->is_law)
      given.push_back(terms_.negate(equations_.must_apply(*other->rival, pair.peak)));
  }
  const auto further = [&](Id guard) {
    Ids needed = terms_.conjuncts(guard);
    needed.erase(std::remove_if(needed.begin(), needed.end(), [&](Id part) { return contains(given, part); }),
                 needed.end());
    return terms_.all(std::move(needed));
  };
  const auto normal_form = [&](Id term) {
    for (std::size_t count = 0; count < kMostReducts; ++count) {
      const std::vector<Unfolding> steps = unfoldings(term, symbol, together, 1);
      const auto step =
          std::ranges::find_if(steps, [&](const Unfolding& one) { return further(one.guard) == Id::True; });
      if (step == steps.end()) break;
      term = terms_.replace(term, {{step->call, step->result}});
    }
    return term;
  };
  if (normal_form(pair.left) == normal_form(pair.right)) return {{}, Id::True};
  // The reducts of both sides, breadth first. One that is reached from both without a further condition settles it.
  struct Reduct {
    Id term;
    Id guard;
    bool is_left;
  };
  std::vector<Reduct> reducts{{pair.left, Id::True, true}, {pair.right, Id::True, false}};
  Ids hypotheses = given;
  for (std::size_t next = 0; next < reducts.size() && reducts.size() < kMostReducts; ++next) {
    const Reduct from = reducts[next];
    for (const Unfolding& step : unfoldings(from.term, symbol, together, kMostUnfoldings)) {
      const Reduct to{terms_.replace(from.term, {{step.call, step.result}}),
                      further(terms_.all({from.guard, step.guard})), from.is_left};
      const auto known = std::ranges::find_if(
          reducts, [&](const Reduct& other) { return other.term == to.term && other.guard == to.guard; });
      if (known != reducts.end() && known->is_left != to.is_left && to.guard == Id::True) return {{}, Id::True};
      if (known == reducts.end()) reducts.push_back(to);
      const Id same = terms_.same(step.call, step.result);
      if (hypotheses.size() < given.size() + kMostUnfoldings)
        add_unique(hypotheses, to.guard == Id::True ? same : terms_.implies(to.guard, same));
    }
  }
  return {hypotheses, terms_.same(pair.left, pair.right)};
}

}  // namespace doppio::logic
