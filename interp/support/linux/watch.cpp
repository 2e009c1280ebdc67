// The reserved stack, the timer and Ctrl-C.
#include <malloc.h>
#include <sys/time.h>
#include <ucontext.h>

#include <exception>
#include <utility>

#include "support/os.h"
#include "support/region.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace doppio::os {
namespace {

struct State {
  const Region* stack = nullptr;
  const FunctionRef<void()>* work = nullptr;
  std::exception_ptr failure;
};
State state;
volatile std::sig_atomic_t interrupted = 0;

void on_signal(int signal) {
  if (signal == SIGINT) interrupted = 1;
  alarm = 1;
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

void set_timer(bool running) {
  const timeval period{0, running ? 20'000 : 0};
  const itimerval timer{period, period};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void run_watched(FunctionRef<void()> work) {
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
  const Region stack;
  const ScopedValue<const Region*> current(state.stack, &stack);
  const ScopedValue floor(stack_floor, reinterpret_cast<std::uintptr_t>(stack.begin() + stack.size() / 8));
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

bool take_interrupt() {
  const bool was = interrupted != 0;
  interrupted = 0;
  return was;
}

News look() {
  alarm = 0;
  if (take_interrupt()) return News::Interrupt;
  return stack_position() < stack_floor ? News::StackFull : News::Tick;
}

void trim() {
  constexpr std::ptrdiff_t kStackInUse = 1 << 16;
  if (state.stack) release(state.stack->begin(), reinterpret_cast<const char*>(stack_position()) - kStackInUse);
  malloc_trim(0);
}

}  // namespace doppio::os
