#include "rewrite/x86/collections.h"

namespace doppio {

namespace x86 = asmjit::x86;
using asmjit::Label;
using x86::eax;
using x86::Gp;
using x86::rax;
using x86::rcx;
using x86::rdx;

void X86Collections::inspect_collection(const Gp& term, SymbolId symbol, Label slow) {
  out_.test(term.r8(), Term::kSmallTag);
  out_.jnz(slow);
  load_symbol(out_, term);
  out_.cmp(eax, index_of(symbol));
  out_.jne(slow);
}

void X86Collections::test_branch(const Gp& tree) {
  static_assert((index_of(Layout::Branch) & 1) == 1 && (index_of(Layout::Leaf) & 1) == 0);
  out_.test(x86::byte_ptr(tree, 7), 1 << (header::kLayoutShift - 56));
}

// Into rax, not tagged.
void X86Collections::load_length(const Gp& tree) {
  const Label done = new_label(out_);
  const Label leaf = new_label(out_);
  test_branch(tree);
  out_.jz(leaf);
  out_.mov(rax, x86::qword_ptr(tree, 8));
  out_.shr(rax, 8 + Term::kTagBits);
  out_.jmp(done);
  out_.bind(leaf);
  out_.movzx(eax, x86::word_ptr(tree, 6));
  out_.shr(eax, header::kSlotsShift - 48);
  out_.movzx(eax, x86::al);
  out_.dec(eax);
  out_.bind(done);
}

void X86Collections::count(const Instruction& instruction, Label slow) {
  const Gp term = registers_.load(instruction.a);
  inspect_collection(term, instruction.symbol, slow);
  load_length(term);
  out_.lea(rax, x86::ptr(Term::kSmallTag, rax, Term::kTagBits));
  registers_.define(instruction.result, rax);
}

void X86Collections::element(const Instruction& instruction, Label slow) {
  const Gp term = registers_.load(instruction.a);
  inspect_collection(term, instruction.symbol, slow);
  out_.mov(rcx, term);
  out_.mov(rdx, registers_.load(instruction.b));
  out_.shr(rdx, Term::kTagBits);
  const Gp result = registers_.fresh();
  const Label descend = new_label(out_);
  const Label leaf = new_label(out_);
  out_.bind(descend);
  test_branch(rcx);
  out_.jz(leaf);
  out_.mov(result, x86::qword_ptr(rcx, 32));
  out_.mov(rcx, x86::qword_ptr(rcx, 24));
  load_length(rcx);
  out_.cmp(rdx, rax);
  out_.jb(descend);
  out_.sub(rdx, rax);
  out_.mov(rcx, result);
  out_.jmp(descend);
  out_.bind(leaf);
  out_.mov(result, x86::qword_ptr(rcx, rdx, 3, 16));
  registers_.define(instruction.result, result);
}

void X86Collections::find_small(const Instruction& instruction, Label slow) {
  constexpr int kShort = 8;
  const Gp term = registers_.load(instruction.a);
  const Gp key = registers_.load(instruction.b);
  out_.test(key.r8(), Term::kSmallTag);
  out_.jz(slow);
  inspect_collection(term, instruction.symbol, slow);
  test_branch(term);
  out_.jnz(slow);
  load_length(term);
  out_.cmp(eax, kShort);
  out_.ja(slow);
  // Back from the end, over all that is not a smaller integer.
  const Label next = new_label(out_);
  const Label pass = new_label(out_);
  const Label found = new_label(out_);
  out_.bind(next);
  out_.mov(rcx, x86::qword_ptr(term, rax, 3, 8));
  out_.test(x86::cl, Term::kSmallTag);
  out_.jz(pass);
  out_.cmp(rcx, key);
  out_.jl(found);
  out_.bind(pass);
  out_.dec(eax);
  out_.jnz(next);
  out_.bind(found);
  out_.lea(rax, x86::ptr(Term::kSmallTag, rax, Term::kTagBits));
  registers_.define(instruction.result, rax);
}

}  // namespace doppio
