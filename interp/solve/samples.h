// Small values, to test a conjecture on or to build a model of. A sample can refute, and never shows anything.
#pragma once

#include <random>

#include "solve/names.h"

namespace doppio::solve {

class Samples {
 public:
  Samples(const Reading& reading, Names& names);

  // A few small values of a built-in sort, and those near the literals of the module.
  Ids literals(SortId sort);
  // None if no small value was found.
  Id random_value(SortId sort, std::mt19937& random, unsigned depth) { return pick(sort, random, depth, 0); }

 private:
  // What a value of a sort can be without a constructor.
  struct Leaves {
    Ids literals;
    std::vector<SortId> open_sorts;
    Ids constants;
  };
  const Leaves& leaves_of(SortId sort);
  Id pick(SortId sort, std::mt19937& random, unsigned depth, unsigned detours);

  const Values& values_;
  TermPool& terms_;
  Names& names_;
  std::vector<Id> written_;
  std::unordered_map<SortId, Leaves> leaves_;
};

}  // namespace doppio::solve
