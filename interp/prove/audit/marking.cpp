#include "prove/audit/marking.h"

#include <fmt/format.h>

#include "logic/footprint.h"
#include "prove/audit/formula.h"
#include "prove/invariant/obligations.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

using namespace logic;
using Origin = Statement::Origin;

// The module of a claim, with the functions that the score defines for its proof, as far as they change nothing.
std::unique_ptr<Desk> desk_for(Record& record, const ModulePtr& module, const Sort* state) {
  std::vector<const Setting*> settings;
  HashSet<std::string> keys;
  for (const SetPassage& each : record.passages) {
    if (keys.insert(each.setting.key()).second) settings.push_back(&each.setting);
  }
  Surveyor surveyor;
  std::deque<Setting> of_commands;
  for (const Outcome& outcome : record.outcomes) {
    if (!outcome.subject.module || !is_established(outcome.verdict)) continue;
    std::vector<const Axiom*> axioms;
    for (const auto& axiom : outcome.subject.module->own_axioms()) axioms.push_back(axiom.get());
    settings.push_back(&of_commands.emplace_back(surveyor.setting(outcome.subject.module, axioms)));
    // The predicates of a command may be abbreviations that its block declares.
    Setting& setting = of_commands.back();
    for (const auto& op : outcome.subject.module->own_operators()) {
      if (!setting.scaffolding.abbreviations.contains(op.get())) continue;
      setting.own.operators.push_back(op.get());
      setting.own.axioms.push_back(setting.scaffolding.abbreviations.at(op.get()));
    }
  }
  const Calculator calculator = solve::calculator_of(record.engine);
  const logic::Reading claimed(module, calculator);
  std::vector<Span> refused;
  // A new function that gives states would be read as one more action.
  const auto refuse_actions = [&](const Contribution& contribution) {
    for (const Operator* op : contribution.operators) {
      if (op->result->name == state->name) refused.push_back(op->span);
    }
  };
  for (const Setting* setting : state ? settings : std::vector<const Setting*>()) {
    refuse_actions(setting->own);
    for (const auto& entry : setting->survey->contributions) refuse_actions(entry.second);
  }
  for (int attempt = 0; attempt < 2; ++attempt) {
    Stage stage(module, settings, refused);
    const logic::Reading wider(stage.module(), calculator);
    claimed.activate();
    if (only_adds_definitions(claimed, wider)) return open_desk(record, std::move(stage));
    for (const Equation* axiom : wider.equations().axioms()) refused.push_back(axiom->written->span);
  }
  return open_desk(record, Stage(module, {}, {}));
}

// For a module, and the sort of the states if the claim is an invariant.
struct Place {
  std::unique_ptr<Desk> desk;
  // The invariants of one system lean on each other, so the claims that assume nothing share the proofs of them.
  std::optional<System> system;
  std::unique_ptr<Hearing> hearing;
};
using Desks = std::map<std::pair<const Module*, const Sort*>, Place>;

class Marker {
 public:
  Marker(Record& record, const Claim& claim, Desks& desks) : record_(record), claim_(claim), desks_(desks) {}

  bool run() {
    if (claim_.kind == Claim::Kind::Unreadable) return false;
    if (sizes_of(*claim_.module) != claim_.sizes) return fail("its module has been added to since it was made");
    if (claim_.kind == Claim::Kind::Reduction)
      return claim_.result.empty() || fail("the reduction gives something else", claim_.result);
    if (claim_.kind == Claim::Kind::Temporal) return is_checked();
    try {
      const auto system_in = [&](const logic::Reading& reading) {
        return solve::system_of(reading, {reading.module(), claim_.predicates, claim_.start.state,
                                          claim_.start.predicate, false, claim_.span});
      };
      if (claim_.kind == Claim::Kind::Invariant)
        system_ = system_in(logic::Reading(claim_.module, solve::calculator_of(record_.engine)));
      const Sort* state = system_ ? system_->state : nullptr;
      Place& place = desks_[{claim_.module.get(), state}];
      if (!place.desk) place.desk = desk_for(record_, claim_.module, state);
      desk_ = place.desk.get();
      desk_->bench.reading.activate();
      if (system_ && system_in(desk_->bench.reading) != *system_)
        return fail("the score has added steps to its system");
      return claim_.is_to_refute ? is_refuted() : is_proved(place);
    } catch (const Error& error) {
      return fail(error.diagnostic().message, error.diagnostic().hint);
    } catch (const GiveUp& stop) {
      return fail("the proof is too large to be followed",
                  record_.options.wording.reasons(*claim_.module, {stop.limit}));
    }
  }

 private:
  bool fail(const std::string& why, std::string detail = {}) {
    return fail(SourcePlace::of(claim_.span), why, std::move(detail));
  }

  bool fail(SourcePlace place, const std::string& why, std::string detail) {
    record_.report.findings.push_back({FindingKind::Claim, std::move(place),
                                       fmt::format("claim {}: {}", quote(claim_.name), why), std::move(detail)});
    return false;
  }

  [[nodiscard]] bool counts(const Outcome& outcome) const {
    // No block or diagram can refute a temporal formula.
    const bool has_no_other_way = claim_.kind == Claim::Kind::Temporal && claim_.is_to_refute;
    return is_about_module(outcome) && (outcome.subject.is_by_hand || !record_.options.by_hand || has_no_other_way);
  }

  [[nodiscard]] bool is_about_module(const Outcome& outcome) const {
    return outcome.subject.module && spelling_of(*outcome.subject.module) == spelling_of(*claim_.module);
  }

  // Where the score has no block for the claim, a command was meant to prove it.
  bool blame_command() {
    const auto is_meant = [&](const Outcome& outcome) {
      return outcome.subject.module && outcome.subject.module->includes(claim_.module.get()) &&
             outcome.subject.path_formula.empty() && outcome.subject.predicates.empty() == !system_;
    };
    for (const Outcome& outcome : record_.outcomes) {
      if (!is_meant(outcome) || is_established(outcome.verdict)) continue;
      return !fail(
          fmt::format("no block is about it, and the command at {} has not proved it", location_of(outcome.span)));
    }
    const auto is_barred = [&](const Outcome& outcome) { return is_meant(outcome) && !outcome.subject.is_by_hand; };
    const auto barred = std::ranges::find_if(record_.outcomes, is_barred);
    if (record_.options.by_hand && barred != record_.outcomes.end()) {
      record_.report.findings.push_back({FindingKind::Warning, SourcePlace::of(barred->span),
                                         "with `--by-hand`, what this command proves does not count for a claim"});
    }
    return false;
  }

  // That a command is `refuted` is no failure where a claim asks for it. Always true.
  bool excuse(const Outcome& outcome) {
    const SourcePlace place = SourcePlace::of(outcome.span);
    std::erase_if(record_.report.findings, [&](const Finding& finding) {
      return finding.kind == FindingKind::NotProved && finding.place == place;
    });
    for (doppio::Obligation& obligation : record_.report.obligations) obligation.met |= obligation.place == place;
    return true;
  }

  bool is_checked() {
    const auto settles_it = [&](const Outcome& outcome) {
      return outcome.subject.path_formula == claim_.path_formula && counts(outcome) &&
             (claim_.is_to_refute ? outcome.verdict == Verdict::Refuted && excuse(outcome)
                                  : is_established(outcome.verdict) && outcome.trusted.empty());
    };
    if (std::ranges::any_of(record_.outcomes, settles_it)) return true;
    const bool wants_diagram = record_.options.by_hand && !claim_.is_to_refute;
    return fail(fmt::format("no {} has {} just this, in this module", wants_diagram ? "diagram" : "command",
                            claim_.is_to_refute ? "refuted" : "shown"),
                wants_diagram ? "" : fmt::format("modelcheck {} .\n", claim_.text));
  }

  Id formula_of(const Operator* predicate) {
    return desk_->terms.intern(
        invariant_at(desk_->terms.signature(), predicate, system_->state, kernel::state_variable(system_->state)),
        Shape::Variable);
  }

  Ids formulas() {
    Ids all;
    if (claim_.formula) all.push_back(desk_->terms.intern(claim_.formula, Shape::Variable));
    for (const Operator* predicate : claim_.predicates) all.push_back(formula_of(predicate));
    return all;
  }

  // Whether the condition is about the module of the claim, and not about a function that the score has added.
  [[nodiscard]] bool is_the_modules(const SideCondition& condition) const {
    const auto is_new = [&](const Expr& part) {
      return part.is_application() && !claim_.module->signature().has(part.op());
    };
    return (!condition.op || claim_.module->signature().has(condition.op)) && !any_subterm(condition.term, is_new) &&
           std::ranges::none_of(condition.axioms, [&](const Axiom& axiom) { return any_subterm(axiom.lhs, is_new); });
  }

  [[nodiscard]] Id state_variable() const {
    return system_ ? desk_->terms.leaf(Shape::Variable, kernel::state_variable(system_->state)) : Id::None;
  }

  std::unique_ptr<Hearing> open_hearing() {
    auto hearing = std::make_unique<Hearing>(record_, *desk_, system_ ? &*system_ : nullptr);
    Statements& statements = hearing->statements();
    for (const Expr& lemma : claim_.lemmas)
      statements.add(desk_->terms.intern(lemma, Shape::Variable), Origin::Allowed, claim_.span).is_invariant = false;
    for (const Operator* invariant : claim_.invariants)
      statements.add(formula_of(invariant), Origin::Allowed, claim_.span, state_variable());
    hearing->guess();
    return hearing;
  }

  // A hearing that a limit has cut short is not handed on.
  bool is_proved(Place& place) {
    const bool shares = system_ && claim_.lemmas.empty() && claim_.invariants.empty();
    std::unique_ptr<Hearing> hearing =
        shares && place.hearing && place.system == system_ ? std::move(place.hearing) : open_hearing();
    const bool is_met = is_proved(*hearing);
    if (shares) std::tie(place.system, place.hearing) = std::pair(system_, std::move(hearing));
    return is_met;
  }

  bool is_proved(Hearing& hearing) {
    Desk& desk = *desk_;
    Statements& statements = hearing.statements();
    const Id state = state_variable();
    std::vector<Statement*> roots;
    for (const Id formula : formulas()) roots.push_back(&statements.add(formula, Origin::Claim, claim_.span, state));
    for (Statement* root : roots) {
      develop(desk, statements, *root);
      if (!desk.options.by_hand && !is_firm(*root)) derive_from_score(statements, *root);
    }
    const Hearing::Result result = hearing.conclude(roots);
    for (const Statement* root : roots) statements.withdraw(*root);
    const auto has_block = [](const Statement* root) { return !root->used.empty() || root->is_complete(); };
    if (std::ranges::none_of(roots, has_block) && blame_command()) return false;
    std::vector<Finding>& findings = record_.report.findings;
    const bool has_cause =
        std::ranges::any_of(result.gaps, [](const Finding& gap) { return gap.weight() == Weight::Failure; });
    for (const Finding& gap : result.gaps) {
      if (gap.weight() == Weight::Failure && gap.place != SourcePlace::of(claim_.span)) {
        findings.push_back(gap);
      } else if (gap.weight() == Weight::Failure || gap.kind == FindingKind::Lemma) {
        fail(gap.place, gap.message, gap.detail);
      } else if (!has_cause) {
        fail(gap.place, "it takes on trust " + gap.message, gap.detail);
      }
    }
    if (!result.is_proved) return false;
    // On a sort whose values are not listed, an induction only reaches those that the constructors build.
    if (!system_ && roots[0]->is_invariant) {
      return fail("the induction shows it only of the values that the constructors of a loose sort build",
                  "declare the sort in a `mod!`, or claim an invariant\n");
    }
    const auto foreign =
        std::ranges::find_if_not(result.open, [&](const SideCondition& open) { return is_the_modules(open); });
    if (foreign != result.open.end()) return fail("it takes on trust that " + desk.options.wording.proviso(*foreign));
    add_provisos(record_, SourcePlace::of(claim_.span), result.open);
    return true;
  }

  // The solver may go the last step, from what the score has shown.
  void derive_from_score(Statements& statements, Statement& root) {
    std::vector<Statement*> sources = statements.all();
    for (Statement* source : sources) {
      if (source->origin == Origin::Score) develop(*desk_, statements, *source);
    }
    std::erase_if(sources,
                  [](const Statement* source) { return source->origin != Origin::Score && !source->is_given(); });
    order_inductions(*desk_, closure_of(sources));
    std::erase_if(sources, [](Statement* source) { return !is_firm(*source); });
    derive(*desk_, root, sources, {.cases = 2000, .induction = false}, true);
  }

  // Whether the state is written as actions applied to an initial state.
  bool is_reached(Id state) {
    return std::ranges::any_of(system_->origins,
                               [&](const Step& origin) {
                                 Replacements values;
                                 return !origin.condition &&
                                        solve::match(desk_->values, desk_->terms.intern(origin.after, Shape::Variable),
                                                     state, values);
                               }) ||
           std::ranges::any_of(system_->moves.steps, [&](const Step& step) {
             Replacements values;
             return !step.rule &&
                    solve::match(desk_->values, desk_->terms.intern(step.after, Shape::Variable), state, values) &&
                    is_reached(replacement_for(values, desk_->terms.intern(step.before, Shape::Variable)));
           });
  }

  // The block denies an instance. It may say something of the elements of loose sorts in that, but of nothing else.
  bool is_witness(const Block& block, Id formula) {
    TermPool& terms = desk_->terms;
    Replacements values;
    if (!block.passage->holds || !block.form.premises.empty() ||
        !solve::match(desk_->values, formula, terms.negate(desk_->as_unknowns(block.formula)), values))
      return false;
    const Id instance = terms.replace(formula, values);
    const auto is_element = [&](Id unknown) { return desk_->values.is_open(terms[unknown].sort); };
    if (!std::ranges::all_of(terms.leaves(instance, Shape::Unknown), is_element) ||
        (system_ &&
         !is_reached(replacement_for(values, terms.leaf(Shape::Variable, kernel::state_variable(system_->state))))))
      return false;
    std::vector<Id> hypotheses;
    for (const Given& given : block.givens) {
      std::vector<Id> calls;
      terms.collect(
          given.formula,
          [&](Id part) {
            return terms[part].shape == Shape::Application &&
                   desk_->values.vocabulary().role(terms[part].symbol) == OpRole::Defined;
          },
          calls);
      if (given.is_needed && (given.is_quantified || !calls.empty())) return false;
      if (given.is_needed) hypotheses.push_back(desk_->as_unknowns(given.formula));
    }
    return desk_->refute(instance, hypotheses).has_value();
  }

  bool is_refuted_by(const Outcome& outcome) {
    const ProofSubject& subject = outcome.subject;
    if (outcome.verdict != Verdict::Refuted || !counts(outcome)) return false;
    Stage& stage = desk_->stage;
    if (system_) {
      const auto is_claimed = [&](const Operator* predicate) {
        return contains(claim_.predicates, stage.adopt(predicate));
      };
      return !subject.predicates.empty() && std::ranges::all_of(subject.predicates, is_claimed) &&
             claim_.start == Start{subject.start.state ? stage.adopt(subject.start.state) : Expr(),
                                   subject.start.predicate ? stage.adopt(subject.start.predicate) : nullptr};
    }
    const Expr written = subject.formulas.size() == 1 ? stage.adopt(subject.formulas[0]) : Expr();
    Replacements values;
    return written && solve::match(desk_->values, formulas()[0], desk_->terms.intern(written, Shape::Unknown), values);
  }

  bool is_refuted() {
    const auto refutes = [&](const Outcome& outcome) { return is_refuted_by(outcome) && excuse(outcome); };
    if (std::ranges::count_if(record_.outcomes, refutes) > 0) return true;
    const Ids claimed = formulas();
    for (const Block& block : desk_->blocks) {
      if (std::ranges::none_of(claimed, [&](Id formula) { return is_witness(block, formula); })) continue;
      record_.accounted.insert(block.passage);
      return true;
    }
    return fail("no block shows values for which it is false",
                fmt::format("open {} .\n  -- Put values in the place of the variables, and compare them with `==`.\n  "
                            "red not ({}) .\nclose\n",
                            claim_.module->title, desk_->text(formulas()[0])));
  }

  Record& record_;
  const Claim& claim_;
  Desks& desks_;
  Desk* desk_ = nullptr;
  std::optional<System> system_;
};

}  // namespace

void mark_claims(Record& record, std::span<const Claim> claims) {
  Desks desks;
  std::vector<Mark>& marks = record.report.marks;
  for (const Claim& claim : claims) {
    const bool is_met = Marker(record, claim, desks).run();
    std::ranges::find(marks, claim.name, &Mark::name)->is_met = is_met;
  }
}

}  // namespace doppio::audit
