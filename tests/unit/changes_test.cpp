#include "report/changes.h"

#include <string>

#include "tests/support/catch.h"

namespace doppio::testing {
namespace {

using Parts = std::vector<std::string_view>;

TEST_CASE("the smallest changed parts of a state are found") {
  CHECK(changed_parts("st(a,f(b))", "st(a,f(b))").empty());
  CHECK(changed_parts("st(a,f(b))", "st(a,f(c))") == Parts{"c"});
  CHECK(changed_parts("st(0,1)", "st(1,0)") == Parts{"1", "0"});
  CHECK(changed_parts("(pc[1]: a) (pc[2]: a)", "(pc[2]: a) (pc[1]: b)") == Parts{"b"});
  CHECK(changed_parts("(pc[1]: a) ((pc[2]: a) (pc[3]: a))", "(pc[2]: a) ((pc[3]: a) (pc[1]: b))") == Parts{"b"});
  CHECK(changed_parts("a & (b & c)", "b & (c & d)").back() == "d");
  CHECK(changed_parts("(q: a) (r: b)", "(q: a) [new] (r: b)") == Parts{"[new]"});
}

TEST_CASE("a loss marks what held it") {
  CHECK(changed_parts("st(q(a & b),c)", "st(q(a),c)") == Parts{"a"});
  CHECK(changed_parts("a b", "b") == Parts{"b"});
}

TEST_CASE("brackets that do not balance, as in a string, and deep terms are compared") {
  CHECK(changed_parts("f(\"(\") a", "f(\"(\") b").size() == 1);
  CHECK(changed_parts(") a", ") b") == Parts{"b"});
  const auto nested = [](char leaf) { return std::string(100'000, '(') + leaf + std::string(100'000, ')'); };
  CHECK(changed_parts(nested('a'), nested('b')).size() == 1);
}

}  // namespace
}  // namespace doppio::testing
