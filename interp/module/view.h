// Turns the text of a view or a renaming into a morphism, filling in what a view leaves out.
#pragma once

#include "module/morphism.h"

namespace doppio {

// Maps the sorts and operators of `theory` to those of `target`. A gap is an error at `where`.
void add_view(Morphism& morphism, const Module& theory, const Module& target, const Mapping& mapping, Span where);

void add_renaming(Morphism& morphism, const Module& module, const Mapping& mapping);

}  // namespace doppio
