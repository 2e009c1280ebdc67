// Matching in three values, modulo associativity, commutativity and identity. Invariant: if an instance of the
// subject matches, then a match is visited, though perhaps one with a doubt.
#pragma once

#include "prove/solver/normaliser.h"

namespace doppio::symbolic {

class SymbolicMatcher {
 public:
  enum class Doubts { Report, Ignore };
  // Says true to end the search.
  using Visit = FunctionRef<bool()>;

  explicit SymbolicMatcher(Normaliser& normaliser, Doubts doubts = Doubts::Report, Replacements bindings = {})
      : normaliser_(normaliser), terms_(normaliser.terms()), doubts_(doubts), bindings_(std::move(bindings)) {}

  // The subject is normal.
  bool match(Id pattern, Id subject, Visit visit);
  // For the left side of an axiom and a term whose arguments are normal. A part of a collection may match.
  bool match_call(Id pattern, Id subject, Visit visit);

  // These four describe the match that is being visited.
  Replacements& bindings() { return bindings_; }
  // What has to be known before the match can be relied on: a condition, or a term whose constructor is needed.
  [[nodiscard]] Id doubt() const { return doubt_; }
  // Whether it looked into a term that might still be rewritten.
  [[nodiscard]] bool is_unstable() const { return unstable_; }
  // The instance of a right side, with what `match_call` left over around it.
  Id instance(Id rhs);

  // The assumptions that ruled matches out.
  [[nodiscard]] Reason reason() const { return reason_; }

 private:
  struct Collection {
    SymbolId join;
    Ids parts;
    bool extend;
  };

  bool doubt(Id obstacle, Visit visit);
  bool match_variable(Id variable, Id subject, Visit visit);
  bool match_same(Id known, Id subject, Visit visit);
  bool match_other_head(Id pattern, Id subject, Visit visit);
  bool match_arguments(Id pattern, Id subject, Visit visit);
  bool match_each(std::span<const Id> patterns, std::span<const Id> subjects, Visit visit);
  bool match_collection(Id pattern, Id subject, bool extend, Visit visit);
  bool match_multiset(const Collection& pattern, std::size_t next, const Ids& elements, Visit visit);
  bool match_sequence(const Collection& pattern, std::size_t next, std::span<const Id> elements, Visit visit);
  bool match_part(const Collection& pattern, std::size_t next, const Ids& taken, Visit visit);
  bool takes_several(SymbolId join, Id part);

  Normaliser& normaliser_;
  TermPool& terms_;
  Doubts doubts_;
  Replacements bindings_;
  Id doubt_ = Id::None;
  bool unstable_ = false;
  Reason reason_ = Reason::None;
  SymbolId extended_{};
  Ids before_;
  Ids after_;
};

}  // namespace doppio::symbolic
