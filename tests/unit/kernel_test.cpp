// The kernel, given wrong proofs. Each case breaks one requirement, so it fails if that check is taken out.
#include <random>

#include "solve/case_search.h"
#include "solve/counter_model.h"
#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

using kernel::Judgement;
using kernel::Rule;
using kernel::StepId;
using logic::Id;
using logic::Ids;
using logic::Shape;

constexpr const char* kModules = R"(
mod* ELT { [Elt] ops one other : -> Elt {constr} }
mod! M { pr(ELT + INT) [N Bit] [Elt < Bag]
  op z : -> N {constr}  op n : N -> N {constr}  ops on off : -> Bit {constr}
  op none : -> Bag {constr}  op __ : Bag Bag -> Bag {constr assoc comm id: none}
  op plus : N N -> N  op flip : Bit -> Bit  pred zero : N  pred le : N N  op count : N -> Nat
  op first : Bag -> Bag  op down : Int -> Int  op loop : N -> N  op less : Nat -> Nat
  vars X Y : N  var B : Bag  var E : Elt  var I : Int
  eq plus(z, Y) = Y .  eq plus(n(X), Y) = n(plus(X, Y)) .
  eq flip(on) = off .  eq flip(off) = on .
  eq zero(z) = true .  eq zero(X) = false .
  eq le(z, Y) = true .  eq le(n(X), z) = false .  eq le(n(X), n(Y)) = le(X, Y) .
  eq count(z) = 0 .  eq count(n(X)) = 1 + count(X) .
  eq first(none) = none .  eq first(E B) = E .
  eq down(I) = if I > 0 then down(I - 1) else 0 fi .
  eq loop(X) = n(loop(X)) .
  eq less(K:Nat) = K - 1 .
  eq [:nonexec] : plus(X, Y) = X . }
mod* LIMIT { pr(NAT) op limit : -> Nat  op twice : Nat -> Nat  eq twice(K:Nat) = K + K .  eq limit > 2 = true . }
mod* CAPPED { pr(LIMIT) eq [:nonexec] : limit > 1 = true . }
mod! COUNTER { pr(NAT) [State] op st : Nat -> State {constr}  trans [up] : st(K:Nat) => st(K + 1) .
  preds any small : State  eq any(S:State) = true .  eq small(st(K:Nat)) = K < 2 . }
mod! FASTER { pr(COUNTER) trans [jump] : st(K:Nat) => st(K + 2) . }
mod! ENDS { [Sub < List] op a : -> Sub {constr}  op b : -> List {constr}
  op __ : List List -> List {constr assoc}  op __ : Sub List -> Sub {constr assoc} }
mod! NESTED { [Low < High] op a : -> Low {constr}  op b : -> High {constr}  pred p : Low  pred q : High
  eq p(X:Low) = X == a .  eq q(X:High) = not X == b .  trans a => a . }
mod* PICK { pr(M) op pick : N Elt Elt -> N  eq pick(X:N, E:Elt, E) = X . }
mod! FILTERS { pr(PICK) ops half stall grow : N -> N  var X : N
  eq half(z) = z .  eq half(n(z)) = z .  eq half(n(n(X))) = n(half(X)) .
  eq stall(z) = z .  eq stall(n(X)) = stall(stall(n(X))) .
  eq grow(z) = z .  eq grow(n(X)) = n(n(grow(X))) .
  op drop : N -> N  eq drop(n(X)) = X . }
mod! MORE { pr(M) op maybe : -> Bit {constr} }
)";

struct Fixture {
  explicit Fixture(std::string_view name = "M") : module((harness.run(kModules), harness.module(name))) {}

  Expr parse(const std::string& text) { return harness.parse(*module, text); }
  Id ground(const std::string& text) { return terms.intern(parse(text), Shape::Unknown); }
  Id general(const std::string& text) { return terms.intern(parse(text), Shape::Variable); }
  SymbolId symbol(std::string_view name) { return terms.signature().named(Name(name))[0]; }
  const logic::Equation& definition(std::string_view name, std::size_t index) {
    return *prover.definitions(symbol(name))[index];
  }
  StepId add(Rule rule, const std::vector<StepId>& premises, const std::vector<Id>& of, std::size_t index = 0) {
    return log.add(rule, premises, of, index);
  }
  StepId assume(const std::string& text) { return log.assume(ground(text)); }
  Judgement prove(const logic::Sequent& sequent) { return prover.prove(sequent, {}).value(); }
  Judgement prove(const std::string& goal, const Ids& hypotheses = {}) { return prove({hypotheses, ground(goal)}); }
  TheoremPtr lemma(const std::string& goal) {
    return kernel.conclude(kernel.state({parse(goal)}, prove(goal), kernel::Hypotheses::NeedModel));
  }

  // What the kernel misses; nothing if it accepts.
  template <class Work>
  static std::string refusal(Work work) {
    try {
      static_cast<void>(work());
    } catch (const kernel::Refusal& refused) {
      return refused.requirement;
    }
    return {};
  }
  std::string refusal_of(StepId last) {
    return refusal([&] { return kernel.check(log.certificate, last, Id::False); });
  }

  Harness harness;
  ModulePtr module;
  solve::Bench bench{module, harness.session.engine()};
  solve::Prover prover{bench};
  logic::TermPool& terms = bench.reading.terms();
  kernel::Kernel& kernel = bench.kernel;
  const logic::Conditions& conditions = bench.reading.conditions();
  solve::ProofLog log{true};
};

}  // namespace

TEST_CASE("a step that does not follow is refused") {
  Fixture f;
  const StepId absurd = f.log.assume(Id::False);
  const StepId p = f.assume("zero(X:N)");
  const auto sort = [&](const char* term) { return index_of(f.terms[f.ground(term)].sort); };
  CHECK(f.refusal_of(absurd).empty());
  CHECK(f.refusal_of(p) == "the premise is a contradiction");
  kernel::Certificate circular;
  const std::array itself{static_cast<StepId>(circular.size()), StepId::Reflexivity};
  const StepId last = circular.add({Rule::Chain, 0, itself, {}});
  CHECK(f.refusal([&] { return f.kernel.check(circular, last, Id::False); }) == "a premise comes before its step");
  CHECK(f.refusal_of(f.assume("z")) == "an assumption is a formula");
  CHECK(f.refusal_of(f.add(Rule::Instance, {p}, {f.ground("X:N"), f.ground("z")})) ==
        "only a variable is instantiated");
  CHECK(f.refusal_of(f.add(Rule::Instance, {f.log.assume(f.general("K:Nat >= 0"))},
                           {f.general("K:Nat"), f.ground("-1")})) == "a variable gets a term of its sort");
  // The catch-all of `zero`, at the one call that it does not take.
  CHECK(f.refusal_of(f.add(Rule::Equation, {StepId::Reflexivity}, {f.ground("z")}, f.definition("zero", 1).index)) ==
        "the premise is the guard");
  CHECK(f.refusal_of(f.add(Rule::Equation, {StepId::Reflexivity}, {f.ground("-1")}, f.definition("less", 0).index)) ==
        "the premise is the guard");
  CHECK(f.refusal_of(f.add(Rule::Equation, {StepId::Reflexivity}, {f.ground("on")}, f.definition("plus", 0).index)) ==
        "a variable gets a term of its kind");
  CHECK(f.refusal_of(f.add(Rule::Congruence, {p}, {f.ground("not zero(Y:N)")})) == "the premise is about its argument");
  CHECK(f.refusal_of(f.add(Rule::Congruence, {p, p}, {f.ground("plus(z, z)"), f.ground("z"), f.ground("z")})) ==
        "only a collection is regrouped");
  CHECK(f.refusal_of(f.add(Rule::Chain, {p, absurd}, {})) == "the two premises meet");
  CHECK(f.refusal_of(f.add(Rule::Restate, {p}, {Id::False, Id::True})) == "it is the same formula");
  CHECK(f.refusal_of(f.add(Rule::Part, {f.assume("false or zero(X:N)")}, {})) == "the premise is a conjunction");
  CHECK(f.refusal_of(f.add(Rule::Builtin, {}, {f.ground("1 quo 0")})) == "the built-in operator has a value there");
  CHECK(f.refusal_of(f.add(Rule::Freeness, {StepId::Reflexivity}, {f.ground("one = other")})) ==
        "the constructors are free");
  CHECK(f.refusal_of(f.add(Rule::Resolve, {absurd, absurd}, {f.general("zero(X:N)")})) ==
        "the pivot is a formula without variables");
  CHECK(f.refusal_of(f.add(Rule::Resolve, {absurd, p}, {f.ground("zero(X:N)")})) == "the premise is a contradiction");
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd, absurd}, {f.ground("E:Elt")}, sort("E:Elt"))) ==
        "the values of the sort are listed");
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd, absurd}, {f.ground("X:N")}, sort("on"))) ==
        "the term is of that sort, and has no variables");
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd}, {f.ground("X:N")}, sort("z"))) == "there is a premise for each case");
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd, absurd}, {f.ground("X:N"), f.ground("Y:N")}, sort("z"))).empty());
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd, absurd}, {f.ground("X:N"), f.ground("X:N")}, sort("z"))) ==
        "the parts of a case are new");
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd, absurd}, {f.ground("X:N"), f.ground("z")}, sort("z"))) ==
        "the parts are different unknowns of their sorts");
  CHECK(f.refusal_of(f.add(Rule::SplitAtEnd, {absurd, absurd}, {f.ground("E:Elt")}, sort("E:Elt"))) ==
        "the values of the sort are listed");
  const StepId about_part = f.add(Rule::Cut, {f.assume("zero(Y:N)"), absurd}, {});
  CHECK(f.refusal_of(f.add(Rule::Split, {absurd, about_part}, {f.ground("X:N"), f.ground("Y:N")}, sort("z"))) ==
        "the parts of a case are new");
  CHECK(f.refusal_of(f.add(Rule::Arithmetic, {f.assume("I:Int < 0")}, {})) == "Z3 finds a contradiction");
  CHECK(f.refusal_of(f.add(Rule::Arithmetic, {f.assume("K:Nat < 0")}, {})).empty());
}

TEST_CASE("a judgement keeps what its refutation assumes") {
  Fixture f;
  const Id atom = f.ground("zero(X:N)");
  const StepId absurd = f.log.assume(Id::False);
  const auto hypotheses = [&](StepId last) {
    return f.kernel.check(f.log.certificate, last, Id::False).sequent().hypotheses;
  };
  const StepId with_atom = f.add(Rule::Cut, {f.log.assume(atom), absurd}, {});
  CHECK(hypotheses(with_atom) == Ids{Id::False, atom});
  CHECK(hypotheses(f.add(Rule::Resolve, {with_atom, absurd}, {atom})) == Ids{Id::False});
  CHECK(hypotheses(f.add(Rule::Resolve, {absurd, with_atom}, {atom})) == Ids{Id::False, atom});
  const Judgement assuming = f.prove("X:N = z", {atom});
  CHECK(f.refusal([&] { return f.kernel.state({f.parse("X:N = z")}, assuming, {}); }) ==
        "the proof assumes only what the obligation gives");
  CHECK(f.refusal([&] {
    return f.kernel.state({f.parse("Y:N = z"), {f.parse("zero(X:N)")}}, assuming, {});
  }) == "the proof is of the obligation");
  CHECK(f.refusal([&] { return f.kernel.state({f.parse("X:N = z"), {f.parse("zero(X:N)")}}, assuming, {}); }).empty());
}

TEST_CASE("induction needs every case, smaller hypotheses and new unknowns") {
  Fixture f;
  const Id formula = f.general("zero(X:N)");
  const Id whole = f.ground("W:N");
  const Judgement base = f.prove("zero(z)");
  const Judgement step = f.kernel.trivial(f.ground("zero(n(Y:N))"));
  const auto induct = [&](const Id& claim, std::vector<kernel::Induction::Case> cases) {
    return f.refusal([&] {
      return f.kernel.induct({claim, f.general("X:N"), {whole}, {{whole, {f.ground("Y:N")}}}, cases});
    });
  };
  CHECK(induct(formula, {{{}, base}}) == "there is a proof for each case");
  CHECK(induct(formula, {{{}, base}, {{}, base}}) == "the proof is of its case");
  CHECK(induct(formula, {{{}, base}, {{f.ground("n(Y:N)")}, step}}) == "a hypothesis is about a smaller value");
  CHECK(induct(formula, {{{}, base}, {{f.ground("Y:N")}, step}}) == "the unknowns of the cases are new");
  const Id is_one = f.general("E:Elt = one");
  const Id element = f.ground("W:Elt");
  CHECK(f.refusal([&] {
    return f.kernel.induct({is_one, f.general("E:Elt"), {element}, {{element, {}}}, {}});
  }) == "the values of the sort are listed");
}

TEST_CASE("formulas that are proved together may not go round in a circle") {
  Fixture f;
  const Id variable = f.general("X:N");
  const Id unknown = f.ground("U:N");
  const Id first = f.general("zero(X:N)");
  const Id second = f.general("not not zero(plus(z, X:N))");
  const auto member = [&](Id formula, std::size_t used, Id hypothesis) {
    const logic::Replacements same{{variable, unknown}};
    const Judgement proof = f.prove({{f.terms.replace(hypothesis, same)}, f.terms.replace(formula, same)});
    return kernel::Member{formula, {unknown}, {}, {{{{used, same}}, proof}}, {Ids{variable}}};
  };
  const std::vector members{member(first, 1, second), member(second, 0, first)};
  CHECK(f.refusal([&] { return f.kernel.induct_jointly(members); }) == "a hypothesis is about a smaller value");
}

TEST_CASE("a hypothesis may be about a call only if that is no larger than its argument, and ends") {
  Fixture f("FILTERS");
  const Id variable = f.general("X:N");
  const Id formula = f.general("X:N == X");
  const auto induct = [&](const std::string& smaller) {
    const auto at = [&](const char* value) {
      return f.prove({{}, f.terms.replace(formula, {{variable, f.ground(value)}})});
    };
    const Id whole = f.ground("W:N");
    const kernel::Member member{formula,
                                {whole},
                                {{whole, {f.ground("Y:N")}}},
                                {{{}, at("z")}, {{{0, {{variable, f.ground(smaller)}}}}, at("n(Y:N)")}},
                                {Ids{variable}}};
    return f.kernel.induct_jointly({&member, 1})[0];
  };
  CHECK(f.refusal([&] { return induct("half(Y:N)"); }).empty());
  for (const char* call : {"half(n(Y:N))", "grow(Y:N)", "drop(Y:N)", "pick(Y:N, one, other)"}) {
    CAPTURE(call);
    CHECK(f.refusal([&] { return induct(call); }) == "a hypothesis is about a smaller value");
  }
  const auto provisos = [&](const std::string& smaller) {
    const Id instance = f.terms.replace(formula, {{variable, f.ground("U:N")}});
    const StepId denied = f.log.restate(Id::False, instance, f.log.assume(f.terms.negate(instance)));
    const StepId last = f.log.chain(denied, f.log.instance(f.log.assume(formula), {{variable, f.ground("U:N")}}));
    const Judgement proof = f.kernel.cut(induct(smaller), f.kernel.check(f.log.certificate, last, instance));
    return f.kernel.conclude(f.kernel.state({f.parse("U:N == U")}, proof, kernel::Hypotheses::ArePremises))->provisos();
  };
  CHECK(provisos("stall(Y:N)").size() == provisos("half(Y:N)").size() + 1);
}

TEST_CASE("only a natural number is a measure, and its hypothesis is conditional") {
  Fixture f;
  const auto judge = [&](const std::string& sort) {
    const Id variable = f.general("K:" + sort);
    const Id unknown = f.ground("U:" + sort);
    kernel::Member member{f.general("K:" + sort + " > 5"), {unknown}};
    member.cases = {{{{0, {{variable, unknown}}}}, f.kernel.trivial(f.ground("U:" + sort + " > 5"))}};
    member.number = variable;
    return f.refusal([&] { return f.kernel.induct_jointly({&member, 1}); });
  };
  CHECK(judge("Int") == "the measure is a natural number");
  CHECK(judge("Nat") == "the unknowns of the cases are new");
}

TEST_CASE("a sequence is read from its end only if it may be cut anywhere") {
  Fixture f("ENDS");
  for (const char* value : {"a", "b"}) {
    CHECK_FALSE(kernel::patterns_of(f.bench.reading.values(), f.terms[f.ground(value)].sort,
                                    kernel::Induction::Expansion::Form::LastElement));
  }
}

TEST_CASE("a known invariant on a lower sort is about the same state") {
  Fixture f("NESTED");
  const Sort* low = f.terms.sorts().sort(f.terms[f.ground("a")].sort);
  const Sort* high = f.terms.sorts().sort(f.terms[f.ground("b")].sort);
  const kernel::Invariant known{logic::read_system(f.bench.reading, low, {f.parse("a")}),
                                {f.terms.signature().symbol(f.symbol("p")).op}};
  CHECK(variables_of(kernel::formulas_of(f.terms.signature(), known, high)[0]) == Exprs{kernel::state_variable(high)});
}

TEST_CASE("a property is not assumed of the state that it is shown of") {
  Fixture f("COUNTER");
  const Sort* state = f.terms.sorts().sort(f.terms[f.ground("st(0)")].sort);
  const Expr any_state = kernel::state_variable(state);
  const std::vector<kernel::Property> properties{{f.parse("small(st(0))").with_args({any_state}), true}};
  const std::vector<kernel::StepProof> proofs{{{{f.terms.leaf(Shape::Variable, any_state), f.ground("S:State")}},
                                               f.kernel.trivial(f.ground("small(S:State)"))}};
  CHECK(f.refusal([&] { return f.kernel.state_invariant(state, {f.parse("st(0)")}, properties, {}, {}, proofs); }) ==
        "the proof assumes only what the obligation gives");
}

TEST_CASE("a side condition is shown only by its obligations, and not by itself") {
  Fixture f;
  const logic::Equation& axiom = *f.bench.reading.equations().axioms().back();
  const logic::ConditionId follows = f.conditions.of_axiom(axiom);
  const auto refusal = [&](auto show) { return f.refusal([&] { return show(), 0; }); };
  CHECK(refusal([&] { f.kernel.show(follows, {}); }) == "there is a proof for each obligation");
  const Judgement assumed =
      f.prove({{f.bench.reading.equations().formula(axiom)}, f.conditions[follows].obligations[0].goal});
  CHECK(refusal([&] { f.kernel.show(follows, {assumed}); }) == "the proof assumes only what the obligation gives");
  CHECK(refusal([&] { f.kernel.show(follows, {f.kernel.cut(f.kernel.axiom(axiom), assumed)}); }) ==
        "the proof does not rest on what it shows");

  const logic::ConditionId ends = f.conditions.termination(f.symbol("loop")).value();
  CHECK(refusal([&] { f.kernel.show(ends, {}); }) == "the condition is shown by its obligations");
  CHECK(refusal([&] { f.kernel.show_termination(ends, {}); }) == "the other calls shrink an argument");
  const std::vector<kernel::RankProof> by_itself{{{{f.symbol("loop"), f.general("count(loop(z))")}}, {}}};
  CHECK(refusal([&] { f.kernel.show_termination(ends, by_itself); }) == "each operator has a rank");
  CHECK(f.bench.conditions.show(f.conditions.termination(f.symbol("down")).value()));

  // `first` picks any element. Unfolding it would prove that it does not matter which.
  const logic::OverlapList ambiguous = f.bench.reading.overlaps().of(f.symbol("first"));
  REQUIRE(ambiguous.size() == 1);
  CHECK(refusal([&] { f.kernel.show_agreement(ambiguous, std::vector<kernel::Judgements>(1)); }) ==
        "there is a proof for each obligation");
  CHECK_FALSE(f.bench.conditions.show(f.conditions.of_overlap(*ambiguous[0])));
  for (const char* claim : {"first(B:Bag) == first(B)", "less(K:Nat) == less(K)"})
    CHECK(f.lemma(claim)->provisos().size() == 1);
  CHECK(f.lemma("flip(flip(T:Bit)) == T")->provisos().empty());
}

TEST_CASE("a model has to be well formed, and to satisfy the hypotheses") {
  Fixture f("LIMIT");
  const logic::ConditionId model = f.conditions.of_axiom(*f.bench.reading.equations().axioms()[0]);
  const Id limit = f.ground("limit");
  const auto refusal = [&](const logic::Interpretation& interpretation, const kernel::Judgements& proofs) {
    return f.refusal([&] { return f.kernel.show_model(model, interpretation, proofs), 0; });
  };
  const Judgement by_itself = f.prove("limit > 2");
  CHECK(refusal({}, {by_itself}) == "the proof does not rest on what it shows");
  CHECK(refusal({.table = {{limit, f.ground("3")}, {limit, f.ground("0")}}}, {}) ==
        "the interpretation is well formed");
  CHECK(refusal({.table = {{limit, f.ground("limit + 1")}}}, {}) == "the interpretation is well formed");
  CHECK(refusal({.bodies = {{limit, f.ground("limit + 1")}}}, {}) == "the interpretation is well formed");
  CHECK(refusal({.bodies = {{f.general("twice(K:Nat)"), f.ground("0")}}}, {}) == "the interpretation is well formed");
  // An entry for a call that an equation defines brings an obligation that is false.
  const logic::Interpretation overriding{.table = {{f.ground("twice(1)"), f.ground("0")}}};
  CHECK(logic::model_obligations(f.bench.reading.equations(), {}, overriding).value().at(0).goal == Id::False);
  CHECK(f.lemma("limit > 1")->provisos().size() == 1);
  CHECK(f.bench.conditions.show(model));
  CHECK(f.lemma("limit > 1")->provisos().empty());
}

TEST_CASE("a model of an importer's hypotheses cannot be shown from the imported ones") {
  Fixture f("CAPPED");
  const logic::Equation& imported = *f.bench.reading.equations().axioms()[0];
  const logic::ConditionId all = f.conditions.of_axiom_among_all(imported);
  REQUIRE(f.conditions[all].group.size() == 2);
  REQUIRE(f.conditions[f.conditions.of_axiom(imported)].group.size() == 1);
  const kernel::Judgements proofs{f.prove("limit > 2"), f.prove("limit > 1")};
  CHECK(f.refusal([&] { return f.kernel.show_model(all, {}, proofs), 0; }) ==
        "the proof does not rest on what it shows");
}

TEST_CASE("what holds where all constructors are free is no theorem") {
  Fixture f;
  solve::Prover free(f.bench, {.freeness = logic::Freeness::OfAllSorts});
  const Judgement differ = free.prove(logic::Sequent{{}, f.ground("not (one = other)")}, {}).value();
  CHECK(f.refusal([&] { return f.kernel.conclude(f.kernel.state({f.parse("not (one = other)")}, differ, {})); }) ==
        "the proof holds in every model");
}

TEST_CASE("the invariant rule makes the obligations itself") {
  Fixture f("COUNTER");
  const Sort* state = f.terms.sorts().sort(f.terms[f.ground("st(0)")].sort);
  const logic::Start start{f.parse("st(0)")};
  const auto refusal = [&](const char* name, const std::vector<kernel::StepProof>& proofs) {
    return f.refusal([&] {
      return f.kernel.state_invariant(state, start, {f.terms.signature().symbol(f.symbol(name)).op}, {}, proofs);
    });
  };
  const logic::Replacements naming{{f.general("K:Nat"), f.ground("K:Nat")}};
  const kernel::StepProof base{{}, f.prove("small(st(0))")};
  CHECK(refusal("small", {base}) == "there is a proof for each predicate and step");
  CHECK(refusal("small", {base, {{{f.general("K:Nat"), f.ground("0")}}, f.prove("small(st(0 + 1))")}}) ==
        "the parts are different unknowns of their sorts");
  CHECK(refusal("small", {base, {naming, f.kernel.trivial(f.ground("small(st(K:Nat + 1))"))}}) ==
        "the proof assumes only what the obligation gives");
  const std::vector<kernel::StepProof> proofs{{{}, f.prove("any(st(0))")}, {naming, f.prove("any(st(K:Nat + 1))")}};
  const TheoremPtr theorem = f.kernel.conclude(
      f.kernel.state_invariant(state, start, {f.terms.signature().symbol(f.symbol("any")).op}, {}, proofs));
  CHECK(kernel::is_invariant_of(*theorem, f.bench.reading, logic::read_system(f.bench.reading, state, start)));
  CHECK_FALSE(kernel::is_invariant_of(*theorem, f.bench.reading,
                                      logic::read_system(f.bench.reading, state, {f.parse("st(1)")})));
  const solve::Bench faster(f.harness.module("FASTER"), f.bench.engine);
  CHECK_FALSE(kernel::is_invariant_of(*theorem, faster.reading, logic::read_system(faster.reading, state, start)));
}

TEST_CASE("an existential argument needs a Skolem operator that is free to choose") {
  const auto refusal = [](const std::string& declarations, const std::string& call, bool is_assumed_of = false) {
    Harness harness;
    harness.run(std::string(kModules) + "mod* ABOVE { pr(COUNTER) pred above : State Nat  op old : State -> Nat\n" +
                "eq above(st(K:Nat), L:Nat) = K < L . }\nopen ABOVE .\n" + declarations + "\n");
    const ModulePtr block = harness.session.workspace().context(std::nullopt, {});
    const Expr start = harness.parse(*block, "st(0)");
    const Expr written = harness.parse(*block, "above(S:State, L:Nat)");
    const Sort* state = written.arg(0).sort();
    const Substitution any_state{{written.arg(0), kernel::state_variable(state)}};
    const Expr skolem = substitute(harness.parse(*block, call), any_state);
    const std::vector<kernel::Property> properties{{substitute(written, any_state), false, {{written.arg(1), skolem}}}};
    const Exprs assumed = is_assumed_of ? Exprs{kernel::skolemised(properties[0])} : Exprs();
    solve::Bench bench(block, harness.session.engine());
    const std::vector<kernel::StepProof> proofs(2, {{}, bench.kernel.trivial(Id::True)});
    return Fixture::refusal(
        [&] { return bench.kernel.state_invariant(state, {start}, properties, assumed, {}, proofs); });
  };
  const std::string constrained = "a Skolem operator is new, and nothing constrains it";
  CHECK(refusal("op f : State -> Nat .", "f(S:State)") == "the proof is of the obligation");
  CHECK(refusal("op f : State -> Nat .", "f(S:State)", true) == constrained);
  CHECK(refusal("op f : State -> Nat . eq f(S:State) > 5 = true .", "f(S:State)") == constrained);
  CHECK(refusal("", "old(S:State)") == constrained);
  CHECK(refusal("op f : -> Nat .", "f") == "a Skolem operator takes the other variables");
  CHECK(refusal("op f : State -> NzNat .", "f(S:State)") == "a Skolem operator takes the other variables");
}

TEST_CASE("a lemma does not survive an import that adds a value to its sort") {
  Fixture f;
  const TheoremPtr on_bits = f.lemma("T:Bit = on or T = off");
  const TheoremPtr on_numbers = f.lemma("plus(X:N, z) = X");
  solve::Bench more(f.harness.module("MORE"), f.bench.engine);
  CHECK(f.refusal([&] { return more.kernel.recall(on_bits); }) == "the lemma holds in this module");
  CHECK(f.refusal([&] { return more.kernel.recall(on_numbers); }).empty());
}

TEST_CASE("no damage turns the certificate of a claim into one of its false twin") {
  // A true claim under an assumption, and the part whose replacement makes it false.
  const auto [claim, assumption, part, twin] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"flip(flip(T:Bit)) == T", "true", "flip(flip(T:Bit))", "flip(T:Bit)"},
      {"plus(n(X:N), z) == n(X)", "plus(X:N, z) == X", "z", "n(z)"},
      {"not zero(n(X:N))", "true", "n(X:N)", "X:N"},
      {"zero(X:N) or le(n(z), X)", "true", "n(z)", "n(n(z))"},
      {"count(n(X:N)) > 0", "true", "0", "1"},
      {"not (E:Elt B:Bag == none)", "true", "E:Elt", "none"},
      {"le(X:N, Y:N)", "le(n(X:N), n(Y:N))", "le(X:N, Y:N)", "le(Y:N, X:N)"},
  }));
  CAPTURE(claim);
  Fixture f;
  const Expr assumed = f.parse(assumption);
  const solve::Problem problem{f.ground(claim), {f.ground(assumption)}};
  f.bench.names.restart(std::array{problem.goal, problem.assumptions[0]});
  solve::CaseSearch search(f.prover, problem, {100, 0});
  const solve::Closure closure = search.run().value();
  CHECK(f.refusal([&] { return search.certify(closure); }).empty());
  const logic::Replacements change{{f.ground(part), f.ground(twin)}};
  const solve::Problem wrong{f.terms.replace(problem.goal, change), problem.assumptions};
  solve::Normaliser concrete(f.prover, solve::Normaliser::Mode::Concrete);
  REQUIRE(solve::find_counter_model(concrete, wrong, {}, {}));

  const kernel::Certificate& valid = search.certificate();
  std::vector<Id> known{Id::True, Id::False};
  for (std::size_t i = 1; i < valid.size(); ++i) {
    for (const Id term : valid[static_cast<StepId>(i)].terms)
      f.terms.collect(
          term, [](Id) { return true; }, known);
  }
  std::size_t well_formed = 0;
  for (unsigned seed = 0; seed < seed_count(1500); ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    // From nearly all of the steps of the twin to nearly none, and up to three other faults.
    const unsigned twinned = random() % 9;
    const std::size_t rarity = 1 + valid.size() / (1 + random() % 3);
    kernel::Certificate damaged;
    damaged.excused = valid.excused;
    for (std::size_t i = 1; i < valid.size(); ++i) {
      kernel::Certificate::Step step = valid[static_cast<StepId>(i)];
      std::vector<StepId> premises(step.premises.begin(), step.premises.end());
      std::vector<Id> terms(step.terms.begin(), step.terms.end());
      for (Id& term : terms) term = random() % 8 < twinned ? f.terms.replace(term, change) : term;
      switch (seed % 4 != 0 && random() % rarity == 0 ? random() % 5 : 5) {
        case 0: step.rule = static_cast<Rule>(random() % (index_of(Rule::Arithmetic) + 1)); break;
        case 1: step.index = random() % 24; break;
        case 2: premises.resize(random() % (premises.size() + 2), static_cast<StepId>(random() % i)); break;
        case 3:
          if (!premises.empty()) premises[random() % premises.size()] = static_cast<StepId>(random() % i);
          break;
        case 4:
          if (!terms.empty()) terms[random() % terms.size()] = known[random() % known.size()];
          break;
        default: break;
      }
      damaged.add({step.rule, step.index, premises, terms});
    }
    const std::string refusal = f.refusal([&] {
      const Judgement judgement = f.kernel.check(damaged, closure.refutation, wrong.goal);
      ++well_formed;
      return f.kernel.state({f.terms.to_expr(wrong.goal), {assumed}}, judgement, {});
    });
    REQUIRE_FALSE(refusal.empty());
  }
  // Some are refutations still, but of the true claim.
  CHECK(well_formed > 0);
}

}  // namespace doppio::testing
