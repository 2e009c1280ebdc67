#include "shell/check_pool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <list>
#include <system_error>

#include "report/check_json.h"
#include "support/budget.h"

namespace doppio {
namespace {

using Clock = std::chrono::steady_clock;

[[noreturn]] void run_child(const Score& score, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit nothing{0, 0};
  setrlimit(RLIMIT_CORE, &nothing);
  const int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  ScoreReport report{score.name};
  try {
    budget::run_guarded([&] { report = check_score(score); });
  } catch (const std::exception& failure) {
    report.findings.push_back({FindingKind::Limit, {}, fmt::format("the check did not finish: {}", failure.what())});
  }
  const std::string text = scores_as_json({&report, 1});
  std::FILE* stream = fdopen(output, "w");
  const bool sent =
      stream && std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fclose(stream) == 0;
  _exit(sent ? 0 : 1);
}

class Worker {
 public:
  Worker(const Score& score, std::size_t index) : index(index), score_(score) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    process_ = fork();
    if (process_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (process_ == 0) run_child(score, ends[1]);
    close(ends[1]);
    input = ends[0];
  }
  ~Worker() {
    if (process_ > 0) reap();
    close(input);
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // False at the end of the output.
  bool read_some() {
    std::array<char, 1 << 16> buffer{};
    const ssize_t count = read(input, buffer.data(), buffer.size());
    if (count > 0) output_.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  // The child stops itself at the limit; this is for one that is blocked, as on reading a pipe.
  [[nodiscard]] bool is_overdue() const {
    constexpr double kGraceSeconds = 3;
    const double limit = budget::limits().seconds;
    return limit > 0 && seconds() > 1.1 * limit + kGraceSeconds;
  }

  ScoreReport finish() {
    const bool overdue = is_overdue();
    const int status = reap();
    std::optional<std::vector<ScoreReport>> reports = scores_from_json(output_);
    if (!reports || reports->size() != 1) {
      const std::string cause = overdue ? fmt::format("stopped at the time limit of {} s", budget::limits().seconds)
                                : WIFSIGNALED(status)
                                    ? fmt::format("the check ended on a signal: {}", strsignal(WTERMSIG(status)))
                                    : "the check ended without a result";
      const ScoreReport lost{.name = score_.name, .findings = {{FindingKind::Limit, {}, cause}}};
      reports = scores_from_json(scores_as_json({&lost, 1}));  // So that its name is UTF-8, like the others.
    }
    reports->front().seconds = seconds();
    return std::move(reports->front());
  }

  std::size_t index;
  int input = -1;

 private:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  int reap() {
    int status = 0;
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), &status, 0);
    return status;
  }

  const Score& score_;
  pid_t process_ = 0;
  std::string output_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

void check_scores(std::span<const Score> scores, std::size_t jobs, FunctionRef<void(ScoreReport)> deliver) {
  constexpr int kPollMilliseconds = 200;
  std::signal(SIGCHLD, SIG_DFL);  // If the parent ignored it, no child would leave a status.
  std::vector<std::optional<ScoreReport>> done(scores.size());
  std::list<Worker> workers;
  for (std::size_t started = 0, delivered = 0; delivered < scores.size();) {
    for (; started < scores.size() && workers.size() < jobs; ++started) workers.emplace_back(scores[started], started);
    std::vector<pollfd> inputs;
    for (const Worker& worker : workers) inputs.push_back({worker.input, POLLIN, 0});
    poll(inputs.data(), inputs.size(), kPollMilliseconds);
    auto input = inputs.begin();
    for (auto worker = workers.begin(); worker != workers.end(); ++input) {
      if (input->revents != 0 ? worker->read_some() : !worker->is_overdue()) {
        ++worker;
        continue;
      }
      done[worker->index] = worker->finish();
      worker = workers.erase(worker);
    }
    for (; delivered < scores.size() && done[delivered]; ++delivered) deliver(std::move(*done[delivered]));
  }
}

}  // namespace doppio
