// How the protocol names files and places: by URI, and by line and UTF-16 unit, both counted from 0.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace doppio::lsp {

struct Point {
  std::size_t line = 0;
  std::size_t character = 0;
};

// It must not outlive its text.
class Lines {
 public:
  explicit Lines(std::string_view text);
  [[nodiscard]] Point point_at(std::size_t offset) const;
  // A point past the end of a line or of the text stands for that end.
  [[nodiscard]] std::size_t offset_of(Point point) const;

 private:
  std::string_view text_;
  std::vector<std::size_t> starts_{0};
};

// Absolute, without `.` and `..`, so that two names of a file can be compared.
std::string normal_path(const std::string& path);
// A URI that names no file, such as that of a buffer which was never saved, is its own path.
std::string path_of_uri(std::string_view uri);
std::string uri_of_path(const std::string& path);
// The file that a source of this name was read from. For a module of the prelude it is the shipped copy, if any.
std::optional<std::string> path_of_source(const std::string& name);

}  // namespace doppio::lsp
