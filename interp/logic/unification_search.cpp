#include "logic/unification_search.h"

#include <cassert>

#include "logic/diophantine.h"
#include "support/budget.h"

namespace doppio::logic {
namespace {

struct Goal {
  Id term;
  Id equal = Id::None;  // If None, the goal is that `term` has `sort`.
  SortId sort = SortId::Universal;
};
using Goals = SmallVector<Goal, 8>;

Goal has_sort(Id term, SortId sort) { return {term, Id::None, sort}; }

struct Problem {
  Goals goals;  // The last is solved first, with all that it leads to.
  std::vector<Id> values;
  std::vector<Id> last_sorted;  // The values when their sorts were last found wanting.
  unsigned new_variables = 0;
  std::size_t splits_left = 0;  // Levi's lemma need not terminate if a list variable occurs twice.
};

// An equation between bags, as a Diophantine equation with one summand for each different element.
struct BagEquation {
  SymbolId symbol;
  Ids items{};
  std::vector<Summand> summands{};  // Those that are at most one are the atoms.
  std::vector<Solution> basis{};
};

bool is_commutative(const TermPool& terms, const Node& node) {
  return node.shape == Shape::Application ? terms.is_comm(node.symbol)
                                          : node.shape == Shape::Same || node.shape == Shape::Iff;
}

bool is_associative(const TermPool& terms, const Node& node) {
  return node.shape == Shape::Application && terms.is_assoc(node.symbol);
}

bool have_one_head(const TermPool& terms, const Node& a, const Node& b) {
  return !a.leaf && a.shape == b.shape && a.symbol == b.symbol &&
         (a.args.size() == b.args.size() || is_associative(terms, a));
}

// Whether every instance has the head that the term has.
bool is_stable(const TermPool& terms, Id term) {
  const Node& node = terms[term];
  if (!node.has_variables) return true;
  if (node.shape == Shape::Application) return !terms.head(term).identity_owner && !terms.head(term).lower;
  return node.shape != Shape::Variable && node.shape != Shape::Not;
}

std::vector<SortId> maximal_common_subsorts(const SortOrder& sorts, SortId a, SortId b) {
  std::vector<SortId> maximal;
  for (std::size_t index = 0; index < sorts.size(); ++index) {
    const auto sort = static_cast<SortId>(index);
    if (!sorts.leq(sort, a) || !sorts.leq(sort, b)) continue;
    if (std::ranges::any_of(maximal, [&](SortId other) { return sorts.leq(sort, other); })) continue;
    std::erase_if(maximal, [&](SortId other) { return sorts.leq(other, sort); });
    maximal.push_back(sort);
  }
  return maximal;
}

// A collection has the sort that grouping to the right gives. If grouping to the left can give a worse one, as with
// `Elt List -> NeList`, the sorts of the values of its variables do not tell the sort of an instance.
bool sorts_survive_regrouping(const Signature& signature, SymbolId symbol) {
  const SortOrder& sorts = signature.sorts();
  std::vector<SortId> kind;
  for (const Sort* sort : sorts.declared()) {
    if (sorts.same_kind(sorts.id(sort), signature.symbol(symbol).top().result)) kind.push_back(sorts.id(sort));
  }
  const auto joined = [&](SortId a, SortId b) { return signature.result_sort(symbol, std::array{a, b}); };
  for (const SortId a : kind) {
    for (const SortId b : kind) {
      budget::poll();
      const auto survives = [&](SortId c) { return sorts.leq(joined(joined(a, b), c), joined(a, joined(b, c))); };
      if (!std::ranges::all_of(kind, survives)) return false;
    }
  }
  return true;
}

class Search {
 public:
  Search(TermPool& terms, const std::vector<Id>& variables, std::int64_t& steps_left)
      : terms_(terms), variables_(variables), steps_left_(steps_left) {}

  bool run(Problem first, FunctionRef<bool(const std::vector<Id>&)> found) {
    open_.push_back(std::move(first));
    while (!open_.empty()) {
      budget::poll();
      if (is_exhausted()) return false;
      problem_ = std::move(open_.back());
      open_.pop_back();
      const auto older = static_cast<std::ptrdiff_t>(open_.size());
      if (!problem_.goals.empty()) {
        solve_next_goal();
      } else if (check_sorts() && !found(problem_.values)) {
        return false;
      }
      std::reverse(open_.begin() + older, open_.end());
    }
    return is_complete_ && !is_exhausted();
  }

 private:
  [[nodiscard]] bool is_exhausted() const { return steps_left_ <= 0; }
  [[nodiscard]] bool is_variable(Id term) const { return terms_[term].shape == Shape::Variable; }
  [[nodiscard]] bool fits(Id term, SortId sort) const { return terms_.sorts().leq(terms_[term].sort, sort); }
  Id identity_of_head(Id term) {
    return terms_[term].shape == Shape::Application ? terms_.identity(terms_[term].symbol) : Id::None;
  }

  Id new_variable(SortId sort) {
    const Name name("new " + std::to_string(problem_.new_variables++));
    return terms_.leaf(Shape::Variable, Expr::variable(name, terms_.sorts().sort(sort)));
  }

  // One case of the goal at hand: `goals`, in this order, take its place.
  void branch(const Goals& goals) {
    --steps_left_;
    Goals& all = open_.emplace_back(problem_).goals;
    all.insert(all.end(), goals.rbegin(), goals.rend());
  }

  // A case in which the goal at hand is taken up again after `goals`, which must ground or lower a variable.
  void retry_after(Goals goals) {
    goals.push_back(goal_);
    branch(goals);
  }

  void solve_next_goal() {
    goal_ = problem_.goals.back();
    problem_.goals.pop_back();
    if (goal_.equal == Id::None) {
      lower(goal_.term, goal_.sort);
    } else {
      equate(goal_.term, goal_.equal);
    }
  }

  // A term can lose its sort when it collapses, so the sorts are looked at once more in the end.
  bool check_sorts() {
    Goals wanting;
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      const SortId sort = terms_[variables_[i]].sort;
      if (!fits(problem_.values[i], sort)) wanting.push_back(has_sort(problem_.values[i], sort));
    }
    if (wanting.empty()) return true;
    if (problem_.last_sorted == problem_.values) {
      is_complete_ = false;  // A rank fits and yet does not give the sort: the signature is not regular.
    } else {
      problem_.last_sorted = problem_.values;
      branch(wanting);
    }
    return false;
  }

  void lower(Id term, SortId sort) {
    const Node& node = terms_[term];
    if (fits(term, sort)) return branch({});
    if (!node.has_variables) return;
    if (node.shape == Shape::Variable) {
      for (const SortId meet : maximal_common_subsorts(terms_.sorts(), node.sort, sort))
        branch({{term, new_variable(meet)}});
    } else if (node.shape == Shape::If) {
      branch({has_sort(node.args[1], sort), has_sort(node.args[2], sort)});
    } else if (node.shape == Shape::Application) {
      lower_arguments(term, sort);
      drop_an_argument(term);
      move_to_lower_symbol(term);
    }
  }

  // The cases follow `Signature::result_sort`.
  void lower_arguments(Id term, SortId sort) {
    const SymbolId symbol = terms_[term].symbol;
    Ids args = terms_[term].args;
    if (terms_.is_assoc(symbol)) args = {args[0], join(symbol, Ids(args.begin() + 1, args.end()))};
    std::vector<SmallVector<SortId>> domains;
    for (const Rank& rank : terms_.head(term).ranks) {
      if (!terms_.sorts().leq(rank.result, sort)) continue;
      add_unique(domains, rank.arguments);
      if (terms_.is_comm(symbol)) add_unique(domains, SmallVector<SortId>{rank.arguments[1], rank.arguments[0]});
    }
    const SortId top = terms_.head(term).top().result;
    if (terms_.is_assoc(symbol) && terms_.sorts().leq(top, sort)) add_unique(domains, SmallVector<SortId>{top, top});
    if (terms_.is_assoc(symbol) && !domains.empty() && !contains(regrouped_, symbol)) {
      regrouped_.push_back(symbol);
      if (!sorts_survive_regrouping(terms_.signature(), symbol)) is_complete_ = false;
    }
    for (const auto& domain : domains) {
      assert(domain.size() == args.size());
      Goals goals;
      for (std::size_t i = 0; i < args.size(); ++i) goals.push_back(has_sort(args[i], domain[i]));
      branch(goals);
    }
  }

  void equate(Id a, Id b) {
    if (a == b) return branch({});
    if (clash(terms_, a, b)) return;
    if (is_variable(b) && (!is_variable(a) || !fits(b, terms_[a].sort))) std::swap(a, b);
    if (is_variable(a)) return terms_.occurs(a, b) ? break_cycle(b) : bind(a, b);
    const Node& left = terms_[a];
    const Node& right = terms_[b];
    if (have_one_head(terms_, left, right)) {
      if (is_associative(terms_, left)) {
        move_to_lower_symbol(a);
        move_to_lower_symbol(b);
        return equate_collections(left.symbol, left.args, right.args);
      }
      decompose(left.args, right.args);
      if (is_commutative(terms_, left)) decompose(left.args, {right.args[1], right.args[0]});
    }
    change_head(a);
    change_head(b);
  }

  void decompose(const Ids& left, const Ids& right) {
    Goals goals;
    for (std::size_t i = 0; i < left.size(); ++i) goals.push_back({left[i], right[i]});
    branch(goals);
  }

  void bind(Id variable, Id value) {
    assert(is_variable(variable) && !terms_.occurs(variable, value));
    const Replacements binding{{variable, value}};
    for (Goal& goal : problem_.goals) {
      goal.term = terms_.replace(goal.term, binding);
      if (goal.equal != Id::None) goal.equal = terms_.replace(goal.equal, binding);
    }
    for (Id& known : problem_.values) known = terms_.replace(known, binding);
    branch({has_sort(value, terms_[variable].sort)});
  }

  // An instance of `term` is larger than that of a variable in it, unless an identity is dropped somewhere.
  void break_cycle(Id term) {
    std::vector<Id> parts;
    terms_.collect(
        term, [&](Id part) { return !is_stable(terms_, part); }, parts);
    for (const Id part : parts) {
      drop_an_argument(part);
      move_to_lower_symbol(part);
    }
  }

  // The cases in which an instance of `term`, which is not a variable, has another head.
  void change_head(Id term) {
    if (is_stable(terms_, term)) return;
    const Node& node = terms_[term];
    if (node.shape == Shape::Not) return cancel_negation(node.args[0]);
    move_to_lower_symbol(term);
    const Id identity = identity_of_head(term);
    for (std::size_t kept = 0; identity != Id::None && kept < node.args.size(); ++kept) {
      Goals goals;
      for (std::size_t i = 0; i < node.args.size(); ++i) {
        if (i != kept) goals.push_back({node.args[i], identity});
      }
      retry_after(goals);
    }
  }

  void cancel_negation(Id negated) {
    if (!is_variable(negated)) return change_head(negated);
    const Id negation = terms_.negate(new_variable(terms_[negated].sort));
    for (const Id value : {negation, Id::True, Id::False}) retry_after({{negated, value}});
  }

  void drop_an_argument(Id term) {
    const Id identity = identity_of_head(term);
    if (identity == Id::None) return;
    for (const Id arg : terms_[term].args) {
      if (!clash(terms_, arg, identity)) retry_after({{arg, identity}});
    }
  }

  void move_to_lower_symbol(Id term) {
    if (terms_[term].shape != Shape::Application) return;
    const std::optional<SymbolId> lower = terms_.head(term).lower;
    if (!lower) return;
    const SortId bound = terms_.signature().symbol(*lower).top().arguments[0];
    Goals goals;
    for (const Id arg : terms_[term].args) goals.push_back(has_sort(arg, bound));
    retry_after(goals);
  }

  // None for no elements, if there is no identity.
  Id join(SymbolId symbol, Ids elements) {
    if (elements.size() > 1) return terms_.apply(symbol, std::move(elements));
    return elements.empty() ? terms_.identity(symbol) : elements[0];
  }

  // An atom is anything but a variable that can stand for several elements.
  [[nodiscard]] bool is_atom(SymbolId symbol, Id element) const {
    const auto is_within = [&](const Rank& rank) { return terms_.sorts().leq(rank.result, terms_[element].sort); };
    return !is_variable(element) || std::ranges::none_of(terms_.signature().symbol(symbol).ranks, is_within);
  }

  // The cases in which an atom does not stay exactly one element. The rules for bags and lists assume that it does.
  void change_atom(SymbolId symbol, Id atom) {
    const Id identity = terms_.identity(symbol);
    if (identity != Id::None && !clash(terms_, atom, identity)) retry_after({{atom, identity}});
    if (!is_variable(atom)) change_head(atom);
  }

  // A sort that holds every part of every value of `variable`, the empty one included.
  SortId sort_of_parts(SymbolId symbol, Id variable) {
    const SortOrder& sorts = terms_.sorts();
    const Symbol& head = terms_.signature().symbol(symbol);
    const Rank& rank = head.top();
    const bool is_narrowing = rank.arguments[0] == rank.arguments[1] && sorts.leq(rank.result, rank.arguments[0]);
    const SortId top = is_narrowing ? rank.arguments[0] : rank.result;
    const Id identity = terms_.identity(symbol);
    const bool is_closed = head.has_top && (identity == Id::None || fits(identity, top)) &&
                           std::ranges::all_of(rank.arguments, [&](SortId s) { return sorts.leq(s, top); });
    if (is_closed && fits(variable, top)) return top;
    return head.polymorphic ? SortId::Universal : sorts.kind(top);
  }

  void equate_collections(SymbolId symbol, Ids left, Ids right) {
    if (cancel(symbol, left, right)) return equate_joined(symbol, {}, left, right);
    if (terms_.is_comm(symbol)) return equate_bags(symbol, left, right);
    equate_lists(symbol, left, right);
  }

  void equate_joined(SymbolId symbol, Goals goals, const Ids& left, const Ids& right) {
    goals.push_back({join(symbol, left), join(symbol, right)});
    if (goals.back().term != Id::None && goals.back().equal != Id::None) branch(goals);
  }

  // Removes what the sides have in common, and says whether there was any.
  bool cancel(SymbolId symbol, Ids& left, Ids& right) const {
    const std::size_t before = left.size();
    if (terms_.is_comm(symbol)) {
      for (const Id element : Ids(left)) {
        if (!contains(right, element)) continue;
        for (Ids* side : {&left, &right}) side->erase(std::ranges::find(*side, element));
      }
    } else {
      const auto [left_rest, right_rest] = std::ranges::mismatch(left, right);
      left.erase(left.begin(), left_rest);
      right.erase(right.begin(), right_rest);
      for (; !left.empty() && !right.empty() && left.back() == right.back(); left.pop_back()) right.pop_back();
    }
    return left.size() < before;
  }

  // Levi's lemma: of the first elements of equal lists, one is a prefix of the other. So it is with the last, which are
  // taken if they are atoms, since that needs no split.
  void equate_lists(SymbolId symbol, Ids left, Ids right) {
    const bool at_end = is_atom(symbol, left.back()) && is_atom(symbol, right.back());
    const auto take = [&](Ids& side) {
      const Id element = at_end ? side.back() : side.front();
      side.erase(at_end ? side.end() - 1 : side.begin());
      return element;
    };
    const Id a = take(left);
    const Id b = take(right);
    const Id identity = terms_.identity(symbol);
    if (identity == Id::None || (is_atom(symbol, a) && is_atom(symbol, b)))
      equate_joined(symbol, {{a, b}}, left, right);
    for (const auto& [element, other] : {TermPair{a, b}, TermPair{b, a}}) {
      if (is_atom(symbol, element)) {
        change_atom(symbol, element);
      } else if (identity != Id::None && is_atom(symbol, other)) {
        retry_after({{element, identity}});
      }
    }
    if (!is_atom(symbol, a)) split(symbol, a, b, left, right);
    if (!is_atom(symbol, b)) split(symbol, b, a, right, left);
  }

  // The case in which `variable` starts with `prefix`.
  void split(SymbolId symbol, Id variable, Id prefix, Ids after_variable, const Ids& after_prefix) {
    if (problem_.splits_left == 0) {
      is_complete_ = false;
      return;
    }
    const ScopedValue fewer(problem_.splits_left, problem_.splits_left - 1);
    const Id rest = new_variable(sort_of_parts(symbol, variable));
    after_variable.insert(after_variable.begin(), rest);
    equate_joined(symbol, {{variable, join(symbol, {prefix, rest})}}, after_variable, after_prefix);
  }

  void equate_bags(SymbolId symbol, const Ids& left, const Ids& right) {
    BagEquation equation{symbol};
    for (const Ids* side : {&left, &right}) {
      for (const Id element : *side) add_unique(equation.items, element);
    }
    for (const Id item : equation.items) {
      const auto coefficient = static_cast<int>(std::ranges::count(left, item) - std::ranges::count(right, item));
      equation.summands.push_back({coefficient, is_atom(symbol, item)});
    }
    for (Solution& solution : minimal_solutions(equation.summands)) {
      const Ids atoms = atoms_in(equation, solution);
      if (std::ranges::none_of(atoms, [&](Id atom) { return clash(terms_, atoms[0], atom); }))
        equation.basis.push_back(std::move(solution));
    }
    std::vector<const Solution*> chosen;
    cover_atoms(equation, chosen);
    for (const Id item : equation.items) {
      if (is_atom(symbol, item)) change_atom(symbol, item);
    }
  }

  static Ids atoms_in(const BagEquation& equation, const Solution& solution) {
    Ids atoms;
    for (std::size_t i = 0; i < solution.size(); ++i) {
      if (solution[i] != 0 && equation.summands[i].is_at_most_one) atoms.push_back(equation.items[i]);
    }
    return atoms;
  }

  // Extends `chosen` in every way that puts each atom in exactly one solution.
  void cover_atoms(const BagEquation& equation, std::vector<const Solution*>& chosen) {
    budget::poll();
    --steps_left_;
    if (is_exhausted()) return;
    Ids uncovered = atoms_in(equation, Solution(equation.items.size(), 1));
    for (const Solution* solution : chosen) {
      for (const Id atom : atoms_in(equation, *solution)) uncovered.erase(std::ranges::find(uncovered, atom));
    }
    if (uncovered.empty()) return cover_variables(equation, chosen, 0);
    for (const Solution& solution : equation.basis) {
      const Ids atoms = atoms_in(equation, solution);
      if (!contains(atoms, uncovered[0])) continue;
      if (!std::ranges::all_of(atoms, [&](Id atom) { return contains(uncovered, atom); })) continue;
      chosen.push_back(&solution);
      cover_atoms(equation, chosen);
      chosen.pop_back();
    }
  }

  // Adds each subset of the solutions without atoms. With an identity, the whole set is more general than the others.
  void cover_variables(const BagEquation& equation, std::vector<const Solution*>& chosen, std::size_t next) {
    budget::poll();
    if (is_exhausted()) return;
    while (next < equation.basis.size() && !atoms_in(equation, equation.basis[next]).empty()) ++next;
    if (next == equation.basis.size()) return distribute(equation, chosen);
    chosen.push_back(&equation.basis[next]);
    cover_variables(equation, chosen, next + 1);
    chosen.pop_back();
    if (terms_.identity(equation.symbol) == Id::None) cover_variables(equation, chosen, next + 1);
  }

  // Each chosen solution stands for a part, of which it says how many copies each item gets.
  void distribute(const BagEquation& equation, const std::vector<const Solution*>& chosen) {
    --steps_left_;
    const ScopedValue reused(problem_.new_variables, problem_.new_variables);
    std::vector<Ids> shares(equation.items.size());
    for (const Solution* solution : chosen) {
      const Ids atoms = atoms_in(equation, *solution);
      const Id part = atoms.empty() ? new_variable(sort_of_part(equation, *solution)) : atoms[0];
      for (std::size_t i = 0; i < shares.size(); ++i) shares[i].insert(shares[i].end(), (*solution)[i], part);
    }
    Goals goals;
    for (std::size_t i = 0; i < shares.size(); ++i) {
      assert(!equation.summands[i].is_at_most_one || shares[i].size() == 1);
      const Id value = join(equation.symbol, shares[i]);
      if (value == Id::None) return;
      // Variables are bound before atoms are compared, on which termination depends.
      goals.insert(is_variable(equation.items[i]) ? goals.begin() : goals.end(), Goal{equation.items[i], value});
    }
    branch(goals);
  }

  SortId sort_of_part(const BagEquation& equation, const Solution& solution) {
    SortId least = SortId::Universal;
    for (std::size_t i = 0; i < solution.size(); ++i) {
      if (solution[i] == 0) continue;
      const SortId sort = sort_of_parts(equation.symbol, equation.items[i]);
      if (terms_.sorts().leq(sort, least)) least = sort;
    }
    return least;
  }

  TermPool& terms_;
  const std::vector<Id>& variables_;
  std::int64_t& steps_left_;
  std::vector<Problem> open_;
  Problem problem_;  // The one at hand, without `goal_`.
  Goal goal_{};
  std::vector<SymbolId> regrouped_;  // Those of which it has been asked whether their sorts survive regrouping.
  bool is_complete_ = true;
};

}  // namespace

bool clash(const TermPool& terms, Id a, Id b) {
  if (a == b) return false;
  if (!terms[a].has_variables) std::swap(a, b);
  const Node& left = terms[a];
  const Node& right = terms[b];
  if (!left.has_variables) return true;
  if (left.shape == Shape::Variable && !right.has_variables) return !terms.sorts().leq(right.sort, left.sort);
  if (!is_stable(terms, a) || !is_stable(terms, b)) return false;
  if (!have_one_head(terms, left, right)) return true;
  if (is_associative(terms, left)) return false;
  budget::poll();
  const auto may_unify = [&](Id x, Id y) { return !clash(terms, x, y); };
  if (std::ranges::equal(left.args, right.args, may_unify)) return false;
  return !is_commutative(terms, left) || !may_unify(left.args[0], right.args[1]) ||
         !may_unify(left.args[1], right.args[0]);
}

bool search_unifiers(TermPool& terms, std::span<const TermPair> equations, const std::vector<Id>& variables,
                     std::int64_t& steps_left, FunctionRef<bool(const std::vector<Id>&)> found) {
  Problem problem;
  problem.values = variables;
  for (const auto& [left, right] : equations) {
    problem.goals.push_back({left, right});
    problem.splits_left += terms[left].size + terms[right].size;  // Where no list variable recurs, each uses up a leaf.
  }
  return Search(terms, variables, steps_left).run(std::move(problem), found);
}

}  // namespace doppio::logic
