// Turns terms into circuits. A term becomes its possible values, each with the wire that is true when it has that one.
// The calls that no equation defines are the inputs. Nothing here is trusted: what is found on a circuit is run again
// by rewriting, or proved.
#pragma once

#include <deque>

#include "prove/finite/circuit.h"
#include "prove/finite/domains.h"

namespace doppio::solve::finite {

struct Option {
  Id value;
  Wire when;
};

// At most one option holds. If none does, the term is undefined, or has left the instance.
struct Symbolic {
  SmallVector<Option> options{};
  Wire is_defined = Wire::False;

  [[nodiscard]] Wire is(Id value) const;
};

// A term whose value is free.
struct Cell {
  Id term;
  Ids values;
  InputGroup
      inputs;  // One for each value; but one for two values says that it has the second, and one value needs none.

  void set(Signals& signals, std::size_t lane, std::size_t value) const;
  [[nodiscard]] std::size_t get(const Signals& signals, std::size_t lane) const;
};

class Encoder {
 public:
  // `state` is the unknown that the latches describe.
  Encoder(Normaliser& concrete, Domains& domains, Circuit& circuit, Id state);

  // These throw `GiveUp` if the instance is too large.
  const Cell& add_cell(Role role, Id term, Ids values);
  const Symbolic& encode(Id term);
  // For all values of its variables: that `formula` is true; or, if `leniently`, that it is not false.
  Wire holds(Id formula, bool leniently, bool up_to_symmetry = false);

  [[nodiscard]] const std::deque<Cell>& cells(Role role) const { return cells_[index_of(role)]; }
  // While this is set, a loose call on the state becomes an argument of the step. Otherwise it is undefined.
  bool is_in_step = false;
  // From now on a call that nothing has asked for yet is undefined, where it would have become a choice.
  void close() { is_closed_ = true; }

 private:
  Symbolic compute(Id term);
  Symbolic truth(Wire is_true, Wire is_false);
  Symbolic junction(Id term, Id absorbing);
  Symbolic equality(Id a, Id b);
  Symbolic on_each_value(Id term);
  Symbolic call(Id term);
  Symbolic without_equation(Id term);
  Symbolic choice(Id term);
  [[nodiscard]] bool is_state(Id term) const {
    return terms_.sorts().same_kind(terms_[term].sort, terms_[state_].sort);
  }
  void merge(Symbolic& into, const Symbolic& part, Wire when);

  Normaliser& normaliser_;
  TermPool& terms_;
  Domains& domains_;
  Circuit& circuit_;
  Id state_;
  std::array<std::deque<Cell>, kRoles> cells_;
  std::unordered_map<Id, Symbolic> encoded_;
  HashMap<Id, Symbolic> of_cell_;
  std::size_t depth_ = 0;
  bool is_closed_ = false;
};

}  // namespace doppio::solve::finite
