#include <dlfcn.h>

#include <cstdlib>

#include "support/os.h"

namespace doppio::os {
namespace {

void* z3_handle = nullptr;

}  // namespace

// The environment can name the library, which is also how a test goes without it.
const std::optional<std::string>& load_z3() {
  static const std::optional<std::string> failure = []() -> std::optional<std::string> {
    const char* path = std::getenv("DOPPIO_Z3");
    z3_handle = dlopen(path ? path : "libz3.so.4", RTLD_LAZY);
    const std::string reason = z3_handle ? "" : dlerror();
    if (!z3_handle && !path) z3_handle = dlopen("libz3.so", RTLD_LAZY);
    return z3_handle ? std::nullopt : std::optional(reason);
  }();
  return failure;
}

std::string_view z3_remedy() { return "install Z3, or put the path of its library in DOPPIO_Z3"; }

void* z3_address(const char* name) { return dlsym(z3_handle, name); }

}  // namespace doppio::os
