#include "prove/finite/temporal.h"

#include "explore/temporal/checker.h"
#include "prove/finite/unrolling.h"

namespace doppio::solve::finite {
namespace {

using temporal::ActionId;
using temporal::Obstacle;

constexpr double kMostMoves = 100'000;

// Each action with each choice of its arguments, a lane for each.
struct Moves {
  std::vector<Signals> arguments;
  std::vector<temporal::Action> actions{1};
};

Moves moves_of(FiniteInstance& instance, std::deque<temporal::LabelledRule>& rules) {
  TermPool& terms = instance.terms();
  Moves moves;
  for (const FiniteInstance::Action& action : instance.actions()) {
    rules.push_back({nullptr, {terms.head(action.call).op->name.str()}, {}});
    std::vector<Id> unknowns;
    for (const Cell* cell : action.arguments) unknowns.push_back(cell->term);
    if (instance.domains().count(unknowns) > kMostMoves) throw GiveUp{Limit::TermSize};
    instance.domains().for_each(unknowns, false, [&](const Replacements& values) {
      const std::size_t lane = (moves.actions.size() - 1) % Lanes::kSize;
      if (lane == 0) moves.arguments.emplace_back(instance.circuit().inputs(Role::Argument).size());
      instance.selector().set(moves.arguments.back(), lane, rules.size() - 1);
      Exprs& shown = moves.actions.emplace_back(temporal::Action{&rules.back()}).process;
      for (const Cell* cell : action.arguments) {
        const Id value = values[shown.size()].to;
        cell->set(moves.arguments.back(), lane,
                  static_cast<std::size_t>(std::ranges::find(cell->values, value) - cell->values.begin()));
        shown.push_back(terms.to_expr(value));
      }
      shown.resize(terms[action.call].args.size() - 1);
    });
  }
  return moves;
}

class InstanceSpace : public temporal::Structure {
 public:
  // Its first state is that of `start`.
  InstanceSpace(FiniteInstance& instance, const Moves& moves, const Frame& start, const InstanceClaim& claim,
                const Ids& assertions, std::size_t most_states)
      : instance_(instance),
        moves_(moves),
        claim_(claim),
        assertions_(assertions),
        most_states_(most_states),
        frame_(start),
        valuation_(instance.circuit()) {
    demands_.of_action.resize(moves.actions.size());
    for (std::uint32_t move = 1; move < moves.actions.size() && claim.is_fair; ++move) {
      demands_.of_action[move].push_back(move - 1);
      demands_.strengths.push_back(temporal::Strength::Just);
    }
    insert(start.latches, 0);
  }

  [[nodiscard]] std::size_t size() const { return states_.size(); }
  [[nodiscard]] bool is_expanded(StateId state) const { return !states_[index_of(state)].targets.empty(); }
  [[nodiscard]] const temporal::Action& action(ActionId id) const { return moves_.actions[index_of(id)]; }

  // The observations in which it differs from the start.
  Expr term(StateId state) {
    TermPool& terms = instance_.terms();
    const Replacements start = instance_.table(Role::Latch, load(StateId{}).latches, 0);
    const Replacements now = instance_.table(Role::Latch, load(state).latches, 0);
    const Id name = terms.leaf(Shape::Variable, "S", terms[instance_.state()].sort);
    Ids parts;
    for (std::size_t i = 0; i < now.size(); ++i) {
      if (now[i].to != start[i].to)
        parts.push_back(terms.same(terms.replace(now[i].from, {{instance_.state(), name}}), now[i].to));
    }
    return terms.to_expr(parts.empty() ? instance_.obligations().initial_state() : terms.all(parts));
  }

  Steps steps(StateId state) override {
    if (!is_expanded(state)) expand(state);
    return {states_[index_of(state)].targets, states_[index_of(state)].actions};
  }

  bool satisfies(StateId state, temporal::FormulaId literal) override {
    const temporal::FormulaNode& node = claim_.formulas[literal];
    const Symbolic& value = instance_.encode(assertions_[node.assertion]);
    valuation_.look_at(load(state));
    const bool is_true = valuation_(value.is(Id::True)).any();
    if (is_true || valuation_(value.is(Id::False)).any())
      return is_true == (node.connective == temporal::Connective::Holds);
    Obstacle obstacle(Obstacle::Kind::Assertion);
    obstacle.state = term(state);
    obstacle.assertion = obstacle.stuck = instance_.terms().to_expr(assertions_[node.assertion]);
    throw obstacle;
  }

 private:
  struct State {
    const std::vector<bool>* latches;
    std::vector<StateId> targets{};
    std::vector<ActionId> actions{};
  };

  StateId insert(const Signals& latches, std::size_t lane) {
    std::vector<bool> key(latches.size());
    for (std::size_t i = 0; i < key.size(); ++i) key[i] = latches[i].test(lane);
    const auto [place, is_new] = numbers_.try_emplace(std::move(key), static_cast<StateId>(states_.size()));
    if (is_new && states_.size() == most_states_) throw Obstacle(Obstacle::Kind::StateLimit);
    if (is_new) states_.push_back({&place->first});
    return place->second;
  }

  const Frame& load(StateId state) {
    const std::vector<bool>& latches = *states_[index_of(state)].latches;
    for (std::size_t i = 0; i < latches.size(); ++i) frame_.latches[i] = latches[i] ? ~Lanes() : Lanes();
    return frame_;
  }

  void expand(StateId id) {
    State& state = states_[index_of(id)];
    load(id);
    for (std::size_t batch = 0; batch < moves_.arguments.size(); ++batch) {
      frame_.arguments = moves_.arguments[batch];
      const Frame after = successor(instance_, valuation_, frame_);
      instance_.note_left_out(valuation_);
      Lanes changed;
      for (std::size_t i = 0; i < after.latches.size(); ++i)
        changed |= (*state.latches)[i] ? ~after.latches[i] : after.latches[i];
      for (; changed.any(); changed.reset(changed.first())) {
        const std::size_t move = 1 + batch * Lanes::kSize + changed.first();
        if (move >= moves_.actions.size()) break;
        state.targets.push_back(insert(after.latches, changed.first()));
        state.actions.push_back(static_cast<ActionId>(move));
      }
    }
    if (!state.targets.empty()) return;
    state.targets = {id};
    state.actions = {ActionId::Stutter};
  }

  FiniteInstance& instance_;
  const Moves& moves_;
  const InstanceClaim& claim_;
  const Ids& assertions_;
  std::size_t most_states_;
  Frame frame_;
  Valuation valuation_;
  std::deque<State> states_;
  std::unordered_map<std::vector<bool>, StateId> numbers_;
};

// The choices that some of the wires depend on.
std::vector<const Cell*> choices_behind(const FiniteInstance& instance, Wires pending) {
  const Circuit& circuit = instance.circuit();
  std::vector<bool> seen(circuit.gates().size());
  while (!pending.empty()) {
    const std::size_t gate = gate_of(pending.back());
    pending.pop_back();
    if (seen[gate]) continue;
    seen[gate] = true;
    pending.insert(pending.end(), {circuit.gates()[gate].left, circuit.gates()[gate].right});
  }
  std::vector<const Cell*> found;
  for (const Cell& cell : instance.cells(Role::Choice)) {
    const auto inputs = std::span(circuit.inputs(Role::Choice)).subspan(cell.inputs.first, cell.inputs.size);
    if (std::ranges::any_of(inputs, [&](Wire input) { return seen[gate_of(input)]; })) found.push_back(&cell);
  }
  return found;
}

void check_each_start(FiniteInstance& instance, const Moves& moves, const InstanceClaim& claim, const Ids& assertions,
                      InstanceCheck& check) {
  Wires read = instance.next();
  read.push_back(instance.is_initial());
  for (const Id assertion : assertions)
    read.insert(read.end(), {instance.encode(assertion).is(Id::True), instance.encode(assertion).is(Id::False)});
  const std::vector<const Cell*> choices = choices_behind(instance, std::move(read));
  Unrolling starts(instance);
  starts.require({instance.is_initial()});
  while (check.result.holds.value_or(false) &&
         starts.solve({}, std::numeric_limits<std::size_t>::max()) == Unrolling::Answer::Possible) {
    const Frame start = starts.frame(0);
    Wire is_this = Wire::True;
    Replacements values;
    for (const Cell* cell : choices) values.push_back({cell->term, cell->values[cell->get(*start.choices, 0)]});
    for (const Replacements& table : {values, instance.table(Role::Latch, start.latches, 0)}) {
      for (const Replacement& each : table) is_this = instance.both(is_this, instance.encode(each.from).is(each.to));
    }
    starts.require({!is_this});
    ++check.starts;
    check.values = to_case(instance.terms(), values);
    temporal::CheckResult& result = check.result;
    result.holds.reset();
    result.traces.clear();
    try {
      temporal::Checker<InstanceSpace> checker(claim.formulas, instance, moves, start, claim, assertions,
                                               claim.most_states - result.states);
      result.holds = checker.decide(StateId{}, claim.formula, result.traces);
      result.states += checker.size();
    } catch (const Obstacle& obstacle) {
      result.obstacle = obstacle;
      if (obstacle.kind == Obstacle::Kind::StateLimit) result.states = claim.most_states;
      result.traces.clear();
    }
  }
}

}  // namespace

Ids assertions_of(Obligations& obligations, const InstanceClaim& claim) {
  TermPool& terms = obligations.prover().terms();
  const Replacements state{{terms.leaf(Shape::Variable, claim.state), obligations.state_variable()}};
  Ids found;
  for (const Expr& assertion : claim.formulas.assertions())
    found.push_back(terms.replace(terms.intern(assertion, Shape::Variable), state));
  return found;
}

InstanceCheck model_check(FiniteInstance& instance, const InstanceClaim& claim) {
  TermPool& terms = instance.terms();
  const Id state = instance.obligations().state_variable();
  InstanceCheck check;
  check.result.holds = true;
  const Moves moves = moves_of(instance, *check.actions);
  const Ids general = assertions_of(instance.obligations(), claim);
  std::vector<Id> parameters = terms.leaves(terms.make(Shape::Or, general), Shape::Variable);
  std::erase(parameters, state);
  if (instance.domains().count(parameters) == 0) throw GiveUp{Limit::TermSize};
  instance.domains().for_each(parameters, false, [&](const Replacements& values) {
    if (!check.result.holds.value_or(false)) return;
    Ids assertions;
    for (const Id assertion : general) assertions.push_back(terms.replace(assertion, values));
    Substitution shown;
    for (const Replacement& value : values) shown.push_back({terms.to_expr(value.from), terms.to_expr(value.to)});
    check.formulas = claim.formulas;
    check.formulas.instantiate(shown);
    check_each_start(instance, moves, claim, assertions, check);
  });
  return check;
}

}  // namespace doppio::solve::finite
