// Keeps recently used slots of the frame in registers. Every result is also written to its slot, so a register can
// be forgotten at any time. Invariant: a register that is said to hold a slot has the slot's present contents.
#pragma once

#include "rewrite/x86/translator.h"

namespace doppio {

inline void load_sort(asmjit::x86::Assembler& out, const asmjit::x86::Gp& to, const asmjit::x86::Gp& term) {
  out.movzx(to.r32(), asmjit::x86::word_ptr(term));
  out.and_(to.r32(), header::kSortMask);
}

// Into eax.
inline void load_symbol(asmjit::x86::Assembler& out, const asmjit::x86::Gp& term) {
  out.mov(asmjit::x86::eax, asmjit::x86::dword_ptr(term));
  out.shr(asmjit::x86::eax, header::kSymbolShift);
}

class X86Registers {
 public:
  static constexpr std::size_t kCount = 6;
  using State = std::array<int, kCount>;  // The slot in each register, or `kNowhere`.
  static constexpr State kEmpty{kNowhere, kNowhere, kNowhere, kNowhere, kNowhere, kNowhere};

  explicit X86Registers(asmjit::x86::Assembler& out) : out_(out) {}

  static asmjit::x86::Mem home(int slot) { return asmjit::x86::qword_ptr(kFrame, slot * 8); }
  static bool is_immediate(Operand operand) {
    const auto word = static_cast<std::int64_t>(operand.term().word());
    return !operand.is_slot() && word == static_cast<std::int32_t>(word);
  }
  static asmjit::Imm immediate(Operand operand) { return static_cast<std::int64_t>(operand.term().word()); }

  // A register with the operand in it, which must not be changed.
  asmjit::x86::Gp load(Operand operand) {
    const std::size_t held = operand.is_slot() ? find(operand.index()) : kCount;
    if (held != kCount) return use(held);
    const std::size_t index = victim();
    state[index] = operand.is_slot() ? operand.index() : kNowhere;
    if (operand.is_slot()) {
      out_.mov(use(index), home(operand.index()));
    } else {
      out_.mov(use(index), immediate(operand));
    }
    return use(index);
  }

  void store(const asmjit::x86::Mem& to, Operand operand) {
    if (is_immediate(operand)) {
      out_.mov(to, immediate(operand));
    } else {
      out_.mov(to, load(operand));
    }
  }

  // A register for a result, which `define` then writes to its slot.
  asmjit::x86::Gp fresh() {
    const std::size_t index = victim();
    state[index] = kNowhere;
    return use(index);
  }

  void define(int slot, const asmjit::x86::Gp& value) {
    out_.mov(home(slot), value);
    forget(slot);
    std::size_t index = index_of_register(value);
    if (index == kCount) {
      index = victim();
      out_.mov(use(index), value);
    }
    state[index] = slot;
  }

  void forget(int slot) { std::ranges::replace(state, slot, kNowhere); }
  void assume(const asmjit::x86::Gp& reg, int slot) { state[index_of_register(reg)] = slot; }

  [[nodiscard]] bool satisfies(const State& wanted) const {
    return std::ranges::equal(state, wanted, [](int have, int want) { return want == kNowhere || have == want; });
  }

  void conform_to(const State& wanted) {
    for (std::size_t i = 0; i < kCount; ++i) {
      if (wanted[i] == kNowhere || state[i] == wanted[i]) continue;
      if (const std::size_t held = find(wanted[i]); held != kCount) {
        out_.mov(kRegisters[i], kRegisters[held]);
      } else {
        out_.mov(kRegisters[i], home(wanted[i]));
      }
      state[i] = wanted[i];
    }
  }

  State state = kEmpty;

 private:
  static constexpr std::array kRegisters{asmjit::x86::rsi, asmjit::x86::rdi, asmjit::x86::r8,
                                         asmjit::x86::r9,  asmjit::x86::r10, asmjit::x86::r11};

  [[nodiscard]] std::size_t find(int slot) const {
    return static_cast<std::size_t>(std::ranges::find(state, slot) - state.begin());
  }
  static std::size_t index_of_register(const asmjit::x86::Gp& reg) {
    return static_cast<std::size_t>(std::ranges::find(kRegisters, reg.id(), &asmjit::x86::Gp::id) - kRegisters.begin());
  }
  [[nodiscard]] std::size_t victim() const {
    return static_cast<std::size_t>(std::ranges::min_element(last_use_) - last_use_.begin());
  }
  asmjit::x86::Gp use(std::size_t index) {
    last_use_[index] = ++clock_;
    return kRegisters[index];
  }

  asmjit::x86::Assembler& out_;
  std::array<std::size_t, kCount> last_use_{};
  std::size_t clock_ = 0;
};

}  // namespace doppio
