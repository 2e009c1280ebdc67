// Code actions: the edits that put into a document what `check` or `infer` has written for it.
// Each names the version of the text that it was made for, so that a client applies it to no other.
#pragma once

#include "shell/lsp/documents.h"

namespace doppio::lsp {

Json code_actions(Documents& documents, Document& document, Stretch wanted);

}  // namespace doppio::lsp
