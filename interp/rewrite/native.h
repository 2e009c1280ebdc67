// The native executor: translates hot code to x86-64, instruction by instruction, through asmjit.
// The frame stays the only home of every term, so the collector needs no maps; registers just cache slots.
// Code is written to pages that are not executable, which are then made executable and not writable.
#pragma once

#include "rewrite/code.h"

namespace doppio {

class NativeExecutor {
 public:
  // Null on another processor, or where the system refuses executable memory.
  static std::unique_ptr<NativeExecutor> create(Machine& machine);

  // If that fails, the code stays with the portable executor.
  void compile(Code& code);
  // It may give `Machine::kFailed`.
  Term run(const Code& code, Term* frame);

  // The routines through which native code is entered and left.
  struct Gates {
    const void* enter = nullptr;
    const void* helper = nullptr;       // Calls the helper of the instruction in rdx.
    const void* poll = nullptr;         // With the number of live slots in rdx.
    const void* interpreter = nullptr;  // Calls the procedure in rax.
    // Return addresses that put a constructor of one, two or three arguments around a result, as its last argument.
    // Lists and numerals are built by such calls, too deep for the processor to predict where each returns to; so
    // they all return here, by a jump. The other arguments are the frame, and the header is on the native stack, or
    // else a table of headers by the sort of the result.
    std::array<const void*, 3> wrap{};
    const void* end_of_wrap = nullptr;
  };

 private:
  explicit NativeExecutor(Machine& machine) : machine_(machine) {}

  Machine& machine_;
  Gates gates_;
  std::shared_ptr<const void> gate_memory_;
  std::size_t functions_ = 0;
};

}  // namespace doppio
