#include "prove/audit/candidates.h"

namespace doppio::audit {

using namespace logic;

Situation situation_of(Desk& desk, const Statement& statement, const Obligation& obligation) {
  const bool is_unfolded = statement.origin != Statement::Origin::Score;
  Situation situation{
      desk.shapes.forms(obligation.goal, is_unfolded ? Shapes::Depth::Unfolded : Shapes::Depth::Written)};
  if (statement.is_by_runs) {
    situation.opaque = statement.runs->prover.policy().opaque;
    if (!statement.runs->has_actions())
      situation.before = obligation.before == Id::None ? obligation.after : obligation.before;
  }
  if (obligation.condition != Id::None) desk.shapes.add_conjuncts(obligation.condition, situation.known);
  return situation;
}

std::vector<Candidate> find_candidates(Desk& desk, Statements& statements, const Statement& statement, Id goal,
                                       std::vector<const Block*>& circular) {
  // Writing out the abbreviations of every block is worth it only in a score of a readable size.
  constexpr std::size_t kManyBlocks = 2000;
  constexpr std::size_t kManyAlike = 200;
  TermPool& terms = desk.terms;
  const bool is_unfolded = statement.origin != Statement::Origin::Score;
  const Forms targets = desk.shapes.forms(goal, is_unfolded ? Shapes::Depth::Unfolded : Shapes::Depth::Written);
  const std::size_t written_count = desk.shapes.forms(goal, Shapes::Depth::Written).size();
  const bool is_of_rules = statement.is_by_runs && !statement.runs->has_actions();
  const bool looks_inside = statement.origin == Statement::Origin::Claim ||
                            ((is_unfolded || is_of_rules) && desk.blocks.size() < kManyBlocks);
  const auto is_itself = [&](const Statement& source, const Replacements&) { return &source == &statement; };

  const bool has_variable_in_premises_only =
      terms.leaves(desk.shapes.innermost(statement.formula).conclusion, Shape::Variable).size() <
      terms.leaves(statement.formula, Shape::Variable).size();

  Ids conclusions;
  for (const Form& target : targets) conclusions.push_back(target.conclusion);
  std::vector<const Block*> blocks;
  if (looks_inside || terms[conclusions.back()].leaf) {
    for (const Block& block : desk.blocks) blocks.push_back(&block);
  } else {
    blocks = desk.blocks_about(as_span(conclusions));
  }
  // A block that is a statement by itself needs none of the others, of which a long score has many like it.
  const bool is_alone = statement.origin == Statement::Origin::Score && statement.method == Statement::Method::Cases &&
                        !statement.is_by_runs && statement.blocks.size() == 1;
  if (is_alone && blocks.size() > kManyAlike) blocks = statement.blocks;

  std::vector<Candidate> found;
  for (const Block* each : blocks) {
    const Block& block = *each;
    if (!block.passage->holds && !block.passage->is_obligation()) continue;
    const std::size_t count = found.size();
    const Forms forms =
        desk.shapes.forms(block.formula, looks_inside ? Shapes::Depth::Conjuncts : Shapes::Depth::Written);
    const std::size_t written_forms =
        looks_inside ? desk.shapes.forms(block.formula, Shapes::Depth::Written).size() : forms.size();
    for (std::size_t form = 0; form < forms.size(); ++form) {
      for (std::size_t target = 0; target < targets.size(); ++target) {
        const Node& own = terms[forms[form].conclusion];
        const Node& wanted = terms[targets[target].conclusion];
        const bool are_both_unfolded = form >= written_forms && target >= written_count;
        const bool has_later_twin = own.shape == Shape::Or && form + 1 < forms.size() && target + 1 < targets.size();
        if (own.shape == wanted.shape && own.symbol == wanted.symbol && !has_later_twin &&
            (!are_both_unfolded || (found.size() == count && statement.origin == Statement::Origin::Claim)))
          found.push_back({&block, forms[form], target, desk.options.by_hand, false, form >= written_forms});
      }
    }
    const auto is_statement = [&](const Form& form) {
      Replacements values;
      return solve::match(desk.values, statement.formula, desk.as_unknowns(form.conclusion), values);
    };
    if (const auto whole = written_count > 1 ? std::ranges::find_if(forms, is_statement) : forms.end();
        whole != forms.end()) {
      // The conclusion alone would not tell which case it is.
      if (has_variable_in_premises_only) {
        found.erase(found.begin() + static_cast<std::ptrdiff_t>(count), found.end());
        found.push_back({&block, *whole, 0, desk.options.by_hand});
      }

      for (Candidate& candidate : std::span(found).subspan(count)) candidate.is_kin = true;
    }
    const auto assumes_it = [&](const Given& given) {
      Replacements values;
      return given.is_quantified && given.is_needed && desk.shapes.constants(given.formula).empty() &&
             solve::match(desk.values, statement.conclusion, desk.shapes.innermost(given.formula).conclusion, values) &&
             statements.supply(given.formula, {}, is_itself) &&
             !statements.supply(given.formula, {}, [&](const Statement& source, const Replacements&) {
               return source.is_given() ||
                      (source.origin == Statement::Origin::Score && &source != &statement &&
                       source.method != Statement::Method::Cases && !contains(statement.assumed_by, &source));
             });
    };
    if (found.size() == count || std::ranges::none_of(block.givens, assumes_it)) continue;
    found.erase(found.begin() + static_cast<std::ptrdiff_t>(count), found.end());
    if (statements.instance_in(statement, block)) circular.push_back(&block);
  }
  return found;
}

}  // namespace doppio::audit
