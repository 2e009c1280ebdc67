// Finds out what the blocks of a score are meant to prove. A wrong guess proves nothing wrong.
#include <fmt/format.h>

#include "prove/audit/statements.h"

namespace doppio::audit {
namespace {

using namespace logic;
using Method = Statement::Method;
using Origin = Statement::Origin;

// The state among the arguments of a predicate; None if it has none.
Id state_in(const TermPool& terms, Id call, SortId sort) {
  if (terms[call].shape != Shape::Application || terms.builtin(call) != Builtin::None) return Id::None;
  const Ids& args = terms[call].args;
  const auto found = std::ranges::find_if(args, [&](Id arg) { return terms.sorts().same_kind(terms[arg].sort, sort); });
  return found == args.end() ? Id::None : *found;
}

Ids ground_hypotheses(const Block& block) {
  Ids found;
  for (const Given& given : block.givens) {
    if (!given.is_quantified && !given.is_presumed()) found.push_back(given.formula);
  }
  found.insert(found.end(), block.form.premises.begin(), block.form.premises.end());
  return found;
}

// Into groups in which the part differs only in the names of constants.
std::vector<std::vector<const Block*>> group_by(Desk& desk, std::span<const Block* const> blocks, Id Block::*part) {
  std::vector<std::vector<const Block*>> groups;
  HashMap<Id, std::size_t> by_term;
  HashMap<std::pair<std::uint32_t, std::uint64_t>, std::vector<std::size_t>> by_looks;
  for (const Block* block : blocks) {
    const Id own = block->*part;
    const auto is_variant = [&](std::size_t index) {
      const Id other = groups[index][0]->*part;
      Replacements there;
      Replacements back;
      return desk.terms[other].has_variables && solve::match(desk.values, other, desk.as_unknowns(own), there) &&
             solve::match(desk.values, own, desk.as_unknowns(other), back);
    };
    if (!by_term.contains(own)) {
      std::vector<std::size_t>& alike = by_looks[{desk.terms[own].size, desk.shapes.operators(own)}];
      const auto variant = std::ranges::find_if(alike, is_variant);
      by_term[own] = variant == alike.end() ? alike.emplace_back(groups.size()) : *variant;
      groups.resize(std::max(groups.size(), by_term[own] + 1));
    }
    groups[by_term[own]].push_back(block);
  }
  return groups;
}

class Guesser {
 public:
  Guesser(Desk& desk, Statements& statements) : desk_(desk), terms_(desk.terms), statements_(statements) {}

  void run() {
    for (const Block& block : desk_.blocks) {
      if (terms_[block.form.conclusion].shape == Shape::Application)
        concluded_.insert(terms_[block.form.conclusion].symbol);
    }
    find_invariants_of_rules();
    // A hypothesis with premises of its own says best what is being proved.
    for (const Block& block : desk_.blocks) {
      if (!block.passage->search && has_implication(block)) find_induction(block, true);
    }
    for (const Block& block : desk_.blocks) {
      if (!block.passage->search && !is_covered(block)) find_induction(block, false);
    }
    std::vector<Group> groups;
    for (Statement* statement : inductive_) {
      Group& group = groups.emplace_back(Group{statement, statement->formula});
      for (const Block* block : statements_.blocks_near(*statement)) {
        if (const auto values = statements_.instance_in(*statement, *block)) group.cases.push_back({block, *values});
      }
      if (group.cases.size() < 2 || statement->is_by_runs || terms_[statement->conclusion].shape == Shape::Or)
        groups.pop_back();
    }
    for (const std::vector<const Block*>& blocks : group_by_conclusion()) groups.push_back(group_of(blocks));
    // A premise is part of a statement unless another supplies it, and that one may have had a premise too.
    constexpr int kRounds = 6;
    for (Group& group : groups) settle_premises(group, false);
    bool has_changed = true;
    for (int round = 0; round < kRounds && std::exchange(has_changed, false); ++round) {
      for (Group& group : groups) has_changed |= settle_premises(group, true);
    }
    statements_.put_general_first();
  }

  Statement& add_group(std::span<const Block* const> blocks) {
    Group group = group_of(blocks);
    settle_premises(group, true);
    return *group.statement;
  }

 private:
  struct Case {
    const Block* block;
    Replacements values;  // What the variables of the statement are in the block, with unknowns for its constants.
  };
  struct Group {
    Statement* statement;
    Id core;
    std::vector<Case> cases{};
  };

  bool is_covered(const Block& block) {
    return std::ranges::any_of(
        inductive_, [&](const Statement* statement) { return statements_.instance_in(*statement, block).has_value(); });
  }

  [[nodiscard]] bool has_implication(const Block& block) const {
    const auto may_be_one = [&](Id formula) {
      return terms_[formula].shape == Shape::Or || terms_[formula].shape == Shape::And;
    };
    return std::ranges::any_of(block.form.premises, may_be_one) ||
           std::ranges::any_of(block.givens, may_be_one, &Given::formula);
  }

  // The predicate on a variable for each argument.
  Id general_call(Id call) {
    Ids args;
    for (const SortId sort : terms_.head(call).top().arguments)
      args.push_back(terms_.leaf(Shape::Variable, fmt::format("X## {}", args.size()), sort));
    return terms_.apply(terms_[call].symbol, std::move(args));
  }

  [[nodiscard]] bool is_predicate(Id term) const {
    return terms_[term].shape == Shape::Application && terms_.builtin(term) == Builtin::None &&
           !terms_[term].args.empty() && !terms_.is_assoc(terms_[term].symbol) && !terms_.head(term).polymorphic;
  }

  void find_invariants_of_rules() {
    if (rules_of(*desk_.stage.module()).empty()) return;
    std::map<SortId, std::vector<Step>> steps;
    std::map<SortId, std::vector<const Block*>> found;
    for (const Block& block : desk_.blocks) {
      if (!is_predicate(block.form.conclusion) || block.form.premises.empty()) continue;
      for (const SortId sort : terms_.head(block.form.conclusion).top().arguments) {
        if (!steps.contains(sort)) steps[sort] = rule_steps(desk_.bench.reading, terms_.sorts().sort(sort)).steps;
        if (std::ranges::none_of(steps[sort], [&](const Step& step) { return is_step_of_rules(desk_, block, step); }))
          continue;
        found[sort].push_back(&block);
        break;
      }
    }
    for (const auto& [sort, blocks] : found) {
      if (!statements_.runs_of(sort)) find_start(sort, blocks);
      for (const Block* block : statements_.runs_of(sort) ? blocks : std::vector<const Block*>()) {
        if (is_covered(*block)) continue;
        const Id call = general_call(block->form.conclusion);
        Statement& statement = add_inductive(call, *block, state_in(terms_, call, sort), Method::Induction);
        statement.is_by_runs = statement.runs != nullptr;
      }
    }
  }

  // By a block that shows one of the predicates of the steps from another one, or else of a state that is written out.
  void find_start(SortId sort, const std::vector<const Block*>& steps) {
    const auto is_kept = [&](Id call) {
      return std::ranges::any_of(
          steps, [&](const Block* step) { return terms_.has_head(call, terms_[step->form.conclusion].symbol); });
    };
    Start start;
    for (const Block& block : desk_.blocks) {
      if (contains(steps, &block) || block.passage->search) continue;
      for (const Form& form : desk_.shapes.forms(block.formula, Shapes::Depth::Unfolded)) {
        const Id state = is_kept(form.conclusion) ? state_in(terms_, form.conclusion, sort) : Id::None;
        if (state == Id::None || start.predicate) continue;
        for (const Ids& premises : {form.premises, ground_hypotheses(block)}) {
          for (const Id premise : premises) {
            if (is_predicate(premise) && terms_[premise].args == Ids{state} && !is_kept(premise))
              start = {{}, terms_.head(premise).top().op};
          }
        }
        if (!start.predicate && !start.state && terms_[state].is_ground() && block.passage->is_obligation())
          start.state = terms_.to_expr(state);
      }
    }
    if (start.state || start.predicate)
      statements_.add_runs(read_rules(desk_.bench.reading, terms_.sorts().sort(sort), start));
  }

  Statement& add_inductive(Id formula, const Block& step, Id variable, Method method) {
    Statement& statement = statements_.add(formula, Origin::Score, step.passage->span, variable);
    statement.method = method;
    inductive_.push_back(&statement);
    return statement;
  }

  // Whether `larger` is built around one of the constants of `smaller`.
  bool grows_from(Id larger, Id smaller) {
    return desk_.shapes.is_pattern(larger) && std::ranges::any_of(desk_.shapes.constants(smaller), [&](Id constant) {
             return terms_.sorts().same_kind(terms_[constant].sort, terms_[larger].sort) &&
                    terms_.occurs(desk_.as_unknowns(constant), larger);
           });
  }

  // The usual step has one constructor around one constant, and nothing else changed.
  bool is_usual(const Replacements& values, Id variable) {
    const Id value = replacement_for(values, variable);
    const auto is_smaller = [&](Id arg) { return terms_[arg].shape == Shape::Unknown || !terms_[arg].has_unknowns; };
    const auto is_other = [&](Id arg) { return !terms_.sorts().leq(terms_[variable].sort, terms_[arg].sort); };
    return std::ranges::all_of(terms_[value].args, [&](Id arg) { return is_smaller(arg) || is_other(arg); }) &&
           std::ranges::all_of(values, [&](const Replacement& pair) {
             return pair.from == variable || terms_[pair.to].shape == Shape::Unknown;
           });
  }

  // Whether the block ends in an instance of the hypothesis, premises and all, which no statement has yet.
  bool is_new_implication(Id hypothesis, const Block& block) {
    const auto has_instance = [&](Id general, Id special) {
      Replacements values;
      return solve::match(desk_.values, general, desk_.as_unknowns(special), values);
    };
    return terms_[hypothesis].shape == Shape::Or &&
           std::ranges::any_of(desk_.shapes.forms(block.formula, Shapes::Depth::Written),
                               [&](const Form& form) { return has_instance(hypothesis, form.conclusion); }) &&
           std::ranges::none_of(inductive_,
                                [&](const Statement* known) { return has_instance(known->formula, hypothesis); });
  }

  // As for `x + y = x + z implies y = z`, where the conclusion lacks the variable of the induction.
  bool add_induction_on_premise(const Block& block, Id hypothesis) {
    for (const Form& form : desk_.shapes.forms(block.formula, Shapes::Depth::Written)) {
      Replacements values;
      if (!solve::match(desk_.values, hypothesis, desk_.as_unknowns(form.conclusion), values)) continue;
      const auto step =
          std::ranges::find_if(values, [&](const Replacement& pair) { return grows_from(pair.to, pair.from); });
      if (step == values.end() || terms_.occurs(step->from, desk_.shapes.innermost(hypothesis).conclusion))
        return false;
      Statement& statement = add_inductive(hypothesis, block, step->from, Method::Induction);
      statement.conclusion = statement.formula;
      return true;
    }
    return false;
  }

  void find_induction(const Block& block, bool wants_implication) {
    std::vector<std::pair<Id, bool>> hypotheses;
    for (const Id premise : block.form.premises) hypotheses.emplace_back(premise, false);
    for (const Given& given : block.givens) {
      if (!given.is_presumed() && !desk_.shapes.constants(given.formula).empty())
        hypotheses.emplace_back(given.formula, true);
    }
    const Id goal = desk_.as_unknowns(block.form.conclusion);
    for (const auto& [hypothesis, is_equation] : hypotheses) {
      for (const Id part : desk_.shapes.parts(hypothesis)) {
        if (wants_implication && !is_new_implication(part, block)) continue;
        const Form form = desk_.shapes.innermost(part);
        if (wants_implication && add_induction_on_premise(block, part)) return;
        Replacements values;
        if (terms_[form.conclusion].leaf || !solve::match(desk_.values, form.conclusion, goal, values)) continue;
        if (is_by_measure(form)) {
          add_inductive(block.form.conclusion, block, Id::None, Method::Induction);
          return;
        }
        const auto grows = [&](const Replacement& pair) {
          return !desk_.shapes.is_bound(pair.from) && grows_from(pair.to, form.conclusion);
        };
        const auto step = std::ranges::find_if(values, grows);
        if (step == values.end()) continue;
        // Two hidden states that take a step together may be a coinduction.
        const bool is_paired =
            terms_.sorts().is_hidden(terms_[step->from].sort) && std::ranges::count_if(values, grows) > 1;
        const bool is_sure = (is_equation && !is_paired) || is_usual(values, step->from);
        Statement& statement = add_inductive(part, block, step->from, is_sure ? Method::Induction : Method::Perhaps);
        // A lone implication that only looks like a step is a theorem by itself.
        const bool is_induction =
            is_sure ? is_equation || has_base(statement, block) || !is_false(statement)
                    : is_paired || ((is_equation || has_base(statement, block)) && !is_false(statement));
        if (statement.runs || is_induction) return;
        take_back();
      }
    }
    for (const auto& [hypothesis, is_equation] : hypotheses) {
      if (!wants_implication && find_unusual_induction(block, hypothesis, is_equation)) return;
    }
  }

  bool is_false(const Statement& statement) {
    return desk_.refute(desk_.as_unknowns(statement.formula), {}).has_value();
  }

  void take_back() {
    statements_.withdraw(*inductive_.back());
    inductive_.pop_back();
  }

  // As in `ceq p(L) = true if size(L) < size(l)`.
  bool is_by_measure(const Form& hypothesis) {
    return std::ranges::any_of(hypothesis.premises, [&](Id premise) {
      return terms_.builtin(premise) == Builtin::Less && desk_.shapes.constants(terms_[premise].args[0]).empty() &&
             terms_[terms_[premise].args[0]].has_variables && !desk_.shapes.constants(terms_[premise].args[1]).empty();
    });
  }

  // Another block with a case of its own.
  bool has_base(const Statement& statement, const Block& step) {
    return std::ranges::any_of(statements_.blocks_near(statement), [&](const Block* other) {
      Replacements same;
      return statements_.instance_in(statement, *other) &&
             !solve::match(desk_.values, step.form.conclusion, desk_.as_unknowns(other->form.conclusion), same);
    });
  }

  // The least general term of which both are instances (Plotkin, 1970). `pairs` are where they differ.
  Id generalise(Id a, Id b, Replacements& pairs) {
    const Node& left = terms_[a];
    const Node& right = terms_[b];
    if (a == b) return a;
    if (!left.leaf && left.shape == right.shape && left.symbol == right.symbol &&
        left.args.size() == right.args.size() && !desk_.values.is_built(a)) {
      const bool is_turned = left.shape == Shape::Same &&
                             likeness(left.args[0], right.args[1]) + likeness(left.args[1], right.args[0]) >
                                 likeness(left.args[0], right.args[0]) + likeness(left.args[1], right.args[1]);
      Ids args;
      for (const Id arg : left.args)
        args.push_back(generalise(arg, right.args[is_turned ? 1 - args.size() : args.size()], pairs));
      return terms_.with_args(a, std::move(args));
    }
    const auto is_it = [&](const Replacement& pair) { return pair.from == a && pair.to == b; };
    const auto index = std::ranges::find_if(pairs, is_it) - pairs.begin();
    if (index == std::ssize(pairs)) pairs.push_back({a, b});
    return terms_.leaf(Shape::Variable, fmt::format("X## {}", index),
                       terms_.sorts().join(desk_.values.sort_of(a), desk_.values.sort_of(b)));
  }

  [[nodiscard]] int likeness(Id a, Id b) const {
    return static_cast<int>(terms_[a].shape == terms_[b].shape && terms_[a].symbol == terms_[b].symbol);
  }

  // The hypothesis is about a call, as `p(filter(l))` or `p(p n)` are, or it is that of another statement.
  bool find_unusual_induction(const Block& block, Id hypothesis, bool is_equation) {
    const Id goal = block.form.conclusion;
    const Id smaller = desk_.shapes.innermost(hypothesis).conclusion;
    Replacements pairs;
    Id general = terms_.is_boolean(smaller) ? generalise(smaller, goal, pairs) : Id::None;
    const auto descends = [&](const Replacement& pair) {
      const bool is_number = terms_[pair.to].shape == Shape::Variable &&
                             desk_.values.is_integer(terms_[pair.to].sort) && terms_.occurs(pair.to, pair.from);
      return is_number || grows_from(desk_.as_unknowns(pair.to), pair.from);
    };
    const auto is_open_wide = [&](Id term) { return terms_[term].shape == Shape::Variable; };
    if (general == Id::None || is_open_wide(general) || std::ranges::none_of(pairs, descends) ||
        (terms_[general].shape == Shape::Same && std::ranges::all_of(terms_[general].args, is_open_wide))) {
      if (!is_predicate(goal) || !is_predicate(smaller) || !concluded_.contains(terms_[smaller].symbol)) return false;
      const auto grows = [&](Id arg) {
        return std::ranges::any_of(terms_[smaller].args, [&](Id constant) {
          return terms_[constant].shape == Shape::Variable && grows_from(desk_.as_unknowns(arg), constant);
        });
      };
      if (std::ranges::none_of(terms_[goal].args, grows)) return false;
      general = general_call(goal);
    }
    Statement& statement = add_inductive(general, block, Id::None, Method::Perhaps);
    if (statement.runs && statement.runs->has_actions() && !is_equation) statement.method = Method::Induction;
    if (has_base(statement, block) && (statement.runs || !is_false(statement))) return true;
    take_back();
    return false;
  }

  std::vector<std::vector<const Block*>> group_by_conclusion() {
    std::vector<const Block*> blocks;
    for (const Block& block : desk_.blocks) {
      if (!block.passage->search && !block.is_example && !is_covered(block)) blocks.push_back(&block);
    }
    return group_by(desk_, blocks, &Block::written);
  }

  Group group_of(std::span<const Block* const> blocks) {
    // A block by itself is about the case that it has.
    const auto conclusion_of = [&](const Block* block) {
      return blocks.size() == 1 ? block->form.conclusion : block->written;
    };
    Statement& statement = statements_.add(conclusion_of(blocks[0]), Origin::Score, blocks[0]->passage->span);
    Group group{&statement, statement.formula};
    for (const Block* block : blocks) {
      Replacements values;
      solve::match(desk_.values, group.core, desk_.as_unknowns(conclusion_of(block)), values);
      group.cases.push_back({block, std::move(values)});
    }
    statement.blocks.assign(blocks.begin(), blocks.end());
    const auto has_case = [](const Block* block) {
      return block->written != block->form.conclusion || !std::ranges::all_of(block->givens, &Given::is_quantified);
    };
    const auto is_apart = [&](const Block* block) { return block->passage->module != blocks[0]->passage->module; };
    // Equations that give a constant a large term name examples, and are no cases.
    constexpr std::uint32_t kLargestCase = 8;
    const auto names_example = [&](const Block* block) {
      return std::ranges::any_of(block->givens, [&](const Given& given) {
        return given.rule.left != Id::None && terms_[given.rule.left].shape == Shape::Variable &&
               terms_[given.rule.right].size > kLargestCase && terms_.occurs(given.rule.left, block->written);
      });
    };
    statement.is_split = !std::ranges::all_of(blocks, names_example) && std::ranges::any_of(blocks, has_case) &&
                         std::ranges::any_of(blocks, is_apart);
    return group;
  }

  // What all the blocks assume is a premise of the statement. True if that has changed it.
  bool settle_premises(Group& group, bool but_for_supplied) {
    Statement& statement = *group.statement;
    const auto model = std::ranges::max_element(group.cases, {}, [&](const Case& each) {
      return std::ranges::count_if(each.values, [&](const Replacement& pair) { return terms_[pair.to].has_unknowns; });
    });
    Replacements back;
    for (const Replacement& pair : model->values) {
      if (terms_[pair.to].has_unknowns) back.push_back({pair.to, pair.from});
    }
    // The cases of a split are compared as they were written, before `x = s(y)` was put into them.
    const auto as_written = [&](Id hypothesis, const Case& each) {
      Replacements undone;
      for (const Replacement& pair : statement.blocks.size() > 1 ? each.block->cases : Replacements())
        undone.push_back({pair.to, pair.from});
      return desk_.as_unknowns(terms_.replace(hypothesis, undone));
    };
    Form form{{}, group.core};
    Ids conditions;
    const Ids own = desk_.shapes.innermost(group.core).premises;
    for (const Id hypothesis : ground_hypotheses(*model->block)) {
      const Id general = terms_.replace(as_written(hypothesis, *model), back);
      const auto has_it = [&](const Case& each) {
        const Id instance = terms_.replace(general, each.values);
        return std::ranges::any_of(ground_hypotheses(*each.block),
                                   [&](Id other) { return as_written(other, each) == instance; });
      };
      // An invariant says nothing of a state that is written out.
      const auto is_other = [&](const Statement& source, const Replacements&) {
        return &source != &statement && (!source.is_by_runs || statement.runs);
      };
      // A block that assumes its own goal is circular, and no theorem about that.
      if (contains(own, general) || (general == group.core && !contains(model->block->form.premises, hypothesis)) ||
          (statement.method != Method::Cases && terms_[general].has_unknowns) ||
          !std::ranges::all_of(group.cases, has_it) ||
          (but_for_supplied && statements_.supply(desk_.as_unknowns(hypothesis), {}, is_other)))
        continue;
      form.premises.push_back(terms_.reshape(general, Shape::Unknown, Shape::Variable));
      if (!contains(model->block->form.premises, hypothesis)) conditions.push_back(form.premises.back());
    }
    if (group.cases.size() == 1 && model->block->written != model->block->form.conclusion)
      conditions.push_back(group.core);
    const Id earlier = statement.formula;
    statements_.restate(statement, desk_.shapes.joined(form));
    statement.conditions = conditions;
    return statement.formula != earlier;
  }

  Desk& desk_;
  TermPool& terms_;
  Statements& statements_;
  std::vector<Statement*> inductive_;
  HashSet<SymbolId> concluded_;
};

}  // namespace

bool is_step_of_rules(Desk& desk, const Block& block, const Step& step) {
  TermPool& terms = desk.terms;
  if (!step.before) return false;
  const Id before = terms.intern(step.before, Shape::Variable);
  const Id after = state_in(terms, block.form.conclusion, terms[before].sort);
  return after != Id::None && std::ranges::any_of(block.form.premises, [&](Id premise) {
           const Id state = state_in(terms, premise, terms[before].sort);
           Replacements values;
           return state != Id::None && (block.passage->search || state != after) &&
                  solve::match(desk.values, before, desk.as_unknowns(state), values) &&
                  solve::match(desk.values, terms.intern(step.after, Shape::Variable), desk.as_unknowns(after), values);
         });
}

std::vector<std::vector<const Block*>> group_by_formula(Desk& desk, std::span<const Block* const> blocks) {
  return group_by(desk, blocks, &Block::formula);
}

void guess_statements(Desk& desk, Statements& statements) { Guesser(desk, statements).run(); }

Statement& add_group(Desk& desk, Statements& statements, std::span<const Block* const> blocks) {
  return Guesser(desk, statements).add_group(blocks);
}

}  // namespace doppio::audit
