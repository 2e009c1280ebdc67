// What the solver may rely on in a module: which operators are constructors, which sorts hold nothing else, and
// which equations hold of all their instances, although CafeOBJ gives priority to those before them.
#pragma once

#include <optional>
#include <random>
#include <unordered_map>

#include "prove/solver/term_pool.h"
#include "rewrite/engine.h"

namespace doppio::symbolic {

class Arithmetic;
class LemmaStore;

struct Equation {
  const Axiom* axiom;
  Id lhs;
  Id rhs;
  Id condition;         // True if there is none.
  bool is_assumption;   // It is ground and speaks of an arbitrary constant.
  bool has_call;        // A defined operator is inside its left side, so it states a property.
  bool has_collection;  // It may match a term in several ways.
  std::optional<bool> reliable{};
  std::optional<bool> redundant{};
};

class Specification {
 public:
  Specification(ModulePtr module, Engine& engine);
  ~Specification();
  Specification(const Specification&) = delete;
  Specification& operator=(const Specification&) = delete;

  [[nodiscard]] const Module& module() const { return *module_; }
  [[nodiscard]] const ModulePtr& shared_module() const { return module_; }
  Engine& engine() { return engine_; }
  // Puts the module's layers in force again, after work on another module that shares its theory.
  TermPool& activate();
  TermPool& terms() { return terms_; }
  [[nodiscard]] const SortOrder& sorts() const { return terms_.sorts(); }
  Arithmetic& arithmetic() { return *arithmetic_; }
  LemmaStore& lemmas() { return *lemmas_; }

  // In the order of trial.
  std::span<Equation> equations(SymbolId symbol) { return symbols_[index_of(symbol)].equations; }
  // Those that say when two terms of this kind are the same.
  std::span<Equation> equalities(SortId kind) { return equalities_[kind]; }
  // The equations that are assumptions, as formulas.
  [[nodiscard]] const std::vector<Id>& assumptions() const { return assumptions_; }
  [[nodiscard]] bool is_assumption(const Axiom& axiom) const;
  [[nodiscard]] bool is_coarse(SortId kind) const { return contains(coarse_, kind); }
  // The first ground equation whose two sides are known to differ.
  const Axiom* contradictory_equation();

  [[nodiscard]] bool is_constructor(SymbolId symbol) const { return symbols_[index_of(symbol)].constructor; }
  [[nodiscard]] bool is_recursive(SymbolId symbol) const { return symbols_[index_of(symbol)].recursive; }
  void make_constructor(SymbolId symbol);
  // Whether a model is free to choose what no equation says about it.
  [[nodiscard]] bool is_loose(SymbolId symbol) const;
  [[nodiscard]] bool is_builtin(SortId sort) const { return sorts().sort(sort)->role != SortRole::None; }
  // Whether different constructor terms of this sort are different values.
  [[nodiscard]] bool is_tight(SortId sort) const { return tight_[index_of(sort)]; }
  [[nodiscard]] bool overlap(SortId a, SortId b) const;
  // The greatest declarations of constructors that give a `sort`.
  const std::vector<const Rank*>& constructors(SortId sort);
  // Whether it is declared to hold nothing but what its constructors and its subsorts give.
  bool is_closed(SortId sort);
  // Whether it is closed, and no operator that is incompletely defined adds to it.
  bool is_generated(SortId sort);
  void close(SortId sort) {
    closed_.push_back(sort);
    generated_.clear();
  }
  // The states of an observational transition system are known by their observations, and are never split.
  SortId opaque = SortId::Universal;
  bool is_recursive(SortId sort);
  bool is_collection(SortId sort);
  // Whether an equation applies to every application of `symbol` to values.
  bool is_complete(SymbolId symbol);
  // Patterns over fresh unknowns: all values of a generated sort are among their instances.
  Ids alternatives(SortId sort, std::uint8_t generation);

  // Whether `equation` may be applied although one before it might apply to an instance.
  bool may_overtake(SymbolId symbol, Equation& equation, Equation& earlier);
  // Whether its two sides agree on all the small instances that were tried, overlaps with its siblings among them.
  bool is_reliable(SymbolId symbol, Equation& equation);

  // With a name that the module does not use, from `hint` or else from the sort.
  Id fresh(Shape shape, SortId sort, std::uint8_t generation = 0, std::string_view hint = {});
  // Lets `fresh` use its names again, but for those of the unknowns in `kept`.
  void restart_names(std::span<const Id> kept);
  Id element(SortId sort, std::size_t index);
  // A few small values of a built-in sort, and those near the literals of the module.
  Ids literals(SortId sort);
  // None if no small value was found.
  Id random_value(SortId sort, std::mt19937& random, unsigned depth);

  void trust(const std::string& what) { add_unique(trusted_, what); }
  // That the equations of `symbol` agree where they overlap.
  void trust(SymbolId symbol) { add_unique(overlapping_, symbol); }
  [[nodiscard]] std::vector<std::string> trusted() const;
  // Counts rewriting steps, which measure effort in the same way on every machine.
  std::uint64_t work = 0;
  std::uint64_t work_limit = std::numeric_limits<std::uint64_t>::max();

 private:
  struct SymbolFacts {
    const Module* owner = nullptr;
    bool constructor = false;
    bool recursive = false;
    std::vector<Equation> equations{};
    std::optional<bool> complete{};
  };

  void classify_symbols();
  void read_equations();
  void add_equations(SymbolId symbol);
  bool is_catch_all_equality(const Equation& equation);
  [[nodiscard]] const Module* owner_of(const Sort* sort) const;
  [[nodiscard]] bool only_names_values(SymbolId symbol, SortId sort) const;
  bool is_base_case(SortId sort);
  bool covers(Id call, std::span<Equation> equations);
  [[nodiscard]] std::string unused_name(std::string_view stem, std::size_t& number) const;

  ModulePtr module_;
  Engine& engine_;
  std::vector<SortId> coarse_;
  TermPool terms_;
  std::vector<SymbolFacts> symbols_;
  std::unordered_map<SortId, std::vector<Equation>> equalities_;
  std::vector<Id> assumptions_;
  std::vector<bool> tight_;
  std::vector<SortId> closed_;
  std::unordered_map<SortId, std::vector<const Rank*>> constructors_;
  HashMap<SortId, bool> generated_;
  std::vector<Id> literals_;
  HashSet<Name> tokens_;
  HashSet<Name> taken_names_;
  HashMap<std::string, std::size_t> name_counts_;
  HashMap<SortId, Ids> elements_;
  HashSet<Name> element_names_;
  std::vector<std::string> trusted_;
  std::vector<SymbolId> overlapping_;
  std::unique_ptr<Arithmetic> arithmetic_;
  std::unique_ptr<LemmaStore> lemmas_;
};

}  // namespace doppio::symbolic
