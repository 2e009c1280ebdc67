#include "term/bdd.h"

#include "support/budget.h"

namespace doppio {

void Bdd::clear() {
  constexpr std::size_t kFirstSize = 256;
  if (nodes_.size() == 2) return;
  nodes_ = {{0, BddNode::False, BddNode::False}, {0, BddNode::True, BddNode::True}};
  unique_ = std::vector<BddNode>(kFirstSize);
  computed_ = std::vector<Computed>(kFirstSize / 2);
  if (nodes_.capacity() > kFirstSize * kFirstSize) nodes_.shrink_to_fit();
}

BddNode& Bdd::bucket(const Node& node) {
  const std::size_t mask = unique_.size() - 1;
  for (std::size_t at = mix_hash(mix_hash(node.level, 0), index_of(node.low) << 32 | index_of(node.high));; ++at) {
    BddNode& candidate = unique_[at & mask];
    const Node& other = nodes_[index_of(candidate)];
    if (candidate == BddNode::False ||
        (other.level == node.level && other.low == node.low && other.high == node.high)) {
      return candidate;
    }
  }
}

BddNode Bdd::make(std::uint32_t level, BddNode low, BddNode high) {
  if (low == high) return low;
  const Node node{level, low, high};
  BddNode& slot = bucket(node);
  if (slot != BddNode::False) return slot;
  const auto made = slot = static_cast<BddNode>(nodes_.size());
  nodes_.push_back(node);
  if (2 * nodes_.size() > unique_.size()) {
    constexpr std::size_t kBytesPerBucket = 40;
    if (unique_.size() > 1 << 20) budget::require_room(unique_.size() * kBytesPerBucket);
    unique_.assign(unique_.size() * 2, BddNode::False);
    computed_.assign(unique_.size() / 2, {});
    for (std::size_t index = 2; index < nodes_.size(); ++index) bucket(nodes_[index]) = static_cast<BddNode>(index);
  }
  return made;
}

Bdd::Computed& Bdd::cache_entry(Operation operation, BddNode a, BddNode b) {
  return computed_[mix_hash(mix_hash(index_of(operation), 0), index_of(a) << 32 | index_of(b)) &
                   (computed_.size() - 1)];
}

BddNode Bdd::apply(Operation operation, BddNode a, BddNode b) {
  if (a > b) std::swap(a, b);
  if (a == b) return operation == Operation::Xor ? BddNode::False : a;
  if (a == BddNode::False) return operation == Operation::And ? a : b;
  if (a == BddNode::True && operation != Operation::Xor) return operation == Operation::And ? b : a;
  if (const Computed& known = cache_entry(operation, a, b);
      known.operation == operation && known.a == a && known.b == b) {
    return known.result;
  }
  budget::poll();
  const Node x = nodes_[index_of(a)];
  const Node y = nodes_[index_of(b)];
  const std::uint32_t level = std::max(x.level, y.level);
  const BddNode low = apply(operation, x.level == level ? x.low : a, y.level == level ? y.low : b);
  const BddNode high = apply(operation, x.level == level ? x.high : a, y.level == level ? y.high : b);
  const BddNode result = make(level, low, high);
  cache_entry(operation, a, b) = {operation, a, b, result};
  return result;
}

BddNode Bdd::restrict(BddNode node, std::uint32_t index, bool value) {
  const Node top = nodes_[index_of(node)];
  if (top.level <= index) return node;
  if (top.level == index + 1) return value ? top.high : top.low;
  const Operation operation = value ? Operation::Restrict1 : Operation::Restrict0;
  const auto key = static_cast<BddNode>(index);
  if (const Computed& known = cache_entry(operation, node, key);
      known.operation == operation && known.a == node && known.b == key) {
    return known.result;
  }
  budget::poll();
  const BddNode low = restrict(top.low, index, value);
  const BddNode result = make(top.level, low, restrict(top.high, index, value));
  cache_entry(operation, node, key) = {operation, node, key, result};
  return result;
}

std::size_t Bdd::monomial_length(BddNode node) const {
  std::size_t length = 0;
  for (; !is_constant(node) && low(node) == BddNode::False; node = high(node)) ++length;
  return node == BddNode::True ? length : 0;
}

bool Bdd::for_each_monomial(BddNode node, FunctionRef<bool(std::span<const std::uint32_t>)> visit) {
  std::vector<std::uint32_t> above;
  return walk_monomials(node, above, visit);
}

// f = f0 xor x (f0 xor f1)
bool Bdd::walk_monomials(BddNode node, std::vector<std::uint32_t>& above,
                         FunctionRef<bool(std::span<const std::uint32_t>)> visit) {
  if (node == BddNode::False) return true;
  budget::poll();
  if (node == BddNode::True) return visit(as_span(SmallVector<std::uint32_t, 16>(above.rbegin(), above.rend())));
  if (!walk_monomials(low(node), above, visit)) return false;
  above.push_back(top_variable(node));
  const bool finished = walk_monomials(exclusive(low(node), high(node)), above, visit);
  above.pop_back();
  return finished;
}

}  // namespace doppio
