// Prints the terms of a proof, whose variables stand for constants, and so are shown without their sorts.
#pragma once

#include "solve/answer.h"
#include "syntax/printer.h"

namespace doppio {

class ProofPrinter final : private Scope {
 public:
  explicit ProofPrinter(const Module& module) : module_(module) {}

  std::string term(const Expr& expr);
  std::string operand(const Expr& expr);
  // `a = b`, `p` or `not p`.
  std::string assumption(const Assumption& assumption);
  // These two show the sort of every variable, so that they read the same in any module.
  std::string formula(const Expr& expr);
  std::string axiom(const Axiom& axiom);

 private:
  [[nodiscard]] const Signature& signature() const override { return module_.signature(); }
  [[nodiscard]] const Grammar& grammar() const override { return module_.grammar(); }
  [[nodiscard]] Expr lookup(Name word) const override;
  [[nodiscard]] std::vector<std::string_view> names() const override { return module_.names(); }
  [[nodiscard]] SmallVector<const Sort*> find_sorts(std::string_view text) const override {
    return module_.find_sorts(text);
  }
  [[nodiscard]] SmallVector<const Operator*> find_operators(Name name, std::string_view qualifier) const override {
    return module_.find_operators(name, qualifier);
  }
  [[nodiscard]] std::vector<const Sort*> visible_sorts() const override { return module_.visible_sorts(); }

  const Module& module_;
  Exprs bare_;
};

}  // namespace doppio
