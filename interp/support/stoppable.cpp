#include "support/stoppable.h"

#include <map>
#include <optional>
#include <system_error>

#include "support/budget.h"

namespace doppio {
namespace {

constexpr std::chrono::milliseconds kWait{100};

// A copy that sends the result of `work`.
struct Errand : os::Copy {
  explicit Errand(FunctionRef<std::string()> work) try : Copy([&](Send send) { send(work()); }, Errors::Hidden) {
  } catch (const std::system_error&) {
    throw Stopped(StopReason::Memory);
  }

  // After the end of the output. Nothing, if the process did not end well.
  std::optional<std::string> result() { return end().is_normal ? std::optional(std::move(received)) : std::nullopt; }
};

}  // namespace

std::string run_stoppable(FunctionRef<std::string()> work) {
  if constexpr (os::kIsBrowser) return work();
  Errand errand(work);
  while (!os::wait_for({errand.channel()}, kWait)[0] || errand.read_some()) budget::poll();
  std::optional<std::string> result = errand.result();
  if (!result) throw Stopped(StopReason::Memory);
  return std::move(*result);
}

void run_side_by_side(std::size_t count, FunctionRef<std::string(std::size_t)> work,
                      FunctionRef<bool(std::string)> take) {
  if constexpr (os::kIsBrowser) {
    for (std::size_t i = 0; i < count && take(work(i));) ++i;
    return;
  }
  const Limits limits = budget::limits();
  // A copy shares its pages with this process, and seldom changes more than all of them.
  const std::size_t room = limits.bytes / std::max<std::size_t>(os::resident_bytes(), 1);
  const std::size_t jobs = std::clamp<std::size_t>(room, 1, limits.jobs > 0 ? limits.jobs : os::processors_available());
  std::map<std::size_t, Errand> running;
  std::vector<std::optional<std::string>> results(count);
  for (std::size_t started = 0, taken = 0; taken < count;) {
    budget::poll();
    for (; started < count && running.size() < jobs; ++started) {
      running.try_emplace(started, [&] {
        budget::on_tick({});
        budget::set_limits({limits.seconds, limits.bytes, 1});
        os::set_timer(true);
        try {
          return work(started);
        } catch (...) {
          return std::string();
        }
      });
    }
    std::vector<int> channels;
    for (const auto& [index, errand] : running) channels.push_back(errand.channel());
    auto errand = running.begin();
    for (const bool is_ready : os::wait_for(channels, kWait)) {
      const bool has_ended = is_ready && !errand->second.read_some();
      if (has_ended) results[errand->first] = errand->second.result().value_or("");
      errand = has_ended ? running.erase(errand) : std::next(errand);
    }
    for (; taken < count && results[taken]; ++taken) {
      if (!take(std::move(*results[taken]))) return;
    }
  }
}

}  // namespace doppio
