#include "shell/lsp/protocol.h"

#include "shell/lsp/framing.h"

namespace doppio::lsp {

// Not a copy, since copying recurses as deep as the client has nested.
const Json& field(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::vector<std::string> strings_in(const Json& object, const char* key) {
  const Json& list = field(object, key);
  return list.is_null() ? std::vector<std::string>() : list.get<std::vector<std::string>>();
}

std::string serialised(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json position_json(const Lines& lines, std::size_t offset) {
  const Point at = lines.point_at(offset);
  return {{"line", at.line}, {"character", at.character}};
}

Json range_json(const Lines& lines, Stretch stretch) {
  return {{"start", position_json(lines, stretch.begin)}, {"end", position_json(lines, stretch.end)}};
}

std::size_t offset_in(const Lines& lines, const Json& position) {
  const auto coordinate = [&](const char* key) {
    const Json& value = position.at(key);
    if (!value.is_number_unsigned()) throw Refusal{Code::InvalidParameters, "a position is two natural numbers"};
    return value.get<std::size_t>();
  };
  return lines.offset_of({coordinate("line"), coordinate("character")});
}

Stretch stretch_in(const Lines& lines, const Json& range) {
  return {offset_in(lines, range.at("start")), offset_in(lines, range.at("end"))};
}

void Outbox::answer(const Json& id, Json result) { send({{"id", id}, {"result", std::move(result)}}); }

void Outbox::refuse(const Json& id, const Refusal& refusal) {
  send({{"id", id}, {"error", {{"code", refusal.code}, {"message", refusal.message}}}});
}

void Outbox::notify(const char* method, Json parameters) {
  send({{"method", method}, {"params", std::move(parameters)}});
}

void Outbox::send(Json message) {
  message["jsonrpc"] = "2.0";
  bytes_ += frame(serialised(message));
}

}  // namespace doppio::lsp
