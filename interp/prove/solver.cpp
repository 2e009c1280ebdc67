#include "prove/solver.h"

#include <fmt/core.h>

#include "prove/solver/footing.h"
#include "prove/solver/questions.h"
#include "syntax/printer.h"

namespace doppio {

using namespace symbolic;

std::size_t CaseTree::leaf_count() const {
  std::size_t count = branches.empty() ? 1 : 0;
  for (const CaseTree& branch : branches) count += branch.leaf_count();
  return count;
}

Solver::Solver(ModulePtr module, Engine& engine)
    : specification_(std::make_unique<Specification>(std::move(module), engine)) {}

Solver::~Solver() = default;

Answer Solver::ask(const Question& question, Effort effort) {
  TermPool& terms = specification_->activate();
  try {
    Problem problem{terms.intern(question.goal, Shape::Unknown)};
    std::vector<Id> mentioned{problem.goal};
    for (const Expr& assumption : question.assumptions) {
      problem.assumptions.push_back(mentioned.emplace_back(terms.intern(assumption, Shape::Unknown)));
    }
    for (const Hypothesis& hypothesis : question.hypotheses) {
      problem.premises.push_back({hypothesis.name, mentioned.emplace_back(intern_hypothesis(terms, hypothesis))});
    }
    specification_->restart_names(mentioned);
    std::vector<Id> open_case;
    Answer answer = solve(*specification_, problem, effort, open_case);
    if (answer.proved() || !effort.counter_model) return answer;
    const std::vector<Id> unknowns =
        terms.leaves(terms.make(Shape::And, Ids(mentioned.begin(), mentioned.end())), Shape::Unknown);
    std::erase_if(problem.premises, [&](const Premise& premise) {
      return std::ranges::any_of(question.hypotheses, [&](const Hypothesis& hypothesis) {
        return hypothesis.is_proved && hypothesis.name == premise.name;
      });
    });
    Normaliser concrete(*specification_, Normaliser::Mode::Concrete);
    if (std::optional<Model> model =
            find_counter_model(concrete, problem, open_case, Ids(unknowns.begin(), unknowns.end()))) {
      Replacements values;
      for (std::size_t i = 0; i < unknowns.size(); ++i) values.push_back({unknowns[i], model->values[i]});
      values.insert(values.end(), model->interpretation.begin(), model->interpretation.end());
      answer.status = Answer::Status::Refuted;
      answer.counter_model = to_case(terms, values);
    }
    return answer;
  } catch (const GiveUp& limit) {
    return {.notes = {limit.reason}};
  }
}

Expr Solver::simplify(const Expr& term) {
  TermPool& terms = specification_->activate();
  Normaliser normaliser(*specification_, Normaliser::Mode::Symbolic);
  CaseState state;
  for (const Id assumption : specification_->assumptions()) state.decide(assumption, Reason::None);
  try {
    const Id given = terms.intern(term, Shape::Unknown);
    if (!flaw_in_footing(*specification_, {given}).empty()) return term;
    state.settle(normaliser);
    return terms.to_expr(normaliser.normalise(given).term);
  } catch (const GiveUp&) {
    return term;
  }
}

std::string Solver::contradiction() {
  specification_->activate();
  if (const Axiom* axiom = specification_->contradictory_equation()) {
    return fmt::format("`{}` makes different values equal", Printer(specification_->module()).axiom(*axiom));
  }
  constexpr std::size_t kCases = 500;
  if (specification_->assumptions().empty() || !CaseSearch(*specification_, {Id::False}, {kCases, 0}).run()) return {};
  return "the equations on arbitrary constants contradict each other";
}

std::vector<std::string> Solver::trusted() const { return specification_->trusted(); }

}  // namespace doppio
