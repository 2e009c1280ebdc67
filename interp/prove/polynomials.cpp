#include "prove/polynomials.h"

#include <map>
#include <set>

#include "solve/case_state.h"
#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kLongestProduct = 80;  // In monomials, before equal ones cancel.
constexpr unsigned kDeepestDefinition = 30;

using Monomial = std::vector<Id>;  // Sorted atoms.
using Polynomial = std::set<Monomial>;

void add(Polynomial& sum, const Monomial& monomial) {
  if (sum.erase(monomial) == 0) sum.insert(monomial);
}

Polynomial negated(Polynomial polynomial) {
  add(polynomial, {});
  return polynomial;
}

class Expander {
 public:
  explicit Expander(Normaliser& normaliser) : normaliser_(normaliser), terms_(normaliser.terms()) {}

  Id found = Id::None;

  Polynomial expand(Id formula, unsigned depth) {
    budget::poll();
    if (found != Id::None || formula == Id::False) return {};
    if (formula == Id::True) return {Monomial()};
    const Node& node = terms_[formula];
    if (!node.is_connective()) return expand_atom(formula, depth);
    Polynomial whole = expand(node.args.back(), depth);
    for (std::size_t i = node.args.size() - 1; i-- > 0;) {
      const Polynomial part = expand(node.args[i], depth);
      if (node.shape == Shape::And) whole = product(part, whole);
      if (node.shape == Shape::Or) whole = negated(product(negated(part), negated(whole)));
      for (const Monomial& monomial : node.shape == Shape::Iff ? negated(part) : Polynomial()) add(whole, monomial);
    }
    return node.shape == Shape::Not ? negated(whole) : whole;
  }

 private:
  Polynomial expand_atom(Id atom, unsigned depth) {
    if (terms_[atom].shape == Shape::Application && depth < kDeepestDefinition) {
      Ids args = terms_[atom].args;
      for (Id& arg : args) arg = normaliser_.normalise(arg).term;
      const Id call = terms_.with_args(atom, std::move(args));
      const Id body = terms_.has_head(call, terms_[atom].symbol) ? normaliser_.try_definitions(call).result.term : call;
      if (body != Id::None && terms_.builtin(atom) == Builtin::None) {
        const std::vector<Id> undecided = terms_.leaves(call, Shape::If);
        if (!undecided.empty()) found = first_atom(normaliser_, terms_[undecided.back()].args[0]);
      }
      if (body != Id::None) return expand(body, depth + 1);
    }
    const Id normal = normaliser_.normalise(atom).term;
    return terms_[normal].is_connective() || terms_[normal].shape == Shape::Truth ? expand(normal, kDeepestDefinition)
                                                                                  : Polynomial{Monomial{normal}};
  }

  Polynomial product(const Polynomial& left, const Polynomial& right) {
    Polynomial result;
    if (found == Id::None && left.size() * right.size() > kLongestProduct) found = commonest_atom(left, right);
    for (const Monomial& a : found == Id::None ? left : Polynomial()) {
      for (const Monomial& b : right) {
        Monomial both;
        std::ranges::set_union(a, b, std::back_inserter(both));
        add(result, both);
      }
    }
    return result;
  }

  // An equality comes last: where it holds, the blocks no longer look like their neighbours.
  Id commonest_atom(const Polynomial& left, const Polynomial& right) {
    std::map<Id, std::size_t> counts;
    for (const Polynomial* factor : {&left, &right}) {
      for (const Monomial& monomial : *factor) {
        for (const Id atom : monomial) counts[atom] += (factor == &left ? right : left).size();
      }
    }
    const auto merit = [&](const auto& count) {
      return std::pair(terms_[count.first].shape != Shape::Same, count.second);
    };
    return first_atom(normaliser_, std::ranges::max_element(counts, {}, merit)->first);
  }

  Normaliser& normaliser_;
  TermPool& terms_;
};

}  // namespace

Id atom_in_the_way(Normaliser& normaliser, Id formula) {
  Expander expander(normaliser);
  expander.expand(formula, 0);
  return expander.found;
}

}  // namespace doppio::solve
