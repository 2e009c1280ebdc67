#include "solve/case_state.h"

#include "support/budget.h"

namespace doppio::solve {
namespace {

Id atom_within(Normaliser& normaliser, Id term, Ids& path);

Id leading_atom(Normaliser& normaliser, Id formula, Ids& path) {
  const TermPool& terms = normaliser.terms();
  while (terms[formula].is_connective()) formula = terms[formula].args[0];
  const Id inner = atom_within(normaliser, formula, path);
  return inner == Id::None ? formula : inner;
}

// `path` holds the terms whose conditions are being followed, since a condition may mention its own term.
Id atom_within(Normaliser& normaliser, Id term, Ids& path) {
  budget::poll();
  const TermPool& terms = normaliser.terms();
  if (normaliser.is_plain(term)) return Id::None;
  for (const Id arg : terms[term].args) {
    const bool is_condition = terms.is_boolean(arg) && terms[arg].shape != Shape::Truth;
    const Id found = is_condition ? leading_atom(normaliser, arg, path) : atom_within(normaliser, arg, path);
    if (found != Id::None) return found;
  }
  const Id obstacle = normaliser.obstacle(term);
  if (obstacle == Id::None || obstacle == term || !terms.is_boolean(obstacle) ||
      terms[obstacle].shape == Shape::Truth || contains(path, term) ||
      path.size() > limits::kLongestChainOfConditions) {
    return Id::None;
  }
  path.push_back(term);
  const Id found = leading_atom(normaliser, obstacle, path);
  path.pop_back();
  return found == term ? Id::None : found;
}

bool is_literal(Normaliser& normaliser, const Fact& fact) {
  const TermPool& terms = normaliser.terms();
  const Id atom = terms[fact.formula].shape == Shape::Not ? terms[fact.formula].args[0] : fact.formula;
  if (terms[atom].is_connective() || terms[atom].shape == Shape::If) return false;
  const bool is_as_decided = fact.source == Fact::Source::Decision && fact.formula == fact.origin;
  return is_as_decided || inner_atom(normaliser, atom) == Id::None;
}

}  // namespace

Id first_atom(Normaliser& normaliser, Id formula) {
  Ids path;
  return leading_atom(normaliser, formula, path);
}

Id inner_atom(Normaliser& normaliser, Id term) {
  Ids path;
  return atom_within(normaliser, term, path);
}

Default by_default(Normaliser& normaliser, Id formula) {
  const Node& node = normaliser.terms()[formula];
  switch (node.shape) {
    case Shape::Truth: return formula == Id::True ? Default::True : Default::False;
    case Shape::Not: {
      const Default inner = by_default(normaliser, node.args[0]);
      return inner == Default::Open ? inner : inner == Default::True ? Default::False : Default::True;
    }
    case Shape::And:
    case Shape::Or: {
      const Default deciding = node.shape == Shape::Or ? Default::True : Default::False;
      Default whole = node.shape == Shape::Or ? Default::False : Default::True;
      for (const Id arg : node.args) {
        const Default part = by_default(normaliser, arg);
        if (part == deciding) return part;
        if (part == Default::Open) whole = part;
      }
      return whole;
    }
    case Shape::Iff:
    case Shape::If: return Default::Open;
    default:
      return node.has_variables || is_arithmetic(normaliser.terms().builtin(formula)) ||
                     inner_atom(normaliser, formula) != Id::None
                 ? Default::Open
                 : Default::False;
  }
}

Replacement orient(const Values& values, Id literal) {
  const TermPool& terms = values.terms();
  const Node& node = terms[literal];
  if (node.shape == Shape::Not) return {node.args[0], Id::False};
  if (node.shape != Shape::Same) return {literal, Id::True};
  const Id older = node.args[0];
  const Id newer = node.args[1];
  if (terms.occurs(older, newer)) return {newer, older};
  const auto is_data = [&](Id side) { return values.is_built(side) || values.is_rigid(side); };
  if (is_data(older) != is_data(newer)) return is_data(older) ? Replacement{newer, older} : Replacement{older, newer};
  const auto is_collection = [&](Id side) { return values.is_built(side) && terms.is_assoc(terms[side].symbol); };
  if (is_collection(older) || is_collection(newer) || terms[older].shape == Shape::Literal ||
      terms[newer].shape == Shape::Literal) {
    return {literal, Id::True};
  }
  // A call on a constructor term is unfolded, as its definition would do.
  const auto is_redex = [&](Id side) {
    return terms[side].shape == Shape::Application && terms.builtin(side) == Builtin::None &&
           std::ranges::any_of(terms[side].args, [&](Id arg) {
             return values.is_collection(terms[arg].sort) && values.is_built(arg) && !terms[arg].args.empty();
           });
  };
  if (is_redex(older) != is_redex(newer))
    return is_redex(older) ? Replacement{older, newer} : Replacement{newer, older};
  // A rule does not find its left side as a part of a longer sum.
  const auto is_sum = [&](Id side) {
    return terms[side].shape == Shape::Application && terms.builtin(side) == Builtin::None &&
           terms.is_assoc(terms[side].symbol);
  };
  if (is_sum(older) != is_sum(newer)) return is_sum(newer) ? Replacement{older, newer} : Replacement{newer, older};
  // A lower sort says more. Otherwise the smaller term stays.
  const auto weight = [&](Id side) { return std::pair(terms[side].size, terms[side].shape == Shape::Unknown); };
  const bool older_fits = terms.sorts().leq(terms[older].sort, terms[newer].sort);
  const bool newer_fits = terms.sorts().leq(terms[newer].sort, terms[older].sort);
  const bool newer_stays = older_fits == newer_fits ? weight(newer) < weight(older) : newer_fits;
  return newer_stays ? Replacement{older, newer} : Replacement{newer, older};
}

void CaseState::add_rule(Normaliser& normaliser, const Fact& literal) {
  TermPool& terms = normaliser.terms();
  const Replacement added = orient(normaliser.values(), literal.formula);
  std::erase_if(rules, [&](const GroundRule& rule) {
    if (!terms.occurs(added.from, rule.left) && !terms.occurs(added.from, rule.right)) return false;
    const Id formula = terms.same(rule.left, rule.right);
    facts.push_back({formula, rule.origin, Fact::Source::Decision,
                     normaliser.log.restate(formula, Id::True, rule.proof), rule.generation});
    normaliser.retract(rule.left);
    return true;
  });
  rules.push_back({added.from, added.to, literal.origin, normaliser.log.restate(added.from, added.to, literal.proof),
                   literal.generation});
  normaliser.assume(added.from, {added.to, rules.back().proof});
}

// Adds the parts of a fact that are not known yet. False if one is false; `fact` is then that part.
bool CaseState::absorb(Normaliser& normaliser, Fact& fact) {
  budget::poll();
  Fuel& fuel = normaliser.prover().fuel();
  if (++fuel.spent > fuel.limit) throw GiveUp{Limit::Cases};
  TermPool& terms = normaliser.terms();
  const Node& node = terms[fact.formula];
  const bool denies_all = node.shape == Shape::Not && terms[node.args[0]].shape == Shape::Or;
  if (node.shape == Shape::And || denies_all) {
    const Ids& parts = denies_all ? terms[node.args[0]].args : node.args;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Fact part{denies_all ? terms.negate(parts[i]) : parts[i], fact.origin, fact.source,
                normaliser.log.add(kernel::Rule::Part, std::array{fact.proof}, {}, i), fact.generation};
      if (absorb(normaliser, part)) continue;
      fact = part;
      return false;
    }
    return true;
  }
  const Value value = normaliser.normalise(fact.formula);
  const bool changed = value.term != fact.formula;
  if (value.term != Id::True) fact.proof = normaliser.log.transport(fact.formula, value.term, fact.proof, value.proof);
  fact.formula = value.term;
  if (terms[value.term].shape == Shape::Truth) return value.term == Id::True;
  if (changed) return absorb(normaliser, fact);
  facts.push_back(fact);
  return true;
}

std::optional<Fact> CaseState::settle(Normaliser& normaliser, Forced forced) {
  for (std::size_t round = 0; round < limits::kRoundsOfSettling; ++round) {
    std::vector<Fact> unread = std::exchange(facts, {});
    for (auto fact = unread.begin(); fact != unread.end(); ++fact) {
      if (absorb(normaliser, *fact)) continue;
      facts.insert(facts.end(), fact + 1, unread.end());
      return *fact;
    }
    const auto literals = std::stable_partition(facts.begin(), facts.end(),
                                                [&](const Fact& fact) { return !is_literal(normaliser, fact); });
    if (literals == facts.end()) return std::nullopt;
    std::vector<Fact> pending(literals, facts.end());
    facts.erase(literals, facts.end());
    std::stable_partition(pending.begin(), pending.end(),
                          [](const Fact& fact) { return fact.source == Fact::Source::Decision; });
    for (Fact& literal : pending) {
      if (normaliser.normalise(literal.formula).term != literal.formula) {
        facts.push_back(literal);
        continue;
      }
      if (literal.source != Fact::Source::Decision) {
        literal.proof = forced(literal);
        literal.origin = literal.formula;
      }
      add_rule(normaliser, literal);
    }
  }
  throw GiveUp{Limit::Assumptions};
}

std::optional<Fact> CaseState::settle_decisions(Normaliser& normaliser) {
  const auto is_decision = [](const Fact& fact) { return fact.source == Fact::Source::Decision; };
  const auto first_other = std::stable_partition(facts.begin(), facts.end(), is_decision);
  const std::vector<Fact> others(first_other, facts.end());
  facts.erase(first_other, facts.end());
  std::optional<Fact> conflict = settle(normaliser);
  facts.insert(facts.end(), others.begin(), others.end());
  return conflict;
}

std::vector<Id> CaseState::literals(TermPool& terms, bool with_given) const {
  std::vector<Id> all;
  for (const GroundRule& rule : rules) all.push_back(terms.same(rule.left, rule.right));
  for (const Fact& fact : facts) {
    if (with_given || fact.source != Fact::Source::Given) all.push_back(fact.formula);
  }
  return all;
}

std::vector<Id> CaseState::formulas(TermPool& terms) const {
  std::vector<Id> all;
  for (const GroundRule& rule : rules) {
    if (terms[rule.left].shape != Shape::Unknown) all.push_back(terms.same(rule.left, rule.right));
  }
  for (const Fact& fact : facts) add_unique(all, fact.formula);
  return all;
}

}  // namespace doppio::solve
