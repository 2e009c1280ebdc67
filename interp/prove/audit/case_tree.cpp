#include "prove/audit/case_tree.h"

#include <numeric>

#include "support/budget.h"

namespace doppio::audit {
namespace {

class Walker {
 public:
  Walker(std::span<const GoalCase> cases, std::span<const Literal> given, FunctionRef<bool(const Hole&)> visit)
      : visit_(visit), nodes_left_(100'000 + 100 * cases.size()) {
    for (const GoalCase& in : cases) {
      std::vector<Entry>& entries = cases_.emplace_back();
      for (const Literal& literal : in.literals) entries.push_back({atom_of(literal), &literal});
    }
    for (const Literal& literal : given) values_[atom_of(literal)] = literal.holds;
  }

  CaseTreeWalk run() {
    walk_.used.resize(cases_.size());
    std::vector<std::size_t> all(cases_.size());
    std::iota(all.begin(), all.end(), 0);
    walk_.complete = walk(all);
    return walk_;
  }

 private:
  struct Entry {
    std::size_t atom;
    const Literal* literal;
  };

  std::size_t atom_of(const Literal& literal) {
    if (const auto known = atoms_.find({literal.right, literal.left}); known != atoms_.end()) return known->second;
    const auto [entry, is_new] = atoms_.emplace(std::pair(literal.left, literal.right), values_.size());
    if (is_new) values_.emplace_back();
    return entry->second;
  }

  [[nodiscard]] std::size_t agreement(std::size_t index) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        cases_[index], [&](const Entry& entry) { return values_[entry.atom] == entry.literal->holds; }));
  }

  // It follows the case that agrees with most of the path, which for blocks written as a tree gives that tree.
  bool walk(const std::vector<std::size_t>& possible) {
    budget::poll();
    if (nodes_left_-- == 0) return false;
    if (possible.empty()) {
      for (std::size_t index = 0; index < cases_.size(); ++index) {
        if (index == 0 || agreement(index) > agreement(hole_.nearest)) hole_.nearest = index;
      }
      return visit_(hole_);
    }
    std::size_t best = possible.front();
    std::size_t most = 0;
    for (const std::size_t index : possible) {
      const std::size_t agreed = agreement(index);
      if (agreed == cases_[index].size()) return walk_.used[index] = true;
      if (agreed > most) std::tie(best, most) = std::pair(index, agreed);
    }
    const auto next = std::ranges::find_if(cases_[best], [&](const Entry& entry) { return !values_[entry.atom]; });
    if (next == cases_[best].end()) {  // It denies what is given.
      std::vector<std::size_t> others = possible;
      std::erase(others, best);
      return walk(others);
    }
    return branch(possible, *next, next->literal->holds) && branch(possible, *next, !next->literal->holds);
  }

  bool branch(const std::vector<std::size_t>& possible, const Entry& on, bool value) {
    Branch taken{*on.literal};
    taken.literal.holds = value;
    std::vector<std::size_t> remaining;
    for (const std::size_t index : possible) {
      bool denies = false;
      for (const Entry& entry : cases_[index]) {
        if (entry.atom != on.atom) continue;
        denies |= entry.literal->holds != value;
        if (entry.literal->holds == value && !taken.written) taken = {*entry.literal, true};
      }
      if (!denies) remaining.push_back(index);
    }
    values_[on.atom] = value;
    hole_.path.push_back(std::move(taken));
    const bool goes_on = walk(remaining);
    hole_.path.pop_back();
    values_[on.atom].reset();
    return goes_on;
  }

  FunctionRef<bool(const Hole&)> visit_;
  std::size_t nodes_left_;
  HashMap<std::pair<Expr, Expr>, std::size_t> atoms_;
  std::vector<std::optional<bool>> values_;
  std::vector<std::vector<Entry>> cases_;
  Hole hole_;
  CaseTreeWalk walk_;
};

}  // namespace

CaseTreeWalk walk_cases(std::span<const GoalCase> cases, std::span<const Literal> given,
                        FunctionRef<bool(const Hole&)> visit) {
  return Walker(cases, given, visit).run();
}

}  // namespace doppio::audit
