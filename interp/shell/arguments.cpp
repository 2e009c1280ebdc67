#include "shell/arguments.h"

#include <fmt/format.h>

#include <cmath>

#include "shell/command.h"
#include "support/containers.h"
#include "support/diagnostic.h"

namespace doppio {

double parse_seconds(const char* text) {
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (*end != '\0' || !std::isfinite(seconds) || seconds <= 0)
    throw UsageError{fmt::format("--timeout needs a positive number of seconds, not {}", quote(text))};
  return seconds;
}

std::size_t parse_jobs(std::string_view text) {
  constexpr std::size_t kMostJobs = 512;
  const std::size_t jobs = read_natural(text).value_or(0);
  if (jobs == 0 || jobs > kMostJobs)
    throw UsageError{fmt::format("--jobs needs a number from 1 to {}, not {}", kMostJobs, quote(text))};
  return jobs;
}

std::size_t parse_size(const char* text) {
  constexpr double kSmallest = 16 << 20;
  constexpr double kLargest = 4e12;
  char* end = nullptr;
  const double amount = std::strtod(text, &end);
  const std::size_t unit = std::string_view("KMGT").find(static_cast<char>(std::toupper(*end)));
  const bool has_unit = unit != std::string_view::npos && is_one_of(end + 1, {"", "B", "iB", "b"});
  const double bytes = has_unit ? std::ldexp(amount, 10 * static_cast<int>(unit + 1)) : amount;
  if ((!has_unit && *end != '\0') || !(bytes >= kSmallest && bytes <= kLargest)) {
    throw UsageError{fmt::format("--memory needs a size of at least 16M, such as 500M or 4G, not {}", quote(text))};
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace doppio
