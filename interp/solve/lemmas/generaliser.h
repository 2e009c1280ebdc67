// Makes a lemma of a case on which a proof is stuck. It drops literals and common contexts, puts variables for terms
// and renames variables apart (Boyer and Moore, 1979; Aubin, 1979), each as far as the tests still find it true.
#pragma once

#include "solve/lemmas/tester.h"

namespace doppio::solve {

class Generaliser {
 public:
  Generaliser(const Values& values, Tester& tester) : values_(values), terms_(values.terms()), tester_(tester) {}

  // Formulas on the standard variables that deny that all the `literals` hold, or that help to apply such a one.
  const std::vector<Id>& conjectures(const Ids& literals);

 private:
  Id denial(const Ids& literals);
  bool adopt(Ids& literals, Ids weaker);
  Ids replaced(Ids literals, const Replacements& replacements);
  std::vector<Id> parts_of(const Ids& literals);
  void drop_literals(Ids& literals);
  Id without_context(Id equality);
  void drop_contexts(Ids& literals);
  void name_terms(Ids& literals);
  void name_lookalikes(Ids& literals, std::vector<Id>& bridges);
  Id replace_some(Id term, const Replacement& replacement, unsigned& places);
  bool rename_apart(Ids& literals, Id part);

  const Values& values_;
  TermPool& terms_;
  Tester& tester_;
  std::unordered_map<Id, std::vector<Id>> known_;
};

}  // namespace doppio::solve
