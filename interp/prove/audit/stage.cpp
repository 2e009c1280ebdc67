#include "prove/audit/stage.h"

#include <fmt/format.h>

#include "module/theory.h"
#include "prove/audit/formula.h"
#include "prove/audit/left_sides.h"
#include "prove/audit/questions.h"
#include "support/budget.h"

namespace doppio::audit {
namespace {

bool same_rank(const Operator& a, const Operator& b) {
  return a.result->name == b.result->name && std::ranges::equal(a.arguments, b.arguments, {}, &Sort::name, &Sort::name);
}

// Whether the left side has nothing in it that the module itself declares.
bool is_about_imports(const Module& owner, const Axiom& axiom) {
  return !any_subterm(axiom.lhs, [&](const Expr& part) {
    return part.is_application() ? part.op()->module == owner.name
                                 : part.is_variable() && part.sort()->module == owner.name;
  });
}

// Whether, at an argument on which the earlier equations go by constructor, `side` has one that none of them has.
bool takes_new_case(LeftSides& sides, const Expr& side, const Exprs& earlier) {
  for (std::size_t i = 0; i < side.args().size(); ++i) {
    const auto is_built = [&](const Expr& other) { return other.arg(i).is_application(); };
    const auto has_it = [&](const Expr& other) {
      return is_built(other) && sides.may_overlap(other.arg(i), side.arg(i));
    };
    if (is_built(side) && std::ranges::any_of(earlier, is_built) && std::ranges::none_of(earlier, has_it)) return true;
  }
  return false;
}

}  // namespace

Expr apply_definition(const Axiom& axiom, const Expr& expr) {
  const Exprs& parameters = axiom.lhs.args();
  if (axiom.condition || axiom.is_transition() || !axiom.executable ||
      !std::ranges::all_of(parameters, &Expr::is_variable) || variables_of(axiom.lhs).size() != parameters.size() ||
      any_subterm(axiom.rhs, [&](const Expr& part) { return part.op() == axiom.lhs.op(); }))
    return {};
  Substitution values;
  for (std::size_t i = 0; i < parameters.size(); ++i) values.push_back({parameters[i], expr.arg(i)});
  return substitute(axiom.rhs, values);
}

std::string Stage::key_of(const Module& like) {
  std::string key;
  for (const Module* part : like.closure()) {
    if (part->base()) {
      for (const auto& sort : part->own_sorts()) key += fmt::format("[{}]", sort->name.view());
    } else {
      key += fmt::format("{} {} {};", part->title, fmt::ptr(part->span.file), part->span.begin);
    }
  }
  return key;
}

Stage::Stage(const ModulePtr& like, Engine& engine)
    : engine_(engine), module_(Module::open(like->base() ? like->base() : like)), generators_(module_) {
  if (like->base()) {
    for (const Import& import : like->imports()) module_->add_import(import);
    HashMap<const Sort*, const Sort*> copies;
    for (const auto& sort : like->own_sorts()) {
      Sort copy = *sort;
      copy.error = nullptr;
      copies[sort.get()] = module_->add_sort(std::move(copy));
    }
    const auto own = [&](const Sort* sort) { return copies.contains(sort) ? copies[sort] : sort; };
    for (const Subsort& subsort : like->own_subsorts())
      module_->add_subsort({own(subsort.lower), own(subsort.upper), subsort.span});
  }
  read_axioms();
}

void Stage::read_axioms() {
  const auto constrain = [&](const Expr& part) {
    if (part.is_application() && part.args().empty()) constrained_.insert(part.op());
    return false;
  };
  HashMap<const Operator*, Exprs> defined;
  for (const Module* owner : module_->closure()) {
    for (const auto& axiom : owner->own_axioms()) {
      if (axiom->from_prelude || !axiom->lhs.is_application()) continue;
      if (!axiom->is_transition() && axiom->executable && is_about_imports(*owner, *axiom)) {
        about_imports_.push_back(axiom.get());
        continue;
      }
      if (!axiom->is_transition()) defined[axiom->lhs.op()].push_back(axiom->lhs);
      any_subterm(axiom->lhs, constrain);
      any_subterm(axiom->condition, constrain);
      if (axiom->is_transition()) any_subterm(axiom->rhs, constrain);
    }
  }
  LeftSides sides(*module_);
  // An equation for arguments that no other one takes is part of a definition, whichever module declared its operator.
  std::ranges::copy_if(about_imports_, std::back_inserter(imported_claims_), [&](const Axiom* axiom) {
    const Expr& side = axiom->lhs;
    const auto is_call = [&](const Expr& part) {
      return !part.is(side) && defined.contains(part.op()) && !generators_.is_constructor(part.op());
    };
    if (side.is_ground() && !arbitrary_constants(side).empty()) return true;
    const auto others = defined.find(side.op());
    if (others == defined.end() || any_subterm(side, is_call)) return others != defined.end();
    return !is_equality(side) && !takes_new_case(sides, side, others->second) &&
           std::ranges::any_of(others->second, [&](const Expr& other) { return sides.may_overlap(side, other); });
  });
}

bool Stage::has_definitions_of(const Stage& other) {
  return std::ranges::all_of(other.about_imports_, [&](const Axiom* axiom) {
    const auto is_it = [&](const Axiom* own) {
      return own->span.file == axiom->span.file && own->span.begin == axiom->span.begin;
    };
    return contains(other.imported_claims_, axiom) || std::ranges::any_of(about_imports_, is_it) || !adopt(axiom->lhs);
  });
}

const Sort* Stage::adopt(const Sort* sort) const {
  const SortOrder& sorts = module_->signature().sorts();
  if (sorts.has(sort) || sort == universal_sort()) return sort;
  const std::span<const Sort* const> named = sorts.named(sort->proper ? sort->proper->name : sort->name);
  if (named.size() != 1) return nullptr;
  return sort->proper ? named[0]->error_sort() : named[0];
}

const Operator* Stage::namesake(const Operator& op) const {
  const Signature& signature = module_->signature();
  for (const SymbolId id : signature.named(op.name)) {
    for (const Rank& rank : signature.symbol(id).ranks) {
      const bool same_text = rank.op->span.file == op.span.file && rank.op->span.begin == op.span.begin;
      if (same_rank(*rank.op, op) && (op.scratch || same_text)) return rank.op;
    }
  }
  return nullptr;
}

void Stage::admit(const Module& block) {
  if (!block.base()) return;
  for (const auto& op : block.own_operators()) {
    if ((op->arity() == 0 && !op->attributes.constr) || namesake(*op)) continue;
    Operator copy = *op;
    copy.identity = {};
    copy.attributes.identity_use = IdentityUse::None;
    for (const Sort*& argument : copy.arguments) argument = adopt(argument);
    copy.result = adopt(copy.result);
    if (copy.result && !contains(copy.arguments, nullptr)) module_->add_operator(std::move(copy));
  }
}

Expr Stage::adopt(const Expr& expr) {
  budget::poll();
  if (!expr.is_application()) {
    if (expr.is_literal() && expr.literal_kind() != LiteralKind::SortName)
      return module_->signature().literal_sort(expr.literal_kind(), expr.value()) == SortId::Universal ? Expr() : expr;
    const Sort* sort = adopt(expr.sort());
    if (!sort) return {};
    return sort == expr.sort() ? expr : expr.is_literal() ? Expr::sort_name(sort) : Expr::variable(expr.name(), sort);
  }
  const Operator* op = expr.op();
  if (!module_->signature().has(op)) {
    const auto known = adopted_.find(op);
    op = known != adopted_.end() ? known->second : (adopted_[expr.op()] = namesake(*op));
  }
  if (!op) {
    const Sort* sort = expr.op()->scratch && expr.args().empty() ? adopt(expr.op()->result) : nullptr;
    return sort ? Expr::variable(Name("`" + expr.op()->name.str()), sort) : Expr();
  }
  Exprs args;
  for (const Expr& arg : expr.args()) {
    if (!args.emplace_back(adopt(arg))) return {};
  }
  return op == expr.op() ? expr.with_args(std::move(args)) : Expr::application(op, std::move(args));
}

bool Stage::same_kind(const Expr& a, const Expr& b) const {
  return module_->signature().sorts().same_kind(sort_of(a), sort_of(b));
}

bool Stage::is_arbitrary(const Expr& expr) const {
  return is_constant(expr) && generators_.is_arbitrary(expr) && !constrained_.contains(expr.op());
}

Exprs Stage::arbitrary_constants(const Expr& expr) const {
  Exprs constants;
  any_subterm(expr, [&](const Expr& part) {
    if (is_arbitrary(part)) add_unique(constants, part);
    return false;
  });
  return constants;
}

Expr Stage::generalised(const Expr& expr, const Exprs& kept) const {
  Exprs seen;
  return replace_subterms(expr, [&](const Expr& part) {
    if ((!part.is_variable() && !is_arbitrary(part)) || contains(kept, part)) return Expr();
    add_unique(seen, part);
    return Expr::variable(Name(fmt::format(" g{}", std::ranges::find(seen, part) - seen.begin())),
                          part.is_application() ? part.op()->result : part.sort());
  });
}

Expr Stage::unfolded(const Expr& expr) const {
  if (!expr.is_application() || expr.op()->builtin() != Builtin::None) return {};
  const std::vector<const Axiom*> axioms = module_->theory().axioms(module_->signature().symbol_of(expr));
  return axioms.size() == 1 && !axioms[0]->derived ? apply_definition(*axioms[0], expr) : Expr();
}

std::optional<Substitution> Stage::match(const Expr& pattern, const Expr& subject) {
  if (pattern.is_application() && subject.is_application() && pattern.op()->name != subject.op()->name &&
      !pattern.op()->identity)
    return std::nullopt;
  std::optional<Substitution> found;
  engine_.match(*module_, pattern, subject, [&](const Substitution& match) {
    found = match;
    return true;
  });
  return found;
}

Expr Stage::apply(Builtin builtin, Exprs args) const {
  return Expr::application(module_->signature().builtin_operator(builtin), std::move(args));
}

Expr Stage::equation(const Expr& left, const Expr& right) const {
  if (is_truth_value(left) && !is_truth_value(right)) return equation(right, left);
  if (has_builtin_head(right, Builtin::True)) return canonical(left);
  return is_truth_value(right) ? apply(Builtin::Not, {canonical(left)}) : apply(Builtin::Equals, {left, right});
}

Expr Stage::canonical(const Expr& formula) const {
  if (is_equality(formula) || has_builtin_head(formula, Builtin::Iff)) return equation(formula.arg(0), formula.arg(1));
  if (!has_builtin_head(formula, Builtin::Implies) && !has_builtin_head(formula, Builtin::Not)) return formula;
  Exprs args;
  for (const Expr& arg : formula.args()) args.push_back(canonical(arg));
  return formula.with_args(std::move(args));
}

Expr Stage::formula_of(const Axiom& axiom) const {
  const Expr equal = equation(axiom.lhs, axiom.rhs);
  return axiom.condition ? apply(Builtin::Implies, {canonical(axiom.condition), equal}) : equal;
}

Answer::Status Stage::contradict(const Exprs& formulas, const Exprs& lemmas, Effort effort) {
  const auto with_unknowns = [&](const Expr& formula) {
    return replace_subterms(formula, [&](const Expr& part) {
      if (!is_arbitrary(part)) return Expr();
      return part.is_application() ? Expr::variable(Name("$" + part.op()->name.str()), part.op()->result)
                                   : Expr::variable(Name("$" + part.name().str()), part.sort());
    });
  };
  Question question{apply(Builtin::False)};
  for (const Expr& formula : formulas) question.assumptions.push_back(with_unknowns(formula));
  for (const Expr& lemma : lemmas) question.hypotheses.push_back({"lemma", with_unknowns(lemma), variables_of(lemma)});
  if (!solver_) solver_ = std::make_unique<Solver>(module_, engine_, kernel::Hypotheses::ArePremises);
  const Answer answer = ask(*solver_, question, effort);
  has_unexamined_conditions_ |= answer.proved() && !answer.theorem;
  return answer.status;
}

std::span<const SideCondition> Stage::provisos() const {
  return solver_ ? solver_->provisos() : std::span<const SideCondition>();
}

}  // namespace doppio::audit
