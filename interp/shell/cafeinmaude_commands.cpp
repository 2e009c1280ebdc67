// The commands of CafeInMaude and of its proof generators, IPSG and CiMPG.
#include <fmt/core.h>

#include "module/builder.h"
#include "shell/command.h"
#include "shell/proof_commands.h"
#include "syntax/module_expr_reader.h"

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
  if (!module.signature().is_boolean(read.call) || args.empty() || !std::ranges::all_of(args, &Expr::is_variable) ||
      variables_of(read.call).size() != args.size())
    throw Error(read.span, "expected a predicate, applied to different variables");
  if (induction == tokens.size()) return read;
  const TokenSpan rest = tokens.subspan(induction + 1);
  if (rest.size() != 2 || !rest[0].is("on"))
    throw Error(tokens[induction].span, "expected `induction on VARIABLE`, for all actions");
  read.variable = Builder(module, session).parse_term(rest.subspan(1));
  if (!contains(args, read.variable)) throw Error(rest[1].span, "this is no argument of the predicate");
  return read;
}

// IPSG reads `?X` as "for some X".
bool is_existential(const Conjecture& conjecture) {
  return std::ranges::any_of(conjecture.call.args(),
                             [](const Expr& arg) { return arg.name().view().starts_with('?'); });
}

// Null unless the sort has just one constructor that is a constant, and operators observe its other values.
Expr initial_state_of(const Module& module, const Sort* sort) {
  std::vector<const Operator*> constants;
  for (const Operator* op : module.signature().operators()) {
    if (op->arity() == 0 && op->result == sort && op->attributes.constr) constants.push_back(op);
  }
  return constants.size() == 1 ? Expr::application(constants[0]) : Expr();
}

void job(Session& session, Reader& reader, const Token& keyword) {
  const ModuleExpr named = read_module_expr_on_line(reader);
  reader.accept_on_line(".");
  const std::vector<JobLine> lines = read_job(reader);
  session.exports.clear();
  const ModulePtr module = session.workspace().context(named, keyword.span);
  std::vector<Conjecture> goals;
  VerifyRequest request{module, {}};
  request.span = keyword.span;
  for (const JobLine& line : lines) {
    const Conjecture read = read_conjecture(session, *module, line);
    // To assume it of all values would be to assume more than the job does.
    if (line.keyword.is("inv") && !is_existential(read)) add_unique(request.assumed, read.call.op());
    if (line.keyword.is("generate")) goals.push_back(read);
  }
  if (goals.empty()) throw Error(keyword.span, "this job has no `generate`");
  for (const Conjecture& goal : goals) {
    const Expr start = goal.variable ? initial_state_of(*module, goal.variable.sort()) : Expr();
    if (is_existential(goal)) {
      const std::string detail =
          "note: an argument that starts with `?` asks for a witness, and doppio looks for none\n";
      const std::string claim = fmt::format("generate in {} : {}", module->title, goal.call.op()->name.view());
      session.console().write(fmt::format("-- {}\n{}", claim, detail));
      session.conclude({goal.span, claim, Verdict::Unknown, {}, detail});
    } else if (start && (!request.initial_state || request.initial_state == start)) {
      request.initial_state = start;
      add_unique(request.predicates, goal.call.op());
    } else {
      run_lemma(session, module, goal.call, goal.span, goal.span);
    }
  }
  if (request.initial_state) run_verify(session, request);
}

struct Output {
  std::optional<Token> path;
};

void set_output(Session& session, Reader& reader, const Token& /*keyword*/) {
  session.state<Output>().path = read_path(reader);
}

void save_proof(Session& session, Reader& /*reader*/, const Token& keyword) {
  const std::optional<Token>& path = session.state<Output>().path;
  if (!path) throw Error(keyword.span, "no file has been named", "write `set-output FILE .` first");
  Token format = keyword;
  format.text = Name("score");
  run_export(session, format, *path, keyword.span);
}

void set_cores(Session& /*session*/, Reader& reader, const Token& /*keyword*/) {
  const Token number = reader.word("a number of cores");
  if (!read_natural(number.view())) throw Error(number.span, "expected a number of cores");
}

// `check` finds out by itself which proof a block belongs to, and traces each premise.
void annotation(Session& /*session*/, Reader& reader, const Token& keyword) {
  reader.until_closing(reader.expect("(", fmt::format("after {}", quote(keyword.view()))));
}

}  // namespace

std::span<const Command> cafeinmaude_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"ipsgopen", "ipsgopen MODULE . [inv CALL .]... generate CALL [induction on VARIABLE] . ... close",
       "A job of IPSG: `verify` for the predicates after `generate`, assuming those after `inv`.", job},
      {"set-output", "set-output FILE .", "Names the file that `:save-proof` writes.", set_output},
      {":save-proof", ":save-proof .", "Writes the last proof as a score, as `export score` does.", save_proof},
      {"set-cores", "set-cores N .", "Is accepted for CafeInMaude's files, and changes nothing.", set_cores},
      {":id :proven :proof", ":id(LABEL) | :proven(CALL) | :proof(LABEL)",
       "Annotates a block for CiMPG, and changes nothing. `check` shows whether the cases are complete.", annotation},
  });
  return kCommands;
}

}  // namespace doppio
