// Joins the obligations of statements into inductions and invariants, for the kernel.
#include <fmt/format.h>

#include "prove/audit/argument.h"
#include "support/budget.h"

namespace doppio::audit {
namespace {

using namespace logic;
using Origin = Statement::Origin;
using Group = std::vector<Statement*>;

constexpr std::size_t kMostMeasures = 4096;

void for_each_use(Statement& statement, FunctionRef<void(const Obligation&, const Use&)> visit) {
  for (const Obligation& obligation : statement.obligations) {
    for (const Use& use : obligation.uses) visit(obligation, use);
  }
}

// Those that it relies on and that rely on it, itself included.
Group circle_of(Statement& statement) {
  Group found = closure_of(std::array{&statement});
  std::erase_if(found, [&](Statement* other) { return !contains(closure_of(std::array{other}), &statement); });
  return found;
}

// Each after those that `edges` lead to from it. Nothing if they go round in a circle.
std::optional<Group> sorted(const Group& nodes, const std::vector<std::pair<Statement*, Statement*>>& edges) {
  Group order;
  while (order.size() < nodes.size()) {
    const auto is_ready = [&](Statement* node) {
      return !contains(order, node) && std::ranges::all_of(edges, [&](const auto& edge) {
        return edge.first != node || contains(order, edge.second);
      });
    };
    const auto next = std::ranges::find_if(nodes, is_ready);
    if (next == nodes.end()) return std::nullopt;
    order.push_back(*next);
  }
  return order;
}

// Looks for measures under which the members of a circle may use each other.
class Descent {
 public:
  Descent(Desk& desk, Group circle) : desk_(desk), circle_(std::move(circle)) {
    for (const Statement* statement : circle_) {
      members_.push_back({statement->formula, statement->unknowns, statement->expansions});
      choices_.push_back(measures_of(*statement));
    }
  }

  // In the order in which the kernel needs them, without their cases.
  std::optional<std::vector<std::pair<Statement*, kernel::Member>>> find() {
    std::optional<Group> order;
    if (circle_.size() == 1 && circle_[0]->number != Id::None) {
      members_[0].number = circle_[0]->number;
      order = circle_;
    }
    for (std::size_t choice = 0; !order && choice < kMostMeasures; ++choice) {
      std::size_t digits = choice;
      for (std::size_t i = 0; i < circle_.size(); ++i) {
        members_[i].measure = choices_[i][digits % choices_[i].size()];
        digits /= choices_[i].size();
      }
      if (digits > 0) break;
      order = try_measures();
    }
    if (!order) return std::nullopt;
    std::vector<std::pair<Statement*, kernel::Member>> found;
    for (Statement* statement : *order) found.emplace_back(statement, member_of(statement));
    return found;
  }

 private:
  const kernel::Member& member_of(const Statement* statement) {
    return members_[static_cast<std::size_t>(std::ranges::find(circle_, statement) - circle_.begin())];
  }

  // The variables that the cases take apart, together; each by itself; and for a lone statement, one before another.
  std::vector<std::vector<Ids>> measures_of(const Statement& statement) {
    const std::vector<Id> variables = desk_.terms.leaves(statement.formula, Shape::Variable);
    Ids expanded;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (std::ranges::count(statement.expansions, statement.unknowns[i], &kernel::Induction::Expansion::unknown) > 0)
        expanded.push_back(variables[i]);
    }
    std::vector<std::vector<Ids>> found{{expanded}};
    for (const Id variable : variables) add_unique(found, std::vector{Ids{variable}});
    add_unique(found, std::vector{Ids(variables.begin(), variables.end())});
    for (const Id first : circle_.size() == 1 ? variables : std::vector<Id>()) {
      for (const Id second : variables) {
        if (first != second) found.insert(found.end(), {{Ids{first}, Ids{second}}, {Ids{first, second}}});
      }
    }
    return found;
  }

  std::optional<Group> try_measures() {
    budget::poll();
    std::vector<std::pair<Statement*, Statement*>> level;
    bool descends = true;
    for (Statement* statement : circle_) {
      for_each_use(*statement, [&](const Obligation& obligation, const Use& use) {
        if (!descends || !contains(circle_, use.source)) return;
        const Size size = kernel::compare_measures(desk_.bench.reading, member_of(use.source), use.values,
                                                   member_of(statement), obligation.values);
        descends = size != Size::Unrelated;
        if (size == Size::NotLarger) level.emplace_back(statement, use.source);
      });
    }
    return descends ? sorted(circle_, level) : std::nullopt;
  }

  Desk& desk_;
  Group circle_;
  std::vector<kernel::Member> members_;
  std::vector<std::vector<std::vector<Ids>>> choices_;
};

Id state_of(const Use& use) { return replacement_for(use.values, use.source->runs->state); }

// Whether it is shown of any one state, by induction on its other variables.
bool is_inductive_in_place(const Statement& statement) {
  return !statement.is_by_runs && !statement.expansions.empty();
}

// The uses that are not about the state before a step, nor the hypotheses of such an induction.
std::vector<std::pair<Statement*, Statement*>> uses_in_place(const Group& invariants) {
  std::vector<std::pair<Statement*, Statement*>> edges;
  for (Statement* statement : invariants) {
    for_each_use(*statement, [&](const Obligation& obligation, const Use& use) {
      if (use.source == statement && is_inductive_in_place(*statement)) return;
      if (contains(invariants, use.source) && (obligation.before == Id::None || state_of(use) != obligation.before))
        edges.emplace_back(statement, use.source);
    });
  }
  return edges;
}

void report_circle(Desk& desk, const Group& circle, bool is_of_states) {
  const Use* last = nullptr;
  Statement* user = nullptr;
  for (Statement* statement : circle) {
    for_each_use(*statement, [&](const Obligation& obligation, const Use& use) {
      if (contains(circle, use.source) && (!is_of_states || state_of(use) != obligation.before))
        std::tie(last, user) = std::pair(&use, statement);
    });
  }
  const auto has_failed = [](const Statement* statement) {
    return std::ranges::count(statement->gaps, FindingKind::Circular, &Finding::kind) > 0;
  };
  if (!user || std::ranges::any_of(circle, has_failed)) return;
  user->gaps.push_back({FindingKind::Circular, SourcePlace::of(last->span),
                        fmt::format("{} is assumed here, but its proof needs {}, and nothing gets smaller",
                                    desk.quoted(last->needed), desk.quoted(user->formula))});
}

void check_states(Desk& desk, Statement& statement) {
  for_each_use(statement, [&](const Obligation& obligation, const Use& use) {
    if (!use.source->is_invariant) return;
    const Id state = state_of(use);
    if (use.source->runs == statement.runs && state != Id::None &&
        (state == obligation.before || state == obligation.after))
      return;
    const Id now = obligation.before == Id::None ? obligation.after : obligation.before;
    const bool is_circular = statement.runs && contains(circle_of(statement), use.source) && state != Id::None &&
                             now != Id::None && desk.terms.occurs(now, state);
    add_unique(
        statement.gaps,
        Finding{is_circular ? FindingKind::Circular : FindingKind::Unjudged, SourcePlace::of(use.span),
                fmt::format(fmt::runtime(is_circular ? "{} is about a later state, and its proof needs this step"
                                                     : "{}: it is an invariant, but this state may not be reachable"),
                            desk.quoted(use.needed))});
  });
}

// The proof, with each statement that it uses outside `circle` as a hypothesis in the form that the kernel offers.
Judgement with_lemmas(Desk& desk, const Obligation& obligation, const Group& circle);

const Judgement& judge(Desk& desk, Statement& statement) {
  kernel::Kernel& kernel = desk.bench.kernel;
  if (statement.judgement) return *statement.judgement;
  if (statement.is_given())
    return statement.judgement.emplace(statement.theorem ? kernel.recall(statement.theorem)
                                                         : kernel.trivial(statement.formula));
  const Group circle = circle_of(statement);
  const auto found = Descent(desk, circle).find();
  kernel::require(found.has_value(), "the induction has a measure");
  std::vector<kernel::Member> members;
  for (const auto& [own, member] : *found) {
    members.push_back(member);
    for (const Obligation& obligation : own->obligations) {
      std::vector<kernel::Member::Use> uses;
      for (const Use& use : obligation.uses) {
        const auto place = std::ranges::find(*found, use.source, &std::pair<Statement*, kernel::Member>::first);
        if (place != found->end()) uses.push_back({static_cast<std::size_t>(place - found->begin()), use.values});
      }
      members.back().cases.push_back({std::move(uses), with_lemmas(desk, obligation, circle)});
    }
  }
  kernel::Judgements all = kernel.induct_jointly(members);
  for (std::size_t i = 0; i < all.size(); ++i) (*found)[i].first->judgement = std::move(all[i]);
  return *statement.judgement;
}

Judgement with_lemmas(Desk& desk, const Obligation& obligation, const Group& circle) {
  kernel::Kernel& kernel = desk.bench.kernel;
  Judgement proof = *obligation.proof;
  for (const Use& use : obligation.uses) {
    if (contains(circle, use.source)) continue;
    Replacements values = use.values;
    std::optional<Judgement> general;
    if (use.source->is_invariant) {
      const auto state = std::ranges::find(values, use.source->runs->state, &Replacement::from);
      general = kernel.trivial(desk.terms.replace(use.source->formula, {*state}));
      values.erase(state);
    } else {
      general = judge(desk, *use.source);
    }
    proof = kernel.cut(values.empty() ? *general : desk.inference.specialise(*general, values), proof);
  }
  return proof;
}

// The state is a constant of that induction, so its cases may use the invariants of it.
kernel::StepProof by_induction_in_place(Desk& desk, Statement& statement) {
  const auto found = Descent(desk, {&statement}).find();
  kernel::require(found.has_value(), "the induction has a measure");
  const Id state = statement.runs->state;
  const auto without_state = [&](Replacements values) {
    const auto is_state = [&](const Replacement& value) { return value.from == state; };
    values.erase(std::remove_if(values.begin(), values.end(), is_state), values.end());
    return values;
  };
  Replacements names;
  for (const Id variable : desk.terms.leaves(statement.formula, Shape::Variable))
    names.push_back({variable, statement.unknowns[names.size()]});
  kernel::Member member = found->front().second;
  member.formula = desk.terms.replace(member.formula, {{state, replacement_for(names, state)}});
  member.unknowns.clear();
  for (const Id variable : desk.terms.leaves(member.formula, Shape::Variable))
    member.unknowns.push_back(replacement_for(names, variable));
  for (Ids& group : member.measure) group.erase(std::remove(group.begin(), group.end(), state), group.end());
  for (const Obligation& obligation : statement.obligations) {
    std::vector<kernel::Member::Use> uses;
    for (const Use& use : obligation.uses) {
      if (use.source == &statement) uses.push_back({0, without_state(use.values)});
    }
    member.cases.push_back({std::move(uses), with_lemmas(desk, obligation, {&statement})});
  }
  const Judgement general = desk.bench.kernel.induct_jointly(std::array{member})[0];
  return {names, desk.inference.specialise(general, without_state(names))};
}

Conclusion with_side_conditions(Desk& desk, FunctionRef<kernel::Draft()> state) {
  try {
    const kernel::Draft draft = state();
    const auto allowed = desk.terms.allow(desk.work_for_conditions());
    solve::SideConditions::Outcome outcome = desk.bench.conditions.conclude(draft, [] { return std::vector<Id>(); });
    return {std::move(outcome.theorem), std::move(outcome.refuted)};
  } catch (const kernel::Refusal& refusal) {
    return {nullptr, {reason::Refused{refusal.requirement}}};
  } catch (const GiveUp& stop) {
    return {nullptr, {stop.limit}};
  }
}

}  // namespace

void order_inductions(Desk& desk, std::span<Statement* const> closure) {
  for (bool grew = true; std::exchange(grew, false);) {
    for (Statement* statement : closure) {
      for_each_use(*statement, [&](const Obligation& obligation, const Use& use) {
        if (use.source->is_invariant && use.source->runs == statement->runs && obligation.after != Id::None)
          grew |= !std::exchange(statement->is_invariant, true);
      });
    }
  }
  HashSet<const Statement*> done;
  for (Statement* statement : closure) {
    check_states(desk, *statement);
    if (done.contains(statement) || statement->obligations.empty()) continue;
    const Group circle = circle_of(*statement);
    done.insert(circle.begin(), circle.end());
    const auto invariants = std::ranges::count_if(circle, &Statement::is_invariant);
    if (invariants == 0 ? !Descent(desk, circle).find()
                        : invariants < std::ssize(circle) || !sorted(circle, uses_in_place(circle)))
      report_circle(desk, circle, invariants == std::ssize(circle));
  }
}

bool is_firm(Statement& statement) {
  return std::ranges::all_of(closure_of(std::array{&statement}), &Statement::is_complete);
}

Conclusion conclude(Desk& desk, Statement& statement) {
  return with_side_conditions(desk, [&] {
    // Side conditions quote the statement.
    const std::vector<Id> variables = desk.terms.leaves(statement.formula, Shape::Variable);
    const Substitution names = desk.readable(variables);
    kernel::Implication implication{substitute(statement.written, names)};
    for (const Statement* other : closure_of(std::array{&statement})) {
      if (other->is_assumed())
        implication.hypotheses.push_back({"an allowed lemma", other->written, variables_of(other->written)});
    }
    Replacements namesakes;
    for (const Id variable : variables)
      namesakes.push_back({variable, desk.terms.leaf(Shape::Unknown, names[namesakes.size()].value)});
    return desk.bench.kernel.state(std::move(implication), desk.inference.specialise(judge(desk, statement), namesakes),
                                   kernel::Hypotheses::NeedModel);
  });
}

Conclusion conclude_invariants(Desk& desk, std::span<Statement* const> roots) {
  const ScopedValue states(desk.bench.conditions.states, roots[0]->runs->prover.policy().opaque);
  return with_side_conditions(desk, [&] {
    Group invariants;
    Exprs assumed;
    std::vector<TheoremPtr> known;
    for (Statement* statement : closure_of(roots)) {
      if (statement->is_assumed()) assumed.push_back(statement->written);
      if (statement->is_invariant && statement->theorem) add_unique(known, statement->theorem);
      if (statement->is_invariant && !statement->is_given()) invariants.push_back(statement);
    }
    const std::optional<Group> order = sorted(invariants, uses_in_place(invariants));
    kernel::require(order.has_value(), "no invariant is assumed of the state that it is shown of");
    std::vector<kernel::Property> properties;
    std::vector<kernel::StepProof> proofs;
    for (Statement* statement : *order) {
      properties.push_back({statement->written, !statement->is_by_runs});
      if (is_inductive_in_place(*statement)) {
        proofs.push_back(by_induction_in_place(desk, *statement));
        continue;
      }
      for (const Obligation& obligation : statement->obligations)
        proofs.push_back({obligation.values, with_lemmas(desk, obligation, {})});
    }
    const System& system = roots[0]->runs->system;
    return desk.bench.kernel.state_invariant(system.state, system.start, properties, assumed, known, proofs);
  });
}

}  // namespace doppio::audit
