#include "prove/behaviour/cobasis.h"

#include <bit>
#include <numeric>

#include "module/theory.h"
#include "prove/behaviour/observation.h"

namespace doppio {
namespace {

constexpr std::size_t kMostMethodsSearched = 10;
constexpr std::uint64_t kRewritesForContext = 10'000;

class CobasisSearch {
 public:
  CobasisSearch(Engine& engine, const Module& module, Premises& premises)
      : engine_(engine), module_(module), premises_(premises) {
    for (const Operator* op : signature_.operators()) {
      if (!hidden_position(*op)) continue;
      if (op->result->hidden) builders_.push_back(op);
      if (is_observation(*op)) (op->result->hidden ? methods_ : attributes_).push_back(op);
    }
  }

  Cobasis run() {
    Cobasis found;
    const Operators& observations = found.observations = smallest_cobasis(found.why_sufficient);
    const auto is_causal = [&](const Expr& value, const Operators& assumed) {
      return !any_subterm(value, [&](const Expr& part) {
        if (!uses_state(part) || is_among(part, assumed)) return false;
        return !is_among(part, observations) || !part.arg(*hidden_position(*part.op())).is_variable();
      });
    };
    found.causal = largest_group(observations, observations, found.why_causal, is_causal);
    return found;
  }

 private:
  Operators smallest_cobasis(Equalities& grounds) {
    std::vector<unsigned> subsets(methods_.size() <= kMostMethodsSearched ? 1U << methods_.size() : 0);
    std::iota(subsets.begin(), subsets.end(), 0U);
    std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });
    for (const unsigned subset : subsets) {
      Operators candidate = attributes_;
      for (std::size_t i = 0; i < methods_.size(); ++i) {
        if ((subset >> i & 1) != 0) candidate.push_back(methods_[i]);
      }
      if (suffices(candidate, grounds)) return candidate;
      grounds.clear();
    }
    Operators all = attributes_;
    all.insert(all.end(), methods_.begin(), methods_.end());
    return all;
  }

  // Every other method must respect the equivalence that `cobasis` makes. An operator does if each observation of
  // its result uses states only through operators that are known to, below at most one of its own group at the root.
  bool suffices(const Operators& cobasis, Equalities& grounds) {
    Operators known = cobasis;
    const auto is_safe = [&](const Expr& term) {
      return !any_subterm(term, [&](const Expr& part) { return uses_state(part) && !is_among(part, known); });
    };
    while (!std::ranges::all_of(methods_, [&](const Operator* op) { return contains(known, op); })) {
      const Operators group = largest_group(cobasis, known, grounds, [&](const Expr& value, const Operators& assumed) {
        return is_safe(value) || (is_among(value, assumed) && std::ranges::all_of(value.args(), is_safe));
      });
      if (group.empty()) return false;
      known.insert(known.end(), group.begin(), group.end());
    }
    return true;
  }

  // The most builders, apart from `excluded`, such that every observation of each has a value that fits the group.
  Operators largest_group(const Operators& cobasis, const Operators& excluded, Equalities& grounds,
                          FunctionRef<bool(const Expr&, const Operators&)> fits) {
    const SortOrder& sorts = signature_.sorts();
    Operators group;
    std::ranges::copy_if(builders_, std::back_inserter(group), [&](const auto* op) { return !contains(excluded, op); });
    Equalities used;
    for (Operators assumed; assumed != group;) {
      assumed = group;
      used.clear();
      std::erase_if(group, [&](const Operator* op) {
        return std::ranges::any_of(cobasis, [&](const Operator* observation) {
          const Sort* state = observation->arguments[*hidden_position(*observation)];
          if (!sorts.same_kind(sorts.id(state), sorts.id(op->result))) return false;
          const Equality& value = used.emplace_back(observed(*observation, *op));
          return !value.right || !fits(value.right, assumed) || !premises_.holds(value);
        });
      });
    }
    if (!group.empty()) grounds.insert(grounds.end(), used.begin(), used.end());
    return group;
  }

  [[nodiscard]] bool uses_state(const Expr& term) const {
    return !has_builtin_head(term, Builtin::If) && std::ranges::any_of(term.args(), [&](const Expr& arg) {
      return signature_.sorts().is_hidden(signature_.sort_of(arg));
    });
  }

  [[nodiscard]] bool is_among(const Expr& term, const Operators& operators) const {
    return has_head_among(signature_, term, operators);
  }

  Equality observed(const Operator& observation, const Operator& op) {
    const auto [entry, is_new] = values_.try_emplace({&observation, &op});
    if (is_new) {
      const Expr state = Expr::application(&op, names_.variables_for(op));
      const Expr term = observe(observation, names_.variables_for(observation), state);
      entry->second = {term, simplified(term)};
    }
    return entry->second;
  }

  // The normal form; if that rests on a doubt, what one unconditional equation gives. Null if there is neither.
  Expr simplified(const Expr& term) {
    try {
      const Reduction reduction =
          engine_.reduce(module_, term, {.behavioural = true, .rewrite_limit = kRewritesForContext});
      if (reduction.doubts.empty()) return reduction.result;
    } catch (const Stopped& stopped) {
      if (stopped.reason() != StopReason::Steps) throw;
    }
    for (const Axiom* axiom : module_.theory().axioms(signature_.symbol_of(term))) {
      if (!axiom->executable || axiom->is_transition()) continue;
      Expr result;
      engine_.match(module_, axiom->lhs, term, [&](const Substitution& bindings) {
        result = substitute(axiom->rhs, bindings);
        return true;
      });
      if (result) return axiom->condition ? Expr() : result;
    }
    return {};
  }

  Engine& engine_;
  const Module& module_;
  Premises& premises_;
  const Signature& signature_ = module_.signature();
  Operators attributes_;
  Operators methods_;
  Operators builders_;  // All that make a state from a state.
  FreshNames names_;
  HashMap<std::pair<const Operator*, const Operator*>, Equality> values_;
};

}  // namespace

Cobasis find_cobasis(Engine& engine, const Module& module, Premises& premises) {
  return CobasisSearch(engine, module, premises).run();
}

bool has_head_among(const Signature& signature, const Expr& term, const Operators& operators) {
  return term.is_application() && std::ranges::all_of(signature.symbol(signature.symbol_of(term)).ranks,
                                                      [&](const Rank& rank) { return contains(operators, rank.op); });
}

}  // namespace doppio
