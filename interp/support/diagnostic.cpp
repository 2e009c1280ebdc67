#include "support/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "support/unicode.h"

namespace doppio {
namespace {

// Edit distance in half steps. A change of case costs one; an insertion, a deletion or a swap costs two.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = 2 * (i + j);
        continue;
      }
      const auto x = static_cast<unsigned char>(a[i - 1]);
      const auto y = static_cast<unsigned char>(b[j - 1]);
      const std::size_t change = x == y ? 0 : std::tolower(x) == std::tolower(y) ? 1 : 2;
      cost[i][j] = std::min({cost[i - 1][j] + 2, cost[i][j - 1] + 2, cost[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 2);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string suggest_spelling(std::string_view word, std::span<const std::string_view> candidates) {
  constexpr std::size_t kLongestWord = 64;
  if (word.size() > kLongestWord) return {};
  std::size_t best = word.size() <= 2 ? 2 : word.size() <= 5 ? 4 : 6;
  std::string_view nearest;
  const std::string plain = without_lookalikes(word);
  for (const std::string_view candidate : candidates) {
    if (candidate != word && candidate.size() > plain.size() && without_lookalikes(candidate) == plain)
      return fmt::format("{} is declared, and only looks the same:\n{}", quote(candidate),
                         explain_characters(candidate));
    if (candidate == word || candidate.size() > word.size() + 2 || word.size() > candidate.size() + 2) continue;
    const std::size_t apart = distance(word, candidate);
    if (apart < best || (apart == best && !nearest.empty() && candidate < nearest)) {
      best = apart;
      nearest = candidate;
    }
  }
  return nearest.empty() ? std::string() : fmt::format("did you mean {}?", quote(nearest));
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 160;
  std::string quoted = "`";
  for (const char byte : text) {
    if (quoted.size() > kLongest && !continues_character(byte)) return quoted + " ...`";
    const auto code = static_cast<unsigned char>(byte);
    if (std::isspace(code)) {
      if (quoted.back() != ' ') quoted += ' ';
    } else if (std::iscntrl(code)) {
      quoted += fmt::format("\\x{:02x}", code);
    } else {
      quoted += byte;
    }
  }
  return quoted + "`";
}

}  // namespace doppio
