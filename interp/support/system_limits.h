// What the system allows this process: by its resource limits, its control groups and the policy on overcommitting.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace doppio {

struct SystemLimit {
  std::size_t bytes;
  std::string_view source;  // For a message: "`ulimit -v`".
};

// The tightest limit on address space that is reserved, whether it is touched or not.
std::optional<SystemLimit> address_space_limit();
// Under such a limit, a stack or a heap reserves this share of it, which leaves room for malloc and for libraries.
constexpr std::size_t kRegionsInLimit = 12;
// The machine's memory, or less if a control group says so.
std::size_t memory_available();
// The processors that the process may run on, or fewer if a control group's quota says so.
std::size_t processors_available();

// The tightest limits of a process's control groups and of all above them.
struct GroupLimits {
  std::optional<std::size_t> bytes;
  std::optional<double> processors;
};
// `membership` is the text of /proc/PID/cgroup, and `mount` the folder of the hierarchies. Both versions are read.
GroupLimits group_limits(std::string_view membership, const std::string& mount);

}  // namespace doppio
