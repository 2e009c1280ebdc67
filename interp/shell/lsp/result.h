// What one command of a document gave, as plain data that can cross between processes.
#pragma once

#include "shell/lsp/protocol.h"

namespace doppio::lsp {

// The worse come later.
enum class Status { Neutral, Good, Conditional, Bad };
NLOHMANN_JSON_SERIALIZE_ENUM(Status, {{Status::Neutral, "neutral"},
                                      {Status::Good, "good"},
                                      {Status::Conditional, "conditional"},
                                      {Status::Bad, "bad"}})

// What `verify ... infer` added to its proof.
struct Inference {
  std::vector<std::string> names{};  // None, after any other command.
  std::string declarations{};
  std::string module{};        // Its title. Empty for an `open` block.
  std::size_t defined_at = 0;  // The offset of its definition, if that is in the document; otherwise 0.
};

struct Result {
  Stretch command{};
  std::string output{};
  std::string summary{};  // Empty if there is nothing to show beside the command.
  Status status = Status::Neutral;
  std::string html{};
  std::string why{};
  Inference inference{};
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stretch, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inference, names, declarations, module, defined_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, command, output, summary, status, html, why, inference)

}  // namespace doppio::lsp
