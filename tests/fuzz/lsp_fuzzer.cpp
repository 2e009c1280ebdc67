// The input reaches the language server in one of three ways: as raw bytes; line by line, as messages about an
// open document; or as the text of a document, about which every kind of question is then asked. No file is read.
#include <array>
#include <nlohmann/json.hpp>

#include "fuzzing.h"
#include "shell/lsp/framing.h"
#include "shell/lsp/server.h"

namespace doppio::fuzzing {
namespace {

using Json = nlohmann::json;

class Client {
 public:
  explicit Client(const std::string& text) {
    call("initialize", Json::object());
    server.receive(frame_of(
        {{"method", "textDocument/didOpen"}, {"params", {{"textDocument", {{"uri", kUri}, {"text", text}}}}}}));
  }

  void ask_about(const char* method, std::size_t line, std::size_t character) {
    call(method, {{"textDocument", {{"uri", kUri}}}, {"position", {{"line", line}, {"character", character}}}});
  }

  lsp::Server server{[](const std::string& /*path*/) { return std::nullopt; }};

 private:
  static constexpr const char* kUri = "file:///a.cafe";

  static std::string frame_of(const Json& message) {
    return lsp::frame(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }

  void call(const char* method, const Json& parameters) {
    lsp::FrameReader answers;
    answers.append(server.receive(frame_of({{"id", 1}, {"method", method}, {"params", parameters}})));
    require(Json::parse(answers.next().value_or("{}")).contains("result"), "a well-formed request has a result");
  }
};

void send_as_messages(const std::string& input) {
  Client client("mod M { [S] op a : -> S }");
  for (std::size_t begin = 0, end = 0; begin < input.size(); begin = end + 1) {
    end = std::min(input.find('\n', begin), input.size());
    client.server.receive(lsp::frame(input.substr(begin, end - begin)));
  }
  client.server.publish();
}

void send_as_bytes(const std::string& input) {
  Client client("");
  try {
    client.server.receive(input);
    client.server.publish();
  } catch (const lsp::BrokenFrame& broken) {
    require(*broken.what() != '\0', "a broken frame is explained");
  }
}

void send_as_document(const std::string& text) {
  Client client(text);
  require(!client.server.publish().empty(), "an open document gets diagnostics");
  client.ask_about("textDocument/documentSymbol", 0, 0);
  client.ask_about("textDocument/semanticTokens/full", 0, 0);
  const auto lines = static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) + 1;
  for (std::size_t i = 0; i < 8; ++i) {
    const std::size_t draw = std::hash<std::string>()(text) >> (6 * i);
    constexpr std::array kMethods{"textDocument/hover", "textDocument/definition", "textDocument/completion"};
    client.ask_about(kMethods[i % kMethods.size()], draw % lines, (draw >> 8) % 50);
  }
}

}  // namespace
}  // namespace doppio::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace doppio::fuzzing;
  const std::string input = as_text(data, size);
  if (input.starts_with('{')) {
    send_as_messages(input);
  } else if (input.starts_with("Content")) {
    send_as_bytes(input);
  } else {
    send_as_document(input);
  }
  return 0;
}
