// The `cover` command: patterns in, a verdict out.
#pragma once

#include "prove/cover/state_cover.h"
#include "prove/verdict.h"
#include "solve/answer.h"

namespace doppio::api {

struct CoverCheck {
  ModulePtr module;
  SortId sort{};
  std::vector<StatePattern> patterns{};
  // Condition (0), and then (1) for each rule. A part is covered only if the kernel accepted that, and a pattern is
  // missing only if it has a value that is left out. There are none if a limit was reached first.
  std::vector<CoverPart> parts{};
  Verdict verdict = Verdict::Unknown;
  std::vector<SideCondition> provisos{};
  // If it is unknown: the cases that were neither shown to be covered nor to be left out, and what else was in the way.
  std::vector<ValuePattern> open{};
  Reasons reasons{};
};

struct WrittenPattern {
  Expr term;
  Span span;
};
// Throws an `Error` if the patterns, of which there is at least one, are not states of one sort.
CoverCheck check_cover(Engine& engine, const ModulePtr& module, std::span<const WrittenPattern> written);

struct CoverSet {
  std::vector<GeneratedPattern> patterns;
  CoverCheck check;
};
// Throws an `Error`, at `span`, if the sort has no constructors or no rule applies to it.
CoverSet make_cover(Engine& engine, const ModulePtr& module, const Sort* sort, Span span);

}  // namespace doppio::api
