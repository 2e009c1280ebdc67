#include "prove/inference/separation.h"

#include <cassert>

#include "support/budget.h"

namespace doppio::solve::infer {

// The place in the order of a good row in which no chosen literal is true. None if the clause is true in all.
std::optional<std::size_t> Separation::first_unmet(std::size_t from) {
  const auto is_unmet = [&](const Row& row) {
    return std::ranges::all_of(chosen_, [&](LiteralId literal) { return row.test(literal); });
  };
  std::size_t place = from;
  while (place < order_.size() && !is_unmet(good_[order_[place].second])) ++place;
  *work_ -= static_cast<std::int64_t>(place - from + 1);
  if (place < order_.size()) return place;
  const std::optional<Row> row = (*breach_)(chosen_, bad_);
  if (!row) return std::nullopt;
  assert(is_unmet(*row));
  order_.emplace_back((bad_ & ~*row).count(), good_.size());
  good_.push_back(*row);
  return place;
}

// The last literal has to be true in all the rows that are left, which saves trying each.
bool Separation::finish(std::size_t from, Row allowed) {
  const auto is_unmet = [&](const Row& row) {
    return std::ranges::all_of(chosen_, [&](LiteralId literal) { return row.test(literal); });
  };
  for (std::size_t place = from; allowed.any();) {
    for (; place < order_.size(); ++place) {
      --*work_;
      const Row& row = good_[order_[place].second];
      if (is_unmet(row) && !(allowed &= ~row).any()) return false;
    }
    chosen_.push_back(static_cast<LiteralId>(allowed.first()));
    if (!first_unmet(place)) return true;
    chosen_.pop_back();
  }
  return false;
}

bool Separation::extend(std::size_t from, Row allowed) {
  budget::poll();
  const std::optional<std::size_t> place = first_unmet(from);
  if (!place) return true;
  if (chosen_.size() == width_ || *work_ <= 0) return false;
  if (chosen_.size() + 1 == width_) return finish(*place, allowed);
  for (Row choices = allowed & ~good_[order_[*place].second]; choices.any() && *work_ > 0;) {
    const std::size_t literal = choices.first();
    choices.reset(literal);
    allowed.reset(literal);  // The later branches need not try it again.
    chosen_.push_back(static_cast<LiteralId>(literal));
    if (extend(*place + 1, allowed)) return true;
    chosen_.pop_back();
  }
  return false;
}

std::optional<Clause> Separation::find(std::size_t width, Breach breach, std::int64_t& work) {
  if (!order_.empty() && order_[0].first == 0) return std::nullopt;
  work -= static_cast<std::int64_t>(good_.size() - order_.size());
  while (order_.size() < good_.size()) order_.emplace_back((bad_ & ~good_[order_.size()]).count(), order_.size());
  std::ranges::sort(order_);
  width_ = width;
  breach_ = &breach;
  work_ = &work;
  chosen_.clear();
  return extend(0, bad_) ? std::optional(chosen_) : std::nullopt;
}

}  // namespace doppio::solve::infer
