#include "prove/invariant/inference.h"

#include <fmt/core.h>

#include <map>

#include "prove/invariant/candidates.h"

namespace doppio::solve {
namespace {

constexpr std::uint64_t kWorkOfSampling = 600'000;
constexpr std::uint64_t kWorkOfInference = 120'000'000;
constexpr std::size_t kMostCandidates = 250;
constexpr std::size_t kCasesForEachStep = 1500;

// Whether `claim` holds of any state of which `others` hold.
bool follows(Obligations& obligations, const Claim& claim, std::span<const Claim> others) {
  constexpr std::size_t kCases = 60;
  Prover& prover = obligations.prover();
  TermPool& terms = prover.terms();
  prover.names().restart({});
  Replacements unknowns;
  for (const Id term : {claim.state, claim.body}) {
    for (const Id variable : terms.leaves(term, Shape::Variable)) {
      unknowns.push_back({variable, prover.names().fresh(terms[variable].sort)});
    }
  }
  Problem problem{terms.replace(claim.body, unknowns)};
  for (const Claim& other : others)
    problem.premises.push_back({other.name, obligations.at(other, terms.replace(claim.state, unknowns))});
  return CaseSearch(prover, std::move(problem), {kCases, 0}).run().has_value();
}

class Houdini {
 public:
  explicit Houdini(Obligations& obligations)
      : obligations_(obligations), work_limit_(obligations.prover().fuel().spent + kWorkOfInference) {}

  [[nodiscard]] bool is_out_of_fuel() const { return obligations_.prover().fuel().spent > work_limit_; }

  // A candidate that follows from earlier ones is set aside, and comes back if one of those is dropped.
  std::optional<std::vector<Claim>> run(const std::vector<Claim>& offered) {
    for (bool dropped_some = true; dropped_some && !is_out_of_fuel();) {
      std::vector<Claim> kept;
      for (const Claim& claim : offered) {
        if (kept.size() < kMostCandidates && !is_out_of_fuel() && !contains(dropped_, claim.name) &&
            !follows(obligations_, claim, kept))
          kept.push_back(claim);
      }
      const std::size_t before = dropped_.size();
      if (std::optional<std::vector<Claim>> needed = close(kept)) return needed;
      dropped_some = dropped_.size() > before;
    }
    dropped_.clear();  // More candidates may make them inductive.
    return std::nullopt;
  }

  std::vector<Claim> fewest(std::vector<Claim> lemmas) {
    for (std::size_t next = lemmas.size(); next-- > 0 && !is_out_of_fuel();) {
      std::vector<Claim> others = lemmas;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(next));
      if (std::optional<std::vector<Claim>> needed = close(others)) lemmas = std::move(*needed);
      next = std::min(next, lemmas.size());
    }
    return lemmas;
  }

 private:
  // The candidates that the goals rest on, directly or not, if each of them can be proved.
  std::optional<std::vector<Claim>> close(const std::vector<Claim>& candidates) {
    std::vector<Claim> alive = obligations_.goals();
    const std::size_t goals = alive.size();
    alive.insert(alive.end(), candidates.begin(), candidates.end());
    std::vector<std::string> needed;
    for (std::size_t next = 0; next < std::max<std::size_t>(needed.size(), 1);) {
      for (std::size_t goal = needed.size(); goal < goals; ++goal) needed.push_back(alive[goal].name);
      const auto claim = std::ranges::find(alive, needed[next], &Claim::name);
      if (claim == alive.end() || preserve(*claim, alive, needed)) {
        ++next;
        continue;
      }
      if (next < goals || is_out_of_fuel()) return std::nullopt;
      dropped_.push_back(claim->name);
      alive.erase(claim);
      needed.clear();
      next = 0;
    }
    alive.erase(alive.begin(), alive.begin() + static_cast<std::ptrdiff_t>(goals));
    std::erase_if(alive, [&](const Claim& claim) { return !contains(needed, claim.name); });
    return alive;
  }

  bool preserve(const Claim& claim, const std::vector<Claim>& alive, std::vector<std::string>& needed) {
    const auto is_alive = [&](const std::string& name) {
      return !name.starts_with("candidate ") || std::ranges::find(alive, name, &Claim::name) != alive.end();
    };
    for (std::size_t index = 0; index < obligations_.count(); ++index) {
      auto known = support_.find({claim.name, index});
      if (known == support_.end() || !std::ranges::all_of(known->second, is_alive)) {
        std::optional<std::vector<std::string>> used = prove(index, claim, alive, needed);
        if (!used) return false;
        known = support_.insert_or_assign({claim.name, index}, std::move(*used)).first;
      }
      for (const std::string& name : known->second) add_unique(needed, name);
    }
    return true;
  }

  // With those that are needed anyway, if they suffice.
  std::optional<std::vector<std::string>> prove(std::size_t index, const Claim& claim, const std::vector<Claim>& alive,
                                                const std::vector<std::string>& needed) {
    std::vector<Claim> few = alive;
    std::erase_if(few, [&](const Claim& other) { return !contains(needed, other.name); });
    for (const bool with_all : {false, true}) {
      const Problem problem = obligations_.make(index, claim, with_all ? alive : few).problem;
      const Effort effort{kCasesForEachStep, with_all && !obligations_.has_actions(), false};
      Attempt attempt = obligations_.prover().prove(problem, effort);
      if (attempt.proof) return std::move(attempt.answer.used);
    }
    return std::nullopt;
  }

  Obligations& obligations_;
  std::uint64_t work_limit_;
  std::vector<std::string> dropped_;
  std::map<std::pair<std::string, std::size_t>, std::vector<std::string>> support_;
};

}  // namespace

std::vector<Claim> infer_lemmas(Obligations& obligations) {
  struct Tier {
    bool compound;
    std::size_t width;
  };
  constexpr std::array kTiers{Tier{false, 1}, Tier{false, 2}, Tier{true, 1}, Tier{false, 3},
                              Tier{false, 4}, Tier{true, 2},  Tier{true, 3}};
  std::array<std::optional<Candidates>, 2> sources;
  Houdini houdini(obligations);
  std::vector<Claim> offered;
  for (const Tier tier : kTiers) {
    std::optional<Candidates>& source = sources[tier.compound ? 1 : 0];
    if (!source) source.emplace(obligations, tier.compound, kWorkOfSampling);
    const std::size_t before = offered.size();
    for (const Claim& claim : source->clauses(tier.width)) {
      if (std::ranges::find(offered, claim.body, &Claim::body) == offered.end()) offered.push_back(claim);
    }
    if (offered.size() == before) continue;
    if (std::optional<std::vector<Claim>> lemmas = houdini.run(offered)) return houdini.fewest(std::move(*lemmas));
    if (houdini.is_out_of_fuel()) break;
  }
  return {};
}

std::vector<Claim> suggest_lemmas(Obligations& obligations, const Counterexample& step) {
  constexpr std::size_t kMostSuggestions = 3;
  constexpr std::size_t kWidest = 3;
  constexpr std::size_t kElements = 4;
  constexpr std::size_t kMostAssignments = 256;
  constexpr std::uint64_t kWork = 100'000;
  Prover& prover = obligations.prover();
  TermPool& terms = prover.terms();
  Candidates candidates(obligations, !obligations.has_actions(), kWork);
  Normaliser normaliser(prover, Normaliser::Mode::Concrete);
  ModelFinder finder(normaliser);
  const Id state = terms.intern(step.states[0].state, Shape::Element);
  const Replacements named{{terms.leaf(Shape::Element, terms[obligations.state_variable()].leaf), state}};
  for (const Case* values : {&step.values, &step.states[0].observations}) {
    for (const Assumption& value : *values) {
      normaliser.assume(terms.replace(terms.intern(value.left, Shape::Element), named),
                        {terms.intern(value.right, Shape::Element)});
    }
  }
  std::vector<Claim> found;
  for (std::size_t width = 1; width <= kWidest && found.empty(); ++width) {
    for (const Claim& claim : candidates.clauses(width)) {
      const Id formula = obligations.at(claim, state);
      if (found.size() == kMostSuggestions || formula == Id::None) break;
      const auto is_false = [&](const Replacements& values) {
        return normaliser.evaluate(terms.replace(formula, values)) == Id::False;
      };
      const std::vector<Id> indices = terms.leaves(formula, Shape::Variable);
      if (std::ranges::any_of(assignments(finder, terms, indices, kElements, kMostAssignments), is_false) &&
          !follows(obligations, claim, found))
        found.push_back(claim);
    }
  }
  return found;
}

std::vector<Axiom> define_lemmas(TermPool& terms, std::span<const Claim> lemmas, Module& scratch) {
  std::vector<Axiom> definitions;
  std::size_t number = 0;
  for (const Claim& lemma : lemmas) {
    Replacements renaming;
    if (terms[lemma.state].leaf) {
      renaming.push_back(
          {lemma.state, terms.leaf(Shape::Variable, Expr::variable(Name("S"), terms[lemma.state].leaf.sort()))});
    }
    Ids args{lemma.state};
    for (const Id variable : terms.leaves(lemma.body, Shape::Variable)) {
      if (!terms.occurs(variable, lemma.state)) args.push_back(variable);
    }
    Operator op;
    Exprs written;
    for (const Id arg : args) {
      op.arguments.push_back(terms.sorts().sort(terms[arg].sort));
      written.push_back(terms.to_expr(terms.replace(arg, renaming)));
    }
    op.result = terms.sorts().sort(terms.sorts().with_role(SortRole::Bool));
    op.module = scratch.name;
    do {
      op.set_form({Name(fmt::format("lemma{}", ++number))});
    } while (!scratch.signature().named(op.name).empty());
    Axiom& definition = definitions.emplace_back();
    definition.rhs = terms.to_expr(terms.replace(lemma.body, renaming));
    definition.lhs = Expr::application(scratch.add_operator(std::move(op)), std::move(written));
  }
  scratch.add_axioms(definitions);
  return definitions;
}

}  // namespace doppio::solve
