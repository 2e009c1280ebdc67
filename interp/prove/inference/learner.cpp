#include "prove/inference/learner.h"

#include <fmt/format.h>

#include "prove/inference/separation.h"
#include "support/budget.h"

namespace doppio::solve::infer {
namespace {

// In rows that a separation looks at.
constexpr std::int64_t kWorkOfLearning = 20'000'000'000;
constexpr std::int64_t kWorkOfOneSeparation = 100'000'000;
constexpr std::int64_t kWorkOfCheck = 1'000'000;
constexpr std::int64_t kWorkOfBreach = 20'000;

constexpr std::size_t kLiteralsOfLongLemma = 4;
constexpr std::size_t kLemmasBeforeTests = 30;
constexpr std::size_t kLemmasBetweenTests = 8;

}  // namespace

Learner::Learner(Obligations& obligations, Language& language, Teacher& teacher)
    : terms_(obligations.prover().terms()),
      language_(language),
      teacher_(teacher),
      goals_(obligations.goals().size()),
      work_(kWorkOfLearning) {
  for (const std::vector<Claim>* claims : {&obligations.goals(), &obligations.known_claims()}) {
    for (const Claim& claim : *claims)
      given_.push_back(&store_.emplace_back(Lemma{obligations.at(claim, language.state())}));
  }
}

void Learner::enter(const Stage& stage) {
  stage_ = stage;
  good_rows_.clear();
  teacher_.restart();
}

const Lemma* Learner::add(Lemma lemma) {
  pool_.push_back(&store_.emplace_back(std::move(lemma)));
  return pool_.back();
}

const Lemma* Learner::separate(FunctionRef<std::vector<Row>(const Scope&)> rows_of) {
  struct Candidate {
    const Scope* scope;
    Separation separation;
  };
  std::vector<Candidate> candidates;
  const std::size_t heaviest = std::max(stage_.indices, stage_.items);
  std::int64_t work = kWorkOfOneSeparation;
  const Lemma* found = nullptr;
  // An index costs as much as a literal.
  for (std::size_t cost = 0; cost <= heaviest + stage_.width && !found && work > 0; ++cost) {
    for (const Scope* scope : cost <= heaviest ? language_.scopes(stage_, cost) : std::vector<const Scope*>()) {
      std::vector<Row> rows = rows_of(*scope);
      std::sort(rows.begin(), rows.end());
      rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
      for (const Row& row : rows) candidates.push_back({scope, {row, good_rows_[scope]}});
    }
    for (auto candidate = candidates.begin(); candidate != candidates.end() && !found && work > 0; ++candidate) {
      const Scope& scope = *candidate->scope;
      const auto breach = [&](const Clause& clause, const Row& near) {
        work -= kWorkOfBreach;
        return teacher_.breach(scope, clause, near);
      };
      // That two items never occur together takes no literal.
      if (cost - scope.weight() > stage_.width || (cost == scope.weight() && scope.items.empty())) continue;
      if (const std::optional<Clause> clause = candidate->separation.find(cost - scope.weight(), breach, work))
        found = add({scope.formula(terms_, *clause), &scope, *clause});
    }
  }
  work_ -= kWorkOfOneSeparation - work;
  return found;
}

std::optional<std::pair<const Lemma*, StateId>> Learner::first_failure(const Lemmas& pool) {
  Lemmas needed(given_.begin(), given_.begin() + static_cast<std::ptrdiff_t>(goals_));
  const auto is_there = [&](const Lemma* lemma) { return contains(pool, lemma) || contains(given_, lemma); };
  for (std::size_t next = 0; next < needed.size(); ++next) {
    budget::poll();
    const Lemma* lemma = needed[next];
    const auto known = support_.find(lemma);
    if (known == support_.end() || !std::ranges::all_of(known->second, is_there)) {
      // Those that are needed anyway come first, and then the older ones.
      Lemmas assumed = given_;
      for (const Lemmas* more : {static_cast<const Lemmas*>(&needed), &pool}) {
        for (const Lemma* other : *more) add_unique(assumed, other);
      }
      work_ -= kWorkOfCheck;
      Teacher::Check check = teacher_.check(*lemma, assumed);
      if (check.before) return std::pair(lemma, *check.before);
      support_[lemma] = std::move(check.support);
    }
    for (const Lemma* other : support_[lemma]) {
      if (!contains(given_, other)) add_unique(needed, other);
    }
  }
  needed_.assign(needed.begin() + static_cast<std::ptrdiff_t>(goals_), needed.end());
  return std::nullopt;
}

// It says false if a goal is refuted too.
bool Learner::drop_refuted() {
  std::erase_if(pool_, [&](const Lemma* lemma) { return teacher_.refutes(*lemma); });
  return std::none_of(given_.begin(), given_.begin() + static_cast<std::ptrdiff_t>(goals_),
                      [&](const Lemma* goal) { return teacher_.refutes(*goal); });
}

Learner::End Learner::learn() {
  if (!drop_refuted()) return End::TooPoor;
  while (work_ > 0) {
    const std::optional<std::pair<const Lemma*, StateId>> failure = first_failure(pool_);
    if (!failure) return End::Closed;
    budget::activity = fmt::format("inferring lemmas: {} so far", pool_.size());
    const StateId before = failure->second;
    const Lemma* lemma = nullptr;
    if (std::optional<Balance> balance = stage_.items > 0 ? teacher_.balance_against(before) : std::nullopt)
      lemma = add({.formula = Id::None, .balance = std::move(*balance)});
    if (!lemma) lemma = separate([&](const Scope& scope) { return teacher_.rows(scope, before); });
    const bool is_time_to_test = lemma && ++learnt_ > kLemmasBeforeTests && learnt_ % kLemmasBetweenTests == 0;
    if (is_time_to_test) teacher_.test(pool_);
    if (lemma && !is_time_to_test && !teacher_.refutes(*lemma)) continue;
    if (!lemma) teacher_.admit(before);
    if (!drop_refuted()) return End::TooPoor;
  }
  return End::OutOfWork;
}

void Learner::minimise() {
  const auto size_of = [](const Lemma* lemma) {
    return lemma->scope ? lemma->clause.size() + lemma->scope->weight() : 0;
  };
  Lemmas order = needed_;
  std::ranges::stable_sort(order, std::greater<>(), size_of);
  for (const Lemma* lemma : order) {
    Lemmas others = needed_;
    if (std::erase(others, lemma) > 0) first_failure(others);
  }
}

Learner::End Learner::close(bool insist) {
  const auto widen = [&](bool further) {
    Lemmas lemmas = needed_;
    lemmas.insert(lemmas.end(), given_.begin(), given_.begin() + static_cast<std::ptrdiff_t>(goals_));
    return teacher_.widen(lemmas, further);
  };
  // If there is nothing larger to try, other long lemmas may be easier to prove.
  const auto is_long = [](const Lemma* lemma) { return lemma->clause.size() >= kLiteralsOfLongLemma; };
  if (insist && !widen(true) && std::erase_if(pool_, is_long) == 0) return End::TooPoor;
  for (;;) {
    support_.clear();
    if (const End end = learn(); end != End::Closed) return end;
    minimise();
    // The next round tries these first.
    std::stable_partition(pool_.begin(), pool_.end(), [&](const Lemma* lemma) { return contains(needed_, lemma); });
    if (!widen(false)) return End::Closed;
  }
}

Lemmas Learner::inductive_part() {
  constexpr std::size_t kMostTried = 60;
  Lemmas kept(pool_.begin(), pool_.begin() + std::min<std::ptrdiff_t>(std::ssize(pool_), kMostTried));
  for (std::size_t before = 0; std::exchange(before, kept.size()) != kept.size();) {
    for (const Lemma* lemma : Lemmas(kept)) {
      Lemmas assumed(given_.begin() + static_cast<std::ptrdiff_t>(goals_), given_.end());
      assumed.insert(assumed.end(), kept.begin(), kept.end());
      if (teacher_.check(*lemma, assumed).before) std::erase(kept, lemma);
    }
  }
  return kept;
}

}  // namespace doppio::solve::infer
