#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/os.h"
#include "support/source.h"

namespace doppio::os {
namespace {

// Gives the status, and leaves `id` zero.
int kill_process(pid_t& id) {
  int status = -1;
  if (id <= 0) return status;
  kill(id, SIGKILL);
  waitpid(std::exchange(id, 0), &status, 0);
  return status;
}

// The channel is closed only by the exit, so whoever sees its end finds the status set.
[[noreturn]] void run_copy(FunctionRef<void(Copy::Send)> work, int channel, Copy::Errors errors) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit nothing{0, 0};
  setrlimit(RLIMIT_CORE, &nothing);
  const int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  if (errors == Copy::Errors::Hidden) dup2(null, STDERR_FILENO);
  std::FILE* stream = fdopen(channel, "w");
  work([&](std::string_view text) {
    if (!stream || std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0)
      _exit(1);
  });
  _exit(0);
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

struct Child {
  ~Child() { kill_process(id); }
  pid_t id = 0;
};

// Zero, or an `errno`.
int spawn(std::vector<std::string>& command, int input, int output, Child& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  const int failure = posix_spawnp(&child.id, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) child.id = 0;
  return failure;
}

}  // namespace

Copy::Copy(FunctionRef<void(Send)> work, Errors errors) {
  std::signal(SIGCHLD, SIG_DFL);  // If the parent ignored it, no child would leave a status.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  id_ = fork();
  if (id_ == 0) run_copy(work, ends[1], errors);
  const int failure = errno;
  close(ends[1]);
  channel_ = ends[0];
  if (id_ > 0) return;
  close(channel_);
  throw std::system_error(failure, std::generic_category(), "cannot start a process");
}

Copy::~Copy() {
  kill_process(id_);
  close(channel_);
}

bool Copy::read_some() {
  std::array<char, 1 << 16> block{};
  const ssize_t count = read(channel_, block.data(), block.size());
  if (count > 0) received.append(block.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

Copy::Ending Copy::end() {
  const int status = kill_process(id_);
  return {status == 0, status > 0 && WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : ""};
}

std::vector<bool> wait_for(const std::vector<int>& channels, std::chrono::milliseconds most) {
  std::vector<pollfd> inputs;
  for (const int channel : channels) inputs.push_back({channel, POLLIN, 0});
  poll(inputs.data(), inputs.size(), static_cast<int>(most.count()));
  std::vector<bool> ready;
  for (const pollfd& input : inputs) ready.push_back(input.revents != 0);
  return ready;
}

Filtered filter(std::vector<std::string> command, std::string_view input, std::chrono::seconds patience,
                FunctionRef<void()> meanwhile) {
  using Fate = Filtered::Fate;
  const File source(std::tmpfile());
  const File sink(std::tmpfile());
  if (!source || !sink || std::fwrite(input.data(), 1, input.size(), source.get()) != input.size() ||
      std::fseek(source.get(), 0, SEEK_SET) != 0)
    return {Fate::NotStarted, std::string("a temporary file could not be written: ") + std::strerror(errno)};
  Child child;
  if (const int failure = spawn(command, fileno(source.get()), fileno(sink.get()), child); failure != 0)
    return {Fate::NotStarted, std::strerror(failure)};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  int status = -1;
  while (waitpid(child.id, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) return {Fate::TooSlow};
    meanwhile();
    usleep(2000);
  }
  child.id = 0;
  std::optional<std::string> text = read_file("/proc/self/fd/" + std::to_string(fileno(sink.get())));
  return status == 0 && text ? Filtered{Fate::Done, std::move(*text)} : Filtered{Fate::Failed};
}

std::optional<std::string> program_path() {
  std::error_code failure;
  std::string path = std::filesystem::read_symlink("/proc/self/exe", failure);
  return failure ? std::nullopt : std::optional(std::move(path));
}

}  // namespace doppio::os
