// Commands that parse and reduce terms.
#include <fmt/format.h>

#include <chrono>

#include "module/builder.h"
#include "report/reduction_text.h"
#include "shell/cafeinmaude.h"
#include "shell/command.h"
#include "shell/explanation.h"
#include "shell/subject.h"
#include "shell/temporal_claim.h"
#include "shell/watcher.h"
#include "syntax/module_expr_reader.h"
#include "syntax/term_parser.h"

namespace doppio {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_between(Clock::time_point from, Clock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

struct SubjectText {
  ModulePtr module;
  Tokens tokens;
  Span span;
};

SubjectText read_subject_text(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  Tokens tokens = reader.until_period(keyword);
  if (tokens.empty()) throw Error(keyword.span, fmt::format("expected a term after {}", quote(keyword.view())));
  const Span span = keyword.span.through(tokens.back().span);
  const ModulePtr module = session.workspace().context(named, span);
  if (named && session.switches.auto_context && !session.workspace().is_open()) session.workspace().select(*named);
  return {module, std::move(tokens), span};
}

void evaluate(Session& session, const Subject& subject, std::string_view verb, ReduceOptions options) {
  Module& module = *subject.module;
  Console& console = session.console();
  const Printer printer(module);
  const TermStyle& style = session.switches.style;
  console.line(fmt::format("-- {} in {} : {}", verb, module.title, styled_term(module, style, subject.term)));
  SearchPrinter search_printer(console, module);
  const ScopedValue<SearchListener*> listening(session.searcher().listener, &search_printer);
  session.last_module = subject.module;
  session.last_revision = module.revision();
  options.rewrite_limit = session.switches.rewrite_limit;
  options.symbol_limit = static_cast<double>(session.switches.print_limit);
  const Clock::time_point start = Clock::now();
  std::optional<Watcher> watcher;
  if (session.switches.watch_reductions()) watcher.emplace(session, module, subject.span).attach(options);
  Reduction reduction;
  try {
    reduction = reduce_explaining_stops(session, subject.module, subject.term, options);
  } catch (const Abandoned&) {
    throw Error(subject.span, "the reduction was stopped before its end");
  } catch (const Stopped&) {
    // The profile of a reduction that does not end shows its loop.
    budget::begin_command();
    if (watcher) watcher->finish();
    throw;
  }
  const double seconds = seconds_between(start, Clock::now());
  const Colour colour = has_builtin_head(reduction.result, Builtin::True) ? Colour::Green : Colour::Bold;
  console.line(styled_term(module, style, reduction.result, reduction.sort), colour);
  if (session.switches.statistics) {
    console.line(fmt::format("({:.4f} sec for parse, {:.4f} sec for {} rewrites)", subject.parse_seconds, seconds,
                             reduction.rewrites));
  }
  console.write(describe_caveats(printer, reduction));
  if (watcher) watcher->finish();
  temporal::offer_search_picture(session);
  session.state<CafeInMaude>().note_reduction(subject);
  if (session.listener) session.listener->on_reduction(subject, reduction, options.transitions);
  module.bind(Name("$$term"), reduction.omitted_size > 0 ? Expr() : reduction.result);
  session.term_module = subject.module;
  session.state<LastReduction>() = {subject.module, module.revision(), subject.term, std::move(reduction)};
}

void reduce(Session& session, Reader& reader, const Token& keyword) {
  evaluate(session, read_subject(session, reader, keyword), "reduce", {});
}

void execute(Session& session, Reader& reader, const Token& keyword) {
  evaluate(session, read_subject(session, reader, keyword), "execute", {.transitions = true});
}

void obsolete_execute(Session& session, Reader& reader, const Token& keyword) {
  const Subject subject = read_subject(session, reader, keyword);
  const std::string text = styled_term(*subject.module, session.switches.style, subject.term);
  session.warn(keyword.span, "`exec!` is obsolete, and leaves its term as it is", "`exec` rewrites with transitions");
  session.console().line(fmt::format("-- execute! in {0} : {1}\n{1}", subject.module->title, text));
}

void behavioural_reduce(Session& session, Reader& reader, const Token& keyword) {
  evaluate(session, read_subject(session, reader, keyword), "behavioural reduce", {.behavioural = true});
}

// Like CafeOBJ's, it prints a result also when it fails.
void parse(Session& session, Reader& reader, const Token& keyword) {
  const SubjectText text = read_subject_text(session, reader, keyword);
  Module& module = *text.module;
  std::optional<Reading> reading;
  try {
    reading = TermParser(module).best_reading(text.tokens);
  } catch (const Error&) {
    session.console().line(fmt::format("(({})):SyntaxErr", text_of(text.tokens)));
    throw;
  }
  if (const std::optional<Diagnostic>& ambiguity = reading->ambiguity) {
    session.console().line("(\"ambiguous term\"):SyntaxErr");
    throw Error(ambiguity->span, ambiguity->message, ambiguity->hint);
  }
  const Expr term = module.expand_macros(reading->term);
  session.console().line(styled_term(module, session.switches.style, term));
  module.bind(Name("$$term"), term);
  session.term_module = text.module;
}

}  // namespace

Subject read_subject(Session& session, Reader& reader, const Token& keyword) {
  const SubjectText text = read_subject_text(session, reader, keyword);
  const Clock::time_point start = Clock::now();
  return {text.module, Builder(*text.module, session).parse_term(text.tokens), seconds_between(start, Clock::now()),
          text.span};
}

std::span<const Command> reduction_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"red reduce", "red [in MODULE :] TERM .", "Rewrites a term with the equations, and prints its normal form.",
       reduce},
      {"exec execute", "exec [in MODULE :] TERM .", "Rewrites a term with the transitions and the equations.", execute},
      {"exec! execute!", "", "Obsolete: it prints the term as it is. `exec` rewrites it.", obsolete_execute},
      {"bred breduce", "bred [in MODULE :] TERM .", "Like `red`, with behavioural equations at the top too.",
       behavioural_reduce},
      {"parse", "parse [in MODULE :] TERM .", "Prints a term with its grouping and its sort.", parse},
  });
  return kCommands;
}

}  // namespace doppio
