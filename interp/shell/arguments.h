// The values of command-line options.
#pragma once

#include <cstddef>
#include <string>

namespace doppio {

// Ends the program with status 2.
struct UsageError {
  std::string message;
};

// Of `--timeout`.
double parse_seconds(const char* text);
// Of `--jobs`.
std::size_t parse_jobs(std::string_view text);
// Of `--memory`, in bytes.
std::size_t parse_size(const char* text);

}  // namespace doppio
