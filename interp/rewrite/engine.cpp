#include "rewrite/engine.h"

#include "rewrite/matcher.h"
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

}  // namespace

Program& Engine::program_for(const Module& module, ProgramOptions options) {
  Theory& theory = module.theory();
  auto* compiled = static_cast<Compiled*>(theory.attachment.get());
  if (!compiled || compiled->engine != identity_) {
    theory.attachment = std::make_unique<Compiled>(identity_, machine_.store, theory);
    compiled = static_cast<Compiled*>(theory.attachment.get());
  }
  if (compiled->version != theory.version()) compiled->terms.refresh(theory.base_symbol_count());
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
  const Settings& settings = machine_.settings();
  Theory& theory = module.theory();
  const bool may_be_optimistic = settings.optimistic && !options.counted && !options.traced &&
                                 options.rewrite_limit == 0 && !options.transitions && !theory.has_behavioural_axioms();
  // By then, the time spent is about what analysing and compiling the theory again would take.
  const std::uint64_t promotion = settings.eager_tiers ? 1 : 2000 + 100 * theory.axiom_count();
  for (int attempt = 0;; ++attempt) {
    Program& program =
        program_for(module, {options.transitions, attempt == 1, options.counted, options.traced, settings.chained});
    try {
      job(machine_, machine_.begin(program, {options.behavioural, attempt == 0 && may_be_optimistic ? promotion : 0,
                                             options.rewrite_limit, attempt > 0, options.observer}));
      return machine_.check_assumptions();
    } catch (const ChangeOfProgram&) {
      continue;
    }
  }
}

Reduction Engine::reduce(const Module& module, const Expr& term, const ReduceOptions& options) {
  constexpr std::size_t kSymbolsInASummary = 120;
  Term value;
  run(module, options,
      [&](Machine& machine, Term* frame) { value = machine.force(suspend_command(machine, term), frame); });
  Terms& terms = machine_.terms();
  Reduction reduction{{}, terms.sort_of(value), machine_.rewrites, machine_.doubts()};
  if (const double size = options.symbol_limit > 0 ? written_size(terms, value) : 0; size > options.symbol_limit) {
    reduction.omitted_size = size;
    reduction.result = to_expr(terms, value, {kSymbolsInASummary}).expr;
  } else {
    reduction.result = to_expr(terms, value);
  }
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
