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

void Normaliser::retract_all() {
  undo(0);
  forget();
}

void Normaliser::forget() {
  memo_.clear();
  steps_.clear();
}

bool Normaliser::is_current(Entry& entry) {
  if (entry.value.term == Id::None || !assumptions_.is_unchanged(entry.asked, entry.checked)) return false;
  entry.checked = assumptions_.now();
  asked_.add(entry.asked);
  return true;
}

Normaliser::Entry* Normaliser::entry_of(Id term) {
  const auto found = memo_.find(term);
  if (found == memo_.end()) return nullptr;
  if (found->second.value.term == Id::None || is_current(found->second)) return &found->second;
  normalise(term);
  return &memo_.at(term);
}

Id Normaliser::obstacle(Id term) {
  const Entry* entry = entry_of(term);
  return entry ? entry->obstacle : Id::None;
}

bool Normaliser::is_plain(Id term) {
  const Entry* entry = entry_of(term);
  return !entry || entry->is_plain;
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
  if (os::wants_new_stack()) return os::on_new_stack([&] { return normalise(term); });
  const Shape shape = terms_[term].shape;
  if (shape == Shape::Truth || shape == Shape::Literal || shape == Shape::Element) return {term};
  // An entry with no value is of a term that is being rewritten. A condition of an equation on `_=_`, or on a
  // constructor, may ask about that very term.
  const auto [known, is_new] = memo_.try_emplace(term, Entry{{}, term});
  if (!is_new) {
    Entry& entry = known->second;
    if (is_current(entry)) return entry.value;
    if (entry.value.term == Id::None && shape == Shape::Application && entry.obstacle != Id::None)
      throw GiveUp{Limit::Circle};
    if (entry.value.term == Id::None) return {term};
    entry = {{}, term};
  }
  budget::poll();
  Fuel& fuel = prover_.fuel();
  if (depth_ == 0) work_limit_ = fuel.spent + limits::kStepsForOneTerm;
  if (++fuel.spent > work_limit_ || depth_ > limits::kDeepestRewriting) throw GiveUp{Limit::Rewrites};
  const ScopedValue deeper(depth_, depth_ + 1);
  const Assumptions::Questions outer = std::exchange(asked_, {});
  Entry entry = rewrite(term);
  entry.checked = assumptions_.now();
  entry.asked = asked_;
  asked_.add(outer);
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
    return {next, Id::None, false};
  if (next.term == term) {
    const Step taken = step_at_top(term);
    if (taken.result.term == Id::None) {
      const auto is_condition = [&](Id part) { return terms_.is_boolean(part) && terms_[part].shape != Shape::Truth; };
      const bool waits = taken.obstacle != Id::None && taken.obstacle != term && is_condition(taken.obstacle);
      return {{term}, taken.obstacle, !waits && std::ranges::none_of(node.args, [&](Id arg) {
                return is_condition(arg) || !is_plain(arg);
              })};
    }
    next = taken.result;
  }
  const Value value = normalise(next.term);
  return {{value.term, log.chain(next.proof, value.proof)}, Id::None, false};
}

Normaliser::Step Normaliser::step_at_top(Id term) {
  asked_.add(term);
  if (const Value* assumed = assumptions_.find(term)) return {*assumed};
  if (const auto known = steps_.find(term); known != steps_.end()) return known->second;
  const Assumptions::Questions outer = std::exchange(asked_, {});
  Step taken = step(term);
  if (is_simpler && taken.result.term == Id::None) taken.result = try_rewrites(term);
  if (asked_.is_empty()) steps_.emplace(term, taken);
  asked_.add(outer);
  return taken;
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
  if (const Value rewritten = is_simpler ? Value() : try_rewrites(term); rewritten.term != Id::None) return {rewritten};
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
  if (is_done && undefined_calls && contains(prover_.bench().conditions.watched(), node.symbol) &&
      std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); }))
    add_unique(*undefined_calls, term);
  if (is_done) return by_definition;
  if (!is_concrete()) return {by_axiom.result, plainer(term, by_definition.obstacle, by_axiom.obstacle)};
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
  // Where a split gives the constructors, an axiom that only restates the equality would undo the split.
  const auto can_be_split = [&](Id side) {
    if (!values_.is_built(side)) return values_.is_closed(values_.sort_of(side));
    return !terms_.is_assoc(terms_[side].symbol) && prover_.definitions(terms_[side].symbol).empty() &&
           values_.is_closed(terms_[side].sort);
  };
  const bool has_to_decide = !free_steps && can_be_split(a) && can_be_split(b);
  if (const Step by_axiom =
          try_axioms(equality, prover_.equalities(terms_.sorts().kind(terms_[a].sort)), has_to_decide);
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
    if (is_simpler && !terms_.has_head(term, terms_[rule->left].symbol)) continue;
    Matcher matcher(values_, Matcher::Reach::Written);
    const auto visit = [&] {
      const Replacements bindings = matcher.bindings();
      const Rewrite step{terms_.replace(rule->left, bindings), terms_.replace(rule->right, bindings),
                         terms_.replace(rule->condition, bindings)};
      if (is_simpler && !(*is_simpler)(step)) return false;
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

// Of two obstacles to `term`, a condition is better to split on than a term whose constructor is needed.
Id Normaliser::plainer(Id term, Id first, Id second) const {
  const auto is_condition = [&](Id obstacle) {
    return obstacle != Id::None && obstacle != term && terms_.is_boolean(obstacle);
  };
  return first == Id::None || (is_condition(second) && !is_condition(first)) ? second : first;
}

Normaliser::Step Normaliser::try_equation(Id term, const Equation& equation, Excuse is_excused) {
  Step found;
  const auto note = [&](Id blocking) {
    if (blocking != Id::False) found.obstacle = plainer(term, found.obstacle, blocking);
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

// A quick look at the heads of the arguments, for a left side that has to match as it is written.
bool Normaliser::may_match(Id lhs, Id term) const {
  const Node& wanted = terms_[lhs];
  const Ids& args = terms_[term].args;
  const auto fits = [&](Id pattern, Id subject) {
    const Node& part = terms_[pattern];
    if (part.shape == Shape::Variable) return terms_.sorts().leq(values_.sort_of(subject), part.sort);
    return part.shape != Shape::Application || terms_.has_head(subject, part.symbol) ||
           terms_.head(pattern).matches_identity();
  };
  if (wanted.shape == Shape::Application && (terms_.is_assoc(wanted.symbol) || terms_.head(lhs).matches_identity()))
    return true;
  if (!wanted.has_variables) return lhs == term;
  return std::ranges::equal(wanted.args, args, fits) ||
         (args.size() == 2 && fits(wanted.args[0], args[1]) && fits(wanted.args[1], args[0]));
}

// An argument that does not have the constructor that the left side asks for, and is built or is a state. An observer
// has an equation for each action, and all but one are ruled out by this alone.
Id Normaliser::clash(const Equation& definition, Id term) const {
  const Symbol& head = terms_.head(term);
  const Ids& patterns = terms_[definition.lhs].args;
  const Ids& args = terms_[term].args;
  if (head.attributes.assoc || head.is_comm() || head.identity_owner || patterns.size() != args.size()) return Id::None;
  const auto is_free = [&](Id part) {
    return values_.is_built(part) && !terms_.head(part).attributes.assoc && !terms_.head(part).identity_owner;
  };
  for (std::size_t i = 0; i < args.size(); ++i) {
    const Node& pattern = terms_[patterns[i]];
    if (pattern.shape != Shape::Application || terms_.has_head(args[i], pattern.symbol) || !is_free(patterns[i]))
      continue;
    const bool is_any_state = terms_[args[i]].shape == Shape::Unknown && !pattern.args.empty() &&
                              terms_[args[i]].sort == prover_.policy().opaque;
    if (is_any_state || is_free(args[i])) return args[i];
  }
  return Id::None;
}

Normaliser::Step Normaliser::try_axioms(Id term, const EquationList& axioms, bool has_to_decide) {
  Step outcome;
  for (const Equation* axiom : axioms) {
    if (!may_match(axiom->lhs, term) || (has_to_decide && terms_[axiom->rhs].shape != Shape::Truth)) continue;
    const Step taken = try_equation(term, *axiom, [](const Overlap&, const Replacements&) { return false; });
    if (taken.result.term != Id::None && !prover_.may_rely_on(*axiom)) continue;
    if (taken.result.term != Id::None) return taken;
    outcome.obstacle = plainer(term, outcome.obstacle, taken.obstacle);
  }
  return outcome;
}

Normaliser::Step Normaliser::try_definitions(Id term) {
  const SymbolId symbol = terms_[term].symbol;
  const bool is_barred = !is_concrete() && contains(prover_.bench().conditions.barred(), symbol);
  Step outcome;
  SmallVector<const Equation*> undecided;
  Replacement last_unlike{Id::None, Id::None};  // With what it waits for.
  const auto is_excused = [&](const Overlap& overlap, const Replacements& bindings) {
    if (!is_concrete()) {
      if (!prover_.excuses(overlap)) return false;
      add_unique(log.certificate.excused, &overlap);
      return true;
    }
    if (overlap.is_law) return true;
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
    const Id unlike = clash(*equation, term);
    if (unlike != Id::None && values_.is_rigid(unlike)) continue;
    if (unlike != Id::None && unlike != last_unlike.from) last_unlike = {unlike, live(unlike)};
    const Step taken = unlike == Id::None ? try_equation(term, *equation, is_excused) : Step{{}, last_unlike.to};
    if (taken.result.term != Id::None) return {taken.result};
    if (taken.obstacle == Id::None || equation->standing == Standing::Prelude) continue;
    undecided.push_back(equation);
    outcome.obstacle = plainer(term, outcome.obstacle, taken.obstacle);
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
  if (const Entry* known = entry_of(term); known && known->is_value) return true;
  // With values for arguments, a constructor that is not waiting for a condition has its final form.
  const bool is_final = values_.is_built(term) ? obstacle(term) == Id::None : is_rigid(term);
  if (!is_final || !std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); })) return false;
  if (Entry* known = entry_of(term)) known->is_value = true;
  return true;
}

}  // namespace doppio::solve
