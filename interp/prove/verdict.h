// How a proving command ends.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/theorem.h"
#include "prove/exhibit.h"
#include "support/source.h"

namespace doppio {

enum class Verdict { Proved, Conditional, Refuted, NotInductive, Unknown };

constexpr std::string_view verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::Proved: return "proved";
    case Verdict::Conditional: return "conditional";
    case Verdict::Refuted: return "refuted";
    case Verdict::NotInductive: return "not inductive";
    default: return "unknown";
  }
}

// The only way to a verdict that says yes. `takes_on_trust` is whether it also rests on what is no side condition.
inline Verdict verdict_of(const kernel::Theorem& theorem, bool takes_on_trust = false) {
  const auto* invariant = std::get_if<kernel::Invariant>(&theorem.statement());
  takes_on_trust |= invariant && !invariant->assumed.empty();
  return theorem.provisos().empty() && !takes_on_trust ? Verdict::Proved : Verdict::Conditional;
}
constexpr bool is_established(Verdict verdict) { return verdict == Verdict::Proved || verdict == Verdict::Conditional; }

// What a command was about, so that a score or a claim can rest on it.
struct ProofSubject {
  ModulePtr module{};
  Exprs formulas{};                           // Of `lemma` and CITP.
  std::vector<const Operator*> predicates{};  // Of `verify`, with the next two.
  logic::Start start{};
  bool infers = false;
  std::string path_formula{};  // `START |= FORMULA`, of `modelcheck` and of a diagram.
  bool is_by_hand = false;
  std::vector<kernel::TheoremPtr> theorems{};
};

struct Outcome {
  Span span;
  std::string claim;  // In one line.
  Verdict verdict = Verdict::Unknown;
  std::vector<std::string> trusted{};  // What it takes on trust that is no side condition.
  std::string detail{};                // For a reader: the counterexample, or the open cases.
  // Called only if a page is asked for, perhaps after the command has ended: it owns all that it needs.
  std::function<exhibit::Exhibits()> exhibits{};
  std::vector<logic::SideCondition> provisos{};
  ProofSubject subject{};
};

}  // namespace doppio
