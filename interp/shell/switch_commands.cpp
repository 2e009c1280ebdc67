// `set`.
#include <fmt/core.h>

#include <charconv>

#include "shell/command.h"
#include "shell/session.h"

namespace doppio {
namespace {

bool read_flag(const Token& value) {
  if (!value.is("on") && !value.is("off")) throw Error(value.span, "expected `on` or `off`");
  return value.is("on");
}

// `off` and `.` are no limit.
std::uint64_t read_limit(const Token& value) {
  std::uint64_t limit = 0;
  const std::string_view text = value.view();
  if (text != "off" && std::from_chars(text.begin(), text.end(), limit).ptr != text.end())
    throw Error(value.span, "expected a number, or `off`");
  return limit;
}

struct Switch {
  std::string_view name;
  void (*set)(Session&, const Token&);
};

constexpr auto kSwitches = std::to_array<Switch>({
    {"include BOOL", [](Session& session, const Token& value) { session.library().include_bool = read_flag(value); }},
    {"include RWL", [](Session& session, const Token& value) { session.library().include_rwl = read_flag(value); }},
    {"auto context", [](Session& session, const Token& value) { session.switches.auto_context = read_flag(value); }},
    {"stats", [](Session& session, const Token& value) { session.switches.statistics = read_flag(value); }},
    {"rwt limit", [](Session& session, const Token& value) { session.switches.rewrite_limit = read_limit(value); }},
    {"print limit", [](Session& session,
                       const Token& value) { session.switches.print_limit = static_cast<double>(read_limit(value)); }},
    // A variable of a reduced term is always a constant.
    {"variables as constant", [](Session& /*session*/, const Token& value) { read_flag(value); }},
});

void set(Session& session, Reader& reader, const Token& keyword) {
  const Tokens words = reader.line();
  if (words.size() < 2) throw Error(keyword.span, "expected a switch and its value after `set`");
  const TokenSpan name = TokenSpan(words).first(words.size() - 1);
  const auto* const found = std::ranges::find(kSwitches, text_of(name), &Switch::name);
  if (found == kSwitches.end()) throw Error(span_of(name), fmt::format("there is no switch {}", quote(text_of(name))));
  found->set(session, words.back());
}

}  // namespace

std::span<const Command> switch_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"set", "set SWITCH VALUE", "Changes a switch.", set},
  });
  return kCommands;
}

}  // namespace doppio
