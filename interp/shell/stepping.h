// What the commands that look at modules and step through terms share.
#pragma once

#include "inspect/focus.h"
#include "shell/session.h"

namespace doppio {

// The module that the rest of the line names, or else the current one.
ModulePtr read_module_or_current(Session& session, Reader& reader, Span where);

struct FocusInModule {
  ModulePtr module;
  Focus& focus;
};
// The last term of `start`, `parse` or a reduction, as `apply` has left it. Throws if there is none.
FocusInModule current_focus(Session& session, Span where);

// The axioms that `[+|-][MODULE].NAME` means, where NAME is a label or a number; reversed after `-`.
std::vector<Axiom> axioms_named(const Module& module, const Token& name);

}  // namespace doppio
