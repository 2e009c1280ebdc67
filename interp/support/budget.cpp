#include "support/budget.h"

#include <malloc.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <utility>

#include "support/region.h"
#include "support/source.h"
#include "support/system_limits.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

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
  std::function<void(double)> listener;
  const Region* stack = nullptr;
  const FunctionRef<void()>* work = nullptr;
  std::exception_ptr failure;
};
State state;
volatile std::sig_atomic_t interrupted = 0;
volatile std::uintptr_t* volatile wake_word = nullptr;

void on_signal(int signal) {
  if (signal == SIGINT) interrupted = 1;
  detail::attention = 1;
  if (wake_word) *wake_word = 0;
}

// The address sanitizer has to be told when the stack changes.
struct StackSwitch {
  const void* bottom = nullptr;
  std::size_t size = 0;
  void leave() const {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(nullptr, bottom, size);
#endif
  }
  static StackSwitch arrive() {
    StackSwitch previous;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(nullptr, &previous.bottom, &previous.size);
#endif
    return previous;
  }
};

void run_work() {
  const StackSwitch caller = StackSwitch::arrive();
  try {
    (*state.work)();
  } catch (...) {
    state.failure = std::current_exception();
  }
  caller.leave();
}

}  // namespace

std::size_t default_memory_limit() {
  static const std::size_t limit = std::min(memory_available() / 2, std::size_t{8} << 30);
  return limit;
}

void set_limits(Limits limits) { state.limits = limits; }

Limits limits() {
  return {state.limits.seconds, state.limits.bytes != 0 ? state.limits.bytes : default_memory_limit(),
          state.limits.jobs};
}

std::size_t resident_bytes() {
  const std::string pages = read_file("/proc/self/statm").value_or("0 0");
  return std::strtoull(&pages[pages.find(' ') + 1], nullptr, 10) * static_cast<std::size_t>(getpagesize());
}

void set_timer(bool running) {
  const timeval period{0, running ? 20'000 : 0};
  const itimerval timer{period, period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void run_guarded(FunctionRef<void()> work) {
  if (state.stack) return work();
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGALRM, &action, nullptr);
  // The parent may have blocked these, or ignored SIGCHLD, which would take away the status of every child.
  sigset_t needed;
  sigemptyset(&needed);
  sigaddset(&needed, SIGINT);
  sigaddset(&needed, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &needed, nullptr);
  std::signal(SIGCHLD, SIG_DFL);

  // The part below the floor is for recursion that cannot poll, such as destructors.
  const Region stack(limits().bytes + (std::size_t{1} << 30));
  const ScopedValue<const Region*> current(state.stack, &stack);
  const ScopedValue<const char*> floor(detail::stack_floor, stack.begin() + stack.size() / 8);
  const ScopedValue<const FunctionRef<void()>*> job(state.work, &work);
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack.begin();
  callee.uc_stack.ss_size = stack.size();
  callee.uc_link = &caller;
  makecontext(&callee, run_work, 0);
  set_timer(true);
  // This is swapcontext, at which the address sanitizer would write a warning on every run.
  volatile bool started = false;
  getcontext(&caller);
  if (!started) {
    started = true;
    StackSwitch{stack.begin(), stack.size()}.leave();
    setcontext(&callee);
  }

  StackSwitch::arrive();
  set_timer(false);
  if (state.failure) std::rethrow_exception(std::exchange(state.failure, nullptr));
}

void begin_command() {
  state.command_start = Clock::now();
  release_memory();
}

void release_memory() {
  if (!std::exchange(state.grew, false)) return;
  constexpr std::ptrdiff_t kStackInUse = 1 << 16;
  if (state.stack) {
    state.stack->release(state.stack->begin(), static_cast<const char*>(__builtin_frame_address(0)) - kStackInUse);
  }
  malloc_trim(0);
}

bool take_interrupt() {
  const bool was = interrupted != 0;
  interrupted = 0;
  return was;
}

std::uint64_t ticks() { return state.ticks; }

void on_tick(std::function<void(double)> listener) { state.listener = std::move(listener); }

void require_room(std::size_t bytes) {
  const std::size_t limit = limits().bytes;
  const std::size_t resident = resident_bytes();
  if (resident + bytes > limit / 4) state.grew = true;
  if (resident + bytes > limit) throw Stopped(StopReason::Memory);
}

void set_wake_word(volatile std::uintptr_t* word) { wake_word = word; }

void detail::attend() {
  attention = 0;
  ++state.ticks;
  if (take_interrupt()) throw Stopped(StopReason::Interrupt);
  if (static_cast<const char*>(__builtin_frame_address(0)) < stack_floor) {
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
