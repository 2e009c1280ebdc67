// What CafeInMaude's commands keep of a session: `session.state<CafeInMaude>()`.
#pragma once

#include <map>

#include "prove/verify.h"
#include "shell/subject.h"

namespace doppio {

struct CafeInMaude {
  Name last_module;  // CafeInMaude works in the module that was defined last.
  Exprs proven;
  std::vector<ModulePtr> owners;  // They keep the operators of `proven` alive.
  std::optional<Token> output;
  // The block that `:id` has labelled last, and the reductions of all labelled blocks.
  std::weak_ptr<Module> block;
  Name label;
  HashMap<Name, std::vector<Subject>> reductions;

  void note_reduction(const Subject& subject) {
    if (subject.module == block.lock()) reductions[label].push_back(subject);
  }
  // Those of `:proven` that can be read in the module.
  [[nodiscard]] Exprs proven_in(const Module& module) const;
};

// The current module, or else the one that was defined last.
ModulePtr current_or_last_module(Session& session, Span where);

// Whether it applies a predicate to different variables, of the sorts that the predicate is declared on.
bool is_general_call(const Module& module, const Expr& term);
// The constant that the values of the sort start from, if actions make all the others from it. Otherwise null.
Expr initial_state_of(const Module& module, const Sort* sort);

}  // namespace doppio
