#include "shell/examples.h"

namespace doppio {
namespace {

struct Example {
  std::string_view command;
  std::string_view setting;  // Lines that several examples start with.
  std::string_view text;
};

constexpr std::string_view kPeano = R"(mod! PEANO {
  [N]  op 0 : -> N {constr}  op s : N -> N {constr}  op _+_ : N N -> N
  eq [zero]: 0 + Y:N = Y .
  eq [next]: s(X:N) + Y:N = s(X + Y) .
}
select PEANO .
)";

constexpr std::string_view kLight = R"(mod! LIGHT {
  [Light]  ops stop go slow : -> Light {constr}
  trans [start]: stop => go .  trans [warn]: go => slow .
  pred moving : Light
  eq moving(stop) = false .  eq moving(go) = true .  eq moving(slow) = true .
}
select LIGHT .
)";

constexpr std::string_view kCounter = R"(mod! COUNTER {
  pr(NAT)  [State]  op c : Nat Nat -> State {constr}
  trans [step]: c(M:Nat, N:Nat) => c(N, M) .
  pred same : State
  eq same(c(M:Nat, N:Nat)) = (M = N) .
}
select COUNTER .
)";

constexpr std::string_view kWords = R"(mod! WORD {
  [Letter < Word]  ops a b : -> Letter {constr}
  op empty : -> Word {constr}  op __ : Word Word -> Word {constr assoc id: empty}
}
)";

constexpr std::string_view kLamp = R"(mod* LAMP {
  [Sys]  op init : -> Sys {constr}  op wait : Sys -> Sys {constr}  pred lit : Sys
  eq lit(init) = true .  eq lit(wait(S:Sys)) = lit(S) .
}
)";

constexpr std::string_view kDoor = R"(mod* DOOR { [State]  preds shut locked : State }
select DOOR .
)";

constexpr std::string_view kFlag = R"(mod* FLAG {
  *[Flag]*  bop flip : Flag -> Flag  bop up? : Flag -> Bool
  eq up?(flip(F:Flag)) = not up?(F) .
}
select FLAG .
)";

constexpr std::string_view kAtoms = "mod ATOMS { ops p q : -> Bool }\nselect ATOMS .\n";
constexpr std::string_view kInspected = "mod ATOMS { ops p q : -> Bool }\nbinspect in ATOMS : p implies q .\n";

constexpr std::string_view kGoal = R"(mod* ORDER {
  [Elt]  ops a b c : -> Elt  pred _<_ : Elt Elt  op max : Elt Elt -> Elt
  eq [max]: max(X:Elt, Y:Elt) = if X < Y then Y else X fi .
  eq [strict :nonexec]: X:Elt < X = false .
}
select ORDER .
:goal { eq [either]: (max(a, b) = a) or (max(a, b) = b) = true . }
)";

constexpr auto kExamples = std::to_array<Example>({
    {"mod", "", "mod! TWICE { pr(NAT)  op twice : Nat -> Nat  eq twice(N:Nat) = N + N . }"},
    {"make", "", "make NUMBERS (NAT * {sort Nat -> Number})"},
    {"view", "", "view AS-NAT from TRIV to NAT { sort Elt -> Nat }"},
    {"select", "", "select NAT .\nred 6 * 7 ."},
    {"open", "", "open NAT .\n  op n : -> Nat .\n  eq n = 6 .\n  red n * 7 .\nclose"},
    {"close", "", "open NAT .\n  op n : -> Nat .\nclose"},
    {"protect", "", "mod MINE { }\nprotect MINE\nunprotect MINE"},
    {"full", "", "full reset"},
    {"reset", "", "clean memo"},
    {"red", "", "red in NAT : 6 * 7 ."},
    {"exec", kLight, "exec stop ."},
    {"bred", kFlag, "bred up?(flip(flip(F:Flag))) ."},
    {"parse", "", "parse in NAT : 1 + 2 * 3 ."},
    {"why", kPeano, "open PEANO .\n  op n : -> N .\n  red n + 0 = n .\n  why\nclose"},
    {"verify", kCounter, "verify same from c(1, 1) ."},
    {"simulate", kLamp, "simulate in LAMP : lit from init runs 256 ."},
    {"bounded", kLamp, "bounded in LAMP : lit from init depth 5 ."},
    {"lemma", kPeano, "lemma X:N + 0 = X ."},
    {"claim", kPeano, "claim [right-zero :points 2] X:N + 0 = X ."},
    {"export", kCounter, "verify same from c(1, 1) .\nexport score \"proof.cafe\" ."},
    {"ipsgopen", kLamp, "ipsgopen LAMP .\n  generate lit(S:Sys) induction on S:Sys .\nclose"},
    {"set-output", kLamp,
     "ipsgopen LAMP .\n  generate lit(S:Sys) induction on S:Sys .\nclose\nset-output proof.cafe .\n:save-proof ."},
    {":save-proof", kLamp,
     "ipsgopen LAMP .\n  generate lit(S:Sys) induction on S:Sys .\nclose\nset-output proof.cafe .\n:save-proof ."},
    {"set-cores", "", "set-cores 4 ."},
    {":id", kPeano, "open PEANO .\n  :id(unit)\n  red 0 + 0 = 0 .\nclose"},
    {":proven", kLamp, ":proven(lit(S:Sys))"},
    {":infer-proof", kLamp, "open LAMP .\n  :id(lamp)\n  red lit(S:Sys) .\nclose\n:infer-proof lamp ."},
    {"cover", kLight, "cover Light ."},
    {"modelcheck", kLight, "modelcheck stop |= <> [] moving(L:Light) ."},
    {"diagram", kLight, R"(diagram invariance MOVES {
  claim go |= [] moving .
  node on : moving .
})"},
    {"sequent", kDoor, "sequent stays over State : [] (shut(S) implies shut(S'')), shut(S) |- [] shut(S) ."},
    {"compose", kDoor, R"(compose both over State :
  rely locked(S) guarantee shut(S), rely shut(S) guarantee locked(S) |- [] shut(S) .)"},
    {":goal", kPeano, ":goal { eq 0 + s(0) = s(0) . }\n:apply (RD)"},
    {":apply", kPeano, ":goal { eq X:N + 0 = X . }\n:ind on (X:N)\n:apply (SI TC RD)"},
    {":auto", kPeano, ":goal { eq X:N + 0 = X . }\n:ind on (X:N)\n:auto"},
    {":ind", kPeano, ":goal { eq X:N + 0 = X . }\n:ind on (X:N)\n:apply (SI)"},
    {":ctf", kGoal, ":ctf { eq a < b = true . }"},
    {":csp", kGoal, ":csp { eq a < b = true . eq a < b = false . }"},
    {":cvs", kWords, ":goal { eq W:Word empty = W . }\n:apply (TC)\n:cvs [W@Word .]"},
    {":init", kGoal, ":init [strict] by { X:Elt <- a ; }"},
    {":imp", kGoal, ":imp [strict] by { X:Elt <- a ; }"},
    {":def", kGoal, ":def less = :ctf { eq a < b = true . }\n:apply (less RD)"},
    {":select", kGoal, ":ctf { eq a < b = true . }\n:select 2"},
    {":sel", kGoal, ":ctf { eq a < b = true . }\n:sel(2)"},
    {":postpone", kGoal, ":ctf { eq a < b = true . }\n:postpone ."},
    {":roll", kGoal, ":ctf { eq a < b = true . }\n:roll back"},
    {":red", kGoal, ":red max(a, b) ."},
    {":binspect", kGoal, ":binspect a < b or b < a ."},
    {":cp", kGoal, ":cp [max] >< (eq max(c, c) = c .)"},
    {":equation", kGoal, ":cp [max] >< (eq max(c, c) = c .)\n:equation"},
    {":use", kPeano, ":goal { eq [one]: s(0) + 0 = s(0) . }\n:apply (RD)\n:goal { eq X:N + 0 = X . }\n:use (one)"},
    {":embed", kPeano, ":goal { eq [one]: s(0) + 0 = s(0) . }\n:apply (RD)\n:embed (one) as PEANO-ONE"},
    {":theory", kGoal, ":theory max : Elt Elt -> Elt { comm }"},
    {":order", kPeano, ":goal { eq X:N + 0 = X . }\n:order (s, 0)"},
    {":show", kGoal, ":show proof"},
    {":set", "", ":set(spoiler, on)"},
    {":verbose", "", ":verbose on"},
    {":reset", kGoal, ":reset"},
    {"cbred", kFlag, "cbred flip(flip(F:Flag)) == F ."},
    {"binspect", kAtoms, "binspect p implies q ."},
    {"bgrind", kAtoms, "bgrind p or q ."},
    {"bshow", kInspected, "bshow tree"},
    {"bresolve", kInspected, "bresolve"},
    {"bguess", kInspected, "bguess imply"},
    {"check", kPeano, "check definitions\ncheck cases\ncheck overlaps\ncheck regularity"},
    {"start", kPeano, "start s(0) + 0 .\napply .next at top ."},
    {"choose", kPeano, "start s(0 + 0) .\nchoose (1) ."},
    {"apply", kPeano, "start s(0 + 0) .\napply .zero at (1) ."},
    {"match", kPeano, "match s(0) + 0 to X:N + Y:N ."},
    {"unify", kPeano, "unify s(X:N) + 0 to Y:N + X:N ."},
    {"find", kPeano, "start s(0) + 0 .\nfind +rules"},
    {"show", "", "select NAT .\nshow sorts"},
    {"describe", "", "describe sorts INT"},
    {"names", "", "names BOOL"},
    {"look", "", "look up in NAT : Nat"},
    {"inspect", "", "select NAT .\ninspect 1 + 2 * 3 ."},
    {"set", kPeano, "set trace on\nred s(0) + 0 ."},
    {"stop", kPeano, "stop 0 + X:N .\nstop ."},
    {"in", "", "in qlock"},
    {"reload", "", "in qlock\nreload"},
    {"require", "", "require qlock"},
    {"provide", "", "provide qlock"},
    {"autoload", "", "autoload QLOCK qlock\nshow sorts QLOCK"},
    {"no", "", "autoload QLOCK qlock\nno autoload QLOCK"},
    {"eof", "", "eof"},
    {"quit", "", "quit"},
    {"cd", "", "cd .."},
    {"pwd", "", "pwd"},
    {"ls", "", "ls .."},
    {"pushd", "", "pushd .."},
    {"popd", "", "pushd ..\npopd"},
    {"dirs", "", "pushd ..\ndirs"},
    {"!", "", "! wc -l qlock.cafe"},
    {"?", "", "? red"},
    {"?apropos", "", "?apropos module"},
    {"version", "", "version"},
});

}  // namespace

std::string example_of(const Command& command) {
  const auto found = std::ranges::find(kExamples, command.each_name()[0], &Example::command);
  return found == kExamples.end() ? "" : std::string(found->setting).append(found->text).append("\n");
}

}  // namespace doppio
