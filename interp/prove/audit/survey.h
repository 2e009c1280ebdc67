// Tells the specification from the scaffolding of a proof, in the modules that a block opens and in the block itself.
// Scaffolding are the constants that stand for arbitrary values, what abbreviates terms about them, and the equations
// that are assumed. This is a guess. It decides which module a theorem is about, and never whether it is one.
#pragma once

#include <map>

#include "prove/audit/passage.h"

namespace doppio::audit {

// What a module or a block adds to the specification.
struct Contribution {
  std::vector<const Operator*> operators;
  std::vector<const Axiom*> axioms;
};

struct Scaffolding {
  HashSet<const Operator*> constants;
  HashMap<const Operator*, const Axiom*> abbreviations;
  std::vector<const Axiom*> assumptions;
};

// Of some modules, and all that they import.
struct Survey {
  std::vector<ModulePtr> roots;
  std::vector<const Module*> parts;  // But for the prelude, each after those that it imports.
  HashMap<const Module*, Contribution> contributions;
  Scaffolding scaffolding;
  HashMap<const Operator*, const Axiom*> abbreviations;  // Those of the specification too.
  std::size_t number = 0;                                // The same for two surveys that spell the same specification.
  std::size_t size = 0;
};

// Of one passage.
struct Setting {
  const Survey* survey = nullptr;
  const Module* block = nullptr;  // Null outside a block.
  Contribution own{};
  Scaffolding scaffolding{};

  [[nodiscard]] bool adds_to_specification() const;
  // The same for two settings with the same specification.
  [[nodiscard]] std::string key() const;
};

struct SetPassage {
  const Passage* passage;
  Setting setting;
};

class Surveyor {
 public:
  // Of a module, or of what a block opens and imports.
  const Survey& survey(const ModulePtr& module);
  Setting setting(const ModulePtr& module, std::span<const Axiom* const> block_axioms);

 private:
  std::map<std::vector<std::uint64_t>, Survey> surveys_;  // By the revisions of their roots.
  HashMap<std::string, std::size_t> numbers_;
};

// The same for two modules that were declared in the same words.
std::string spelling_of(const Module& module);

}  // namespace doppio::audit
