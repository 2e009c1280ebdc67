#include "module/library_files.h"

#include "module/library.h"

namespace doppio {

bool is_library_file(std::string_view name) {
  if (name.ends_with(".cafe")) name = name.substr(0, name.rfind('.'));
  const auto is_named = [&](const PreludeFile& file) {
    return std::ranges::equal(file.module, name, [](char upper, char letter) { return std::tolower(upper) == letter; });
  };
  return is_one_of(name, {"base_bool", "sys_bool", "ntruth"}) || std::ranges::any_of(prelude_files(), is_named);
}

}  // namespace doppio
