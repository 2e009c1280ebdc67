#include "prove/behaviour/coinduction.h"

#include <cassert>

#include "prove/behaviour/observation.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using Goal = Coinduction::Goal;

constexpr std::size_t kMostCircularities = 100;
constexpr std::size_t kMostSymbols = 10'000;  // In one side of a goal.

class Prover {
 public:
  Prover(Engine& engine, const ModulePtr& module, std::uint64_t rewrite_limit)
      : engine_(engine), module_(*module), premises_(module, engine), rewrite_limit_(rewrite_limit) {}

  Coinduction run(const Goal& goal) {
    proof_.cobasis = find_cobasis(engine_, module_, premises_);
    for (open_.push_back(goal); !open_.empty() && proof_.end == Coinduction::End::Closed; open_.pop_front())
      settle(open_.front());
    if (proof_.end == Coinduction::End::Closed) certify(goal);
    assert((proof_.end == Coinduction::End::Closed) == (proof_.theorem != nullptr));
    return std::move(proof_);
  }

 private:
  void certify(const Goal& goal) {
    const Cobasis& cobasis = proof_.cobasis;
    if (!proof_.circularities.empty())
      steps_.insert(steps_.end(), cobasis.why_sufficient.begin(), cobasis.why_sufficient.end());
    if (needs_causality_) steps_.insert(steps_.end(), cobasis.why_causal.begin(), cobasis.why_causal.end());
    for (const Equality& step : steps_) {
      if (step.left == step.right) continue;
      const Answer& answer = premises_.rely_on(step);
      if (answer.proved()) continue;
      proof_.reasons = answer.reasons;
      fail(Coinduction::End::Unconfirmed, step);
      return;
    }
    Answer answer = premises_.conclude({goal.left, goal.right});
    proof_.theorem = std::move(answer.theorem);
    proof_.reasons = std::move(answer.reasons);
    if (!proof_.theorem) fail(Coinduction::End::Unfounded, goal);
  }

  Reduction reduce(const Expr& term) {
    return engine_.reduce(module_, term,
                          {.behavioural = true, .rewrite_limit = rewrite_limit_, .symbol_limit = kMostSymbols});
  }

  void settle(const Goal& written) {
    std::optional<Goal> goal = open_form(written);
    if (!goal) return;
    if (const Goal simpler{use_circularities(goal->left), use_circularities(goal->right)};
        simpler.left != goal->left || simpler.right != goal->right) {
      goal = open_form(simpler);
      if (!goal) return;
    }
    if (proof_.circularities.size() == kMostCircularities) {
      fail(Coinduction::End::GaveUp, *goal);
      return;
    }
    proof_.circularities.push_back(*goal);
    const SortOrder& sorts = signature_.sorts();
    for (const Operator* op : proof_.cobasis.observations) {
      // A state may turn out to have a lower sort, so the observations of its whole kind count.
      if (!sorts.same_kind(signature_.sort_of(goal->left), sorts.id(op->arguments[*hidden_position(*op)]))) continue;
      const Exprs args = names_.variables_for(*op);
      open_.push_back({observe(*op, args, goal->left), observe(*op, args, goal->right)});
    }
  }

  std::nullopt_t fail(Coinduction::End end, const Goal& goal) {
    proof_.end = end;
    proof_.remaining = goal;
    return std::nullopt;
  }

  // The normal form of a goal between two states; nothing if the goal is closed, or has ended the proof.
  std::optional<Goal> open_form(const Goal& written) {
    const Reduction left = reduce(written.left);
    const Reduction right = reduce(written.right);
    const Goal goal{left.result, right.result};
    if (left.omitted_size > 0 || right.omitted_size > 0) return fail(Coinduction::End::GaveUp, goal);
    if (!left.doubts.empty() || !right.doubts.empty()) {
      proof_.doubt = (left.doubts.empty() ? right : left).doubts.front();
      return fail(Coinduction::End::Doubted, written);
    }
    if (equivalent(signature_, goal.left, goal.right)) {
      steps_.push_back(written);
      return std::nullopt;
    }
    steps_.insert(steps_.end(), {{written.left, goal.left}, {written.right, goal.right}});
    const SortOrder& sorts = signature_.sorts();
    const SortId sort = sorts.join(left.sort, right.sort);
    if (!sorts.is_hidden(sort) || sorts.is_error(sort)) return fail(Coinduction::End::Differs, goal);
    return is_circular(goal) ? std::nullopt : std::optional(goal);
  }

  // Rewrites once at each outermost place that has only causal operators above it.
  Expr use_circularities(const Expr& term) {
    budget::poll();
    for (const Goal& known : proof_.circularities) {
      if (!known.left.is_application()) continue;
      Expr image;
      engine_.match(module_, known.left, term, [&](const Substitution& bindings) {
        steps_.push_back({term, substitute(known.left, bindings)});
        image = substitute(known.right, bindings);
        return true;
      });
      if (image) return image;
    }
    if (!has_head_among(signature_, term, proof_.cobasis.causal)) return term;
    Exprs args = term.args();
    for (Expr& arg : args) arg = use_circularities(arg);
    needs_causality_ |= args != term.args();
    return term.with_args(std::move(args));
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
      const Expr instance = substitute(rule.right, bindings);
      const Reduction image = reduce(instance);
      if (!image.doubts.empty() || image.omitted_size > 0 || !equivalent(signature_, image.result, to)) return false;
      steps_.insert(steps_.end(), {{from, substitute(rule.left, bindings)}, {instance, to}});
      return true;
    });
  }

  Engine& engine_;
  const Module& module_;
  Premises premises_;
  const Signature& signature_ = module_.signature();
  std::uint64_t rewrite_limit_;
  FreshNames names_;
  std::deque<Goal> open_;
  Equalities steps_;  // All that has been taken from the engine.
  bool needs_causality_ = false;
  Coinduction proof_;
};

}  // namespace

Coinduction prove_by_coinduction(Engine& engine, const ModulePtr& module, const Goal& goal,
                                 std::uint64_t rewrite_limit) {
  return Prover(engine, module, rewrite_limit).run(goal);
}

}  // namespace doppio
