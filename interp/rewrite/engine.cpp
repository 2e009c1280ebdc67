#include "rewrite/engine.h"

#include <cassert>

#include "rewrite/matcher.h"
#include "rewrite/strictness.h"
#include "term/convert.h"

namespace doppio {
namespace {

struct Compiled : Theory::Attachment {
  Compiled(std::shared_ptr<const int> engine, Store& store, const Theory& theory)
      : engine(std::move(engine)), terms(store, theory.signature()), version(theory.version()) {}

  struct Entry {
    std::unique_ptr<Program> program;
    std::uint64_t version;
  };
  std::shared_ptr<const int> engine;
  Terms terms;
  std::uint64_t version;
  std::vector<Entry> programs;
};

// In the term of a command, CafeOBJ gives an application with no least declaration the error sort, and applies no
// equation to it. One that arises later keeps a declaration above all the candidates.
Term suspend_command(Machine& machine, const Expr& expr) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return suspend_command(machine, expr); });
  if (!expr.is_application()) return machine.suspend(expr);
  budget::poll();
  Terms& terms = machine.terms();
  SmallVector<Term> args;
  SmallVector<SortId> sorts;
  for (const Expr& arg : expr.args()) sorts.push_back(terms.sort_of(args.emplace_back(suspend_command(machine, arg))));
  const SymbolId symbol = terms.signature().symbol_of(expr);
  if (!terms.signature().is_irregular(symbol, as_span(sorts)) || std::ranges::any_of(args, &Term::is_suspended)) {
    return machine.suspend(symbol, as_span(args));
  }
  machine.assumption_failed();
  const Term node = terms.tuple(as_span(args));
  *node.cell() = terms.node_header(symbol) | index_of(terms.sorts().kind(terms.result_sort(symbol, as_span(args))));
  return node;
}

Term evaluate_command(Machine& machine, const Expr& term, Term* frame) {
  return machine.consume(suspend_command(machine, term), frame);
}

// Gives the faithful program some ticks. Throws `ChangeOfProgram` if it comes to the end, or meets what an optimistic
// program assumes away.
void try_faithfully(Theory& theory, const Expr& term, const ReduceOptions& options, Settings settings,
                    std::uint64_t ticks) {
  Machine machine(settings);
  Terms terms(machine.store, theory.signature());
  Program program(theory, terms, {.transitions = options.transitions, .chained = settings.chained});
  program.synchronise();
  try {
    evaluate_command(machine, term, machine.begin(program, {.behavioural = options.behavioural, .trial_ticks = ticks}));
  } catch (const Stopped& stopped) {
    if (stopped.reason() == StopReason::Steps || stopped.reason() == StopReason::Memory) return;
    throw;
  }
  throw ChangeOfProgram();
}

}  // namespace

Program& Engine::program_for(const Module& module, ProgramOptions options) {
  Theory& theory = module.theory();
  auto* compiled = static_cast<Compiled*>(theory.attachment.get());
  if (!compiled || compiled->engine != identity_) {
    theory.attachment = std::make_unique<Compiled>(identity_, machine_.store, theory);
    compiled = static_cast<Compiled*>(theory.attachment.get());
  }
  if (compiled->version != theory.version()) compiled->terms.refresh(theory.symbols_kept_since(compiled->version));
  compiled->version = theory.version();
  auto entry = std::ranges::find_if(compiled->programs,
                                    [&](const Compiled::Entry& known) { return known.program->options() == options; });
  if (entry == compiled->programs.end())
    entry = compiled->programs.insert(entry, {std::make_unique<Program>(theory, compiled->terms, options), 0});
  if (entry->version != theory.version()) entry->program->synchronise();
  entry->version = theory.version();
  return *entry->program;
}

void Engine::run(const Module& module, const ReduceOptions& options, FunctionRef<void(Machine&, Term*)> job) {
  run(module, options, Expr(), job);
}

void Engine::run(const Module& module, const ReduceOptions& options, const Expr& term,
                 FunctionRef<void(Machine&, Term*)> job) {
  const Settings& settings = machine_.settings();
  Theory& theory = module.theory();
  const bool may_be_optimistic = settings.optimistic && !options.counted && !options.traced &&
                                 options.rewrite_limit == 0 && !theory.has_behavioural_axioms();
  // By then, the time spent is about what analysing and compiling the theory again would take.
  const std::uint64_t promotion = settings.eager_tiers ? 1 : 2000 + 100 * theory.axiom_count();
  const ProgramOptions faithful{options.transitions, false, options.counted, options.traced, settings.chained};
  Machine::Start start{options.behavioural, may_be_optimistic ? promotion : 0, options.rewrite_limit, false,
                       options.observer};
  for (ProgramOptions next = faithful;; start.promotion = 0, start.restart = true, start.rival = {}) {
    Program& program = program_for(module, next);
    if (program.speculates())
      start.rival = [&](std::uint64_t ticks) { try_faithfully(theory, term, options, settings, ticks); };
    try {
      job(machine_, machine_.begin(program, start));
      return machine_.check_assumptions();
    } catch (const ChangeOfProgram&) {
      next = start.promotion != 0 ? optimistic_options(program, term) : faithful;
    } catch (const TermDropped&) {
      assert(next.drops_terms);
      next.drops_terms = false;
    } catch (const Stopped& stopped) {
      if (stopped.reason() != StopReason::Memory || !program.speculates()) throw;
      budget::release_memory();
      next = faithful;
    }
  }
}

Reduction Engine::reduce(const Module& module, const Expr& term, const ReduceOptions& options) {
  constexpr std::size_t kSymbolsInASummary = 120;
  Reduction reduction;
  run(module, options, term, [&](Machine& machine, Term* frame) {
    const Term value = evaluate_command(machine, term, frame);
    machine.check_assumptions();
    Terms& terms = machine.terms();
    reduction = {{}, terms.sort_of(value), machine.rewrites, machine.doubts()};
    if (const double size = options.symbol_limit > 0 ? written_size(terms, value) : 0; size > options.symbol_limit) {
      reduction.omitted_size = size;
      reduction.result = to_expr(terms, value, {kSymbolsInASummary}).expr;
    } else {
      reduction.result = to_expr(terms, value);
    }
  });
  return reduction;
}

void Engine::match(const Module& module, const Expr& pattern, const Expr& subject,
                   FunctionRef<bool(const Substitution&)> visit) {
  run(module, {}, [&](Machine& machine, Term* /*frame*/) {
    Terms& terms = machine.terms();
    Arena arena;
    Exprs variables;
    const Pattern prepared = make_pattern(terms, arena, pattern, variables);
    std::vector<Term> bindings(variables.size());
    Matcher(terms, bindings).match(prepared, to_value(terms, subject), [&] {
      Substitution substitution;
      for (std::size_t i = 0; i < variables.size(); ++i)
        substitution.push_back({variables[i], to_expr(terms, bindings[i])});
      return visit(substitution);
    });
  });
}

}  // namespace doppio
