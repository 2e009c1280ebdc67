#include "rewrite/matcher.h"

#include "term/collection.h"
#include "term/formula.h"

namespace doppio {

// A part of a bag that is being chosen for a wide pattern, which occurs `copies` times.
struct Matcher::Choice {
  SymbolId symbol;
  Term subject;
  std::size_t size;
  std::size_t copies;
  FunctionRef<bool(Term, Term)> visit;  // The part, and what remains.
  std::vector<Term> chosen{};
  std::vector<std::size_t> taken{};
};

bool Matcher::match(const Pattern& pattern, Term subject, Next next) {
  return match_part(pattern, subject, [&] {
    ++matches_;
    return next();
  });
}

bool Matcher::attempt(Next alternative) {
  std::uint64_t* const top = terms_.heap().top;
  const std::size_t matches = matches_;
  if (alternative()) return true;
  // Comparing formulas may have put a new term among the atoms.
  if (matches_ == matches && terms_.store().atoms.size() == 0) terms_.heap().top = top;
  return false;
}

bool Matcher::match_part(const Pattern& pattern, Term subject, Next next) {
  budget::poll();
  if (pattern.is_variable()) {
    Term& binding = bindings_[pattern.variable];
    if (binding) return terms_.equal(binding, subject) && next();
    if (!pattern.extension && !terms_.has_sort(subject, pattern.sort)) return false;
    binding = subject;
    if (next()) return true;
    binding = Term();
    return false;
  }
  const Term seen = terms_.view(subject);
  switch (pattern.kind) {
    case Pattern::Kind::Literal: return terms_.equal(pattern.literal, seen) && next();
    case Pattern::Kind::Free: return seen.symbol() == pattern.symbol && match_arguments(pattern, seen, 0, next);
    case Pattern::Kind::Pair: return match_pair(pattern, subject, next);
    case Pattern::Kind::Sequence:
      return match_sequence(pattern, seen.symbol() == pattern.symbol ? seen : subject, 0, 0, next);
    default: break;
  }
  Parts parts;
  for (const Pattern& arg : pattern.args) parts.push_back(&arg);
  if (is_formula_symbol(pattern.symbol))
    return match_bag(pattern.symbol, parts, written_out(terms_, pattern.symbol, seen), next);
  return match_bag(pattern.symbol, parts, seen.symbol() == pattern.symbol ? seen : subject, next);
}

bool Matcher::match_arguments(const Pattern& pattern, Term subject, std::size_t position, Next next) {
  if (position == pattern.args.size()) return next();
  return match_part(pattern.args[position], subject.arg(position),
                    [&] { return match_arguments(pattern, subject, position + 1, next); });
}

bool Matcher::match_pair(const Pattern& pattern, Term subject, Next next) {
  const auto match_sides = [&](Term left, Term right) {
    return match_part(pattern.args[0], left, [&] { return match_part(pattern.args[1], right, next); });
  };
  if (const Term seen = terms_.view(subject); seen.symbol() == pattern.symbol) {
    if (match_sides(seen.arg(0), seen.arg(1))) return true;
    if (seen.is_commutative() && !terms_.equal(seen.arg(0), seen.arg(1)) && match_sides(seen.arg(1), seen.arg(0)))
      return true;
  }
  if (!terms_.matches_identity(pattern.symbol)) return false;
  const Term identity = terms_.identity(pattern.symbol);
  return match_sides(identity, subject) || (!terms_.equal(subject, identity) && match_sides(subject, identity));
}

// A part takes as few elements as it can, but none only as a last resort, as in CafeOBJ.
bool Matcher::match_sequence(const Pattern& pattern, Term subject, std::size_t part, std::size_t position, Next next) {
  const SymbolId symbol = pattern.symbol;
  const std::size_t available = count_elements(terms_, symbol, subject) - position;
  if (part == pattern.args.size()) return available == 0 && next();
  std::size_t needed_later = 0;
  std::size_t room_later = 0;
  for (const Pattern& later : std::span(pattern.args).subspan(part + 1)) {
    needed_later += later.optional ? 0 : 1;
    room_later += later.wide ? available : 1;
  }
  if (needed_later > available) return false;
  const Pattern& current = pattern.args[part];
  const std::size_t shortest = available - std::min(available, room_later);
  const std::size_t longest = std::min(available - needed_later, current.wide ? available : 1);
  const auto take = [&](std::size_t width) {
    if (width < shortest || width > longest || (width == 0 && !current.optional)) return false;
    return attempt([&] {
      return match_part(current, slice(terms_, symbol, subject, position, position + width),
                        [&] { return match_sequence(pattern, subject, part + 1, position + width, next); });
    });
  };
  if (const Term value = bound(current)) return take(count_elements(terms_, symbol, terms_.view(value)));
  if (current.extension && take(0)) return true;
  for (std::size_t width = std::max<std::size_t>(shortest, 1); width <= longest; ++width) {
    if (take(width)) return true;
  }
  return !current.extension && take(0);
}

// Null if `part` is not contained in `whole`.
Term Matcher::subtract(SymbolId symbol, Term whole, Term part) {
  if (is_formula_symbol(symbol)) part = written_out(terms_, symbol, part);
  if (part.symbol() == symbol) part = terms_.view(part);
  for (std::size_t i = 0, count = count_elements(terms_, symbol, part); i < count; ++i) {
    const Term element = element_at(symbol, part, i);
    const std::size_t size = count_elements(terms_, symbol, whole);
    std::size_t place = 0;
    if (is_formula_symbol(symbol)) {  // A written-out formula is not sorted.
      while (place < size && !terms_.equal(element_at(symbol, whole, place), element)) ++place;
    } else if (size > 1) {
      place = partition_point(whole, [&](Term other) { return terms_.compare(other, element) < 0; });
    }
    if (place == size || !terms_.equal(element_at(symbol, whole, place), element)) return {};
    whole = without(terms_, symbol, whole, {&place, 1});
  }
  return whole;
}

bool Matcher::match_bag(SymbolId symbol, Parts parts, Term subject, Next next) {
  const std::size_t size = count_elements(terms_, symbol, subject);
  if (parts.empty()) return size == 0 && next();
  if (static_cast<std::size_t>(std::ranges::count(parts, false, &Pattern::optional)) > size) return false;
  // The part with the fewest choices goes first.
  const auto freedom = [&](const Pattern* part) {
    return bound(*part)      ? 0
           : part->extension ? 5
                             : (part->is_single_element() ? 1 : 3) + static_cast<int>(part->is_variable());
  };
  const auto first = std::ranges::min_element(parts, {}, freedom);
  const Pattern& part = **first;
  parts.erase(first);
  if (const Term value = bound(part)) {
    const Term rest = subtract(symbol, subject, value);
    return rest && match_bag(symbol, parts, rest, next);
  }
  if (parts.empty()) return (size > 0 || part.optional) && match_part(part, subject, next);
  return part.wide ? match_portion(symbol, part, parts, subject, next)
                   : match_element(symbol, part, parts, subject, next);
}

bool Matcher::match_element(SymbolId symbol, const Pattern& part, const Parts& others, Term subject, Next next) {
  for (std::size_t place = 0, size = count_elements(terms_, symbol, subject); place < size; ++place) {
    const std::size_t i = size > 1 ? written_index(subject, place) : 0;
    const Term element = element_at(symbol, subject, i);
    if (i > 0 && !is_formula_symbol(symbol) && terms_.equal(element_at(symbol, subject, i - 1), element)) continue;
    if (match_part(part, element, [&] {
          return attempt([&] { return match_bag(symbol, others, without(terms_, symbol, subject, {&i, 1}), next); });
        }))
      return true;
  }
  return part.optional &&
         match_part(part, empty_collection(terms_, symbol), [&] { return match_bag(symbol, others, subject, next); });
}

bool Matcher::match_portion(SymbolId symbol, const Pattern& part, const Parts& others, Term subject, Next next) {
  Parts rest = others;
  std::size_t copies = 1;
  if (part.is_variable()) {
    const auto is_copy = [&](const Pattern* other) { return other->is_variable() && other->variable == part.variable; };
    rest.erase(std::remove_if(rest.begin(), rest.end(), is_copy), rest.end());
    copies += others.size() - rest.size();
  }
  const auto visit = [&](Term portion, Term remaining) {
    return match_part(part, portion, [&] { return match_bag(symbol, rest, remaining, next); });
  };
  Choice choice{symbol, subject, count_elements(terms_, symbol, subject), copies, visit};
  const std::size_t most = choice.size / copies;
  for (std::size_t wanted = rest.empty() ? std::max<std::size_t>(most, 1) : 1; wanted <= most; ++wanted) {
    if (choose(choice, 0, wanted)) return true;
  }
  return part.optional && visit(empty_collection(terms_, symbol), subject);
}

// Of equal elements the first ones are taken, so that each part is visited once.
bool Matcher::choose(Choice& choice, std::size_t from, std::size_t wanted) {
  if (wanted == 0) {
    return attempt([&] {
      return choice.visit(make_collection(terms_, choice.symbol, choice.chosen),
                          without(terms_, choice.symbol, choice.subject, choice.taken));
    });
  }
  const auto at = [&](std::size_t index) { return element_at(choice.symbol, choice.subject, index); };
  for (std::size_t i = from; i + wanted * choice.copies <= choice.size; ++i) {
    budget::poll();
    if (i > from && terms_.equal(at(i - 1), at(i))) continue;
    if (choice.copies > 1 && !terms_.equal(at(i), at(i + choice.copies - 1))) continue;
    choice.chosen.push_back(at(i));
    for (std::size_t copy = 0; copy < choice.copies; ++copy) choice.taken.push_back(i + copy);
    if (choose(choice, i + choice.copies, wanted - 1)) return true;
    choice.chosen.pop_back();
    choice.taken.resize(choice.taken.size() - choice.copies);
  }
  return false;
}

}  // namespace doppio
