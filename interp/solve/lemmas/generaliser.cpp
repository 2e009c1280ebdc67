#include "solve/lemmas/generaliser.h"

#include <fmt/format.h>

#include "solve/lemmas/missing_rules.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kPlacesToRenameApart = 6;
constexpr std::size_t kLiteralsToGeneralise = 12;
constexpr std::size_t kLargestStuckCase = 120;

std::size_t count_places(const TermPool& terms, Id part, Id whole) {
  if (part == whole || !terms.occurs(part, whole)) return part == whole ? 1 : 0;
  std::size_t count = 0;
  for (const Id arg : terms[whole].args) count += count_places(terms, part, arg);
  return count;
}

}  // namespace

// If it concludes an equation, it has the form of a conditional rule.
Id Generaliser::denial(const Ids& literals) {
  const auto weight = [&](Id literal) {
    const Node& node = terms_[literal];
    const bool is_denied = node.shape == Shape::Not;
    return std::tuple(is_denied && terms_[node.args[0]].shape == Shape::Same && node.size > 4, is_denied, node.size);
  };
  Ids premises = literals;
  std::ranges::stable_sort(premises, {}, weight);
  const Id conclusion = terms_.negate(premises.back());
  premises.pop_back();
  return premises.empty() ? conclusion : terms_.implies(terms_.make(Shape::And, std::move(premises)), conclusion);
}

bool Generaliser::adopt(Ids& literals, Ids weaker) {
  const Id formula = denial(weaker);
  if (!tester_.seems_true(formula)) return false;
  literals = std::move(weaker);
  return true;
}

Ids Generaliser::replaced(Ids literals, const Replacements& replacements) {
  for (Id& literal : literals) literal = terms_.replace(literal, replacements);
  return literals;
}

// The largest come first.
std::vector<Id> Generaliser::parts_of(const Ids& literals) {
  std::vector<Id> parts;
  for (const Id literal : literals)
    terms_.collect(
        literal, [&](Id part) { return !terms_.is_boolean(part); }, parts);
  std::ranges::stable_sort(parts, std::greater(), [&](Id part) { return terms_[part].size; });
  return parts;
}

void Generaliser::drop_literals(Ids& literals) {
  for (std::size_t i = 0; i < literals.size() && literals.size() > 1;) {
    Ids fewer = literals;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (!adopt(literals, std::move(fewer))) ++i;
  }
}

// To show that `f(A, C) = f(B, C)`, it may do to show that `A = B`. None if the sides differ in more.
Id Generaliser::without_context(Id equality) {
  if (terms_[equality].shape != Shape::Same) return Id::None;
  const Node& left = terms_[terms_[equality].args[0]];
  if (left.shape != Shape::Application || !terms_.has_head(terms_[equality].args[1], left.symbol)) return Id::None;
  const Ids& own = left.args;
  const Ids& other = terms_[terms_[equality].args[1]].args;
  if (terms_.is_assoc(left.symbol) && terms_.is_comm(left.symbol)) {
    Ids common;
    std::ranges::set_intersection(own, other, std::back_inserter(common));
    const auto rest = [&](const Ids& all) {
      Ids parts;
      std::ranges::set_difference(all, common, std::back_inserter(parts));
      return parts.size() == 1 ? parts[0] : terms_.apply(left.symbol, parts);
    };
    const bool leaves_both = !common.empty() && common.size() < std::min(own.size(), other.size());
    const Id first = leaves_both ? rest(own) : Id::None;
    return leaves_both ? terms_.same(first, rest(other)) : Id::None;
  }
  const auto [one, another] = std::ranges::mismatch(own, other);
  const bool differs_once =
      own.size() == other.size() && one != own.end() && std::equal(one + 1, own.end(), another + 1);
  return differs_once ? terms_.same(*one, *another) : Id::None;
}

void Generaliser::drop_contexts(Ids& literals) {
  for (std::size_t i = 0; i < literals.size(); ++i) {
    for (Id inner = without_context(terms_.negate(literals[i])); inner != Id::None; inner = without_context(inner)) {
      Ids barer = literals;
      barer[i] = terms_.negate(inner);
      adopt(literals, std::move(barer));
    }
  }
}

void Generaliser::name_terms(Ids& literals) {
  for (const Id part : parts_of(literals)) {
    if (terms_[part].shape == Shape::Unknown || terms_[part].shape == Shape::Variable) continue;
    Ids general = replaced(literals, {{part, variable_for(values_, part)}});
    if (general != literals) adopt(literals, std::move(general));
  }
}

// A call such as `reverse(L)` may become `L` itself if the case asks nothing else of `L` than they have in common, such
// as their length. `bridges` gets the equations that say so.
void Generaliser::name_lookalikes(Ids& literals, std::vector<Id>& bridges) {
  for (const Id call : parts_of(literals)) {
    for (const Id leaf : is_defined_call(values_, call) ? terms_[call].args : Ids()) {
      if (!terms_[leaf].leaf || terms_[leaf].sort != terms_[call].sort) continue;
      std::vector<Id> observations;
      const auto observes = [&](Id part) { return contains(terms_[part].args, leaf); };
      for (const Id literal : replaced(literals, {{call, variable_for(values_, call)}}))
        terms_.collect(literal, observes, observations);
      for (Id& each : observations) each = terms_.same(terms_.replace(each, {{leaf, call}}), each);
      if (observations.empty() ||
          !std::ranges::all_of(observations, [&](Id each) { return tester_.passes_rows(each); }))
        continue;
      if (adopt(literals, replaced(literals, {{call, leaf}})))
        bridges.insert(bridges.end(), observations.begin(), observations.end());
    }
  }
}

// Each place takes the lowest bit of `places`, which says whether it is replaced.
Id Generaliser::replace_some(Id term, const Replacement& replacement, unsigned& places) {
  if (term == replacement.from) return std::exchange(places, places / 2) % 2 == 1 ? replacement.to : term;
  Ids args = terms_[term].args;
  for (Id& arg : args) arg = replace_some(arg, replacement, places);
  return terms_.with_args(term, std::move(args));
}

bool Generaliser::rename_apart(Ids& literals, Id part) {
  const Id whole = terms_.make(Shape::And, literals);
  const std::size_t count = count_places(terms_, part, whole);
  if (count < 2 || count > kPlacesToRenameApart) return false;
  const Id twin =
      terms_.leaf(Shape::Variable, fmt::format("apart#{}", index_of(whole)), terms_[variable_for(values_, part)].sort);
  for (unsigned subset = 1; subset + 1 < 1U << count; ++subset) {
    unsigned places = subset;
    Ids apart = literals;
    for (Id& literal : apart) literal = replace_some(literal, {part, twin}, places);
    if (adopt(literals, std::move(apart))) return true;
  }
  return false;
}

const std::vector<Id>& Generaliser::conjectures(const Ids& literals) {
  const Id whole = tester_.standardised(terms_.make(Shape::And, literals));
  const auto [place, is_new] = known_.try_emplace(whole);
  std::vector<Id>& found = place->second;
  if (!is_new || literals.empty() || literals.size() > kLiteralsToGeneralise ||
      terms_[whole].size > kLargestStuckCase || !tester_.passes_rows(denial(literals)))
    return found;
  // A literal that is not needed may be what lets a variable stand for a term, so both orders are tried.
  for (const bool names_first : {false, true}) {
    Ids general = literals;
    std::vector<Id> stages;
    std::ranges::stable_sort(general, std::greater(), [&](Id literal) { return terms_[literal].size; });
    if (names_first && literals.size() == 1) break;
    if (names_first) name_terms(general);
    drop_literals(general);
    drop_contexts(general);
    stages.push_back(denial(general));
    name_terms(general);
    stages.push_back(denial(general));
    name_lookalikes(general, stages);
    for (const Id part : parts_of(general)) {
      while (rename_apart(general, part)) continue;
    }
    name_terms(general);
    stages.push_back(denial(general));
    for (const Id stage : stages) add_unique(found, tester_.standardised(stage));
  }
  return found;
}

}  // namespace doppio::solve
