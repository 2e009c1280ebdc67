// The trees of cases that a search has closed. They share their parts, since a learnt case is used again, and only the
// one that ends up as the proof is written out for a reader.
#pragma once

#include "solve/case_state.h"

namespace doppio::solve {

class ClosedCases {
 public:
  enum class Tree : std::uint32_t {};
  // `subject` equals `value`; or, if there is no value, it is a literal that holds.
  struct Branch {
    Id subject;
    Id value;
    Tree tree;
  };

  Tree leaf(Ids premises, bool by_arithmetic) { return add({{}, std::move(premises), by_arithmetic}); }
  Tree split(std::vector<Branch> branches) { return add({std::move(branches), {}, false}); }

  // Those of all the leaves.
  [[nodiscard]] std::vector<Id> premises(Tree tree) const;
  CaseTree written(const Values& values, Tree tree);

 private:
  struct Part {
    std::vector<Branch> branches;
    Ids premises;
    bool by_arithmetic;
  };
  Tree add(Part part) {
    parts_.push_back(std::move(part));
    return static_cast<Tree>(parts_.size() - 1);
  }
  const Expr& expr_of(const TermPool& terms, Id term);

  std::vector<Part> parts_;
  std::unordered_map<Id, Expr> exprs_;
};

}  // namespace doppio::solve
