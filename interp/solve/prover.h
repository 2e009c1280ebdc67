// Looks for proofs under one policy, and has the kernel check them. Nothing here is trusted.
#pragma once

#include "solve/bench.h"

namespace doppio::solve {

// The formula `left = right if condition`, to be used from left to right.
struct Rewrite {
  Id left;
  Id right;
  Id condition = Id::True;

  [[nodiscard]] Id formula(TermPool& terms) const {
    return condition == Id::True ? terms.same(left, right) : terms.implies(condition, terms.same(left, right));
  }
};

// A formula that holds for all values of its variables.
struct Premise {
  std::string name;
  Id formula;
  friend bool operator==(const Premise&, const Premise&) = default;
};

struct Problem {
  Id goal;
  std::vector<Id> assumptions{};
  std::vector<Premise> premises{};
  std::vector<Rewrite> rewrites{};  // Further hypotheses, which are tried before the module's equations.
};

struct Policy {
  // The states of an observational transition system are known by their observations, and are never split.
  SortId opaque = SortId::Universal;
  Freeness freeness = Freeness::OfTightSorts;
  bool uses_hypotheses = true;
  // The consequences that may be used beside those that are shown: the ones before this index.
  std::uint32_t consequences_before = std::numeric_limits<std::uint32_t>::max();
  // Whether it may also use the axioms that do not rewrite, and overlaps that are neither shown to agree nor to differ.
  bool is_lenient = false;
  // Whether each lemma that it finds is a hypothesis of all its later searches, as suits the steps of one system.
  bool keeps_lemmas = false;
};

struct Refutation {
  kernel::Certificate certificate{};
  kernel::StepId last = kernel::StepId::Reflexivity;
  std::vector<std::size_t> lemmas{};  // Among the prover's.
};

// What a search came to.
struct Attempt {
  std::optional<kernel::Judgement> proof;
  Answer answer;                           // It has neither a status nor a theorem yet.
  std::vector<Id> open_case;               // As literals.
  std::optional<Refutation> refutation{};  // Behind the proof, if the prover keeps those.
};

struct FoundLemma {
  Id formula;
  kernel::Judgement judgement;
  InductiveLemma proof;
  std::vector<std::size_t> lemmas;  // The earlier ones that it rests on.
  std::vector<Premise> premises;
  bool is_hypothesis = true;  // Of the later steps of a system.
};

class Prover {
 public:
  explicit Prover(Bench& bench, Policy policy = {});
  ~Prover();
  Prover(const Prover&) = delete;
  Prover& operator=(const Prover&) = delete;

  // It tries leniently too, if that fails and leniency could help. It looks for no counter-model.
  Attempt prove(const Problem& problem, Effort effort);
  // The same for an obligation, with the lemmas that side conditions may use.
  std::optional<kernel::Judgement> prove(const Sequent& sequent, Effort effort);
  // A premise that needs no assuming: proofs that use it get the lemma's proof cut in.
  Premise recall(const Hypothesis& lemma);

  [[nodiscard]] Bench& bench() const { return bench_; }
  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const Reading& reading() const { return bench_.reading; }
  [[nodiscard]] TermPool& terms() const { return bench_.reading.terms(); }
  [[nodiscard]] const Values& values() const { return bench_.reading.values(); }
  [[nodiscard]] const Vocabulary& vocabulary() const { return bench_.reading.vocabulary(); }
  [[nodiscard]] const EquationList& definitions(SymbolId symbol) const {
    return bench_.reading.equations().definitions(symbol);
  }
  [[nodiscard]] Names& names() const { return bench_.names; }
  [[nodiscard]] Fuel& fuel() const { return bench_.fuel; }

  // The ground hypotheses on arbitrary constants, as formulas. They are assumed, not used as rules.
  [[nodiscard]] const std::vector<Id>& facts() const { return facts_; }
  // What is known of the operators whose equations cannot be used as they stand. Proofs assume these too.
  [[nodiscard]] const std::vector<Id>& laws() const { return laws_; }
  // The other axioms that rewrite an application of `symbol`, or an equality in a kind.
  [[nodiscard]] const EquationList& rules(SymbolId symbol) { return rules_[symbol]; }
  [[nodiscard]] const EquationList& equalities(SortId kind) { return equalities_[kind]; }
  // Whether an equation may be used where this rival of it may apply.
  bool excuses(const Overlap& overlap);
  // No, if it is known to be false: a proof that used it would be lost.
  bool may_rely_on(const Equation& axiom);
  // Has the kernel check a refutation, which may assume the `used` lemmas. Throws a `Refusal` if it is wrong.
  kernel::Judgement certify(const kernel::Certificate& certificate, kernel::StepId last, Id goal,
                            std::span<const std::size_t> used);
  // As premises with no name: those that no rewriting applies, and that are not known to be false.
  std::vector<Premise> unused_axioms();
  // Those lemmas, with the ones that they rest on.
  void add_lemmas(std::span<const std::size_t> used, Answer& answer) const;
  // Without the hypotheses that are facts or lemmas.
  [[nodiscard]] kernel::Judgement cut_known(kernel::Judgement judgement) const;

  // What has been in the way, for the reasons of a failure.
  OverlapList unexcused;
  std::vector<SortId> unsplit;

  bool keeps_refutations = false;
  std::vector<FoundLemma> lemmas;
  HashMap<Id, unsigned> failed_lemmas;  // With the deepest nesting that was allowed.
  HashSet<Id> tried_laws;

 private:
  Attempt search(const Problem& problem, Effort effort);
  [[nodiscard]] bool may_use(const Equation& axiom) const;

  Bench& bench_;
  Policy policy_;
  std::vector<Id> facts_;
  std::vector<Id> laws_;
  std::unordered_map<SymbolId, EquationList> rules_;
  std::unordered_map<SortId, EquationList> equalities_;
  HashMap<const Overlap*, bool> excuses_;
  HashMap<const Equation*, bool> reliable_;
  std::unordered_map<Id, kernel::Judgement> known_;
  std::unique_ptr<Prover> lenient_;
};

// Whether it says of what a model chooses that some atoms are true.
inline bool grants_atom(const Equation& axiom) {
  return axiom.standing == Standing::Hypothesis && axiom.rhs == Id::True;
}
// Whether the solver assumes it as a formula: it is a ground hypothesis about an arbitrary constant.
bool is_fact(const Reading& reading, const Equation& axiom);

}  // namespace doppio::solve
