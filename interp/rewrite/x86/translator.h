// Translates one procedure's code to x86-64.
#pragma once

#include "rewrite/machine.h"
#include "rewrite/x86/assembly.h"

namespace doppio {

// These are preserved by C++, so they hold the machine's state throughout. A result is in rax.
constexpr auto kFrame = asmjit::x86::rbx;
constexpr auto kHeapTop = asmjit::x86::r12;
constexpr auto kMachine = asmjit::x86::r13;
constexpr auto kRewrites = asmjit::x86::r14;
constexpr auto kHelperGate = asmjit::x86::r15;

// Where the machine's fields are.
struct X86Conventions {
  explicit X86Conventions(Machine& machine);
  asmjit::x86::Mem heap_top;
  asmjit::x86::Mem heap_limit;
  asmjit::x86::Mem stack_limit;
  asmjit::x86::Mem rewrites;
  asmjit::x86::Mem native_stack;
};

void translate_to_x86(asmjit::x86::Assembler& out, Machine& machine, const NativeExecutor::Gates& gates, Code& code);

}  // namespace doppio
