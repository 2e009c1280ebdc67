// What `set` changes.
#pragma once

#include "module/module.h"
#include "report/term_text.h"

namespace doppio {

class Session;

struct Switches {
  bool statistics = true;
  bool auto_context = false;
  bool quiet = false;
  bool verbose = false;
  bool all_axioms = false;
  bool trace = false;
  bool trace_whole = false;
  bool trace_transitions = false;
  bool step = false;
  bool profile = false;
  bool reduce_conditions = false;
  bool find_all_rules = false;
  bool accept_congruence = false;
  bool check_regularity = false;
  bool check_compatibility = false;
  bool check_sensible = false;
  // For these, 0 is no limit.
  std::uint64_t rewrite_limit = 0;
  std::uint64_t transition_limit = 0;
  std::uint64_t print_limit = 5'000'000;
  TermStyle style;
  Expr stop_pattern;
  ModulePtr stop_module;  // Where the pattern was parsed.

  [[nodiscard]] bool watch_reductions() const {
    return trace || trace_whole || trace_transitions || step || profile || transition_limit != 0 || stop_pattern;
  }
};

// `words` is what follows `set`, and `where` is the command.
void set_switch(Session& session, TokenSpan words, Span where);
// A line for each switch whose name starts with `prefix`, with its value.
std::string describe_switches(Session& session, std::string_view prefix);
// The folders of `a:b:c`.
std::vector<std::string> split_path_list(std::string_view list);

}  // namespace doppio
