// `why`, and the other explanations.
#include <fmt/format.h>

#include "report/explanation_text.h"
#include "shell/command.h"
#include "shell/explanation.h"
#include "shell/subject.h"

namespace doppio {
namespace {

using namespace inspect;

void why(Session& session, Reader& reader, const Token& keyword) {
  const ScopedValue<SearchListener*> silent(session.searcher().listener, nullptr);
  LastReduction last;
  if (reader.line_continues() && !reader.accept(".")) {
    const Subject subject = read_subject(session, reader, keyword);
    const ReduceOptions options{.rewrite_limit = session.switches.rewrite_limit,
                                .symbol_limit = static_cast<double>(session.switches.print_limit)};
    last = {subject.module, subject.module->revision(), subject.term,
            reduce_explaining_stops(session, subject.module, subject.term, options)};
  } else {
    last = session.state<LastReduction>();
  }
  if (!last.module) throw Error(keyword.span, "there is no result to explain", "use `red` first, or `why TERM .`");
  if (last.module->revision() != last.revision)
    throw Error(keyword.span, "the module has changed since the last reduction", "reduce the term again");
  if (last.reduction.omitted_size > 0)
    throw Error(keyword.span, "the result is too large to explain", "ask about a part of the term, with `why TERM .`");
  // Searches in the term run again, and replace the graphs of the last one.
  session.last_module = last.module;
  session.last_revision = last.revision;
  const Explanation explanation = explain(session.engine(), last.module, last.term, last.reduction);
  session.console().write(describe_explanation(*last.module, last.term, last.reduction, explanation));
}

std::string explain_runaway(Session& session, const Module& module, const Expr& term, const ReduceOptions& options) {
  constexpr std::size_t kManyStates = 100;
  const ScopedValue<SearchListener*> silent(session.searcher().listener, nullptr);
  const std::vector<Repeated> repeated = find_repeated_axioms(session.engine(), module, term, options);
  const bool is_search =
      session.searcher().states_seen() > kManyStates &&
      std::ranges::all_of(repeated, [](const Repeated& each) { return each.flaw == Repeated::Flaw::None; });
  if (is_search) return "a search was still finding new states; `=(1,N)=>*` looks no deeper than N steps\n";
  return describe_runaway(module, repeated);
}

}  // namespace

Reduction reduce_explaining_stops(Session& session, const ModulePtr& module, const Expr& term,
                                  const ReduceOptions& options) {
  const auto leave_explanation = [&] {
    session.state<LastReduction>() = {};
    session.explain_stop = [&session, module, term, options] {
      return explain_runaway(session, *module, term, options);
    };
  };
  try {
    return session.engine().reduce(*module, term, options);
  } catch (const Stopped&) {
    leave_explanation();
    throw;
  } catch (const std::bad_alloc&) {
    leave_explanation();
    throw;
  }
}

std::span<const Command> explanation_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"why", "why [[in MODULE :] TERM .]",
       "Says why the last result, or that of TERM, is stuck or is not `true`, and prints the case split to make next.",
       why},
  });
  return kCommands;
}

}  // namespace doppio
