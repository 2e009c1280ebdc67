// Follows one reduction for the switches that ask for it: the traces, the stepper, the limit on transitions, and
// the profile.
#pragma once

#include "rewrite/profile.h"
#include "shell/session.h"

namespace doppio {

// Thrown through the engine when the user, or the stop pattern, ends a reduction.
struct Abandoned : std::exception {};

class Watcher final : public Observer {
 public:
  Watcher(Session& session, const Module& module, Span command);

  // Makes `options` report to this object.
  void attach(ReduceOptions& options);
  // Prints the profile, if one was asked for.
  void finish();

  void on_rewrite(const Axiom& axiom) override;
  void on_condition(const Axiom& axiom) override;
  void on_step(const TraceStep& step) override;
  [[nodiscard]] bool wants_whole_term() const override;

 private:
  // Whether there is one that is a term of this module.
  [[nodiscard]] bool has_stop_pattern() const;
  bool meets_stop_pattern(const Expr& term);
  void pause(const TraceStep& step);
  // Whether the reduction goes on after this line of the user's.
  bool obey(const std::string& line, const TraceStep& step);

  Session& session_;
  const Module& module_;
  Printer printer_;
  Span command_;
  Profile profile_;
  std::uint64_t steps_ = 0;
  std::uint64_t transitions_ = 0;
  std::uint64_t next_pause_ = 0;  // The number of a step; 0 for none.
  bool may_pause_ = true;
};

}  // namespace doppio
