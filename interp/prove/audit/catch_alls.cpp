#include "prove/audit/catch_alls.h"

#include <fmt/core.h>

#include "module/theory.h"
#include "prove/audit/formula.h"
#include "prove/citp/overlaps.h"
#include "prove/cover/generators.h"
#include "prove/cover/naming.h"
#include "prove/solver.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

bool tests_a_sort(const Expr& term) {
  return any_subterm(term, [](const Expr& part) { return has_builtin_head(part, Builtin::HasSort); });
}

// In a score, an equation with a condition after a definition is mostly a lemma about it.
bool may_be_lemma(const Axiom& axiom) { return axiom.condition && !axiom.otherwise && !tests_a_sort(axiom.rhs); }

// A constant that a module defines is as unknown as what it stands for.
bool has_arbitrary_part(const Module& module, const Expr& term, std::vector<const Operator*>& seen) {
  return any_subterm(term, [&](const Expr& part) {
    if (!Generators(module).is_arbitrary(part) || contains(seen, part.op())) return false;
    if (!part.is_application() || part.op()->scratch) return true;
    seen.push_back(part.op());
    const std::vector<const Axiom*> axioms = module.theory().axioms(module.signature().symbol_of(part));
    return axioms.empty() || std::ranges::any_of(axioms, [&](const Axiom* axiom) {
             return has_arbitrary_part(module, axiom->rhs, seen);
           });
  });
}

bool has_unknowns(const Passage& passage) {
  std::vector<const Operator*> seen;
  return (!passage.searches && !passage.term.is_ground()) || has_arbitrary_part(*passage.module, passage.term, seen);
}

// Going by the tops of the arguments alone. An equality of constructor terms is a law, and catches nothing.
bool may_include(const Expr& general, const Expr& special) {
  if (general.op() != special.op() ||
      (is_equality(general) && !std::ranges::all_of(general.args(), &Expr::is_variable)))
    return false;
  return std::ranges::equal(general.args(), special.args(), [](const Expr& a, const Expr& b) {
    return a.is_variable() || (a.op() == b.op() && (a.is_application() || a == b));
  });
}

}  // namespace

std::vector<const Axiom*> CatchAllAudit::suspects_in(const Module& module) {
  std::vector<const Axiom*> all;
  for (const Module* owner : module.closure()) {
    if (owner->from_prelude) continue;
    // A block may have gained equations since its last reduction.
    if (owner->base()) suspects_.erase(owner);
    const auto [known, is_new] = suspects_.try_emplace(owner);
    const auto own = owner->own_axioms();
    for (auto axiom = own.begin(); is_new && axiom != own.end(); ++axiom) {
      const Axiom& later = **axiom;
      if (later.is_transition() || !later.executable) continue;
      // What a block says of the operators of its module is a case or a lemma.
      if (owner->base() && (later.lhs.is_ground() || !later.lhs.is_application() || !later.lhs.op()->scratch)) continue;
      const bool follows_special =
          std::any_of(own.begin(), axiom, [&](const auto& earlier) { return may_include(later.lhs, earlier->lhs); });
      if (later.otherwise || tests_a_sort(later.rhs) ||
          (follows_special &&
           (owner->base() ? !later.condition : citp::may_be_catch_all(engine_, module, later, module))))
        known->second.push_back(&later);
    }
    all.insert(all.end(), known->second.begin(), known->second.end());
  }
  return all;
}

CatchAllAudit::Step CatchAllAudit::suspect_step(const Passage& passage) {
  if (tests_a_sort(passage.term)) return {"`:is`, applied to what is not known"};
  struct Watch final : Observer {
    void on_rewrite(const Axiom& axiom) override {
      const auto is_it = [&](const Axiom* suspect) {
        return suspect->span.file == axiom.span.file && suspect->span.begin == axiom.span.begin;
      };
      if (fired && !may_be_lemma(*fired)) return;
      if (const auto found = std::ranges::find_if(suspects, is_it); found != suspects.end()) fired = *found;
    }
    std::vector<const Axiom*> suspects;
    const Axiom* fired = nullptr;
  } watch;
  watch.suspects = suspects_in(*passage.module);
  if (!watch.suspects.empty())
    engine_.reduce(*passage.module, passage.term, {.counted = true, .observer = &watch, .symbol_limit = 1});
  if (!watch.fired) return {};
  return {
      fmt::format("{}, used where {}", quote(Printer(*passage.module).axiom(*watch.fired)),
                  tests_a_sort(watch.fired->rhs) ? "`:is` may not know the sort" : "an equation before it may apply"),
      may_be_lemma(*watch.fired)};
}

void CatchAllAudit::add(const Passage& passage, bool has_doubts) {
  if (!has_doubts && !has_unknowns(passage)) return;
  Step suspect = suspect_step(passage);
  std::string& step = suspect.description;
  // A step that is listed as taken on trust already is not worth more of the solver's time.
  const auto lists_it = [&](const Unconfirmed& one) { return one.step == step && one.counter_example.empty(); };
  if (step.empty() || std::ranges::any_of(unconfirmed_, lists_it)) return;
  Answer answer;
  if (!passage.searches) {
    Question question{passage.term};
    const Operator* differ = passage.module->signature().builtin_operator(Builtin::NotIdentical);
    for (const auto& [a, b] : passage.presumed) question.assumptions.push_back(Expr::application(differ, {a, b}));
    answer = Solver(passage.module, engine_).ask(question, {.cases = 100, .induction = false});
  }
  if (answer.proved()) return;
  // A counter-model that has to choose what functions mean may not be one that the author would allow.
  const auto is_value = [](const Assumption& value) { return value.left.args().empty(); };
  if (answer.counter_model.empty() || !std::ranges::all_of(answer.counter_model, is_value)) answer = {};
  std::string example = answer.status == Answer::Status::Refuted ? "it is false" : "";
  if (suspect.counts_only_if_refuted && example.empty()) return;
  Naming naming(*passage.module);
  const Printer printer(*passage.module);
  for (const Assumption& value : answer.counter_model) {
    example += fmt::format("{} {} = {}", &value == answer.counter_model.data() ? " where" : ",",
                           printer.operand(value.left), printer.operand(naming.named(value.right)));
  }
  unconfirmed_.push_back({passage.span, spelling_of(conclusion_of(passage.term)), std::move(step), std::move(example)});
}

void CatchAllAudit::judge(std::span<const Passage> passages, std::vector<Finding>& findings) const {
  if (unconfirmed_.empty()) return;
  HashMap<std::string, std::size_t> blocks;
  for (const Passage& passage : passages) ++blocks[spelling_of(conclusion_of(passage.term))];
  for (const Unconfirmed& one : unconfirmed_) {
    // Where the goal has further blocks, one of them may be for the values that the earlier equation takes.
    const bool fails = !one.counter_example.empty() && blocks[one.term] == 1;
    findings.push_back({fails ? FindingKind::Undecided : FindingKind::Unjudged, SourcePlace::of(one.span),
                        "this `true` rests on " + one.step, one.counter_example});
  }
}

}  // namespace doppio::audit
