// Side conditions, and the reasons for an `unknown`, in words.
#pragma once

#include "solve/answer.h"

namespace doppio {

// What the condition says, as a clause: "the equations of `f` terminate".
std::string describe_condition(const SideCondition& condition);
// The same with its place in front, if it has one.
std::string describe_proviso(const SideCondition& condition);
// The same for each, but with one line for the many calls of one operator, or for many equalities.
std::vector<std::string> describe_provisos(std::span<const SideCondition> conditions);
// Why it is false. Empty if there is nothing to add to what it says.
std::string describe_witness(const SideCondition& condition, const ConditionWitness& witness);

struct ReasonText {
  std::string what;
  std::string next;  // What to do about it. It may be empty where another reason says so.
};
ReasonText describe_reason(const Module& module, const Reason& reason);
// A line `note:` and a line `next:`.
std::string reason_lines(const ReasonText& words);
std::string describe_reasons(const Module& module, const Reasons& reasons);

}  // namespace doppio
