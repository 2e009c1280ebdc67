// Where the files that come with the program are. They are found from its own path, so an installation can be moved.
#pragma once

#include <string>
#include <vector>

namespace doppio {

std::string_view version_line();

// Where `specs` or `prelude` may be: in a build, and in an installation.
std::vector<std::string> shipped_folders(const char* name);

}  // namespace doppio
