#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/linux/control_groups.h"
#include "tests/support/catch.h"

namespace doppio::testing {

TEST_CASE("the limits of a control group are the tightest on the way to the root") {
  namespace fs = std::filesystem;
  const fs::path mount = fs::temp_directory_path() / ("doppio-groups-" + std::to_string(getpid()));
  for (const auto& [file, text] : {std::pair{"memory.max", "9000"},
                                   {"a/memory.max", "5000"},
                                   {"a/cpu.max", "150000 100000"},
                                   {"a/b/memory.max", "max"},
                                   {"a/b/cpu.max", "max 100000"},
                                   {"memory/c/memory.limit_in_bytes", "7000"},
                                   {"cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                                   {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                                   {"cpu,cpuacct/c/cpu.cfs_quota_us", "50000"},
                                   {"cpu,cpuacct/c/cpu.cfs_period_us", "100000"}}) {
    fs::create_directories((mount / file).parent_path());
    std::ofstream(mount / file) << text << "\n";
  }
  const os::GroupLimits nested = os::group_limits("0::/a/b\n", mount);
  const os::GroupLimits root = os::group_limits("0::/\n", mount);
  const os::GroupLimits first_version = os::group_limits("5:memory:/c/d\n3:cpu,cpuacct:/c\n1:name=systemd:/a\n", mount);
  fs::remove_all(mount);
  CHECK((nested.bytes == 5000 && nested.processors == 1.5));
  CHECK((root.bytes == 9000 && !root.processors));
  CHECK((first_version.bytes == 7000 && first_version.processors == 0.5));
}

}  // namespace doppio::testing
