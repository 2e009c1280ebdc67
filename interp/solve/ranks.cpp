#include "solve/ranks.h"

#include "solve/model_finder.h"

namespace doppio::solve {
namespace {

// The parameters that have a size, and the distances between the two sides of the comparisons that guard a call.
Ids rank_candidates(Prover& prover, const Recursion& recursion, SymbolId symbol, bool numeric) {
  TermPool& terms = prover.terms();
  const Signature& signature = terms.signature();
  const Recursions& recursions = prover.reading().recursions();
  Ids found;
  for (std::size_t i = 0; i < signature.symbol(symbol).arity(); ++i) {
    const SortId sort = terms[recursions.parameter(symbol, i)].sort;
    if (numeric ? prover.values().is_integer(sort)
                : prover.values().is_closed(sort) && prover.values().is_recursive(sort))
      found.push_back(recursions.parameter(symbol, i));
  }
  const auto apply = [&](Builtin builtin, Id a, Id b) {
    return terms.apply(signature.symbol_of(signature.builtin_operator(builtin)), {a, b});
  };
  const Builtin difference = signature.builtin_operator(Builtin::Subtract) ? Builtin::Subtract : Builtin::Distance;
  for (const RecursiveCall& call : recursion.calls) {
    if (!numeric || !terms.has_head(call.equation->lhs, symbol) || !signature.builtin_operator(difference)) continue;
    Replacements parameters;
    const Ids& args = terms[call.equation->lhs].args;
    for (std::size_t i = 0; i < std::min(args.size(), signature.symbol(symbol).arity()); ++i)
      parameters.push_back({args[i], recursions.parameter(symbol, i)});
    std::vector<Id> comparisons;
    for (const Id guard : call.guards)
      terms.collect(
          guard, [&](Id part) { return is_comparison(terms.builtin(part)); }, comparisons);
    for (const Id comparison : comparisons) {
      for (std::size_t side = 0; side < 2; ++side) {
        const auto on_parameters = [&](std::size_t i) { return terms.replace(terms[comparison].args[i], parameters); };
        add_unique(found, apply(difference, apply(Builtin::Add, on_parameters(side), terms.integer(1)),
                                on_parameters(1 - side)));
      }
    }
  }
  return found;
}

std::optional<kernel::Judgements> prove_all(Prover& prover, const std::vector<Sequent>& obligations) {
  kernel::Judgements proofs;
  for (const Sequent& obligation : obligations) {
    std::optional<kernel::Judgement> proof = prover.prove(obligation, {limits::kCasesForInductionStep, false, false});
    if (!proof) return std::nullopt;
    proofs.push_back(std::move(*proof));
  }
  return proofs;
}

// Nothing unless no call raises the rank and some call lowers it.
std::optional<kernel::RankProof> try_ranking(Prover& prover, const std::vector<RecursiveCall>& calls,
                                             const Ranking& ranking) {
  const Recursions& recursions = prover.reading().recursions();
  kernel::RankProof round{ranking, {}};
  for (const RecursiveCall& call : calls) {
    std::optional<kernel::Judgements> proofs = prove_all(prover, recursions.descent(call, ranking, true));
    const bool lowers = proofs.has_value();
    if (!lowers) proofs = prove_all(prover, recursions.descent(call, ranking, false));
    if (!proofs) return std::nullopt;
    round.calls.push_back({lowers, std::move(*proofs)});
  }
  return std::ranges::any_of(round.calls, &kernel::RankProof::Call::lowers) ? std::optional(std::move(round))
                                                                            : std::nullopt;
}

}  // namespace

std::optional<std::vector<kernel::RankProof>> find_ranks(Prover& prover, const Recursion& recursion) {
  const Recursions& recursions = prover.reading().recursions();
  // The operators of a mutual recursion take their candidates in step.
  std::vector<Ranking> rankings;
  for (const bool numeric : {true, false}) {
    std::vector<Ids> candidates;
    for (const SymbolId symbol : recursion.symbols)
      candidates.push_back(rank_candidates(prover, recursion, symbol, numeric));
    if (std::ranges::any_of(candidates, &Ids::empty)) continue;
    for (std::size_t choice = 0; choice < std::ranges::max(candidates, {}, &Ids::size).size(); ++choice) {
      Ranking ranking;
      for (std::size_t i = 0; i < candidates.size(); ++i)
        ranking.emplace_back(recursion.symbols[i], candidates[i][std::min(choice, candidates[i].size() - 1)]);
      if (recursions.is_ranking(recursion, ranking)) rankings.push_back(std::move(ranking));
    }
  }
  std::vector<RecursiveCall> calls = recursion.calls;
  std::vector<kernel::RankProof> rounds;
  for (std::size_t next = 0; next < rankings.size(); ++next) {
    std::optional<kernel::RankProof> round = try_ranking(prover, calls, rankings[next]);
    if (!round) continue;
    std::size_t index = 0;
    std::erase_if(calls, [&](const RecursiveCall&) { return round->calls[index++].lowers; });
    rounds.push_back(std::move(*round));
    if (prover.reading().conditions().passes_size_change(calls)) return rounds;
    next = static_cast<std::size_t>(-1);  // A rank that some call raised may do now.
  }
  return std::nullopt;
}

std::optional<ConditionWitness> find_endless_call(Prover& prover, const Recursion& recursion) {
  constexpr std::size_t kTrials = 8;
  TermPool& terms = prover.terms();
  const auto on_unknowns = [&](Id term) { return terms.reshape(term, Shape::Variable, Shape::Unknown); };
  for (const RecursiveCall& call : recursion.calls) {
    const Id guard = on_unknowns(terms.all(call.guards));
    const Id lhs = on_unknowns(call.equation->lhs);
    // The same equation takes the call again, and so on for ever.
    if (guard == Id::True && call.call != call.equation->lhs &&
        prover.reading().overlaps().of(*call.equation).empty() &&
        Matcher(prover.values(), Matcher::Reach::Written)
            .match_call(call.equation->lhs, on_unknowns(call.call), [] { return true; }) &&
        std::ranges::all_of(terms[call.equation->lhs].args,
                            [&](Id arg) { return terms[arg].shape == Shape::Variable; })) {
      return ConditionWitness{terms.to_expr(lhs), terms.to_expr(on_unknowns(call.call))};
    }
    Normaliser concrete(prover, Normaliser::Mode::Concrete);
    std::vector<Id> trials;
    const std::vector<Id> unknowns = terms.leaves(lhs, Shape::Unknown);
    ModelFinder finder(concrete);
    for (const Replacements& values : assignments(finder, terms, unknowns, 1, kTrials))
      trials.push_back(terms.replace(lhs, values));
    for (const Id trial : trials) {
      try {
        concrete.normalise(trial);
      } catch (const GiveUp& stop) {
        if (stop.limit == Limit::Circle) return ConditionWitness{terms.to_expr(trial)};
        break;
      }
    }
  }
  return std::nullopt;
}

}  // namespace doppio::solve
