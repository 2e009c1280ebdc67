// A stage, with the blocks that can be read on it and the solver that works on it.
#pragma once

#include <deque>

#include "prove/audit/choices.h"
#include "prove/audit/options.h"
#include "prove/audit/score_report.h"
#include "solve/inference.h"
#include "solve/solver.h"

namespace doppio::audit {

using kernel::Judgement;

class Desk {
 public:
  // The stage's module has BOOL.
  Desk(Stage stage, Engine& engine, Options options);

  void read(std::span<const SetPassage> passages);

  // A new unknown, with a name like that of the leaf `like`, or else like its sort's.
  Id fresh(Id like);
  // With a new unknown for each variable, which `unknowns` gets.
  Id on_unknowns(Id term, Replacements& unknowns);
  Id as_unknowns(Id term);
  // `a = b` for the identity of `a` and `b`, where `_=_` may be true of different values; else None.
  Id coarser(Id literal);
  // In the order of the score: the blocks whose conclusions may be instances of one of these, by their heads.
  [[nodiscard]] std::vector<const Block*> blocks_about(std::span<const Id> conclusions) const;

  // Nothing if the solver finds no proof within a fixed amount of work, which is less once many have failed.
  std::optional<Judgement> prove(const solve::Problem& problem, Effort effort, solve::Prover* prover = nullptr);
  // Runs a search that the score has not asked for: for a counterexample, or for the proof of a lemma. These share one
  // allowance, so that a score with many of them takes no longer than one with few.
  void search_aside(std::uint64_t most, FunctionRef<void()> search);
  // Whether the blocks have taken far more work than their number warrants.
  [[nodiscard]] bool is_exhausted() const;
  // For the side conditions of all the theorems.
  [[nodiscard]] std::uint64_t work_for_conditions() const;

  struct Refutation {
    std::string text;
    bool is_concrete;  // It gives values to the unknowns alone, and running the specification confirms it.
  };
  // Values for which the hypotheses hold and the goal does not.
  std::optional<Refutation> refute(Id goal, std::span<const Id> hypotheses);

  // With the larger side of each equality on the left, where an author would have it.
  [[nodiscard]] Expr written(Id term) const;
  // With names that a reader can use: variables in capitals, and unknowns in lower case.
  [[nodiscard]] std::string text(Id term) const;
  [[nodiscard]] std::string quoted(Id term) const;
  // The name of a leaf, without what the audit has added to it.
  [[nodiscard]] std::string stem(Id leaf) const;
  // A variable for each of `leaves`, no two with the same name.
  [[nodiscard]] Substitution readable(std::span<const Id> leaves) const;

  Stage stage;
  Options options;
  Solver solver;
  solve::Bench& bench;
  logic::TermPool& terms;
  const logic::Values& values;
  Shapes shapes;
  Choices choices;
  solve::Inference inference;
  std::deque<Block> blocks;
  std::vector<TheoremPtr> known;  // What the proving commands of the score have shown, as far as it holds here.
  // Once a block has needed a coarse `_=_` to be identity.
  std::optional<Finding> identification;

 private:
  std::optional<Refutation> refute_by_model(Id goal, std::span<const Id> hypotheses);
  std::optional<Refutation> refute_by_running(Id formula);

  std::size_t fresh_count_ = 0;
  std::uint64_t work_aside_;
  std::uint64_t work_in_vain_ = 0;  // What is left for proofs that fail.
  HashMap<Id, Id> as_unknowns_;
  HashMap<std::pair<logic::Shape, SymbolId>, std::vector<std::size_t>> by_head_;
};

}  // namespace doppio::audit
