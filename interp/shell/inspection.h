// What other commands need of the checks on modules and of the inspection of Boolean terms.
#pragma once

#include "shell/session.h"

namespace doppio {

// Tries to show that `=*=` is a congruence of a module that has just been built, and defines it if so.
void define_congruence(Session& session, const ModulePtr& module);
// Runs the checks that `set check ...` has turned on.
void run_automatic_checks(Session& session, const Module& module);
// What `binspect` does; with `grind`, what `bgrind` does.
void inspect_boolean(Session& session, const ModulePtr& module, const Expr& term, Span where, bool grind);

}  // namespace doppio
