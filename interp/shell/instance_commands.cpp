// `simulate` and `bounded`, and `modelcheck` on an instance.
#include "shell/instance_commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/instances.h"
#include "module/builder.h"
#include "report/condition_text.h"
#include "report/proof_printer.h"
#include "report/proof_text.h"
#include "report/temporal_text.h"
#include "shell/invariant_reader.h"
#include "shell/proof_commands.h"
#include "shell/temporal_claim.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

constexpr std::size_t kLargestSize = 64;
constexpr std::size_t kUsualRuns = 4096;
constexpr std::size_t kUsualSteps = 300;
constexpr std::size_t kUsualDepth = 10;
constexpr std::size_t kUsualStatesOfInstance = 1'000'000;

using Settings = std::map<std::string_view, std::size_t>;

// Takes pairs such as `seed 7` from the end.
void take_settings(TokenSpan& tokens, Settings& settings) {
  for (; tokens.size() > 2 && settings.contains(tokens[tokens.size() - 2].view());
       tokens = tokens.first(tokens.size() - 2)) {
    const std::optional<std::size_t> value = read_natural(tokens.back().view());
    if (!value || *value > std::numeric_limits<std::uint32_t>::max())
      throw Error(tokens.back().span,
                  fmt::format("expected a number after {}", quote(tokens[tokens.size() - 2].view())));
    settings[tokens[tokens.size() - 2].view()] = *value;
  }
}

// Takes `with SORT N, ...` from the end.
solve::finite::Sizes take_sizes(const Module& module, TokenSpan& tokens) {
  solve::finite::Sizes sizes;
  const std::size_t with = find_outside_parentheses(tokens, "with");
  if (with == tokens.size()) return sizes;
  for (const TokenSpan part : between_commas(tokens.subspan(with + 1), "a sort and its size", tokens[with].span)) {
    const std::optional<std::size_t> size = part.size() == 2 ? read_natural(part[1].view()) : std::nullopt;
    if (!size || *size == 0 || *size > kLargestSize)
      throw Error(span_of(part), fmt::format("expected a sort and a size from 1 to {}", kLargestSize),
                  "as in `with Node 4, Nat 3`");
    sizes.of_sort[module.signature().sorts().id(module.sort(part[0]))] = *size;
  }
  tokens = tokens.first(with);
  return sizes;
}

std::string describe_extent(const solve::finite::Extent& extent) {
  std::vector<std::string> parts;
  for (const auto& [sort, size] : extent.sizes) parts.push_back(fmt::format("{} {}", sort->name.view(), size));
  std::ranges::sort(parts);
  std::string text = parts.empty() ? "" : fmt::format("the instance has {}\n", fmt::join(parts, ", "));
  if (extent.left_out.empty()) return text;
  return text +
         fmt::format("some steps of `{}` are left out: they lead outside the instance, or need an undefined call\n",
                     fmt::join(extent.left_out, "`, `"));
}

void search_instance(Session& session, Reader& reader, const Token& keyword) {
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens all = reader.until_period(keyword);
  const Span span = all.empty() ? keyword.span : keyword.span.through(all.back().span);
  const ModulePtr module = session.workspace().context(named, span);
  const bool is_random = keyword.is("simulate");
  Settings settings = is_random ? Settings{{"runs", kUsualRuns}, {"steps", kUsualSteps}, {"seed", 1}}
                                : Settings{{"depth", kUsualDepth}};
  TokenSpan tokens = all;
  take_settings(tokens, settings);
  const solve::finite::Sizes sizes = take_sizes(*module, tokens);
  const VerifyRequest request = read_invariant(session, module, tokens, span);
  solve::finite::SearchMethod method = settings["depth"];
  if (is_random)
    method =
        solve::finite::RandomRuns{settings["runs"], settings["steps"], static_cast<std::uint32_t>(settings["seed"])};

  const solve::finite::InstanceSearch search =
      api::search_instance({request, sizes}, method, session.engine(), session.state<Knowledge>());
  search.result->claim = fmt::format("{} in {} : {}", keyword.view(), module->title, text_of(all));
  session.exports.clear();
  session.console().write(fmt::format("-- {}\n{}", search.result->claim, describe_extent(search.extent)));
  if (search.result->verdict == Verdict::Refuted || !search.result->reasons.empty())
    return show_refutation(session, search.result, request);
  session.console().line(is_random ? fmt::format("no counterexample in the random runs (runs {}, steps {})",
                                                 settings["runs"], settings["steps"])
                                   : fmt::format("no counterexample up to depth {}", search.depth - 1));
}

}  // namespace

void modelcheck_instance(Session& session, const ModulePtr& module, TokenSpan tokens, std::optional<std::size_t> limit,
                         Span where) {
  const std::size_t turnstile = find_outside_parentheses(tokens, "|=");
  if (turnstile == tokens.size() || turnstile == 0 || tokens[0].is("with") || tokens[0].is("fair"))
    throw Error(where, "expected `START |= FORMULA`");
  const bool is_fair = tokens[turnstile - 1].is("fair");
  TokenSpan start = tokens.first(turnstile - (is_fair ? 1 : 0));
  const solve::finite::Sizes sizes = take_sizes(*module, start);
  VerifyRequest request{
      .module = module, .predicates = {}, .initial_state = Builder(*module, session).parse_term(start), .span = where};
  if (!request.initial_state.is_ground()) throw Error(span_of(start), "the initial state has a variable");
  // The actions may take a sort above that of the start.
  const SortOrder& sorts = module->signature().sorts();
  SortId state = module->signature().sort_of(request.initial_state);
  if (sorts.is_error(state)) throw Error(span_of(start), "this state is not well sorted");
  for (const Sort* other : sorts.declared()) state = sorts.leq(state, sorts.id(other)) ? sorts.id(other) : state;
  request.state_sort = sorts.sort(state);

  TermParser terms(*module);
  temporal::Formulas formulas;
  temporal::FormulaParser parser(*module, terms, request.state_sort, formulas);
  const temporal::FormulaId formula =
      formulas.all(parser.formula(tokens.subspan(turnstile + 1), tokens[turnstile].span));
  const solve::finite::InstanceModelCheck result = api::modelcheck_instance(
      {request, sizes}, {formulas, parser.state(), formula, is_fair, limit.value_or(kUsualStatesOfInstance)},
      session.engine(), session.state<Knowledge>());

  temporal::announce_claim(session, "modelcheck", *module, text_of(tokens));
  session.console().write(describe_extent(result.extent) + describe_reasons(*module, result.reasons));
  if (!result.reasons.empty()) return;
  const solve::finite::InstanceCheck& check = result.check;
  session.console().write(temporal::describe_check(Printer(*module), check.formulas, check.result));
  ProofPrinter printer(*module);
  if (!check.values.empty() && !check.result.traces.empty())
    session.console().line("where " + describe_values(printer, check.values));
  if (check.result.holds) session.console().line(fmt::format("it is {} in this instance", *check.result.holds));
}

std::span<const Command> instance_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"simulate", "simulate [in MODULE :] PREDICATE, ... from INIT [with SORT N, ...] [runs N] [steps N] [seed N] .",
       "Tests the predicates on random runs of a small instance of an observational system.", search_instance},
      {"bounded", "bounded [in MODULE :] PREDICATE, ... from INIT [with SORT N, ...] [depth N] .",
       "Tests the predicates on all short runs of a small instance of an observational system.", search_instance},
  });
  return kCommands;
}

}  // namespace doppio
