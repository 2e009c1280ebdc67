#include "explore/term_template.h"

#include "term/collection.h"
#include "term/convert.h"
#include "term/formula.h"

namespace doppio {

TermTemplate::TermTemplate(Machine& machine, Term term, const Exprs& variables)
    : machine_(machine), shared_(machine.store.heap) {
  for (const Expr& variable : variables) variables_.push_back(to_atom(machine.terms(), variable));
  std::optional<Part> root = analyse(term);
  root_ = root ? std::move(*root) : share(term);
  variables_.clear();
}

TermTemplate::Part TermTemplate::share(Term term) {
  shared_.push_back(term);
  return {Part::Kind::Shared, shared_.size() - 1};
}

std::optional<TermTemplate::Part> TermTemplate::analyse(Term term) {
  Terms& terms = machine_.terms();
  if (term.is_suspended() && term.layout() == Layout::Spent) term = terms.view(term);
  if (term.symbol() == SymbolId::Variable) {
    const auto found = std::ranges::find_if(variables_, [&](Term variable) { return terms.equal(variable, term); });
    if (found == variables_.end()) return std::nullopt;
    return Part{Part::Kind::Variable, static_cast<std::size_t>(found - variables_.begin())};
  }
  if (term.symbol() < SymbolId::Formula) return std::nullopt;
  budget::poll();
  term = written_out(terms, SymbolId::And, written_out(terms, SymbolId::Xor, term));
  std::vector<Term> args;
  if (is_collection(term)) {
    append_elements(terms, term.symbol(), term, args);
  } else {
    args.assign(term.slots(), term.slots() + term.arity());
  }
  std::vector<std::optional<Part>> parts;
  parts.reserve(args.size());
  for (const Term arg : args) parts.push_back(analyse(arg));
  if (std::ranges::none_of(parts, [](const std::optional<Part>& part) { return part.has_value(); }))
    return std::nullopt;
  Part application{Part::Kind::Application, 0, term.symbol()};
  for (std::size_t i = 0; i < args.size(); ++i)
    application.args.push_back(parts[i] ? std::move(*parts[i]) : share(args[i]));
  return application;
}

Term TermTemplate::build(const Part& part, std::span<const Term> values) const {
  if (part.kind != Part::Kind::Application)
    return part.kind == Part::Kind::Shared ? shared_[part.index] : values[part.index];
  budget::poll();
  SmallVector<Term, 8> args;
  for (const Part& arg : part.args) args.push_back(build(arg, values));
  if (!machine_.terms().is_assoc(part.symbol)) return machine_.suspend(part.symbol, as_span(args));
  Term rest = args.back();
  for (std::size_t i = args.size() - 1; i-- > 0;) rest = machine_.suspend(part.symbol, std::array{args[i], rest});
  return rest;
}

}  // namespace doppio
