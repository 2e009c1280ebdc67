#include "term/text.h"

#include <random>

#include "explore/interner.h"
#include "support/unicode.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

std::string encoded(const std::u32string& text) {
  std::string bytes;
  for (const char32_t character : text) bytes += utf8_of(character);
  return bytes;
}

void check_text(Terms& terms, Term term, const std::u32string& model, std::size_t place) {
  const Term rebuilt = make_text(terms, SymbolId::String, encoded(model));
  REQUIRE(bytes_of_text(term) == encoded(model));
  REQUIRE(count_characters(term) == model.size());
  REQUIRE(is_long_string(term) == (model.size() > kFlatCharacters));
  REQUIRE((terms.equal(term, rebuilt) && terms.hash(term) == terms.hash(rebuilt)));
  if (place < model.size()) REQUIRE(character_at(term, place) == utf8_of(model[place]));
  const std::size_t last = model.rfind(U'z');
  REQUIRE(find_character(term, "z", place, false).value_or(std::string::npos) == model.find(U'z', place));
  REQUIRE(find_character(term, "z", place, true).value_or(std::string::npos) ==
          (last < place ? std::string::npos : last));
}

}  // namespace

TEST_CASE("strings behave as arrays of code points do") {
  const unsigned seed = GENERATE(range(0U, seed_count(10)));
  CAPTURE(seed);
  Harness harness;
  harness.session.engine().run(*harness.module("STRING"), {}, [&](Machine& machine, Term* /*frame*/) {
    Terms& terms = machine.terms();
    Interner interner;
    std::mt19937 random(seed);
    std::vector<std::pair<Term, std::u32string>> pool;
    for (const char32_t* text : {U"", U"a", U"ab", U"z", U"aaaaaaaaaaaaaaaaaaaaaaaa", seed % 2 == 0 ? U"é→𝄞" : U"b"})
      pool.emplace_back(make_text(terms, SymbolId::String, encoded(text)), text);
    for (int step = 0; step < 300; ++step) {
      auto [term, model] = pool[pool.size() - 1 - random() % 6];
      const auto [other, more] = pool[random() % (step % 2 == 0 ? 6 : pool.size())];
      if (const auto choice = random() % 4; choice < 3 && model.size() + more.size() < 3000) {
        term = choice == 0 ? concatenate_strings(terms, other, term) : concatenate_strings(terms, term, other);
        model.insert(choice == 0 ? 0 : model.size(), more);
      } else {
        const std::size_t most = model.size() / (step % 3 == 0 ? 2 : 30) + 1;
        const std::size_t begin = random() % most;
        const std::size_t end = model.size() - random() % most;
        term = substring(terms, term, begin, end);
        model = model.substr(begin, end - begin);
      }
      check_text(terms, term, model, random() % (model.size() + 1));
      REQUIRE(compare_texts(term, other) == static_cast<int>(model > more) - static_cast<int>(model < more));
      REQUIRE(
          (terms.compare(term, other) == -terms.compare(other, term) && terms.equal(term, other) == (model == more)));
      REQUIRE(
          (interner.intern(terms, term) == interner.intern(terms, make_text(terms, SymbolId::String, encoded(model)))));
      pool.emplace_back(term, model);
    }
  });
}

TEST_CASE("a string that is not UTF-8 is an error") {
  const std::string bytes = GENERATE("\xE9", "\xC0\x80", "\xED\xA0\x80", "\xE2\x82", "\x80", "\xF8\x88\x80\x80\x80");
  CHECK(
      mentions(Harness().run("red in STRING : length(\"a" + bytes + "\") ."), "1:24: error: this string is not UTF-8"));
}

}  // namespace doppio::testing
