// The limits that Linux's control groups set.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace doppio::os {

// The tightest limits of a process's control groups and of all above them.
struct GroupLimits {
  std::optional<std::size_t> bytes;
  std::optional<double> processors;
};
// `membership` is the text of /proc/PID/cgroup, and `mount` the folder of the hierarchies. Both versions are read.
GroupLimits group_limits(std::string_view membership, const std::string& mount);

}  // namespace doppio::os
