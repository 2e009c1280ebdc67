#include "shell/command_line.h"

#include <fmt/format.h>
#include <getopt.h>
#include <unistd.h>

#include <cstring>

#include "shell/arguments.h"
#include "shell/check.h"
#include "shell/installation.h"
#include "shell/lsp/lsp.h"
#include "shell/repl.h"

namespace doppio {
namespace {

constexpr std::string_view kUsage = R"(Usage: doppio [OPTION]... [FILE]...
       doppio check PATH...
       doppio lsp
Reads CafeOBJ files, and then commands from standard input.
`doppio check` runs proof scores as a test suite; see `doppio check --help`.
`doppio lsp` is a language server for editors.

  -batch             exit after the files
  -l DIRS, +l DIRS   set the library path, or add to it; DIRS is a:b:c
  -p FILE, +p FILE   read FILE first, without announcing its modules
  -q                 do not read ~/.cafeobj
  --allow-shell      let files run `! COMMAND`
  --strict           fail if a verdict is only `conditional`
  --timeout SECONDS  stop any one command after this long
  --memory SIZE      stop a command when doppio uses this much, as in 500M or 4G
  --jobs N           prove up to N hard steps at a time (default: one for each core)
  --no-native        do not translate hot equations to machine code
  --help, --version
)";

struct Invocation {
  std::vector<std::string> preludes;
  std::vector<std::string> files;
  SessionOptions session;
  Limits limits;
  bool batch = false;
  bool reads_start_file = true;
  std::string message;  // To print instead of running.
};

Invocation parse_arguments(int argc, char** argv) {
  enum Flag : int {
    kFile = 1,
    kBatch = 256,
    kQuick,
    kLibrary,
    kPrelude,
    kAllowShell,
    kStrict,
    kTimeout,
    kMemory,
    kJobs,
    kNoNative,
    kHelp,
    kVersion
  };
  static constexpr auto kFlags = std::to_array<option>({
      {"batch", no_argument, nullptr, kBatch},
      {"q", no_argument, nullptr, kQuick},
      {"l", required_argument, nullptr, kLibrary},
      {"p", required_argument, nullptr, kPrelude},
      {"allow-shell", no_argument, nullptr, kAllowShell},
      {"strict", no_argument, nullptr, kStrict},
      {"timeout", required_argument, nullptr, kTimeout},
      {"memory", required_argument, nullptr, kMemory},
      {"jobs", required_argument, nullptr, kJobs},
      {"no-native", no_argument, nullptr, kNoNative},
      {"help", no_argument, nullptr, kHelp},
      {"version", no_argument, nullptr, kVersion},
      {},
  });
  Invocation invocation;
  for (int flag = 0; (flag = getopt_long_only(argc, argv, "-:", kFlags.data(), nullptr)) != -1;) {
    switch (flag) {
      case kFile:
        if (!is_one_of(optarg, {"+l", "+p"})) {
          invocation.files.emplace_back(optarg);
        } else if (optind == argc) {
          throw UsageError{fmt::format("{} needs a value", quote(optarg))};
        } else if (std::string_view(optarg) == "+p") {
          invocation.preludes.emplace_back(argv[optind++]);
        } else {
          std::ranges::copy(split_path_list(argv[optind++]), std::back_inserter(invocation.session.library_path));
        }
        break;
      case kQuick: invocation.reads_start_file = false; break;
      case kLibrary: invocation.session.library_path = split_path_list(optarg); break;
      case kPrelude: invocation.preludes = {optarg}; break;
      case kAllowShell: invocation.session.allow_shell = true; break;
      case kStrict: invocation.session.strict = true; break;
      case kBatch: invocation.batch = true; break;
      case kTimeout: invocation.limits.seconds = parse_seconds(optarg); break;
      case kMemory: invocation.limits.bytes = parse_size(optarg); break;
      case kJobs: invocation.limits.jobs = parse_jobs(optarg); break;
      case kNoNative: invocation.session.engine.native = false; break;
      case kHelp: invocation.message = kUsage; break;
      case kVersion: invocation.message = fmt::format("{}\n", version_line()); break;
      case ':': throw UsageError{fmt::format("{} needs a value", quote(argv[optind - 1]))};
      default: throw UsageError{fmt::format("unknown option {}", quote(argv[optind - 1]))};
    }
  }
  invocation.files.insert(invocation.files.end(), argv + optind, argv + argc);
  return invocation;
}

// The user's own start file is read; one in the working directory may be a stranger's, and is not.
void read_preludes(const Invocation& invocation, Session& session) {
  std::vector<std::string> files = invocation.preludes;
  if (const char* home = std::getenv("HOME"); home && invocation.reads_start_file) {
    const std::string start_file = fmt::format("{}/.cafeobj", home);
    if (access(start_file.c_str(), F_OK) == 0) files.push_back(start_file);
  }
  const ScopedValue silent(session.reading_prelude, true);
  for (const std::string& file : files) session.load(file);
}

ExitStatus run(const Invocation& invocation, Console& console) {
  // Never destroyed: taking a large session apart would only delay the exit.
  static Session* session = nullptr;
  session = new Session(console, invocation.session);
  const bool at_terminal = !invocation.batch && isatty(STDIN_FILENO) != 0;
  try {
    try {
      read_preludes(invocation, *session);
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
    if (argc > 1 && std::string_view(argv[1]) == "lsp") return run_language_server(argc - 1, argv + 1);
    const Invocation invocation = parse_arguments(argc, argv);
    budget::set_limits(invocation.limits);
    console.write(invocation.message);
    if (invocation.message.empty()) os::run_watched([&] { status = run(invocation, console); });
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
