// Reduction of plain terms in a module: the way into the rewriter.
//
// A reduction starts on the faithful program, which is cheap to compile. If it runs long and has met nothing
// ill-sorted or undecided, it starts again on the optimistic program; if that meets such a thing after all, it
// starts again on the faithful one. Rewriting has no effects, so the result is the same.
//
// A speculative program may be busy for ever with an argument that the faithful one would never have come to. So the
// faithful one gets a small share of the time too, on a machine of its own, and takes over if it finds that out.
#pragma once

#include "module/module.h"
#include "rewrite/machine.h"

namespace doppio {

struct ReduceOptions {
  bool transitions = false;  // `exec`
  bool behavioural = false;  // `bred`
  bool counted = false;      // These two need an observer.
  bool traced = false;
  Observer* observer = nullptr;
  std::uint64_t rewrite_limit = 0;  // 0 is none. Passing it throws `Stopped`.
  double symbol_limit = 0;          // A larger result is cut short; 0 is no limit.
};

struct Reduction {
  Expr result;
  SortId sort = SortId::Universal;
  std::uint64_t rewrites = 0;
  std::vector<Doubt> doubts;
  double omitted_size = 0;  // If the result was cut short, the number of symbols in all of it.
};

class Engine {
 public:
  explicit Engine(Settings settings = {}) : machine_(settings) {}

  Reduction reduce(const Module& module, const Expr& term, const ReduceOptions& options = {});
  // Runs `job` on the machine, with the first frame. The job may be started several times.
  void run(const Module& module, const ReduceOptions& options, FunctionRef<void(Machine&, Term*)> job);

  // Visits the ways in which `pattern` matches `subject`, modulo the equational attributes, until `visit` says true.
  // Nothing is evaluated, and the variables of the subject are constants. `visit` must not use the engine.
  void match(const Module& module, const Expr& pattern, const Expr& subject,
             FunctionRef<bool(const Substitution&)> visit);

  Machine& machine() { return machine_; }

 private:
  Program& program_for(const Module& module, ProgramOptions options);
  // `term` is what the job reduces; null if it does something else.
  void run(const Module& module, const ReduceOptions& options, const Expr& term,
           FunctionRef<void(Machine&, Term*)> job);

  Machine machine_;
  std::shared_ptr<const int> identity_ = std::make_shared<int>();  // Compiled code belongs to one engine.
};

}  // namespace doppio
