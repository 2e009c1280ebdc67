#include "logic/values.h"

#include <fmt/format.h>

#include "logic/equality.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

bool has_subsort(const SortOrder& sorts, SortId sort) {
  return std::ranges::any_of(
      sorts.declared(), [&](const Sort* lower) { return sorts.id(lower) != sort && sorts.leq(sorts.id(lower), sort); });
}

}  // namespace

Values::Listing& Values::listing(SortId sort) const {
  const auto [place, is_new] = listings_.try_emplace(sort);
  Listing& found = place->second;
  if (!is_new) return found;
  for (const SymbolId symbol : vocabulary_.symbols()) {
    if (!vocabulary_.is_constructor(symbol) && !vocabulary_.is_addition(symbol)) continue;
    const std::vector<Rank>& ranks = terms_.signature().symbol(symbol).ranks;
    for (auto rank = ranks.begin(); rank != ranks.end(); ++rank) {
      const auto includes_it = [&](const Rank& other) {
        return sorts().leq(other.result, sort) &&
               std::ranges::equal(rank->arguments, other.arguments,
                                  [&](SortId a, SortId b) { return sorts().leq(a, b); });
      };
      if (sorts().leq(rank->result, sort) && std::none_of(rank + 1, ranks.end(), includes_it))
        (vocabulary_.is_constructor(symbol) ? found.constructors : found.additions).push_back(&*rank);
    }
  }
  std::ranges::stable_sort(found.constructors, {}, [](const Rank* rank) { return !rank->arguments.empty(); });
  return found;
}

// Whether it is one case of a larger sort whose other cases are built, as `EmptyQueue` is of `Queue`.
bool Values::is_base_case(SortId sort) const {
  return std::ranges::any_of(sorts().declared(), [&](const Sort* upper) {
    const SortId id = sorts().id(upper);
    return id != sort && sorts().leq(sort, id) && std::ranges::any_of(constructors(id), [&](const Rank* rank) {
             const auto is_element = [&](SortId argument) { return !sorts().same_kind(argument, id); };
             const bool is_other_case = !sorts().leq(sort, rank->result);
             return !rank->op->attributes.assoc && contains(rank->arguments, id) && !contains(rank->arguments, sort) &&
                    (is_other_case || std::ranges::any_of(rank->arguments, is_element));
           });
  });
}

// As `[Off < Mode] op off : -> Off` beside constants of `Mode` itself.
bool Values::is_one_of_several(SortId sort) const {
  return std::ranges::any_of(sorts().declared(), [&](const Sort* upper) {
    const SortId id = sorts().id(upper);
    const auto is_own_constant = [&](const Rank* rank) { return rank->result == id && rank->arguments.empty(); };
    return id != sort && sorts().leq(sort, id) && vocabulary_.is_tight(id) &&
           std::ranges::count_if(constructors(id), is_own_constant) > 1 &&
           std::ranges::all_of(constructors(id), [](const Rank* rank) { return rank->arguments.empty(); });
  });
}

bool Values::lists_all_values(SortId sort) const {
  if (vocabulary_.is_builtin(sort) || sorts().is_error(sort) || !vocabulary_.is_tight(sort)) return false;
  const std::vector<const Rank*>& ranks = constructors(sort);

  // `[Principal] op intruder : -> Principal {constr}` means one among many, whatever kind of module it is in.
  if (ranks.size() == 1 && ranks[0]->arguments.empty() && !has_subsort(sorts(), sort) && !is_base_case(sort) &&
      !is_one_of_several(sort))
    return false;
  // A plain `mod` that only names some constants, with no `constr`, may well mean that there are more.
  if (!sorts().sort(sort)->tight)
    return std::ranges::any_of(ranks, [](const Rank* rank) { return rank->op->attributes.constr; });
  return !ranks.empty() || has_subsort(sorts(), sort);
}

bool Values::is_closed(SortId sort) const {
  Listing& known = listing(sort);
  std::vector<SortId> pending;
  // Constructors that build no value cannot be all that is meant. A sort has one as soon as its subsorts do.
  if (!known.is_closed)
    known.is_closed = lists_all_values(sort) && (has_subsort(sorts(), sort) || is_inhabited(sort, pending));
  return *known.is_closed;
}

bool Values::is_recursive(SortId sort) const {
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

std::vector<SortId> Values::open_parts(SortId sort) const {
  std::vector<SortId> parts{sort};
  for (std::size_t next = 0; next < parts.size(); ++next) {
    for (const Rank* rank : constructors(parts[next])) {
      for (const SortId argument : rank->arguments) {
        if (argument != SortId::Universal) add_unique(parts, argument);
      }
    }
  }
  std::erase_if(parts, [&](SortId part) { return !is_open(part); });
  return parts;
}

bool Values::is_collection(SortId sort) const {
  return std::ranges::any_of(constructors(sort),
                             [&](const Rank* rank) { return terms_.is_assoc(terms_.signature().symbol_of(rank->op)); });
}

// `pending` are the sorts in search of whose values this one is asked about: a smallest value has none of them inside.
bool Values::is_inhabited(SortId sort, std::vector<SortId>& pending) const {
  budget::poll();
  if (!lists_all_values(sort)) return true;
  if (contains(pending, sort)) return false;
  const auto is_unlisted_below = [&](const Sort* lower) {
    return sorts().leq(sorts().id(lower), sort) && !lists_all_values(sorts().id(lower));
  };
  const auto can_build = [&](const Rank* rank) {
    return std::ranges::all_of(rank->arguments, [&](SortId argument) { return is_inhabited(argument, pending); });
  };
  pending.push_back(sort);
  const bool found = std::ranges::any_of(sorts().declared(), is_unlisted_below) ||
                     std::ranges::any_of(constructors(sort), can_build) ||
                     std::ranges::any_of(additions(sort), can_build);
  pending.pop_back();
  return found;
}

const Ids& Values::cases(SortId sort) const {
  Listing& known = listing(sort);
  if (!known.cases) known.cases = make_cases(sort);
  return *known.cases;
}

Ids Values::make_cases(SortId sort) const {
  const Signature& signature = terms_.signature();
  std::size_t count = 0;
  const auto part = [&](SortId of) { return terms_.leaf(Shape::Variable, fmt::format("part# {}", count++), of); };
  std::vector<const Rank*> ranks = constructors(sort);
  const auto flat = std::ranges::find_if(ranks, [&](const Rank* rank) {
    const SymbolId symbol = signature.symbol_of(rank->op);
    // With `_,_ : Elt List -> List {assoc}`, any two lists may be joined too.
    const bool is_top = rank == &signature.symbol(symbol).top() && rank->result == sort;
    return terms_.is_assoc(symbol) && std::ranges::all_of(rank->arguments, [&](SortId argument) {
             return argument == sort || (is_top && sorts().leq(argument, sort));
           });
  });
  const Rank* joining = flat == ranks.end() ? nullptr : *flat;
  std::erase(ranks, joining);
  ranks.insert(ranks.end(), additions(sort).begin(), additions(sort).end());
  std::vector<SortId> unlisted;
  for (const Sort* lower : sorts().declared()) {
    if (const SortId id = sorts().id(lower); id != sort && sorts().leq(id, sort) && !is_closed(id))
      unlisted.push_back(id);
  }
  const auto count_above = [&](SortId id) {
    return std::ranges::count_if(unlisted, [&](SortId other) { return sorts().leq(id, other); });
  };
  Ids found;
  for (const Rank* rank : ranks) {
    if (count_above(rank->result) > 0) continue;
    Ids args;
    for (const SortId argument : rank->arguments) args.push_back(part(argument));
    found.push_back(terms_.apply(signature.symbol_of(rank->op), args));
  }
  for (const SortId id : unlisted) {
    if (count_above(id) == 1) found.push_back(part(id));
  }
  if (!joining) return found;
  const SymbolId join = signature.symbol_of(joining->op);
  const Id unit = terms_.identity(join);
  Ids collections = unit != Id::None && sorts().leq(terms_[unit].sort, sort) ? Ids{unit} : found;
  for (const Id first : found) {
    if (first != unit) collections.push_back(terms_.apply(join, {first, part(sort)}));
  }
  return collections;
}

SortId Values::sort_of(Id term) const {
  const Node& node = terms_[term];
  if (!sorts().is_error(node.sort) || node.args.empty()) return node.sort;
  budget::poll();
  SmallVector<SortId> parts;
  for (const Id arg : node.args) parts.push_back(sort_of(arg));
  if (node.shape == Shape::If) return sorts().join(parts[1], parts[2]);
  const auto result = [&](std::span<const SortId> arguments) {
    const SortId sort = terms_.signature().result_sort(node.symbol, arguments);
    if (!sorts().is_error(sort) || is_built(term)) return sort;
    // The values of the arguments may fit any of its declarations.
    SortId any = terms_.head(term).top().result;
    for (const Rank& rank : terms_.head(term).ranks) any = sorts().join(any, rank.result);
    return any;
  };
  if (!terms_.is_assoc(node.symbol)) return result(as_span(parts));
  SortId sort = parts.back();
  for (std::size_t i = parts.size() - 1; i-- > 0;) sort = result(std::array{parts[i], sort});
  return sort;
}

bool Values::is_integer(SortId sort) const {
  return std::ranges::any_of(
             std::array{SortRole::Positive, SortRole::Nat, SortRole::Int},
             [&](SortRole role) { return sorts().has_role(role) && sorts().leq(sort, sorts().with_role(role)); }) &&
         terms_.signature().builtin_operator(Builtin::GreaterEqual);
}

Id Values::integer_membership(Id term, SortId sort) const {
  const auto includes = [&](SortRole role) {
    return sorts().has_role(role) && sorts().leq(sorts().with_role(role), sort);
  };
  const auto at_least = [&](int bound) {
    const Signature& signature = terms_.signature();
    return terms_.apply(signature.symbol_of(signature.builtin_operator(Builtin::GreaterEqual)),
                        {term, terms_.integer(bound)});
  };
  Ids ways;
  if (includes(SortRole::Positive)) ways.push_back(at_least(includes(SortRole::Zero) ? 0 : 1));
  if (includes(SortRole::Zero) && !includes(SortRole::Positive)) ways.push_back(terms_.same(term, terms_.integer(0)));
  // The sort of negative literals, `NzInt`, has the positive ones too.
  if (includes(SortRole::Negative)) ways.push_back(terms_.negate(terms_.same(term, terms_.integer(0))));
  return terms_.any(std::move(ways));
}

Id Values::fits(Id application, const Rank& rank) const {
  const Node& node = terms_[application];
  const auto in_order = [&](bool swapped) {
    Ids parts;
    for (std::size_t i = 0; i < node.args.size(); ++i)
      parts.push_back(membership(node.args[i], rank.arguments[swapped ? 1 - i : i]));
    return terms_.all(std::move(parts));
  };
  if (node.args.size() == rank.arguments.size())
    return terms_.is_comm(node.symbol) ? terms_.any({in_order(false), in_order(true)}) : in_order(false);
  // Grouped to the right, each element but the last is a first argument, and each rest is a second.
  if (!sorts().leq(rank.result, rank.arguments[1])) return Id::False;
  Ids parts;
  for (std::size_t i = 0; i < node.args.size(); ++i)
    parts.push_back(membership(node.args[i], rank.arguments[i + 1 < node.args.size() ? 0 : 1]));
  return terms_.all(std::move(parts));
}

bool Values::is_builtin_call(Id application) const {
  const Symbol& head = terms_.head(application);
  return head.builtin() != Builtin::None && head.builtin() != Builtin::Equals &&
         std::ranges::any_of(head.ranks, [&](const Rank& rank) {
           return vocabulary_.is_from_prelude(rank) && fits(application, rank) == Id::True;
         });
}

Id Values::membership(Id term, SortId sort) const {
  budget::poll();
  const SortId given = sort_of(term);
  if (sorts().leq(given, sort)) return Id::True;
  const Node& node = terms_[term];
  if (node.shape == Shape::Literal) return Id::False;
  if (is_integer(given)) return integer_membership(term, sort);
  if (node.shape == Shape::If) {
    return terms_.all({terms_.any({terms_.negate(node.args[0]), membership(node.args[1], sort)}),
                       terms_.any({node.args[0], membership(node.args[2], sort)})});
  }
  if (node.shape != Shape::Application) return Id::False;
  Ids ways;
  for (const Rank& rank : terms_.head(term).ranks) {
    if (sorts().leq(rank.result, sort)) ways.push_back(fits(term, rank));
  }
  return terms_.any(std::move(ways));
}

Id Values::has_sort(Id term, SortId sort) const {
  const Id member = membership(term, sort);
  if (member == Id::True || is_integer(sort_of(term))) return member;
  const Signature& signature = terms_.signature();
  const Id name = terms_.leaf(Shape::Literal, Expr::sort_name(sorts().sort(sort)));
  return terms_.any(
      {member, terms_.apply(signature.symbol_of(signature.builtin_operator(Builtin::HasSort)), {term, name})});
}

bool Values::may_have_sort(Id term, SortId sort) const {
  budget::poll();
  const Node& node = terms_[term];
  const SortId given = sort_of(term);
  if (sorts().leq(given, sort)) return true;
  if (!is_built(term) || is_reducible(term)) return !is_rigid(term) && overlap(sorts(), given, sort);
  if (!is_rigid(term)) {
    // It collapses if all its parts but one are the identity.
    const auto stays = std::ranges::find_if(node.args, [&](Id arg) { return !is_splice(node.symbol, arg); });
    if (stays == node.args.end() ? overlap(sorts(), given, sort) : may_have_sort(*stays, sort)) return true;
  }
  return std::ranges::any_of(terms_.head(term).ranks, [&](const Rank& rank) {
    if (!sorts().leq(rank.result, sort)) return false;
    return terms_.is_assoc(node.symbol) || terms_.is_comm(node.symbol) ||
           std::ranges::equal(node.args, rank.arguments,
                              [&](Id arg, SortId wanted) { return may_have_sort(arg, wanted); });
  });
}

bool Values::is_rigid_if_normal(Id term) const {
  const Node& node = terms_[term];
  if (node.shape != Shape::Application)
    return node.shape == Shape::Truth || node.shape == Shape::Literal || node.shape == Shape::Element;
  if (!is_built(term)) return false;
  if (terms_.identity(node.symbol) == Id::None) return true;
  return std::ranges::count_if(node.args, [&](Id arg) { return !is_splice(node.symbol, arg); }) >= 2;
}

bool Values::is_splice(SymbolId join, Id element) const {
  if (!vocabulary_.is_constructor(join)) return false;
  const SortId sort = sort_of(element);
  const Id unit = terms_.identity(join);
  // An identity that a model chooses may be any element.
  if (is_rigid(element)) return unit != Id::None && !is_rigid(unit) && overlap(sorts(), sort_of(unit), sort);
  const auto may_build = [&](const Rank& rank) { return sorts().leq(rank.result, sort); };
  return (unit != Id::None && overlap(sorts(), sort_of(unit), sort) &&
          (!is_rigid(unit) || sorts().leq(sort_of(unit), sort))) ||
         (terms_.is_assoc(join) && std::ranges::any_of(terms_.signature().symbol(join).ranks, may_build));
}

}  // namespace doppio::logic
