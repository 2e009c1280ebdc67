// How a module is read, as far as some operators and sorts go. A theorem holds in any module that includes its own and
// has the same footprint there: this is the one answer to whether a theorem survives an import.
#pragma once

#include "logic/reading.h"

namespace doppio::logic {

class Footprint {
 public:
  Footprint() = default;
  Footprint(const Reading& reading, std::span<const SymbolId> symbols, std::span<const SortId> sorts);

  // Whether `reading` says the same of all that this is about.
  [[nodiscard]] bool is_kept_by(const Reading& reading) const;
  // Nothing unless all that `block` declares are operators, and its axioms are the equations that define them.
  [[nodiscard]] std::optional<Footprint> without_definitions_of(const Module& block) const;
  // What it is about, as far as `reading` has it.
  [[nodiscard]] std::vector<SymbolId> symbols(const Reading& reading) const;
  [[nodiscard]] std::vector<SortId> sorts(const Reading& reading) const;

 private:
  struct OfOperator {
    const Operator* op;
    OpRole role;
    std::vector<const Operator*> declarations;
    std::array<bool, 4> laws;
    Exprs equations;  // The identity, and then the parts of each definition.
    friend bool operator==(const OfOperator&, const OfOperator&) = default;
  };
  struct OfSort {
    const Sort* sort;
    std::array<bool, 3> is_closed_tight_coarse;
    std::vector<const Sort*> below;
    std::vector<const Operator*> builders;  // Unless it is open, and so may have any number.
    friend bool operator==(const OfSort&, const OfSort&) = default;
  };
  static OfOperator read(const Reading& reading, const Operator* op);
  static OfSort read(const Reading& reading, const Sort* sort);

  std::vector<OfOperator> operators_;
  std::vector<OfSort> sorts_;
};

// Whether `wider` only adds operators and their definitions to `base`. If those terminate, each model of `base` is part
// of one of `wider`, so a theorem of `wider` that speaks of none of them is a theorem of `base`.
bool only_adds_definitions(const Reading& base, const Reading& wider);

}  // namespace doppio::logic
