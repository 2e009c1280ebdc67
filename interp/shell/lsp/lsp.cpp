#include "shell/lsp/lsp.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "report/console.h"
#include "shell/arguments.h"
#include "shell/lsp/framing.h"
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

constexpr Limits kLimits{.seconds = 5};

// `in` could name a pipe or a device, and reading that may never end or may take the editor's messages.
std::optional<std::string> read_regular_file(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (S_ISREG(status.st_mode)) return read_file(path);
  errno = S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP;
  return std::nullopt;
}

ExitStatus serve(Console& console) {
  lsp::Server server(read_regular_file);
  std::array<char, 1 << 16> block;
  while (!server.has_exited()) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, 0) <= 0 || (input.revents & POLLIN) == 0) console.write(server.publish());
    console.flush();
    os::set_timer(false);
    poll(&input, 1, -1);  // Unlike `read`, it is not resumed after Ctrl-C.
    if (os::take_interrupt()) return ExitStatus::Interrupted;
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count <= 0) break;
    os::set_timer(true);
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
      budget::set_limits(kLimits);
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
