// A session for tests, with its output kept.
#pragma once

#include <filesystem>

#include "shell/session.h"

namespace doppio::testing {

std::filesystem::path project_root();
// `usual`, or the number in the environment variable DOPPIO_SEEDS, for a longer run.
unsigned seed_count(unsigned usual);

struct NamedSettings {
  std::string_view name;
  Settings settings;
};
// The default, each executor with everything on at once, everything off, and collection at every safe point.
std::span<const NamedSettings> engine_configurations();

class Harness {
 public:
  explicit Harness(Settings settings = {});

  // Runs the text as the file `test.cafe`, and gives all that it printed.
  std::string run(std::string text);
  // The lines of `run` that are results, such as `(true):Bool`.
  std::vector<std::string> results(std::string text);
  ModulePtr module(std::string_view name) { return session.library().find(Name(name)); }
  Expr parse(const Module& module, std::string text);

  CapturingConsole console;
  Session session;

 private:
  std::deque<SourceFile> sources_;
};

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace doppio::testing
