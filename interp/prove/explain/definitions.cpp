#include "prove/explain/definitions.h"

#include <fmt/core.h>

#include "module/theory.h"
#include "prove/cover/fit.h"
#include "prove/cover/gaps.h"
#include "support/budget.h"
#include "support/diagnostic.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

constexpr std::size_t kMostCases = 500;
// A search for a counterexample that fails is slow, and in a module with many there is little hope for the rest.
constexpr std::size_t kMostFailedSearches = 8;
constexpr std::size_t kMostNarrowings = 200;  // For one pair of left sides.
constexpr std::size_t kMostMatches = 16;
constexpr std::size_t kMostCasesListed = 5;  // For one operator.

// What both checks need.
class Definitions {
 public:
  Definitions(Engine& engine, const ModulePtr& module)
      : engine_(engine), module_(module), generators_(*module), solver_(module, engine) {}

  std::vector<MissingCase> missing_cases() {
    std::vector<MissingCase> found;
    for (const SymbolId id : user_symbols()) {
      const Symbol& symbol = signature().symbol(id);
      if (!has_to_be_complete(id)) continue;
      const std::size_t before = found.size();
      for (const Rank& rank : symbol.has_top ? std::span(symbol.ranks).last(1) : std::span(symbol.ranks))
        add_missing_cases(id, rank.op, found);
      if (found.size() <= before + kMostCasesListed + 1) continue;
      found.erase(found.begin() + static_cast<std::ptrdiff_t>(before + kMostCasesListed + 1), found.end());
      found.back().kind = MissingCase::Kind::More;
    }
    return found;
  }

  std::vector<Overlap> overlaps() {
    std::vector<Overlap> found;
    const auto keep = [&](std::optional<Overlap> overlap) {
      if (overlap) found.push_back(std::move(*overlap));
    };
    for (const SymbolId id : user_symbols()) {
      std::vector<const Axiom*> all = equations(id);
      std::erase_if(all, [](const Axiom* axiom) { return axiom->otherwise; });
      for (std::size_t later = 0; later < all.size(); ++later) {
        const Axiom& axiom = *all[later];
        for (const Axiom* earlier : std::span(all).first(later + 1)) {
          std::optional<Overlap> overlap = conflict(axiom, axiom.lhs, *earlier);
          keep(overlap || earlier == &axiom ? overlap : conflict(*earlier, earlier->lhs, axiom));
        }
        for (const Expr& part : inner_applications(axiom.lhs)) {
          for (const Axiom* inner : equations(signature().symbol_of(part))) {
            if (generators_.is_constructor(part.op())) keep(conflict(axiom, part, *inner));
          }
        }
      }
    }
    return found;
  }

 private:
  [[nodiscard]] const Signature& signature() const { return module_->signature(); }

  Answer ask(const Question& question) {
    Answer answer = solver_.ask(
        question, {.cases = kMostCases, .induction = false, .counter_model = open_questions_ < kMostFailedSearches});
    open_questions_ += static_cast<std::size_t>(answer.status == Answer::Status::Unknown);
    return answer;
  }

  [[nodiscard]] Expr logical(Builtin builtin, Exprs args = {}) const {
    return Expr::application(signature().builtin_operator(builtin), std::move(args));
  }

  [[nodiscard]] std::vector<const Axiom*> equations(SymbolId id) const {
    std::vector<const Axiom*> all = module_->theory().axioms(id);
    std::erase_if(all, [](const Axiom* axiom) {
      return axiom->from_prelude || axiom->derived || axiom->is_transition() || !axiom->executable;
    });
    return all;
  }

  [[nodiscard]] const Module* owner_of(const Operator* op) const {
    for (const Module* owner : module_->closure()) {
      if (std::ranges::any_of(owner->own_operators(), [&](const auto& own) { return own.get() == op; })) return owner;
    }
    return module_.get();
  }

  [[nodiscard]] std::vector<SymbolId> user_symbols() const {
    std::vector<SymbolId> symbols;
    for (const Operator* op : signature().operators()) {
      if (op->builtin() == Builtin::None) add_unique(symbols, signature().symbol_of(op));
    }
    return symbols;
  }

  // An operator with no equation is meant to be open in a loose module, and so is an arbitrary one of a proof.
  [[nodiscard]] bool has_to_be_complete(SymbolId id) const {
    const Operator* op = signature().symbol(id).top().op;
    const Module* owner = owner_of(op);
    if (op->arity() == 0 || op->scratch || owner->from_prelude || generators_.is_constructor(op)) return false;
    // Where it extends a namesake on lower sorts, such as a built-in one, its equations are only a part of the story.
    const Symbol& symbol = signature().symbol(id);
    if (symbol.lower || owner_of(symbol.op)->from_prelude) return false;
    if (!equations(id).empty()) return true;
    return owner->denotation == Denotation::Tight && module_->theory().axioms(id).empty();
  }

  static Exprs inner_applications(const Expr& lhs) {
    Exprs parts;
    any_subterm(lhs, [&](const Expr& part) {
      if (part.is_application() && !part.is(lhs)) add_unique(parts, part);
      return false;
    });
    return parts;
  }

  std::vector<Substitution> matches(const Expr& pattern, const Expr& term) {
    std::vector<Substitution> all;
    engine_.match(*module_, pattern, term, [&](const Substitution& match) {
      all.push_back(match);
      return all.size() == kMostMatches;
    });
    return all;
  }

  // That some equation applies to `call`, or to a constructor term in it, as `act(S) = S if not guard(S)` does.
  Expr some_condition_holds(const Expr& call) {
    Expr any = logical(Builtin::False);
    Exprs parts = inner_applications(call);
    parts.push_back(call);
    for (const Expr& part : parts) {
      for (const Axiom* axiom : equations(signature().symbol_of(part))) {
        for (const Substitution& match : matches(axiom->lhs, part)) {
          if (!axiom->condition) return logical(Builtin::True);
          any = logical(Builtin::Or, {any, substitute(axiom->condition, match)});
        }
      }
    }
    return any;
  }

  void add_missing_cases(SymbolId id, const Operator* op, std::vector<MissingCase>& found) {
    using Kind = MissingCase::Kind;
    Exprs args;
    for (const Sort* sort : op->arguments) args.push_back(generators_.new_variable(sort));
    const Expr call = Expr::application(op, args);
    std::vector<ValuePattern> all;
    std::vector<ValuePattern> unconditional;
    std::vector<const Axiom*> conditional;
    for (const Axiom* axiom : equations(id)) {
      // An equation with a call inside its left side states a property, and defines no case.
      if (!std::ranges::all_of(inner_applications(axiom->lhs), [&](const Expr& part) {
            return is_truth_value(part) || generators_.is_constructor(part.op()) ||
                   (part.args().empty() && !part.op()->scratch);
          }))
        continue;
      all.push_back({axiom->lhs});
      if (axiom->condition) {
        conditional.push_back(axiom);
      } else {
        unconditional.push_back({axiom->lhs});
      }
    }
    const Gaps gaps = find_gaps(engine_, module_, call, all);
    for (const ValuePattern& missing : gaps.missing) {
      if (!is_absorbed(id, missing.term)) found.push_back({Kind::NoEquation, op, missing});
    }
    if (!gaps.decided) found.push_back({Kind::Undecided, op, {call}});

    Exprs asked;
    for (const Axiom* axiom : conditional) {
      const auto is_same_call = [&](const Expr& other) { return !matches(other, axiom->lhs).empty(); };
      if (std::ranges::any_of(asked, is_same_call)) continue;
      asked.push_back(axiom->lhs);
      // What the unconditional equations leave of this left side is up to the conditions.
      std::vector<ValuePattern> rest = find_gaps(engine_, module_, axiom->lhs, unconditional).missing;
      for (ValuePattern& open : rest) {
        Question question{some_condition_holds(open.term)};
        for (const auto& [a, b] : open.distinct)
          question.assumptions.push_back(logical(Builtin::Not, {logical(Builtin::Equals, {a, b})}));
        const Answer answer = ask(question);
        if (answer.proved()) continue;
        const bool refuted = answer.status == Answer::Status::Refuted;
        found.push_back({refuted ? Kind::Conditions : Kind::Undecided, op, std::move(open), answer.counter_model});
      }
    }
  }

  static bool is_truth_value(const Expr& term) {
    return has_builtin_head(term, Builtin::True) || has_builtin_head(term, Builtin::False);
  }

  // An identity element needs no equation.
  [[nodiscard]] bool is_absorbed(SymbolId id, const Expr& call) const {
    return !call.is_application() || signature().symbol_of(call) != id;
  }

  // `axiom` over new variables, each of which occurs once on the left; the condition says which were the same.
  Axiom linearised(const Axiom& axiom) {
    Substitution first;
    Axiom linear = axiom;
    linear.condition = logical(Builtin::True);
    linear.lhs = replace_subterms(axiom.lhs, [&](const Expr& part) {
      if (!part.is_variable()) return Expr();
      Expr own = generators_.new_variable(part.sort());
      if (const auto seen = std::ranges::find(first, part, &Binding::variable); seen != first.end()) {
        linear.condition = logical(Builtin::And, {linear.condition, logical(Builtin::Equals, {seen->value, own})});
      } else {
        first.push_back({part, own});
      }
      return own;
    });
    linear.rhs = substitute(axiom.rhs, first);
    if (axiom.condition)
      linear.condition = logical(Builtin::And, {linear.condition, substitute(axiom.condition, first)});
    return linear;
  }

  // Splits the variables of `part`, which is in the left side of `outer`, until `inner` matches it.
  std::optional<Overlap> conflict(const Axiom& outer, const Expr& part, const Axiom& inner) {
    const Axiom other = linearised(inner);
    struct Instance {
      Axiom outer;
      Expr part;
      bool has_grown;
    };
    std::deque<Instance> instances{{outer, part, false}};
    for (std::size_t tried = 0; !instances.empty() && tried < kMostNarrowings; ++tried, instances.pop_front()) {
      budget::poll();
      const Instance instance = instances.front();
      const ValuePattern subject{instance.part};
      Fit fit(generators_, subject);
      if (!fit.may_match(subject.term, other.lhs)) continue;
      const std::vector<Substitution> ways = matches(other.lhs, instance.part);
      for (const Substitution& way : ways) {
        std::optional<Overlap> overlap = compare(instance.outer, instance.part, other, way);
        if (!overlap) continue;
        overlap->first = &outer;
        overlap->second = &inner;
        return overlap;
      }
      // Once it matches, only a longer collection can match in a new way; one more element shows that.
      const auto split = std::ranges::find_if(
          fit.splits, [&](const Split& each) { return each.grows ? !instance.has_grown : ways.empty(); });
      if (split == fit.splits.end()) continue;
      for (const Expr& value :
           split->other ? Exprs{split->other} : generators_.cases(signature().sort_of(split->variable), split->end)) {
        const auto narrowed = [&](const Expr& term) {
          return remove_identities(signature(), substitute(term, {{split->variable, value}}));
        };
        instances.push_back(
            {instance.outer.transformed(narrowed), narrowed(instance.part), instance.has_grown || split->grows});
      }
    }
    return std::nullopt;
  }

  std::optional<Overlap> compare(const Axiom& outer, const Expr& part, const Axiom& inner, const Substitution& way) {
    const Expr rewritten = remove_identities(signature(), replace_subterms(outer.lhs, [&](const Expr& each) {
                                               return each == part ? substitute(inner.rhs, way) : Expr();
                                             }));
    if (equivalent(signature(), rewritten, outer.rhs)) return std::nullopt;
    Question question{logical(Builtin::Equals, {outer.rhs, rewritten}), {substitute(inner.condition, way)}};
    if (outer.condition) question.assumptions.push_back(outer.condition);
    const Answer answer = ask(question);
    if (answer.proved()) return std::nullopt;
    return Overlap{nullptr,
                   nullptr,
                   outer.lhs,
                   outer.rhs,
                   rewritten,
                   answer.status == Answer::Status::Refuted,
                   answer.counter_model};
  }

  Engine& engine_;
  const ModulePtr& module_;
  Generators generators_;
  Solver solver_;
  std::size_t open_questions_ = 0;
};

// Without the connectives there are no conditions to speak of, and no questions can be put.
void require_logic(const Module& module) {
  if (!module.signature().builtin_operator(Builtin::Or))
    throw Error({}, fmt::format("this check needs BOOL, which {} does not import", module.title));
}

}  // namespace

std::vector<MissingCase> find_missing_cases(Engine& engine, const ModulePtr& module) {
  require_logic(*module);
  return Definitions(engine, module).missing_cases();
}

std::vector<Overlap> find_overlaps(Engine& engine, const ModulePtr& module) {
  require_logic(*module);
  return Definitions(engine, module).overlaps();
}

}  // namespace doppio
