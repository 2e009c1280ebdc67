// Terms as plain, immutable trees: what the parser gives, axioms hold, and results come back as.
// An `Expr` refers to declarations, not to a signature, so it means the same in every module that imports them.
// It keeps the grouping and order in which it was written; `==` compares exactly that.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <span>
#include <string>

#include "support/containers.h"
#include "term/sort.h"

namespace doppio {

struct Operator;

enum class LiteralKind : std::uint8_t { Integer, Rational, Float, Character, String, Qid, Identifier, SortName };

class Expr;
using Exprs = std::vector<Expr>;

class Expr {
 public:
  Expr() = default;
  static Expr application(const Operator* op, Exprs args = {});
  // A name that starts with a backquote makes an on-the-fly constant, which matching does not bind.
  static Expr variable(Name name, const Sort* sort);
  // `value` is canonical: decimal digits, `n/d` in lowest terms, a shortest double, or the unquoted text.
  static Expr literal(LiteralKind kind, std::string value);
  static Expr sort_name(const Sort* sort);

  explicit operator bool() const { return node_ != nullptr; }
  [[nodiscard]] bool is_application() const { return node_->op != nullptr; }
  [[nodiscard]] bool is_literal() const { return node_->is_literal; }
  [[nodiscard]] bool is_variable() const { return node_->is_variable; }
  [[nodiscard]] bool is_backquoted() const { return !is_application() && !is_literal() && !is_variable(); }
  [[nodiscard]] bool is_ground() const { return node_->is_ground; }

  [[nodiscard]] const Operator* op() const { return node_->op; }
  [[nodiscard]] const Exprs& args() const { return node_->args; }
  [[nodiscard]] const Expr& arg(std::size_t index) const { return node_->args[index]; }
  [[nodiscard]] Name name() const { return node_->name; }
  // Of a variable, a backquoted constant or a sort name.
  [[nodiscard]] const Sort* sort() const { return node_->sort; }
  [[nodiscard]] LiteralKind literal_kind() const { return node_->literal_kind; }
  [[nodiscard]] const std::string& value() const { return *node_->value; }

  // The same operator on other arguments.
  [[nodiscard]] Expr with_args(Exprs args) const;
  // Whether the two are one object, which is enough to be equal.
  [[nodiscard]] bool is(const Expr& other) const { return node_ == other.node_; }
  [[nodiscard]] const void* address() const { return node_.get(); }

  friend bool operator==(const Expr& a, const Expr& b);
  friend std::size_t hash_value(const Expr& expr) { return expr.node_->hash; }

 private:
  struct Node : boost::intrusive_ref_counter<Node, boost::thread_unsafe_counter> {
    Name name;
    std::uint32_t hash = 0;
    LiteralKind literal_kind = LiteralKind::Integer;
    bool is_literal = false;
    bool is_variable = false;
    bool is_ground = true;
    const Operator* op = nullptr;
    const Sort* sort = nullptr;
    Exprs args;
    std::unique_ptr<const std::string> value;
    ~Node();
  };
  explicit Expr(const Node* node) : node_(node) {}
  boost::intrusive_ptr<const Node> node_;
};

struct Binding {
  Expr variable;
  Expr value;
};
using Substitution = std::vector<Binding>;

// Rebuilds `expr`, putting `replace(subterm)` for each outermost subterm for which that is not null.
Expr replace_subterms(const Expr& expr, FunctionRef<Expr(const Expr&)> replace);
Expr substitute(const Expr& expr, const Substitution& substitution);
// Whether `test` holds of `expr` or of a subterm. A null `expr` has no subterms.
bool any_subterm(const Expr& expr, FunctionRef<bool(const Expr&)> test);
bool occurs_in(const Expr& part, const Expr& whole);
// Appends the variables that `variables` does not hold yet, left to right.
void collect_variables(const Expr& expr, Exprs& variables);
Exprs variables_of(const Expr& expr);

}  // namespace doppio
