#include "shell/check.h"

#include <fmt/format.h>
#include <getopt.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "report/check_html.h"
#include "report/check_json.h"
#include "report/check_junit.h"
#include "report/check_text.h"
#include "report/console.h"
#include "report/mark_table.h"
#include "report/output_file.h"
#include "shell/arguments.h"
#include "shell/check_pool.h"
#include "shell/command.h"
#include "support/budget.h"
#include "support/diagnostic.h"
#include "support/os.h"

namespace doppio {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCheckUsage = R"(Usage: doppio check [OPTION]... PATH...
Runs proof scores as a test suite, says what they prove, and marks their claims.
A folder stands for the .cafe and .mod files in it and below it.

  --with FILE        load FILE before each score; may be repeated
  --then FILE        load FILE after each score, for claims about what that defines
  --together         the files are one score, loaded in the order given
  --strict           fail a score that is conditional, or takes anything on trust
  --by-hand          what `verify`, `lemma` and the solver find does not count
  --jobs N           check N scores at a time (default: as cores and memory allow)
  --shard I/N        check only the I-th of N parts of the suite, from 1
  --timeout SECONDS  for each score (default: 300)
  --memory SIZE      for each score, as in 500M or 4G
  --csv FILE         write the points for each claim as a table too
  --json FILE        write the results as JSON too
  --junit FILE       write the results as JUnit XML too
  --html FILE        write the results as one web page too
  --verbose          show every note
  --help
)";

struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;
};

struct CheckRequest {
  std::vector<std::string> paths;
  std::vector<std::string> preloaded;
  std::vector<std::string> postloaded;
  std::size_t jobs = 0;
  Shard shard;
  Limits limits{.seconds = 300};
  std::string csv;
  std::string json;
  std::string junit;
  std::string html;
  bool together = false;
  bool strict = false;
  bool by_hand = false;
  bool has_timeout = false;
  bool verbose = false;
  bool help = false;
};

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  const Shard shard{read_natural(text.substr(0, slash)).value_or(0), read_natural(text.substr(slash + 1)).value_or(0)};
  if (slash == std::string_view::npos || shard.number == 0 || shard.number > shard.count)
    throw UsageError{fmt::format("--shard needs I/N with I from 1 to N, such as 2/4, not {}", quote(text))};
  return shard;
}

CheckRequest parse_request(int argc, char** argv) {
  enum Flag : int {
    kPath = 1,
    kWith = 256,
    kThen,
    kTogether,
    kStrict,
    kByHand,
    kCsv,
    kJobs,
    kShard,
    kTimeout,
    kMemory,
    kJson,
    kJunit,
    kHtml,
    kVerbose,
    kHelp
  };
  static constexpr auto kFlags = std::to_array<option>({
      {"with", required_argument, nullptr, kWith},
      {"then", required_argument, nullptr, kThen},
      {"by-hand", no_argument, nullptr, kByHand},
      {"csv", required_argument, nullptr, kCsv},
      {"together", no_argument, nullptr, kTogether},
      {"strict", no_argument, nullptr, kStrict},
      {"jobs", required_argument, nullptr, kJobs},
      {"shard", required_argument, nullptr, kShard},
      {"timeout", required_argument, nullptr, kTimeout},
      {"memory", required_argument, nullptr, kMemory},
      {"json", required_argument, nullptr, kJson},
      {"junit", required_argument, nullptr, kJunit},
      {"html", required_argument, nullptr, kHtml},
      {"verbose", no_argument, nullptr, kVerbose},
      {"help", no_argument, nullptr, kHelp},
      {},
  });
  CheckRequest request;
  for (int flag = 0; (flag = getopt_long(argc, argv, "-:j:", kFlags.data(), nullptr)) != -1;) {
    switch (flag) {
      case kPath: request.paths.emplace_back(optarg); break;
      case kWith: request.preloaded.emplace_back(optarg); break;
      case kThen: request.postloaded.emplace_back(optarg); break;
      case kByHand: request.by_hand = true; break;
      case kCsv: request.csv = optarg; break;
      case kTogether: request.together = true; break;
      case kStrict: request.strict = true; break;
      case 'j':
      case kJobs: request.jobs = parse_jobs(optarg); break;
      case kShard: request.shard = parse_shard(optarg); break;
      case kTimeout:
        request.limits.seconds = parse_seconds(optarg);
        request.has_timeout = true;
        break;
      case kMemory: request.limits.bytes = parse_size(optarg); break;
      case kJson: request.json = optarg; break;
      case kJunit: request.junit = optarg; break;
      case kHtml: request.html = optarg; break;
      case kVerbose: request.verbose = true; break;
      case kHelp: request.help = true; break;
      case ':': throw UsageError{fmt::format("{} needs a value", quote(argv[optind - 1]))};
      default: throw UsageError{fmt::format("unknown option {}", quote(argv[optind - 1]))};
    }
  }
  request.paths.insert(request.paths.end(), argv + optind, argv + argc);
  if (request.paths.empty() && !request.help) throw UsageError{"name at least one file or folder"};
  return request;
}

// Sorted by name. Hidden files and folders are left out, and links to folders are not followed.
std::vector<std::string> files_under(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0)
    throw UsageError{fmt::format("cannot read `{}`: {}", path, std::strerror(errno))};
  if (!fs::is_directory(path)) return {path};
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(path); entry != fs::recursive_directory_iterator(); ++entry) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_one_of(entry->path().extension().string(), {".cafe", ".mod"}) && !entry->is_directory(ignored)) {
      files.push_back(entry->path().string());
    }
  }
  if (files.empty()) throw UsageError{fmt::format("`{}` holds no .cafe or .mod file", path)};
  std::ranges::sort(files);
  return files;
}

std::vector<Score> list_scores(const CheckRequest& request) {
  HashSet<std::string> seen;
  const auto expand = [&](const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
      for (std::string& file : files_under(path)) {
        if (seen.insert(fs::absolute(file).lexically_normal().string()).second) files.push_back(std::move(file));
      }
    }
    return files;
  };
  const std::vector<std::string> preloaded = expand(request.preloaded);
  const std::vector<std::string> postloaded = expand(request.postloaded);
  std::vector<Score> all;
  for (const std::string& file : expand(request.paths)) {
    if (all.empty() || !request.together) {
      all.push_back({"", preloaded, preloaded.size(), preloaded.size(), !request.html.empty(), request.strict,
                     request.by_hand, request.has_timeout});
    }
    all.back().name += all.back().name.empty() ? file : " " + file;
    all.back().files.push_back(file);
    ++all.back().end_of_own;
  }
  for (Score& score : all) score.files.insert(score.files.end(), postloaded.begin(), postloaded.end());
  if (all.empty()) throw UsageError{"every file is named by --with or --then, so there is nothing to check"};
  std::vector<Score> mine;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % request.shard.count == request.shard.number - 1) mine.push_back(std::move(all[i]));
  }
  return mine;
}

// Asked before the work starts. It also keeps `--json *.cafe` from overwriting a score.
void require_writable(const std::string& path) {
  if (path.empty()) return;
  if (is_one_of(fs::path(path).extension().string(), {".cafe", ".mod"}))
    throw UsageError{fmt::format("a report is not written over `{}`, which is named like a CafeOBJ file", path)};
  const std::string tested = fs::exists(path) ? path : fs::absolute(path).parent_path().string();
  if (access(tested.c_str(), W_OK) != 0)
    throw UsageError{fmt::format("cannot write `{}`: {}", path, std::strerror(errno))};
}

// By the cores and not by the jobs, so that a result does not depend on `--jobs`.
std::size_t memory_share() {
  constexpr std::size_t kLeast = std::size_t{1} << 30;
  const std::size_t whole = budget::default_memory_limit();
  return std::max(whole / os::processors_available(), std::min(whole, kLeast));
}

// As many as there are processors, and as fit into memory side by side.
std::size_t default_jobs() {
  return std::clamp<std::size_t>(os::memory_available() / budget::limits().bytes, 1, os::processors_available());
}

ExitStatus run(const CheckRequest& request, Console& console) {
  const std::vector<Score> scores = list_scores(request);
  require_writable(request.csv);
  require_writable(request.json);
  require_writable(request.junit);
  require_writable(request.html);
  // The scores are side by side already.
  budget::set_limits({request.limits.seconds, request.limits.bytes > 0 ? request.limits.bytes : memory_share(), 1});
  std::vector<ScoreReport> reports;
  check_scores(scores, request.jobs > 0 ? request.jobs : default_jobs(), [&](ScoreReport report) {
    console.write(describe_score(report, request.verbose));
    console.flush();
    reports.push_back(std::move(report));
  });
  if (reports.size() > 1) console.write(marks_as_text(reports));
  console.write(summarise_scores(reports));
  console.flush();
  if (!request.html.empty()) replace_file(request.html, scores_as_html(reports));
  for (ScoreReport& report : reports) report.outcomes_html.clear();
  if (!request.csv.empty()) replace_file(request.csv, marks_as_csv(reports));
  if (!request.json.empty()) replace_file(request.json, scores_as_json(reports));
  if (!request.junit.empty()) replace_file(request.junit, scores_as_junit(reports));
  return std::ranges::count(reports, ScoreStatus::Failed, &ScoreReport::status) > 0 ? ExitStatus::Failure
                                                                                    : ExitStatus::Success;
}

}  // namespace

ExitStatus run_check(int argc, char** argv) {
  StandardConsole console;
  try {
    const CheckRequest request = parse_request(argc, argv);
    if (!request.help) return run(request, console);
    console.write(kCheckUsage);
    console.flush();
    return ExitStatus::Success;
  } catch (const UsageError& error) {
    fmt::print(stderr, "doppio check: {}\nTry `doppio check --help`.\n", error.message);
    return ExitStatus::Usage;
  } catch (const std::system_error& error) {
    fmt::print(stderr, "doppio check: {}\n", error.what());
    return ExitStatus::Failure;
  }
}

}  // namespace doppio
