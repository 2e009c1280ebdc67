// Carries out the jobs of a `Server`, in another process or worker. It does no input or output of its own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "support/containers.h"

namespace doppio::lsp {

class Runner {
 public:
  // `read_disk` gives the text of a file that the editor does not have open, as `read_file` does.
  explicit Runner(std::function<std::optional<std::string>(const std::string&)> read_disk);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  // Call it under `os::run_watched`, with what `Server::take_job` gave. Each event is one line of JSON, for
  // `Server::hear`, and the last one ends the job. Ctrl-C stops it. The session of a Run is kept for the prompt.
  void run(std::string_view job, FunctionRef<void(std::string_view event)> send);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace doppio::lsp
