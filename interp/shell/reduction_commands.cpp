// Commands that parse and reduce terms.
#include <fmt/core.h>

#include <chrono>

#include "module/builder.h"
#include "report/reduction_text.h"
#include "shell/command.h"
#include "shell/session.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_between(Clock::time_point from, Clock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

struct Subject {
  ModulePtr module;
  Expr term;
  double parse_seconds;
  Span span;
};

// `[in M :] TERM .`
Subject read_subject(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens tokens = reader.until_period(keyword);
  if (tokens.empty()) throw Error(keyword.span, fmt::format("expected a term after {}", quote(keyword.view())));
  const ModulePtr module = session.workspace().context(named, keyword.span.through(tokens.back().span));
  if (named && session.switches.auto_context && !session.workspace().is_open()) session.workspace().select(*named);
  const Clock::time_point start = Clock::now();
  return {module, Builder(*module, session).parse_term(tokens), seconds_between(start, Clock::now()),
          keyword.span.through(tokens.back().span)};
}

void evaluate(Session& session, const Subject& subject, std::string_view verb, ReduceOptions options) {
  Module& module = *subject.module;
  Console& console = session.console();
  const Printer printer(module);
  console.line(fmt::format("-- {} in {} : {}", verb, module.title, printer.with_sort(subject.term)));
  SearchPrinter search_printer(console, module);
  const ScopedValue<SearchListener*> listening(session.searcher().listener, &search_printer);
  session.last_module = subject.module;
  session.last_revision = module.revision();
  options.rewrite_limit = session.switches.rewrite_limit;
  options.symbol_limit = session.switches.print_limit;
  const Clock::time_point start = Clock::now();
  const Reduction reduction = session.engine().reduce(module, subject.term, options);
  const double seconds = seconds_between(start, Clock::now());
  console.line(printer.with_sort(reduction.result, reduction.sort));
  if (session.switches.statistics) {
    console.line(fmt::format("({:.4f} sec for parse, {:.4f} sec for {} rewrites)", subject.parse_seconds, seconds,
                             reduction.rewrites));
  }
  console.write(describe_caveats(printer, reduction));
  if (session.listener) session.listener->on_reduction(subject.module, subject.term, reduction, subject.span);
  module.bind(Name("$$term"), reduction.omitted_size > 0 ? Expr() : reduction.result);
}

void reduce(Session& session, Reader& reader, const Token& keyword) {
  evaluate(session, read_subject(session, reader, keyword), "reduce", {});
}

void execute(Session& session, Reader& reader, const Token& keyword) {
  evaluate(session, read_subject(session, reader, keyword), "execute", {.transitions = true});
}

void behavioural_reduce(Session& session, Reader& reader, const Token& keyword) {
  evaluate(session, read_subject(session, reader, keyword), "behavioural reduce", {.behavioural = true});
}

void parse(Session& session, Reader& reader, const Token& keyword) {
  const Subject subject = read_subject(session, reader, keyword);
  session.console().line(Printer(*subject.module).with_sort(subject.term));
  subject.module->bind(Name("$$term"), subject.term);
}

}  // namespace

std::span<const Command> reduction_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"red reduce", "red [in MODULE :] TERM .", "Rewrites a term with the equations, and prints its normal form.",
       reduce},
      {"exec execute exec!", "exec [in MODULE :] TERM .", "Rewrites a term with the transitions and the equations.",
       execute},
      {"bred breduce", "bred [in MODULE :] TERM .", "Like `red`, with behavioural equations at the top too.",
       behavioural_reduce},
      {"parse", "parse [in MODULE :] TERM .", "Prints a term with its grouping and its sort.", parse},
  });
  return kCommands;
}

}  // namespace doppio
