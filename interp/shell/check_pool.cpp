#include "shell/check_pool.h"

#include <fmt/format.h>

#include <chrono>
#include <list>

#include "report/check_json.h"
#include "support/budget.h"

namespace doppio {
namespace {

using Clock = std::chrono::steady_clock;

std::string checked_as_json(const Score& score) {
  ScoreReport report{score.name};
  try {
    os::run_watched([&] { report = check_score(score); });
  } catch (const std::exception& failure) {
    report.findings.push_back({FindingKind::Limit, {}, fmt::format("the check did not finish: {}", failure.what())});
  }
  return scores_as_json({&report, 1});
}

class Worker {
 public:
  Worker(const Score& score, std::size_t index)
      : index(index),
        copy([&](os::Copy::Send send) { send(checked_as_json(score)); }, os::Copy::Errors::Shown),
        score_(score) {}

  // The child stops itself at the limit; this is for one that is blocked, as on reading a pipe.
  [[nodiscard]] bool is_overdue() const {
    constexpr double kGraceSeconds = 3;
    const double limit = budget::limits().seconds;
    return limit > 0 && seconds() > 1.1 * limit + kGraceSeconds;
  }

  ScoreReport finish() {
    const bool overdue = is_overdue();
    const std::string signal = copy.end().signal;
    std::optional<std::vector<ScoreReport>> reports = scores_from_json(copy.received);
    if (!reports || reports->size() != 1) {
      const std::string cause = overdue ? fmt::format("stopped at the time limit of {} s", budget::limits().seconds)
                                : !signal.empty() ? fmt::format("the check ended on a signal: {}", signal)
                                                  : "the check ended without a result";
      const ScoreReport lost{.name = score_.name, .findings = {{FindingKind::Limit, {}, cause}}};
      reports = scores_from_json(scores_as_json({&lost, 1}));  // So that its name is UTF-8, like the others.
    }
    reports->front().seconds = seconds();
    return std::move(reports->front());
  }

  std::size_t index;
  os::Copy copy;

 private:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  const Score& score_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

void check_scores(std::span<const Score> scores, std::size_t jobs, FunctionRef<void(ScoreReport)> deliver) {
  constexpr std::chrono::milliseconds kWait{200};
  std::vector<std::optional<ScoreReport>> done(scores.size());
  std::list<Worker> workers;
  for (std::size_t started = 0, delivered = 0; delivered < scores.size();) {
    for (; started < scores.size() && workers.size() < jobs; ++started) workers.emplace_back(scores[started], started);
    std::vector<int> channels;
    for (const Worker& worker : workers) channels.push_back(worker.copy.channel());
    auto worker = workers.begin();
    for (const bool is_ready : os::wait_for(channels, kWait)) {
      if (is_ready ? worker->copy.read_some() : !worker->is_overdue()) {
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
