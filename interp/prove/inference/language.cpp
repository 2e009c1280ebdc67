#include "prove/inference/language.h"

#include <fmt/format.h>

#include "prove/finite/domains.h"
#include "solve/named_elements.h"
#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio::solve::infer {
namespace {

constexpr std::size_t kMostIndicesOfSort = 4;
constexpr std::size_t kMostCallsOfOneOperator = 256;

}  // namespace

Id Scope::formula(TermPool& terms, const Clause& clause) const {
  Ids parts;
  for (const LiteralId literal : clause)
    parts.push_back(literal % 2 == 0 ? atoms[literal / 2U] : terms.negate(atoms[literal / 2U]));
  return terms.any(std::move(parts));
}

bool is_ascending(const TermPool& terms, const Replacements& indices) {
  const auto descends = [&](const Replacement& a, const Replacement& b) {
    return terms[a.from].sort == terms[b.from].sort && a.to > b.to;
  };
  return std::ranges::adjacent_find(indices, descends) == indices.end();
}

bool bind_item(const TermPool& terms, Id item, Id member, Replacements& binding) {
  const Node& pattern = terms[item];
  if (pattern.shape == Shape::Variable && terms.sorts().leq(terms[member].sort, pattern.sort)) {
    binding.push_back({item, member});
    return true;
  }
  if (pattern.shape == Shape::Variable || !terms.has_head(member, pattern.symbol) ||
      terms[member].args.size() != pattern.args.size())
    return false;
  for (std::size_t i = 0; i < pattern.args.size(); ++i) binding.push_back({pattern.args[i], terms[member].args[i]});
  return true;
}

Language::Language(Obligations& obligations)
    : obligations_(obligations),
      prover_(obligations.prover()),
      terms_(prover_.terms()),
      normaliser_(prover_, Normaliser::Mode::Symbolic),
      state_(obligations.state_variable()) {
  // The last axioms are the closest to the goals.
  const auto& axioms = prover_.reading().module()->all_axioms();
  for (auto axiom = axioms.rbegin(); axiom != axioms.rend(); ++axiom) {
    for (const Expr& each : variables_of((*axiom)->lhs)) {
      const auto has_name = [&](const Expr& known) { return known.name() == each.name(); };
      if (each.is_variable() && std::ranges::none_of(written_, has_name)) written_.push_back(each);
    }
  }
  if (!obligations.has_actions()) choose_state();
  choose_operators();
  choose_indices();
  collect_constants();
}

// It takes a name that the module's own axioms use for the sort, if one is left.
Id Language::variable(SortId sort) {
  const auto is_free = [&](const std::string& name) {
    const auto is_other = [&](const Expr& known) {
      return known.name().view() == name && terms_.sorts().id(known.sort()) != sort;
    };
    return !contains(names_, name) && terms_.signature().named(Name(name)).empty() &&
           std::ranges::none_of(written_, is_other);
  };
  std::vector<std::string> wished;
  for (const Expr& known : written_) {
    if (terms_.sorts().id(known.sort()) == sort && known.sort()->role != SortRole::Bool)
      wished.push_back(known.name().str());
  }
  const char initial = terms_.sorts().sort(sort)->name.view()[0];
  const std::string stem =
      !wished.empty() ? wished[0] : std::string(1, initial >= 'A' && initial <= 'Z' ? initial : 'X');
  std::string name = stem;
  for (std::size_t i = 0; !is_free(name); ++i)
    name = i < wished.size() ? wished[i] : fmt::format("{}{}", stem, i + 2 - wished.size());
  return terms_.leaf(Shape::Variable, names_.emplace_back(name), sort);
}

// Where all states have one constructor on top, its arguments are what lemmas speak of.
void Language::choose_state() {
  const SortId sort = terms_[state_].sort;
  const Ids shapes = prover_.values().is_closed(sort) ? prover_.values().cases(sort) : Ids();
  if (shapes.size() != 1 || terms_[shapes[0]].args.empty() || terms_.head(shapes[0]).attributes.assoc ||
      terms_.head(shapes[0]).is_comm()) {
    components_ = {state_};
  } else {
    for (const Id arg : terms_[shapes[0]].args) components_.push_back(variable(terms_[arg].sort));
    state_ = terms_.with_args(shapes[0], components_);
  }
  for (const Id component : components_) read_multiset(component);
}

void Language::read_multiset(Id component) {
  const Values& values = prover_.values();
  const SortId sort = terms_[component].sort;
  if (!values.is_closed(sort) || !values.is_collection(sort) || values.cases(sort).size() < 2) return;
  const Ids& cases = values.cases(sort);
  Multiset multiset{terms_[cases.back()].symbol, {}};
  if (!terms_.is_comm(multiset.join) || cases[0] != terms_.identity(multiset.join)) return;
  for (Ids& copy : multiset.items) {
    for (std::size_t i = 1; i < cases.size(); ++i) {
      const Ids& parts = terms_[cases[i]].args;
      const Id item = parts[terms_[parts[0]].shape == Shape::Variable && terms_[parts[0]].sort == sort ? 1 : 0];
      Replacements renaming;
      for (const Id part : terms_.leaves(item, Shape::Variable))
        renaming.push_back({part, variable(terms_[part].sort)});
      copy.push_back(terms_.replace(item, renaming));
    }
  }
  multisets_[component] = std::move(multiset);
}

const Ids& Language::items(Id component, std::size_t copy) const {
  static const Ids kNone;
  const auto multiset = multisets_.find(component);
  return multiset == multisets_.end() ? kNone : multiset->second.items.at(copy);
}

void Language::choose_operators() {
  const Signature& signature = terms_.signature();
  const SortId state_sort = terms_[obligations_.state_variable()].sort;
  const auto is_state = [&](SortId sort) { return terms_.sorts().same_kind(sort, state_sort); };
  const auto is_recursive = [&](SortId sort) { return !is_state(sort) && prover_.values().is_recursive(sort); };
  for (const SymbolId id : prover_.vocabulary().symbols()) {
    const Symbol& symbol = signature.symbol(id);
    const Rank& rank = symbol.top();
    const auto is_it = [&](Id call) { return terms_.has_head(call, id); };
    if (symbol.builtin() == Builtin::Add) sums_.push_back(id);
    if (symbol.builtin() != Builtin::None || symbol.arity() == 0 || symbol.polymorphic ||
        prover_.vocabulary().is_from_prelude(rank) || std::ranges::any_of(obligations_.observers(), is_it) ||
        std::ranges::any_of(obligations_.goals(), is_it, &Claim::body))
      continue;
    // Other operators on the state are guards and invariants, which the observers can say again.
    if (obligations_.has_actions() && (is_state(rank.result) || (std::ranges::any_of(rank.arguments, is_state) &&
                                                                 std::ranges::none_of(rank.arguments, is_recursive))))
      continue;
    if (prover_.vocabulary().is_constructor(id)) {
      if (finite::is_peano(prover_.values(), rank.result)) functions_.push_back(id);
    } else if (rank.result == terms_.sorts().with_role(SortRole::Bool)) {
      predicates_.push_back(id);
    } else {
      (symbol.is_assoc() && symbol.is_comm() ? sums_ : functions_).push_back(id);
    }
  }
}

void Language::choose_indices() {
  std::vector<SortId> sorts;
  ModelFinder finder(normaliser_);
  std::vector<Id> indexed = obligations_.observers();
  for (const Claim& goal : obligations_.goals()) indexed.push_back(goal.body);
  for (const Id term : indexed) {
    for (const Id index : terms_.leaves(term, Shape::Variable)) {
      if (index != obligations_.state_variable()) add_unique(sorts, terms_[index].sort);
    }
  }
  for (const SymbolId predicate : predicates_) {
    for (const SortId sort : terms_.signature().symbol(predicate).top().arguments) {
      if (obligations_.has_actions() && finder.has_elements(sort)) add_unique(sorts, sort);
    }
  }
  for (const Step& step : obligations_.system().moves.steps)
    indexed.push_back(terms_.intern(step.after, Shape::Variable));
  for (const SortId sort : sorts) {
    std::size_t& usual = usual_counts_.emplace_back(1);
    for (const Id term : indexed) {
      const auto count = std::ranges::count(terms_[term].args, sort, [&](Id arg) { return terms_[arg].sort; });
      usual = std::min(std::max(usual, static_cast<std::size_t>(count)), kMostIndicesOfSort);
    }
    Ids variables;
    while (variables.size() < kMostIndicesOfSort) variables.push_back(variable(sort));
    indices_.push_back(std::move(variables));
  }
}

// The values and the arbitrary constants that steps and goals mention. What only the initial observations have is
// mostly a filler.
void Language::collect_constants() {
  const auto is_constant = [&](Id part) {
    return terms_[part].is_ground() && !terms_.is_boolean(part) && terms_[part].size <= 3 &&
           terms_[part].sort != prover_.policy().opaque;
  };
  const auto is_start = [&](Id arg) { return terms_[arg].sort == prover_.policy().opaque && terms_[arg].is_ground(); };
  const Equations& equations = prover_.reading().equations();
  std::vector<Id> equalities;
  for (const SymbolId symbol : obligations_.has_actions() ? prover_.vocabulary().symbols() : std::vector<SymbolId>()) {
    for (const Equation* equation : equations.definitions(symbol)) {
      if (equation->standing != Standing::Definition || std::ranges::any_of(terms_[equation->lhs].args, is_start) ||
          prover_.vocabulary().is_from_prelude(terms_.signature().symbol(symbol).top()))
        continue;
      for (const Id part : {equation->rhs, equation->condition}) {
        terms_.collect(part, is_constant, mentioned_);
        terms_.collect(
            part, [&](Id each) { return terms_[each].shape == Shape::Same; }, equalities);
      }
    }
  }
  for (const Id equality : equalities) add_unique(compared_, terms_[terms_[equality].args[0]].sort);
  for (const Claim& goal : obligations_.goals()) {
    for (std::size_t index = 0; index < obligations_.count() && !obligations_.has_actions(); ++index) {
      Problem problem = obligations_.make(index, {goal.name, state_, obligations_.at(goal, state_)}, {}).problem;
      problem.assumptions.push_back(problem.goal);
      for (const Id formula : problem.assumptions)
        terms_.collect(normaliser_.evaluate(formula), is_constant, mentioned_);
    }
  }
}

std::vector<Id> Language::constants_of(SortId sort, bool all) {
  std::vector<Id> found;
  if (sort == terms_.sorts().with_role(SortRole::Bool)) return found;
  for (const Rank* rank : prover_.values().constructors(sort)) {
    if (rank->arguments.empty()) found.push_back(terms_.apply(terms_.signature().symbol_of(rank->op), {}));
  }
  for (const Id constant : all ? named_elements(prover_.values(), sort) : Ids()) add_unique(found, constant);
  if (prover_.values().is_integer(sort)) add_unique(found, terms_.integer(0));
  for (const Id constant : mentioned_) {
    if (terms_.sorts().leq(terms_[constant].sort, sort)) add_unique(found, constant);
  }
  return found;
}

std::vector<Stage> Language::stages() const {
  using Terms = Stage::Terms;
  if (obligations_.has_actions())
    return {{2, 0, 4}, {3, 0, 3}, {4, 0, 4, Terms::Plain, true}, {3, 0, 6, Terms::Plain, true},
            {4, 0, 4}, {3, 0, 6}, {2, 0, 4, Terms::Compound},    {5, 0, 6}};
  std::vector<Stage> found{{2, 0, 2}, {2, 0, 4}, {2, 0, 2, Terms::Compound}};
  if (!multisets_.empty()) found.insert(found.end(), {{0, 1, 3}, {0, 2, 4}, {2, 2, 4, Terms::Compound}});
  found.push_back({2, multisets_.empty() ? 0U : 2U, 6, Terms::Compound});
  return found;
}

std::vector<const Scope*> Language::scopes(const Stage& stage, std::size_t weight) {
  std::vector<const Scope*> found;
  const auto extend = [&](const auto& self, const Ids& chosen, std::size_t sort) -> void {
    if (chosen.size() == weight) return found.push_back(scope_of({.indices = chosen}, stage.terms));
    if (sort == indices_.size()) return;
    for (std::size_t count =
             std::min(weight - chosen.size(), stage.is_frugal ? usual_counts_[sort] : kMostIndicesOfSort) + 1;
         count-- > 0;) {
      Ids more = chosen;
      more.insert(more.end(), indices_[sort].begin(), indices_[sort].begin() + static_cast<std::ptrdiff_t>(count));
      self(self, more, sort + 1);
    }
  };
  if (weight <= stage.indices) extend(extend, {}, 0);
  for (const auto& [component, multiset] : multisets_) {
    for (std::size_t i = 0; i < multiset.items[0].size() && weight > 0 && weight <= stage.items; ++i) {
      const Id first = multiset.items[0][i];
      if (weight == 1) found.push_back(scope_of({.multiset = component, .items = {first}}, stage.terms));
      for (std::size_t j = i; j < multiset.items[1].size() && weight == 2; ++j)
        found.push_back(scope_of({.multiset = component, .items = {first, multiset.items[1][j]}}, stage.terms));
    }
  }
  return found;
}

const Scope* Language::scope_of(Scope scope, Stage::Terms level) {
  const auto [place, is_new] = scopes_.try_emplace({scope.indices, scope.items, level}, scope);
  if (is_new) add_atoms(place->second, level);
  return &place->second;
}

void Language::for_each_call(SymbolId symbol, const std::vector<Id>& pool, FunctionRef<void(Id)> visit) {
  const Rank& rank = terms_.signature().symbol(symbol).top();
  std::size_t count = 0;
  Ids args;
  const auto fill = [&](const auto& self) -> void {
    if (args.size() == rank.arguments.size()) {
      const Id call = terms_.apply(symbol, args);
      if (terms_[call].has_variables && ++count <= kMostCallsOfOneOperator) visit(call);
      return;
    }
    for (std::size_t i = 0; i < pool.size() && count < kMostCallsOfOneOperator; ++i) {
      budget::poll();
      if (!terms_.sorts().leq(terms_[pool[i]].sort, rank.arguments[args.size()])) continue;
      args.push_back(pool[i]);
      self(self);
      args.pop_back();
    }
  };
  fill(fill);
}

std::vector<Id> Language::basic_terms(const Scope& scope) {
  std::vector<Id> found(scope.indices.begin(), scope.indices.end());
  for (const Id item : scope.items) {
    for (const Id part : terms_.leaves(item, Shape::Variable)) found.push_back(part);
  }
  for (const Id component : components_) {
    if (scope.items.empty() || items(component).empty()) found.push_back(component);
  }
  std::vector<Id> pool = found;
  pool.push_back(state_);
  for (const Id observer : obligations_.observers())
    for_each_call(terms_[observer].symbol, pool, [&](Id call) {
      if (terms_.leaves(call, Shape::Variable).size() == terms_[call].args.size()) found.push_back(call);
    });
  return found;
}

void Language::add_atoms(Scope& scope, Stage::Terms level) {
  const Values& values = prover_.values();
  const Signature& signature = terms_.signature();
  const bool is_compound = level == Stage::Terms::Compound;
  const std::vector<Id> basic = basic_terms(scope);
  std::vector<Id> operands = basic;
  for (const SymbolId function : functions_) {
    // The neighbour of an index is as good as a further index, so it is not for the short lemmas.
    const Rank& rank = signature.symbol(function).top();
    const auto is_of_result = [&](Id index) { return terms_[index].sort == rank.result; };
    const bool is_neighbour = rank.arguments[0] == rank.result && std::ranges::any_of(scope.indices, is_of_result);
    if (is_compound || (rank.arguments.size() == 1 && !prover_.vocabulary().is_constructor(function) && !is_neighbour))
      for_each_call(function, basic, [&](Id call) { add_unique(operands, call); });
  }
  std::vector<Id> sums;
  for (const SymbolId sum : is_compound ? sums_ : std::vector<SymbolId>()) {
    std::vector<Id> addends = operands;
    if (signature.symbol(sum).builtin() == Builtin::Add) addends.push_back(terms_.integer(1));
    for_each_call(sum, addends, [&](Id call) {
      if (terms_[call].args.size() == 2 && terms_[call].args[0] != terms_[call].args[1]) add_unique(sums, call);
    });
  }
  std::vector<SortId> sorts;
  for (const Id operand : operands) add_unique(sorts, terms_[operand].sort);
  for (const SymbolId predicate : predicates_) {
    for (const SortId sort : signature.symbol(predicate).top().arguments) {
      if (sort != prover_.policy().opaque) add_unique(sorts, sort);
    }
  }
  for (const SortId sort : sorts) {
    for (const Id constant : constants_of(sort, is_compound)) add_unique(operands, constant);
  }

  HashSet<Id> seen;
  const auto offer = [&](Id atom) {
    if (terms_[atom].has_variables && seen.insert(atom).second &&
        terms_.leaves(atom, Shape::Variable).size() <= kMostVariablesOfAtom &&
        terms_[normaliser_.evaluate(atom)].shape != Shape::Truth)
      scope.atoms.push_back(atom);
  };
  const Operator* less = signature.builtin_operator(Builtin::Less);
  const auto compare = [&](Id a, Id b) {
    const SortId sort = terms_[a].sort;
    if (a == b || terms_.is_boolean(a) || !terms_.sorts().same_kind(sort, terms_[b].sort)) return;
    if (less && values.is_integer(sort) && values.is_integer(terms_[b].sort)) {
      offer(terms_.apply(signature.symbol_of(less), {a, b}));
      offer(terms_.apply(signature.symbol_of(less), {b, a}));
    }
    if (obligations_.has_actions() && !is_compound && values.is_open(sort) && !contains(compared_, sort)) return;
    // Labels are compared with their constants, which says it all. Lists that are computed are seldom equal.
    const auto is_label = [&](Id side) { return terms_[side].has_variables && !contains(scope.indices, side); };
    const bool is_list = values.is_recursive(sort) && !finite::is_peano(values, sort) && !values.is_integer(sort);
    if (is_list ? is_compound || contains(basic, a) || contains(basic, b)
                : !values.is_closed(sort) || values.is_recursive(sort) || values.constructors(sort).size() < 3 ||
                      !is_label(a) || !is_label(b) || is_compound)
      offer(terms_.same(a, b));
  };
  for (const Id operand : operands) {
    if (terms_.is_boolean(operand)) offer(operand);
  }
  std::vector<Id> arguments = operands;
  if (is_compound && obligations_.has_actions()) arguments.push_back(state_);
  for (const SymbolId predicate : predicates_) {
    for_each_call(predicate, arguments, [&](Id call) {
      const Ids& args = terms_[call].args;
      if (args.size() != 2 || args[0] != args[1]) offer(call);
    });
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) compare(operands[i], operands[j]);
  }
  for (const Id sum : sums) {
    for (const Id operand : operands) {
      if (!terms_[operand].has_variables || !terms_.occurs(operand, sum)) compare(sum, operand);
    }
  }
  std::ranges::stable_sort(scope.atoms, {}, [&](Id atom) { return terms_[atom].size; });
  scope.atoms.resize(std::min(scope.atoms.size(), Row::kSize / 2));
}

}  // namespace doppio::solve::infer
