// What all the searches on one module share. The module must not change while it is in use.
#pragma once

#include "rewrite/engine.h"
#include "solve/effort.h"
#include "solve/samples.h"
#include "solve/side_conditions.h"

namespace doppio::solve {

// The engine, as the reading of a module believes it: on literals.
inline Calculator calculator_of(Engine& engine) {
  return [&engine](const Module& module, const Expr& call) { return engine.reduce(module, call).result; };
}

// The equations on `_=_` that can be proved to make it true of equal values only, though their form does not show it.
std::vector<const Axiom*> plain_equalities(const ModulePtr& module, Engine& engine);

struct Bench {
  Bench(const ModulePtr& module, Engine& engine) : Bench(module, engine, plain_equalities(module, engine)) {}
  Bench(ModulePtr module, Engine& engine, std::span<const Axiom* const> plain)
      : engine(engine), reading(std::move(module), calculator_of(engine), plain) {}

  Engine& engine;
  Reading reading;
  kernel::Kernel kernel{reading};
  Names names{reading};
  Samples samples{reading, names};
  Fuel fuel;
  SideConditions conditions{*this};
};

}  // namespace doppio::solve
