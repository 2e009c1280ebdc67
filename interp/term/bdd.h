// Reduced ordered binary decision diagrams (Bryant, 1986). Invariant: equal functions are the same node.
// A variable with a higher number is nearer the root, so adding a new atom to a formula costs one node.
#pragma once

#include <cstdint>
#include <vector>

#include "support/containers.h"

namespace doppio {

enum class BddNode : std::uint32_t { False, True };

class Bdd {
 public:
  Bdd() { clear(); }
  void clear();

  BddNode variable(std::uint32_t index) { return make(index + 1, BddNode::False, BddNode::True); }
  BddNode conjoin(BddNode a, BddNode b) { return apply(Operation::And, a, b); }
  BddNode disjoin(BddNode a, BddNode b) { return apply(Operation::Or, a, b); }
  BddNode exclusive(BddNode a, BddNode b) { return apply(Operation::Xor, a, b); }
  BddNode negate(BddNode a) { return exclusive(a, BddNode::True); }
  // `node` with a variable set to `value`.
  BddNode restrict(BddNode node, std::uint32_t index, bool value);

  static bool is_constant(BddNode node) { return node <= BddNode::True; }
  [[nodiscard]] std::uint32_t top_variable(BddNode node) const { return nodes_[index_of(node)].level - 1; }
  [[nodiscard]] BddNode low(BddNode node) const { return nodes_[index_of(node)].low; }
  [[nodiscard]] BddNode high(BddNode node) const { return nodes_[index_of(node)].high; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  // The number of variables, if it is a conjunction of variables of which none is negated; otherwise 0.
  [[nodiscard]] std::size_t monomial_length(BddNode node) const;

  // Visits the monomials of the exclusive-or normal form, each as ascending variables, until `visit` says false.
  bool for_each_monomial(BddNode node, FunctionRef<bool(std::span<const std::uint32_t>)> visit);

 private:
  enum class Operation : std::uint32_t { And = 1, Or, Xor, Restrict0, Restrict1 };
  struct Node {
    std::uint32_t level;  // The variable plus one; 0 for the constants.
    BddNode low;
    BddNode high;
  };
  struct Computed {
    Operation operation;
    BddNode a;
    BddNode b;
    BddNode result;
  };

  BddNode make(std::uint32_t level, BddNode low, BddNode high);
  BddNode apply(Operation operation, BddNode a, BddNode b);
  Computed& cache_entry(Operation operation, BddNode a, BddNode b);
  BddNode& bucket(const Node& node);
  bool walk_monomials(BddNode node, std::vector<std::uint32_t>& above,
                      FunctionRef<bool(std::span<const std::uint32_t>)> visit);

  std::vector<Node> nodes_;
  std::vector<BddNode> unique_;  // Open addressing; `False` is an empty bucket.
  std::vector<Computed> computed_;
};

}  // namespace doppio
