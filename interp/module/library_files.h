// The names under which CafeOBJ's library is read from files. In doppio its modules are there without being read.
#pragma once

#include <string_view>

namespace doppio {

// As in `require nat` or `in nat.cafe`.
bool is_library_file(std::string_view name);

}  // namespace doppio
