#include "prove/audit/lemmas.h"

#include <fmt/core.h>

#include "prove/audit/formula.h"
#include "prove/cover/gaps.h"
#include "support/budget.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

// Goals that show something together.
using Proof = std::vector<std::size_t>;
using Proofs = std::vector<Proof>;

constexpr auto kLemmaWords = std::to_array<std::string_view>({"lem", "lm", "ih", "hyp", "th", "prop", "ax"});

bool is_predicate(const Expr& formula) { return formula.is_application() && formula.op()->builtin() == Builtin::None; }

// Whether no other case of the goal takes the literal's left side another way.
bool is_one_sided(const Goal& goal, const Literal& literal) {
  return std::ranges::none_of(goal.cases, [&](const GoalCase& in) {
    return std::ranges::any_of(in.literals, [&](const Literal& other) {
      return other.has_atom_of(literal) ? other.holds != literal.holds : other.left == literal.left;
    });
  });
}

class LemmaAudit {
 public:
  LemmaAudit(std::span<Goal> goals, std::span<const Induction> inductions, std::vector<Finding>& findings)
      : goals_(goals), inductions_(inductions), findings_(findings), needs_(goals.size()), descents_(goals.size()) {}

  void run() {
    list_statements();
    for (Goal& goal : goals_) find_conditions(goal);
    list_statements();
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      find_lemma_instances(index);
      trace(index);
    }
    report_climbs();
    report_circles();
  }

 private:
  struct Statement {
    Expr formula;
    Proof proof;
  };
  struct Need {
    const Proofs* proofs;
    const GoalCase* in;
    Reliance reliance;
  };
  // A need for a larger state than the goal's own, or for an unrelated one.
  struct Climb {
    std::size_t goal;
    Need need;
    Expr state;
  };

  void list_statements() {
    statements_.clear();
    known_.clear();
    const auto add = [&](const Goal& goal, FunctionRef<Expr(const Expr&)> generalise, const Proof& proof) {
      const Expr body = goal.stage->unfolded(goal.formula);
      for (Expr formula : {goal.formula, body ? goal.stage->canonical(body) : body}) {
        if (!formula) continue;
        for (auto condition = goal.conditions.rbegin(); condition != goal.conditions.rend(); ++condition)
          formula = goal.stage->apply(Builtin::Implies, {*condition, formula});
        statements_.push_back({generalise(formula), proof});
      }
    };
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      const Goal& goal = goals_[index];
      add(goal, [&](const Expr& formula) { return goal.stage->generalised(formula); }, {index});
      if (is_predicate(goal.formula)) claimed_predicates_.insert(goal.formula.op()->name);
    }
    for (const Induction& induction : inductions_) {
      const Goal& step = goals_[induction.step];
      add(
          step, [&](const Expr& formula) { return induction.statement(*step.stage, formula); }, induction.members);
    }
  }

  // What was shown with further equations for the operators of `stage` need not hold without them.
  bool carries_over(const Proof& proof, Stage& stage) const {
    return std::ranges::all_of(proof, [&](std::size_t index) {
      return std::ranges::all_of(goals_[index].cases, [&](const GoalCase& in) {
        return in.home == &stage || stage.has_definitions_of(*in.home);
      });
    });
  }

  const Proofs& proofs_of(Stage& stage, const Expr& formula) {
    const Expr general = stage.generalised(formula);
    std::unique_ptr<Proofs>& known = known_[{&stage, general}];
    if (known) return *known;
    known = std::make_unique<Proofs>();
    const Expr conclusion = conclusion_of(general);
    std::vector<ValuePattern> instances;
    Proof by_instances;
    for (const Statement& statement : statements_) {
      const auto is_alike = [&](const Expr& subject) {
        return subject.is_application() && statement.formula.is_application() &&
               subject.op()->name == statement.formula.op()->name;
      };
      const Expr own = is_alike(general) || is_alike(conclusion) ? stage.adopt(statement.formula) : Expr();
      if (!own || !carries_over(statement.proof, stage)) continue;
      if (stage.match(own, general) || (!conclusion.is(general) && stage.match(own, conclusion))) {
        add_unique(*known, statement.proof);
      } else if (stage.match(general, own)) {
        instances.push_back({own});
        by_instances.insert(by_instances.end(), statement.proof.begin(), statement.proof.end());
      }
    }
    if (known->empty() && !instances.empty() &&
        find_gaps(stage.engine(), stage.generators(), general, instances).is_covered())
      known->push_back(by_instances);
    return *known;
  }

  // It is about the same function as the goal, with a constant where the goal builds on that constant.
  static bool looks_like_hypothesis(const Goal& goal, const Expr& premise) {
    Stage& stage = *goal.stage;
    const auto subject = [](const Expr& formula) { return is_equality(formula) ? formula.arg(0) : formula; };
    const Expr claimed = subject(goal.formula);
    if (claimed.args().empty() || claimed.op() != subject(premise).op()) return false;
    return any_subterm(goal.formula, [&](const Expr& part) {
      return !part.args().empty() && stage.generators().is_constructor(part.op()) && !occurs_in(part, premise) &&
             std::ranges::any_of(part.args(), [&](const Expr& smaller) {
               return stage.is_arbitrary(smaller) && stage.same_kind(smaller, part) && occurs_in(smaller, premise);
             });
    });
  }

  // A premise that every case has, and that the score does not show, belongs to the claim.
  void find_conditions(Goal& goal) {
    if (goal.is_invariant_step) return;
    for (const Reliance& premise : std::vector(goal.cases.front().reliances)) {
      const auto is_it = [&](const Reliance& other) { return !other.source && other.formula == premise.formula; };
      const auto has_it = [&](const GoalCase& in) { return std::ranges::any_of(in.reliances, is_it); };
      if (premise.source || !std::ranges::all_of(goal.cases, has_it)) continue;
      if (!proofs_of(*goal.stage, premise.formula).empty() && (goal.in_induction || premise.formula != goal.formula))
        continue;
      if (goal.is_obligation() && looks_like_hypothesis(goal, premise.formula)) {
        const GoalCase& in = goal.cases.front();
        findings_.push_back({FindingKind::Unjudged, goal.place(),
                             fmt::format("the premise {} looks like an induction hypothesis, but of no induction that "
                                         "is complete here",
                                         text_of(goal, in, premise))});
      }
      goal.conditions.push_back(premise.formula);
      for (GoalCase& in : goal.cases) std::erase_if(in.reliances, is_it);
    }
  }

  // Labelled as a lemma, about an invariant that the score proves, or between computed terms in an equational proof.
  bool looks_like_lemma(const Goal& goal, const Literal& literal) {
    const auto is_computed = [&](const Expr& side) {
      return any_subterm(side, [&](const Expr& part) {
        return !part.args().empty() && !goal.stage->generators().is_constructor(part.op());
      });
    };
    const auto names_a_lemma = [](Name label) {
      std::string word = label.str();
      std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
      return std::ranges::any_of(kLemmaWords,
                                 [&](std::string_view part) { return word.find(part) != std::string::npos; });
    };
    if (std::ranges::any_of(literal.source->labels, names_a_lemma)) return true;
    if (!literal.holds) return false;
    if (is_truth_value(literal.right))
      return goal.is_invariant_step && is_predicate(literal.left) &&
             claimed_predicates_.contains(literal.left.op()->name);
    return is_equality(goal.formula) && is_computed(literal.left) && is_computed(literal.right);
  }

  void find_lemma_instances(std::size_t index) {
    Goal& goal = goals_[index];
    HashMap<Expr, bool> is_lemma;
    std::vector<std::pair<GoalCase*, const Axiom*>> moved;
    for (GoalCase& in : goal.cases) {
      for (const Literal& literal : in.literals) {
        if (!literal.source) continue;
        const Expr formula = literal.formula(*goal.stage);
        const auto [entry, is_new] = is_lemma.emplace(formula, false);
        if (is_new && is_one_sided(goal, literal)) {
          entry->second = looks_like_lemma(goal, literal) ||
                          std::ranges::any_of(proofs_of(*goal.stage, formula), [&](const Proof& proof) {
                            return goal.in_induction || proof != Proof{index} || is_smaller(in, formula);
                          });
        }
        if (!entry->second) continue;
        in.reliances.push_back({formula, literal.source});
        moved.emplace_back(&in, literal.source);
      }
    }
    for (const auto& entry : moved)
      std::erase_if(entry.first->literals, [&](const Literal& literal) { return literal.source == entry.second; });
  }

  // The hypothesis of an induction whose cases are written `eq x = s(y)`: it speaks of `y`, and not of `x`.
  static bool is_smaller(const GoalCase& in, const Expr& formula) {
    return std::ranges::any_of(in.literals, [&](const Literal& literal) {
      return literal.holds && is_constant(literal.left) && !occurs_in(literal.left, formula) &&
             !occurs_in(literal.right, formula) && std::ranges::any_of(literal.right.args(), [&](const Expr& part) {
               return is_local(part) && occurs_in(part, formula);
             });
    });
  }

  // Invariants are proved together: a step may assume each of them of the state before it.
  static bool is_about_state_before(const Goal& goal, const Expr& formula) {
    return std::ranges::any_of(goal.smaller, [&](const Expr& before) {
      return occurs_in(before, formula) && !any_subterm(formula, [&](const Expr& part) {
               return !part.is_literal() && part != before && goal.stage->same_kind(part, before) &&
                      (part.is_variable() || (part.is_application() && occurs_in(before, part) &&
                                              goal.stage->generators().is_constructor(part.op())));
             });
    });
  }

  // A term of a kind that some induction runs over, which `formula` speaks of and the goal does not; else null.
  [[nodiscard]] Expr other_state(const Goal& goal, const Expr& formula) const {
    Stage& stage = *goal.stage;
    Expr state;
    for (const Induction& induction : inductions_) {
      const Expr smaller = stage.adopt(induction.smaller);
      const auto is_other = [&](const Expr& part) {
        if (part.is_literal() || !stage.same_kind(part, smaller) || occurs_in(part, goal.formula)) return false;
        if (part.is_ground() && stage.arbitrary_constants(part).empty()) return false;
        state = part;
        return true;
      };
      if (smaller && any_subterm(formula, is_other)) break;
    }
    return state;
  }

  void trace(std::size_t index) {
    const Goal& goal = goals_[index];
    for (const Induction& induction : inductions_) {
      if (goal.smaller.empty() || !contains(induction.members, index)) continue;
      for (const std::size_t member : induction.members) add_unique(descents_[index], member);
    }
    std::vector<const Stage*> homes;
    for (const GoalCase& in : goal.cases) {
      for (const Reliance& reliance : in.reliances) {
        const Proofs& proofs = proofs_of(*goal.stage, reliance.formula);
        if (proofs.empty()) {
          trust(goal, in, reliance);
        } else if (is_about_state_before(goal, reliance.formula) || is_smaller(in, reliance.formula)) {
          for (const Proof& proof : proofs) {
            for (const std::size_t member : proof) add_unique(descents_[index], member);
          }
        } else {
          need(index, {&proofs, &in, reliance});
          if (const Expr state = other_state(goal, reliance.formula))
            climbs_.push_back({index, {&proofs, &in, reliance}, state});
        }
      }
      if (contains(homes, in.home)) continue;
      homes.push_back(in.home);
      for (const Axiom* axiom : in.home->imported_claims()) {
        if (axiom->lhs.is_ground() && !in.home->arbitrary_constants(axiom->lhs).empty()) continue;
        const Reliance reliance{goal.stage->adopt(in.home->formula_of(*axiom)), axiom};
        if (!reliance.formula || proofs_of(*goal.stage, reliance.formula).empty()) {
          trust(goal, in, reliance);
        } else {
          need(index, {&proofs_of(*goal.stage, reliance.formula), &in, reliance});
        }
      }
    }
  }

  void need(std::size_t index, Need need) {
    const auto is_same = [&](const Need& known) { return known.proofs == need.proofs && !known.reliance.source; };
    if (std::ranges::none_of(needs_[index], is_same)) needs_[index].push_back(std::move(need));
  }

  static std::string text_of(const Goal& goal, const GoalCase& in, const Reliance& reliance) {
    return quote(reliance.source ? Printer(*goal.stage->module()).axiom(*reliance.source)
                                 : goal.text(reliance.formula, in));
  }

  static SourcePlace place_of(const GoalCase& in, const Reliance& reliance) {
    return SourcePlace::of(reliance.source ? reliance.source->span : in.passage->span);
  }

  // Once for each lemma, however many cases use it.
  void trust(const Goal& goal, const GoalCase& in, const Reliance& reliance) {
    if (!in.passage->is_obligation()) return;
    const bool by_name = !reliance.source && is_predicate(reliance.formula);
    const std::string key = by_name            ? reliance.formula.op()->name.str()
                            : reliance.formula ? spelling_of(goal.stage->generalised(reliance.formula))
                                               : location_of(reliance.source->span);
    if (!trusted_.insert(key).second) return;
    findings_.push_back({FindingKind::Lemma, place_of(in, reliance),
                         fmt::format("{} is used as a lemma, and is not proved here", text_of(goal, in, reliance))});
  }

  [[nodiscard]] bool reaches(std::size_t from, std::size_t target, std::vector<bool>& seen) const {
    budget::poll();
    if (from == target) return true;
    if (seen[from]) return false;
    seen[from] = true;
    return std::ranges::any_of(needs_[from], [&](const Need& need) { return leads_to(need, target, seen); });
  }

  [[nodiscard]] bool leads_to(const Need& need, std::size_t target, std::vector<bool>& seen) const {
    return std::ranges::any_of(*need.proofs, [&](const Proof& proof) {
      return std::ranges::any_of(proof, [&](std::size_t goal) { return reaches(goal, target, seen); });
    });
  }

  // The fewest steps to a smaller state on a way from the proof to `target`; nothing if there is no way.
  [[nodiscard]] std::optional<std::size_t> descents_to(const Proof& proof, std::size_t target) const {
    std::vector<bool> seen(goals_.size());
    Proof level = proof;
    for (std::size_t descents = 0; !level.empty(); ++descents) {
      Proof lower;
      while (!level.empty()) {
        budget::poll();
        const std::size_t goal = level.back();
        level.pop_back();
        if (goal == target) return descents;
        if (seen[goal]) continue;
        seen[goal] = true;
        lower.insert(lower.end(), descents_[goal].begin(), descents_[goal].end());
        for (const Need& need : needs_[goal]) {
          // One goal that shows it is enough, though that goal is also part of an induction.
          const Proof& next = *std::ranges::min_element(*need.proofs, {}, [](const Proof& one) { return one.size(); });
          level.insert(level.end(), next.begin(), next.end());
        }
      }
      level = std::move(lower);
    }
    return std::nullopt;
  }

  // A circle is an induction only if the state gets smaller around it, which a climb may undo.
  void report_climbs() {
    for (const Climb& climb : climbs_) {
      const Goal& goal = goals_[climb.goal];
      const Need& need = climb.need;
      std::size_t descents = 0;
      const bool returns = std::ranges::all_of(*need.proofs, [&](const Proof& proof) {
        const std::optional<std::size_t> fewest = descents_to(proof, climb.goal);
        descents = std::max(descents, fewest.value_or(0));
        return fewest.has_value();
      });
      // A circle with no descent at all is left to `report_circles`.
      if (!returns || descents == 0 || !need.in->passage->is_obligation() || !is_applied(goal, need)) continue;
      const auto is_state = [&](const Expr& arg) { return goal.stage->same_kind(arg, climb.state); };
      const auto is_goals_state = [&](const Expr& arg) { return is_state(arg) && occurs_in(arg, climb.state); };
      const bool is_certain = descents == 1 && is_predicate(need.reliance.formula) &&
                              std::ranges::count_if(need.reliance.formula.args(), is_state) == 1 &&
                              climb.state.is_application() &&
                              goal.stage->generators().is_constructor(climb.state.op()) &&
                              std::ranges::any_of(goal.formula.args(), is_goals_state);
      const std::string used = text_of(goal, *need.in, need.reliance);
      findings_.push_back({is_certain ? FindingKind::Circular : FindingKind::Unjudged,
                           place_of(*need.in, need.reliance),
                           is_certain ? used + " is about a later state, and its own proof needs this goal"
                                      : "that the use of " + used + " is not circular: its proof needs this goal"});
    }
  }

  // Leaves the needs that lie on a circle, or lead to one.
  void drop_founded() {
    std::vector<bool> founded(goals_.size());
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t index = 0; index < goals_.size(); ++index) {
        std::erase_if(needs_[index], [&](const Need& need) {
          return std::ranges::any_of(*need.proofs, [&](const Proof& proof) {
            return std::ranges::all_of(proof, [&](std::size_t goal) { return founded[goal]; });
          });
        });
        if (needs_[index].empty() && !founded[index]) founded[index] = changed = true;
      }
    }
  }

  // A block often states its induction hypothesis first, and then reduces the base case too.
  static bool is_applied(const Goal& goal, const Need& need) {
    struct Watch final : Observer {
      void on_rewrite(const Axiom& axiom) override {
        applied |= axiom.span.file == span.file && axiom.span.begin == span.begin;
      }
      Span span;
      bool applied = false;
    } watch;
    if (!need.reliance.source) return true;
    watch.span = need.reliance.source->span;
    goal.stage->engine().reduce(*need.in->passage->module, need.in->passage->term,
                                {.counted = true, .observer = &watch, .symbol_limit = 1});
    return watch.applied;
  }

  void report_circles() {
    // A goal that is simply an instance of what it assumes shows nothing, but claims nothing either.
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      std::erase_if(needs_[index], [&](const Need& need) {
        const bool is_itself = !goals_[index].in_induction && *need.proofs == Proofs{{index}};
        if (is_itself) trust(goals_[index], *need.in, need.reliance);
        return is_itself;
      });
    }
    drop_founded();
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      std::erase_if(needs_[index], [&](const Need& need) { return !is_applied(goals_[index], need); });
    }
    drop_founded();
    for (std::size_t index = 0; index < goals_.size(); ++index) {
      for (const Need& need : needs_[index]) {
        std::vector<bool> seen(goals_.size());
        if (!need.in->passage->is_obligation() || !leads_to(need, index, seen)) continue;
        findings_.push_back(
            {FindingKind::Circular, place_of(*need.in, need.reliance),
             fmt::format("{} is assumed in its own proof", text_of(goals_[index], *need.in, need.reliance)),
             "an induction hypothesis may only speak of the constant that the step builds on"});
      }
    }
  }

  std::span<Goal> goals_;
  std::span<const Induction> inductions_;
  std::vector<Finding>& findings_;
  std::vector<Statement> statements_;
  HashSet<Name> claimed_predicates_;
  HashMap<std::pair<const Stage*, Expr>, std::unique_ptr<Proofs>> known_;
  std::vector<std::vector<Need>> needs_;
  std::vector<Proof> descents_;  // For each goal, those that it uses of a smaller state.
  std::vector<Climb> climbs_;
  HashSet<std::string> trusted_;
};

}  // namespace

void audit_lemmas(std::span<Goal> goals, std::span<const Induction> inductions, std::vector<Finding>& findings) {
  LemmaAudit(goals, inductions, findings).run();
}

}  // namespace doppio::audit
