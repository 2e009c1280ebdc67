// The language server, from bytes to bytes. It does no input or output of its own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace doppio::lsp {

class Server {
 public:
  // `read_disk` gives the text of a file that the editor does not have open, as `read_file` does.
  explicit Server(std::function<std::optional<std::string>(const std::string&)> read_disk);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // The answers to the messages that these bytes complete. Throws `BrokenFrame`.
  std::string receive(std::string_view bytes);
  // The diagnostics of the documents that have changed. Call it when no input waits, so that a burst of edits costs
  // one analysis.
  std::string publish();

  [[nodiscard]] bool has_exited() const;
  [[nodiscard]] bool was_shut_down() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace doppio::lsp
