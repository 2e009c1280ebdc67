#include "shell/lsp/server.h"

#include "report/html.h"
#include "shell/lsp/actions.h"
#include "shell/lsp/colouring.h"
#include "shell/lsp/framing.h"
#include "shell/lsp/jobs.h"
#include "shell/lsp/queries.h"
#include "shell/lsp/views.h"

namespace doppio::lsp {
namespace {

constexpr const char* kRefreshId = "doppio/refresh";

Json capabilities() {
  constexpr int kWholeText = 1;
  return {{"textDocumentSync", {{"openClose", true}, {"change", kWholeText}, {"save", true}}},
          {"hoverProvider", true},
          {"definitionProvider", true},
          {"documentSymbolProvider", true},
          {"inlayHintProvider", true},
          {"codeActionProvider", true},
          {"completionProvider", Json::object()},
          {"semanticTokensProvider",
           {{"legend", {{"tokenTypes", kTokenTypes}, {"tokenModifiers", Json::array()}}}, {"full", true}}}};
}

Task task_in(const Json& options) {
  return {strings_in(options, "with"), strings_in(options, "then"), field(options, "byHand") == true,
          field(options, "strict") == true};
}

}  // namespace

class Server::State {
 public:
  State(Documents::ReadDisk read_disk, Runners runners) : documents_(std::move(read_disk)), runners_(runners) {}

  void handle(const std::string& body) {
    const Json message = Json::parse(body, nullptr, false);
    const Json& id = field(message, "id");
    const Json& method = field(message, "method");
    if (message.is_discarded()) return outbox.refuse(nullptr, {Code::NotJson, "this is not JSON"});
    if (id.is_structured()) return outbox.refuse(nullptr, {Code::InvalidRequest, "an id is a number or a string"});
    if (method.is_null() && id == kRefreshId) {
      awaits_refresh_ = false;
      return;
    }
    if (!method.is_string()) return outbox.refuse(id, {Code::InvalidRequest, "a message needs a method"});
    guard(id, [&] {
      if (id.is_null()) return notice(method.get<std::string>(), field(message, "params"));
      request(id, method.get<std::string>(), field(message, "params"));
    });
  }

  // What `work` throws is the answer to the request, or a line of the client's log if `id` is null.
  void guard(const Json& id, FunctionRef<void()> work) {
    std::optional<Refusal> refusal;
    try {
      budget::begin_command();
      return work();
    } catch (const Refusal& refused) {
      refusal = refused;
    } catch (const Json::exception& malformed) {
      refusal = {Code::InvalidParameters, malformed.what()};
    } catch (const Error& error) {
      refusal = {Code::Failed, error.what()};
    } catch (const Stopped& stopped) {
      if (stopped.reason() == StopReason::Interrupt) throw;
      refusal = {Code::Failed, stopped.what()};
    }
    if (!id.is_null()) return outbox.refuse(id, *refusal);
    outbox.notify("window/logMessage", {{"type", 1}, {"message", refusal->message}});
  }

  void tell_lost_results() {
    for (auto& [path, document] : documents_.by_path) {
      if (!std::exchange(document.has_lost_results, false)) continue;
      jobs.has_new_results = true;
      if (jobs.settings.streams_results)
        outbox.notify("doppio/results", {{"uri", document.uri}, {"version", document.version}, {"event", "cleared"}});
    }
  }

  void publish() {
    for (auto& [path, document] : documents_.by_path) {
      if (std::exchange(document.derived.is_published, true)) continue;
      Json parameters{{"uri", document.uri}, {"diagnostics", diagnostics_of(documents_, document)}};
      if (!document.version.is_null()) parameters["version"] = document.version;
      outbox.notify("textDocument/publishDiagnostics", std::move(parameters));
    }
    // One request at a time, so that a slow client gets fewer.
    if (refreshes_hints_ && !awaits_refresh_ && std::exchange(jobs.has_new_results, false)) {
      awaits_refresh_ = true;
      outbox.ask(kRefreshId, "workspace/inlayHint/refresh");
    }
  }

 private:
  Documents documents_;

 public:
  FrameReader input;
  Outbox outbox;
  Jobs jobs{documents_, outbox};
  bool is_shut_down = false;
  bool has_exited = false;

 private:
  void request(const Json& id, const std::string& method, const Json& parameters) {
    if (is_shut_down) throw Refusal{Code::InvalidRequest, "the server has been shut down"};
    if (method == "initialize") return outbox.answer(id, initialise(parameters));
    if (!is_initialised_) throw Refusal{Code::NotInitialised, "`initialize` comes first"};
    if (method == "doppio/run" || method == "doppio/check") {
      documents_.look_at_disk();
      Document& document = documents_.named(parameters);
      if (parameters.contains("task")) documents_.set_task(document, task_in(parameters.at("task")));
      jobs.ask(method == "doppio/run" ? JobKind::Run : JobKind::Check, id, document);
    } else if (method == "doppio/prompt") {
      if (runners_ == Runners::OneForEachJob)
        throw Refusal{Code::Failed, "there is no prompt here; start `doppio` in a terminal"};
      jobs.ask_prompt(id, parameters.at("input").get<std::string>(), field(parameters, "fresh") == true);
    } else {
      outbox.answer(id, answer(method, parameters));
    }
  }

  Json answer(const std::string& method, const Json& parameters) {
    const auto document = [&]() -> Document& { return documents_.named(parameters); };
    const auto offset = [&] { return offset_in(document().lines, parameters.at("position")); };
    const auto range = [&] { return stretch_in(document().lines, parameters.at("range")); };
    if (method == "textDocument/hover") return hover_at(documents_, document(), offset());
    if (method == "textDocument/definition") return definitions_at(documents_, document(), offset());
    if (method == "textDocument/completion") return completions_at(documents_, document(), offset());
    if (method == "textDocument/documentSymbol") return symbols_in(documents_, document(), nests_symbols_);
    if (method == "textDocument/inlayHint") return inlay_hints(document(), range());
    if (method == "textDocument/codeAction") return code_actions(documents_, document(), range());
    if (method == "textDocument/semanticTokens/full")
      return {{"data", semantic_tokens(documents_.analysis_of(document()), document().text)}};
    if (method == "doppio/report") return {{"version", document().version}, {"html", report_page(document())}};
    if (method == "doppio/styleSheet") return {{"css", style_sheet()}};
    if (method != "doppio/stop" && method != "shutdown")
      throw Refusal{Code::NoSuchMethod, "there is no method " + quote(method)};
    jobs.stop(nullptr);
    is_shut_down = method == "shutdown";
    return nullptr;
  }

  void notice(const std::string& method, const Json& parameters) {
    has_exited = method == "exit";
    if (!is_initialised_) return;
    if (method == "textDocument/didOpen") {
      const Json& item = parameters.at("textDocument");
      auto text = item.at("text").get<std::string>();
      change(documents_.open(item.at("uri").get<std::string>()), std::move(text), parameters);
    } else if (method == "textDocument/didChange") {
      for (const Json& one : parameters.at("contentChanges")) {
        if (one.contains("range")) throw Refusal{Code::InvalidParameters, "a change has to give the whole text"};
        change(documents_.named(parameters), one.at("text").get<std::string>(), parameters);
      }
    } else if (method == "textDocument/didClose") {
      const Document& document = documents_.named(parameters);
      outbox.notify("textDocument/publishDiagnostics", {{"uri", document.uri}, {"diagnostics", Json::array()}});
      jobs.note_change(document.path);
      documents_.close(document);
    } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
      documents_.look_at_disk();
    } else if (method == "doppio/setTask") {
      documents_.set_task(documents_.named(parameters), task_in(parameters.at("task")));
    } else if (method == "$/cancelRequest" && !parameters.at("id").is_null() && parameters.at("id").is_primitive()) {
      jobs.stop(parameters.at("id"));
    }
  }

  void change(Document& document, std::string text, const Json& parameters) {
    const Json& version = field(parameters.at("textDocument"), "version");
    if (version.is_number_integer()) document.version = version;
    jobs.note_change(document.path);
    documents_.set_text(document, std::move(text));
  }

  Json initialise(const Json& parameters) {
    const Json& options = field(parameters, "initializationOptions");
    const Json& client = field(parameters, "capabilities");
    nests_symbols_ =
        field(field(field(client, "textDocument"), "documentSymbol"), "hierarchicalDocumentSymbolSupport") == true;
    refreshes_hints_ = field(field(field(client, "workspace"), "inlayHint"), "refreshSupport") == true;
    documents_.usual_task = task_in(options);
    documents_.library_path = strings_in(options, "libraryPath");
    jobs.settings = {field(options, "autoRun") != false, field(options, "results") == true,
                     field(options, "allowWriting") == true};
    if (const Json& seconds = field(options, "autoSeconds"); seconds.is_number() && seconds.get<double>() > 0)
      jobs.settings.automatic_seconds = seconds.get<double>();
    is_initialised_ = true;
    return {{"serverInfo", {{"name", "doppio"}}}, {"capabilities", capabilities()}};
  }

  Runners runners_;
  bool is_initialised_ = false;
  bool nests_symbols_ = false;
  bool refreshes_hints_ = false;
  bool awaits_refresh_ = false;
};

Server::Server(std::function<std::optional<std::string>(const std::string&)> read_disk, Runners runners)
    : state_(std::make_unique<State>(std::move(read_disk), runners)) {}

Server::~Server() = default;

std::string Server::receive(std::string_view bytes) {
  state_->input.append(bytes);
  while (!state_->has_exited) {
    const std::optional<std::string> body = state_->input.next();
    if (!body) break;
    state_->handle(*body);
  }
  state_->tell_lost_results();
  return state_->outbox.take();
}

std::string Server::publish() {
  if (!state_->is_shut_down) state_->publish();
  return state_->outbox.take();
}

std::optional<std::string> Server::take_job() { return state_->is_shut_down ? std::nullopt : state_->jobs.take(); }

bool Server::wants_job() const { return state_->jobs.is_wanted(); }

std::string Server::hear(std::string_view event) {
  state_->guard(nullptr, [&] { state_->jobs.hear(Json::parse(event)); });
  state_->tell_lost_results();
  return state_->outbox.take();
}

std::string Server::lose_job(std::string_view reason) {
  state_->jobs.lose(reason);
  return state_->outbox.take();
}

bool Server::has_exited() const { return state_->has_exited; }

bool Server::was_shut_down() const { return state_->is_shut_down; }

}  // namespace doppio::lsp
