// An and-inverter graph: the Boolean functions of a finite system. Invariant: a gate comes after its inputs, and no two
// gates have the same ones.
#pragma once

#include <memory>
#include <vector>

#include "prove/finite/bits.h"
#include "support/containers.h"

namespace doppio::solve::finite {

// Twice the number of a gate, and one more for its negation.
enum class Wire : std::uint32_t { False, True };
using Wires = std::vector<Wire>;
constexpr Wire operator!(Wire wire) { return static_cast<Wire>(static_cast<std::uint32_t>(wire) ^ 1U); }
constexpr std::size_t gate_of(Wire wire) { return index_of(wire) / 2; }
constexpr bool is_negated(Wire wire) { return index_of(wire) % 2 == 1; }

enum class Role : std::uint8_t {
  Latch,     // A part of the state.
  Choice,    // What a model chooses. It stays for a whole run.
  Argument,  // What a step chooses.
};
constexpr std::size_t kRoles = 3;

// Inputs of which exactly one is true; or a single one, which is free.
struct InputGroup {
  Role role = Role::Latch;
  std::uint32_t first = 0;  // Among the inputs of its role.
  std::uint32_t size = 0;
};

class Circuit {
 public:
  struct Gate {
    Wire left = Wire::False;  // False for an input.
    Wire right = Wire::False;
    std::uint32_t group = 0;
    std::uint32_t input = 0;  // Among those of its role.

    [[nodiscard]] bool is_input() const { return left == Wire::False; }
  };

  InputGroup add_inputs(Role role, std::size_t count);
  [[nodiscard]] const Wires& inputs(Role role) const { return inputs_[index_of(role)]; }
  [[nodiscard]] const InputGroup& group(const Gate& input) const { return groups_[input.group]; }

  // Throws `GiveUp` if the circuit grows too large.
  Wire both(Wire a, Wire b);
  Wire either(Wire a, Wire b) { return !both(!a, !b); }
  Wire choose(Wire condition, Wire a, Wire b) { return a == b ? a : either(both(condition, a), both(!condition, b)); }

  // The first is the constant false.
  [[nodiscard]] const std::vector<Gate>& gates() const { return gates_; }

 private:
  std::vector<Gate> gates_ = std::vector<Gate>(1);
  std::vector<InputGroup> groups_;
  std::array<Wires, kRoles> inputs_;
  HashMap<std::uint64_t, Wire> conjunctions_;
};

// Many states are worked on at once, one in each lane.
using Lanes = Bits<4>;
using Signals = std::vector<Lanes>;  // One for each input of a role.

struct Frame {
  Signals latches;
  std::shared_ptr<const Signals> choices;
  Signals arguments{};

  // The state of one lane, in all.
  [[nodiscard]] Frame only(std::size_t lane) const;
};

// The values of wires in a frame. Each gate is worked out when it is first needed.
class Valuation {
 public:
  explicit Valuation(const Circuit& circuit) : circuit_(circuit) {}

  // The frame has to stay as it is until the next one is given.
  void look_at(const Frame& frame);
  Lanes operator()(Wire wire);

 private:
  const Lanes& value(std::size_t gate);

  const Circuit& circuit_;
  const Frame* frame_ = nullptr;
  std::vector<Lanes> values_;
  std::vector<std::uint32_t> stamps_;
  std::uint32_t stamp_ = 0;
};

}  // namespace doppio::solve::finite
