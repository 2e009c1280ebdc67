#include "prove/audit/block.h"

#include "support/budget.h"

namespace doppio::audit {
namespace {

using namespace logic;

constexpr std::string_view kBoundMark = "# ";
constexpr std::size_t kMostUnfoldings = 4;

// A literal may be of a sort that the stage has not.
Id intern(TermPool& terms, const Expr& adopted) {
  const auto is_foreign = [&](const Expr& part) {
    return part.is_literal() && terms.signature().sort_of(part) == SortId::Universal;
  };
  return !adopted || any_subterm(adopted, is_foreign) ? Id::None : terms.intern(adopted, Shape::Variable);
}

class PassageReader {
 public:
  PassageReader(Stage& stage, const logic::Reading& reading, const Passage& passage, const Setting& setting)
      : stage_(stage),
        reading_(reading),
        terms_(reading.terms()),
        shapes_(reading),
        passage_(passage),
        setting_(setting) {}

  std::vector<Block> read() {
    const Id whole = intern(terms_, stage_.adopt(passage_.term, setting_));
    if (whole == Id::None || !terms_.is_boolean(whole) || !read_givens()) return {};
    std::vector<Block> blocks;
    for (const Id part : shapes_.parts(whole)) {
      for (const Id formula : shapes_.parts(with_step_unfolded(part))) blocks.push_back(block_of(formula));
    }
    return blocks;
  }

 private:
  bool read_givens() {
    const std::optional<std::vector<const Axiom*>> lacking = stage_.lacks(setting_);
    if (!lacking) return false;
    std::vector<const Axiom*> own = setting_.scaffolding.assumptions;
    std::ranges::stable_sort(own, {}, [](const Axiom* axiom) { return axiom->span.begin; });
    for (const Axiom* axiom : *lacking) {
      if (!axiom->executable || !passage_.may_have_fired(*axiom) ||
          (setting_.survey->abbreviations.contains(axiom->lhs.op()) && !stage_.adopt(axiom->lhs.op())))
        continue;
      // It was shown of another specification. A claim takes the difference for an assumption.
      if (stage_.is_for_claim() ? !add(*axiom) && passage_.fired : passage_.fired || stage_.adopt(axiom->lhs))
        return false;
    }
    for (const Axiom* axiom : setting_.survey->scaffolding.assumptions) {
      if (axiom->executable && passage_.may_have_fired(*axiom) && !stage_.has(*axiom) && !add(*axiom)) return false;
    }
    for (const Axiom* axiom : own) {
      if (axiom->executable && !add(*axiom) && passage_.may_have_fired(*axiom)) return false;
    }
    for (const Presumption& presumed : passage_.presumed) {
      const Id left = intern(terms_, stage_.adopt(presumed.left, setting_));
      const Id right = intern(terms_, stage_.adopt(presumed.right, setting_));
      if (left == Id::None || right == Id::None) return false;
      givens_.push_back(
          {presumed.is_meant ? Given::Kind::Meant : Given::Kind::Presumed, terms_.negate(terms_.same(left, right))});
    }
    return true;
  }

  bool add(const Axiom& axiom) {
    std::optional<Given> given = read_equation(stage_, reading_, axiom, setting_);
    if (!given) return false;
    given->is_needed = passage_.may_have_fired(axiom);
    givens_.push_back(*given);
    return true;
  }

  // As `istep(s, k, i)` for `inv(s, i) implies inv(try(s, k), i)`.
  Id with_step_unfolded(Id formula) {
    Form form = shapes_.innermost(formula);
    const Id body = shapes_.unfolded(form.conclusion);
    if (body == Id::None) return formula;
    const Form step = shapes_.innermost(shapes_.parts(body)[0]);
    const auto grows = [&](Id before, Id after) {
      return before == after || (shapes_.is_pattern(after) && contains(terms_[after].args, before));
    };
    const auto is_before = [&](Id premise) {
      return premise != step.conclusion && terms_.has_head(premise, terms_[step.conclusion].symbol) &&
             std::ranges::equal(terms_[premise].args, terms_[step.conclusion].args, grows);
    };
    if (shapes_.unfolded(step.conclusion) == Id::None || std::ranges::none_of(step.premises, is_before)) return formula;
    form.conclusion = body;
    return shapes_.joined(form);
  }

  Block block_of(Id formula) {
    const Form form = shapes_.innermost(formula);
    Block block{&passage_, formula, form, form.conclusion, relevant_to(formula)};
    for (std::size_t i = 0; i < block.givens.size();) {
      if (!substitute_case(block, i)) ++i;
    }
    const auto is_idle = [](const Given& given) { return !given.is_needed || given.kind == Given::Kind::Meant; };
    const auto is_chosen = [&](SymbolId symbol) {
      return reading_.vocabulary().role(symbol) == OpRole::Unknown &&
             !reading_.values().is_open(terms_.signature().symbol(symbol).top().result);
    };
    block.is_example = terms_[formula].is_ground() && std::ranges::all_of(block.givens, is_idle) &&
                       std::ranges::none_of(reading_.equations().reach(std::array{formula}), is_chosen);
    return block;
  }

  // An equation cannot be applied if its left side has a constant that nothing leads to.
  std::vector<Given> relevant_to(Id formula) {
    std::vector<Id> reached = shapes_.constants(formula);
    std::vector<bool> is_relevant(givens_.size());
    const auto is_reached = [&](Id constant) { return contains(reached, constant); };
    for (bool grew = true; std::exchange(grew, false);) {
      for (std::size_t i = 0; i < givens_.size(); ++i) {
        const Given& given = givens_[i];
        if (is_relevant[i] ||
            !std::ranges::all_of(shapes_.constants(given.source ? given.rule.left : given.formula), is_reached))
          continue;
        is_relevant[i] = true;
        for (const Id constant : shapes_.constants(given.formula)) {
          grew |= !is_reached(constant);
          add_unique(reached, constant);
        }
      }
    }
    std::vector<Given> found;
    for (std::size_t i = 0; i < givens_.size(); ++i) {
      if (!is_relevant[i]) continue;
      Ids conjuncts;
      shapes_.add_conjuncts(givens_[i].formula, conjuncts);
      for (const Id conjunct : conjuncts) {
        Given& part = found.emplace_back(givens_[i]);
        part.formula = conjunct;
        const Id left = part.rule.left;
        if (conjuncts.size() > 1 ||
            (left != Id::None &&
             (terms_[left].is_connective() || terms_[left].shape == Shape::If || terms_[left].shape == Shape::Truth)))
          part.rule.left = Id::None;
      }
    }
    return found;
  }

  // Whether the form is a step of a system, from a hypothesis that has the constant as the conclusion has it.
  bool is_kept_by_action(const Form& form, Id constant) {
    const Node& goal = terms_[form.conclusion];
    const auto is_before = [&](Id before, Id after) {
      return before == after ||
             (before != constant &&
              (reading_.values().is_open(terms_[before].sort) || reading_.values().is_reducible(after)) &&
              contains(terms_[after].args, before));
    };
    return goal.shape == Shape::Application && std::ranges::any_of(form.premises, [&](Id premise) {
             return premise != form.conclusion && terms_.has_head(premise, goal.symbol) &&
                    std::ranges::equal(terms_[premise].args, goal.args, is_before);
           });
  }

  // `x = s(y)` with a new `y` is a case of an induction, whose goal is about `s(y)`.
  bool substitute_case(Block& block, std::size_t index) {
    const Given given = block.givens[index];
    const Id constant = given.rule.left;
    const Id value = given.rule.right;
    if (constant == Id::None || given.is_quantified || given.rule.condition != Id::True ||
        terms_[constant].shape != Shape::Variable || !terms_.occurs(constant, block.form.conclusion) ||
        terms_.occurs(constant, value) || !shapes_.is_pattern(value))
      return false;
    const auto is_smaller = [&](Id part) {
      return terms_.sorts().same_kind(terms_[part].sort, terms_[constant].sort) &&
             !terms_.occurs(part, block.form.conclusion);
    };
    if (std::ranges::none_of(shapes_.constants(value), is_smaller) || is_kept_by_action(block.form, constant))
      return false;
    block.givens.erase(block.givens.begin() + static_cast<std::ptrdiff_t>(index));
    const auto change = [&](Id& term) { term = term == Id::None ? term : terms_.replace(term, {{constant, value}}); };
    for (Replacement& earlier : block.cases) change(earlier.to);
    block.cases.push_back({constant, value});
    change(block.formula);
    change(block.form.conclusion);
    std::ranges::for_each(block.form.premises, change);
    for (Given& other : block.givens) {
      for (Id* part : {&other.formula, &other.rule.left, &other.rule.right, &other.rule.condition}) change(*part);
    }
    return true;
  }

  Stage& stage_;
  const logic::Reading& reading_;
  TermPool& terms_;
  Shapes shapes_;
  const Passage& passage_;
  const Setting& setting_;
  std::vector<Given> givens_;
};

}  // namespace

Id Shapes::unfolded(Id call) const {
  const Node& node = terms_[call];
  if (node.shape != Shape::Application || !terms_.is_boolean(call) || terms_.builtin(call) != Builtin::None)
    return Id::None;
  const EquationList& definitions = reading_.equations().definitions(node.symbol);
  if (definitions.size() != 1 || definitions[0]->condition != Id::True) return Id::None;
  const Equation& only = *definitions[0];
  const Ids& parameters = terms_[only.lhs].args;
  if (!std::ranges::equal(parameters, only.variables) || parameters.size() != node.args.size()) return Id::None;
  Replacements values;
  for (const Id parameter : parameters) values.push_back({parameter, node.args[values.size()]});
  return terms_.replace(only.rhs, values);
}

void Shapes::add_conjuncts(Id formula, Ids& found) const {
  budget::poll();
  if (terms_[formula].shape != Shape::And) return found.push_back(formula);
  for (const Id part : terms_[formula].args) add_conjuncts(part, found);
}

void Shapes::add_forms(Form form, Depth depth, std::size_t unfoldings, Forms& found) const {
  budget::poll();
  found.push_back(form);
  const Node& node = terms_[form.conclusion];
  if (node.shape == Shape::Or && node.args.size() == 2) {
    // `inv(next) or not inv(s)` has its premise last.
    const Node& last = terms_[node.args[1]];
    const bool is_turned = last.shape == Shape::Not && terms_[node.args[0]].shape == Shape::Application &&
                           terms_.has_head(last.args[0], terms_[node.args[0]].symbol);
    add_conjuncts(terms_.negate(node.args[is_turned ? 1 : 0]), form.premises);
    form.conclusion = node.args[is_turned ? 0 : 1];
    return add_forms(std::move(form), depth, unfoldings, found);
  }
  for (const Id part : depth == Depth::Conjuncts && node.shape == Shape::And ? node.args : Ids())
    add_forms({form.premises, part}, depth, unfoldings, found);
  const Id body = depth == Depth::Written || unfoldings == kMostUnfoldings ? Id::None : unfolded(form.conclusion);
  if (body != Id::None) add_forms({form.premises, body}, depth, unfoldings + 1, found);
}

Forms Shapes::forms(Id formula, Depth depth) const {
  Forms found;
  add_forms({{}, formula}, depth, 0, found);
  return found;
}

Id Shapes::joined(const Form& form) const {
  Id formula = form.conclusion;
  for (auto premise = form.premises.rbegin(); premise != form.premises.rend(); ++premise)
    formula = terms_.implies(*premise, formula);
  return formula;
}

Ids Shapes::parts(Id formula) const {
  const Form last = innermost(formula);
  if (terms_[last.conclusion].shape != Shape::And) return {formula};
  Ids found;
  for (const Id conjunct : terms_[last.conclusion].args) {
    for (const Id part : parts(joined({last.premises, conjunct}))) found.push_back(part);
  }
  return found;
}

bool Shapes::is_bound(Id variable) const { return terms_[variable].leaf.name().view().ends_with(kBoundMark); }

std::vector<Id> Shapes::constants(Id term) const {
  std::vector<Id> found = terms_.leaves(term, Shape::Variable);
  std::erase_if(found, [&](Id variable) { return is_bound(variable); });
  return found;
}

std::uint64_t Shapes::operators(Id term) const {
  budget::poll();
  const Node& node = terms_[term];
  std::uint64_t found = 0;
  for (const Id arg : node.args) found |= operators(arg);
  if (node.shape != Shape::Application) return found;
  const Symbol& head = terms_.head(term);
  const bool may_vanish = head.builtin() != Builtin::None || head.lower || head.identity_owner;
  return may_vanish ? found : found | std::uint64_t{1} << (index_of(node.symbol) % 64);
}

bool Shapes::is_pattern(Id term) const {
  const Ids& args = terms_[term].args;
  return reading_.values().is_built(term) || terms_.builtin(term) == Builtin::Successor ||
         (terms_.builtin(term) == Builtin::Add && args.size() == 2 && contains(args, terms_.integer(1)));
}

std::optional<Given> read_equation(Stage& stage, const logic::Reading& reading, const Axiom& axiom,
                                   const Setting& setting) {
  TermPool& terms = reading.terms();
  Substitution bound;
  for (const Expr& variable : axiom.variables())
    bound.push_back({variable, Expr::variable(Name(variable.name().str().append(kBoundMark)), variable.sort())});
  const auto read = [&](const Expr& side) { return intern(terms, stage.adopt(substitute(side, bound), setting)); };
  solve::Rewrite rule{read(axiom.lhs), read(axiom.rhs), axiom.condition ? read(axiom.condition) : Id::True};
  if (rule.left == Id::None || rule.right == Id::None || rule.condition == Id::None) return std::nullopt;
  rule.condition = terms.holds(rule.condition);
  return Given{Given::Kind::Equation, rule.formula(terms), rule, &axiom, !bound.empty()};
}

std::vector<Block> read_blocks(Stage& stage, const logic::Reading& reading, const Passage& passage,
                               const Setting& setting) {
  return PassageReader(stage, reading, passage, setting).read();
}

}  // namespace doppio::audit
