// All the parses of a run of tokens: the mixfix parser proper.
//
// It is precedence climbing that keeps every alternative, memoised on (start, precedence limit, closing token).
// Readings of one stretch with the same precedence and sort are merged, so ambiguity costs polynomial time. A
// reading is dropped at once if nothing could follow it; that keeps long chains of one operator linear.
#pragma once

#include <deque>

#include "syntax/scope.h"

namespace doppio {

class Chart {
 public:
  using ItemId = std::uint32_t;
  static constexpr ItemId kNoItem = ~ItemId{0};

  // One reading of the tokens from `begin` to `end`.
  struct Item {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    SortId sort = SortId::Universal;
    std::int16_t precedence = 0;
    std::uint32_t misfits = 0;  // Applications in it whose arguments are of the right kinds only.
    const Production* production = nullptr;
    std::uint32_t payload = 0;  // Where its children start; for an atom, the index of its term.
    ItemId rival = kNoItem;     // Another reading that is just as good.
  };

  // An application that was complete but for the kinds of its arguments.
  struct Mismatch {
    const Production* production = nullptr;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    SmallVector<ItemId> children;
  };

  // `locals` are the on-the-fly variables so far; those that the tokens declare are added.
  Chart(const Scope& scope, TokenSpan tokens, Exprs& locals);

  // The readings of all the tokens.
  [[nodiscard]] std::span<const ItemId> complete() const { return complete_; }
  [[nodiscard]] const Item& item(ItemId id) const { return items_[id]; }
  [[nodiscard]] std::span<const ItemId> children(const Item& item) const;
  [[nodiscard]] Expr build(ItemId id) const;

  // For explaining a failure.
  [[nodiscard]] std::size_t item_count() const { return items_.size(); }
  [[nodiscard]] std::span<const Mismatch> mismatches() const { return mismatches_; }
  [[nodiscard]] std::size_t furthest() const { return furthest_; }
  [[nodiscard]] std::span<const Name> expected_at_furthest() const { return expected_; }
  [[nodiscard]] bool is_known(std::size_t position) const;

 private:
  struct Word {
    Name text;
    const Grammar::TokenUses* uses = nullptr;
    std::uint32_t first_atom = 0;
    std::uint32_t atom_count = 0;
    const Sort* qualifier = nullptr;  // For the `:S` of `(t):S`.
    int follows_up_to = -1;           // The highest precedence of a term that this word can continue.
    bool starts_term = false;
    std::uint32_t last_goal = kNoItem;
  };
  // The readings from one start. `closer` is the token that the enclosing form needs next; empty if it needs a term.
  struct Goal {
    int limit;
    Name closer;
    std::uint32_t previous;
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };
  struct Search;

  void classify(std::size_t position, Exprs& locals);
  void qualify(Word& word, Name token, std::string_view module);
  void add_atom(Word& word, Expr atom);
  Goal parse(std::uint32_t start, int limit, Name closer);
  void parse_parentheses(Search& search);
  void extend(Search& search, ItemId left);
  void advance(Search& search, const Production& production, std::size_t part, std::uint32_t position);
  bool is_exhausted(Search& search, const Production& production, const Goal& last, std::uint32_t from);
  void complete_application(Search& search, const Production& production, std::uint32_t end);
  bool can_be_followed(const Search& search, std::uint32_t end, int precedence);
  void add(Search& search, const Item& item);
  void note_expected(std::size_t position, Name token);

  const Scope& scope_;
  const Signature& signature_;
  TokenSpan tokens_;
  std::vector<Word> words_;
  std::deque<Grammar::TokenUses> qualified_uses_;  // For `f.M`.
  Exprs atoms_;
  std::vector<SortId> atom_sorts_;
  std::vector<Item> items_;
  std::vector<ItemId> children_;
  std::vector<Goal> goals_;
  std::vector<ItemId> results_;
  // For each result of a goal with many: a number for the ends, sorts and misfits of the results from it on.
  std::vector<std::uint32_t> tails_;
  HashMap<std::tuple<std::uint32_t, SortId, std::uint32_t, std::uint32_t>, std::uint32_t> tail_numbers_;
  std::vector<ItemId> complete_;
  std::vector<Mismatch> mismatches_;
  std::size_t furthest_ = 0;
  std::vector<Name> expected_;
};

}  // namespace doppio
