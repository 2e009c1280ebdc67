#include "solve/folds.h"

#include <fmt/format.h>

#include "support/budget.h"

namespace doppio::solve {
namespace {

constexpr std::size_t kCasesForProbe = 1000;
constexpr std::uint64_t kStepsForFoldLemma = 400'000;
constexpr std::size_t kComparedSums = 4;
constexpr unsigned kWitnessesForBound = 1;

// Where the definitions take a list or a multiset apart.
class Folds {
 public:
  explicit Folds(Prover& prover) : prover_(prover), values_(prover.values()), terms_(prover.terms()) {}

  // Whether each value is the empty one, or else some members and one rest.
  [[nodiscard]] bool is_linear(SortId sort) const {
    if (sort == prover_.policy().opaque || !values_.is_closed(sort)) return false;
    const Ids& cases = values_.cases(sort);
    return cases.size() > 1 && terms_[cases[0]].is_ground() &&
           std::all_of(cases.begin() + 1, cases.end(), [&](Id pattern) {
             const Ids& parts = terms_[pattern].args;
             return parts.size() > 1 && std::ranges::count_if(parts, [&](Id part) { return is_rest(part, sort); }) == 1;
           });
  }

  [[nodiscard]] bool is_rest(Id part, SortId sort) const {
    return !values_.is_built(part) && terms_[part].sort == sort;
  }

  [[nodiscard]] bool runs_over(Id call, std::size_t place) const {
    const Node& node = terms_[call];
    if (node.shape != Shape::Application || values_.is_built(call) || terms_.is_assoc(node.symbol) ||
        terms_.builtin(call) != Builtin::None || !prover_.reading().recursions().of(node.symbol))
      return false;
    return is_linear(terms_[node.args[place]].sort) &&
           std::ranges::any_of(prover_.definitions(node.symbol), [&](const Equation* equation) {
             const Ids& patterns = terms_[equation->lhs].args;
             return place < patterns.size() && values_.is_built(patterns[place]);
           });
  }

  [[nodiscard]] bool is_bag(Id term) const {
    return values_.is_built(term) && terms_.is_assoc(terms_[term].symbol) && terms_.is_comm(terms_[term].symbol);
  }

  // The collections that calls in `term` wait for. A map or a filter stands for the collection that it runs over.
  void add_subjects(Id term, std::vector<Id>& found) const {
    budget::poll();
    const Ids& args = terms_[term].args;
    for (std::size_t place = 0; place < args.size(); ++place) {
      add_subjects(args[place], found);
      if (!runs_over(term, place)) continue;
      const Ids parts = is_bag(args[place]) ? terms_[args[place]].args : Ids{args[place]};
      if (!std::ranges::all_of(parts, [&](Id part) { return is_rest(part, terms_[args[place]].sort); })) continue;
      if (parts.size() > 1) add_unique(found, args[place]);
      for (const Id part : parts) {
        if (!is_fold(part)) add_unique(found, part);
      }
    }
  }

  // `term` with `run_over` for `subject` where a fold runs over it, and with `elsewhere` where it is a parameter.
  Id put(Id term, Id subject, Id run_over, Id elsewhere, bool is_run_over = false) const {
    const Id value = is_run_over ? run_over : elsewhere;
    if (term == subject) return value;
    if (!terms_.occurs(is_bag(subject) ? terms_[subject].args[0] : subject, term)) return term;
    const Ids& args = terms_[term].args;
    Ids parts;
    if (is_bag(subject) && terms_.has_head(term, terms_[subject].symbol) &&
        std::ranges::includes(args, terms_[subject].args)) {
      std::ranges::set_difference(args, terms_[subject].args, std::back_inserter(parts));
      parts.push_back(value);
      return terms_.with_args(term, std::move(parts));
    }
    for (const Id arg : args) {
      parts.push_back(
          put(arg, subject, run_over, elsewhere, is_bag(term) ? is_run_over : runs_over(term, parts.size())));
    }
    return terms_.with_args(term, std::move(parts));
  }

 private:
  [[nodiscard]] bool is_fold(Id term) const {
    for (std::size_t place = 0; place < terms_[term].args.size(); ++place) {
      if (runs_over(term, place)) return true;
    }
    return false;
  }

  Prover& prover_;
  const Values& values_;
  TermPool& terms_;
};

// The lemmas about one collection of a case.
class FoldLemmas {
 public:
  FoldLemmas(Normaliser& normaliser, const FoldSearch& search, const std::vector<Id>& literals, Id subject)
      : normaliser_(normaliser),
        prover_(normaliser.prover()),
        values_(normaliser.values()),
        terms_(normaliser.terms()),
        folds_(prover_),
        search_(search),
        literals_(literals),
        subject_(subject),
        cases_(values_.cases(terms_[subject].sort)),
        part_(terms_.leaf(Shape::Variable, "part of#", terms_[subject].sort)),
        others_(terms_.leaf(Shape::Variable, "others#", terms_[subject].sort)) {
    for (const Id literal : literals) {
      const Id general = folds_.put(literal, subject, part_, subject);
      const Id of_none = general == literal ? Id::None : at_empty(general);
      if (of_none == Id::False) {
        existential_.push_back(literal);
      } else if (of_none != Id::None) {
        (of_none == Id::True || is_true_of_no_members(literal) ? universal_ : neither_).push_back(literal);
      }
      is_parameter_ |= folds_.put(literal, subject, subject, part_) != literal;
    }
  }

  // Whether a probe has failed that might not with more witnesses.
  bool is_cut_short = false;

  [[nodiscard]] bool asks_for_witness() const {
    return std::ranges::any_of(existential_, [&](Id literal) { return is_new(literal); });
  }

  // Most contradictions need one witness, and the others would only multiply the cases.
  std::optional<LemmaInstance> by_one_witness(unsigned depth) {
    for (const Id literal : existential_) {
      if (!is_new(literal)) continue;
      if (std::optional<LemmaInstance> lemma = refute({{literal}, subject_, depth})) return lemma;
    }
    return std::nullopt;
  }

  std::optional<LemmaInstance> by_all_witnesses(unsigned depth) {
    if (!asks_for_witness()) return std::nullopt;
    std::vector<Id> all = existential_;
    std::stable_partition(all.begin(), all.end(), [&](Id literal) { return is_new(literal); });
    if (!folds_.is_bag(cases_.back())) return all.size() > 1 ? refute({all, subject_, depth}) : std::nullopt;
    // The other literals may go on to speak of a whole multiset, of which the induction takes a part.
    if (all.size() == 1 && !is_parameter_ && neither_.empty()) return std::nullopt;
    return refute({{all[0]}, terms_.with_args(cases_.back(), {part_, others_}), depth});
  }

  // That all members have a property may follow from what an invariant says of each.
  std::optional<LemmaInstance> by_invariants(unsigned depth) {
    const auto is_invariant = [&](const Premise& premise) { return is_about_state(premise); };
    if (std::ranges::none_of(search_.problem.premises, is_invariant)) return std::nullopt;
    for (const Id literal : existential_) {
      if (terms_[literal].shape != Shape::Not || !is_new(literal)) continue;
      if (std::optional<LemmaInstance> lemma = refute({{literal}, subject_, depth, true})) return lemma;
    }
    return std::nullopt;
  }

  // How each count or sum compares with its value for the empty collection, and with the others.
  void add_bounds(std::vector<LemmaInstance>& found) {
    const Operator* less = terms_.signature().builtin_operator(Builtin::Less);
    const auto is_sum = [&](Id term) {
      return terms_[term].shape == Shape::Application && terms_.builtin(term) == Builtin::None &&
             values_.is_integer(terms_[term].sort) && folds_.put(term, subject_, part_, subject_) != term;
    };
    std::vector<Id> sums;
    for (const Id literal : less ? literals_ : std::vector<Id>()) terms_.collect(literal, is_sum, sums);
    sums.resize(std::min(sums.size(), kComparedSums));
    const auto below = [&](Id a, Id b) { return terms_.apply(terms_.signature().symbol_of(less), {a, b}); };
    const auto rule_out = [&](std::vector<Id> supposed) {
      const std::optional<LemmaInstance> lemma =
          is_possible(supposed.back()) ? refute({supposed, subject_, kWitnessesForBound}) : std::nullopt;
      if (lemma) found.push_back(*lemma);
    };
    for (const Id sum : sums) {
      const Id start = at_empty(folds_.put(sum, subject_, part_, subject_));
      if (!values_.is_integer(terms_[start].sort)) continue;
      rule_out({below(sum, start)});
      rule_out({below(start, sum)});
      for (const Id other : sums) {
        if (other != sum && at_empty(folds_.put(other, subject_, part_, subject_)) == start)
          rule_out({below(sum, other)});
      }
      for (const Id literal : existential_) {
        if (!terms_.occurs(sum, literal)) rule_out({literal, terms_.negate(below(start, sum))});
      }
    }
  }

 private:
  struct Plan {
    std::vector<Id> supposed;  // The literals that the lemma denies. The first gets a witness.
    Id whole;                  // What the lemma has for the subject where that is a parameter.
    unsigned depth;            // Of witnesses.
    bool uses_invariants = false;
  };

  [[nodiscard]] bool is_new(Id literal) const {
    return search_.place != FoldSearch::Place::Probe || !contains(search_.problem.assumptions, literal);
  }
  [[nodiscard]] bool is_about_state(const Premise& premise) const {
    return search_.place == FoldSearch::Place::Step && terms_[premise.formula].has_variables &&
           terms_[premise.formula].has_unknowns;
  }
  Id at_empty(Id general) { return normaliser_.normalise(terms_.replace(general, {{part_, cases_[0]}})).term; }

  // For a fold over the subject and further multisets.
  bool is_true_of_no_members(Id literal) {
    std::vector<Id> subjects;
    folds_.add_subjects(literal, subjects);
    return std::ranges::any_of(subjects, [&](Id bag) {
      return folds_.is_bag(bag) && terms_[bag].sort == terms_[subject_].sort &&
             normaliser_.normalise(folds_.put(literal, bag, cases_[0], bag)).term == Id::True;
    });
  }

  // Whether an instance may have terms that the case has not, on which a further instance could be made.
  bool breeds(Id clause) {
    const auto is_compound = [&](Id term) {
      return !terms_.is_boolean(term) && terms_[term].has_variables && terms_[term].shape != Shape::Variable;
    };
    std::vector<Id> found;
    terms_.collect(clause, is_compound, found);
    return !found.empty();
  }

  bool is_possible(Id comparison) {
    std::vector<Id> formulas{comparison};
    kernel::Arithmetic& arithmetic = prover_.bench().kernel.arithmetic();
    std::ranges::copy_if(literals_, std::back_inserter(formulas),
                         [&](Id known) { return arithmetic.occurs_in(known); });
    terms_.work.spent += limits::kWorkOfZ3;
    return arithmetic.is_available() && arithmetic.contradiction(formulas).empty();
  }

  std::optional<LemmaInstance> refute(const Plan& plan) {
    const Id whole = plan.whole;
    std::vector<Id> general;
    for (const Id literal : plan.supposed) general.push_back(folds_.put(literal, subject_, part_, whole));
    const bool is_whole_kept = whole != subject_;
    for (const Id literal : is_whole_kept ? std::vector<Id>() : universal_)
      general.push_back(folds_.put(literal, subject_, part_, whole));
    for (const Id literal : literals_) {
      const bool is_about_subject = folds_.put(literal, subject_, part_, subject_) != literal;
      if (is_whole_kept ? literal != plan.supposed[0]
                        : !is_about_subject || (is_parameter_ && !contains(existential_, literal)))
        general.push_back(folds_.put(literal, subject_, whole, whole));
    }
    const ScopedValue names(prover_.names().in_use, prover_.names().in_use);
    if (!narrow_to_core(plan, general)) return std::nullopt;
    Replacements meanings;
    if (plan.depth == 1 && !plan.uses_invariants && search_.place == FoldSearch::Place::Step)
      tidy(plan, general, meanings);
    Ids denials;
    for (const Id literal : general) add_unique(denials, terms_.negate(literal));
    std::optional<LemmaInstance> lemma = prove(plan, terms_.make(Shape::Or, std::move(denials)), meanings);
    is_cut_short |= !lemma;
    return lemma;
  }

  // False if the probes find no contradiction. The first literal always stays.
  bool narrow_to_core(const Plan& plan, std::vector<Id>& general) {
    std::vector<bool> is_needed(general.size());
    // The empty collection comes last, since it is what the first literal has been chosen to rule out.
    for (auto pattern = cases_.rbegin(); pattern != cases_.rend(); ++pattern) {
      if (!probe(plan, general, *pattern, is_needed)) return false;
    }
    std::vector<Id> core{general[0]};
    for (std::size_t i = 1; i < general.size(); ++i) {
      if (is_needed[i]) core.push_back(general[i]);
    }
    general = std::move(core);
    return true;
  }

  // A lemma with no idle literal, and with an unknown for each parameter whose form is idle, serves more cases.
  void tidy(const Plan& plan, std::vector<Id>& general, Replacements& meanings) {
    const ScopedValue unchanged(is_cut_short, is_cut_short);
    for (const Id literal : general.size() > 2 ? std::vector(general.begin() + 1, general.end()) : std::vector<Id>()) {
      std::vector<Id> fewer = general;
      if (std::erase(fewer, literal) > 0 && narrow_to_core(plan, fewer)) general = std::move(fewer);
    }
    const auto is_parameter = [&](Id term) {
      const Node& node = terms_[term];
      return values_.is_built(term) && !node.args.empty() && !node.has_variables && folds_.is_linear(node.sort);
    };
    std::vector<Id> parameters;
    for (const Id literal : general) terms_.collect(literal, is_parameter, parameters);
    for (const Id parameter : parameters) {
      const Id any = prover_.names().fresh(terms_[parameter].sort);
      std::vector<Id> wider = general;
      for (Id& literal : wider) literal = terms_.replace(literal, {{parameter, any}});
      if (wider == general || !narrow_to_core(plan, wider)) continue;
      general = std::move(wider);
      meanings.push_back({any, parameter});
    }
  }

  // Whether the literals cannot hold of a collection of this form whose rest has no witness for the first.
  bool probe(const Plan& plan, const std::vector<Id>& general, Id pattern, std::vector<bool>& is_needed) {
    const SortId sort = terms_[subject_].sort;
    const Id value = prover_.names().on_unknowns(pattern);
    const Id others = prover_.names().fresh(sort);
    const Replacements instance{{part_, value}, {others_, others}};
    Problem problem{Id::False, {terms_.replace(general[0], instance)}};
    Id of_rest = Id::False;
    for (const Id rest : terms_[value].args) {
      if (!folds_.is_rest(rest, sort)) continue;
      Ids members = terms_[value].args;
      std::ranges::replace(members, rest, others);
      of_rest = terms_.replace(general[0], {{part_, rest}, {others_, terms_.with_args(value, std::move(members))}});
    }
    Normaliser plain(prover_, Normaliser::Mode::Symbolic);
    if (plain.normalise(problem.assumptions[0]).term == plain.normalise(of_rest).term) return true;
    for (std::size_t i = 1; i < general.size(); ++i)
      problem.assumptions.push_back(terms_.replace(general[i], instance));
    const std::vector<Id> given = problem.assumptions;
    problem.assumptions.push_back(terms_.negate(of_rest));
    std::ranges::copy_if(search_.problem.premises, std::back_inserter(problem.premises), [&](const Premise& premise) {
      return !terms_[premise.formula].has_unknowns || (plan.uses_invariants && is_about_state(premise));
    });
    CaseSearch search(prover_, std::move(problem),
                      {.cases = kCasesForProbe, .inductions = plan.depth - 1, .is_probe = true});
    const std::optional<std::vector<Id>> used = search.core();
    is_cut_short |= !used && contains(search.limits(), Limit::Cases);
    if (!used) return false;
    bool is_about_members = contains(*used, terms_.negate(of_rest));
    for (const Id formula : *used) {
      const auto index = static_cast<std::size_t>(std::ranges::find(given, formula) - given.begin());
      if (index == given.size()) continue;
      is_needed[index] = true;
      is_about_members |= terms_[general[index]].has_variables;
    }
    // Otherwise the case is impossible whatever the collection is, and a split will show that.
    return is_about_members;
  }

  std::optional<LemmaInstance> prove(const Plan& plan, Id clause, const Replacements& meanings) {
    std::vector<Id> leaves = terms_.leaves(clause, Shape::Variable);
    for (const Id unknown : terms_.leaves(clause, Shape::Unknown)) {
      if (terms_[unknown].leaf.is_variable() && !plan.uses_invariants) leaves.push_back(unknown);
    }
    Replacements names;
    Replacements values;
    for (const Id leaf : leaves) {
      names.push_back({leaf, numbered_variable(terms_, terms_[leaf].sort, "", names.size())});
      values.push_back({names.back().to, leaf == part_     ? subject_
                                         : leaf == others_ ? cases_[0]
                                                           : terms_.replace(leaf, meanings)});
    }
    const Id formula = terms_.replace(clause, names);
    // A lemma that has failed is not tried again, so it must not fail for what the search has spent before.
    std::uint64_t spent = 0;
    std::optional<std::size_t> lemma;
    {
      const ScopedValue own_fuel(prover_.fuel(), Fuel{0, kStepsForFoldLemma});
      Induction induction(prover_, search_.problem.premises, search_.witnesses - 1);
      for (const Premise& premise : search_.problem.premises) {
        if (plan.uses_invariants && is_about_state(premise)) induction.admit(premise);
      }
      induction.fix_parameters(replacement_for(names, others_));
      lemma = induction.prove(formula, replacement_for(names, part_));
      spent = prover_.fuel().spent;
    }
    if (!lemma) {
      prover_.fuel().spent += spent;
      return std::nullopt;
    }
    prover_.lemmas[*lemma].is_hypothesis = !breeds(formula);
    return LemmaInstance{*lemma, terms_.replace(formula, values), values};
  }

  Normaliser& normaliser_;
  Prover& prover_;
  const Values& values_;
  TermPool& terms_;
  Folds folds_;
  const FoldSearch& search_;
  const std::vector<Id>& literals_;
  Id subject_;
  const Ids& cases_;
  Id part_;    // The variable of the induction.
  Id others_;  // What a multiset has beside that.
  std::vector<Id> existential_;
  std::vector<Id> universal_;
  std::vector<Id> neither_;
  bool is_parameter_ = false;
};

}  // namespace

bool has_only_quantifiers(Normaliser& normaliser, const CaseState& state) {
  TermPool& terms = normaliser.terms();
  const Reading& reading = normaliser.prover().reading();
  const Folds folds(normaliser.prover());
  // On a list the probes try only one order of the witnesses, which matters unless it is just asked for its members.
  std::vector<SymbolId> on_lists;
  // It changes nothing but the collection, and the rest can decide the whole.
  const auto quantifies = [&](const RecursiveCall& recursive, Id deciding) {
    const Equation& equation = *recursive.equation;
    const Ids& before = terms[equation.lhs].args;
    const Ids& after = terms[recursive.call].args;
    if (before.size() != after.size()) return false;
    for (std::size_t place = 0; place < before.size(); ++place) {
      const bool is_rest = folds.runs_over(recursive.call, place) && contains(terms[before[place]].args, after[place]);
      if (before[place] != after[place] && !is_rest) return false;
      if (is_rest && !folds.is_bag(before[place])) add_unique(on_lists, terms[recursive.call].symbol);
    }
    if (on_lists.size() > 1) return false;
    return normaliser.normalise(terms.replace(equation.rhs, {{recursive.call, deciding}})).term == deciding;
  };
  return std::ranges::all_of(reading.equations().reach(state.formulas(terms)), [&](SymbolId symbol) {
    const Recursion* recursion = reading.recursions().of(symbol);
    const auto is_decided_by = [&](Id deciding) {
      return std::ranges::all_of(recursion->calls, [&](const RecursiveCall& recursive) {
        return terms.is_boolean(recursive.call) && quantifies(recursive, deciding);
      });
    };
    return !recursion || (recursion->symbols.size() == 1 && (is_decided_by(Id::False) || is_decided_by(Id::True)));
  });
}

FoldResult find_fold_lemmas(Normaliser& normaliser, const CaseState& state, const FoldSearch& search) {
  const std::vector<Id> literals = state.formulas(normaliser.terms());
  std::vector<Id> subjects;
  for (const Id literal : literals) Folds(normaliser.prover()).add_subjects(literal, subjects);
  std::vector<FoldLemmas> each;
  for (const Id subject : subjects) each.emplace_back(normaliser, search, literals, subject);
  const bool is_in_probe = search.place == FoldSearch::Place::Probe;
  FoldResult result{.needs_more_witnesses = std::ranges::any_of(each, &FoldLemmas::asks_for_witness)};
  // One witness may call for the next without end, so the outermost search deepens step by step.
  for (unsigned depth = is_in_probe ? std::max(search.witnesses, 1U) : 1;
       depth <= search.witnesses && std::exchange(result.needs_more_witnesses, false); ++depth) {
    for (const auto way : {&FoldLemmas::by_one_witness, &FoldLemmas::by_all_witnesses, &FoldLemmas::by_invariants}) {
      for (FoldLemmas& lemmas : each) {
        if (const std::optional<LemmaInstance> lemma = (lemmas.*way)(depth)) return {{*lemma}};
        result.needs_more_witnesses |= std::exchange(lemmas.is_cut_short, false);
      }
    }
  }
  for (FoldLemmas& lemmas : each) {
    if (!is_in_probe) lemmas.add_bounds(result.lemmas);
  }
  return result;
}

}  // namespace doppio::solve
