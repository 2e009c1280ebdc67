#include "inspect/why.h"

#include "inspect/focus.h"
#include "module/theory.h"
#include "prove/cover/naming.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::inspect {
namespace {

constexpr std::size_t kMostTrials = 24;
constexpr std::size_t kMostFalseSteps = 8;

bool is_truth(const Expr& term, bool value) {
  return term && has_builtin_head(term, value ? Builtin::True : Builtin::False);
}

// Something to split on: a Boolean atom, or the form of a term of another sort.
struct Candidate {
  enum class Urgency { Guard, Comparison, Form, Atom, RecursiveForm };
  Urgency urgency;
  Expr subject;
};

class Splitter {
 public:
  Splitter(Engine& engine, const Generators& generators, const Expr& term, const Reduction& reduction)
      : engine_(engine),
        module_(generators.shared_module()),
        generators_(generators),
        term_(term),
        reduction_(reduction) {}

  void consider(const StuckTerm& stuck) {
    using Urgency = Candidate::Urgency;
    if (stuck.kind == StuckTerm::Kind::Conditional) consider_atoms(stuck.term.arg(0), Urgency::Guard);
    for (const NearMiss& miss : stuck.misses) {
      if (miss.kind == NearMiss::Kind::Undecided) {
        consider_atoms(miss.part, Urgency::Guard);
      } else if (miss.kind == NearMiss::Kind::NeedsEqual || (miss.kind == NearMiss::Kind::NeedsForm && miss.other)) {
        consider_equality(miss.part, miss.other);
      } else if (miss.kind == NearMiss::Kind::NeedsForm) {
        const SortId sort = module_->signature().sort_of(miss.part);
        add({is_recursive(sort) ? Urgency::RecursiveForm : Urgency::Form, miss.part});
      }
    }
  }

  void consider_equality(const Expr& a, const Expr& b) {
    if (const Operator* equals = module_->signature().builtin_operator(Builtin::Equals))
      add({Candidate::Urgency::Comparison, Expr::application(equals, {a, b})});
  }

  void consider_atoms(const Expr& formula, Candidate::Urgency urgency) {
    budget::poll();
    if (candidates_.size() > kMostTrials * kMostTrials) return;
    if (has_builtin_head(formula, Builtin::If)) return consider_atoms(formula.arg(0), Candidate::Urgency::Guard);
    if (!is_connective(formula)) return add({urgency, formula});
    for (const Expr& arg : formula.args()) consider_atoms(arg, urgency);
  }

  // One that closes all its cases; failing that, the most urgent one that changes something.
  std::optional<CaseSplit> choose() {
    std::ranges::stable_sort(candidates_, {}, &Candidate::urgency);
    std::optional<CaseSplit> best;
    for (const Candidate& candidate : std::span(candidates_).first(std::min(candidates_.size(), kMostTrials))) {
      CaseSplit split = attempt(candidate.subject);
      const auto is_closed = [](const SplitCase& each) { return is_truth(each.result, true); };
      const auto is_changed = [&](const SplitCase& each) { return each.result && each.result != reduction_.result; };
      if (!split.cases.empty() && std::ranges::all_of(split.cases, is_closed)) return split;
      if (!best && std::ranges::any_of(split.cases, is_changed)) best = std::move(split);
    }
    return best;
  }

 private:
  bool is_recursive(SortId sort) {
    const Signature& signature = module_->signature();
    return !generators_.is_open(sort) && std::ranges::any_of(generators_.cases(sort), [&](const Expr& form) {
      return std::ranges::any_of(form.args(),
                                 [&](const Expr& arg) { return signature.sorts().leq(sort, signature.sort_of(arg)); });
    });
  }

  // An assumption is ground, is about something unknown, and is not the very goal.
  void add(Candidate candidate) {
    const Expr& subject = candidate.subject;
    const auto is_unknown = [&](const Expr& part) {
      return part.is_application() && (part.op()->scratch || generators_.is_arbitrary(part));
    };
    if (any_subterm(subject, [](const Expr& part) { return part.is_variable() || part.is_backquoted(); }) ||
        !any_subterm(subject, is_unknown))
      return;
    if (candidate.urgency == Candidate::Urgency::Atom && is_whole_goal(subject)) return;
    const auto known = std::ranges::find(candidates_, subject, &Candidate::subject);
    if (known == candidates_.end()) return candidates_.push_back(std::move(candidate));
    known->urgency = std::min(known->urgency, candidate.urgency);
  }

  [[nodiscard]] bool is_whole_goal(const Expr& atom) const {
    const Expr& result = reduction_.result;
    return result == atom || (has_builtin_head(result, Builtin::Xor) && contains(result.args(), atom) &&
                              is_truth(result.arg(result.arg(0) == atom ? 1 : 0), true));
  }

  // The block as it would be with one more equation at its end.
  SplitCase assume(const Expr& left, const Expr& right) {
    const ModulePtr layer = Module::open(module_);
    Naming naming(*module_);
    Substitution constants;
    for (const Expr& variable : variables_of(right))
      constants.push_back({variable, layer->add_constant(naming.named(variable).op()->name, variable.sort())});
    Axiom assumption;
    assumption.lhs = left;
    assumption.rhs = substitute(right, constants);
    std::vector<Axiom> batch;
    if (module_->base()) {
      for (const auto& axiom : module_->own_axioms()) batch.push_back(*axiom);
    }
    batch.push_back(assumption);
    layer->add_axioms(std::move(batch));
    return {layer, assumption, try_reduce(engine_, *layer, term_)};
  }

  // Rewriting a constant that earlier assumptions are about would keep those from matching.
  [[nodiscard]] bool is_assumed_about(const Expr& term) const {
    return module_->base() &&
           std::ranges::any_of(module_->own_axioms(), [&](const auto& axiom) { return occurs_in(term, axiom->lhs); });
  }

  SplitCase assume_equal(const Expr& equality, const Expr& truth) {
    const auto cost = [&](const Expr& left, const Expr& right) {
      const bool is_built = left.is_literal() || generators_.is_constructor(left.op());
      const SortOrder& sorts = module_->signature().sorts();
      const Signature& signature = module_->signature();
      return std::tuple(
          is_built || occurs_in(left, right) || !sorts.leq(signature.sort_of(right), signature.sort_of(left)),
          is_assumed_about(left), left.args().empty() && !right.args().empty());
    };
    Expr left = equality.arg(0);
    Expr right = equality.arg(1);
    if (cost(right, left) < cost(left, right)) std::swap(left, right);
    return std::get<0>(cost(left, right)) ? assume(equality, truth) : assume(left, right);
  }

  CaseSplit attempt(const Expr& subject) {
    const Signature& signature = module_->signature();
    CaseSplit split{subject};
    if (signature.is_boolean(subject)) {
      const Expr yes = Expr::application(signature.builtin_operator(Builtin::True));
      const Expr no = Expr::application(signature.builtin_operator(Builtin::False));
      split.cases.push_back(has_builtin_head(subject, Builtin::Equals) ? assume_equal(subject, yes)
                                                                       : assume(subject, yes));
      split.cases.push_back(assume(subject, no));
      return split;
    }
    const SortId sort = signature.sort_of(subject);
    split.is_recursive = is_recursive(sort);
    for (const Expr& form : generators_.cases(sort)) split.cases.push_back(assume(subject, form));
    return split;
  }

  Engine& engine_;
  ModulePtr module_;
  Generators generators_;
  const Expr& term_;
  const Reduction& reduction_;
  std::vector<Candidate> candidates_;
};

// Follows a false term down: into a false conjunct, a conclusion, the branch that is taken, or a right side.
std::vector<FalseStep> trace_falsity(Engine& engine, const Module& module, Expr term) {
  const auto reduces_to = [&](const Expr& part, bool value) {
    return is_truth(try_reduce(engine, module, part), value);
  };
  std::vector<FalseStep> steps;
  while (term.is_application() && !is_truth(term, false) && steps.size() < kMostFalseSteps) {
    const Builtin builtin = term.op()->builtin();
    const Exprs args = term.args();
    if (contains(std::array{Builtin::And, Builtin::AndAlso, Builtin::Conjunction, Builtin::Implies}, builtin)) {
      const auto part = std::ranges::find_if(args, [&](const Expr& arg) { return reduces_to(arg, false); });
      if (part != args.end()) {
        term = *part;
        continue;
      }
    } else if (builtin == Builtin::If && (reduces_to(args[0], true) || reduces_to(args[0], false))) {
      term = args[reduces_to(args[0], true) ? 1 : 2];
      continue;
    }
    if (is_connective(term)) {
      steps.push_back({term});
      break;
    }
    Exprs values;
    for (const Expr& arg : args) {
      const Expr value = try_reduce(engine, module, arg);
      values.push_back(value ? value : arg);
    }
    FalseStep& step = steps.emplace_back(FalseStep{term.with_args(std::move(values))});
    for (const Axiom* axiom : module.theory().axioms(module.signature().symbol_of(term))) {
      if (axiom->from_prelude || axiom->is_transition() || !axiom->executable) continue;
      const std::optional<RuleMatch> match = match_rule(engine, module, *axiom, step.term);
      if (!match || (match->condition && !reduces_to(match->condition, true)) || !reduces_to(match->result, false))
        continue;
      step.axiom = axiom;
      term = match->result;
      break;
    }
    if (!step.axiom) break;
  }
  return steps;
}

bool has_miss(const StuckTerm& stuck, NearMiss::Kind kind) {
  return std::ranges::find(stuck.misses, kind, &NearMiss::kind) != stuck.misses.end();
}

// Whether it is stuck only because a part of it is.
bool is_secondary(const StuckTerm& stuck, std::span<const StuckTerm> all) {
  const auto is_stuck = [&](const Expr& part) { return std::ranges::find(all, part, &StuckTerm::term) != all.end(); };
  if (stuck.kind != StuckTerm::Kind::Call && stuck.kind != StuckTerm::Kind::Equality) return false;
  if (stuck.misses.empty())
    return stuck.term.op()->builtin() != Builtin::None && std::ranges::any_of(stuck.term.args(), is_stuck);
  return stuck.misses[0].kind == NearMiss::Kind::NeedsForm && is_stuck(stuck.misses[0].part);
}

// Lower for a term that says more about what to do.
int dullness(const StuckTerm& stuck) {
  if (stuck.kind == StuckTerm::Kind::IllSorted || stuck.kind == StuckTerm::Kind::Constructors) return 0;
  if (has_miss(stuck, NearMiss::Kind::Shadowed)) return 0;
  if (stuck.kind == StuckTerm::Kind::Conditional || has_miss(stuck, NearMiss::Kind::Undecided)) return 1;
  return stuck.kind == StuckTerm::Kind::Call ? 2 : 3;
}

}  // namespace

Explanation explain(Engine& engine, const ModulePtr& module, const Expr& term, const Reduction& reduction) {
  const Generators generators(module);
  Obstacles obstacles(engine, generators);
  Splitter splitter(engine, generators, term, reduction);
  const auto examine = [&](const Expr& part) {
    obstacles.examine(part);
    if (module->signature().is_boolean(part)) splitter.consider_atoms(part, Candidate::Urgency::Atom);
  };
  examine(reduction.result);
  for (const Doubt& doubt : reduction.doubts) {
    if (doubt.kind == Doubt::Kind::State) continue;
    examine(doubt.term);
    if (!doubt.other) continue;
    examine(doubt.other);
    if (!module->signature().is_boolean(doubt.term)) splitter.consider_equality(doubt.term, doubt.other);
  }
  Explanation explanation;
  // A split would only cover up an assumption that has no effect.
  bool may_split = !is_truth(reduction.result, true);
  for (const StuckTerm& stuck : obstacles.stuck()) {
    splitter.consider(stuck);
    may_split &= !has_miss(stuck, NearMiss::Kind::Shadowed);
    if (!is_secondary(stuck, obstacles.stuck())) explanation.stuck.push_back(stuck);
  }
  std::ranges::stable_sort(explanation.stuck, {}, dullness);
  if (is_truth(reduction.result, false)) explanation.falsity = trace_falsity(engine, *module, term);
  if (may_split) explanation.split = splitter.choose();
  return explanation;
}

}  // namespace doppio::inspect
