// How text gets into XML and HTML, and stays text.
#pragma once

#include <string>
#include <string_view>

namespace doppio {

// For the content of an element, or for an attribute in double quotes.
std::string escape_markup(std::string_view text);

}  // namespace doppio
