#include "explore/searcher.h"

#include "explore/search_form.h"
#include "explore/term_template.h"
#include "rewrite/builtins.h"
#include "rewrite/matcher.h"
#include "term/convert.h"

namespace doppio {
namespace {

constexpr std::size_t kUnbounded = std::numeric_limits<std::size_t>::max();

// States are in normal form, so the pattern has to be too. Above a variable, only a plain definition is unfolded:
// to choose among several equations there would be to guess.
Expr normalise_pattern(Machine& machine, const Expr& pattern, Term* frame) {
  const Signature& signature = machine.terms().signature();
  const auto is_definition = [&](const Expr& part) {
    const std::vector<const Axiom*> rules =
        machine.program().rules_among(machine.program().theory().axioms(signature.symbol_of(part)));
    return rules.size() == 1 && !rules[0]->condition && std::ranges::all_of(rules[0]->lhs.args(), &Expr::is_variable) &&
           variables_of(rules[0]->lhs).size() == part.args().size();
  };
  return replace_subterms(pattern, [&](const Expr& part) {
    const bool evaluated = part.is_application() && (part.is_ground() || is_definition(part));
    return evaluated ? to_expr(machine.terms(), machine.force(machine.suspend(part), frame)) : Expr();
  });
}

}  // namespace

class Searcher::Run {
 public:
  Run(Searcher& owner, const SearchForm& form, Term* args, Term* frame)
      : owner_(owner),
        machine_(owner.machine_),
        terms_(machine_.terms()),
        form_(form),
        args_(args),
        frame_(frame),
        graph_(std::make_unique<SearchGraph>(owner.interner_, owner.nesting_)),
        matches_(machine_.store.heap) {}

  Term run() {
    const std::optional<std::size_t> solutions = bound(form_.solutions);
    const std::optional<std::size_t> depth = bound(form_.depth);
    if (!solutions || !depth ||
        (form_.guard && (*depth == kUnbounded || args_[*form_.guard].symbol() != SymbolId::Variable)))
      return {};
    wanted_ = form_.one_solution ? 1 : *solutions;
    const Term start = machine_.force(args_[0], frame_);
    graph_->states.insert(terms_, start);
    graph_->origins.push_back({StateId{}, 0, nullptr});
    prepare_goal();
    SearchEnd end = SearchEnd::Exhausted;
    {
      const ScopedValue inside(owner_.nesting_, owner_.nesting_ + 1);
      end = explore(*depth);
    }
    if (!succeeded_) {
      if (const Term unknown = unknown_part(machine_, state(StateId{}))) machine_.doubt(Doubt::Kind::State, unknown);
    }
    if (SearchListener* listener = audience()) listener->on_end(end, end == SearchEnd::DepthReached ? *depth : wanted_);
    keep_graph();
    return terms_.boolean(succeeded_);
  }

 private:
  // Nothing if the bound is neither a number nor `*`.
  std::optional<std::size_t> bound(std::optional<std::size_t> position) {
    if (!position) return kUnbounded;
    const Term value = machine_.force(args_[*position], frame_);
    if (value.is_small()) return value.integer() >= 0 ? std::optional(value.as_index()) : std::nullopt;
    const Operator* op = terms_.signature().symbol(value.symbol()).op;
    return value.symbol() == SymbolId::Integer || (op && op->name == "*") ? std::optional(kUnbounded) : std::nullopt;
  }

  void prepare_goal() {
    target_ = to_expr(terms_, args_[form_.pattern]);
    pattern_ = make_pattern(terms_, arena_, normalise_pattern(machine_, target_, frame_), variables_);
    if (form_.guard) variables_.push_back(to_expr(terms_, args_[*form_.guard]));
    if (form_.such_that) such_that_.emplace(machine_, args_[*form_.such_that], variables_);
    if (form_.shown) shown_.emplace(machine_, args_[*form_.shown], variables_);
    if (!form_.state_equality) return;
    Exprs pair = variables_of(to_expr(terms_, args_[*form_.state_equality]));
    if (pair.size() == 2) state_equality_.emplace(machine_, args_[*form_.state_equality], pair);
  }

  SearchListener* audience() { return graph_->nesting == 0 && machine_.is_new_output() ? owner_.listener : nullptr; }
  Term state(StateId id) { return graph_->states.term(terms_, id); }
  [[nodiscard]] bool has_enough() const { return found_ >= wanted_; }

  SearchEnd explore(std::size_t depth_bound) {
    using Reach = SearchForm::Reach;
    if (form_.reach == Reach::ZeroOrMore && !form_.guard) test(StateId{}, state(StateId{}));
    bool start_is_tested = form_.reach != Reach::OneOrMore;
    bool cut_short = false;
    std::size_t depth = 0;
    for (std::size_t next = 0, level_end = 1; next < graph_->states.size() && !has_enough(); ++next) {
      if (next == level_end) std::tie(level_end, depth) = std::pair(graph_->states.size(), depth + 1);
      const auto from = static_cast<StateId>(next);
      if (!merged_.empty() && merged_.contains(from)) continue;
      if (depth == depth_bound && form_.reach != Reach::Final)
        return form_.guard ? SearchEnd::Exhausted : SearchEnd::DepthReached;
      const Successors::Steps steps(machine_);
      owner_.successors().find(state(from), frame_, form_.guard.has_value());
      if (form_.reach == Reach::Final && steps.size() == 0) test(from, state(from));
      cut_short |= depth == depth_bound && steps.size() > 0;
      for (std::size_t i = 0; i < steps.size() && depth < depth_bound && !has_enough(); ++i) {
        const std::vector<SearchMatch> hits = form_.guard ? test_guarded(steps, i) : std::vector<SearchMatch>();
        if (steps.condition(i) != terms_.boolean(true)) {
          ++owner_.next_number_;
          continue;
        }
        const auto [to, is_new] = arrive(from, steps, i);
        if (!is_new && (to != StateId{} || std::exchange(start_is_tested, true))) continue;
        if (form_.guard) {
          if (!hits.empty()) report(to, hits);
        } else if (form_.reach != Reach::Final) {
          test(to, steps.state(i));
        }
      }
    }
    return has_enough() ? SearchEnd::EnoughSolutions : cut_short ? SearchEnd::DepthReached : SearchEnd::Exhausted;
  }

  StateStore::Insertion arrive(StateId from, const Successors::Steps& steps, std::size_t index) {
    StateStore::Insertion arrival = graph_->states.insert(terms_, steps.state(index));
    if (arrival.is_new) {
      graph_->origins.push_back({from, 0, steps.transition(index)});
      if (const std::optional<StateId> twin = state_equality_ ? find_twin(arrival.id) : std::nullopt) {
        merged_.insert(arrival.id);
        arrival = {*twin, false};
      } else {
        graph_->origins.back().number = ++owner_.next_number_;
      }
    }
    if (graph_->arcs.size() <= SearchGraph::kMostArcs && graph_->nesting == 0)
      graph_->arcs.push_back({from, arrival.id, steps.transition(index)});
    return arrival;
  }

  std::optional<StateId> find_twin(StateId id) {
    for (std::size_t earlier = 0; earlier < index_of(id); ++earlier) {
      const auto other = static_cast<StateId>(earlier);
      if (!merged_.contains(other) &&
          state_equality_->evaluate(std::array{state(id), state(other)}, frame_) == terms_.boolean(true))
        return other;
    }
    return std::nullopt;
  }

  // The matches of the pattern for which the condition holds. They are spelt out only if someone may hear of them.
  std::vector<SearchMatch> satisfying_matches(Term subject, Term guard) {
    SmallVector<Term, 8> values(variables_.size());
    if (guard) values.back() = guard;
    matches_.truncate(0);
    std::size_t count = 0;
    Matcher(terms_, {values.data(), values.size()}).match(pattern_, subject, [&] {
      for (const Term value : values) matches_.push_back(value);
      return ++count == 1 && graph_->nesting > 0 && !such_that_;
    });
    std::vector<SearchMatch> satisfying;
    for (std::size_t match = 0; match < count; ++match) {
      const auto load = [&] {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = matches_[match * values.size() + i];
        return as_span(values);
      };
      if (const Term holds = such_that_ ? such_that_->evaluate(load(), frame_) : terms_.boolean(true);
          holds != terms_.boolean(true)) {
        if (holds != terms_.boolean(false)) machine_.doubt(Doubt::Kind::Condition, holds);
        continue;
      }
      SearchMatch& added = satisfying.emplace_back();
      if (graph_->nesting > 0) break;
      if (shown_) added.shown = to_expr(terms_, shown_->evaluate(load(), frame_));
      for (std::size_t i = load().size(); i-- > 0;)
        added.bindings.push_back({variables_[i], to_expr(terms_, values[i])});
    }
    succeeded_ |= !satisfying.empty();
    return satisfying;
  }

  void test(StateId id, Term subject) {
    if (const std::vector<SearchMatch> matches = satisfying_matches(subject, Term()); !matches.empty())
      report(id, matches);
  }

  std::vector<SearchMatch> test_guarded(const Successors::Steps& steps, std::size_t index) {
    std::vector<SearchMatch> hits = satisfying_matches(steps.state(index), steps.condition(index));
    for (const SearchMatch& hit : hits) {
      if (SearchListener* listener = audience()) listener->on_guarded_step(*steps.transition(index), hit);
    }
    return hits;
  }

  void report(StateId id, const std::vector<SearchMatch>& matches) {
    constexpr std::size_t kMostKept = 1000;
    ++found_;
    if (found_ <= kMostKept) graph_->solutions.emplace(id, matches.front().bindings);
    if (SearchListener* listener = audience())
      listener->on_solution({graph_->name(id), to_expr(terms_, state(id)), target_, matches});
  }

  // For `show path`: the last few outer searches, and the last at each depth of nesting.
  void keep_graph() {
    constexpr std::size_t kMostGraphs = 32;
    auto& graphs = owner_.graphs_;
    if (graph_->nesting > 0)
      std::erase_if(graphs, [&](const auto& graph) { return graph->nesting == graph_->nesting; });
    if (graphs.size() == kMostGraphs) graphs.erase(graphs.begin());
    graphs.push_back(std::move(graph_));
  }

  Searcher& owner_;
  Machine& machine_;
  Terms& terms_;
  SearchForm form_;
  Term* args_;
  Term* frame_;
  std::unique_ptr<SearchGraph> graph_;
  HashSet<StateId> merged_;  // States that `withStateEq` has found to be others.
  Arena arena_;
  Expr target_;
  Pattern pattern_;
  Exprs variables_;
  std::optional<TermTemplate> such_that_;
  std::optional<TermTemplate> shown_;
  std::optional<TermTemplate> state_equality_;
  Roots matches_;
  std::size_t wanted_ = 0;
  std::size_t found_ = 0;
  bool succeeded_ = false;
};

Term Searcher::search(Machine& machine, SymbolId symbol, Term* args, Term* frame) {
  // Under `exec`, the states of a search are still normalised by the equations alone.
  const ScopedValue equations_only(
      machine.context, machine.context | (machine.program().options().transitions ? Machine::kInCondition : 0));
  return Run(*this, search_form_of(*machine.terms().signature().symbol(symbol).op), args, frame).run();
}

void Searcher::begin_reduction() {
  graphs_.clear();
  interner_.clear();
  successors_.reset();
  nesting_ = next_number_ = 0;
}

Successors& Searcher::successors() { return successors_ ? *successors_ : successors_.emplace(machine_); }

std::optional<Searcher::Place> Searcher::find(StateName name) const {
  for (auto graph = graphs_.rbegin(); graph != graphs_.rend(); ++graph) {
    const auto& origins = (*graph)->origins;
    const auto found = std::ranges::find(origins, name.number, &SearchGraph::Origin::number);
    if ((*graph)->nesting == name.nesting && found != origins.end())
      return Place{graph->get(), static_cast<StateId>(found - origins.begin())};
  }
  return std::nullopt;
}

Expr Searcher::state(Place place) const {
  return to_expr(machine_.terms(), place.graph->states.term(machine_.terms(), place.state));
}

}  // namespace doppio
