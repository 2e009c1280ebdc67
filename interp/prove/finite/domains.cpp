#include "prove/finite/domains.h"

#include "solve/named_elements.h"
#include "support/budget.h"

namespace doppio::solve::finite {
namespace {

constexpr std::size_t kMostValues = 100;
constexpr std::size_t kMostOfOneConstructor = 2000;
constexpr std::size_t kMostWrittenNumbers = 12;
constexpr std::size_t kOtherLiterals = 3;

}  // namespace

bool is_peano(const Values& values, SortId sort) {
  const std::vector<const Rank*>& ranks = values.constructors(sort);
  return ranks.size() == 2 && ranks[0]->arguments.empty() && ranks[1]->arguments.size() == 1 &&
         values.sorts().leq(sort, ranks[1]->arguments[0]);
}

Domains::Domains(Normaliser& concrete, Sizes sizes)
    : normaliser_(concrete),
      terms_(concrete.terms()),
      values_(concrete.values()),
      finder_(concrete),
      sizes_(std::move(sizes)) {}

std::size_t Domains::size_of(SortId sort, std::size_t usual) const {
  const auto chosen = sizes_.of_sort.find(sort);
  return chosen == sizes_.of_sort.end() ? usual : chosen->second;
}

// The values that no constructor builds.
Ids Domains::leaves(SortId sort) {
  Ids found;
  if (values_.is_integer(sort)) {
    const auto offer = [&](std::int64_t number) {
      if (terms_.sorts().leq(terms_[terms_.integer(number)].sort, sort)) found.push_back(terms_.integer(number));
    };
    for (std::size_t number = 0; number < size_of(sort, sizes_.numbers); ++number)
      offer(static_cast<std::int64_t>(number));
    offer(-1);
    // The module's own numbers, and their neighbours.
    Ids written = normaliser_.prover().bench().samples.literals(sort);
    written.resize(sizes_.of_sort.contains(sort) ? 0 : std::min(written.size(), kMostWrittenNumbers));
    for (const Id number : written) {
      const std::string& digits = terms_[number].leaf.value();
      if (digits == "-1" || (digits.size() == 1 && digits[0] <= '3')) continue;
      add_unique(found, number);
      has_large_numbers_ = true;
    }
  } else if (values_.vocabulary().is_builtin(sort)) {
    found = normaliser_.prover().bench().samples.literals(sort);
    found.resize(std::min(found.size(), size_of(sort, kOtherLiterals)));
  } else {
    for (const Id constant : named_elements(values_, sort)) {
      if (normaliser_.evaluate(constant) == constant && normaliser_.is_value(constant)) found.push_back(constant);
    }
  }
  return found;
}

// From left to right.
Ids Domains::members_of(Id value) {
  if (terms_[value].args.empty()) return finder_.has_elements(terms_[value].sort) ? Ids{value} : Ids();
  Ids found;
  for (const Id arg : terms_[value].args) std::ranges::copy(members_of(arg), std::back_inserter(found));
  return found;
}

bool Domains::repeats_element(Id value) {
  Ids members = members_of(value);
  std::ranges::sort(members);
  return members.size() > 2 && std::ranges::adjacent_find(members) != members.end();
}

// Those in which recursive sorts are nested at most `depth` times.
const Ids& Domains::built(SortId sort, std::size_t depth) {
  budget::poll();
  if (const auto known = levels_.find({sort, depth}); known != levels_.end()) return known->second;
  levels_[{sort, depth}] = {};
  Ids found = leaves(sort);
  for (const Id pattern : values_.vocabulary().is_builtin(sort) ? Ids() : values_.cases(sort)) {
    if (terms_[pattern].shape == Shape::Application && !values_.is_built(pattern)) continue;
    Ids instances{pattern};
    for (const Id variable : terms_.leaves(pattern, Shape::Variable)) {
      const SortId part = terms_[variable].sort;
      const bool is_nested = values_.is_recursive(sort) && values_.is_recursive(part) && !is_peano(values_, part);
      const Ids choices = !is_nested && part != sort ? of(part) : depth > 0 ? built(part, depth - 1) : Ids();
      for (const Id instance : std::exchange(instances, {})) {
        for (const Id choice : choices) {
          if (instances.size() < kMostOfOneConstructor)
            instances.push_back(terms_.replace(instance, {{variable, choice}}));
        }
      }
    }
    for (const Id instance : instances) {
      // Long lists without repetition matter more than the many others.
      const Id value = normaliser_.evaluate(instance);
      if (normaliser_.is_value(value) && !(values_.is_recursive(sort) && repeats_element(value)))
        add_unique(found, value);
    }
    if (instances.size() == kMostOfOneConstructor) cut_short_.insert(sort);
  }
  if (finder_.has_elements(sort)) {
    const std::size_t size = size_of(sort, std::max(sizes_.elements, found.size() + 1));
    for (std::size_t i = 0; found.size() < size; ++i) found.push_back(normaliser_.prover().names().element(sort, i));
  } else if (found.size() > kMostValues && !values_.vocabulary().is_builtin(sort)) {
    std::ranges::stable_sort(found, {}, [&](Id value) { return terms_[value].size; });
    found.resize(kMostValues);
    cut_short_.insert(sort);
  }
  return levels_[{sort, depth}] = std::move(found);
}

const Ids& Domains::of(SortId sort) {
  if (const auto known = domains_.find(sort); known != domains_.end()) return known->second;
  std::size_t longest = sizes_.elements;
  for (const auto& [other, size] : sizes_.of_sort) {
    if (finder_.has_elements(other)) longest = std::max(longest, size);
  }
  const std::size_t depth = is_peano(values_, sort) ? size_of(sort, sizes_.numbers) - 1 : size_of(sort, longest);
  return domains_[sort] = built(sort, depth);
}

Ids Domains::to_choose(SortId sort) {
  Ids found = of(sort);
  const auto is_unsorted = [&](Id value) {
    const Ids members = members_of(value);
    return std::ranges::adjacent_find(members, std::greater_equal<>()) != members.end();
  };
  if (sizes_.chooses_sets && values_.is_recursive(sort))
    found.erase(std::remove_if(found.begin(), found.end(), is_unsorted), found.end());
  return found;
}

bool Domains::is_whole(SortId sort) {
  if (finder_.has_elements(sort) || sort == terms_.sorts().with_role(SortRole::Bool)) return true;
  if (!values_.is_closed(sort) || values_.is_recursive(sort) || values_.vocabulary().is_builtin(sort)) return false;
  of(sort);
  return !cut_short_.contains(sort) && std::ranges::all_of(values_.cases(sort), [&](Id pattern) {
    return values_.is_built(pattern) &&
           std::ranges::all_of(terms_[pattern].args, [&](Id part) { return is_whole(terms_[part].sort); });
  });
}

bool Domains::has_simple_data() const {
  return cut_short_.empty() && !has_large_numbers_ && std::ranges::none_of(domains_, [&](const auto& domain) {
           const SortId sort = domain.first;
           return !values_.vocabulary().is_builtin(sort) && values_.is_recursive(sort) &&
                  (values_.is_collection(sort) || values_.constructors(sort).size() > 2);
         });
}

void Domains::for_each(std::span<const Id> variables, bool up_to_symmetry,
                       FunctionRef<void(const Replacements&)> visit) {
  Replacements chosen;
  // An element that the earlier values do not have is as good as any other such.
  const auto is_unused = [&](Id value) {
    return terms_[value].shape == Shape::Element &&
           std::ranges::none_of(chosen, [&](const Replacement& earlier) { return terms_.occurs(value, earlier.to); });
  };
  const auto extend = [&](const auto& self) -> void {
    budget::poll();
    if (chosen.size() == variables.size()) return visit(chosen);
    const Id variable = variables[chosen.size()];
    SmallVector<SortId> renewed;
    for (const Id value : of(terms_[variable].sort)) {
      if (up_to_symmetry && is_unused(value)) {
        if (contains(renewed, terms_[value].sort)) continue;
        renewed.push_back(terms_[value].sort);
      }
      chosen.push_back({variable, value});
      self(self);
      chosen.pop_back();
    }
  };
  extend(extend);
}

std::vector<std::pair<const Sort*, std::size_t>> Domains::extent() {
  std::vector<std::pair<const Sort*, std::size_t>> found;
  for (const auto& [sort, values] : std::map(domains_)) {
    if (has_elements(sort) || !is_whole(sort)) found.emplace_back(terms_.sorts().sort(sort), values.size());
  }
  return found;
}

double Domains::count(std::span<const Id> variables) {
  double product = 1;
  for (const Id variable : variables) product *= static_cast<double>(of(terms_[variable].sort).size());
  return product;
}

}  // namespace doppio::solve::finite
