#include "prove/audit/statements.h"

#include <fmt/core.h>

#include "logic/matcher.h"
#include "support/budget.h"

namespace doppio::audit {

using namespace logic;

namespace {

// `to_expr` regroups connectives for a reader, which would mix the premises up with the conclusion.
Expr as_it_stands(TermPool& terms, Id formula) {
  budget::poll();
  const Shape shape = terms[formula].shape;
  const Builtin connective = shape == Shape::Or    ? Builtin::OrElse
                             : shape == Shape::And ? Builtin::AndAlso
                                                   : Builtin::Not;
  if ((shape != Shape::Or && shape != Shape::And && shape != Shape::Not) || terms[formula].args.size() > 2)
    return terms.to_expr(formula);
  Exprs args;
  for (const Id arg : terms[formula].args) args.push_back(as_it_stands(terms, arg));
  return Expr::application(terms.signature().builtin_operator(connective), std::move(args));
}

}  // namespace

Runs::Runs(solve::Bench& bench, System own_system)
    : system(std::move(own_system)),
      steps(system.origins),
      state(bench.reading.terms().leaf(Shape::Variable, kernel::state_variable(system.state))),
      prover(bench, {.opaque = has_actions() ? bench.reading.terms().sorts().id(system.state) : SortId::Universal}) {
  steps.insert(steps.end(), system.moves.steps.begin(), system.moves.steps.end());
}

Runs& Statements::add_runs(System system) {
  Runs& runs = runs_.emplace_back(desk_.bench, std::move(system));
  return *(runs_by_sort_[terms_[runs.state].sort] = &runs);
}

Runs* Statements::runs_of(SortId sort) {
  if (const auto [known, is_new] = runs_by_sort_.try_emplace(sort, nullptr); !is_new) return known->second;
  const Values& values = desk_.values;
  if (!values.is_open(sort) || terms_.sorts().is_error(sort) || !values.is_recursive(sort)) return nullptr;
  std::vector<Id> constants;
  const auto is_start = [&](Id term) {
    return terms_[term].shape == Shape::Application && terms_[term].args.empty() &&
           terms_.sorts().leq(terms_[term].sort, sort);
  };
  for (auto block = desk_.blocks.begin(); block != desk_.blocks.end() && constants.empty(); ++block)
    terms_.collect(block->form.conclusion, is_start, constants);
  for (const SymbolId symbol : values.vocabulary().symbols()) {
    if (terms_.signature().symbol(symbol).arity() > 0 || !is_start(terms_.apply(symbol, {}))) continue;
    if (values.vocabulary().is_constructor(symbol) || values.vocabulary().is_named_in_pattern(symbol))
      constants.push_back(terms_.apply(symbol, {}));
  }
  if (constants.empty()) return nullptr;
  System system = read_system(desk_.bench.reading, terms_.sorts().sort(sort), {terms_.to_expr(constants[0])});
  return system.style == System::Style::Observational ? &add_runs(std::move(system)) : nullptr;
}

void Statements::restate(Statement& statement, Id formula) {
  // Writing a formula out may regroup its atoms, and the kernel is given it as written.
  statement.written = as_it_stands(terms_, formula);
  statement.formula = terms_.intern(statement.written, Shape::Variable);
  statement.forms = desk_.shapes.forms(statement.formula, Shapes::Depth::Conjuncts);
  statement.conclusion = desk_.shapes.innermost(statement.formula).conclusion;
}

Statement& Statements::add(Id formula, Statement::Origin origin, Span span, Id state) {
  std::vector<Id> leaves;
  terms_.collect(
      formula, [&](Id part) { return terms_[part].shape == Shape::Variable || terms_[part].shape == Shape::Unknown; },
      leaves);
  if (!contains(leaves, state) || !runs_of(terms_[state].sort)) {
    const auto first = std::ranges::find_if(leaves, [&](Id leaf) { return runs_of(terms_[leaf].sort) != nullptr; });
    state = first == leaves.end() ? Id::None : *first;
  }
  Statement& statement = store_.emplace_back(Statement{origin, {}, Id::None, {}, span});
  statement.runs = state == Id::None ? nullptr : runs_of(terms_[state].sort);
  Replacements names;
  for (const Id leaf : leaves) {
    names.push_back({leaf, leaf == state
                               ? statement.runs->state
                               : terms_.leaf(Shape::Variable, fmt::format("{}#v{}", desk_.stem(leaf), names.size()),
                                             terms_[leaf].sort)});
  }
  restate(statement, terms_.replace(formula, names));
  statement.is_invariant = statement.runs && statement.is_given();
  order_.push_back(&statement);
  return statement;
}

Statement& Statements::lemma(Id formula, Span span, Id state) {
  Statement& added = add(formula, Statement::Origin::Lemma, span, state);
  for (Statement* other : order_) {
    Replacements bindings;
    Replacements back;
    if (other == &added || other->origin != Statement::Origin::Lemma ||
        !solve::match(desk_.values, other->formula, desk_.as_unknowns(added.formula), bindings) ||
        !solve::match(desk_.values, added.formula, desk_.as_unknowns(other->formula), back))
      continue;
    withdraw(added);
    return *other;
  }
  return added;
}

void Statements::add_known(const TheoremPtr& theorem) {
  const auto know = [&](const Expr& formula, Runs* runs) {
    Statement& statement = store_.emplace_back(Statement{Statement::Origin::Known, formula, Id::None, {}, {}, runs});
    statement.formula = terms_.intern(formula, Shape::Variable);
    statement.forms = desk_.shapes.forms(statement.formula, Shapes::Depth::Conjuncts);
    statement.theorem = theorem;
    statement.is_invariant = runs != nullptr;
    order_.push_back(&statement);
  };
  if (const auto* lemma = std::get_if<kernel::Implication>(&theorem->statement())) know(lemma->goal, nullptr);
  const auto* invariant = std::get_if<kernel::Invariant>(&theorem->statement());
  if (!invariant) return;
  const System& system = invariant->system;
  Runs* runs = runs_of(terms_.sorts().id(system.state));
  if (!runs) runs = &add_runs(read_system(desk_.bench.reading, system.state, system.start));
  if (!kernel::is_invariant_of(*theorem, desk_.bench.reading, runs->system)) return;
  for (const Expr& formula : kernel::formulas_of(terms_.signature(), *invariant, runs->system.state))
    know(formula, runs);
}

void Statements::withdraw(const Statement& statement) { std::erase(order_, &statement); }

void Statements::put_general_first() {
  HashMap<const Statement*, std::ptrdiff_t> above;
  for (const Statement* special : order_) {
    const Id subject = desk_.as_unknowns(special->formula);
    above[special] = special->is_given() ? 0 : std::ranges::count_if(order_, [&](const Statement* general) {
      Replacements bindings;
      return solve::match(desk_.values, general->formula, subject, bindings);
    });
  }
  std::ranges::stable_sort(order_, {}, [&](const Statement* statement) { return above.at(statement); });
}

// As clauses: each literal of the general one is a literal of the special one, or is known to be false.
std::optional<Replacements> Statements::subsumes(const Form& general, const Form& special, std::span<const Id> known,
                                                 FunctionRef<bool(const Replacements&)> is_wanted) {
  Matcher matcher(desk_.values, Matcher::Reach::Written);
  const auto from = [&](const auto& self, std::size_t next) -> bool {
    if (next == general.premises.size()) return is_wanted(matcher.bindings());
    const auto is_it = [&](Id fact) {
      return matcher.match(general.premises[next], fact, [&] { return self(self, next + 1); });
    };
    return std::ranges::any_of(special.premises, is_it) || is_it(terms_.negate(special.conclusion)) ||
           std::ranges::any_of(known, is_it);
  };
  const auto concludes = [&](Id literal) {
    return matcher.match(general.conclusion, literal, [&] { return from(from, 0); });
  };
  const bool found = concludes(special.conclusion) ||
                     (!general.premises.empty() && std::ranges::any_of(special.premises, [&](Id premise) {
                       return concludes(terms_.negate(premise));
                     }));
  return found ? std::optional(matcher.bindings()) : std::nullopt;
}

std::optional<Statements::Instance> Statements::supply(
    Id formula, std::span<const Id> known, FunctionRef<bool(const Statement&, const Replacements&)> may_use) {
  const auto search = [&](const Forms& special, bool is_whole) -> std::optional<Instance> {
    for (Statement* source : order_) {
      for (const Form& general : std::span(source->forms).first(is_whole ? 1 : source->forms.size())) {
        for (const Form& form : special) {
          std::optional<Replacements> values =
              subsumes(general, form, known, [&](const Replacements& found) { return may_use(*source, found); });
          if (values) return Instance{source, std::move(*values)};
        }
      }
    }
    return std::nullopt;
  };
  std::optional<Instance> found = search({Form{{}, formula}}, true);
  return found ? found : search(desk_.shapes.forms(formula, Shapes::Depth::Unfolded), false);
}

std::optional<Replacements> Statements::instance_in(const Statement& statement, const Block& block) {
  const Id conclusion = statement.conclusion;
  const auto instance = [&](const Form& form) -> std::optional<Replacements> {
    const Node& own = terms_[conclusion];
    const Node& other = terms_[form.conclusion];
    Replacements bindings;
    if (own.shape != other.shape || own.symbol != other.symbol ||
        !solve::match(desk_.values, conclusion, desk_.as_unknowns(form.conclusion), bindings))
      return std::nullopt;
    return bindings;
  };
  std::optional<Replacements> found = instance(block.form);
  // The condition on the initial states often has a name of its own.
  const bool is_of_rules = statement.is_by_runs && !statement.runs->has_actions();
  const bool looks_further = !found && (is_of_rules || terms_[conclusion].shape == Shape::Or);
  for (const Form& form :
       looks_further ? desk_.shapes.forms(block.formula, is_of_rules ? Shapes::Depth::Unfolded : Shapes::Depth::Written)
                     : Forms())
    found = found ? found : instance(form);
  return found;
}

}  // namespace doppio::audit
