// The language server, from bytes to bytes. It does no input or output of its own.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "support/budget.h"

namespace doppio::lsp {

class Server {
 public:
  static constexpr Limits kLimits{.seconds = 5};  // For the process or worker that holds it.

  // `read_disk` gives the text of a file that the editor does not have open, as `read_file` does.
  // There is a prompt only if one `Runner` lasts from job to job.
  enum class Runners { OneForEachJob, OneForAll };
  explicit Server(std::function<std::optional<std::string>(const std::string&)> read_disk,
                  Runners runners = Runners::OneForAll);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // The answers to the messages that these bytes complete. Throws `BrokenFrame`.
  std::string receive(std::string_view bytes);
  // The diagnostics of the documents that have changed, and whatever else waits to be sent. Call it after any of the
  // other calls, but when no input waits, so that a burst of edits costs one analysis.
  std::string publish();

  // For `Runner::run`. There is none until the last one has ended or was lost.
  std::optional<std::string> take_job();
  // False if the job that was taken should be stopped, by Ctrl-C or by force; also if there is none.
  [[nodiscard]] bool wants_job() const;
  // These two give output for the client.
  std::string hear(std::string_view event);
  // The job will send no more events: its runner has crashed, or was killed.
  std::string lose_job(std::string_view reason);

  [[nodiscard]] bool has_exited() const;
  [[nodiscard]] bool was_shut_down() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace doppio::lsp
