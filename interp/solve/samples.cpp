#include "solve/samples.h"

#include "solve/named_elements.h"

namespace doppio::solve {

Samples::Samples(const Reading& reading, Names& names)
    : values_(reading.values()), terms_(reading.terms()), names_(names) {
  for (const Axiom* axiom : reading.module()->all_axioms()) {
    for (const Expr* side : {&axiom->lhs, &axiom->rhs, &axiom->condition}) {
      any_subterm(*side, [&](const Expr& part) {
        if (part.is_literal() && !axiom->from_prelude) add_unique(written_, terms_.leaf(Shape::Literal, part));
        return false;
      });
    }
  }
}

Ids Samples::literals(SortId sort) {
  if (sort == terms_.sorts().with_role(SortRole::Bool)) return {Id::False, Id::True};
  Ids found;
  const auto offer = [&](Id literal) {
    if (terms_[literal].sort != SortId::Universal && terms_.sorts().leq(terms_[literal].sort, sort))
      add_unique(found, literal);
  };
  offer(Id::False);
  offer(Id::True);
  for (const int small : {0, 1, 2, 3, -1}) offer(terms_.integer(small));
  for (const Id literal : written_) {
    offer(literal);
    const Expr& written = terms_[literal].leaf;
    if (written.literal_kind() != LiteralKind::Integer || written.value().size() > 15) continue;
    for (const int offset : {1, -1}) offer(terms_.integer(std::stoll(written.value()) + offset));
  }
  for (const LiteralKind kind : {LiteralKind::String, LiteralKind::Qid, LiteralKind::Character}) {
    for (const char* text : {"a", "b", "c"})
      offer(
          terms_.leaf(Shape::Literal, Expr::literal(kind, (kind == LiteralKind::Qid ? "'" : "") + std::string(text))));
  }
  for (const char* text : {"0.1", "0.2", "0.3"})
    offer(terms_.leaf(Shape::Literal, Expr::literal(LiteralKind::Float, text)));
  return found;
}

const Samples::Leaves& Samples::leaves_of(SortId sort) {
  if (const auto known = leaves_.find(sort); known != leaves_.end()) return known->second;
  Leaves found{literals(sort), {}, named_elements(values_, sort)};
  for (const Sort* lower : terms_.sorts().declared()) {
    const SortId id = terms_.sorts().id(lower);
    if (terms_.sorts().leq(id, sort) && values_.is_open(id) &&
        std::ranges::all_of(values_.constructors(id), [](const Rank* rank) { return rank->arguments.empty(); }))
      found.open_sorts.push_back(id);
  }
  return leaves_[sort] = std::move(found);
}

Id Samples::pick(SortId sort, std::mt19937& random, unsigned depth, unsigned of_elements, unsigned detours) {
  constexpr unsigned kDeepestDetour = 6;  // For sorts whose smallest values are nested.
  const SortOrder& sorts = terms_.sorts();
  std::vector<const Rank*> ranks = values_.constructors(sort);
  const auto grows = [&](const Rank* rank) {
    return std::ranges::any_of(rank->arguments, [&](SortId argument) { return sorts.leq(rank->result, argument); });
  };
  const Leaves& known = leaves_of(sort);
  Ids leaves = known.literals;
  for (const SortId open : known.open_sorts) {
    for (int copy = 0; copy < 2; ++copy) leaves.push_back(names_.element(open, random() % kElements));
  }
  leaves.insert(leaves.end(), known.constants.begin(), known.constants.end());
  const bool wants_growth = depth > 0 && random() % 4 != 0 && std::ranges::any_of(ranks, grows);
  std::erase_if(ranks, [&](const Rank* rank) { return grows(rank) != wants_growth; });
  if (wants_growth) leaves.clear();
  if (detours > kDeepestDetour || (ranks.empty() && leaves.empty())) return Id::None;
  const std::size_t choice = random() % (ranks.size() + leaves.size());
  if (choice >= ranks.size()) return leaves[choice - ranks.size()];
  Ids args;
  for (const SortId argument : ranks[choice]->arguments) {
    const unsigned less = wants_growth || detours > 1 ? std::max(depth, 1U) - 1 : depth;
    const bool is_element = of_elements > 0 && !sorts.same_kind(argument, sort);
    args.push_back(pick(argument, random, is_element ? of_elements : less, of_elements - (is_element ? 1 : 0),
                        detours + (wants_growth ? 0 : 1)));
    if (args.back() == Id::None) return Id::None;
  }
  return terms_.apply(terms_.signature().symbol_of(ranks[choice]->op), args);
}

}  // namespace doppio::solve
