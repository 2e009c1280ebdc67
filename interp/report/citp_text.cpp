#include "report/citp_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cassert>

#include "report/condition_text.h"
#include "report/proof_text.h"
#include "support/budget.h"

namespace doppio::citp {
namespace {

using Lines = std::vector<std::string>;

std::string_view plural(std::size_t count) { return count == 1 ? "" : "s"; }

Lines axiom_lines(const Module& module, const Axioms& axioms) {
  Lines lines;
  for (const Axiom& axiom : axioms) lines.push_back(Printer(module).axiom(axiom) + " .");
  return lines;
}

Lines unlabelled(const Module& module, Axioms axioms) {
  for (Axiom& axiom : axioms) axiom.labels.clear();
  return axiom_lines(module, axioms);
}

// `heading` has a `{}` for the plural ending.
std::string section(std::string_view indent, std::string_view heading, const Lines& lines) {
  if (lines.empty()) return {};
  std::string text = fmt::format("{}-- {}\n", indent, fmt::format(fmt::runtime(heading), plural(lines.size())));
  for (const std::string& line : lines) text += fmt::format("{}  {}\n", indent, line);
  return text;
}

Lines texts_of(const Caveats& caveats, Caveat::Kind kind) {
  Lines lines;
  for (const Caveat& caveat : caveats) {
    if (caveat.kind == kind) lines.push_back(caveat.text);
  }
  return lines;
}

Lines faults_of(const Module& context, const Certification& certification) {
  Lines lines = texts_of(certification.caveats, Caveat::Kind::Fault);
  for (const Reason& reason : certification.refuted) add_unique(lines, describe_reason(context, reason).what);
  return lines;
}

// All but the provisos of the theorems.
Lines trusted_in(const Module& context, const Certification& certification) {
  Lines lines = texts_of(certification.caveats, Caveat::Kind::Trusted);
  for (const Reason& reason : certification.obstacles)
    add_unique(lines, "the steps, which the kernel did not accept: " + describe_reason(context, reason).what);
  return lines;
}

std::string describe_objections(std::string_view indent, const Module& context, const Certification& certification) {
  return section(indent, "false side condition{}:", faults_of(context, certification)) +
         section(indent, "step{} in doubt:", texts_of(certification.caveats, Caveat::Kind::Doubt));
}

std::string describe_caveats(std::string_view indent, const Module& context, const Certification& certification) {
  Lines trusted = trusted_in(context, certification);
  for (const SideCondition& proviso : certification.provisos) trusted.push_back(describe_proviso(proviso));
  return describe_objections(indent, context, certification) + section(indent, "taken on trust:", trusted);
}

Lines constant_lines(const Goal& goal, bool for_induction) {
  Lines lines;
  for (const Goal* owner : goal.path()) {
    for (const Expr& constant : owner->constants) {
      if ((owner->tactic != "tc") == for_induction)
        lines.push_back(Printer(*goal.module).declaration(*constant.op()) + " { prec: 0 }");
    }
  }
  return lines;
}

std::string heading(const Goal& goal, bool is_target, std::size_t width) {
  const std::string tactic = fmt::format("{}{}", is_target ? ">" : "", goal.parent ? "[" + goal.tactic + "]" : "");
  return fmt::format("{}{}{}", goal.parent ? fmt::format("{:<{}} ", tactic, width) : tactic, goal.name,
                     goal.is_proved() ? "*" : "");
}

exhibit::Tree tree_of(const Goal& goal) {
  budget::poll();
  const Module& module = *goal.module;
  const Lines assumed = unlabelled(module, goal.assumptions);
  exhibit::Tree tree{fmt::format("{}{}{}{}", goal.parent ? "[" + goal.tactic + "] " : "", goal.name,
                                 assumed.empty() ? "" : "  ", fmt::join(assumed, " ")),
                     section("", "discharged sentence{}", axiom_lines(module, goal.discharged)) +
                         section("", "sentence{} to be proved", axiom_lines(module, goal.sentences)),
                     goal.is_proved()};
  for (const auto& subgoal : goal.step.subgoals) tree.branches.push_back(tree_of(*subgoal));
  return tree;
}

}  // namespace

std::string describe_goal(const Goal& goal) {
  const Module& module = *goal.module;
  Lines variables;
  for (const Expr& variable : goal.induction_variables) variables.push_back(Printer(module).with_sort(variable));
  return fmt::format("{}:goal {{ ** {} -----------------------------------------\n  -- context module: {}\n",
                     goal.parent ? "[" + goal.tactic + "]=>\n" : "", goal.name, goal.context()->title) +
         section("  ", "discharged sentence{}", axiom_lines(module, goal.discharged)) +
         section("  ", "induction variable{}", variables) +
         section("  ", "introduced constant{}", constant_lines(goal, false)) +
         section("  ", "constant{} for induction", constant_lines(goal, true)) +
         section("  ", "introduced axiom{}", axiom_lines(module, goal.all_assumptions())) +
         section("  ", "sentence{} to be proved", axiom_lines(module, goal.sentences)) +
         (goal.is_proved() ? "} << proved >>\n" : "}\n");
}

std::string describe_tree(const Proof& proof) {
  constexpr std::size_t kTacticWidth = 5;
  const std::vector<Goal*> goals = proof.root().subtree();
  const Goal* target = proof.target();
  Lines headings;
  std::size_t width = 0;
  for (const Goal* goal : goals)
    width = std::max(width, headings.emplace_back(heading(*goal, goal == target, kTacticWidth)).size());
  std::string text;
  for (std::size_t i = 0; i < goals.size(); ++i) {
    const Lines assumed = unlabelled(*goals[i]->module, goals[i]->assumptions);
    text += assumed.empty() ? headings[i] + "\n"
                            : fmt::format("{:<{}}  -- {}\n", headings[i], width, fmt::join(assumed, " "));
  }
  return text;
}

std::string describe_proof(const Proof& proof) {
  constexpr std::size_t kTacticWidth = 7;
  std::string text = "==> ";
  for (const Goal* goal : proof.root().subtree()) {
    const Module& module = *goal->module;
    text += heading(*goal, false, kTacticWidth) + "\n" +
            (goal->parent ? "" : "    -- context module: " + goal->context()->title + "\n") +
            section("    ", "assumption{}", axiom_lines(module, goal->assumptions)) +
            section("    ", "discharged sentence{}:", axiom_lines(module, goal->discharged)) +
            section("    ", "sentence{} to be proved:", axiom_lines(module, goal->sentences));
  }
  return proof.certification() ? text + describe_caveats("", *proof.context(), *proof.certification()) : text;
}

std::string describe_progress(const Proof& proof) {
  if (const std::size_t open = proof.open_goals().size(); open > 0) {
    return fmt::format(">> Next target goal is \"{}\".\n>> Remaining {} goal{}.\n", proof.target()->name, open,
                       plural(open));
  }
  assert(proof.certification());
  const Certification& certification = *proof.certification();
  const std::string_view qualification =
      proof.verdict() == Verdict::Proved        ? ""
      : proof.verdict() == Verdict::Conditional ? ", provided that what is taken on trust holds"
      : certification.is_faulty()               ? ", but this is NOT a proof: a side condition is false"
                                                : ", but this is NOT a proof: it takes for false what is not known";
  return fmt::format("** All goals are successfully discharged{}.\n{}", qualification,
                     describe_caveats("", *proof.context(), certification));
}

std::string describe_theorems(const Theorems& theorems) {
  if (theorems.all().empty()) return "** No sentence has been discharged.\n";
  std::string text = "** Discharged sentences\n";
  const Module* context = nullptr;
  for (const Theorems::Theorem& theorem : theorems.all()) {
    if (std::exchange(context, theorem.context.get()) != theorem.context.get())
      text += "-- context module: " + context->title + "\n";
    text += fmt::format("  {} .\n{}", Printer(*context).axiom(theorem.sentence),
                        describe_caveats("    ", *context, theorem.certification));
  }
  return text;
}

Outcome outcome_of(const Proof& proof) {
  const Module& context = *proof.context();
  Outcome outcome{proof.span(), fmt::format("{}", fmt::join(axiom_lines(context, proof.claims()), " ")),
                  proof.verdict()};
  if (const Certification* certification = proof.certification()) {
    outcome.trusted = trusted_in(context, *certification);
    outcome.provisos = certification->provisos;
    outcome.detail = describe_objections("", context, *certification);
    outcome.subject.module = proof.context();
    outcome.subject.is_by_hand = certification->is_by_hand;
    outcome.subject.theorems = certification->theorems;
    for (const TheoremPtr& theorem : certification->theorems) {
      if (theorem) outcome.subject.formulas.push_back(std::get<kernel::Implication>(theorem->statement()).goal);
    }
  }
  for (const Module* block = &context; block->base(); block = block->base().get()) {
    for (const auto& axiom : block->own_axioms())
      outcome.trusted.push_back("its block assumes " + quoted(context, *axiom));
  }
  for (const Goal* goal : proof.open_goals()) {
    outcome.detail += fmt::format("goal {} is open\n", goal->name) +
                      section("  ", "assumption{}:", unlabelled(*goal->module, goal->all_assumptions())) +
                      section("  ", "to be proved:", unlabelled(*goal->module, goal->sentences));
  }
  return outcome;
}

Outcome outcome_of(const std::shared_ptr<const Proof>& proof) {
  Outcome outcome = outcome_of(*proof);
  outcome.exhibits = [proof] { return exhibit::Exhibits{tree_of(proof->root())}; };
  return outcome;
}

void ProofPrinter::on_tactic(const Goal& goal, std::string_view tactic) {
  if (announces_) console_.line(fmt::format("[{}]=> :goal{{{}}}", tactic, goal.name));
}

void ProofPrinter::on_subgoals(const Goal& parent) {
  const std::size_t count = parent.step.subgoals.size();
  console_.line(fmt::format("** Generated {} goal{}", count, plural(count)));
  if (!verbose_) return;
  for (const auto& subgoal : parent.step.subgoals) console_.write(describe_goal(*subgoal));
}

void ProofPrinter::on_assumption(const Goal& goal, const Axiom& assumption) {
  console_.line(fmt::format("**> initialized the axiom in goal \"{}\"\n  {}", goal.name,
                            Printer(*goal.module).axiom(assumption)));
}

void ProofPrinter::on_premise(const Goal& goal, std::string_view tactic, const Axiom& sentence) {
  console_.line(
      fmt::format("[{}] target sentence is converted ...\n  =>\n  {}", tactic, Printer(*goal.module).axiom(sentence)));
}

void ProofPrinter::on_contradiction(const Goal& goal, std::string_view tactic, const Axiom& assumption) {
  console_.line(fmt::format("[{}] contradiction:\n    {}", tactic, Printer(*goal.module).axiom(assumption)));
}

void ProofPrinter::on_unsolved(const Goal& goal, const Axiom& sentence, const Answer& answer) {
  constexpr std::size_t kMostCases = 5;
  const bool refuted = answer.status == Answer::Status::Refuted;
  Lines cases;
  for (const Case& each : refuted ? std::vector<Case>{answer.counter_model} : answer.open_cases) {
    if (!each.empty() && cases.size() < kMostCases) cases.push_back(describe_case(*goal.context(), each));
  }
  console_.write(fmt::format("[solve] {}:\n  {}\n", refuted ? "false in this goal" : "not shown",
                             Printer(*goal.module).axiom(sentence)) +
                 section("  ", refuted ? "counterexample:" : "open case{}:", cases) +
                 describe_reasons(*goal.context(), answer.reasons));
}

// CafeOBJ words this differently for each tactic, and programs that read its output count these lines.
void ProofPrinter::on_discharge(const Goal& goal, std::string_view tactic, const Axiom& sentence) {
  const std::string shown = Printer(*goal.module).axiom(sentence);
  if (tactic == "ca") return console_.line("[ca] discharged: " + shown);
  if (tactic != "le") console_.line(fmt::format("[{}] discharged:\n  {}", tactic, shown));
  if (!goal.sentences.empty() || tactic == "ct") return;
  console_.line(is_one_of(tactic, {"le", "tc", "ip", "ip+"})
                    ? fmt::format("[{}] discharged the goal \"{}\"", tactic, goal.name)
                    : fmt::format("[{}] discharged goal \"{}\".", tactic, goal.name));
}

}  // namespace doppio::citp
