#include "prove/audit/case_tree.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "prove/audit/block_text.h"
#include "prove/audit/confirmation.h"
#include "prove/audit/derived_rules.h"
#include "prove/audit/uses.h"
#include "prove/cover/naming.h"
#include "support/budget.h"
#include "support/diagnostic.h"

namespace doppio::audit {
namespace {

using namespace logic;
using Origin = Statement::Origin;
using Method = Statement::Method;

// By hand, a case is impossible only if its literals contradict each other as they stand.
constexpr Effort kForPlainCase{.cases = 200, .induction = false, .opens_calls = false};
constexpr std::size_t kMostGaps = 6;
// A node takes some steps, and so does each block that has to be matched anew there.
constexpr std::size_t kStepsForNode = 8;
constexpr std::size_t kStepsForEachBlock = 600;
constexpr std::size_t kStepsForAnyTree = 30'000;

class Tree {
 public:
  Tree(Desk& desk, Statements& statements, Statement& statement, Obligation& obligation, std::size_t candidates)
      : desk_(desk),
        terms_(desk.terms),
        kernel_(desk.bench.kernel),
        statement_(statement),
        obligation_(obligation),
        supplier_(desk, statements, statement, obligation),
        prover_(statement.is_by_runs ? &statement.runs->prover : nullptr),
        steps_left_(kStepsForAnyTree + kStepsForEachBlock * candidates) {}

  std::optional<Judgement> prove(Branch branch, Attempts attempts) {
    budget::poll();
    if (desk_.is_exhausted()) throw GiveUp{Limit::Work};
    const auto is_new = [](const Attempt& each) { return !each.fit.way || !each.fit.way->needs; };
    steps_left_ -=
        std::min(steps_left_, kStepsForNode + static_cast<std::size_t>(std::ranges::count_if(attempts, is_new)));
    if (steps_left_ == 0) {
      add_gap(FindingKind::Unjudged, statement_.span,
              fmt::format("that the blocks for {} leave no case out: they are not laid out as a tree",
                          desk_.quoted(statement_.formula)));
      return std::nullopt;
    }
    while (true) {
      for (Attempt& each : attempts) refit(desk_, branch.situation, *each.candidate, each.fit);
      std::erase_if(attempts, [&](const Attempt& each) { return !is_of_use(each.fit, *each.candidate); });
      if (attempts.empty()) return close_without_block(branch);
      const HashSet<Id> needed = needed_by(attempts);
      const auto next = choose(attempts, needed);
      Attempt attempt = *next;  // A copy, since the list changes below.
      const Fit& found = attempt.fit;
      if (found.kind == Fit::Kind::Whole) {
        if (std::optional<Judgement> proof = close(branch, attempt)) return proof;
        if (std::exchange(is_identified_, false)) return std::nullopt;
        if (!attempt.candidate->presumes && std::ranges::any_of(attempt.block().givens, &Given::is_presumed)) {
          presuming_.emplace_back(*attempt.candidate).presumes = true;
          *next = {&presuming_.back()};
          continue;
        }
        if (!branch.unconfirmed || !branch.unconfirmed->block().passage->holds) branch.unconfirmed = attempt;
        attempts.erase(next);
        if (attempts.empty()) return give_up(branch);
        continue;
      }
      const Id term = found.kind == Fit::Kind::Decide ? as_case(found.term, needed) : found.term;
      if (found.kind == Fit::Kind::Split) {
        if (desk_.values.is_closed(desk_.values.sort_of(term))) return split(branch, attempts, term, attempt);
        attempts.erase(next);
        continue;
      }
      const bool is_case = needed.contains(terms_.negate(term));
      const std::optional<Statements::Instance> instance =
          is_case || is_presumption(found.need) ? std::nullopt : supplier_.find(term, branch.situation);
      if (instance) {
        branch.supplied.emplace_back(term, *instance);
        branch.situation.known.push_back(term);
        continue;
      }
      if (const Id side = is_case || found.need != Given::Kind::Equation ? Id::None : enumerated_in(term, branch);
          side != Id::None)
        return split(branch, attempts, side, attempt);
      if (!branch.is_tried_whole)
        branch.is_tried_whole = confirm_together(desk_, statement_, obligation_, branch, attempts);
      return decide(branch, attempts, {term, !is_case, found.need, found.is_existential, attempt});
    }
  }

 private:
  static bool is_presumption(Given::Kind need) { return need == Given::Kind::Presumed || need == Given::Kind::Meant; }

  // A block that fits only with a call in the place of a constant is about something else, and its cases mislead.
  bool is_of_use(const Fit& found, const Candidate& candidate) {
    if (found.kind == Fit::Kind::None) return false;
    const auto is_call = [&](const Replacement& pair) {
      const Node& value = terms_[pair.to];
      return value.shape == Shape::Application && !value.args.empty() && !desk_.shapes.is_pattern(pair.to) &&
             pair.to != obligation_.after && terms_.occurs(pair.from, candidate.form.conclusion);
    };
    return found.kind == Fit::Kind::Whole || statement_.origin != Origin::Claim || statement_.is_by_runs ||
           std::ranges::none_of(found.way->bindings, is_call);
  }

  // The literals that the blocks wait for. `eq a = b` is also the case in which a coarse `_=_` is true.
  HashSet<Id> needed_by(const Attempts& attempts) {
    HashSet<Id> needed;
    for (const Attempt& each : attempts) {
      if (each.fit.kind != Fit::Kind::Decide || !needed.insert(each.fit.term).second) continue;
      if (const Id coarse = desk_.coarser(each.fit.term); coarse != Id::None) needed.insert(coarse);
    }
    return needed;
  }

  Id as_case(Id literal, const HashSet<Id>& needed) {
    const Id coarse = desk_.coarser(literal);
    return coarse != Id::None && needed.contains(terms_.negate(coarse)) ? coarse : literal;
  }

  // The block that has come furthest, and of those one that another block takes the other case of.
  Attempts::iterator choose(Attempts& attempts, const HashSet<Id>& needed) {
    const auto merit = [&](const Attempt& each) {
      const Fit& found = each.fit;
      return std::tuple(found.kind == Fit::Kind::Whole, each.candidate->is_kin, found.has_goal, found.progress,
                        found.kind == Fit::Kind::Decide && needed.contains(terms_.negate(as_case(found.term, needed))),
                        found.kind);
    };
    return std::ranges::max_element(attempts, {}, merit);
  }

  // The term of which the literal says that it is one of the constants of its sort.
  Id enumerated_in(Id literal, const Branch& branch) {
    const Node& node = terms_[literal];
    for (std::size_t side = 0; node.shape == Shape::Same && side < 2; ++side) {
      const Id other = node.args[1 - side];
      // A split may have found only its subsort so far.
      const Id value = replacement_for(branch.situation.splits, node.args[side]);
      const Id term = value == Id::None ? node.args[side] : value;
      if (desk_.values.is_rigid(other) && desk_.values.is_built(other) && terms_[other].args.empty() &&
          is_splittable(desk_, branch.situation, term))
        return term;
    }
    return Id::None;
  }

  std::optional<Judgement> decide(const Branch& branch, const Attempts& attempts, Decision decision) {
    const Id literal = decision.literal;
    const auto under = [&](Decision taken) {
      Branch part = branch;
      part.situation.known.push_back(taken.literal);
      part.path.push_back(std::move(taken));
      if (std::optional<Judgement> proof = close_denial(part)) return proof;
      return prove(std::move(part), attempts);
    };
    const std::optional<Judgement> if_so = under({.literal = literal, .by = decision.by});
    decision.literal = terms_.negate(literal);
    const std::optional<Judgement> if_not = under(std::move(decision));
    return if_so && if_not ? std::optional(desk_.inference.resolve(literal, *if_so, *if_not)) : std::nullopt;
  }

  // No block denies a fact of arithmetic, or a literal that only restates its case. The blocks of other rules may
  // still fit there, and would lead astray.
  std::optional<Judgement> close_denial(const Branch& branch) {
    const Decision& last = branch.path.back();
    const bool is_of_rules = statement_.is_by_runs && !statement_.runs->has_actions();
    const bool is_arithmetic = last.need == Given::Kind::Premise && terms_[last.literal].is_connective() &&
                               kernel_.arithmetic().occurs_in(last.literal);
    if (!last.is_denial || desk_.options.by_hand || !(is_of_rules || is_arithmetic)) return std::nullopt;
    const std::optional<Judgement> absurd = desk_.prove({Id::False, facts_of(branch)}, kForPlainCase, prover_);
    return absurd ? std::optional(by_absurdity(*absurd)) : std::nullopt;
  }

  // A sequence is taken apart at the end at which the blocks do it.
  std::optional<Judgement> split(const Branch& branch, Attempts attempts, Id term, const Attempt& by) {
    using Division = kernel::Induction::Expansion::Form;
    const SortId sort = desk_.values.sort_of(term);
    const Attempt& leader = *std::ranges::max_element(attempts, {}, [&](const Attempt& each) {
      return std::pair(each.fit.kind == Fit::Kind::Split && each.fit.term == term, each.fit.progress);
    });
    const std::optional<Ids> from_end = leader.fit.term == term && leader.fit.form == Division::LastElement
                                            ? kernel::patterns_of(desk_.values, sort, Division::LastElement)
                                            : std::nullopt;
    const Ids patterns = from_end.value_or(desk_.values.cases(sort));
    for (Attempt& each : attempts) each.fit = {};
    Ids named{term};
    kernel::Judgements proofs;
    for (const Id pattern : patterns) {
      Replacements parts;
      const Id value = desk_.on_unknowns(pattern, parts);
      for (const Replacement& part : parts) named.push_back(part.to);
      Branch part = branch;
      part.path.push_back({.literal = terms_.same(term, value), .by = by});
      if (terms_[term].shape == Shape::Unknown) substitute(part, {{term, value}});
      part.situation.splits.push_back({term, value});
      part.situation.known.push_back(terms_.same(term, value));
      if (std::optional<Judgement> proof = prove(std::move(part), attempts)) proofs.push_back(std::move(*proof));
    }
    if (proofs.size() < patterns.size()) return std::nullopt;
    return from_end ? split_at_end(desk_, sort, named, proofs) : desk_.inference.split(sort, named, proofs);
  }

  void substitute(Branch& branch, const Replacements& value) {
    Situation& situation = branch.situation;
    const auto change = [&](Id& term) { term = term == Id::None ? term : terms_.replace(term, value); };
    for (Form& target : situation.targets) {
      change(target.conclusion);
      std::ranges::for_each(target.premises, change);
    }
    change(situation.before);
    std::ranges::for_each(situation.known, change);
    for (Replacement& pair : situation.splits)
      std::ranges::for_each(std::array{&pair.from, &pair.to}, [&](Id* side) { change(*side); });
    for (Replacement& pair : situation.solved) change(pair.to);
    situation.solved.push_back(value[0]);
  }

  std::vector<Id> facts_of(const Branch& branch) { return branch.facts(obligation_); }

  std::optional<Judgement> close(const Branch& branch, const Attempt& attempt) {
    const Block& block = attempt.block();
    add_unique(statement_.used, &block);
    if (!block.passage->holds) return std::nullopt;
    const Reliances reliances = reliances_of(desk_, branch, attempt);
    // Once the statement has no theorem, there is no point in spending more on the blocks that the solver is slow on.
    std::optional<Judgement> proof;
    if (unconfirmed_count() < 2) {
      Confirmation found = confirm(desk_, statement_, obligation_, branch, attempt, reliances);
      proof = std::move(found.proof);
      if (found.identity) trust_identities(*found.identity);
    }
    std::vector<Id> needed = reliances.needed;
    for (const Id formula : proof ? reliances.ground : std::vector<Id>()) {
      if (contains(proof->sequent().hypotheses, formula)) add_unique(needed, formula);
    }
    for (const Id formula : needed) {
      const std::optional<Judgement> lemma = justify(branch, formula, block);
      proof = proof && lemma ? std::optional(kernel_.cut(*lemma, *proof)) : std::nullopt;
    }
    if (!proof || is_identified_) return std::nullopt;
    return proof->sequent().goal == obligation_.goal
               ? proof
               : supplier_.by_choice(*proof, branch.situation, block.passage->span);
  }

  // One finding, however many blocks need it.
  void trust_identities(const Axiom& first) {
    statement_.has_identities = is_identified_ = true;
    if (!desk_.identification) desk_.identification = identification_of(desk_, first);
    add_gap(*desk_.identification);
  }

  std::ptrdiff_t unconfirmed_count() const {
    return std::ranges::count(statement_.gaps, FindingKind::Unjudged, &Finding::kind);
  }

  std::optional<Judgement> justify(const Branch& branch, Id formula, const Block& block) {
    const auto is_it = [&](const Given& given) { return given.source && given.formula == formula; };
    const auto given = std::ranges::find_if(block.givens, is_it);
    const Span span = given == block.givens.end() ? block.passage->span : given->source->span;
    const auto supplied = std::ranges::find(branch.supplied, formula, &std::pair<Id, Statements::Instance>::first);
    std::optional<Statements::Instance> instance =
        supplied == branch.supplied.end() ? supplier_.find(formula, branch.situation) : supplied->second;
    if (!instance && supplier_.is_circular(formula, branch.situation)) return add_circle(formula, span);
    if (!instance) {
      instance = supplier_.as_lemma(formula, branch.situation, span);
      instance->source->is_of_case |= terms_[formula].has_unknowns && statement_.method != Method::Induction;
    }
    return supplier_.use(*instance, formula, branch.situation, facts_of(branch), span);
  }

  std::nullopt_t add_circle(Id formula, Span span) {
    is_explained_ = true;
    return add_gap(FindingKind::Circular, span, fmt::format("{} is assumed in its own proof", desk_.quoted(formula)),
                   "an induction hypothesis has to be about a smaller constant, such as a part of the case\n");
  }

  std::nullopt_t add_gap(FindingKind kind, Span span, std::string message, std::string detail = {}) {
    return add_gap({kind, SourcePlace::of(span), std::move(message), std::move(detail)});
  }

  std::nullopt_t add_gap(const Finding& gap) {
    const auto is_of_its_weight = [&](const Finding& other) { return other.weight() == gap.weight(); };
    if (std::cmp_less(std::ranges::count_if(statement_.gaps, is_of_its_weight), kMostGaps))
      add_unique(statement_.gaps, gap);
    return std::nullopt;
  }

  std::optional<Desk::Refutation> refute(const Branch& branch, Id goal, const Attempt* attempt) {
    std::vector<Id> hypotheses = facts_of(branch);
    if (attempt) {
      const Reliances reliances = reliances_of(desk_, branch, *attempt);
      hypotheses.insert(hypotheses.end(), reliances.ground.begin(), reliances.ground.end());
      for (const solve::Premise& premise : reliances.premises) hypotheses.push_back(premise.formula);
    }
    return desk_.refute(goal, hypotheses);
  }

  // The reduction gave `true`, and the solver does not agree.
  std::nullopt_t give_up(const Branch& branch) {
    const Passage& passage = *branch.unconfirmed->block().passage;
    if (!passage.holds || std::exchange(is_explained_, false) || unconfirmed_count() >= 2) return std::nullopt;
    const std::optional<Desk::Refutation> refutation =
        refute(branch, goal_of(desk_, obligation_, *branch.unconfirmed), &*branch.unconfirmed);
    if (refutation && refutation->is_concrete) {
      return add_gap(FindingKind::Undecided, passage.span,
                     fmt::format("this `true` is not right for all values: {}", refutation->text),
                     "a catch-all equation, `==`, `:=` or `:is` has answered for a constant as it stands\n");
    }
    return add_gap(FindingKind::Unjudged, passage.span,
                   fmt::format("this `true`, which the solver did not confirm{}",
                               unconfirmed_count() == 0 ? "" : ", and those after it for the same goal"),
                   refutation ? fmt::format("in some model, {}\n", refutation->text) : "");
  }

  Judgement by_absurdity(const Judgement& absurd) {
    return kernel_.cut(absurd, desk_.inference.assume(obligation_.goal));
  }

  // By hand, a premise of the goal rules a case out only if the block beside that case has the premise as equations.
  bool is_restated(const Branch& branch, Id premise) {
    if (branch.path.empty() || !branch.path.back().is_denial) return false;
    const Attempt& by = *branch.path.back().by;
    solve::Problem problem{premise, branch.literals()};
    problem.assumptions.pop_back();
    for (const Given& given : by.block().givens) {
      if (!given.is_quantified) problem.assumptions.push_back(instance_of(desk_, given.formula, by.bindings()));
    }
    return desk_.prove(problem, {.cases = 1, .induction = false}, prover_).has_value();
  }

  std::optional<Judgement> close_impossible(const Branch& branch) {
    if (branch.path.empty() && (desk_.options.by_hand || obligation_.condition == Id::None)) return std::nullopt;

    solve::Problem problem{
        Id::False, !desk_.options.by_hand || obligation_.before != Id::None ? facts_of(branch) : branch.literals()};
    const Ids premises = desk_.shapes.innermost(obligation_.goal).premises;
    for (const Id premise : premises) {
      if (!desk_.options.by_hand || is_restated(branch, premise)) problem.assumptions.push_back(premise);
    }
    std::optional<Judgement> absurd = desk_.prove(problem, kForPlainCase, prover_);
    if (!absurd && !desk_.options.by_hand && !lemma_denial(branch))
      desk_.search_aside(kWorkForCase, [&] { absurd = desk_.prove(problem, kForCase, prover_); });
    if (!absurd) return std::nullopt;
    // The goal holds where one of its premises does not.
    Judgement proof = by_absurdity(*absurd);
    for (const Id premise : premises) {
      if (!contains(proof.sequent().hypotheses, premise)) continue;
      const std::optional<Judgement> idle =
          desk_.prove({obligation_.goal, {terms_.negate(premise)}}, kForBlock, prover_);
      if (!idle) return std::nullopt;
      proof = desk_.inference.resolve(premise, proof, *idle);
    }
    return proof;
  }

  static const Decision* denial(const Branch& branch, FunctionRef<bool(const Decision&)> test) {
    const auto found = std::find_if(branch.path.rbegin(), branch.path.rend(),
                                    [&](const Decision& decision) { return decision.is_denial && test(decision); });
    return found == branch.path.rend() ? nullptr : &*found;
  }

  // A lemma gets no lemmas of its own from inside the definition of what a block is about.
  const Decision* lemma_denial(const Branch& branch) {
    return denial(branch, [&](const Decision& decision) {
      const Candidate& by = *decision.by->candidate;
      return decision.need == Given::Kind::Premise &&
             (statement_.origin != Origin::Lemma || by.form.premises.size() <= by.block->form.premises.size());
    });
  }

  std::optional<Judgement> close_without_block(const Branch& branch) {
    const auto is_circular = [&](const Decision& decision) {
      return !is_presumption(decision.need) &&
             supplier_.is_circular(terms_.negate(decision.literal),
                                   {.targets = branch.situation.targets, .solved = branch.situation.solved});
    };
    // To refute the denial of what a block assumes of the goal would be to prove the goal for it.
    const bool may_fill = !desk_.options.by_hand || !denial(branch, is_circular);
    if (std::optional<Judgement> proof = may_fill ? close_impossible(branch) : std::nullopt) return proof;
    if (branch.unconfirmed) {
      std::optional<Judgement> proof = close(branch, *branch.unconfirmed);
      return proof || std::exchange(is_identified_, false) ? proof : give_up(branch);
    }
    if (const Decision* circle = denial(branch, is_circular)) {
      add_unique(statement_.used, &circle->by->block());
      add_circle(terms_.negate(circle->literal), circle->by->block().passage->span);
      is_explained_ = false;
      return std::nullopt;
    }
    if (std::optional<Judgement> proof = desk_.options.by_hand ? std::nullopt : close_by_statement(branch))
      return proof;
    if (const Decision* premise = lemma_denial(branch)) return close_by_lemma(branch, *premise);
    if (const Decision* presumed =
            denial(branch, [](const Decision& decision) { return is_presumption(decision.need); }))
      return close_presumed(branch, *presumed);
    return report_missing(branch);
  }

  // The blocks may split on what another statement says outright.
  std::optional<Judgement> close_by_statement(const Branch& branch) {
    for (const Decision& decision : branch.path) {
      const Id formula = terms_.negate(decision.literal);
      const Situation plain{.targets = branch.situation.targets, .solved = branch.situation.solved};
      const std::optional<Statements::Instance> instance = supplier_.find(formula, plain);
      if (!instance) continue;
      const Span span = decision.by->block().passage->span;
      if (const std::optional<Judgement> holds = supplier_.use(*instance, formula, plain, {}, span))
        return by_absurdity(kernel_.cut(*holds, contradiction(desk_, formula)));
    }
    return std::nullopt;
  }

  // The premise is a lemma by itself, or else only in this case.
  std::optional<Judgement> close_by_lemma(const Branch& branch, const Decision& decision) {
    const Id premise = terms_.negate(decision.literal);
    const Span span = decision.by->block().passage->span;
    Id formula = premise;
    const auto is_about_state = [&](Id term) {
      return statement_.runs && std::ranges::any_of(terms_.leaves(term, Shape::Unknown), [&](Id unknown) {
               return terms_.sorts().same_kind(terms_[unknown].sort, terms_[statement_.runs->state].sort);
             });
    };
    const bool is_invariant = statement_.is_by_runs && obligation_.before != Id::None &&
                              terms_.occurs(terms_.replace(obligation_.before, branch.situation.solved), premise);
    Id general = premise;
    if (desk_.shapes.unfolded(premise) != Id::None && !terms_[premise].args.empty()) {
      Ids args = terms_[premise].args;
      for (std::size_t i = 0; i < args.size(); ++i) {
        const SortId sort = terms_.head(premise).top().arguments[i];
        const bool is_state = is_invariant && terms_.sorts().same_kind(sort, terms_[obligation_.before].sort);
        if (!is_state) args[i] = desk_.fresh(terms_.leaf(Shape::Variable, "part#", sort));
      }
      general = terms_.with_args(premise, std::move(args));
    }
    if (!is_invariant && !is_about_state(general) && desk_.refute(general, {})) {
      Form in_case{{}, premise};
      for (const Decision& other : branch.path) {
        if (&other != &decision && !is_about_state(other.literal)) in_case.premises.push_back(other.literal);
      }
      general = formula = desk_.refute(premise, {}) ? desk_.shapes.joined(in_case) : premise;
    }
    Statements::Instance instance = supplier_.as_lemma(general, branch.situation, span);
    if (general != formula) {
      instance.values.clear();
      solve::match(desk_.values, instance.source->formula, formula, instance.values);
    }
    const std::optional<Judgement> lemma = supplier_.use(instance, formula, branch.situation, facts_of(branch), span);
    solve::Problem problem{Id::False, formula == premise ? std::vector{decision.literal} : facts_of(branch)};
    problem.assumptions.push_back(formula);
    const std::optional<Judgement> absurd =
        formula == premise ? contradiction(desk_, premise) : desk_.prove(problem, kForBlock, prover_);
    if (lemma && absurd) return by_absurdity(kernel_.cut(*lemma, *absurd));
    return add_gap(FindingKind::Unjudged, span, fmt::format("the premise {}", desk_.quoted(premise)));
  }

  MissingBlock missing_block(const Branch& branch) {
    Ids literals;
    for (const Decision& decision : branch.path) literals.push_back(decision.literal);
    const Attempt* model = branch.path.empty() ? nullptr : &*branch.path.back().by;
    return write_block(desk_, statement_, obligation_, branch.situation, literals, model ? model->candidate : nullptr,
                       model ? model->bindings() : Replacements());
  }

  std::optional<Judgement> close_presumed(const Branch& branch, const Decision& decision) {
    if (std::optional<Judgement> proof = desk_.options.by_hand ? std::nullopt : close(branch, *decision.by))
      return proof;
    is_identified_ = false;
    const bool is_excused = decision.need == Given::Kind::Meant && statement_.method != Method::Induction;
    const bool fails = !is_excused && refute(branch, obligation_.goal, &*decision.by);
    return add_gap(
        fails ? FindingKind::Undecided : FindingKind::Assumption, decision.by->block().passage->span,
        fmt::format(
            fmt::runtime(fails ? "this `true` rests on `==` taking {} for false, and no block has the other case"
                               : "that {} is false, as `==` has taken it to be"),
            desk_.quoted(decision.literal)),
        missing_block(branch).text);
  }

  // The blocks go through the named values of a loose sort, or take a term of one apart.
  bool is_about_loose_sort(const Branch& branch) {
    HashMap<Id, std::size_t> denied;
    return denial(branch, [&](const Decision& decision) {
      const Node& atom = terms_[terms_.negate(decision.literal)];
      if (decision.is_existential || atom.shape != Shape::Same) return decision.is_existential;
      const auto is_name = [&](Id side) { return terms_[side].is_ground() && terms_[side].args.empty(); };
      if (is_name(atom.args[0]) == is_name(atom.args[1])) return false;
      const Id name = atom.args[is_name(atom.args[0]) ? 0 : 1];
      const Id named = atom.args[is_name(atom.args[0]) ? 1 : 0];
      // A constant such as `nil` may have a subsort to itself.
      return desk_.values.is_open(terms_[name].sort) &&
             (terms_[name].sort != terms_[named].sort || ++denied[named] > 1);
    });
  }

  std::nullopt_t report_missing(const Branch& branch) {
    const MissingBlock block = missing_block(branch);
    const Decision* last = branch.path.empty() ? nullptr : &branch.path.back();
    const Span span = last ? last->by->block().passage->span : statement_.span;
    const std::string where = fmt::format("`{}`", fmt::join(block.equations, "` and `"));
    const Step* step = obligation_.step;
    // An operator on a loose sort that only gives values of it need not be meant to be an action.
    const bool is_function = step && !step->rule && step->before && !last &&
                             !desk_.values.is_built(obligation_.after) &&
                             !terms_.sorts().is_hidden(terms_[obligation_.after].sort);
    // An equation that no block denies may be a lemma, unless there are values for which it is false.
    const bool may_be_lemma = last && last->is_denial &&
                              !((statement_.is_by_runs || statement_.is_split || statement_.method != Method::Cases) &&
                                is_case_like(last->literal)) &&
                              !desk_.options.by_hand && !refute(branch, Id::False, nullptr);
    // Cases on identity, or on constructors, leave out the values that a coarse `_=_` only takes for equal.
    const bool is_coarse = denial(branch, [&](const Decision& decision) {
      const Ids& sides = terms_[decision.literal].args;
      return terms_.builtin(decision.literal) == Builtin::Equals &&
             (!branch.situation.splits.empty() ||
              contains(branch.situation.known, terms_.negate(terms_.same(sides[0], sides[1]))));
    });
    if (is_about_loose_sort(branch) || is_coarse || is_function || may_be_lemma) {
      return add_gap(FindingKind::Assumption, span,
                     block.equations.empty() ? fmt::format("that {} needs no block", block.goal)
                                             : fmt::format("that {} needs no block for the case {}", block.goal, where),
                     block.text);
    }
    if (step && step->rule) {
      return add_gap(FindingKind::MissingPattern, span,
                     fmt::format("no state pattern covers this case of {}", rule_title(*step->rule)), block.text);
    }
    return add_gap(FindingKind::MissingCase, span,
                   block.equations.empty() ? fmt::format("there is no block for {}", block.goal)
                                           : fmt::format("the blocks for {} leave out the case {}", block.goal, where),
                   block.text);
  }

  // Not an equality between two calls, as an instance of a lemma is.
  bool is_case_like(Id literal) {
    const Node& atom = terms_[terms_[literal].shape == Shape::Not ? terms_.negate(literal) : literal];
    const auto is_call = [&](Id side) { return !terms_[side].args.empty() && !desk_.values.is_built(side); };
    return atom.shape == Shape::Same ? !std::ranges::all_of(atom.args, is_call)
                                     : atom.shape != Shape::Iff && !atom.is_connective();
  }

  Desk& desk_;
  TermPool& terms_;
  kernel::Kernel& kernel_;
  Statement& statement_;
  Obligation& obligation_;
  Supplier supplier_;
  solve::Prover* prover_;
  std::size_t steps_left_;
  bool is_explained_ = false;   // The block that has just failed has a finding already.
  bool is_identified_ = false;  // It holds only if a coarse `_=_` is taken for identity, which has been reported.
  std::deque<Candidate> presuming_;
};

}  // namespace

void follow_blocks(Desk& desk, Statements& statements, Statement& statement, Obligation& obligation,
                   std::span<const Candidate* const> candidates) {
  Attempts attempts;
  for (const Candidate* candidate : candidates) attempts.push_back({candidate});
  Tree tree(desk, statements, statement, obligation, candidates.size());
  obligation.proof = tree.prove({situation_of(desk, statement, obligation)}, std::move(attempts));
}

}  // namespace doppio::audit
