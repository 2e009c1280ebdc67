// Built-in integer arithmetic, decided by Z3. The library is loaded when it is first needed. Whatever is not an
// integer operation or a connective is a function that Z3 knows nothing about, so a contradiction is a real one.
#pragma once

#include <memory>

#include "prove/solver/term_pool.h"

namespace doppio::symbolic {

class Arithmetic {
 public:
  explicit Arithmetic(const TermPool& terms);
  ~Arithmetic();
  Arithmetic(const Arithmetic&) = delete;
  Arithmetic& operator=(const Arithmetic&) = delete;

  static bool is_available();
  [[nodiscard]] bool is_comparison(Id atom) const;
  [[nodiscard]] bool occurs_in(Id formula) const;
  // The positions of some formulas that cannot hold together; none if Z3 finds no such, or is missing.
  std::vector<std::size_t> contradiction(const std::vector<Id>& formulas);

 private:
  class Translator;
  const TermPool& terms_;
  std::unique_ptr<Translator> translator_;
};

}  // namespace doppio::symbolic
