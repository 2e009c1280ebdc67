#include "prove/audit/splits.h"

#include <fmt/format.h>

#include "prove/audit/block_text.h"
#include "prove/audit/case_tree.h"
#include "prove/audit/formula.h"
#include "prove/cover/gaps.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

constexpr Effort kGlance{.cases = 50, .induction = false, .counter_model = false};
constexpr Effort kThorough{.cases = 400};
constexpr std::size_t kLargestShape = 3;
constexpr std::size_t kMostMissing = 10;
constexpr std::size_t kMostHoles = 2000;

using Path = std::vector<Branch>;

class SplitAudit {
 public:
  SplitAudit(const Goal& goal, std::span<const Goal> goals, std::vector<Finding>& findings)
      : goal_(goal), stage_(*goal.stage), goals_(goals), findings_(findings) {}

  // For each case, whether it is needed.
  std::vector<bool> run() {
    find_common();
    const CaseTreeWalk walk = walk_cases(goal_.cases, given_, [&](const Hole& hole) {
      judge(hole);
      return missing_ < kMostMissing && ++holes_ < kMostHoles;
    });
    if (!walk.complete && missing_ == 0) leave_unjudged(goal_.cases.front(), {});
    return walk.complete ? walk.used : std::vector<bool>(goal_.cases.size(), true);
  }

 private:
  // What every case assumes is a hypothesis of the goal, as far as anyone can tell, and is stated as such.
  void find_common() {
    const GoalCase& first = goal_.cases.front();
    const auto in_all = [&](FunctionRef<bool(const GoalCase&)> test) { return std::ranges::all_of(goal_.cases, test); };
    lemmas_ = first.definitions;
    for (const Reliance& reliance : first.reliances) {
      const auto has_it = [&](const GoalCase& in) {
        return std::ranges::count(in.reliances, reliance.formula, &Reliance::formula) > 0;
      };
      if (reliance.source && in_all(has_it)) lemmas_.push_back(reliance.formula);
    }
    std::vector<Literal> stated;
    for (const Literal& literal : first.literals) {
      const auto is_it = [&](const Literal& other) {
        return other.source && other.has_atom_of(literal) && other.holds == literal.holds;
      };
      if (goal_.is_invariant_step ||
          !in_all([&](const GoalCase& in) { return std::ranges::any_of(in.literals, is_it); }))
        continue;
      given_.push_back(literal);
      if (stage_.contradict({stage_.apply(Builtin::Not, {literal.formula(stage_)})}, {}, kGlance) !=
          Answer::Status::Proved)
        stated.push_back(literal);
    }
    if (stated.empty()) return;
    findings_.push_back(
        {FindingKind::Assumption, goal_.place(),
         fmt::format("{} is shown only where {}", claim(first), listed(write_block(goal_, first, stated)))});
  }

  [[nodiscard]] std::string claim(const GoalCase& in) const {
    return quote(Printer(*in.passage->module).term(conclusion_of(in.passage->term)));
  }

  static std::string listed(const BlockText& text, std::size_t from = 0) {
    std::vector<std::string> quoted;
    for (const std::string& equation : std::span(text.equations).subspan(from)) quoted.push_back(quote(equation));
    return fmt::format("{}", fmt::join(quoted, " and "));
  }

  // The local constants of a denied equation, where nothing before it has said that they exist.
  [[nodiscard]] Exprs witnesses(const Path& path, const Branch& branch) const {
    if (branch.written || branch.literal.holds) return {};
    Exprs locals = stage_.arbitrary_constants(branch.literal.right);
    std::erase_if(locals, [&](const Expr& constant) {
      const auto brings_it = [&](const Literal& other) { return other.holds && occurs_in(constant, other.right); };
      return !is_local(constant) || std::ranges::any_of(given_, brings_it) ||
             std::ranges::any_of(path, brings_it, &Branch::literal);
    });
    return locals;
  }

  // "There are no such witnesses" is no formula, so those branches are left out.
  Answer::Status impossible(const Path& path, Exprs formulas, Effort effort) {
    std::ranges::copy(goal_.conditions, std::back_inserter(formulas));
    for (const Literal& literal : given_) formulas.push_back(literal.formula(stage_));
    for (const Branch& branch : path) {
      if (witnesses(path, branch).empty()) formulas.push_back(branch.literal.formula(stage_));
    }
    return stage_.contradict(formulas, lemmas_, effort);
  }

  // The case may belong to a more general goal, or be written into the goal, as in `red inv(try(s,k),k)` for `i = k`.
  bool is_shown_elsewhere(const Path& path) {
    Expr instance = goal_.formula;
    for (const Branch& branch : path) {
      const Literal& literal = branch.literal;
      const bool backwards = !stage_.is_arbitrary(literal.left);
      const Expr& constant = backwards ? literal.right : literal.left;
      if (!literal.holds || !stage_.is_arbitrary(constant)) continue;
      instance = replace_subterms(instance, [&](const Expr& part) {
        return part != constant ? Expr() : backwards ? literal.left : literal.right;
      });
    }
    Exprs outside;
    for (const Goal& other : goals_) {
      const bool is_alike = &other != &goal_ && other.formula.is_application() && instance.is_application() &&
                            other.formula.op()->name == instance.op()->name;
      const Expr pattern = is_alike ? other.pattern_on(stage_) : Expr();
      const std::optional<Substitution> match = pattern ? stage_.match(pattern, instance) : std::nullopt;
      if (!match) continue;
      for (const GoalCase& in : other.cases) {
        if (const Expr assumed = stage_.adopt(assumptions_of(other, in)))
          outside.push_back(stage_.apply(Builtin::Not, {substitute(assumed, *match)}));
      }
    }
    return !outside.empty() && impossible(path, outside, kThorough) == Answer::Status::Proved;
  }

  // As one formula, over the variables of the goal's pattern.
  static Expr assumptions_of(const Goal& goal, const GoalCase& in) {
    const Stage& stage = *goal.stage;
    Expr all = stage.apply(Builtin::True);
    for (const Expr& condition : goal.conditions) all = stage.apply(Builtin::And, {all, condition});
    for (const Literal& literal : in.literals) all = stage.apply(Builtin::And, {all, literal.formula(stage)});
    return stage.generalised(stage.apply(Builtin::Implies, {goal.formula, all})).arg(1);
  }

  // Without the branches that no block wrote and that follow from the others.
  Path essential(Path path) {
    for (std::size_t i = path.size(); i-- > 0;) {
      if (path[i].written || !path[i].literal.source || std::ranges::count(path, false, &Branch::written) == 1)
        continue;
      Path others = path;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      Literal denied = path[i].literal;
      denied.holds = !denied.holds;
      if (impossible(others, {denied.formula(stage_)}, kGlance) == Answer::Status::Proved) path = std::move(others);
    }
    return path;
  }

  struct Shapes {
    std::vector<ValuePattern> general;  // With variables for all constants.
    bool has_theory = false;
    bool is_detailed = false;  // One of them is too large to be anything but an example.
    Gaps gaps;
  };

  [[nodiscard]] bool denies_shape(const Path& path, const Branch& branch, const Expr& left) const {
    const Literal& literal = branch.literal;
    return !literal.holds && literal.left == left &&
           (!stage_.is_arbitrary(literal.right) || !witnesses(path, branch).empty());
  }

  // The constructor terms that the path says `left` is not.
  Shapes shapes_denied(const Path& path, const Expr& left) {
    Shapes shapes;
    for (const Branch& branch : path) {
      const Literal& literal = branch.literal;
      if (!denies_shape(path, branch, left)) continue;
      shapes.general.push_back({stage_.generalised(literal.right)});
      std::size_t size = 0;
      shapes.is_detailed |=
          any_subterm(literal.right, [&](const Expr& part) { return !part.args().empty() && ++size > kLargestShape; });
      shapes.has_theory |= any_subterm(
          literal.right, [](const Expr& part) { return part.is_application() && part.op()->attributes.comm; });
    }
    const Expr any = stage_.generators().new_variable(stage_.module()->signature().sorts().sort(stage_.sort_of(left)));
    shapes.gaps = find_gaps(stage_.engine(), stage_.generators(), any, shapes.general);
    return shapes;
  }

  // The ways in which `left` can be none of the denied terms, that the rest of the path allows.
  std::vector<Path> remaining_shapes(const Path& path, const Expr& left, const Shapes& shapes) {
    Path others = path;
    std::erase_if(
        others, [&](const Branch& branch) { return branch.literal.left == left && !witnesses(path, branch).empty(); });
    std::vector<Path> remaining;
    const auto consider = [&](const Expr& shape, const std::vector<std::pair<Expr, Expr>>& distinct) {
      Path extended = others;
      extended.push_back({{left, shape, true}, true});
      for (const auto& [a, b] : distinct) extended.push_back({{a, b, false}, true});
      if (impossible(extended, {}, kThorough) != Answer::Status::Proved && !is_shown_elsewhere(extended))
        remaining.push_back(essential(std::move(extended)));
    };
    for (const ValuePattern& missing : shapes.gaps.missing) consider(missing.term, missing.distinct);
    for (const Branch& branch : path) {
      const Literal& literal = branch.literal;
      if (!denies_shape(path, branch, left)) continue;
      const Exprs free = witnesses(path, branch);
      const Exprs constants = stage_.arbitrary_constants(literal.right);
      const Expr shape = stage_.generalised(literal.right);
      const Exprs variables = variables_of(shape);
      for (std::size_t i = 0; i < constants.size() && constants.size() == variables.size(); ++i) {
        if (!contains(free, constants[i])) consider(shape, {{variables[i], constants[i]}});
      }
    }
    return remaining;
  }

  // An author who lists all the constructors has split in full, even where an incomplete operator adds other values.
  bool denies_every_value(const Path& path) {
    Path values;
    std::ranges::copy_if(path, std::back_inserter(values), [&](const Branch& branch) {
      const Expr& right = branch.literal.right;
      return !branch.literal.holds && !is_truth_value(right) && stage_.arbitrary_constants(right).empty();
    });
    return std::ranges::any_of(values, [&](const Branch& branch) {
      return !branch.written && shapes_denied(values, branch.literal.left).gaps.is_covered();
    });
  }

  void judge(const Hole& hole) {
    if (impossible(hole.path, {}, kGlance) == Answer::Status::Proved) return;
    if (denies_every_value(hole.path) || is_shown_elsewhere(hole.path)) return;
    const bool is_presumed =
        std::ranges::any_of(hole.path, [](const Branch& branch) { return !branch.written && !branch.literal.source; });
    const Answer::Status status = is_presumed ? Answer::Status::Unknown : impossible(hole.path, {}, kThorough);
    if (status == Answer::Status::Proved) return;
    const GoalCase& model = goal_.cases[hole.nearest];
    const Path path = essential(hole.path);
    Path unwritten;
    std::ranges::copy_if(path, std::back_inserter(unwritten), [](const Branch& branch) { return !branch.written; });
    const bool on_one_term = std::ranges::all_of(unwritten, [&](const Branch& branch) {
      return !branch.literal.holds && branch.literal.left == unwritten.front().literal.left;
    });
    const auto quantified =
        std::ranges::find_if(path, [&](const Branch& branch) { return !witnesses(path, branch).empty(); });
    if (quantified != path.end()) {
      const Shapes shapes = shapes_denied(path, quantified->literal.left);
      const std::vector<Path> remaining = remaining_shapes(path, quantified->literal.left, shapes);
      if (shapes.gaps.decided && remaining.empty()) return;
      if (path.size() == 1 && shapes.has_theory) return report(model, {}, path);
      const bool is_described = shapes.gaps.decided && !shapes.is_detailed &&
                                !stage_.generators().is_open(stage_.sort_of(quantified->literal.left));
      if (!on_one_term || !is_described || (shapes.has_theory && unwritten.size() == 1))
        return leave_unjudged(model, path);
      for (const Path& missing : remaining) report(model, missing, unwritten);
      return;
    }
    if (is_presumed || unwritten.size() <= 1) return report(model, path, unwritten);
    if (on_one_term && is_list_of_values(unwritten)) return leave_unjudged(model, path);
    on_one_term || status == Answer::Status::Refuted ? report(model, path, unwritten) : leave_unjudged(model, path);
  }

  // Alternatives that name values of a sort whose constructors are not declared, or a few examples of an endless one.
  bool is_list_of_values(const Path& alternatives) {
    const SortId sort = stage_.sort_of(alternatives.front().literal.left);
    const bool are_values = std::ranges::all_of(
        alternatives, [&](const Branch& branch) { return stage_.arbitrary_constants(branch.literal.right).empty(); });
    const bool is_loose =
        stage_.generators().is_open(sort) && stage_.module()->signature().sorts().sort(sort)->role == SortRole::None;
    return are_values && (is_loose || (!stage_.generators().is_finite(sort) && !goal_.is_invariant_step));
  }

  [[nodiscard]] BlockText block_for(const GoalCase& model, const Path& path) const {
    std::vector<Literal> literals = given_;
    std::ranges::transform(path, std::back_inserter(literals), &Branch::literal);
    return write_block(goal_, model, literals);
  }

  // A constant of the goal, where the alternatives would be all the constructors if it were new; else null.
  Expr stale_constant(const Path& unwritten) {
    if (unwritten.size() < 2 || !shapes_denied(unwritten, unwritten.front().literal.left).gaps.is_covered()) return {};
    for (const Branch& branch : unwritten) {
      for (const Expr& constant : stage_.arbitrary_constants(branch.literal.right)) {
        if (constant != branch.literal.right && occurs_in(constant, goal_.formula)) return constant;
      }
    }
    return {};
  }

  void report(const GoalCase& model, const Path& path, const Path& unwritten) {
    ++missing_;
    Finding finding{FindingKind::MissingCase, SourcePlace::of(model.passage->span), ""};
    const auto presumed = std::ranges::find_if(unwritten, [](const Branch& branch) { return !branch.literal.source; });
    const BlockText text = block_for(model, path.empty() ? unwritten : path);
    if (!path.empty()) finding.detail = text.block;
    if (presumed != unwritten.end()) {
      finding.kind = FindingKind::Undecided;
      finding.message = fmt::format(
          "this `true` rests on `==` taking {} and {} to differ, and no block has the other case",
          quote(goal_.text(presumed->literal.left, model)), quote(goal_.text(presumed->literal.right, model)));
    } else if (const Expr stale = stale_constant(unwritten)) {
      finding.kind = FindingKind::NotFresh;
      finding.message = fmt::format("{} is not fresh: it occurs in {}, so the cases of {} are not all there",
                                    quote(goal_.text(stale, model)), claim(model),
                                    quote(goal_.text(unwritten.front().literal.left, model)));
    } else {
      finding.message =
          fmt::format("the blocks for {} leave out the case {}", claim(model), listed(text, given_.size()));
    }
    findings_.push_back(std::move(finding));
  }

  void leave_unjudged(const GoalCase& model, const Path& path) {
    if (std::exchange(unjudged_, true)) return;
    findings_.push_back({FindingKind::Unjudged, SourcePlace::of(model.passage->span),
                         fmt::format("that the blocks for {} leave no case out", claim(model)),
                         path.empty() ? "" : "none applies where " + listed(block_for(model, path), given_.size())});
  }

  const Goal& goal_;
  Stage& stage_;
  std::span<const Goal> goals_;
  std::vector<Finding>& findings_;
  std::vector<Literal> given_;
  Exprs lemmas_;
  std::size_t holes_ = 0;
  std::size_t missing_ = 0;
  bool unjudged_ = false;
};

bool is_contradictory(const Goal& goal, const GoalCase& in) {
  Exprs formulas;
  for (const Literal& literal : in.literals) {
    if (literal.source) formulas.push_back(literal.formula(*goal.stage));
  }
  return !formulas.empty() &&
         goal.stage->contradict(formulas, {}, {.cases = 4, .induction = false, .counter_model = false}) ==
             Answer::Status::Proved;
}

}  // namespace

void audit_splits(std::span<const Goal> goals, std::vector<Finding>& findings) {
  // A reduction of a conjunction is a case of several goals.
  HashSet<const Passage*> settled;
  std::vector<const Passage*> spare;
  for (const Goal& goal : goals) {
    if (!goal.is_obligation()) continue;
    const std::vector<bool> used = SplitAudit(goal, goals, findings).run();
    for (std::size_t i = 0; i < used.size(); ++i) {
      const GoalCase& in = goal.cases[i];
      if (!in.passage->is_obligation()) continue;
      if (is_contradictory(goal, in)) {
        findings.push_back({FindingKind::Contradictory, SourcePlace::of(in.passage->span),
                            "the assumptions of this case contradict each other"});
      } else if (!used[i] && !in.literals.empty()) {
        spare.push_back(in.passage);
        continue;
      }
      settled.insert(in.passage);
    }
  }
  for (const Passage* passage : spare) {
    if (settled.insert(passage).second)
      findings.push_back(
          {FindingKind::Redundant, SourcePlace::of(passage->span), "this case is not needed: other blocks cover it"});
  }
}

}  // namespace doppio::audit
