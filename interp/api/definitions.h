// `check definitions`: the side conditions of a module and of all that it imports, but for the prelude.
#pragma once

#include "rewrite/engine.h"
#include "solve/answer.h"

namespace doppio {
class Knowledge;
}

namespace doppio::api {

enum class DefinitionTopic { All, Cases, Overlaps };

struct DefinitionRow {
  // A partial operator and a catch-all that yields to earlier equations are facts about a module, and no faults.
  enum class Standing { Shown, Partial, Yields, Open, Refuted };
  Standing standing;
  ConditionStatus status;
};

// In the order of the text. Its proofs may use the lemmas of `knowledge`. Throws an `Error` if the module lacks BOOL.
// The overlaps of an `{owise}` equation, and those with a built-in operator, are only among `All`.
std::vector<DefinitionRow> check_definitions(Engine& engine, const ModulePtr& module, const Knowledge& knowledge,
                                             DefinitionTopic topic);

// Whether all the conditions hold. Nothing if none is refuted, but one is open.
std::optional<bool> all_hold(std::span<const DefinitionRow> rows);

}  // namespace doppio::api
