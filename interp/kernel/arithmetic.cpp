#include "kernel/arithmetic.h"

#include "kernel/z3_call.h"
#include "support/budget.h"
#include "support/stoppable.h"

namespace doppio::kernel {
namespace {

using namespace logic;

constexpr unsigned kResourceLimit = 2'000'000;  // Z3's own count of steps, which is the same on every machine.

bool is_integer(const Values& values, Id term) { return values.is_integer(values.sort_of(term)); }

// Where `term` is an operation on integers at one of the prelude's ranks.
Id has_builtin_meaning(const Values& values, Id term) {
  TermPool& terms = values.terms();
  if (!is_arithmetic(terms.builtin(term)) || terms.builtin(term) == Builtin::Divide ||
      !std::ranges::all_of(terms[term].args, [&](Id arg) { return is_integer(values, arg); })) {
    return Id::False;
  }
  Ids ranks;
  for (const Rank& rank : terms.head(term).ranks) {
    if (values.vocabulary().is_from_prelude(rank) && ranks.emplace_back(values.fits(term, rank)) == Id::True)
      return Id::True;
  }
  return terms.any(std::move(ranks));
}

}  // namespace

class Arithmetic::Translator {
 public:
  explicit Translator(const Values& values) : values_(values), terms_(values.terms()) {
    Z3_config config = Z3(mk_config)();
    context_ = Z3(mk_context)(config);
    Z3(del_config)(config);
    if (!context_) throw GiveUp{Limit::Z3};
    Z3(set_error_handler)(context_, nullptr);
    integers_ = Z3(mk_int_sort)(context_);
    booleans_ = Z3(mk_bool_sort)(context_);
    solver_ = Z3(mk_simple_solver)(context_);
    Z3(solver_inc_ref)(context_, solver_);
    Z3_params parameters = Z3(mk_params)(context_);
    Z3(params_inc_ref)(context_, parameters);
    Z3(params_set_uint)(context_, parameters, Z3(mk_string_symbol)(context_, "rlimit"), kResourceLimit);
    Z3(params_set_bool)(context_, parameters, Z3(mk_string_symbol)(context_, "ctrl_c"), false);
    Z3(solver_set_params)(context_, solver_, parameters);
    Z3(params_dec_ref)(context_, parameters);
  }
  ~Translator() {
    Z3(solver_dec_ref)(context_, solver_);
    Z3(del_context)(context_);
  }
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;

  std::vector<std::size_t> contradiction(const std::vector<Id>& formulas) {
    known_.clear();
    is_nonlinear_ = false;
    asserted_.clear();
    std::vector<Z3_ast> switches;
    for (const Id formula : formulas) {
      switches.push_back(Z3(mk_const)(context_, name("f" + std::to_string(switches.size())), booleans_));
      Z3_ast holds = translate(formula);
      asserted_.push_back(Z3(mk_implies)(context_, switches.back(), holds));
    }
    Z3(solver_push)(context_, solver_);
    for (Z3_ast assertion : asserted_) Z3(solver_assert)(context_, solver_, assertion);
    // Z3 hardly counts its steps in nonlinear arithmetic, so only a process of its own can be stopped in time.
    const std::string marks =
        is_nonlinear_ ? run_stoppable([&] { return unsat_core(switches); }) : unsat_core(switches);
    Z3(solver_pop)(context_, solver_, 1);
    std::vector<std::size_t> core;
    for (std::size_t i = 0; i < marks.size(); ++i) {
      if (marks[i] == '1') core.push_back(i);
    }
    return core;
  }

 private:
  using Asts = std::vector<Z3_ast>;
  static unsigned count(const Asts& asts) { return static_cast<unsigned>(asts.size()); }
  Z3_symbol name(const std::string& text) { return Z3(mk_string_symbol)(context_, text.c_str()); }
  Z3_sort sort_of(Id term) { return terms_.is_boolean(term) ? booleans_ : integers_; }
  Z3_ast number(const std::string& digits) { return Z3(mk_numeral)(context_, digits.c_str(), integers_); }
  Z3_ast minus(Z3_ast a, Z3_ast b) { return Z3(mk_sub)(context_, 2, std::array{a, b}.data()); }
  Z3_ast distance(Z3_ast a, Z3_ast b) {
    return Z3(mk_ite)(context_, Z3(mk_ge)(context_, a, b), minus(a, b), minus(b, a));
  }
  Z3_ast at_least_one(Z3_ast a) { return Z3(mk_ite)(context_, Z3(mk_eq)(context_, a, number("0")), number("1"), a); }
  // Z3 rounds so that the remainder is positive; `quo` rounds towards zero.
  Z3_ast quotient(Z3_ast a, Z3_ast b) {
    Z3_ast size = Z3(mk_div)(context_, distance(a, number("0")), b);
    return Z3(mk_ite)(context_, Z3(mk_ge)(context_, a, number("0")), size, minus(number("0"), size));
  }

  // A '1' for each of the switches that together are contradictory.
  std::string unsat_core(const Asts& switches) {
    std::string marks(switches.size(), '0');
    if (Z3(solver_check_assumptions)(context_, solver_, count(switches), switches.data()) != Z3_L_FALSE) return marks;
    Z3_ast_vector members = Z3(solver_get_unsat_core)(context_, solver_);
    Z3(ast_vector_inc_ref)(context_, members);
    for (unsigned i = 0; i < Z3(ast_vector_size)(context_, members); ++i)
      marks.at(std::ranges::find(switches, Z3(ast_vector_get)(context_, members, i)) - switches.begin()) = '1';
    Z3(ast_vector_dec_ref)(context_, members);
    return marks;
  }

  [[nodiscard]] bool is_nonlinear(Id operation) const {
    const Ids& args = terms_[operation].args;
    const auto varies = [&](Id arg) { return terms_[arg].shape != Shape::Literal; };
    switch (terms_.builtin(operation)) {
      case Builtin::Multiply: return std::ranges::count_if(args, varies) > 1;
      case Builtin::Quotient:
      case Builtin::PositiveQuotient:
      case Builtin::Remainder: return varies(args[1]);
      case Builtin::Divides: return varies(args[0]);
      default: return false;
    }
  }

  Z3_ast translate(Id term) {
    if (const auto found = known_.find(term); found != known_.end()) return found->second;
    budget::poll();
    const Node& node = terms_[term];
    Asts args;
    for (const Id arg : node.args) args.push_back(translate(arg));
    Z3_ast ast = build(term, args);
    if (!ast) throw GiveUp{Limit::Z3};
    known_.emplace(term, ast);
    return ast;
  }

  // Among the values of a sort above `Bool`, the truth values are two numbers like any others.
  Z3_ast numbered(Id term) {
    Z3_ast value = translate(term);
    if (!terms_.is_boolean(term)) return value;
    return Z3(mk_ite)(context_, value, Z3(mk_const)(context_, name("true"), integers_),
                      Z3(mk_const)(context_, name("false"), integers_));
  }

  Z3_ast build(Id term, const Asts& args) {
    const Node& node = terms_[term];
    switch (node.shape) {
      case Shape::Truth: return term == Id::True ? Z3(mk_true)(context_) : Z3(mk_false)(context_);
      case Shape::Not: return Z3(mk_not)(context_, args[0]);
      case Shape::And: return Z3(mk_and)(context_, count(args), args.data());
      case Shape::Or: return Z3(mk_or)(context_, count(args), args.data());
      case Shape::Same: return Z3(mk_eq)(context_, numbered(node.args[0]), numbered(node.args[1]));
      case Shape::Iff: return Z3(mk_eq)(context_, args[0], args[1]);
      case Shape::If:
        if (terms_.is_boolean(term)) return Z3(mk_ite)(context_, args[0], args[1], args[2]);
        return Z3(mk_ite)(context_, args[0], numbered(node.args[1]), numbered(node.args[2]));
      case Shape::Literal:
        return node.leaf.literal_kind() == LiteralKind::Integer ? number(node.leaf.value()) : uninterpreted(term, args);
      default: {
        const Id where = has_builtin_meaning(values_, term);
        if (where == Id::False) return uninterpreted(term, args);
        is_nonlinear_ |= is_nonlinear(term);
        Z3_ast value = operation(terms_.builtin(term), args);
        return where == Id::True ? value : Z3(mk_ite)(context_, translate(where), value, uninterpreted(term, args));
      }
    }
  }

  Z3_ast operation(Builtin builtin, const Asts& args) {
    switch (builtin) {
      case Builtin::Add: return Z3(mk_add)(context_, count(args), args.data());
      case Builtin::Multiply: return Z3(mk_mul)(context_, count(args), args.data());
      case Builtin::Subtract: return minus(args[0], args[1]);
      case Builtin::Negate: return minus(number("0"), args[0]);
      case Builtin::Successor: return minus(args[0], number("-1"));
      case Builtin::Predecessor: return minus(args[0], number("1"));
      case Builtin::Distance: return distance(args[0], args[1]);
      case Builtin::PositiveDistance: return at_least_one(distance(args[0], args[1]));
      case Builtin::Quotient: return quotient(args[0], args[1]);
      case Builtin::PositiveQuotient: return at_least_one(quotient(args[0], args[1]));
      case Builtin::Remainder:
        return minus(args[0], operation(Builtin::Multiply, {args[1], quotient(args[0], args[1])}));
      case Builtin::Divides: return Z3(mk_eq)(context_, Z3(mk_mod)(context_, args[1], args[0]), number("0"));
      case Builtin::Less: return Z3(mk_lt)(context_, args[0], args[1]);
      case Builtin::LessEqual: return Z3(mk_le)(context_, args[0], args[1]);
      case Builtin::Greater: return Z3(mk_gt)(context_, args[0], args[1]);
      default: return Z3(mk_ge)(context_, args[0], args[1]);
    }
  }

  // Values of other sorts are numbered, in no particular way.
  Z3_ast uninterpreted(Id term, const Asts& args) {
    const Node& node = terms_[term];
    std::vector<Z3_sort> domain;
    for (const Id arg : node.args) domain.push_back(sort_of(arg));
    const std::string text =
        node.leaf ? "c" + std::to_string(index_of(term)) : "g" + std::to_string(index_of(node.symbol));
    Z3_func_decl function = Z3(mk_func_decl)(context_, name(text), count(args), domain.data(), sort_of(term));
    Z3_ast ast = Z3(mk_app)(context_, function, count(args), args.data());
    const auto is_in = [&](SortRole role) {
      return terms_.sorts().has_role(role) && terms_.sorts().leq(values_.sort_of(term), terms_.sorts().with_role(role));
    };
    if (is_in(SortRole::Nat)) asserted_.push_back(Z3(mk_ge)(context_, ast, number("0")));
    if (is_in(SortRole::Zero)) asserted_.push_back(Z3(mk_eq)(context_, ast, number("0")));
    if (is_in(SortRole::Positive)) asserted_.push_back(Z3(mk_ge)(context_, ast, number("1")));
    if (is_in(SortRole::Negative)) asserted_.push_back(Z3(mk_not)(context_, Z3(mk_eq)(context_, ast, number("0"))));
    return ast;
  }

  const Values& values_;
  const TermPool& terms_;
  Z3_context context_ = nullptr;
  Z3_solver solver_ = nullptr;
  Z3_sort integers_ = nullptr;
  Z3_sort booleans_ = nullptr;
  HashMap<Id, Z3_ast> known_;
  Asts asserted_;
  bool is_nonlinear_ = false;
};

Arithmetic::Arithmetic(const Values& values) : values_(values) {}
Arithmetic::~Arithmetic() = default;

bool Arithmetic::is_available() { return !os::load_z3(); }

const std::string& Arithmetic::why_unavailable() { return os::load_z3().value(); }

bool Arithmetic::is_comparison(Id atom) const {
  return values_.terms().is_boolean(atom) && has_builtin_meaning(values_, atom) == Id::True;
}

bool Arithmetic::occurs_in(Id formula) const {
  budget::poll();
  const Node& node = values_.terms()[formula];
  if (has_builtin_meaning(values_, formula) != Id::False ||
      (node.shape == Shape::Same && is_integer(values_, node.args[0])))
    return true;
  return std::ranges::any_of(node.args, [&](Id arg) { return occurs_in(arg); });
}

std::vector<std::size_t> Arithmetic::contradiction(const std::vector<Id>& formulas) {
  if (!is_available()) return {};
  if (!translator_) translator_ = std::make_unique<Translator>(values_);
  std::vector<std::size_t> positions = translator_->contradiction(formulas);
  std::vector<Id> core;
  for (const std::size_t position : positions) core.push_back(formulas.at(position));
  std::ranges::sort(core);
  if (!core.empty()) cores_.insert(std::move(core));
  return positions;
}

bool Arithmetic::refutes(std::vector<Id> formulas) {
  std::ranges::sort(formulas);
  return cores_.contains(formulas) || !contradiction(formulas).empty();
}

}  // namespace doppio::kernel
