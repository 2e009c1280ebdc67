// What CITP tells a listener about true goals, and about false ones that CafeOBJ's tactics discharge.
#include <fmt/format.h>

#include <random>

#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

struct Result : SessionListener {
  void on_diagnostic(const Diagnostic& diagnostic) override {
    if (diagnostic.severity == Severity::Error) errors += diagnostic.message + "\n";
  }
  void on_reduction(const Subject& /*subject*/, const Reduction& /*reduction*/, bool /*with_transitions*/) override {}
  void on_outcome(const Outcome& latest) override { outcome = latest; }

  [[nodiscard]] bool is_discharged() const { return mentions(text, "** All goals are successfully discharged"); }
  [[nodiscard]] bool is_proved() const { return outcome.verdict == Verdict::Proved; }
  [[nodiscard]] bool is_unqualified() const { return is_proved() && outcome.trusted.empty(); }

  Outcome outcome;
  std::string errors;
  std::string text;
  bool failed = false;
};

Result attempt(const std::string& source) {
  Result result;
  Harness harness;
  harness.session.listener = &result;
  result.text = harness.run(source);
  result.failed = harness.session.has_failed();
  return result;
}

Result run(const std::string& source) {
  Result result = attempt(source);
  INFO(result.text);
  REQUIRE(result.errors.empty());
  return result;
}

void check_shown(const std::string& source) {
  const Result result = run(source);
  INFO(result.text);
  CHECK(result.is_unqualified());
  CHECK(mentions(result.text, "** All goals are successfully discharged.\n"));
  CHECK_FALSE(result.failed);
}

void check_trusted(const std::string& source, std::string_view what) {
  const Result result = run(source);
  INFO(result.text);
  CHECK(result.outcome.verdict == Verdict::Conditional);
  CHECK_FALSE((result.outcome.trusted.empty() && result.outcome.provisos.empty()));
  CHECK(mentions(result.text.substr(result.text.rfind("** All goals")), what));
  CHECK(mentions(result.text, "discharged, provided that what is taken on trust holds."));
}

void check_refused(const std::string& source, std::string_view why) {
  const Result result = run(source);
  INFO(result.text);
  CHECK(result.outcome.verdict == Verdict::Unknown);
  CHECK(mentions(result.outcome.detail, why));
  CHECK(mentions(result.text, "discharged, but this is NOT a proof"));
}

// `s_` has the given attributes.
std::string numbers(std::string_view attributes = "{constr}") {
  return fmt::format(R"(mod! M {{ [N] op 0 : -> N {{constr}} op s_ : N -> N {} pred zero : N
                          var X : N eq zero(0) = true . eq zero(s X) = false . }}
                        mod* K {{ pr(M) ops m n : -> N pred q : N }} select K .
                     )",
                     attributes);
}

}  // namespace

TEST_CASE("a split is shown to cover, refuted, or trusted", "[citp]") {
  check_shown(numbers() +
              ":goal {eq zero(n) or not zero(n) = true .} :def c = :csp {eq n = 0 . eq n = s m .} :apply (c rd)");
  check_shown(numbers() + ":goal {eq n = n .} :def c = :csp {eq q(n) = true . eq q(n) = false .} :apply (c rd)");
  const std::string partial = numbers() + ":goal {eq zero(n) = true .} :def c = :csp {eq n = 0 .} :apply (c rd)";
  check_refused(partial, "no case for `eq n = (s _:N)`");
  CHECK(run(partial).failed);
  check_refused(numbers("") + ":goal {eq zero(n) = true .} :def c = :csp {eq n = 0 .} :apply (c rd)", "no case");
  check_refused(numbers("") + ":goal {eq zero(n) = true .} :def c = :ctf [n .] :apply (c rd)",
                "no case for `eq n = (s _:N)`");
}

TEST_CASE("a split that names only a subsort of a loose sort is trusted", "[citp]") {
  check_trusted(R"(mod* I { [Literal < Id] } mod! M { pr(I) [Box] op box : Id -> Box {constr} }
                   mod* K { pr(M) pred p : Box eq p(box(L:Literal)) = true . }
                   open K . op b : -> Box . op i : -> Literal .
                   :goal {eq p(b) = true .} :def c = :csp {eq b = box(i) .} :apply (c rd))",
                "needs no further case");
}

TEST_CASE("a constant that the goal speaks of does not stand for any value", "[citp]") {
  const Result result = run(numbers() + R"(:goal {eq zero(n) or (n = s m) = true .}
                                           :def c = :csp {eq n = 0 . eq n = s m .} :apply (c rd))");
  CHECK(result.is_discharged());
  CHECK_FALSE(result.is_unqualified());
}

TEST_CASE("an equation with variables is neither true nor false of all values", "[citp]") {
  const Result result = run(numbers() + R"(:goal {eq q(m) = q(n) .} :def c = :ctf {eq q(X:N) = true .} :apply (c rd))");
  CHECK(result.is_discharged());
  CHECK_FALSE(result.is_unqualified());
}

TEST_CASE("an induction has to reach every value", "[citp]") {
  const std::string by_constructors = " :ind on (X:N) :apply (si tc rd)";
  check_refused(numbers("") + ":goal {eq zero(X:N) = true .}" + by_constructors, "no case for `s _:N`");
  check_refused(R"(mod* M { [N] op 0 : -> N {constr} op s_ : N -> N pred zero : N eq zero(0) = true . } select M .
                   :goal {eq zero(X:N) = true .})" +
                    by_constructors,
                "is false");
  check_trusted(R"(mod* M { [N] op 0 : -> N {constr} op s_ : N -> N {constr} pred p : N
                            eq p(0) = true . eq p(s X:N) = p(X) . } select M . :goal {eq p(X:N) = true .})" +
                    by_constructors,
                "N has no other values than its constructors make");
  check_refused(R"(mod! M { pr(NAT) [Nat < N] op none : -> N {constr} pred empty : N eq empty(none) = true . }
                   select M . :goal {eq empty(X:N) = true .})" +
                    by_constructors,
                "no case for `_:Nat`");
  check_refused(R"(mod! M { [N] op s_ : N -> N {constr} ops a b : -> Bool } select M .
                   :goal {eq X:N = X . eq a = b .})" +
                    by_constructors,
                "is false");
}

TEST_CASE("a constructor with no recursive argument gets no hypothesis", "[citp]") {
  const Result result = run(R"(mod* M { [E L] op one : E -> L {constr} pred p : L } select M .
                               :goal {ceq true = false if X:L = X .} :ind on (X:L) :apply (si tc rd))");
  CHECK_FALSE(result.is_discharged());
}

TEST_CASE("a scheme of induction has to cover and to descend", "[citp]") {
  const std::string goal = numbers() + ":goal {eq zero(X:N) = true .} ";
  check_refused(goal + ":def i = :ind {on (X) base (0 .) hypo (s X .) step (s X .)} :apply (i rd)", "not smaller");
  check_refused(numbers() + R"(mod* E { pr(K) eq q(0) = true . eq q(s s X:N) = q(X) . } select E .
                     :goal {eq q(X:N) = true .} :def i = :ind {on (X) base (0 .) step (s s X .)} :apply (i rd))",
                "no case for `s 0`");
}

TEST_CASE("an equation of :init is shown or refuted", "[citp]") {
  const std::string lemma =
      "mod* L { pr(K) eq [all :nonexec]: q(s X:N) = true . } select L . :goal {eq q(s n) = true .} ";
  check_shown(numbers() + lemma + ":init [all] by {X:N <- n ;} :apply (rd)");
  check_shown(numbers() + lemma + ":init (eq q(s Y:N) = true .) by {Y:N <- n ;} :apply (rd)");
  check_refused(numbers() + ":goal {eq q(n) = true .} :init (eq q(Y:N) = true .) by {Y:N <- n ;} :apply (rd)",
                "is false");
  check_refused(numbers() + ":goal {eq zero(n) = false .} :init (eq n = s m .) :apply (rd)", "is false if n = 0");
  check_refused(numbers() + ":goal {eq zero(n) = false .} :init (eq zero(Y:N) = false .) by {Y:N <- n ;} :apply (rd)",
                "is false");
}

TEST_CASE("no proof rests on what was taken for false", "[citp]") {
  const std::string goal = numbers() + ":goal {eq (X:N =/= 0) = true .} ";
  check_refused(goal + ":apply (tc rd)", "were taken to differ");
  check_refused(goal + ":apply (tc nf rd)", "were taken to differ");
  check_refused(numbers() + ":goal {ceq q(X:N) = true if X == 0 .} :apply (tc ip rd)", "were taken to differ");
  check_refused(R"(mod* M { [S] ops a bad : -> S op p : -> Bool ctrans a => bad if p . } select M .
                   :goal {eq (a =(*,*)=>* bad) = false .} :apply (rd))",
                "undecided condition");
  check_shown(numbers() + ":goal {eq (m = n) or (m =/= n) = true .} :def c = :ctf [m = n .] :apply (c rd)");
}

TEST_CASE("a catch-all equation does not decide an unknown value", "[citp]") {
  const std::string last = GENERATE("eq one(X:N) = false .", "eq one(X:N) = false {owise} .");
  const std::string module = numbers() + "mod* C { pr(K) pred one : N eq one(s 0) = true . " + last + " } select C . ";
  check_refused(module + ":goal {eq one(X:N) = false .} :apply (tc rd)", "an equation before it may apply");
  check_shown(module + ":goal {eq one(s s X:N) = false .} :apply (tc rd)");
}

TEST_CASE("a catch-all is found however it overlaps an earlier equation", "[citp]") {
  const std::string context = GENERATE(
      "mod* C { pr(D) eq g(X:N) = true . eq f(0) = false . ceq f(X:N) = true if g(X) . } select C .",
      "mod* C { pr(D) ceq f(X:N) = false if zero(X) . eq f(X:N) = true . } select C .",
      "mod* B { pr(D) eq f(X:N) = true . } mod* C { pr(B) eq f(0) = false . } select C .",
      "mod* B { pr(D) eq f(X:N) = true . } open B . eq f(0) = false .", "open D . eq f(0) = false . eq f(X:N) = true .",
      "mod* C { pr(D) eq f(s X:N) = g(X) . eq f(X:N) = true . eq g(0) = false . eq g(X:N) = true . } select C .");
  const std::string proof = GENERATE(":apply (tc rd)", ":apply (rd)", ":init (eq f(X:N) = true .) :apply (tc rd)");
  CAPTURE(context, proof);
  const Result result =
      run(numbers() + "mod* D { pr(M) preds f g : N } " + context + " :goal {eq f(X:N) = true .} " + proof);
  CHECK(result.is_discharged());
  CHECK_FALSE(result.is_proved());
}

TEST_CASE("a catch-all is found modulo attributes and subsorts", "[citp]") {
  const std::string bags = R"(mod! B { [E < B] ops a b : -> E {constr} op none : -> B {constr}
                                       op __ : B B -> B {constr assoc comm id: none} op _&_ : E E -> B {constr comm}
                                       pred f : B vars S T : B var X : E )";
  const auto refused = [&](const std::string& equations, const std::string& term) {
    check_refused(bags + equations + " } select B . :goal {eq " + term + " = true .} :apply (tc rd)",
                  "an equation before it may apply");
  };
  refused("eq f(a S) = false . eq f(b T) = true .", "f(b S:B)");
  refused("eq f(a & X) = false . eq f(b & X) = true .", "f(b & X:E)");
  refused("eq f(a S) = false . eq f(X) = true .", "f(X:E)");
  check_refused(R"(mod! M { [Z < P Q < T] op z : -> Z {constr} op q : -> Q {constr} pred f : T
                            eq f(X:P) = false . eq f(Y:Q) = true . }
                   select M . :goal {eq f(Y:Q) = true .} :apply (tc rd))",
                "an equation before it may apply");
}

TEST_CASE("a catch-all is not assumed by its label", "[citp]") {
  const std::string module =
      numbers() + "mod* C { pr(K) pred f : N eq [first]: f(0) = false . eq [rest]: f(X:N) = true . } select C . ";
  CHECK_FALSE(run(module + ":goal {eq f(n) = true .} :imp [rest] by {X:N <- n ;} :apply (rd)").is_proved());
  CHECK_FALSE(run(module + ":goal {eq f(n) = true .} :init [rest] by {X:N <- n ;} :apply (rd)").is_proved());
  CHECK_FALSE(run(module + ":goal {eq q(n) = true .} :cp [first] >< [rest] :equation :apply (rd)").is_proved());
  check_shown(module + ":goal {eq f(s n) = true .} :init [rest] by {X:N <- s n ;} :apply (rd)");
}

TEST_CASE("equations that agree or exclude each other are no catch-alls", "[citp]") {
  const std::string sums = numbers() + R"(mod* A { pr(K) op _+_ : N N -> N op f : N -> N vars X Y : N
                                            eq 0 + Y = Y . eq s X + Y = s (X + Y) .
                                            ceq f(X) = 0 if q(X) . ceq f(X) = X if not q(X) . }
                                          mod* L { pr(A) eq X:N + 0 = X . } select L . )";
  check_shown(sums + ":goal {eq s m + n = s (m + n) .} :apply (rd)");
  check_shown(sums + ":goal {ceq f(n) = n if q(n) = false .} :apply (ip rd)");
}

TEST_CASE("the solver judges the conditions of CA", "[citp]") {
  const auto proof = [](int least) {
    return fmt::format(R"(mod* M {{ pr(NAT) op f : Nat -> Nat var N : Nat
                            ceq [CA-1]: f(N) = 1 if N <= 4 . ceq [CA-2]: f(N) = 1 if {} <= N . }}
                          select M . :goal {{eq f(N) = 1 .}} :apply (tc ca rd))",
                       least);
  };
  check_shown(proof(5));
  check_refused(proof(6), "no case of the split applies");
}

TEST_CASE("SOLVE uses the assumptions of its goal, and refuses what is false", "[citp]") {
  check_shown(numbers() + ":goal {ceq X:N = 0 if zero(X) .} :apply (solve)");
  const Result half = run(numbers() + ":goal {eq q(n) = true .} :def c = :ctf [q(n) .] :apply (c solve)");
  CHECK(mentions(half.text, "[solve] discharged goal \"1\""));
  CHECK(mentions(half.outcome.detail, "goal 2 is open"));
  for (const std::string claim : {"eq zero(X:N) = true .", "eq (X:N =/= 0) = true .", "eq s X:N = X ."}) {
    CHECK_FALSE(run(numbers() + ":goal {" + claim + "} :apply (solve)").is_discharged());
    CHECK_FALSE(run(numbers() + ":goal {" + claim + "} :ind on (X:N) :apply (si tc solve)").is_discharged());
  }
}

TEST_CASE("a step that is rolled back leaves no caveat", "[citp]") {
  check_shown(numbers() + ":goal {eq n = n .} :csp {eq n = 0 .} :roll back :apply (rd)");
}

TEST_CASE("a theorem hands on the caveats of its proof", "[citp]") {
  const std::string wrong = numbers("") + ":goal {eq [all]: zero(X:N) = true .} :ind on (X:N) :apply (si rd) ";
  CHECK_FALSE(run(wrong + ":goal {eq zero(n) = true .} :use (all) :apply (rd)").is_proved());
  CHECK_FALSE(run(wrong + ":embed (all) as E select E . :goal {eq zero(n) = true .} :apply (rd)").is_proved());
  CHECK(mentions(attempt(numbers() + R"(open K . eq q(n) = true . :goal {eq [l]: q(n) = true .} :apply (rd) close
                                        select K . :goal {eq q(n) = true .} :use (l))")
                     .errors,
                 "does not import"));
}

TEST_CASE("a theorem is not proof where an importer may have spoilt it", "[citp]") {
  const std::string proved = R"(mod! M { [S] ops a b : -> S {constr} pred p : S eq p(a) = true . eq p(b) = true . }
                                select M . :goal {eq [l]: p(X:S) = true .} :ind on (X:S) :apply (si rd) )";
  const auto use = [&](const std::string& importer) {
    return proved + importer + " select N . :goal {eq p(X:S) = true .} :use (l) :apply (rd)";
  };
  const std::string spoiling = GENERATE("mod! N { ex(M) op c : -> S {constr} }", "mod! N { ex(M) op c : -> S }",
                                        "mod N { inc(M) op c : -> S }", "mod! N { pr(M) op c : -> S }",
                                        "mod! N { ex(M) [T < S] op c : -> T }", "mod! N { pr(M) eq p(b) = false . }");
  CAPTURE(spoiling);
  CHECK_FALSE(run(use(spoiling)).is_proved());
  check_shown(use("mod* N { pr(M) op c : -> S }"));
  check_shown(use("mod! N { ex(M) op f : S -> S eq f(a) = a . }"));
  check_shown(use("mod! N { ex(M) op f : S -> S eq f(a) = b . eq f(b) = a . }"));
  check_shown(use("mod! N { pr(M) [U] ops u v : -> U eq (u = v) = false . }"));
}

TEST_CASE("a theorem of an open block does not hold of a value that comes later", "[citp]") {
  CHECK_FALSE(run(numbers() + R"(open M . :goal {ceq [l]: X:N = 0 if zero(X) .} :apply (solve)
                                 op w : -> N {constr} . eq zero(w) = true .
                                 :goal {eq w = 0 .} :use (l) :init [l] by {X:N <- w ;} :apply (rd) close)")
                  .is_proved());
}

TEST_CASE("an axiom that does not rewrite has to follow from the definitions", "[citp]") {
  const auto proof = [](const std::string& lemma) {
    return numbers() + "mod! L { pr(M) eq [l :nonexec]: " + lemma + " = true . } select L . :goal {eq " + lemma +
           " = true .} :init [l] :apply (rd)";
  };
  check_shown(proof("(zero(X:N) implies X = 0)"));
  check_refused(proof("zero(X:N)"), "follows from the definitions");
}

TEST_CASE("a proof about transitions is never plain", "[citp]") {
  check_trusted("mod! M { [S] ops a b : -> S {constr} trans a => b . } select M . :goal {trans a => b .} :apply (rd)",
                "no rules for transitions");
}

TEST_CASE("what is embedded reaches the importers that were used before", "[citp]") {
  const std::string before = R"(mod! M { [S] ops a b : -> S {constr} pred p : S eq p(a) = true . eq p(b) = true . }
                                mod* N { pr(M) op c : -> S } mod* O { pr(N) } mod* R { pr(M * {op a -> z}) op c : -> S }
                                red in N : p(c) . red in O : p(c) . red in R : p(c) .
                                select N . :goal {eq [k]: c = c .} :apply (rd) :embed (k) as E red in E : p(c) .
                                select M . :goal {eq [l]: p(X:S) = true .} :ind on (X:S) :apply (si rd) )";
  const auto ends_true = [&](const std::string& rest) {
    const std::string text = run(before + rest).text;
    return mentions(text.substr(text.rfind("-- reduce")), "(true):Bool");
  };
  for (const std::string name : {"N", "O", "R", "E"}) {
    CAPTURE(name);
    CHECK_FALSE(ends_true("red in " + name + " : p(c) ."));
    CHECK(ends_true(":embed (l) into M red in " + name + " : p(c) ."));
  }
  CHECK(ends_true("open O . red p(c) . :embed (l) into M red p(c) . close"));
  check_shown(before + ":embed (l) into M select N . :goal {eq p(c) = true .} :use (k) :apply (rd)");
}

TEST_CASE("the caveats of what is embedded reach copies and proofs under way", "[citp]") {
  const std::string wrong =
      numbers("") + "select M . :goal {eq [all]: zero(X:N) = true .} :ind on (X:N) :apply (si rd) ";
  const std::string goal = ":goal {eq zero(X:N) = true .} ";
  check_refused(wrong + goal + ":embed (all) into M :apply (rd)", "in the proof of");
  check_refused(wrong + ":embed (all) into M select M * {op 0 -> z} . " + goal + ":apply (rd)", "in the proof of");
}

TEST_CASE("an equation declared after the goal is trusted", "[citp]") {
  check_trusted(numbers() + "open K . :goal {eq q(n) = true .} eq q(n) = true . :apply (rd) close", "after the goal");
}

TEST_CASE("a goal that is open, or opened again, is not proved", "[citp]") {
  const Result open = run(numbers() + ":goal {eq q(n) = true .} :ctf [q(n) .] :apply (rd)");
  CHECK_FALSE(open.is_proved());
  CHECK(mentions(open.outcome.detail, "goal 2 is open"));
  CHECK(mentions(open.outcome.detail, "eq q(n) = false ."));
  CHECK_FALSE(run(numbers() + ":goal {eq X:N = X .} :apply (tc rd) :apply to root (tc)").is_proved());
}

TEST_CASE("a limit in the middle of a step loses no case", "[citp]") {
  const Result result =
      attempt(R"(mod* M { ops p q loop : -> Bool eq loop = not not loop . ceq p = true if q . ceq p = loop if not q . }
                                   select M . set rwt limit 100 .
                                   :spoiler on :goal {eq p = true .} :ctf [q .])");
  CHECK(mentions(result.errors, "limit"));
  CHECK_FALSE(result.is_proved());
  CHECK(mentions(result.outcome.detail, "goal 2 is open"));
}

TEST_CASE("a split of an enumeration is unqualified exactly if it names every value", "[citp]") {
  const unsigned seed = GENERATE(range(0U, seed_count(40)));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const std::vector<std::string> values{"a", "b", "c"};
  std::vector<bool> covered(values.size() * values.size());
  std::string cases;
  std::string equations;
  for (unsigned count = 1 + random() % 5; count > 0; --count) {
    const std::size_t left = random() % 5;
    const std::size_t right = random() % 5;
    cases += fmt::format("eq p = pair({}, {}) . ", left < 3 ? values[left] : "u", right < 3 ? values[right] : "v");
    equations += fmt::format("eq ok(pair({}, {})) = true . ", left < 3 ? values[left] : "U:E",
                             right < 3 ? values[right] : "V:E");
    for (std::size_t i = 0; i < covered.size(); ++i)
      covered[i] = covered[i] || ((left >= 3 || left == i / 3) && (right >= 3 || right == i % 3));
  }
  const Result result = run(R"(mod! M { [E P] ops a b c : -> E {constr} op pair : E E -> P {constr} }
                               mod* K { pr(M) pred ok : P )" +
                            equations + R"(}
                               open K . op p : -> P . ops u v : -> E . :goal {eq ok(p) = true .}
                               :def cases = :csp {)" +
                            cases + "} :apply (cases rd)");
  INFO(result.text);
  CHECK(result.outcome.verdict == (contains(covered, false) ? Verdict::Unknown : Verdict::Proved));
}

TEST_CASE("CT finds a contradiction among comparisons exactly if no numbers satisfy them", "[citp]") {
  const unsigned seed = GENERATE(range(0U, seed_count(60)));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const std::vector<std::string> names{"x", "y", "z"};
  const std::vector<std::string> relations{"<", "<=", ">", ">="};
  std::vector<bool> possible(27, true);
  std::string script = "open INT . ops x y z : -> Int . op p : -> Bool . :goal {eq p = true .} ";
  for (int count = 0; count < 4; ++count) {
    const std::size_t left = random() % 3;
    const std::size_t right = (left + 1 + random() % 2) % 3;
    const std::size_t relation = random() % 4;
    const bool affirmed = random() % 2 == 0;
    script += fmt::format(":csp {{eq {} {} {} = {} .}} ", names[left], relations[relation], names[right], affirmed);
    for (std::size_t i = 0; i < possible.size(); ++i) {
      const std::array value{i % 3, i / 3 % 3, i / 9};
      const std::array holds{value[left]<value[right], value[left] <= value[right], value[left]> value[right],
                             value[left] >= value[right]};
      possible[i] = possible[i] && holds[relation] == affirmed;
    }
  }
  CHECK(run(script + ":apply (ct)").is_discharged() == !contains(possible, true));
}

}  // namespace doppio::testing
