#include "shell/lsp/lsp.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "report/console.h"
#include "shell/arguments.h"
#include "shell/lsp/framing.h"
#include "shell/lsp/runner.h"
#include "shell/lsp/server.h"
#include "support/budget.h"
#include "support/diagnostic.h"

namespace doppio {
namespace {

constexpr std::string_view kUsage = R"(Usage: doppio lsp
Serves an editor over standard input and output, in the Language Server Protocol.

  --stdio   changes nothing; some editors pass it
  --help
)";

// `in` could name a pipe or a device, and reading that may never end or may take the editor's messages.
std::optional<std::string> read_regular_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (S_ISREG(status.st_mode)) return read_file(path);
  errno = S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP;
  return std::nullopt;
}

// The process that runs the server's job, if there is one.
class JobProcess {
 public:
  JobProcess(lsp::Server& server, Console& console) : server_(server), console_(console) {}

  [[nodiscard]] std::optional<int> channel() const { return copy_ ? std::optional(copy_->channel()) : std::nullopt; }

  void start() {
    const std::optional<std::string> job = server_.take_job();
    if (!job) return;
    const auto work = [&](os::Copy::Send send) {
      os::set_timer(true);
      // Never destroyed: taking a large session apart would only delay the end.
      static auto* const runner = new lsp::Runner(read_regular_file);
      runner->run(*job, [&](std::string_view event) { send(std::string(event) + "\n"); });
    };
    try {
      copy_.emplace(work, os::Copy::Errors::Hidden);
    } catch (const std::system_error& failure) {
      console_.write(server_.lose_job(failure.what()));
    }
  }

  void pass_events_on() {
    std::string& received = copy_->received;
    const std::size_t searched = received.size();
    if (!copy_->read_some()) return end();
    std::size_t begin = 0;
    for (std::size_t end = received.find('\n', searched); end != std::string::npos; end = received.find('\n', begin)) {
      console_.write(server_.hear(std::string_view(received).substr(begin, end - begin)));
      begin = end + 1;
    }
    received.erase(0, begin);
  }

  void end() {
    const std::string signal = copy_->end().signal;
    copy_.reset();
    console_.write(server_.lose_job(signal.empty() ? "the run ended early" : "the run ended on a signal: " + signal));
  }

 private:
  lsp::Server& server_;
  Console& console_;
  std::optional<os::Copy> copy_;
};

ExitStatus serve(Console& console) {
  using std::chrono::milliseconds;
  constexpr milliseconds kPause{100};  // In typing, before a job starts.
  lsp::Server server(read_regular_file, lsp::Server::Runners::OneForEachJob);
  JobProcess process(server, console);
  std::array<char, 1 << 16> block;
  for (bool is_quiet = false; !server.has_exited();) {
    if (process.channel() && !server.wants_job()) process.end();
    if (is_quiet && !process.channel()) process.start();
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, 0) <= 0 || (input.revents & POLLIN) == 0) console.write(server.publish());
    console.flush();
    std::vector<int> channels{os::kStandardInput};
    if (const std::optional<int> channel = process.channel()) channels.push_back(*channel);
    os::set_timer(false);
    const std::vector<bool> ready = os::wait_for(channels, is_quiet || process.channel() ? milliseconds(-1) : kPause);
    if (os::take_interrupt()) return ExitStatus::Interrupted;
    os::set_timer(true);
    is_quiet = !ready[0];
    if (ready.size() > 1 && ready[1]) process.pass_events_on();
    if (!ready[0]) continue;
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count <= 0) break;
    console.write(server.receive({block.data(), static_cast<std::size_t>(count)}));
  }
  return server.was_shut_down() ? ExitStatus::Success : ExitStatus::Failure;
}

}  // namespace

ExitStatus run_language_server(int argc, char** argv) {
  StandardConsole console;
  const std::span<char*> arguments(argv + 1, argv + argc);
  for (const std::string_view argument : arguments) {
    if (!is_one_of(argument, {"--help", "--stdio"}))
      throw UsageError{fmt::format("`lsp` has no option {}", quote(argument))};
  }
  ExitStatus status = ExitStatus::Success;
  try {
    if (contains(arguments, std::string_view("--help"))) {
      console.write(kUsage);
    } else {
      budget::set_limits(lsp::Server::kLimits);
      os::run_watched([&] { status = serve(console); });
    }
  } catch (const lsp::BrokenFrame& broken) {
    console.write_error(fmt::format("doppio lsp: {}\n", broken.what()));
    status = ExitStatus::Failure;
  } catch (const Stopped&) {
    status = ExitStatus::Interrupted;
  }
  console.flush();
  return status;
}

}  // namespace doppio
