// Lazy graph reduction of terms with holes in them, for definitions over free constructors. Evaluation stops at the
// first hole that it needs, and goes on from there once the hole is filled. A conjunction or a disjunction is decided
// by any of its parts, even if an earlier one waits.
//
// Invariant: a cell is overwritten only with something of the same value, however the holes are filled later. So only
// going back to a mark undoes work. Nothing here is trusted, and a result may be of a term that the engine never ends.
#pragma once

#include "solve/prover.h"

namespace doppio::solve {

class LazyGraph {
 public:
  enum class Ref : std::uint32_t { Undefined, True, False };
  using Bindings = SmallVector<std::pair<Id, Ref>, 8>;

  explicit LazyGraph(const Reading& reading);

  // Whether all that `term` may lead to is built in, or a free constructor, or defined by patterns of those.
  bool can_run(Id term);
  [[nodiscard]] bool is_free(SymbolId symbol) const;

  // A variable or an unknown that `holes` lacks gets a new hole, which is added.
  Ref build(Id term, Bindings& holes);
  Ref build_call(SymbolId symbol, const Ids& values);
  void fill(Ref hole, Ref value);

  // A cell with a constructor or a literal on top; or the hole that is needed first; or `Undefined`, which is also the
  // result once `steps` are used up.
  Ref evaluate(Ref cell, std::uint64_t steps);
  // The whole value, with what `for_hole` gives for each hole. None if it has more than `size` symbols, or has none.
  Id value_of(Ref cell, std::uint64_t steps, std::size_t size, FunctionRef<Id(SortId)> for_hole);

  [[nodiscard]] bool is_hole(Ref cell) const { return at(cell).kind == Kind::Hole; }
  [[nodiscard]] SortId sort_of_hole(Ref hole) const { return static_cast<SortId>(at(hole).head); }
  // The numbers that a hole has been compared with, and so may be worth trying.
  [[nodiscard]] const std::vector<std::int64_t>& compared() const { return compared_; }

  // Of the holes that the parts of a conjunction wait for, whether one for a constructor goes before one for a literal.
  bool shapes_first = false;

  struct Mark {
    std::size_t cells;
    std::size_t arguments;
    std::size_t trail;
  };
  Mark mark();
  void undo(const Mark& mark);
  void clear() { undo({index_of(Ref::False) + 1, 0, 0}); }

 private:
  // Those before `Link` cannot be rewritten.
  enum class Kind : std::uint8_t { Undefined, Atom, Number, Built, Hole, Link, Call, Builtin, Same, If, Not, And, Or };
  struct Cell {
    Kind kind = Kind::Undefined;
    std::uint16_t arity = 0;
    std::uint32_t head = 0;  // The symbol; the term of an atom; the sort of a hole; the target of a link.
    std::int64_t data = 0;   // A number, or else the place of the first argument.
    std::uint32_t pass = 0;  // The last evaluation in which it had to wait,
    Ref waits_for{};         // and for what.
  };

  [[nodiscard]] const Cell& at(Ref cell) const { return cells_[index_of(cell)]; }
  [[nodiscard]] Ref argument(Ref cell, std::size_t place) const {
    return arguments_[static_cast<std::size_t>(at(cell).data) + place];
  }
  [[nodiscard]] bool is_value(Ref cell) const { return at(cell).kind != Kind::Undefined && !is_hole(cell); }
  [[nodiscard]] bool can_run_alone(SymbolId symbol) const;
  [[nodiscard]] bool is_pattern(Id term, SortId sort) const;
  [[nodiscard]] Ref followed(Ref cell) const;
  Cell top_of(Id term);
  Cell with_arguments(Cell cell, std::span<const Ref> arguments);
  Ref add(Cell cell);
  Ref become(Ref cell, Ref other);
  void start_pass(std::uint64_t steps);
  Ref reduce(Ref cell);
  Ref step(Ref cell);
  Ref call(Ref cell);
  Ref match(Id pattern, Ref subject, Bindings& bindings);
  Ref compare(Ref cell);
  Ref join(Ref cell);
  Ref compute(Ref cell);
  Id read(Ref cell, std::size_t& size, FunctionRef<Id(SortId)> for_hole);

  const Reading& reading_;
  TermPool& terms_;
  std::vector<Cell> cells_;
  std::vector<Ref> arguments_;
  std::vector<std::pair<Ref, Cell>> trail_;
  std::size_t marked_cells_ = 0;  // Changes to later ones need no undoing.
  std::vector<Cell> tops_;        // By term.
  std::vector<std::int64_t> compared_;
  std::uint32_t pass_ = 0;
  std::uint64_t steps_ = 0;
  unsigned depth_ = 0;
};

}  // namespace doppio::solve
