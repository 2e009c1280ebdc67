#include "prove/finite/unrolling.h"

#include <cadical.hpp>

#include "support/budget.h"

namespace doppio::solve::finite {
namespace {

constexpr int kSatisfiable = 10;
constexpr int kUnsatisfiable = 20;
constexpr int kConflictsBetweenPolls = 1000;

}  // namespace

Unrolling::Unrolling(const FiniteInstance& instance)
    : instance_(instance),
      circuit_(instance.circuit()),
      solver_(std::make_unique<CaDiCaL::Solver>()),
      true_(++variables_) {
  solver_->set("quiet", 1);
  solver_->set("phase", 0);  // So that little is true without need.
  solver_->set("lucky", 0);
  solver_->set("inprocessing", 0);
  add({true_});
  require({instance.is_model()});
}

Unrolling::~Unrolling() = default;

void Unrolling::add(std::initializer_list<int> clause) {
  for (const int literal : clause) solver_->add(literal);
  solver_->add(0);
}

int& Unrolling::known(std::size_t gate, std::size_t time) {
  if (literals_.size() <= time) literals_.resize(time + 1);
  if (literals_[time].size() <= gate) literals_[time].resize(circuit_.gates().size());
  return literals_[time][gate];
}

void Unrolling::add_group(const InputGroup& group, std::size_t time) {
  std::vector<int> members;
  for (std::size_t i = 0; i < group.size; ++i)
    members.push_back(known(gate_of(circuit_.inputs(group.role)[group.first + i]), time) = ++variables_);
  if (members.size() == 1) return solver_->reserve(variables_);
  for (const int member : members) solver_->add(member);
  solver_->add(0);
  // At most one, by Sinz's sequential encoding.
  int some = members[0];
  for (std::size_t i = 1; i < members.size(); ++i) {
    add({-some, -members[i]});
    if (i + 1 == members.size()) break;
    const int more = ++variables_;
    add({-some, more});
    add({-members[i], more});
    add({-more, some, members[i]});
    some = more;
  }
}

int Unrolling::translate(std::size_t gate, std::size_t time) {
  budget::poll();
  const Circuit::Gate parts = circuit_.gates()[gate];
  if (parts.is_input()) {
    const InputGroup& group = circuit_.group(parts);
    if (time > 0 && group.role == Role::Latch) return literal(instance_.next()[parts.input], time - 1);
    if (time > 0 && group.role == Role::Choice) return literal(static_cast<Wire>(2 * gate), 0);
    add_group(group, time);
    return known(gate, time);
  }
  const int left = literal(parts.left, time);
  const int right = literal(parts.right, time);
  const int result = ++variables_;
  add({-result, left});
  add({-result, right});
  add({result, -left, -right});
  return result;
}

int Unrolling::literal(Wire wire, std::size_t time) {
  const std::size_t gate = gate_of(wire);
  int result = gate == 0 ? -true_ : known(gate, time);
  if (result == 0) {
    result = translate(gate, time);
    known(gate, time) = result;
  }
  return is_negated(wire) ? -result : result;
}

// The wires of which `wire` is the conjunction.
Wires Unrolling::conjuncts(Wire wire) const {
  Wires found;
  HashSet<Wire> seen;
  for (Wires pending{wire}; !pending.empty();) {
    const Wire next = pending.back();
    pending.pop_back();
    const Circuit::Gate& gate = circuit_.gates()[gate_of(next)];
    if (!seen.insert(next).second) continue;
    if (is_negated(next) || gate.is_input()) {
      found.push_back(next);
    } else {
      pending.insert(pending.end(), {gate.left, gate.right});
    }
  }
  return found;
}

// Most facts are conjunctions of clauses. Written as such, they cost nothing while they are not assumed.
int Unrolling::selector(Fact fact) {
  if (circuit_.gates()[gate_of(fact.wire)].is_input()) return literal(fact.wire, fact.time);
  if (const auto known = selectors_.find({fact.wire, fact.time}); known != selectors_.end()) return known->second;
  const int result = selectors_[{fact.wire, fact.time}] = ++variables_;
  for (const Wire part : conjuncts(fact.wire)) {
    std::vector<int> clause{-result};
    for (const Wire denied : conjuncts(!part)) clause.push_back(literal(!denied, fact.time));
    for (const int each : clause) solver_->add(each);
    solver_->add(0);
  }
  return result;
}

void Unrolling::require(Fact fact) { add({selector(fact)}); }

Unrolling::Answer Unrolling::solve(std::span<const Fact> assumed, std::size_t conflicts) {
  std::vector<int> literals;
  for (const Fact fact : assumed) literals.push_back(selector(fact));
  for (std::size_t spent = 0; spent < conflicts; spent += kConflictsBetweenPolls) {
    budget::poll();
    for (const int each : literals) solver_->assume(each);
    solver_->limit("conflicts", kConflictsBetweenPolls);
    const int result = solver_->solve();
    if (result == kSatisfiable) return Answer::Possible;
    if (result == kUnsatisfiable) return Answer::Impossible;
    conflicts_spent_ += kConflictsBetweenPolls;
  }
  return Answer::Unknown;
}

bool Unrolling::was_needed(Fact assumed) { return solver_->failed(selector(assumed)); }

Signals Unrolling::read(Role role, std::size_t time, std::mt19937* random) {
  Signals signals(circuit_.inputs(role).size());
  for (const Cell& cell : instance_.cells(role)) {
    if (cell.inputs.size == 0) continue;
    const Wire* inputs = &circuit_.inputs(role)[cell.inputs.first];
    if (known(gate_of(inputs[0]), time) == 0) {
      cell.set(signals, 0, random ? (*random)() % cell.values.size() : 0);
      continue;
    }
    for (std::size_t i = 0; i < cell.inputs.size; ++i) {
      if (solver_->val(known(gate_of(inputs[i]), time)) > 0) signals[cell.inputs.first + i].set(0);
    }
  }
  return signals;
}

Frame Unrolling::frame(std::size_t time, std::mt19937* random) {
  const auto choices = std::make_shared<Signals>(read(Role::Choice, 0, random));
  Frame frame{read(Role::Latch, 0, random), choices, read(Role::Argument, 0, random)};
  Valuation valuation(circuit_);
  for (std::size_t now = 1; now <= time; ++now) {
    frame = successor(instance_, valuation, frame);
    frame.arguments = read(Role::Argument, now, random);
  }
  return frame.only(0);
}

Frame successor(const FiniteInstance& instance, Valuation& valuation, const Frame& frame) {
  Frame after{{}, frame.choices};
  valuation.look_at(frame);
  for (const Wire next : instance.next()) after.latches.push_back(valuation(next));
  return after;
}

}  // namespace doppio::solve::finite
