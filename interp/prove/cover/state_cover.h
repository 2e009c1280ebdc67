// Cover sets for the generate & check method (Futatsugi, "Proof Scores for Invariant Verification with State
// Patterns"). Condition (0): every state is an instance of a pattern. Condition (1): the patterns cover the left side
// of every rule, wherever in a state it applies.
#pragma once

#include "prove/cover/gaps.h"

namespace doppio {

// A state with arbitrary constants, read as a pattern.
struct StatePattern {
  ValuePattern pattern;
  Substitution constants;  // What each variable was written as.
};

// One condition: (1) for `rule`, or (0) if that is null.
struct CoverPart {
  const Axiom* rule = nullptr;
  Exprs subjects{};  // What has to be covered: any state, or the left side at each of its places in a state.
  bool has_all_places = true;
  Gaps gaps{};
};

// Constants become variables, which differ where `_=_` says so. `state` is in normal form. A constant that an
// equation singles out stays as it is, unless that is one of `cases`, for whose completeness the caller answers.
StatePattern read_pattern(Engine& engine, const Generators& generators, const Expr& state,
                          std::span<const Axiom* const> cases = {});
// The sort whose values the patterns are meant to cover.
SortId state_sort_of(const Module& module, std::span<const StatePattern> patterns);
// The rules of the module that can apply somewhere in a value of the sort, in the order of trial, without gaps.
std::vector<CoverPart> rules_on(const Generators& generators, SortId sort);
// Whether the left side of the rule matches somewhere in every state of the pattern.
bool rule_matches(Engine& engine, const Module& module, const CoverPart& part, const ValuePattern& pattern);

CoverPart cover_states(Engine& engine, Generators generators, SortId sort, std::span<const StatePattern> patterns);
// One part for each of `rules_on`.
std::vector<CoverPart> cover_rules(Engine& engine, const Generators& generators, SortId sort,
                                   std::span<const StatePattern> patterns);

struct GeneratedPattern {
  ValuePattern pattern;
  const Axiom* rule = nullptr;  // The rule that it is there for, if any.
};
// The left sides of the rules, and the states that these leave out. No pattern needs two constants to differ.
std::vector<GeneratedPattern> generate_cover(Engine& engine, const Generators& generators, SortId sort);

}  // namespace doppio
