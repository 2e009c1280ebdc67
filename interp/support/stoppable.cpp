#include "support/stoppable.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <map>
#include <optional>
#include <utility>

#include "support/budget.h"
#include "support/system_limits.h"

namespace doppio {
namespace {

constexpr int kMillisecondsToWait = 100;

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

  [[nodiscard]] pollfd output() const { return {input_, POLLIN, 0}; }

  // False at the end of the output.
  bool read_some() {
    std::array<char, 1 << 16> block{};
    const ssize_t count = read(input_, block.data(), block.size());
    if (count > 0) text_.append(block.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  // After the end of the output. Nothing, if the process did not end well.
  std::optional<std::string> result() {
    int status = -1;
    if (id_ > 0) waitpid(std::exchange(id_, 0), &status, 0);
    return status == 0 ? std::optional(std::move(text_)) : std::nullopt;
  }

 private:
  pid_t id_ = 0;
  int input_ = -1;
  std::string text_;
};

}  // namespace

std::string run_stoppable(FunctionRef<std::string()> work) {
  Copy copy(work);
  for (pollfd ready = copy.output(); ::poll(&ready, 1, kMillisecondsToWait) <= 0 || copy.read_some();) budget::poll();
  std::optional<std::string> result = copy.result();
  if (!result) throw Stopped(StopReason::Memory);
  return std::move(*result);
}

void run_side_by_side(std::size_t count, FunctionRef<std::string(std::size_t)> work,
                      FunctionRef<bool(std::string)> take) {
  const Limits limits = budget::limits();
  // A copy shares its pages with this process, and seldom changes more than all of them.
  const std::size_t room = limits.bytes / std::max<std::size_t>(budget::resident_bytes(), 1);
  const std::size_t jobs = std::clamp<std::size_t>(room, 1, limits.jobs > 0 ? limits.jobs : processors_available());
  std::map<std::size_t, Copy> running;
  std::vector<std::optional<std::string>> results(count);
  for (std::size_t started = 0, taken = 0; taken < count;) {
    budget::poll();
    for (; started < count && running.size() < jobs; ++started) {
      running.try_emplace(started, [&] {
        budget::on_tick({});
        budget::set_limits({limits.seconds, limits.bytes, 1});
        budget::set_timer(true);
        try {
          return work(started);
        } catch (...) {
          _exit(1);
        }
      });
    }
    std::vector<pollfd> outputs;
    for (const auto& [index, copy] : running) outputs.push_back(copy.output());
    ::poll(outputs.data(), outputs.size(), kMillisecondsToWait);
    auto output = outputs.begin();
    for (auto copy = running.begin(); copy != running.end(); ++output) {
      const bool has_ended = output->revents != 0 && !copy->second.read_some();
      if (has_ended) results[copy->first] = copy->second.result().value_or("");
      copy = has_ended ? running.erase(copy) : std::next(copy);
    }
    for (; taken < count && results[taken]; ++taken) {
      if (!take(std::move(*results[taken]))) return;
    }
  }
}

}  // namespace doppio
