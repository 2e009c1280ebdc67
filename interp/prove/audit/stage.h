// The module in which theorems are stated: a specification without the scaffolding of its proofs. The passages of any
// block can be read on it, by the names of their operators, so a score may read its specification more than once.
#pragma once

#include "prove/audit/survey.h"

namespace doppio::audit {

class Stage {
 public:
  // The specification of one passage.
  explicit Stage(const Setting& home);
  // `claimed` as it is, with the new operators of `others` and their equations, but for those at the places `refused`.
  Stage(const ModulePtr& claimed, std::span<const Setting* const> others, std::span<const Span> refused);

  [[nodiscard]] const ModulePtr& module() const { return module_; }
  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] bool is_for_claim() const { return claimed_ != nullptr; }
  [[nodiscard]] bool has_copies() const { return has_copies_; }
  [[nodiscard]] bool has(const Axiom& axiom) const;

  // A Skolem function for one argument of a predicate. See `choices.h`.
  struct Choice {
    const Operator* predicate;
    std::size_t position;
    const Operator* function;
  };
  void add_choice(const Operator* predicate, std::size_t position, Operator function);
  [[nodiscard]] const std::vector<Choice>& choices() const { return choices_; }

  // Null if the stage lacks one of its operators.
  Expr adopt(const Expr& term);
  // The same, with abbreviations of the scaffolding written out, and a variable for each arbitrary constant.
  Expr adopt(const Expr& term, const Setting& setting);
  const Operator* adopt(const Operator* op);
  // The functions of the stage that the block declares.
  std::vector<const Operator*> declared_by(const Module& block);

  // The equations of the setting's specification that the stage has not. Nothing if it has operators of the stage's
  // with other attributes.
  std::optional<std::vector<const Axiom*>> lacks(const Setting& setting);

 private:
  void enrol(const Module& module);
  void include(const Setting& setting, Module& importer);
  ModulePtr include(const ModulePtr& part, const Survey& survey);
  void copy(const Module& part, const Contribution& contribution, Module& into);
  const Sort* adopt(const Sort* sort);
  Expr adopt(const Expr& term, const Setting* setting, std::size_t depth);
  bool add_lacking(const Contribution& contribution, std::vector<const Axiom*>& found);

  ModulePtr claimed_;
  std::vector<Span> refused_;
  std::string title_;
  ModulePtr module_;
  bool has_copies_ = false;
  std::vector<Choice> choices_;
  HashMap<const Module*, ModulePtr> included_;
  HashSet<const Module*> enrolled_;
  HashMap<Name, std::vector<const Sort*>> sorts_;
  HashMap<Name, std::vector<const Operator*>> operators_;
  HashMap<const Sort*, const Sort*> copied_sorts_;
  HashMap<const Operator*, const Operator*> adopted_;
  HashSet<const Operator*> constrained_;  // The constants that the module of a claim speaks of.
  HashSet<std::string> axioms_;           // Their spellings.
  std::map<const Survey*, std::optional<std::vector<const Axiom*>>> lacking_;
};

}  // namespace doppio::audit
