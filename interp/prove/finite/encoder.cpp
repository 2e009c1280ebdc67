#include "prove/finite/encoder.h"

#include "support/budget.h"

namespace doppio::solve::finite {
namespace {

constexpr std::size_t kMostInputs = 30'000;
constexpr double kMostInstances = 50'000;
constexpr std::size_t kDeepestUnfolding = 200;

Symbolic constant(Id value) { return {{{value, Wire::True}}, Wire::True}; }

}  // namespace

Wire Symbolic::is(Id value) const {
  const auto option = std::ranges::find(options, value, &Option::value);
  return option == options.end() ? Wire::False : option->when;
}

void Cell::set(Signals& signals, std::size_t lane, std::size_t value) const {
  for (std::size_t i = 0; i < inputs.size; ++i) signals[inputs.first + i].reset(lane);
  if (inputs.size > 1 || value == 1) signals[inputs.first + (inputs.size > 1 ? value : 0)].set(lane);
}

std::size_t Cell::get(const Signals& signals, std::size_t lane) const {
  for (std::size_t i = 0; i < inputs.size; ++i) {
    if (signals[inputs.first + i].test(lane)) return inputs.size > 1 ? i : 1;
  }
  return 0;
}

Encoder::Encoder(Normaliser& concrete, Domains& domains, Circuit& circuit, Id state)
    : normaliser_(concrete), terms_(concrete.terms()), domains_(domains), circuit_(circuit), state_(state) {}

const Cell& Encoder::add_cell(Role role, Id term, Ids values) {
  if (values.empty() || circuit_.inputs(role).size() > kMostInputs) throw GiveUp{Limit::TermSize};
  const InputGroup group = circuit_.add_inputs(role, values.size() > 2 ? values.size() : values.size() - 1);
  Symbolic symbolic{{}, Wire::True};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wire input = group.size == 0 ? Wire::True : circuit_.inputs(role)[group.first + (group.size > 1 ? i : 0)];
    symbolic.options.push_back({values[i], group.size == 1 && i == 0 ? !input : input});
  }
  of_cell_[term] = std::move(symbolic);
  return cells_[index_of(role)].emplace_back(Cell{term, std::move(values), group});
}

const Symbolic& Encoder::encode(Id term) {
  // A recursion that comes back to its own call finds it undefined.
  const auto [place, is_new] = encoded_.try_emplace(term);
  Symbolic& result = place->second;
  if (is_new && depth_ < kDeepestUnfolding) {
    budget::poll();
    const ScopedValue deeper(depth_, depth_ + 1);
    result = compute(term);
  }
  return result;
}

Wire Encoder::holds(Id formula, bool leniently, bool up_to_symmetry) {
  const std::vector<Id> variables = terms_.leaves(formula, Shape::Variable);
  if (domains_.count(variables) > kMostInstances) throw GiveUp{Limit::TermSize};
  Wire all = Wire::True;
  domains_.for_each(variables, up_to_symmetry, [&](const Replacements& values) {
    const Symbolic& instance = encode(terms_.replace(formula, values));
    all = circuit_.both(all, leniently ? !instance.is(Id::False) : instance.is(Id::True));
  });
  return all;
}

Symbolic Encoder::truth(Wire is_true, Wire is_false) {
  Symbolic result{{}, circuit_.either(is_true, is_false)};
  if (is_false != Wire::False) result.options.push_back({Id::False, is_false});
  if (is_true != Wire::False) result.options.push_back({Id::True, is_true});
  return result;
}

void Encoder::merge(Symbolic& into, const Symbolic& part, Wire when) {
  for (const Option& option : part.options) {
    const Wire wire = circuit_.both(when, option.when);
    const auto known = std::ranges::find(into.options, option.value, &Option::value);
    if (known != into.options.end()) {
      known->when = circuit_.either(known->when, wire);
    } else if (wire != Wire::False) {
      into.options.push_back({option.value, wire});
    }
  }
}

Symbolic Encoder::junction(Id term, Id absorbing) {
  const Id neutral = absorbing == Id::True ? Id::False : Id::True;
  Wire some_absorbs = Wire::False;
  Wire all_neutral = Wire::True;
  for (const Id arg : terms_[term].args) {
    if (some_absorbs == Wire::True) break;
    const Symbolic& part = encode(arg);
    some_absorbs = circuit_.either(some_absorbs, part.is(absorbing));
    all_neutral = circuit_.both(all_neutral, part.is(neutral));
  }
  return absorbing == Id::True ? truth(some_absorbs, all_neutral) : truth(all_neutral, some_absorbs);
}

Symbolic Encoder::equality(Id a, Id b) {
  if (is_state(a)) return {};
  const Symbolic& left = encode(a);
  const Symbolic& right = encode(b);
  Wire same = Wire::False;
  for (const Option& option : left.options)
    same = circuit_.either(same, circuit_.both(option.when, right.is(option.value)));
  return truth(same, circuit_.both(circuit_.both(left.is_defined, right.is_defined), !same));
}

Symbolic Encoder::compute(Id term) {
  if (const auto cell = of_cell_.find(term); cell != of_cell_.end()) return cell->second;
  const Node& node = terms_[term];
  switch (node.shape) {
    case Shape::Truth:
    case Shape::Literal:
    case Shape::Element: return constant(term);
    case Shape::Variable: return {};
    case Shape::Unknown: return term == state_ ? constant(term) : choice(term);
    case Shape::Not: return truth(encode(node.args[0]).is(Id::False), encode(node.args[0]).is(Id::True));
    case Shape::And: return junction(term, Id::False);
    case Shape::Or: return junction(term, Id::True);
    case Shape::Iff:
    case Shape::Same: return equality(node.args[0], node.args[1]);
    case Shape::If: {
      const Symbolic& condition = encode(node.args[0]);
      Symbolic result{{}, condition.is_defined};
      for (const std::size_t branch : {1U, 2U}) {
        const Wire when = condition.is(TermPool::truth(branch == 1));
        if (when == Wire::False) continue;
        merge(result, encode(node.args[branch]), when);
        result.is_defined =
            circuit_.both(result.is_defined, circuit_.either(!when, encode(node.args[branch]).is_defined));
      }
      return result;
    }
    case Shape::Application: return on_each_value(term);
  }
  return {};
}

Symbolic Encoder::on_each_value(Id term) {
  const Ids& args = terms_[term].args;
  Symbolic result{{}, Wire::True};
  double ways = 1;
  bool is_on_values = true;
  for (const Id arg : args) {
    const Symbolic& part = encode(arg);
    result.is_defined = circuit_.both(result.is_defined, part.is_defined);
    ways *= static_cast<double>(part.options.size());
    is_on_values &= part.is(arg) == Wire::True;
  }
  if (is_on_values) return call(term);
  if (ways > kMostInstances) throw GiveUp{Limit::TermSize};
  Ids chosen;
  const auto extend = [&](const auto& self, Wire when) -> void {
    if (when == Wire::False) return;
    if (chosen.size() == args.size()) {
      const Symbolic& part = encode(terms_.with_args(term, chosen));
      merge(result, part, when);
      result.is_defined = circuit_.both(result.is_defined, circuit_.either(!when, part.is_defined));
      return;
    }
    for (const Option& option : encode(args[chosen.size()]).options) {
      chosen.push_back(option.value);
      self(self, circuit_.both(when, option.when));
      chosen.pop_back();
    }
  };
  extend(extend, Wire::True);
  // This keeps the circuit of a negation that of the formula itself.
  if (result.is_defined == Wire::True && terms_.is_boolean(term))
    return truth(result.is(Id::True), !result.is(Id::True));
  return result;
}

// Its arguments are values, or the state, or actions on that.
Symbolic Encoder::call(Id term) {
  const Id normal = normaliser_.evaluate(term);
  if (normaliser_.is_value(normal)) return constant(normal);
  if (normal != term) return encode(normal);
  // What is left are equations whose conditions depend on the inputs. They are tried in their order.
  Symbolic result;
  Wire is_left = Wire::True;
  for (const Equation* equation : normaliser_.prover().definitions(terms_[term].symbol)) {
    Ids found;
    Matcher matcher(normaliser_.values(), Matcher::Reach::Written);
    matcher.match_call(equation->lhs, term, [&] {
      const ScopedValue bindings(matcher.bindings(), matcher.bindings());
      const Id matches = normaliser_.bind_matches(*equation, matcher.bindings());
      if (matches == Id::True)
        found.insert(found.end(),
                     {terms_.replace(equation->condition, matcher.bindings()), matcher.instance(equation->rhs)});
      if (matches != Id::True && matches != Id::False) is_left = Wire::False;
      return false;
    });
    for (std::size_t i = 0; i < found.size() && is_left != Wire::False; i += 2) {
      const Symbolic& condition = encode(normaliser_.evaluate(found[i]));
      const Wire when = circuit_.both(is_left, condition.is(Id::True));
      if (when != Wire::False) merge(result, encode(found[i + 1]), when);
      is_left = circuit_.both(is_left, condition.is(Id::False));
    }
  }
  if (is_left == Wire::True) return without_equation(term);
  if (is_left != Wire::False) merge(result, without_equation(term), is_left);
  for (const Option& option : result.options) result.is_defined = circuit_.either(result.is_defined, option.when);
  return result;
}

Symbolic Encoder::without_equation(Id term) {
  if (is_state(term)) return constant(term);
  const Vocabulary& vocabulary = normaliser_.prover().vocabulary();
  const SymbolId symbol = terms_[term].symbol;
  const bool has_equations = !normaliser_.prover().definitions(symbol).empty();
  if (!vocabulary.is_loose(symbol) && (vocabulary.role(symbol) != OpRole::Defined || has_equations)) return {};
  if (!terms_.occurs(state_, term)) return choice(term);
  // An equation may apply to some of the states that the latches stand for.
  if (!is_in_step || has_equations || !contains(terms_[term].args, state_)) return {};
  add_cell(Role::Argument, term, domains_.of(terms_[term].sort));
  return of_cell_.at(term);
}

Symbolic Encoder::choice(Id term) {
  if (is_closed_) return {};
  add_cell(Role::Choice, term, domains_.to_choose(terms_[term].sort));
  return of_cell_.at(term);
}

}  // namespace doppio::solve::finite
