#include "term/text.h"

#include <cstring>

#include "term/rope.h"

namespace doppio {
namespace {

std::size_t count_bytes(Term text) { return is_long_string(text) ? text.arg(1).as_index() : text.bytes().size(); }

// Where the character at a position of a flat text starts.
std::size_t offset_of(Term flat, std::size_t position) {
  const std::string_view bytes = flat.bytes();
  if (count_characters(flat) == bytes.size()) return position;
  std::size_t offset = 0;
  for (; position > 0; --position) {
    do ++offset;
    while (offset < bytes.size() && continues_character(bytes[offset]));
  }
  return offset;
}

std::string_view flat_part(Term flat, std::size_t begin, std::size_t end) {
  const std::size_t first = offset_of(flat, begin);
  return flat.bytes().substr(first, offset_of(flat, end) - first);
}

// A branch has its number of bytes in slot 1.
class StringNodes {
 public:
  static constexpr std::size_t kCapacity = kFlatCharacters;
  static bool is_leaf(Term string) { return string.layout() == Layout::Bytes; }
  static std::size_t size(Term string) { return count_characters(string); }

  explicit StringNodes(Terms& terms) : terms_(terms), sort_(terms.sorts().with_role(SortRole::String)) {}

  Term leaf(std::string_view bytes) { return terms_.text(SymbolId::String, sort_, bytes); }
  Term cut_leaf(Term whole, std::size_t begin, std::size_t end) { return leaf(flat_part(whole, begin, end)); }

  Term merge_leaves(Term left, Term right) {
    std::array<char, 4 * kCapacity> bytes;
    std::memcpy(bytes.data(), left.bytes().data(), left.bytes().size());
    std::memcpy(bytes.data() + left.bytes().size(), right.bytes().data(), right.bytes().size());
    return leaf({bytes.data(), left.bytes().size() + right.bytes().size()});
  }

  Term make_branch(Term left, Term right, std::size_t height) {
    const std::size_t bytes = count_bytes(left) + count_bytes(right);
    if (bytes >> 52 != 0) throw Stopped(StopReason::Memory);
    return terms_.tuple(
        std::array{Term::index((size(left) + size(right)) << 8 | height), Term::index(bytes), left, right},
        SymbolId::String, sort_);
  }

 private:
  Terms& terms_;
  SortId sort_;
};
using Strings = Rope<StringNodes>;

Term build(Strings& strings, std::string_view bytes) {
  if (bytes.size() <= kFlatCharacters) return strings.leaf(bytes);
  budget::poll();
  std::size_t middle = bytes.size() / 2;
  while (continues_character(bytes[middle])) ++middle;
  const Term left = build(strings, bytes.substr(0, middle));
  return strings.concatenate(left, build(strings, bytes.substr(middle)));
}

void append_bytes(Term text, std::size_t begin, std::size_t end, std::string& bytes) {
  if (begin >= end) return;
  if (!is_long_string(text)) {
    bytes += flat_part(text, begin, end);
    return;
  }
  budget::poll();
  const std::size_t middle = count_characters(left_part(text));
  append_bytes(left_part(text), begin, std::min(end, middle), bytes);
  append_bytes(right_part(text), std::max(begin, middle) - middle, std::max(end, middle) - middle, bytes);
}

// What is left of a text: the rest of one leaf, and then whole trees, the next last.
struct Cursor {
  std::string_view bytes;
  SmallVector<Term, 24> trees;

  [[nodiscard]] bool at_end() const { return bytes.empty() && trees.empty(); }
  void open_next() {
    const Term next = trees.back();
    trees.pop_back();
    if (is_long_string(next)) {
      trees.push_back(right_part(next));
      trees.push_back(left_part(next));
    } else {
      bytes = next.bytes();
    }
  }
};

int sign_of(int number) { return number < 0 ? -1 : static_cast<int>(number > 0); }

}  // namespace

Term make_text(Terms& terms, SymbolId symbol, std::string_view bytes) {
  if (symbol != SymbolId::String || bytes.size() <= kFlatCharacters || count_characters(bytes) <= kFlatCharacters)
    return terms.text(symbol, terms.signature().literal_sort(static_cast<LiteralKind>(symbol), bytes), bytes);
  Strings strings(terms);
  return build(strings, bytes);
}

std::string bytes_of_text(Term text) {
  if (!is_long_string(text)) return std::string(text.bytes());
  if (count_bytes(text) > 1 << 24) budget::require_room(2 * count_bytes(text));
  std::string bytes;
  bytes.reserve(count_bytes(text));
  append_bytes(text, 0, count_characters(text), bytes);
  return bytes;
}

std::size_t count_characters(Term text) {
  if (is_long_string(text)) return text.arg(0).as_index() >> 8;
  // Most are ASCII, which is seen a word at a time; the last is filled up with zeros.
  std::uint64_t any = 0;
  for (const std::uint64_t word : std::span(text.cell() + 2, text.words() - 2)) any |= word;
  return (any & 0x8080808080808080U) == 0 ? text.bytes().size() : count_characters(text.bytes());
}

Term concatenate_strings(Terms& terms, Term left, Term right) {
  if (count_bytes(left) == 0 || count_bytes(right) == 0) return count_bytes(left) == 0 ? right : left;
  return Strings(terms).join(left, right);
}

Term substring(Terms& terms, Term string, std::size_t begin, std::size_t end) {
  if (end - begin > kFlatCharacters) return Strings(terms).part(string, begin, end);
  if (end == begin + 1) return Strings(terms).leaf(character_at(string, begin));
  std::string bytes;
  append_bytes(string, begin, end, bytes);
  return Strings(terms).leaf(bytes);
}

std::string_view character_at(Term string, std::size_t position) {
  while (is_long_string(string)) {
    const std::size_t middle = count_characters(left_part(string));
    string = position < middle ? left_part(string) : right_part(string);
    position -= position < middle ? 0 : middle;
  }
  return flat_part(string, position, position + 1);
}

std::optional<std::size_t> find_character(Term string, std::string_view character, std::size_t from, bool last) {
  if (!is_long_string(string)) {
    const std::string_view bytes = string.bytes();
    const std::size_t first = offset_of(string, from);
    const std::size_t found = last ? bytes.rfind(character) : bytes.find(character, first);
    if (found == std::string_view::npos || found < first) return std::nullopt;
    return count_characters(bytes.substr(0, found));
  }
  budget::poll();
  const std::size_t middle = count_characters(left_part(string));
  for (const bool right : {last, !last}) {
    if (!right && from >= middle) continue;
    const std::size_t skipped = right ? middle : 0;
    if (const std::optional<std::size_t> found = find_character(right ? right_part(string) : left_part(string),
                                                                character, std::max(from, skipped) - skipped, last))
      return skipped + *found;
  }
  return std::nullopt;
}

int compare_texts(Term a, Term b) {
  if (!is_long_string(a) && !is_long_string(b)) return sign_of(a.bytes().compare(b.bytes()));
  Cursor left{{}, {a}};
  Cursor right{{}, {b}};
  while (!left.at_end() && !right.at_end()) {
    budget::poll();
    if (left.bytes.empty() && right.bytes.empty()) {
      if (left.trees.back() == right.trees.back()) {
        left.trees.pop_back();
        right.trees.pop_back();
      } else {
        (count_bytes(left.trees.back()) >= count_bytes(right.trees.back()) ? left : right).open_next();
      }
    } else if (left.bytes.empty() || right.bytes.empty()) {
      (left.bytes.empty() ? left : right).open_next();
    } else {
      const std::size_t common = std::min(left.bytes.size(), right.bytes.size());
      if (const int order = left.bytes.substr(0, common).compare(right.bytes.substr(0, common)); order != 0)
        return sign_of(order);
      left.bytes.remove_prefix(common);
      right.bytes.remove_prefix(common);
    }
  }
  return count_bytes(a) < count_bytes(b) ? -1 : static_cast<int>(count_bytes(a) > count_bytes(b));
}

std::uint64_t hash_text(Terms& terms, Term text) {
  if (is_long_string(text))
    return hash_of_both(terms.hash(left_part(text)), terms.hash(right_part(text)), count_bytes(right_part(text)));
  std::uint64_t sum = 0;
  for (const char byte : text.bytes()) sum = sum * kHashBase + (mix_hash(static_cast<unsigned char>(byte), 1) | 1);
  return sum;
}

}  // namespace doppio
