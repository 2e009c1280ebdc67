// Whether some patterns leave out a way to instantiate a term, modulo A, C and identity. This is a search: a verdict
// needs a proof from cover_proof.h, or a state from witness.h.
//
// The patterns cover the subject if, for every ground substitution of its variables, some pattern is the subject under
// a more general one. For a rule's left side this asks for every match, not only for every state: a state that the
// rule matches in two ways has two successors, and each has to be seen.
#pragma once

#include "prove/cover/fit.h"
#include "rewrite/engine.h"

namespace doppio {

struct Gaps {
  // Instances of the subject that no pattern was seen to hold. They complete the cover if it is decided.
  std::vector<ValuePattern> missing;
  bool decided = true;

  [[nodiscard]] bool is_covered() const { return decided && missing.empty(); }
};

// Splits the variables of a tuple until each case is matched by a pattern, or by none whatever it stands for.
class GapSearch {
 public:
  // The patterns are tuples too: one operator applied to what the variables of a subject become.
  GapSearch(Engine& engine, Generators generators, std::span<const ValuePattern> patterns);

  Gaps run(const Expr& tuple);

  // How many splits led to a case, and how many of them made a collection longer than any pattern's.
  struct Depth {
    std::size_t splits = 0;
    std::size_t growth = 0;
    [[nodiscard]] Depth after(const Split& split) const { return {splits + 1, growth + (split.grows ? 1 : 0)}; }
  };
  // What to do with one case.
  struct Advice {
    std::optional<std::size_t> pattern{};  // One that holds it,
    Substitution match{};                  // with these values for its variables.
    std::optional<Split> split{};
    bool is_undecided = false;  // A pattern may hold it, and no split within the limits would tell.
  };
  Advice examine(const ValuePattern& subject, Depth depth);

 private:
  // A pattern in which each variable occurs once, and what its repeated variables said.
  struct LinearPattern {
    ValuePattern shape;
    Substitution first{};  // For each variable, the one in its first place.
    std::vector<std::pair<Expr, Expr>> equal{};
  };
  using Missing = std::vector<ValuePattern>;

  LinearPattern linearised(const ValuePattern& pattern);
  std::optional<Substitution> match(const LinearPattern& pattern, const ValuePattern& subject, Fit& fit);
  Missing cases_of(const ValuePattern& subject, const Split& split);
  Missing refine(const ValuePattern& subject, Depth depth);

  Engine& engine_;
  Generators generators_;
  std::vector<LinearPattern> patterns_;
  std::size_t nodes_ = 0;
  bool decided_ = true;
  bool undecidable_ = false;  // Of the subject at hand: a pattern may match, and no split would tell.
};

// Declares a predicate on `variables` in `layer`, and gives its application to them. Null if they are too many.
Expr declare_tuple(Module& layer, const Exprs& variables);

Gaps find_gaps(Engine& engine, const Generators& generators, const Expr& subject,
               std::span<const ValuePattern> patterns);

}  // namespace doppio
