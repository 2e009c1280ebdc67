// A passage as a formula on a stage: its hypotheses and premises imply its conclusion. Its arbitrary constants are
// variables, so that it can be matched against what has to be shown.
#pragma once

#include "prove/audit/stage.h"
#include "solve/prover.h"

namespace doppio::audit {

using logic::Id;
using logic::Ids;
using logic::Replacements;

// One way to read a formula: `A implies B` is a conclusion by itself, and it is also B under the premise A.
struct Form {
  Ids premises;
  Id conclusion;
};
using Forms = std::vector<Form>;

struct Given {
  enum class Kind { Equation, Premise, Presumed, Meant };
  Kind kind;
  Id formula;
  solve::Rewrite rule{Id::None, Id::None};  // If it is an equation that the solver can rewrite with.
  const Axiom* source = nullptr;
  bool is_quantified = false;
  bool is_needed = true;  // The reduction may have applied it.

  [[nodiscard]] bool is_presumed() const { return kind == Kind::Presumed || kind == Kind::Meant; }
};

struct Block {
  const Passage* passage;
  Id formula;                   // One conjunct of what was reduced, with the premises of that.
  Form form;                    // The same, with all its premises taken off.
  Id written;                   // The conclusion, before an equation `x = s(y)` was put into it.
  std::vector<Given> givens;    // Its equations in the order in which they were written, and its presumptions.
  Replacements cases{};         // The equations that were put into it.
  Id witnessed = Id::None;      // The conclusion with the witnesses that it gives, if it is existential.
  bool is_example = false;      // It computes on values, where the engine is believed.
  std::uint64_t operators = 0;  // Of `formula`.
};

// Reads formulas on one stage.
class Shapes {
 public:
  explicit Shapes(const logic::Reading& reading) : reading_(reading), terms_(reading.terms()) {}

  // The body of a predicate that has one equation for all arguments; None for anything else.
  [[nodiscard]] Id unfolded(Id call) const;
  enum class Depth {
    Written,
    Unfolded,   // Through abbreviations too.
    Conjuncts,  // And into each part of a conjunction, for a formula that is known.
  };
  // The whole formula comes first.
  [[nodiscard]] Forms forms(Id formula, Depth depth) const;
  // With all the premises taken off that are written.
  [[nodiscard]] Form innermost(Id formula) const { return forms(formula, Depth::Written).back(); }
  [[nodiscard]] Id joined(const Form& form) const;
  // Formulas that together say what `formula` does, none of which concludes a conjunction.
  [[nodiscard]] Ids parts(Id formula) const;
  void add_conjuncts(Id formula, Ids& found) const;
  // Whether it is a variable of an equation, and not an arbitrary constant.
  [[nodiscard]] bool is_bound(Id variable) const;
  [[nodiscard]] std::vector<Id> constants(Id term) const;
  // A Bloom filter of the operators that every instance of the term has too. It spares most matching in a long score.
  [[nodiscard]] std::uint64_t operators(Id term) const;
  // Whether it is built by a constructor, or is the successor of a number.
  [[nodiscard]] bool is_pattern(Id term) const;

 private:
  void add_forms(Form form, Depth depth, std::size_t unfoldings, Forms& found) const;

  const logic::Reading& reading_;
  logic::TermPool& terms_;
};

// One for each conjunct. None if the passage cannot be read on the stage.
std::vector<Block> read_blocks(Stage& stage, const logic::Reading& reading, const Passage& passage,
                               const Setting& setting);
// Its variables are bound ones. Nothing if the stage lacks one of its operators.
std::optional<Given> read_equation(Stage& stage, const logic::Reading& reading, const Axiom& axiom,
                                   const Setting& setting);

}  // namespace doppio::audit
