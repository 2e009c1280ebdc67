#include "report/definitions_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cassert>

#include "report/condition_text.h"

namespace doppio {
namespace {

using Standing = api::DefinitionRow::Standing;

constexpr auto kStandingNames = std::to_array<std::string_view>({"shown", "partial", "yields", "open", "refuted"});

// A fact is stated as it is, and not as the condition that it breaks.
std::string describe_row(const api::DefinitionRow& row) {
  const SideCondition& condition = row.status.condition;
  const std::string_view name = condition.op ? condition.op->name.view() : "";
  if (row.standing == Standing::Partial) return fmt::format("{} is not defined on all values", quote(name));
  if (row.standing != Standing::Yields) return describe_condition(condition);
  if (condition.axioms.size() < 2) return fmt::format("this equation gives way to the built-in {}", quote(name));
  return fmt::format("this equation of {} gives way to the one at {}", quote(name),
                     location_of(condition.axioms[1].span));
}

}  // namespace

std::string describe_definitions(const Module& module, std::span<const api::DefinitionRow> rows) {
  if (rows.empty()) return fmt::format("-- {} has no side conditions.\n", module.title);
  std::size_t width = 0;
  for (const api::DefinitionRow& row : rows) width = std::max(width, location_of(row.status.condition.span).size());
  std::string text;
  for (const api::DefinitionRow& row : rows) {
    const ConditionStatus& status = row.status;
    const auto add_line = [&](std::string_view standing, std::string_view place, std::string_view words) {
      text += fmt::format("{:<7}  {:<{}}  {}\n", standing, place, width, words);
    };
    add_line(kStandingNames[static_cast<std::size_t>(row.standing)], location_of(status.condition.span),
             describe_row(row));
    if (status.status != ConditionStatus::Status::Refuted) continue;
    if (const std::string witness = describe_witness(status.condition, status.witness); !witness.empty())
      add_line("", "", "  " + witness);
  }
  std::vector<std::string> counts;
  for (std::size_t index = 0; index < kStandingNames.size(); ++index) {
    const auto count = std::ranges::count(rows, static_cast<Standing>(index), &api::DefinitionRow::standing);
    if (count > 0) counts.push_back(fmt::format("{} {}", kStandingNames[index], count));
  }
  return text + fmt::format("-- the side conditions of {}: {}.\n", module.title, fmt::join(counts, ", "));
}

Diagnostic describe_fault(const ConditionStatus& status) {
  const SideCondition& condition = status.condition;
  assert(status.status != ConditionStatus::Status::Shown);
  if (status.status == ConditionStatus::Status::Open)
    return {Severity::Note, condition.span, "could not tell whether " + describe_condition(condition), ""};
  Diagnostic warning{Severity::Warning, condition.span, describe_witness(condition, status.witness), ""};
  if (condition.axioms.size() == 2) warning.hint = "the other equation is at " + location_of(condition.axioms[1].span);
  if (condition.kind == SideCondition::Kind::Agreement && condition.axioms.size() == 2 &&
      condition.axioms[0].lhs.op()->name == condition.axioms[1].lhs.op()->name)
    warning.hint += "\nmake them exclusive by their left sides or conditions, or mark one `{owise}`";
  return warning;
}

}  // namespace doppio
