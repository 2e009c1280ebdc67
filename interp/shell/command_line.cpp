#include "shell/command_line.h"

#include <fmt/core.h>
#include <getopt.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include "shell/check.h"
#include "shell/repl.h"

namespace doppio {
namespace {

constexpr std::string_view kUsage = R"(Usage: doppio [OPTION]... [FILE]...
Reads CafeOBJ files, and then commands from standard input.

  -batch             exit after the files
  --timeout SECONDS  stop any one command after this long
  --memory SIZE      stop a command when doppio uses this much, as in 500M or 4G
  --no-native        do not translate hot equations to machine code
  --help, --version
)";

struct Invocation {
  std::vector<std::string> files;
  SessionOptions session;
  Limits limits;
  bool batch = false;
  std::string message;  // To print instead of running.
};

struct UsageError {
  std::string message;
};

double parse_seconds(const char* text) {
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (*end != '\0' || !std::isfinite(seconds) || seconds <= 0)
    throw UsageError{fmt::format("--timeout needs a positive number of seconds, not {}", quote(text))};
  return seconds;
}

std::size_t parse_size(const char* text) {
  constexpr double kSmallest = 16 << 20;
  constexpr double kLargest = 4e12;
  char* end = nullptr;
  const double amount = std::strtod(text, &end);
  const std::size_t unit = std::string_view("KMGT").find(static_cast<char>(std::toupper(*end)));
  const bool has_unit = unit != std::string_view::npos && is_one_of(end + 1, {"", "B", "iB", "b"});
  const double bytes = has_unit ? std::ldexp(amount, 10 * static_cast<int>(unit + 1)) : amount;
  if ((!has_unit && *end != '\0') || !(bytes >= kSmallest && bytes <= kLargest)) {
    throw UsageError{fmt::format("--memory needs a size of at least 16M, such as 500M or 4G, not {}", quote(text))};
  }
  return static_cast<std::size_t>(bytes);
}

Invocation parse_arguments(int argc, char** argv) {
  enum Flag : int { kFile = 1, kBatch = 256, kTimeout, kMemory, kNoNative, kHelp, kVersion };
  static constexpr auto kFlags = std::to_array<option>({
      {"batch", no_argument, nullptr, kBatch},
      {"timeout", required_argument, nullptr, kTimeout},
      {"memory", required_argument, nullptr, kMemory},
      {"no-native", no_argument, nullptr, kNoNative},
      {"help", no_argument, nullptr, kHelp},
      {"version", no_argument, nullptr, kVersion},
      {},
  });
  Invocation invocation;
  for (int flag = 0; (flag = getopt_long_only(argc, argv, "-:", kFlags.data(), nullptr)) != -1;) {
    switch (flag) {
      case kFile: invocation.files.emplace_back(optarg); break;
      case kBatch: invocation.batch = true; break;
      case kTimeout: invocation.limits.seconds = parse_seconds(optarg); break;
      case kMemory: invocation.limits.bytes = parse_size(optarg); break;
      case kNoNative: invocation.session.engine.native = false; break;
      case kHelp: invocation.message = kUsage; break;
      case kVersion: invocation.message = "doppio " DOPPIO_VERSION "\n"; break;
      case ':': throw UsageError{fmt::format("{} needs a value", quote(argv[optind - 1]))};
      default: throw UsageError{fmt::format("unknown option {}", quote(argv[optind - 1]))};
    }
  }
  invocation.files.insert(invocation.files.end(), argv + optind, argv + argc);
  return invocation;
}

ExitStatus run(const Invocation& invocation, Console& console) {
  // Never destroyed: taking a large session apart would only delay the exit.
  static Session* session = nullptr;
  session = new Session(console, invocation.session);
  const bool at_terminal = !invocation.batch && isatty(STDIN_FILENO) != 0;
  try {
    try {
      for (const std::string& file : invocation.files) session->load(file);
    } catch (const Stopped&) {
      if (!at_terminal) throw;
    }
    if (!invocation.batch) run_standard_input(*session);
  } catch (const Stopped&) {
    return ExitStatus::Interrupted;
  } catch (const Quit&) {
  }
  return session->has_failed() && !at_terminal ? ExitStatus::Failure : ExitStatus::Success;
}

}  // namespace

ExitStatus run_command_line(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  StandardConsole console;
  ExitStatus status = ExitStatus::Success;
  try {
    if (argc > 1 && std::string_view(argv[1]) == "check") return run_check(argc - 1, argv + 1);
    const Invocation invocation = parse_arguments(argc, argv);
    budget::set_limits(invocation.limits);
    console.write(invocation.message);
    if (invocation.message.empty()) budget::run_guarded([&] { status = run(invocation, console); });
    console.flush();
  } catch (const UsageError& error) {
    fmt::print(stderr, "doppio: {}\nTry `doppio --help`.\n", error.message);
    return ExitStatus::Usage;
  } catch (const OutputLost& lost) {
    if (lost.cause != EPIPE) fmt::print(stderr, "doppio: cannot write the output: {}\n", std::strerror(lost.cause));
    return ExitStatus::Failure;
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "doppio: there is not enough memory to start\n");
    return ExitStatus::Failure;
  }
  return status;
}

}  // namespace doppio
