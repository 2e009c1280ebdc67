#include "prove/invariant/candidates.h"

#include <fmt/core.h>

#include <set>

#include "prove/invariant/reachability.h"
#include "solve/named_elements.h"
#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kMostAtoms = 220;
constexpr std::size_t kMostCallsOfOneOperator = 80;
constexpr std::size_t kMostClauses = 3000;
constexpr std::uint64_t kMostTries = 20'000'000;

}  // namespace

Candidates::Candidates(Obligations& obligations, bool compound, std::uint64_t work)
    : obligations_(obligations),
      prover_(obligations.prover()),
      terms_(prover_.terms()),
      state_(obligations.state_variable()) {
  choose_state();
  add_basic_terms();
  if (compound) add_compound_terms();
  add_constants();
  add_atoms();
  sample(work);
}

// Where all states have one constructor on top, its arguments are what lemmas speak of.
void Candidates::choose_state() {
  const SortId sort = terms_[state_].sort;
  if (obligations_.has_actions() || !prover_.values().is_closed(sort)) return;
  const Ids shapes = prover_.values().cases(sort);
  if (shapes.size() != 1 || terms_[shapes[0]].args.empty() || terms_.head(shapes[0]).attributes.assoc ||
      terms_.head(shapes[0]).is_comm())
    return;
  Ids components;
  for (const Id arg : terms_[shapes[0]].args) {
    const Name name(fmt::format("C{}", components.size() + 1));
    components.push_back(terms_.leaf(Shape::Variable, Expr::variable(name, terms_.sorts().sort(terms_[arg].sort))));
  }
  state_ = terms_.with_args(shapes[0], std::move(components));
}

void Candidates::for_each_call(SymbolId symbol, const std::vector<Id>& pool, FunctionRef<void(Id)> visit) {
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
      if (!terms_.sorts().leq(terms_[pool[i]].sort, rank.arguments[args.size()]) || contains(args, pool[i])) continue;
      args.push_back(pool[i]);
      self(self);
      args.pop_back();
    }
  };
  fill(fill);
}

void Candidates::add_basic_terms() {
  Normaliser normaliser(prover_, Normaliser::Mode::Concrete);
  ModelFinder finder(normaliser);
  std::vector<Id> indexed = obligations_.observers();
  for (const Claim& goal : obligations_.goals()) indexed.push_back(goal.body);
  std::vector<SortId> sorts;
  for (const Id term : indexed) {
    for (const Id variable : terms_.leaves(term, Shape::Variable)) {
      if (variable != obligations_.state_variable() && finder.has_elements(terms_[variable].sort))
        add_unique(sorts, terms_[variable].sort);
    }
  }
  for (std::size_t i = 0; i < sorts.size(); ++i) {
    for (const char* letter : {"I", "J"}) {
      const Name name(i == 0 ? letter : fmt::format("{}{}", letter, i + 1));
      indices_.push_back(terms_.leaf(Shape::Variable, Expr::variable(name, terms_.sorts().sort(sorts[i]))));
    }
  }
  operands_ = indices_;
  if (!obligations_.has_actions()) {
    for (const Id component : terms_.leaves(state_, Shape::Variable)) operands_.push_back(component);
  }
  std::vector<Id> pool = indices_;
  pool.push_back(state_);
  for (const Id observer : obligations_.observers()) {
    for_each_call(terms_[observer].symbol, pool, [&](Id call) { operands_.push_back(call); });
  }
}

bool Candidates::is_offered(SymbolId symbol) const {
  const Symbol& head = terms_.signature().symbol(symbol);
  const auto is_goal = [&](const Claim& goal) { return terms_[goal.body].symbol == symbol; };
  return head.builtin() == Builtin::None && head.arity() > 0 && !prover_.vocabulary().is_constructor(symbol) &&
         !prover_.definitions(symbol).empty() && std::ranges::none_of(obligations_.goals(), is_goal);
}

void Candidates::add_compound_terms() {
  const Signature& signature = terms_.signature();
  const std::vector<Id> basic = operands_;
  std::vector<SymbolId> sums;
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < signature.symbol_count(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Symbol& symbol = signature.symbol(id);
    if (symbol.top().result == terms_.sorts().with_role(SortRole::Bool)) continue;
    const bool is_successor = prover_.vocabulary().is_constructor(id) && symbol.arity() == 1 &&
                              terms_.sorts().leq(symbol.top().result, symbol.top().arguments[0]);
    if (symbol.builtin() == Builtin::Add || (is_offered(id) && symbol.is_assoc() && symbol.is_comm())) {
      sums.push_back(id);
    } else if (is_offered(id) || is_successor) {
      for_each_call(id, basic, [&](Id call) { add_unique(operands_, call); });
    }
  }
  for (const SymbolId sum : sums) for_each_call(sum, operands_, [&](Id call) { add_unique(sums_, call); });
}

void Candidates::add_constants() {
  std::vector<Id> constants;
  for (const Id operand : operands_) {
    const SortId sort = terms_[operand].sort;
    for (const Rank* rank : prover_.values().constructors(sort)) {
      if (rank->arguments.empty()) add_unique(constants, terms_.apply(terms_.signature().symbol_of(rank->op), {}));
    }
    for (const Id constant : named_elements(prover_.values(), sort)) add_unique(constants, constant);
    const Ids literals = prover_.bench().samples.literals(sort);
    for (std::size_t i = 0; i < std::min<std::size_t>(literals.size(), 2) && !terms_.is_boolean(operand); ++i)
      add_unique(constants, literals[i]);
  }
  // The values and the arbitrary constants that the obligations mention.
  Normaliser normaliser(prover_, Normaliser::Mode::Symbolic);
  for (const Claim& goal : obligations_.goals()) {
    for (std::size_t index = 0; index < obligations_.count(); ++index) {
      Problem problem = obligations_.make(index, {goal.name, state_, obligations_.at(goal, state_)}, {}).problem;
      problem.assumptions.push_back(problem.goal);
      for (const Id formula : problem.assumptions) {
        terms_.collect(
            normaliser.evaluate(formula),
            [&](Id part) {
              return terms_[part].is_ground() && !terms_.is_boolean(part) && terms_[part].size <= 3 &&
                     terms_[part].sort != prover_.policy().opaque;
            },
            constants);
      }
    }
  }
  operands_.insert(operands_.end(), constants.begin(), constants.end());
}

void Candidates::add_atoms() {
  const Signature& signature = terms_.signature();
  Normaliser normaliser(prover_, Normaliser::Mode::Symbolic);
  const auto offer = [&](Id atom) {
    if (terms_[atom].has_variables && terms_[normaliser.evaluate(atom)].shape != Shape::Truth) add_unique(atoms_, atom);
  };
  std::vector<Id> values;
  for (const Id operand : operands_) {
    if (terms_.is_boolean(operand)) offer(operand);
    if (!terms_.is_boolean(operand)) values.push_back(operand);
  }
  const auto equate = [&](Id a, Id b) {
    const bool both_vary = terms_[a].has_variables && terms_[b].has_variables;
    const bool is_label = prover_.values().is_closed(terms_[a].sort) && !prover_.values().is_recursive(terms_[a].sort);
    if (a != b && terms_.sorts().same_kind(terms_[a].sort, terms_[b].sort) && !(both_vary && is_label))
      offer(terms_.same(a, b));
  };
  for (const Id a : values) {
    for (const Id b : values) equate(a, b);
  }
  for (const Id sum : sums_) {
    for (const Id value : values) {
      if (!terms_.occurs(value, sum)) equate(sum, value);
    }
  }
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < signature.symbol_count(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Symbol& symbol = signature.symbol(id);
    if (symbol.top().result != terms_.sorts().with_role(SortRole::Bool)) continue;
    if (is_offered(id) || symbol.builtin() == Builtin::LessEqual) for_each_call(id, values, offer);
  }
  std::ranges::stable_sort(atoms_, {}, [&](Id atom) { return terms_[atom].size; });
  atoms_.resize(std::min(atoms_.size(), kMostAtoms));
}

void Candidates::sample(std::uint64_t work) {
  constexpr std::size_t kMostAssignments = 81;
  Reachability reachability(obligations_);
  std::set<std::vector<Id>> rows;
  reachability.explore(work, [&](Id state) {
    for (const Replacements& values :
         assignments(reachability.finder(), terms_, indices_, reachability.elements(), kMostAssignments)) {
      std::vector<Id> row;
      for (const Id atom : atoms_) {
        const Id instance = obligations_.at({"", state_, terms_.replace(atom, values)}, state);
        const Id value = instance == Id::None ? Id::None : reachability.normaliser().normalise(instance).term;
        row.push_back(terms_[value].shape == Shape::Truth ? value : Id::None);
      }
      rows.insert(std::move(row));
    }
    return false;
  });
  for (std::size_t i = 0; i < atoms_.size() && !rows.empty(); ++i) {
    for (const Id truth : {Id::False, Id::True}) {
      Literal literal{terms_.same(atoms_[i], truth), {}};
      for (const std::vector<Id>& row : rows) literal.falsity.push_back(row[i] != truth);
      if (!literal.falsity.all()) literals_.push_back(std::move(literal));
    }
  }
}

void Candidates::extend(std::vector<std::size_t>& chosen, const boost::dynamic_bitset<>& falsity, std::size_t width,
                        std::vector<Id>& found) {
  budget::poll();
  const auto needs_each = [&] {
    return std::ranges::all_of(chosen, [&](std::size_t left_out) {
      boost::dynamic_bitset<> others = ~boost::dynamic_bitset<>(falsity.size());
      for (const std::size_t index : chosen) {
        if (index != left_out) others &= literals_[index].falsity;
      }
      return others.any();
    });
  };
  for (std::size_t next = chosen.empty() ? 0 : chosen.back() + 1; next < literals_.size(); ++next) {
    if (++tries_ > kMostTries || found.size() == kMostClauses) return;
    const bool is_last = chosen.size() + 1 == width;
    const Literal& literal = literals_[next];
    if (literal.falsity.intersects(falsity) == is_last || falsity.is_subset_of(literal.falsity)) continue;
    chosen.push_back(next);
    if (!is_last) {
      extend(chosen, falsity & literal.falsity, width, found);
    } else if (needs_each()) {
      Ids parts;
      for (const std::size_t index : chosen) parts.push_back(literals_[index].formula);
      found.push_back(terms_.make(Shape::Or, std::move(parts)));
    }
    chosen.pop_back();
  }
}

std::vector<Claim> Candidates::clauses(std::size_t width) {
  std::vector<Id> found;
  std::vector<std::size_t> chosen;
  tries_ = 0;
  if (!literals_.empty()) extend(chosen, ~boost::dynamic_bitset<>(literals_[0].falsity.size()), width, found);
  std::ranges::stable_sort(found, {}, [&](Id clause) {
    return std::pair(terms_.leaves(clause, Shape::Variable).size(), terms_[clause].size);
  });
  std::vector<Claim> claims;
  for (const Id clause : found) claims.push_back({fmt::format("candidate {}", index_of(clause)), state_, clause});
  return claims;
}

}  // namespace doppio::solve
