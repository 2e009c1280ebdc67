#include "syntax/grammar.h"

namespace doppio {

int precedence_of(const Symbol& symbol, const Operator& op) {
  return op.is_mixfix() ? symbol.attributes.precedence.value_or(op.default_precedence()) : 0;
}

void Grammar::add(const Signature& signature, const Operator* op) {
  const SymbolId id = signature.symbol_of(op);
  const Symbol& symbol = signature.symbol(id);
  if (symbol.op != op && symbol.op->name == op->name) return;
  const int precedence = precedence_of(symbol, *op);
  Grouping grouping = symbol.attributes.grouping;
  // A namesake below lends its grouping.
  const Attributes& grouped =
      symbol.lower && !symbol.attributes.assoc ? signature.symbol(*symbol.lower).attributes : symbol.attributes;
  if (grouping == Grouping::None && grouped.assoc) grouping = Grouping::Right;
  Production production{op,
                        id,
                        op->form,
                        precedence,
                        precedence - static_cast<int>(grouping == Grouping::Right),
                        precedence - static_cast<int>(grouping == Grouping::Left)};
  production.left_limit = std::max(production.left_limit, 0);
  production.right_limit = std::max(production.right_limit, 0);
  Form& form = production.form;
  if (!op->is_mixfix() && op->arity() > 0) {
    static const Name open("(");
    static const Name comma(",");
    static const Name close(")");
    for (std::size_t i = 0; i < op->arity(); ++i) form.insert(form.end(), {i == 0 ? open : comma, Name()});
    form.push_back(close);
  }
  const Production* added = productions_.emplace_back(std::make_unique<Production>(std::move(production))).get();
  for (const Name token : added->form) {
    if (!token.empty()) ++uses_[token].count;
  }
  if (added->key().empty()) {
    juxtapositions_.push_back(added);
  } else {
    TokenUses& uses = uses_[added->key()];
    (added->form[0].empty() ? uses.continues : uses.starts).push_back(added);
  }
}

void Grammar::rollback(std::size_t mark) {
  for (; productions_.size() > mark; productions_.pop_back()) {
    const Production& last = *productions_.back();
    if (last.key().empty()) {
      juxtapositions_.pop_back();
    } else {
      TokenUses& uses = uses_[last.key()];
      (last.form[0].empty() ? uses.continues : uses.starts).pop_back();
    }
    for (const Name token : last.form) {
      if (!token.empty() && --uses_[token].count == 0) uses_.erase(token);
    }
  }
}

const Grammar::TokenUses* Grammar::uses(Name token) const {
  const auto found = uses_.find(token);
  return found == uses_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> Grammar::words() const {
  std::vector<std::string_view> all;
  all.reserve(uses_.size());
  for (const auto& entry : uses_) all.push_back(entry.first.view());
  std::ranges::sort(all);
  return all;
}

}  // namespace doppio
