#include "shell/lsp/runner.h"

#include <chrono>
#include <filesystem>

#include "report/check_json.h"
#include "shell/check_score.h"
#include "shell/lsp/recorder.h"

namespace doppio::lsp {
namespace {

constexpr double kSecondsForCheck = 300;
constexpr std::size_t kAutomaticBytes = std::size_t{2} << 30;
constexpr double kCommandsOfAutomaticRun = 3;  // So many may each take their whole time.

}  // namespace

class Runner::State {
 public:
  using Send = FunctionRef<void(std::string_view)>;

  explicit State(decltype(SessionOptions::read_source) read_disk) : read_disk_(std::move(read_disk)) {}

  void carry_out(std::string_view text, Send send) {
    const ScopedValue job(job_, Json::parse(text));
    const ScopedValue<const Send*> sending(send_, &send);
    const Limits outer = budget::limits();
    files_told_.clear();
    Json details = Json::object();
    const char* state = "done";
    try {
      if (job_.at("kind") == "prompt") {
        details = prompt(outer);
        if (kept_->recorder.was_interrupted()) state = "stopped";
      }
      if (field(job_, "runs") == true) run(outer);
      if (field(job_, "checks") == true) check(outer);
    } catch (const std::exception& failure) {
      const auto* stopped = dynamic_cast<const Stopped*>(&failure);
      const bool is_interrupt = stopped && stopped->reason() == StopReason::Interrupt;
      state = is_interrupt ? "stopped" : "lost";
      if (!is_interrupt) details["message"] = failure.what();
    }
    budget::on_tick({});
    budget::set_limits(outer);
    emit("end", {{"state", state}, {"details", std::move(details)}});
  }

 private:
  struct Sitting {
    explicit Sitting(SessionOptions options) : session(recorder, std::move(options)) {}
    ~Sitting() { recorder = {}; }  // It may hold modules of the session.
    Sitting(const Sitting&) = delete;
    Sitting& operator=(const Sitting&) = delete;

    Recorder recorder;
    Session session;
    std::filesystem::path folder;  // Where `cd` has left it.
  };

  // The working directory belongs to the process, and `cd` in one job must not move the next.
  class Visit {
   public:
    explicit Visit(std::filesystem::path& folder) : folder_(folder), home_(std::filesystem::current_path(ignored_)) {
      if (!folder.empty()) std::filesystem::current_path(folder, ignored_);
    }
    ~Visit() {
      folder_ = std::filesystem::current_path(ignored_);
      std::filesystem::current_path(home_, ignored_);
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

   private:
    std::error_code ignored_;
    std::filesystem::path& folder_;
    std::filesystem::path home_;
  };

  void emit(const char* name, Json event) {
    event["job"] = job_.at("job");
    event["event"] = name;
    (*send_)(serialised(event));
  }

  [[nodiscard]] bool is_automatic() const { return job_.at("kind") == "auto"; }

  // Null if the editor does not have it open.
  [[nodiscard]] const Json& open_text(const std::string& file) const {
    const Json& text = field(job_.at("texts"), file.c_str());
    return text.is_null() ? field(job_.at("texts"), normal_path(file).c_str()) : text;
  }

  SessionOptions options() {
    SessionOptions options;
    options.looks_beside_first = true;
    options.library_path = strings_in(job_, "libraryPath");
    options.allow_writing = job_.at("writes");
    options.read_source = [this](const std::string& file) {
      const Json& text = open_text(file);
      return text.is_null() ? read_disk_(file) : text.get<std::string>();
    };
    options.holds_source = [this](const std::string& file) {
      if (const std::string path = normal_path(file); files_told_.insert(path).second) emit("read", {{"path", path}});
      return !open_text(file).is_null();
    };
    return options;
  }

  [[nodiscard]] Limits limits_within(Limits outer) const {
    if (!is_automatic()) return {0, outer.bytes, outer.jobs};
    return {job_.at("seconds").get<double>(), std::min(outer.bytes, kAutomaticBytes), 1};
  }

  void run(Limits outer) {
    std::unique_ptr<Sitting> passing;
    std::unique_ptr<Sitting>& sitting = is_automatic() ? passing : kept_;
    sitting.reset();
    sitting = std::make_unique<Sitting>(options());
    Session& session = sitting->session;
    const Visit visit(sitting->folder);
    const Limits limits = limits_within(outer);
    budget::set_limits(limits);
    const auto start = std::chrono::steady_clock::now();
    bool is_complete = true;
    const auto on_running = [&](Stretch command, std::string_view progress) {
      const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
      is_complete = !is_automatic() || !progress.empty() || spent.count() < kCommandsOfAutomaticRun * limits.seconds;
      if (!is_complete) throw Quit();
      emit("running", {{"command", command}, {"progress", progress}});
    };
    const auto on_result = [&](const Result& result) { emit("result", {{"result", result}}); };
    const auto tell_end = [&] {
      emit("ran", {{"details",
                    {{"failed", session.has_failed()},
                     {"complete", is_complete},
                     {"omitted", sitting->recorder.omitted()},
                     {"prompt", session.workspace().title()}}}});
    };
    try {
      for (const std::string& file : strings_in(job_, "with")) session.load(file);
      sitting->recorder.record(session, job_.at("path"), job_.at("html"), {on_running, on_result});
    } catch (const Quit&) {
      return tell_end();
    }
    tell_end();
  }

  void check(Limits outer) {
    Score score{job_.at("path"), strings_in(job_, "with")};
    score.first_own = score.files.size();
    score.files.push_back(score.name);
    score.end_of_own = score.files.size();
    std::ranges::copy(strings_in(job_, "then"), std::back_inserter(score.files));
    score.wants_page = !is_automatic();
    score.is_strict = job_.at("strict");
    score.is_by_hand = job_.at("byHand");
    score.options = options();
    const Limits limits = limits_within(outer);
    budget::set_limits({is_automatic() ? limits.seconds : kSecondsForCheck, limits.bytes, 1});
    std::filesystem::path folder;
    const Visit visit(folder);
    const ScoreReport report = check_score(score);
    emit("checked", {{"report", scores_as_json({&report, 1})}});
  }

  Json prompt(Limits outer) {
    if (job_.at("fresh") == true) kept_.reset();
    if (!kept_) kept_ = std::make_unique<Sitting>(options());
    budget::set_limits(limits_within(outer));
    kept_->session.show_progress();
    Result result;
    try {
      const Visit visit(kept_->folder);
      result = kept_->recorder.converse(kept_->session, job_.at("input").get<std::string>());
    } catch (const Quit&) {
      kept_ = std::make_unique<Sitting>(options());
    }
    return {{"output", result.output},
            {"status", result.status},
            {"html", result.html},
            {"prompt", kept_->session.workspace().title()}};
  }

  decltype(SessionOptions::read_source) read_disk_;
  Json job_;
  const Send* send_ = nullptr;
  HashSet<std::string> files_told_;
  std::unique_ptr<Sitting> kept_;
};

Runner::Runner(std::function<std::optional<std::string>(const std::string&)> read_disk)
    : state_(std::make_unique<State>(std::move(read_disk))) {}

Runner::~Runner() = default;

void Runner::run(std::string_view job, FunctionRef<void(std::string_view)> send) { state_->carry_out(job, send); }

}  // namespace doppio::lsp
