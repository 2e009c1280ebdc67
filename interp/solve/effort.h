// How hard the solver tries. Effort is counted in cases and rewriting steps, so a verdict is the same on every machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace doppio {

struct Effort {
  std::size_t cases = 20000;
  bool induction = true;
  bool counter_model = true;
  // Whether it may split on what a call waits for, or only on the atoms and the sides of equalities that it is given.
  bool opens_calls = true;
  // Whether it goes on to conjecture lemmas, and to narrow for a counterexample. That may take seconds.
  bool explores = false;
};

namespace solve {

struct Fuel {
  std::uint64_t spent = 0;
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();

  [[nodiscard]] bool is_spent() const { return spent > limit; }
};

namespace limits {

// Rewriting
constexpr unsigned kDeepestRewriting = 4000;
constexpr std::uint64_t kStepsForOneTerm = 1'000'000;

// The search for cases
constexpr std::uint64_t kStepsForEachCase = 400;
constexpr unsigned kDeepestBranch = 400;
constexpr std::uint8_t kDeepestSplit = 4;
constexpr std::uint8_t kDeepestCollectionSplit = 2;
constexpr std::uint64_t kWorkOfZ3 = 10'000;  // For one call, in units of `TermPool::Work`.
constexpr std::size_t kCasesWorthLearning = 6;
constexpr std::size_t kLearntCases = 400;
constexpr std::size_t kRoundsOfSettling = 2000;
constexpr std::size_t kLongestChainOfConditions = 32;

// Instances of hypotheses
constexpr std::uint8_t kLastGeneration = 10;
constexpr unsigned kRoundsBeforeSplit = 4;
constexpr unsigned kRoundsOfLooseInstances = 5;
constexpr std::size_t kInstancesInRound = 300;
constexpr std::size_t kInstancesInCase = 4000;
constexpr std::size_t kGuesses = 36;
constexpr std::size_t kPartialMatches = 2000;

// Induction
constexpr unsigned kInductionNesting = 3;
constexpr unsigned kInductionsAlongBranch = 2;
constexpr std::uint64_t kStepsForWholeInduction = 200;  // For each case that is allowed.
constexpr std::size_t kCasesForInductionStep = 300;
constexpr std::size_t kSamples = 256;
constexpr std::size_t kLiteralsOfConjecture = 14;
constexpr int kWidestConjecture = 5;
constexpr std::size_t kConjectures = 4;
constexpr std::size_t kInductionTargets = 3;

// Models
constexpr std::size_t kElements = 4;  // Of each open sort.
constexpr unsigned kLargestValue = 12;
constexpr std::uint64_t kStepsForModel = 60000;
constexpr std::size_t kDeepestModel = 600;
constexpr std::size_t kValuesOfDomain = 64;
constexpr std::uint64_t kStepsForDomain = 20000;
constexpr std::size_t kInstancesInModel = 1024;
constexpr std::size_t kGuessedModels = 200;

// Side conditions
constexpr std::size_t kCasesForCondition = 2000;
constexpr std::uint64_t kStepsForWitness = 8000;

}  // namespace limits
}  // namespace solve
}  // namespace doppio
