// `support/os.h` in a browser's worker. What it leaves out is called only by the command line.
#include "support/os.h"

#include <emscripten/emscripten.h>
#include <emscripten/stack.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <map>
#include <utility>

#include "web/engine/host.h"

// clang-format off
EM_JS_DEPS(doppio_os, "$getWasmTableEntry");
EM_JS(bool, has_stack_switching, (), { return "promising" in WebAssembly; });
// A function that may suspend is given a stack of its own. This one never does, so it has ended on return.
EM_JS(void, call_on_new_stack, (unsigned callee), {
  Module.onNewStack ||= WebAssembly.promising(getWasmTableEntry(callee));
  Module.onNewStack().catch((cause) => {});
});
// clang-format on

namespace doppio::os {
namespace {

constexpr std::size_t kAddressSpace = std::size_t{2} << 30;
constexpr std::size_t kMostReserved = kAddressSpace / 4 * 3;
constexpr int kCallsPerClock = 2000;
constexpr double kMillisecondsPerTick = 20;
constexpr unsigned kTicksPerQuestion = 5;  // Asking the page about Stop costs a millisecond.
// By the measure of `stack_position`: what the browser's own stack is sure to hold, and when to leave it for a new one.
constexpr std::uintptr_t kStackDepth = 320 << 10;
constexpr std::uintptr_t kNewStackDepth = 192 << 10;

struct State {
  std::multimap<std::size_t, char*> spare_regions;  // Malloc does not get them back, so its top tells what it uses.
  std::size_t reserved = 0;
  std::size_t malloc_slack = 0;
  double next_tick = 0;
  unsigned ticks = 0;
  const FunctionRef<void()>* work = nullptr;  // For the stack that is about to start.
};
State state;

std::size_t malloc_extent() {
  return reinterpret_cast<std::uintptr_t>(sbrk(0)) - emscripten_stack_get_base() - state.reserved;
}

void run_measured(FunctionRef<void()> work) {
  static const bool can_switch = has_stack_switching();
  const std::uintptr_t here = stack_position();
  const bool has_room = can_switch && here > emscripten_stack_get_end() + 4 * kStackDepth;
  const ScopedValue floor(stack_floor, here - kStackDepth);
  const ScopedValue next(new_stack_below, has_room ? here - kNewStackDepth : 0);
  work();
}

void run_work() { (*state.work)(); }

}  // namespace

std::optional<SystemLimit> address_space_limit() {
  return SystemLimit{host()["regionBytes"].as<unsigned>() * kRegionsInLimit, "the browser"};
}

std::size_t memory_available() { return kAddressSpace; }

std::size_t processors_available() { return 1; }

char* reserve(std::size_t bytes) {
  if (auto spare = state.spare_regions.extract(bytes)) return spare.mapped();
  char* begin = state.reserved + bytes <= kMostReserved ? static_cast<char*>(std::malloc(bytes)) : nullptr;
  if (begin) state.reserved += bytes;
  return begin;
}

void unreserve(char* begin, std::size_t bytes) { state.spare_regions.emplace(bytes, begin); }

// WebAssembly's memory never shrinks.
void release(const char* /*from*/, const char* /*to*/) {}

std::size_t resident_bytes() { return malloc_extent() - std::min(malloc_extent(), state.malloc_slack); }

void trim() { state.malloc_slack = mallinfo().fordblks; }

void run_watched(FunctionRef<void()> work) { has_stack_switching() ? run_on_new_stack(work) : run_measured(work); }

void run_on_new_stack(FunctionRef<void()> work) {
  bool has_ended = false;
  std::exception_ptr failure;
  const auto whole = [&] {
    try {
      run_measured(work);
    } catch (...) {
      failure = std::current_exception();
    }
    has_ended = true;
  };
  const FunctionRef<void()> job(whole);
  state.work = &job;
  call_on_new_stack(static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(&run_work)));
  if (!has_ended) std::abort();  // The browser has cut it short.
  if (failure) std::rethrow_exception(failure);
}

void set_timer(bool /*running*/) {}

bool take_interrupt() { return host().call<bool>("takeInterrupt"); }

News look() {
  if (stack_position() < stack_floor) return News::TooDeep;
  countdown = kCallsPerClock;
  const double now = emscripten_get_now();
  if (now < state.next_tick) return News::None;
  state.next_tick = now + kMillisecondsPerTick;
  return ++state.ticks % kTicksPerQuestion == 0 && take_interrupt() ? News::Interrupt : News::Tick;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): on Linux the words have to be writable.
Filtered filter(std::vector<std::string> /*command*/, std::string_view /*input*/, std::chrono::seconds /*patience*/,
                FunctionRef<void()> /*meanwhile*/) {
  return {Filtered::Fate::NotStarted, "a browser starts no programs"};
}

std::optional<std::string> program_path() { return "/bin/doppio"; }

const std::optional<std::string>& load_z3() {
  static const std::optional<std::string> failure = [] {
    const auto reason = host().call<std::string>("loadZ3");
    return reason.empty() ? std::nullopt : std::optional(reason);
  }();
  return failure;
}

std::string_view z3_remedy() { return "check the connection, and reload the page"; }

std::optional<std::uintptr_t> call_z3(const char* name, std::span<const Z3Argument> arguments) {
  using emscripten::val;
  val values = val::array();
  std::uint64_t length = 0;
  for (const auto [kind, word] : arguments) {
    val value = kind == Z3Argument::Kind::Text    ? val(std::string(reinterpret_cast<const char*>(word)))
                : kind == Z3Argument::Kind::Array ? val::array()
                                                  : val(static_cast<unsigned>(word));
    for (std::uint64_t i = 0; kind == Z3Argument::Kind::Array && i < length; ++i)
      value.call<void>("push", static_cast<unsigned>(reinterpret_cast<const std::uintptr_t*>(word)[i]));
    values.call<void>("push", value);
    length = word;
  }
  const val result = host().call<val>("callZ3", std::string(name), values);
  return result.isNull() ? std::nullopt : std::optional<std::uintptr_t>(result.as<unsigned>());
}

}  // namespace doppio::os
