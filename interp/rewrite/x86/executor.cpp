#include "rewrite/helpers.h"
#include "rewrite/native.h"
#include "rewrite/x86/translator.h"

namespace doppio {
namespace {

namespace x86 = asmjit::x86;

// Native frames have no unwind tables. An exception is caught where it would reach one; this word is returned, and
// the gate drops all native frames back to the last entry.
constexpr std::uint64_t kThrown = Machine::kFailed.word();

template <class Work>
std::uint64_t guarded(Machine* machine, const Work& work) noexcept {
  try {
    return work().word();
  } catch (...) {
    machine->pending = std::current_exception();
    return kThrown;
  }
}

std::uint64_t call_helper(Machine* machine, Term* frame, const Instruction* instruction) noexcept {
  return guarded(machine, [&] { return instruction->helper(*machine, frame, *instruction); });
}

std::uint64_t call_poll(Machine* machine, Term* frame, std::size_t live) noexcept {
  return guarded(machine, [&] {
    machine->poll(frame + live);
    return Term();
  });
}

std::uint64_t call_interpreter(Machine* machine, Term* frame, Procedure* procedure) noexcept {
  return machine->try_call(*procedure, frame).word();
}

struct GateLabels {
  asmjit::Label helper;
  asmjit::Label poll;
  asmjit::Label interpreter;
  std::array<asmjit::Label, 3> wrap{};
};

void emit_wrap(x86::Assembler& out, const asmjit::Label& start, int arity) {
  static constexpr Instruction kIllSorted{.opcode = Opcode::Helper, .helper = helpers::assumption_failed};
  const asmjit::Label again = new_label(out);
  const asmjit::Label build = new_label(out);
  const asmjit::Label ill_sorted = new_label(out);
  out.bind(start);
  out.lea(x86::rsi, x86::ptr(start));
  out.bind(again);
  out.pop(x86::rcx);
  out.sub(kFrame, 8 * std::max(arity - 1, 1));
  out.mov(x86::rdx, x86::rcx);
  out.shr(x86::rdx, header::kLayoutShift);
  out.jnz(build);
  out.movzx(x86::edx, x86::word_ptr(x86::rax));
  out.and_(x86::edx, header::kSortMask);
  out.mov(x86::rcx, x86::qword_ptr(x86::rcx, x86::rdx, 3));
  out.test(x86::rcx, x86::rcx);
  out.jz(ill_sorted);
  out.bind(build);
  out.mov(x86::qword_ptr(kHeapTop), x86::rcx);
  for (int i = 0; i + 1 < arity; ++i) {
    out.mov(x86::rcx, x86::qword_ptr(kFrame, 8 * i));
    out.mov(x86::qword_ptr(kHeapTop, 8 + 8 * i), x86::rcx);
  }
  out.mov(x86::qword_ptr(kHeapTop, 8 * arity), x86::rax);
  out.mov(x86::rax, kHeapTop);
  out.add(kHeapTop, 8 + 8 * arity);
  out.pop(x86::rcx);
  out.cmp(x86::rcx, x86::rsi);
  out.je(again);
  out.push(x86::rcx);
  out.ret();
  out.bind(ill_sorted);
  out.mov(x86::rdx, reinterpret_cast<std::uint64_t>(&kIllSorted));
  out.call(kHelperGate);
  out.ud2();
}

// The gate `enter` comes first: (machine, frame, code) to result.
GateLabels emit_gates(x86::Assembler& out, Machine& machine) {
  const X86Conventions home(machine);
  GateLabels labels{new_label(out), new_label(out), new_label(out)};
  const asmjit::Label leave = new_label(out);
  const asmjit::Label unwind = new_label(out);
  const std::array saved{x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};
  const auto load_state = [&] {
    out.mov(kHeapTop, home.heap_top);
    out.mov(kRewrites, home.rewrites);
  };
  const auto store_state = [&] {
    out.mov(home.heap_top, kHeapTop);
    out.mov(home.rewrites, kRewrites);
  };

  for (const x86::Gp& reg : saved) out.push(reg);
  out.mov(kMachine, x86::rdi);
  out.mov(kFrame, x86::rsi);
  out.lea(kHelperGate, x86::ptr(labels.helper));
  out.push(home.native_stack);
  out.mov(home.native_stack, x86::rsp);
  load_state();
  out.call(x86::rdx);
  store_state();
  out.bind(leave);
  out.pop(home.native_stack);
  for (auto reg = saved.rbegin(); reg != saved.rend(); ++reg) out.pop(*reg);
  out.ret();
  out.bind(unwind);
  out.mov(x86::rsp, home.native_stack);
  out.jmp(leave);

  const auto call_out = [&](auto* function) {
    store_state();
    out.mov(x86::rdi, kMachine);
    out.mov(x86::rsi, kFrame);
    out.mov(x86::rbp, x86::rsp);
    out.and_(x86::rsp, -16);
    out.mov(x86::rax, reinterpret_cast<std::uint64_t>(function));
    out.call(x86::rax);
    out.mov(x86::rsp, x86::rbp);
    out.cmp(x86::rax, kThrown);
    out.je(unwind);
    load_state();
    out.ret();
  };
  out.bind(labels.helper);
  call_out(&call_helper);
  out.bind(labels.poll);
  call_out(&call_poll);
  out.bind(labels.interpreter);
  out.mov(x86::rdx, x86::rax);
  call_out(&call_interpreter);
  for (int arity = 0; asmjit::Label & wrap : labels.wrap) emit_wrap(out, wrap = new_label(out), ++arity);
  return labels;
}

}  // namespace

std::unique_ptr<NativeExecutor> NativeExecutor::create(Machine& machine) {
  Assembly assembly;
  const GateLabels labels = emit_gates(assembly.out(), machine);
  std::unique_ptr<NativeExecutor> executor(new NativeExecutor(machine));
  executor->gate_memory_ = assembly.publish(0);
  const char* start = static_cast<const char*>(executor->gate_memory_.get());
  if (!start) return nullptr;
  executor->gates_ = {start, start + assembly.offset_of(labels.helper), start + assembly.offset_of(labels.poll),
                      start + assembly.offset_of(labels.interpreter)};
  for (std::size_t i = 0; i < labels.wrap.size(); ++i)
    executor->gates_.wrap[i] = start + assembly.offset_of(labels.wrap[i]);
  executor->gates_.end_of_wrap = start + assembly.size();
  return executor;
}

void NativeExecutor::compile(Code& code) {
  machine_.program().interpreter_entry = gates_.interpreter;
  for (const Instruction& instruction : code.instructions) {
    if (instruction.procedure && !instruction.procedure->entry) instruction.procedure->entry = gates_.interpreter;
  }
  Assembly assembly;
  translate_to_x86(assembly.out(), machine_, gates_, code);
  // The offset spreads the functions over the sets of the instruction cache.
  constexpr std::size_t kStride = 448;
  constexpr std::size_t kSpread = 3584;
  code.native_memory = assembly.publish(++functions_ * kStride % (kSpread + 64));
  code.native = code.native_memory.get();
}

Term NativeExecutor::run(const Code& code, Term* frame) {
  using Enter = std::uint64_t (*)(Machine*, Term*, const void*);
  return Term::from_word(reinterpret_cast<Enter>(const_cast<void*>(gates_.enter))(&machine_, frame, code.native));
}

}  // namespace doppio
