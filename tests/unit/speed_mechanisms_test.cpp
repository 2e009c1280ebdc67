// What makes work small is checked by counting rewrites, not by timing.
#include <fmt/core.h>

#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {

TEST_CASE("nested observers over fifty actions take few rewrites, because memoising switches itself on") {
  const bool native = GENERATE(true, false);
  Harness harness({.native = native});
  harness.run(R"(mod* LOCK { [Sys Pid Label] ops rs cs : -> Label {constr}  ops i j : -> Pid {constr}
    op init : -> Sys {constr}  ops enter leave : Sys Pid -> Sys {constr}  op pc : Sys Pid -> Label  pred locked : Sys
    var S : Sys  vars I J : Pid
    eq pc(init, I) = rs .  eq locked(init) = false .
    ceq pc(enter(S, I), J) = (if I == J then cs else pc(S, J) fi) if pc(S, I) == rs and not locked(S) .
    ceq locked(enter(S, I)) = true if pc(S, I) == rs and not locked(S) .
    ceq enter(S, I) = S if not (pc(S, I) == rs and not locked(S)) .
    ceq pc(leave(S, I), J) = (if I == J then rs else pc(S, J) fi) if pc(S, I) == cs .
    ceq locked(leave(S, I)) = false if pc(S, I) == cs .
    ceq leave(S, I) = S if not pc(S, I) == cs . })");
  std::string trace = "init";
  for (int step = 0; step < 51; ++step)
    trace = fmt::format("{}({}, {})", step % 2 == 0 ? "enter" : "leave", trace, step % 4 < 2 ? 'i' : 'j');
  const ModulePtr module = harness.module("LOCK");
  const Reduction reduction = harness.session.engine().reduce(*module, harness.parse(*module, "pc(" + trace + ", j)"));
  CHECK(reduction.result == harness.parse(*module, "cs"));
  CHECK(reduction.rewrites < 100'000);
}

TEST_CASE("a suspension is evaluated once") {
  Harness harness({.optimistic = false, .automatic_memo = false});
  harness.run("mod! M { pr(NAT) ops id twice : Nat -> Nat  eq id(X:Nat) = X .  eq twice(X:Nat) = id(X) + id(X) . }");
  std::string term = "1";
  for (int i = 0; i < 40; ++i) term = "twice(" + term + ")";
  const ModulePtr module = harness.module("M");
  const Reduction reduction = harness.session.engine().reduce(*module, harness.parse(*module, term));
  CHECK(reduction.result.value() == std::to_string(std::uint64_t{1} << 40));
  CHECK(reduction.rewrites < 200);
}

}  // namespace doppio::testing
