#include "tests/support/random_spec.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace doppio::testing {
namespace {

enum Type : std::size_t { kNat, kBool, kPeano, kElt, kList, kBag, kPair, kTypes };
constexpr std::array<std::string_view, kTypes> kSorts{"Nat", "Bool", "N", "E", "L", "B", "P"};

// Something that a term may use as a leaf.
struct Leaf {
  Type type;
  std::string text;
};
using Leaves = std::vector<Leaf>;

struct Function {
  std::string name;
  std::vector<Type> arguments;
  Type result;
};

class Generator {
 public:
  Generator(unsigned seed, bool partial)
      : random_(seed), partial_(partial), list_identity_(chance(2)), bag_identity_(chance(2)) {}

  RandomSpec generate() {
    data_types();
    for (int i = 0; i < 7; ++i) function();
    transitions();
    RandomSpec spec{"mod! M {\n" + text_ + "}\nselect M .\n", {}, {}};
    for (int i = 0; i < 18; ++i) spec.terms.push_back(call(functions_[below(functions_.size())], {}, 2));
    for (int i = 0; i < 2 && !partial_; ++i)
      spec.start_states.push_back(
          fmt::format("< {} | ({} & {} & {}) | {} >", 2 + below(2), element(), element(), element(), element()));
    return spec;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool chance(std::size_t one_in) { return below(one_in) == 0; }
  std::string element() { return std::string(1, static_cast<char>('a' + below(3))); }
  void line(const std::string& declaration) { text_ += "  " + declaration + "\n"; }

  void data_types() {
    line("pr(NAT) [Z NZ < N] [E < NeL < L] [E < B] [P] [S]");
    line("op z : -> Z {constr}  op n : N -> NZ {constr}  ops a b c : -> E {constr}");
    line(fmt::format("op nil : -> L {{constr}}  op _;_ : L L -> L {{constr assoc{}}}",
                     list_identity_ ? " id: nil" : ""));
    if (chance(2)) line(fmt::format("op _;_ : NeL NeL -> NeL {{constr assoc{}}}", list_identity_ ? " id: nil" : ""));
    line(fmt::format("op none : -> B {{constr}}  op _&_ : B B -> B {{constr assoc comm{}}}",
                     bag_identity_ ? " id: none" : ""));
    line("op _^_ : E E -> P {constr comm}  op <_|_|_> : Nat B L -> S {constr}");
    line("op pred : NZ -> N  eq pred(n(X:N)) = X .  op q : -> Bool");
    if (!list_identity_) line("eq nil ; X:L = X .  eq X:L ; nil = X .");
    if (!bag_identity_) line("eq none & X:B = X .");
    if (chance(3)) line("eq X:E & X = X .");
    if (chance(3)) line(chance(2) ? "eq b ; a = a ; b ." : "eq c ; c = c .");
    line("op has : E B -> Bool {strat: (1 2 0)}");
    line(fmt::format("eq has(X:E, X & Y:B) = true .  {}eq has(X:E, Y:B) = false .",
                     bag_identity_ ? "" : "eq has(X:E, X) = true .  "));
    functions_.push_back({"has", {kElt, kBag}, kBool});
  }

  std::string call(const Function& callee, const Leaves& leaves, int depth) {
    std::string text = callee.name;
    for (std::size_t i = 0; i < callee.arguments.size(); ++i)
      text += (i == 0 ? "(" : ", ") + term(callee.arguments[i], leaves, depth - 1);
    return text + ")";
  }

  std::string constant(Type type) {
    switch (type) {
      case kNat: return std::to_string(below(7));
      case kBool: return partial_ && chance(8) ? "q" : chance(2) ? "true" : "false";
      case kPeano: return chance(2) ? "n(z)" : "z";
      case kList: return chance(3) ? "nil" : element();
      case kBag: return chance(3) ? "none" : element();
      case kPair: return "(" + element() + " ^ " + element() + ")";
      default: return element();
    }
  }

  std::string infix(std::string_view op, Type type, const Leaves& leaves, int depth) {
    const std::string left = term(type, leaves, depth - 1);
    return fmt::format("({} {} {})", left, op, term(type, leaves, depth - 1));
  }

  std::string compound(Type type, const Leaves& leaves, int depth) {
    constexpr std::array kConnectives{"and", "or", "xor", "implies", "iff", "and-also", "or-else"};
    switch (type) {
      case kNat:
        return chance(3) ? fmt::format("({} rem 7)", infix("*", kNat, leaves, depth)) : infix("+", kNat, leaves, depth);
      case kBool:
        if (chance(5)) return fmt::format("(not {})", term(kBool, leaves, depth - 1));
        if (chance(3)) return infix(chance(2) ? "<" : "<=", kNat, leaves, depth);
        if (chance(2)) return infix(chance(2) ? "==" : "=/=", static_cast<Type>(below(kTypes)), leaves, depth);
        return infix(kConnectives[below(kConnectives.size())], kBool, leaves, depth);
      case kPeano: return fmt::format("{}({})", partial_ && chance(5) ? "pred" : "n", term(kPeano, leaves, depth - 1));
      case kList: return infix(";", kList, leaves, depth);
      case kBag: return infix("&", kBag, leaves, depth);
      case kPair: return infix("^", kElt, leaves, depth);
      default: return element();
    }
  }

  std::string term(Type type, const Leaves& leaves, int depth) {
    for (std::size_t tries = 0; tries < 2 * leaves.size() && (depth <= 0 || tries < 2); ++tries) {
      if (const Leaf& leaf = leaves[below(leaves.size())]; leaf.type == type) return leaf.text;
    }
    if (depth <= 0) return chance(2) && depth == 0 ? compound(type, leaves, 0) : constant(type);
    if (chance(6)) {
      const std::string condition = term(kBool, leaves, depth - 1);
      const std::string yes = term(type, leaves, depth - 1);
      return fmt::format("(if {} then {} else {} fi)", condition, yes, term(type, leaves, depth - 1));
    }
    if (const Function& callee = functions_[below(functions_.size())]; callee.result == type)
      return call(callee, leaves, depth);
    return compound(type, leaves, depth);
  }

  void equation(const Function& function, const std::string& pattern, Leaves leaves, const std::string& smaller,
                bool folds) {
    if (partial_ && chance(12)) return;
    std::string declared;
    std::string passed;
    for (std::size_t i = 1; i < function.arguments.size(); ++i) {
      leaves.push_back({function.arguments[i], fmt::format("V{}", i)});
      declared += fmt::format(", V{}:{}", i, kSorts[function.arguments[i]]);
    }
    for (std::size_t i = 1; i < function.arguments.size(); ++i)
      passed += ", " + (folds ? fmt::format("V{}", i) : term(function.arguments[i], leaves, 0));
    const std::string lhs = fmt::format("{}({}{})", function.name, pattern, declared);
    const std::string recursion = fmt::format("{}({}{})", function.name, smaller, passed);
    if (folds) {
      const std::string_view op = function.result == kNat ? "+" : function.result == kBool ? "xor" : "&";
      return line(fmt::format("eq {} = {}-one(X{}) {} {} .", lhs, function.name, passed, op, recursion));
    }
    if (!smaller.empty()) leaves.push_back({function.result, recursion});
    if (!chance(4)) return line(fmt::format("eq {} = {} .", lhs, term(function.result, leaves, 2)));
    const std::string condition = term(kBool, leaves, 1);
    for (const char* sign : {"", "not "})
      line(fmt::format("ceq {} = {} if {}{} .", lhs, term(function.result, leaves, 1), sign, condition));
  }

  void declare(const Function& function) {
    constexpr std::array kAttributes{
        "", "", "", " {memo}", " {strat: (1 2 0)}", " {strat: (2 1 0)}", " {strat: (1 0 2 0)}"};
    std::string sorts;
    for (const Type type : function.arguments) sorts += fmt::format("{} ", kSorts[type]);
    line(fmt::format("op {} : {}-> {}{}", function.name, sorts, kSorts[function.result],
                     kAttributes[below(function.arguments.size() == 2 ? 7 : 4)]));
  }

  void fold_bag(const Function& function) {
    Function one = function;
    one.name += "-one";
    one.arguments[0] = kElt;
    declare(one);
    equation(one, "X:E", {{kElt, "X"}}, "", false);
    equation(function, "none", {}, "", false);
    equation(function, "X:E & Y:B", {}, "Y", true);
    if (!bag_identity_) equation(function, "X:E", {}, "none", true);
  }

  void function() {
    Function added{fmt::format("f{}", functions_.size()), {}, static_cast<Type>(below(kTypes))};
    for (std::size_t count = 1 + below(3); count > 0; --count)
      added.arguments.push_back(static_cast<Type>(below(kTypes)));
    const Type first = added.arguments[0];
    declare(added);
    if (first == kBag && (added.result == kNat || added.result == kBool || added.result == kBag)) {
      fold_bag(added);
    } else if (first == kPeano) {
      equation(added, chance(2) ? "z" : "X:Z", {}, "", false);
      equation(added, "n(X:N)", {{kPeano, "X"}}, "X", false);
    } else if (first == kList) {
      equation(added, "nil", {}, "", false);
      if (!list_identity_) equation(added, "X:E", {{kElt, "X"}}, "", false);
      equation(added, chance(2) ? "X:E ; Y:L" : "Y:L ; X:E", {{kElt, "X"}, {kList, "Y"}}, "Y", false);
    } else if (first == kPair) {
      equation(added, "a ^ X:E", {{kElt, "X"}}, "", false);
      for (const char* pattern : {"b ^ b", "b ^ c", "c ^ c"}) equation(added, pattern, {}, "", false);
    } else if (first == kElt && chance(2)) {
      for (const char* pattern : {"a", "b", "c"}) equation(added, pattern, {}, "", false);
    } else {
      equation(added, fmt::format("X:{}", kSorts[first]), {{first, "X"}}, "", false);
    }
    functions_.push_back(added);
  }

  void transitions() {
    constexpr std::array kBags{"X:E & Y:B", "a & X:E & Y:B", "X:E & X & Y:B"};
    const Leaves leaves{{kElt, "X"}, {kBag, "Y"}, {kList, "W"}, {kNat, "K"}};
    for (int i = 0; i < 3; ++i) {
      const std::string lhs = fmt::format("< K:NzNat | {} | W:L >", kBags[below(kBags.size())]);
      const std::string bag = chance(2) ? "Y" : fmt::format("({} & Y)", term(kElt, leaves, 1));
      const std::string rhs = fmt::format("< p K | {} | {} >", bag, chance(2) ? "(W ; X)" : "W");
      line(chance(2) ? fmt::format("trans {} => {} .", lhs, rhs)
                     : fmt::format("ctrans {} => {} if {} .", lhs, rhs, term(kBool, leaves, 1)));
    }
  }

  std::mt19937 random_;
  bool partial_;
  bool list_identity_;
  bool bag_identity_;
  std::string text_;
  std::vector<Function> functions_;
};

}  // namespace

std::string RandomSpec::script() const {
  std::string text = module;
  for (const std::string& term : terms) text += fmt::format("red {} .\n", term);
  for (const std::string& state : start_states)
    text +=
        fmt::format("red {0} =(*,*)=>* T:S .\nred {0} =(*,2)=>+ < J:Nat | U:E & C:B | D:L > suchThat J < 2 .\n", state);
  return text;
}

RandomSpec random_spec(unsigned seed, bool partial) { return Generator(seed, partial).generate(); }

}  // namespace doppio::testing
