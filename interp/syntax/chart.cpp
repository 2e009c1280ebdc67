#include "syntax/chart.h"

#include <fmt/format.h>

#include "support/budget.h"
#include "support/diagnostic.h"
#include "support/unicode.h"
#include "term/literal.h"

namespace doppio {
namespace {

const Name kOpen("(");
const Name kClose(")");
const Name kEnd("end of term");  // No token has a space in it.
constexpr std::uint32_t kFewResults = 8;

}  // namespace

// The work on one goal. Readings are extended in order of their ends, so each is final before it is used.
struct Chart::Search {
  std::uint32_t start;
  int limit;
  Name closer;
  SmallVector<ItemId, 6> found{};  // Sorted by end.
  SmallVector<ItemId, 6> arguments{};
  // How often a production was completed with a first argument of a sort and misfits, and a tail of second ones.
  std::unique_ptr<HashMap<std::tuple<const Production*, SortId, std::uint32_t, std::uint32_t>, int>> completions{};
};

Chart::Chart(const Scope& scope, TokenSpan tokens, Exprs& locals)
    : scope_(scope), signature_(scope.signature()), tokens_(tokens), words_(tokens.size() + 1) {
  for (std::size_t position = 0; position < tokens.size(); ++position) classify(position, locals);
  words_.back().text = kEnd;
  items_.reserve(tokens.size());
  children_.reserve(tokens.size());
  goals_.reserve(tokens.size());
  results_.reserve(tokens.size());
  const Goal all = parse(0, kMaxPrecedence, kEnd);
  for (std::uint32_t i = all.first; i < all.first + all.count; ++i) {
    if (items_[results_[i]].end == tokens.size()) complete_.push_back(results_[i]);
  }
}

void Chart::add_atom(Word& word, Expr atom) {
  ++word.atom_count;
  atom_sorts_.push_back(signature_.sort_of(atom));
  atoms_.push_back(std::move(atom));
}

// The first word of an operator, as in `f.M(a)` or `a +.M b`, then stands for the operators of that module alone.
void Chart::qualify(Word& word, Name token, std::string_view module) {
  const Grammar::TokenUses* all = scope_.grammar().uses(token);
  if (!all) return;
  const auto is_meant = [&](const Production* production) {
    return std::ranges::any_of(scope_.find_operators(production->op->name, module),
                               [&](const Operator* op) { return signature_.symbol_of(op) == production->symbol; });
  };
  Grammar::TokenUses uses;
  std::ranges::copy_if(all->starts, std::back_inserter(uses.starts), is_meant);
  std::ranges::copy_if(all->continues, std::back_inserter(uses.continues), is_meant);
  if (!uses.starts.empty() || !uses.continues.empty()) word.uses = &qualified_uses_.emplace_back(std::move(uses));
}

void Chart::classify(std::size_t position, Exprs& locals) {
  const Token& token = tokens_[position];
  const std::string_view text = token.view();
  Word& word = words_[position];
  word.text = token.text;
  word.uses = scope_.grammar().uses(token.text);
  word.first_atom = static_cast<std::uint32_t>(atoms_.size());
  if (const std::size_t end = token.is_string() || text[0] == '\'' ? end_of_utf8(text) : text.size();
      end < text.size()) {
    throw Error(token.span, fmt::format("this {} is not UTF-8", token.is_string() ? "string" : "literal"),
                explain_characters(text.substr(end)));
  }
  if (!token.is_punctuation()) {
    const auto local =
        std::find_if(locals.rbegin(), locals.rend(), [&](const Expr& known) { return known.name() == token.text; });
    Expr named = local != locals.rend() ? *local : scope_.lookup(token.text);
    // A constant of an `open` block hides a variable of the module that was opened.
    const auto hides = [&](const Production* production) {
      return production->op->scratch && production->form.size() == 1 &&
             signature_.sorts().same_kind(signature_.sorts().id(production->op->result), signature_.sort_of(named));
    };
    if (named && (local != locals.rend() || !word.uses || std::ranges::none_of(word.uses->starts, hides)))
      add_atom(word, std::move(named));
    if (Expr literal = read_literal(signature_, text)) add_atom(word, std::move(literal));
  }
  const bool known = word.uses || word.atom_count > 0;
  const Name before = position > 0 ? tokens_[position - 1].text : Name();
  if (before == kClose && text.size() > 1 && text[0] == ':') {
    if (const auto sorts = scope_.find_sorts(text.substr(1)); sorts.size() == 1 || !known) {
      word.qualifier = scope_.sort(token.suffix(1));
    }
  } else if (before == ":is") {
    for (const Sort* sort : scope_.find_sorts(text)) add_atom(word, Expr::sort_name(sort));
  } else if (const std::size_t colon = text.find(':', 1); !known && colon < text.size() - 1 && !token.is_string()) {
    locals.push_back(Expr::variable(Name(text.substr(0, colon)), scope_.sort(token.suffix(colon + 1))));
    add_atom(word, locals.back());
  } else if (const std::size_t dot = text.find('.', 1); !known && dot < text.size() - 1) {
    qualify(word, Name(text.substr(0, dot)), text.substr(dot + 1));
  }
  if (!is_known(position) && !token.is_punctuation() && signature_.sorts().has_role(SortRole::Identifier)) {
    add_atom(word, Expr::literal(LiteralKind::Identifier, std::string(text)));
  }
  word.starts_term = word.text == kOpen || word.atom_count > 0 || (word.uses && !word.uses->starts.empty());
  if (word.uses) {
    for (const Production* production : word.uses->continues) {
      word.follows_up_to = std::max(word.follows_up_to, production->left_limit);
    }
  }
  if (!word.starts_term) return;
  for (const Production* production : scope_.grammar().juxtapositions()) {
    word.follows_up_to = std::max(word.follows_up_to, production->left_limit);
  }
}

bool Chart::is_known(std::size_t position) const {
  const Word& word = words_[position];
  return word.uses || word.atom_count > 0 || word.qualifier || word.text == kOpen || word.text == kClose;
}

std::span<const Chart::ItemId> Chart::children(const Item& item) const {
  return item.production ? std::span(children_).subspan(item.payload, item.production->op->arity())
                         : std::span<const ItemId>();
}

Expr Chart::build(ItemId id) const {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return build(id); });
  const Item& root = items_[id];
  if (!root.production) return atoms_[root.payload];
  budget::poll();
  Exprs args;
  args.reserve(root.production->op->arity());
  SmallVector<SortId> sorts;
  for (const ItemId child : children(root)) {
    args.push_back(build(child));
    sorts.push_back(items_[child].sort);
  }
  // The least declaration is kept, since a view or a renaming may map overloads apart.
  const Rank* rank = signature_.least_rank(root.production->symbol, as_span(sorts));
  const bool same_name = rank && rank->op->name == root.production->op->name;
  return Expr::application(same_name ? rank->op : root.production->op, std::move(args));
}

void Chart::note_expected(std::size_t position, Name token) {
  if (position < furthest_) return;
  if (position > furthest_) expected_.clear();
  furthest_ = position;
  if (token != kEnd) add_unique(expected_, token);
}

Chart::Goal Chart::parse(std::uint32_t start, int limit, Name closer) {
  if (os::wants_new_stack()) return os::on_new_stack([&] { return parse(start, limit, closer); });
  Word& word = words_[start];
  if (!word.starts_term) {
    note_expected(start, Name());
    return {limit, closer, kNoItem};
  }
  for (std::uint32_t known = word.last_goal; known != kNoItem; known = goals_[known].previous) {
    if (goals_[known].limit == limit && goals_[known].closer == closer) return goals_[known];
  }
  budget::poll();
  Search search{start, limit, closer};
  for (std::uint32_t atom = word.first_atom; atom < word.first_atom + word.atom_count; ++atom) {
    if (can_be_followed(search, start + 1, 0)) add(search, {start, start + 1, atom_sorts_[atom], 0, 0, nullptr, atom});
  }
  if (word.text == kOpen) parse_parentheses(search);
  for (const Production* production : word.uses ? as_span(word.uses->starts) : std::span<const Production* const>()) {
    if (production->precedence <= limit) advance(search, *production, 1, start + 1);
  }
  for (std::size_t next = 0; next < search.found.size(); ++next) extend(search, search.found[next]);
  if (search.found.empty()) note_expected(start, Name());
  const Goal goal{limit, closer, word.last_goal, static_cast<std::uint32_t>(results_.size()),
                  static_cast<std::uint32_t>(search.found.size())};
  results_.insert(results_.end(), search.found.begin(), search.found.end());
  word.last_goal = static_cast<std::uint32_t>(goals_.size());
  goals_.push_back(goal);
  return goal;
}

void Chart::parse_parentheses(Search& search) {
  const Goal inside = parse(search.start + 1, kMaxPrecedence, kClose);
  for (std::uint32_t i = inside.first; i < inside.first + inside.count; ++i) {
    Item item = items_[results_[i]];
    if (words_[item.end].text != kClose) continue;
    item.begin = search.start;
    item.precedence = 0;
    ++item.end;
    if (can_be_followed(search, item.end, 0)) add(search, item);
    if (const Sort* qualifier = words_[item.end].qualifier) {
      const SortId wanted = signature_.sorts().id(qualifier);
      if (!signature_.sorts().same_kind(item.sort, wanted)) continue;
      item.misfits += static_cast<std::uint32_t>(!signature_.sorts().leq(item.sort, wanted));
      ++item.end;
      if (can_be_followed(search, item.end, 0)) add(search, item);
    }
  }
}

void Chart::extend(Search& search, ItemId left) {
  const std::uint32_t end = items_[left].end;
  const int precedence = items_[left].precedence;
  const Word& word = words_[end];
  if (precedence > word.follows_up_to) return;
  search.arguments.push_back(left);
  const auto attempt = [&](const Production* production, std::size_t part, std::uint32_t position) {
    if (production->precedence > search.limit || precedence > production->left_limit) return;
    advance(search, *production, part, position);
  };
  if (word.uses) {
    for (const Production* production : word.uses->continues) attempt(production, 2, end + 1);
  }
  if (word.starts_term) {
    for (const Production* production : scope_.grammar().juxtapositions()) attempt(production, 1, end);
  }
  search.arguments.pop_back();
}

void Chart::advance(Search& search, const Production& production, std::size_t part, std::uint32_t position) {
  const Form& form = production.form;
  for (; part < form.size() && !form[part].empty(); ++part, ++position) {
    if (words_[position].text != form[part]) return note_expected(position, form[part]);
  }
  if (part == form.size()) return complete_application(search, production, position);
  const bool last = part + 1 == form.size();
  const bool enclosed = !last && !form[part - 1].empty() && !form[part + 1].empty();
  const int limit = last                                     ? production.right_limit
                    : enclosed || production.precedence == 0 ? kMaxPrecedence
                                                             : production.precedence;
  const Goal argument = parse(position, limit, last ? search.closer : form[part + 1]);
  for (std::uint32_t i = argument.first; i < argument.first + argument.count; ++i) {
    if (last && argument.count > kFewResults && is_exhausted(search, production, argument, i)) break;
    search.arguments.push_back(results_[i]);
    advance(search, production, part + 1, items_[results_[i]].end);
    search.arguments.pop_back();
  }
}

// A reading and one rival are all that is kept. So when two first arguments have been tried with second arguments just
// like those from here on, a third has nothing to add. That makes a long ambiguous chain quadratic, and not cubic.
bool Chart::is_exhausted(Search& search, const Production& production, const Goal& last, std::uint32_t from) {
  if (search.arguments.size() != 1) return false;
  tails_.resize(results_.size());
  for (std::uint32_t i = last.first + last.count, tail = 0; tails_[last.first] == 0; tails_[i] = tail) {
    const Item& item = items_[results_[--i]];
    tail = tail_numbers_.try_emplace({item.end, item.sort, item.misfits, tail}, tail_numbers_.size() + 1).first->second;
  }
  if (!search.completions) search.completions = std::make_unique<decltype(search.completions)::element_type>();
  const Item& first = items_[search.arguments[0]];
  return ++(*search.completions)[{&production, first.sort, first.misfits, tails_[from]}] > 2;
}

// Precedence only rises towards the root along a right edge, so the next word must continue this very term, or
// close the enclosing form.
bool Chart::can_be_followed(const Search& search, std::uint32_t end, int precedence) {
  const Word& next = words_[end];
  if (precedence <= next.follows_up_to || (search.closer.empty() ? next.starts_term : next.text == search.closer))
    return true;
  note_expected(end, search.closer);
  return false;
}

void Chart::complete_application(Search& search, const Production& production, std::uint32_t end) {
  if (!can_be_followed(search, end, production.precedence)) return;
  budget::poll();
  SmallVector<SortId, 8> sorts;
  std::uint32_t misfits = 0;
  for (const ItemId child : search.arguments) {
    sorts.push_back(items_[child].sort);
    misfits += items_[child].misfits;
  }
  if (!signature_.accepts_kinds(production.symbol, as_span(sorts))) {
    constexpr std::size_t kMostMismatches = 1 << 14;
    if (mismatches_.size() < kMostMismatches) {
      mismatches_.push_back({&production, search.start, end, {search.arguments.begin(), search.arguments.end()}});
    }
    return;
  }
  const Symbol& symbol = signature_.symbol(production.symbol);
  if (symbol.lower && signature_.least_rank(*symbol.lower, as_span(sorts))) return;
  const SortId sort = signature_.result_sort(production.symbol, as_span(sorts));
  if (signature_.sorts().is_error(sort)) {
    // Of two namesakes that both misfit, the upper one is taken.
    misfits += symbol.lower ? 1 : 2;
  }
  const auto payload = static_cast<std::uint32_t>(children_.size());
  children_.insert(children_.end(), search.arguments.begin(), search.arguments.end());
  const std::size_t known = items_.size();
  add(search,
      {search.start, end, sort, static_cast<std::int16_t>(production.precedence), misfits, &production, payload});
  if (items_.size() == known) children_.resize(payload);
}

void Chart::add(Search& search, const Item& item) {
  auto place = std::ranges::upper_bound(search.found, item.end, {}, [&](ItemId id) { return items_[id].end; });
  const auto id = static_cast<ItemId>(items_.size());
  for (auto same = place; same != search.found.begin() && items_[*(same - 1)].end == item.end; --same) {
    const ItemId other = *(same - 1);
    if (items_[other].sort != item.sort || items_[other].precedence != item.precedence) continue;
    if (item.misfits < items_[other].misfits) {
      *(same - 1) = id;
      items_.push_back(item);
    } else if (item.misfits == items_[other].misfits && items_[other].rival == kNoItem) {
      items_[other].rival = id;
      items_.push_back(item);
    }
    return;
  }
  search.found.insert(place, id);
  items_.push_back(item);
}

}  // namespace doppio
