// Writing a file that the user has named.
#pragma once

#include <string>
#include <string_view>

namespace doppio {

// A regular file has either all of `text` afterwards, or what it had before. A link is followed, and a device or a
// pipe is written in place. Throws `std::system_error`.
void replace_file(const std::string& path, std::string_view text);

}  // namespace doppio
