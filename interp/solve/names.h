// Unknowns and elements with names that a reader can use, and that the module does not.
#pragma once

#include "logic/reading.h"

namespace doppio::solve {

using namespace logic;
using logic::Reading;  // The parser has a namesake.

class Names {
 public:
  explicit Names(const Reading& reading);

  // From `hint`, or else from the sort. `generation` is how many splits on constructors led to it.
  Id fresh(SortId sort, std::uint8_t generation = 0, std::string_view hint = {});
  // With a fresh unknown for each variable, `but` one. `unknowns` gets them, in the order of `TermPool::leaves`.
  Id on_unknowns(Id term, Id but = Id::None, std::uint8_t generation = 0, Ids* unknowns = nullptr);
  // That of its newest unknown.
  [[nodiscard]] std::uint8_t generation(Id term) const;
  // Lets `fresh` use its names again, but for those of the unknowns in `kept`.
  void restart(std::span<const Id> kept);
  Id element(SortId sort, std::size_t index);
  [[nodiscard]] std::size_t index_of_element(Id element) const;

  struct InUse {
    HashSet<Name> names;
    HashMap<std::string, std::size_t> counts;
    HashMap<Id, std::uint8_t> generations;
  };
  InUse in_use;  // A proof on the side puts this back as it was.

 private:
  [[nodiscard]] std::string unused(std::string_view stem, std::size_t& number) const;

  const Module& module_;
  TermPool& terms_;
  HashSet<Name> tokens_;
  HashMap<SortId, Ids> elements_;
  HashSet<Name> element_names_;
};

}  // namespace doppio::solve
