#include "solve/lemmas/term_bank.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kTermsInBank = 4000;
constexpr std::size_t kTermsInClass = 16;

}  // namespace

TermBank::TermBank(TermPool& terms, Tester& tester, std::span<const Id> models, std::span<const Id> variables)
    : terms_(terms), tester_(tester), models_(models), by_size_(1) {
  std::vector<Id> leaves(variables.begin(), variables.end());
  std::ranges::copy_if(models, std::back_inserter(leaves), [&](Id model) { return terms[model].args.empty(); });
  for (const Id leaf : leaves) {
    Column values;
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = tester.value(leaf, row);
    if (!contains(values, Id::None)) add(leaf, values);
  }
}

void TermBank::add(Id term, const Column& values) {
  Ids& members = classes_[values];
  if (members.empty()) by_size_.back().push_back({term, values});
  if (members.size() < kTermsInClass) add_unique(members, term);
}

// All ways to give it its remaining arguments, which have `size` together.
void TermBank::add_applications(Id model, Arguments& arguments, std::size_t size) {
  const Ids& parameters = terms_[model].args;
  if (arguments.size() == parameters.size()) {
    // Large constants are of no use in a lemma.
    const auto is_constant = [&](const Entry* entry) { return terms_[entry->term].is_ground(); };
    if (by_size_.size() > 3 && std::ranges::all_of(arguments, is_constant)) return;
    // A junction has two different calls for its parts, in one order.
    const auto is_call = [&](const Entry* entry) { return terms_[entry->term].shape == Shape::Application; };
    if (terms_[model].is_connective() && arguments.size() == 2 &&
        (arguments[0]->term >= arguments[1]->term || !std::ranges::all_of(arguments, is_call)))
      return;
    ++count_;
    Ids parts(arguments.size());
    Column values;
    for (std::size_t row = 0; row < values.size(); ++row) {
      std::ranges::transform(arguments, parts.begin(), [&](const Entry* entry) { return entry->values[row]; });
      if ((values[row] = tester_.apply(model, parts)) == Id::None) return;
    }
    std::ranges::transform(arguments, parts.begin(), &Entry::term);
    return add(terms_.with_args(model, std::move(parts)), values);
  }
  const std::size_t later = parameters.size() - arguments.size() - 1;
  const SortId sort = terms_[parameters[arguments.size()]].sort;
  for (std::size_t own = later == 0 ? size : 1; own + later <= size; ++own) {
    for (const Entry& entry : by_size_[own - 1]) {
      if (count_ >= kTermsInBank) return;
      if (!terms_.sorts().leq(terms_[entry.term].sort, sort)) continue;
      arguments.push_back(&entry);
      add_applications(model, arguments, size - own);
      arguments.pop_back();
    }
  }
}

std::vector<Id> TermBank::equals_of(Id term, std::size_t size) {
  Column values;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if ((values[row] = tester_.value(term, row)) == Id::None) return {};
  }
  while (by_size_.size() < size && count_ < kTermsInBank) {
    by_size_.emplace_back();
    for (const Id model : models_) {
      Arguments arguments;
      if (!terms_[model].args.empty()) add_applications(model, arguments, by_size_.size() - 1);
    }
  }
  const auto found = classes_.find(values);
  return found == classes_.end() ? std::vector<Id>() : std::vector(found->second.begin(), found->second.end());
}

}  // namespace doppio::solve
