// Z3, the kernel's one oracle, for built-in integer arithmetic. The library is loaded when it is first needed. Whatever
// is not a connective, or an integer operation at one of the prelude's ranks, is a function that Z3 knows nothing
// about, so a contradiction is a real one.
#pragma once

#include <memory>
#include <set>

#include "logic/values.h"

namespace doppio::kernel {

class Arithmetic {
 public:
  explicit Arithmetic(const logic::Values& values);
  ~Arithmetic();
  Arithmetic(const Arithmetic&) = delete;
  Arithmetic& operator=(const Arithmetic&) = delete;

  static bool is_available();
  // What the loader said, if it is not.
  static const std::string& why_unavailable();
  [[nodiscard]] bool is_comparison(logic::Id atom) const;
  [[nodiscard]] bool occurs_in(logic::Id formula) const;
  // The positions of some formulas that cannot hold together; none if Z3 finds no such, or is missing.
  std::vector<std::size_t> contradiction(const std::vector<logic::Id>& formulas);
  // Whether they cannot. Z3 is not asked again about what `contradiction` has given.
  bool refutes(std::vector<logic::Id> formulas);

 private:
  class Translator;
  const logic::Values& values_;
  std::unique_ptr<Translator> translator_;
  std::set<std::vector<logic::Id>> cores_;  // Each is sorted.
};

}  // namespace doppio::kernel
