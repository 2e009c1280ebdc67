#include "prove/audit/statements.h"

#include <fmt/format.h>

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

// A tight sort is one of states, and not of data, if an equation takes back some of its constructors, as it does an
// action that is not enabled, and if all else that can be done with a value is to observe it.
bool is_only_observed(const Values& values, SortId sort) {
  const Vocabulary& vocabulary = values.vocabulary();
  const auto is_state = [&](SortId other) { return values.sorts().same_kind(other, sort); };
  bool stutters = false;
  for (const SymbolId id : vocabulary.symbols()) {
    const Symbol& symbol = values.terms().signature().symbol(id);
    if (symbol.polymorphic || symbol.builtin() != Builtin::None) continue;
    const auto states = std::ranges::count_if(symbol.top().arguments, is_state);
    const bool gives_state = is_state(symbol.top().result);
    const bool is_action_or_observer = gives_state ? vocabulary.is_constructor(id) : !symbol.attributes.constr;
    if (states > 1 || (states == 1 && !is_action_or_observer)) return false;
    stutters |= states == 1 && gives_state && vocabulary.is_reducible(id);
  }
  return stutters;
}

// Whether the blocks assume things of arbitrary states only, which is all that the rule for invariants offers. A claim
// says by itself whether it is an invariant.
bool is_only_stepped(Desk& desk, SortId sort) {
  const TermPool& terms = desk.terms;
  const auto is_state = [&](Id term) { return terms.sorts().same_kind(terms[term].sort, sort); };
  const auto is_plain = [&](const Block& block) {
    const auto has_built_state = [&](Id premise) {
      return std::ranges::any_of(terms[premise].args,
                                 [&](Id arg) { return is_state(arg) && !terms[arg].args.empty(); });
    };
    const auto has_any_state = [&](const Given& given) {
      return given.is_quantified && given.is_needed &&
             std::ranges::any_of(terms.leaves(given.formula, Shape::Variable),
                                 [&](Id variable) { return is_state(variable) && desk.shapes.is_bound(variable); });
    };
    return std::ranges::none_of(block.form.premises, has_built_state) &&
           std::ranges::none_of(block.givens, has_any_state);
  };
  return !desk.stage.is_for_claim() && std::ranges::all_of(desk.blocks, is_plain);
}

}  // namespace

Runs::Runs(solve::Bench& bench, System own_system)
    : system(std::move(own_system)),
      steps(system.origins),
      state(bench.reading.terms().leaf(Shape::Variable, kernel::state_variable(system.state))),
      prover(bench, {.opaque = has_actions() ? bench.reading.terms().sorts().id(system.state) : SortId::Universal,
                     .keeps_lemmas = has_actions()}) {
  steps.insert(steps.end(), system.moves.steps.begin(), system.moves.steps.end());
}

Runs& Statements::add_runs(System system) {
  Runs& runs = runs_.emplace_back(desk_.bench, std::move(system));
  return *(runs_by_sort_[terms_[runs.state].sort] = &runs);
}

Runs* Statements::runs_of(SortId sort) {
  if (const auto [known, is_new] = runs_by_sort_.try_emplace(sort, nullptr); !is_new) return known->second;
  const Values& values = desk_.values;
  if (terms_.sorts().is_error(sort) || !values.is_recursive(sort) ||
      !(values.is_open(sort) || (is_only_observed(values, sort) && is_only_stepped(desk_, sort))))
    return nullptr;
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
  statement.operators = ~std::uint64_t{0};
  for (const Form& form : statement.forms) statement.operators &= desk_.shapes.operators(form.conclusion);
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

Statement& Statements::choice(Id call) {
  Statement*& known = choices_[terms_[call].symbol];
  if (!known) {
    known = &add(desk_.choices.axiom(call), Statement::Origin::Choice, terms_.head(call).top().op->span);
    withdraw(*known);
  }
  return *known;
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
    const std::uint64_t lacking = ~desk_.shapes.operators(subject);
    above[special] = special->is_given() ? 0 : std::ranges::count_if(order_, [&](const Statement* general) {
      Replacements bindings;
      return (general->operators & lacking) == 0 && solve::match(desk_.values, general->formula, subject, bindings);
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
    std::uint64_t lacking = ~desk_.shapes.operators(formula);
    for (const Form& form : special.size() > 1 ? special : Forms()) lacking &= ~desk_.shapes.operators(form.conclusion);
    for (Statement* source : order_) {
      if ((source->operators & lacking) != 0) continue;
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

std::vector<const Block*> Statements::blocks_near(const Statement& statement) {
  if (terms_[statement.conclusion].shape != Shape::Or && (!statement.is_by_runs || statement.runs->has_actions()))
    return desk_.blocks_about(std::array{statement.conclusion});
  std::vector<const Block*> all;
  for (const Block& block : desk_.blocks) all.push_back(&block);
  return all;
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
  // The condition on the initial states often has a name of its own.
  const bool is_of_rules = statement.is_by_runs && !statement.runs->has_actions();
  if (!is_of_rules && (statement.operators & ~block.operators) != 0) return std::nullopt;
  std::optional<Replacements> found = instance(block.form);
  const bool looks_further = !found && (is_of_rules || terms_[conclusion].shape == Shape::Or);
  for (const Form& form :
       looks_further ? desk_.shapes.forms(block.formula, is_of_rules ? Shapes::Depth::Unfolded : Shapes::Depth::Written)
                     : Forms())
    found = found ? found : instance(form);
  return found;
}

const Operator* predicate_of(Desk& desk, const Statement& statement) {
  const TermPool& terms = desk.terms;
  const Node& call = terms[statement.formula];
  if (!statement.runs || call.shape != Shape::Application || terms.builtin(statement.formula) != Builtin::None)
    return nullptr;
  const auto is_parameter = [&](Id arg, SortId sort) {
    return terms[arg].shape == Shape::Variable && terms[arg].sort == sort;
  };
  return std::ranges::equal(call.args, terms.head(statement.formula).top().arguments, is_parameter) &&
                 terms.leaves(statement.formula, Shape::Variable).size() == call.args.size()
             ? terms.head(statement.formula).top().op
             : nullptr;
}

}  // namespace doppio::audit
