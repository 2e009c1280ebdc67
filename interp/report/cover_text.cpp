#include "report/cover_text.h"

#include <fmt/core.h>

#include "prove/cover/naming.h"

namespace doppio {

std::string describe_cover(const Module& module, std::span<const CoverPart> parts,
                           std::span<const StatePattern> given) {
  Naming naming(module, given);
  std::string text;
  for (const CoverPart& part : parts) {
    text +=
        part.rule ? fmt::format("-- condition (1), {}: ", rule_title(*part.rule)) : "-- condition (0), all states: ";
    const std::size_t count = part.gaps.missing.size();
    if (count > 0) {
      text += fmt::format("{} missing{}\n", count == 1 ? "1 pattern is" : fmt::format("{} patterns are", count),
                          part.gaps.decided ? "" : ", and perhaps more");
    } else {
      text += part.gaps.decided ? "covered\n" : "not decided\n";
    }
    for (const ValuePattern& missing : part.gaps.missing) text += fmt::format("  {}\n", naming.pattern_text(missing));
    if (part.rule && part.rule->condition)
      text += "--   it is conditional, so the search has to be written `if CC suchThat CC implies ...`\n";
  }
  const std::string declarations = naming.declarations();
  return declarations.empty() ? text : text + "-- with the new constants\n" + declarations;
}

std::string describe_cover_set(const Module& module, std::span<const GeneratedPattern> patterns) {
  Naming naming(module);
  std::string text;
  for (const GeneratedPattern& one : patterns)
    text += fmt::format("  {}\n", naming.pattern_text(one.pattern, one.rule ? rule_title(*one.rule) : ""));
  return fmt::format("{}cover {{\n{}}}\n", naming.declarations(), text);
}

}  // namespace doppio
