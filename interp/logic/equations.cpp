#include "logic/equations.h"

#include <fmt/format.h>

#include <cassert>

#include "logic/comparisons.h"
#include "logic/equality.h"
#include "logic/matcher.h"
#include "logic/unifier.h"
#include "module/identity.h"
#include "module/theory.h"

namespace doppio::logic {
namespace {

bool is_unknown_constant(const Vocabulary& vocabulary, const Expr& term) {
  return term.is_application() && term.args().empty() &&
         vocabulary.role(vocabulary.signature().symbol_of(term)) == OpRole::Unknown;
}

bool names_constant(const Vocabulary& vocabulary, const Expr& lhs) {
  return any_subterm(lhs, [&](const Expr& part) { return !part.is(lhs) && is_unknown_constant(vocabulary, part); });
}

// An open sort has room for its constants to be new elements, so they can stay in a pattern. Any other has not.
Axiom with_constants_as_conditions(const Values& values, Axiom axiom) {
  const Signature& signature = values.vocabulary().signature();
  std::size_t count = 0;
  axiom.lhs = replace_subterms(axiom.lhs, [&](const Expr& part) {
    if (!is_unknown_constant(values.vocabulary(), part) || values.is_open(signature.sort_of(part))) return Expr();
    Expr variable = Expr::variable(Name(fmt::format("{}# {}", part.op()->name.view(), count++)), part.op()->result);
    const Expr is_it = Expr::application(signature.builtin_operator(Builtin::Identical), {variable, part});
    axiom.condition =
        axiom.condition ? Expr::application(signature.builtin_operator(Builtin::Conjunction), {is_it, axiom.condition})
                        : is_it;
    return variable;
  });
  return axiom;
}

// The matches that have to succeed for `condition` to hold. One under `or` or `not` need not, and so binds nothing.
void collect_matches(const Expr& condition, Exprs& matches) {
  if (!condition) return;
  if (has_builtin_head(condition, Builtin::Match)) matches.push_back(condition);
  for (const Builtin conjunction : {Builtin::And, Builtin::AndAlso, Builtin::Conjunction}) {
    if (!has_builtin_head(condition, conjunction)) continue;
    for (const Expr& part : condition.args()) collect_matches(part, matches);
  }
}

// `X := T` only names T.
Axiom with_names_expanded(const Signature& signature, Axiom axiom) {
  while (true) {
    Exprs matches;
    collect_matches(axiom.condition, matches);
    const auto found = std::ranges::find_if(matches, [&](const Expr& match) {
      return match.arg(0).is_variable() && !occurs_in(match.arg(0), axiom.lhs) &&
             !occurs_in(match.arg(0), match.arg(1)) &&
             signature.sorts().leq(signature.sort_of(match.arg(1)), signature.sort_of(match.arg(0)));
    });
    if (found == matches.end()) return axiom;
    const Expr& naming = *found;
    axiom = axiom.transformed([&](const Expr& part) { return substitute(part, {{naming.arg(0), naming.arg(1)}}); });
  }
}

// `idem` on a set is `X X = X` for any set X. It has the same normal forms for single elements X, and then a match is
// plain to see. Nothing if the elements cannot be listed.
std::vector<Axiom> idempotence_of_elements(const Values& values, SymbolId join, const Axiom& law) {
  TermPool& terms = values.terms();
  const SortOrder& sorts = terms.sorts();
  const SortId set = terms.signature().symbol(join).top().result;
  if (!values.vocabulary().is_constructor(join) || !terms.is_assoc(join) || !terms.is_comm(join) ||
      !values.is_closed(set))
    return {};
  std::vector<SortId> singles;
  for (const Sort* lower : sorts.declared()) {
    const SortId id = sorts.id(lower);
    if (sorts.leq(id, set) && !values.is_splice(join, terms.leaf(Shape::Variable, "X", id))) singles.push_back(id);
  }
  const auto is_within = [&](SortId id, SortId but) {
    return std::ranges::any_of(singles, [&](SortId other) { return other != but && sorts.leq(id, other); });
  };
  Ids elements;
  for (const SortId id : singles) {
    if (!is_within(id, id)) elements.push_back(terms.leaf(Shape::Variable, "X", id));
  }
  for (const Id pattern : values.cases(set)) {
    for (const Id element : terms.elements(join, pattern)) {
      const bool is_rest = terms[element].shape == Shape::Variable && terms[element].sort == set;
      if (is_rest || is_within(terms[element].sort, set)) continue;
      if (!values.is_built(element)) return {};
      add_unique(elements, element);
    }
  }
  std::vector<Axiom> laws(elements.size(), law);
  for (std::size_t i = 0; i < laws.size(); ++i) {
    laws[i].rhs = terms.to_expr(elements[i]);
    laws[i].lhs = law.lhs.with_args({laws[i].rhs, laws[i].rhs});
  }
  return laws;
}

// A formula that is true if the value of `subject` matches `pattern`.
Id may_match(const Values& values, Id pattern, Id subject, const Replacements& bindings) {
  TermPool& terms = values.terms();
  const auto by_shape = [&](Id term) {
    Ids ways;
    Matcher matcher(values, Matcher::Reach::Possible, bindings);
    matcher.match(pattern, term, [&] { return ways.emplace_back(terms.all(matcher.conditions())) == Id::True; });
    return terms.any(std::move(ways));
  };
  Ids parts{by_shape(subject)};
  // Of a call, it can at least be said that it is none of the constants that do not match.
  for (const Id value : values.is_closed(values.sort_of(subject)) ? values.cases(values.sort_of(subject)) : Ids()) {
    if (terms[value].is_ground() && by_shape(value) == Id::False)
      parts.push_back(terms.negate(terms.same(subject, value)));
  }
  return terms.all(std::move(parts));
}

}  // namespace

Id exclusion_of(const Values& values, const Axiom& axiom, Id lhs) {
  TermPool& terms = values.terms();
  Ids parts;
  std::vector<Id> applications;
  terms.collect(
      lhs,
      [&](Id part) {
        return terms[part].shape == Shape::Application && terms.identity(terms[part].symbol) != Id::None;
      },
      applications);
  if (applications.empty()) return Id::True;
  for (const Id application : applications) {
    const Id unit = terms.identity(terms[application].symbol);
    for (const Id arg : terms[application].args) {
      if (!terms.head(application).matches_identity() && terms[arg].shape == Shape::Variable &&
          terms.sorts().leq(terms[unit].sort, terms[arg].sort)) {
        parts.push_back(terms.negate(terms.same(arg, unit)));
      }
    }
  }
  for (const Substitution& identities : looping_instances(terms.signature(), axiom)) {
    Ids vanish;
    for (const Binding& binding : identities) {
      vanish.push_back(
          terms.same(terms.intern(binding.variable, Shape::Variable), terms.intern(binding.value, Shape::Variable)));
    }
    parts.push_back(terms.negate(terms.all(std::move(vanish))));
  }
  return terms.all(std::move(parts));
}

Equation read_equation(const Values& values, const Axiom& axiom) {
  TermPool& terms = values.terms();
  Equation equation{&axiom, with_names_expanded(terms.signature(), axiom)};
  const Axiom& read = equation.axiom;
  equation.lhs = terms.intern(read.lhs, Shape::Variable);
  equation.rhs = terms.intern(read.rhs, Shape::Variable);
  if (read.condition) equation.condition = terms.holds(terms.intern(read.condition, Shape::Variable));
  for (const Expr& variable : read.variables()) equation.variables.push_back(terms.leaf(Shape::Variable, variable));
  Exprs matches;
  collect_matches(read.condition, matches);
  for (const Expr& match : matches) {
    if (match.arg(0) == match.arg(1)) continue;
    equation.matches.push_back(
        {terms.intern(match.arg(0), Shape::Variable), terms.intern(match.arg(1), Shape::Variable)});
  }
  return equation;
}

Equation renamed_apart(TermPool& terms, const Equation& equation) {
  Equation copy = equation;
  Replacements renaming;
  for (Id& variable : copy.variables) {
    const Id primed = terms.leaf(Shape::Variable, terms[variable].leaf.name().str() + "# ", terms[variable].sort);
    renaming.push_back({std::exchange(variable, primed), primed});
  }
  for (Id* part : {&copy.lhs, &copy.rhs, &copy.condition, &copy.exclusion}) *part = terms.replace(*part, renaming);
  return copy;
}

Equations::Equations(const Values& values)
    : values_(values), terms_(values.terms()), definitions_(terms_.signature().symbol_count()) {
  const Vocabulary& vocabulary = values.vocabulary();
  const Module& module = vocabulary.module();
  for (const Module* part : module.closure()) {
    for (const auto& axiom : part->own_axioms()) owners_.emplace(axiom.get(), part);
  }
  HashSet<const Axiom*> is_definition;
  for (const SymbolId symbol : vocabulary.symbols()) {
    EquationList& list = definitions_[index_of(symbol)];
    for (const Axiom* axiom : module.theory().axioms(symbol)) {
      if (axiom->is_transition() || !axiom->executable) continue;
      const bool is_law = !owners_.contains(axiom) && !axiom->derived;
      const std::vector<Axiom> laws = is_law ? idempotence_of_elements(values, symbol, *axiom) : std::vector<Axiom>();
      for (const Axiom& law : laws) {
        Equation& of_element = add(law);
        of_element.written = axiom;
        of_element.is_law = true;
        list.push_back(&of_element);
      }
      if (!laws.empty()) continue;
      Equation& equation = add(*axiom);
      equation.is_law = is_law;
      // The reflexive case of a coarse `_=_` comes last, and yields like any other.
      const Builtin builtin = terms_.signature().symbol(symbol).builtin();
      if (axiom->from_prelude && builtin != Builtin::None && builtin != Builtin::Equals)
        equation.standing = Standing::Prelude;
      if (equation.standing == Standing::Prelude ? !terms_.has_head(equation.lhs, symbol)
                                                 : !has_form_of_definition(equation, symbol)) {
        // An attribute of an unknown operator is a hypothesis like its written laws.
        if (equation.is_law) axioms_.push_back(&equation);
        if (!equation.is_law) all_.pop_back();
        continue;
      }
      if (equation.standing == Standing::Definition && names_constant(vocabulary, axiom->lhs)) {
        const Axiom abstracted = with_constants_as_conditions(values, *axiom);
        const std::uint32_t index = equation.index;
        equation = read_equation(values, abstracted);
        equation.written = axiom;
        equation.index = index;
      }
      equation.exclusion = exclusion_of(values, equation.axiom, equation.lhs);
      list.push_back(&equation);
    }
    const EquationList siblings = list;
    std::erase_if(list, [&](const Equation* equation) { return is_overruled(*equation, siblings); });
    for (const Equation* equation : list) is_definition.insert(equation->written);
  }
  for (const Module* part : module.closure()) {
    for (const auto& axiom : part->own_axioms()) {
      if (axiom->is_transition() || axiom->from_prelude || is_definition.contains(axiom.get())) continue;
      const Equation& equation = add(*axiom);
      const bool is_catch_all = is_catch_all_equality(equation);
      if (is_catch_all) catch_all_sorts_.push_back(terms_[terms_[equation.lhs].args[0]].sort);
      if (!is_catch_all || !follows_reflexive_case(equation)) axioms_.push_back(&equation);
    }
  }
  read_comparisons();
  for (const Equation* axiom : axioms_)
    all_[axiom->index].standing = constrains_model(*axiom) ? Standing::Hypothesis : Standing::Consequence;
  may_reduce_.emplace();
}

void Equations::read_comparisons() {
  std::ranges::copy_if(axioms_, std::back_inserter(comparisons_),
                       [&](const Equation* axiom) { return compared_call(*this, *axiom) != Id::None; });
  if (comparisons_.empty()) return;
  const EquationList deciding = first_to_apply(*this, comparisons_);
  std::erase_if(axioms_, [&](const Equation* axiom) { return contains(comparisons_, axiom); });
  for (const Equation* comparison : comparisons_) all_[comparison->index].standing = Standing::Comparison;
  for (const EquationList& list : definitions_) {
    for (const Equation* definition : list) {
      if (definition->standing != Standing::Definition) continue;
      Equation& equation = all_[definition->index];
      equation.axiom.rhs = with_comparisons_made(values_, deciding, equation.axiom.rhs);
      equation.rhs = terms_.intern(equation.axiom.rhs, Shape::Variable);
      if (!equation.axiom.condition) continue;
      equation.axiom.condition = with_comparisons_made(values_, deciding, equation.axiom.condition);
      equation.condition = terms_.holds(terms_.intern(equation.axiom.condition, Shape::Variable));
    }
  }
}

Equation& Equations::add(const Axiom& axiom) {
  Equation& equation = all_.emplace_back(read_equation(values_, axiom));
  equation.index = static_cast<std::uint32_t>(all_.size() - 1);
  return equation;
}

bool Equations::has_form_of_definition(const Equation& equation, SymbolId head) const {
  const Vocabulary& vocabulary = values_.vocabulary();
  if (vocabulary.role(head) == OpRole::Unknown || !terms_.has_head(equation.lhs, head) ||
      vocabulary.is_assumption(*equation.written)) {
    return false;
  }
  // At a rank of the prelude's there is nothing left to define.
  const Symbol& symbol = terms_.signature().symbol(head);
  if (values_.is_builtin_call(equation.lhs)) return false;
  if (terms_[equation.lhs].args.size() > symbol.arity() && !vocabulary.is_constructor(head)) return false;
  const auto is_call = [&](Id part) {
    const Node& node = terms_[part];
    if (node.shape != Shape::Application) return !node.leaf;
    return !values_.is_built(part) && !(node.args.empty() && vocabulary.role(node.symbol) == OpRole::Unknown);
  };
  std::vector<Id> calls;
  for (const Id arg : terms_[equation.lhs].args) terms_.collect(arg, is_call, calls);
  for (const Replacement& match : equation.matches) terms_.collect(match.from, is_call, calls);
  return calls.empty();
}

// An equation on a named constant is an exception to the later ones of its own module, and to any `owise`. Beside
// others that it overlaps, it is meant to say what the constant is like.
bool Equations::is_overruled(const Equation& equation, const EquationList& siblings) const {
  if (equation.standing != Standing::Definition || !names_constant(values_.vocabulary(), equation.written->lhs))
    return false;
  const Equation apart = renamed_apart(terms_, equation);
  return std::ranges::any_of(siblings, [&](const Equation* other) {
    if (other == &equation || other->standing == Standing::Prelude) return false;
    if (other->index > equation.index && (other->axiom.otherwise || owner(*other) == owner(equation))) return false;
    // An importer that says it again does not change what it was.
    if (other->written->lhs == equation.written->lhs && owner(*other) != owner(equation) && owner(*other) &&
        owner(equation) && owner(*other)->includes(owner(equation)))
      return false;
    // The same constants in the same places make it an ordinary case, which the conditions tell apart.
    if (other->written->lhs.is_application() && names_constant(values_.vocabulary(), other->written->lhs) &&
        (other->written->condition || equation.written->condition)) {
      return false;
    }
    // So does a special case of the same constants that comes first.
    const auto is_not_mine = [&](const Expr& part) {
      return is_unknown_constant(values_.vocabulary(), part) && !occurs_in(part, equation.written->lhs);
    };
    if (other->index < equation.index && names_constant(values_.vocabulary(), other->written->lhs) &&
        !any_subterm(other->written->lhs, is_not_mine) &&
        variables_of(other->written->lhs).size() < variables_of(equation.written->lhs).size())
      return false;
    const Unifiers unifiers = unify(terms_, apart.lhs, other->lhs);
    return !unifiers.all.empty() || !unifiers.is_complete;
  });
}

bool Equations::is_catch_all_equality(const Equation& equation) const {
  const Node& lhs = terms_[equation.lhs];
  const auto is_variable = [&](Id side) { return terms_[side].shape == Shape::Variable; };
  return lhs.shape == Shape::Same && equation.axiom.executable && equation.condition == Id::True &&
         has_head(terms_.signature(), equation.axiom.lhs, Builtin::Equals) && lhs.args[0] != lhs.args[1] &&
         std::ranges::all_of(lhs.args, is_variable);
}

// `eq (X = Y) = false` after `eq (X = X) = true` adds nothing to what `_=_` means.
bool Equations::follows_reflexive_case(const Equation& equation) const {
  if (equation.rhs != Id::False) return false;
  const Ids& sides = terms_[equation.lhs].args;
  for (const Axiom* earlier :
       values_.vocabulary().module().theory().axioms(terms_.signature().symbol_of(equation.axiom.lhs))) {
    if (earlier == equation.written) return false;
    const Expr& side = earlier->lhs.arg(0);
    if (earlier->executable && !earlier->condition && side.is_variable() && side == earlier->lhs.arg(1) &&
        has_builtin_head(earlier->rhs, Builtin::True) && std::ranges::any_of(sides, [&](Id mine) {
          return terms_.sorts().leq(terms_[mine].sort, terms_.signature().sort_of(side));
        })) {
      return true;
    }
  }
  return false;
}

bool Equations::constrains_model(const Equation& equation) const {
  const Vocabulary& vocabulary = values_.vocabulary();
  const Node& lhs = terms_[equation.lhs];
  // One that an identity law takes all its calls from has to agree with that law, whatever a model chooses.
  const Expr& written = equation.axiom.lhs;
  if (written.is_application() && lhs.shape == Shape::Variable &&
      vocabulary.role(terms_.signature().symbol_of(written)) == OpRole::Defined)
    return false;
  const Id compared = lhs.shape == Shape::Same ? lhs.args[0] : equation.lhs;
  const bool is_data = terms_[compared].shape == Shape::Variable || values_.is_built(compared);
  if (is_data && !vocabulary.is_tight(terms_[compared].sort)) return true;
  const Id whole = formula(equation);
  // An equality between any two elements of an open sort can bound how many it has.
  const auto is_any_element = [&](Id side) {
    return terms_[side].shape == Shape::Variable && values_.is_open(terms_[side].sort);
  };
  std::vector<Id> bounds;
  terms_.collect(
      whole,
      [&](Id part) {
        return terms_[part].shape == Shape::Same && std::ranges::all_of(terms_[part].args, is_any_element);
      },
      bounds);
  if (!bounds.empty()) return true;
  return terms_[whole].has_unknowns ||
         std::ranges::any_of(reach(std::array{whole}), [&](SymbolId symbol) { return vocabulary.is_loose(symbol); });
}

const Module* Equations::owner(const Equation& equation) const {
  const auto found = owners_.find(equation.written);
  return found == owners_.end() ? nullptr : found->second;
}

bool Equations::has_catch_all_equality(SortId sort) const {
  return std::ranges::any_of(catch_all_sorts_, [&](SortId other) { return terms_.sorts().leq(sort, other); });
}

std::vector<SymbolId> Equations::reach(std::span<const Id> terms) const {
  std::vector<SymbolId> found;
  HashSet<Id> seen;
  std::vector<bool> is_found(definitions_.size());
  for (std::vector<Id> pending(terms.rbegin(), terms.rend()); !pending.empty();) {
    const Id term = pending.back();
    pending.pop_back();
    if (!seen.insert(term).second) continue;
    const Node& node = terms_[term];
    pending.insert(pending.end(), node.args.rbegin(), node.args.rend());
    if (node.shape != Shape::Application || is_found[index_of(node.symbol)]) continue;
    is_found[index_of(node.symbol)] = true;
    found.push_back(node.symbol);
    for (const Equation* equation : definitions(node.symbol))
      pending.insert(pending.end(), {equation->condition, equation->rhs, equation->lhs});
    if (const Id unit = terms_.identity(node.symbol); unit != Id::None) pending.push_back(unit);
  }
  return found;
}

Id Equations::formula(const Equation& equation) const {
  const Id sides = terms_.same(equation.lhs, equation.rhs);
  return equation.condition == Id::True ? sides : terms_.implies(equation.condition, sides);
}

Id Equations::may_apply(const Equation& definition, Id call) const {
  assert(definition.standing == Standing::Definition);
  const Ids conjuncts = terms_.conjuncts(definition.condition);
  Ids ways;
  Matcher matcher(values_, Matcher::Reach::Possible);
  matcher.match_call(definition.lhs, call, [&] {
    Ids parts = matcher.conditions();
    if (const Id obstacle = matcher.obstacle(); obstacle != Id::None) {
      // Such a term has another shape than it is written in only if an equation gives it one.
      if (values_.is_reducible(obstacle) && values_.is_rigid_if_normal(obstacle)) parts.push_back(may_reduce(obstacle));
    } else {
      const auto is_bound = [&](Id variable) { return replacement_for(matcher.bindings(), variable) != Id::None; };
      for (const Id conjunct : conjuncts) {
        if (std::ranges::all_of(terms_.leaves(conjunct, Shape::Variable), is_bound))
          parts.push_back(terms_.replace(conjunct, matcher.bindings()));
      }
      for (const Replacement& match : definition.matches) {
        if (std::ranges::all_of(terms_.leaves(match.to, Shape::Variable), is_bound))
          parts.push_back(
              may_match(values_, match.from, terms_.replace(match.to, matcher.bindings()), matcher.bindings()));
      }
      parts.push_back(terms_.replace(definition.exclusion, matcher.bindings()));
    }
    return ways.emplace_back(terms_.all(std::move(parts))) == Id::True;
  });
  return terms_.any(std::move(ways));
}

Id Equations::must_apply(const Equation& definition, Id call) const {
  Ids ways;
  Matcher matcher(values_, Matcher::Reach::Possible);
  matcher.match_call(definition.lhs, call, [&] {
    if (matcher.obstacle() != Id::None || !definition.matches.empty()) return false;
    Ids parts = matcher.conditions();
    for (const Id formula : {definition.condition, definition.exclusion})
      parts.push_back(terms_.replace(formula, matcher.bindings()));
    return ways.emplace_back(terms_.all(std::move(parts))) == Id::True;
  });
  return terms_.any(std::move(ways));
}

Id Equations::may_reduce(Id term) const {
  if (may_reduce_ && may_reduce_->contains(term)) return may_reduce_->at(term);
  Ids ways;
  for (const Equation* definition : definitions(terms_[term].symbol)) {
    if (definition->standing == Standing::Definition) ways.push_back(may_apply(*definition, term));
  }
  const Id formula = terms_.any(std::move(ways));
  if (may_reduce_) may_reduce_->emplace(term, formula);
  return formula;
}

}  // namespace doppio::logic
