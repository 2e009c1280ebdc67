// Questions to CaDiCaL about a few steps of a finite instance, from any state that a model has. Only the gates that a
// question depends on are translated.
#pragma once

#include <random>

#include "prove/finite/instance.h"

namespace CaDiCaL {
class Solver;
}

namespace doppio::solve::finite {

class Unrolling {
 public:
  explicit Unrolling(const FiniteInstance& instance);
  ~Unrolling();
  Unrolling(const Unrolling&) = delete;
  Unrolling& operator=(const Unrolling&) = delete;

  // That a wire is true after so many steps.
  struct Fact {
    Wire wire;
    std::size_t time = 0;
  };
  // For all later questions.
  void require(Fact fact);

  enum class Answer { Possible, Impossible, Unknown };
  // It gives up after that many conflicts.
  Answer solve(std::span<const Fact> assumed, std::size_t conflicts = kUsualConflicts);
  [[nodiscard]] std::size_t conflicts_spent() const { return conflicts_spent_; }
  // After `Impossible`: whether that rests on the assumption.
  bool was_needed(Fact assumed);
  // After `Possible`: the same state and step in all lanes. A cell that nothing depended on has its first value, or a
  // random one.
  Frame frame(std::size_t time, std::mt19937* random = nullptr);

 private:
  static constexpr std::size_t kUsualConflicts = 200'000;

  [[nodiscard]] Wires conjuncts(Wire wire) const;
  int selector(Fact fact);
  int literal(Wire wire, std::size_t time);
  int translate(std::size_t gate, std::size_t time);
  void add_group(const InputGroup& group, std::size_t time);
  void add(std::initializer_list<int> clause);
  int& known(std::size_t gate, std::size_t time);
  Signals read(Role role, std::size_t time, std::mt19937* random);

  const FiniteInstance& instance_;
  const Circuit& circuit_;
  std::unique_ptr<CaDiCaL::Solver> solver_;
  std::vector<std::vector<int>> literals_;  // For each time and gate; 0 until it is translated.
  HashMap<std::pair<Wire, std::size_t>, int> selectors_;
  int variables_ = 0;
  int true_;
  std::size_t conflicts_spent_ = 0;
};

// The frame after the step of `frame`, without arguments.
Frame successor(const FiniteInstance& instance, Valuation& valuation, const Frame& frame);

}  // namespace doppio::solve::finite
