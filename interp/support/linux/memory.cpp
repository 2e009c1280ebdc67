#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "support/os.h"
#include "support/source.h"

namespace doppio::os {
namespace {

char* map_pages(std::size_t bytes, int flags) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<char*>(pages);
}

}  // namespace

char* reserve(std::size_t bytes) { return map_pages(bytes, MAP_NORESERVE); }

void unreserve(char* begin, std::size_t bytes) { munmap(begin, bytes); }

void release(const char* from, const char* to) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t first = (reinterpret_cast<std::uintptr_t>(from) + page - 1) / page * page;
  const std::uintptr_t last = reinterpret_cast<std::uintptr_t>(to) / page * page;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
}

std::size_t resident_bytes() {
  const std::string pages = read_file("/proc/self/statm").value_or("0 0");
  return std::strtoull(&pages[pages.find(' ') + 1], nullptr, 10) * static_cast<std::size_t>(getpagesize());
}

std::shared_ptr<const char> executable_memory(std::size_t bytes, FunctionRef<bool(char*)> fill) {
  char* pages = map_pages(bytes, 0);
  if (!pages) return nullptr;
  const std::shared_ptr<const char> memory(pages, [bytes](char* begin) { unreserve(begin, bytes); });
  return fill(pages) && mprotect(pages, bytes, PROT_READ | PROT_EXEC) == 0 ? memory : nullptr;
}

}  // namespace doppio::os
