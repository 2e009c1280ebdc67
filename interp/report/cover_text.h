// Cover sets, and what they leave out, as text that can be pasted into a proof score.
#pragma once

#include "api/cover.h"

namespace doppio {

std::string describe_cover(const api::CoverCheck& check);
std::string describe_cover_set(const Module& module, std::span<const GeneratedPattern> patterns);
// The patterns against the rules.
exhibit::Table cover_table(Engine& engine, const api::CoverCheck& check);

}  // namespace doppio
