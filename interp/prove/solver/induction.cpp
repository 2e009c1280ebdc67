#include "prove/solver/induction.h"

#include <fmt/core.h>

#include <bitset>

namespace doppio::symbolic {
namespace {

constexpr std::size_t kSamples = 256;
constexpr std::size_t kMostLiterals = 14;
constexpr int kWidestConjecture = 5;
constexpr std::size_t kMostConjectures = 4;
constexpr std::size_t kCasesForEachStep = 300;
constexpr std::string_view kInductionHypothesis = "the induction hypothesis";

Id numbered_variable(TermPool& terms, SortId sort, std::string_view mark, std::size_t number) {
  const Sort* declared = terms.sorts().sort(sort);
  const unsigned char initial = declared->name.view()[0];
  const char letter = std::isalpha(initial) != 0 ? static_cast<char>(std::toupper(initial)) : 'X';
  return terms.leaf(Shape::Variable, Expr::variable(Name(fmt::format("{}{}{}", letter, mark, number + 1)), declared));
}

}  // namespace

Induction::Induction(Specification& specification, std::span<const Premise> premises, unsigned nesting)
    : specification_(specification), terms_(specification.terms()), nesting_(nesting) {
  for (const Premise& premise : premises) {
    if (!terms_[premise.formula].has_unknowns && premise.name != kInductionHypothesis) premises_.push_back(premise);
  }
}

// Whether samples cannot give it a value: it is arbitrary, or it observes something that is.
bool Induction::is_foreign(Id term) {
  const Node& node = terms_[term];
  if (node.shape != Shape::Application) return node.shape == Shape::Unknown;
  if (specification_.is_constructor(node.symbol) || terms_.builtin(term) != Builtin::None) return false;
  return std::ranges::all_of(specification_.equations(node.symbol), &Equation::is_assumption) ||
         std::ranges::any_of(node.args, [&](Id arg) {
           const SortId sort = terms_[arg].sort;
           return sort == specification_.opaque ||
                  (!specification_.is_closed(sort) && specification_.is_recursive(sort));
         });
}

Id Induction::generalise(Id term, Id target, Replacements& names) {
  if (const Id name = replacement_for(names, term); name != Id::None) return name;
  if (term == target || is_foreign(term)) {
    names.push_back({term, numbered_variable(terms_, terms_[term].sort, "'", names.size())});
    return names.back().to;
  }
  Ids args = terms_[term].args;
  for (Id& arg : args) arg = generalise(arg, target, names);
  return terms_.with_args(term, std::move(args));
}

// The calls that are arguments of other calls: a claim may go through only for any value in their place.
std::vector<Id> Induction::nested_calls(const std::vector<Id>& literals) {
  const auto is_call = [&](Id term) {
    return terms_[term].shape == Shape::Application && !specification_.is_constructor(terms_[term].symbol);
  };
  std::vector<Id> calls;
  for (const Id literal : literals) terms_.collect(literal, is_call, calls);
  std::vector<Id> inner;
  for (const Id call : calls) {
    for (const Id arg : terms_[call].args) {
      const SortId sort = terms_[arg].sort;
      if (is_call(arg) && !is_foreign(arg) && specification_.is_recursive(sort) && specification_.is_generated(sort))
        add_unique(inner, arg);
    }
  }
  return inner;
}

std::vector<Id> Induction::conjectures(const std::vector<Id>& all, Id variable) {
  std::vector<Id> literals;
  std::ranges::copy_if(all, std::back_inserter(literals), [&](Id literal) { return terms_.occurs(variable, literal); });
  literals.resize(std::min(literals.size(), kMostLiterals));
  const std::size_t about_variable = literals.size();
  const std::vector<Id> variables =
      terms_.leaves(terms_.make(Shape::And, Ids(literals.begin(), literals.end())), Shape::Variable);
  for (const Id literal : all) {
    const auto is_known = [&](Id other) { return contains(variables, other); };
    if (literals.size() < kMostLiterals && std::ranges::all_of(terms_.leaves(literal, Shape::Variable), is_known))
      add_unique(literals, literal);
  }
  std::vector<std::bitset<kSamples>> possible(literals.size());
  std::mt19937 random;
  Normaliser normaliser(specification_, Normaliser::Mode::Concrete);
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    Replacements values;
    for (const Id name : variables) {
      values.push_back({name, specification_.random_value(terms_[name].sort, random, random() % (sample % 3 + 2))});
      if (values.back().to == Id::None) return {};
    }
    for (std::size_t i = 0; i < literals.size(); ++i) {
      possible[i][sample] = normaliser.normalise(terms_.replace(literals[i], values)).term != Id::False;
    }
  }
  std::vector<unsigned> subsets;
  std::vector<Id> found;
  for (int width = 1; width <= kWidestConjecture; ++width) {
    for (unsigned subset = 1; subset < 1U << literals.size() && found.size() < kMostConjectures; ++subset) {
      if (std::popcount(subset) != width || (subset & ((1U << about_variable) - 1)) == 0) continue;
      const bool extends = std::ranges::any_of(subsets, [&](unsigned small) { return (subset & small) == small; });
      std::bitset<kSamples> together = ~std::bitset<kSamples>();
      Ids denials;
      for (std::size_t i = 0; i < literals.size(); ++i) {
        if ((subset >> i & 1U) == 0) continue;
        together &= possible[i];
        denials.push_back(terms_.negate(literals[i]));
      }
      if (extends || together.any()) continue;
      subsets.push_back(subset);
      found.push_back(terms_.make(Shape::Or, std::move(denials)));
    }
  }
  // A few literals may be true together, but too rarely for the samples.
  if (!found.empty() && literals.size() <= kWidestConjecture + 1) {
    Ids denials;
    for (const Id literal : literals) denials.push_back(terms_.negate(literal));
    add_unique(found, terms_.make(Shape::Or, std::move(denials)));
  }
  return found;
}

std::optional<LemmaInstance> Induction::try_conjecture(Id conjecture, Id variable, const Replacements& names) {
  Replacements renaming;
  Replacements back;
  for (const Id name : terms_.leaves(conjecture, Shape::Variable)) {
    renaming.push_back({name, numbered_variable(terms_, terms_[name].sort, "", renaming.size())});
    back.push_back({renaming.back().to, std::ranges::find(names, name, &Replacement::to)->from});
  }
  const Id formula = terms_.replace(conjecture, renaming);
  const std::optional<std::size_t> lemma = prove(formula, replacement_for(renaming, variable));
  return lemma ? std::optional(LemmaInstance{*lemma, terms_.replace(formula, back)}) : std::nullopt;
}

std::optional<LemmaInstance> Induction::refute(const std::vector<Id>& literals, const std::vector<Id>& targets) {
  constexpr std::size_t kMostTargets = 3;
  std::vector<Id> all = targets;
  for (const Id call : nested_calls(literals)) add_unique(all, call);
  all.resize(std::min(all.size(), kMostTargets));
  for (const Id target : all) {
    if (specification_.work > specification_.work_limit) break;
    Replacements names;
    std::vector<Id> general;
    for (const Id literal : literals) general.push_back(generalise(literal, target, names));
    const Id variable = replacement_for(names, target);
    if (variable == Id::None) continue;
    for (const Id conjecture : conjectures(general, variable)) {
      if (std::optional<LemmaInstance> instance = try_conjecture(conjecture, variable, names)) return instance;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> Induction::prove(Id formula, Id variable) {
  LemmaStore& store = specification_.lemmas();
  // A lemma is as good as the premises of its proof, which another question may lack.
  const auto is_at_hand = [&](const Premise& premise) { return contains(premises_, premise); };
  for (std::size_t index = 0; index < store.proved.size(); ++index) {
    if (store.proved[index].formula == formula && std::ranges::all_of(store.proved[index].premises, is_at_hand))
      return index;
  }
  const Id attempt = terms_.make(Shape::Iff, {formula, variable});
  if (const auto tried = store.failed.find(attempt); tried != store.failed.end() && tried->second >= nesting_)
    return std::nullopt;
  store.failed[attempt] = nesting_;
  const SortId sort = terms_[variable].sort;
  Replacements fixed;
  for (const Id other : terms_.leaves(formula, Shape::Variable)) {
    if (other != variable) fixed.push_back({other, specification_.fresh(Shape::Unknown, terms_[other].sort)});
  }
  LemmaStore::Lemma lemma{formula, {terms_.to_expr(formula), terms_.to_expr(variable), {}}, {}, {}};
  for (const Id value : specification_.alternatives(sort, 0)) {
    const auto at = [&](Id part) { return terms_.replace(formula, {{variable, part}}); };
    Problem problem{terms_.replace(at(value), fixed), {}, premises_};
    for (const Id part : terms_[value].args) {
      // An element of a collection is no smaller than the collection, if the rest is empty.
      const Symbol& head = terms_.head(value);
      const bool is_smaller =
          head.attributes.assoc ? terms_[part].sort == sort : terms_.sorts().leq(terms_[part].sort, sort);
      if (terms_[part].shape != Shape::Unknown || !is_smaller) continue;
      problem.premises.push_back({std::string(kInductionHypothesis), terms_.replace(at(part), fixed)});
      problem.premises.push_back({std::string(kInductionHypothesis), at(part)});
    }
    const Id goal = problem.goal;
    std::optional<Closure> closure =
        CaseSearch(specification_, std::move(problem), {kCasesForEachStep, nesting_}).run();
    if (!closure) return std::nullopt;
    for (const std::size_t used : closure->lemmas) {
      add_unique(lemma.lemmas, used);
      for (const Premise& premise : store.proved[used].premises) add_unique(lemma.premises, premise);
    }
    for (const Premise& premise : premises_) {
      if (contains(closure->premises, premise.name)) add_unique(lemma.premises, premise);
    }
    const std::string title =
        terms_[value].leaf ? terms_.sorts().display_name(terms_[value].sort) : terms_.head(value).op->name.str();
    lemma.proof.steps.push_back({title, terms_.to_expr(goal), std::move(closure->tree)});
  }
  store.failed.erase(attempt);
  store.proved.push_back(std::move(lemma));
  return store.proved.size() - 1;
}

}  // namespace doppio::symbolic
