#include "support/stoppable.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "support/budget.h"

namespace doppio {
namespace {

[[noreturn]] void run_copy(FunctionRef<std::string()> work, int output) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit nothing{0, 0};
  setrlimit(RLIMIT_CORE, &nothing);
  close(STDERR_FILENO);
  const std::string result = work();
  std::FILE* stream = fdopen(output, "w");
  _exit(stream && std::fwrite(result.data(), 1, result.size(), stream) == result.size() && std::fclose(stream) == 0
            ? 0
            : 1);
}

// The process does not outlive this object.
class Copy {
 public:
  explicit Copy(FunctionRef<std::string()> work) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw Stopped(StopReason::Memory);
    id_ = fork();
    if (id_ == 0) run_copy(work, ends[1]);
    close(ends[1]);
    input_ = ends[0];
  }
  ~Copy() {
    close(input_);
    if (id_ <= 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;

  std::string result() {
    constexpr int kMilliseconds = 100;
    std::string text;
    std::array<char, 1 << 16> block{};
    for (pollfd ready{input_, POLLIN, 0};;) {
      budget::poll();
      if (::poll(&ready, 1, kMilliseconds) <= 0) continue;
      const ssize_t count = read(input_, block.data(), block.size());
      if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
      if (count == 0 || (count < 0 && errno != EINTR)) break;
    }
    int status = -1;
    if (id_ > 0) waitpid(std::exchange(id_, 0), &status, 0);
    if (status != 0) throw Stopped(StopReason::Memory);
    return text;
  }

 private:
  pid_t id_ = 0;
  int input_ = -1;
};

}  // namespace

std::string run_stoppable(FunctionRef<std::string()> work) { return Copy(work).result(); }

}  // namespace doppio
