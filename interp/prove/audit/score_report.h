// What checking one proof score found, as plain data that outlives the session and can cross between processes.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/source.h"

namespace doppio {

struct SourcePlace {
  std::string file;  // Empty for what concerns no line.
  std::size_t line = 0;
  std::size_t column = 0;

  static SourcePlace of(Span span);
  // "file:line:column"
  [[nodiscard]] std::string text() const;
  friend bool operator==(const SourcePlace&, const SourcePlace&) = default;
};

// Those that fail a file come first.
enum class FindingKind {
  Error,
  Limit,
  NotTrue,
  NotProved,
  MissingCase,
  MissingPattern,
  Undecided,
  NotFresh,
  Circular,
  FalseLemma,
  Claim,
  Contradictory,
  Redundant,
  Warning,
  Lemma,
  Assumption,
  Unjudged,
  Unread,
};
constexpr auto kFindingNames =
    std::to_array<std::string_view>({"error", "limit", "not-true", "not-proved", "missing-case", "missing-pattern",
                                     "undecided", "not-fresh", "circular", "false-lemma", "claim", "contradictory",
                                     "redundant", "warning", "lemma", "assumption", "unjudged", "unread"});

enum class Weight { Failure, Note, Trust };

struct Finding {
  FindingKind kind = FindingKind::Error;
  SourcePlace place;
  std::string message;   // One line.
  std::string detail{};  // Any number of lines: the case, or a block to paste.

  [[nodiscard]] std::string_view name() const { return kFindingNames[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] Weight weight() const;
  friend bool operator==(const Finding&, const Finding&) = default;
};

struct Obligation {
  SourcePlace place;
  std::string claim;
  bool met = false;  // It gave `true` or `proved`; the audit may still have a finding about it.
};

// What the kernel has accepted.
struct Established {
  SourcePlace place;
  std::string statement;  // As it would be written after `claim`.
  bool is_conditional = false;
};

struct Mark {
  std::string name;
  SourcePlace place;
  std::string statement;
  std::size_t points = 0;  // That the claim is worth.
  bool is_met = false;
  bool is_set = false;  // It was stated by the task, and not by the submission.
};

enum class ScoreStatus { Passed, Conditional, Failed, Empty };

struct ScoreReport {
  std::string name;
  std::vector<Obligation> obligations{};
  std::vector<Finding> findings{};
  std::vector<Established> theorems{};
  std::vector<Mark> marks{};
  double seconds = 0;
  std::string outcomes_html{};  // Only while a page is being made.

  [[nodiscard]] std::size_t count(Weight weight) const;
  [[nodiscard]] ScoreStatus status() const;
};

std::string_view status_name(ScoreStatus status);
std::string_view weight_name(Weight weight);

}  // namespace doppio
