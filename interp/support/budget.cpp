#include "support/budget.h"

#include <chrono>
#include <utility>

namespace doppio {

const char* Stopped::what() const noexcept {
  switch (reason_) {
    case StopReason::Interrupt: return "interrupted";
    case StopReason::Time: return "the time limit was reached";
    case StopReason::Memory: return "the memory limit was reached";
    case StopReason::Steps: return "the step limit was reached";
  }
  return "stopped";
}

namespace budget {
namespace {

using Clock = std::chrono::steady_clock;

struct State {
  Limits limits;
  Clock::time_point command_start = Clock::now();
  std::uint64_t ticks = 0;
  bool grew = false;
  bool was_too_deep = false;
  std::function<void(double)> listener;
};
State state;

}  // namespace

std::size_t default_memory_limit() {
  static const std::size_t limit = std::min(os::memory_available() / 2, std::size_t{8} << 30);
  return limit;
}

void set_limits(Limits limits) { state.limits = limits; }

Limits limits() {
  return {state.limits.seconds, state.limits.bytes != 0 ? state.limits.bytes : default_memory_limit(),
          state.limits.jobs};
}

void begin_command() {
  state.command_start = Clock::now();
  release_memory();
}

void release_memory() {
  if (std::exchange(state.grew, false)) os::trim();
}

bool was_too_deep() { return std::exchange(state.was_too_deep, false); }

std::uint64_t ticks() { return state.ticks; }

void on_tick(std::function<void(double)> listener) { state.listener = std::move(listener); }

void require_room(std::size_t bytes) {
  const std::size_t limit = limits().bytes;
  const std::size_t resident = os::resident_bytes();
  if (resident + bytes > limit / 4) state.grew = true;
  if (resident + bytes > limit) throw Stopped(StopReason::Memory);
}

void detail::attend() {
  const os::News news = os::look();
  if (news == os::News::None) return;
  ++state.ticks;
  if (news == os::News::Interrupt) throw Stopped(StopReason::Interrupt);
  state.was_too_deep = news == os::News::TooDeep;
  if (news == os::News::StackFull || state.was_too_deep) {
    state.grew = true;
    throw Stopped(StopReason::Memory);
  }
  require_room(0);
  const double seconds = std::chrono::duration<double>(Clock::now() - state.command_start).count();
  if (state.limits.seconds > 0 && seconds > state.limits.seconds) throw Stopped(StopReason::Time);
  if (state.listener) state.listener(seconds);
}

}  // namespace budget
}  // namespace doppio
