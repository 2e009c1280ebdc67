// Errors and warnings as data. Lines and columns are worked out when they are shown.
#pragma once

#include <exception>
#include <span>
#include <string>
#include <string_view>

#include "support/source.h"

namespace doppio {

enum class Severity { Error, Warning, Note };

struct Diagnostic {
  Severity severity = Severity::Error;
  Span span;
  std::string message;
  std::string hint;        // May have several lines.
  bool is_sequel = false;  // It only follows from an error that has been reported.
};

// Bad input. It abandons one command or declaration, never the session.
class Error : public std::exception {
 public:
  Error(Span span, std::string message, std::string hint = {})
      : diagnostic_{Severity::Error, span, std::move(message), std::move(hint)} {}
  static Error sequel(Span span, std::string message) {
    Error error(span, std::move(message));
    error.diagnostic_.is_sequel = true;
    return error;
  }
  [[nodiscard]] const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

// Receives what does not stop the work at hand.
class DiagnosticSink {
 public:
  virtual ~DiagnosticSink() = default;
  virtual void report(const Diagnostic& diagnostic) = 0;
  void warn(Span span, std::string message, std::string hint = {}) {
    report({Severity::Warning, span, std::move(message), std::move(hint)});
  }
};

// "did you mean `x`?" for the candidate nearest to a misspelt word; empty if none is near.
std::string suggest_spelling(std::string_view word, std::span<const std::string_view> candidates);

// User text for a message: in backquotes, shortened, with control characters made visible.
std::string quote(std::string_view text);

}  // namespace doppio
