#include "module/builder.h"

#include <fmt/format.h>

#include "syntax/printer.h"
#include "syntax/term_parser.h"

namespace doppio {
namespace {

void check_operator(const Operator& op) {
  const auto places = static_cast<std::size_t>(std::ranges::count(op.form, Name()));
  if (op.arity() > kMaxArity) throw Error(op.span, fmt::format("an operator can have at most {} arguments", kMaxArity));
  if (places != 0 && places != op.arity()) {
    throw Error(op.span,
                fmt::format("{} has {} `_` for {} argument{}", quote(op.name.view()), places, op.arity(),
                            op.arity() == 1 ? "" : "s"),
                "each `_` in a name is the place of an argument");
  }
  if (places == 1 && op.form.size() == 1)
    throw Error(op.span, "an operator cannot be a lone `_`", "declare a subsort instead");
}

constexpr auto kNotExecuted = std::to_array<std::string_view>({":nonexec", ":non-exec", ":noexec", ":noex", ":no-ex"});

// A label that starts with a colon means something only if it is spelt right.
void check_labels(const AxiomDecl& decl, DiagnosticSink& sink) {
  static constexpr auto kMarks = std::to_array<std::string_view>(
      {":just", ":compassionate", ":nonexec", ":m-and", ":m-or", ":m-and-also", ":m-or-else"});
  for (const Name label : decl.labels) {
    const std::string_view word = label.view();
    if (!word.starts_with(':') || contains(kMarks, word) || contains(kNotExecuted, word)) continue;
    std::string hint = suggest_spelling(word, kMarks);
    if (hint.empty() && decl.kind == AxiomKind::Transition)
      hint = "the marks of fairness are `:just` and `:compassionate`";
    if (!hint.empty()) sink.warn(decl.span, fmt::format("the label {} has no effect", quote(word)), hint);
  }
}

}  // namespace

const Sort* Builder::declare_sort(const Token& name, const SortDecl& decl) {
  const auto known = module_.find_sorts(name.view());
  if (known.size() == 1 && decl.role == SortRole::None) return known[0];
  if (!known.empty()) {
    for (const auto& own : module_.own_sorts()) {
      if (own->name == name.text) return own.get();
    }
  }
  if (known.size() > 1) return module_.sort(name);
  return module_.add_sort(
      {name.text, module_.name, name.span, decl.role, decl.hidden, module_.denotation == Denotation::Tight});
}

void Builder::declare_sorts(const SortDecl& decl) {
  if (const Tokens& first = decl.chains[0][0];
      !first.empty() && is_one_of(first[0].view(), {"assoc", "comm", "idem", "ctor", "constr", "memo",
                                                    "id:", "idr:", "prec", "prec:", "owise"})) {
    sink_.warn(span_of(first), "this declares sorts, and gives no attributes",
               fmt::format("attributes stand in braces: `{{{}}}`", text_of(first)));
  }
  for (const std::vector<Tokens>& chain : decl.chains) {
    std::vector<const Sort*> lower;
    for (const Tokens& group : chain) {
      std::vector<const Sort*> upper;
      for (const Token& name : group) {
        upper.push_back(declare_sort(name, decl));
        for (const Sort* sort : lower) module_.add_subsort({sort, upper.back(), name.span});
      }
      lower = std::move(upper);
    }
  }
}

std::vector<Operator*> Builder::declare_operators(const OpDecl& decl) {
  if (decl.names.empty()) return {};
  Operator op;
  for (const Token& sort : decl.arguments) op.arguments.push_back(module_.sort(sort));
  op.result = module_.sort(decl.result);
  op.attributes = decl.attributes;
  op.module = module_.name;
  Attributes& attributes = op.attributes;
  if (attributes.builtin != Builtin::None && !module_.from_prelude) {
    throw Error(decl.names[0].span, "only the prelude can use the attribute `builtin:`");
  }
  if (decl.bad_precedence)
    sink_.warn(*decl.bad_precedence, fmt::format("a precedence is from 0 to {}; this one is ignored", kMaxPrecedence));
  const bool equational =
      attributes.assoc || attributes.comm || attributes.idem || attributes.identity_use != IdentityUse::None;
  if (equational && op.arity() != 2) {
    sink_.warn(decl.names[0].span,
               "`assoc`, `comm`, `idem`, `id:` and `idr:` need two arguments; they are ignored here");
    attributes.assoc = attributes.comm = attributes.idem = false;
    attributes.identity_use = IdentityUse::None;
  }
  std::vector<Operator*> with_identity;
  for (const OpName& name : decl.names) {
    op.set_form(name.form);
    op.span = name.span;
    check_operator(op);
    Operator* added = module_.add_operator(op);
    if (attributes.identity_use != IdentityUse::None) with_identity.push_back(added);
  }
  return with_identity;
}

void Builder::check_attributes() {
  const SortOrder& sorts = module_.signature().sorts();
  bool changed = false;
  for (const auto& op : module_.own_operators()) {
    if (op->arity() != 2) continue;
    Attributes& attributes = op->attributes;
    const bool alike = sorts.same_kind(sorts.id(op->arguments[0]), sorts.id(op->arguments[1]));
    const bool closed = alike && sorts.same_kind(sorts.id(op->arguments[0]), sorts.id(op->result));
    if ((!attributes.comm || alike) && (!(attributes.assoc || attributes.idem) || closed)) continue;
    sink_.warn(op->span, fmt::format("the sorts of {} do not allow `{}`; it is ignored", quote(op->name.view()),
                                     attributes.assoc  ? "assoc"
                                     : attributes.idem ? "idem"
                                                       : "comm"));
    if (attributes.assoc && attributes.grouping == Grouping::None) attributes.grouping = Grouping::Right;
    attributes.comm &= alike;
    attributes.assoc = attributes.idem = false;
    changed = true;
  }
  if (changed) module_.restructure();
}

void Builder::parse_identity(Operator& op, const OpDecl& decl) {
  if (decl.identity.empty()) throw Error(op.span, "the identity element is missing");
  const SortOrder& sorts = module_.signature().sorts();
  const auto in_result_kind = [&](const Sort* sort) { return sorts.same_kind(sorts.id(sort), sorts.id(op.result)); };
  if (!std::ranges::all_of(op.arguments, in_result_kind)) {
    return sink_.warn(op.span,
                      fmt::format("the sorts of {} do not allow an identity; it is ignored", quote(op.name.view())));
  }
  const Expr identity = TermParser(module_).parse(decl.identity, sorts.id(op.result));
  if (!identity.is_ground()) throw Error(span_of(decl.identity), "an identity element cannot have variables");
  op.identity = identity;
}

void Builder::declare_variables(const VarDecl& decl) {
  const Sort* sort = module_.sort(decl.sort);
  for (const Token& name : decl.names) {
    const auto earlier = std::ranges::find(module_.own_variables(), name.text, &Expr::name);
    if (earlier == module_.own_variables().end()) {
      module_.add_variable(Expr::variable(name.text, sort));
    } else if (earlier->sort() != sort) {
      sink_.warn(name.span, fmt::format("{} is already a variable of sort {}, and stays so", quote(name.view()),
                                        earlier->sort()->name.view()));
    }
  }
}

void Builder::define(const LetDecl& decl) { module_.bind(decl.name.text, parse_term(decl.term)); }

void Builder::define(const MacroDecl& decl) {
  TermParser parser(module_);
  const Expr pattern = parser.parse(decl.lhs);
  module_.add_macro({pattern, module_.expand_macros(parser.parse(decl.rhs, module_.signature().sort_of(pattern)))});
}

Expr Builder::parse_term(TokenSpan tokens, std::optional<SortId> wanted) const {
  return module_.expand_macros(TermParser(module_).parse(tokens, wanted));
}

Axiom Builder::parse_axiom(const AxiomDecl& decl, const Exprs& locals) const {
  const SortOrder& sorts = module_.signature().sorts();
  TermParser parser(module_, locals);
  const std::vector<Reading> lefts = parser.readings(decl.lhs);
  const std::vector<Reading> rights = parser.readings(decl.rhs);
  const Reading* left = nullptr;
  const Reading* right = nullptr;
  for (const Reading& one : lefts) {
    for (const Reading& other : rights) {
      if (!sorts.same_kind(one.sort, other.sort) ||
          (left && left->misfits + right->misfits <= one.misfits + other.misfits))
        continue;
      left = &one;
      right = &other;
    }
  }
  if (!left) {
    throw Error(span_of(decl.rhs),
                fmt::format("the left side has sort {}, but the right side has the unrelated sort {}",
                            sorts.display_name(lefts[0].sort), sorts.display_name(rights[0].sort)));
  }
  const auto take = [&](const Reading& reading) {
    if (reading.ambiguity)
      sink_.warn(reading.ambiguity->span, "this term is ambiguous; the first reading is used", reading.ambiguity->hint);
    return module_.expand_macros(reading.term);
  };
  Axiom axiom;
  axiom.kind = decl.kind;
  axiom.behavioural = decl.behavioural;
  axiom.otherwise = decl.otherwise;
  axiom.from_prelude = module_.from_prelude;
  axiom.labels = decl.labels;
  axiom.span = decl.span;
  axiom.lhs = take(*left);
  axiom.rhs = take(*right);
  if (!decl.condition.empty())
    axiom.condition = take(parser.best_reading(decl.condition, sorts.with_role(SortRole::Bool)));
  axiom.executable = std::ranges::none_of(decl.labels, [](Name label) { return contains(kNotExecuted, label.view()); });
  check_labels(decl, sink_);
  return axiom;
}

Expr unbound_variable(const Axiom& axiom) {
  if (axiom.rhs.is_ground() && !axiom.condition) return {};
  const auto binds = [](const Expr& part) {
    return has_builtin_head(part, Builtin::Match) || has_builtin_head(part, Builtin::Search);
  };
  Exprs all = variables_of(axiom.lhs);
  const std::size_t bound = all.size();
  collect_variables(axiom.rhs, all);
  collect_variables(axiom.condition, all);
  if (all.size() == bound || any_subterm(axiom.rhs, binds) || any_subterm(axiom.condition, binds)) return {};
  return all[bound];
}

Axiom Builder::parse_rule(const AxiomDecl& decl) const {
  Axiom axiom = parse_axiom(decl);
  if (!axiom.executable) return axiom;
  if (!axiom.lhs.is_application()) {
    axiom.executable = false;
    sink_.warn(span_of(decl.lhs), fmt::format("the left side is a lone {}, so this axiom is not used for rewriting",
                                              axiom.lhs.is_literal() ? "literal" : "variable"));
  } else if (const Expr unbound = unbound_variable(axiom)) {
    axiom.executable = false;
    sink_.warn(decl.span,
               fmt::format("the variable {} is not on the left side, so this axiom is not used for rewriting",
                           quote(unbound.name().view())));
  }
  return axiom;
}

}  // namespace doppio
