// What the search for lemmas asks of a system, as in the ICE model of learning (Garg and others, 2014). The answers are
// about small instances only, and nothing rests on them.
//
// A teacher keeps the good states, which every lemma has to allow: reachable ones, and those that it was told to admit.
#pragma once

#include "prove/inference/language.h"

namespace doppio::solve::infer {

enum class StateId : std::uint32_t {};
// A lemma is known by its address, and lasts as long as the teacher.
using Lemmas = std::vector<const Lemma*>;

class Teacher {
 public:
  virtual ~Teacher() = default;

  struct Check {
    // If the lemma is not preserved: a state that all the assumed lemmas allow, and from which a step breaks it.
    std::optional<StateId> before{};
    Lemmas support{};  // Otherwise: the assumed lemmas that it takes.
  };
  // The first of `assumed` are preferred.
  virtual Check check(const Lemma& lemma, const Lemmas& assumed) = 0;
  // Whether a good state or an initial one breaks it. Then a good state does from now on.
  virtual bool refutes(const Lemma& lemma) = 0;

  virtual std::vector<Row> rows(const Scope& scope, StateId state) = 0;
  // The row of a good state in which no literal of the clause is true, and as few as possible of those of `near`.
  virtual std::optional<Row> breach(const Scope& scope, const Clause& clause, const Row& near) = 0;
  // A balance that the good states keep, and that this one does not.
  virtual std::optional<Balance> balance_against(StateId /*state*/) { return std::nullopt; }

  // Makes the state that the last check gave a good one, with some that follow it.
  virtual void admit(StateId state) = 0;
  // Looks for more reachable states, which break these.
  virtual void test(const Lemmas& lemmas) = 0;
  // Forgets what was admitted, and finds more reachable states.
  virtual void restart() = 0;
  // Goes on to larger instances, or to more states of those that `lemmas`, the goals among them, allow. It says false
  // if it has gone far enough for a proof to be worth trying; with `insist`, only if it can go no further.
  virtual bool widen(const Lemmas& lemmas, bool insist) = 0;
};

// Throws `GiveUp` if even the smallest instance is too large.
std::unique_ptr<Teacher> circuit_teacher(Obligations& obligations);
std::unique_ptr<Teacher> rule_teacher(Obligations& obligations, const Language& language);

}  // namespace doppio::solve::infer
