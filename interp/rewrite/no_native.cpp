// Stands in for `rewrite/x86/` on other processors and in a browser, where the portable executor does all the work.
#include <cstdlib>

#include "rewrite/native.h"

namespace doppio {

std::unique_ptr<NativeExecutor> NativeExecutor::create(Machine& /*machine*/) { return nullptr; }

// There is no object to call these on.
void NativeExecutor::compile(Code& /*code*/) { std::abort(); }
Term NativeExecutor::run(const Code& /*code*/, Term* /*frame*/) { std::abort(); }

}  // namespace doppio
