#include "prove/audit/searches.h"

#include <fmt/format.h>

#include "prove/audit/comparisons.h"
#include "prove/audit/formula.h"
#include "prove/audit/stage.h"
#include "prove/cover/naming.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

using Pairs = std::vector<std::pair<Expr, Expr>>;

constexpr const char* kNamesDiffer = "the search takes constants with different names for different values";

Exprs unknowns_of(const Generators& generators, const Expr& state) {
  Exprs unknowns;
  any_subterm(state, [&](const Expr& part) {
    if (part.is_variable() || generators.is_arbitrary(part)) add_unique(unknowns, part);
    return false;
  });
  return unknowns;
}

// An arbitrary constant of a sort with no structure, such as that of process names.
bool is_name(const Generators& generators, const Expr& term) {
  const Signature& signature = generators.module().signature();
  return generators.is_arbitrary(term) && generators.is_open(signature.sort_of(term)) &&
         signature.sorts().sort(signature.sort_of(term))->role == SortRole::None;
}

// Whether some value of `unknown` could match the pattern where the constant itself does not.
bool looks_into(Generators generators, const Expr& pattern, const Expr& unknown) {
  const Signature& signature = generators.module().signature();
  const SortOrder& sorts = signature.sorts();
  const SortId sort = signature.sort_of(unknown);
  std::vector<SortId> inside{sort};
  for (std::size_t i = 0; i < inside.size(); ++i) {
    for (const Expr& built : generators.cases(inside[i])) {
      for (const Expr& part : variables_of(built)) add_unique(inside, signature.sort_of(part));
    }
  }
  Exprs seen;
  return any_subterm(pattern, [&](const Expr& part) {
    const SortId own = signature.sort_of(part);
    if (!part.is_variable()) return std::ranges::any_of(inside, [&](SortId within) { return sorts.leq(own, within); });
    const bool repeated = contains(seen, part);
    seen.push_back(part);
    return repeated ? std::ranges::any_of(inside, [&](SortId within) { return sorts.same_kind(own, within); })
                    : sorts.leq(own, sort) && own != sort;
  });
}

// The result of a reduction under each way to settle the comparisons that it could not decide.
class Settler {
 public:
  Settler(Engine& engine, const Expr& term) : engine_(engine), term_(term) {}

  // A comparison that the result depends on, if there is one.
  std::optional<std::pair<Expr, Expr>> settle(const Generators& generators, const WatchedReduction& seen) {
    constexpr std::size_t kMostRuns = 200;
    if (seen.comparisons.empty()) return std::nullopt;
    const ModulePtr& module = generators.shared_module();
    const auto are_names = [&](const auto& pair) {
      return (is_name(generators, pair.first) && is_name(generators, pair.second)) ||
             are_meant_to_differ(generators, pair.first, pair.second);
    };
    Pairs named;
    std::ranges::copy_if(seen.comparisons, std::back_inserter(named), are_names);
    std::pair<Expr, Expr> first = seen.comparisons.front();
    for (const bool equal : {true, false}) {
      if (equal && !named.empty()) continue;
      if (++runs_ > kMostRuns) return first;
      const ModulePtr layer = Module::open(module);
      layer->add_axioms(decisions(*module, named.empty() ? Pairs{first} : named, equal));
      const WatchedReduction again =
          watch_searches(engine_, *layer, term_, Override::None, [](const SeenSearch&) { return false; });
      if (!again.holds || contains(again.comparisons, named.empty() ? first : named.front())) return first;
      if (auto deeper = settle(generators.on(layer), again)) return deeper;
    }
    for (const auto& pair : named) add_unique(names, pair);
    return std::nullopt;
  }

  Pairs names;  // Those that were left to differ.

 private:
  static std::vector<Axiom> decisions(const Module& module, const Pairs& pairs, bool equal) {
    const Signature& signature = module.signature();
    std::vector<Axiom> axioms;
    for (const auto& [a, b] : pairs) {
      for (const Builtin test : {Builtin::Identical, Builtin::NotIdentical}) {
        for (const Exprs& args : {Exprs{a, b}, Exprs{b, a}}) {
          Axiom& axiom = axioms.emplace_back();
          axiom.lhs = Expr::application(signature.builtin_operator(test), args);
          axiom.rhs = Expr::application(
              signature.builtin_operator(equal == (test == Builtin::Identical) ? Builtin::True : Builtin::False));
        }
      }
    }
    return axioms;
  }

  Engine& engine_;
  const Expr& term_;
  std::size_t runs_ = 0;
};

}  // namespace

void SearchAudit::report(const Passage& passage, FindingKind kind, std::string message, std::string detail) {
  findings_.push_back({kind, SourcePlace::of(passage.span), std::move(message), std::move(detail)});
}

std::vector<SeenSearch> SearchAudit::add(const Passage& passage, const Generators& generators) {
  const Module& module = *passage.module;
  // This is asked while a reduction runs, so it must not touch the module.
  const auto is_doubtful = [](const SeenSearch& search) {
    return !search.undecided.empty() || any_subterm(search.start, [](const Expr& part) {
      return part.is_application() ? part.args().empty() && !part.op()->attributes.constr &&
                                         (part.op()->scratch || part.op()->module != part.op()->result->module)
                                   : !part.is_literal();
    });
  };
  const auto watch = [&](Override override) {
    return watch_searches(engine_, module, passage.term, override, is_doubtful);
  };
  const WatchedReduction seen = watch(Override::None);
  bool relies = passage.holds && passage.is_obligation();
  Settler settler(engine_, passage.term);
  if (const auto pair = relies ? settler.settle(generators, seen) : std::nullopt) {
    const Printer printer(module);
    report(passage, FindingKind::Undecided,
           fmt::format("this `true` rests on `==` taking {} and {} to differ, which is not known",
                       quote(printer.term(pair->first)), quote(printer.term(pair->second))));
  }
  const bool is_one_step = std::ranges::all_of(seen.searches, &SeenSearch::is_one_step);
  if (!settler.names.empty() && !is_one_step) report(passage, FindingKind::Assumption, kNamesDiffer);
  const auto is_in_doubt = [&](const SeenSearch& search) { return search.denies_steps && is_doubtful(search); };
  relies = relies && std::ranges::any_of(seen.searches, is_in_doubt) &&
           !(watch(Override::Opposite).holds && watch(Override::Undecided).holds);
  for (const SeenSearch& search : seen.searches) {
    const bool is_needed = relies && is_in_doubt(search);
    if (search.is_one_step) add_pattern(passage, generators, search, settler.names, is_needed);
    if (is_needed) judge(passage, generators, search);
  }
  return seen.searches;
}

void SearchAudit::judge(const Passage& passage, const Generators& generators, const SeenSearch& search) {
  const Module& module = *passage.module;
  const Printer printer(module);
  if (!search.undecided.empty()) {
    return report(
        passage, FindingKind::Undecided,
        fmt::format("this `true` rests on a search that took the undecided condition {} for false",
                    quote(printer.term(search.undecided.front()))),
        fmt::format("from the state {}\nsplit on the condition, or search with `if CC suchThat CC implies ...`\n",
                    printer.term(search.start)));
  }
  // The block may have rules of its own, which the shared reading lacks.
  const bool has_rules = std::ranges::any_of(passage.axioms, &Axiom::is_transition);
  const std::vector<CoverPart> rules =
      search.is_one_step
          ? std::vector<CoverPart>()
          : rules_on(has_rules ? Generators(passage.module) : generators, module.signature().sort_of(search.start));
  bool has_names = false;
  for (const Expr& unknown : unknowns_of(generators, search.start)) {
    const auto rule = std::ranges::find_if(
        rules, [&](const CoverPart& part) { return looks_into(generators, part.rule->lhs, unknown); });
    if (rule == rules.end() && !looks_into(generators, search.target, unknown)) continue;
    if (is_name(generators, unknown)) {
      has_names = true;
      continue;
    }
    return report(
        passage, FindingKind::Undecided,
        fmt::format("this `true` rests on a search that took {} as it stands, though {} may match what it stands for",
                    quote(printer.term(unknown)),
                    rule == rules.end() ? "the pattern that it looks for" : rule_title(*rule->rule)),
        fmt::format("from the state {}\n", printer.term(search.start)));
  }
  if (has_names) report(passage, FindingKind::Assumption, kNamesDiffer);
}

void SearchAudit::add_pattern(const Passage& passage, const Generators& generators, const SeenSearch& search,
                              const Pairs& distinct, bool is_needed) {
  const Module& module = *passage.module;
  const SortOrder& sorts = module.signature().sorts();
  std::string key = search.property + sorts.display_name(sorts.kind(module.signature().sort_of(search.start)));
  for (const Axiom* axiom : module.all_axioms()) {
    if (axiom->is_transition())
      key += fmt::format(" {}", axiom->span.file ? spelling_of(axiom->lhs) + spelling_of(axiom->rhs) : "");
  }
  StatePattern pattern = read_pattern(engine_, generators, search.start, passage.axioms);
  for (const auto& [a, b] : distinct) {
    const auto first = std::ranges::find(pattern.constants, a, &Binding::value);
    const auto second = std::ranges::find(pattern.constants, b, &Binding::value);
    if (first != pattern.constants.end() && second != pattern.constants.end())
      pattern.pattern.distinct.emplace_back(first->variable, second->variable);
  }
  auto pool = std::ranges::find(pools_, key, &Pool::key);
  if (pool == pools_.end()) pool = pools_.insert(pool, {key, {}});
  const auto is_example = [&](const Expr& unknown) { return is_name(generators, unknown); };
  if (is_needed && !std::ranges::all_of(unknowns_of(generators, search.start), is_example))
    add_unique(pool->passages, &passage);
  const auto is_same = [&](const StatePattern& known) {
    return known.pattern.term == pattern.pattern.term && known.pattern.distinct == pattern.pattern.distinct;
  };
  if (std::ranges::none_of(pool->patterns, is_same)) pool->patterns.push_back(std::move(pattern));
}

void SearchAudit::judge_covers(Surveyor& surveyor, FunctionRef<bool(const Passage&)> is_accounted) {
  for (Pool& pool : pools_) {
    if (pool.passages.empty() ||
        std::ranges::any_of(pool.passages, [&](const Passage* each) { return is_accounted(*each); }))
      continue;
    const Passage& first = *pool.passages[0];
    const SourcePlace place = SourcePlace::of(first.span);
    findings_.push_back(
        {FindingKind::Unjudged, place,
         "that these searches add up to an invariant: no block shows it of the initial states, or it is "
         "not a predicate that they keep"});
    Stage stage(surveyor.setting(first.module, first.axioms));
    std::erase_if(pool.patterns, [&](StatePattern& state) {
      for (auto& [a, b] : state.pattern.distinct) std::tie(a, b) = std::pair(stage.adopt(a), stage.adopt(b));
      state.pattern.term = stage.adopt(state.pattern.term);
      return !state.pattern.term;
    });
    if (pool.patterns.empty()) continue;
    const SortId sort = state_sort_of(*stage.module(), pool.patterns);
    for (const CoverPart& part : cover_rules(engine_, Generators(stage.module()), sort, pool.patterns)) {
      if (part.gaps.is_covered()) continue;
      Naming naming(*stage.module());
      std::string missing;
      for (const ValuePattern& pattern : part.gaps.missing) missing += naming.pattern_text(pattern) + "\n";
      const std::string rule = rule_title(*part.rule);
      findings_.push_back(
          missing.empty()
              ? Finding{FindingKind::Unjudged, place, "that the state patterns cover the left side of " + rule}
              : Finding{FindingKind::MissingPattern, place,
                        fmt::format("the state patterns do not cover the left side of {}; search also from", rule),
                        naming.declarations() + missing});
    }
  }
}

}  // namespace doppio::audit
