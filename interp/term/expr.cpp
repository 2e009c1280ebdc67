#include "term/expr.h"

#include "support/budget.h"
#include "term/operator.h"

namespace doppio {

// A long list is taken apart in a loop, since a destructor cannot stop when the stack runs out.
Expr::Node::~Node() {
  if (!args.empty() && os::wants_new_stack()) os::on_new_stack([&] { args.clear(); });
  while (!args.empty() && args.back() && args.back().node_->use_count() == 1 && !args.back().args().empty()) {
    Exprs below = std::move(const_cast<Node&>(*args.back().node_).args);
    args = std::move(below);
  }
}

Expr Expr::application(const Operator* op, Exprs args) {
  auto* node = new Node;
  node->op = op;
  std::uint64_t hash = op->name.id();
  for (const Expr& arg : args) {
    hash = mix_hash(hash + 1, arg.node_->hash);
    node->is_ground = node->is_ground && arg.is_ground();
  }
  node->hash = static_cast<std::uint32_t>(hash);
  node->args = std::move(args);
  return Expr(node);
}

Expr Expr::variable(Name name, const Sort* sort) {
  auto* node = new Node;
  node->name = name;
  node->sort = sort;
  node->is_variable = !name.view().starts_with('`');
  node->is_ground = !node->is_variable;
  node->hash = name.id();
  return Expr(node);
}

Expr Expr::literal(LiteralKind kind, std::string value) {
  auto* node = new Node;
  node->is_literal = true;
  node->literal_kind = kind;
  node->hash = static_cast<std::uint32_t>(std::hash<std::string>{}(value));
  node->value = std::make_unique<const std::string>(std::move(value));
  return Expr(node);
}

Expr Expr::sort_name(const Sort* sort) {
  auto* node = new Node;
  node->is_literal = true;
  node->literal_kind = LiteralKind::SortName;
  node->sort = sort;
  node->hash = sort->name.id();
  node->value = std::make_unique<const std::string>(sort->name.str());
  return Expr(node);
}

Expr Expr::with_args(Exprs args) const {
  const bool same = std::ranges::equal(args, node_->args, [](const Expr& a, const Expr& b) { return a.is(b); });
  return same ? *this : application(node_->op, std::move(args));
}

bool operator==(const Expr& a, const Expr& b) {
  if (a.node_ == b.node_) return true;
  if (!a || !b) return false;
  const Expr::Node& x = *a.node_;
  const Expr::Node& y = *b.node_;
  if (x.hash != y.hash || x.op != y.op || x.sort != y.sort || x.name != y.name || x.is_literal != y.is_literal) {
    return false;
  }
  if (x.is_literal) return x.literal_kind == y.literal_kind && *x.value == *y.value;
  budget::poll();
  return x.args == y.args;
}

Expr replace_subterms(const Expr& expr, FunctionRef<Expr(const Expr&)> replace) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return replace_subterms(expr, replace); });
  if (!expr) return expr;
  if (Expr replacement = replace(expr)) return replacement;
  if (expr.args().empty()) return expr;
  budget::poll();
  Exprs args;
  args.reserve(expr.args().size());
  for (const Expr& arg : expr.args()) args.push_back(replace_subterms(arg, replace));
  return expr.with_args(std::move(args));
}

Expr substitute(const Expr& expr, const Substitution& substitution) {
  return replace_subterms(expr, [&](const Expr& part) -> Expr {
    if (part.is_ground()) return part;
    if (!part.is_variable()) return {};
    const auto binding = std::ranges::find(substitution, part, &Binding::variable);
    return binding == substitution.end() ? part : binding->value;
  });
}

bool any_subterm(const Expr& expr, FunctionRef<bool(const Expr&)> test) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return any_subterm(expr, test); });
  if (!expr) return false;
  budget::poll();
  return test(expr) || std::ranges::any_of(expr.args(), [&](const Expr& arg) { return any_subterm(arg, test); });
}

bool occurs_in(const Expr& part, const Expr& whole) {
  return any_subterm(whole, [&](const Expr& subterm) { return subterm == part; });
}

void collect_variables(const Expr& expr, Exprs& variables) {
  if (!expr || expr.is_ground()) return;
  budget::poll();
  if (expr.is_variable()) add_unique(variables, expr);
  for (const Expr& arg : expr.args()) collect_variables(arg, variables);
}

Exprs variables_of(const Expr& expr) {
  Exprs variables;
  collect_variables(expr, variables);
  return variables;
}

}  // namespace doppio
