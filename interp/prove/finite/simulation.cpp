#include "prove/finite/simulation.h"

namespace doppio::solve::finite {
namespace {

constexpr std::size_t kStepsOfHabit = 48;
constexpr std::size_t kModels = 16;
constexpr std::size_t kWishes = 12;
constexpr std::size_t kConflictsForModel = 5000;

}  // namespace

void blend(Signals& into, const Signals& part, const Lanes& mask) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = (into[i] & ~mask) | (part[i] & mask);
}

Simulation::Simulation(const FiniteInstance& instance, std::uint32_t seed)
    : instance_(instance), random_(seed), starts_(instance), valuation_(instance.circuit()) {
  starts_.require({instance.is_initial()});
  const Values& values = instance.obligations().prover().values();
  HashMap<SortId, std::size_t> numbers;
  for (const FiniteInstance::Action& action : instance.actions()) {
    std::vector<std::size_t>& each = sort_numbers_.emplace_back();
    for (const Cell* cell : action.arguments) {
      const SortId sort = instance.terms()[cell->term].sort;
      const auto [number, is_new] = numbers.try_emplace(sort, numbers.size());
      if (is_new) is_number_.push_back(values.is_integer(sort) || is_peano(values, sort));
      each.push_back(number->second);
    }
  }
  records_.resize(instance.actions().size());
}

// It wishes for some random choices, and gives up those that the axioms do not allow.
std::optional<Frame> Simulation::initial_state() {
  std::map<SymbolId, std::vector<const Cell*>> by_operator;
  for (const Cell& cell : instance_.cells(Role::Choice)) {
    if (cell.inputs.size > 0) by_operator[instance_.terms()[cell.term].symbol].push_back(&cell);
  }
  std::vector<Unrolling::Fact> wishes;
  for (const auto& [symbol, cells] : by_operator) {
    for (std::size_t i = 0; i < std::min(cells.size(), kWishes); ++i) {
      const InputGroup& inputs = cells[cells.size() > kWishes ? random_() % cells.size() : i]->inputs;
      const Wire wire = instance_.circuit().inputs(Role::Choice)[inputs.first + random_() % inputs.size];
      wishes.push_back({inputs.size == 1 && random_() % 3 == 0 ? !wire : wire});
    }
  }
  for (;;) {
    const Unrolling::Answer answer = starts_.solve(wishes, kConflictsForModel);
    if (answer == Unrolling::Answer::Possible) return starts_.frame(0, &random_);
    if (answer == Unrolling::Answer::Unknown) {
      if (wishes.empty()) throw GiveUp{Limit::Work};
      wishes.clear();
      continue;
    }
    std::vector<std::size_t> refused;
    for (std::size_t i = 0; i < wishes.size(); ++i) {
      if (starts_.was_needed(wishes[i])) refused.push_back(i);
    }
    if (refused.empty()) return std::nullopt;
    wishes.erase(wishes.begin() + static_cast<std::ptrdiff_t>(refused[random_() % refused.size()]));
  }
}

std::optional<Frame> Simulation::initial_states() {
  std::optional<Frame> all = initial_state();
  if (!all) return std::nullopt;
  Signals choices = *all->choices;
  for (std::size_t model = 1; model < kModels; ++model) {
    const std::optional<Frame> one = initial_state();
    Lanes mask;
    for (std::size_t lane = model; lane < Lanes::kSize && one; lane += kModels) mask.set(lane);
    if (!one) continue;
    blend(all->latches, one->latches, mask);
    blend(choices, *one->choices, mask);
  }
  all->choices = std::make_shared<Signals>(std::move(choices));
  return all;
}

// An action that is seldom enabled is tried more often.
Simulation::Habits Simulation::draw_habits() {
  constexpr std::array<std::size_t, 4> kLikings{1, 3, 3, 9};
  constexpr std::size_t kMostTries = 20;
  Habits habits{{}, std::vector<std::size_t>(is_number_.size()), random_() % 4 != 0, random_()};
  std::size_t total = 0;
  for (const Record& record : records_) {
    total += kLikings[random_() % kLikings.size()] * std::min(kMostTries, (record.tried + 1) / (record.taken + 1));
    habits.thresholds.push_back(total);
  }
  return habits;
}

void Simulation::draw_step(Frame& frame, std::size_t lane, const Habits& habits) {
  const auto action = static_cast<std::size_t>(
      std::ranges::upper_bound(habits.thresholds, random_() % habits.thresholds.back()) - habits.thresholds.begin());
  ++records_[action].tried;
  instance_.selector().set(frame.arguments, lane, action);
  const std::vector<const Cell*>& cells = instance_.actions()[action].arguments;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto draw = static_cast<std::uint32_t>(random_());
    const std::size_t sort = sort_numbers_[action][i];
    const std::size_t recent = habits.recent[sort];
    const bool creeps = habits.creeps && is_number_[sort];
    const auto choices =
        static_cast<std::uint32_t>(creeps ? std::min(recent + 2, cells[i]->values.size()) : cells[i]->values.size());
    std::size_t value = draw % 4 < (creeps ? 2U : 1U) ? recent : draw / 4 % choices;
    if (!is_number_[sort] && value == habits.shunned % (2 * choices)) value = (value + 1) % choices;
    cells[i]->set(frame.arguments, lane, value);
  }
}

void Simulation::run(Frame start, std::size_t steps, FunctionRef<bool(const Frame&, Valuation&)> visit) {
  std::vector<Habits> habits;
  for (std::size_t lane = 0; lane < Lanes::kSize; ++lane) habits.push_back(draw_habits());
  Frame frame = std::move(start);
  Signals latches;
  for (std::size_t step = 0; step <= steps; ++step) {
    // The arguments of an action that is not taken do not matter, so they need no values.
    frame.arguments.assign(instance_.circuit().inputs(Role::Argument).size(), {});
    for (std::size_t lane = step % kStepsOfHabit; lane < Lanes::kSize && step > 0; lane += kStepsOfHabit) {
      std::vector<std::size_t> recent = std::move(habits[lane].recent);
      (habits[lane] = draw_habits()).recent = std::move(recent);
    }
    for (std::size_t lane = 0; lane < Lanes::kSize; ++lane) draw_step(frame, lane, habits[lane]);
    valuation_.look_at(frame);
    if (visit(frame, valuation_)) return;
    for (Lanes moved = valuation_(instance_.is_enabled()); moved.any(); moved.reset(moved.first())) {
      const std::size_t lane = moved.first();
      const std::size_t action = instance_.selector().get(frame.arguments, lane);
      const std::vector<const Cell*>& cells = instance_.actions()[action].arguments;
      ++records_[action].taken;
      for (std::size_t i = 0; i < cells.size(); ++i)
        habits[lane].recent[sort_numbers_[action][i]] = cells[i]->get(frame.arguments, lane);
    }
    latches.clear();
    for (const Wire next : instance_.next()) latches.push_back(valuation_(next));
    frame.latches.swap(latches);
  }
}

}  // namespace doppio::solve::finite
