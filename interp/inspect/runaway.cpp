#include "inspect/runaway.h"

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::inspect {
namespace {

constexpr std::size_t kMostEvents = 200'000;
constexpr double kMostSeconds = 0.5;

class Recorder final : public Observer {
 public:
  void on_rewrite(const Axiom& axiom) override { record(axiom, true); }
  void on_condition(const Axiom& axiom) override { record(axiom, false); }

  // The first half is taken for the way into the loop.
  [[nodiscard]] std::vector<const Axiom*> repeated() const {
    constexpr std::size_t kLeastUses = 2;
    const std::span<const Event> late = std::span(events_).subspan(events_.size() / 2);
    // A condition that is tried is a cause only if no rewrite is ever finished.
    const bool rewrites = std::ranges::any_of(late, &Event::is_rewrite);
    HashMap<const Axiom*, std::size_t> uses;
    for (const Event& event : late) uses[event.axiom] += static_cast<std::size_t>(event.is_rewrite == rewrites);
    std::vector<const Axiom*> found;
    for (const Event& event : events_) {
      if (std::exchange(uses[event.axiom], 0) >= kLeastUses) found.push_back(event.axiom);
    }
    return found;
  }

  // Those that were tried again and again, whether or not they came to a rewrite.
  [[nodiscard]] std::vector<const Axiom*> tried() const {
    std::vector<const Axiom*> found;
    for (const Event& event : std::span(events_).subspan(events_.size() / 2)) {
      if (!event.is_rewrite) add_unique(found, event.axiom);
    }
    return found;
  }

 private:
  struct Event {
    const Axiom* axiom;
    bool is_rewrite;
  };

  void record(const Axiom& axiom, bool is_rewrite) {
    if (!axiom.from_prelude) events_.push_back({&axiom, is_rewrite});
    if (events_.size() == kMostEvents) throw Stopped(StopReason::Steps);
  }

  std::vector<Event> events_;
};

class ScopedTimeLimit {
 public:
  explicit ScopedTimeLimit(double seconds) {
    budget::set_limits({seconds, saved_.bytes});
    budget::begin_command();
  }
  ~ScopedTimeLimit() {
    budget::set_limits(saved_);
    budget::begin_command();
  }
  ScopedTimeLimit(const ScopedTimeLimit&) = delete;
  ScopedTimeLimit& operator=(const ScopedTimeLimit&) = delete;

 private:
  Limits saved_ = budget::limits();
};

// Whether the left side matches `term`, or a part of it that is evaluated whatever the conditions of `if` give.
bool recurs_in(const Signature& signature, const Expr& lhs, const Expr& term) {
  if (!term.is_application()) return false;
  budget::poll();
  Substitution bindings;
  if (match_shape(signature, lhs, term, bindings) && std::ranges::all_of(bindings, [&](const Binding& binding) {
        return signature.sorts().leq(signature.sort_of(binding.value), signature.sort_of(binding.variable));
      }))
    return true;
  const Builtin builtin = term.op()->builtin();
  if (contains(std::array{Builtin::If, Builtin::AndAlso, Builtin::OrElse, Builtin::Conjunction}, builtin))
    return recurs_in(signature, lhs, term.arg(0));
  return std::ranges::any_of(term.args(), [&](const Expr& arg) { return recurs_in(signature, lhs, arg); });
}

Repeated::Flaw flaw_of(const Signature& signature, const Axiom& axiom) {
  using Flaw = Repeated::Flaw;
  if (axiom.condition) return recurs_in(signature, axiom.lhs, axiom.condition) ? Flaw::ConditionRecurs : Flaw::None;
  if (axiom.is_transition()) return Flaw::None;
  const Exprs& args = axiom.lhs.args();
  if (args.size() == 2 && args[0] != args[1] && axiom.rhs == axiom.lhs.with_args({args[1], args[0]}))
    return Flaw::Permutes;
  return recurs_in(signature, axiom.lhs, axiom.rhs) ? Flaw::RightSideRecurs : Flaw::None;
}

}  // namespace

std::vector<Repeated> find_repeated_axioms(Engine& engine, const Module& module, const Expr& term,
                                           ReduceOptions options) {
  Recorder recorder;
  options.counted = true;
  options.traced = false;
  options.observer = &recorder;
  try {
    const ScopedTimeLimit limit(kMostSeconds);
    engine.reduce(module, term, options);
    return {};
  } catch (const Stopped& stopped) {
    engine.machine().store.clear();
    if (stopped.reason() == StopReason::Interrupt) throw;
  } catch (const std::bad_alloc&) {
    engine.machine().store.clear();
  }
  std::vector<Repeated> found;
  const auto add = [&](const Axiom* axiom, Repeated::Flaw flaw) {
    const auto is_same_text = [&](const Repeated& known) {
      return known.axiom->span.file == axiom->span.file && known.axiom->span.begin == axiom->span.begin;
    };
    if (std::ranges::none_of(found, is_same_text)) found.push_back({axiom, flaw});
  };
  for (const Axiom* axiom : recorder.repeated()) add(axiom, flaw_of(module.signature(), *axiom));
  for (const Axiom* axiom : recorder.tried()) {
    if (const auto flaw = flaw_of(module.signature(), *axiom); flaw != Repeated::Flaw::None) add(axiom, flaw);
  }
  return found;
}

}  // namespace doppio::inspect
