// The documents that the editor has open, and what is known of each.
// Invariant: all that is kept was computed from the present texts, of the document and of the files that it read.
#pragma once

#include "prove/audit/score_report.h"
#include "shell/lsp/analysis.h"
#include "shell/lsp/result.h"

namespace doppio::lsp {

// The options of `doppio check`.
struct Task {
  std::vector<std::string> with{};
  std::vector<std::string> then{};
  bool by_hand = false;
  bool strict = false;

  friend bool operator==(const Task&, const Task&) = default;
};

// What one text has given.
struct Derived {
  std::unique_ptr<Analysis> analysis{};             // Null until it is needed.
  std::map<std::string, std::size_t> files_read{};  // With a hash of each text. Those that were only looked for too.
  std::vector<Result> results{};
  std::optional<ScoreReport> report{};
  bool is_published = false;
  bool needs_run = true;
  bool needs_check = true;
};

struct Document {
  std::string path{};
  std::string uri{};
  std::string text{};
  Lines lines{""};
  Json version{};  // Null if the client gives none.
  Task task{};
  std::uint64_t revision = 0;     // Never the same for two states of any document.
  bool has_lost_results = false;  // The client has yet to be told.
  Derived derived{};
};

class Documents {
 public:
  using ReadDisk = decltype(Surroundings::read_source);
  explicit Documents(ReadDisk read_disk) : read_disk_(std::move(read_disk)) {}

  Document& open(const std::string& uri);
  void set_text(Document& document, std::string text);
  void set_task(Document& document, Task task);
  void close(const Document& document);
  // Drops what rests on a file that has changed.
  void look_at_disk();
  void invalidate(Document& document);
  void note_read(Document& document, const std::string& file);

  // The one that the parameters of a message name. Throws `Refusal`.
  Document& named(const Json& parameters);
  // Null if it is not open.
  Document* find(const std::string& file);
  Analysis& analysis_of(Document& document);
  // Null for a place in no file that the editor could open.
  Json location(Span span);

  std::map<std::string, Document> by_path;
  std::vector<std::string> library_path;
  Task usual_task;

 private:
  std::optional<std::string> read(const std::string& file);
  std::size_t fingerprint(const std::string& file);
  void follow_change(const std::string& path);

  ReadDisk read_disk_;
  std::uint64_t revisions_ = 0;
};

// The files of `with` that are read before it. What follows the document in that list rests on it.
std::vector<std::string> files_before(const Document& document);

inline Stretch stretch_of(Span span) { return {span.begin, span.end}; }

}  // namespace doppio::lsp
