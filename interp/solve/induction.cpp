#include "solve/induction.h"

#include <fmt/format.h>

#include <bitset>

#include "solve/inference.h"

namespace doppio::solve {
namespace {

constexpr std::string_view kInductionHypothesis = "the induction hypothesis";

}  // namespace

Id numbered_variable(TermPool& terms, SortId sort, std::string_view mark, std::size_t number) {
  const Sort* declared = terms.sorts().sort(sort);
  const unsigned char initial = declared->name.view()[0];
  const char letter = std::isalpha(initial) != 0 ? static_cast<char>(std::toupper(initial)) : 'X';
  return terms.leaf(Shape::Variable, Expr::variable(Name(fmt::format("{}{}{}", letter, mark, number + 1)), declared));
}

std::string title_of_case(const TermPool& terms, Id value) {
  return terms[value].leaf ? terms.sorts().display_name(terms[value].sort) : terms.head(value).op->name.str();
}

Induction::Induction(Prover& prover, std::span<const Premise> premises, unsigned nesting)
    : prover_(prover), values_(prover.values()), terms_(prover.terms()), nesting_(nesting) {
  for (const Premise& premise : premises) {
    if (!terms_[premise.formula].has_unknowns && premise.name != kInductionHypothesis) premises_.push_back(premise);
  }
}

// Whether samples cannot give it a value: it is arbitrary, or it observes something that is.
bool Induction::is_foreign(Id term) {
  const Node& node = terms_[term];
  if (node.shape != Shape::Application) return node.shape == Shape::Unknown;
  if (prover_.vocabulary().is_constructor(node.symbol) || terms_.builtin(term) != Builtin::None) return false;
  return prover_.definitions(node.symbol).empty() || std::ranges::any_of(node.args, [&](Id arg) {
           const SortId sort = terms_[arg].sort;
           return sort == prover_.policy().opaque || (!values_.is_closed(sort) && values_.is_recursive(sort));
         });
}

Id Induction::generalise(Id term, Id target, Replacements& names) {
  if (const Id name = replacement_for(names, term); name != Id::None) return name;
  if (term == target || is_foreign(term)) {
    names.push_back({term, numbered_variable(terms_, values_.sort_of(term), "'", names.size())});
    return names.back().to;
  }
  Ids args = terms_[term].args;
  for (Id& arg : args) arg = generalise(arg, target, names);
  return terms_.with_args(term, std::move(args));
}

// The calls that are arguments of other calls: a claim may go through only for any value in their place.
std::vector<Id> Induction::nested_calls(const std::vector<Id>& literals) {
  const auto is_call = [&](Id term) {
    return terms_[term].shape == Shape::Application && !prover_.vocabulary().is_constructor(terms_[term].symbol);
  };
  std::vector<Id> calls;
  for (const Id literal : literals) terms_.collect(literal, is_call, calls);
  std::vector<Id> inner;
  for (const Id call : calls) {
    for (const Id arg : terms_[call].args) {
      const SortId sort = terms_[arg].sort;
      if (is_call(arg) && !is_foreign(arg) && values_.is_recursive(sort) && values_.is_closed(sort))
        add_unique(inner, arg);
    }
  }
  return inner;
}

std::vector<Id> Induction::conjectures(const std::vector<Id>& all, Id variable) {
  std::vector<Id> literals;
  std::ranges::copy_if(all, std::back_inserter(literals), [&](Id literal) { return terms_.occurs(variable, literal); });
  literals.resize(std::min(literals.size(), limits::kLiteralsOfConjecture));
  const std::size_t about_variable = literals.size();
  const std::vector<Id> variables =
      terms_.leaves(terms_.make(Shape::And, Ids(literals.begin(), literals.end())), Shape::Variable);
  for (const Id literal : all) {
    const auto is_known = [&](Id other) { return contains(variables, other); };
    if (literals.size() < limits::kLiteralsOfConjecture &&
        std::ranges::all_of(terms_.leaves(literal, Shape::Variable), is_known))
      add_unique(literals, literal);
  }
  std::vector<std::bitset<limits::kSamples>> possible(literals.size());
  std::mt19937 random;
  Normaliser normaliser(prover_, Normaliser::Mode::Concrete);
  for (std::size_t sample = 0; sample < limits::kSamples; ++sample) {
    Replacements values;
    for (const Id name : variables) {
      values.push_back(
          {name, prover_.bench().samples.random_value(terms_[name].sort, random, random() % (sample % 3 + 2))});
      if (values.back().to == Id::None) return {};
    }
    for (std::size_t i = 0; i < literals.size(); ++i) {
      possible[i][sample] = normaliser.normalise(terms_.replace(literals[i], values)).term != Id::False;
    }
  }
  std::vector<unsigned> subsets;
  std::vector<Id> found;
  for (int width = 1; width <= limits::kWidestConjecture; ++width) {
    for (unsigned subset = 1; subset < 1U << literals.size() && found.size() < limits::kConjectures; ++subset) {
      if (std::popcount(subset) != width || (subset & ((1U << about_variable) - 1)) == 0) continue;
      const bool extends = std::ranges::any_of(subsets, [&](unsigned small) { return (subset & small) == small; });
      std::bitset<limits::kSamples> together = ~std::bitset<limits::kSamples>();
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
  if (!found.empty() && literals.size() <= limits::kWidestConjecture + 1) {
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
  return lemma ? std::optional(LemmaInstance{*lemma, terms_.replace(formula, back), back}) : std::nullopt;
}

// Puts `twin` for `target` where a definition looks into it. A claim about `N < N` may need one about `M < N`.
Id Induction::set_apart(Id term, Id target, Id twin) {
  const Node& node = terms_[term];
  Ids args = node.args;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const auto looks_into_it = [&](const Equation* equation) {
      return values_.is_built(terms_[equation->lhs].args[i]);
    };
    const bool is_inspected = args[i] == target && node.shape == Shape::Application && !terms_.is_assoc(node.symbol) &&
                              !terms_.is_comm(node.symbol) &&
                              std::ranges::any_of(prover_.definitions(node.symbol), looks_into_it);
    args[i] = is_inspected ? twin : set_apart(args[i], target, twin);
  }
  return terms_.with_args(term, std::move(args));
}

std::optional<LemmaInstance> Induction::refute(const std::vector<Id>& literals, Id target, Id meant) {
  Replacements names;
  std::vector<Id> general;
  for (const Id literal : literals) general.push_back(generalise(literal, target, names));
  const Id variable = replacement_for(names, target);
  if (variable == Id::None) return std::nullopt;
  // A sum may have a sign that the case needs, and that no literal states.
  std::vector<Id> sums;
  const auto is_sum = [&](Id part) {
    return terms_[part].shape == Shape::Application && contains(terms_[part].args, variable) &&
           terms_.builtin(part) == Builtin::None && values_.is_integer(terms_[part].sort) &&
           terms_.sorts().leq(terms_[terms_.integer(-1)].sort, terms_[part].sort);
  };
  for (const Id literal : general) terms_.collect(literal, is_sum, sums);
  for (const Id sum : sums) {
    const SymbolId less = terms_.signature().symbol_of(terms_.signature().builtin_operator(Builtin::Less));
    general.insert(general.begin(), terms_.apply(less, {sum, terms_.integer(0)}));
  }
  for (Replacement& name : names) name.from = terms_.replace(name.from, {{target, meant}});
  for (const Id conjecture : conjectures(general, variable)) {
    if (std::optional<LemmaInstance> instance = try_conjecture(conjecture, variable, names)) return instance;
  }
  return std::nullopt;
}

std::optional<LemmaInstance> Induction::refute(const std::vector<Id>& literals, const std::vector<Id>& targets) {
  std::vector<Id> all = targets;
  for (const Id call : nested_calls(literals)) add_unique(all, call);
  all.resize(std::min(all.size(), limits::kInductionTargets));
  for (const Id target : all) {
    if (prover_.fuel().is_spent()) return std::nullopt;
    if (std::optional<LemmaInstance> instance = refute(literals, target, target)) return instance;
  }
  for (const Id target : all) {
    const Id twin = terms_.leaf(Shape::Unknown, "apart#", values_.sort_of(target));
    std::vector<Id> apart;
    for (const Id literal : literals) apart.push_back(set_apart(literal, target, twin));
    if (prover_.fuel().is_spent() || std::ranges::none_of(apart, [&](Id literal) {
          return terms_.occurs(target, literal) && terms_.occurs(twin, literal);
        }))
      continue;
    if (std::optional<LemmaInstance> instance = refute(apart, twin, target)) return instance;
  }
  return std::nullopt;
}

std::optional<std::size_t> Induction::prove(Id formula, Id variable) {
  // A lemma is as good as the premises of its proof, which another question may lack.
  const auto is_at_hand = [&](const Premise& premise) { return contains(premises_, premise); };
  for (std::size_t index = 0; index < prover_.lemmas.size(); ++index) {
    if (prover_.lemmas[index].formula == formula && std::ranges::all_of(prover_.lemmas[index].premises, is_at_hand))
      return index;
  }
  const Id attempt = terms_.make(Shape::Iff, {formula, variable});
  if (const auto tried = prover_.failed_lemmas.find(attempt);
      tried != prover_.failed_lemmas.end() && tried->second >= nesting_)
    return std::nullopt;
  prover_.failed_lemmas[attempt] = nesting_;
  const SortId sort = terms_[variable].sort;
  const Id whole = terms_.leaf(Shape::Unknown, "whole#", sort);
  kernel::Induction scheme{formula, variable, {}, {{whole, {}}}, {}};
  Replacements fixed;
  for (const Id other : terms_.leaves(formula, Shape::Variable)) {
    scheme.unknowns.push_back(other == variable ? whole : prover_.names().fresh(terms_[other].sort));
    if (other != variable) fixed.push_back({other, scheme.unknowns.back()});
  }
  Ids cases = values_.cases(sort);
  for (Id& value : cases) value = prover_.names().on_unknowns(value, Id::None, 0, &scheme.expansions[0].parts);
  InductiveLemma shown{terms_.to_expr(formula), terms_.to_expr(variable), {}};
  std::vector<std::size_t> lemmas;
  std::vector<Premise> premises;
  for (const Id value : cases) {
    const auto at = [&](Id part) { return terms_.replace(formula, {{variable, part}}); };
    Problem problem{terms_.replace(at(value), fixed), {}, premises_};
    Ids smaller;
    kernel::Kernel& kernel = prover_.bench().kernel;
    Judgement moved = kernel.trivial(Id::True);
    for (const Id part : terms_[value].args) {
      // An element of a collection is no smaller than the collection, if the rest is empty.
      const bool fits = terms_.is_assoc(terms_[value].symbol) ? terms_[part].sort == sort
                                                              : terms_.sorts().leq(terms_[part].sort, sort);
      if (terms_[part].shape != Shape::Unknown || !fits ||
          prover_.reading().recursions().sizes().compare(part, value) != Size::Smaller)
        continue;
      smaller.push_back(part);
      Replacements kept = fixed;
      for (Replacement& other : kept) {
        if (other.from == others_) other.to = terms_.replace(value, {{part, other.to}});
      }
      problem.premises.push_back({std::string(kInductionHypothesis), terms_.replace(at(part), kept)});
      if (!others_) problem.premises.push_back({std::string(kInductionHypothesis), at(part)});
      if (others_ > Id::None) moved = Inference(prover_.reading(), kernel).specialise(kernel.trivial(at(part)), kept);
    }
    const Id goal = problem.goal;
    CaseSearch search(prover_, std::move(problem), {limits::kCasesForInductionStep, nesting_});
    std::optional<Closure> closure = search.run();
    if (!closure) return std::nullopt;
    scheme.cases.push_back({smaller, kernel.cut(moved, search.certify(*closure))});
    for (const std::size_t used : closure->lemmas) {
      add_unique(lemmas, used);
      for (const Premise& premise : prover_.lemmas[used].premises) add_unique(premises, premise);
    }
    for (const Premise& premise : premises_) {
      if (contains(closure->premises, premise.name)) add_unique(premises, premise);
    }
    shown.steps.push_back({title_of_case(terms_, value), terms_.to_expr(goal), std::move(closure->tree)});
  }
  prover_.failed_lemmas.erase(attempt);
  prover_.lemmas.push_back(
      {formula, prover_.bench().kernel.induct(scheme), std::move(shown), std::move(lemmas), std::move(premises)});
  return prover_.lemmas.size() - 1;
}

Id whole_claim(TermPool& terms, const Problem& problem) {
  const Id assumed = terms.make(Shape::And, Ids(problem.assumptions.begin(), problem.assumptions.end()));
  const Id claim = problem.assumptions.empty() ? problem.goal : terms.implies(assumed, problem.goal);
  return terms.reshape(claim, Shape::Unknown, Shape::Variable);
}

Closure prove_from_whole_claim(Prover& prover, const Problem& problem, std::size_t lemma,
                               std::optional<kernel::Judgement>& proof) {
  TermPool& terms = prover.terms();
  const Id assumed = terms.make(Shape::And, Ids(problem.assumptions.begin(), problem.assumptions.end()));
  const Id general = prover.lemmas[lemma].formula;
  Replacements back;
  for (const Id variable : terms.leaves(general, Shape::Variable))
    back.push_back({variable, terms.leaf(Shape::Unknown, terms[variable].leaf)});
  const Id claim = terms.replace(general, back);
  // The instance is the claim itself, so under the assumptions it folds to the goal.
  ProofLog log(true);
  StepId goal = log.instance(log.assume(general), back);
  if (!problem.assumptions.empty()) {
    std::vector<StepId> each;
    for (const Id assumption : problem.assumptions) each.push_back(log.assume(assumption));
    const StepId all = each.size() == 1 ? each[0] : log.add(kernel::Rule::Congruence, each, std::array{assumed});
    const StepId denied = log.assume(terms.negate(problem.goal));
    const StepId is_false = log.add(
        kernel::Rule::Congruence,
        std::array{log.restate(terms.negate(assumed), Id::False, all), log.restate(problem.goal, Id::False, denied)},
        std::array{claim});
    goal = log.transport(claim, Id::False, goal, is_false);
  } else {
    goal = log.chain(log.restate(Id::False, claim, log.assume(terms.negate(claim))), goal);
  }
  kernel::Kernel& kernel = prover.bench().kernel;
  proof =
      prover.cut_known(kernel.cut(prover.lemmas[lemma].judgement, kernel.check(log.certificate, goal, problem.goal)));
  Closure closure{.lemmas = {lemma}};
  closure.tree.premises.push_back(terms.to_expr(claim));
  for (const Id assumption : problem.assumptions) closure.tree.premises.push_back(terms.to_expr(assumption));
  return closure;
}

std::optional<Closure> prove_whole_by_induction(Prover& prover, const Problem& problem,
                                                std::optional<kernel::Judgement>& proof) {
  TermPool& terms = prover.terms();
  const Id general = whole_claim(terms, problem);
  for (const Id variable : terms.leaves(general, Shape::Variable)) {
    const SortId sort = terms[variable].sort;
    if (!prover.values().is_recursive(sort) || !prover.values().is_closed(sort)) continue;
    if (const std::optional<std::size_t> lemma =
            Induction(prover, problem.premises, limits::kInductionNesting - 1).prove(general, variable))
      return prove_from_whole_claim(prover, problem, *lemma, proof);
  }
  return std::nullopt;
}

}  // namespace doppio::solve
