// The term that a command is given.
#pragma once

#include "shell/session.h"

namespace doppio {

struct Subject {
  ModulePtr module;
  Expr term;
  double parse_seconds;
  Span span;
};

// `[in M :] TERM .`
Subject read_subject(Session& session, Reader& reader, const Token& keyword);

}  // namespace doppio
