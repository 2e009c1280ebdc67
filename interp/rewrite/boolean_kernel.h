// The connectives, computed on decision diagrams.
//
// A user's equations on `and` and `xor` are rules on the exclusive-or form. Each atom has a bit for every part of
// such a rule that it can match, and each diagram the union over its atoms. Only a formula that has all the parts
// of some rule is looked at, and for `and` it is expanded on those atoms alone.
#pragma once

#include "rewrite/pattern.h"

namespace doppio {

class Machine;

class BooleanKernel {
 public:
  explicit BooleanKernel(Machine& machine) : machine_(machine) {}
  // At the start of a reduction.
  void clear();

  // `not` ignores `b`. Null if an argument is not Boolean.
  Term apply(Builtin connective, Term a, Term b, Term* frame);

 private:
  using Mask = std::uint64_t;
  struct Trigger {
    Mask parts = 0;
    bool takes_any_atom = false;
  };
  struct Part {
    Pattern pattern;
    std::size_t variables;
  };

  void read_rules();
  void add_parts(const Expr& expr, Trigger& trigger);
  Mask mask_of_atom(std::uint32_t atom);
  Mask mask_of(BddNode node);
  BddNode conjoin(BddNode a, BddNode b, Term* frame);
  BddNode exclusive(BddNode a, BddNode b, Term* frame);
  BddNode rewrite_sum(BddNode sum, Term* frame);
  BddNode rewrite_monomials(BddNode factor, std::span<const std::uint32_t> atoms, std::vector<std::uint32_t>& chosen,
                            Term* frame);
  std::optional<BddNode> try_rules(SymbolId symbol, Term whole, Term* frame);

  Machine& machine_;
  bool has_read_rules_ = false;
  std::vector<Trigger> and_triggers_;
  std::vector<Trigger> xor_triggers_;
  std::vector<Part> parts_;
  std::unique_ptr<Arena> arena_;
  std::vector<Mask> atom_masks_;
  std::vector<Mask> node_masks_;
};

}  // namespace doppio
