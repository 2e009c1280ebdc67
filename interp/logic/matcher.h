// Matching of patterns against terms with unknowns in them, modulo associativity, commutativity and identity.
//
// A way that has no obstacle is a match wherever its conditions hold. Invariant: if the value of the subject matches
// for some values of its unknowns, then a way is visited whose conditions hold for those, though perhaps one with an
// obstacle.
#pragma once

#include "logic/values.h"

namespace doppio::logic {

class Matcher {
 public:
  enum class Reach {
    Written,   // Only the ways that have neither a condition nor an obstacle.
    Possible,  // All.
  };
  // Says true to end the search.
  using Visit = FunctionRef<bool()>;

  Matcher(const Values& values, Reach reach, Replacements bindings = {})
      : values_(values), terms_(values.terms()), reach_(reach), bindings_(std::move(bindings)) {}

  bool match(Id pattern, Id subject, Visit visit);
  // For the left side of an axiom, which is tried before the subject is rewritten at its top. It may match a part of a
  // collection.
  bool match_call(Id pattern, Id subject, Visit visit);

  // If set, the ways with a condition of which it says false are left out.
  const FunctionRef<bool(Id)>* may_hold = nullptr;

  // These describe the way that is being visited.
  Replacements& bindings() { return bindings_; }
  [[nodiscard]] const Ids& conditions() const { return conditions_; }
  // A term whose constructor has to be known first; None if there is none.
  [[nodiscard]] Id obstacle() const { return obstacle_; }
  // The elements that `match_call` left over on each side.
  [[nodiscard]] const Ids& before() const { return before_; }
  [[nodiscard]] const Ids& after() const { return after_; }
  // The instance of a right side, with those around it.
  Id instance(Id rhs);

 private:
  struct Collection {
    SymbolId join;
    Ids parts;
    bool extend;
  };

  [[nodiscard]] bool collects(Id pattern) const;
  bool blocked_by(Id obstacle, Visit visit);
  bool blocked_by_any(std::span<const Id> obstacles, Visit visit);
  bool provided(Id condition, Visit visit);
  [[nodiscard]] Ids splices(SymbolId join, const Ids& elements) const;
  bool match_variable(Id variable, Id subject, Visit visit);
  bool match_other_head(Id pattern, Id subject, Visit visit);
  bool match_arguments(Id pattern, Id subject, Visit visit);
  bool match_each(std::span<const Id> patterns, std::span<const Id> subjects, Visit visit);
  bool match_collection(Id pattern, Id subject, bool extend, Visit visit);
  bool match_multiset(const Collection& pattern, std::size_t next, const Ids& elements, Visit visit);
  bool match_sequence(const Collection& pattern, std::size_t next, std::span<const Id> elements, Visit visit);
  bool match_part(const Collection& pattern, std::size_t next, const Ids& taken, Visit visit);
  [[nodiscard]] bool takes_several(SymbolId join, Id part) const;

  const Values& values_;
  TermPool& terms_;
  Reach reach_;
  Replacements bindings_;
  Ids conditions_;
  Id obstacle_ = Id::None;
  SymbolId extended_{};
  Ids before_;
  Ids after_;
};

}  // namespace doppio::logic
