#include "api/definitions.h"

#include <cassert>

#include "logic/places.h"
#include "prove/knowledge.h"
#include "solve/bench.h"
#include "support/diagnostic.h"

namespace doppio::api {
namespace {

using namespace solve;
using Kind = SideCondition::Kind;
using Status = ConditionStatus::Status;

class Listing {
 public:
  explicit Listing(Bench& bench) : bench_(bench), reading_(bench.reading), conditions_(reading_.conditions()) {
    const Vocabulary& vocabulary = reading_.vocabulary();
    std::ranges::copy_if(vocabulary.symbols(), std::back_inserter(symbols_), [&](SymbolId symbol) {
      return std::ranges::any_of(vocabulary.signature().symbol(symbol).ranks,
                                 [&](const Rank& rank) { return !vocabulary.is_from_prelude(rank); });
    });
  }

  ConditionIds ids;

  void add_totality() {
    for (const SymbolId symbol : symbols_) {
      const OpRole role = reading_.vocabulary().role(symbol);
      const Symbol& head = reading_.terms().signature().symbol(symbol);
      if ((role == OpRole::Defined || role == OpRole::Builtin) && head.arity() > 0 && !head.polymorphic)
        add_unique(ids, conditions_.totality(symbol));
    }
  }

  void add_overlaps(bool with_declared_exceptions) {
    for (const SymbolId symbol : symbols_) {
      for (const Overlap* overlap : reading_.overlaps().of(symbol)) {
        const bool is_declared = overlap->equation->axiom.otherwise || overlap->kind == Overlap::Kind::Builtin;
        if (with_declared_exceptions || !is_declared) add_unique(ids, conditions_.of_overlap(*overlap));
      }
    }
  }

  void add_definitions_and_axioms() {
    for (const SymbolId symbol : symbols_) {
      for (const ConditionId id : conditions_.of_definition(symbol)) add_unique(ids, id);
    }
    for (const Equation* axiom : reading_.equations().axioms()) add_unique(ids, conditions_.of_axiom_among_all(*axiom));
  }

  // What a claim would need that reached every operator and rule.
  void add_cone() {
    TermPool& terms = reading_.terms();
    std::vector<Id> calls;
    for (const SymbolId symbol : symbols_) {
      if (terms.signature().symbol(symbol).polymorphic) continue;
      for (const Id call : general_calls(reading_.values(), symbol)) calls.push_back(call);
    }
    std::vector<Root> roots;
    for (const Axiom* rule : rules_of(*reading_.module())) {
      if (rule->from_prelude) continue;
      const auto sort_of = [&](const Expr& side) {
        return reading_.values().sort_of(terms.intern(side, Shape::Unknown));
      };
      const SortId both = terms.sorts().join(sort_of(rule->lhs), sort_of(rule->rhs));
      Ids guards;
      if (rule->condition) roots.push_back({rule->condition, rule->span});
      if (rule->condition) guards.push_back(terms.intern(rule->condition, Shape::Unknown));
      roots.push_back({rule->rhs, rule->span, guards,
                       terms.sorts().sort(terms.sorts().is_error(both) ? sort_of(rule->lhs) : both)});
    }
    const Cone cone =
        reading_.cone(roots, calls, Range::AllValues, [&](ConditionId id) { return bench_.conditions.show(id); });
    for (const ConditionId id : cone.conditions) {
      const Condition& condition = conditions_[id];
      // A call of a total operator says nothing new, nor does a model of only some axioms.
      if (condition.implied_by && condition.method == Condition::Method::Model) continue;
      if (!condition.implied_by || !bench_.conditions.show(*condition.implied_by)) add_unique(ids, id);
    }
  }

 private:
  Bench& bench_;
  const logic::Reading& reading_;
  const Conditions& conditions_;
  std::vector<SymbolId> symbols_;  // Those with a declaration outside the prelude.
};

DefinitionRow::Standing standing_of(const Condition& condition, Status status) {
  using Row = DefinitionRow::Standing;
  if (status == Status::Shown) return Row::Shown;
  if (condition.overlap && condition.overlap->is_exception && !condition.overlap->is_law) return Row::Yields;
  if (status == Status::Open) return Row::Open;
  return condition.subject.kind == Kind::Totality ? Row::Partial : Row::Refuted;
}

}  // namespace

std::vector<DefinitionRow> check_definitions(Engine& engine, const ModulePtr& module, const Knowledge& knowledge,
                                             DefinitionTopic topic) {
  std::vector<DefinitionRow> rows;
  try {
    Bench bench(module, engine);
    bench.conditions.lemmas = knowledge.theorems().lemmas(bench.reading);
    Listing listing(bench);
    if (topic != DefinitionTopic::Overlaps) listing.add_totality();
    if (topic != DefinitionTopic::Cases) listing.add_overlaps(topic == DefinitionTopic::All);
    if (topic == DefinitionTopic::All) {
      listing.add_definitions_and_axioms();
      listing.add_cone();
    }
    for (const ConditionId id : listing.ids) {
      ConditionStatus status = bench.conditions.status(id);
      assert(status.status == Status::Refuted || !status.witness.term);
      rows.push_back({standing_of(bench.reading.conditions()[id], status.status), std::move(status)});
    }
  } catch (const GiveUp&) {
    throw Error(module->span, "the equations of this module have terms or collections that are too large to check");
  }
  std::vector<decltype(Span::file)> files;
  for (const Module* part : module->closure()) add_unique(files, part->span.file);
  std::ranges::stable_sort(rows, {}, [&](const DefinitionRow& row) {
    const Span span = row.status.condition.span;
    return std::pair(std::ranges::find(files, span.file) - files.begin(), span.begin);
  });
  return rows;
}

std::optional<bool> all_hold(std::span<const DefinitionRow> rows) {
  const auto some_is = [&](Status status) {
    return std::ranges::any_of(rows, [&](const DefinitionRow& row) { return row.status.status == status; });
  };
  if (some_is(Status::Refuted)) return false;
  return some_is(Status::Open) ? std::nullopt : std::optional(true);
}

}  // namespace doppio::api
