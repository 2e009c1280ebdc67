// Each NAME.cafe under tests/transcripts/ must print NAME.out, on both executors; those under engine/ in every
// configuration. With DOPPIO_UPDATE set, the .out files are written instead. DOPPIO_ONLY picks files by their path.
#include <fstream>

#include "tests/support/catch.h"
#include "tests/support/harness.h"

namespace doppio::testing {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> transcripts() {
  const char* only = std::getenv("DOPPIO_ONLY");
  std::vector<fs::path> found;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(project_root() / "tests/transcripts")) {
    const fs::path& path = entry.path();
    const bool is_included_only = path.parent_path().filename() == "included";
    if (path.extension() == ".cafe" && !is_included_only && mentions(path.string(), only ? only : ""))
      found.push_back(path);
  }
  std::ranges::sort(found);
  return found;
}

std::string output_of(const fs::path& file, Settings settings) {
  const fs::path before = fs::current_path();
  fs::current_path(file.parent_path());
  Harness harness(settings);
  harness.session.load(file.filename().string());
  fs::current_path(before);
  return harness.console.text.substr(harness.console.text.find('\n') + 1);
}

// Under the sanitizers the proofs take minutes, and they hardly depend on the engine's settings.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kIsSlow = true;
#else
constexpr bool kIsSlow = false;
#endif

}  // namespace

TEST_CASE("transcripts") {
  const std::vector<fs::path> files = transcripts();
  REQUIRE_FALSE(files.empty());
  for (const fs::path& file : files) {
    const fs::path expected = fs::path(file).replace_extension(".out");
    if (std::getenv("DOPPIO_UPDATE")) std::ofstream(expected, std::ios::binary) << output_of(file, {});
    const bool is_engine = file.parent_path().filename() == "engine";
    for (const auto& [name, settings] : engine_configurations()) {
      if (!is_engine && name != "default" && (kIsSlow || (name != "native at once" && name != "all off"))) continue;

      INFO(file << ", " << name);
      CHECK(output_of(file, settings) == read_file(expected).value_or("no .out file"));
    }
  }
}

}  // namespace doppio::testing
