#include "prove/invariant/constraints.h"

#include <fmt/core.h>

#include "prove/solver/model_finder.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"
#include "term/expr_theory.h"

namespace doppio::symbolic {
namespace {

constexpr std::size_t kMostElements = 4;
constexpr unsigned kLargest = 12;
constexpr std::uint64_t kWork = 60000;

// The operators and the kinds that the value of some terms depends on.
struct Cone {
  std::vector<SymbolId> symbols;
  std::vector<SortId> kinds;
};

class Constraints {
 public:
  Constraints(Specification& specification, const Counterexample& counterexample)
      : specification_(specification), terms_(specification.activate()), signature_(terms_.signature()) {
    extend(seen_, counterexample.violated);
    for (const Snapshot& shot : counterexample.states) extend(seen_, shot.state);
    for (const Axiom* rule : rules_of(specification.module())) {
      if (!counterexample.states.empty()) extend(seen_, *rule);
    }
    for (const Assumption& value : counterexample.values) {
      extend(seen_, value.right);
      for (const Expr& side : {value.left, value.right}) shown_.push_back(terms_.intern(side, Shape::Element));
      if (!value.left.is_application()) continue;
      add_unique(interpreted_, signature_.symbol_of(value.left));
      choices_.push_back({terms_.intern(value.left, Shape::Element), terms_.intern(value.right, Shape::Element)});
    }

    shown_.push_back(terms_.intern(counterexample.violated, Shape::Element));
    for (const Snapshot& shot : counterexample.states) shown_.push_back(terms_.intern(shot.state, Shape::Element));
  }

  std::string doubt() {
    for (const SymbolId symbol : interpreted_) {
      const Symbol& head = signature_.symbol(symbol);
      if (head.attributes.assoc) return fmt::format("the associativity of {}", quote(head.op->name.view()));
    }
    const std::vector<const Axiom*> axioms = at_stake();
    if (axioms.empty() || can_be_met(axioms)) return {};
    return fmt::format("`{}`", Printer(specification_.module()).axiom(*axioms[0]));
  }

 private:
  void extend(Cone& cone, const Axiom& axiom) {
    for (const Expr& part : {axiom.lhs, axiom.rhs, axiom.condition}) extend(cone, part);
  }

  void extend(Cone& cone, const Expr& term) {
    any_subterm(term, [&](const Expr& part) {
      add_unique(cone.kinds, signature_.sorts().kind(signature_.sort_of(part)));
      if (!part.is_application() || contains(cone.symbols, signature_.symbol_of(part))) return false;
      cone.symbols.push_back(signature_.symbol_of(part));
      for (const Equation& equation : specification_.equations(signature_.symbol_of(part))) {
        if (!equation.has_call && !equation.axiom->from_prelude) extend(cone, *equation.axiom);
      }
      return false;
    });
  }

  // Null if the solver does not use it to rewrite calls.
  const Equation* equation_of(const Axiom& axiom) {
    if (!axiom.lhs.is_application()) return nullptr;
    const std::span<Equation> equations = specification_.equations(signature_.symbol_of(axiom.lhs));
    const auto found = std::ranges::find(equations, &axiom, &Equation::axiom);
    return found == equations.end() ? nullptr : &*found;
  }

  bool is_loose(SortId sort) { return !specification_.is_builtin(sort) && !specification_.is_tight(sort); }

  // Rewriting modulo associativity hides the overlaps of such equations, so no instance shows what they imply.
  bool is_algebraic_law(const Axiom& axiom) {
    if (!axiom.lhs.is_application()) return false;
    const Symbol& head = signature_.symbol(signature_.symbol_of(axiom.lhs));
    return head.attributes.assoc && !head.attributes.constr && is_loose(head.top().result);
  }

  bool is_constraint(const Axiom& axiom) {
    if (axiom.from_prelude || axiom.derived || axiom.is_transition() || specification_.is_assumption(axiom) ||
        (axiom.has_label("idem") && axiom.rhs.is_variable())) {
      return false;
    }
    const Equation* equation = equation_of(axiom);
    return !equation || equation->has_call || is_algebraic_law(axiom);
  }

  // Whether it may make two normal forms equal that the counterexample takes for different.
  bool may_merge_values(const Axiom& axiom) {
    const SortId sort = signature_.sort_of(axiom.lhs);
    if (!contains(seen_.kinds, signature_.sorts().kind(sort)) || specification_.is_builtin(sort)) return false;
    return is_loose(sort) || !axiom.lhs.is_application() ||
           (!equation_of(axiom) && specification_.is_constructor(signature_.symbol_of(axiom.lhs)));
  }

  // The constraints that bear on a choice of the counterexample, at first hand or through other constraints.
  std::vector<const Axiom*> at_stake() {
    std::vector<const Axiom*> found;
    std::vector<SymbolId> chosen = interpreted_;
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Axiom* axiom : specification_.module().all_axioms()) {
        if (!is_constraint(*axiom) || contains(found, axiom)) continue;
        Cone cone;
        extend(cone, *axiom);
        const auto is_chosen = [&](SymbolId symbol) { return contains(chosen, symbol); };
        if (std::ranges::none_of(cone.symbols, is_chosen) && !may_merge_values(*axiom)) continue;
        found.push_back(axiom);
        grew = true;
        for (const SymbolId symbol : cone.symbols) {
          if (signature_.symbol(symbol).builtin() == Builtin::None && specification_.is_loose(symbol))
            add_unique(chosen, symbol);
        }
      }
    }
    return found;
  }

  // The number of elements of each loose sort that the counterexample needs.
  std::size_t elements_needed(ModelFinder& finder) {
    std::size_t needed = 1;
    for (const Id element : terms_.leaves(terms_.make(Shape::And, shown_), Shape::Element)) {
      const SortId sort = terms_[element].sort;
      for (std::size_t index = needed; index < kMostElements && finder.has_elements(sort); ++index) {
        if (specification_.element(sort, index) == element) needed = index + 1;
      }
    }
    return needed;
  }

  Id formula_of(const Axiom& axiom) {
    const Id sides = terms_.same(terms_.intern(axiom.lhs, Shape::Variable), terms_.intern(axiom.rhs, Shape::Variable));
    return axiom.condition ? terms_.implies(terms_.intern(axiom.condition, Shape::Variable), sides) : sides;
  }

  // Whether the choices extend to a finite model in which all instances of `axioms` hold.
  bool can_be_met(const std::vector<const Axiom*>& axioms) {
    if (std::ranges::any_of(axioms, [&](const Axiom* axiom) { return is_algebraic_law(*axiom); })) return false;
    Normaliser normaliser(specification_, Normaliser::Mode::Concrete);
    for (const Replacement& choice : choices_) normaliser.assume(choice.from, {choice.to});
    ModelFinder finder(normaliser);
    try {
      for (std::size_t elements = elements_needed(finder); elements <= kMostElements; ++elements) {
        Ids parts(specification_.assumptions().begin(), specification_.assumptions().end());
        for (const Axiom* axiom : axioms) parts.push_back(all_instances(finder, terms_, formula_of(*axiom), elements));
        if (contains(parts, Id::None)) return false;
        const Id all = terms_.make(Shape::And, std::move(parts));
        // Every call gets a value, since an axiom rewrites its own instances to true as long as they have none.
        std::vector<Id> calls;
        terms_.collect(
            all, [&](Id part) { return terms_[part].shape == Shape::Application; }, calls);
        const auto holds = [&](const Model&) { return normaliser.evaluate(all) == Id::True; };
        if (finder.find(all, Ids(calls.begin(), calls.end()), {elements, kLargest, kWork}, holds) ==
            ModelFinder::End::Stopped) {
          return true;
        }
      }
    } catch (const GiveUp&) {
      return false;
    }
    return false;
  }

  Specification& specification_;
  TermPool& terms_;
  const Signature& signature_;
  Cone seen_;
  std::vector<SymbolId> interpreted_;
  Replacements choices_;
  Ids shown_;
};

}  // namespace

std::string doubtful_constraint(Specification& specification, const Counterexample& counterexample) {
  return Constraints(specification, counterexample).doubt();
}

}  // namespace doppio::symbolic
