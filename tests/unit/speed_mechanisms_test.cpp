// What makes work small is checked by counting rewrites, not by timing.
#include <fmt/format.h>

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

TEST_CASE("a call that occurs twice is evaluated once, with no table") {
  const std::string rules =
      GENERATE("eq f(K) = (f(p K) + f(p K)) quo 2 .", "eq f(K) = mean(f(p K), id(f(p K))) .",
               "eq f(K) = if f(p K) > 9 then 0 else f(p K) fi .", "ceq f(K) = f(p K) if f(p K) > 0 .",
               "ceq f(K) = 0 if f(p K) > 9 .  ceq f(J:NzNat) = mean(7, f(p J)) if f(p J) <= 9 .",
               "ceq f(K) = f(X) if X := p K /\\ f(X) > 0 .",
               "eq f(K) = g(up(K)) .  eq g(nil) = 7 .  ceq g(X ; A) = 0 if g(A) > 9 .  eq g(Y ; B:L) = g(B) .");
  const std::string command = GENERATE("red", "exec");
  const bool optimistic = GENERATE(false, true);
  CAPTURE(rules, command, optimistic);
  // Under `exec`, only an optimistic program knows that a lazy argument takes no transition.
  if (command == "exec" && !optimistic && mentions(rules, "mean")) return;
  Harness harness({.optimistic = optimistic, .automatic_memo = false, .eager_tiers = true});
  REQUIRE(harness
              .results(R"(mod! M { pr(NAT) [Nat < L] op nil : -> L  op _;_ : L L -> L {assoc id: nil}
    ops f id : Nat -> Nat  op mean : Nat Nat -> Nat  op up : Nat -> L  op g : L -> Nat
    vars X Y : Nat  var K : NzNat  var A : L
    eq id(X) = X .  eq mean(X, Y) = (X + Y) quo 2 .  eq up(0) = nil .  eq up(K) = K ; up(p K) .  eq f(0) = 7 . )" +
                       rules + " }")
              .empty());
  const ModulePtr module = harness.module("M");
  const Reduction reduction =
      harness.session.engine().reduce(*module, harness.parse(*module, "f(20)"), {.transitions = command == "exec"});
  CHECK(reduction.result.value() == "7");
  CHECK(reduction.rewrites < 400);
}

TEST_CASE("a condition that needs itself meets the limit on rewrites") {
  CHECK(mentions(Harness().run("mod! M { [S] op a : -> S  pred p : S  ceq p(X:S) = true if p(X) . }\n"
                               "set rwt limit 10\nred in M : p(a) ."),
                 "stopped at the limit of 10 rewrites"));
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
