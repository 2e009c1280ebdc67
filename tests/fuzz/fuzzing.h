// What the libFuzzer targets share. Beside the sanitizers' checks, every error must point into its source.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "support/diagnostic.h"

namespace doppio::fuzzing {

inline void require(bool holds, std::string_view claim) {
  if (holds) return;
  std::fprintf(stderr, "this does not hold: %.*s\n", static_cast<int>(claim.size()), claim.data());
  std::abort();
}

class CheckingSink final : public DiagnosticSink {
 public:
  void report(const Diagnostic& diagnostic) override {
    const Span span = diagnostic.span;
    require(!diagnostic.message.empty(), "an error has a message");
    require(!span.file || (span.begin <= span.end && span.end <= span.file->text.size()),
            "the place of this error is in its file: " + diagnostic.message);
  }
};

inline std::string as_text(const std::uint8_t* data, std::size_t size) { return {data, data + size}; }

}  // namespace doppio::fuzzing
