#include "solve/lemmas/induction_attempt.h"

#include "solve/induction.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kInductionVariables = 3;
constexpr std::size_t kSplitsIntoConstructors = 5;
constexpr std::size_t kSplitsOfUsefulFailure = 3;

// The calls that have it in a place that no equation looks into. A constructor there is in the way of the hypothesis.
std::size_t count_flaws(const Prover& prover, Id variable, std::span<const Id> calls) {
  const TermPool& terms = prover.terms();
  return std::ranges::count_if(calls, [&](Id call) {
    const Ids& args = terms[call].args;
    const auto place = static_cast<std::size_t>(std::ranges::find(args, variable) - args.begin());
    return place < args.size() &&
           std::ranges::none_of(prover.definitions(terms[call].symbol), [&](const Equation* each) {
             const Ids& patterns = terms[each->lhs].args;
             return place < patterns.size() && prover.values().is_built(patterns[place]);
           });
  });
}

}  // namespace

InductionAttempt::InductionAttempt(Prover& prover, const LemmaLibrary& library, PathOrder& order, Tester& tester,
                                   Id formula)
    : prover_(prover), terms_(prover.terms()), waterfall_(prover, library, order, tester), member_{formula, {}} {
  prover.names().restart(std::array{formula});
  for (const Id variable : terms_.leaves(formula, Shape::Variable)) {
    // The variables of a user's claim are already named like constants.
    const Expr& name = terms_[variable].leaf;
    const bool is_lower = std::islower(static_cast<unsigned char>(name.name().view()[0])) != 0;
    member_.unknowns.push_back(is_lower ? terms_.leaf(Shape::Unknown, name)
                                        : prover.names().fresh(terms_[variable].sort));
    start_.push_back({variable, member_.unknowns.back()});
  }
}

bool InductionAttempt::is_redundant() {
  return waterfall_.simplify(terms_.replace(member_.formula, start_)) == Id::True;
}

// What the calls of the case leave open keeps its value in the case, or is a part of that.
std::vector<Id> InductionAttempt::hypotheses(const Case& current, std::span<const Id> calls) {
  std::vector<Id> found;
  const auto offer = [&](const auto& self, Replacements& values, std::size_t next) -> void {
    if (next == start_.size()) {
      const Reading& reading = prover_.reading();
      if (kernel::compare_measures(reading, member_, values, member_, current.values) == Size::Smaller) {
        add_unique(found, terms_.replace(member_.formula, values));
        uses_[terms_.replace(member_.formula, values)] = values;
      } else if (const kernel::Member total{.formula = Id::None, .unknowns = {}, .measure = {recursive_}};
                 !wants_total_size_) {
        wants_total_size_ = kernel::compare_measures(reading, total, values, total, current.values) == Size::Smaller;
      }
      return;
    }
    const Replacement& own = current.values[next];
    if (replacement_for(values, own.from) != Id::None) return self(self, values, next + 1);
    std::vector<Id> parts;
    terms_.collect(
        own.to, [&](Id part) { return terms_.sorts().leq(terms_[part].sort, terms_[own.from].sort); }, parts);
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      values.push_back({own.from, *part});
      self(self, values, next + 1);
      values.pop_back();
    }
  };
  if (member_.measure.empty()) return found;
  std::vector<Replacements> matches = triggers_->matches(calls, false);
  matches.insert(matches.begin(), Replacements());
  for (Replacements& values : matches) offer(offer, values, 0);
  return found;
}

bool InductionAttempt::close(Case& current) {
  const std::optional<StepId> refutation =
      waterfall_.prove(terms_.replace(member_.formula, current.values),
                       [&](std::span<const Id> calls) { return hypotheses(current, calls); });
  if (refutation) {
    current.refutation = *refutation;
    closed_.push_back(current);
  }
  for (Ids& literals : waterfall_.stuck) {
    if (!refutation && current.splits <= kSplitsOfUsefulFailure) stuck.push_back({std::move(literals), current.splits});
  }
  return refutation.has_value();
}

bool InductionAttempt::prove(Case current) {
  const std::size_t failures = stuck.size();
  if (close(current)) return true;
  std::vector<Blocker> blockers = waterfall_.blockers;
  if (current.splits > 1) std::erase_if(blockers, [](const Blocker& blocker) { return !blocker.is_half_matched; });
  // A call with two recursive arguments needs both of them before any is split a second time.
  std::ranges::stable_sort(blockers, {}, [&](const Blocker& blocker) {
    return std::pair(!blocker.is_half_matched,
                     std::ranges::find(start_, blocker.unknown, &Replacement::to) == start_.end());
  });
  const std::size_t tries = current.splits == 1 ? 2 : current.splits < kSplitsIntoConstructors ? 1 : 0;
  for (std::size_t i = 0; i < std::min(tries, blockers.size()); ++i) {
    if (!expand(current, blockers[i].unknown)) continue;
    stuck.resize(failures);
    return true;
  }
  return false;
}

bool InductionAttempt::expand(const Case& current, Id unknown) {
  const auto has_it = [&](const Replacement& value) { return terms_.occurs(unknown, value.to); };
  if (std::ranges::none_of(current.values, has_it)) return false;
  const std::size_t expansions = member_.expansions.size();
  const std::size_t cases = closed_.size();
  const SortId sort = terms_[unknown].sort;
  Ids parts;
  Ids values = prover_.values().cases(sort);
  for (Id& value : values) value = prover_.names().on_unknowns(value, Id::None, 0, &parts);
  member_.expansions.push_back({unknown, parts, cases});
  const bool is_proved = std::ranges::all_of(values, [&](Id value) {
    Case finer = current;
    for (Replacement& each : finer.values) each.to = terms_.replace(each.to, {{unknown, value}});
    finer.title += finer.splits++ == 0 ? "" : " and ";
    finer.title += title_of_case(terms_, value);
    return prove(std::move(finer));
  });
  if (!is_proved) {
    member_.expansions.resize(expansions);
    closed_.resize(cases);
  }
  return is_proved;
}

InductiveProof InductionAttempt::certify(Id variable) {
  std::vector<ProvedCase> cases;
  for (const Case& each : closed_) {
    const Id goal = terms_.replace(member_.formula, each.values);
    cases.push_back({each.title, goal, waterfall_.instances(each.refutation)});
    member_.cases.push_back({{}, waterfall_.certify(each.refutation, goal)});
    for (const Id hypothesis : member_.cases.back().proof.sequent().hypotheses) {
      const auto use = uses_.find(hypothesis);
      if (use == uses_.end()) continue;
      member_.cases.back().uses.push_back({0, use->second});
      cases.back().instances.push_back(hypothesis);
    }
  }
  return {prover_.bench().kernel.induct_jointly({&member_, 1})[0], variable, std::move(cases)};
}

std::optional<InductiveProof> InductionAttempt::induct(Id variable, std::vector<Ids> measure) {
  member_.measure = std::move(measure);
  uses_.clear();
  const ScopedValue names(prover_.names().in_use, prover_.names().in_use);
  return expand({start_, {}}, replacement_for(start_, variable)) ? std::optional(certify(variable)) : std::nullopt;
}

std::optional<InductiveProof> InductionAttempt::run() {
  if (Case whole{start_, {}}; close(whole)) return certify(Id::None);
  for (const Blocker& blocker : waterfall_.blockers) {
    const auto own = std::ranges::find(start_, blocker.unknown, &Replacement::to);
    if (own != start_.end()) recursive_.push_back(own->from);
  }
  for (const Replacement& own : recursive_.empty() ? start_ : Replacements()) {
    if (prover_.values().is_closed(terms_[own.from].sort)) recursive_.push_back(own.from);
  }
  // The calls of a case are in normal form, which those of the conjecture need not be.
  Replacements back;
  for (const Replacement& own : start_) back.push_back({own.to, own.from});
  std::vector<Id> patterns;
  add_calls(prover_.values(), member_.formula, patterns);
  add_calls(prover_.values(), terms_.replace(waterfall_.simplify(terms_.replace(member_.formula, start_)), back),
            patterns);
  std::ranges::stable_sort(recursive_, {}, [&](Id variable) {
    return std::pair(!prover_.values().is_recursive(terms_[variable].sort), count_flaws(prover_, variable, patterns));
  });
  triggers_.emplace(prover_.values(), member_.formula, patterns);
  for (std::size_t i = 0; i < std::min(recursive_.size(), kInductionVariables); ++i) {
    Ids others = recursive_;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    if (std::optional<InductiveProof> proof = induct(recursive_[i], {{recursive_[i]}, others})) return proof;
  }
  return wants_total_size_ ? induct(recursive_[0], {recursive_}) : std::nullopt;
}

}  // namespace doppio::solve
