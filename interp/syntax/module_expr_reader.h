// Reads module expressions and views.
#pragma once

#include "syntax/ast.h"
#include "syntax/reader.h"

namespace doppio {

ModuleExpr read_module_expr(Reader& reader);
// For `open` and `select`, which need no period: the expression ends with its line, unless it is unfinished.
ModuleExpr read_module_expr_on_line(Reader& reader);
// `in M :` if it comes next.
std::optional<ModuleExpr> read_context(Reader& reader);
ViewDecl read_view(Reader& reader);

}  // namespace doppio
