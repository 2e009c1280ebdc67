// Where the files that come with the program are. They are found from its own path, so an installation can be moved.
#pragma once

#include <string>
#include <vector>

namespace doppio {

// The folders that may hold `specs/`: that of a build, and that of an installation.
std::vector<std::string> shipped_library_path();

}  // namespace doppio
