#include "prove/audit/audit.h"

#include <fmt/format.h>

#include "prove/audit/comparisons.h"
#include "prove/audit/marking.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

// A long reduction is not run again. From a ground state it has no doubts, and it is no pattern of a cover.
constexpr std::uint64_t kLongReduction = 100'000;

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 600;
  if (text.size() <= kLongest) return text;
  std::size_t end = kLongest;
  while (end > 0 && continues_character(text[end])) --end;
  return text.substr(0, end) + " ...";
}

// The equations that a module or a block adds about defined operators, as far as a command may have used them. One
// that has to follow from the definitions is a side condition of the command already.
std::vector<const Axiom*> assumptions_of(const ProofSubject& subject, const Setting& setting, Engine& engine) {
  std::vector<const Axiom*> assumed = setting.survey->scaffolding.assumptions;
  assumed.insert(assumed.end(), setting.scaffolding.assumptions.begin(), setting.scaffolding.assumptions.end());
  if (assumed.empty() || !subject.module->signature().builtin_operator(Builtin::Implies)) return {};
  const logic::Reading reading(subject.module, solve::calculator_of(engine));
  logic::TermPool& terms = reading.terms();
  std::vector<logic::Id> roots;
  for (const Expr& formula : subject.formulas) roots.push_back(terms.intern(formula, logic::Shape::Variable));
  const std::vector<SymbolId> reached = reading.equations().reach(roots);
  std::erase_if(assumed, [&](const Axiom* axiom) {
    const auto read = std::ranges::find(reading.equations().all(), axiom, &logic::Equation::written);
    if (read == reading.equations().all().end() || read->standing == logic::Standing::Consequence) return true;
    const auto is_defined = [&](SymbolId symbol) {
      return reading.vocabulary().role(symbol) == logic::OpRole::Defined &&
             (roots.empty() || contains(reached, symbol));
    };
    return std::ranges::none_of(reading.equations().reach(std::array{read->lhs}), is_defined);
  });
  return assumed;
}

void hear_assumptions(Record& record, const Outcome& outcome, Surveyor& surveyor) {
  const ModulePtr& module = outcome.subject.module;
  if (!module || !is_established(outcome.verdict) || !outcome.trusted.empty()) return;
  std::vector<const Axiom*> axioms;
  for (const auto& axiom : module->own_axioms()) axioms.push_back(axiom.get());
  const Setting setting = surveyor.setting(module, axioms);
  const std::vector<const Axiom*> assumed = assumptions_of(outcome.subject, setting, record.engine);
  const std::unique_ptr<Desk> desk = assumed.empty() ? nullptr : open_desk(record, Stage(setting));
  if (!desk) return;
  Hearing hearing(record, *desk);
  hearing.guess();
  std::vector<Statement*> lemmas;
  for (const Axiom* axiom : assumed) {
    const std::optional<Given> given = read_equation(desk->stage, desk->bench.reading, *axiom, setting);
    if (!given) continue;
    lemmas.push_back(&hearing.statements().lemma(given->formula, axiom->span, Id::None));
    lemmas.back()->is_of_case = !desk->shapes.constants(given->formula).empty();
    develop(*desk, hearing.statements(), *lemmas.back());
  }
  const Hearing::Result result = hearing.conclude(lemmas);
  record.report.findings.insert(record.report.findings.end(), result.gaps.begin(), result.gaps.end());
  add_provisos(record, SourcePlace::of(outcome.span), result.open);
}

// A larger specification comes first, since its proofs may need the blocks about a part of it.
void hear_blocks(Record& record) {
  HashMap<const Passage*, std::string> keys;
  HashSet<std::string> seen;
  std::vector<const Setting*> homes;
  for (const auto& [passage, setting] : record.passages) {
    keys[passage] = setting.key();
    if (passage->is_obligation() && seen.insert(keys[passage]).second) homes.push_back(&setting);
  }
  std::ranges::stable_sort(homes, std::greater(), [](const Setting* home) { return home->survey->size; });
  for (const Setting* home : homes) {
    const std::string key = home->key();
    const auto is_own = [&](const Passage& passage) { return keys.at(&passage) == key; };
    const auto is_pending = [&](const SetPassage& each) {
      const Passage& written = each.passage->search ? *each.passage->search : *each.passage;
      return written.is_obligation() && !each.passage->takes_steps && !record.accounted.contains(&written) &&
             is_own(written);
    };
    const auto first = std::ranges::find_if(record.passages, is_pending);
    if (first == record.passages.end()) continue;
    Stage stage(*home);
    declare_choices(stage, record.passages);
    const std::unique_ptr<Desk> desk = open_desk(record, std::move(stage));
    if (!desk) continue;
    Hearing hearing(record, *desk);
    hearing.guess();
    const Hearing::Result result = hearing.conclude(hearing.take_up(is_own));
    record.report.findings.insert(record.report.findings.end(), result.gaps.begin(), result.gaps.end());
    add_provisos(record, SourcePlace::of(first->passage->span), result.open);
  }
}

// What no statement has a place for: a search, or a reduction that could not be read as a formula.
void list_the_rest(Record& record) {
  for (const SetPassage& each : record.passages) {
    const Passage* passage = each.passage;
    const Setting& setting = each.setting;
    if (!passage->is_obligation() || !passage->holds || record.accounted.contains(passage)) continue;
    std::vector<const Axiom*> assumed = setting.survey->scaffolding.assumptions;
    assumed.insert(assumed.end(), setting.scaffolding.assumptions.begin(), setting.scaffolding.assumptions.end());
    for (const Axiom* axiom : assumed) {
      if (!axiom->executable || !passage->may_have_fired(*axiom)) continue;
      record.report.findings.push_back({FindingKind::Assumption, SourcePlace::of(axiom->span),
                                        quote(Printer(*passage->module).axiom(*axiom)) + ", which is assumed"});
    }
    const auto is_arbitrary = [&](const Expr& part) {
      return part.is_application() ? setting.scaffolding.constants.contains(part.op()) : !part.is_literal();
    };
    if (!passage->takes_steps && any_subterm(passage->term, is_arbitrary))
      record.report.findings.push_back(
          {FindingKind::Unjudged, SourcePlace::of(passage->span), "this `true`, which the kernel cannot state"});
  }
}

}  // namespace

void Audit::add_diagnostic(const Diagnostic& diagnostic) {
  if (diagnostic.is_sequel && std::ranges::count(report_.findings, FindingKind::Error, &Finding::kind) > 0) return;
  report_.findings.push_back({diagnostic.severity == Severity::Error ? FindingKind::Error : FindingKind::Warning,
                              SourcePlace::of(diagnostic.span), diagnostic.message, diagnostic.hint});
}

// A block that declares a constant of the module again gets that constant, and all that is known of it.
void Audit::check_freshness(const Passage& passage, const Generators& generators) {
  const Module& block = *passage.module;
  for (const auto& op : block.own_operators()) {
    if (op->arity() > 0) continue;
    if (op->attributes.constr) {
      const auto builds_it = [&](const Operator* other) {
        return other->result == op->result && other->attributes.constr && !other->scratch;
      };
      if (any_subterm(passage.term, [&](const Expr& part) { return part.op() == op.get(); }) &&
          std::ranges::any_of(block.signature().operators(), builds_it)) {
        report_.findings.push_back(
            {FindingKind::Assumption, SourcePlace::of(op->span),
             fmt::format("{} is marked `constr`, so it is a new value of {}, not an arbitrary one",
                         quote(op->name.view()), op->result->name.view())});
      }
      continue;
    }
    const Symbol& symbol = block.signature().symbol(block.signature().symbol_of(op.get()));
    const auto old = std::ranges::find_if(symbol.ranks, [](const Rank& rank) { return !rank.op->scratch; });
    if (old == symbol.ranks.end()) continue;
    const auto is_it = [&](const Expr& part) { return part.op() == op.get() || part.op() == old->op; };
    const auto says_something = [&](const Axiom* axiom) {
      return !contains(passage.axioms, axiom) &&
             (any_subterm(axiom->lhs, is_it) || any_subterm(axiom->condition, is_it));
    };
    const auto assumes_it = [&](const Axiom* axiom) {
      return any_subterm(axiom->lhs, is_it) || any_subterm(axiom->rhs, is_it);
    };
    if (!any_subterm(passage.term, is_it) && std::ranges::none_of(passage.axioms, assumes_it)) continue;
    if (!generators.is_constructor(old->op) && std::ranges::none_of(block.all_axioms(), says_something)) continue;
    report_.findings.push_back({FindingKind::NotFresh, SourcePlace::of(op->span),
                                fmt::format("{} is not fresh: it is the constant that {} declares at {}",
                                            quote(op->name.view()), old->op->module.view(), location_of(old->op->span)),
                                "give it another name"});
  }
}

// A lemma that was never applied is nothing that the reduction rests on.
void Audit::watch(Passage& passage, const Reduction& reduction, const Generators& generators) {
  passage.presumed = presumptions_of(generators, reduction.doubts);
  const auto has_variables = [](const Axiom* axiom) { return axiom->executable && !axiom->variables().empty(); };
  const bool may_rest_on_more = !claims_.empty() || std::ranges::any_of(passage.axioms, has_variables) ||
                                !surveyor_.survey(passage.module).scaffolding.assumptions.empty();
  if (!may_rest_on_more || reduction.rewrites > kLongReduction) return;
  struct Watch final : Observer {
    void on_rewrite(const Axiom& axiom) override {
      if (!axiom.from_prelude && seen.insert({axiom.span.file, axiom.span.begin}).second) fired.push_back(axiom.span);
    }
    HashSet<std::pair<const SourceFile*, std::uint32_t>> seen;
    std::vector<Span> fired;
  } watch;
  const Reduction again =
      engine_.reduce(*passage.module, passage.term, {.counted = true, .observer = &watch, .symbol_limit = 1});
  if (has_builtin_head(again.result, Builtin::True)) passage.fired = std::move(watch.fired);
}

// A one-step search that finds nothing says of each transition from its state that the condition is false after it.
void Audit::add_steps(const Passage& search, const Generators& generators, std::span<const SeenSearch> seen) {
  const Module& module = *search.module;
  const logic::Reading* reading = generators.reading();
  for (const SeenSearch& one : reading ? seen : seen.first(0)) {
    if (!one.is_one_step || !one.denies_steps || !one.condition || !one.target.is_variable()) continue;
    const std::vector<logic::Step> steps = logic::rule_steps(*reading, one.target.sort()).steps;
    const auto apply = [&](Builtin builtin, Exprs args) {
      return Expr::application(module.signature().builtin_operator(builtin), std::move(args));
    };
    for (const logic::Step& step : steps) {
      std::vector<Substitution> matches;
      engine_.match(module, step.before, one.start,
                    [&](const Substitution& match) { return matches.push_back(match), false; });
      for (const Substitution& match : matches) {
        const Expr condition = step.condition ? substitute(step.condition, match) : apply(Builtin::True, {});
        Substitution values{{one.target, substitute(step.after, match)}};
        if (one.guard) values.push_back({one.guard, condition});
        Expr term = apply(Builtin::Not, {substitute(one.condition, values)});
        if (!one.guard && step.condition) term = apply(Builtin::Implies, {condition, term});
        const Reduction reduction = engine_.reduce(module, term, {.symbol_limit = 1});
        if (!has_builtin_head(reduction.result, Builtin::True) && search.holds) continue;
        Passage passage{search.module, search.axioms, term, search.span,
                        has_builtin_head(reduction.result, Builtin::True)};
        passage.search = &search;
        watch(passages_.emplace_back(std::move(passage)), reduction, generators);
      }
    }
  }
}

void Audit::add_reduction(Passage written, const Reduction& reduction, FunctionRef<std::string()> explain) {
  constexpr std::ptrdiff_t kMostExplained = 10;
  const bool searches = std::exchange(searches_seen_, engine_.machine().side_effects) != engine_.machine().side_effects;
  const ModulePtr module = written.module;
  written.holds = has_builtin_head(reduction.result, Builtin::True);
  if (!module->signature().is_boolean(written.term) || (!written.holds && !written.is_obligation())) return;
  Passage& passage = passages_.emplace_back(std::move(written));
  passage.takes_steps |= searches;
  const Generators generators = generators_.of(module);
  if (passage.is_obligation()) {
    for (const auto& axiom : module->own_axioms()) passage.axioms.push_back(axiom.get());
    const std::string claim = Printer(*module).term(passage.term);
    report_.obligations.push_back({SourcePlace::of(passage.span), shortened(claim), passage.holds});
    if (passage.holds) {
      check_freshness(passage, generators);
    } else {
      const bool is_explained =
          std::ranges::count(report_.findings, FindingKind::NotTrue, &Finding::kind) < kMostExplained;
      report_.findings.push_back({FindingKind::NotTrue, SourcePlace::of(passage.span),
                                  fmt::format("{} does not reduce to true", quote(claim)),
                                  is_explained ? explain() : ""});
    }
  }
  if (passage.holds) watch(passage, reduction, generators);
  if (searches && ((passage.is_obligation() && !reduction.doubts.empty()) || reduction.rewrites < kLongReduction))
    add_steps(passage, generators, searches_.add(passage, generators));
  searches_seen_ = engine_.machine().side_effects;
}

void Audit::add_outcome(const Outcome& outcome) {
  const auto earlier = std::ranges::find_if(outcomes_, [&](const Outcome& known) {
    return known.span.file == outcome.span.file && known.span.begin == outcome.span.begin;
  });
  (earlier == outcomes_.end() ? outcomes_.emplace_back() : *earlier) = outcome;
}

void Audit::add_claim(Claim claim) {
  const auto earlier = std::ranges::find(claims_, claim.name, &Claim::name);
  if (earlier == claims_.end()) {
    report_.marks.push_back({claim.name, SourcePlace::of(claim.span), claim.text, claim.points, false, claim.is_set});
    claims_.push_back(std::move(claim));
  } else if (claim.is_set && !earlier->is_set) {
    // The task has the last word.
    std::erase_if(report_.marks, [&](const Mark& mark) { return mark.name == claim.name; });
    claims_.erase(earlier);
    add_claim(std::move(claim));
  } else if (earlier->span.file == claim.span.file && earlier->span.begin == claim.span.begin) {
    earlier->result = claim.result;
  } else if (earlier->span.text() != claim.span.text()) {
    add_diagnostic({Severity::Error, claim.span, fmt::format("there is a claim {} already", quote(claim.name)),
                    "it was made at " + location_of(earlier->span)});
  }
}

void Audit::add_unread(Span command, Span block) {
  report_.findings.push_back({FindingKind::Unread, SourcePlace::of(block),
                              fmt::format("this block and those after it are not read, because of the {} in line {}",
                                          quote(command.text()), position_of(command).line)});
}

void Audit::list_obligations() {
  Record record{engine_, options_, report_};
  for (const Outcome& outcome : outcomes_) {
    const SourcePlace place = SourcePlace::of(outcome.span);
    const bool is_met = is_established(outcome.verdict);
    report_.obligations.push_back({place, outcome.claim, is_met});
    if (!is_met) {
      report_.findings.push_back({FindingKind::NotProved, place,
                                  fmt::format("{}: {}", outcome.claim, verdict_name(outcome.verdict)), outcome.detail});
    }
    for (const std::string& trusted : outcome.trusted)
      report_.findings.push_back({FindingKind::Assumption, place, trusted});
    add_provisos(record, place, outcome.provisos);
  }
}

void Audit::judge() {
  Record record{engine_, options_, report_, {}, outcomes_};
  for (const Passage& passage : passages_)
    record.passages.push_back({&passage, surveyor_.setting(passage.module, passage.axioms)});
  mark_claims(record, claims_);
  hear_blocks(record);
  for (const Outcome& outcome : outcomes_) hear_assumptions(record, outcome, surveyor_);
  searches_.judge_covers(surveyor_, [&](const Passage& passage) { return record.accounted.contains(&passage); });
  list_the_rest(record);
}

void Audit::tidy() {
  std::vector<Finding>& findings = report_.findings;
  // A block with an error has not run, so its case seems to be left out.
  if (std::ranges::count(findings, FindingKind::Error, &Finding::kind) > 0) {
    std::erase_if(findings, [](const Finding& finding) {
      return contains(
          std::array{FindingKind::MissingCase, FindingKind::MissingPattern, FindingKind::Claim, FindingKind::Lemma},
          finding.kind);
    });
  }
  const auto unmet = std::ranges::find(report_.marks, false, &Mark::is_met);
  if (unmet != report_.marks.end() && report_.count(Weight::Failure) == 0)
    findings.push_back(
        {FindingKind::Claim, unmet->place, fmt::format("claim {} is not established", quote(unmet->name))});
  std::vector<std::string> files;
  for (const Finding& finding : findings) add_unique(files, finding.place.file);
  std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
    return std::tuple(std::ranges::find(files, finding.place.file) - files.begin(), finding.place.line,
                      finding.place.column);
  });
  // A block with several reductions, or one that several stages read, may be found out twice.
  HashSet<std::string> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    const bool once =
        contains(std::array{FindingKind::Undecided, FindingKind::Circular, FindingKind::FalseLemma}, finding.kind);
    return !seen.insert(finding.place.text() + (once ? std::string(finding.name()) : finding.message + finding.detail))
                .second;
  });
}

}  // namespace doppio::audit
