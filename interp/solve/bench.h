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

struct Bench {
  Bench(ModulePtr module, Engine& engine) : engine(engine), reading(std::move(module), calculator_of(engine)) {}

  Engine& engine;
  Reading reading;
  kernel::Kernel kernel{reading};
  Names names{reading};
  Samples samples{reading, names};
  Fuel fuel;
  SideConditions conditions{*this};
};

}  // namespace doppio::solve
