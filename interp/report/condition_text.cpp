#include "report/condition_text.h"

#include <fmt/format.h>

#include "kernel/arithmetic.h"
#include "logic/places.h"
#include "report/proof_printer.h"
#include "report/proof_text.h"

namespace doppio {
namespace {

using Kind = SideCondition::Kind;

std::string in_backquotes(std::string_view text) { return fmt::format("`{}`", text); }

std::string axiom_text(const SideCondition& condition, std::size_t index) {
  return in_backquotes(Printer(*condition.module).axiom(condition.axioms[index]));
}

std::string describe_law(const SideCondition& condition) {
  if (condition.axioms.size() == 2)
    return fmt::format("{} agrees with {} where they overlap", axiom_text(condition, 0), axiom_text(condition, 1));
  const Signature& signature = condition.module->signature();
  const Symbol& symbol = signature.symbol(signature.symbol_of(condition.op));
  if (condition.kind == Kind::Agreement)
    return fmt::format("{} agrees with the built-in {}", axiom_text(condition, 0),
                       in_backquotes(condition.op->name.view()));
  if (symbol.attributes.assoc || symbol.is_comm() || symbol.identity())
    return fmt::format("{} respects the attributes of {}", axiom_text(condition, 0),
                       in_backquotes(condition.op->name.view()));
  return fmt::format("{} gives one result, however it matches", axiom_text(condition, 0));
}

std::string describe_model(const SideCondition& condition) {
  constexpr std::size_t kMostShown = 3;
  std::string list;
  for (std::size_t i = 0; i < std::min(condition.axioms.size(), kMostShown); ++i)
    list += (i == 0 ? "" : ", ") + axiom_text(condition, i);
  if (condition.axioms.size() > kMostShown) list += fmt::format(" and {} more", condition.axioms.size() - kMostShown);
  return "some model satisfies " + list;
}

std::string_view remedy(Kind kind) {
  switch (kind) {
    case Kind::Termination: return "make each recursive call smaller than its left side";
    case Kind::Agreement: return "correct the equation, or give the two conditions that exclude each other";
    case Kind::Order:
    case Kind::Law: return "correct the equations, or take the attribute away";
    case Kind::Totality:
    case Kind::Definedness: return "add an equation for that case, or guard the call";
    case Kind::Decision: return "write `==` there, or add equations that decide `_=_` on that sort";
    case Kind::Sorts: return "declare the larger sort, or add a condition under which it fits";
    case Kind::Consequence: return "correct the equation, or take it out";
    case Kind::Model: return "take out an assumption that contradicts the others, the definitions or a lemma";
    case Kind::Strategy: return "take the `strat:` away";
    case Kind::Search: return "state the claim without it";
    case Kind::Behaviour: return "compare the states with `cbred`, or by their observations";
    default: return "declare it in a new sort above that one, or as an arbitrary value in a `mod*`";
  }
}

ReasonText describe_limit(logic::Limit limit) {
  constexpr const char* kSmaller = "prove a part of the claim first, with `lemma`";
  constexpr const char* kLoop = "`check definitions` shows which equations may not terminate";
  switch (limit) {
    case logic::Limit::TermSize: return {"a term grew too large", kLoop};
    case logic::Limit::Divisions:
      return {"a collection can be divided in too many ways", "let a pattern take one element at a time"};
    case logic::Limit::Circle: return {"rewriting goes round in a circle", kLoop};
    case logic::Limit::Rewrites: return {"rewriting does not seem to end", kLoop};
    case logic::Limit::Cases: return {"there are too many cases", kSmaller};
    case logic::Limit::Work: return {"it took more work than is spent on it here", ""};
    case logic::Limit::Assumptions: return {"the assumptions of a case do not settle", kSmaller};
    case logic::Limit::NoZ3:
      return {
          fmt::format("arithmetic needs Z3, and libz3 could not be loaded ({})", kernel::Arithmetic::why_unavailable()),
          std::string(os::z3_remedy())};
    default: return {"Z3 failed", "give the run more memory, or try another version of libz3"};
  }
}

ReasonText describe_status(const ConditionStatus& status) {
  const std::string place = location_of(status.condition.span);
  const std::string where = place.empty() ? "" : fmt::format(" ({})", place);
  const std::string needs = fmt::format("a proof needs that {}{}", describe_condition(status.condition), where);
  if (status.status != ConditionStatus::Status::Refuted)
    return {needs + ", which was not shown", std::string(remedy(status.condition.kind))};
  const std::string witness = describe_witness(status.condition, status.witness);
  return {fmt::format("{}, but {}", needs, witness.empty() ? "that is false" : witness),
          std::string(remedy(status.condition.kind))};
}

ReasonText describe_inference(const reason::NothingInferred& failure) {
  using Cause = reason::NothingInferred::Cause;
  const std::string_view advice = "add a predicate that rules out the state before that step";
  switch (failure.cause) {
    case Cause::Language:
      return {fmt::format("`infer` found no lemmas that will do, with up to {} indices and {} literals",
                          failure.indices, failure.literals),
              fmt::format("{}, or define a function that such a lemma could use", advice)};
    case Cause::Work: return {"`infer` has done as much work as it may", std::string(advice)};
    case Cause::Instance:
      return {
          "`infer` works on small instances of a system, and those of this one are too large or miss the step that "
          "fails",
          std::string(advice)};
    case Cause::Proof:
      return {"`infer` found lemmas that are inductive on small instances, but could not prove that for all",
              std::string(advice)};
  }
  return {};
}

}  // namespace

std::string describe_condition(const SideCondition& condition) {
  if (condition.is_for_runs) {
    SideCondition whole = condition;
    whole.is_for_runs = false;
    return describe_condition(whole) + ", on the calls that runs come to";
  }
  ProofPrinter printer(*condition.module);
  const std::string op = condition.op ? in_backquotes(condition.op->name.view()) : "";
  const std::string sort = condition.sort ? in_backquotes(condition.sort->name.view()) : "";
  switch (condition.kind) {
    case Kind::Termination: return fmt::format("the equations of {} terminate", op);
    case Kind::Agreement:
    case Kind::Law: return describe_law(condition);
    case Kind::Order:
      return fmt::format("it makes no difference to the claim which way round {} matches", axiom_text(condition, 0));
    case Kind::Totality: return fmt::format("{} is defined on all values", op);
    case Kind::Definedness: return fmt::format("the call {} is defined", in_backquotes(printer.term(condition.term)));
    case Kind::Decision:
      return fmt::format("the equations decide {}, on which the choice of an equation depends",
                         in_backquotes(printer.term(condition.term)));
    case Kind::Sorts:
      return fmt::format(
          "{} gives a value of the sort {}",
          condition.axioms.empty() ? in_backquotes(printer.term(condition.term)) : axiom_text(condition, 0), sort);
    case Kind::Consequence: return fmt::format("{} follows from the definitions", axiom_text(condition, 0));
    case Kind::Model: return describe_model(condition);
    case Kind::Strategy: return fmt::format("the `strat:` of {} leaves nothing unevaluated that is looked at", op);
    case Kind::Search:
      return condition.axioms.empty()
                 ? fmt::format("the claim does not lead to the search {}", op)
                 : fmt::format("each `:=` in {} matches in one way at most, and is not under `or` or `not`",
                               axiom_text(condition, 0));
    case Kind::Behaviour: return fmt::format("no states of {}, which a `beq` identifies, are compared", sort);
    default:
      return fmt::format("{} is no new value of the {}sort {}", op,
                         condition.sort->role == SortRole::None ? "" : "built-in ", sort);
  }
}

std::string describe_proviso(const SideCondition& condition) {
  const std::string place = location_of(condition.span);
  return describe_condition(condition) + (place.empty() ? "" : fmt::format(" ({})", place));
}

std::vector<std::string> describe_provisos(std::span<const SideCondition> conditions) {
  constexpr std::ptrdiff_t kMostListed = 3;
  std::vector<std::string> lines;
  for (auto condition = conditions.begin(); condition != conditions.end(); ++condition) {
    const bool is_call = condition->kind == Kind::Definedness;
    const auto is_like = [&](const SideCondition& other) {
      return other.kind == condition->kind && other.op == condition->op;
    };
    const std::ptrdiff_t count =
        is_call || condition->kind == Kind::Decision ? std::ranges::count_if(conditions, is_like) : 1;
    if (count <= kMostListed) {
      lines.push_back(describe_proviso(*condition));
    } else if (std::none_of(conditions.begin(), condition, is_like)) {
      lines.push_back(fmt::format("{}, and likewise {} other {}", describe_proviso(*condition), count - 1,
                                  is_call ? "calls of " + in_backquotes(condition->op->name.view()) : "equalities"));
    }
  }
  return lines;
}

std::string describe_witness(const SideCondition& condition, const ConditionWitness& witness) {
  if (!witness.term) return condition.kind == Kind::Model ? "there is none" : "";
  ProofPrinter printer(*condition.module);
  const auto text = [&](const Expr& term) { return in_backquotes(printer.term(term)); };
  const std::string values = witness.values.empty() ? "" : " if " + describe_values(printer, witness.values);
  switch (condition.kind) {
    case Kind::Termination:
      return fmt::format("{} leads to {}", text(witness.term),
                         witness.result ? text(witness.result) + ", and so on for ever" : "itself");
    case Kind::Totality:
    case Kind::Definedness: return fmt::format("no equation reduces {}{}", text(witness.term), values);
    case Kind::Decision: return fmt::format("no equation decides {}{}", text(witness.term), values);
    case Kind::Consequence:
      return fmt::format("{} is {}, not {}{}", text(witness.term), text(witness.result), text(witness.other), values);
    case Kind::Sorts:
      return fmt::format("{} is {}{}", text(witness.term),
                         witness.result == witness.term ? "not one" : text(witness.result), values);
    default:
      return fmt::format("{} gives both {} and {}{}", text(witness.term), text(witness.result), text(witness.other),
                         values);
  }
}

ReasonText describe_reason(const Module& module, const Reason& given) {
  return std::visit(
      Overloaded{
          [](const reason::OpenCase&) -> ReasonText {
            return {"a case is left that was neither closed nor refuted",
                    "prove a `lemma` that closes it, and try again"};
          },
          [](logic::Limit limit) { return describe_limit(limit); },
          [](StopReason stop) -> ReasonText {
            if (stop == StopReason::Memory) return {"the memory limit was reached", "raise it with `--memory`"};
            return {"the time limit was reached", "raise it with `--timeout`"};
          },
          [](const ConditionStatus& status) { return describe_status(status); },
          [](const reason::OpenSort& open) -> ReasonText {
            return {fmt::format("{} may have other values than its constructors give, so it is not split",
                                in_backquotes(open.sort->name.view())),
                    "if it has none, declare it in a `mod!`, with `{constr}` on its constructors"};
          },
          [](const reason::Refused& refused) -> ReasonText {
            return {fmt::format("the kernel refused the proof that was found, since it is not so that {}",
                                refused.requirement),
                    "this is a fault in doppio: please report it"};
          },
          [](const reason::UnlistedPlaces& unlisted) -> ReasonText {
            return {fmt::format("the places where the rule {} can apply cannot be listed",
                                in_backquotes(logic::rule_name(unlisted.rule))),
                    "let its left side be a whole state, or a part at a fixed depth, of constructors"};
          },
          [](const reason::Unconfirmed&) -> ReasonText {
            return {"a violation was found that plain rewriting does not confirm",
                    "`check definitions` shows where the equations leave room for two readings"};
          },
          [&](const reason::MayBreak& doubt) -> ReasonText {
            const std::string axiom = doubt.axiom ? in_backquotes(Printer(module).axiom(*doubt.axiom))
                                                  : "the attributes of " + in_backquotes(doubt.op->name.view());
            return {"a counterexample was found, but it may break " + axiom,
                    "if the claim follows from that, prove the steps between with `lemma`"};
          },
          [](const reason::OnlyUnlisted&) -> ReasonText {
            return {"it is false if a loose sort has other values than its `{constr}` constants",
                    "if it has none, declare it in a `mod!`"};
          },
          [&](const reason::RunsToFalse& run) -> ReasonText {
            return {fmt::format("{} comes out false when it is reduced, so one of the following cannot hold",
                                in_backquotes(ProofPrinter(module).term(run.instance))),
                    {}};
          },
          [](const reason::NothingInferred& failure) { return describe_inference(failure); },
      },
      given);
}

std::string reason_lines(const ReasonText& words) {
  return fmt::format("note: {}\n", words.what) + (words.next.empty() ? "" : fmt::format("  next: {}\n", words.next));
}

std::string describe_reasons(const Module& module, const Reasons& reasons) {
  std::string text;
  for (const Reason& given : reasons) text += reason_lines(describe_reason(module, given));
  return text;
}

}  // namespace doppio
