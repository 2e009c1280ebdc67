// The statements of one stage, from the first guess to the findings and the theorems of the report.
#pragma once

#include "prove/audit/argument.h"
#include "prove/verdict.h"

namespace doppio::audit {

// All that a score has done, and which of its passages some statement has accounted for so far.
struct Record {
  Engine& engine;
  Options options;
  ScoreReport& report;
  std::vector<SetPassage> passages{};
  std::span<const Outcome> outcomes{};
  HashSet<const Passage*> accounted{};
};

// Null if the stage lacks BOOL.
std::unique_ptr<Desk> open_desk(Record& record, Stage stage);

class Hearing {
 public:
  // `system`, if given, is the one that statements about its states are about.
  Hearing(Record& record, Desk& desk, const logic::System* system = nullptr);

  Statements& statements() { return statements_; }
  void guess() { guess_statements(desk_, statements_); }
  // Takes up each statement that has a block of `own` for which no other has accounted.
  std::vector<Statement*> take_up(FunctionRef<bool(const Passage&)> is_own);

  struct Result {
    std::vector<Finding> gaps;        // Of the roots, and of all that they rely on.
    std::vector<SideCondition> open;  // The side conditions that were left.
    bool is_proved = true;            // The kernel has a theorem for each root.
  };
  // It adds the theorems to the report, and tells the record which passages were needed.
  Result conclude(std::span<Statement* const> roots);

 private:
  std::vector<Statement*> settle(Statement& statement);
  void account_for(const Statement& statement, bool with_notes);
  void add_theorems(std::span<Statement* const> statements, const Conclusion& conclusion, Result& result);

  Record& record_;
  Desk& desk_;
  Statements statements_;
  HashSet<const Block*> accounted_;
};

// The first few, and how many more there are.
void add_provisos(Record& record, const SourcePlace& place, std::span<const SideCondition> provisos);

}  // namespace doppio::audit
