// The teacher for observational systems. Good states come from random runs of finite instances, and counterexamples to
// induction from CaDiCaL, on the smallest instance that has one.
#include <cassert>

#include "prove/finite/simulation.h"
#include "prove/inference/teacher.h"

namespace doppio::solve::infer {
namespace {

using finite::Frame;
using finite::Lanes;
using finite::Signals;
using finite::Unrolling;
using finite::Valuation;
using finite::Wire;

// Level N has N elements of each sort, and one more number.
constexpr std::size_t kFirstLevels = 2;
constexpr std::size_t kUsualLevels = 3;
constexpr std::size_t kMostLevels = 5;
constexpr std::size_t kGatesOfSmallSystem = 2500;
constexpr std::size_t kNumbersOfSmallSystem = 12;
constexpr std::size_t kStepsOfRun = 192;
constexpr std::size_t kStepsOfLongRun = 600;
constexpr std::size_t kChecksOfSolver = 100;
constexpr std::size_t kStepsAfterAdmission = 32;

// One instance.
class Level {
 public:
  Level(Obligations& obligations, const finite::Sizes& sizes)
      : instance_(obligations, sizes),
        terms_(instance_.terms()),
        simulation_(instance_, static_cast<std::uint32_t>(sizes.elements + sizes.numbers)),
        starts_(instance_),
        valuation_(instance_.circuit()),
        of_state_(instance_.circuit()),
        of_first_(instance_.circuit()) {
    starts_.require({instance_.is_initial()});
    gates = instance_.circuit().gates().size();
    for (const finite::Cell& cell : instance_.cells(finite::Role::Latch)) {
      const auto is_number = [&](Id term) { return obligations.prover().values().is_integer(terms_[term].sort); };
      has_numbers |= is_number(cell.term) || std::ranges::any_of(terms_[cell.term].args, is_number);
    }
    sample();
  }

  std::size_t gates;  // Of the system alone.
  bool has_numbers = false;

  // Of new runs it keeps some frames; or, if there are `lemmas`, the frames that break one.
  void sample(const Lemmas* lemmas = nullptr) {
    const std::optional<Frame> start = simulation_.initial_states();
    if (!start) return;
    // The first frame is looked at most, so it has states of all depths.
    if (reachable_.empty()) {
      reachable_.push_back(mixture(*start, kStepsOfRun));
      of_first_.look_at(reachable_[0]);
    }
    Lemmas unbroken = lemmas ? *lemmas : Lemmas();
    std::size_t step = 0;
    std::size_t next = 2;
    simulation_.run(*start, lemmas ? kStepsOfLongRun : kStepsOfRun, [&](const Frame& frame, Valuation& valuation) {
      if (++step < next) return false;
      next += 2 + next / 8;
      const auto is_broken = [&](const Lemma* lemma) { return valuation(!facts_of(*lemma).holds).any(); };
      if (!lemmas || std::erase_if(unbroken, is_broken) > 0) reachable_.push_back({frame.latches, frame.choices});
      return false;
    });
  }

  [[nodiscard]] bool has_start() const { return !reachable_.empty(); }

  void forget_admitted() {
    admitted_.clear();
    for (auto& [lemma, facts] : facts_) facts.admitted = 0;
  }

  void admit() {
    Frame frame = mixture(successor(instance_, valuation_, state_), kStepsAfterAdmission);
    Lanes last;
    last.set(Lanes::kSize - 1);
    finite::blend(frame.latches, state_.latches, last);
    admitted_.push_back(std::move(frame));
  }

  bool refutes(const Lemma& lemma) {
    Facts& facts = facts_of(lemma);
    const auto breaks = [&](const Frame& frame) {
      valuation_.look_at(frame);
      return valuation_(!facts.holds).any();
    };
    for (; facts.admitted < admitted_.size(); ++facts.admitted) {
      if (breaks(admitted_[facts.admitted])) return true;
    }
    for (; facts.reachable < reachable_.size(); ++facts.reachable) {
      if (breaks(reachable_[facts.reachable])) return true;
    }
    if (std::exchange(facts.holds_at_start, true) ||
        starts_.solve(std::array{Unrolling::Fact{!facts.holds_somewhere}}) != Unrolling::Answer::Possible)
      return false;
    reachable_.push_back(mixture(starts_.frame(0), kStepsAfterAdmission));
    return true;
  }

  // It says false if there is a counterexample, which it keeps.
  bool preserves(const Lemma& lemma, const Lemmas& assumed, Lemmas& support) {
    // The gates of the lemmas that were checked before would slow it down more and more.
    if (checks_++ % kChecksOfSolver == 0) steps_.emplace(instance_);
    std::vector<Unrolling::Fact> facts{{!facts_of(lemma).holds_somewhere, 1}};
    for (const Lemma* other : assumed) facts.push_back({facts_of(*other).holds});
    const Unrolling::Answer answer = steps_->solve(facts);
    if (answer == Unrolling::Answer::Unknown) throw GiveUp{Limit::Work};
    if (answer == Unrolling::Answer::Possible) {
      state_ = steps_->frame(0);
      simplify_state(lemma, assumed);
      of_state_.look_at(state_);
      return false;
    }
    for (const Lemma* other : assumed) {
      if (steps_->was_needed({facts_of(*other).holds})) add_unique(support, other);
    }
    return true;
  }

  std::vector<Row> rows(const Scope& scope) {
    std::vector<Row> found;
    Table& table = table_of(scope);
    for (const std::size_t way : table.ascending) found.push_back(row(scope, table, way, of_state_, 0));
    return found;
  }

  std::optional<Row> breach(const Scope& scope, const Clause& clause, const Row& near, bool in_first_frame) {
    if (reachable_.empty()) return std::nullopt;
    Table& table = table_of(scope);
    if (in_first_frame) return breach(scope, table, clause, near, of_first_);
    for (const std::deque<Frame>* frames : {&admitted_, &reachable_}) {
      for (auto frame = frames->rbegin(); frame != frames->rend(); ++frame) {
        valuation_.look_at(*frame);
        if (std::optional<Row> found = breach(scope, table, clause, near, valuation_)) return found;
      }
    }
    return std::nullopt;
  }

 private:
  struct Facts {
    Wire holds;
    Wire holds_somewhere;  // For one of each set of instances that differ by a renaming.
    bool holds_at_start = false;
    std::size_t reachable = 0;  // The frames that it is known to hold in.
    std::size_t admitted = 0;
  };
  // The wires of the literals of a scope, for each way to choose its indices. An atom's are made when it is first used.
  struct Table {
    std::vector<Replacements> ways;
    std::vector<std::size_t> ascending;
    std::vector<finite::Wires> wires;
  };

  Facts& facts_of(const Lemma& lemma) {
    if (const auto known = facts_.find(&lemma); known != facts_.end()) return known->second;
    const bool is_given = lemma.scope == nullptr;
    return facts_[&lemma] = {instance_.holds(lemma.formula, is_given), instance_.holds(lemma.formula, is_given, true)};
  }

  // Gives observations their initial values as long as the state stays a counterexample. What is left is its cause, so
  // the clause that rules it out is to the point. Each lane tries one observation, and then one more than the lane
  // before.
  void simplify_state(const Lemma& lemma, const Lemmas& assumed) {
    if (reachable_.empty()) return;
    const Signals& initial = reachable_[0].latches;
    const auto still_fails = [&](const Frame& frame) {
      Lanes lanes = ~Lanes();
      valuation_.look_at(frame);
      for (const Lemma* other : assumed) lanes &= valuation_(facts_of(*other).holds);
      const Frame after = successor(instance_, valuation_, frame);
      valuation_.look_at(after);
      return lanes & valuation_(!facts_of(lemma).holds);
    };
    for (;;) {
      std::vector<const finite::Cell*> cells;
      Frame single = state_;
      for (const finite::Cell& cell : instance_.cells(finite::Role::Latch)) {
        if (cell.get(state_.latches, 0) == cell.get(initial, 0) || cells.size() == Lanes::kSize) continue;
        cell.set(single.latches, cells.size(), cell.get(initial, 0));
        cells.push_back(&cell);
      }
      const Lanes alone = still_fails(single);
      Frame several = state_;
      std::size_t count = 0;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        for (std::size_t lane = count; lane < cells.size() && alone.test(i); ++lane)
          cells[i]->set(several.latches, lane, cells[i]->get(initial, 0));
        count += alone.test(i) ? 1 : 0;
      }
      if (count == 0) return;
      const Lanes together = still_fails(several);
      while (!together.test(count - 1)) --count;
      state_ = several.only(count - 1);
    }
  }

  Table& table_of(const Scope& scope) {
    const auto [place, is_new] = tables_.try_emplace(&scope);
    Table& table = place->second;
    if (!is_new) return table;
    table.wires.resize(2 * scope.atoms.size());
    constexpr double kMostWays = 20'000;
    if (instance_.domains().count(as_span(scope.indices)) > kMostWays) throw GiveUp{Limit::TermSize};
    instance_.domains().for_each(as_span(scope.indices), false, [&](const Replacements& values) {
      if (is_ascending(terms_, values)) table.ascending.push_back(table.ways.size());
      table.ways.push_back(values);
    });
    return table;
  }

  const finite::Wires& wires(const Scope& scope, Table& table, std::size_t literal) {
    if (!table.wires[literal].empty()) return table.wires[literal];
    const Id atom = scope.atoms[literal / 2];
    // Most atoms have only a few of the indices, so many ways give the same instance.
    SmallVector<std::size_t> places;
    for (std::size_t i = 0; i < scope.indices.size(); ++i) {
      if (terms_.occurs(scope.indices[i], atom)) places.push_back(i);
    }
    HashMap<std::uint64_t, std::pair<Wire, Wire>> instances;
    for (const Replacements& way : table.ways) {
      std::uint64_t key = 0;
      for (const std::size_t place : places) key = mix_hash(key, index_of(way[place].to));
      const auto [known, is_new] = instances.try_emplace(key);
      if (is_new) {
        const finite::Symbolic& value = instance_.encode(terms_.replace(atom, way));
        known->second = {value.is(Id::True), value.is(Id::False)};
      }
      table.wires[literal / 2 * 2].push_back(known->second.first);
      table.wires[literal / 2 * 2 + 1].push_back(known->second.second);
    }
    return table.wires[literal];
  }

  Lanes breaking(const Scope& scope, Table& table, const Clause& clause, std::size_t way, Valuation& valuation) {
    Lanes lanes = ~Lanes();
    for (std::size_t i = 0; i < clause.size() && lanes.any(); ++i)
      lanes &= valuation(!wires(scope, table, clause[i])[way]);
    return lanes;
  }

  Row row(const Scope& scope, Table& table, std::size_t way, Valuation& valuation, std::size_t lane) {
    Row found;
    for (std::size_t literal = 0; literal < table.wires.size(); ++literal) {
      if (!valuation(wires(scope, table, literal)[way]).test(lane)) found.set(literal);
    }
    return found;
  }

  std::optional<Row> breach(const Scope& scope, Table& table, const Clause& clause, const Row& near,
                            Valuation& valuation) {
    constexpr std::size_t kWaysCompared = 4;
    std::optional<Row> best;
    for (std::size_t way = 0, compared = 0; way < table.ways.size() && compared < kWaysCompared; ++way) {
      Lanes lanes = breaking(scope, table, clause, way, valuation);
      if (!lanes.any()) continue;
      for (std::size_t literal = 0; literal < table.wires.size(); ++literal) {
        const Lanes fewer = near.test(literal) ? lanes & valuation(!wires(scope, table, literal)[way]) : Lanes();
        if (fewer.any()) lanes = fewer;
      }
      const Row found = row(scope, table, way, valuation, lanes.first());
      if (!best || (found & near).count() > (*best & near).count()) best = found;
      ++compared;
    }
    return best;
  }

  // States from runs of all lengths. The first lane has the start.
  Frame mixture(const Frame& start, std::size_t steps) {
    Frame mixed{start.latches, start.choices};
    std::size_t step = 0;
    const auto take = [&](const Frame& frame, Valuation&) {
      Lanes mask;
      for (std::size_t lane = step++; lane < Lanes::kSize; lane += steps + 1) mask.set(lane);
      finite::blend(mixed.latches, frame.latches, mask);
      return false;
    };
    simulation_.run(start, steps, take);
    return mixed;
  }

  finite::FiniteInstance instance_;
  TermPool& terms_;
  finite::Simulation simulation_;
  std::optional<Unrolling> steps_;
  std::size_t checks_ = 0;
  Unrolling starts_;
  std::deque<Frame> reachable_;
  std::deque<Frame> admitted_;
  Frame state_;  // With its step.
  Valuation valuation_;
  Valuation of_state_;
  Valuation of_first_;
  std::unordered_map<const Lemma*, Facts> facts_;
  std::unordered_map<const Scope*, Table> tables_;
};

class CircuitTeacher : public Teacher {
 public:
  explicit CircuitTeacher(Obligations& obligations) : obligations_(obligations) {
    while (levels_.size() < kUsualLevels && add_level()) {
    }
    if (std::ranges::none_of(levels_, &Level::has_start)) throw GiveUp{Limit::TermSize};
    checked_ = std::min(levels_.size(), kFirstLevels);
  }

  Check check(const Lemma& lemma, const Lemmas& assumed) override {
    Check result;
    for (std::size_t i = 0; i < checked_; ++i) {
      if (!levels_[i].preserves(lemma, assumed, result.support)) return {static_cast<StateId>(i)};
    }
    return result;
  }

  bool refutes(const Lemma& lemma) override {
    return std::ranges::any_of(sources_, [&](Level* level) { return level->refutes(lemma); });
  }

  std::vector<Row> rows(const Scope& scope, StateId state) override { return levels_[index_of(state)].rows(scope); }

  std::optional<Row> breach(const Scope& scope, const Clause& clause, const Row& near) override {
    for (const bool in_first_frame : {true, false}) {
      for (Level* level : sources_) {
        if (std::optional<Row> found = level->breach(scope, clause, near, in_first_frame)) return found;
      }
    }
    return std::nullopt;
  }

  void admit(StateId state) override { levels_[index_of(state)].admit(); }

  void test(const Lemmas& lemmas) override {
    if (!std::exchange(has_tested_, true)) {
      if (!is_small() || !add(long_runs_, {kMostLevels, kNumbersOfSmallSystem, {}, true}))
        add(long_runs_, finite::kSizesOfLongRuns);
    }
    sources_.back()->sample(&lemmas);
  }

  void restart() override {
    for (Level& level : levels_) {
      level.forget_admitted();
      if (has_started_) level.sample();
    }
    // With as many indices as elements, a clause may be true only because there is no further element.
    if (has_started_ && levels_.size() == kUsualLevels && is_small()) add_level();
    has_started_ = true;
  }

  bool widen(const Lemmas& /*lemmas*/, bool insist) override {
    if (checked_ >= (insist && may_grow() ? kMostLevels : kUsualLevels) || (checked_ == levels_.size() && !add_level()))
      return false;
    ++checked_;
    return true;
  }

 private:
  [[nodiscard]] bool is_small() const {
    return levels_.size() >= kUsualLevels && levels_[kUsualLevels - 1].gates < kGatesOfSmallSystem;
  }

  // Questions about a large system with more numbers take too long.
  [[nodiscard]] bool may_grow() const { return is_small() || !levels_.back().has_numbers; }

  bool add_level() { return add(levels_, {levels_.size() + 1, levels_.size() + 2, {}, true}); }

  bool add(std::deque<Level>& levels, const finite::Sizes& sizes) {
    try {
      sources_.push_back(&levels.emplace_back(obligations_, sizes));
      return true;
    } catch (const GiveUp& stop) {
      if (stop.limit != Limit::TermSize) throw;
      return false;
    }
  }

  Obligations& obligations_;
  std::deque<Level> levels_;
  std::size_t checked_ = 1;  // The others only give good states.
  std::deque<Level> long_runs_;
  std::vector<Level*> sources_;  // Of good states.
  bool has_tested_ = false;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<Teacher> circuit_teacher(Obligations& obligations) {
  return std::make_unique<CircuitTeacher>(obligations);
}

}  // namespace doppio::solve::infer
