// What a specification says about the values of its sorts.

#include "prove/solver/case_state.h"
#include "support/budget.h"

namespace doppio::symbolic {
namespace {

bool protects(const Module* importer, const Module* imported) {
  budget::poll();
  return std::ranges::any_of(importer->imports(), [&](const Import& import) {
    return import.mode == ImportMode::Protecting && import.module->includes(imported) &&
           (import.module.get() == imported || protects(import.module.get(), imported));
  });
}

constexpr int kDeepestCover = 24;

bool is_covered(Specification& specification, Normaliser& normaliser, const CaseState& state, Id call,
                std::span<Equation> equations, int depth) {
  if (depth > kDeepestCover) return false;
  TermPool& terms = specification.terms();
  state.load(normaliser);
  Ids args = terms[call].args;
  for (Id& arg : args) arg = normaliser.normalise(arg).term;
  const Id instance = terms.with_args(call, args);
  if (!terms.has_head(instance, terms[call].symbol)) return true;
  const Normaliser::Attempt attempt = normaliser.try_equations(instance, equations);
  if (attempt.result != Id::None) return true;
  Id split = inner_atom(normaliser, instance);
  if (split == Id::None && attempt.obstacle != Id::None) {
    split = terms.is_boolean(attempt.obstacle) ? first_atom(normaliser, attempt.obstacle) : attempt.obstacle;
  }
  if (split == Id::None || (!terms.is_boolean(split) && !specification.is_generated(terms[split].sort))) return false;
  const Ids values =
      terms.is_boolean(split) ? Ids{Id::True, Id::False} : specification.alternatives(terms[split].sort, 0);
  return std::ranges::all_of(values, [&](Id value) {
    CaseState branch = state;
    branch.load(normaliser);
    branch.decide(terms.same(split, value), Reason::None);
    return branch.settle(normaliser) || is_covered(specification, normaliser, branch, call, equations, depth + 1);
  });
}

}  // namespace

bool Specification::overlap(SortId a, SortId b) const {
  if (sorts().leq(a, b) || sorts().leq(b, a)) return true;
  return std::ranges::any_of(sorts().declared(), [&](const Sort* sort) {
    return sorts().leq(sorts().id(sort), a) && sorts().leq(sorts().id(sort), b);
  });
}

const std::vector<const Rank*>& Specification::constructors(SortId sort) {
  const auto [place, is_new] = constructors_.try_emplace(sort);
  if (!is_new) return place->second;
  for (std::size_t index = 0; index < symbols_.size(); ++index) {
    if (!symbols_[index].constructor) continue;
    const std::vector<Rank>& ranks = terms_.signature().symbol(static_cast<SymbolId>(index)).ranks;
    for (auto rank = ranks.begin(); rank != ranks.end(); ++rank) {
      const auto includes_it = [&](const Rank& other) {
        return sorts().leq(other.result, sort) &&
               std::ranges::equal(rank->arguments, other.arguments,
                                  [&](SortId a, SortId b) { return sorts().leq(a, b); });
      };
      if (sorts().leq(rank->result, sort) && std::none_of(rank + 1, ranks.end(), includes_it))
        place->second.push_back(&*rank);
    }
  }
  std::ranges::stable_sort(place->second, {}, [](const Rank* rank) { return !rank->arguments.empty(); });
  return place->second;
}

// Whether it is one case of a larger sort whose other cases are built, as `EmptyQueue` is of `Queue`.
bool Specification::is_base_case(SortId sort) {
  return std::ranges::any_of(sorts().declared(), [&](const Sort* upper) {
    const SortId id = sorts().id(upper);
    return id != sort && sorts().leq(sort, id) && std::ranges::any_of(constructors(id), [&](const Rank* rank) {
             return !rank->op->attributes.assoc && contains(rank->arguments, id) && !contains(rank->arguments, sort) &&
                    std::ranges::any_of(rank->arguments,
                                        [&](SortId argument) { return !sorts().same_kind(argument, id); });
           });
  });
}

bool Specification::is_closed(SortId sort) {
  if (contains(closed_, sort)) return true;
  if (is_builtin(sort) || sorts().is_error(sort) || !is_tight(sort)) return false;
  const std::vector<const Rank*>& ranks = constructors(sort);
  // `[Principal] op intruder : -> Principal {constr}` means one among many, whatever kind of module it is in.
  const auto is_below = [&](const Sort* lower) {
    return sorts().id(lower) != sort && sorts().leq(sorts().id(lower), sort);
  };
  const bool has_subsort = std::ranges::any_of(sorts().declared(), is_below);
  if (ranks.size() == 1 && ranks[0]->arguments.empty() && !has_subsort && !is_base_case(sort)) return false;
  // A plain `mod` that only names some constants, with no `constr`, may well mean that there are more.
  if (!sorts().sort(sort)->tight) {
    return std::ranges::any_of(ranks, [](const Rank* rank) { return rank->op->attributes.constr; });
  }
  return !ranks.empty() || has_subsort;
}

// So it is with the observers of a loose module that protects the sort, and with the constants of a proof.
bool Specification::only_names_values(SymbolId symbol, SortId sort) const {
  const Module* owner = symbols_[index_of(symbol)].owner;
  if (owner->base()) return true;
  return owner->denotation != Denotation::Tight && protects(owner, owner_of(sorts().sort(sort)));
}

// By induction on terms, the sorts that are being examined may be taken for generated meanwhile.
bool Specification::is_generated(SortId sort) {
  if (const auto known = generated_.find(sort); known != generated_.end()) return known->second;
  if (!is_closed(sort)) return generated_[sort] = false;
  const HashMap<SortId, bool> before = generated_;
  generated_[sort] = true;
  for (std::size_t index = index_of(SymbolId::FirstDeclared); index < symbols_.size() && !contains(closed_, sort);
       ++index) {
    const auto id = static_cast<SymbolId>(index);
    const Symbol& symbol = terms_.signature().symbol(id);
    const bool may_add = std::ranges::any_of(symbol.ranks, [&](const Rank& rank) {
      return sorts().leq(rank.result, sort) && is_closed(rank.result) && !only_names_values(id, rank.result);
    });
    if (is_constructor(id) || !may_add || is_complete(id)) continue;
    generated_ = before;
    for (SymbolFacts& facts : symbols_) facts.complete.reset();
    return generated_[sort] = false;
  }
  return true;
}

bool Specification::is_complete(SymbolId symbol) {
  if (const std::optional<bool> known = symbols_[index_of(symbol)].complete) return *known;
  const bool complete = std::ranges::all_of(terms_.signature().symbol(symbol).ranks, [&](const Rank& rank) {
    Ids args;
    for (const SortId sort : rank.arguments) args.push_back(fresh(Shape::Unknown, sort, 0, "argument"));
    return covers(terms_.apply(symbol, args), equations(symbol));
  });
  symbols_[index_of(symbol)].complete = complete;
  return complete;
}

bool Specification::covers(Id call, std::span<Equation> equations) {
  const ScopedValue names(taken_names_, taken_names_);
  const ScopedValue counts(name_counts_, name_counts_);
  const ScopedValue trust(trusted_, trusted_);
  const ScopedValue overlaps(overlapping_, overlapping_);
  Normaliser normaliser(*this, Normaliser::Mode::Symbolic);
  try {
    return is_covered(*this, normaliser, CaseState(), call, equations, 0);
  } catch (const GiveUp&) {
    return false;
  }
}

bool Specification::is_recursive(SortId sort) {
  std::vector<SortId> reached{sort};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Rank* rank : constructors(reached[next])) {
      for (const SortId argument : rank->arguments) {
        if (sorts().leq(sort, argument)) return true;
        add_unique(reached, argument);
      }
    }
  }
  return false;
}

bool Specification::is_collection(SortId sort) {
  return std::ranges::any_of(constructors(sort), [](const Rank* rank) { return rank->op->attributes.assoc; });
}

Ids Specification::alternatives(SortId sort, std::uint8_t generation) {
  const Signature& signature = terms_.signature();
  const std::vector<const Rank*>& ranks = constructors(sort);
  const auto is_flat = [&](const Rank* rank) {
    return signature.symbol(signature.symbol_of(rank->op)).attributes.assoc &&
           std::ranges::all_of(rank->arguments, [&](SortId argument) { return argument == sort; });
  };
  const auto flat = std::ranges::find_if(ranks, is_flat);
  Ids found;
  std::vector<SortId> open;
  for (const Sort* lower : sorts().declared()) {
    if (const SortId id = sorts().id(lower); id != sort && sorts().leq(id, sort) && !is_closed(id)) open.push_back(id);
  }
  const auto is_within_open = [&](SortId id) {
    return std::ranges::any_of(open, [&](SortId other) { return sorts().leq(id, other); });
  };
  for (auto rank = ranks.begin(); rank != ranks.end(); ++rank) {
    if (rank == flat || is_within_open((*rank)->result)) continue;
    Ids args;
    for (const SortId argument : (*rank)->arguments) args.push_back(fresh(Shape::Unknown, argument, generation));
    found.push_back(terms_.apply(signature.symbol_of((*rank)->op), args));
  }
  for (const SortId id : open) {
    if (std::ranges::count_if(open, [&](SortId other) { return sorts().leq(id, other); }) == 1)
      found.push_back(fresh(Shape::Unknown, id, generation));
  }
  if (flat == ranks.end()) return found;
  // A collection is empty, or a first element and a rest.
  const SymbolId join = signature.symbol_of((*flat)->op);
  const Id unit = terms_.identity(join);
  const bool may_be_empty = unit != Id::None && sorts().leq(terms_[unit].sort, sort);
  Ids collections = may_be_empty ? Ids{unit} : found;
  for (const Id first : found) {
    if (first != unit) collections.push_back(terms_.apply(join, {first, fresh(Shape::Unknown, sort, generation)}));
  }
  return collections;
}

Ids Specification::literals(SortId sort) {
  if (sort == sorts().with_role(SortRole::Bool)) return {Id::False, Id::True};
  Ids found;
  const auto offer = [&](Id literal) {
    if (terms_[literal].sort != SortId::Universal && sorts().leq(terms_[literal].sort, sort))
      add_unique(found, literal);
  };
  for (const int small : {0, 1, 2, 3, -1}) offer(terms_.integer(small));
  for (const Id literal : literals_) {
    offer(literal);
    const Expr& written = terms_[literal].leaf;
    if (written.literal_kind() != LiteralKind::Integer || written.value().size() > 15) continue;
    for (const int offset : {1, -1}) offer(terms_.integer(std::stoll(written.value()) + offset));
  }
  for (const LiteralKind kind : {LiteralKind::String, LiteralKind::Qid, LiteralKind::Character}) {
    for (const char* text : {"a", "b", "c"}) offer(terms_.leaf(Shape::Literal, Expr::literal(kind, text)));
  }
  return found;
}

Id Specification::random_value(SortId sort, std::mt19937& random, unsigned depth) {
  constexpr unsigned kElements = 3;
  constexpr unsigned kDeepestDetour = 6;  // For sorts whose smallest values are nested.
  const auto pick = [&](const auto& self, SortId wanted, unsigned budget, unsigned detours) -> Id {
    std::vector<const Rank*> ranks = constructors(wanted);
    const auto grows = [&](const Rank* rank) {
      return std::ranges::any_of(rank->arguments, [&](SortId argument) { return sorts().leq(rank->result, argument); });
    };
    Ids leaves = literals(wanted);
    for (const Sort* lower : sorts().declared()) {
      const SortId id = sorts().id(lower);
      if (!sorts().leq(id, wanted) || is_builtin(id) || is_closed(id)) continue;
      if (std::ranges::any_of(constructors(id), [](const Rank* rank) { return !rank->arguments.empty(); })) continue;
      for (int copy = 0; copy < 2; ++copy) leaves.push_back(element(id, random() % kElements));
    }
    const bool wants_growth = budget > 0 && random() % 4 != 0 && std::ranges::any_of(ranks, grows);
    std::erase_if(ranks, [&](const Rank* rank) { return grows(rank) != wants_growth; });
    if (wants_growth) leaves.clear();
    if (detours > kDeepestDetour || (ranks.empty() && leaves.empty())) return Id::None;
    const std::size_t choice = random() % (ranks.size() + leaves.size());
    if (choice >= ranks.size()) return leaves[choice - ranks.size()];
    Ids args;
    for (const SortId argument : ranks[choice]->arguments) {
      const unsigned less = wants_growth || detours > 1 ? std::max(budget, 1U) - 1 : budget;
      args.push_back(self(self, argument, less, detours + (wants_growth ? 0 : 1)));
      if (args.back() == Id::None) return Id::None;
    }
    return terms_.apply(terms_.signature().symbol_of(ranks[choice]->op), args);
  };
  return pick(pick, sort, depth, 0);
}

}  // namespace doppio::symbolic
