#include "prove/dependencies.h"

namespace doppio {
namespace {

bool have_one_system(const VerifyRequest& a, const VerifyRequest& b) {
  return a.module == b.module && a.initial_state == b.initial_state && a.initial_predicate == b.initial_predicate;
}

}  // namespace

void Dependencies::add(const VerifyRequest& request, std::vector<const Operator*> needs) {
  // A later proof of the same predicates may need less.
  std::erase_if(entries_, [&](const Entry& entry) {
    return have_one_system(entry.request, request) && entry.request.predicates == request.predicates;
  });
  entries_.push_back({request, std::move(needs)});
}

std::optional<Dependencies::ClosedSet> Dependencies::take_closed(const VerifyRequest& request) {
  std::vector<Entry*> members;
  for (Entry& entry : entries_) {
    if (have_one_system(entry.request, request)) members.push_back(&entry);
  }
  for (HashSet<const Operator*> given;; given.clear()) {
    for (const Entry* entry : members) given.insert(entry->request.predicates.begin(), entry->request.predicates.end());
    const auto lacks_one = [&](const Entry* entry) {
      return std::ranges::any_of(entry->needs, [&](const Operator* need) { return !given.contains(need); });
    };
    if (std::erase_if(members, lacks_one) == 0) break;
  }
  ClosedSet closed{{request.module, {}, request.initial_state, request.initial_predicate, false, request.span}, {}};
  for (Entry* entry : members) {
    if (std::exchange(entry->needs, {}).empty()) continue;
    for (const Operator* predicate : entry->request.predicates) add_unique(closed.request.predicates, predicate);
    std::ranges::copy(entry->request.advice, std::back_inserter(closed.request.advice));
    closed.parts.push_back(entry->request.span);
  }
  return closed.parts.empty() ? std::nullopt : std::optional(std::move(closed));
}

std::vector<const Operator*> Dependencies::missing(const VerifyRequest& request) const {
  std::vector<const Operator*> found;
  for (const Entry& entry : entries_) {
    if (!have_one_system(entry.request, request)) continue;
    for (const Operator* need : entry.needs) add_unique(found, need);
  }
  for (const Entry& entry : entries_) {
    if (have_one_system(entry.request, request))
      std::erase_if(found, [&](const Operator* need) { return contains(entry.request.predicates, need); });
  }
  return found;
}

}  // namespace doppio
