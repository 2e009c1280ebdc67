// What the system allows this process: by its resource limits, its control groups and the policy on overcommitting.
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "support/linux/control_groups.h"
#include "support/os.h"
#include "support/source.h"

namespace doppio::os {
namespace {

// The number that follows `key` in a file. Nothing unless it is positive: "max" and -1 are no limit.
std::optional<std::size_t> number_in(const std::string& path, std::string_view key = "") {
  const std::string text = read_file(path).value_or("");
  const std::size_t place = text.find(key);
  const long long number = place == std::string::npos ? 0 : std::strtoll(&text[place + key.size()], nullptr, 10);
  return number > 0 ? std::optional(static_cast<std::size_t>(number)) : std::nullopt;
}

template <class T>
void tighten(std::optional<T>& limit, std::optional<T> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

std::optional<double> ratio(std::optional<std::size_t> quota, std::optional<std::size_t> period) {
  return quota && period ? std::optional(static_cast<double>(*quota) / static_cast<double>(*period)) : std::nullopt;
}

void read_group(const std::string& folder, std::string_view controllers, GroupLimits& limits) {
  if (controllers.empty()) {
    tighten(limits.bytes, number_in(folder + "/memory.max"));
    tighten(limits.processors, ratio(number_in(folder + "/cpu.max"), number_in(folder + "/cpu.max", " ")));
  } else if (controllers == "memory") {
    tighten(limits.bytes, number_in(folder + "/memory.limit_in_bytes"));
  } else if (controllers == "cpu" || controllers == "cpu,cpuacct") {
    tighten(limits.processors,
            ratio(number_in(folder + "/cpu.cfs_quota_us"), number_in(folder + "/cpu.cfs_period_us")));
  }
}

const GroupLimits& own_group_limits() {
  static const GroupLimits limits = group_limits(read_file("/proc/self/cgroup").value_or("0::/"), "/sys/fs/cgroup");
  return limits;
}

std::optional<SystemLimit> find_address_space_limit() {
  std::optional<SystemLimit> tightest;
  const auto consider = [&](std::size_t bytes, std::string_view source) {
    if (!tightest || bytes < tightest->bytes) tightest = {bytes, source};
  };
  for (const auto& [resource, source] : {std::pair{RLIMIT_AS, "`ulimit -v`"}, {RLIMIT_DATA, "`ulimit -d`"}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      consider(limit.rlim_cur, source);
  }
  if (constexpr std::size_t kStrict = 2; number_in("/proc/sys/vm/overcommit_memory") == kStrict) {
    const std::size_t allowed = number_in("/proc/meminfo", "CommitLimit:").value_or(0);
    const std::size_t taken = number_in("/proc/meminfo", "Committed_AS:").value_or(0);
    consider((allowed - std::min(allowed, taken)) << 10, "`vm.overcommit_memory = 2`");
  }
  return tightest;
}

}  // namespace

GroupLimits group_limits(std::string_view membership, const std::string& mount) {
  GroupLimits limits;
  while (!membership.empty()) {
    // Each line is NUMBER:CONTROLLERS:PATH.
    std::string_view line = membership.substr(0, membership.find('\n'));
    membership.remove_prefix(std::min(line.size() + 1, membership.size()));
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    std::string_view path = line.substr(line.find(':') + 1);
    if (path.ends_with('/')) path.remove_suffix(1);
    for (;; path = path.substr(0, path.rfind('/'))) {
      read_group(mount + "/" + std::string(controllers) + std::string(path), controllers, limits);
      if (!path.starts_with('/')) break;
    }
  }
  return limits;
}

std::optional<SystemLimit> address_space_limit() {
  static const std::optional<SystemLimit> limit = find_address_space_limit();
  return limit;
}

std::size_t memory_available() {
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(getpagesize());
  return std::min(machine, own_group_limits().bytes.value_or(machine));
}

std::size_t processors_available() {
  cpu_set_t cores;
  const double allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return static_cast<std::size_t>(std::ceil(std::min(allowed, own_group_limits().processors.value_or(allowed))));
}

}  // namespace doppio::os
