#include "report/output_file.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

namespace doppio {
namespace {

// Zero, or the `errno` of the first step that failed.
int write_and_close(std::FILE* file, std::string_view text, bool to_disk) {
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0 &&
                       (!to_disk || fsync(fileno(file)) == 0);
  const int failure = written ? 0 : errno;
  return std::fclose(file) != 0 && failure == 0 ? errno : failure;
}

int try_to_replace(const std::string& path, std::string_view text) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    std::FILE* file = std::fopen(path.c_str(), "we");
    return file ? write_and_close(file, text, false) : errno;
  }
  if (exists && access(path.c_str(), W_OK) != 0) return errno;
  std::error_code unresolved;
  const std::string target = exists ? std::filesystem::canonical(path, unresolved).string() : path;
  if (unresolved) return unresolved.value();
  const std::string draft = std::filesystem::path(target).replace_filename(fmt::format(".doppio-{}", getpid()));
  std::FILE* file = std::fopen(draft.c_str(), "wxe");
  if (!file) return errno;
  if (exists) fchmod(fileno(file), old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  int failure = write_and_close(file, text, true);
  if (failure == 0 && std::rename(draft.c_str(), target.c_str()) != 0) failure = errno;
  if (failure != 0) unlink(draft.c_str());
  return failure;
}

}  // namespace

void replace_file(const std::string& path, std::string_view text) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is then an error like any other.
  if (const int failure = try_to_replace(path, text); failure != 0)
    throw std::system_error(failure, std::generic_category(), fmt::format("cannot write `{}`", path));
}

}  // namespace doppio
