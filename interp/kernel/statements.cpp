// From judgements to theorems.
#include "kernel/kernel.h"

namespace doppio::kernel {

using namespace logic;

Id intern_hypothesis(TermPool& terms, const Hypothesis& hypothesis) {
  Replacements bound;
  for (const Expr& variable : hypothesis.bound)
    bound.push_back({terms.leaf(Shape::Unknown, variable), terms.leaf(Shape::Variable, variable)});
  return terms.replace(terms.intern(hypothesis.formula, Shape::Unknown), bound);
}

bool Theorem::holds_in(const Reading& reading) const {
  return footprint_ && reading.module()->includes(module_.get()) && footprint_->is_kept_by(reading);
}

bool is_invariant_of(const Theorem& theorem, const Reading& reading, const System& system) {
  const auto* invariant = std::get_if<Invariant>(&theorem.statement());
  return invariant && invariant->system.style == system.style && invariant->system.origins == system.origins &&
         invariant->system.moves == system.moves && theorem.holds_in(reading);
}

Draft Kernel::state(Implication implication, const Judgement& proof, Hypotheses hypotheses) const {
  Sequent sequent{{}, terms_.intern(implication.goal, Shape::Unknown)};
  std::vector<Root> roots;
  Basis basis;
  std::erase_if(implication.hypotheses, [](const Hypothesis& hypothesis) { return hypothesis.proof != nullptr; });
  for (const Hypothesis& hypothesis : implication.hypotheses) {
    sequent.hypotheses.push_back(intern_hypothesis(terms_, hypothesis));
    if (contains(proof.sequent_.hypotheses, sequent.hypotheses.back())) basis.terms.insert(sequent.hypotheses.back());
  }
  for (const Expr& assumption : implication.assumptions) {
    roots.push_back({assumption, {}, sequent.hypotheses});
    sequent.hypotheses.push_back(terms_.intern(assumption, Shape::Unknown));
  }
  roots.push_back({implication.goal, {}, sequent.hypotheses});
  add_proof(proof, sequent, basis);
  Draft draft(*this, std::move(implication));
  draft.roots_ = std::move(roots);
  draft.basis_ = std::move(basis);
  draft.takes_hypotheses_ = hypotheses == Hypotheses::ArePremises;
  draft.is_reusable_ = sequent.hypotheses.empty() && !draft.takes_hypotheses_;
  return draft;
}

Expr state_variable(const Sort* state) { return Expr::variable(Name("state#"), state); }

Exprs formulas_of(const Signature& signature, const Invariant& invariant, const Sort* state) {
  Exprs all;
  for (const Expr& formula : invariant.formulas)
    all.push_back(substitute(formula, {{state_variable(invariant.system.state), state_variable(state)}}));
  for (const Operator* predicate : invariant.predicates)
    all.push_back(invariant_at(signature, predicate, state, state_variable(state)));
  return all;
}

Property property_of(const Signature& signature, const Operator* predicate, const Sort* sort, const Expr& state,
                     std::span<const Witness> witnesses) {
  Property property{invariant_at(signature, predicate, sort, state)};
  Exprs others = property.formula.args();
  for (const Witness& witness : witnesses) {
    require(witness.place < witness.predicate->arity(), "a witness is for an argument");
    if (witness.predicate == predicate) std::erase(others, property.formula.arg(witness.place));
  }
  for (const Witness& witness : witnesses) {
    if (witness.predicate != predicate) continue;
    require(witness.skolem->arity() == others.size(), "a Skolem operator takes the other variables");
    property.witnesses.push_back({property.formula.arg(witness.place), Expr::application(witness.skolem, others)});
  }
  return property;
}

// Any model of the module then stays one if each is made to choose a value that will do, wherever there is one.
void Kernel::check_skolems(std::span<const Property> properties, const Exprs& others) const {
  const Module& block = *reading_.module();
  const Signature& signature = terms_.signature();
  Exprs elsewhere = others;
  for (const Property& property : properties) elsewhere.push_back(property.formula);
  for (const auto& op : block.own_operators()) elsewhere.push_back(op->identity);
  for (const Property& property : properties) {
    Exprs arguments = variables_of(property.formula);
    for (const Binding& witness : property.witnesses)
      require(std::erase(arguments, witness.variable) == 1, "a witness is for an argument");
    for (const Binding& witness : property.witnesses) {
      const Expr& call = witness.value;
      require(call.is_application() && call.args() == arguments && call.op()->result == witness.variable.sort() &&
                  std::ranges::equal(arguments, call.op()->arguments, {}, &Expr::sort),
              "a Skolem operator takes the other variables");
      const SymbolId id = signature.symbol_of(call);
      const Symbol& symbol = signature.symbol(id);
      const Attributes& laws = symbol.attributes;
      const auto is_it = [&](const Expr& part) { return part.is_application() && part.op()->name == call.op()->name; };
      require(block.base() && block.own_axioms().empty() && &reading_.vocabulary().owner(call.op()) == &block &&
                  reading_.vocabulary().role(id) == OpRole::Unknown && symbol.ranks.size() == 1 && !laws.assoc &&
                  !laws.comm && !laws.idem && laws.identity_use == IdentityUse::None &&
                  std::ranges::none_of(elsewhere, [&](const Expr& term) { return any_subterm(term, is_it); }),
              "a Skolem operator is new, and nothing constrains it");
      elsewhere.push_back(call);
    }
  }
}

Draft Kernel::state_invariant(const Sort* state, const Start& start, const std::vector<const Operator*>& predicates,
                              std::span<const TheoremPtr> known, std::span<const StepProof> proofs,
                              const Exprs& assumed, std::span<const Witness> witnesses) const {
  std::vector<Property> properties;
  for (const Operator* predicate : predicates)
    properties.push_back(property_of(terms_.signature(), predicate, state, state_variable(state), witnesses));
  Draft draft = state_invariant(state, start, properties, assumed, known, proofs);
  auto& invariant = std::get<Invariant>(draft.statement_);
  invariant.formulas.clear();
  for (const Property& property : properties) {
    if (property.witnesses.empty()) invariant.predicates.push_back(property.formula.op());
  }
  return draft;
}

// By induction on the length of a run, all the properties hold before a step. The known invariants hold after it too.
Draft Kernel::state_invariant(const Sort* state, const Start& start, std::span<const Property> properties,
                              const Exprs& assumed, std::span<const TheoremPtr> known,
                              std::span<const StepProof> proofs) const {
  const System system = read_system(reading_, state, start);
  require(system.moves.uncovered.empty(), "the steps of every rule are listed");
  std::vector<Step> steps = system.origins;
  steps.insert(steps.end(), system.moves.steps.begin(), system.moves.steps.end());
  const Expr any_state = state_variable(state);
  const std::vector<Step> in_place{{{}, {}, any_state}};
  Invariant invariant{system, {}, {}, assumed};
  std::size_t count = 0;
  for (const Property& property : properties) {
    (property.witnesses.empty() ? invariant.formulas : invariant.witnessed).push_back(skolemised(property));
    for (const Binding& witness : property.witnesses)
      require(witness.variable != any_state, "a witness is for an argument");
    count += property.follows ? 1 : steps.size();
  }
  require(!properties.empty() && proofs.size() == count, "there is a proof for each predicate and step");
  Exprs others = assumed;
  for (const Step& step : steps) others.insert(others.end(), {step.before, step.after, step.condition});
  check_skolems(properties, others);
  Draft draft(*this, invariant);
  draft.is_reusable_ = assumed.empty() && invariant.witnessed.empty();
  std::vector<std::pair<Expr, TheoremPtr>> given;
  for (const Expr& formula : assumed) given.emplace_back(formula, nullptr);
  for (const TheoremPtr& theorem : known) {
    require(is_invariant_of(*theorem, reading_, system), "a known invariant is of this system");
    for (const Expr& formula : formulas_of(terms_.signature(), std::get<Invariant>(theorem->statement_), state))
      given.emplace_back(formula, theorem);
  }
  // The parameters stay variables. Each obligation has all the properties, mostly in a state that another has too.
  HashMap<std::pair<Expr, Id>, Id> in_state;
  const auto at = [&](const Expr& formula, const Expr& term, const Replacements& unknowns) {
    const Id value = terms_.replace(terms_.intern(term, Shape::Variable), unknowns);
    Id& known = in_state.try_emplace({formula, value}, Id::None).first->second;
    if (known == Id::None)
      known =
          terms_.replace(terms_.intern(formula, Shape::Variable), {{terms_.leaf(Shape::Variable, any_state), value}});
    return known;
  };
  const auto variables_of_step = [&](const Step& step) {
    Exprs variables;
    for (const Expr* part : {&step.before, &step.after, &step.condition}) collect_variables(*part, variables);
    return variables;
  };
  Exprs held;
  for (const Property& property : properties) held.push_back(skolemised(property));
  for (std::size_t index = 0; index < properties.size(); ++index) {
    const Expr& formula = properties[index].formula;
    const Substitution& witnesses = properties[index].witnesses;
    for (const Step& step : properties[index].follows ? in_place : steps) {
      const Replacements& unknowns = proofs.front().unknowns;
      const Judgement& proof = proofs.front().proof;
      proofs = proofs.subspan(1);
      Exprs variables = variables_of_step(step);
      for (const Expr& parameter : variables_of(formula)) {
        require(parameter == any_state || !contains(variables, parameter), "a step and a property share no variable");
        if (parameter != any_state && substitute(parameter, witnesses) == parameter) variables.push_back(parameter);
      }
      require(unknowns.size() == variables.size(), "only the variables of the obligation are named");
      std::vector<Id> arbitrary;
      for (const Expr& variable : variables) {
        const std::array name{replacement_for(unknowns, terms_.leaf(Shape::Variable, variable))};
        std::span<const Id> fresh = name;
        name_parts(terms_, terms_.leaf(Shape::Variable, variable), fresh, arbitrary);
      }
      const auto instance = [&](const Expr& general, const Expr& term) {
        return terms_.replace(at(general, term, unknowns), unknowns);
      };
      Replacements chosen;
      for (const Binding& witness : witnesses)
        chosen.push_back({terms_.leaf(Shape::Variable, witness.variable),
                          instance(witness.value, step.before ? step.before : step.after)});
      Sequent obligation{{}, terms_.replace(instance(formula, step.after), chosen)};
      if (!witnesses.empty()) obligation.hypotheses.push_back(terms_.negate(instance(formula, step.after)));
      if (step.condition)
        obligation.hypotheses.push_back(terms_.replace(terms_.intern(step.condition, Shape::Variable), unknowns));
      if (step.before) obligation.hypotheses.push_back(instance(held[index], step.before));
      for (std::size_t other = 0; other < properties.size(); ++other) {
        if (step.before) obligation.hypotheses.push_back(at(held[other], step.before, unknowns));
        if (other < index) obligation.hypotheses.push_back(at(held[other], step.after, unknowns));
      }
      for (const auto& [other, theorem] : given) {
        for (const Expr* term : {&step.before, &step.after}) {
          if (!*term || contains(obligation.hypotheses, at(other, *term, unknowns))) continue;
          obligation.hypotheses.push_back(at(other, *term, unknowns));
          if (theorem && contains(proof.sequent_.hypotheses, obligation.hypotheses.back()))
            add_unique(draft.basis_.theorems, theorem);
        }
      }
      add_proof(proof, obligation, draft.basis_);
    }
    draft.roots_.push_back({formula, formula.is_application() ? formula.op()->span : Span()});
  }
  for (const Expr& call : system.composites) draft.roots_.push_back({call, call.op()->span, {}, state});
  for (const Step& step : steps) {
    Replacements namesakes;
    for (const Expr& variable : variables_of_step(step))
      namesakes.push_back({terms_.leaf(Shape::Variable, variable), terms_.leaf(Shape::Unknown, variable)});
    Ids guards;
    for (const Property& property : step.before ? properties : properties.first(0))
      guards.push_back(at(skolemised(property), step.before, namesakes));
    const Span span = step.rule ? step.rule->span : Span();
    if (step.before) draft.basis_.terms.insert(terms_.intern(step.before, Shape::Unknown));
    if (step.condition) draft.roots_.push_back({step.condition, span, guards});
    if (step.condition) guards.push_back(terms_.intern(step.condition, Shape::Unknown));
    // An action that is a constructor is not evaluated: its observations are.
    const bool is_evaluated =
        system.style == System::Style::Rules || !reading_.values().is_built(terms_.intern(step.after, Shape::Unknown));
    draft.roots_.push_back({step.after, span, guards, is_evaluated ? state : nullptr});
  }
  return draft;
}

Draft Kernel::state_part_of(const TheoremPtr& whole, const std::vector<const Operator*>& predicates) const {
  const auto* invariant = std::get_if<Invariant>(&whole->statement_);
  const Module& block = *whole->module_;
  require(invariant && whole->footprint_ && block.base() == reading_.module(),
          "it is an invariant of a block on this module");
  require(std::ranges::all_of(predicates, [&](const Operator* op) { return contains(invariant->predicates, op); }),
          "it has the predicates");
  const std::optional<Footprint> rest = whole->footprint_->without_definitions_of(block);
  require(rest && rest->is_kept_by(reading_), "the block only defines new operators");
  require(invariant->system == read_system(reading_, invariant->system.state, invariant->system.start),
          "the system is the same");
  Draft draft(*this, Invariant{invariant->system, predicates});
  draft.is_reusable_ = true;
  draft.basis_.theorems.push_back(whole);
  return draft;
}

Draft Kernel::state_by_graph_argument(Statement statement, std::span<const TheoremPtr> premises,
                                      std::vector<Root> roots) const {
  const auto* invariant = std::get_if<Invariant>(&statement);
  require(invariant ? invariant->system == read_rules(reading_, invariant->system.state, invariant->system.start)
                    : std::holds_alternative<Temporal>(statement),
          "a graph argument is about the runs of the rules");
  Draft draft(*this, std::move(statement));
  draft.is_reusable_ = invariant != nullptr;
  draft.roots_ = std::move(roots);
  for (const TheoremPtr& premise : premises) add_unique(draft.basis_.theorems, premise);
  return draft;
}

Kernel::Needs Kernel::needs(const Draft& draft) const {
  require(draft.maker_ == this, "the draft is about this module");
  Closure closure;
  close(draft.basis_, closure);
  const Range range = std::holds_alternative<Invariant>(draft.statement_) ? Range::Runs : Range::AllValues;
  // The proof of a condition may use further operators, which have conditions of their own.
  while (true) {
    const std::size_t known = closure.basis.terms.size() + closure.basis.unfolded.size();
    std::vector<Id> more(closure.basis.terms.begin(), closure.basis.terms.end());
    for (const SymbolId symbol : closure.basis.unfolded)
      more.push_back(reading_.equations().definitions(symbol)[0]->lhs);
    Cone cone = reading_.cone(draft.roots_, more, range, [&](ConditionId id) {
      if (has_proof(id)) close(id, closure);
      return has_proof(id);
    });
    for (const ConditionId id : cone.conditions) close(id, closure);
    if (closure.basis.terms.size() + closure.basis.unfolded.size() > known) continue;
    const ConditionIds all = closure.unshown;
    std::erase_if(closure.unshown, [&](ConditionId id) {
      const Condition& condition = reading_.conditions()[id];
      if (condition.method == Condition::Method::Runs) return contains(all, *condition.implied_by);
      const auto is_wider = [&](ConditionId other) {
        const EquationList& group = reading_.conditions()[other].group;
        return other != id && std::ranges::includes(group, condition.group, {}, &Equation::index, &Equation::index);
      };
      return condition.method == Condition::Method::Model &&
             (draft.takes_hypotheses_ || std::ranges::any_of(all, is_wider));
    });
    std::vector<const Axiom*> hypotheses;
    for (const ConditionId id : closure.basis.conditions) {
      for (const Equation* axiom : reading_.conditions()[id].group) {
        if (axiom->standing == Standing::Hypothesis && !axiom->is_law) add_unique(hypotheses, axiom->written);
      }
    }
    return {std::move(cone), std::move(closure.unshown), std::move(closure.basis.theorems), std::move(hypotheses)};
  }
}

TheoremPtr Kernel::conclude(const Draft& draft) const {
  require(!draft.basis_.is_in_free_model, "the proof holds in every model");
  Needs needed = needs(draft);
  std::vector<SideCondition> provisos;
  for (const ConditionId id : needed.unshown) add_unique(provisos, reading_.conditions()[id].subject);
  for (const TheoremPtr& earlier : needed.theorems) {
    for (const SideCondition& proviso : earlier->provisos_) add_unique(provisos, proviso);
    if (!draft.is_reusable_ || !earlier->footprint_) continue;
    for (const SymbolId symbol : earlier->footprint_->symbols(reading_)) add_unique(needed.cone.symbols, symbol);
    for (const SortId sort : earlier->footprint_->sorts(reading_)) add_unique(needed.cone.sorts, sort);
  }
  std::shared_ptr<const Footprint> footprint;
  if (draft.is_reusable_) footprint = std::make_shared<Footprint>(reading_, needed.cone.symbols, needed.cone.sorts);
  return TheoremPtr(new Theorem(reading_.module(), draft.statement_, std::move(provisos), std::move(needed.hypotheses),
                                std::move(footprint)));
}

}  // namespace doppio::kernel
