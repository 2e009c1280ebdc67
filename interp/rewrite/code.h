// The intermediate form that equations are compiled to, and that both executors run.
//
// A procedure works on a frame of term slots on the value stack. Its arguments are the first slots. A call places
// the callee's frame at `base`, so all that the caller still needs must be below it; that is all that the
// collector has to know. Indices and counts in slots are small integers.
#pragma once

#include <memory>

#include "term/axiom.h"
#include "term/heap.h"

namespace doppio {

class Machine;
struct Instruction;
struct Procedure;

// A slot of the frame, or a constant term. A constant is never suspended, so that tag marks a slot.
class Operand {
 public:
  Operand() = default;
  static Operand slot(int index) {
    return Operand(Term::from_word(static_cast<std::uint64_t>(index) << Term::kTagBits | Term::kSuspendedTag));
  }
  static Operand constant(Term term) { return Operand(term); }
  static Operand number(std::size_t value) { return Operand(Term::index(value)); }

  [[nodiscard]] bool is_slot() const { return word_.is_suspended(); }
  [[nodiscard]] int index() const { return static_cast<int>(word_.as_index()); }
  [[nodiscard]] Term term() const { return word_; }
  [[nodiscard]] Term in(const Term* frame) const { return is_slot() ? frame[word_.as_index()] : word_; }
  friend bool operator==(Operand, Operand) = default;

 private:
  explicit Operand(Term word) : word_(word) {}
  Term word_;
};

enum class Opcode : std::uint8_t {
  Move,             // result = a
  Field,            // result = argument `base` of a
  Construct,        // result = symbol(operands), of sort `sort`
  ConstructRanked,  // The same, of the least sort that fits; `base` has a bit for each operand that matters
  Force,            // result = the value of a, which may be suspended
  Peek,             // result = the value of a if it is known already; else jump
  Count,            // result = the number of elements of a, as a collection of `symbol`
  Element,          // result = element b of a, as a collection of `symbol`
  Add,              // On small integers. These five jump if the result is not a small integer, and then
  Subtract,         // leave `result` as it was.
  Multiply,
  Quotient,
  Remainder,
  Jump,
  JumpIfSame,  // The same word.
  JumpUnlessSame,
  JumpUnlessEqual,  // Equal as terms.
  JumpIfLess,       // On small integers.
  JumpUnlessLess,
  JumpUnlessSmall,
  JumpIfSuspended,
  JumpUnlessSort,
  SwitchSymbol,   // To the case for the symbol of a; else jump.
  SwitchInteger,  // To the case for the word a; else jump.
  Fire,           // Counts a rewrite.
  Call,           // result = procedure, on the frame at `base`
  TailCall,       // procedure(operands)
  Return,         // a
  Helper,         // result = helper(); if that is null, jump
};

// The shared implementation of an instruction. If it evaluates, it does so on the frame at `base`.
using Helper = Term (*)(Machine&, Term* frame, const Instruction&);

constexpr int kNowhere = -1;

struct SwitchCase {
  std::int64_t key;
  int target;
};

struct Instruction {
  Opcode opcode = Opcode::Jump;
  bool may_be_small = true;  // What is known of a, to spare tests of its tag.
  bool may_be_suspended = false;
  SortId sort = SortId::Universal;
  SymbolId symbol = SymbolId::Nothing;
  int result = kNowhere;
  int target = kNowhere;
  int base = 0;
  Operand a{};
  Operand b{};
  std::span<const Operand> operands{};
  std::span<SwitchCase> cases{};  // Sorted by key.
  Helper helper = nullptr;
  Procedure* procedure = nullptr;
  const void* data = nullptr;

  template <class T>
  [[nodiscard]] const T& payload() const {
    return *static_cast<const T*>(data);
  }
};

// How a symbol is called. Code that relied on a convention is used again only while the convention is the same.
// The masks have a bit for each of the first 64 arguments; later ones are always evaluated first.
struct Convention {
  std::uint64_t lazy = 0;       // Passed as they are, perhaps suspended.
  std::uint64_t kept = 0;       // Lazy, and still suspended in a normal form.
  std::uint64_t on_demand = 0;  // Kept, until a pattern has to look inside.
  std::uint64_t strict = 0;     // Lazy in the language, but evaluated first because nobody can tell.
  std::uint64_t observed = 0;   // Lazy, and something may look at the unevaluated term.
  bool has_rules = false;
  bool inert = false;    // An application to values is a value, so it is built on the spot.
  bool inlined = false;  // A built-in whose common cases are compiled in line.

  static bool has(std::uint64_t mask, std::size_t position) { return position < 64 && (mask >> position & 1) != 0; }
  friend bool operator==(const Convention&, const Convention&) = default;
};

struct Code {
  std::vector<Instruction> instructions;
  std::size_t arity = 0;
  std::size_t frame_size = 0;
  std::size_t call_sites = 0;
  // The procedure that a tail call can reach by jumping to the start, if it is certain to have this code.
  const Procedure* loops_as = nullptr;
  std::vector<std::pair<SymbolId, Convention>> assumptions;
  Arena arena;
  std::vector<std::shared_ptr<const void>> payloads;

  std::uint32_t calls = 0;
  const void* native = nullptr;
  std::shared_ptr<const void> native_memory;
};

// Whether memoising a procedure pays is found out by trying it.
struct MemoState {
  enum class Mode : std::uint8_t { Off, Trial, Declared };
  Mode mode = Mode::Off;
  double credit = 0;  // What it has saved, less what it has cost, in rewrites.
};

enum class Role : std::uint8_t {
  Main,            // All the equations of a symbol, and what happens when none applies.
  Base,            // The same without those of the layers, which fall through to it.
  OnWhole,         // A user's equations on `and` or `xor`, tried on a written-out formula.
  Steps,           // Every successor by a transition at the top.
  GuardedSteps,    // The same, whatever the conditions reduce to.
  SuspendedSteps,  // Guarded steps from a term that has not been evaluated.
};
constexpr std::size_t kRoles = index_of(Role::SuspendedSteps) + 1;

// What a call goes through, so that its callee can change without the caller's being compiled again.
struct Procedure {
  const void* entry = nullptr;  // Where native code jumps. It must stay the first member.
  Code* code = nullptr;
  SymbolId symbol = SymbolId::Nothing;
  Role role = Role::Main;
  MemoState memo{};
  std::unique_ptr<Code> transient{};              // Code that has equations of the layers.
  std::vector<std::unique_ptr<Code>> variants{};  // Code for the base, under different assumptions.
};

}  // namespace doppio
