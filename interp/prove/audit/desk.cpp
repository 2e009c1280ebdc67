#include "prove/audit/desk.h"

#include <fmt/format.h>

#include "prove/audit/formula.h"
#include "prove/invariant/replay.h"
#include "support/budget.h"
#include "support/diagnostic.h"
#include "syntax/printer.h"

namespace doppio::audit {
namespace {

using namespace logic;

// In units of `TermPool::Work`, of which some ten million take a second.
constexpr std::uint64_t kWorkForProof = 3'000'000;
constexpr std::uint64_t kLeastWorkForProof = 100'000;
constexpr std::uint64_t kWorkInVain = 6'000'000;
constexpr std::uint64_t kWorkForModel = 250'000;
constexpr std::uint64_t kWorkAside = 4'000'000;
constexpr std::uint64_t kWorkForConditions = 4'000'000;
constexpr std::uint64_t kSharesOfConditions = 4;
constexpr std::uint64_t kWorkForEachBlock = 200;

// Where a score has to be without a gap, it is worth more.
std::uint64_t patience(const Stage& stage, const Options& options) {
  constexpr std::uint64_t kTimes = 10;
  return stage.is_for_claim() || options.is_strict ? kTimes : 1;
}

}  // namespace

Desk::Desk(Stage own_stage, Engine& engine, Options own_options)
    : stage(std::move(own_stage)),
      options(own_options),
      solver(stage.module(), engine),
      bench(solver.bench()),
      terms(bench.reading.terms()),
      values(bench.reading.values()),
      shapes(bench.reading),
      choices(stage, bench.reading),
      inference(bench.reading, bench.kernel),
      work_aside_(kWorkAside * patience(stage, options)) {}

std::uint64_t Desk::work_for_conditions() const {
  return (kWorkForConditions + kWorkForEachBlock * blocks.size()) * patience(stage, options);
}

bool Desk::is_exhausted() const {
  constexpr std::uint64_t kWorkForAnyScore = 20'000'000;
  constexpr std::uint64_t kWorkForAnyBlock = 500'000;
  return terms.work.spent > (kWorkForAnyScore + kWorkForAnyBlock * blocks.size()) * patience(stage, options);
}

void Desk::search_aside(std::uint64_t most, FunctionRef<void()> search) {
  if (work_aside_ == 0) return;
  const std::uint64_t before = terms.work.spent;
  const auto allowed = terms.allow(std::min(most * patience(stage, options), work_aside_));
  try {
    search();
  } catch (const GiveUp&) {
    // It has found nothing.
  }
  work_aside_ -= std::min(work_aside_, terms.work.spent - before);
}

void Desk::read(std::span<const SetPassage> passages) {
  for (const auto& [passage, setting] : passages) {
    if (passage->takes_steps) continue;
    for (Block& block : read_blocks(stage, bench.reading, *passage, setting)) blocks.push_back(std::move(block));
  }
  choices.put_into(blocks);
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    blocks[index].operators = shapes.operators(blocks[index].formula);
    const Node& conclusion = terms[blocks[index].form.conclusion];
    by_head_[{conclusion.shape, conclusion.symbol}].push_back(index);
  }
  bench.conditions.allowance = work_for_conditions();
  bench.conditions.shares = kSharesOfConditions;
  work_in_vain_ = kWorkInVain * patience(stage, options);
}

std::vector<const Block*> Desk::blocks_about(std::span<const Id> conclusions) const {
  std::vector<std::size_t> indices;
  for (const Id conclusion : conclusions) {
    const auto alike = by_head_.find({terms[conclusion].shape, terms[conclusion].symbol});
    if (alike == by_head_.end()) continue;
    std::vector<std::size_t> both;
    std::ranges::set_union(indices, alike->second, std::back_inserter(both));
    indices = std::move(both);
  }
  std::vector<const Block*> found;
  for (const std::size_t index : indices) found.push_back(&blocks[index]);
  return found;
}

Id Desk::as_unknowns(Id term) {
  if (const auto found = as_unknowns_.find(term); found != as_unknowns_.end()) return found->second;
  const Id twin = terms.reshape(term, Shape::Variable, Shape::Unknown);
  return as_unknowns_[term] = twin;
}

Id Desk::coarser(Id literal) {
  const Node& atom = terms[literal];
  if (atom.shape != Shape::Same ||
      !std::ranges::all_of(atom.args, [&](Id side) { return terms.is_coarse(terms[side].sort); }))
    return Id::None;
  const Signature& signature = terms.signature();
  return terms.apply(signature.symbol_of(signature.builtin_operator(Builtin::Equals)), atom.args);
}

std::string Desk::stem(Id leaf) const {
  const std::string_view name = terms[leaf].leaf.name().view();
  const std::string_view written = name.substr(0, name.find_first_of("#["));
  if (!written.empty() && !name.starts_with("part#") && !name.starts_with("X##") && !name.starts_with("REST") &&
      !name.starts_with("state#") && !name.ends_with(']'))
    return std::string(written);
  const unsigned char initial = terms[leaf].leaf.sort()->name.view()[0];
  return {std::isalpha(initial) != 0 ? static_cast<char>(initial) : 'X'};
}

Id Desk::fresh(Id like) {
  return terms.leaf(Shape::Unknown, fmt::format("{}#{}", stem(like), ++fresh_count_), terms[like].sort);
}

Id Desk::on_unknowns(Id term, Replacements& unknowns) {
  for (const Id variable : terms.leaves(term, Shape::Variable)) {
    if (replacement_for(unknowns, variable) == Id::None) unknowns.push_back({variable, fresh(variable)});
  }
  return terms.replace(term, unknowns);
}

std::optional<Judgement> Desk::prove(const solve::Problem& problem, Effort effort, solve::Prover* prover) {
  const std::uint64_t times = patience(stage, options);
  const auto allowed = terms.allow(std::clamp(work_in_vain_, kLeastWorkForProof * times, kWorkForProof * times));
  const std::uint64_t before = terms.work.spent;
  std::optional<Judgement> proof;
  try {
    std::vector<Id> mentioned = problem.assumptions;
    mentioned.push_back(problem.goal);
    for (const solve::Premise& premise : problem.premises) mentioned.push_back(premise.formula);
    for (const solve::Rewrite& rule : problem.rewrites) mentioned.push_back(rule.formula(terms));
    bench.names.restart(mentioned);
    proof = (prover ? *prover : solver.prover()).prove(problem, effort).proof;
  } catch (const GiveUp&) {
  } catch (const kernel::Refusal&) {
    // In either case there is none.
  }
  if (!proof) work_in_vain_ -= std::min(work_in_vain_, terms.work.spent - before);
  return proof;
}

std::optional<Desk::Refutation> Desk::refute(Id goal, std::span<const Id> hypotheses) {
  std::optional<Refutation> found;
  search_aside(kWorkForModel, [&] { found = refute_by_model(goal, hypotheses); });
  const auto is_quantified = [&](Id hypothesis) { return terms[hypothesis].has_variables; };
  if ((found && found->is_concrete) || std::ranges::any_of(hypotheses, is_quantified)) return found;
  search_aside(kWorkForModel, [&] {
    if (auto run = refute_by_running(shapes.joined({{hypotheses.begin(), hypotheses.end()}, goal}))) found = run;
  });
  return found;
}

std::optional<Desk::Refutation> Desk::refute_by_model(Id goal, std::span<const Id> hypotheses) {
  Question question{terms.to_expr(goal)};
  Form ground{{}, goal};
  std::vector<Id> mentioned{goal};
  for (const Id hypothesis : hypotheses) {
    Exprs bound;
    for (const Id variable : terms.leaves(hypothesis, Shape::Variable)) bound.push_back(terms[variable].leaf);
    question.hypotheses.push_back({{}, terms.to_expr(mentioned.emplace_back(hypothesis)), bound});
    if (bound.empty()) ground.premises.push_back(hypothesis);
  }
  bench.names.restart(mentioned);
  const Answer answer = solver.refute(question);
  if (answer.status != Answer::Status::Refuted) return std::nullopt;
  const Id whole = shapes.joined(ground);
  const Substitution names = readable(terms.leaves(whole, Shape::Unknown));
  const Printer printer(*stage.module());
  Refutation found{"it is false", true};
  // A name needs no sort after it, where its value follows.
  const auto plain = [&](const Expr& term) {
    std::deque<Operator> constants;
    return printer.operand(replace_subterms(substitute(term, names), [&](const Expr& part) {
      if (!part.is_variable()) return Expr();
      constants.emplace_back().set_form({part.name()});
      constants.back().result = part.sort();
      return Expr::application(&constants.back());
    }));
  };
  for (const Assumption& value : answer.counter_model) {
    found.text += fmt::format("{} {} = {}", &value == answer.counter_model.data() ? " for" : ",", plain(value.left),
                              plain(value.right));
    found.is_concrete &= value.left.is_variable();
  }
  found.is_concrete =
      found.is_concrete && solve::replays(bench, nullptr, {{}, terms.to_expr(whole), answer.counter_model});
  return found;
}

// The solver believes the sorts that are declared, and knows nothing of a `:=` that is no condition.
std::optional<Desk::Refutation> Desk::refute_by_running(Id formula) {
  solve::Normaliser concrete(solver.prover(), solve::Normaliser::Mode::Concrete);
  const Expr instance = solve::PlainRun(concrete).false_instance(written(formula));
  if (!instance) return std::nullopt;
  return Refutation{fmt::format("{} gives false", quoted(terms.intern(instance, Shape::Unknown))), true};
}

Substitution Desk::readable(std::span<const Id> leaves) const {
  Substitution names;
  const Signature& signature = terms.signature();
  for (const Id leaf : leaves) {
    std::string base = stem(leaf);
    const bool is_variable = terms[leaf].shape == Shape::Variable;
    std::ranges::transform(base, base.begin(), [&](unsigned char letter) {
      return is_variable ? std::toupper(letter) : std::tolower(letter);
    });
    const auto is_taken = [&](Name name) {
      return !signature.named(name).empty() ||
             std::ranges::any_of(names, [&](const Binding& other) { return other.value.name() == name; });
    };
    Name name(base);
    for (std::size_t number = 1; is_taken(name); ++number) name = Name(base + std::to_string(number));
    names.push_back({terms[leaf].leaf, Expr::variable(name, terms[leaf].leaf.sort())});
  }
  return names;
}

Expr Desk::written(Id term) const {
  const auto size = [&](const Expr& side) { return terms[terms.intern(side, Shape::Variable)].size; };
  const auto turn = [&](const auto& self, const Expr& part) -> Expr {
    budget::poll();
    Exprs args;
    for (const Expr& arg : part.args()) args.push_back(self(self, arg));
    if (part.is_application() && is_equality(part) && size(args[0]) < size(args[1]) &&
        !values.is_built(terms.intern(args[1], Shape::Variable)))
      std::swap(args[0], args[1]);
    return args.empty() ? part : part.with_args(std::move(args));
  };
  return turn(turn, terms.to_expr(term));
}

std::string Desk::text(Id term) const {
  term = choices.hidden(term);
  std::vector<Id> leaves;
  terms.collect(
      term, [&](Id part) { return terms[part].shape == Shape::Variable || terms[part].shape == Shape::Unknown; },
      leaves);
  Substitution names = readable(leaves);
  std::deque<Operator> constants;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (terms[leaves[i]].shape == Shape::Variable) continue;
    constants.emplace_back().set_form({names[i].value.name()});
    constants.back().result = names[i].value.sort();
    names[i].value = Expr::application(&constants.back());
  }
  return Printer(*stage.module()).term(substitute(written(term), names));
}

std::string Desk::quoted(Id term) const { return quote(text(term)); }

}  // namespace doppio::audit
