#include <fmt/format.h>

#include <random>
#include <set>

#include "syntax/printer.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

// Forms that share tokens, with random precedences and groupings.
std::string random_module(std::mt19937& random) {
  std::string text = "mod! M { [S] ops a b : -> S\n";
  for (const std::string_view form : {"_+_", "_*_", "-_", "_-_", "_!", "__", "[_]", "_[_]", "when_do_", "<_+_>", "f"}) {
    if (random() % 4 == 0) continue;
    const auto arity = form == "f" ? 2 : std::ranges::count(form, '_');
    const bool closed = form.front() != '_' && form.back() != '_';
    const std::string precedence = closed ? "" : fmt::format("prec: {}", 1 + random() % 3);
    text += fmt::format("op {} : {}-> S {{{} {}}}\n", form, arity == 1 ? "S " : "S S ", precedence,
                        std::array{"", "l-assoc", "r-assoc"}[random() % 3]);
  }
  return text + "}";
}

std::vector<const Operator*> own_operators(const Module& module) {
  std::vector<const Operator*> all;
  for (const auto& op : module.own_operators()) all.push_back(op.get());
  return all;
}

Expr random_term(std::mt19937& random, std::span<const Operator* const> operators, int depth) {
  const Operator* op = operators[random() % (depth == 0 ? 2 : operators.size())];
  Exprs args;
  while (args.size() < op->arity()) args.push_back(random_term(random, operators, depth - 1));
  return Expr::application(op, args);
}

using Words = std::span<const std::string>;

// The slow twin: tries every operator with every way to cut the words.
class SlowParser {
 public:
  explicit SlowParser(const Module& module) : operators_(own_operators(module)) {}

  [[nodiscard]] Exprs parses(Words words, int limit) const {
    Exprs found;
    for (const Operator* op : operators_) {
      if (op->is_mixfix() && op->attributes.precedence.value_or(0) <= limit) fill(*op, 0, words, {}, found);
      if (op->arity() == 0 && words.size() == 1 && op->name == words[0]) found.push_back(Expr::application(op));
    }
    return found;
  }

 private:
  void fill(const Operator& op, std::size_t part, Words words, const Exprs& args, Exprs& found) const {
    if (part == op.form.size() && words.empty()) found.push_back(Expr::application(&op, args));
    if (part == op.form.size() || words.size() < op.form.size() - part) return;
    if (!op.form[part].empty())
      return op.form[part] == words[0] ? fill(op, part + 1, words.subspan(1), args, found) : void();
    const bool last = part + 1 == op.form.size();
    const bool strict = op.attributes.grouping == (last ? Grouping::Left : Grouping::Right);
    const int limit = part == 0 || last ? *op.attributes.precedence - static_cast<int>(strict) : kMaxPrecedence;
    for (std::size_t length = last ? words.size() : 1; length + op.form.size() - part - 1 <= words.size(); ++length) {
      for (const Expr& arg : parses(words.first(length), limit)) {
        Exprs more = args;
        more.push_back(arg);
        fill(op, part + 1, words.subspan(length), more, found);
      }
    }
  }

  std::vector<const Operator*> operators_;
};

void append_words(const Expr& term, std::vector<std::string>& words) {
  std::size_t next = 0;
  for (const Name token : term.op()->form)
    token.empty() ? append_words(term.arg(next++), words) : words.push_back(token.str());
}

}  // namespace

TEST_CASE("what is printed parses back to the same term") {
  const unsigned seed = GENERATE(range(0U, seed_count(60)));
  std::mt19937 random(seed);
  Harness harness;
  harness.run(
      "mod! M { [S] ops a b : -> S  ops _+_ _,_ _;_ f <_|_> _[_] : S S -> S  ops ~_ _! {_} g : S -> S  op "
      "when_do_else_ : S S S -> S }");
  const ModulePtr module = harness.module("M");
  std::vector<const Operator*> operators = own_operators(*module);
  const Expr term = random_term(random, operators, 5);
  const std::string text = Printer(*module).term(term);
  CAPTURE(seed, text);
  CHECK(harness.parse(*module, text) == term);
}

TEST_CASE("without parentheses, a term has one parse, none or several, exactly as brute force finds") {
  const unsigned seed = GENERATE(range(0U, seed_count(100)));
  std::mt19937 random(seed);
  const std::string declarations = random_module(random);
  Harness harness;
  REQUIRE(harness.results(declarations).empty());
  const ModulePtr module = harness.module("M");
  std::vector<const Operator*> operators = own_operators(*module);
  std::erase_if(operators, [](const Operator* op) { return op->name == "f"; });
  for (int round = 0; round < 8; ++round) {
    std::vector<std::string> words;
    append_words(random_term(random, operators, 3), words);
    if (words.size() > 9) continue;
    std::string text;
    for (const std::string& word : words) text += word + " ";
    CAPTURE(seed, declarations, text);
    const Exprs expected = SlowParser(*module).parses(words, kMaxPrecedence);
    try {
      const Exprs found{harness.parse(*module, text)};
      CHECK((found == expected));
    } catch (const Error& error) {
      CHECK(expected.size() != 1);
      CHECK(mentions(error.what(), "ambiguous") == (expected.size() > 1));
    }
  }
}

TEST_CASE("a file as people save it gives the same result as a clean one") {
  const std::string clean =
      "mod! M { -- comment\n pr(STRING) op f : -> String\n eq f = \"a\nb\" .\n}\n--> echo\nred in M : length(f) .\nred "
      "in M : g .\n";
  std::string saved = "\xEF\xBB\xBF";
  for (const char byte : clean) saved += byte == '\n' ? "\r\n" : std::string(1, byte);
  saved.replace(saved.find("comment"), 7, "\xFF\xFE 注釈 \"(");
  const std::string expected = Harness().run(clean);
  CHECK(mentions(expected, "(3):NzNat"));
  CHECK(Harness().run(saved) == expected);
  std::erase(saved, '\n');
  CHECK(Harness().run(saved) == expected);
}

}  // namespace doppio::testing
