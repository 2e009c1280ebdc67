// Looks for lemmas that make the goals inductive on a teacher's instances, driven by counterexamples to induction.
//
// The state before such a step is ruled out by a shortest clause that all good states allow. If the language has none,
// no invariant in it can exclude that state: it becomes a good one, and the lemmas that it leads out of are dropped. So
// the search ends, and it finds an invariant if the language has one. Only the lemmas that the goals rest on are
// checked.
#pragma once

#include <deque>

#include "prove/inference/teacher.h"

namespace doppio::solve::infer {

class Learner {
 public:
  Learner(Obligations& obligations, Language& language, Teacher& teacher);

  enum class End { Closed, TooPoor, OutOfWork };
  // Starts anew with another language, and with the lemmas that it has.
  void enter(const Stage& stage);
  // Until the goals are inductive on all that the teacher has, with as few lemmas as it can find. To `insist` is to say
  // that the last ones could not be proved.
  End close(bool insist);
  // After `Closed`.
  [[nodiscard]] const Lemmas& needed() const { return needed_; }
  // A few lemmas that are inductive together without the goals.
  Lemmas inductive_part();

  // A lemma that rules out a state with those rows, and that the good states allow.
  const Lemma* separate(FunctionRef<std::vector<Row>(const Scope&)> rows_of);

 private:
  // The lemma and the state of a failed check; or else `needed_` gets what the goals rest on.
  std::optional<std::pair<const Lemma*, StateId>> first_failure(const Lemmas& pool);
  End learn();
  bool drop_refuted();
  void minimise();
  const Lemma* add(Lemma lemma);

  TermPool& terms_;
  Language& language_;
  Teacher& teacher_;
  Stage stage_{};
  std::deque<Lemma> store_;
  Lemmas given_;  // The goals, and then the invariants that are known.
  std::size_t goals_;
  Lemmas pool_;
  Lemmas needed_;
  HashMap<const Lemma*, Lemmas> support_;  // Of those that have passed their check.
  std::map<const Scope*, std::vector<Row>> good_rows_;
  std::size_t learnt_ = 0;
  std::int64_t work_;
};

}  // namespace doppio::solve::infer
