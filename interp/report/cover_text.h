// Cover sets, and what they leave out, as text that can be pasted into a proof score.
#pragma once

#include "prove/cover/state_cover.h"

namespace doppio {

std::string describe_cover(const Module& module, std::span<const CoverPart> parts, std::span<const StatePattern> given);
std::string describe_cover_set(const Module& module, std::span<const GeneratedPattern> patterns);

}  // namespace doppio
