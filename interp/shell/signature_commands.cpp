// `check regularity` and the other checks on a module.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "module/signature_checks.h"
#include "prove/knowledge.h"
#include "report/check_text.h"
#include "report/definitions_text.h"
#include "report/module_text.h"
#include "shell/check_score.h"
#include "shell/command.h"
#include "shell/inspection.h"
#include "shell/stepping.h"
#include "syntax/declaration_reader.h"

namespace doppio {
namespace {

// Each check warns at what breaks its property, and says whether the module has it.
bool check_regularity(Session& session, const Module& module) {
  const Printer printer(module);
  const std::vector<Irregularity> found = find_irregularities(module.signature());
  for (const Irregularity& irregularity : found) {
    std::vector<std::string> sorts;
    std::vector<std::string> declarations;
    for (const Sort* sort : irregularity.arguments) sorts.push_back(printer.sort(sort));
    for (const Operator* op : irregularity.declarations) declarations.push_back(printer.declaration(*op));
    const Operator& last = *irregularity.declarations.back();
    session.warn(last.span,
                 fmt::format("{} has no least declaration{}", quote(last.name.view()),
                             sorts.empty() ? "" : fmt::format(" for arguments of sort {}", fmt::join(sorts, ", "))),
                 fmt::format("these fit:\n{}", fmt::join(declarations, "\n")));
  }
  return found.empty();
}

bool check_sensible(Session& session, const Module& module) {
  const auto found = find_insensible_pairs(module.signature());
  for (const auto& [earlier, later] : found) {
    session.warn(later->span,
                 fmt::format("{} has results of unrelated sorts on the same arguments", quote(later->name.view())),
                 "the other is " + Printer(module).declaration(*earlier));
  }
  return found.empty();
}

bool check_compatibility(Session& session, const Module& module) {
  const std::vector<Incompatibility> found = find_incompatibilities(module);
  for (const Incompatibility& incompatibility : found) {
    session.warn(incompatibility.axiom->span, "this axiom can turn a well-sorted term into an ill-sorted one",
                 "it does in an argument of " + Printer(module).declaration(*incompatibility.context));
  }
  return found.empty();
}

struct Check {
  std::string_view name;  // It may be cut short to three letters.
  std::string_view subject;
  std::string_view property;
  bool Switches::*is_automatic;
  bool (*run)(Session&, const Module&);
};

constexpr auto kChecks = std::to_array<Check>({
    {"regularity", "signature of module", "regular", &Switches::check_regularity, check_regularity},
    {"sensible", "signature of module", "sensible", &Switches::check_sensible, check_sensible},
    {"compatibility", "module", "compatible", &Switches::check_compatibility, check_compatibility},
});

void check_laziness(Session& session, Reader& reader, const Token& keyword) {
  const Tokens name = reader.line();
  const ModulePtr module = session.workspace().context(std::nullopt, keyword.span);
  const std::string text = name.empty() ? ModuleText(*module, Extent::Own).laziness(Name())
                                        : ModuleText(*module, Extent::All).laziness(name_of_form(form_of(name)));
  if (text.empty() && !name.empty())
    throw Error(span_of(name),
                fmt::format("{} has no operator {} with arguments", module->title, quote(text_of(name))));
  session.console().write(text);
}

void check_equations(Session& session, Reader& reader, const Token& keyword, api::DefinitionTopic topic) {
  const ModulePtr module = read_module_or_current(session, reader, keyword.span);
  const std::vector<api::DefinitionRow> rows =
      api::check_definitions(session.engine(), module, session.state<Knowledge>(), topic);
  if (topic == api::DefinitionTopic::All) return session.console().write(describe_definitions(*module, rows));
  for (const api::DefinitionRow& row : rows) {
    if (row.standing != api::DefinitionRow::Standing::Shown) session.report(describe_fault(row.status));
  }
  const std::optional<bool> holds = api::all_hold(rows);
  const std::string_view claim = topic == api::DefinitionTopic::Cases ? "cover all cases" : "agree where they overlap";
  const std::string_view mood = !holds ? "may or may not " : *holds ? "" : "do not ";
  session.console().line(fmt::format("-- the equations of {} {}{}.", module->title, mood, claim));
}

bool is_check_option(std::string_view word) { return is_one_of(word, {"--with", "--then", "--by-hand", "--strict"}); }

// `check [OPTION]... FILE`, in a session of its own.
void check_file(Session& session, Reader& reader, const Token& keyword, Token word) {
  Score score;
  std::vector<std::string> later;
  for (; word.view().starts_with("--"); word = read_path(reader)) {
    if (word.is("--with")) score.files.push_back(read_path(reader).text.str());
    if (word.is("--then")) later.push_back(read_path(reader).text.str());
    score.is_by_hand |= word.is("--by-hand");
    score.is_strict |= word.is("--strict");
    if (!is_check_option(word.view()))
      throw Error(word.span, "expected `--with FILE`, `--then FILE`, `--by-hand`, `--strict` or the name of a file");
  }
  if (session.listener && session.listener->marks_claims())
    return session.warn(keyword.span, "a file that is being checked does not check another");
  score.options.read_source = session.options().read_source;
  score.options.holds_source = session.options().holds_source;
  score.first_own = score.files.size();
  score.files.push_back(score.name = word.text.str());
  score.end_of_own = score.files.size();
  score.files.insert(score.files.end(), later.begin(), later.end());
  for (std::string& file : score.files) file = session.locate(file).value_or(file);
  const Limits limits = budget::limits();
  const auto restore = [&] {
    budget::set_limits(limits);
    session.show_progress();
  };
  try {
    const ScoreReport report = check_score(score);
    restore();
    session.console().write(describe_score(report, false));
    if (report.status() == ScoreStatus::Failed) session.mark_failed();
  } catch (...) {
    restore();
    throw;
  }
}

void check(Session& session, Reader& reader, const Token& keyword) {
  // An option looks like a comment.
  const bool has_option = reader.lexer().line_continues() && is_check_option(reader.lexer().peek().view());
  const Token topic = has_option || reader.line_continues() ? read_path(reader) : keyword;
  const auto is_topic = [&](std::string_view name) {
    return topic.view().size() >= 3 && name.starts_with(topic.view());
  };
  if (is_topic("laziness") || topic.is("lazy") || is_topic("strictness"))
    return check_laziness(session, reader, keyword);
  if (is_topic("safety") || is_topic("invariance") || is_topic("refinement")) {
    reader.line();
    return session.report({Severity::Error, keyword.span.through(topic.span),
                           "this check belongs to the PigNose prover, which doppio does not have", ""});
  }
  if (is_topic("definitions")) return check_equations(session, reader, keyword, api::DefinitionTopic::All);
  if (is_topic("cases")) return check_equations(session, reader, keyword, api::DefinitionTopic::Cases);
  if (is_topic("overlaps")) return check_equations(session, reader, keyword, api::DefinitionTopic::Overlaps);
  const auto found = std::ranges::find_if(kChecks, is_topic, &Check::name);
  const bool names_file = topic.view().starts_with("--") || contains(topic.view(), '.') || session.locate(topic.view());
  if (found == kChecks.end() && names_file && topic.span.begin != keyword.span.begin)
    return check_file(session, reader, keyword, topic);
  if (found == kChecks.end())
    throw Error(
        topic.span,
        "doppio can check a file, or `definitions`, `cases`, `overlaps`, `regularity`, `sensible`, `compatibility` and "
        "`laziness`");
  const ModulePtr module = read_module_or_current(session, reader, keyword.span);
  const bool holds = found->run(session, *module);
  session.console().line(
      fmt::format("-- {} {} is {}{}.", found->subject, module->title, holds ? "" : "not ", found->property));
}

}  // namespace

void run_automatic_checks(Session& session, const Module& module) {
  for (const Check& entry : kChecks) {
    if (session.switches.*entry.is_automatic) entry.run(session, module);
  }
}

std::span<const Command> signature_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"check",
       "check [--by-hand] [--strict] [--with FILE] [--then FILE] FILE | check "
       "definitions|cases|overlaps|regularity|sensible|compatibility [MODULE] | check laziness [OPERATOR]",
       "Checks a proof score, as `doppio check` does; lists the side conditions of proofs; checks that the equations "
       "leave no case out, or agree where they overlap; "
       "that each term has a least sort, or "
       "one kind, or stays well sorted; or lists the lazy arguments.",
       check},
  });
  return kCommands;
}

}  // namespace doppio
