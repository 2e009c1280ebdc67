// The server and one lasting runner, joined as the playground joins them.
#include <nlohmann/json.hpp>

#include "shell/lsp/framing.h"
#include "shell/lsp/runner.h"
#include "shell/lsp/server.h"
#include "support/budget.h"
#include "tests/support/catch.h"

namespace doppio::testing {
namespace {

using Json = nlohmann::json;

class Playground {
 public:
  explicit Playground(const std::string& text) {
    send({{"id", 0}, {"method", "initialize"}, {"params", {{"initializationOptions", {{"autoRun", false}}}}}});
    type(text);
  }

  void type(const std::string& text) {
    send({{"method", "textDocument/didOpen"}, {"params", {{"textDocument", {{"uri", kUri}, {"text", text}}}}}});
  }

  // `meanwhile` is called at the first sign of a long command, and Ctrl-C follows if the job is no longer wanted.
  Json call(const char* method, Json parameters, const std::function<void()>& meanwhile = {}) {
    parameters["textDocument"]["uri"] = kUri;
    send({{"id", 1}, {"method", method}, {"params", parameters}});
    const std::string job = server_.take_job().value();
    os::run_watched([&] {
      runner_.run(job, [&](std::string_view event) {
        output_.append(server_.hear(event));
        const bool is_in_loop = event.find("rewrites, ") != std::string_view::npos;
        if (!meanwhile || !is_in_loop || !server_.wants_job()) return;
        meanwhile();
        if (!server_.wants_job()) throw Stopped(StopReason::Interrupt);  // Progress is sent from a poll.
      });
    });
    results.clear();
    Json answer;
    while (const std::optional<std::string> body = output_.next()) {
      Json message = Json::parse(*body);
      if (message["id"] == 1) answer = message["result"];
      if (message["params"]["event"] == "result") results.push_back(message["params"]);
    }
    return answer;
  }

  void send(const Json& message) { output_.append(server_.receive(lsp::frame(message.dump()))); }

  std::vector<Json> results;

 private:
  static constexpr const char* kUri = "file:///nowhere/a.cafe";
  static std::optional<std::string> no_file(const std::string& /*path*/) { return std::nullopt; }

  lsp::Server server_{no_file};
  lsp::Runner runner_{no_file};
  lsp::FrameReader output_;
};

bool mentions(const Json& text, std::string_view part) {
  return text.get<std::string>().find(part) != std::string::npos;
}

constexpr const char* kLoop = "mod! L { [T] ops a b c : -> T  eq a = a .  eq b = c . }\nred in L : a .\nred in L : b .";

}  // namespace

TEST_CASE("Stop explains the loop, and the prompt goes on in that session", "[lsp]") {
  Playground page(kLoop);
  CHECK(page.call("doppio/run", {}, [&] { page.send({{"id", 2}, {"method", "doppio/stop"}}); })["state"] == "stopped");
  REQUIRE(page.results.size() == 2);
  CHECK(page.results[1]["summary"] == "interrupted");
  CHECK(mentions(page.results[1]["output"], "again and again"));

  page.type("red in NAT : 1 .");
  CHECK(page.call("doppio/check", {})["check"]["status"] == "empty");
  const Json opened = page.call("doppio/prompt", {{"input", "open L .\nop d : -> Lost .\nred b ."}});
  CHECK(mentions(opened["output"], "(c):T"));
  CHECK(opened["prompt"] == "%L");
  CHECK(page.call("doppio/prompt", {{"input", "close"}})["prompt"] == "doppio");
  CHECK(page.call("doppio/prompt", {{"input", "red in L : b ."}, {"fresh", true}})["status"] == "bad");
}

TEST_CASE("what a runner says of an old text is dropped", "[lsp]") {
  Playground page(kLoop);
  CHECK(page.call("doppio/run", {}, [&] { page.type("red in NAT : 1 ."); })["state"] == "cancelled");
  CHECK(page.results.size() == 1);
}

}  // namespace doppio::testing
