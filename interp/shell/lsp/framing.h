// The base protocol of LSP: each message is headers, an empty line, and as many bytes as `Content-Length` says.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace doppio::lsp {

// After this it is not known where the next message starts.
struct BrokenFrame : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class FrameReader {
 public:
  void append(std::string_view bytes) { pending_ += bytes; }
  // The body of the next message, once all of it has come. Throws `BrokenFrame`.
  std::optional<std::string> next();

 private:
  std::string pending_;
};

std::string frame(std::string_view body);

}  // namespace doppio::lsp
