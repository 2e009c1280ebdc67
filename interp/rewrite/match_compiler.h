// Compiles patterns to tests and loops. The plan is chosen here, once: a bound element of a bag is looked up, the
// ends of a sequence are taken directly, and only what has no plan goes to the general matcher.
//
// Each function takes the label to go to when there is no match, and returns the label that tries the next match.
#pragma once

#include "rewrite/bindings.h"
#include "rewrite/pattern.h"

namespace doppio {

enum class End { Front, Back };

class MatchCompiler {
 public:
  struct Task {
    const Pattern* pattern;
    Value subject;
  };
  using Tasks = SmallVector<Task>;

  // If only the first match counts, the elements of a small bag are tried in the order in which they were written.
  MatchCompiler(CodeBuilder& code, Bindings& bindings, bool as_written = true)
      : code_(code), bindings_(bindings), as_written_(as_written) {}

  Label match(const Tasks& tasks, Label fail);
  Label match(const Pattern& pattern, Value subject, Label fail) { return match(Tasks{{&pattern, subject}}, fail); }
  // Without a plan. The parts of collections are bound as they are found, which need not be in normal form.
  Label match_generally(const Pattern& pattern, Value subject, Label fail);

  // If set, the first and the last part of this sequence take any rest, and a match is new only if what lies between
  // them, with the least that they need, reaches across the place.
  struct Seam {
    const Pattern* pattern;
    Operand place;
  };
  std::optional<Seam> seam;

 private:
  class SequenceCompiler;

  void match_structure(const Pattern& pattern, Value subject, Label fail, Tasks& postponed);
  void bind(const Pattern& variable, Value subject, Label fail);
  Label match_pair(const Pattern& pattern, Value subject, Label fail);
  Label match_bag(const Pattern& pattern, Value subject, Label fail);
  Label find_element(SymbolId symbol, const Pattern& part, const Value& subject, Operand count,
                     std::vector<Operand>& taken, Label fail);
  Operand count(const Pattern& pattern, const Value& subject, Label fail);
  Value element(SymbolId symbol, const Value& subject, Operand index);
  // The part of a collection that a scan has come to, so that a step does not go down from the root.
  struct Window {
    Operand tree;
    Operand start;
    Operand end;
  };
  Window open_window(const Value& subject);
  Value element_through(const Window& window, SymbolId symbol, const Value& subject, Operand index);
  void bind_part(SymbolId symbol, const Pattern& variable, const Value& subject, Instruction maker);
  void check_part(SymbolId symbol, const Pattern& variable, const Value& subject, Label fail);
  Label match_sequence(const Pattern& pattern, Value subject, Label fail);
  [[nodiscard]] bool has_plan(const Pattern& pattern, const Value& subject) const;
  std::optional<Value> key_of(const Pattern& pattern);
  [[nodiscard]] bool is_key(const Pattern& pattern) const;
  [[nodiscard]] std::size_t selectivity(const Pattern& part) const;

  CodeBuilder& code_;
  Bindings& bindings_;
  bool as_written_;
};

// The number of elements of a term, as a collection of `symbol`.
Operand count_elements(CodeBuilder& code, SymbolId symbol, Operand term);
// `subject` in the shape of a value, if it may be suspended.
Value view_of(CodeBuilder& code, const Value& subject);
// Loads an argument of `subject`, which has the given symbol. `inspected` says that a pattern will look inside it.
Value load_argument(CodeBuilder& code, SymbolId symbol, const Value& subject, bool unevaluated, std::size_t position,
                    bool inspected);
// Whether an argument need not be loaded at all for this pattern.
bool is_wildcard(CodeBuilder& code, const Pattern& pattern, bool needed, SymbolId symbol, std::size_t position);

}  // namespace doppio
