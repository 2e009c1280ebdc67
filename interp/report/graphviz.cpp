#include "report/graphviz.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>

#include "support/budget.h"
#include "support/source.h"

namespace doppio {
namespace {

constexpr std::ptrdiff_t kMostLines = 1500;  // A node or an edge has one.
constexpr std::chrono::seconds kPatience{20};

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// The process does not outlive this object.
class DotProcess {
 public:
  DotProcess(int input, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::string program = "dot";
    std::string format = "-Tsvg";
    const std::array<char*, 3> arguments{program.data(), format.data(), nullptr};
    start_error = posix_spawnp(&id_, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (start_error != 0) id_ = 0;
  }
  ~DotProcess() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  DotProcess(const DotProcess&) = delete;
  DotProcess& operator=(const DotProcess&) = delete;

  // Its status; nothing if it takes too long.
  std::optional<int> wait() {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    int status = -1;
    while (waitpid(id_, &status, WNOHANG) == 0) {
      if (std::chrono::steady_clock::now() > deadline) return std::nullopt;
      budget::poll();
      usleep(2000);
    }
    id_ = 0;
    return status;
  }

  int start_error = 0;

 private:
  pid_t id_ = 0;
};

}  // namespace

LaidOut lay_out(const std::string& dot) {
  if (std::ranges::count(dot, '\n') > kMostLines)
    return {.failure = fmt::format("The graph has more than {} nodes and edges; `export dot` writes it.", kMostLines)};
  const File input(std::tmpfile());
  const File output(std::tmpfile());
  if (!input || !output || std::fputs(dot.c_str(), input.get()) < 0 || std::fseek(input.get(), 0, SEEK_SET) != 0)
    return {.failure = fmt::format("A temporary file could not be written: {}.", std::strerror(errno))};
  DotProcess process(fileno(input.get()), fileno(output.get()));
  if (process.start_error != 0)
    return {.failure = fmt::format("Graphviz's `dot` could not be started: {}.", std::strerror(process.start_error))};
  const std::optional<int> status = process.wait();
  if (!status) return {.failure = fmt::format("Graphviz's `dot` took more than {} seconds.", kPatience.count())};
  std::optional<std::string> svg = read_file(fmt::format("/proc/self/fd/{}", fileno(output.get())));
  if (*status != 0 || !svg || svg->empty()) return {.failure = "Graphviz's `dot` could not draw this graph."};
  return {std::move(*svg)};
}

}  // namespace doppio
