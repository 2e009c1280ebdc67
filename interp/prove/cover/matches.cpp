#include "prove/cover/matches.h"

#include <cassert>

#include "logic/matcher.h"

namespace doppio {

using namespace logic;

std::vector<Ids> matches_of(const Values& values, const Expr& subject, Id term) {
  TermPool& terms = values.terms();
  assert(!terms[term].has_variables);
  const Exprs variables = variables_of(subject);
  std::vector<Ids> found;
  Matcher matcher(values, Matcher::Reach::Written);
  matcher.match(terms.intern(subject, Shape::Variable), term, [&] {
    Ids tuple;
    for (const Expr& variable : variables)
      tuple.push_back(replacement_for(matcher.bindings(), terms.leaf(Shape::Variable, variable)));
    if (!contains(tuple, Id::None)) add_unique(found, tuple);
    return false;
  });
  return found;
}

}  // namespace doppio
