#include "report/cover_text.h"

#include <fmt/format.h>

#include "prove/cover/naming.h"
#include "report/condition_text.h"
#include "syntax/printer.h"

namespace doppio {
namespace {

std::string describe_gaps(const Gaps& gaps) {
  const std::size_t count = gaps.missing.size();
  if (count == 0) return gaps.decided ? "covered" : "not decided";
  return fmt::format("{} missing{}", count == 1 ? "1 pattern is" : fmt::format("{} patterns are", count),
                     gaps.decided ? "" : ", and perhaps more");
}

}  // namespace

std::string describe_cover(const api::CoverCheck& check) {
  Naming naming(*check.module, check.patterns);
  std::string text;
  for (const CoverPart& part : check.parts) {
    text +=
        part.rule ? fmt::format("-- condition (1), {}: ", rule_title(*part.rule)) : "-- condition (0), all states: ";
    text += describe_gaps(part.gaps) + "\n";
    for (const ValuePattern& missing : part.gaps.missing) text += fmt::format("  {}\n", naming.pattern_text(missing));
    if (part.rule && part.rule->condition)
      text += "--   it is conditional, so the search has to be written `if CC suchThat CC implies ...`\n";
  }
  std::vector<std::string> open;
  for (const ValuePattern& pattern : check.open) add_unique(open, naming.pattern_text(pattern));
  if (!open.empty()) text += "-- not decided:\n";
  for (const std::string& pattern : open) text += fmt::format("  {}\n", pattern);
  if (const std::string declarations = naming.declarations(); !declarations.empty())
    text += "-- with the new constants\n" + declarations;
  // Several conditions may fail for one reason.
  std::vector<std::string> reasons;
  for (const Reason& reason : check.reasons) add_unique(reasons, describe_reasons(*check.module, {reason}));
  for (const std::string& reason : reasons) text += reason;
  if (open.empty() || !reasons.empty()) return text;
  return text +
         "reason: the patterns were not shown to hold that case, and no state in it is certainly left out\n"
         "  next: add it as a pattern, or write the patterns with constructors, and constants that no equation "
         "mentions\n";
}

std::string describe_cover_set(const Module& module, std::span<const GeneratedPattern> patterns) {
  Naming naming(module);
  std::string text;
  for (const GeneratedPattern& one : patterns)
    text += fmt::format("  {}\n", naming.pattern_text(one.pattern, one.rule ? rule_title(*one.rule) : ""));
  return fmt::format("{}cover {{\n{}}}\n", naming.declarations(), text);
}

exhibit::Table cover_table(Engine& engine, const api::CoverCheck& check) {
  const Module& module = *check.module;
  exhibit::Table table{"The patterns against the rules", {{"pattern"}}};
  std::vector<std::string> summary{"all the patterns"};
  for (const CoverPart& part : check.parts) {
    table.rows[0].push_back(part.rule ? rule_title(*part.rule) : "all states");
    summary.push_back(describe_gaps(part.gaps));
  }
  Naming naming(module, check.patterns);
  for (const StatePattern& state : check.patterns) {
    std::vector<std::string>& row = table.rows.emplace_back();
    row.push_back(state.constants.empty()
                      ? naming.pattern_text(state.pattern)
                      : Printer(module).term(substitute(state.pattern.term, state.constants)) + " .");
    for (const CoverPart& part : check.parts) {
      const bool matches = part.rule && rule_matches(engine, module, part, state.pattern);
      row.emplace_back(!matches ? "" : part.rule->condition ? "matches, with a condition" : "matches");
    }
  }
  table.rows.push_back(std::move(summary));
  return table;
}

}  // namespace doppio
