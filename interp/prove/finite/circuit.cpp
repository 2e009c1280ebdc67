#include "prove/finite/circuit.h"

#include <cassert>

#include "logic/limit.h"
#include "support/budget.h"

namespace doppio::solve::finite {
namespace {

constexpr std::size_t kMostGates = 2'000'000;

}  // namespace

InputGroup Circuit::add_inputs(Role role, std::size_t count) {
  Wires& wires = inputs_[index_of(role)];
  const InputGroup group{role, static_cast<std::uint32_t>(wires.size()), static_cast<std::uint32_t>(count)};
  for (std::uint32_t i = 0; i < group.size; ++i) {
    wires.push_back(static_cast<Wire>(2 * gates_.size()));
    gates_.push_back({.group = static_cast<std::uint32_t>(groups_.size()), .input = group.first + i});
  }
  return groups_.emplace_back(group);
}

Wire Circuit::both(Wire a, Wire b) {
  if (a > b) std::swap(a, b);
  if (a == Wire::False || a == !b) return Wire::False;
  if (a == Wire::True || a == b) return b;
  if (gates_.size() > kMostGates) throw logic::GiveUp{logic::Limit::TermSize};
  const auto [place, is_new] =
      conjunctions_.try_emplace(std::uint64_t{index_of(a)} << 32U | index_of(b), static_cast<Wire>(2 * gates_.size()));
  if (is_new) gates_.push_back({a, b});
  return place->second;
}

Frame Frame::only(std::size_t lane) const {
  const auto spread = [&](Signals signals) {
    for (Lanes& signal : signals) signal = signal.test(lane) ? ~Lanes() : Lanes();
    return signals;
  };
  return {spread(latches), std::make_shared<Signals>(spread(*choices)), spread(arguments)};
}

void Valuation::look_at(const Frame& frame) {
  frame_ = &frame;
  ++stamp_;
}

Lanes Valuation::operator()(Wire wire) {
  assert(frame_);
  if (gate_of(wire) >= values_.size()) {
    values_.resize(circuit_.gates().size());
    stamps_.resize(circuit_.gates().size());
  }
  return is_negated(wire) ? ~value(gate_of(wire)) : value(gate_of(wire));
}

const Lanes& Valuation::value(std::size_t gate) {
  if (os::wants_new_stack()) return *os::on_new_stack([&] { return &value(gate); });
  Lanes& result = values_[gate];
  if (stamps_[gate] == stamp_ || gate == 0) return result;
  budget::poll();
  const Circuit::Gate& parts = circuit_.gates()[gate];
  if (parts.is_input()) {
    const Role role = circuit_.group(parts).role;
    const Signals& signals = role == Role::Latch    ? frame_->latches
                             : role == Role::Choice ? *frame_->choices
                                                    : frame_->arguments;
    result = signals.empty() ? Lanes() : signals[parts.input];
  } else {
    const Lanes& left = value(gate_of(parts.left));
    const Lanes& right = value(gate_of(parts.right));
    result = (is_negated(parts.left) ? ~left : left) & (is_negated(parts.right) ? ~right : right);
  }
  stamps_[gate] = stamp_;
  return result;
}

}  // namespace doppio::solve::finite
