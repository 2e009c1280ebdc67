#include "shell/lsp/server.h"

#include <nlohmann/json.hpp>
#include <set>

#include "shell/lsp/addresses.h"
#include "shell/lsp/framing.h"
#include "shell/lsp/meaning.h"

namespace doppio::lsp {
namespace {

using Json = nlohmann::json;

enum class Code {
  NotJson = -32700,
  InvalidRequest = -32600,
  NoSuchMethod = -32601,
  InvalidParameters = -32602,
  NotInitialised = -32002,
  Failed = -32803
};

struct Refusal {
  Code code;
  std::string message;
};

struct Document {
  std::string uri;
  std::string text;
  std::optional<std::int64_t> version{};
  std::unique_ptr<Analysis> analysis{};  // Null until it is needed.
  std::set<std::string> files_read{};
  bool is_published = false;

  void invalidate() {
    analysis.reset();
    is_published = false;
  }
};

Json range_of(const Lines& lines, Span span) {
  const auto point = [&](std::size_t offset) {
    const Point at = lines.point_at(offset);
    return Json{{"line", at.line}, {"character", at.character}};
  };
  return {{"start", point(span.begin)}, {"end", point(span.end)}};
}

Json symbols_of(const Lines& lines, const std::vector<OutlineEntry>& entries) {
  Json symbols = Json::array();
  for (const OutlineEntry& entry : entries) {
    symbols.push_back({{"name", entry.name},
                       {"detail", entry.detail},
                       {"kind", entry.kind},
                       {"range", range_of(lines, entry.whole)},
                       {"selectionRange", range_of(lines, entry.selection)},
                       {"children", symbols_of(lines, entry.parts)}});
  }
  return symbols;
}

// For a client that knows no hierarchy.
void list_symbols(const Lines& lines, const std::string& uri, const std::vector<OutlineEntry>& entries,
                  const OutlineEntry* container, Json& symbols) {
  for (const OutlineEntry& entry : entries) {
    symbols.push_back({{"name", entry.name},
                       {"kind", entry.kind},
                       {"location", {{"uri", uri}, {"range", range_of(lines, entry.whole)}}}});
    if (container) symbols.back()["containerName"] = container->name;
    list_symbols(lines, uri, entry.parts, &entry, symbols);
  }
}

// Not a copy, since copying recurses as deep as the client has nested.
const Json& field(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

}  // namespace

class Server::State {
 public:
  explicit State(decltype(Surroundings::read_source) read_disk) : read_disk_(std::move(read_disk)) {}

  void handle(const std::string& body) {
    const Json message = Json::parse(body, nullptr, false);
    const Json& id = field(message, "id");
    const Json& method = field(message, "method");
    if (message.is_discarded()) return refuse(nullptr, {Code::NotJson, "this is not JSON"});
    if (id.is_structured()) return refuse(nullptr, {Code::InvalidRequest, "an id is a number or a string"});
    if (!method.is_string()) return refuse(id, {Code::InvalidRequest, "a message needs a method"});
    std::optional<Refusal> refusal;
    try {
      budget::begin_command();
      if (id.is_null()) return notice(method.get<std::string>(), field(message, "params"));
      return send({{"id", id}, {"result", answer(method.get<std::string>(), field(message, "params"))}});
    } catch (const Refusal& refused) {
      refusal = refused;
    } catch (const Json::exception& malformed) {
      refusal = {Code::InvalidParameters, malformed.what()};
    } catch (const Stopped& stopped) {
      if (stopped.reason() == StopReason::Interrupt) throw;
      refusal = {Code::Failed, stopped.what()};
    }
    if (!id.is_null()) return refuse(id, *refusal);
    notify("window/logMessage", {{"type", 1}, {"message", refusal->message}});
  }

  void publish() {
    for (auto& [path, document] : documents_) {
      if (std::exchange(document.is_published, true)) continue;
      const Lines lines(document.text);
      Json diagnostics = Json::array();
      for (const Problem& problem : analysis_of(path).problems()) diagnostics.push_back(describe(lines, problem));
      Json parameters{{"uri", document.uri}, {"diagnostics", std::move(diagnostics)}};
      if (document.version) parameters["version"] = *document.version;
      notify("textDocument/publishDiagnostics", std::move(parameters));
    }
  }

  FrameReader input;
  std::string output;
  bool is_shut_down = false;
  bool has_exited = false;

 private:
  void send(Json message) {
    message["jsonrpc"] = "2.0";
    output += frame(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  void notify(const char* method, Json parameters) { send({{"method", method}, {"params", std::move(parameters)}}); }
  void refuse(const Json& id, const Refusal& refusal) {
    send({{"id", id}, {"error", {{"code", refusal.code}, {"message", refusal.message}}}});
  }

  Json answer(const std::string& method, const Json& parameters) {
    if (is_shut_down) throw Refusal{Code::InvalidRequest, "the server has been shut down"};
    if (method == "initialize") return initialise(parameters);
    if (!is_initialised_) throw Refusal{Code::NotInitialised, "`initialize` comes first"};
    if (method == "textDocument/hover") return hover(parameters);
    if (method == "textDocument/definition") return definition(parameters);
    if (method == "textDocument/documentSymbol") return outline(open_path(parameters));
    if (method != "shutdown") throw Refusal{Code::NoSuchMethod, "there is no method " + quote(method)};
    is_shut_down = true;
    return nullptr;
  }

  void notice(const std::string& method, const Json& parameters) {
    has_exited = method == "exit";
    if (!is_initialised_) return;
    if (method == "textDocument/didOpen") {
      const Json& item = parameters.at("textDocument");
      const auto uri = item.at("uri").get<std::string>();
      documents_.insert_or_assign(path_of_uri(uri), Document{uri, item.at("text").get<std::string>()});
      note_change(parameters);
    } else if (method == "textDocument/didChange") {
      Document& document = documents_.at(open_path(parameters));
      for (const Json& change : parameters.at("contentChanges")) {
        if (change.contains("range")) throw Refusal{Code::InvalidParameters, "a change has to give the whole text"};
        document.text = change.at("text").get<std::string>();
        note_change(parameters);
      }
    } else if (method == "textDocument/didClose") {
      note_change(parameters);
      const auto closed = documents_.extract(open_path(parameters));
      notify("textDocument/publishDiagnostics", {{"uri", closed.mapped().uri}, {"diagnostics", Json::array()}});
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      for (auto& entry : documents_) entry.second.invalidate();  // A file that was missing may be there now.
    }
  }

  Json initialise(const Json& parameters) {
    const auto strings = [&](const char* key) {
      const Json& list = field(field(parameters, "initializationOptions"), key);
      return list.is_null() ? std::vector<std::string>() : list.get<std::vector<std::string>>();
    };
    const Json& symbols = field(field(field(parameters, "capabilities"), "textDocument"), "documentSymbol");
    nests_symbols_ = field(symbols, "hierarchicalDocumentSymbolSupport") == true;
    surroundings_ = {strings("with"), strings("libraryPath")};
    is_initialised_ = true;
    constexpr int kWholeText = 1;
    return {{"serverInfo", {{"name", "doppio"}}},
            {"capabilities",
             {{"textDocumentSync", {{"openClose", true}, {"change", kWholeText}, {"save", true}}},
              {"hoverProvider", true},
              {"definitionProvider", true},
              {"documentSymbolProvider", true}}}};
  }

  [[nodiscard]] std::string open_path(const Json& parameters) const {
    std::string path = path_of_uri(parameters.at("textDocument").at("uri").get<std::string>());
    if (!documents_.contains(path)) throw Refusal{Code::InvalidParameters, quote(path) + " is not open"};
    return path;
  }

  void note_change(const Json& parameters) {
    const std::string changed = open_path(parameters);
    for (auto& [path, document] : documents_) {
      if (path == changed || document.files_read.contains(changed)) document.invalidate();
    }
    const Json& version = field(parameters.at("textDocument"), "version");
    if (version.is_number_integer()) documents_.at(changed).version = version.get<std::int64_t>();
  }

  Analysis& analysis_of(const std::string& path) {
    Document& document = documents_.at(path);
    if (document.analysis) return *document.analysis;
    document.files_read.clear();
    Surroundings surroundings = surroundings_;
    surroundings.read_source = [this, &document](const std::string& file) {
      const auto open = documents_.find(*document.files_read.insert(normal_path(file)).first);
      return open == documents_.end() ? read_disk_(file) : open->second.text;
    };
    document.analysis = std::make_unique<Analysis>(path, document.text, surroundings);
    return *document.analysis;
  }

  // Null for a place in no file that the editor could open.
  [[nodiscard]] Json location(Span span) const {
    if (!span.file) return nullptr;
    const std::string& name = span.file->name;
    const std::optional<std::string> path = documents_.contains(name) ? name : path_of_source(name);
    if (!path) return nullptr;
    const auto open = documents_.find(*path);
    return {{"uri", open == documents_.end() ? uri_of_path(*path) : open->second.uri},
            {"range", range_of(Lines(span.file->text), span)}};
  }

  [[nodiscard]] Json describe(const Lines& lines, const Problem& problem) const {
    const Diagnostic& diagnostic = problem.diagnostic;
    const bool is_elsewhere = diagnostic.span.file && diagnostic.span.file != problem.shown.file;
    const std::string message = (is_elsewhere ? location_of(diagnostic.span) + ": " : "") + diagnostic.message +
                                (diagnostic.hint.empty() ? "" : "\n" + diagnostic.hint);
    Json described{{"range", range_of(lines, problem.shown)},
                   {"severity", index_of(diagnostic.severity) + 1},
                   {"source", "doppio"},
                   {"message", message}};
    if (const Json place = is_elsewhere ? location(diagnostic.span) : Json(); !place.is_null())
      described["relatedInformation"].push_back({{"location", place}, {"message", diagnostic.message}});
    return described;
  }

  std::optional<Meaning> meaning(const Json& parameters) {
    const std::string path = open_path(parameters);
    const auto coordinate = [&](const char* key) {
      const Json& value = parameters.at("position").at(key);
      if (!value.is_number_unsigned()) throw Refusal{Code::InvalidParameters, "a position is two natural numbers"};
      return value.get<std::size_t>();
    };
    return meaning_at(analysis_of(path),
                      Lines(documents_.at(path).text).offset_of({coordinate("line"), coordinate("character")}));
  }

  Json outline(const std::string& path) {
    const Document& document = documents_.at(path);
    const Lines lines(document.text);
    if (nests_symbols_) return symbols_of(lines, analysis_of(path).index().outline);
    Json symbols = Json::array();
    list_symbols(lines, document.uri, analysis_of(path).index().outline, nullptr, symbols);
    return symbols;
  }

  Json hover(const Json& parameters) {
    const std::optional<Meaning> found = meaning(parameters);
    if (!found) return nullptr;
    return {{"contents", {{"kind", "plaintext"}, {"value", found->description}}},
            {"range", range_of(Lines(found->word.file->text), found->word)}};
  }

  Json definition(const Json& parameters) {
    Json places = Json::array();
    for (const Span span : meaning(parameters).value_or(Meaning()).declarations) {
      if (const Json place = location(span); !place.is_null()) add_unique(places, place);
    }
    return places;
  }

  decltype(Surroundings::read_source) read_disk_;
  Surroundings surroundings_;
  std::map<std::string, Document> documents_;  // By path.
  bool is_initialised_ = false;
  bool nests_symbols_ = false;
};

Server::Server(std::function<std::optional<std::string>(const std::string&)> read_disk)
    : state_(std::make_unique<State>(std::move(read_disk))) {}

Server::~Server() = default;

std::string Server::receive(std::string_view bytes) {
  state_->input.append(bytes);
  while (!state_->has_exited) {
    const std::optional<std::string> body = state_->input.next();
    if (!body) break;
    state_->handle(*body);
  }
  return std::exchange(state_->output, {});
}

std::string Server::publish() {
  if (!state_->is_shut_down) state_->publish();
  return std::exchange(state_->output, {});
}

bool Server::has_exited() const { return state_->has_exited; }

bool Server::was_shut_down() const { return state_->is_shut_down; }

}  // namespace doppio::lsp
