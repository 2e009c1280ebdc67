// Copies of modules under a mapping of sorts and operators: instances, renamings and parameters.
// Each application makes new sorts and operators, for every module that depends on something that is mapped.
#pragma once

#include "module/module.h"

namespace doppio {

class Morphism {
 public:
  // An operator goes to another operator, or to a term over `parameters`.
  struct Image {
    const Operator* op = nullptr;
    Exprs parameters{};
    Expr body{};
  };

  void map(const Sort* from, const Sort* to) { sorts_[from] = to; }
  void map(const Operator* from, Image to) { operators_[from] = std::move(to); }
  void rename(const Sort* sort, Name name) { sort_names_[sort] = name; }
  void rename(const Operator* op, Form form) { forms_[op] = std::move(form); }
  // Whoever imported `parameter` imports `actual` instead.
  void replace(const Module* parameter, ModulePtr actual) { actuals_[parameter] = std::move(actual); }

  // It is copied, even if nothing in it is mapped.
  void separate(const Module* module) { separated_.insert(module); }

  [[nodiscard]] bool maps(const Sort* sort) const { return sorts_.contains(sort); }
  [[nodiscard]] bool maps(const Operator* op) const { return operators_.contains(op); }
  [[nodiscard]] const Sort* image(const Sort* sort) const;

  // A copy of `module` that has the given name, even if nothing in it is mapped.
  ModulePtr copy(const Module& module, Name name, std::string title);

 private:
  ModulePtr transform(const ModulePtr& module);
  [[nodiscard]] bool declares_mapped(const Module& module) const;
  [[nodiscard]] bool declares_renamed(const Module& module) const;
  void copy_signature(const Module& from, Module& to);
  [[nodiscard]] Expr translate(const Expr& expr) const;

  HashMap<const Sort*, const Sort*> sorts_;
  HashMap<const Operator*, Image> operators_;
  HashMap<const Sort*, Name> sort_names_;
  HashMap<const Operator*, Form> forms_;
  HashMap<const Module*, ModulePtr> actuals_;
  HashSet<const Module*> separated_;
  HashMap<const Module*, ModulePtr> done_;
};

}  // namespace doppio
