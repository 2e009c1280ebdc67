// The length and the elements of a collection, in x86-64.
#pragma once

#include "rewrite/x86/registers.h"

namespace doppio {

class X86Collections {
 public:
  X86Collections(asmjit::x86::Assembler& out, X86Registers& registers) : out_(out), registers_(registers) {}

  // These go to `slow` unless the operand is a collection of the instruction's symbol.
  void count(const Instruction& instruction, asmjit::Label slow);
  void element(const Instruction& instruction, asmjit::Label slow);
  // `helpers::find_equal`, for a small integer in a short leaf.
  void find_small(const Instruction& instruction, asmjit::Label slow);

 private:
  void inspect_collection(const asmjit::x86::Gp& term, SymbolId symbol, asmjit::Label slow);
  void test_branch(const asmjit::x86::Gp& tree);
  void load_length(const asmjit::x86::Gp& tree);

  asmjit::x86::Assembler& out_;
  X86Registers& registers_;
};

}  // namespace doppio
