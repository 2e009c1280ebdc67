// The cases that an induction or a split on patterns leaves.
#pragma once

#include "solve/inference.h"

namespace doppio::citp {

using kernel::Judgement;
using kernel::Judgements;
using logic::Id;
using logic::Ids;
using logic::Replacements;
using solve::Inference;
using solve::match;

// The values of a sort, divided until each case is an instance of one of some patterns, or of none.
struct Division {
  std::vector<kernel::Induction::Expansion> expansions;
  std::vector<Id> cases;
  std::vector<Id> undecided;  // The cases that a pattern may cover in part.
  const Sort* open_sort;      // One that was divided although it may have other values, or null.
};
bool is_divisible(const logic::Values& values, SortId sort);
Division divide(const logic::Values& values, Inference& inference, Id unknown, std::span<const Id> patterns);

}  // namespace doppio::citp
