// Modules, their parts and views as text, for `show` and `describe`. Every text is whole lines.
#pragma once

#include "module/module.h"

namespace doppio {

enum class Extent : std::uint8_t {
  Own,       // What the module declares; in an `open` block, with what the opened module declares.
  Imported,  // Also what it imports, except from the prelude.
  All,
};

class ModuleText {
 public:
  ModuleText(const Module& module, Extent extent);

  [[nodiscard]] std::string whole() const;
  [[nodiscard]] std::string signature(std::string_view margin = "") const;
  [[nodiscard]] std::string sorts() const;
  [[nodiscard]] std::string operators() const;
  [[nodiscard]] std::string variables(std::string_view margin = "") const;
  [[nodiscard]] std::string axioms(std::string_view margin = "", std::optional<AxiomKind> kind = std::nullopt) const;
  // With the numbers that `apply` takes.
  [[nodiscard]] std::string rules() const;
  [[nodiscard]] std::string parameters() const;
  [[nodiscard]] std::string imports(std::string_view margin = "") const;
  [[nodiscard]] std::string import_tree() const;
  [[nodiscard]] std::string names() const;

  [[nodiscard]] std::string sort(const Sort* sort) const;
  // These two are empty if nothing has that name.
  [[nodiscard]] std::string operators_named(Name name) const;
  [[nodiscard]] std::string origins(Name name) const;
  // The arguments that are evaluated only when they are needed, for one name or, if that is empty, for all.
  [[nodiscard]] std::string laziness(Name name) const;

 private:
  [[nodiscard]] std::vector<const Operator*> declared_operators() const;
  [[nodiscard]] std::string describe_operators(std::span<const Operator* const> operators) const;

  const Module& module_;
  std::vector<const Module*> parts_;
};

std::string view_text(const ViewDecl& view);

}  // namespace doppio
