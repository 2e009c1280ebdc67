// The teacher for transition rules. It works on states one by one. Good ones come from small runs, and counterexamples
// to induction from random changes to states that the lemmas allow.
#include <numeric>
#include <random>
#include <set>

#include "prove/finite/domains.h"
#include "prove/inference/balances.h"
#include "prove/inference/teacher.h"
#include "prove/invariant/reachability.h"
#include "support/budget.h"

namespace doppio::solve::infer {
namespace {

constexpr std::uint64_t kWorkOfFirstStates = 40'000;
constexpr std::size_t kStepsOfWalks = 1500;
constexpr std::size_t kStepsOfOneWalk = 40;
constexpr std::size_t kStatesAdmitted = 40;
constexpr std::size_t kStatesInRound = 1200;
constexpr std::size_t kTriesForState = 8;
constexpr std::size_t kFindsInRound = 12;
constexpr std::size_t kInsistence = 4;
constexpr std::size_t kUsualMembers = 3;
constexpr std::uint32_t kLargestSample = 200;

class RuleTeacher : public Teacher {
 public:
  RuleTeacher(Obligations& obligations, const Language& language)
      : obligations_(obligations),
        language_(language),
        terms_(obligations.prover().terms()),
        runs_(obligations),
        normaliser_(runs_.normaliser()),
        domains_(normaliser_, {}),
        balances_(normaliser_, language) {
    runs_.explore(kWorkOfFirstStates, [&](Id term) {
      const auto is_same = [](Replacement a, Replacement b) { return a.from == b.from && a.to == b.to; };
      if (models_.empty() || !std::ranges::equal(models_.back(), runs_.interpretation(), is_same))
        models_.push_back(runs_.interpretation());
      if (const std::optional<StateId> state = intern(normaliser_.evaluate(term), models_.size() - 1))
        make_good(*state, reachable_);
      return false;
    });
    model_ = models_.size();
  }

  Check check(const Lemma& lemma, const Lemmas& assumed) override {
    Facts& facts = facts_[&lemma];
    for (; facts.expanded < expanded_.size(); ++facts.expanded) {
      if (!keeps(lemma, expanded_[facts.expanded])) facts.risky.push_back(expanded_[facts.expanded]);
    }
    Check result;
    for (const StateId state : facts.risky) {
      const auto excludes = [&](const Lemma* other) { return !holds(*other, state); };
      if (std::ranges::any_of(result.support, excludes)) continue;
      const auto other = std::ranges::find_if(assumed, excludes);
      if (other == assumed.end()) return {state};
      result.support.push_back(*other);
    }
    return result;
  }

  bool refutes(const Lemma& lemma) override {
    const auto breaks = [&](StateId state) { return !holds(lemma, state); };
    return std::ranges::any_of(admitted_, breaks) || std::ranges::any_of(reachable_, breaks);
  }

  std::vector<Row> rows(const Scope& scope, StateId state) override {
    std::vector<Row> found;
    any_binding(scope, state, [&](const Replacements& binding) {
      found.push_back(row(scope, binding));
      return false;
    });
    return found;
  }

  std::optional<Row> breach(const Scope& scope, const Clause& clause, const Row& near) override {
    GoodRows& good = good_rows_[&scope];
    gather(scope, reachable_, good.reachable, good);
    gather(scope, admitted_, good.admitted, good);
    std::optional<Row> best;
    std::size_t most = 0;
    for (const Row& each : good.rows) {
      if (!std::ranges::all_of(clause, [&](LiteralId literal) { return each.test(literal); })) continue;
      if (const std::size_t shared = (each & near).count(); !best || shared > most)
        std::tie(best, most) = std::pair(each, shared);
    }
    return best;
  }

  std::optional<Balance> balance_against(StateId state) override {
    for (; balanced_.first < reachable_.size(); ++balanced_.first) balances_.allow(parts(reachable_[balanced_.first]));
    for (; balanced_.second < admitted_.size(); ++balanced_.second) balances_.allow(parts(admitted_[balanced_.second]));
    return balances_.against(parts(state));
  }

  void admit(StateId state) override {
    std::vector<StateId> found{state};
    for (std::size_t next = 0; next < found.size() && found.size() < kStatesAdmitted; ++next) {
      for (const StateId after : successors(found[next])) add_unique(found, after);
    }
    for (const StateId each : found) make_good(each, admitted_);
  }

  void restart() override {
    for (const StateId state : admitted_) at(state).is_good = false;
    if (!admitted_.empty()) good_rows_.clear();
    admitted_.clear();
    balances_.forget();
    balanced_ = {0, 0};
    test({});
  }

  void test(const Lemmas& /*lemmas*/) override {
    StateId state{};
    for (std::size_t step = 0; step < kStepsOfWalks && !reachable_.empty(); ++step) {
      if (step % kStepsOfOneWalk == 0 || successors(state).empty()) state = pick(reachable_);
      for (const StateId after : successors(state)) make_good(after, reachable_);
      if (!successors(state).empty()) state = pick(successors(state));
    }
  }

  bool widen(const Lemmas& lemmas, bool insist) override {
    const auto is_allowed = [&](StateId state) {
      return std::ranges::all_of(lemmas, [&](const Lemma* lemma) { return holds(*lemma, state); });
    };
    std::vector<StateId> allowed;
    std::ranges::copy_if(expanded_, std::back_inserter(allowed), is_allowed);
    const std::size_t wanted = expanded_.size() + kStatesInRound * (insist ? kInsistence : 1);
    std::size_t finds = 0;
    for (std::size_t tries = kTriesForState * (wanted - expanded_.size());
         tries > 0 && expanded_.size() < wanted && finds < kFindsInRound && !allowed.empty(); --tries) {
      const std::optional<StateId> state = change(pick(allowed), kUsualMembers + (insist ? 1 : 0));
      if (!state || at(*state).successors || at(*state).is_good) continue;
      if (!is_allowed(*state)) {
        if (is_initial(*state)) make_good(*state, reachable_);
        finds += at(*state).is_good ? 1 : 0;
      } else if (obeys_known(*state)) {
        allowed.push_back(*state);
        finds += std::ranges::all_of(successors(*state), is_allowed) ? 0 : 1;
      }
    }
    return finds > 0;
  }

 private:
  struct State {
    Id term;
    std::size_t model;
    bool is_good = false;
    std::optional<std::vector<StateId>> successors{};
  };
  struct Facts {
    std::vector<std::optional<bool>> holds;  // For each state.
    std::vector<StateId> risky;              // Those from which a step breaks it,
    std::size_t expanded = 0;                // among so many.
  };
  struct GoodRows {
    std::set<Row> rows;
    HashSet<std::vector<Id>> bindings;
    std::size_t reachable = 0;
    std::size_t admitted = 0;
  };

  State& at(StateId state) { return states_[index_of(state)]; }
  template <class Range>
  typename Range::value_type pick(const Range& range) {
    return range[random_() % range.size()];
  }

  std::optional<StateId> intern(Id term, std::size_t model) {
    const Node& pattern = terms_[language_.state()];
    if (!normaliser_.is_value(term) || terms_[term].size > kLargestSample ||
        (pattern.shape == Shape::Application && !terms_.has_head(term, pattern.symbol)))
      return std::nullopt;
    const auto [place, is_new] = numbers_.try_emplace({term, model}, static_cast<StateId>(states_.size()));
    if (is_new) states_.push_back({term, model});
    return place->second;
  }

  void make_good(StateId state, std::vector<StateId>& kind) {
    if (!std::exchange(at(state).is_good, true)) kind.push_back(state);
  }

  // The values of its components. It makes the normaliser work in its model.
  Replacements parts(StateId state) {
    if (std::exchange(model_, at(state).model) != at(state).model) {
      normaliser_.retract_all();
      for (const Replacement& choice : models_[model_]) normaliser_.assume(choice.from, {choice.to});
    }
    const Id term = at(state).term;
    if (terms_[language_.state()].shape == Shape::Variable) return {{language_.state(), term}};
    Replacements found;
    for (const Id component : language_.components()) found.push_back({component, terms_[term].args[found.size()]});
    return found;
  }

  const std::vector<StateId>& successors(StateId state) {
    if (at(state).successors) return *at(state).successors;
    parts(state);
    std::vector<StateId> found;
    runs_.apply_rules(at(state).term, [&](Id term, const Axiom*) {
      if (const std::optional<StateId> after = intern(normaliser_.evaluate(term), model_)) add_unique(found, *after);
    });
    expanded_.push_back(state);
    return *(at(state).successors = std::move(found));
  }

  bool keeps(const Lemma& lemma, StateId state) {
    return std::ranges::all_of(successors(state), [&](StateId after) { return holds(lemma, after); });
  }

  bool is_initial(StateId state) {
    const Operator* predicate = obligations_.system().start.predicate;
    return predicate &&
           normaliser_.evaluate(terms_.apply(terms_.signature().symbol_of(predicate), {at(state).term})) == Id::True;
  }

  bool obeys_known(StateId state) {
    return std::ranges::all_of(obligations_.known_claims(), [&](const Claim& known) {
      return is_never_false(obligations_.at(known, at(state).term));
    });
  }

  bool is_never_false(Id formula) {
    bool found = false;
    domains_.for_each(terms_.leaves(formula, Shape::Variable), false, [&](const Replacements& values) {
      found = found || normaliser_.evaluate(terms_.replace(formula, values)) == Id::False;
    });
    return !found;
  }

  bool any_binding(const Scope& scope, StateId state, FunctionRef<bool(const Replacements&)> visit) {
    Replacements binding = parts(state);
    const Ids members = scope.items.empty()
                            ? Ids()
                            : terms_.elements(language_.join(scope.multiset), replacement_for(binding, scope.multiset));
    const std::size_t components = binding.size();
    bool found = false;
    const auto choose = [&](const auto& self, std::size_t item, std::size_t taken) -> void {
      if (item == scope.items.size()) {
        found = visit(binding);
        return;
      }
      for (std::size_t i = 0; i < members.size() && !found; ++i) {
        const std::size_t before = binding.size();
        if (i != taken && bind_item(terms_, scope.items[item], members[i], binding)) self(self, item + 1, i);
        binding.resize(before);
      }
    };
    domains_.for_each(as_span(scope.indices), false, [&](const Replacements& values) {
      binding.resize(components);
      binding.insert(binding.end(), values.begin(), values.end());
      if (!found) choose(choose, 0, members.size());
    });
    return found;
  }

  Id truth(Id atom, const Replacements& binding) {
    const auto [variables, is_new] = variables_.try_emplace(atom);
    if (is_new) variables->second = terms_.leaves(atom, Shape::Variable);
    std::array<Id, kMostVariablesOfAtom + 2> key{atom, static_cast<Id>(model_)};
    for (std::size_t i = 0; i < variables->second.size(); ++i)
      key.at(i + 2) = replacement_for(binding, variables->second[i]);
    if (const auto known = truths_.find(key); known != truths_.end()) return known->second;
    return truths_[key] = normaliser_.evaluate(terms_.replace(atom, binding));
  }

  Row row(const Scope& scope, const Replacements& binding) {
    Row found;
    for (std::size_t i = 0; i < scope.atoms.size(); ++i) {
      const Id value = truth(scope.atoms[i], binding);
      if (value != Id::True) found.set(2 * i);
      if (value != Id::False) found.set(2 * i + 1);
    }
    return found;
  }

  void gather(const Scope& scope, const std::vector<StateId>& states, std::size_t& done, GoodRows& good) {
    for (; done < states.size(); ++done) {
      any_binding(scope, states[done], [&](const Replacements& binding) {
        std::vector<Id> key{static_cast<Id>(model_)};
        for (const Replacement& value : binding) {
          if (value.from != scope.multiset) key.push_back(value.to);
        }
        if (good.bindings.insert(std::move(key)).second) good.rows.insert(row(scope, binding));
        return false;
      });
    }
  }

  bool holds(const Lemma& lemma, StateId state) {
    std::vector<std::optional<bool>>& known = facts_[&lemma].holds;
    if (known.size() <= index_of(state)) known.resize(states_.size());
    std::optional<bool>& result = known[index_of(state)];
    if (result) return *result;
    budget::poll();
    if (lemma.formula == Id::None) return *(result = balances_.holds(lemma.balance, parts(state)));
    if (!lemma.scope) return *(result = is_never_false(terms_.replace(lemma.formula, parts(state))));
    return *(result = !any_binding(*lemma.scope, state, [&](const Replacements& binding) {
               return std::ranges::none_of(lemma.clause, [&](LiteralId literal) {
                 return truth(lemma.scope->atoms[literal / 2U], binding) == TermPool::truth(literal % 2 == 0);
               });
             }));
  }

  Id random_value(Id variable) {
    const Ids& values = domains_.of(terms_[variable].sort);
    if (values.empty()) return variable;
    // Half of the time a short list, of which there are few.
    const bool is_small = obligations_.prover().values().is_recursive(terms_[variable].sort) && random_() % 2 == 0;
    return values[random_() % (is_small ? (values.size() + 3) / 4 : values.size())];
  }

  Id change_members(Id component, Id value, std::size_t most) {
    Ids members = terms_.elements(language_.join(component), value);
    const std::size_t place = members.empty() ? 0 : random_() % members.size();
    const std::size_t way = members.empty() ? 0 : random_() % 5;
    if (way <= 1 && !members.empty() && (way == 1 || members.size() >= most))
      members.erase(members.begin() + static_cast<std::ptrdiff_t>(place));
    if (way == 0) {
      Id item = pick(language_.items(component));
      for (const Id variable : terms_.leaves(item, Shape::Variable))
        item = terms_.replace(item, {{variable, random_value(variable)}});
      members.push_back(item);
    }
    for (const Id item : way > 1 ? language_.items(component) : Ids()) {
      Replacements binding;
      if (!bind_item(terms_, item, members[place], binding) || binding.empty()) continue;
      Replacement& field = binding[random_() % binding.size()];
      field.to = random_value(field.from);
      members[place] = terms_.replace(item, binding);
    }
    members.insert(members.end(), 2, terms_.identity(language_.join(component)));
    return terms_.apply(language_.join(component), members);
  }

  std::optional<StateId> change(StateId state, std::size_t most_members) {
    Replacements values = parts(state);
    do {
      Replacement* part = &values[random_() % values.size()];
      // A multiset has more to change.
      if (language_.items(part->from).empty()) part = &values[random_() % values.size()];
      part->to = language_.items(part->from).empty() ? random_value(part->from)
                                                     : change_members(part->from, part->to, most_members);
    } while (random_() % 2 == 0);
    return intern(normaliser_.evaluate(terms_.replace(language_.state(), values)), model_);
  }

  Obligations& obligations_;
  const Language& language_;
  TermPool& terms_;
  Reachability runs_;
  Normaliser& normaliser_;
  finite::Domains domains_;
  Balances balances_;
  std::mt19937 random_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same lemmas every time.
  std::vector<Replacements> models_;
  std::size_t model_ = 0;
  std::deque<State> states_;
  HashMap<std::pair<Id, std::size_t>, StateId> numbers_;
  std::vector<StateId> reachable_;
  std::vector<StateId> admitted_;
  std::vector<StateId> expanded_;  // Those whose successors are known.
  std::pair<std::size_t, std::size_t> balanced_{};
  std::unordered_map<const Lemma*, Facts> facts_;
  std::unordered_map<const Scope*, GoodRows> good_rows_;
  HashMap<Id, std::vector<Id>> variables_;
  HashMap<std::array<Id, kMostVariablesOfAtom + 2>, Id> truths_;
};

}  // namespace

std::unique_ptr<Teacher> rule_teacher(Obligations& obligations, const Language& language) {
  return std::make_unique<RuleTeacher>(obligations, language);
}

}  // namespace doppio::solve::infer
