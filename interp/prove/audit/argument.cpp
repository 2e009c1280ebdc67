#include "prove/audit/argument.h"

#include <fmt/format.h>

#include "prove/audit/case_tree.h"
#include "prove/audit/counterexample.h"
#include "prove/audit/uses.h"
#include "support/budget.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

using namespace logic;
using Origin = Statement::Origin;

constexpr Effort kForLemma{.cases = 2000};
constexpr Effort kForStepOfLemma{.cases = 200, .induction = false};
constexpr std::size_t kMostCases = 500;
constexpr std::uint64_t kWorkForLemma = 1'500'000;

// The statement for arbitrary values.
Obligation whole_of(Desk& desk, Statement& statement) {
  Obligation whole{{}, Id::None};
  whole.goal = desk.on_unknowns(statement.formula, whole.values);
  statement.unknowns.clear();
  for (const Replacement& value : whole.values) statement.unknowns.push_back(value.to);
  if (statement.runs) whole.after = replacement_for(whole.values, statement.runs->state);
  return whole;
}

std::vector<Obligation> steps_of(Desk& desk, const Statement& statement) {
  std::vector<Obligation> all;
  for (const Step& step : statement.runs->steps) {
    Obligation& each = all.emplace_back(Obligation{{}, Id::None, &step});
    const auto instance = [&](const Expr& part) {
      return part ? desk.on_unknowns(desk.terms.intern(part, Shape::Variable), each.values) : Id::None;
    };
    each.before = instance(step.before);
    each.after = instance(step.after);
    each.condition = instance(step.condition);
    each.goal =
        desk.on_unknowns(desk.terms.replace(statement.formula, {{statement.runs->state, each.after}}), each.values);
    // The step may have left out the only place of a parameter.
    for (const Id parameter : desk.terms.leaves(statement.formula, Shape::Variable)) {
      if (parameter != statement.runs->state) desk.on_unknowns(parameter, each.values);
    }
  }
  return all;
}

class Developer {
 public:
  Developer(Desk& desk, Statements& statements, Statement& statement)
      : desk_(desk), terms_(desk.terms), statements_(statements), statement_(statement) {}

  void run() {
    if (take_from_another()) return;
    std::vector<const Block*> circular;
    const std::vector<Candidate> candidates =
        find_candidates(desk_, statements_, statement_, desk_.as_unknowns(statement_.formula), circular);
    const bool has_blocks = std::ranges::any_of(candidates, [&](const Candidate& each) { return is_about_it(each); });
    if (statement_.origin != Origin::Score && !has_blocks && take_apart()) return;
    statement_.is_by_runs |= statement_.runs && is_meant_by_runs(candidates, has_blocks);
    statement_.is_invariant = statement_.is_by_runs;
    if (statement_.is_by_runs) {
      statement_.obligations = steps_of(desk_, statement_);
    } else {
      expand(candidates);
    }
    for (Obligation& obligation : statement_.obligations)
      follow_blocks(desk_, statements_, statement_, obligation, for_step(obligation, candidates));
    for (const Axiom* rule :
         statement_.is_by_runs ? statement_.runs->system.moves.uncovered : std::vector<const Axiom*>())
      statement_.gaps.push_back({FindingKind::Unjudged, SourcePlace::of(rule->span),
                                 "that the blocks cover all the places where this rule applies"});
    if (statement_.is_complete()) return;
    if (!circular.empty() && (statement_.origin != Origin::Lemma || !statement_.used.empty()))
      return report_circle(circular);
    if (statement_.origin == Origin::Lemma) ask_solver();
  }

 private:
  bool take_from_another() {
    Obligation whole = whole_of(desk_, statement_);
    const auto may_use = [&](const Statement& source, const Replacements&) {
      return &source != &statement_ &&
             (source.is_given() || (source.origin == Origin::Score && statement_.origin != Origin::Score &&
                                    !contains(statement_.assumed_by, &source)));
    };
    const std::optional<Statements::Instance> instance = statements_.supply(whole.goal, {}, may_use);
    if (!instance) return false;
    whole.proof = Supplier(desk_, statements_, statement_, whole).use(*instance, whole.goal, {}, {}, statement_.span);
    if (whole.proof) statement_.obligations = {std::move(whole)};
    return !statement_.obligations.empty();
  }

  // A conjunction, perhaps under an abbreviation, whose parts have their own blocks.
  bool take_apart() {
    const Forms forms = desk_.shapes.forms(statement_.formula, Shapes::Depth::Unfolded);
    if (terms_[forms.back().conclusion].shape != Shape::And) return false;
    const Id state = statement_.runs ? statement_.runs->state : Id::None;
    std::vector<Statement*> parts;
    for (const Id part : desk_.shapes.parts(desk_.shapes.joined(forms.back()))) {
      parts.push_back(&statements_.add(part, statement_.origin, statement_.span, state));
      statements_.withdraw(*parts.back());
    }
    // Each part is shown from the score, not from the whole.
    if (statement_.origin == Origin::Lemma) {
      for (Statement* part : parts) develop(desk_, statements_, *part);
      const auto is_shown = [](const Statement* part) { return part->is_complete() && !part->is_by_solver; };
      if (!std::ranges::all_of(parts, is_shown)) return false;
    }
    return derive(desk_, statement_, parts, {.cases = 2000, .induction = false}, false);
  }

  // Its conclusion is an instance of the statement's, or the other way round.
  bool is_about_it(const Candidate& candidate) {
    const Id target = forms_[candidate.target].conclusion;
    Replacements there;
    Replacements back;
    return solve::match(desk_.values, target, desk_.as_unknowns(candidate.form.conclusion), there) ||
           solve::match(desk_.values, candidate.form.conclusion, desk_.as_unknowns(target), back);
  }

  bool is_meant_by_runs(const std::vector<Candidate>& candidates, bool has_blocks) {
    const Runs& runs = *statement_.runs;
    if (!has_blocks) return statement_.origin == Origin::Claim;
    const auto is_step = [&](const Candidate& candidate) {
      Replacements values;
      if (!solve::match(desk_.values, forms_[candidate.target].conclusion, desk_.as_unknowns(candidate.form.conclusion),
                        values))
        return false;
      const Id state = replacement_for(values, runs.state);
      if (runs.has_actions()) return state != Id::None && terms_[state].shape == Shape::Application;
      return std::ranges::any_of(runs.steps,
                                 [&](const Step& step) { return is_step_of_rules(desk_, *candidate.block, step); });
    };
    // A block for any state makes an induction needless.
    const auto is_general = [&](const Candidate& candidate) {
      Replacements values;
      return runs.has_actions() && statement_.method == Statement::Method::Cases &&
             solve::match(desk_.values, forms_[candidate.target].conclusion,
                          desk_.as_unknowns(candidate.form.conclusion), values) &&
             replacement_for(values, runs.state) != Id::None &&
             terms_[replacement_for(values, runs.state)].shape == Shape::Unknown;
    };
    return std::ranges::any_of(candidates, is_step) && std::ranges::none_of(candidates, is_general);
  }

  // A block that is a step of one rule is of no use for another, nor for the initial states.
  std::vector<const Candidate*> for_step(const Obligation& obligation, const std::vector<Candidate>& candidates) {
    const bool is_of_rules = obligation.step && !statement_.runs->has_actions();
    std::vector<const Candidate*> found;
    for (const Candidate& each : candidates) {
      const auto is_its = [&](const Step& step) { return is_step_of_rules(desk_, *each.block, step); };
      if (!is_of_rules || is_its(*obligation.step) || std::ranges::none_of(statement_.runs->steps, is_its))
        found.push_back(&each);
    }
    return found;
  }

  // The cases of an induction come before all other splits, since a hypothesis is smaller than one of them.
  void expand(const std::vector<Candidate>& candidates) {
    std::vector<Obligation>& cases = statement_.obligations;
    cases = {whole_of(desk_, statement_)};
    if (statement_.runs && statement_.method == Statement::Method::Cases) return;
    for (std::size_t next = 0; next < cases.size() && cases.size() < kMostCases;) {
      const std::optional<Fit> wanted = next_expansion(cases[next], candidates);
      const std::optional<Ids> patterns =
          wanted ? kernel::patterns_of(desk_.values, terms_[wanted->term].sort, wanted->form) : std::nullopt;
      if (!patterns) {
        ++next;
        continue;
      }
      kernel::Induction::Expansion expansion{wanted->term, {}, next, wanted->form};
      std::vector<Obligation> finer;
      for (const Id pattern : *patterns) {
        Replacements parts;
        for (const Id part : terms_.leaves(pattern, Shape::Variable)) {
          const bool is_rest = terms_.sorts().same_kind(terms_[part].sort, terms_[wanted->term].sort) &&
                               terms_.sorts().leq(terms_[wanted->term].sort, terms_[part].sort);
          parts.push_back(
              {part, expansion.parts.emplace_back(desk_.fresh(
                         is_rest && terms_[part].sort == terms_[wanted->term].sort ? wanted->term : part))});
        }
        const Replacements expanded{{wanted->term, terms_.replace(pattern, parts)}};
        Obligation& each = finer.emplace_back(cases[next]);
        for (Replacement& value : each.values) value.to = terms_.replace(value.to, expanded);
        each.goal = terms_.replace(statement_.formula, each.values);
        if (each.after == wanted->term) each.after = Id::None;
      }
      statement_.expansions.push_back(std::move(expansion));
      cases.insert(cases.erase(cases.begin() + static_cast<std::ptrdiff_t>(next)), finer.begin(), finer.end());
    }
  }

  std::optional<Fit> next_expansion(const Obligation& obligation, const std::vector<Candidate>& candidates) {
    const Situation situation = situation_of(desk_, statement_, obligation);
    std::optional<Fit> best;
    std::uint32_t best_size = 0;
    const bool has_kin = std::ranges::any_of(candidates, &Candidate::is_kin);
    for (const Candidate& candidate : candidates) {
      if (has_kin && !candidate.is_kin && !contains(statement_.blocks, candidate.block) &&
          !candidate.block->form.premises.empty())
        continue;
      Fit found = fit(desk_, situation, candidate);
      const bool is_settled = found.kind == Fit::Kind::Whole || (found.has_goal && !statement_.expansions.empty());
      if (is_settled && candidate.block->passage->holds) return std::nullopt;
      if (found.kind != Fit::Kind::Split || found.has_goal || terms_[found.term].shape != Shape::Unknown) continue;
      const SortId sort = terms_[found.term].sort;
      const std::uint32_t size = terms_[candidate.form.conclusion].size;
      if ((desk_.values.is_recursive(sort) || desk_.values.is_integer(sort)) && (!best || size < best_size))
        std::tie(best, best_size) = std::pair(std::move(found), size);
    }
    return best;
  }

  void report_circle(const std::vector<const Block*>& circular) {
    std::erase_if(statement_.gaps, [](const Finding& gap) { return gap.kind == FindingKind::MissingCase; });
    statement_.used.insert(statement_.used.end(), circular.begin(), circular.end());
    const std::string values = counterexample(desk_, statement_);
    statement_.gaps.push_back(
        {FindingKind::Circular, SourcePlace::of(circular[0]->passage->span),
         fmt::format("{} is assumed in its own proof", desk_.quoted(statement_.formula)),
         values.empty() ? "an induction hypothesis is about a constant, not about a variable\n" : values + "\n"});
  }

  // What is left of the argument from the blocks says only what a proof by hand would need.
  void ask_solver() {
    std::vector<Statement*> sources = statements_.all();
    std::erase_if(sources, [](const Statement* source) {
      return !source->is_given() && !(source->is_by_solver && source->is_complete());
    });
    const std::string values = counterexample(desk_, statement_);
    bool is_solved = false;
    if (values.empty() && !desk_.options.by_hand)
      desk_.search_aside(kWorkForLemma, [&] { is_solved = derive(desk_, statement_, sources, kForLemma, false); });
    if (is_solved) return;
    const auto has_block = [](const Finding& gap) {
      return gap.kind == FindingKind::MissingCase || gap.kind == FindingKind::MissingPattern;
    };
    const auto missing = std::ranges::find_if(statement_.gaps, has_block);
    const std::string lemma = desk_.quoted(statement_.formula);
    const bool has_own_gaps = missing == statement_.gaps.end() && !statement_.used.empty();
    if (!values.empty() && !statement_.is_of_case) {
      statement_.gaps = {{FindingKind::FalseLemma, SourcePlace::of(statement_.span),
                          fmt::format("the lemma {} is false", lemma), values + "\n"}};
    } else if (!has_own_gaps) {
      const std::string block =
          missing == statement_.gaps.end() || (statement_.used.empty() && !desk_.stage.is_for_claim())
              ? ""
              : missing->detail;
      statement_.gaps = {{FindingKind::Lemma, SourcePlace::of(statement_.span),
                          fmt::format("{} is assumed, and {}", lemma,
                                      statement_.used.empty() ? "is not proved here" : "its proof lacks this case"),
                          block}};
    } else {
      return;
    }
    statement_.obligations.clear();
    statement_.is_invariant = statement_.runs != nullptr;
  }

  Desk& desk_;
  TermPool& terms_;
  Statements& statements_;
  Statement& statement_;
  Forms forms_ = desk_.shapes.forms(
      statement_.formula, statement_.origin == Origin::Score ? Shapes::Depth::Written : Shapes::Depth::Unfolded);
};

bool solve_obligation(Desk& desk, Statement& statement, Obligation& obligation, std::span<Statement* const> sources,
                      Effort effort) {
  TermPool& terms = desk.terms;
  solve::Problem problem{obligation.goal};
  if (obligation.condition != Id::None) problem.assumptions.push_back(obligation.condition);
  std::vector<Use> uses;
  const auto offer = [&](Statement& source, Replacements values) {
    problem.premises.push_back({"a lemma", terms.replace(source.formula, values)});
    uses.push_back({&source, std::move(values), statement.span, source.formula});
  };
  if (obligation.before != Id::None) {
    Replacements values{{statement.runs->state, obligation.before}};
    for (const Id variable : terms.leaves(statement.formula, Shape::Variable)) {
      if (variable != statement.runs->state) values.push_back({variable, replacement_for(obligation.values, variable)});
    }
    offer(statement, values);
    offer(statement, {values[0]});
  }
  for (Statement* source : sources) {
    const Id state = obligation.step ? obligation.before : obligation.after;
    if (!source->runs || (source->is_developed && !source->is_invariant) ||
        (source->is_given() && !source->is_invariant)) {
      offer(*source, {});
    } else if (source->runs == statement.runs && state != Id::None) {
      offer(*source, {{source->runs->state, state}});
    }
  }
  obligation.proof = desk.prove(problem, effort, statement.runs ? &statement.runs->prover : nullptr);
  for (std::size_t i = 0; obligation.proof && i < uses.size(); ++i) {
    if (contains(obligation.proof->sequent().hypotheses, problem.premises[i].formula))
      obligation.uses.push_back(std::move(uses[i]));
  }
  return obligation.proof.has_value();
}

}  // namespace

bool derive(Desk& desk, Statement& statement, std::span<Statement* const> sources, Effort effort, bool uses_one) {
  const Ids unknowns = statement.unknowns;
  std::vector<Obligation> obligations{whole_of(desk, statement)};
  bool by_runs = false;
  if (!solve_obligation(desk, statement, obligations[0], sources,
                        statement.runs ? Effort{effort.cases, false} : effort)) {
    by_runs = statement.runs && effort.induction && statement.runs->system.moves.uncovered.empty();
    if (by_runs) obligations = steps_of(desk, statement);
    const auto is_solved = [&](Obligation& each) {
      return solve_obligation(desk, statement, each, sources, kForStepOfLemma);
    };
    if (!by_runs || !std::ranges::all_of(obligations, is_solved)) obligations.clear();
  }
  if (obligations.empty() || (uses_one && obligations[0].uses.empty())) {
    statement.unknowns = unknowns;
    return false;
  }
  statement.obligations = std::move(obligations);
  statement.is_by_runs = statement.is_invariant = by_runs;
  statement.is_by_solver = effort.induction;
  statement.expansions.clear();
  statement.number = Id::None;
  statement.gaps.clear();
  statement.used.clear();
  return true;
}

void develop(Desk& desk, Statements& statements, Statement& statement) {
  budget::poll();
  if (statement.is_given() || std::exchange(statement.is_developed, true)) return;
  try {
    Developer(desk, statements, statement).run();
  } catch (const kernel::Refusal& refusal) {
    statement.gaps.push_back(
        {FindingKind::Unjudged, SourcePlace::of(statement.span),
         fmt::format("{}, whose proof the kernel has refused", desk.quoted(statement.formula)),
         desk.options.wording.reasons(*desk.stage.module(), {reason::Refused{refusal.requirement}})});
  } catch (const GiveUp& stop) {
    statement.gaps.push_back({FindingKind::Unjudged, SourcePlace::of(statement.span),
                              fmt::format("{}, which is too large to be followed", desk.quoted(statement.formula)),
                              desk.options.wording.reasons(*desk.stage.module(), {stop.limit})});
  }
  for (const Obligation& obligation : statement.obligations) {
    for (const Use& use : obligation.uses) develop(desk, statements, *use.source);
  }
}

std::vector<Statement*> closure_of(std::span<Statement* const> roots) {
  std::vector<Statement*> order;
  HashSet<const Statement*> seen;
  const auto visit = [&](const auto& self, Statement* statement) -> void {
    budget::poll();
    if (!seen.insert(statement).second) return;
    for (const Obligation& obligation : statement->obligations) {
      for (const Use& use : obligation.uses) self(self, use.source);
    }
    order.push_back(statement);
  };
  for (Statement* root : roots) visit(visit, root);
  return order;
}

std::string describe(Desk& desk, const Statement& statement) {
  const Operator* predicate = statement.is_invariant ? predicate_of(desk, statement) : nullptr;
  std::string text =
      fmt::format("in {} : {}", desk.stage.title(), predicate ? predicate->name.str() : desk.text(statement.formula));
  if (!statement.is_invariant) return text;
  const Start& start = statement.runs->system.start;
  return fmt::format("{} from {}", text,
                     start.state ? Printer(*desk.stage.module()).term(start.state) : start.predicate->name.str());
}

}  // namespace doppio::audit
