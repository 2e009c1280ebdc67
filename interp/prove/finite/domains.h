// The values that each sort has in a finite instance of a system.
#pragma once

#include <map>

#include "prove/finite/sizes.h"
#include "solve/model_finder.h"

namespace doppio::solve::finite {

class Domains {
 public:
  Domains(Normaliser& concrete, Sizes sizes);

  // The smallest first.
  const Ids& of(SortId sort);
  // Those among which a model chooses.
  Ids to_choose(SortId sort);
  // Whether the sort has no other values, in a model with just these elements.
  bool is_whole(SortId sort);
  [[nodiscard]] bool has_elements(SortId sort) { return finder_.has_elements(sort); }

  // Whether the sorts that were asked for are elements, small numbers, labels, records and plain lists, with none of
  // their small values left out. Messages and networks are not.
  [[nodiscard]] bool has_simple_data() const;

  // Calls `visit` with each way to give the variables values. With `up_to_symmetry`, of those ways that differ only by
  // a renaming of elements there is only one.
  void for_each(std::span<const Id> variables, bool up_to_symmetry, FunctionRef<void(const Replacements&)> visit);
  // How many ways there are, roughly if they are very many.
  double count(std::span<const Id> variables);

  // The sorts that were asked for and whose size can be chosen, each with its number of values.
  std::vector<std::pair<const Sort*, std::size_t>> extent();

 private:
  [[nodiscard]] std::size_t size_of(SortId sort, std::size_t usual) const;
  Ids leaves(SortId sort);
  const Ids& built(SortId sort, std::size_t depth);
  Ids members_of(Id value);
  bool repeats_element(Id value);

  Normaliser& normaliser_;
  TermPool& terms_;
  const Values& values_;
  ModelFinder finder_;
  Sizes sizes_;
  std::map<SortId, Ids> domains_;
  std::map<std::pair<SortId, std::size_t>, Ids> levels_;
  HashSet<SortId> cut_short_;
  bool has_large_numbers_ = false;
};

// Whether its values are built from one constant and one operator with one argument.
bool is_peano(const Values& values, SortId sort);

}  // namespace doppio::solve::finite
