// The properties of an order-sorted module that `check` asks about. Each function gives what breaks its property.
#pragma once

#include "module/module.h"

namespace doppio {

// Arguments of these sorts fit several declarations, none of which is the least.
struct Irregularity {
  std::vector<const Sort*> arguments;
  std::vector<const Operator*> declarations;
};
std::vector<Irregularity> find_irregularities(const Signature& signature);

// Namesakes whose arguments are of the same kinds, but whose results are not.
std::vector<std::pair<const Operator*, const Operator*>> find_insensible_pairs(const Signature& signature);

// A rewrite by `axiom` in an argument of `context` can give an ill-sorted term.
struct Incompatibility {
  const Axiom* axiom;
  const Operator* context;
};
std::vector<Incompatibility> find_incompatibilities(const Module& module);

}  // namespace doppio
