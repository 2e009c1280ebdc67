// Reads a module's operators and equations. What is known of its sorts is in sorts.cpp, and of the order of its
// equations in overlaps.cpp.
#include "prove/solver/specification.h"

#include <fmt/core.h>

#include "module/theory.h"
#include "prove/solver/arithmetic.h"
#include "prove/solver/induction.h"
#include "prove/solver/symbolic_matcher.h"
#include "support/diagnostic.h"
#include "term/expr_theory.h"

namespace doppio::symbolic {
namespace {

bool is_equation(const Axiom* axiom) { return axiom->executable && !axiom->is_transition(); }

bool has_head(const Signature& signature, const Expr& expr, Builtin builtin) {
  return expr.is_application() && signature.symbol(signature.symbol_of(expr)).builtin() == builtin;
}

// Not so for `eq (key(K, V) = key(L, W)) = (K = L)`, which makes different values equal.
bool implies_identity(const Module& module, const Axiom& axiom) {
  const Signature& signature = module.signature();
  if (has_builtin_head(axiom.rhs, Builtin::False)) return true;
  Expr sides = axiom.lhs;
  const bool is_about_values = !any_subterm(sides, [&](const Expr& part) {
    if (part.is(sides) || !part.is_application() || part.op()->attributes.constr) return false;
    return part.op()->scratch || (!signature.symbol(signature.symbol_of(part)).attributes.assoc &&
                                  !module.theory().axioms(signature.symbol_of(part)).empty());
  });
  if (!is_about_values) return true;
  Exprs pending{axiom.rhs};
  if (axiom.condition) pending.push_back(axiom.condition);
  while (!pending.empty()) {
    const Expr next = pending.back();
    pending.pop_back();
    const auto is = [&](Builtin builtin) { return has_head(signature, next, builtin); };
    if (is(Builtin::And) || is(Builtin::AndAlso)) pending.insert(pending.end(), next.args().begin(), next.args().end());
    if (!is(Builtin::Equals) && !is(Builtin::Identical) && !is(Builtin::Iff)) continue;
    const std::size_t side = next.arg(0).is_variable() ? 0 : 1;
    if (!next.arg(side).is_variable()) continue;
    const Substitution binding{{next.arg(side), next.arg(1 - side)}};
    sides = substitute(sides, binding);
    for (Expr& other : pending) other = substitute(other, binding);
  }
  return equivalent(signature, sides.arg(0), sides.arg(1));
}

std::vector<SortId> coarse_kinds(const Module& module) {
  const Signature& signature = module.signature();
  std::vector<SortId> kinds;
  const Operator* equals = signature.builtin_operator(Builtin::Equals);
  const auto kind_of = [&](const Expr& equality) { return signature.sorts().kind(signature.sort_of(equality.arg(0))); };
  const auto is_coarse = [&](const Expr& part) {
    return has_head(signature, part, Builtin::Equals) && contains(kinds, kind_of(part));
  };
  for (bool grew = true; std::exchange(grew, false);) {
    for (const Axiom* axiom : module.theory().axioms(signature.symbol_of(equals))) {
      if (!is_equation(axiom) || axiom->from_prelude || is_coarse(axiom->lhs)) continue;
      if (implies_identity(module, *axiom) && !any_subterm(axiom->rhs, is_coarse) &&
          !any_subterm(axiom->condition, is_coarse)) {
        continue;
      }
      kinds.push_back(kind_of(axiom->lhs));
      grew = true;
    }
  }
  return kinds;
}

// The kind in which an equation that the solver does not use may make different constructor terms equal.
std::optional<SortId> kind_identified_by(const Specification& specification, const Axiom& axiom) {
  if (axiom.is_transition() || axiom.from_prelude || (axiom.executable && !axiom.behavioural)) return std::nullopt;
  const Signature& signature = specification.module().signature();
  const auto is_built = [&](const Expr& side) {
    return side.is_variable() || (side.is_application() && specification.is_constructor(signature.symbol_of(side)));
  };
  const bool is_equality =
      has_head(signature, axiom.lhs, Builtin::Equals) || has_head(signature, axiom.lhs, Builtin::Identical);
  if (is_equality && implies_identity(specification.module(), axiom)) return std::nullopt;
  const Expr& side = is_equality ? axiom.lhs.arg(0) : axiom.lhs;
  if (!is_built(side)) return std::nullopt;
  return signature.sorts().kind(signature.sort_of(side));
}

const Module& with_booleans(const Module& module) {
  if (!module.signature().builtin_operator(Builtin::Implies)) {
    throw Error({}, fmt::format("a proof needs BOOL, which {} does not import", quote(module.title)));
  }
  return module;
}

}  // namespace

Specification::Specification(ModulePtr module, Engine& engine)
    : module_(std::move(module)),
      engine_(engine),
      coarse_(coarse_kinds(with_booleans(*module_))),
      terms_(module_->signature(), coarse_),
      symbols_(module_->signature().symbol_count()),
      arithmetic_(std::make_unique<Arithmetic>(terms_)),
      lemmas_(std::make_unique<LemmaStore>()) {
  for (std::size_t index = 0; index < sorts().size(); ++index) {
    const Sort* sort = sorts().sort(static_cast<SortId>(index));
    const Module* owner = owner_of(sort);
    tight_.push_back(owner && !owner->is_parameter && !owner->base() && !sort->hidden &&
                     owner->denotation != Denotation::Loose);
  }
  classify_symbols();
  for (const Axiom* axiom : module_->all_axioms()) {
    const std::optional<SortId> kind = kind_identified_by(*this, *axiom);
    for (std::size_t index = 0; kind && index < sorts().size(); ++index) {
      if (sorts().kind(static_cast<SortId>(index)) == *kind) tight_[index] = false;
    }
  }
  read_equations();
}

void Specification::make_constructor(SymbolId symbol) {
  if (std::exchange(symbols_[index_of(symbol)].constructor, true)) return;
  constructors_.clear();
  generated_.clear();
  read_equations();
}

void Specification::read_equations() {
  equalities_.clear();
  assumptions_.clear();
  for (std::size_t index = 0; index < symbols_.size(); ++index) {
    symbols_[index].equations.clear();
    symbols_[index].complete.reset();
    add_equations(static_cast<SymbolId>(index));
  }
  for (std::size_t index = 0; index < sorts().size(); ++index) {
    const auto kind = static_cast<SortId>(index);
    std::vector<Equation> all = std::exchange(equalities_[kind], {});
    std::erase_if(all, [&](const Equation& equation) { return is_catch_all_equality(equation); });
    equalities_[kind] = std::move(all);
  }
}

Specification::~Specification() = default;

TermPool& Specification::activate() {
  static_cast<void>(module_->theory());
  return terms_;
}

const Module* Specification::owner_of(const Sort* sort) const {
  for (const Module* module : module_->closure()) {
    if (std::ranges::any_of(module->own_sorts(), [&](const auto& own) { return own.get() == sort; })) return module;
  }
  return nullptr;
}

// Where no constructor is declared, those operators count that no equation defines, or that patterns take apart.
void Specification::classify_symbols() {
  const Signature& signature = terms_.signature();
  HashSet<SortId> declaring;
  for (const Module* module : module_->closure()) {
    for (const auto& op : module->own_operators()) {
      const Module*& owner = symbols_[index_of(signature.symbol_of(op.get()))].owner;
      if (!owner) owner = module;
      tokens_.insert(op->form.begin(), op->form.end());
      if (op->attributes.constr) declaring.insert(sorts().kind(sorts().id(op->result)));
    }
  }
  HashSet<SymbolId> defined;
  HashSet<SymbolId> taken_apart;
  for (const Axiom* axiom : module_->all_axioms()) {
    if (!axiom->lhs.is_application()) continue;
    const SymbolId head = signature.symbol_of(axiom->lhs);
    if (is_equation(axiom)) defined.insert(head);
    for (const Expr& side : {axiom->lhs, axiom->rhs, axiom->condition}) {
      any_subterm(side, [&](const Expr& part) {
        if (part.is_literal() && !axiom->from_prelude) add_unique(literals_, terms_.leaf(Shape::Literal, part));
        if (!part.is_application()) return false;
        const SymbolId inner = signature.symbol_of(part);
        if (side.is(axiom->lhs) && inner != head && signature.symbol(inner).attributes.assoc) taken_apart.insert(inner);
        if (!side.is(axiom->lhs) && inner == head) symbols_[index_of(head)].recursive = true;
        return false;
      });
    }
  }
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < symbols_.size(); ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Symbol& symbol = signature.symbol(id);
    const SortId result = symbol.top().result;
    if (symbol.builtin() != Builtin::None || result == sorts().with_role(SortRole::Bool)) continue;
    const Module* owner = symbols_[index].owner;
    const bool is_at_home = owner == owner_of(sorts().sort(result)) || owner->denotation == Denotation::Tight;
    symbols_[index].constructor =
        symbol.attributes.constr ||
        (!symbol.op->scratch && !is_builtin(result) && !declaring.contains(sorts().kind(result)) &&
         (defined.contains(id) ? taken_apart.contains(id) : is_at_home));
  }
}

bool Specification::is_loose(SymbolId symbol) const {
  const SymbolFacts& facts = symbols_[index_of(symbol)];
  return !facts.constructor && !facts.owner->from_prelude && facts.owner->denotation != Denotation::Tight;
}

bool Specification::is_assumption(const Axiom& axiom) const {
  if (!is_equation(&axiom) || !axiom.lhs.is_ground() || axiom.from_prelude) return false;
  return any_subterm(axiom.lhs, [&](const Expr& part) {
    if (!part.is_application()) return part.is_backquoted();
    const SymbolId symbol = terms_.signature().symbol_of(part);
    if (part.op()->arity() > 0 || is_constructor(symbol) || part.op()->builtin() != Builtin::None) return false;
    return part.op()->scratch || module_->theory().axioms(symbol).empty();
  });
}

void Specification::add_equations(SymbolId symbol) {
  for (const Axiom* axiom : module_->theory().axioms(symbol)) {
    if (!is_equation(axiom) || axiom->behavioural || (axiom->has_label("idem") && axiom->rhs.is_variable())) continue;
    Equation equation{axiom,
                      terms_.intern(axiom->lhs, Shape::Variable),
                      terms_.intern(axiom->rhs, Shape::Variable),
                      axiom->condition ? terms_.intern(axiom->condition, Shape::Variable) : Id::True,
                      is_assumption(*axiom),
                      false,
                      false};
    const Node& lhs = terms_[equation.lhs];
    std::vector<Id> calls;
    terms_.collect(
        equation.lhs,
        [&](Id part) {
          if (terms_[part].shape != Shape::Application) return terms_[part].is_connective();
          const Symbol& head = terms_.head(part);
          equation.has_collection |= head.attributes.assoc || head.is_comm() || head.matches_identity();
          return part != equation.lhs && !is_constructor(terms_[part].symbol) && terms_[part].symbol != symbol;
        },
        calls);
    equation.has_call = !calls.empty() || (!is_constructor(symbol) && std::ranges::any_of(lhs.args, [&](Id arg) {
      return terms_.has_head(arg, symbol);
    }));
    if (equation.is_assumption) {
      assumptions_.push_back(terms_.implies(equation.condition, terms_.same(equation.lhs, equation.rhs)));
    }
    if (lhs.shape == Shape::Same && !axiom->from_prelude) {
      equalities_[sorts().kind(terms_[lhs.args[0]].sort)].push_back(equation);
    } else if (terms_.has_head(equation.lhs, symbol)) {
      symbols_[index_of(symbol)].equations.push_back(equation);
    }
  }
}

// `eq (X = Y) = false` after the reflexive case says nothing true of all X and Y.
bool Specification::is_catch_all_equality(const Equation& equation) {
  if (equation.lhs == equation.rhs) return true;
  const Node& lhs = terms_[equation.lhs];
  if (!lhs.has_variables || equation.has_call || equation.rhs != Id::False) return false;
  Normaliser normaliser(*this, Normaliser::Mode::Symbolic);
  const auto may_match = [&](Id pattern, Id subject) {
    SymbolicMatcher matcher(normaliser);
    return matcher.match(pattern, subject, [] { return true; });
  };
  if (!may_match(lhs.args[0], lhs.args[1]) && !may_match(lhs.args[1], lhs.args[0])) return false;
  if (equation.condition == Id::True) return true;
  // Its condition has to fail where the two sides are the same.
  std::mt19937 random;
  for (unsigned trial = 0; trial < 64; ++trial) {
    Replacements values;
    for (const Id variable : terms_.leaves(equation.lhs, Shape::Variable)) {
      values.push_back({variable, random_value(terms_[variable].sort, random, trial % 2)});
      if (values.back().to == Id::None) return true;
    }
    const Node& instance = terms_[terms_.replace(equation.lhs, values)];
    Normaliser concrete(*this, Normaliser::Mode::Concrete);
    if (instance.args[0] == instance.args[1] &&
        concrete.evaluate(terms_.replace(equation.condition, values)) == Id::True)
      return true;
  }
  return false;
}

std::vector<std::string> Specification::trusted() const {
  std::vector<std::string> all = trusted_;
  std::string names;
  for (const SymbolId symbol : overlapping_) {
    const std::string name = fmt::format("`{}`", terms_.signature().symbol(symbol).op->name.view());
    if (names.find(name) == std::string::npos) names += (names.empty() ? "" : ", ") + name;
  }
  if (!names.empty())
    all.push_back(fmt::format("the equations of {} agree where they overlap, as they do on small instances", names));
  return all;
}

const Axiom* Specification::contradictory_equation() {
  const ScopedValue trust(trusted_, trusted_);
  const ScopedValue overlaps(overlapping_, overlapping_);
  Normaliser normaliser(*this, Normaliser::Mode::Symbolic);
  for (const Axiom* axiom : module_->all_axioms()) {
    if (axiom->is_transition() || axiom->from_prelude || axiom->behavioural || is_assumption(*axiom)) continue;
    if (!axiom->variables().empty()) continue;
    try {
      const Id sides =
          terms_.same(terms_.intern(axiom->lhs, Shape::Unknown), terms_.intern(axiom->rhs, Shape::Unknown));
      const Id holds =
          axiom->condition ? terms_.implies(terms_.intern(axiom->condition, Shape::Unknown), sides) : sides;
      if (normaliser.normalise(holds).term == Id::False) return axiom;
    } catch (const GiveUp&) {
      normaliser.forget();  // A constant that takes long to compute shows no contradiction.
    }
  }
  return nullptr;
}

std::string Specification::unused_name(std::string_view stem, std::size_t& number) const {
  while (true) {
    std::string name = number == 0 ? std::string(stem) : fmt::format("{}{}", stem, number);
    ++number;
    const Name word(name);
    if (!tokens_.contains(word) && !taken_names_.contains(word) && !element_names_.contains(word) &&
        !module_->lookup(word) && !is_one_of(name, {"if", "in", "eq", "op", "pr", "ex", "us", "rl", "tr", "cq", "ax"}))
      return name;
  }
}

namespace {

std::string stem_of(std::string_view text, std::size_t most) {
  std::string stem;
  for (const char letter : text) {
    if (stem.size() < most && std::isalpha(static_cast<unsigned char>(letter)) != 0)
      stem += static_cast<char>(std::tolower(letter));
  }
  return stem.empty() ? "x" : stem;
}

}  // namespace

Id Specification::fresh(Shape shape, SortId sort, std::uint8_t generation, std::string_view hint) {
  const std::string stem = hint.empty() ? stem_of(sorts().sort(sort)->name.view(), 1) : stem_of(hint, 12);
  // A name comes back with the generation that it first had, so each generation has numbers of its own.
  while (true) {
    const Name name(unused_name(stem, name_counts_[stem]));
    const Id id = terms_.leaf(shape, Expr::variable(name, sorts().sort(sort)), generation);
    if (terms_[id].generation != generation) continue;
    taken_names_.insert(name);
    return id;
  }
}

void Specification::restart_names(std::span<const Id> kept) {
  taken_names_.clear();
  name_counts_.clear();
  for (const Id term : kept) {
    for (const Shape shape : {Shape::Unknown, Shape::Variable}) {
      for (const Id leaf : terms_.leaves(term, shape)) taken_names_.insert(terms_[leaf].leaf.name());
    }
  }
}

Id Specification::element(SortId sort, std::size_t index) {
  Ids& known = elements_[sort];
  for (std::size_t number = known.size() + 1; known.size() <= index;) {
    const Name name(unused_name(stem_of(sorts().sort(sort)->name.view(), 4), number));
    element_names_.insert(name);
    known.push_back(terms_.leaf(Shape::Element, Expr::variable(name, sorts().sort(sort))));
  }
  return known[index];
}

}  // namespace doppio::symbolic
