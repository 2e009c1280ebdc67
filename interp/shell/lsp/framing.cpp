#include "shell/lsp/framing.h"

#include <fmt/format.h>
#include <strings.h>

#include <charconv>

namespace doppio::lsp {
namespace {

constexpr std::size_t kLongestHeaders = 1 << 12;
constexpr std::size_t kLongestBody = 64 << 20;
constexpr std::string_view kLineEnd = "\r\n";

// Every line of `headers` has its end.
std::size_t content_length(std::string_view headers) {
  constexpr std::string_view kField = "Content-Length:";
  for (; !headers.empty(); headers.remove_prefix(headers.find(kLineEnd) + kLineEnd.size())) {
    if (headers.size() < kField.size() || strncasecmp(headers.data(), kField.data(), kField.size()) != 0) continue;
    const std::string_view value = headers.substr(headers.find_first_not_of(" \t", kField.size()));
    std::size_t length = 0;
    if (std::from_chars(value.data(), value.data() + value.size(), length).ec != std::errc()) break;
    if (length > kLongestBody) throw BrokenFrame(fmt::format("a message can have at most {} MiB", kLongestBody >> 20));
    return length;
  }
  throw BrokenFrame("a message has no number for `Content-Length`");
}

}  // namespace

std::optional<std::string> FrameReader::next() {
  const std::string_view start = std::string_view(pending_).substr(0, kLongestHeaders);
  const std::size_t gap = start.find("\r\n\r\n");
  if (gap == std::string_view::npos) {
    if (start.size() == kLongestHeaders) throw BrokenFrame("the headers of a message do not end");
    return std::nullopt;
  }
  const std::size_t length = content_length(start.substr(0, gap + kLineEnd.size()));
  const std::size_t begin = gap + 2 * kLineEnd.size();
  if (pending_.size() < begin + length) return std::nullopt;
  std::string body = pending_.substr(begin, length);
  pending_.erase(0, begin + length);
  return body;
}

std::string frame(std::string_view body) { return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body); }

}  // namespace doppio::lsp
