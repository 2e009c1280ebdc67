// What the word at the cursor could become.
#pragma once

#include "shell/session.h"

namespace doppio {

// The characters that end a word, other than a path.
constexpr std::string_view kWordBreaks = " \t\n()[]{},;\"";

// `before` is the line up to the word. Nothing means that the word is a path. It never throws on a faulty module.
// A `scope` stands in for the current module.
std::optional<std::vector<std::string>> complete_word(Session& session, std::string_view before, std::string_view word,
                                                      bool continues_command, const ModulePtr& scope = nullptr);

}  // namespace doppio
