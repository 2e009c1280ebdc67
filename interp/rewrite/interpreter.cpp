// The portable executor: the part of `Machine` that runs the intermediate form as it is.
// Plain calls stay in its loop, which is quicker than a call of C++ and needs none of a browser's short stack.
#include <cassert>

#include "rewrite/machine.h"
#include "term/collection.h"

namespace doppio {
namespace {

// Null if the result is not a small integer.
Term small_arithmetic(Opcode opcode, std::int64_t x, std::int64_t y) {
  std::int64_t result = 0;
  switch (opcode) {
    case Opcode::Add: result = x + y; break;
    case Opcode::Subtract: result = x - y; break;
    case Opcode::Multiply:
      if (__builtin_mul_overflow(x, y, &result)) return {};
      break;
    default:
      if (y == 0) return {};
      result = opcode == Opcode::Quotient ? x / y : x % y;
  }
  return Term::fits_small(result) ? Term::small(result) : Term();
}

int find_case(const Instruction& instruction, std::int64_t key) {
  const auto found = std::ranges::lower_bound(instruction.cases, key, {}, &SwitchCase::key);
  return found != instruction.cases.end() && found->key == key ? found->target : instruction.target;
}

Term construct(Terms& terms, const Instruction& instruction, const Term* frame) {
  std::uint64_t* cell = terms.heap().allocate(instruction.operands.size() + 1);
  *cell = terms.node_header(instruction.symbol) | index_of(instruction.sort);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) cell[i + 1] = instruction.operands[i].in(frame).word();
  return Term::at(cell);
}

// An operand may be a slot that an earlier one overwrites, so they go by way of the slots above the frame.
void pass_arguments(std::span<const Operand> operands, Term* frame, Term* spare) {
  for (std::size_t i = 0; i < operands.size(); ++i) spare[i] = operands[i].in(frame);
  for (std::size_t i = 0; i < operands.size(); ++i) frame[i] = spare[i];
}

// Runs the rest of `code` natively, from `place` on. Null if it cannot be translated.
[[gnu::noinline]] Term resume(NativeExecutor& native, const Code& code, int place, Term* frame) {
  Code rest;
  rest.instructions = code.instructions;
  rest.instructions[0] = {.opcode = Opcode::Jump, .target = place};  // No loop starts at the very beginning.
  rest.arity = rest.frame_size = code.frame_size;
  native.compile(rest);
  return rest.native ? native.run(rest, frame) : Term();
}

}  // namespace

inline bool Machine::enters_in_place(const Procedure& procedure, Term* frame) {
  Code* const code = procedure.code;
  if (!code || code->native || procedure.memo.mode != MemoState::Mode::Off || code->calls + 1 == calls_to_heat(*code))
    return false;
  ++code->calls;
  safe_point(frame + code->arity);
  return true;
}

Term Machine::interpret(const Code& first, Term* frame, Procedure*& next) {
  struct Unwinder {
    std::vector<Caller>& callers;
    const std::size_t depth = callers.size();
    ~Unwinder() { callers.resize(depth); }
  } const own{callers_};
  Procedure* procedure = next;
  const Code* code = &first;
  const Instruction* start = code->instructions.data();
  constexpr std::size_t kHotJumps = 2000;
  constexpr std::size_t kFewCallers = 1 << 16;
  std::size_t jumps = 0;
  for (const Instruction* following = start;;) {
    const Instruction& instruction = *following++;
    const Term a = instruction.a.in(frame);
    const auto b = [&] { return instruction.b.in(frame); };
    const auto jump_if = [&](bool taken) { following = taken ? start + instruction.target : following; };
    const auto store_or_jump = [&](Term result) {
      if (!result) return jump_if(instruction.target != kNowhere);
      if (instruction.result != kNowhere) frame[instruction.result] = result;
    };
    const auto enter = [&](Procedure* callee) {
      procedure = callee;
      code = callee->code;
      following = start = code->instructions.data();
      jumps = 0;
    };
    // False if the result is for the caller of this function.
    const auto give_back = [&](Term result) {
      if (callers_.size() == own.depth || result == kFailed) return false;
      const Caller caller = callers_.back();
      callers_.pop_back();
      procedure = caller.procedure;
      code = caller.code;
      start = code->instructions.data();
      following = caller.call + 1;
      frame = caller.frame;
      frame[caller.call->result] = result;
      return true;
    };
    switch (instruction.opcode) {
      case Opcode::Move: frame[instruction.result] = a; break;
      case Opcode::Field: frame[instruction.result] = a.arg(static_cast<std::size_t>(instruction.base)); break;
      case Opcode::Construct: frame[instruction.result] = construct(*terms_, instruction, frame); break;
      case Opcode::Peek: store_or_jump(a.is_suspended() ? a.cached_value() : a); break;
      case Opcode::Add:
      case Opcode::Subtract:
      case Opcode::Multiply:
      case Opcode::Quotient:
      case Opcode::Remainder: store_or_jump(small_arithmetic(instruction.opcode, a.integer(), b().integer())); break;
      case Opcode::Jump:
        // One long match is hot too. The frame holds all the state, so native code can go on with it.
        if (++jumps == kHotJumps && start_.rewrite_limit == 0) {
          heat(*procedure);
          if (const Term result = code->native ? resume(*native_, *code, instruction.target, frame) : Term()) {
            if (!give_back(result)) return result;
            break;
          }
        }
        jump_if(true);
        break;
      case Opcode::JumpIfSame: jump_if(a == b()); break;
      case Opcode::JumpUnlessSame: jump_if(a != b()); break;
      case Opcode::JumpUnlessEqual: jump_if(!terms_->equal(a, b())); break;
      case Opcode::JumpIfLess: jump_if(a.integer() < b().integer()); break;
      case Opcode::JumpUnlessLess: jump_if(a.integer() >= b().integer()); break;
      case Opcode::JumpUnlessSmall: jump_if(!a.is_small()); break;
      case Opcode::JumpIfSuspended: jump_if(a.is_suspended()); break;
      case Opcode::JumpUnlessSort:
        assert(instruction.may_be_small || !a.is_small());
        assert(instruction.may_be_suspended || !a.is_suspended());

        jump_if(static_cast<const std::uint8_t*>(instruction.data)[index_of(terms_->sort_of(a))] == 0);
        break;
      case Opcode::SwitchSymbol:
        assert((instruction.may_be_small || !a.is_small()) && !a.is_suspended());

        following = start + find_case(instruction, static_cast<std::int64_t>(a.symbol()));
        break;
      case Opcode::SwitchInteger:
        following = start + find_case(instruction, static_cast<std::int64_t>(a.word()));
        break;
      case Opcode::Fire:
        if (++rewrites >= checkpoint_) reach_checkpoint();
        break;
      case Opcode::Call:
        if (enters_in_place(*instruction.procedure, frame + instruction.base)) {
          if (callers_.size() == callers_.capacity() && callers_.size() > kFewCallers)
            budget::require_room(2 * callers_.size() * sizeof(Caller));
          callers_.push_back({procedure, code, &instruction, frame});
          frame += instruction.base;
          enter(instruction.procedure);
          break;
        }
        [[fallthrough]];
      case Opcode::Force: {
        const Term result = instruction.opcode == Opcode::Call
                                ? try_call(*instruction.procedure, frame + instruction.base)
                                : try_force(a, frame + instruction.base);
        if (result == kFailed) return result;
        frame[instruction.result] = result;
        break;
      }
      case Opcode::TailCall:
        pass_arguments(instruction.operands, frame, frame + code->frame_size);
        if (enters_in_place(*instruction.procedure, frame)) {
          enter(instruction.procedure);
        } else if (callers_.size() == own.depth) {
          next = instruction.procedure;
          return {};
        } else if (const Term result = try_call(*instruction.procedure, frame); !give_back(result)) {
          return result;
        }
        break;
      case Opcode::Return:
        if (!give_back(a)) return a;
        break;
      case Opcode::ConstructRanked:
      case Opcode::Count:
      case Opcode::Element:
      case Opcode::Helper: store_or_jump(instruction.helper(*this, frame, instruction)); break;
    }
  }
}

}  // namespace doppio
