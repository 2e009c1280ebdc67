#include "solve/lemmas/lazy_graph.h"

#include <cassert>

#include "logic/small_numbers.h"
#include "support/budget.h"

namespace doppio::solve {
namespace {

using Ref = LazyGraph::Ref;

constexpr std::size_t kDigitsOfNumber = 15;
constexpr std::size_t kComparedNumbers = 64;
constexpr unsigned kDeepestReduction = 2000;
constexpr std::uint64_t kReductionsInWork = 2;  // They cost about as much as building one term.

Ref truth_cell(bool value) { return value ? Ref::True : Ref::False; }

}  // namespace

LazyGraph::LazyGraph(const Reading& reading) : reading_(reading), terms_(reading.terms()) {
  cells_ = {Cell(), top_of(Id::True), top_of(Id::False)};
}

bool LazyGraph::is_free(SymbolId symbol) const {
  const Symbol& head = terms_.signature().symbol(symbol);
  return reading_.vocabulary().is_constructor(symbol) && !reading_.vocabulary().is_reducible(symbol) &&
         !head.attributes.assoc && !head.is_comm() && !head.identity_owner;
}

// A variable of a lower sort would be a test, which matching here does not make.
bool LazyGraph::is_pattern(Id term, SortId sort) const {
  const Node& node = terms_[term];
  if (node.shape == Shape::Variable) return terms_.sorts().leq(sort, node.sort);
  if (node.shape != Shape::Application) return node.shape == Shape::Truth || node.shape == Shape::Literal;
  return is_free(node.symbol) && std::ranges::equal(node.args, terms_.head(term).top().arguments,
                                                    [&](Id arg, SortId wanted) { return is_pattern(arg, wanted); });
}

bool LazyGraph::can_run_alone(SymbolId symbol) const {
  const EquationList& definitions = reading_.equations().definitions(symbol);
  const Symbol& head = terms_.signature().symbol(symbol);
  if (head.builtin() != Builtin::None) {
    return head.builtin() != Builtin::Equals && std::ranges::none_of(definitions, [](const Equation* equation) {
             return equation->standing == Standing::Definition;
           });
  }
  if (reading_.vocabulary().role(symbol) != OpRole::Defined) return is_free(symbol);
  // What the equations of a loose operator leave open is for a model to choose.
  if (reading_.vocabulary().is_loose(symbol) && !reading_.conditions().is_determined(symbol)) return false;
  return !head.attributes.assoc && !head.is_comm() && !head.identity_owner &&
         std::ranges::all_of(definitions, [&](const Equation* equation) {
           return equation->matches.empty() &&
                  std::ranges::equal(terms_[equation->lhs].args, head.top().arguments,
                                     [&](Id arg, SortId wanted) { return is_pattern(arg, wanted); });
         });
}

bool LazyGraph::can_run(Id term) {
  return std::ranges::all_of(reading_.equations().reach(std::array{term}),
                             [&](SymbolId symbol) { return can_run_alone(symbol); });
}

LazyGraph::Cell LazyGraph::top_of(Id term) {
  if (index_of(term) >= tops_.size()) tops_.resize(terms_.size());
  Cell& top = tops_[index_of(term)];
  if (top.kind != Kind::Undefined) return top;
  const Node& node = terms_[term];
  const auto headed = [&](Kind kind, auto head) { return top = {kind, 0, static_cast<std::uint32_t>(index_of(head))}; };
  switch (node.shape) {
    case Shape::Literal:
      if (node.leaf.literal_kind() == LiteralKind::Integer && node.leaf.value().size() <= kDigitsOfNumber)
        return top = {Kind::Number, 0, 0, std::stoll(node.leaf.value())};
      return headed(Kind::Atom, term);
    case Shape::Truth:
    case Shape::Element: return headed(Kind::Atom, term);
    case Shape::Variable:
    case Shape::Unknown: return headed(Kind::Hole, node.sort);
    case Shape::Application:
      if (terms_.builtin(term) != Builtin::None) return headed(Kind::Builtin, node.symbol);
      return headed(reading_.vocabulary().is_constructor(node.symbol) ? Kind::Built : Kind::Call, node.symbol);
    case Shape::Same:
    case Shape::Iff: return top = {Kind::Same};
    case Shape::If: return top = {Kind::If};
    case Shape::Not: return top = {Kind::Not};
    case Shape::And: return top = {Kind::And};
    case Shape::Or: return top = {Kind::Or};
  }
  return top;
}

LazyGraph::Cell LazyGraph::with_arguments(Cell cell, std::span<const Ref> arguments) {
  cell.arity = static_cast<std::uint16_t>(arguments.size());
  cell.data = std::ssize(arguments_);
  for (const Ref each : arguments) arguments_.push_back(each);
  return cell;
}

Ref LazyGraph::add(Cell cell) {
  cells_.push_back(cell);
  return static_cast<Ref>(cells_.size() - 1);
}

Ref LazyGraph::build(Id term, Bindings& holes) {
  const Node& node = terms_[term];
  if (node.shape == Shape::Truth) return truth_cell(term == Id::True);
  if (node.shape == Shape::Variable || node.shape == Shape::Unknown) {
    for (const auto& [name, cell] : holes) {
      if (name == term) return cell;
    }
    return holes.emplace_back(term, add(top_of(term))).second;
  }
  if (node.args.empty()) return add(top_of(term));
  SmallVector<Ref, 8> arguments;
  for (const Id arg : node.args) arguments.push_back(build(arg, holes));
  return add(with_arguments(top_of(term), as_span(arguments)));
}

Ref LazyGraph::build_call(SymbolId symbol, const Ids& values) {
  Bindings none;
  SmallVector<Ref, 8> arguments;
  for (const Id value : values) arguments.push_back(build(value, none));
  return add(with_arguments({Kind::Call, 0, static_cast<std::uint32_t>(index_of(symbol))}, as_span(arguments)));
}

Ref LazyGraph::become(Ref cell, Ref other) {
  if (index_of(cell) < marked_cells_) trail_.emplace_back(cell, at(cell));
  cells_[index_of(cell)] = {Kind::Link, 0, static_cast<std::uint32_t>(index_of(other))};
  return cell;
}

void LazyGraph::fill(Ref hole, Ref value) {
  assert(is_hole(hole));
  become(hole, value);
}

LazyGraph::Mark LazyGraph::mark() {
  marked_cells_ = cells_.size();
  return {cells_.size(), arguments_.size(), trail_.size()};
}

void LazyGraph::undo(const Mark& mark) {
  for (; trail_.size() > mark.trail; trail_.pop_back()) cells_[index_of(trail_.back().first)] = trail_.back().second;
  cells_.resize(mark.cells);
  arguments_.resize(mark.arguments);
  marked_cells_ = mark.cells;
}

void LazyGraph::start_pass(std::uint64_t steps) {
  budget::poll();
  ++pass_;
  steps_ = steps;
}

Ref LazyGraph::evaluate(Ref cell, std::uint64_t steps) {
  start_pass(steps);
  const Ref result = reduce(cell);
  terms_.work.spent += 1 + (steps - steps_) / kReductionsInWork;
  return result;
}

Ref LazyGraph::followed(Ref cell) const {
  while (at(cell).kind == Kind::Link) cell = static_cast<Ref>(at(cell).head);
  return cell;
}

Ref LazyGraph::reduce(Ref cell) {
  const Ref first = cell;
  for (std::size_t links = 0;;) {
    if (at(cell).kind == Kind::Link) {
      cell = static_cast<Ref>(at(cell).head);
      ++links;
      continue;
    }
    if (at(cell).kind > Kind::Link && at(cell).pass != pass_) {
      if (steps_ == 0 || depth_ == kDeepestReduction) return Ref::Undefined;
      --steps_;
      const ScopedValue deeper(depth_, depth_ + 1);
      const Ref obstacle = step(cell);
      if (obstacle == cell) continue;
      cells_[index_of(cell)].pass = pass_;
      cells_[index_of(cell)].waits_for = obstacle;
    }
    // A loop leaves a chain of links, which each later pass would walk again.
    if (links > 2) become(first, cell);
    return at(cell).kind < Kind::Link ? cell : at(cell).waits_for;
  }
}

// The cell itself if it has been rewritten, and otherwise what it waits for.
Ref LazyGraph::step(Ref cell) {
  switch (at(cell).kind) {
    case Kind::Call: return call(cell);
    case Kind::Builtin: return compute(cell);
    case Kind::Same: return compare(cell);
    case Kind::And:
    case Kind::Or: return join(cell);
    default: break;
  }
  const Ref condition = reduce(argument(cell, 0));
  if (!is_value(condition)) {
    // With a truth value for one branch, a conditional is a conjunction or a disjunction.
    for (std::size_t branch = 1; branch < at(cell).arity; ++branch) {
      const Ref truth = argument(cell, branch);
      if ((truth == Ref::True || truth == Ref::False) && reduce(argument(cell, 3 - branch)) == truth)
        return become(cell, truth);
    }
    return condition;
  }
  const bool holds = condition == Ref::True;
  return become(cell, at(cell).kind == Kind::Not ? truth_cell(!holds) : argument(cell, holds ? 1 : 2));
}

// True, false, or what it waits for.
Ref LazyGraph::match(Id pattern, Ref subject, Bindings& bindings) {
  const Node& node = terms_[pattern];
  if (node.shape == Shape::Variable) {
    for (const auto& [variable, earlier] : bindings) {
      if (variable == pattern) return reduce(add(with_arguments({Kind::Same}, std::array{earlier, subject})));
    }
    bindings.emplace_back(pattern, subject);
    return Ref::True;
  }
  const Ref value = reduce(subject);
  if (!is_value(value)) return value;
  if (node.shape != Shape::Application) {
    const Cell wanted = top_of(pattern);
    return truth_cell(at(value).kind == wanted.kind && at(value).head == wanted.head && at(value).data == wanted.data);
  }
  if (at(value).kind != Kind::Built || at(value).head != index_of(node.symbol)) return Ref::False;
  for (std::size_t i = 0; i < node.args.size(); ++i) {
    if (const Ref outcome = match(node.args[i], argument(value, i), bindings); outcome != Ref::True) return outcome;
  }
  return Ref::True;
}

Ref LazyGraph::call(Ref cell) {
  Bindings bindings;
  for (const Equation* equation : reading_.equations().definitions(static_cast<SymbolId>(at(cell).head))) {
    const Ids& patterns = terms_[equation->lhs].args;
    bindings.clear();
    Ref outcome = Ref::True;
    for (std::size_t i = 0; i < patterns.size() && outcome == Ref::True; ++i)
      outcome = match(patterns[i], argument(cell, i), bindings);
    if (outcome == Ref::True && equation->condition != Id::True) outcome = reduce(build(equation->condition, bindings));
    if (outcome == Ref::True) return become(cell, build(equation->rhs, bindings));
    if (outcome != Ref::False) return is_value(outcome) ? Ref::Undefined : outcome;
  }
  return Ref::Undefined;
}

Ref LazyGraph::compare(Ref cell) {
  const std::array sides{reduce(argument(cell, 0)), reduce(argument(cell, 1))};
  const std::array cells{followed(argument(cell, 0)), followed(argument(cell, 1))};
  if (cells[0] == cells[1] && sides[0] != Ref::Undefined) return become(cell, Ref::True);
  for (std::size_t side = 0; side < 2; ++side) {
    const Cell& other = at(sides[1 - side]);
    if (is_hole(cells[side]) && other.kind == Kind::Number && compared_.size() < kComparedNumbers)
      add_unique(compared_, other.data);
    if (!is_value(sides[side])) return sides[side];
  }
  const Cell one = at(sides[0]);
  const Cell other = at(sides[1]);
  if (one.kind != other.kind || one.head != other.head) return become(cell, Ref::False);
  if (one.kind != Kind::Built) return become(cell, truth_cell(one.data == other.data));
  SmallVector<Ref, 8> parts;
  for (std::size_t i = 0; i < one.arity; ++i)
    parts.push_back(add(with_arguments({Kind::Same}, std::array{argument(sides[0], i), argument(sides[1], i)})));
  return become(cell, parts.size() == 1 ? parts[0] : add(with_arguments({Kind::And}, as_span(parts))));
}

Ref LazyGraph::join(Ref cell) {
  const bool deciding = at(cell).kind == Kind::Or;
  const auto has_shape = [&](Ref hole) {
    return is_hole(hole) && !reading_.vocabulary().is_builtin(sort_of_hole(hole));
  };
  Ref obstacle = Ref::Undefined;
  SmallVector<Ref, 8> open;
  for (std::size_t i = 0; i < at(cell).arity; ++i) {
    // The last part is a tail call, so that a long list takes no stack.
    if (open.empty() && i + 1 == at(cell).arity) return become(cell, argument(cell, i));
    const Ref value = reduce(argument(cell, i));
    if (value == truth_cell(deciding)) return become(cell, value);
    if (is_value(value)) continue;
    open.push_back(argument(cell, i));
    if (obstacle == Ref::Undefined || (shapes_first && !has_shape(obstacle) && has_shape(value))) obstacle = value;
  }
  if (open.size() > 1) return obstacle;
  return become(cell, open.empty() ? truth_cell(!deciding) : open[0]);
}

Ref LazyGraph::compute(Ref cell) {
  SmallVector<Ref, 8> values;
  for (std::size_t i = 0; i < at(cell).arity; ++i) {
    if (!is_value(values.emplace_back(reduce(argument(cell, i))))) return values.back();
  }
  const auto symbol = static_cast<SymbolId>(at(cell).head);
  const Builtin builtin = terms_.signature().symbol(symbol).builtin();
  if (values.size() > 1 && std::ranges::all_of(values, [&](Ref value) { return at(value).kind == Kind::Number; })) {
    std::optional<std::int64_t> result = at(values[0]).data;
    for (std::size_t i = 1; i < values.size() && result; ++i)
      result = on_small_numbers(builtin, *result, at(values[i]).data);
    if (result)
      return become(cell, is_comparison(builtin) ? truth_cell(*result != 0) : add({Kind::Number, 0, 0, *result}));
  }
  Ids literals;
  for (const Ref value : values) {
    if (at(value).kind == Kind::Built) return Ref::Undefined;
    literals.push_back(at(value).kind == Kind::Atom ? static_cast<Id>(at(value).head) : terms_.integer(at(value).data));
  }
  const Id application = terms_.apply(symbol, std::move(literals));
  const Id result = terms_[application].leaf ? application : reading_.evaluate(application);
  Bindings none;
  return result == Id::None ? Ref::Undefined : become(cell, build(result, none));
}

Id LazyGraph::read(Ref cell, std::size_t& size, FunctionRef<Id(SortId)> for_hole) {
  const Ref value = size == 0 ? Ref::Undefined : reduce(cell);
  if (value == Ref::Undefined) return Id::None;
  --size;
  const Cell top = at(value);
  if (top.kind == Kind::Hole) return for_hole(sort_of_hole(value));
  if (top.kind != Kind::Built) return top.kind == Kind::Atom ? static_cast<Id>(top.head) : terms_.integer(top.data);
  Ids parts;
  for (std::size_t i = 0; i < top.arity; ++i) {
    if (parts.emplace_back(read(argument(value, i), size, for_hole)) == Id::None) return Id::None;
  }
  return terms_.apply(static_cast<SymbolId>(top.head), std::move(parts));
}

Id LazyGraph::value_of(Ref cell, std::uint64_t steps, std::size_t size, FunctionRef<Id(SortId)> for_hole) {
  start_pass(steps);
  const Id value = read(cell, size, for_hole);
  terms_.work.spent += (steps - steps_) / kReductionsInWork;
  return value;
}

}  // namespace doppio::solve
