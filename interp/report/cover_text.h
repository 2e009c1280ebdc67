// Cover sets, and what they leave out, as text that can be pasted into a proof score.
#pragma once

#include "prove/cover/state_cover.h"
#include "prove/exhibit.h"

namespace doppio {

std::string describe_cover(const Module& module, std::span<const CoverPart> parts, std::span<const StatePattern> given);
std::string describe_cover_set(const Module& module, std::span<const GeneratedPattern> patterns);
// The patterns against the rules. `parts` starts with condition (0).
exhibit::Table cover_table(Engine& engine, const Module& module, SortId sort, std::span<const CoverPart> parts,
                           std::span<const StatePattern> patterns);

}  // namespace doppio
