#include "prove/invariant/attack.h"

#include "prove/invariant/plan.h"

namespace doppio::solve {
namespace {

using Moment = Plan::Moment;

constexpr std::size_t kLongestPlan = 24;
constexpr std::size_t kCostOfFailure = 3;  // A step counts two.
// The unknowns from this index on belong to a provider, and get new names when it joins a plan.
constexpr std::uint32_t kFirstLocal = 1'000'000;

// A way to make a literal true. Its facts are about the state before the call.
struct Provider {
  Id call;  // None for the initial state.
  Solution solution;
};
using Providers = std::vector<Provider>;

class Planner {
 public:
  explicit Planner(Obligations& obligations)
      : obligations_(obligations),
        terms_(obligations.prover().terms()),
        normaliser_(obligations.prover(), Normaliser::Mode::Concrete),
        actions_(obligations, normaliser_),
        narrowing_(normaliser_, actions_.state(), actions_.observers()) {
    for (const Id pattern : actions_.patterns()) {
      std::uint32_t next = kFirstLocal;
      new_calls_.push_back(on_unknowns(pattern, next));
      first_unused_ = std::max(first_unused_, next);
    }
    start_ = on_unknowns(obligations.initial_state(), first_unused_);
  }

  std::optional<Counterexample> find(std::span<const Claim* const> claims) {
    for (const Claim* claim : claims) {
      Plan plan{{}, {0}};
      plan.calls.push_back(on_unknowns(obligations_.at(*claim, actions_.state()), plan.open.unknowns));
      refine(plan, {{terms_.negate(plan.calls[0]), Plan::kEnd}});
    }
    while (!queue_.empty()) {
      std::ranges::pop_heap(queue_, std::greater(), &Draft::rank);
      Draft node = std::move(queue_.back());
      queue_.pop_back();
      Plan& plan = node.plan;
      if (const std::optional<Threat> threat = node.threat) {
        for (const auto& [first, second] :
             {std::pair(threat->step, threat->link.from), {threat->link.to, threat->step}}) {
          Plan next = plan;
          if (next.order(first, second)) offer(std::move(next));
        }
        continue;
      }
      if (std::ranges::all_of(plan.open.facts, [&](const Observed& need) { return only_names(need.formula); })) {
        if (auto found = carry_out(plan, obligations_, actions_, narrowing_, normaliser_)) return found;
        ++plan.failures;
      }
      if (!plan.open.facts.empty()) provide(plan, node.need);
    }
    return std::nullopt;
  }

 private:
  // The step would make the literal false, and so has to come before the link or after it.
  struct Threat {
    Plan::Link link;
    Moment step;
  };
  struct Draft {
    Plan plan;
    std::pair<std::size_t, std::int64_t> rank{};  // Its likely size, and then the newest first.
    std::optional<Threat> threat{};
    std::size_t need = 0;  // The one to provide for next.
  };
  struct Need {
    std::vector<Id> observations;
    Providers providers;  // The initial state, and new steps.
    bool is_stable;       // No step makes it false again.
  };

  Id on_unknowns(Id pattern, std::uint32_t& next) {
    Replacements unknowns;
    for (const Id variable : terms_.leaves(pattern, Shape::Variable))
      unknowns.push_back({variable, narrowing_.unknown(terms_[variable].sort, next++)});
    return terms_.replace(pattern, unknowns);
  }

  // None if the call does not touch what the literal observes.
  Id regress(Id literal, std::span<const Id> observations, Id call) {
    Replacements effects;
    for (const Id observation : observations) {
      if (actions_.touches(call, observation)) effects.push_back({observation, actions_.effect(call, observation)});
    }
    return effects.empty() ? Id::None : normaliser_.evaluate(terms_.replace(literal, effects));
  }

  const Need& need_of(Id literal) {
    if (const auto known = needs_.find(literal); known != needs_.end()) return known->second;
    Need need{narrowing_.observations(literal), {}, true};
    const Solution empty{.unknowns = first_unused_};
    for (Solution& solution : narrowing_.solve(empty, {{terms_.replace(literal, {{actions_.state(), start_}})}}))
      need.providers.push_back({Id::None, std::move(solution)});
    for (const Id call : new_calls_) {
      const Id before = regress(literal, need.observations, call);
      if (before == Id::None) continue;
      need.is_stable = need.is_stable && narrowing_.solve(empty, {{terms_.negate(before)}, {literal}}).empty();
      for (Solution& effect : narrowing_.solve(empty, {{before}}, literal)) {
        const Id instance = terms_.replace(literal, effect.bindings);
        for (Solution& solution : narrowing_.solve(std::move(effect), {{actions_.guard(call)}}, instance))
          need.providers.push_back({call, std::move(solution)});
      }
    }
    return needs_.emplace(literal, std::move(need)).first->second;
  }
  const Providers& new_providers(Id literal) { return need_of(literal).providers; }

  // The ways in which a step that is in the plan already may provide it.
  const Providers& providers_at(Id literal, Id call) {
    const auto [known, is_new] = old_providers_.try_emplace({literal, call});
    const Id before = is_new ? regress(literal, need_of(literal).observations, call) : Id::None;
    if (before == Id::None) return known->second;
    for (Solution& solution : narrowing_.solve({.unknowns = first_unused_}, {{before}}, literal))
      known->second.push_back({call, std::move(solution)});
    return known->second;
  }

  // Whether any state will do, with the right value for an unknown.
  [[nodiscard]] bool only_names(Id literal) const {
    return terms_[literal].shape == Shape::Same &&
           std::ranges::any_of(terms_[literal].args, [&](Id side) { return terms_[side].shape == Shape::Unknown; });
  }

  // Whether it asks about an unknown that may yet get a structure, like a message that the intruder has to know.
  [[nodiscard]] bool is_vague(Id literal) {
    const Node& atom = terms_[atom_of(terms_, literal)];
    return atom.shape == Shape::Application && std::ranges::any_of(atom.args, [&](Id arg) {
             return terms_[arg].shape == Shape::Unknown && arg != actions_.state() &&
                    !ModelFinder(normaliser_).has_elements(terms_[arg].sort);
           });
  }

  // The unknown collection that a constraint asks something of; None if there is none.
  [[nodiscard]] Id tested_list(Id constraint) const {
    const Node& node = terms_[constraint];
    const auto list = std::ranges::find_if(node.args, [&](Id arg) {
      return terms_[arg].shape == Shape::Unknown && normaliser_.values().is_collection(terms_[arg].sort);
    });
    return node.shape != Shape::Application || list == node.args.end() ? Id::None : *list;
  }

  // `needs` are those of the call.
  bool undoes(Id call, Id needs, Id literal) {
    const auto [known, is_new] = threats_.try_emplace({call, needs, literal});
    if (!is_new) return known->second;
    const std::vector<Id>& observations = need_of(literal).observations;
    const Id before = regress(literal, observations, call);
    Ids given = terms_.conjuncts(needs);
    given.push_back(literal);
    return known->second = narrowing_.given(std::array{literal}, needs) == Id::False ||
                           (before != Id::None && narrowing_.given(as_span(given), before) == Id::False);
  }

  // Orders the steps that can go only one way, and notes a threat that leaves a choice. False if one leaves none.
  bool resolve_threats(Draft& node) {
    Plan& plan = node.plan;
    std::vector<Ids> literals(plan.calls.size());
    for (const Plan::Link& link : plan.links) literals[link.to].push_back(link.literal);
    for (const Observed& need : plan.open.facts) literals[need.moment].push_back(need.formula);
    Ids needs;
    for (Ids& own : literals) needs.push_back(terms_.all(std::move(own)));
    for (bool has_ordered = true; std::exchange(has_ordered, false);) {
      node.threat.reset();
      for (const Plan::Link& link : plan.links) {
        terms_.work.spent += plan.calls.size();
        for (Moment step = 1; step < plan.size(); ++step) {
          if (step == link.from || step == link.to || plan.precedes(step, link.from) || plan.precedes(link.to, step) ||
              !undoes(plan.calls[step], needs[step], link.literal))
            continue;
          const bool may_precede = !plan.precedes(link.from, step);
          const bool may_follow = !plan.precedes(step, link.to);
          if (may_precede && may_follow) {
            node.threat = {link, step};
            continue;
          }
          if (!(may_precede ? plan.order(step, link.from) : plan.order(link.to, step))) return false;
          has_ordered = true;
        }
      }
    }
    return true;
  }

  // What stays true has one step that first makes it so. That also keeps a need from being provided by way of itself.
  bool share_stable_links(Plan& plan) {
    for (auto link = plan.links.begin(); link != plan.links.end(); ++link) {
      const auto differs = [&](const Plan::Link& other) {
        return other.literal == link->literal && other.from != link->from;
      };
      if (std::any_of(plan.links.begin(), link, differs) && need_of(link->literal).is_stable) return false;
    }
    bool is_acyclic = true;
    std::erase_if(plan.open.facts, [&](const Observed& need) {
      const Need& about = need_of(need.formula);
      const auto same = std::ranges::find(plan.links, need.formula, &Plan::Link::literal);
      const bool is_shared = about.is_stable && same != plan.links.end();
      const bool is_initial = about.providers.size() == 1 && about.providers[0].call == Id::None &&
                              about.providers[0].solution.bindings.empty();
      if (!is_shared && !is_initial) return false;
      const Moment from = is_shared ? same->from : Plan::kStart;
      for (const Id constraint : is_shared ? Ids() : about.providers[0].solution.constraints)
        add_unique(plan.open.constraints, constraint);
      is_acyclic &= plan.order(from, need.moment);
      plan.links.push_back({need.formula, from, need.moment});
      return true;
    });
    return is_acyclic;
  }

  // Queues the plan, unless it is hopeless. The need with the fewest providers is taken first.
  void offer(Plan plan) {
    Draft node{std::move(plan)};
    if (!share_stable_links(node.plan) || !resolve_threats(node)) return;
    const std::vector<Observed>& needs = node.plan.open.facts;
    std::size_t size = 2 * node.plan.calls.size();
    // A test of an unknown list is a need in disguise, and hides a failure until the list is known.
    Ids lists;
    for (const Id constraint : node.plan.open.constraints) {
      if (const Id list = tested_list(constraint); list != Id::None) lists.push_back(list);
    }
    size += node.plan.failures * kCostOfFailure + 2 * lists.size();
    std::tuple<bool, bool, bool, std::size_t> best{true, true, true, std::numeric_limits<std::size_t>::max()};
    for (std::size_t i = 0; i < needs.size(); ++i) {
      const Providers& fresh = new_providers(needs[i].formula);
      std::size_t old = 0;
      for (Moment step = 1; step < node.plan.size(); ++step) {
        if (step != needs[i].moment && !node.plan.precedes(needs[i].moment, step))
          old += providers_at(needs[i].formula, node.plan.calls[step]).size();
      }
      if (fresh.empty() && old == 0) return;
      const bool is_name = only_names(needs[i].formula);
      if (!is_name) size += old > 0 || fresh[0].call == Id::None ? 1 : 2;
      const bool gives_list =
          std::ranges::any_of(lists, [&](Id list) { return terms_.occurs(list, needs[i].formula); });
      const std::tuple difficulty{is_name, !gives_list, is_vague(needs[i].formula), fresh.size() + old};
      if (difficulty < best) std::tie(best, node.need) = std::pair(difficulty, i);
    }
    node.rank = {size, --age_};
    terms_.work.spent += node.plan.links.size() + node.plan.calls.size();
    queue_.push_back(std::move(node));
    std::ranges::push_heap(queue_, std::greater(), &Draft::rank);
  }

  // Offers the plan for each way to meet the further `goals`.
  void refine(const Plan& plan, std::vector<Observed> goals) {
    for (Solution& solution : narrowing_.solve(plan.open, std::move(goals))) {
      const Replacements bindings = std::exchange(solution.bindings, {});
      Plan next{plan.calls, plan.later, {}, std::move(solution), plan.failures};
      for (Id& call : next.calls) call = terms_.replace(call, bindings);
      bool is_possible = true;
      for (const Plan::Link& link : plan.links) {
        const Id instance = terms_.replace(link.literal, bindings);
        const Id literal = instance == link.literal ? instance : normaliser_.evaluate(instance);
        is_possible &= literal != Id::False;
        if (narrowing_.has_state(literal)) next.links.push_back({literal, link.from, link.to});
      }
      if (is_possible) offer(std::move(next));
    }
  }

  void link(Plan plan, Observed need, const Provider& provider, Moment from) {
    const Solution& way = provider.solution;
    std::vector<Observed> goals;
    for (const Observed& fact : way.facts) goals.push_back({fact.formula, from});
    for (const Id constraint : way.constraints) goals.push_back({constraint});
    for (const Replacement& binding : way.bindings) {
      if (narrowing_.index(binding.from) < kFirstLocal) goals.push_back({terms_.same(binding.from, binding.to)});
    }
    const bool is_new = from == plan.calls.size();
    const Id call = is_new ? terms_.replace(provider.call, way.bindings) : Id::True;
    std::vector<Id> locals;
    const auto is_local = [&](Id part) {
      return terms_[part].shape == Shape::Unknown && narrowing_.index(part) >= kFirstLocal;
    };
    terms_.collect(call, is_local, locals);
    for (const Observed& goal : goals) terms_.collect(goal.formula, is_local, locals);
    Replacements names;
    for (const Id local : locals)
      names.push_back({local, narrowing_.unknown(terms_[local].sort, plan.open.unknowns++)});
    for (Observed& goal : goals) goal.formula = terms_.replace(goal.formula, names);
    if (is_new) {
      plan.calls.push_back(terms_.replace(call, names));
      plan.later.push_back(0);
    }
    plan.links.push_back({need.formula, from, need.moment});
    if (plan.order(from, need.moment)) refine(plan, std::move(goals));
  }

  // Where all of an unknown list has to be known, and it has to hold certain things, it had best hold no others.
  bool take_least_list(const Plan& plan, Id literal) {
    for (const Id list : is_vague(literal) ? terms_[atom_of(terms_, literal)].args : Ids()) {
      Ids members;
      for (const Id constraint : plan.open.constraints) {
        const Ids& args = terms_[constraint].args;
        if (tested_list(constraint) != list || args.size() != 2) continue;
        const Id member = args[args[0] == list ? 1 : 0];
        if (terms_.sorts().leq(terms_[member].sort, terms_[list].sort)) members.push_back(member);
      }
      const Ids& cases = normaliser_.values().cases(terms_[list].sort);
      if (members.empty() || !terms_.is_assoc(terms_[cases.back()].symbol)) continue;
      refine(plan, {{terms_.same(list, terms_.apply(terms_[cases.back()].symbol, std::move(members)))}});
      return true;
    }
    return false;
  }

  // The newest plans are taken first, so those that add the least are offered last.
  void provide(Plan plan, std::size_t index) {
    const Observed need = plan.open.facts[index];
    if (take_least_list(plan, need.formula)) return;
    plan.open.facts.erase(plan.open.facts.begin() + static_cast<std::ptrdiff_t>(index));
    const Moment size = plan.size();
    const Providers& fresh = new_providers(need.formula);
    for (auto provider = fresh.rbegin(); provider != fresh.rend(); ++provider) {
      if (provider->call == Id::None || size <= kLongestPlan)
        link(plan, need, *provider, provider->call == Id::None ? Plan::kStart : size);
    }
    for (Moment step = 1; step < size; ++step) {
      if (step == need.moment || plan.precedes(need.moment, step)) continue;
      for (const Provider& provider : providers_at(need.formula, plan.calls[step])) link(plan, need, provider, step);
    }
  }

  Obligations& obligations_;
  TermPool& terms_;
  Normaliser normaliser_;
  Actions actions_;
  Narrowing narrowing_;
  Ids new_calls_;  // Each action on local unknowns.
  Id start_;
  std::uint32_t first_unused_ = kFirstLocal;
  std::unordered_map<Id, Need> needs_;
  std::unordered_map<std::pair<Id, Id>, Providers, boost::hash<std::pair<Id, Id>>> old_providers_;
  HashMap<std::array<Id, 3>, bool> threats_;
  std::vector<Draft> queue_;
  std::int64_t age_ = 0;
};

}  // namespace

std::optional<Counterexample> find_attack(Obligations& obligations, std::span<const Claim* const> claims) {
  return Planner(obligations).find(claims);
}

}  // namespace doppio::solve
