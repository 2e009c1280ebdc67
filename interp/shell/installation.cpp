#include "shell/installation.h"

#include <filesystem>

namespace doppio {

std::vector<std::string> shipped_folders(const char* name) {
  std::error_code failure;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", failure).parent_path();
  if (failure) return {};
  return {folder / name, folder.parent_path() / "share/doppio" / name};
}

}  // namespace doppio
