// Whether a block is one for the case at hand, or what would have to be decided to tell.
#pragma once

#include "prove/audit/statements.h"

namespace doppio::audit {

// The conclusion of the block, read in this form, may be that of the goal's form `target`.
struct Candidate {
  const Block* block;
  Form form;
  std::size_t target;
  bool presumes;           // What `==` took for granted is part of its case.
  bool is_kin = false;     // It has the premises of the statement too.
  bool is_inside = false;  // The form lies inside an abbreviation that the block concludes.
};

struct Situation {
  Forms targets;         // Of the goal.
  Id before = Id::None;  // With rules: the state that the premises of a block are about.
  SortId opaque = SortId::Universal;
  Ids known{};            // Literals that hold.
  Replacements splits{};  // The constructor terms that some terms are.
  Replacements solved{};  // Those of them that are about unknowns, which are put into all the rest.
};

// How a block is matched with the goal.
struct Way {
  struct Need {
    Id literal;
    Given::Kind kind;
    std::array<Id, 2> denials;  // Either rules the block out. The second may be None.
  };
  Replacements bindings;
  // If it is the only way, and binds all constants: what the block needs, in order. It holds until the next split.
  std::optional<std::vector<Need>> needs{};
};

struct Fit {
  enum class Kind { None, Split, Decide, Whole };
  Kind kind = Kind::None;
  std::shared_ptr<const Way> way{};
  Id term = Id::None;  // To be split into constructors, or a literal that the block needs.
  kernel::Induction::Expansion::Form form = kernel::Induction::Expansion::Form::Constructors;
  Given::Kind need = Given::Kind::Equation;
  bool is_existential = false;  // The literal has new constants, for which no split gives values.
  bool has_goal = false;        // The conclusions are the same as they stand.
  std::size_t progress = 0;     // How many of its literals hold.
  std::size_t seen = 0;         // How many of the known literals it has been held against.
};

Fit fit(Desk& desk, const Situation& situation, const Candidate& candidate);
// Brings it up to date with the literals that have become known, if there has been no split since.
void refit(Desk& desk, const Situation& situation, const Candidate& candidate, Fit& earlier);
bool is_splittable(Desk& desk, const Situation& situation, Id term);
// The formula of the block, with an unknown for each constant that has no binding.
Id instance_of(Desk& desk, Id formula, const Replacements& bindings);

}  // namespace doppio::audit
