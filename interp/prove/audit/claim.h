// What a score has to prove, about a module as it stood when the claim was made.
#pragma once

#include "logic/system.h"

namespace doppio::audit {

struct Claim {
  enum class Kind { Formula, Invariant, Temporal, Reduction, Unreadable };
  std::string name;
  Span span;
  ModulePtr module;
  std::string text{};  // As it was written, from `in` on.
  Kind kind = Kind::Formula;
  Expr formula{};
  std::vector<const Operator*> predicates{};  // Of an invariant, with its start.
  logic::Start start{};
  std::string path_formula{};  // As `ProofSubject` has it.
  std::string result{};        // What a reduction gives, unless that is as it should be.
  bool is_to_refute = false;
  std::size_t points = 1;
  // What may be assumed.
  Exprs lemmas{};
  std::vector<const Operator*> invariants{};

  bool is_set = false;               // By the task.
  std::vector<std::size_t> sizes{};  // Of the module and of those that it imports, which `:embed` may add to.
};

inline std::vector<std::size_t> sizes_of(const Module& module) {
  std::vector<std::size_t> counts;
  for (const Module* part : module.closure())
    counts.push_back(part->own_axioms().size() + part->own_operators().size());
  return counts;
}

}  // namespace doppio::audit
