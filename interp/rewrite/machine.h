// The state of a running reduction, and the calls that evaluate. Every one of these is a safe point.
//
// A `frame` is the first free slot of the value stack. Slots are never initialised: all that lie below the high-water
// mark hold null or a live term, because each collection clears those that are not in use.
#pragma once

#include "rewrite/boolean_kernel.h"
#include "rewrite/memo.h"
#include "rewrite/native.h"
#include "rewrite/observer.h"
#include "rewrite/program.h"

namespace doppio {

// Each optimisation has a switch, so that tests can compare results with and without it.
struct Settings {
  bool native = true;
  bool optimistic = true;
  bool automatic_memo = true;
  bool chained = true;
  bool eager_tiers = false;  // Go optimistic and native at once, rather than when it would pay.
  bool collect_always = false;
};

// Evaluates the search predicates. A later layer provides it.
class SearchHandler {
 public:
  virtual ~SearchHandler() = default;
  // The arguments are in `args`, unevaluated, and `frame` is above them. Null leaves the term as it is.
  virtual Term search(Machine& machine, SymbolId symbol, Term* args, Term* frame) = 0;
  // A reduction starts, or starts again; all terms are gone.
  virtual void begin_reduction() = 0;
};

// Thrown to have the reduction started again, on the optimistic program or off it.
struct ChangeOfProgram : std::exception {};

class Machine {
 public:
  explicit Machine(Settings settings);
  ~Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  struct Start {
    bool behavioural = false;
    std::uint64_t promotion = 0;  // After this many rewrites, try the optimistic program; 0 for never.
    std::uint64_t rewrite_limit = 0;
    bool restart = false;
    Observer* observer = nullptr;
    // Called with a number of ticks, a small share of those spent so far, at growing intervals.
    std::function<void(std::uint64_t)> rival{};
    // If not 0, the reduction only finds out whether it can be optimistic, and stops after so many ticks.
    std::uint64_t trial_ticks = 0;
  };
  // Forgets all terms, and gives the first frame.
  Term* begin(Program& program, const Start& start);

  Program& program() { return *program_; }
  Terms& terms() { return *terms_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  // The arguments are at `frame`.
  Term call(Procedure& procedure, Term* frame) { return unless_failed(try_call(procedure, frame)); }
  // A symbol applied to arguments that have been evaluated as far as its convention asks.
  Term apply(SymbolId symbol, std::span<const Term> args, Term* frame);
  Term force(Term term, Term* frame) { return unless_failed(try_force(term, frame)); }
  // For a tree of suspensions that nothing else refers to, which need then not be kept while it is evaluated.
  Term consume(Term term, Term* frame) { return unless_failed(try_force(term, frame, true)); }
  // These give `kFailed` in place of an exception, which is then in `pending`. Unwinding costs microseconds for each
  // frame, so a deep recursion would overrun its time limit many times over.
  static constexpr Term kFailed = Term::from_word(Term::kSuspendedTag);
  Term try_call(Procedure& procedure, Term* frame) noexcept;
  Term try_force(Term term, Term* frame, bool unshared = false) noexcept;
  // `expr`, unevaluated, with `values` for `variables`.
  Term suspend(const Expr& expr, std::span<const Expr> variables = {}, std::span<const Term> values = {});
  // An application that is a value if that takes no evaluation, and otherwise a suspension.
  Term suspend(SymbolId symbol, std::span<const Term> args);
  // `live` is the first slot that holds nothing of value.
  void safe_point(Term* live) {
    if (reinterpret_cast<std::uintptr_t>(store.heap.top) >= heap_limit || live >= stack_limit ||
        os::is_due_unsignalled()) [[unlikely]]
      poll(live);
  }
  void poll(Term* live);

  void assumption_failed();
  void check_assumptions() {
    if (store.ill_sorted) assumption_failed();
  }
  // Whether output that is about to be made is new; after a restart, the first of it is not.
  bool is_new_output();

  [[nodiscard]] bool wants_doubts() const;
  void doubt(Doubt::Kind kind, Term term, Term other = {});
  [[nodiscard]] const std::vector<Doubt>& doubts() const { return doubts_; }
  std::vector<Doubt> take_doubts() { return std::exchange(doubts_, {}); }
  // Tells the observer that the innermost redex has been rewritten to `result`.
  void trace(const Axiom* axiom, Substitution bindings, Term result);

  // The context of evaluation, as bits.
  static constexpr std::size_t kBehavioural = 1;
  static constexpr std::size_t kInCondition = 2;
  [[nodiscard]] std::size_t context_for(Behaviour behaviour) const;

  // Native code reads and writes these.
  Store store;
  volatile std::uintptr_t heap_limit = 0;  // Zero asks for a poll.
  Term* stack_limit = nullptr;
  std::uint64_t rewrites = 0;
  void* native_stack = nullptr;
  std::exception_ptr pending;

  std::size_t context = 0;
  std::uint64_t side_effects = 0;  // Searches so far; a call that makes one is not memoised.
  std::uint64_t barred_steps = 0;  // Transitions that were not tried, because a condition was being evaluated.
  // What the code for steps has found: for each, its result and its condition, and its transition.
  Roots step_terms{store.heap};
  std::vector<const Axiom*> step_axioms;
  Roots step_actors{store.heap};  // The value of its one `labelled_variables`, a tuple of several, or null.
  BooleanKernel kernel{*this};
  SearchHandler* search_handler = nullptr;
  Observer* observer = nullptr;

 private:
  Term unless_failed(Term result) { return result == kFailed ? rethrow() : result; }
  [[noreturn]] Term rethrow();
  // These four may throw, or give `kFailed`.
  Term force_suspension(Term suspension, Term* frame, bool unshared);
  Term run(Procedure& procedure, Term* frame);
  Term call_memoised(Procedure& procedure, Term* frame);
  // Gives null, and sets `next`, for a tail call.
  Term interpret(const Code& first, Term* frame, Procedure*& next);
  // Counts a call, if the portable executor can make it without leaving its loop.
  bool enters_in_place(const Procedure& procedure, Term* frame);
  [[nodiscard]] std::size_t calls_to_heat(const Code& code) const {
    // Translating costs about as much as interpreting the code a hundred times.
    return settings_.eager_tiers ? 1 : 100 + code.instructions.size() / 4;
  }
  void prepare(Procedure& procedure);
  void heat(Procedure& procedure);
  void set_memo(Procedure& procedure, MemoState::Mode mode);
  void try_memo(Procedure& procedure);
  void end_trial(Procedure& procedure);
  void reach_checkpoint();
  void grow_stack(Term* live);
  void follow_clock();
  void clear_stack_from(Term* slot);
  void set_stack_limit(Term* limit);

  // Where the portable executor goes on after a call that it has made in place.
  struct Caller {
    Procedure* procedure;
    const Code* code;
    const Instruction* call;
    Term* frame;
  };

  Settings settings_;
  std::vector<Caller> callers_;
  Region stack_;
  Term* cleared_ = nullptr;  // The high-water mark.
  Program* program_ = nullptr;
  Terms* terms_ = nullptr;
  Start start_;
  std::uint64_t checkpoint_ = 0;
  std::size_t largest_frame_ = 0;
  std::uint64_t first_tick_ = 0;
  std::uint64_t next_memo_trial_ = 0;
  std::uint64_t next_rival_ = 0;
  std::uint64_t outputs_ = 0;
  std::uint64_t outputs_made_ = 0;
  std::vector<Doubt> doubts_;
  MemoTable memo_{store.heap};
  Roots redexes_{store.heap};
  std::unique_ptr<NativeExecutor> native_;
  bool native_tried_ = false;
};

}  // namespace doppio
