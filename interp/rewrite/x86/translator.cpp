#include "rewrite/x86/translator.h"

#include <bit>
#include <functional>
#include <map>

#include "rewrite/helpers.h"
#include "rewrite/x86/arithmetic.h"
#include "rewrite/x86/collections.h"
#include "rewrite/x86/registers.h"

namespace doppio {
namespace {

namespace x86 = asmjit::x86;
using asmjit::Label;
using x86::CondCode;
using x86::eax;
using x86::Gp;
using x86::rax;
using x86::rcx;
using x86::rdx;

std::uint64_t address(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

x86::Mem field_of(Machine& machine, const volatile void* field) {
  return x86::qword_ptr(kMachine,
                        static_cast<std::int32_t>(reinterpret_cast<std::uint64_t>(field) - address(&machine)));
}

class Translator {
 public:
  Translator(x86::Assembler& out, Machine& machine, const NativeExecutor::Gates& gates, Code& code)
      : out_(out),
        terms_(machine.terms()),
        home_(machine),
        gates_(gates),
        code_(code),
        registers_(out),
        places_(code.instructions.size() + 1) {}

  void translate() {
    for (const Instruction& instruction : code_.instructions) {
      if (instruction.target != kNowhere) place_at(instruction.target).is_target = true;
      for (const SwitchCase& entry : instruction.cases) place_at(entry.target).is_target = true;
    }
    prologue();
    for (index_ = 0; index_ < code_.instructions.size(); ++index_) {
      if (places_[index_].is_target) arrive(places_[index_]);
      if (reachable_) emit(code_.instructions[index_]);
    }
    arrive(places_.back());
    out_.ud2();
    while (!deferred_.empty()) {
      for (const std::function<void()>& emit_cold : std::exchange(deferred_, {})) emit_cold();
    }
  }

 private:
  // What the registers hold at a label is what all earlier jumps to it agree on. A later jump has to conform.
  struct Place {
    Label label;
    std::optional<X86Registers::State> state;
    bool is_target = false;
    bool bound = false;
  };

  Place& place_at(int target) { return places_[static_cast<std::size_t>(target)]; }

  void merge_into(Place& place) {
    if (place.label == Label()) place.label = new_label(out_);
    if (!place.state) place.state = registers_.state;
    for (std::size_t i = 0; i < X86Registers::kCount; ++i) {
      if ((*place.state)[i] != registers_.state[i]) (*place.state)[i] = kNowhere;
    }
  }

  void arrive(Place& place) {
    if (!reachable_) registers_.state = place.state.value_or(X86Registers::kEmpty);
    merge_into(place);
    registers_.state = *place.state;
    place.bound = reachable_ = true;
    out_.bind(place.label);
  }

  // Code that runs rarely, after all the rest. It starts with the registers as they are now.
  Label defer(std::function<void()> emit_cold) {
    const Label start = new_label(out_);
    deferred_.emplace_back([this, start, state = registers_.state, emit_cold = std::move(emit_cold)] {
      out_.bind(start);
      registers_.state = state;
      emit_cold();
    });
    return start;
  }

  Label label_for(Place& place) {
    if (!place.bound) merge_into(place);
    return registers_.satisfies(*place.state) ? place.label : defer([this, &place] { jump(place); });
  }

  void jump(Place& place) {
    if (!place.bound) merge_into(place);
    registers_.conform_to(*place.state);
    if (&place != &places_[std::min(index_ + 1, places_.size() - 1)] || place.bound) out_.jmp(place.label);
    reachable_ = false;
  }

  void jump_if(CondCode condition, int target) { out_.j(condition, label_for(place_at(target))); }

  void prologue() {
    for (std::size_t i = 0; i < std::min<std::size_t>(code_.arity, 4); ++i)
      registers_.load(Operand::slot(static_cast<int>(i)));
    const Label poll = defer([this] {
      out_.mov(x86::edx, code_.arity);
      out_.mov(rax, address(gates_.poll));
      out_.call(rax);
      registers_.state = X86Registers::kEmpty;
      jump(body_);
    });
    out_.lea(rax, X86Registers::home(static_cast<int>(code_.arity)));
    out_.cmp(rax, home_.stack_limit);
    out_.jae(poll);
    arrive(loop_);
    out_.cmp(kHeapTop, home_.heap_limit);
    out_.jae(poll);
    arrive(body_);
  }

  void call_helper(const Instruction& instruction) {
    out_.mov(rdx, address(&instruction));
    out_.call(kHelperGate);
    registers_.state = X86Registers::kEmpty;
    if (instruction.target != kNowhere) {
      out_.test(rax, rax);
      jump_if(CondCode::kZero, instruction.target);
    }
    if (instruction.result != kNowhere) registers_.define(instruction.result, rax);
  }

  // `fast` may jump to the label that it is given, to have the instruction's helper do the work instead.
  void with_slow_path(const Instruction& instruction, FunctionRef<void(Label)> fast) {
    Place& done = joins_.emplace_back();
    fast(defer([this, &instruction, &done] {
      call_helper(instruction);
      jump(done);
    }));
    arrive(done);
  }

  void compare(Operand a, Operand b) {
    const Gp left = registers_.load(a);
    if (X86Registers::is_immediate(b)) {
      out_.cmp(left, X86Registers::immediate(b));
    } else {
      out_.cmp(left, registers_.load(b));
    }
  }

  void branch(const Instruction& instruction, CondCode condition) {
    compare(instruction.a, instruction.b);
    jump_if(condition, instruction.target);
  }

  void test_tag(Operand operand, std::uint64_t tag) { out_.test(registers_.load(operand).r8(), tag); }

  void test_sort(const Instruction& instruction) {
    Gp term = registers_.load(instruction.a);
    const Label fits = new_label(out_);
    const Label misfit = label_for(place_at(instruction.target));
    const auto takes = [&](std::int64_t value) { return terms_.has_sort(Term::small(value), instruction.sort); };
    const auto test_pointer = [this, &instruction, misfit](Gp pointer) {
      if (instruction.may_be_suspended) {
        out_.mov(rax, pointer);
        out_.and_(rax, ~Term::kSuspendedTag);
        pointer = rax;
      }
      load_sort(out_, rax, pointer);
      out_.mov(rcx, address(instruction.data));
      out_.cmp(x86::byte_ptr(rcx, rax), 0);
      out_.je(misfit);
    };
    if (instruction.may_be_small) out_.test(term.r8(), Term::kSmallTag);
    if (!instruction.may_be_small || (!takes(-1) && !takes(0) && !takes(1))) {
      if (instruction.may_be_small) out_.jnz(misfit);
      return test_pointer(term);
    }
    out_.jz(defer([this, test_pointer, term, fits] {
      test_pointer(term);
      out_.jmp(fits);
    }));
    if (!takes(-1) || !takes(0) || !takes(1)) out_.cmp(term, Term::small(0).word());
    if (!takes(-1)) out_.j(takes(0) ? CondCode::kL : CondCode::kLE, misfit);
    if (takes(-1) && !takes(0)) out_.je(misfit);
    if (!takes(1)) out_.jg(misfit);
    out_.bind(fits);
  }

  void search_cases(const Gp& key, std::span<const SwitchCase> cases, int otherwise, bool is_last) {
    const auto compare_key = [&](std::int64_t value) {
      if (value == static_cast<std::int32_t>(value)) return out_.cmp(key, value);
      out_.mov(rcx, value);
      return out_.cmp(key, rcx);
    };
    constexpr std::size_t kLinear = 4;
    if (cases.size() > kLinear) {
      const Label upper = new_label(out_);
      const std::size_t half = cases.size() / 2;
      compare_key(cases[half].key);
      out_.jge(upper);
      search_cases(key, cases.first(half), otherwise, false);
      out_.bind(upper);
      return search_cases(key, cases.subspan(half), otherwise, is_last);
    }
    const auto next = std::ranges::find(cases, is_last ? static_cast<int>(index_ + 1) : kNowhere, &SwitchCase::target);
    for (auto entry = cases.begin(); entry != cases.end(); ++entry) {
      if (entry == next) continue;
      compare_key(entry->key);
      jump_if(CondCode::kEqual, entry->target);
    }
    if (next != cases.end()) {
      compare_key(next->key);
      return jump_if(CondCode::kNotEqual, otherwise);
    }
    if (!is_last || otherwise != static_cast<int>(index_ + 1)) out_.jmp(label_for(place_at(otherwise)));
    reachable_ = is_last && otherwise == static_cast<int>(index_ + 1);
    if (!is_last) reachable_ = true;
  }

  void switch_on(const Instruction& instruction) {
    const Gp term = registers_.load(instruction.a);
    if (instruction.opcode == Opcode::SwitchInteger)
      return search_cases(term, instruction.cases, instruction.target, true);
    if (instruction.may_be_small) {
      out_.test(term.r8(), Term::kSmallTag);
      jump_if(CondCode::kNotZero, instruction.target);
    }
    load_symbol(out_, term);
    search_cases(eax, instruction.cases, instruction.target, true);
  }

  // The header is in rax.
  void construct(const Instruction& instruction) {
    out_.mov(x86::qword_ptr(kHeapTop), rax);
    std::int32_t offset = 8;
    for (const Operand operand : instruction.operands)
      registers_.store(x86::qword_ptr(kHeapTop, std::exchange(offset, offset + 8)), operand);
    registers_.define(instruction.result, kHeapTop);
    out_.add(kHeapTop, offset);
  }

  // A table by the sort of the argument at `position`, or of the next that matters. It leads to the table for the
  // argument after that, and in the end to a header; zero where no rank is left.
  std::uint64_t sort_diagram(const Instruction& instruction, std::size_t position, std::uint64_t ranks) {
    const Symbol& symbol = terms_.signature().symbol(instruction.symbol);
    while (position < symbol.arity() && (instruction.base >> position & 1) == 0) ++position;
    if (ranks == 0) return 0;
    if (position == symbol.arity()) {
      return terms_.node_header(instruction.symbol) |
             index_of(symbol.ranks[static_cast<std::size_t>(std::countr_zero(ranks))].result);
    }
    const auto key = std::tuple(instruction.symbol, instruction.base, position, ranks);
    if (const auto known = diagrams_.find(key); known != diagrams_.end()) return known->second;
    const std::size_t sorts = terms_.sorts().size();
    std::uint64_t* table = code_.arena.allocate(sorts);
    for (std::size_t sort = 0; sort < sorts; ++sort) {
      table[sort] = sort_diagram(instruction, position + 1, ranks & symbol.accepting[position * sorts + sort]);
    }
    return diagrams_[key] = address(table);
  }

  void construct_ranked(const Instruction& instruction, Label slow) {
    const Symbol& symbol = terms_.signature().symbol(instruction.symbol);
    out_.mov(rax, sort_diagram(instruction, 0, ~std::uint64_t{0}));
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      if ((instruction.base >> i & 1) == 0) continue;
      const Gp term = registers_.load(instruction.operands[i]);
      const Label found = new_label(out_);
      if (terms_.sorts().same_kind(symbol.top().arguments[i], terms_.sort_of(Term::small(1))) &&
          terms_.sorts().has_role(SortRole::Positive)) {
        const Label pointer = new_label(out_);
        out_.test(term.r8(), Term::kSmallTag);
        out_.jz(pointer);
        out_.cmp(term, Term::small(0).word());
        out_.mov(x86::ecx, index_of(terms_.sort_of(Term::small(1))));
        for (const std::int64_t value : {0, -1}) {
          out_.mov(x86::edx, index_of(terms_.sort_of(Term::small(value))));
          out_.cmov(value == 0 ? CondCode::kEqual : CondCode::kL, x86::ecx, x86::edx);
        }
        out_.jmp(found);
        out_.bind(pointer);
      }
      load_sort(out_, rcx, term);
      out_.bind(found);
      out_.mov(rax, x86::qword_ptr(rax, rcx, 3));
      out_.test(rax, rax);
      out_.jz(slow);
    }
    construct(instruction);
  }

  void peek(const Instruction& instruction) {
    const Label known = new_label(out_);
    out_.mov(rax, registers_.load(instruction.a));
    out_.test(x86::al, Term::kSuspendedTag);
    out_.jz(known);
    out_.mov(rcx, x86::qword_ptr(rax, -2));
    out_.shr(rcx, header::kSlotsShift);
    out_.movzx(x86::ecx, x86::cl);
    out_.mov(rax, x86::qword_ptr(rax, rcx, 3, -2));
    out_.test(rax, rax);
    jump_if(CondCode::kZero, instruction.target);
    out_.bind(known);
    registers_.define(instruction.result, rax);
  }

  void move(const Instruction& instruction) {
    if (instruction.a == Operand::slot(instruction.result)) return;
    if (instruction.a.is_slot() && instruction.a.index() > instruction.result)
      return registers_.define(instruction.result, registers_.load(instruction.a));
    registers_.store(X86Registers::home(instruction.result), instruction.a);
    registers_.forget(instruction.result);
  }

  void jump_unless_equal(const Instruction& instruction) {
    const Gp a = registers_.load(instruction.a);
    const Gp b = registers_.load(instruction.b);
    with_slow_path(instruction, [&](Label slow) {
      const Label same = new_label(out_);
      out_.cmp(a, b);
      out_.je(same);
      out_.mov(eax, a.r32());
      out_.and_(eax, b.r32());
      out_.test(x86::al, Term::kSmallTag);
      out_.jz(slow);
      out_.jmp(label_for(place_at(instruction.target)));
      out_.bind(same);
    });
  }

  // Whether the next two instructions only put a constructor around the result of this call, and return that.
  [[nodiscard]] bool is_wrapped(const Instruction& call) const {
    if (!code_.loops_as || index_ + 2 >= code_.instructions.size() || places_[index_ + 1].is_target ||
        places_[index_ + 2].is_target)
      return false;
    const Instruction& build = code_.instructions[index_ + 1];
    if (build.opcode != Opcode::Construct && build.opcode != Opcode::ConstructRanked) return false;
    const Instruction& last = code_.instructions[index_ + 2];
    const std::size_t arity = build.operands.size();
    const SortId hole = terms_.signature().symbol(build.symbol).top().arguments.back();
    return last.opcode == Opcode::Return && last.a == Operand::slot(build.result) && arity <= gates_.wrap.size() &&
           std::ranges::find(build.operands, Operand::slot(call.result)) == build.operands.end() - 1 &&
           (build.opcode == Opcode::Construct ||
            (build.base == 1 << (arity - 1) && !terms_.sorts().same_kind(hole, terms_.sort_of(Term::small(1)))));
  }

  void wrapped_call(const Instruction& call) {
    const Instruction& build = code_.instructions[index_ + 1];
    SmallVector<Operand, 8> slots(build.operands.begin(), build.operands.end() - 1);
    if (slots.empty()) slots.push_back(Operand::number(0));
    const std::size_t kept = slots.size();
    for (std::size_t i = 0; i < terms_.signature().symbol(call.procedure->symbol).arity(); ++i)
      slots.push_back(Operand::slot(call.base + static_cast<int>(i)));
    move_to_first_slots(as_span(slots));
    out_.mov(rax, build.opcode == Opcode::Construct ? terms_.node_header(build.symbol) | index_of(build.sort)
                                                    : sort_diagram(build, 0, ~std::uint64_t{0}));
    out_.push(rax);
    out_.mov(rax, address(gates_.wrap[build.operands.size() - 1]));
    out_.push(rax);
    out_.add(kFrame, 8 * kept);
    jump_to(call.procedure);
  }

  // A return that no call instruction belongs to would upset the prediction of all that follow.
  void return_value(Operand value) {
    out_.mov(rax, registers_.load(value));
    if (code_.loops_as) {
      out_.mov(rcx, -address(gates_.wrap[0]));
      out_.add(rcx, x86::qword_ptr(x86::rsp));
      out_.cmp(rcx, address(gates_.end_of_wrap) - address(gates_.wrap[0]));
      out_.jb(defer([this] {
        out_.pop(rcx);
        out_.jmp(rcx);
      }));
    }
    out_.ret();
    reachable_ = false;
  }

  void jump_to(const Procedure* procedure) {
    out_.mov(rax, address(procedure));
    out_.jmp(x86::qword_ptr(rax));
    reachable_ = false;
  }

  void call(const Instruction& instruction) {
    if (is_wrapped(instruction)) return wrapped_call(instruction);
    out_.mov(rax, address(instruction.procedure));
    out_.add(kFrame, instruction.base * 8);
    out_.call(x86::qword_ptr(rax));
    out_.sub(kFrame, instruction.base * 8);
    registers_.state = X86Registers::kEmpty;
    registers_.define(instruction.result, rax);
  }

  void move_to_first_slots(std::span<const Operand> operands) {
    SmallVector<std::pair<int, Operand>, 8> moves;
    for (int i = 0; const Operand operand : operands) {
      if (operand != Operand::slot(i)) moves.emplace_back(i, operand);
      ++i;
    }
    if (moves.size() <= X86Registers::kCount) {
      SmallVector<Gp, 8> values;
      for (const auto& entry : moves) values.push_back(registers_.load(entry.second));
      for (const auto& entry : moves) registers_.forget(entry.first);
      for (std::size_t i = 0; i < moves.size(); ++i) {
        out_.mov(X86Registers::home(moves[i].first), values[i]);
        registers_.assume(values[i], moves[i].first);
      }
    } else {
      for (const auto& entry : moves) out_.push(registers_.load(entry.second));
      for (auto entry = moves.rbegin(); entry != moves.rend(); ++entry) out_.pop(X86Registers::home(entry->first));
      registers_.state = X86Registers::kEmpty;
    }
  }

  void tail_call(const Instruction& instruction) {
    move_to_first_slots(instruction.operands);
    if (instruction.procedure == code_.loops_as) return jump(loop_);
    jump_to(instruction.procedure);
  }

  void emit(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::Move: return move(instruction);
      case Opcode::Field: {
        const Gp term = registers_.load(instruction.a);
        const Gp result = registers_.fresh();
        out_.mov(result, x86::qword_ptr(term, 8 + 8 * instruction.base));
        return registers_.define(instruction.result, result);
      }
      case Opcode::Construct:
        out_.mov(rax, terms_.node_header(instruction.symbol) | index_of(instruction.sort));
        return construct(instruction);
      case Opcode::ConstructRanked:
        return with_slow_path(instruction, [&](Label slow) { construct_ranked(instruction, slow); });
      case Opcode::Force:
        return with_slow_path(instruction, [&](Label slow) {
          test_tag(instruction.a, Term::kSuspendedTag);
          out_.jnz(slow);
          move(instruction);
        });
      case Opcode::Peek: return peek(instruction);
      case Opcode::Count:
        return with_slow_path(instruction,
                              [&](Label slow) { X86Collections(out_, registers_).count(instruction, slow); });
      case Opcode::Element:
        return with_slow_path(instruction,
                              [&](Label slow) { X86Collections(out_, registers_).element(instruction, slow); });
      case Opcode::Add:
      case Opcode::Subtract:
      case Opcode::Multiply:
      case Opcode::Quotient:
      case Opcode::Remainder:
        return translate_arithmetic(out_, registers_, instruction,
                                    [&](CondCode failed) { jump_if(failed, instruction.target); });
      case Opcode::Jump: return jump(place_at(instruction.target));
      case Opcode::JumpIfSame: return branch(instruction, CondCode::kEqual);
      case Opcode::JumpUnlessSame: return branch(instruction, CondCode::kNotEqual);
      case Opcode::JumpIfLess: return branch(instruction, CondCode::kL);
      case Opcode::JumpUnlessLess: return branch(instruction, CondCode::kGE);
      case Opcode::JumpUnlessEqual: return jump_unless_equal(instruction);
      case Opcode::JumpUnlessSmall:
        test_tag(instruction.a, Term::kSmallTag);
        return jump_if(CondCode::kZero, instruction.target);
      case Opcode::JumpIfSuspended:
        test_tag(instruction.a, Term::kSuspendedTag);
        return jump_if(CondCode::kNotZero, instruction.target);
      case Opcode::JumpUnlessSort: return test_sort(instruction);
      case Opcode::SwitchSymbol:
      case Opcode::SwitchInteger: return switch_on(instruction);
      case Opcode::Fire: out_.inc(kRewrites); return;
      case Opcode::Call: return call(instruction);
      case Opcode::TailCall: return tail_call(instruction);
      case Opcode::Return: return return_value(instruction.a);
      case Opcode::Helper:
        if (instruction.helper != helpers::find_equal) return call_helper(instruction);
        return with_slow_path(instruction,
                              [&](Label slow) { X86Collections(out_, registers_).find_small(instruction, slow); });
    }
  }

  x86::Assembler& out_;
  Terms& terms_;
  X86Conventions home_;
  const NativeExecutor::Gates& gates_;
  Code& code_;
  X86Registers registers_;
  std::vector<Place> places_;
  std::deque<Place> joins_;
  std::map<std::tuple<SymbolId, int, std::size_t, std::uint64_t>, std::uint64_t> diagrams_;
  Place loop_;
  Place body_;
  std::vector<std::function<void()>> deferred_;
  std::size_t index_ = 0;
  bool reachable_ = true;
};

}  // namespace

X86Conventions::X86Conventions(Machine& machine)
    : heap_top(field_of(machine, &machine.store.heap.top)),
      heap_limit(field_of(machine, &machine.heap_limit)),
      stack_limit(field_of(machine, &machine.stack_limit)),
      rewrites(field_of(machine, &machine.rewrites)),
      native_stack(field_of(machine, &machine.native_stack)) {}

void translate_to_x86(asmjit::x86::Assembler& out, Machine& machine, const NativeExecutor::Gates& gates, Code& code) {
  Translator(out, machine, gates, code).translate();
}

}  // namespace doppio
