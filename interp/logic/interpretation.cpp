#include "logic/interpretation.h"

#include "support/budget.h"

namespace doppio::logic {
namespace {

constexpr std::size_t kMostInstances = 4096;

class ModelCheck {
 public:
  ModelCheck(const Equations& equations, const Interpretation& interpretation)
      : equations_(equations),
        values_(equations.values()),
        vocabulary_(values_.vocabulary()),
        terms_(values_.terms()),
        model_(interpretation) {}

  bool is_well_formed() {
    return std::ranges::all_of(model_.domains,
                               [&](const auto& domain) { return is_domain(domain.first, domain.second); }) &&
           std::ranges::all_of(model_.bodies, [&](const Replacement& body) { return is_body(body); }) &&
           std::ranges::all_of(model_.table, [&](const Replacement& entry) { return is_entry(entry); });
  }

  std::optional<std::vector<Sequent>> obligations(const EquationList& hypotheses) {
    std::vector<Sequent> all;
    Ids given;
    for (const Replacement& body : model_.bodies) given.push_back(terms_.same(body.from, body.to));
    for (const Replacement& entry : model_.table) {
      // The arguments are normal forms, and the entry takes no call away from an equation.
      std::vector<Id> calls;
      const auto has_equations = [&](Id part) {
        return terms_[part].shape == Shape::Application && !equations_.definitions(terms_[part].symbol).empty();
      };
      terms_.collect(entry.from, has_equations, calls);
      terms_.collect(entry.to, has_equations, calls);
      for (const Id call : calls) all.push_back({given, terms_.negate(equations_.may_reduce(call))});
      given.push_back(terms_.same(entry.from, entry.to));
    }
    for (const Equation* hypothesis : hypotheses) {
      std::vector<Id> instances{equations_.formula(*hypothesis)};
      for (const Id variable : hypothesis->variables) {
        const Ids* elements = domain_of(terms_[variable].sort);
        if (!elements) continue;
        if (instances.size() * elements->size() > kMostInstances) return std::nullopt;
        for (const Id general : std::exchange(instances, {})) {
          for (const Id element : *elements) add_unique(instances, terms_.replace(general, {{variable, element}}));
        }
      }
      for (const Id instance : instances)
        all.push_back({given, terms_.reshape(expand(instance), Shape::Variable, Shape::Unknown)});
    }
    return all;
  }

 private:
  const Ids* domain_of(SortId sort) {
    const auto found = std::ranges::find(model_.domains, sort, &std::pair<SortId, Ids>::first);
    return found == model_.domains.end() ? nullptr : &found->second;
  }

  bool is_value(Id term) {
    const Node& node = terms_[term];
    const Ids* elements = domain_of(node.sort);
    if (node.shape == Shape::Element) return values_.is_open(node.sort) && (!elements || contains(*elements, term));
    if (node.shape != Shape::Application) return values_.is_rigid(term);
    return values_.is_built(term) && !terms_.sorts().is_error(node.sort) &&
           std::ranges::all_of(node.args, [&](Id arg) { return is_value(arg); });
  }

  bool is_domain(SortId sort, const Ids& elements) {
    const SortOrder& sorts = terms_.sorts();
    const auto is_listed = [&](const Rank* rank) {
      return rank->arguments.empty() && contains(elements, terms_.apply(terms_.signature().symbol_of(rank->op), {}));
    };
    // Patterns tell their constants apart, so each needs an element of its own.
    const auto lacks_room = [&](SymbolId symbol) {
      const Symbol& head = terms_.signature().symbol(symbol);
      if (head.arity() > 0 || head.top().result != sort || vocabulary_.role(symbol) != OpRole::Unknown) return false;
      return vocabulary_.is_named_in_pattern(symbol) &&
             replacement_for(model_.table, terms_.apply(symbol, {})) == Id::None;
    };
    return values_.is_open(sort) && !elements.empty() && domain_of(sort) == &elements &&
           std::ranges::none_of(
               sorts.declared(),
               [&](const Sort* lower) { return sorts.id(lower) != sort && sorts.leq(sorts.id(lower), sort); }) &&
           std::ranges::all_of(elements,
                               [&](Id element) { return terms_[element].sort == sort && is_value(element); }) &&
           std::ranges::all_of(values_.constructors(sort), is_listed) &&
           std::ranges::none_of(vocabulary_.symbols(), lacks_room);
  }

  // Whether it has only the variables of `call`, values, and built-in operators at their own ranks.
  bool is_closed_form(Id term, Id call) {
    const Node& node = terms_[term];
    if (node.shape == Shape::Variable) return contains(terms_[call].args, term);
    if (node.shape == Shape::Unknown || terms_.sorts().is_error(node.sort)) return false;
    if (node.shape == Shape::Element) return is_value(term);
    if (node.shape == Shape::Application &&
        std::ranges::any_of(equations_.reach(std::array{term}),
                            [&](SymbolId symbol) { return vocabulary_.is_loose(symbol); })) {
      return false;
    }
    return std::ranges::all_of(node.args, [&](Id arg) { return is_closed_form(arg, call); });
  }

  bool is_body(const Replacement& body) {
    const Node& call = terms_[body.from];
    if (call.shape != Shape::Application || vocabulary_.role(call.symbol) != OpRole::Unknown) return false;
    const Symbol& head = terms_.head(body.from);
    const auto has_that_head = [&](const Replacement& other) { return terms_.has_head(other.from, call.symbol); };
    if (std::ranges::count_if(model_.bodies, has_that_head) > 1 || std::ranges::any_of(model_.table, has_that_head))
      return false;
    if (head.ranks.size() > 1 || head.lower || call.args.size() != head.arity() ||
        (call.args.empty() && vocabulary_.is_named_in_pattern(call.symbol)))
      return false;
    if (terms_.leaves(body.from, Shape::Variable).size() != head.arity() ||
        std::ranges::any_of(call.args, [&](Id arg) { return terms_[arg].shape != Shape::Variable; }) ||
        !std::ranges::is_permutation(call.args, head.top().arguments, {}, [&](Id arg) { return terms_[arg].sort; })) {
      return false;
    }
    // A constant function is associative and commutative, and has an identity if there is just one value.
    const Ids* elements = domain_of(head.top().result);
    if ((terms_.is_assoc(call.symbol) || terms_.is_comm(call.symbol)) && terms_[body.to].has_variables) return false;
    if (terms_.identity(call.symbol) != Id::None && !(elements && elements->size() == 1)) return false;
    return terms_.sorts().leq(terms_[body.to].sort, head.top().result) && is_closed_form(body.to, body.from);
  }

  bool is_entry(const Replacement& entry) {
    const Node& call = terms_[entry.from];
    if (!is_value(entry.to) || !terms_.sorts().leq(terms_[entry.to].sort, call.sort) ||
        std::ranges::count(model_.table, entry.from, &Replacement::from) > 1)
      return false;
    if (call.shape == Shape::Unknown) return call.leaf.is_backquoted();
    if (call.shape != Shape::Application || !vocabulary_.is_loose(call.symbol) || terms_.is_assoc(call.symbol) ||
        terms_.identity(call.symbol) != Id::None)
      return false;
    if (call.args.empty() && values_.is_open(call.sort) && vocabulary_.is_named_in_pattern(call.symbol)) {
      const auto shares = [&](const Replacement& other) {
        const Node& constant = terms_[other.from];
        return other.to == entry.to && constant.shape == Shape::Application && constant.args.empty() &&
               vocabulary_.is_named_in_pattern(constant.symbol);
      };
      return terms_[entry.to].shape == Shape::Element && std::ranges::count_if(model_.table, shares) == 1;
    }
    return std::ranges::all_of(call.args, [&](Id arg) { return is_value(arg); });
  }

  Id expand(Id term) {
    budget::poll();
    const Node& node = terms_[term];
    Ids args = node.args;
    for (Id& arg : args) arg = expand(arg);
    for (const Replacement& body : model_.bodies) {
      if (node.shape != Shape::Application || node.symbol != terms_[body.from].symbol) continue;
      Replacements arguments;
      for (std::size_t i = 0; i < terms_[body.from].args.size(); ++i)
        arguments.push_back({terms_[body.from].args[i], args[i]});
      return terms_.replace(body.to, arguments);
    }
    return terms_.with_args(term, std::move(args));
  }

  const Equations& equations_;
  const Values& values_;
  const Vocabulary& vocabulary_;
  TermPool& terms_;
  const Interpretation& model_;
};

}  // namespace

std::optional<std::vector<Sequent>> model_obligations(const Equations& equations, const EquationList& hypotheses,
                                                      const Interpretation& interpretation) {
  ModelCheck check(equations, interpretation);
  return check.is_well_formed() ? check.obligations(hypotheses) : std::nullopt;
}

}  // namespace doppio::logic
