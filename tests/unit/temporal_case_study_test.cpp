// The case studies of proofscores/, and their faulty twins.
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

using Verdicts = std::vector<std::string>;

std::string text_of_file(const std::filesystem::path& path) { return read_file(project_root() / path).value(); }

// With the specification that it reads put in its place.
std::string case_study(const std::filesystem::path& path) {
  std::string text = text_of_file(path);
  if (const std::size_t at = text.find("\nin "); at != std::string::npos) {
    const std::size_t end = text.find('\n', at + 1);
    text.replace(at + 1, end - at, text_of_file(path.parent_path() / text.substr(at + 4, end - at - 4)));
  }
  return text;
}

std::string changed(std::string text, std::string_view right, std::string_view wrong) {
  REQUIRE(mentions(text, right));
  return text.replace(text.find(right), right.size(), wrong);
}

Verdicts verdicts_of(const std::string& text) {
  const std::string output = Harness().run(text);
  UNSCOPED_INFO(output);
  Verdicts verdicts;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("verdict: ")) verdicts.push_back(line.substr(line.find(' ') + 1));
    if (mentions(line, ": error: ")) verdicts.emplace_back("error");
  }
  return verdicts;
}

}  // namespace

TEST_CASE("the three-state structure", "[temporal]") {
  const std::string text = case_study("proofscores/ctl-star/three-states.cafe");
  CHECK(verdicts_of(text) == Verdicts{"proved"});
  CHECK(verdicts_of(changed(text, "s2 => s1", "s2 => s0")) == Verdicts{"refuted"});
}

TEST_CASE("Peterson's algorithm", "[temporal]") {
  const std::string text = case_study("proofscores/peterson/peterson.cafe");
  CHECK(verdicts_of(text) == Verdicts(6, "proved"));
  SECTION("taking the turn instead of yielding it loses mutual exclusion, but not accessibility") {
    CHECK(verdicts_of(changed(text, "st(l4, M, Y1, Y2, one)", "st(l4, M, Y1, Y2, two)")) ==
          Verdicts{"proved", "refuted", "not inductive", "proved", "refuted", "proved"});
  }
  SECTION("without justice") {
    CHECK(verdicts_of(changed(text, "[m5 :just]", "[m5]")) ==
          Verdicts{"proved", "proved", "error", "error", "proved", "refuted"});
  }
}

TEST_CASE("the bakery algorithm", "[temporal]") {
  const std::string text = case_study("proofscores/bakery/bakery.cafe");
  CHECK(verdicts_of(text) == Verdicts(3, "proved"));
  SECTION("a ticket that is not higher") {
    CHECK(verdicts_of(changed(text, "st(waiting, Y + 1,", "st(waiting, Y,")) ==
          Verdicts{"refuted", "proved", "refuted"});
  }
  SECTION("a ticket that is never given back") {
    CHECK(verdicts_of(changed(text, "st(P, X, idle, 0)", "st(P, X, idle, Y)")) ==
          Verdicts{"proved", "refuted", "refuted"});
  }
}

TEST_CASE("freedom from lockout", "[temporal]") {
  const std::string text = case_study("proofscores/lockout/qlock.cafe");
  CHECK(verdicts_of(text) == Verdicts{"proved"});
  SECTION("a newcomer goes to the front") {
    CHECK(verdicts_of(changed(text, "= B | put(Q, A)", "= B | A | Q")) != Verdicts{"proved"});
  }
  SECTION("a process keeps its place when it leaves") {
    CHECK(verdicts_of(changed(text, "=> st(A C, Q, false)", "=> st(C, A | Q, false)")) == Verdicts{"refuted"});
  }
}

}  // namespace doppio::testing
