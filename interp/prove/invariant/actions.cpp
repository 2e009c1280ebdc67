#include "prove/invariant/actions.h"

#include "solve/narrowing.h"

namespace doppio::solve {
namespace {

constexpr unsigned kMostConditionsOfEffect = 12;

}  // namespace

Actions::Actions(Obligations& obligations, Normaliser& concrete)
    : normaliser_(concrete),
      terms_(concrete.terms()),
      state_(terms_.leaf(Shape::Unknown, "before#", obligations.prover().policy().opaque)) {
  const auto add = [&](Id pattern) {
    general_calls_[terms_[pattern].symbol] = concrete.prover().names().on_unknowns(pattern);
  };
  for (const Id observer : obligations.observers()) {
    observers_.push_back(terms_[observer].symbol);
    add(terms_.replace(observer, {{obligations.state_variable(), state_}}));
  }
  for (const Step& step : obligations.system().moves.steps) {
    const Id call = terms_.replace(terms_.intern(step.after, Shape::Variable),
                                   {{terms_.intern(step.before, Shape::Variable), state_}});
    const auto is_plain = [&](Id arg) { return arg == state_ || terms_[arg].shape == Shape::Variable; };
    if (!contains(terms_[call].args, state_) || !std::ranges::all_of(terms_[call].args, is_plain) ||
        general_calls_.contains(terms_[call].symbol))
      continue;
    patterns_.push_back(call);
    add(call);
  }
}

Id Actions::guard(Id call) {
  const Equations& equations = normaliser_.prover().reading().equations();
  Ids idle;
  for (const Equation* equation : equations.definitions(terms_[call].symbol)) {
    Matcher matcher(equations.values(), Matcher::Reach::Written);
    matcher.match_call(equation->lhs, call, [&] {
      const Id condition = terms_.replace(equation->condition, matcher.bindings());
      if (matcher.instance(equation->rhs) == state_ && !terms_[condition].has_variables) idle.push_back(condition);
      return true;
    });
  }
  return terms_.negate(terms_.any(std::move(idle)));
}

// The normal form, with a conditional for each condition that an observation of the new state waits for.
Id Actions::by_cases(Id term, unsigned depth, bool& is_exact) {
  const Id value = normaliser_.evaluate(term);
  const auto is_new_state = [&](Id arg) {
    return arg != state_ && terms_.sorts().same_kind(terms_[arg].sort, terms_[state_].sort);
  };
  std::vector<Id> waiting;
  terms_.collect(
      value,
      [&](Id part) {
        return terms_[part].shape == Shape::Application && !is_new_state(part) &&
               std::ranges::any_of(terms_[part].args, is_new_state);
      },
      waiting);
  if (waiting.empty()) return value;
  const Id after = *std::ranges::find_if(terms_[waiting[0]].args, is_new_state);
  Id condition = terms_[after].shape == Shape::If ? terms_[after].args[0] : normaliser_.obstacle(waiting[0]);
  if (condition == Id::None || !terms_.is_boolean(condition) || depth == kMostConditionsOfEffect) {
    is_exact = false;
    return Id::None;
  }
  while (terms_[condition].is_connective()) condition = terms_[condition].args[0];
  Ids parts{condition};
  for (const Id truth : {Id::True, Id::False}) {
    const std::size_t mark = normaliser_.mark();
    normaliser_.assume(condition, {truth});
    parts.push_back(by_cases(term, depth + 1, is_exact));
    normaliser_.undo(mark);
  }
  // Where the observation is undefined, any value will do.
  if (parts[1] == Id::None || parts[2] == Id::None) return parts[1] == Id::None ? parts[2] : parts[1];
  return parts[1] == parts[2] ? parts[1] : terms_.make(Shape::If, std::move(parts));
}

const Actions::Effect& Actions::effect_of(SymbolId action, SymbolId observer) {
  if (const auto known = effects_.find({action, observer}); known != effects_.end()) return known->second;
  const Id call = general_calls_.at(action);
  const Id observation = general_calls_.at(observer);
  // The guard is assumed as it is written too, since its normal form may be a disjunction.
  Ids literals = terms_.conjuncts(normaliser_.evaluate(guard(call)));
  for (const Id written : terms_.conjuncts(guard(call))) literals.push_back(written);
  const std::size_t mark = normaliser_.mark();
  for (const Id literal : literals) {
    const Id atom = atom_of(terms_, literal);
    if (!terms_[atom].is_connective() && terms_[atom].shape != Shape::Truth)
      normaliser_.assume(atom, {TermPool::truth(atom == literal)});
  }
  bool is_exact = true;
  const Id value = by_cases(terms_.replace(observation, {{state_, call}}), 0, is_exact);
  const bool is_same = value == normaliser_.evaluate(observation);
  normaliser_.undo(mark);
  Effect effect{terms_[call].args, is_same ? Id::None : value, is_exact};
  effect.arguments.insert(effect.arguments.end(), terms_[observation].args.begin(), terms_[observation].args.end());
  return effects_[{action, observer}] = std::move(effect);
}

bool Actions::touches(Id call, Id observation) {
  return effect_of(terms_[call].symbol, terms_[observation].symbol).value != Id::None;
}

bool Actions::is_exact(Id call, Id observation) {
  return effect_of(terms_[call].symbol, terms_[observation].symbol).is_exact;
}

Id Actions::effect(Id call, Id observation) {
  const Effect& effect = effect_of(terms_[call].symbol, terms_[observation].symbol);
  if (effect.value == Id::None) return observation;
  Replacements arguments;
  for (const Id term : {call, observation}) {
    for (const Id arg : terms_[term].args) arguments.push_back({effect.arguments[arguments.size()], arg});
  }
  return terms_.replace(effect.value, arguments);
}

}  // namespace doppio::solve
