#include "prove/audit/fit.h"

#include "logic/matcher.h"
#include "support/budget.h"

namespace doppio::audit {
namespace {

using namespace logic;
using Division = kernel::Induction::Expansion::Form;

Id value_in(const Situation& situation, Id term) {
  const Id value = replacement_for(situation.splits, term);
  return value == Id::None ? term : value;
}

// True, false, or None if it is not known. `eq a = b` is the case in which `_=_` is true, even where that is coarse.
Id truth_in(Desk& desk, const Situation& situation, const Form& target, Id literal) {
  TermPool& terms = desk.terms;
  if (terms[literal].shape == Shape::Truth) return literal;
  if (terms[literal].shape == Shape::Same && terms[literal].args[0] == terms[literal].args[1]) return Id::True;
  const Id denial = terms.negate(literal);
  const bool is_denied = terms[literal].shape == Shape::Not;
  for (const Id stated : {literal, desk.coarser(literal)}) {
    if (stated == Id::None) continue;
    const Id opposite = stated == literal ? denial : terms.negate(stated);
    for (const Ids* known : {&situation.known, &target.premises}) {
      if (contains(*known, stated) || contains(*known, opposite)) return TermPool::truth(contains(*known, stated));
    }
  }
  const Id positive = is_denied ? denial : literal;
  const Node& atom = terms[positive];
  if (terms.builtin(positive) == Builtin::Equals && contains(situation.known, terms.same(atom.args[0], atom.args[1])))
    return TermPool::truth(!is_denied);
  if (atom.shape != Shape::Same) return Id::None;
  const Id a = value_in(situation, atom.args[0]);
  const Id b = value_in(situation, atom.args[1]);
  const Values& values = desk.values;
  const auto is_free = [&](Id side) { return values.is_rigid(side) && values.is_closed(values.sort_of(side)); };
  if (a != b && (!is_free(a) || !is_free(b) || terms[a].symbol == terms[b].symbol)) return Id::None;
  // A coarse `_=_` may be true of what different constructors build, so a score has to have that case.
  if (a != b && desk.coarser(literal) != Id::None && (!terms[a].args.empty() || !terms[b].args.empty()) &&
      a == atom.args[0] && b == atom.args[1])
    return Id::None;
  return TermPool::truth((a == b) != is_denied);
}

class Fitter {
 public:
  Fitter(Desk& desk, const Situation& situation, const Candidate& candidate)
      : desk_(desk),
        terms_(desk.terms),
        values_(desk.values),
        situation_(situation),
        candidate_(candidate),
        target_(situation.targets[candidate.target]) {}

  Fit run() {
    match_state([&] {
      return match(candidate_.form.conclusion, target_.conclusion, [&] {
        const ScopedValue has_goal(has_goal_, equalities_.empty());
        return collect_needs();
      });
    });
    if (best_.kind == Fit::Kind::None) return {};
    Way way{std::move(best_bindings_)};
    if (best_.kind == Fit::Kind::Decide && offers_ == 1 && is_plain_) way.needs = instances(way.bindings);
    best_.way = std::make_shared<const Way>(std::move(way));
    if (best_.way->needs) refit(desk_, situation_, candidate_, best_);
    return std::move(best_);
  }

 private:
  using Visit = FunctionRef<bool()>;
  struct Need {
    Id formula;
    Given::Kind kind;
  };

  // Nothing if one of them has a constant with no binding.
  std::optional<std::vector<Way::Need>> instances(const Replacements& bindings) {
    std::vector<Way::Need> found;
    for (const Need& need : needs_) {
      const Id literal = terms_.replace(need.formula, bindings);
      if (terms_[literal].has_variables) return std::nullopt;
      const Id coarse = desk_.coarser(literal);
      found.push_back(
          {literal, need.kind, {terms_.negate(literal), coarse == Id::None ? coarse : terms_.negate(coarse)}});
    }
    return found;
  }

  bool offer(Fit found) {
    ++offers_;
    found.has_goal = has_goal_;
    if (std::pair(found.kind, found.progress) > std::pair(best_.kind, best_.progress)) {
      best_bindings_ = bindings_;
      best_ = std::move(found);
    }
    return best_.kind == Fit::Kind::Whole;
  }

  bool ask_for_split(Id term, Division form = Division::Constructors) {
    return offer({.kind = Fit::Kind::Split, .term = term, .form = form, .progress = progress_});
  }

  bool provided(Id pattern, Id subject, Visit visit) {
    equalities_.push_back({pattern, subject});
    const bool ended = visit();
    equalities_.pop_back();
    return ended;
  }

  bool bind(Id variable, Id subject, Visit visit) {
    if (const Id known = replacement_for(bindings_, variable); known != Id::None)
      return known == subject ? visit() : may_be_equal(known, subject) && provided(variable, subject, visit);
    if (values_.membership(subject, terms_[variable].sort) != Id::True) {
      if (is_number(subject)) return ask_for_split(subject, Division::Positive);
      return values_.may_have_sort(subject, terms_[variable].sort) && is_splittable(desk_, situation_, subject) &&
             ask_for_split(subject);
    }
    bindings_.push_back({variable, subject});
    const bool ended = visit();
    bindings_.pop_back();
    return ended;
  }

  // A case may be written into the goal only in the place of a constant.
  [[nodiscard]] bool may_be_equal(Id a, Id b) const {
    return (terms_[a].shape == Shape::Unknown && !terms_.occurs(a, b)) ||
           (terms_[b].shape == Shape::Unknown && !terms_.occurs(b, a)) || is_in_literal_;
  }

  [[nodiscard]] bool is_number(Id term) const {
    return terms_[term].shape == Shape::Unknown && terms_.sorts().sort(terms_[term].sort)->role == SortRole::Nat;
  }

  bool match_each(std::span<const Id> patterns, std::span<const Id> subjects, Visit visit) {
    if (patterns.empty()) return visit();
    return match(patterns[0], subjects[0], [&] { return match_each(patterns.subspan(1), subjects.subspan(1), visit); });
  }

  bool match(Id pattern, Id subject, Visit visit) {
    budget::poll();
    const Node& wanted = terms_[pattern];
    if (wanted.shape == Shape::Variable) {
      const bool fits = values_.membership(subject, wanted.sort) == Id::True;
      return bind(pattern, fits ? subject : value_of(subject), visit);
    }
    if (pattern == subject) return visit();
    if (!terms_.sorts().same_kind(wanted.sort, terms_[subject].sort)) return false;
    if (desk_.shapes.is_pattern(pattern)) subject = value_of(subject);
    const Node& given = terms_[subject];
    const bool is_application = wanted.shape == Shape::Application;
    if (is_application && (terms_.is_assoc(wanted.symbol) || terms_.identity(wanted.symbol) != Id::None) &&
        (values_.is_built(pattern) || terms_.has_head(subject, wanted.symbol)))
      return match_collection(pattern, subject, visit) ||
             (!values_.is_built(pattern) && match_sum(pattern, subject, visit));
    if (!wanted.leaf && wanted.shape == given.shape && wanted.symbol == given.symbol &&
        wanted.args.size() == given.args.size()) {
      const bool commutes = wanted.shape == Shape::Same || wanted.shape == Shape::Iff ||
                            (is_application && terms_.is_comm(wanted.symbol));
      return match_each(as_span(wanted.args), as_span(given.args), visit) ||
             (commutes && match_each(as_span(wanted.args), std::array{given.args[1], given.args[0]}, visit));
    }
    if (values_.is_built(subject) && values_.is_built(pattern) && terms_.is_assoc(given.symbol))
      return match_collection(pattern, subject, visit);
    if (given.shape != Shape::Unknown && !(is_in_literal_ && !values_.is_built(subject))) return false;
    if (values_.is_built(pattern) && is_splittable(desk_, situation_, subject)) return ask_for_split(subject);
    if (desk_.shapes.is_pattern(pattern) && is_number(subject))
      return ask_for_split(subject, terms_.builtin(pattern) == Builtin::Add ? Division::PlusOne : Division::Successor);
    // What an abbreviation says of some call is not meant to be about every value.
    if (candidate_.is_inside && !is_in_literal_ && is_application && !wanted.args.empty() &&
        !desk_.shapes.is_pattern(pattern))
      return false;
    const bool is_state =
        situation_.opaque != SortId::Universal && terms_.sorts().same_kind(given.sort, situation_.opaque);
    return (!is_state || is_in_literal_) && (!terms_.is_boolean(subject) || wanted.shape == Shape::Truth) &&
           provided(pattern, subject, visit);
  }

  // Within a sum of calls, a constructor may have to be found out too.
  bool match_sum(Id pattern, Id subject, Visit visit) {
    constexpr std::size_t kMostParts = 4;
    Ids parts = terms_[subject].args;
    if (parts.size() != terms_[pattern].args.size() || parts.size() > kMostParts) return false;
    do {
      if (match_each(as_span(terms_[pattern].args), as_span(parts), visit)) return true;
    } while (terms_.is_comm(terms_[pattern].symbol) && std::ranges::next_permutation(parts).found);
    return false;
  }

  bool match_collection(Id pattern, Id subject, Visit visit) {
    Matcher matcher(values_, values_.is_built(pattern) ? Matcher::Reach::Possible : Matcher::Reach::Written, bindings_);
    return matcher.match(pattern, subject, [&] {
      if (const Id obstacle = matcher.obstacle(); obstacle != Id::None) return divide(pattern, subject, obstacle);
      const ScopedValue bound(bindings_, matcher.bindings());
      const ScopedValue equalities(equalities_, equalities_);
      for (const Id condition : matcher.conditions()) equalities_.push_back({Id::True, condition});
      return visit();
    });
  }

  // A collection that has as many elements as the pattern comes no nearer to it by getting more.
  bool divide(Id pattern, Id subject, Id obstacle) {
    if (!is_splittable(desk_, situation_, obstacle) || (terms_[obstacle].shape != Shape::Unknown && !is_in_literal_))
      return false;
    if (!values_.is_collection(terms_[obstacle].sort)) return ask_for_split(obstacle);
    const SymbolId join = terms_[terms_.is_assoc(terms_[pattern].symbol) ? pattern : subject].symbol;
    const auto is_splice = [&](Id element) { return values_.is_splice(join, element); };
    const Ids wanted = terms_.elements(join, pattern);
    const Ids given = terms_.elements(join, subject);
    if (!contains(given, obstacle)) return ask_for_split(obstacle);
    const auto missing =
        std::ranges::count_if(wanted, std::not_fn(is_splice)) - std::ranges::count_if(given, std::not_fn(is_splice));
    const bool has_rest = std::ranges::any_of(wanted, is_splice);
    if (terms_.is_comm(join) && has_rest ? missing <= 0 : missing < 0) return false;
    const bool is_at_end = !terms_.is_comm(join) && has_rest && is_splice(wanted.front()) && !is_splice(wanted.back());
    return ask_for_split(obstacle, is_at_end ? Division::LastElement : Division::Constructors);
  }

  [[nodiscard]] Id value_of(Id term) const { return value_in(situation_, term); }

  // The argument of a predicate that is a state; None if it has none.
  [[nodiscard]] Id state_in(Id premise) const {
    const Ids& args = terms_[premise].args;
    const auto is_state = [&](Id arg) {
      return terms_.sorts().same_kind(terms_[arg].sort, terms_[situation_.before].sort);
    };
    if (situation_.before == Id::None || terms_[premise].shape != Shape::Application) return Id::None;
    const auto state = std::ranges::find_if(args, is_state);
    return state == args.end() ? Id::None : *state;
  }

  // The first premise about a state is taken to be about the one before the step.
  bool match_state(Visit visit) {
    for (const Id premise : candidate_.form.premises) {
      const ScopedValue earlier(before_, state_in(premise));
      if (before_ != Id::None) return match(before_, situation_.before, visit);
    }
    return visit();
  }

  bool collect_needs() {
    std::vector<Need> needs;
    for (const Given& given : candidate_.block->givens) {
      if (!given.is_quantified && (candidate_.presumes || !given.is_presumed()))
        needs.push_back({given.formula, given.kind});
    }
    for (const Id premise : candidate_.form.premises) {
      const bool is_of_state = before_ != Id::None && state_in(premise) == before_;
      needs.push_back(
          {is_of_state ? terms_.replace(premise, {{before_, situation_.before}}) : premise, Given::Kind::Premise});
    }
    is_plain_ = needs_.empty() && equalities_.empty();
    const bool ended = go_through(needs, 0, {});
    needs_ = std::move(needs);
    return ended;
  }

  // `waiting` have constants with no binding, which a later equation may give them.
  bool go_through(std::span<const Need> needs, std::size_t equalities_done, std::vector<Need> waiting) {
    const ScopedValue progress(progress_, progress_);
    while (equalities_done < equalities_.size() || !needs.empty()) {
      Need need{Id::None, Given::Kind::Equation};
      if (equalities_done < equalities_.size()) {
        const Replacement pair = equalities_[equalities_done++];
        need.formula = terms_.same(pair.from, pair.to);
        if (terms_[terms_.replace(need.formula, bindings_)].has_variables) {
          waiting.push_back(need);
          continue;
        }
      } else {
        need = needs.front();
        needs = needs.subspan(1);
      }
      const Id literal = terms_.replace(need.formula, bindings_);
      if (terms_[literal].has_variables) {
        is_plain_ = false;
        const auto go_on = [&] { return go_through(needs, equalities_done, waiting); };
        if (const std::optional<bool> ended = bind_by(literal, need.kind, go_on)) return *ended;
        waiting.push_back(need);
      } else if (const std::optional<bool> ended = test(literal, need.kind, false)) {
        return *ended;
      }
    }
    for (const Need& need : waiting) {
      const Id literal = terms_.replace(need.formula, bindings_);
      const bool is_existential = terms_[literal].shape == Shape::Same && terms_[literal].has_variables;
      if (const std::optional<bool> ended = test(instance_of(desk_, literal, {}), need.kind, is_existential))
        return *ended;
    }
    return offer({.kind = Fit::Kind::Whole, .progress = progress_});
  }

  // Nothing if it holds.
  std::optional<bool> test(Id literal, Given::Kind need, bool is_existential) {
    const Id truth = truth_in(desk_, situation_, target_, literal);
    if (truth == Id::False) return false;
    if (truth == Id::None) {
      return offer({.kind = Fit::Kind::Decide,
                    .term = literal,
                    .need = need,
                    .is_existential = is_existential,
                    .progress = progress_});
    }
    ++progress_;
    return std::nullopt;
  }

  // Nothing if the literal cannot give its constants values.
  std::optional<bool> bind_by(Id literal, Given::Kind need, Visit visit) {
    if (const std::optional<bool> ended = bind_by_any(literal, target_.premises, visit)) return ended;
    const Node& node = terms_[literal];
    for (std::size_t side = 0; node.shape == Shape::Same && side < 2; ++side) {
      const Id pattern = node.args[side];
      const Id subject = node.args[1 - side];
      if (terms_[subject].has_variables || (terms_[pattern].shape != Shape::Variable && !values_.is_built(pattern)))
        continue;
      const bool is_name = terms_[pattern].shape == Shape::Variable;
      const bool is_known =
          value_of(subject) != subject ||
          (is_name ? values_.membership(subject, terms_[pattern].sort) == Id::True : values_.is_built(subject));
      if (!is_known && (!is_splittable(desk_, situation_, subject) ||
                        (is_name && !values_.may_have_sort(subject, terms_[pattern].sort))))
        continue;
      const ScopedValue inside(is_in_literal_, true);
      return match(pattern, subject, [&] {
        const ScopedValue further(progress_, progress_ + 1);
        return visit();
      });
    }
    return need == Given::Kind::Premise ? bind_by_any(literal, situation_.known, visit) : std::nullopt;
  }

  std::optional<bool> bind_by_any(Id literal, const Ids& facts, Visit visit) {
    for (const Id fact : facts) {
      Replacements wider = bindings_;
      if (!solve::match(values_, literal, fact, wider)) continue;
      const ScopedValue bound(bindings_, std::move(wider));
      return visit();
    }
    return std::nullopt;
  }

  Desk& desk_;
  TermPool& terms_;
  const Values& values_;
  const Situation& situation_;
  const Candidate& candidate_;
  const Form& target_;
  Replacements bindings_;
  Replacements equalities_;  // Of a part of the pattern and a part of the subject, which the match needs.
  Id before_ = Id::None;     // How the block writes that state.
  std::size_t progress_ = 0;
  bool has_goal_ = false;
  bool is_in_literal_ = false;
  Fit best_;
  Replacements best_bindings_;
  std::size_t offers_ = 0;
  std::vector<Need> needs_;  // Of the last way.
  bool is_plain_ = false;    // There has been one way, and the conclusion alone gave its bindings.
};

}  // namespace

Fit fit(Desk& desk, const Situation& situation, const Candidate& candidate) {
  return Fitter(desk, situation, candidate).run();
}

void refit(Desk& desk, const Situation& situation, const Candidate& candidate, Fit& earlier) {
  if (!earlier.way || !earlier.way->needs) {
    earlier = fit(desk, situation, candidate);
    return;
  }
  const std::vector<Way::Need>& needs = *earlier.way->needs;
  const auto news = as_span(situation.known).subspan(std::exchange(earlier.seen, situation.known.size()));
  const auto is_denied = [&](const Way::Need& need) {
    return contains(news, need.denials[0]) || contains(news, need.denials[1]);
  };
  earlier.kind =
      std::ranges::any_of(std::span(needs).subspan(earlier.progress), is_denied) ? Fit::Kind::None : Fit::Kind::Whole;
  while (earlier.kind == Fit::Kind::Whole && earlier.progress < needs.size()) {
    const Way::Need& need = needs[earlier.progress];
    const Id truth = truth_in(desk, situation, situation.targets[candidate.target], need.literal);
    if (truth == Id::True) {
      ++earlier.progress;
    } else {
      earlier.kind = truth == Id::False ? Fit::Kind::None : Fit::Kind::Decide;
      earlier.term = need.literal;
      earlier.need = need.kind;
    }
  }
}

bool is_splittable(Desk& desk, const Situation& situation, Id term) {
  const Node& node = desk.terms[term];
  const bool is_call = node.shape == Shape::Application && !desk.values.is_built(term) &&
                       !desk.values.vocabulary().is_addition(node.symbol);
  const SortId sort = desk.values.sort_of(term);
  return (is_call || node.shape == Shape::Unknown) && !node.has_variables && sort != situation.opaque &&
         desk.values.is_closed(sort) && !desk.values.cases(sort).empty() &&
         replacement_for(situation.splits, term) == Id::None;
}

Id instance_of(Desk& desk, Id formula, const Replacements& bindings) {
  const Id instance = desk.terms.replace(formula, bindings);
  Replacements namesakes;
  for (const Id constant : desk.terms[instance].has_variables ? desk.shapes.constants(instance) : std::vector<Id>())
    namesakes.push_back({constant, desk.as_unknowns(constant)});
  return namesakes.empty() ? instance : desk.terms.replace(instance, namesakes);
}

}  // namespace doppio::audit
