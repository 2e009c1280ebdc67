#include "report/changes.h"

#include <algorithm>
#include <cstdint>

namespace doppio {
namespace {

using Parts = std::vector<std::string_view>;

// Past these, a part is marked as a whole.
constexpr std::size_t kDeepest = 32;
constexpr std::size_t kLongestCollection = 256;
constexpr std::size_t kMostComparisons = 1 << 22;

int nesting(char byte) {
  return byte == '(' || byte == '[' || byte == '{' ? 1 : byte == ')' || byte == ']' || byte == '}' ? -1 : 0;
}

bool is_group(std::string_view part) {
  return part.size() > 2 && nesting(part.front()) > 0 && nesting(part.back()) < 0;
}

std::string_view inside(std::string_view group) { return group.substr(1, group.size() - 2); }

// Words, commas, and groups in brackets.
Parts split(std::string_view text) {
  Parts parts;
  for (std::size_t begin = 0, end = 0; (begin = text.find_first_not_of(' ', end)) != std::string_view::npos;) {
    end = std::clamp(text.find_first_of(" ,()[]{}", begin), begin + 1, text.size());
    for (int depth = nesting(text[begin]); depth > 0 && end < text.size();) depth += nesting(text[end++]);
    parts.push_back(text.substr(begin, end - begin));
  }
  return parts;
}

// A collection is printed as `a (b (c d))`. Its elements are compared as one list, so that they can move.
Parts split_flat(std::string_view text) {
  Parts parts = split(text);
  if (parts.size() < 2) return parts;
  const Parts head(parts.begin(), parts.end() - 1);
  const auto are_alike = [](std::string_view one, std::string_view other) { return is_group(one) == is_group(other); };
  while (parts.size() < kLongestCollection && is_group(parts.back()) && *(parts.back().data() - 1) == ' ') {
    const Parts rest = split(inside(parts.back()));
    if (rest.size() <= head.size() || !std::equal(head.begin(), head.end(), rest.begin(), are_alike)) break;
    parts.pop_back();
    parts.insert(parts.end(), rest.begin(), rest.end());
  }
  return parts;
}

// Takes a longest common subsequence out of both: the parts that keep their positions, if those are as many.
void remove_common(Parts& old, Parts& now) {
  if (old.size() * now.size() > kMostComparisons) return;
  std::vector<std::uint32_t> lengths((old.size() + 1) * (now.size() + 1));
  const auto common = [&](std::size_t i, std::size_t k) -> std::uint32_t& { return lengths[i * (now.size() + 1) + k]; };
  std::size_t in_place = 0;
  for (std::size_t i = old.size(); i-- > 0;) {
    for (std::size_t k = now.size(); k-- > 0;) {
      common(i, k) = old[i] == now[k] ? common(i + 1, k + 1) + 1 : std::max(common(i + 1, k), common(i, k + 1));
    }
    if (i < now.size() && old[i] == now[i]) ++in_place;
  }
  const bool by_position = old.size() == now.size() && in_place == common(0, 0);
  for (std::size_t i = 0, k = 0; i < old.size() && k < now.size();) {
    if (old[i] == now[k]) {
      old[i++] = now[k++] = {};
    } else {
      const bool drops_old = common(i + 1, k) >= common(i, k + 1);
      i += by_position || drops_old ? 1 : 0;
      k += by_position || !drops_old ? 1 : 0;
    }
  }
  std::erase(old, "");
  std::erase(now, "");
}

std::size_t common_prefix(std::string_view one, std::string_view other) {
  return static_cast<std::size_t>(std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first -
                                  one.begin());
}

void compare(std::string_view before, std::string_view after, std::size_t depth, Parts& changed) {
  const std::size_t known = changed.size();
  Parts old = split_flat(before);
  Parts now = split_flat(after);
  remove_common(old, now);
  const bool has_lost = !old.empty();
  const bool looks_inside = depth < kDeepest && old.size() * now.size() <= kMostComparisons;
  std::erase_if(old, [](std::string_view part) { return !is_group(part); });
  for (const std::string_view part : now) {
    const auto likeness = [&](std::string_view group) { return common_prefix(group, part); };
    const auto former = looks_inside && is_group(part) ? std::ranges::max_element(old, {}, likeness) : old.end();
    if (former == old.end() || likeness(*former) == 0 || *former == part) {
      changed.push_back(part);
    } else {
      compare(inside(*former), inside(part), depth + 1, changed);
      old.erase(former);
    }
  }
  // What has gone cannot be marked, so what held it is.
  if (has_lost && changed.size() == known) changed.push_back(after);
}

}  // namespace

std::vector<std::string_view> changed_parts(std::string_view before, std::string_view after) {
  Parts changed;
  compare(before, after, 0, changed);
  return changed;
}

}  // namespace doppio
