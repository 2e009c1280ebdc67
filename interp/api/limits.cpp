#include "api/limits.h"

#include "kernel/basis.h"

namespace doppio::api {

std::optional<Reason> within_limits(Engine& engine, FunctionRef<void()> work) {
  try {
    work();
    return std::nullopt;
  } catch (const logic::GiveUp& stop) {
    return stop.limit;
  } catch (const kernel::Refusal& refusal) {
    return reason::Refused{refusal.requirement};
  } catch (const Stopped& stop) {
    if (stop.reason() == StopReason::Interrupt) throw;
    engine.machine().store.clear();
    budget::begin_command();
    return stop.reason();
  }
}

}  // namespace doppio::api
