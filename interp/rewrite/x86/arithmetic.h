// Arithmetic on small integers, in x86-64.
#pragma once

#include "rewrite/x86/registers.h"

namespace doppio {

// `fail_if` emits a conditional jump to the instruction's target.
void translate_arithmetic(asmjit::x86::Assembler& out, X86Registers& registers, const Instruction& instruction,
                          FunctionRef<void(asmjit::x86::CondCode)> fail_if);

}  // namespace doppio
