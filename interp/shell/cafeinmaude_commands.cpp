// The commands of CafeInMaude and of its proof generators, IPSG and CiMPG.
#include <fmt/format.h>

#include "module/builder.h"
#include "prove/invariant/existentials.h"
#include "shell/cafeinmaude.h"
#include "shell/command.h"
#include "shell/proof_commands.h"
#include "syntax/module_expr_reader.h"
#include "syntax/printer.h"

namespace doppio {
namespace {

// A line `inv P(X:S, ...) .` or `generate P(X:S, ...) induction on X:S .`
struct JobLine {
  Token keyword;
  Tokens tokens;
};

struct Conjecture {
  Expr call;
  Span span;
  Expr variable{};  // Of the induction, if there is one.
};

std::vector<JobLine> read_job(Reader& reader) {
  std::vector<JobLine> lines;
  while (!reader.accept("close")) {
    if (!is_one_of(reader.peek().view(), {"inv", "generate", ":enableCsFirst"}))
      reader.fail_expecting("`inv`, `generate` or `close`");
    const Token keyword = reader.next();
    Tokens tokens = reader.until_period(keyword);
    if (!keyword.is(":enableCsFirst")) lines.push_back({keyword, std::move(tokens)});
  }
  return lines;
}

Conjecture read_conjecture(Session& session, Module& module, const JobLine& line) {
  const TokenSpan tokens = line.tokens;
  const std::size_t induction = find_outside_parentheses(tokens, "induction");
  if (induction == 0) throw Error(line.keyword.span, "expected a predicate, applied to variables");
  Conjecture read{Builder(module, session).parse_term(tokens.first(induction)), span_of(tokens.first(induction))};
  const Exprs& args = read.call.args();
  if (!is_general_call(module, read.call))
    throw Error(read.span, "expected a predicate, applied to different variables of the sorts of its arguments");
  if (induction == tokens.size()) return read;
  const TokenSpan rest = tokens.subspan(induction + 1);
  if (rest.size() != 2 || !rest[0].is("on"))
    throw Error(tokens[induction].span, "expected `induction on VARIABLE`, for all actions");
  read.variable = Builder(module, session).parse_term(rest.subspan(1));
  if (!contains(args, read.variable)) throw Error(rest[1].span, "this is no argument of the predicate");
  return read;
}

bool has_existential(const Conjecture& conjecture) {
  return std::ranges::any_of(conjecture.call.args(), is_existential);
}

// The invariants of one system are proved together. The other goals are lemmas, and come first.
void prove_together(Session& session, const ModulePtr& module, std::span<const Conjecture> goals,
                    std::span<const Conjecture> assumed, Span command) {
  VerifyRequest request{module, {}};
  request.span = command;
  std::vector<const Conjecture*> lemmas;
  Exprs calls;
  const auto note = [&](const Conjecture& conjecture, std::vector<const Operator*>& list) {
    const Operator* predicate = conjecture.call.op();
    if (const auto earlier = std::ranges::find(calls, predicate, &Expr::op); earlier != calls.end()) {
      if (std::ranges::equal(earlier->args(), conjecture.call.args(), {}, is_existential, is_existential)) return;
      throw Error(conjecture.span, fmt::format("{} has had its `?` in other places", quote(predicate->name.view())),
                  "give each claim a job of its own");
    }
    for (const Expr& arg : conjecture.call.args()) {
      const SortOrder& sorts = module->signature().sorts();
      if (is_existential(arg) && sorts.same_kind(sorts.id(arg.sort()), sorts.id(request.initial_state.op()->result)))
        throw Error(conjecture.span,
                    fmt::format("{} is a state, which cannot be existential", quote(arg.name().view())));
    }
    list.push_back(predicate);
    calls.push_back(conjecture.call);
  };
  for (const Conjecture& goal : goals) {
    const Expr start = goal.variable ? initial_state_of(*module, goal.variable.sort()) : Expr();
    if (start && (!request.initial_state || request.initial_state == start)) {
      request.initial_state = start;
      note(goal, request.predicates);
    } else if (has_existential(goal)) {
      throw Error(goal.span, "an argument that starts with `?` needs an induction on the states of a system");
    } else {
      lemmas.push_back(&goal);
    }
  }
  for (const Conjecture& conjecture : request.initial_state ? assumed : assumed.first(0))
    note(conjecture, request.assumed);
  for (const Conjecture* lemma : lemmas) run_lemma(session, module, lemma->call, lemma->span, lemma->span);
  if (request.initial_state) run_verify(session, with_witnesses(std::move(request), calls));
}

void job(Session& session, Reader& reader, const Token& keyword) {
  const ModuleExpr named = read_module_expr_on_line(reader);
  reader.accept_on_line(".");
  const std::vector<JobLine> lines = read_job(reader);
  session.exports.clear();
  const ModulePtr module = session.workspace().context(named, keyword.span);
  std::vector<Conjecture> goals;
  std::vector<Conjecture> assumed;
  for (const JobLine& line : lines)
    (line.keyword.is("inv") ? assumed : goals).push_back(read_conjecture(session, *module, line));
  if (goals.empty()) throw Error(keyword.span, "this job has no `generate`");
  prove_together(session, module, goals, assumed, keyword.span);
}

Token read_label(Reader& reader, const Token& keyword) {
  reader.expect("(", fmt::format("after {}", quote(keyword.view())));
  const Token label = reader.word("the label of a proof");
  reader.expect(")", "after the label");
  return label;
}

void label_block(Session& session, Reader& reader, const Token& keyword) {
  const Token label = read_label(reader, keyword);
  if (!session.workspace().is_open()) throw Error(keyword.span, "`:id` belongs in an `open` block");
  auto& state = session.state<CafeInMaude>();
  state.block = session.workspace().current();
  state.label = label.text;
}

void assume_proven(Session& session, Reader& reader, const Token& keyword) {
  const Token open = reader.expect("(", "after `:proven`");
  const Tokens tokens = reader.until_closing(open);
  if (tokens.empty()) throw Error(open.span, "expected a formula after this");
  const ModulePtr module = current_or_last_module(session, keyword.span);
  const Expr formula = Builder(*module, session).parse_term(tokens);
  if (!module->signature().is_boolean(formula)) throw Error(span_of(tokens), "expected a Boolean term");
  auto& state = session.state<CafeInMaude>();
  add_unique(state.proven, formula);
  add_unique(state.owners, module);
}

// What the reduction concludes, after its premises.
Expr conclusion_of(Expr formula) {
  while (has_builtin_head(formula, Builtin::Implies)) formula = Expr(formula.arg(1));
  return formula;
}

// The predicates that the blocks conclude, for all values. The induction is on an argument that a block leaves a
// variable, or at which it takes a step.
std::vector<Conjecture> goals_of(const Module& module, std::span<const Subject> reductions) {
  std::vector<Conjecture> goals;
  for (const Subject& reduction : reductions) {
    const Expr call = conclusion_of(reduction.term);
    const Module& opened = *reduction.module->base();
    // It is of an earlier definition of the module.
    if (&opened != &module && opened.title == module.title) continue;
    if (&opened != &module)
      throw Error(reduction.span, fmt::format("the other blocks of this proof open {}", quote(module.title)));
    if (!call.is_application() || !module.signature().has(call.op()) || call.op()->builtin() != Builtin::None ||
        !module.signature().is_boolean(Expr::variable(Name("_"), call.op()->result))) {
      throw Error(reduction.span, "this reduction does not conclude a predicate of the module",
                  "`doppio check` follows scores of any form");
    }
    auto goal = std::ranges::find(goals, call.op(), [](const Conjecture& known) { return known.call.op(); });
    if (goal == goals.end()) {
      Exprs variables;
      for (const Sort* sort : call.op()->arguments)
        variables.push_back(Expr::variable(Name(fmt::format("X{}", variables.size() + 1)), sort));
      goal = goals.insert(goal, {call.with_args(std::move(variables)), reduction.span});
    }
    for (std::size_t place = 0; !goal->variable && place < call.args().size(); ++place) {
      const Expr& arg = call.arg(place);
      const bool is_step = !arg.args().empty() && contains(arg.op()->arguments, arg.op()->result);
      if ((arg.is_variable() || is_step) && initial_state_of(module, call.op()->arguments[place]))
        goal->variable = goal->call.arg(place);
    }
  }
  return goals;
}

void infer_proof(Session& session, Reader& reader, const Token& keyword) {
  const Token label = keyword.is(":infer-proof") ? reader.word("the label of a proof") : read_label(reader, keyword);
  session.exports.clear();
  const auto& state = session.state<CafeInMaude>();
  const auto found = state.reductions.find(label.text);
  if (found == state.reductions.end())
    throw Error(label.span, fmt::format("no reduction has been labelled by `:id({})`", label.view()));
  const ModulePtr module = found->second.back().module->base();
  std::vector<Conjecture> assumed;
  for (const Expr& formula : state.proven_in(*module)) {
    if (!is_general_call(*module, formula)) {
      throw Error(keyword.span, fmt::format("{} of `:proven` is not a predicate on different variables",
                                            quote(Printer(*module).term(formula))));
    }
    assumed.push_back({formula, keyword.span});
  }
  prove_together(session, module, goals_of(*module, found->second), assumed, keyword.span.through(label.span));
}

void set_output(Session& session, Reader& reader, const Token& /*keyword*/) {
  session.state<CafeInMaude>().output = read_path(reader);
}

void save_proof(Session& session, Reader& /*reader*/, const Token& keyword) {
  const std::optional<Token>& path = session.state<CafeInMaude>().output;
  if (!path) throw Error(keyword.span, "no file has been named", "write `set-output FILE .` first");
  Token format = keyword;
  format.text = Name("score");
  run_export(session, format, *path, keyword.span);
}

void set_cores(Session& /*session*/, Reader& reader, const Token& /*keyword*/) {
  const Token number = reader.word("a number of cores");
  if (!read_natural(number.view())) throw Error(number.span, "expected a number of cores");
}

}  // namespace

Exprs CafeInMaude::proven_in(const Module& module) const {
  const auto is_foreign = [&](const Expr& part) {
    return part.is_application() ? !module.signature().has(part.op())
                                 : part.is_variable() && !contains(module.signature().sorts().declared(), part.sort());
  };
  Exprs found = proven;
  std::erase_if(found, [&](const Expr& formula) { return any_subterm(formula, is_foreign); });
  return found;
}

ModulePtr current_or_last_module(Session& session, Span where) {
  const Name last = session.state<CafeInMaude>().last_module;
  if (session.workspace().has_context() || !contains(session.library().module_names(), last))
    return session.workspace().context(std::nullopt, where);
  return session.library().find(last, where);
}

bool is_general_call(const Module& module, const Expr& term) {
  const Exprs& args = term.args();
  return module.signature().is_boolean(term) && !args.empty() && std::ranges::all_of(args, &Expr::is_variable) &&
         variables_of(term).size() == args.size() && std::ranges::equal(args, term.op()->arguments, {}, &Expr::sort);
}

Expr initial_state_of(const Module& module, const Sort* sort) {
  const SortOrder& sorts = module.signature().sorts();
  const auto is_state = [&](const Sort* other) {
    return other != universal_sort() && sorts.same_kind(sorts.id(other), sorts.id(sort));
  };
  std::vector<const Operator*> constants;
  for (const Operator* op : module.signature().operators()) {
    if (!is_state(op->result)) continue;
    // Trees and sequences are data.
    if (op->attributes.constr && std::ranges::count_if(op->arguments, is_state) > 1) return {};
    // In a `mod!`, a constant without `{constr}` is a value too, which no run from another would come to.
    if (op->arity() == 0 && (op->attributes.constr || (sort->tight && op->module == sort->module)))
      constants.push_back(op);
  }
  const auto is_below = [&](const Sort* other) { return other != sort && sorts.leq(sorts.id(other), sorts.id(sort)); };
  if (std::ranges::any_of(sorts.declared(), is_below)) return {};
  return constants.size() == 1 && constants[0]->result == sort ? Expr::application(constants[0]) : Expr();
}

std::span<const Command> cafeinmaude_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ipsgopen", "ipsgopen MODULE . [inv CALL .]... generate CALL [induction on VARIABLE] . ... close",
       "A job of IPSG: `verify` for the predicates after `generate`, assuming those after `inv`.", job},
      {"set-output", "set-output FILE .", "Names the file that `:save-proof` writes.", set_output},
      {":save-proof", ":save-proof .", "Writes the last proof as a score, as `export score` does.", save_proof},
      {"set-cores", "set-cores N .", "Is accepted for CafeInMaude's files, and changes nothing.", set_cores},
      {":id", ":id(LABEL)", "Makes the reductions of this `open` block part of a proof, for `:infer-proof`.",
       label_block},
      {":proven", ":proven(CALL)", "Lets later CiMPA scripts and `:infer-proof` assume a formula.", assume_proven},
      {":infer-proof :proof :infer", ":infer-proof LABEL . | :proof(LABEL) | :infer(LABEL)",
       "Proves the predicates that the blocks of this label conclude, assuming those of `:proven`.", infer_proof},
  });
  return kCommands;
}

}  // namespace doppio
