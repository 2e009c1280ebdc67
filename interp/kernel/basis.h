// What a proof has used beside its assumptions, and how the kernel says no.
#pragma once

#include <boost/container/flat_set.hpp>

#include "kernel/theorem.h"
#include "logic/conditions.h"

namespace doppio::kernel {

struct Basis {
  boost::container::flat_set<logic::ConditionId> conditions;
  boost::container::flat_set<SymbolId> unfolded;  // Their definitions were used.
  boost::container::flat_set<logic::Id> terms;    // What the reading says of their operators and sorts was used.
  std::vector<TheoremPtr> theorems;
  bool is_in_free_model = false;  // It holds only where all constructors are free and elements are what they seem.

  void add(const Basis& other) {
    conditions.insert(other.conditions.begin(), other.conditions.end());
    unfolded.insert(other.unfolded.begin(), other.unfolded.end());
    terms.insert(other.terms.begin(), other.terms.end());
    for (const TheoremPtr& theorem : other.theorems) add_unique(theorems, theorem);
    is_in_free_model |= other.is_in_free_model;
  }
};

// Thrown at a proof that is wrong. The search is not trusted, so that is no crash.
struct Refusal {
  const char* requirement;
};

inline void require(bool holds, const char* requirement) {
  if (!holds) throw Refusal{requirement};
}

}  // namespace doppio::kernel
