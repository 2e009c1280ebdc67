// JSON-RPC, and the shapes of LSP that several parts of the server need.
#pragma once

#include <nlohmann/json.hpp>
#include <utility>

#include "shell/lsp/addresses.h"

namespace doppio::lsp {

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

// Bytes of a document, end exclusive.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  // The ends count, since a cursor stands between bytes.
  [[nodiscard]] bool touches(Stretch other) const { return begin <= other.end && other.begin <= end; }
};

// Null if it is absent.
const Json& field(const Json& object, const char* key);
std::vector<std::string> strings_in(const Json& object, const char* key);
// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string serialised(const Json& json);

Json position_json(const Lines& lines, std::size_t offset);
Json range_json(const Lines& lines, Stretch stretch);
std::size_t offset_in(const Lines& lines, const Json& position);
Stretch stretch_in(const Lines& lines, const Json& range);

// The framed messages that wait to go to the client.
class Outbox {
 public:
  void ask(const char* id, const char* method) { send({{"id", id}, {"method", method}}); }
  void answer(const Json& id, Json result);
  void refuse(const Json& id, const Refusal& refusal);
  void notify(const char* method, Json parameters);
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  void send(Json message);

  std::string bytes_;
};

}  // namespace doppio::lsp
