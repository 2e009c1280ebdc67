// Well-founded induction.
#include "kernel/kernel.h"

namespace doppio::kernel {

using namespace logic;
using Form = Induction::Expansion::Form;

namespace {

// A call of a filter is no larger than its argument. That is read off its equations, by induction on their recursion,
// and so rests on all that unfolding them does, termination included.
Size compare_sizes(const Reading& reading, std::span<const Id> lower, std::span<const Id> upper, Basis& basis) {
  const Size plain = reading.recursions().sizes().compare(lower, upper);
  if (plain != Size::Unrelated) return plain;
  std::vector<SymbolId> called = reading.equations().reach(lower);
  std::erase_if(called, [&](SymbolId symbol) {
    return reading.vocabulary().role(symbol) != OpRole::Defined || reading.equations().definitions(symbol).empty();
  });
  if (called.empty()) return plain;
  Sizes finer = reading.recursions().sizes();
  finer.bound_calls(called, [&](SymbolId symbol) { return reading.conditions().is_determined(symbol); });
  basis.unfolded.insert(called.begin(), called.end());
  return finer.compare(lower, upper);
}

Size compare_lexically(const Reading& reading, const Member& used, const Replacements& values, const Member& member,
                       const Replacements& instance, Basis& basis) {
  TermPool& terms = reading.terms();
  if (used.measure.size() != member.measure.size()) return Size::Unrelated;
  for (std::size_t level = 0; level < member.measure.size(); ++level) {
    std::vector<Id> lower;
    std::vector<Id> upper;
    for (const Id variable : used.measure[level]) lower.push_back(terms.replace(variable, values));
    for (const Id variable : member.measure[level]) upper.push_back(terms.replace(variable, instance));
    if (std::ranges::any_of(lower, [&](Id value) { return terms[value].has_variables; })) return Size::Unrelated;
    if (const Size size = compare_sizes(reading, lower, upper, basis); size != Size::NotLarger) return size;
  }
  return Size::NotLarger;
}

}  // namespace

std::optional<Ids> patterns_of(const Values& values, SortId sort, Form form) {
  TermPool& terms = values.terms();
  const SortOrder& sorts = values.sorts();
  const Signature& signature = terms.signature();
  if (form == Form::Constructors || form == Form::LastElement) {
    if (!values.is_closed(sort)) return std::nullopt;
    Ids patterns = values.cases(sort);
    for (Id& pattern : patterns) {
      const Node& node = terms[pattern];
      if (form == Form::Constructors || node.shape != Shape::Application || !terms.is_assoc(node.symbol)) continue;
      // Only a sequence that may be cut anywhere can be read from its other end.
      const auto joins_any_two = [&](const Rank& rank) { return std::ranges::count(rank.arguments, sort) == 2; };
      if (node.args.size() != 2 || !std::ranges::all_of(terms.head(pattern).ranks, joins_any_two)) return std::nullopt;
      pattern = terms.with_args(pattern, {node.args[1], node.args[0]});
    }
    return patterns;
  }
  if (sorts.sort(sort)->role != SortRole::Nat || !values.is_integer(sort)) return std::nullopt;
  const Id zero = terms.integer(0);
  if (form == Form::Positive) return Ids{zero, terms.leaf(Shape::Variable, "part#", terms[terms.integer(1)].sort)};
  const Operator* next = signature.builtin_operator(form == Form::Successor ? Builtin::Successor : Builtin::Add);
  if (!next) return std::nullopt;
  Ids args{terms.leaf(Shape::Variable, "part#", sort)};
  if (form == Form::PlusOne) args.push_back(terms.integer(1));
  const Id larger = terms.apply(signature.symbol_of(next), std::move(args));
  return values.is_builtin_call(larger) ? std::optional(Ids{zero, larger}) : std::nullopt;
}

Size compare_measures(const Reading& reading, const Member& used, const Replacements& values, const Member& member,
                      const Replacements& instance) {
  Basis unused;
  return compare_lexically(reading, used, values, member, instance, unused);
}

Id is_less(TermPool& terms, Id number, const Replacements& values, const Replacements& instance) {
  const Signature& signature = terms.signature();
  require(signature.builtin_operator(Builtin::Less) != nullptr, "the measure is a natural number");
  return terms.apply(signature.symbol_of(signature.builtin_operator(Builtin::Less)),
                     {terms.replace(number, values), terms.replace(number, instance)});
}

// Each has a value for each variable. `arbitrary` gets the unknowns in them.
std::vector<Ids> Kernel::cases_of(const Member& member, std::vector<Id>& arbitrary, Basis& basis) const {
  std::span<const Id> unknowns = as_span(member.unknowns);
  name_parts(terms_, member.formula, unknowns, arbitrary);
  std::vector<Ids> cases{Ids(arbitrary.begin(), arbitrary.end())};
  for (const Induction::Expansion& expansion : member.expansions) {
    const auto has_it = [&](const Ids& values) {
      return std::ranges::any_of(values, [&](Id value) { return terms_.occurs(expansion.unknown, value); });
    };
    const auto first = cases.begin() + static_cast<std::ptrdiff_t>(std::min(expansion.first, cases.size()));
    const auto place = std::find_if(first, cases.end(), has_it);
    require(place != cases.end() && terms_[expansion.unknown].shape == Shape::Unknown,
            "an unknown of a case is expanded");
    const std::optional<Ids> patterns = patterns_of(reading_.values(), terms_[expansion.unknown].sort, expansion.form);
    require(patterns.has_value(), "the values of the sort are listed");
    basis.terms.insert(expansion.unknown);
    std::vector<Ids> finer;
    std::span<const Id> parts = as_span(expansion.parts);
    for (const Id pattern : *patterns) {
      const Replacements expanded{{expansion.unknown, name_parts(terms_, pattern, parts, arbitrary)}};
      for (Id& value : finer.emplace_back(*place)) value = terms_.replace(value, expanded);
      basis.terms.insert(pattern);
    }
    cases.insert(cases.erase(place), finer.begin(), finer.end());
  }
  return cases;
}

Judgements Kernel::induct_jointly(std::span<const Member> members) const {
  const Values& values = reading_.values();
  Basis basis;
  Ids hypotheses;
  std::vector<Id> all_arbitrary;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    const std::vector<Id> variables = terms_.leaves(member.formula, Shape::Variable);
    const auto is_own = [&](Id variable) { return contains(variables, variable); };
    for (const Ids& group : member.measure) require(std::ranges::all_of(group, is_own), "the formula has the variable");
    if (member.number != Id::None) {
      const Id less = is_less(terms_, member.number, {}, {});
      require(members.size() == 1 && !terms_[member.number].has_unknowns && values.is_builtin_call(less) &&
                  std::ranges::all_of(terms_.leaves(member.number, Shape::Variable), is_own) &&
                  values.sorts().has_role(SortRole::Nat) &&
                  values.membership(member.number, values.sorts().with_role(SortRole::Nat)) == Id::True,
              "the measure is a natural number");
      basis.terms.insert(less);
    }
    std::vector<Id> arbitrary;
    const std::vector<Ids> cases = cases_of(member, arbitrary, basis);
    all_arbitrary.insert(all_arbitrary.end(), arbitrary.begin(), arbitrary.end());
    require(cases.size() == member.cases.size(), "there is a proof for each case");
    for (std::size_t i = 0; i < cases.size(); ++i) {
      Replacements instance;
      for (const Id variable : variables) instance.push_back({variable, cases[i][instance.size()]});
      const Judgement& proof = member.cases[i].proof;
      require(proof.maker_ == this && proof.sequent_.goal == terms_.replace(member.formula, instance),
              "the proof is of its case");
      Ids inductive;
      for (const Member::Use& use : member.cases[i].uses) {
        const auto fits = [&](const Replacement& value) {
          return terms_[value.from].shape == Shape::Variable &&
                 values.membership(value.to, terms_[value.from].sort) == Id::True;
        };
        require(use.member < members.size() && std::ranges::all_of(use.values, fits),
                "a hypothesis is an instance of a member");
        const Id used = terms_.replace(members[use.member].formula, use.values);
        if (member.number != Id::None) {
          inductive.push_back(terms_.implies(is_less(terms_, member.number, use.values, instance), used));
          continue;
        }
        const Size size = compare_lexically(reading_, members[use.member], use.values, member, instance, basis);
        require(size == Size::Smaller || (size == Size::NotLarger && use.member < index),
                "a hypothesis is about a smaller value");
        inductive.push_back(used);
      }
      for (const Id hypothesis : proof.sequent_.hypotheses) {
        if (!contains(inductive, hypothesis)) add_unique(hypotheses, hypothesis);
      }
      basis.add(proof.basis_);
    }
  }
  for (const Id unknown : all_arbitrary) {
    const auto mentions_it = [&](Id term) { return terms_.occurs(unknown, term); };
    require(
        std::ranges::none_of(members, mentions_it, &Member::formula) && std::ranges::none_of(hypotheses, mentions_it),
        "the unknowns of the cases are new");
  }
  Judgements all;
  for (const Member& member : members) all.push_back({*this, {hypotheses, member.formula}, basis});
  return all;
}

// A hypothesis holds for all values of the other variables, and so also for the unknowns that stand for them.
Judgement Kernel::induct(const Induction& induction) const {
  Member member{induction.formula, induction.unknowns, induction.expansions, {}, {Ids{induction.variable}}};
  const std::vector<Id> variables = terms_.leaves(induction.formula, Shape::Variable);
  require(variables.size() <= induction.unknowns.size(), "each part has a name");
  for (const Induction::Case& each : induction.cases) {
    std::vector<Member::Use> uses;
    for (const Id value : each.smaller) {
      Replacements all;
      for (const Id variable : variables)
        all.push_back({variable, variable == induction.variable ? value : induction.unknowns[all.size()]});
      uses.insert(uses.end(), {{0, {{induction.variable, value}}}, {0, all}});
    }
    member.cases.push_back({std::move(uses), each.proof});
  }
  return induct_jointly({&member, 1})[0];
}

}  // namespace doppio::kernel
