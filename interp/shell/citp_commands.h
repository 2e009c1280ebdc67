// What other commands need of CITP.
#pragma once

#include "syntax/token.h"

namespace doppio {

class Session;

// `:show` or `:describe`, with the words that follow it.
void show_citp(Session& session, TokenSpan words, bool describe);

}  // namespace doppio
