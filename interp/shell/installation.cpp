#include "shell/installation.h"

#include <filesystem>

namespace doppio {

std::vector<std::string> shipped_library_path() {
  std::error_code failure;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", failure).parent_path();
  if (failure) return {};
  return {folder / "specs", folder.parent_path() / "share/doppio/specs"};
}

}  // namespace doppio
