// The values of each sort, and what can be told of a term's value from the outside.
//
// A value is a normal form of constructors. A closed sort has no others. An open one may have any number of further
// elements, and a built-in one has its literals. A call that no equation reduces is no value: in the models that proofs
// speak of, it has some value of its declared sort, and a side condition says that nothing depends on which.
#pragma once

#include <deque>
#include <unordered_map>

#include "logic/term_pool.h"
#include "logic/vocabulary.h"

namespace doppio::logic {

class Values {
 public:
  Values(const Vocabulary& vocabulary, TermPool& terms) : vocabulary_(vocabulary), terms_(terms) {}

  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  [[nodiscard]] TermPool& terms() const { return terms_; }
  [[nodiscard]] const SortOrder& sorts() const { return terms_.sorts(); }

  // The greatest declarations of the constructors that give a `sort`, the constants first.
  [[nodiscard]] const std::vector<const Rank*>& constructors(SortId sort) const { return listing(sort).constructors; }
  // The same for `Vocabulary::is_addition`.
  [[nodiscard]] const std::vector<const Rank*>& additions(SortId sort) const { return listing(sort).additions; }
  [[nodiscard]] bool is_closed(SortId sort) const;
  [[nodiscard]] bool is_open(SortId sort) const { return !is_closed(sort) && !vocabulary_.is_builtin(sort); }
  [[nodiscard]] bool is_recursive(SortId sort) const;
  [[nodiscard]] bool is_collection(SortId sort) const;
  // The open sorts whose elements its values may hold, itself included. What bounds its size may bound theirs.
  [[nodiscard]] std::vector<SortId> open_parts(SortId sort) const;

  // Linear patterns. Each value of a closed sort, and each that constructors give an open one, is an instance of one in
  // which the variables stand for its parts. A collection is empty, or a first element and a rest.
  [[nodiscard]] const Ids& cases(SortId sort) const;

  // A sort that the value of the term has. It is an error sort only where a constructor may not fit its arguments.
  [[nodiscard]] SortId sort_of(Id term) const;
  [[nodiscard]] bool is_integer(SortId sort) const;
  // A formula that implies that the value of `term` is a `sort`. For an integer it is also implied by that.
  [[nodiscard]] Id membership(Id term, SortId sort) const;
  // A formula that says exactly that.
  [[nodiscard]] Id has_sort(Id term, SortId sort) const;
  // `membership` for the arguments of an application and a rank.
  [[nodiscard]] Id fits(Id application, const Rank& rank) const;
  // Whether it is a built-in operator at one of the prelude's ranks, whatever its unknowns are.
  [[nodiscard]] bool is_builtin_call(Id application) const;
  [[nodiscard]] bool may_have_sort(Id term, SortId sort) const;

  [[nodiscard]] bool is_built(Id term) const {
    return terms_[term].shape == Shape::Application && vocabulary_.is_constructor(terms_[term].symbol);
  }
  [[nodiscard]] bool is_reducible(Id term) const {
    return is_built(term) && vocabulary_.is_reducible(terms_[term].symbol);
  }
  // Whether its value has its head, whatever the unknowns in it are.
  [[nodiscard]] bool is_rigid(Id term) const { return !is_reducible(term) && is_rigid_if_normal(term); }
  // The same, given that no equation rewrites it at the top.
  [[nodiscard]] bool is_rigid_if_normal(Id term) const;
  // Whether `element` could stand for no element, or for several, of a collection that `join` builds.
  [[nodiscard]] bool is_splice(SymbolId join, Id element) const;

 private:
  struct Listing {
    std::vector<const Rank*> constructors;
    std::vector<const Rank*> additions;
    std::optional<bool> is_closed{};
    std::optional<Ids> cases{};
  };
  [[nodiscard]] Listing& listing(SortId sort) const;
  [[nodiscard]] bool lists_all_values(SortId sort) const;
  [[nodiscard]] bool is_base_case(SortId sort) const;
  [[nodiscard]] bool is_one_of_several(SortId sort) const;
  [[nodiscard]] bool is_inhabited(SortId sort, std::vector<SortId>& pending) const;
  [[nodiscard]] Ids make_cases(SortId sort) const;
  [[nodiscard]] Id integer_membership(Id term, SortId sort) const;

  const Vocabulary& vocabulary_;
  TermPool& terms_;
  mutable std::unordered_map<SortId, Listing> listings_;
};

}  // namespace doppio::logic
