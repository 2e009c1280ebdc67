#include "shell/installation.h"

#include <filesystem>

#include "support/os.h"

namespace doppio {

std::string_view version_line() { return "doppio " DOPPIO_VERSION; }

std::vector<std::string> shipped_folders(const char* name) {
  const std::optional<std::string> program = os::program_path();
  if (!program) return {};
  const std::filesystem::path folder = std::filesystem::path(*program).parent_path();
  return {folder / name, folder.parent_path() / "share/doppio" / name};
}

}  // namespace doppio
