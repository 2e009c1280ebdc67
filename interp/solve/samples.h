// Small values, to test a conjecture on or to build a model of. A sample can refute, and never shows anything.
#pragma once

#include <random>

#include "solve/names.h"

namespace doppio::solve {

class Samples {
 public:
  static constexpr unsigned kElements = 3;  // Of each loose sort.

  Samples(const Reading& reading, Names& names);

  // A few small values of a built-in sort, and those near the literals of the module.
  Ids literals(SortId sort);
  // None if no small value was found. Its parts of other kinds may have the depth `of_elements`, however deep they lie.
  Id random_value(SortId sort, std::mt19937& random, unsigned depth, unsigned of_elements = 0) {
    return pick(sort, random, depth, of_elements, 0);
  }

 private:
  // What a value of a sort can be without a constructor.
  struct Leaves {
    Ids literals;
    std::vector<SortId> open_sorts;
    Ids constants;
  };
  const Leaves& leaves_of(SortId sort);
  Id pick(SortId sort, std::mt19937& random, unsigned depth, unsigned of_elements, unsigned detours);

  const Values& values_;
  TermPool& terms_;
  Names& names_;
  std::vector<Id> written_;
  std::unordered_map<SortId, Leaves> leaves_;
};

}  // namespace doppio::solve
