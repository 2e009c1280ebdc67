// All that doppio asks of the system beneath it: memory, stack, timer, processes and libraries.
// `support/linux/` gives these on Linux, and `web/engine/os.cpp` in a browser. Only the two adapters `stoppable.cpp`
// and `kernel/z3_call.h` tell them apart. The command line, which a browser does not have, uses POSIX for its terminal.
#pragma once

#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/containers.h"

namespace doppio::os {

// A browser has no signals, no processes and no shared libraries, and its stacks are short.
#ifdef __EMSCRIPTEN__
constexpr bool kIsBrowser = true;
#else
constexpr bool kIsBrowser = false;
#endif

// Limits

struct SystemLimit {
  std::size_t bytes;
  std::string_view source;  // For a message: "`ulimit -v`".
};

// The tightest limit on address space that is reserved, whether it is touched or not.
std::optional<SystemLimit> address_space_limit();
// Under such a limit, a stack or a heap reserves this share of it, which leaves room for malloc and for libraries.
constexpr std::size_t kRegionsInLimit = 12;
// The machine's memory, or less if a control group says so.
std::size_t memory_available();
// The processors that the process may run on, or fewer if a control group's quota says so.
std::size_t processors_available();

// Memory

// Address space that costs memory only where it has been touched. Null if the system refuses.
char* reserve(std::size_t bytes);
void unreserve(char* begin, std::size_t bytes);
// Gives back the memory of the whole pages among these reserved bytes.
void release(const char* from, const char* to);
std::size_t resident_bytes();
// Gives back what the stack and malloc no longer use.
void trim();
// Pages that `fill` writes, and that are then executable and no longer writable. Null if either refuses.
std::shared_ptr<const char> executable_memory(std::size_t bytes, FunctionRef<bool(char*)> fill);

// Stack, timer and Ctrl-C

// Runs `work` on as deep a stack as the system gives, with the timer running and Ctrl-C caught.
void run_watched(FunctionRef<void()> work);
// The timer ticks fifty times a second.
void set_timer(bool running);
// Whether Ctrl-C was pressed since the last call.
bool take_interrupt();

inline volatile std::sig_atomic_t alarm = 0;                   // Raised by a tick or by Ctrl-C,
inline volatile std::uintptr_t* volatile wake_word = nullptr;  // which also set this word to zero.
inline std::uintptr_t stack_floor = 0;
inline int countdown = 0;  // Without signals: the calls of `is_due` until the clock is read.

[[gnu::always_inline]] inline std::uintptr_t stack_position() {
  if constexpr (kIsBrowser) {
    // WebAssembly cannot see its real stack. So each caller takes room on the one that it can see, as a measure.
    char measure[256];
    return reinterpret_cast<std::uintptr_t>(measure);
  }
  return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
}

// Whether `look` may have news.
[[gnu::always_inline]] inline bool is_due() {
  return (kIsBrowser ? --countdown < 0 : alarm != 0) || stack_position() < stack_floor;
}

// For code that watches `wake_word`, and so needs no more where there are signals.
[[gnu::always_inline]] inline bool is_due_unsignalled() { return kIsBrowser && is_due(); }

// A stack that is as large as the memory limit is `StackFull`, and a shorter one `TooDeep`.
enum class News { None, Tick, Interrupt, StackFull, TooDeep };
News look();

// Where stacks are short, a recursion that is as deep as a term goes on in a new one before this one is full:
//   if (os::wants_new_stack()) return os::on_new_stack([&] { return the_same_call(); });
inline std::uintptr_t new_stack_below = 0;  // Zero if the system has no further stacks to give.
[[gnu::always_inline]] inline bool wants_new_stack() { return kIsBrowser && stack_position() < new_stack_below; }
void run_on_new_stack(FunctionRef<void()> work);

template <class Work>
[[gnu::noinline]] auto on_new_stack(const Work& work) {
  if constexpr (!kIsBrowser) {
    return work();
  } else if constexpr (std::is_void_v<decltype(work())>) {
    run_on_new_stack(work);
  } else {
    std::optional<decltype(work())> result;
    run_on_new_stack([&] { result.emplace(work()); });
    return std::move(*result);
  }
}

// Processes

// A copy of this process that runs `work`, and sends text back. It does not outlive this object.
class Copy {
 public:
  using Send = FunctionRef<void(std::string_view)>;
  enum class Errors { Shown, Hidden };  // What a crash writes to the terminal.

  // Throws `std::system_error`.
  Copy(FunctionRef<void(Send)> work, Errors errors);
  ~Copy();
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;

  [[nodiscard]] int channel() const { return channel_; }
  // Adds to `received`, and waits unless the channel is ready. False at the end.
  bool read_some();

  struct Ending {
    bool is_normal = false;  // `work` returned.
    std::string signal{};    // The name of the one that ended it.
  };
  // Kills the copy if it still runs.
  Ending end();

  std::string received;

 private:
  int id_ = 0;
  int channel_ = -1;
};

constexpr int kStandardInput = 0;
// For each channel, whether it can be read without waiting. A signal ends the wait early; a negative time has no end.
std::vector<bool> wait_for(const std::vector<int>& channels, std::chrono::milliseconds most);

struct Filtered {
  enum class Fate { Done, NotStarted, TooSlow, Failed };
  Fate fate;
  std::string text{};  // What the program wrote, or why it was not started.
};
// Runs a program on the `PATH`, with no shell. `meanwhile` is called every few milliseconds, and may throw.
Filtered filter(std::vector<std::string> command, std::string_view input, std::chrono::seconds patience,
                FunctionRef<void()> meanwhile);

// Nothing if the system does not say.
std::optional<std::string> program_path();

// Z3

// Loads it, if that has not been tried. Nothing if it is there, and otherwise the reason.
const std::optional<std::string>& load_z3();
// What the user can do if it is not.
std::string_view z3_remedy();
// Where it is a shared library: a function of its C interface, or null.
void* z3_address(const char* name);

// Where it has a memory of its own, into which texts and arrays are copied.
struct Z3Argument {
  enum class Kind : std::uint64_t { Number, Text, Array };  // The length of an array is the argument before it.
  Kind kind;
  std::uint64_t word;
};
// Nothing if the call failed.
std::optional<std::uintptr_t> call_z3(const char* name, std::span<const Z3Argument> arguments);

}  // namespace doppio::os
