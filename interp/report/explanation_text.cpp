#include "report/explanation_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "inspect/abstraction.h"
#include "prove/block_declarations.h"
#include "report/reduction_text.h"
#include "report/trace_text.h"
#include "support/diagnostic.h"

namespace doppio {
namespace {

using namespace inspect;

constexpr std::size_t kAxiomsShown = 6;
constexpr std::size_t kTermsShown = 4;

// The normal form of `not p` is `true xor p`, which few would recognise.
std::string text_of_term(const Printer& printer, const Expr& term) {
  const bool is_negation = has_builtin_head(term, Builtin::Xor) && has_builtin_head(term.arg(0), Builtin::True);
  return shortened(is_negation ? "not " + printer.operand(term.arg(1)) : printer.term(term));
}

class Wording {
 public:
  Wording(const Module& module, bool hides_formulas)
      : module_(module), printer_(module), hides_formulas_(hides_formulas) {}

  [[nodiscard]] std::string term(const Expr& expr) const { return "`" + text_of_term(printer_, expr) + "`"; }

  [[nodiscard]] std::string miss(const NearMiss& miss) const {
    switch (miss.kind) {
      case NearMiss::Kind::Undecided: return "matches, but its condition stays at " + term(miss.part);
      case NearMiss::Kind::NeedsForm:
        return miss.other ? fmt::format("needs {} to be {}", term(miss.part), term(miss.other))
                          : fmt::format("needs to know the form of {}", term(miss.part));
      case NearMiss::Kind::NeedsEqual:
        return fmt::format("needs {} and {} to be the same term", term(miss.part), term(miss.other));
      case NearMiss::Kind::Shadowed:
        return fmt::format("never matches, as {} is first rewritten to {}; write that in its left side",
                           term(miss.part), term(miss.other));
      case NearMiss::Kind::NotExecutable: return "matches, but is not executable; `apply` can use it";
      case NearMiss::Kind::Transition: return "matches, but `red` uses no transitions; `exec` and the searches do";
      case NearMiss::Kind::Withheld:
        return miss.axiom->behavioural ? "matches, but is behavioural, and this place is not observed; try `bred`"
                                       : "matches, but a strategy keeps it from being tried here";
      case NearMiss::Kind::WouldLoop:
        return "matches only with an identity element for a variable, and is not used so, as it would loop";
      case NearMiss::Kind::False: return fmt::format("matches, but its condition {} is false", term(miss.part));
      default:
        return miss.other.is_variable() ? fmt::format("wants a term of sort {} where {} is",
                                                      printer_.sort(miss.other.sort()), term(miss.part))
                                        : fmt::format("wants {} where {} is", term(miss.other), term(miss.part));
    }
  }

  [[nodiscard]] std::string headline(const StuckTerm& stuck) const {
    const Expr& call = stuck.term;
    switch (stuck.kind) {
      case StuckTerm::Kind::IllSorted:
        return fmt::format("{} is ill-sorted: {} has sort {}, not {}", term(call), term(stuck.part),
                           module_.signature().sorts().display_name(module_.signature().sort_of(stuck.part)),
                           printer_.sort(stuck.wanted));
      case StuckTerm::Kind::Conditional:
        return fmt::format("an `if` waits, as its condition stays at {}", term(call.arg(0)));
      case StuckTerm::Kind::Unevaluated:
        return fmt::format("{} is not evaluated, as a strategy leaves its place alone", term(call));
      case StuckTerm::Kind::Equality: return fmt::format("nothing says whether {}", term(call));
      case StuckTerm::Kind::Constructors:
        return fmt::format("{} is open: `=` knows nothing of constructors until an equation says when they are equal",
                           term(call));
      default: break;
    }
    if (!stuck.misses.empty()) return term(call) + " is stuck:";
    if (call.op()->builtin() != Builtin::None)
      return fmt::format("{} is stuck: the built-in {} computes only on literals", term(call),
                         quote(call.op()->name.view()));
    return fmt::format("no equation says what {} is", term(call));
  }

  [[nodiscard]] std::string stuck(const StuckTerm& stuck) const {
    const std::vector<NearMiss>& misses = stuck.misses;
    const auto waits_alike = [&](const NearMiss& each) {
      return each.kind == NearMiss::Kind::NeedsForm && !each.other && each.part == misses[0].part;
    };
    if (misses.size() > 1 && std::ranges::all_of(misses, waits_alike)) {
      return fmt::format("-- {} is stuck: its {} equations, from {} on, need to know the form of {}\n",
                         term(stuck.term), misses.size(), line_of(*misses[0].axiom), term(misses[0].part));
    }
    std::string text = fmt::format("-- {}\n", headline(stuck));
    // Those that do not match say something only if none came nearer.
    const bool some_match = !misses.empty() && misses[0].kind < NearMiss::Kind::NeedsForm;
    std::size_t shown = 0;
    for (const NearMiss& each : misses) {
      if (shown == kAxiomsShown || (some_match && each.kind >= NearMiss::Kind::NeedsForm)) break;
      text += fmt::format("--   {}\n--     {}\n", located_axiom(printer_, *each.axiom), miss(each));
      ++shown;
    }
    if (shown == kAxiomsShown && misses.size() > shown)
      text += fmt::format("--   and {} more\n", misses.size() - shown);
    return text;
  }

  [[nodiscard]] std::string block(const Expr& goal, const SplitCase& each) const {
    const bool is_block = module_.base() != nullptr;
    std::string text = fmt::format("open {} .\n", (is_block ? *module_.base() : module_).title);
    text += block_declarations(module_) + block_declarations(*each.layer);
    const Printer printer(*each.layer);
    for (const auto& axiom : each.layer->own_axioms()) text += fmt::format("  {} .\n", printer.axiom(*axiom));
    const bool is_formula =
        each.result && (has_builtin_head(each.result, Builtin::Xor) || has_builtin_head(each.result, Builtin::And));
    const std::string result = !each.result                    ? "takes long"
                               : is_formula && hides_formulas_ ? "needs further cases"
                                                               : "gives " + text_of_term(printer, each.result);
    return text + fmt::format("  red {} .  -- {}\nclose\n", printer.term(goal), result);
  }

  [[nodiscard]] std::string split(const Expr& goal, const CaseSplit& split) const {
    std::string text = fmt::format("-- Next, split on {}:\n", term(split.subject));
    if (split.is_recursive)
      text += "-- (Its sort is recursive: if the same question comes back, the proof needs induction on it.)\n";
    for (const SplitCase& each : split.cases) text += block(goal, each);
    return text;
  }

 private:
  const Module& module_;
  Printer printer_;
  bool hides_formulas_;
};

std::string_view describe_flaw(Repeated::Flaw flaw) {
  switch (flaw) {
    case Repeated::Flaw::RightSideRecurs: return "its left side matches again in its right side";
    case Repeated::Flaw::ConditionRecurs: return "its left side matches again in its condition";
    case Repeated::Flaw::Permutes: return "it only swaps the arguments; give the operator the attribute `comm` instead";
    default: return {};
  }
}

std::string describe(const Module& module, const Expr& term, const Reduction& reduction, const Explanation& explanation,
                     bool hides_formulas) {
  const Wording wording(module, hides_formulas);
  const Printer printer(module);
  std::string text;
  for (const FalseStep& step : explanation.falsity) {
    text += fmt::format("-- {}{} is false{}\n", text.empty() ? "" : "in which ", wording.term(step.term),
                        step.axiom ? ", by\n--   " + located_axiom(printer, *step.axiom) : "");
  }
  text += describe_caveats(printer, reduction);
  const std::vector<StuckTerm>& stuck = explanation.stuck;
  for (const StuckTerm& each : std::span(stuck).first(std::min(stuck.size(), kTermsShown))) text += wording.stuck(each);
  if (stuck.size() > kTermsShown) text += "-- More terms are stuck; `why TERM .` explains any one.\n";
  if (explanation.split) return text + wording.split(term, *explanation.split);
  if (has_builtin_head(reduction.result, Builtin::False) && module.base() && !module.own_axioms().empty())
    text += "-- So the claim is wrong, or this case cannot arise, and a lemma has to say so.\n";
  if (!text.empty()) return text;
  return fmt::format("-- {} is a value: nothing in it is stuck.\n", wording.term(reduction.result));
}

}  // namespace

std::string describe_runaway(const Module& module, std::span<const Repeated> repeated) {
  if (repeated.empty()) return {};
  const Printer printer(module);
  // Those with a flaw are not left out.
  std::vector<Repeated> ordered(repeated.begin(), repeated.end());
  std::ranges::stable_sort(ordered, {}, [](const Repeated& each) { return each.flaw == Repeated::Flaw::None; });
  std::string text = fmt::format("it was using {} again and again:\n", ordered.size() == 1 ? "this" : "these");
  for (const Repeated& each : std::span(ordered).first(std::min(ordered.size(), kAxiomsShown))) {
    text += fmt::format("  {}\n", located_axiom(printer, *each.axiom));
    if (each.flaw != Repeated::Flaw::None) text += fmt::format("    {}\n", describe_flaw(each.flaw));
  }
  if (ordered.size() > kAxiomsShown)
    text += fmt::format("  and {} more; `set profile on` counts them\n", ordered.size() - kAxiomsShown);
  return text;
}

std::string describe_explanation(const Module& module, const Expr& term, const Reduction& reduction,
                                 const Explanation& explanation) {
  return describe(module, term, reduction, explanation, false);
}

std::string describe_stuck_goal(const Module& module, const Expr& term, const Reduction& reduction,
                                Explanation explanation) {
  constexpr std::size_t kCasesShown = 4;
  constexpr std::size_t kStuckShown = 2;
  const Printer printer(module);
  std::string text = has_builtin_head(reduction.result, Builtin::False) ? "-- It gives false.\n" : "";
  Abstraction abstraction(module.signature(), reduction.result);
  // A lone atom that is the goal itself makes no cases.
  const bool has_cases = text.empty() && !(abstraction.atoms().size() == 1 && abstraction.atoms()[0] == term);
  const std::vector<Abstraction::Assignment> cases = abstraction.failures(has_cases ? kCasesShown + 1 : 0);

  if (!cases.empty())
    text +=
        fmt::format("-- {} left, in which it would be false:\n", cases.size() == 1 ? "One case is" : "These cases are");
  for (const Abstraction::Assignment& each : std::span(cases).first(std::min(cases.size(), kCasesShown))) {
    std::vector<std::string> literals;
    for (const auto& [atom, value] : each)
      literals.push_back(fmt::format("{} = {}", shortened(printer.operand(abstraction.atoms()[atom])), value));
    text += fmt::format("--   {}\n", fmt::join(literals, ", "));
  }
  if (cases.size() > kCasesShown) text += "--   and more\n";
  explanation.stuck.resize(std::min(explanation.stuck.size(), kStuckShown));
  const bool has_more = explanation.split || !explanation.stuck.empty() || cases.empty();
  return has_more ? text + describe(module, term, reduction, explanation, true) : text;
}

}  // namespace doppio
