#include "solve/normaliser.h"

#include "support/budget.h"

namespace doppio::solve {

using kernel::Rule;

Normaliser::Normaliser(Prover& prover, Mode mode)
    : log(mode == Mode::Symbolic),
      prover_(prover),
      reading_(prover.reading()),
      values_(prover.values()),
      terms_(prover.terms()),
      mode_(mode) {
  log.certificate.freeness = is_concrete() ? Freeness::OfAllSorts : prover.policy().freeness;
}

void Normaliser::assume(Id left, Value right) {
  assumed_[left] = right;
  forget();
}

void Normaliser::retract(Id left) {
  assumed_.erase(left);
  forget();
}

void Normaliser::retract_all() {
  assumed_.clear();
  forget();
}

Id Normaliser::obstacle(Id term) const {
  const auto found = memo_.find(term);
  return found == memo_.end() ? Id::None : found->second.obstacle;
}

Id Normaliser::evaluate(Id term) {
  try {
    return normalise(term).term;
  } catch (const GiveUp&) {
    forget();
    return term;
  }
}

Value Normaliser::normalise(Id term) {
  const Shape shape = terms_[term].shape;
  if (shape == Shape::Truth || shape == Shape::Literal || shape == Shape::Element) return {term};
  // An entry with no value is of a term that is being rewritten. A condition of an equation on `_=_`, or on a
  // constructor, may ask about that very term.
  const auto [known, is_new] = memo_.try_emplace(term, Entry{{}, term});
  if (!is_new && known->second.value.term != Id::None) return known->second.value;
  if (!is_new && shape == Shape::Application && known->second.obstacle != Id::None) throw GiveUp{Limit::Circle};
  if (!is_new) return {term};
  budget::poll();
  Fuel& fuel = prover_.fuel();
  if (depth_ == 0) work_limit_ = fuel.spent + limits::kStepsForOneTerm;
  if (++fuel.spent > work_limit_ || depth_ > limits::kDeepestRewriting) throw GiveUp{Limit::Rewrites};
  const ScopedValue deeper(depth_, depth_ + 1);
  const Entry entry = rewrite(term);
  memo_[term] = entry;
  return entry.value;
}

// The branches of a conditional wait for its condition, and a junction ends at the first argument that decides it.
Value Normaliser::with_normal_arguments(Id term) {
  const Node& node = terms_[term];
  const bool is_junction = node.shape == Shape::And || node.shape == Shape::Or;
  Ids args = node.args;
  SmallVector<StepId> premises(args.size(), StepId::Reflexivity);
  for (std::size_t i = 0; i < (node.shape == Shape::If ? 1 : args.size()); ++i) {
    const Value value = normalise(args[i]);
    const bool decides = is_junction && value.term == TermPool::truth(node.shape == Shape::Or);
    if (decides) std::ranges::fill(premises, StepId::Reflexivity);
    args[i] = value.term;
    premises[i] = value.proof;
    if (decides) break;
  }
  const Id result = node.shape == Shape::Application ? terms_.with_args(term, std::move(args))
                                                     : terms_.fold(node.shape, std::move(args));
  return {result,
          result == term ? StepId::Reflexivity : log.add(Rule::Congruence, as_span(premises), std::array{term})};
}

Normaliser::Entry Normaliser::rewrite(Id term) {
  const Node& node = terms_[term];
  Value next = node.args.empty() ? Value{term} : with_normal_arguments(term);
  if (node.is_connective() || (node.shape == Shape::If && terms_[normalise(node.args[0]).term].shape != Shape::Truth))
    return {next};
  if (next.term == term) {
    const auto assumed = assumed_.find(term);
    const Step taken = assumed == assumed_.end() ? step(term) : Step{assumed->second};
    if (taken.result.term == Id::None) return {{term}, taken.obstacle};
    next = taken.result;
  }
  const Value value = normalise(next.term);
  return {{value.term, log.chain(next.proof, value.proof)}};
}

const Equation* Normaliser::naming_hypothesis(Id constant) const {
  const EquationList& axioms = reading_.equations().axioms();
  const auto found = std::ranges::find_if(axioms, [&](const Equation* axiom) {
    return axiom->lhs == constant && axiom->condition == Id::True && axiom->is_ground();
  });
  return found == axioms.end() ? nullptr : *found;
}

Normaliser::Step Normaliser::step(Id term) {
  const Node& node = terms_[term];
  if (const Value rewritten = try_rewrites(term); rewritten.term != Id::None) return {rewritten};
  if (node.shape == Shape::Same) return compare(term);
  if (node.shape != Shape::Application) return {};
  if (const Id value = reading_.evaluate(term); value != Id::None)
    return {{value, log.add(Rule::Builtin, {}, std::array{term})}};
  // The law of an idempotent operator asks whether a part of this very collection is empty.
  if (values_.is_built(term) || terms_.is_assoc(node.symbol)) memo_[term].obstacle = Id::None;
  const Step by_definition = try_definitions(term);
  const bool is_done = by_definition.result.term != Id::None;
  const Step by_axiom = is_done || is_concrete() ? Step() : try_axioms(term, prover_.rules(node.symbol));
  memo_[term].obstacle = term;
  if (is_done) return by_definition;
  if (!is_concrete())
    return by_axiom.result.term != Id::None || by_definition.obstacle == Id::None ? by_axiom : by_definition;
  const OpRole role = prover_.vocabulary().role(node.symbol);
  if (const Equation* naming =
          role == OpRole::Unknown && node.args.empty() && !constants_vary ? naming_hypothesis(term) : nullptr)
    return {{naming->rhs}};
  if (undefined_calls && by_definition.obstacle == Id::None && (role == OpRole::Defined || role == OpRole::Builtin) &&
      std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); })) {
    add_unique(*undefined_calls, term);
  }
  return by_definition;
}

Normaliser::Step Normaliser::compare(Id equality) {
  const Id a = terms_[equality].args[0];
  const Id b = terms_[equality].args[1];
  if (is_concrete() && is_value(a) && is_value(b)) return {{TermPool::truth(a == b)}};
  Step by_constructors;
  if (const Decomposition simpler = decompose(reading_.equations(), log.certificate.freeness, equality);
      simpler.result != Id::None) {
    if (const Value guard = normalise(simpler.guard); guard.term == Id::True)
      by_constructors.result = {simpler.result, log.add(Rule::Freeness, std::array{guard.proof}, std::array{equality})};
  }
  // The user's equations come first only so that an exported score needs no others.
  if (is_concrete() || (by_constructors.result.term != Id::None && !free_steps)) return by_constructors;
  if (const Step by_axiom = try_axioms(equality, prover_.equalities(terms_.sorts().kind(terms_[a].sort)));
      by_axiom.result.term != Id::None)
    return by_axiom;
  if (by_constructors.result.term != Id::None && replacement_for(*free_steps, equality) == Id::None)
    free_steps->push_back({equality, by_constructors.result.term});
  return by_constructors;
}

// What has to be found out about a term that keeps a pattern from matching; None if it is known not to match.
Id Normaliser::live(Id blocking) {
  if (is_concrete() && is_rigid(blocking)) return Id::None;
  return values_.is_reducible(blocking) && values_.is_rigid_if_normal(blocking) ? obstacle(blocking) : blocking;
}

Id Normaliser::bind_matches(const Equation& equation, Replacements& bindings) {
  for (const Replacement& match : equation.matches) {
    const Id subject = terms_.replace(match.to, bindings);
    const auto is_bound = [&](Id variable) { return replacement_for(bindings, variable) != Id::None; };
    if (!std::ranges::all_of(terms_.leaves(match.to, Shape::Variable), is_bound)) return Id::False;
    Id outcome = Id::False;
    Matcher matcher(values_, Matcher::Reach::Possible, bindings);
    matcher.match(match.from, normalise(subject).term, [&] {
      const Id blocking = matcher.obstacle() == Id::None ? Id::None : live(matcher.obstacle());
      if (matcher.obstacle() != Id::None && outcome == Id::False && blocking != Id::None) outcome = blocking;
      if (matcher.obstacle() != Id::None || normalise(terms_.all(matcher.conditions())).term == Id::False) return false;
      outcome = Id::True;
      bindings = matcher.bindings();
      return true;
    });
    if (outcome != Id::True) return outcome;
  }
  return Id::True;
}

// From a proof about `redex`, one about the collection of which the matcher has taken it.
StepId Normaliser::in_context(Id term, Id redex, const Matcher& matcher, StepId proof) {
  Ids parts{term};
  parts.insert(parts.end(), matcher.before().begin(), matcher.before().end());
  parts.push_back(redex);
  parts.insert(parts.end(), matcher.after().begin(), matcher.after().end());
  SmallVector<StepId> premises(parts.size() - 1, StepId::Reflexivity);
  premises[matcher.before().size()] = proof;
  return log.add(Rule::Congruence, as_span(premises), as_span(parts));
}

Value Normaliser::try_rewrites(Id term) {
  Value found;
  for (auto rule = rewrites.begin(); rule != rewrites.end() && found.term == Id::None; ++rule) {
    Matcher matcher(values_, Matcher::Reach::Written);
    const auto visit = [&] {
      const Replacements bindings = matcher.bindings();
      const Rewrite step{terms_.replace(rule->left, bindings), terms_.replace(rule->right, bindings),
                         terms_.replace(rule->condition, bindings)};
      const Id result = matcher.instance(rule->right);
      const Id instance = terms_.replace(rule->formula(terms_), bindings);
      if (terms_[instance].has_variables || instance != step.formula(terms_) || terms_.occurs(term, result))
        return false;
      const Value guard = normalise(step.condition);
      if (guard.term != Id::True) return false;
      StepId holds = log.instance(log.assume(rule->formula(terms_)), bindings);
      if (step.condition != Id::True) {
        const std::array sides{log.restate(terms_.negate(step.condition), Id::False, guard.proof), StepId::Reflexivity};
        holds = log.transport(instance, terms_.same(step.left, step.right), holds,
                              log.add(Rule::Congruence, sides, std::array{instance}));
      }
      found = {result, log.restate(step.left, step.right, holds)};
      if (!matcher.before().empty() || !matcher.after().empty())
        found.proof = in_context(term, step.left, matcher, found.proof);
      return true;
    };
    if (rule->left == term ? visit() : matcher.match_call(rule->left, term, visit)) break;
  }
  return found;
}

// None if the left side, though equal to the term, cannot be brought into its form.
Value Normaliser::apply(Id term, const Equation& equation, Matcher& matcher, const Replacements& bindings,
                        StepId guard) {
  const ScopedValue with_matches(matcher.bindings(), bindings);
  const Id result = matcher.instance(equation.rhs);
  if (is_concrete()) return {result};
  Ids instance;
  for (const Id variable : equation.variables) instance.push_back(replacement_for(bindings, variable));
  StepId proof = log.add(Rule::Equation, std::array{guard}, as_span(instance), equation.index);
  if (!matcher.before().empty() || !matcher.after().empty())
    proof = in_context(term, terms_.replace(equation.lhs, bindings), matcher, proof);
  if (matcher.conditions().empty()) return {result, proof};
  const Id redex = matcher.instance(equation.lhs);
  const Value normal = redex == term                ? Value{term}
                       : terms_[redex].args.empty() ? Value()
                                                    : with_normal_arguments(redex);
  return normal.term == term ? Value{result, log.chain(log.restate(term, redex, normal.proof), proof)} : Value();
}

Normaliser::Step Normaliser::try_equation(Id term, const Equation& equation, Excuse is_excused) {
  Step found;
  const auto note = [&](Id blocking) {
    if (found.obstacle == Id::None && blocking != Id::False) found.obstacle = blocking;
    return false;
  };
  const auto is_possible = [&](Id condition) { return normalise(condition).term != Id::False; };
  const FunctionRef<bool(Id)> may_hold(is_possible);
  Matcher matcher(values_,
                  equation.standing == Standing::Definition ? Matcher::Reach::Possible : Matcher::Reach::Written);
  matcher.may_hold = &may_hold;
  matcher.match_call(equation.lhs, term, [&] {
    const Id blocking = matcher.obstacle() == Id::None ? Id::None : live(matcher.obstacle());
    if (matcher.obstacle() != Id::None && blocking == Id::None) return false;
    for (const Id condition : matcher.conditions()) {
      const Id value = normalise(condition).term;
      // Whether a state is some constant is nothing to split on.
      const bool is_about_states =
          terms_[value].shape == Shape::Same &&
          terms_.sorts().same_kind(terms_[terms_[value].args[0]].sort, prover_.policy().opaque) &&
          prover_.policy().opaque != SortId::Universal;
      if (value != Id::True) return is_about_states ? false : note(value);
    }
    if (blocking != Id::None) return note(blocking);
    Replacements bindings = matcher.bindings();
    if (const Id matched = bind_matches(equation, bindings); matched != Id::True) return note(matched);
    if (bindings.size() < equation.variables.size()) return false;
    // A law that gives its own left side back would go round in a circle.
    if (equation.standing != Standing::Definition && terms_.occurs(term, terms_.replace(equation.rhs, bindings)))
      return false;
    const Value guard = normalise(reading_.overlaps().guard(
        equation, bindings, [&](const Overlap& overlap) { return is_excused(overlap, bindings); }));
    if (guard.term != Id::True) {
      for (const Overlap* overlap :
           guard.term == Id::False && !is_concrete() ? reading_.overlaps().of(equation) : OverlapList()) {
        if (!overlap->is_law && !overlap->is_exception && !is_excused(*overlap, bindings))
          add_unique(prover_.unexcused, overlap);
      }
      return note(guard.term);
    }
    found.result = apply(term, equation, matcher, bindings, guard.proof);
    return found.result.term != Id::None;
  });
  return found;
}

Normaliser::Step Normaliser::try_axioms(Id term, const EquationList& axioms) {
  Step outcome;
  for (const Equation* axiom : axioms) {
    if (axiom->is_ground() && axiom->lhs != term && !terms_.is_assoc(terms_[axiom->lhs].symbol)) continue;
    const Step taken = try_equation(term, *axiom, [](const Overlap&, const Replacements&) { return false; });
    if (taken.result.term != Id::None) return taken;
    if (outcome.obstacle == Id::None) outcome.obstacle = taken.obstacle;
  }
  return outcome;
}

Normaliser::Step Normaliser::try_definitions(Id term) {
  const SymbolId symbol = terms_[term].symbol;
  const bool is_barred = !is_concrete() && contains(prover_.bench().conditions.barred(), symbol);
  Step outcome;
  SmallVector<const Equation*> undecided;
  const auto is_excused = [&](const Overlap& overlap, const Replacements& bindings) {
    if (!is_concrete()) {
      if (!prover_.excuses(overlap)) return false;
      add_unique(log.certificate.excused, &overlap);
      return true;
    }
    // In a model, a rival that has been tried and is not waiting for anything does not apply.
    if (overlap.kind == Overlap::Kind::Builtin)
      return std::ranges::all_of(terms_[term].args, [&](Id arg) { return is_value(arg); });
    const bool waits = overlap.kind == Overlap::Kind::Earlier
                           ? contains(undecided, overlap.rival)
                           : obstacle(terms_.replace(overlap.part, bindings)) != Id::None;
    return !waits || prover_.bench().kernel.has_proof(reading_.conditions().of_overlap(overlap));
  };
  for (const Equation* equation : prover_.definitions(symbol)) {
    if (is_barred && equation->standing == Standing::Definition) continue;
    const Step taken = try_equation(term, *equation, is_excused);
    if (taken.result.term != Id::None) return {taken.result};
    if (taken.obstacle == Id::None || equation->standing == Standing::Prelude) continue;
    undecided.push_back(equation);
    const bool is_condition = terms_.is_boolean(taken.obstacle) && taken.obstacle != term;
    if (outcome.obstacle == Id::None || (is_condition && !terms_.is_boolean(outcome.obstacle)))
      outcome.obstacle = taken.obstacle;
  }
  return outcome;
}

bool Normaliser::is_rigid(Id term) {
  const Node& node = terms_[term];
  if (node.shape != Shape::Application || values_.is_built(term))
    return values_.is_rigid_if_normal(term) && obstacle(term) == Id::None;
  const Vocabulary& vocabulary = prover_.vocabulary();
  return is_concrete() && node.args.empty() && vocabulary.role(node.symbol) == OpRole::Unknown &&
         values_.is_open(node.sort) && (!constants_vary || vocabulary.is_named_in_pattern(node.symbol));
}

bool Normaliser::is_value(Id term) {
  const Node& node = terms_[term];
  if (!node.is_ground()) return false;
  budget::poll();
  const auto known = memo_.find(term);
  if (known != memo_.end() && known->second.is_value) return true;
  // With values for arguments, a constructor that is not waiting for a condition has its final form.
  const bool is_final = values_.is_built(term) ? obstacle(term) == Id::None : is_rigid(term);
  if (!is_final || !std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); })) return false;
  if (known != memo_.end()) known->second.is_value = true;
  return true;
}

}  // namespace doppio::solve
