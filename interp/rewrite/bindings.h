// The variables of the rule that is being compiled, and where each is at this point of the code.
#pragma once

#include "rewrite/code_builder.h"

namespace doppio {

// Some neighbours in a sequence.
struct Run {
  Operand sequence;
  Operand from;
  Operand to;
};

struct Bindings {
  struct Variable {
    bool needed = true;  // Something other than its first occurrence reads it.
    bool bound = false;
    Value value{};
    // A part of a collection is built only when it is first read, which is often after the condition or never.
    std::optional<Instruction> deferred{};
    // Where a part of a sequence of `run_symbol` lies, so that it can be compared without being built.
    std::optional<Run> run{};
    SymbolId run_symbol = SymbolId::Nothing;
  };

  Exprs names;
  std::vector<Variable> variables;

  // The index of a bound variable.
  [[nodiscard]] std::optional<std::size_t> find(const Expr& name) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    return index < variables.size() && variables[index].bound ? std::optional(index) : std::nullopt;
  }

  Value read(CodeBuilder& code, std::size_t index) {
    Variable& variable = variables[index];
    if (variable.deferred) code.effect(*variable.deferred);
    variable.deferred.reset();
    return variable.value;
  }

  void bind(std::size_t index, Value value) {
    variables[index].bound = true;
    variables[index].value = value;
  }
};

}  // namespace doppio
