// How a proving command ends.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "prove/exhibit.h"
#include "support/source.h"

namespace doppio {

enum class Verdict { Proved, Refuted, NotInductive, Unknown };

constexpr std::string_view verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::Proved: return "proved";
    case Verdict::Refuted: return "refuted";
    case Verdict::NotInductive: return "not inductive";
    default: return "unknown";
  }
}

struct Outcome {
  Span span;
  std::string claim;  // In one line.
  Verdict verdict = Verdict::Unknown;
  std::vector<std::string> trusted{};  // What it takes on trust.
  std::string detail{};                // For a reader: the counterexample, or the open cases.
  // Called only if a page is asked for, perhaps after the command has ended: it owns all that it needs.
  std::function<exhibit::Exhibits()> exhibits{};
};

}  // namespace doppio
