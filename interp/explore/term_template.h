// A term of a running reduction in which some variables are replaced again and again, such as the condition of a
// search. Parts without those variables are shared, not rebuilt.
#pragma once

#include "rewrite/machine.h"

namespace doppio {

class TermTemplate {
 public:
  TermTemplate(Machine& machine, Term term, const Exprs& variables);

  // The normal form of the instance. `values` are read before anything is evaluated.
  Term evaluate(std::span<const Term> values, Term* frame) const { return machine_.force(build(root_, values), frame); }

 private:
  struct Part {
    enum class Kind { Shared, Variable, Application };
    Kind kind = Kind::Shared;
    std::size_t index = 0;  // Into the shared terms, or the variables.
    SymbolId symbol = SymbolId::Nothing;
    std::vector<Part> args{};
  };

  // Nothing if `term` has none of the variables.
  std::optional<Part> analyse(Term term);
  Part share(Term term);
  [[nodiscard]] Term build(const Part& part, std::span<const Term> values) const;

  Machine& machine_;
  std::vector<Term> variables_;  // Only while it is being made.
  Roots shared_;
  Part root_;
};

}  // namespace doppio
