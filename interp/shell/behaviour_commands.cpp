// Behavioural equivalence: the verdict on `=*=`, and `cbred`.
#include <fmt/format.h>

#include "api/limits.h"
#include "prove/behaviour/coinduction.h"
#include "prove/behaviour/congruence.h"
#include "report/condition_text.h"
#include "report/reduction_text.h"
#include "shell/command.h"
#include "shell/inspection.h"
#include "shell/subject.h"

namespace doppio {
namespace {

std::string reason_for(const Printer& printer, const Coinduction& proof) {
  switch (proof.end) {
    case Coinduction::End::Differs: return "its sides have different normal forms, and cannot be observed further";
    case Coinduction::End::Doubted: return describe_doubt(printer, *proof.doubt);
    case Coinduction::End::Unconfirmed: return "rewriting makes its sides equal, which was not shown for all values";
    case Coinduction::End::Unfounded: return "its proof needs a side condition that does not hold";
    default: return "new goals keep coming, and none repeats an earlier one";
  }
}

std::string proviso_lines(const std::vector<SideCondition>& provisos) {
  std::string text;
  for (const SideCondition& proviso : provisos) text += "\n   provided that " + describe_proviso(proviso);
  return text;
}

Coinduction::Goal goal_of(const Subject& subject) {
  for (const Builtin equality :
       {Builtin::Identical, Builtin::Equals, Builtin::BehaviourallyEqual, Builtin::Congruent}) {
    if (has_builtin_head(subject.term, equality)) return {subject.term.arg(0), subject.term.arg(1)};
  }
  throw Error(subject.span, "`cbred` needs an equation, as in `cbred LEFT == RIGHT .`");
}

void circular_reduce(Session& session, Reader& reader, const Token& keyword) {
  const Subject subject = read_subject(session, reader, keyword);
  const Coinduction::Goal goal = goal_of(subject);
  const Printer printer(*subject.module);
  Console& console = session.console();
  const auto text_of_goal = [&](const Coinduction::Goal& sides) {
    return printer.operand(sides.left) + " == " + printer.operand(sides.right);
  };
  console.line(fmt::format("-- cbred in {} : {}", subject.module->title, text_of_goal(goal)));
  const Coinduction proof =
      prove_by_coinduction(session.engine(), subject.module, goal, session.switches.rewrite_limit);
  if (session.switches.verbose || session.switches.trace) {
    for (const Operator* op : proof.cobasis.observations) console.line("  cobasis: " + printer.declaration(*op));
    for (const Coinduction::Goal& known : proof.circularities) console.line("  circularity: " + text_of_goal(known));
  }
  Outcome outcome{subject.span, "cbred " + text_of_goal(goal), proof.verdict()};
  if (proof.theorem) outcome.provisos = proof.theorem->provisos();
  if (outcome.verdict == Verdict::Conditional) {
    console.line("** Result: conditional. It is true");
    return session.conclude(outcome);
  }
  if (outcome.verdict == Verdict::Proved) {
    console.line("** Result: true");
  } else {
    Reasons reasons = proof.reasons;
    std::erase_if(reasons, [](const Reason& given) { return std::holds_alternative<reason::OpenCase>(given); });
    outcome.detail = fmt::format("  remaining goal: {}\n  {}\n{}", text_of_goal(proof.remaining),
                                 reason_for(printer, proof), describe_reasons(*subject.module, reasons));
    session.mark_failed();
    console.write("** Result: failed.\n" + outcome.detail);
  }
  if (session.listener) session.listener->on_outcome(outcome);
}

}  // namespace

void define_congruence(Session& session, const ModulePtr& module) {
  using Standing = CongruenceAttempt::Standing;
  const std::string failure = "** system failed to prove =*= is a congruence of " + module->title;
  std::optional<CongruenceAttempt> attempt;
  // Nobody has asked for this proof, so a limit must not cost the module.
  const auto limit =
      api::within_limits(session.engine(), [&] { attempt = attempt_congruence(session.engine(), module); });
  if (limit) {
    const std::string notes = describe_reasons(*module, {*limit});
    return session.announce(failure + "\n" + notes.substr(0, notes.size() - 1));
  }
  if (!attempt) return;
  for (const CongruenceAttempt::Case& tried : attempt->cases) {
    if (!session.switches.verbose && tried.agrees) continue;
    session.announce(fmt::format("-- if the attributes of hs1 and hs2 agree, {} is {}the same for both",
                                 Printer(*attempt->scratch).operand(tried.observation),
                                 tried.agrees ? "" : "not shown to be "));
  }
  if (attempt->standing == Standing::Failed) return session.announce(failure);
  const bool is_proved = attempt->standing == Standing::Proved;
  session.announce(fmt::format("** system {} \"=*=\" is a congruence of {}{}", is_proved ? "already proved" : "judged",
                               module->title, proviso_lines(attempt->provisos)));
  if (!is_proved && !session.switches.accept_congruence) {
    return session.announce(
        "   The proof compared values that are not known, with no case analysis, so `=*=` is left undefined.\n"
        "   `set verbose on` shows the cases, and `set accept =*= proof on` accepts them.");
  }
  for (const Axiom& equation : attempt->definition) {
    if (session.switches.verbose || !is_proved)
      session.announce(fmt::format(">> adding axiom : {} .", Printer(*module).axiom(equation)));
  }
  attempt->scratch = nullptr;
  module->add_axioms(std::move(attempt->definition));
  module->restructure();
}

std::span<const Command> behaviour_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"cbred", "cbred [in MODULE :] TERM == TERM .",
       "Tries to show, by circular coinduction, that no observation tells the two terms apart.", circular_reduce},
  });
  return kCommands;
}

}  // namespace doppio
