#include "rewrite/x86/arithmetic.h"

#include <bit>

namespace doppio {
namespace {

namespace x86 = asmjit::x86;
using x86::CondCode;
using x86::Gp;
using x86::rax;
using x86::rcx;
using x86::rdx;

class Arithmetic {
 public:
  Arithmetic(x86::Assembler& out, X86Registers& registers, FunctionRef<void(CondCode)> fail_if)
      : out_(out), registers_(registers), fail_if_(fail_if) {}

  void check_overflow(const Instruction& instruction) {
    if (instruction.target != kNowhere) fail_if_(CondCode::kOverflow);
  }

  // A small integer n is the word 4n + 1.
  void add_or_multiply(const Instruction& instruction) {
    const Gp x = registers_.load(instruction.a);
    const bool immediate = X86Registers::is_immediate(instruction.b);
    const std::int64_t constant = instruction.b.term().integer();
    const Gp y = immediate ? x : registers_.load(instruction.b);
    const Gp result = registers_.fresh();
    if (immediate && instruction.opcode != Opcode::Multiply) {
      out_.mov(result, x);
      instruction.opcode == Opcode::Add ? out_.add(result, 4 * constant) : out_.sub(result, 4 * constant);
      check_overflow(instruction);
    } else if (instruction.opcode == Opcode::Add) {
      out_.lea(result, x86::ptr(x, -1));
      out_.add(result, y);
      check_overflow(instruction);
    } else {
      if (instruction.opcode == Opcode::Subtract) {
        out_.mov(result, x);
        out_.sub(result, y);
      } else if (immediate) {
        out_.lea(result, x86::ptr(x, -1));
        out_.imul(result, result, constant);
      } else {
        out_.lea(result, x86::ptr(x, -1));
        out_.mov(rax, y);
        out_.sar(rax, Term::kTagBits);
        out_.imul(result, rax);
      }
      check_overflow(instruction);
      out_.inc(result);
    }
    registers_.define(instruction.result, result);
  }

  // Division by a constant is a multiplication (Granlund and Montgomery, 1994).
  void divide_by_constant(const Instruction& instruction, std::int64_t divisor) {
    __extension__ using Wide = unsigned __int128;
    const int bits = std::bit_width(static_cast<std::uint64_t>(divisor - 1));
    const auto magic = static_cast<std::uint64_t>((Wide{1} << (61 + bits)) / static_cast<Wide>(divisor)) + 1;
    const Gp x = registers_.load(instruction.a);
    out_.lea(rcx, x86::ptr(x, -1));
    out_.mov(rax, magic);
    out_.imul(rdx, rax, rcx);
    out_.sar(rdx, bits - 1);
    out_.shr(rcx, 63);
    out_.add(rdx, rcx);
    if (instruction.opcode == Opcode::Quotient) {
      out_.lea(rax, x86::ptr(Term::kSmallTag, rdx, Term::kTagBits));
    } else {
      out_.mov(rax, -4 * divisor);
      out_.imul(rax, rdx);
      out_.add(rax, x);
    }
    registers_.define(instruction.result, rax);
  }

  void divide(const Instruction& instruction) {
    if (!instruction.b.is_slot() && instruction.b.term().is_small() && instruction.b.term().integer() >= 2) {
      return divide_by_constant(instruction, instruction.b.term().integer());
    }
    out_.mov(rax, registers_.load(instruction.a));
    out_.mov(rcx, registers_.load(instruction.b));
    out_.sar(rax, Term::kTagBits);
    out_.sar(rcx, Term::kTagBits);
    fail_if_(CondCode::kZero);
    out_.cqo(rdx, rax);
    out_.idiv(rdx, rax, rcx);
    out_.imul(rax, instruction.opcode == Opcode::Quotient ? rax : rdx, 4);
    check_overflow(instruction);
    out_.inc(rax);
    registers_.define(instruction.result, rax);
  }

 private:
  x86::Assembler& out_;
  X86Registers& registers_;
  FunctionRef<void(CondCode)> fail_if_;
};

}  // namespace

void translate_arithmetic(x86::Assembler& out, X86Registers& registers, const Instruction& instruction,
                          FunctionRef<void(CondCode)> fail_if) {
  Arithmetic arithmetic(out, registers, fail_if);
  if (instruction.opcode == Opcode::Quotient || instruction.opcode == Opcode::Remainder)
    return arithmetic.divide(instruction);
  arithmetic.add_or_multiply(instruction);
}

}  // namespace doppio
