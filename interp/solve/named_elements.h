// The elements of an open sort that the module has a name for, such as the intruder among the principals.
#pragma once

#include "logic/values.h"

namespace doppio::solve {

inline logic::Ids named_elements(const logic::Values& values, SortId sort) {
  const logic::Vocabulary& vocabulary = values.vocabulary();
  logic::Ids found;
  for (const SymbolId symbol : vocabulary.symbols()) {
    const Symbol& head = vocabulary.signature().symbol(symbol);
    if (head.arity() == 0 && vocabulary.role(symbol) == logic::OpRole::Unknown && !head.op->scratch &&
        values.sorts().leq(head.top().result, sort) && values.is_open(head.top().result)) {
      found.push_back(values.terms().apply(symbol, {}));
    }
  }
  return found;
}

}  // namespace doppio::solve
