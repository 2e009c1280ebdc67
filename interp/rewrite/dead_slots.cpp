#include "rewrite/dead_slots.h"

#include "rewrite/helpers.h"

namespace doppio {
namespace {

// Bounds the work for each call. What follows a call in a right side is short.
constexpr std::size_t kMostFollowers = 64;

// Other helpers find slots through their payloads.
bool reads_only_operands(const Instruction& instruction) {
  return instruction.opcode != Opcode::Helper || instruction.helper == helpers::assumption_failed ||
         instruction.helper == helpers::construct || instruction.helper == helpers::join;
}

bool falls_through(Opcode opcode) {
  return opcode != Opcode::Jump && opcode != Opcode::Return && opcode != Opcode::TailCall;
}

// Whether an argument of the call at `index` is the result of the call before it, or a new part. Other calls pass parts
// of what the frame holds anyway, and clearing would only cost time.
bool takes_fresh_argument(std::span<const Instruction> code, std::size_t index) {
  std::size_t before = index;
  while (before > 0 && (code[before - 1].opcode == Opcode::Move || code[before - 1].opcode == Opcode::JumpUnlessSort))
    --before;
  if (before == 0) return false;
  const Instruction& maker = code[before - 1];
  return (maker.opcode == Opcode::Call && maker.base >= code[index].base) || maker.helper == helpers::slice ||
         maker.helper == helpers::without;
}

std::vector<int> dead_at_call(std::span<const Instruction> code, std::size_t index) {
  std::vector<bool> read(static_cast<std::size_t>(code[index].base));
  const auto mark = [&](int slot) {
    if (slot >= 0 && slot < std::ssize(read)) read[static_cast<std::size_t>(slot)] = true;
  };
  const auto mark_operand = [&](Operand operand) { mark(operand.is_slot() ? operand.index() : kNowhere); };
  std::vector<int> followers{static_cast<int>(index) + 1};
  const auto follow = [&](int target) {
    if (target != kNowhere && std::ranges::find(followers, target) == followers.end()) followers.push_back(target);
  };
  for (std::size_t next = 0; next < followers.size(); ++next) {
    const int at = followers[next];
    if (next == kMostFollowers || at >= std::ssize(code)) return {};
    const Instruction& instruction = code[static_cast<std::size_t>(at)];
    if (!reads_only_operands(instruction)) return {};
    mark_operand(instruction.a);
    mark_operand(instruction.b);
    std::ranges::for_each(instruction.operands, mark_operand);
    mark(instruction.result);  // Arithmetic that overflows leaves it as it was.
    if (instruction.opcode == Opcode::Call) {
      for (int slot = instruction.base; slot < std::ssize(read); ++slot) mark(slot);
    }
    follow(instruction.target);
    for (const SwitchCase& entry : instruction.cases) follow(entry.target);
    if (falls_through(instruction.opcode)) follow(at + 1);
  }
  std::vector<int> dead;
  for (std::size_t slot = 0; slot < read.size(); ++slot) {
    if (!read[slot]) dead.push_back(static_cast<int>(slot));
  }
  return dead;
}

}  // namespace

void clear_dead_slots(Code& code) {
  const std::vector<Instruction>& before = code.instructions;
  if (code.call_sites == 0) return;
  std::vector<Instruction> after;
  std::vector<int> moved;
  for (std::size_t index = 0; index < before.size(); ++index) {
    moved.push_back(static_cast<int>(after.size()));
    if (before[index].opcode == Opcode::Call && takes_fresh_argument(before, index)) {
      for (const int slot : dead_at_call(before, index))
        after.push_back({.opcode = Opcode::Move, .result = slot, .a = Operand::number(0)});
    }
    after.push_back(before[index]);
  }
  moved.push_back(static_cast<int>(after.size()));
  for (Instruction& instruction : after) {
    if (instruction.target != kNowhere) instruction.target = moved[static_cast<std::size_t>(instruction.target)];
    for (SwitchCase& entry : instruction.cases) entry.target = moved[static_cast<std::size_t>(entry.target)];
  }
  code.instructions = std::move(after);
}

}  // namespace doppio
