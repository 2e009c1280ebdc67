#include "shell/lsp/jobs.h"

#include "report/check_json.h"
#include "shell/lsp/views.h"

namespace doppio::lsp {
namespace {

constexpr auto kJobNames = std::to_array<std::string_view>({"auto", "run", "check", "prompt"});

}  // namespace

Jobs::Job Jobs::job_for(JobKind kind, const Json& request, const Document& document) {
  Job job{.kind = kind, .path = document.path, .revision = document.revision};
  job.request = request;
  job.heading = {{"uri", document.uri}, {"version", document.version}, {"kind", kJobNames[index_of(kind)]}};
  return job;
}

Document* Jobs::document_of(const Job& job) const {
  Document* document = job.kind == JobKind::Prompt ? nullptr : documents_.find(job.path);
  return document && document->revision == job.revision ? document : nullptr;
}

void Jobs::ask(JobKind kind, const Json& request, const Document& document) {
  waiting_.push_back(job_for(kind, request, document));
}

void Jobs::ask_prompt(const Json& request, std::string input, bool is_fresh) {
  waiting_.push_back({.kind = JobKind::Prompt, .input = std::move(input), .is_fresh = is_fresh});
  waiting_.back().request = request;
}

void Jobs::stop(const Json& request) {
  const auto is_meant = [&](const Job& job) { return request.is_null() || job.request == request; };
  if (running_ && is_meant(*running_)) running_->is_stopped = true;
  for (Job& job : std::exchange(waiting_, {})) {
    if (is_meant(job)) {
      end(std::move(job), "stopped");
    } else {
      waiting_.push_back(std::move(job));
    }
  }
  if (!request.is_null()) return;
  for (auto& entry : documents_.by_path) entry.second.derived.needs_run = entry.second.derived.needs_check = false;
}

void Jobs::note_change(const std::string& path) {
  if (running_) running_->changed.insert(path);
}

std::optional<Jobs::Job> Jobs::next() {
  while (!waiting_.empty()) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    if (job.kind == JobKind::Prompt || document_of(job)) return job;
    end(std::move(job), "cancelled");
  }
  const Document* latest = nullptr;
  for (const auto& [path, document] : documents_.by_path) {
    const bool is_due = settings.is_automatic && (document.derived.needs_run || document.derived.needs_check);
    if (is_due && (!latest || document.revision > latest->revision)) latest = &document;
  }
  return latest ? std::optional(job_for(JobKind::Automatic, nullptr, *latest)) : std::nullopt;
}

std::optional<std::string> Jobs::take() {
  if (running_) return std::nullopt;
  running_ = next();
  if (!running_) return std::nullopt;
  Job& job = *running_;
  const bool is_automatic = job.kind == JobKind::Automatic;
  Json texts = Json::object();
  for (const auto& [path, document] : documents_.by_path) texts[path] = document.text;
  Json order{{"job", ++count_},
             {"kind", kJobNames[index_of(job.kind)]},
             {"texts", std::move(texts)},
             {"libraryPath", documents_.library_path},
             {"writes", settings.allows_writing && !is_automatic},
             {"html", settings.streams_results || !is_automatic},
             {"seconds", is_automatic ? settings.automatic_seconds : 0},
             {"input", job.input},
             {"fresh", job.is_fresh}};
  Document* document = document_of(job);
  if (!document) return serialised(order);

  Derived& derived = document->derived;
  const bool runs = is_automatic ? derived.needs_run : job.kind == JobKind::Run;
  const bool checks = is_automatic ? derived.needs_check : job.kind == JobKind::Check;
  if (runs) {
    has_new_results |= !derived.results.empty();
    derived.results.clear();
  }
  order.update({{"path", job.path},
                {"runs", runs},
                {"checks", checks},
                {"with", files_before(*document)},
                {"then", document->task.then},
                {"byHand", document->task.by_hand},
                {"strict", document->task.strict}});
  job.heading["job"] = count_;
  job.ending = {{"runs", runs}, {"checks", checks}};
  tell(job, "start", job.ending);
  return serialised(order);
}

bool Jobs::is_wanted() const {
  if (!running_ || running_->is_stopped) return false;
  if (running_->kind == JobKind::Prompt) return true;
  if (!document_of(*running_)) return false;
  if (running_->kind != JobKind::Automatic) return true;
  // It gives way to a request, and to the document that is being typed in.
  return waiting_.empty() && std::ranges::none_of(documents_.by_path, [&](const auto& entry) {
           return entry.second.revision > running_->revision && entry.second.derived.needs_run;
         });
}

void Jobs::hear(const Json& event) {
  if (!running_ || event.at("job") != count_) return;
  const auto name = event.at("event").get<std::string>();
  if (name == "end") {
    running_->ending.update(event.at("details"));
    const auto state = event.at("state").get<std::string>();
    end(*std::exchange(running_, std::nullopt), state);
  } else if (Document* document = document_of(*running_)) {
    hear_about(*document, name, event);
  }
}

void Jobs::hear_about(Document& document, const std::string& name, const Json& event) {
  Job& job = *running_;
  if (name == "read") {
    const auto path = event.at("path").get<std::string>();
    documents_.note_read(document, path);
    if (job.changed.contains(path)) documents_.invalidate(document);
  } else if (name == "running") {
    job.command = event.at("command").get<Stretch>();
    tell(job, "running", {{"range", range_json(document.lines, *job.command)}, {"progress", event.at("progress")}});
  } else if (name == "result") {
    add_result(document, event.at("result").get<Result>());
  } else if (name == "ran") {
    job.command.reset();
    document.derived.needs_run = false;
    job.ending.update(event.at("details"));
    tell(job, "ran", event.at("details"));
  } else if (name == "checked") {
    std::optional<std::vector<ScoreReport>> reports = scores_from_json(event.at("report").get<std::string>());
    if (!reports || reports->empty()) return;
    document.derived.report = std::move(reports->front());
    document.derived.is_published = document.derived.needs_check = false;
    job.ending["check"] = report_json(document);
  }
}

void Jobs::add_result(Document& document, Result result) {
  running_->command.reset();
  tell(*running_, "result", result_json(document, result));
  has_new_results |= !result.summary.empty();
  document.derived.results.push_back(std::move(result));
}

void Jobs::lose(std::string_view reason) {
  if (!running_) return;
  const bool was_wanted = is_wanted();
  Document* document = document_of(*running_);
  if (document && running_->command && (was_wanted || running_->is_stopped)) {
    const std::string summary(was_wanted ? reason : "interrupted");
    add_result(*document, {*running_->command, summary + "\n", summary, Status::Bad});
  }
  if (was_wanted) {
    running_->ending["message"] = reason;
    outbox_.notify("window/logMessage", {{"type", 1}, {"message", reason}});
  }
  end(*std::exchange(running_, std::nullopt), was_wanted ? "lost" : "stopped");
}

void Jobs::tell(const Job& job, const char* event, Json details) {
  if (!job.heading.contains("job") || (job.kind == JobKind::Automatic && !settings.streams_results)) return;
  details.update(job.heading);
  details["event"] = event;
  outbox_.notify("doppio/results", std::move(details));
}

void Jobs::end(Job job, std::string_view state) {
  Document* document = document_of(job);
  const bool gave_way = job.kind == JobKind::Automatic && state == "stopped" && !job.is_stopped;
  if (gave_way || (!document && job.kind != JobKind::Prompt)) {
    state = "cancelled";
    job.ending = Json::object();
  } else if (document) {
    // What was stopped or has crashed is not tried again on the same text.
    if (field(job.ending, "runs") == true) document->derived.needs_run = false;
    if (field(job.ending, "checks") == true) document->derived.needs_check = false;
  }
  job.ending.erase("runs");
  job.ending.erase("checks");
  job.ending["state"] = state;
  tell(job, "end", job.ending);
  if (job.heading.is_object()) job.ending.update(job.heading);
  if (!job.request.is_null()) outbox_.answer(job.request, std::move(job.ending));
}

}  // namespace doppio::lsp
