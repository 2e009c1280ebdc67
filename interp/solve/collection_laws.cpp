#include "solve/collection_laws.h"

#include <fmt/format.h>

#include "solve/induction.h"

namespace doppio::solve {
namespace {

constexpr std::uint64_t kStepsForLaw = 60'000;
constexpr std::size_t kSamplesForLaw = 60;

class LawFinder {
 public:
  explicit LawFinder(Prover& prover) : prover_(prover), values_(prover.values()), terms_(prover.terms()) {}

  // The atom with `whole` for the collection in it, and a variable for each other argument. None unless a recursive
  // definition takes the collection apart there, perhaps under a wrapper, as in `N \in nonces(NW)`.
  Id shape_of(Id atom, std::size_t place, const char* stem) {
    const Node& node = terms_[atom];
    const Id arg = node.args[place];
    const bool is_wrapped = values_.is_built(arg) && terms_[arg].args.size() == 1 && !is_collection(terms_[arg].sort);
    const Id collection = is_wrapped ? terms_[arg].args[0] : arg;
    const std::vector<Rank>& ranks = terms_.head(atom).ranks;
    const auto widest = std::find_if(ranks.rbegin(), ranks.rend(),
                                     [&](const Rank& rank) { return values_.fits(atom, rank) == Id::True; });
    if (widest == ranks.rend()) return Id::None;
    const Rank& rank = *widest;
    const SortId sort = is_wrapped ? terms_.head(arg).top().arguments[0] : rank.arguments[place];
    if (!is_collection(sort) || terms_[collection].sort != sort) return Id::None;
    const auto takes_it_apart = [&](const Equation* equation) {
      const Ids& patterns = terms_[equation->lhs].args;
      return place < patterns.size() && values_.is_built(patterns[place]);
    };
    if (std::ranges::none_of(prover_.definitions(node.symbol), takes_it_apart)) return Id::None;
    Ids args;
    for (const SortId wanted : rank.arguments) {
      args.push_back(terms_.leaf(Shape::Variable, fmt::format("{}{}", stem, args.size() + 1),
                                 element_sort(values_.sort_of(node.args[args.size()]), wanted)));
    }
    args[place] = is_wrapped ? terms_.with_args(arg, {whole(sort)}) : whole(sort);
    return terms_.apply(node.symbol, std::move(args));
  }

  [[nodiscard]] bool is_recursive_predicate(Id atom) const {
    const Node& node = terms_[atom];
    return node.shape == Shape::Application && terms_.is_boolean(atom) && terms_.builtin(atom) == Builtin::None &&
           !terms_.is_assoc(node.symbol) && prover_.reading().recursions().of(node.symbol) != nullptr;
  }

  void find(Id membership, Id predicate) {
    const Ids& args = terms_[membership].args;
    const std::size_t place = is_whole(args[0]) ? 0 : 1;
    const Id collection = args[place];
    if (!is_whole(collection) || !terms_.occurs(collection, predicate)) return;
    const Id single = singleton(args[1 - place], terms_[collection].sort);
    if (single == Id::None) return;
    const Id of_single = terms_.replace(predicate, {{collection, single}});
    const Id is_absent = terms_.negate(membership);
    // Of membership itself, the laws say nothing, unless a member may be a collection too.
    const bool has_parts = terms_[args[1 - place]].sort == terms_[collection].sort;
    const bool is_trivial = terms_.has_head(predicate, terms_[membership].symbol) &&
                            contains(terms_[predicate].args, collection) &&
                            (!has_parts || place == 0 || terms_[predicate].args[place] != collection);
    const Id all = terms_.make(Shape::Or, {is_absent, terms_.negate(predicate), of_single});
    if (is_trivial || !prover_.tried_laws.insert(all).second) return;
    const auto prove = [&](Id law, Id target) {
      const ScopedValue own_fuel(prover_.fuel(), Fuel{0, kStepsForLaw});
      return survives_samples(law) && Induction(prover_, {}, 1).prove(law, target);
    };
    const Id empty = empty_collection(terms_[collection].sort);
    const Id of_none =
        empty != Id::None
            ? Normaliser(prover_, Normaliser::Mode::Symbolic).evaluate(terms_.replace(predicate, {{collection, empty}}))
            : Id::None;
    // What holds of the empty collection is a law of its own, which keeps the induction plain.
    Ids some{is_absent, terms_.negate(of_single), predicate};
    const bool has_base = of_none != Id::None && terms_[of_none].shape != Shape::Truth;
    if (has_base) some.push_back(of_none);
    const Id target = has_parts ? args[1 - place] : collection;
    if (of_none != Id::True && prove(terms_.make(Shape::Or, some), target)) {
      if (has_base) prove(terms_.implies(of_none, predicate), collection);
    } else if (of_none != Id::False) {
      prove(all, target);
    }
  }

  // Where `_=_` is coarser than equality, a predicate may still respect it.
  void find_congruences(Id predicate) {
    const std::vector<Id> variables = terms_.leaves(predicate, Shape::Variable);
    const Id collection = *std::ranges::find_if(variables, [&](Id variable) { return is_whole(variable); });
    const Signature& signature = terms_.signature();
    for (const Id variable : variables) {
      if (variable == collection || !terms_.is_coarse(terms_[variable].sort)) continue;
      const Id other = terms_.leaf(Shape::Variable, "Y", terms_[variable].sort);
      const Id alike =
          terms_.apply(signature.symbol_of(signature.builtin_operator(Builtin::Equals)), {variable, other});
      const Id law = terms_.make(
          Shape::Or, {terms_.negate(predicate), terms_.negate(alike), terms_.replace(predicate, {{variable, other}})});
      const ScopedValue own_fuel(prover_.fuel(), Fuel{0, kStepsForLaw});
      if (prover_.tried_laws.insert(law).second) Induction(prover_, {}, 1).prove(law, collection);
    }
  }

 private:
  bool is_whole(Id term) { return terms_[term].shape == Shape::Variable && term == whole(terms_[term].sort); }
  Id whole(SortId sort) { return terms_.leaf(Shape::Variable, "C", sort); }

  [[nodiscard]] bool is_collection(SortId sort) const {
    return sort != prover_.policy().opaque && values_.is_closed(sort) && values_.is_recursive(sort);
  }

  // `declared`; but where that is a collection and `given` is one of its elements, the sort of all those.
  [[nodiscard]] SortId element_sort(SortId given, SortId declared) const {
    if (!values_.is_collection(declared) || values_.is_collection(given)) return declared;
    for (const Sort* sort : terms_.sorts().declared()) {
      const SortId id = terms_.sorts().id(sort);
      if (terms_.sorts().leq(given, id) && terms_.sorts().leq(id, declared) && !values_.is_collection(id)) given = id;
    }
    return terms_.sorts().is_error(given) ? declared : given;
  }

  // None if the sort has no such value.
  Id empty_collection(SortId sort) {
    const Ids& cases = values_.cases(sort);
    const bool is_joined = values_.is_built(cases.back()) && terms_.is_assoc(terms_[cases.back()].symbol);
    if (is_joined) return cases[0] == terms_.identity(terms_[cases.back()].symbol) ? cases[0] : Id::None;
    return cases.size() == 2 && terms_[cases[0]].is_ground() ? cases[0] : Id::None;
  }

  // The collection that has `element` alone; None if the sort has no such form.
  Id singleton(Id element, SortId sort) {
    if (terms_.sorts().leq(terms_[element].sort, sort)) return values_.is_collection(sort) ? element : Id::None;
    const Ids& cases = values_.cases(sort);
    if (cases.size() != 2 || !terms_[cases[0]].is_ground() || terms_[cases[1]].args.size() != 2) return Id::None;
    Ids parts = terms_[cases[1]].args;
    const std::size_t rest = terms_[parts[0]].sort == sort ? 0 : 1;
    if (terms_[parts[rest]].sort != sort || !terms_.sorts().leq(terms_[element].sort, terms_[parts[1 - rest]].sort))
      return Id::None;
    parts[rest] = cases[0];
    parts[1 - rest] = element;
    return terms_.with_args(cases[1], std::move(parts));
  }

  bool survives_samples(Id law) {
    std::mt19937 random;
    Normaliser concrete(prover_, Normaliser::Mode::Concrete);
    for (std::size_t sample = 0; sample < kSamplesForLaw; ++sample) {
      Replacements values;
      std::vector<Id> variables = terms_.leaves(law, Shape::Variable);
      std::stable_partition(variables.begin(), variables.end(), [&](Id variable) { return is_whole(variable); });
      std::vector<Id> parts;  // A value that is made up anew is hardly ever a member.
      for (const Id variable : variables) {
        std::vector<Id> fitting;
        std::ranges::copy_if(parts, std::back_inserter(fitting),
                             [&](Id part) { return terms_.sorts().leq(terms_[part].sort, terms_[variable].sort); });
        const Id value = !fitting.empty() && random() % 4 != 0
                             ? fitting[random() % fitting.size()]
                             : prover_.bench().samples.random_value(terms_[variable].sort, random, 1 + sample % 2);
        if (value == Id::None) break;
        values.push_back({variable, value});
        parts.insert(parts.end(), terms_[value].args.begin(), terms_[value].args.end());
      }
      if (values.size() == variables.size() && concrete.evaluate(terms_.replace(law, values)) == Id::False)
        return false;
    }
    return true;
  }

  Prover& prover_;
  const Values& values_;
  TermPool& terms_;
};

}  // namespace

bool find_collection_laws(Normaliser& normaliser, const CaseState& state, std::span<const Id> hypotheses) {
  Prover& prover = normaliser.prover();
  TermPool& terms = normaliser.terms();
  LawFinder finder(prover);
  const auto add_shapes = [&](Id atom, const char* stem, std::vector<Id>& shapes) {
    for (std::size_t place = 0; place < terms[atom].args.size(); ++place) {
      if (const Id shape = finder.shape_of(atom, place, stem); shape != Id::None) add_unique(shapes, shape);
    }
  };
  std::vector<Id> memberships;
  for (const GroundRule& rule : state.rules) {
    if (rule.right == Id::True && terms[rule.left].args.size() == 2 && finder.is_recursive_predicate(rule.left))
      add_shapes(rule.left, "E", memberships);
  }
  for (const Equation* axiom : prover.reading().equations().axioms()) {
    if (grants_atom(*axiom) && terms[axiom->lhs].args.size() == 2 && finder.is_recursive_predicate(axiom->lhs))
      add_shapes(axiom->lhs, "E", memberships);
  }
  std::vector<Id> atoms;
  const auto add_atoms = [&](const auto& self, Id formula) -> void {
    if (finder.is_recursive_predicate(formula)) atoms.push_back(formula);
    for (const Id arg : terms[formula].is_connective() ? terms[formula].args : Ids()) self(self, arg);
  };
  for (const Id formula : state.formulas(terms)) add_atoms(add_atoms, formula);
  for (const Id hypothesis : hypotheses) add_atoms(add_atoms, normaliser.normalise(hypothesis).term);
  std::vector<Id> predicates;
  for (const Id atom : atoms) add_shapes(atom, "X", predicates);
  const std::size_t known = prover.lemmas.size();
  for (const Id membership : memberships) {
    for (const Id predicate : predicates) finder.find(membership, predicate);
  }
  for (const Id predicate : predicates) finder.find_congruences(predicate);
  return prover.lemmas.size() > known;
}

}  // namespace doppio::solve
