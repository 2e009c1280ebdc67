#include "rewrite/machine.h"

#include <cassert>

#include "rewrite/shared_calls.h"
#include "term/convert.h"

namespace doppio {
namespace {

constexpr std::size_t kStackStep = 512;                  // Slots by which the stack grows between polls.
constexpr std::size_t kHelperSlots = 2 * kMaxArity + 8;  // What C++ may put above a frame before the next safe point.
constexpr std::size_t kMostDoubts = 8;
constexpr std::size_t kSymbolsInADoubt = 400;
constexpr std::uint64_t kTicksPerRivalTick = 16;

}  // namespace

Machine::Machine(Settings settings) : settings_(settings) {
  stack_limit = cleared_ = reinterpret_cast<Term*>(stack_.begin());
  store.heap.set_stress(settings.collect_always);
}

Machine::~Machine() { os::wake_word = nullptr; }

void Machine::clear_stack_from(Term* slot) {
  constexpr std::ptrdiff_t kKeptSlots = 1 << 17;
  if (cleared_ - slot > 2 * kKeptSlots)
    os::release(reinterpret_cast<const char*>(slot + kKeptSlots), reinterpret_cast<const char*>(cleared_));
  cleared_ = slot;
  set_stack_limit(slot + kStackStep);
}

void Machine::set_stack_limit(Term* limit) {
  stack_limit = limit;
  Term* high_water = limit + 2 * largest_frame_ + kHelperSlots;
  if (high_water > cleared_) std::fill(std::exchange(cleared_, high_water), high_water, Term());
}

Term* Machine::begin(Program& program, const Start& start) {
  auto* const first = reinterpret_cast<Term*>(stack_.begin());
  program_ = &program;
  terms_ = &program.terms();
  start_ = start;
  observer = start.observer;
  if (search_handler) search_handler->begin_reduction();
  clear_stack_from(first);
  callers_.shrink_to_fit();
  store.clear();
  memo_.clear();
  memo_.work_saved = 0;
  kernel.clear();
  step_axioms.clear();
  doubts_.clear();
  outputs_made_ = start.restart ? std::max(outputs_made_, outputs_) : 0;
  outputs_ = rewrites = 0;
  context = start.behavioural ? kBehavioural : 0;
  checkpoint_ = start.rewrite_limit != 0 ? start.rewrite_limit + 1
                : start.promotion != 0   ? start.promotion
                                         : ~std::uint64_t{0};
  first_tick_ = budget::ticks();
  next_memo_trial_ = 1;
  next_rival_ = kTicksPerRivalTick;
  store.heap.spent_is_value = !program.observes_suspensions();
  heap_limit = 0;
  os::wake_word = &heap_limit;
  return first;
}

void Machine::poll(Term* live) {
  heap_limit = store.heap.soft_end();
  budget::poll();
  check_assumptions();
  if (rewrites >= checkpoint_) reach_checkpoint();
  if (live >= stack_limit) grow_stack(live);
  if (store.heap.is_full()) {
    clear_stack_from(live);
    store.heap.collect({reinterpret_cast<Term*>(stack_.begin()), live});
    heap_limit = store.heap.soft_end();
    budget::poll();  // A signal may have come before the limit was set.
  }
  follow_clock();
}

void Machine::grow_stack(Term* live) {
  assert(live <= cleared_);
  if (reinterpret_cast<char*>(live) > stack_.end() - stack_.size() / 8) throw Stopped(StopReason::Memory);
  // A condition that needs itself recurses without a single rewrite, and must meet a limit on rewrites too.
  constexpr std::size_t kFreeSlots = 1 << 18;
  constexpr std::size_t kSlotsPerRewrite = 16;
  const auto depth = static_cast<std::size_t>(live - reinterpret_cast<Term*>(stack_.begin()));
  if (start_.rewrite_limit != 0 && depth > kFreeSlots && (depth - kFreeSlots) / kSlotsPerRewrite > start_.rewrite_limit)
    throw Stopped(StopReason::Steps);
  set_stack_limit(live + kStackStep);
}

void Machine::follow_clock() {
  const std::uint64_t ticks = budget::ticks() - first_tick_;
  if (start_.trial_ticks != 0 && ticks > start_.trial_ticks) throw Stopped(StopReason::Steps);
  // A long reduction may have come to a phase that repeats itself.
  if (ticks >= next_memo_trial_) {
    next_memo_trial_ = 2 * ticks;
    for (Procedure* procedure : program_->resolved()) try_memo(*procedure);
  }
  if (start_.rival && ticks >= next_rival_) {
    next_rival_ = 4 * ticks;
    start_.rival(ticks / kTicksPerRivalTick);
    heap_limit = 0;
    os::wake_word = &heap_limit;
  }
}

Term Machine::rethrow() { std::rethrow_exception(std::exchange(pending, nullptr)); }

void Machine::reach_checkpoint() {
  if (start_.rewrite_limit != 0) throw Stopped(StopReason::Steps);
  checkpoint_ = ~std::uint64_t{0};
  if (start_.promotion != 0 && !store.ill_sorted) throw ChangeOfProgram();
}

void Machine::assumption_failed() {
  if (program_->options().optimistic || start_.trial_ticks != 0) throw ChangeOfProgram();
  start_.promotion = 0;
}

bool Machine::is_new_output() {
  check_assumptions();
  return outputs_++ >= outputs_made_;
}

bool Machine::wants_doubts() const { return doubts_.size() < kMostDoubts; }

void Machine::doubt(Doubt::Kind kind, Term term, Term other) {
  if (!wants_doubts()) return;
  const auto shown = [&](Term part) { return part ? to_expr(*terms_, part, {kSymbolsInADoubt}).expr : Expr(); };
  add_unique(doubts_, Doubt{kind, shown(term), shown(other)});
}

std::size_t Machine::context_for(Behaviour behaviour) const {
  if (behaviour == Behaviour::Inherit) return context;
  const bool allowed = behaviour == Behaviour::Allow || (behaviour == Behaviour::AsCommand && start_.behavioural);
  return (context & ~kBehavioural) | (allowed ? kBehavioural : 0);
}

void Machine::prepare(Procedure& procedure) {
  program_->resolve(procedure);
  largest_frame_ = std::max(largest_frame_, procedure.code->frame_size);
  set_stack_limit(stack_limit);
  const bool declared = procedure.role == Role::Main && terms_->signature().symbol(procedure.symbol).attributes.memo;
  set_memo(procedure, declared && !program_->options().traced ? MemoState::Mode::Declared : MemoState::Mode::Off);
}

void Machine::set_memo(Procedure& procedure, MemoState::Mode mode) {
  procedure.memo.mode = mode;
  const bool direct = mode == MemoState::Mode::Off && procedure.code->native;
  procedure.entry = direct ? procedure.code->native : program_->interpreter_entry;
}

void Machine::try_memo(Procedure& procedure) {
  const ProgramOptions& options = program_->options();
  const bool may_repeat =
      procedure.code->call_sites >= 2 && procedure.role == Role::Main && !terms_->is_assoc(procedure.symbol);
  if (may_repeat && settings_.automatic_memo && !options.traced && procedure.memo.mode == MemoState::Mode::Off) {
    // A longer reduction can afford a longer trial, and one that recurs deeply needs it to come to its first repeat.
    constexpr double kFirstCredit = 20'000;
    procedure.memo.credit = kFirstCredit + static_cast<double>(rewrites) / 256;
    set_memo(procedure, MemoState::Mode::Trial);
  }
}

void Machine::end_trial(Procedure& procedure) {
  set_memo(procedure, MemoState::Mode::Off);
  // A trial of a procedure that is not called again never ends, and must not keep the entries of this one alive.
  const auto needs_table = [&](const Procedure* other) {
    return other->memo.mode == MemoState::Mode::Declared ||
           (other->memo.mode == MemoState::Mode::Trial && memo_.work_saved > 0);
  };
  if (std::ranges::none_of(program_->resolved(), needs_table)) memo_.clear();
}

void Machine::heat(Procedure& procedure) {
  if (settings_.native && !program_->options().traced) {
    if (!std::exchange(native_tried_, true)) native_ = NativeExecutor::create(*this);
    if (native_ && !procedure.code->native) native_->compile(*procedure.code);
    set_memo(procedure, procedure.memo.mode);
  }
  // The base of a layered symbol is reached only through its main procedure.
  Procedure& main = procedure.role == Role::Base ? program_->procedure(procedure.symbol) : procedure;
  if (main.code) try_memo(main);
}

Term Machine::try_call(Procedure& procedure, Term* frame) noexcept {
  try {
    if (!procedure.code) prepare(procedure);
    if (os::wants_new_stack()) return os::on_new_stack([&] { return try_call(procedure, frame); });
    return procedure.memo.mode == MemoState::Mode::Off ? run(procedure, frame) : call_memoised(procedure, frame);
  } catch (...) {
    pending = std::current_exception();
    return kFailed;
  }
}

Term Machine::try_force(Term term, Term* frame, bool unshared) noexcept {
  try {
    if (os::wants_new_stack()) return os::on_new_stack([&] { return try_force(term, frame, unshared); });
    return term.is_suspended() ? force_suspension(term, frame, unshared) : term;
  } catch (...) {
    pending = std::current_exception();
    return kFailed;
  }
}

Term Machine::run(Procedure& first, Term* frame) {
  for (Procedure* procedure = &first;;) {
    Code& code = *procedure->code;
    if (++code.calls == calls_to_heat(code)) heat(*procedure);
    if (code.native && start_.rewrite_limit == 0) return native_->run(code, frame);
    safe_point(frame + code.arity);
    if (const Term result = interpret(code, frame, procedure)) return result;
    if (!procedure->code) prepare(*procedure);
    if (procedure->memo.mode != MemoState::Mode::Off && procedure != &first) return call_memoised(*procedure, frame);
  }
}

Term Machine::call_memoised(Procedure& procedure, Term* frame) {
  // In rewrites. Credit is capped, so that a procedure that stops paying is soon found out.
  constexpr double kLookupCost = 30;
  constexpr double kNodeCost = 6;
  constexpr double kMostCredit = 1e7;
  const std::size_t arity = procedure.code->arity;
  const std::uint64_t nodes_before = store.nodes_visited;
  MemoState& state = procedure.memo;
  // To hash a part of a written-out sum is to make its diagram, which may cost more than the whole reduction. And a
  // result from the table leaves a suspension unevaluated, which under `exec` a condition may be able to tell.
  const auto is_unfit = [&](Term arg) {
    if (!arg.is_suspended()) return arg.symbol() == SymbolId::Xor;
    return !shares_suspensions(program_->options()) && program_->observes_suspensions();
  };
  if (state.mode == MemoState::Mode::Trial && std::any_of(frame, frame + arity, is_unfit)) {
    end_trial(procedure);
    return run(procedure, frame);
  }
  MemoTable::Key key{};
  std::optional<MemoTable::Entry> known;
  try {
    key = MemoTable::key(*terms_, procedure.symbol, context, {frame, arity});
    known = memo_.find(*terms_, key);
  } catch (const TermDropped&) {
    if (state.mode == MemoState::Mode::Declared) throw;
    end_trial(procedure);
    return run(procedure, frame);
  }
  const double cost_here = kLookupCost + kNodeCost * static_cast<double>(store.nodes_visited - nodes_before);
  state.credit = std::min(state.credit + (known ? known->cost : 0), kMostCredit) - cost_here;
  if (state.mode == MemoState::Mode::Trial && state.credit < 0) end_trial(procedure);
  if (known) {
    memo_.work_saved += known->cost;
    return known->value;
  }
  std::copy_backward(frame, frame + arity, frame + arity + 1);
  frame[0] = key.term;
  const double work_before = static_cast<double>(rewrites) + memo_.work_saved;
  const auto effects = [&] { return side_effects + ((context & kInCondition) != 0 ? barred_steps : 0); };
  const std::uint64_t effects_before = effects();
  const Term value = run(procedure, frame + 1);
  if (value != kFailed && effects() == effects_before && state.mode != MemoState::Mode::Off) {
    const double cost = static_cast<double>(rewrites) + memo_.work_saved - work_before;
    memo_.add(*terms_, {frame[0], key.hash}, {value, cost}, state.mode == MemoState::Mode::Declared);
  }
  return value;
}

Term Machine::apply(SymbolId symbol, std::span<const Term> args, Term* frame) {
  if (program_->convention(symbol).inert) return terms_->node(symbol, args);
  std::ranges::copy(args, frame);
  return call(program_->procedure(symbol), frame);
}

Term Machine::force_suspension(Term suspension, Term* frame, bool unshared) {
  if (const Term known = suspension.cached_value()) return known;
  const SymbolId symbol = suspension.symbol();
  const std::size_t arity = suspension.arity();
  const ProgramOptions& options = program_->options();
  Term* args = frame + 1;
  frame[0] = suspension;
  std::copy_n(suspension.slots(), arity, args);
  const bool spent = (unshared ? !options.traced : !program_->keeps_suspensions()) && store.heap.holds(suspension);
  const bool in_condition = (context & kInCondition) != 0;
  const std::uint64_t barred_before = barred_steps;
  if (spent) {
    std::fill_n(suspension.slots(), arity, Term());
    *suspension.cell() += (index_of(Layout::Spent) - index_of(Layout::Suspension)) << header::kLayoutShift;
  }
  if (options.traced) redexes_.push_back(suspension);
  safe_point(args + arity);
  const Convention convention = program_->convention(symbol);
  // An ill-sorted application is evaluated eagerly.
  const bool eager = convention.lazy != 0 && terms_->sorts().is_error(frame[0].stored_sort()) &&
                     !terms_->signature().symbol(symbol).attributes.strategy;
  for (std::size_t i = 0; i < arity; ++i) {
    if (!args[i].is_suspended() || (Convention::has(convention.lazy, i) && !eager)) continue;
    const ScopedValue inside(context,
                             program_->is_behavioural() ? context_for(program_->behaviour_of(symbol, i)) : context);
    const Term value = try_force(args[i], args + arity, unshared);
    if (value == kFailed) return value;
    args[i] = value;
  }
  if (options.optimistic && terms_->sorts().is_error(terms_->result_sort(symbol, {args, arity}))) assumption_failed();
  const Term value =
      convention.inert ? terms_->node(symbol, {args, arity}) : try_call(program_->procedure(symbol), args);
  if (value == kFailed) return value;
  if (options.optimistic && !terms_->has_sort(value, frame[0].stored_sort())) assumption_failed();
  if (options.traced) {
    const bool computed = !frame[0].cached_value() && terms_->signature().symbol(symbol).builtin() != Builtin::None &&
                          value.symbol() != symbol;
    if (computed) trace(nullptr, {}, value);
    redexes_.truncate(redexes_.size() - 1);
  }
  // What a condition computes is not the value under `exec` if it passed over a transition. A suspension that can do
  // so is spent only if the condition made it.
  if (spent || !in_condition || barred_steps == barred_before) store.heap.cache(frame[0], value);
  return value;
}

void Machine::trace(const Axiom* axiom, Substitution bindings, Term result) {
  if (redexes_.size() == 0) return;
  const bool at_top_level = (context & kInCondition) == 0;
  const auto shown = [&](Term term) { return to_expr(*terms_, term, {.show_progress = true}).expr; };
  const Term redex = redexes_[redexes_.size() - 1];
  const bool whole = observer->wants_whole_term();
  TraceStep step{axiom, std::move(bindings), shown(redex), shown(result), {}, {}};
  if (at_top_level) step.whole_before = whole ? shown(redexes_[0]) : step.before;
  store.heap.cache(redex, result);
  if (at_top_level) step.whole_after = whole ? shown(redexes_[0]) : step.after;
  observer->on_step(step);
}

Term Machine::suspend(SymbolId symbol, std::span<const Term> args) {
  const bool is_value = std::ranges::none_of(args, &Term::is_suspended) && program_->convention(symbol).inert;
  return is_value ? terms_->node(symbol, args) : terms_->suspension(symbol, args);
}

Term Machine::suspend(const Expr& expr, std::span<const Expr> variables, std::span<const Term> values) {
  if (!expr.is_application()) {
    const auto index = static_cast<std::size_t>(std::ranges::find(variables, expr) - variables.begin());
    return index < variables.size() ? values[index] : to_atom(*terms_, expr);
  }
  budget::poll();
  SmallVector<Term, 6> args;
  for (const Expr& arg : expr.args()) args.push_back(suspend(arg, variables, values));
  return suspend(terms_->signature().symbol_of(expr.op()), as_span(args));
}

}  // namespace doppio
