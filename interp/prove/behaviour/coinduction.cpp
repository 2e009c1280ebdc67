#include "prove/behaviour/coinduction.h"

#include <bit>
#include <numeric>

#include "prove/behaviour/observation.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using Goal = Coinduction::Goal;
using Operators = std::vector<const Operator*>;

constexpr std::size_t kMostCircularities = 200;
constexpr std::size_t kMostMethodsSearched = 10;
constexpr std::size_t kMostSymbols = 10'000;  // In one side of a goal.

// Finds the fewest methods that, with the attributes, tell apart all that the behavioural operators do. Any other
// method must respect the equivalence that those make. It does if each of their observations of its result reduces
// to a term that uses hidden arguments only through operators known to respect it, below one more at the root.
class CobasisSearch {
 public:
  CobasisSearch(Engine& engine, const Module& module) : engine_(engine), module_(module) {
    for (const Operator* op : signature_.operators()) {
      if (!hidden_position(*op)) continue;
      if (op->result->hidden) builders_.push_back(op);
      if (is_observation(*op)) (op->result->hidden ? methods_ : attributes_).push_back(op);
    }
  }

  Operators run() {
    std::vector<unsigned> subsets(methods_.size() <= kMostMethodsSearched ? 1U << methods_.size() : 0);
    std::iota(subsets.begin(), subsets.end(), 0U);
    std::ranges::stable_sort(subsets, {}, [](unsigned subset) { return std::popcount(subset); });
    for (const unsigned subset : subsets) {
      Operators candidate = attributes_;
      for (std::size_t i = 0; i < methods_.size(); ++i) {
        if ((subset >> i & 1) != 0) candidate.push_back(methods_[i]);
      }
      if (suffices(candidate)) return candidate;
    }
    Operators all = attributes_;
    all.insert(all.end(), methods_.begin(), methods_.end());
    return all;
  }

 private:
  bool suffices(const Operators& cobasis) {
    Operators known = cobasis;
    for (;;) {
      Operators group;
      std::ranges::copy_if(builders_, std::back_inserter(group), [&](const auto* op) { return !contains(known, op); });
      for (bool shrunk = true; shrunk;) {
        const Operators assumed = group;
        shrunk = std::erase_if(group, [&](const auto* op) { return !respects(*op, cobasis, known, assumed); }) > 0;
      }
      if (group.empty()) return std::ranges::all_of(methods_, [&](const auto* op) { return contains(known, op); });
      known.insert(known.end(), group.begin(), group.end());
    }
  }

  bool respects(const Operator& op, const Operators& cobasis, const Operators& known, const Operators& assumed) {
    const SortOrder& sorts = signature_.sorts();
    return std::ranges::all_of(cobasis, [&](const Operator* observation) {
      const Sort* state = observation->arguments[*hidden_position(*observation)];
      if (!sorts.same_kind(sorts.id(state), sorts.id(op.result))) return true;
      const Expr value = observed(*observation, op);
      if (!value) return false;
      const auto is_safe = [&](const Expr& term) {
        return !any_subterm(term, [&](const Expr& part) { return uses_state(part) && !is_among(part, known); });
      };
      return is_safe(value) || (is_among(value, assumed) && std::ranges::all_of(value.args(), is_safe));
    });
  }

  [[nodiscard]] bool uses_state(const Expr& term) const {
    return !has_builtin_head(term, Builtin::If) && std::ranges::any_of(term.args(), [&](const Expr& arg) {
      return signature_.sorts().is_hidden(signature_.sort_of(arg));
    });
  }

  // With overloading, every declaration that may be meant has to be there.
  [[nodiscard]] bool is_among(const Expr& term, const Operators& operators) const {
    return term.is_application() && contains(operators, term.op()) &&
           std::ranges::all_of(signature_.symbol(signature_.symbol_of(term)).ranks,
                               [&](const Rank& rank) { return contains(operators, rank.op); });
  }

  // Null if it rests on a doubt, or takes long.
  Expr observed(const Operator& observation, const Operator& op) {
    constexpr std::uint64_t kRewriteLimit = 10'000;
    const auto [entry, is_new] = values_.try_emplace({&observation, &op});
    if (!is_new) return entry->second;
    const Expr state = Expr::application(&op, names_.variables_for(op));
    try {
      const Reduction reduction =
          engine_.reduce(module_, observe(observation, names_.variables_for(observation), state),
                         {.behavioural = true, .rewrite_limit = kRewriteLimit});
      if (reduction.doubts.empty()) entry->second = reduction.result;
    } catch (const Stopped& stopped) {
      if (stopped.reason() != StopReason::Steps) throw;
    }
    return entry->second;
  }

  Engine& engine_;
  const Module& module_;
  const Signature& signature_ = module_.signature();
  Operators attributes_;
  Operators methods_;
  Operators builders_;  // All that make a state from a state.
  FreshNames names_;
  HashMap<std::pair<const Operator*, const Operator*>, Expr> values_;
};

class Prover {
 public:
  Prover(Engine& engine, const Module& module, std::uint64_t rewrite_limit)
      : engine_(engine), module_(module), rewrite_limit_(rewrite_limit) {}

  Coinduction run(const Goal& goal) {
    proof_.cobasis = CobasisSearch(engine_, module_).run();
    for (open_.push_back(goal); !open_.empty() && proof_.end == Coinduction::End::Proved; open_.pop_front())
      settle(open_.front());
    return std::move(proof_);
  }

 private:
  Reduction reduce(const Expr& term) {
    return engine_.reduce(module_, term,
                          {.behavioural = true, .rewrite_limit = rewrite_limit_, .symbol_limit = kMostSymbols});
  }

  void settle(const Goal& written) {
    const Reduction left = reduce(written.left);
    const Reduction right = reduce(written.right);
    const Goal goal{left.result, right.result};
    const auto fail = [&](Coinduction::End end) {
      proof_.end = end;
      proof_.remaining = goal;
    };
    if (left.omitted_size > 0 || right.omitted_size > 0) return fail(Coinduction::End::GaveUp);
    if (!left.doubts.empty() || !right.doubts.empty()) return fail(Coinduction::End::Doubted);
    if (equivalent(signature_, goal.left, goal.right)) return;
    const SortOrder& sorts = signature_.sorts();
    const SortId sort = sorts.join(left.sort, right.sort);
    if (!sorts.is_hidden(sort) || sorts.is_error(sort)) return fail(Coinduction::End::Differs);
    if (is_circular(goal)) return;
    if (proof_.circularities.size() == kMostCircularities) return fail(Coinduction::End::GaveUp);
    proof_.circularities.push_back(goal);
    for (const Operator* op : proof_.cobasis) {
      // A state of this sort may turn out to have a lower one, so the observations of those count too.
      if (!sorts.same_kind(sort, sorts.id(op->arguments[*hidden_position(*op)]))) continue;
      const Exprs args = names_.variables_for(*op);
      open_.push_back({observe(*op, args, goal.left), observe(*op, args, goal.right)});
    }
  }

  bool is_circular(const Goal& goal) {
    return std::ranges::any_of(proof_.circularities, [&](const Goal& known) {
      return std::ranges::any_of(std::array{known, Goal{known.right, known.left}}, [&](const Goal& rule) {
        return leads_to(rule, goal.left, goal.right) || leads_to(rule, goal.right, goal.left);
      });
    });
  }

  // Whether `rule` rewrites the whole of `from` to a term with the normal form `to`.
  bool leads_to(const Goal& rule, const Expr& from, const Expr& to) {
    std::vector<Substitution> matches;
    engine_.match(module_, rule.left, from, [&](const Substitution& bindings) {
      matches.push_back(bindings);
      return false;
    });
    return std::ranges::any_of(matches, [&](const Substitution& bindings) {
      const Reduction image = reduce(substitute(rule.right, bindings));
      return image.doubts.empty() && image.omitted_size == 0 && equivalent(signature_, image.result, to);
    });
  }

  Engine& engine_;
  const Module& module_;
  const Signature& signature_ = module_.signature();
  std::uint64_t rewrite_limit_;
  FreshNames names_;
  std::deque<Goal> open_;
  Coinduction proof_;
};

}  // namespace

Coinduction prove_by_coinduction(Engine& engine, const Module& module, const Goal& goal, std::uint64_t rewrite_limit) {
  return Prover(engine, module, rewrite_limit).run(goal);
}

}  // namespace doppio
