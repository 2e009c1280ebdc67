// The flat view of a module: one signature, one grammar, and the axioms of each symbol in the order of trial.
// Scratch modules are layers on top, pushed and popped in stack order; a layer costs what it adds.
#pragma once

#include <deque>
#include <memory>

#include "syntax/grammar.h"
#include "term/axiom.h"

namespace doppio {

class Module;

class Theory {
 public:
  // What a later layer of the program keeps for as long as the theory lives: its compiled code.
  class Attachment {
   public:
    virtual ~Attachment() = default;
  };

  explicit Theory(const Module& root);

  // Makes the layers those of `module`, which is the root or a scratch module over it.
  void activate(const Module& module);
  // Changes whenever the layers do.
  [[nodiscard]] std::uint64_t version() const { return active_revision_; }
  // How many of the first symbols have stayed as they were in that version.
  [[nodiscard]] std::size_t symbols_kept_since(std::uint64_t version) const;
  [[nodiscard]] std::size_t base_symbol_count() const { return base_symbols_; }

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const Grammar& grammar() const { return grammar_; }

  // The axioms headed by `symbol`, transitions and `:nonexec` ones included.
  std::span<const Axiom* const> base_axioms(SymbolId symbol);
  [[nodiscard]] std::span<const Axiom* const> layer_axioms(SymbolId symbol) const;
  // Both, in the order of trial.
  std::vector<const Axiom*> axioms(SymbolId symbol);
  // Whether all that the layers add for `symbol` is tried before its base axioms.
  bool layers_come_first(SymbolId symbol);
  // The symbols that head a transition.
  std::vector<SymbolId> transition_heads();
  std::size_t axiom_count();
  bool has_behavioural_axioms();

  std::unique_ptr<Attachment> attachment;

 private:
  struct Layer {
    std::uint64_t module;  // Its first revision.
    Signature::Mark signature;
    std::size_t grammar;
    std::uint64_t revision = 0;
    std::size_t operators = 0;  // How many of the module's own are in.
    std::size_t axioms = 0;
    std::vector<SymbolId> heads{};  // One for each axiom.
    std::vector<std::unique_ptr<Axiom>> derived{};
    bool behavioural = false;
  };
  using Derived = std::vector<std::unique_ptr<Axiom>>;

  void index_base();
  void push(const Module& module);
  // Adds to the top layer what its module has gained.
  void catch_up(const Module& module);
  void pop();
  // Calls `add` for the axiom and for each instance whose left side collapses to another head.
  void with_instances(const Axiom& axiom, Derived& store, FunctionRef<void(SymbolId, const Axiom*)> add) const;
  [[nodiscard]] static Axiom idempotence_axiom(const Operator& op);
  [[nodiscard]] int lateness(SymbolId symbol, const Axiom& axiom) const;
  void sort_by_lateness(SymbolId symbol, std::vector<const Axiom*>& axioms) const;

  const Module& root_;
  Signature signature_;
  Grammar grammar_;
  std::size_t root_operators_;  // How many of the root's operators are in the base.
  std::size_t base_symbols_ = 0;
  bool indexed_ = false;
  bool behavioural_ = false;
  std::size_t axiom_count_ = 0;
  std::vector<std::vector<const Axiom*>> base_axioms_;
  std::vector<SymbolId> transition_heads_;
  Derived derived_;
  std::vector<std::vector<const Axiom*>> layer_axioms_;
  std::vector<Layer> layers_;
  std::vector<std::uint64_t> births_;  // The version in which each symbol of the layers was added.
  std::uint64_t active_revision_ = 0;
};

}  // namespace doppio
