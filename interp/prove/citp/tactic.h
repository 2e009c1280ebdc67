// Tactics as they were written. Their terms are still tokens: they are parsed in each goal that they are applied to.
#pragma once

#include "syntax/ast.h"

namespace doppio::citp {

enum class Rule {
  Induction,          // SI
  CaseAnalysis,       // CA
  Constants,          // TC
  Implication,        // IP
  ImplicationAsTerm,  // IP+
  Reduction,          // RD
  ReductionInPlace,   // RD-
  NormalForm,         // NF
  Contradiction,      // CT
  Solver,             // SOLVE
};

// `:ctf [t .]`, `:ctf {eq ... .}` or `:csp {eq ... . eq ... .}`; or CiMPA's `:cvs [t .]` or `:csv [t .]`.
struct Split {
  enum class Kind { ByConstructors, ByTruth, ByCases, ByFirstElement, ByLastElement };
  Kind kind = Kind::ByCases;
  bool keeps_sentences = false;  // `:ctf-` and `:csp-`
  Tokens term{};
  std::vector<AxiomDecl> cases{};
};

// `[label]` or `(eq ... .)`.
using AxiomReference = std::variant<Token, AxiomDecl>;

// `:init` or `:imp`.
struct Instantiation {
  struct Assignment {
    Token variable;
    Tokens value;
  };
  AxiomReference axiom;
  std::vector<Assignment> assignments{};
  Name label{};  // After `as`.
  bool as_premise = false;
};

// `:ind { on (X) base (...) hypo (...) step (...) }`.
struct Scheme {
  Tokens variables;
  std::vector<Tokens> bases{};
  std::vector<Tokens> hypotheses{};
  std::vector<Tokens> steps{};
};

struct Tactic {
  std::string name;
  std::variant<Rule, Split, Instantiation, Scheme> action;
};
using Tactics = std::vector<Tactic>;

}  // namespace doppio::citp
