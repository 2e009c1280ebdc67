// Which parts of a printed state a step has changed. States are compared bracket by bracket, so that a component of a
// collection is recognised after it has moved.
#pragma once

#include <string_view>
#include <vector>

namespace doppio {

// Parts of `after`, in order and disjoint. There is one at least if the two differ in more than white space.
std::vector<std::string_view> changed_parts(std::string_view before, std::string_view after);

}  // namespace doppio
