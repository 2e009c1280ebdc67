// A Boolean term seen as a function of its atoms, to find out what would make it true.
#pragma once

#include "term/bdd.h"
#include "term/signature.h"

namespace doppio::inspect {

class Abstraction {
 public:
  struct Choice {
    std::size_t atom;
    bool value;
  };
  using Assignment = std::vector<Choice>;
  enum class Relation { Implies, Excludes, Covers };  // `p implies q`, `not (p and q)`, `p or q`

  Abstraction(const Signature& signature, const Expr& term);

  // The term, with `name_of(i)` in the place of atom i.
  [[nodiscard]] const Expr& skeleton() const { return skeleton_; }
  [[nodiscard]] const Exprs& atoms() const { return atoms_; }
  static std::string name_of(std::size_t atom);

  // The assignments to just `size` atoms that make the term true whatever the others are; at most `most`.
  std::vector<Assignment> solutions(std::size_t size, std::size_t most);
  // Assignments that make the term false, and that exclude each other; at most `most`.
  std::vector<Assignment> failures(std::size_t most);
  // The pairs of atoms for which the relation makes the term true.
  std::vector<std::pair<std::size_t, std::size_t>> sufficient_pairs(Relation relation);

 private:
  std::pair<Expr, BddNode> abstract(const Signature& signature, const Expr& term);
  void extend(BddNode rest, Assignment& partial, std::size_t size, FunctionRef<bool()> wants_more,
              std::vector<Assignment>& found);
  // No assignment to fewer atoms makes `node` true.
  std::size_t fewest_choices(BddNode node);

  Bdd bdd_;
  Exprs atoms_;
  HashMap<Expr, std::size_t> numbers_;
  HashMap<BddNode, std::size_t> fewest_;
  Expr skeleton_;
  BddNode function_ = BddNode::False;
};

}  // namespace doppio::inspect
