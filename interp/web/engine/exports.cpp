// What the page's script can call; `Exports` in engine.ts describes it.
#include <emscripten/bind.h>

#include "shell/lsp/framing.h"
#include "shell/lsp/runner.h"
#include "shell/lsp/server.h"
#include "shell/session.h"
#include "web/engine/host.h"

namespace doppio {
namespace {

// What `doppio -batch PATH` prints on both streams, without statistics. Tests and benchmarks call it.
std::string batch(const std::string& path) {
  CapturingConsole console;
  os::run_watched([&] {
    Session session(console, {});
    session.switches.statistics = false;
    try {
      session.load(path);
    } catch (const Stopped&) {
    } catch (const Quit&) {
    }
  });
  return console.text;
}

using emscripten::val;

// A worker's messages come whole, so the frames of the protocol are put on and taken off here.
class LanguageServer {
 public:
  LanguageServer() { budget::set_limits(lsp::Server::kLimits); }

  val receive(const std::string& message) {
    return messages_of([&] { return server_.receive(lsp::frame(message)); });
  }
  val publish() {
    return messages_of([&] { return server_.publish(); });
  }
  val hear(const std::string& event) {
    return messages_of([&] { return server_.hear(event); });
  }
  val lose_job(const std::string& reason) {
    return messages_of([&] { return server_.lose_job(reason); });
  }
  std::string take_job() {
    std::string job;
    os::run_watched([&] { job = server_.take_job().value_or(""); });
    return job;
  }
  [[nodiscard]] bool wants_job() const { return server_.wants_job(); }

 private:
  static val messages_of(FunctionRef<std::string()> work) {
    lsp::FrameReader frames;
    os::run_watched([&] { frames.append(work()); });
    val messages = val::array();
    while (const std::optional<std::string> body = frames.next()) messages.call<void>("push", *body);
    return messages;
  }

  lsp::Server server_{read_file};
};

void run_job(const std::string& job, val send) {
  static lsp::Runner runner(read_file);
  os::run_watched([&] { runner.run(job, [&](std::string_view event) { send(std::string(event)); }); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(doppio) {
  emscripten::function("batch", &batch);
  emscripten::function("runJob", &run_job);
  emscripten::class_<LanguageServer>("LanguageServer")
      .constructor()
      .function("receive", &LanguageServer::receive)
      .function("publish", &LanguageServer::publish)
      .function("hear", &LanguageServer::hear)
      .function("loseJob", &LanguageServer::lose_job)
      .function("takeJob", &LanguageServer::take_job)
      .function("wantsJob", &LanguageServer::wants_job);
}

}  // namespace doppio
