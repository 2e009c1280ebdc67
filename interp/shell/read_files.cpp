#include "shell/read_files.h"

#include <filesystem>

namespace doppio {
namespace {

// A pipe cannot be read twice, and a file that is gone has nothing new to say.
bool has_changed(const ReadFiles::File& file) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file.absolute, ignored)) return false;
  const std::optional<std::string> text = read_file(file.absolute);
  return text && *text != file.source->text;
}

}  // namespace

void ReadFiles::record(std::string absolute, const SourceFile& source, bool is_outermost) {
  absolute = std::filesystem::path(absolute).lexically_normal();
  if (is_outermost) {
    std::erase_if(roots_, [&](const Root& root) { return root.files[0].absolute == absolute; });
    roots_.emplace_back();
  }
  roots_.back().files.push_back({std::move(absolute), &source});
}

void ReadFiles::record_feature(Name feature) { roots_.back().features.push_back(feature); }

std::vector<ReadFiles::Root> ReadFiles::changed() const {
  std::vector<Root> found;
  std::ranges::copy_if(roots_, std::back_inserter(found),
                       [](const Root& root) { return std::ranges::any_of(root.files, has_changed); });
  return found;
}

std::vector<std::string> ReadFiles::take_news() {
  std::vector<std::string> names;
  for (Root& root : roots_) {
    for (File& file : root.files) {
      if (file.change_told || !has_changed(file)) continue;
      file.change_told = true;
      add_unique(names, file.source->name);
    }
  }
  return names;
}

}  // namespace doppio
