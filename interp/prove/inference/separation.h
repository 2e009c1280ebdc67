// Finds a shortest clause that is false in a given row and true in all good ones. That is a least hitting set of their
// differences, where the good rows become known one at a time (an implicit hitting set; Moreno-Centeno and Karp, 2013).
#pragma once

#include "prove/inference/language.h"

namespace doppio::solve::infer {

class Separation {
 public:
  // A good row in which no literal of the clause is true.
  using Breach = FunctionRef<std::optional<Row>(const Clause&, const Row& near)>;

  // `good` are the rows that are known so far. It gains those that are found.
  Separation(const Row& bad, std::vector<Row>& good) : bad_(bad), good_(good) {}

  // One of at most that many literals. `work` counts the rows that it looks at, and it gives up at zero.
  std::optional<Clause> find(std::size_t width, Breach breach, std::int64_t& work);

 private:
  bool extend(std::size_t from, Row allowed);
  std::optional<std::size_t> first_unmet(std::size_t from);
  bool finish(std::size_t from, Row allowed);

  Row bad_;
  std::vector<Row>& good_;
  std::vector<std::pair<std::uint16_t, std::uint32_t>> order_;  // The size of each difference, and its row.
  Clause chosen_;
  std::size_t width_ = 0;
  const Breach* breach_ = nullptr;
  std::int64_t* work_ = nullptr;
};

}  // namespace doppio::solve::infer
