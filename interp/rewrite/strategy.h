// The evaluation strategies of a module's operators, as the compiler works them out.
// It has a store of its own, so asking leaves the last reduction and its search graph as they are.
#pragma once

#include "module/module.h"
#include "rewrite/program.h"

namespace doppio {

class Strategies {
 public:
  explicit Strategies(const Module& module);

  // Counted from 1: those that are not evaluated before the axioms are first tried.
  std::vector<int> lazy_arguments(const Operator& op);
  // As `strat:` would say it, without the last 0. Nothing if every argument is evaluated first.
  std::optional<std::vector<int>> computed(const Operator& op);

 private:
  Store store_;
  Terms terms_;
  Program program_;
};

}  // namespace doppio
