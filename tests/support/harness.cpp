#include "tests/support/harness.h"

#include <sstream>

#include "syntax/term_parser.h"

namespace doppio::testing {

std::filesystem::path project_root() {
  const char* root = std::getenv("DOPPIO_ROOT");
  static const std::filesystem::path path = std::filesystem::absolute(root ? root : ".");
  return path;
}

unsigned seed_count(unsigned usual) {
  const char* count = std::getenv("DOPPIO_SEEDS");
  return count ? static_cast<unsigned>(std::stoul(count)) : usual;
}

std::span<const NamedSettings> engine_configurations() {
  static constexpr auto kAll = std::to_array<NamedSettings>({
      {"default", {}},
      {"native at once", {.eager_tiers = true}},
      {"native, faithful", {.optimistic = false, .eager_tiers = true}},
      {"portable at once", {.native = false, .eager_tiers = true}},
      {"all off", {.native = false, .optimistic = false, .automatic_memo = false, .chained = false}},
      {"native, always collecting", {.eager_tiers = true, .collect_always = true}},
      {"portable, always collecting", {.native = false, .collect_always = true}},
  });
  return kAll;
}

Harness::Harness(Settings settings) : session(console, {settings}) { session.switches.statistics = false; }

std::string Harness::run(std::string text) {
  session.run_text("test.cafe", std::move(text));
  return std::exchange(console.text, {});
}

std::vector<std::string> Harness::results(std::string text) {
  std::vector<std::string> found;
  std::istringstream output(run(std::move(text)));
  for (std::string line; std::getline(output, line);) {
    if (line.starts_with('(') || mentions(line, ": error: ")) found.push_back(line);
  }
  return found;
}

Expr Harness::parse(const Module& module, std::string text) {
  Reader reader(sources_.emplace_back(SourceFile{"term", std::move(text) + " ."}), session.library().vocabulary());
  return TermParser(module).parse(reader.until_period({}));
}

}  // namespace doppio::testing
