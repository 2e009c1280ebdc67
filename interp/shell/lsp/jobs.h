// Decides what is run next, and takes in what the runner says of it. One job runs at a time: first those that the
// client has asked for, and then the automatic ones. An event about a text that has changed since is dropped.
#pragma once

#include <deque>

#include "shell/lsp/documents.h"

namespace doppio::lsp {

enum class JobKind { Automatic, Run, Check, Prompt };

struct JobSettings {
  bool is_automatic = true;
  bool streams_results = false;  // Of automatic jobs too.
  bool allows_writing = false;
  double automatic_seconds = 20;
};

class Jobs {
 public:
  Jobs(Documents& documents, Outbox& outbox) : documents_(documents), outbox_(outbox) {}

  // The request is answered when its job ends.
  void ask(JobKind kind, const Json& request, const Document& document);
  void ask_prompt(const Json& request, std::string input, bool is_fresh);
  // Stops the job of that request, or all of them if it is null.
  void stop(const Json& request);
  // A document has been opened, changed or closed.
  void note_change(const std::string& path);

  std::optional<std::string> take();
  [[nodiscard]] bool is_wanted() const;
  // Throws `Json::exception` if it is no event.
  void hear(const Json& event);
  void lose(std::string_view reason);

  JobSettings settings;
  bool has_new_results = false;

 private:
  struct Job {
    JobKind kind = JobKind::Automatic;
    Json request{};
    std::string path{};
    std::uint64_t revision = 0;
    Json heading{};  // Of its notifications.
    std::string input{};
    bool is_fresh = false;
    bool is_stopped = false;
    std::optional<Stretch> command{};  // The one that is running.
    HashSet<std::string> changed{};    // The documents that are no longer as the job has them.
    Json ending = Json::object();
  };

  static Job job_for(JobKind kind, const Json& request, const Document& document);
  // Null if it has changed or is closed.
  [[nodiscard]] Document* document_of(const Job& job) const;
  std::optional<Job> next();
  void hear_about(Document& document, const std::string& name, const Json& event);
  void add_result(Document& document, Result result);
  void tell(const Job& job, const char* event, Json details);
  void end(Job job, std::string_view state);

  Documents& documents_;
  Outbox& outbox_;
  std::deque<Job> waiting_;
  std::optional<Job> running_;
  std::uint64_t count_ = 0;  // The number of the last job that was taken.
};

}  // namespace doppio::lsp
