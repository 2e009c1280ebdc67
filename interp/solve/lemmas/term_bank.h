// The small terms over some variables, in classes of those that the tests cannot tell apart, as in QuickSpec (Claessen,
// Smallbone and Hughes, 2010). Only the first term of a class is an argument of larger ones.
#pragma once

#include "solve/lemmas/tester.h"

namespace doppio::solve {

class TermBank {
 public:
  // `models` has one term for each operator, whose arguments are variables of the sorts that it takes.
  TermBank(TermPool& terms, Tester& tester, std::span<const Id> models, std::span<const Id> variables);

  // The terms that seem equal to `term`, smallest first. It has looked at those up to `size`, as far as it has room.
  std::vector<Id> equals_of(Id term, std::size_t size);

 private:
  using Column = std::array<Id, Tester::kShortRows>;
  struct Entry {
    Id term;
    Column values;
  };
  using Arguments = SmallVector<const Entry*>;

  void add(Id term, const Column& values);
  void add_applications(Id model, Arguments& arguments, std::size_t size);

  TermPool& terms_;
  Tester& tester_;
  std::span<const Id> models_;
  std::deque<std::vector<Entry>> by_size_;  // From size 1 on.
  HashMap<Column, Ids> classes_;
  std::size_t count_ = 0;
};

}  // namespace doppio::solve
