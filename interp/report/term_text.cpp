#include "report/term_text.h"

#include <fmt/format.h>

#include <deque>

#include "support/budget.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

// Makes terms that are only for printing, with operators of its own for `...` and for a flattened chain.
class Reshaper {
 public:
  Reshaper(const Signature& signature, const TermStyle& style) : signature_(signature), style_(style) {}

  Expr reshape(const Expr& term, std::uint64_t depth) {
    budget::poll();
    if (style_.depth != 0 && depth >= style_.depth) return apply({Name("...")}, {});
    if (term.args().empty()) return term;
    const Form& form = term.op()->form;
    const SymbolId symbol = signature_.symbol_of(term);
    const bool is_chain = style_.mode == PrintMode::Fancy && signature_.symbol(symbol).attributes.assoc &&
                          form.front().empty() && form.back().empty();
    Exprs parts = is_chain ? flatten(signature_, symbol, term) : term.args();
    for (Expr& part : parts) part = reshape(part, depth + 1);
    if (!is_chain) return term.with_args(std::move(parts));
    Form chain{Name()};
    for (std::size_t i = 1; i < parts.size(); ++i) chain.insert(chain.end(), form.begin() + 1, form.end());
    return apply(std::move(chain), std::move(parts));
  }

 private:
  Expr apply(Form form, Exprs args) {
    Operator& op = operators_.emplace_back();
    op.set_form(std::move(form));
    return Expr::application(&op, std::move(args));
  }

  const Signature& signature_;
  TermStyle style_;
  std::deque<Operator> operators_;
};

void write_s_expression(const Printer& printer, const Expr& term, std::string& out) {
  budget::poll();
  if (!term.is_application()) {
    out += fmt::format("({} {})", term.is_literal() ? ":literal" : ":var", printer.term(term));
    return;
  }
  out += "(:op " + term.op()->name.str();
  for (const Expr& arg : term.args()) write_s_expression(printer, arg, out += ' ');
  out += ')';
}

Outline outline_of(const Scope& scope, const Expr& term, bool with_sorts) {
  budget::poll();
  const Signature& signature = scope.signature();
  Outline outline{term.is_application() ? term.op()->name.str() : Printer(scope).term(term)};
  if (with_sorts) outline.label += " : " + signature.sorts().display_name(signature.sort_of(term));
  for (const Expr& arg : term.args()) outline.parts.push_back(outline_of(scope, arg, with_sorts));
  return outline;
}

void write_outline(const Outline& outline, std::string& margin, std::string& out) {
  budget::poll();
  out += outline.label + "\n";
  for (const Outline& part : outline.parts) {
    const bool last = &part == &outline.parts.back();
    out += margin + (last ? "`- " : "|- ");
    margin += last ? "   " : "|  ";
    write_outline(part, margin, out);
    margin.resize(margin.size() - 3);
  }
}

}  // namespace

std::string styled_term(const Scope& scope, const TermStyle& style, const Expr& term, std::optional<SortId> sort) {
  const Printer printer(scope);
  if (style.mode == PrintMode::Normal && style.depth == 0) return printer.with_sort(term, sort);
  const Signature& signature = scope.signature();
  if (!sort) sort = signature.sort_of(term);
  Reshaper reshaper(signature, style);
  const Expr shown = reshaper.reshape(term, 0);
  if (style.mode == PrintMode::SExpression) {
    std::string out;
    write_s_expression(printer, shown, out);
    return out + ":" + signature.sorts().display_name(*sort);
  }
  std::string out = printer.with_sort(shown, sort);
  if (style.mode == PrintMode::Tree) (out += "\n" + term_tree(scope, shown)).pop_back();
  return out;
}

std::string outline_text(const Outline& outline) {
  std::string margin;
  std::string out;
  write_outline(outline, margin, out);
  return out;
}

std::string term_tree(const Scope& scope, const Expr& term, bool with_sorts) {
  return outline_text(outline_of(scope, term, with_sorts));
}

}  // namespace doppio
