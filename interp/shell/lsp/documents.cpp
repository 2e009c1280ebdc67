#include "shell/lsp/documents.h"

#include <filesystem>

namespace doppio::lsp {

Document& Documents::open(const std::string& uri) {
  const std::string path = path_of_uri(uri);
  return by_path[path] = {.path = path, .uri = uri, .task = usual_task};
}

void Documents::set_text(Document& document, std::string text) {
  document.text = std::move(text);
  document.lines = Lines(document.text);
  invalidate(document);
  follow_change(document.path);
}

void Documents::set_task(Document& document, Task task) {
  if (task == document.task) return;
  document.task = std::move(task);
  invalidate(document);
}

void Documents::close(const Document& document) { follow_change(by_path.extract(document.path).key()); }

void Documents::invalidate(Document& document) {
  document.has_lost_results |= !document.derived.results.empty() || document.derived.report;
  document.derived = {};
  document.revision = ++revisions_;
}

void Documents::follow_change(const std::string& path) {
  for (auto& entry : by_path) {
    const std::map<std::string, std::size_t>& files = entry.second.derived.files_read;
    if (files.contains(path) && files.at(path) != fingerprint(path)) invalidate(entry.second);
  }
}

void Documents::look_at_disk() {
  const auto has_changed = [&](const auto& file) { return fingerprint(file.first) != file.second; };
  for (auto& entry : by_path) {
    if (std::ranges::any_of(entry.second.derived.files_read, has_changed)) invalidate(entry.second);
  }
}

void Documents::note_read(Document& document, const std::string& file) {
  const auto [entry, is_new] = document.derived.files_read.try_emplace(normal_path(file));
  if (is_new) entry->second = fingerprint(entry->first);
}

Document& Documents::named(const Json& parameters) {
  const std::string path = path_of_uri(parameters.at("textDocument").at("uri").get<std::string>());
  if (!by_path.contains(path)) throw Refusal{Code::InvalidParameters, quote(path) + " is not open"};
  return by_path.at(path);
}

Document* Documents::find(const std::string& file) {
  const auto found = by_path.find(by_path.contains(file) ? file : normal_path(file));
  return found == by_path.end() ? nullptr : &found->second;
}

std::optional<std::string> Documents::read(const std::string& file) {
  const Document* document = find(file);
  return document ? document->text : read_disk_(file);
}

std::size_t Documents::fingerprint(const std::string& file) {
  return std::hash<std::optional<std::string>>()(read(file));
}

Analysis& Documents::analysis_of(Document& document) {
  std::unique_ptr<Analysis>& analysis = document.derived.analysis;
  if (analysis) return *analysis;
  const auto read_source = [this](const std::string& file) { return read(file); };
  const auto holds_source = [this, &document](const std::string& file) {
    note_read(document, file);
    return find(file) != nullptr;
  };
  analysis = std::make_unique<Analysis>(document.path, document.text,
                                        Surroundings{files_before(document), library_path, read_source, holds_source});
  return *analysis;
}

Json Documents::location(Span span) {
  if (!span.file) return nullptr;
  const std::string& name = span.file->name;
  const std::optional<std::string> path = by_path.contains(name) ? name : path_of_source(name);
  if (!path) return nullptr;
  const Document* document = find(*path);
  return {{"uri", document ? document->uri : uri_of_path(*path)},
          {"range", range_json(Lines(span.file->text), stretch_of(span))}};
}

std::vector<std::string> files_before(const Document& document) {
  const std::vector<std::string>& files = document.task.with;
  return {files.begin(), std::ranges::find_if(files, [&](const std::string& file) {
            std::error_code ignored;
            return normal_path(file) == document.path || std::filesystem::equivalent(file, document.path, ignored);
          })};
}

}  // namespace doppio::lsp
