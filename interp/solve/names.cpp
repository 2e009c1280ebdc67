#include "solve/names.h"

#include <fmt/format.h>

#include <cassert>

namespace doppio::solve {
namespace {

std::string stem_of(std::string_view text, std::size_t most) {
  std::string stem;
  for (const char letter : text) {
    if (stem.size() < most && std::isalpha(static_cast<unsigned char>(letter)) != 0)
      stem += static_cast<char>(std::tolower(letter));
  }
  return stem.empty() ? "x" : stem;
}

}  // namespace

Names::Names(const Reading& reading) : module_(*reading.module()), terms_(reading.terms()) {
  for (const Operator* op : terms_.signature().operators()) tokens_.insert(op->form.begin(), op->form.end());
}

std::string Names::unused(std::string_view stem, std::size_t& number) const {
  while (true) {
    std::string name = number == 0 ? std::string(stem) : fmt::format("{}{}", stem, number);
    ++number;
    const Name word(name);
    if (!tokens_.contains(word) && !in_use.names.contains(word) && !element_names_.contains(word) &&
        !module_.lookup(word) && !is_one_of(name, {"if", "in", "eq", "op", "pr", "ex", "us", "rl", "tr", "cq", "ax"})) {
      return name;
    }
  }
}

Id Names::fresh(SortId sort, std::uint8_t generation, std::string_view hint) {
  const std::string stem = hint.empty() ? stem_of(terms_.sorts().sort(sort)->name.view(), 1) : stem_of(hint, 12);
  const std::string name = unused(stem, in_use.counts[stem]);
  in_use.names.insert(Name(name));
  const Id unknown = terms_.leaf(Shape::Unknown, name, sort);
  if (generation > 0) in_use.generations[unknown] = generation;
  return unknown;
}

Id Names::on_unknowns(Id term, Id but, std::uint8_t generation, Ids* unknowns) {
  Replacements names;
  for (const Id variable : terms_.leaves(term, Shape::Variable)) {
    if (variable == but) continue;
    names.push_back({variable, fresh(terms_[variable].sort, generation)});
    if (unknowns) unknowns->push_back(names.back().to);
  }
  return terms_.replace(term, names);
}

std::uint8_t Names::generation(Id term) const {
  std::uint8_t newest = 0;
  for (const Id unknown : in_use.generations.empty() ? std::vector<Id>() : terms_.leaves(term, Shape::Unknown)) {
    if (const auto known = in_use.generations.find(unknown); known != in_use.generations.end())
      newest = std::max(newest, known->second);
  }
  return newest;
}

void Names::restart(std::span<const Id> kept) {
  in_use = {};
  for (const Id term : kept) {
    for (const Shape shape : {Shape::Unknown, Shape::Variable}) {
      for (const Id leaf : terms_.leaves(term, shape)) in_use.names.insert(terms_[leaf].leaf.name());
    }
  }
}

Id Names::element(SortId sort, std::size_t index) {
  Ids& known = elements_[sort];
  for (std::size_t number = known.size() + 1; known.size() <= index;) {
    const std::string name = unused(stem_of(terms_.sorts().sort(sort)->name.view(), 4), number);
    element_names_.insert(Name(name));
    known.push_back(terms_.leaf(Shape::Element, name, sort));
  }
  return known[index];
}

std::size_t Names::index_of_element(Id element) const {
  const Ids& all = elements_.at(terms_[element].sort);
  assert(contains(all, element));
  return static_cast<std::size_t>(std::ranges::find(all, element) - all.begin());
}

}  // namespace doppio::solve
