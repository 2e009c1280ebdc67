// Assembles one procedure: labels, slots in stack order, out-of-line code, and the assumptions that were made.
#pragma once

#include "rewrite/program.h"

namespace doppio {

enum class Label : int {};

// What the compiler knows about a term at run time.
struct Value {
  Operand at;
  SortId sort = SortId::Universal;  // An upper bound.
  bool lazy = false;                // It may be suspended.
};

class CodeBuilder {
 public:
  CodeBuilder(Program& program, std::size_t arity);
  std::unique_ptr<Code> finish();

  Program& program() { return program_; }
  Terms& terms() { return program_.terms(); }
  [[nodiscard]] const Signature& signature() const { return program_.signature(); }
  [[nodiscard]] const SortOrder& sorts() const { return signature().sorts(); }
  [[nodiscard]] bool optimistic() const { return program_.options().optimistic; }
  Arena& arena() { return code_->arena; }
  // The convention of a symbol, on which the code then depends.
  Convention convention(SymbolId symbol);
  // What is known of an argument of a term of this symbol.
  [[nodiscard]] SortId argument_sort(SymbolId symbol, std::size_t position, bool well_sorted) const;
  Value constant(Term term) { return {Operand::constant(term), terms().sort_of(term)}; }

  Label label();
  void place(Label label);
  [[nodiscard]] bool is_used(Label label) const { return used_[index_of(label)]; }
  // What `emit` adds goes after the main path. It must end in a jump.
  void out_of_line(Label start, FunctionRef<void()> emit);

  int reserve();
  [[nodiscard]] int free_slot() const { return free_slot_; }
  void release(int first_free) { free_slot_ = first_free; }

  Instruction& add(Instruction instruction, std::optional<Label> target = std::nullopt);
  std::span<const Operand> keep(std::span<const Operand> operands);
  template <class T>
  const T* keep_payload(T payload) {
    auto kept = std::make_shared<const T>(std::move(payload));
    code_->payloads.push_back(kept);
    return kept.get();
  }

  void move(int slot, Operand from);
  Operand copy(Operand from);
  void jump(Label target) { add({.opcode = Opcode::Jump}, target); }
  void branch(Opcode opcode, Operand a, Operand b, Label target);
  void jump_unless_equal(const Value& a, const Value& b, Label target);
  // Emits nothing if the sort is known to fit.
  void jump_unless_sort(const Value& value, SortId sort, Label target);
  void jump_unless_symbol(const Value& value, SymbolId symbol, Label target);
  void switch_on(Opcode opcode, const Value& value, std::vector<std::pair<std::int64_t, Label>> cases, Label otherwise);
  // Index arithmetic, into a new slot.
  Operand offset(Operand index, std::int64_t amount);
  void force(int slot, Operand from);
  // Runs `helper` with its result in a new slot.
  Operand helper(Instruction instruction, std::optional<Label> if_null = std::nullopt);
  // Runs `helper` for its effect, or for whether its result is null.
  void effect(Instruction instruction, std::optional<Label> if_null = std::nullopt);
  // The arguments are in the slots from `base` on; the result takes the first of them.
  void call(SymbolId symbol, int base);
  void tail_call(SymbolId symbol, Role role, std::span<const Operand> arguments);
  void return_value(Operand value) { add({.opcode = Opcode::Return, .a = value}); }

 private:
  [[nodiscard]] bool may_be_small(SortId sort) const;

  Program& program_;
  std::unique_ptr<Code> code_;
  HashSet<SymbolId> assumed_;
  std::vector<std::vector<Instruction>> streams_;
  std::size_t stream_ = 0;
  std::vector<std::pair<std::size_t, std::size_t>> places_;  // Of each label: its stream and its index there.
  std::vector<bool> used_;
  int free_slot_;
};

}  // namespace doppio
