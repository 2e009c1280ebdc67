// The one budget that every unbounded loop and every recursion polls: time, memory, stack and interrupt.
// It is process-wide because signals and resident memory are. A timer raises a flag fifty times a second, so a poll
// costs two comparisons, and the clock and the memory are looked at only when the flag is up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string>

#include "support/os.h"

namespace doppio {

enum class StopReason { Interrupt, Time, Memory, Steps };

// Thrown from a poll. It abandons the command at hand.
class Stopped : public std::exception {
 public:
  explicit Stopped(StopReason reason) : reason_(reason) {}
  [[nodiscard]] StopReason reason() const { return reason_; }
  [[nodiscard]] const char* what() const noexcept override;

 private:
  StopReason reason_;
};

struct Limits {
  double seconds = 0;     // For one command; 0 is no limit.
  std::size_t bytes = 0;  // For the whole process; 0 is `default_memory_limit`.
  std::size_t jobs = 0;   // The processes that may work on one command; 0 is one for each processor.
};

namespace budget {

// Half of what the system allows the process, and at most 8 GiB.
std::size_t default_memory_limit();
void set_limits(Limits limits);
Limits limits();

// Restarts the clock of the time limit, and gives back the memory that a long command left behind.
void begin_command();
// Only gives that memory back.
void release_memory();
// Whether the last stop for memory came from the system's short stack.
bool was_too_deep();
// Counts the timer's ticks that polls have seen.
std::uint64_t ticks();
// Called from a poll about once a tick, with the seconds that the command has run; for progress lines.
void on_tick(std::function<void(double)> listener);
// What such a line says of the command, if it is not about rewriting.
inline std::string activity;
// Stops at once if `bytes` more would not fit.
void require_room(std::size_t bytes);

namespace detail {
void attend();
}  // namespace detail

// It has an effect only under `os::run_watched`.
inline void poll() {
  if (os::is_due()) [[unlikely]]
    detail::attend();
}

}  // namespace budget
}  // namespace doppio
