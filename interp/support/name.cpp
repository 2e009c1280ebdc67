#include "support/name.h"

#include <deque>

#include "support/containers.h"

namespace doppio {
namespace {

struct NameTable {
  std::deque<std::string> storage;
  std::vector<std::string_view> spellings{""};
  HashMap<std::string_view, std::uint32_t> ids{{"", 0}};
};

NameTable& table() {
  static auto* const names = new NameTable;  // Never freed: static objects hold names until the process ends.
  return *names;
}

}  // namespace

Name::Name(std::string_view spelling) {
  NameTable& names = table();
  if (const auto known = names.ids.find(spelling); known != names.ids.end()) {
    id_ = known->second;
    return;
  }
  id_ = static_cast<std::uint32_t>(names.spellings.size());
  names.spellings.emplace_back(names.storage.emplace_back(spelling));
  names.ids.emplace(names.spellings.back(), id_);
  spellings_ = names.spellings.data();
}

}  // namespace doppio
