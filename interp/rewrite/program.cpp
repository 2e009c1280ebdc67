#include "rewrite/program.h"

#include "rewrite/strictness.h"
#include "rewrite/symbol_compiler.h"

namespace doppio {
namespace {

std::uint64_t bit(std::size_t position) { return position < 64 ? std::uint64_t{1} << position : 0; }
std::uint64_t all_positions(std::size_t arity) { return bit(arity) - 1; }

bool can_be_inlined(Builtin builtin) {
  return (builtin >= Builtin::Add && builtin <= Builtin::GreaterEqual) || builtin == Builtin::Identical ||
         builtin == Builtin::NotIdentical || builtin == Builtin::Not || builtin == Builtin::And ||
         builtin == Builtin::Or;
}

}  // namespace

std::vector<Stage> stages_of(const std::vector<int>& strategy) {
  std::vector<Stage> stages{{0, false}};
  for (const int step : strategy) {
    if (stages.back().then_top) stages.push_back({0, false});
    if (step > 0) stages.back().arguments |= bit(static_cast<std::size_t>(step) - 1);
    stages.back().then_top = step == 0;
  }
  stages.front().then_top = true;
  return stages;
}

bool precedes_builtin(const Signature& signature, SymbolId symbol, const Axiom& axiom) {
  const Builtin builtin = signature.symbol(symbol).builtin();
  if (axiom.from_prelude || axiom.otherwise) return false;
  if (builtin == Builtin::FloatAdd || builtin == Builtin::FloatMultiply)
    return std::ranges::all_of(axiom.lhs.args(), &Expr::is_literal);
  if (!is_arithmetic(builtin)) return builtin != Builtin::And && builtin != Builtin::Xor;
  // These are also declared on NzNat, and equations on a lower declaration go first.
  const bool declared_lower = builtin == Builtin::Add || builtin == Builtin::Multiply ||
                              builtin == Builtin::Successor || is_comparison(builtin);
  return std::ranges::all_of(
      axiom.lhs.args(), [&](const Expr& arg) { return arg.is_literal() || (arg.is_variable() && !declared_lower); });
}

void Program::synchronise() {
  ++epoch_;
  for (Procedure* procedure : resolved_) {
    procedure->code = nullptr;
    procedure->entry = interpreter_entry;
    procedure->transient.reset();
    procedure->memo = {};
  }
  resolved_.clear();
  if (conventions_.size() < signature().symbol_count()) conventions_.resize(signature().symbol_count());
  behavioural_ = theory_.has_behavioural_axioms();
  const std::size_t first_new = epoch_ == 1 ? 0 : theory_.symbols_kept_since(version_);
  version_ = theory_.version();
  std::erase_if(unfinished_, [&](SymbolId symbol) { return index_of(symbol) >= first_new; });
  for (std::size_t index = first_new; index < signature().symbol_count(); ++index) {
    const Attributes& attributes = signature().symbol(static_cast<SymbolId>(index)).attributes;
    if (attributes.strategy && !attributes.assoc && !stages_of(*attributes.strategy).back().then_top)
      unfinished_.push_back(static_cast<SymbolId>(index));
  }
  if (!options_.optimistic) return;
  const Strictness strictness = analyse_strictness(*this, options_.speculative);
  observes_suspensions_ = strictness.any_observed;
  speculates_ = options_.speculative && strictness.strict != analyse_strictness(*this, false).strict;
  for (std::size_t index = 0; index < signature().symbol_count(); ++index) {
    Convention& convention = conventions_[index].convention;
    convention.strict = strictness.strict[index];
    convention.observed = strictness.observed[index];
    convention.lazy &= ~convention.strict;
  }
}

bool Program::is_rule(const Axiom& axiom) const {
  // As in CafeOBJ, a behavioural equation is not used if its left side has an operator that is not coherent.
  const auto is_incoherent = [&](const Expr& part) {
    for (std::size_t i = 0; i < part.args().size(); ++i) {
      if (behaviour_of(signature().symbol_of(part), i) == Behaviour::Forbid) return true;
    }
    return false;
  };
  return axiom.executable && (options_.transitions || !axiom.is_transition()) &&
         !(axiom.behavioural && any_subterm(axiom.lhs, is_incoherent));
}

std::vector<const Axiom*> Program::rules_among(std::span<const Axiom* const> axioms) const {
  std::vector<const Axiom*> rules;
  std::ranges::copy_if(axioms, std::back_inserter(rules), [&](const Axiom* axiom) { return is_rule(*axiom); });
  if (options_.transitions) std::stable_partition(rules.begin(), rules.end(), std::mem_fn(&Axiom::is_transition));
  return rules;
}

void Program::summarise(SymbolId id, std::span<const Axiom* const> axioms, Summary& summary) const {
  const Symbol& symbol = signature().symbol(id);
  for (const Axiom* axiom : axioms) {
    if (is_rule(*axiom)) {
      summary.has_rules = true;
      summary.has_user_rules |= !axiom->from_prelude;
      summary.precedes_builtin |= symbol.builtin() != Builtin::None && precedes_builtin(signature(), id, *axiom);
    }
    if (symbol.ranks.size() > 1) {
      SmallVector<SortId> sorts;
      for (const Expr& arg : axiom->lhs.args()) sorts.push_back(signature().sort_of(arg));
      if (const Rank* rank = signature().least_rank(id, as_span(sorts)); rank && rank != &symbol.top()) continue;
    }
    summary.has_axioms = true;
    for (std::size_t i = 0; i < symbol.arity(); ++i) {
      const Expr& arg = axiom->lhs.arg(i);
      if (!arg.is_variable() || !signature().sorts().leq(symbol.top().arguments[i], signature().sort_of(arg)))
        summary.covered &= ~bit(i);
    }
  }
}

Program::Summary Program::summary(SymbolId symbol) {
  std::optional<Summary>& base = conventions_[index_of(symbol)].base;
  if (!base) summarise(symbol, theory_.base_axioms(symbol), base.emplace(Summary()));
  Summary whole = *base;
  summarise(symbol, theory_.layer_axioms(symbol), whole);
  return whole;
}

const Convention& Program::compute_convention(SymbolId id) {
  const Symbol& symbol = signature().symbol(id);
  const Attributes& attributes = symbol.attributes;
  const Builtin builtin = symbol.builtin();
  const bool is_truth_value = builtin == Builtin::True || builtin == Builtin::False;
  const Summary axioms = is_truth_value ? Summary() : summary(id);
  const bool equational = attributes.assoc || attributes.comm || symbol.identity();
  const std::uint64_t all = all_positions(symbol.arity());
  Convention convention;
  convention.has_rules = axioms.has_rules;
  if (attributes.strategy && (!attributes.assoc || builtin == Builtin::None)) {
    const std::vector<Stage> stages = stages_of(*attributes.strategy);
    convention.kept = convention.lazy = all & ~stages[0].arguments;
    for (const Stage& stage : stages) convention.kept &= ~stage.arguments;
    for (const int step : *attributes.strategy)
      convention.on_demand |= step < 0 ? bit(static_cast<std::size_t>(-step) - 1) : 0;
    convention.on_demand &= convention.kept;
  } else if (builtin == Builtin::Not || builtin == Builtin::Implies || builtin == Builtin::Iff) {
    convention.lazy = axioms.has_rules ? all : 0;
  } else if (axioms.has_rules && axioms.has_axioms && !equational && builtin == Builtin::None && symbol.has_top &&
             !symbol.lower) {
    convention.lazy = all & axioms.covered;
  }
  convention.inert = is_truth_value || builtin == Builtin::NotFound ||
                     (!axioms.has_rules && builtin == Builtin::None && !symbol.is_assoc() && !symbol.identity() &&
                      !symbol.lower && convention.lazy == 0);
  convention.inlined = can_be_inlined(builtin) &&
                       !(is_arithmetic(builtin) ? axioms.precedes_builtin : axioms.has_rules) && !behavioural_;
  if (builtin == Builtin::AndAlso || builtin == Builtin::OrElse || builtin == Builtin::Conjunction)
    convention.inlined = !axioms.has_user_rules;
  Known& known = conventions_[index_of(id)];
  known.epoch = epoch_;
  return known.convention = convention;
}

bool Program::is_rigid(SymbolId id) {
  if (id < SymbolId::FirstDeclared) return id < SymbolId::Variable || id == SymbolId::True || id == SymbolId::False;
  const Symbol& symbol = signature().symbol(id);
  if (symbol.attributes.constr) return true;
  // Most files mark no constructors. What is declared with its sort and has no equations is meant as one.
  const Operator& op = *symbol.op;
  return !op.scratch && symbol.builtin() == Builtin::None && op.module == op.result->module &&
         (symbol.is_assoc() || !convention(id).has_rules);
}

Behaviour Program::behaviour_of(SymbolId id, std::size_t position) const {
  const Symbol& symbol = signature().symbol(id);
  switch (symbol.builtin()) {
    case Builtin::Identical:
    case Builtin::NotIdentical: return Behaviour::AsCommand;
    case Builtin::BehaviourallyEqual:
    case Builtin::Congruent: return Behaviour::Allow;
    case Builtin::Equals: return Behaviour::Forbid;
    default: break;
  }
  if (!signature().sorts().is_hidden(symbol.top().arguments[position])) return Behaviour::Inherit;
  if (!symbol.attributes.behavioural && !symbol.attributes.coherent) return Behaviour::Forbid;
  return signature().sorts().is_hidden(symbol.top().result) ? Behaviour::Inherit : Behaviour::Allow;
}

Procedure& Program::procedure(SymbolId symbol, Role role) {
  const std::size_t index = index_of(symbol) * kRoles + index_of(role);
  if (index >= procedures_.size()) procedures_.resize(signature().symbol_count() * kRoles);
  if (!procedures_[index])
    procedures_[index] = std::make_unique<Procedure>(Procedure{interpreter_entry, nullptr, symbol, role});
  return *procedures_[index];
}

Code* Program::base_code(SymbolId symbol, Role role) {
  constexpr std::size_t kMostVariants = 16;
  std::vector<std::unique_ptr<Code>>& variants = procedure(symbol, role).variants;
  for (const std::unique_ptr<Code>& variant : variants) {
    const auto holds = [&](const auto& assumed) { return convention(assumed.first) == assumed.second; };
    if (std::ranges::all_of(variant->assumptions, holds)) return variant.get();
  }
  if (variants.size() == kMostVariants) variants.erase(variants.begin() + 1);
  return variants.emplace_back(compile_symbol(*this, symbol, role, theory_.base_axioms(symbol))).get();
}

void Program::resolve(Procedure& procedure) {
  const SymbolId id = procedure.symbol;
  const Symbol& symbol = signature().symbol(id);
  const bool reusable =
      options_.chained && !options_.optimistic && !behavioural_ && index_of(id) < theory_.base_symbol_count();
  if (procedure.role == Role::Base || (reusable && theory_.layer_axioms(id).empty())) {
    procedure.code = base_code(id, procedure.role == Role::Main ? Role::Base : procedure.role);
  } else {
    const bool plain = !symbol.is_assoc() && !symbol.identity() && !symbol.lower && !is_arithmetic(symbol.builtin()) &&
                       (symbol.ranks.size() == 1 || convention(id).lazy == 0);
    const bool falls_through =
        reusable && procedure.role == Role::Main && plain && !options_.transitions && theory_.layers_come_first(id);
    procedure.transient = falls_through ? compile_layer(*this, id, theory_.layer_axioms(id))
                                        : compile_symbol(*this, id, procedure.role, theory_.axioms(id));
    procedure.code = procedure.transient.get();
  }
  resolved_.push_back(&procedure);
}

}  // namespace doppio
