#include "prove/temporal/partition.h"

#include <fmt/format.h>

#include "logic/reading.h"
#include "prove/temporal/enabling.h"
#include "prove/temporal/precondition.h"

namespace doppio::temporal {

Partition::Partition(SymbolicSystem& system, const Formulas& formulas) : Abstraction(system, formulas), entries_(1) {
  std::vector<const Sort*> enclosing;
  add_node({"all", {unfolded(system.fresh_variable(system.claim().state.sort()), enclosing)}});
  for (std::size_t index = 0; index < system.transitions().size(); ++index)
    entries_[0].candidates.push_back({action_of(index), kRoot, false});
}

Exprs Partition::patterns_for(const Sort* sort) {
  const logic::Values& values = system().reading().values();
  Exprs patterns;
  for (const logic::Id id : values.cases(values.sorts().id(sort))) {
    const Expr pattern = values.terms().to_expr(id);
    Substitution renaming;
    for (const Expr& variable : variables_of(pattern))
      renaming.push_back({variable, system().fresh_variable(variable.sort())});
    patterns.push_back(substitute(pattern, renaming));
  }
  return patterns;
}

// A record is the same as its fields.
Expr Partition::unfolded(const Expr& variable, std::vector<const Sort*>& enclosing) {
  budget::poll();
  const logic::Values& values = system().reading().values();
  const SortId sort = values.sorts().id(variable.sort());
  if (contains(enclosing, variable.sort()) || !values.is_closed(sort) || values.cases(sort).size() != 1) {
    return variable;
  }
  const Expr record = patterns_for(variable.sort())[0];
  if (!has_free_head(system().reading(), record)) return variable;
  enclosing.push_back(variable.sort());
  Exprs fields = record.args();
  for (Expr& field : fields) field = field.is_variable() ? unfolded(field, enclosing) : field;
  enclosing.pop_back();
  return record.with_args(std::move(fields));
}

StateId Partition::add_part(StateId whole, const Substitution& narrowing, const Exprs& constraints) {
  const Node& source = node(whole);
  Node part{fmt::format("n{}", size()), {substitute(source.region.shape, narrowing)}};
  for (const Expr& constraint : source.region.constraints) {
    const Expr narrowed = narrowing.empty() ? constraint : system().simplify(substitute(constraint, narrowing));
    if (!has_builtin_head(narrowed, Builtin::True)) part.region.constraints.push_back(narrowed);
  }
  part.region.constraints.insert(part.region.constraints.end(), constraints.begin(), constraints.end());
  for (const RankTuple& rank : source.ranks) part.ranks.push_back(substitute(rank, narrowing));
  part.enabled = source.enabled;
  for (const auto& [literal, may_hold] : source.may_hold) {
    if (!may_hold) part.may_hold.emplace(literal, false);
  }
  Entry& entry = entries_.emplace_back(Entry{.candidates = entries_[index_of(whole)].candidates});
  for (Candidate& candidate : entry.candidates) candidate.is_checked = false;
  if (entries_[index_of(whole)].is_lively == true) entry.is_lively = true;
  return entries_[index_of(whole)].parts.emplace_back(add_node(std::move(part)));
}

std::vector<StateId> Partition::split_by_conditions(StateId whole, const Exprs& conditions) {
  Exprs constraints;
  for (const Expr& condition : conditions) {
    constraints.push_back(condition);
    add_part(whole, {}, constraints);
    constraints.back() = system().logic().negated(condition);
  }
  add_part(whole, {}, constraints);
  return entries_[index_of(whole)].parts;
}

void Partition::split_by_patterns(StateId whole, const Expr& variable, const Exprs& patterns) {
  for (const Expr& pattern : patterns) add_part(whole, {{variable, pattern}}, {});
}

std::vector<StateId> Partition::leaves_of(StateId id) const {
  budget::poll();
  if (!is_split(id)) return {id};
  std::vector<StateId> leaves;
  for (const StateId part : entries_[index_of(id)].parts)
    std::ranges::copy(leaves_of(part), std::back_inserter(leaves));
  return leaves;
}

void Partition::drop(const Edge& edge) {
  steps(edge.from);
  std::erase_if(entries_[index_of(edge.from)].candidates,
                [&](const Candidate& candidate) { return candidate.action == edge.action && candidate.to == edge.to; });
}

void Partition::raise(StateId id, std::size_t demand) {
  add_unique(node(id).enabled, raiser_of(demand));
  entries_[index_of(id)].is_lively = true;
}

void Partition::add_measure(const RankTuple& rank) {
  for (std::size_t index = 0; index < size(); ++index) {
    Node& each = node(static_cast<StateId>(index));
    each.ranks.push_back(substitute(rank, {{system().claim().state, each.region.shape}}));
  }
  ++measures;
}

void Partition::guess_measures() {
  const Expr shape = node(kRoot).region.shape;
  const Logic& logic = system().logic();
  const Exprs parameters = system().claim().parameters();
  std::vector<RankTerm> guesses;
  for (const Expr& field : variables_of(shape)) {
    if (logic.is_number(field)) guesses.push_back({field});
  }
  const auto note_comparison = [&](const Expr& part) {
    const Signature& signature = system().module()->signature();
    if (!is_comparison(signature.symbol(signature.symbol_of(part)).builtin()) || !logic.is_number(part.arg(0)) ||
        !logic.is_number(part.arg(1))) {
      return false;
    }
    for (const RankTerm& distance : {RankTerm{part.arg(0), part.arg(1)}, RankTerm{part.arg(1), part.arg(0)}}) {
      const auto is_same = [&](const RankTerm& known) {
        return known.minus && known.plus == distance.plus && known.minus == distance.minus;
      };
      if (std::ranges::none_of(guesses, is_same)) guesses.push_back(distance);
    }
    return false;
  };
  for (const Transition& transition : system().transitions()) {
    // The variables of a rule that stand for whole fields.
    Substitution fields;
    for (std::vector<std::pair<Expr, Expr>> pending{{transition.before, shape}}; !pending.empty();) {
      const auto [pattern, part] = pending.back();
      pending.pop_back();
      if (pattern.is_variable()) fields.push_back({pattern, part});
      if (!pattern.is_application() || !part.is_application() || pattern.op()->name != part.op()->name) continue;
      for (std::size_t i = 0; i < std::min(pattern.args().size(), part.args().size()); ++i)
        pending.emplace_back(pattern.arg(i), part.arg(i));
    }
    // Such a variable, which `:=` may also bind, has another value on each step.
    const auto is_other_variable = [&](const Expr& part) {
      return part.is_variable() && !contains(parameters, part) &&
             std::ranges::count(fields, part, &Binding::variable) == 0;
    };
    for (const Expr& condition : transition.conditions) {
      if (!any_subterm(condition, is_other_variable)) any_subterm(substitute(condition, fields), note_comparison);
    }
  }
  for (const Expr& assertion : formulas().assertions())
    any_subterm(system().adviser().simplify(system().claim().at(assertion, shape)), note_comparison);
  for (std::size_t index = 0; index < size(); ++index) {
    for (const RankTerm& guess : guesses) node(static_cast<StateId>(index)).ranks.push_back({guess});
  }
  measures += guesses.size();
}

void Partition::update(std::vector<Candidate>& candidates, FunctionRef<Situation(ActionId)> leaving) {
  std::vector<Candidate> pending(candidates.rbegin(), candidates.rend());
  std::vector<Candidate> kept;
  HashMap<ActionId, bool> can_leave;
  while (!pending.empty()) {
    budget::poll();
    const Candidate next = pending.back();
    pending.pop_back();
    if (!next.is_checked) {
      const Situation situation = leaving(next.action);
      if (!can_leave.contains(next.action)) can_leave[next.action] = system().is_possible(situation);
      if (!can_leave[next.action] || !system().is_possible(system().into(situation, node(next.to).region))) continue;
    }
    const std::vector<StateId>& parts = entries_[index_of(next.to)].parts;
    if (parts.empty()) kept.push_back({next.action, next.to, true});
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) pending.push_back({next.action, *part, false});
  }
  candidates = std::move(kept);
}

std::vector<StateId> Partition::starts() {
  update(starts_, [&](ActionId) { return system().at_start(); });
  std::vector<StateId> nodes;
  for (const Candidate& candidate : starts_) nodes.push_back(candidate.to);
  return nodes;
}

std::vector<StateId> Partition::reachable() {
  std::vector<StateId> nodes = starts();
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    for (const StateId target : steps(nodes[next]).targets) add_unique(nodes, target);
  }
  return nodes;
}

Structure::Steps Partition::steps(StateId state) {
  Entry& entry = entries_[index_of(state)];
  Node& here = node(state);
  update(entry.candidates, [&](ActionId action) { return system().stepping(here.region, transition(action)); });
  if (!entry.is_lively) {
    entry.is_lively =
        system().shows(system().inside(here.region), system().claim().at(system().liveliness(), here.region.shape));
  }
  here.targets.clear();
  here.actions.clear();
  for (const Candidate& candidate : entry.candidates) {
    here.targets.push_back(candidate.to);
    here.actions.push_back(candidate.action);
  }
  if (!*entry.is_lively) {
    here.targets.push_back(state);
    here.actions.push_back(ActionId::Stutter);
  }
  return Abstraction::steps(state);
}

std::span<const ActionId> Partition::enabled(StateId state) {
  Entry& entry = entries_[index_of(state)];
  Node& here = node(state);
  if (!finds_fairness || std::exchange(entry.knows_fairness, true)) return here.enabled;
  for (std::size_t demand = 0; demand < system().demands().size(); ++demand) {
    const auto meets = [&](const Candidate& candidate) { return contains(transition(candidate.action).meets, demand); };
    if (!contains(here.enabled, raiser_of(demand)) && std::ranges::any_of(entry.candidates, meets) &&
        system().shows(system().inside(here.region),
                       system().claim().at(system().enabling(demand), here.region.shape))) {
      here.enabled.push_back(raiser_of(demand));
    }
  }
  return here.enabled;
}

}  // namespace doppio::temporal
