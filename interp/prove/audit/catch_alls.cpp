#include "prove/audit/catch_alls.h"

#include <fmt/core.h>

#include "module/theory.h"
#include "prove/audit/formula.h"
#include "prove/audit/left_sides.h"
#include "prove/audit/questions.h"
#include "prove/cover/naming.h"
#include "solve/bench.h"
#include "solve/solver.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"
#include "term/expr_theory.h"

namespace doppio::audit {
namespace {

bool tests_a_sort(const Expr& term) {
  return any_subterm(term, [](const Expr& part) { return has_builtin_head(part, Builtin::HasSort); });
}

// In a score, an equation with a condition after a definition is mostly a lemma about it.
bool may_be_lemma(const Axiom& axiom) { return axiom.condition && !axiom.otherwise && !tests_a_sort(axiom.rhs); }

// A constant that a module defines is as unknown as what it stands for.
bool has_arbitrary_part(const Generators& generators, const Expr& term, std::vector<const Operator*>& seen) {
  const Module& module = generators.module();
  return any_subterm(term, [&](const Expr& part) {
    if (!generators.is_arbitrary(part) || contains(seen, part.op())) return false;
    if (!part.is_application() || part.op()->scratch) return true;
    seen.push_back(part.op());
    const std::vector<const Axiom*> axioms = module.theory().axioms(module.signature().symbol_of(part));
    return axioms.empty() || std::ranges::any_of(axioms, [&](const Axiom* axiom) {
             return has_arbitrary_part(generators, axiom->rhs, seen);
           });
  });
}

bool has_unknowns(const Passage& passage, const Generators& generators) {
  std::vector<const Operator*> seen;
  return (!passage.searches && !passage.term.is_ground()) || has_arbitrary_part(generators, passage.term, seen);
}

// The assumptions of a block must not decide what holds of `owner` for all blocks.
ModulePtr without_block(ModulePtr module, const Module& owner) {
  while (module->base() && module->base()->includes(&owner)) module = module->base();
  return module;
}

// Whether the two sides of each critical pair come to one term in a few steps.
bool is_seen_to_agree(solve::Bench& bench, const logic::Overlap& overlap) {
  constexpr std::uint64_t kMostRewrites = 10'000;
  logic::TermPool& terms = bench.reading.terms();
  const auto reduced = [&](logic::Id side) {
    return bench.engine.reduce(*bench.reading.module(), terms.to_expr(side), {.rewrite_limit = kMostRewrites}).result;
  };
  try {
    return overlap.is_complete && std::ranges::all_of(overlap.pairs, [&](const logic::CriticalPair& pair) {
             return equivalent(terms.signature(), reduced(pair.left), reduced(pair.right));
           });
  } catch (const Stopped& stopped) {
    if (stopped.reason() != StopReason::Steps) throw;
    return false;
  }
}

// Whether an earlier equation of its own module may take a call from it, and give another result. This only picks the
// reductions that the solver has to confirm: a proof that all the equations of a large score agree takes too long.
bool may_yield(solve::Bench& bench, const Module& owner, const Axiom& axiom) {
  const logic::Reading& reading = bench.reading;
  const auto is_rival = [&](const logic::Overlap* overlap) {
    const auto is_it = [&](const auto& own) { return own.get() == overlap->rival->written; };
    if (overlap->kind != logic::Overlap::Kind::Earlier || overlap->is_shadowed ||
        std::ranges::none_of(owner.own_axioms(), is_it))
      return false;
    return !is_seen_to_agree(bench, *overlap) &&
           (overlap->is_exception || bench.conditions.refute(reading.conditions().of_overlap(*overlap)));
  };
  const logic::EquationList& definitions =
      reading.equations().definitions(reading.terms().signature().symbol_of(axiom.lhs));
  const auto equation = std::ranges::find(definitions, &axiom, &logic::Equation::written);
  try {
    return equation != definitions.end() && std::ranges::any_of(reading.overlaps().of(**equation), is_rival);
  } catch (const logic::GiveUp&) {
    return true;
  }
}

}  // namespace

std::vector<const Axiom*> CatchAllAudit::suspects_in(const ModulePtr& module) {
  LeftSides sides(*module);
  std::optional<solve::Bench> bench;  // Only a module that is met for the first time is read.
  const auto is_suspect = [&](const Module& owner, const Axiom& later) {
    if (later.is_transition() || !later.executable) return false;
    // What a block says of the operators of its module is a case or a lemma.
    if (owner.base() && (later.lhs.is_ground() || !later.lhs.is_application() || !later.lhs.op()->scratch))
      return false;
    if (later.otherwise || tests_a_sort(later.rhs)) return true;
    // An equality of constructor terms is a law, and catches nothing.
    const bool is_law = is_equality(later.lhs) && !std::ranges::all_of(later.lhs.args(), &Expr::is_variable);
    if (is_law || !later.lhs.is_application() || !sides.follows_rival(owner, later)) return false;
    if (owner.base() || !module->signature().builtin_operator(Builtin::Implies)) return !later.condition;
    if (!bench) bench.emplace(without_block(module, owner), engine_);
    if (!bench->reading.module()->includes(&owner)) bench.emplace(module, engine_);
    bench->reading.activate();
    if (!is_equality(later.lhs)) return may_yield(*bench, owner, later);
    return later.lhs.arg(0) != later.lhs.arg(1) && bench->reading.equations().has_catch_all_equality(
                                                       bench->reading.terms().signature().sort_of(later.lhs.arg(0)));
  };
  std::vector<const Axiom*> all;
  for (const Module* owner : module->closure()) {
    if (owner->from_prelude) continue;
    // A block may have gained equations since its last reduction.
    if (owner->base()) suspects_.erase(owner);
    if (!suspects_.contains(owner)) {
      std::vector<const Axiom*> found;
      for (const auto& axiom : owner->own_axioms()) {
        if (is_suspect(*owner, *axiom)) found.push_back(axiom.get());
      }
      suspects_[owner] = std::move(found);
    }
    all.insert(all.end(), suspects_[owner].begin(), suspects_[owner].end());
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
  watch.suspects = suspects_in(passage.module);
  if (!watch.suspects.empty())
    engine_.reduce(*passage.module, passage.term, {.counted = true, .observer = &watch, .symbol_limit = 1});
  if (!watch.fired) return {};
  return {
      fmt::format("{}, used where {}", quote(Printer(*passage.module).axiom(*watch.fired)),
                  tests_a_sort(watch.fired->rhs) ? "`:is` may not know the sort" : "an equation before it may apply"),
      may_be_lemma(*watch.fired)};
}

void CatchAllAudit::add(const Passage& passage, const Generators& generators, bool has_doubts) {
  if (!has_doubts && !has_unknowns(passage, generators)) return;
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
    Solver solver(passage.module, engine_, kernel::Hypotheses::ArePremises);
    answer = ask(solver, question, {.cases = 100, .induction = false});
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
