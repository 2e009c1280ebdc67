// The steps and the profile of a reduction as text. Every text is whole lines.
#pragma once

#include "rewrite/observer.h"
#include "rewrite/profile.h"
#include "syntax/printer.h"

namespace doppio {

// Cut to about the length of a line.
std::string shortened(std::string text);
// `file:line`
std::string line_of(const Axiom& axiom);
// `file:line: eq ...`, shortened.
std::string located_axiom(const Printer& printer, const Axiom& axiom);

// The axiom of a step, or the name of its built-in; not a whole line.
std::string rule_of_step(const Printer& printer, const TraceStep& step);
std::string describe_step(const Printer& printer, const TraceStep& step, std::uint64_t number);
// The whole term before and after; for a step inside a condition, the redex.
std::string describe_whole_step(const Printer& printer, const TraceStep& step, std::uint64_t number);
std::string describe_profile(const Printer& printer, const Profile& profile);

}  // namespace doppio
