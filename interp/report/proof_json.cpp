#include "report/proof_json.h"

#include <nlohmann/json.hpp>

#include "report/condition_text.h"
#include "report/proof_printer.h"
#include "report/proof_text.h"

namespace doppio {
namespace {

using Json = nlohmann::ordered_json;

class JsonWriter {
 public:
  explicit JsonWriter(const Module& module) : printer_(module) {}

  Json write(const Verification& result) {
    std::vector<std::string> trusted = describe_assumed(result);
    std::vector<std::string> notes;
    Json provisos = Json::array();
    Json reasons = Json::array();
    for (const SideCondition& proviso : result.theorem ? result.theorem->provisos() : std::vector<SideCondition>()) {
      trusted.push_back(describe_proviso(proviso));
      provisos.push_back({{"condition", describe_condition(proviso)}, {"place", location_of(proviso.span)}});
    }
    for (const Reason& reason : result.reasons) {
      const ReasonText words = describe_reason(*result.module, reason);
      notes.push_back(words.what);
      reasons.push_back({{"reason", words.what}, {"next", words.next}});
    }
    return {{"claim", result.claim},
            {"verdict", verdict_name(result.verdict)},
            {"steps", list(result.steps)},
            {"lemmas", list(result.lemmas)},
            {"inferred", list(result.inferred)},
            {"used", result.used},
            {"trusted", trusted},
            {"open", list(result.open_steps)},
            {"counterexample", result.counterexample ? write(*result.counterexample) : Json()},
            {"candidates", list(result.candidates)},
            {"notes", notes},
            {"provisos", std::move(provisos)},
            {"reasons", std::move(reasons)}};
  }

 private:
  template <class Item>
  Json list(const std::vector<Item>& items) {
    Json all = Json::array();
    for (const Item& item : items) all.push_back(write(item));
    return all;
  }

  Json write(const Expr& expr) { return printer_.term(expr); }
  Json write(const Axiom& axiom) { return printer_.axiom(axiom); }
  Json write(const Assumption& assumption) {
    return {{"left", write(assumption.left)}, {"right", write(assumption.right)}};
  }
  Json write(const ProvedStep& step) {
    return {{"title", step.title}, {"goal", write(step.goal)}, {"cases", write(step.cases)}};
  }
  Json write(const OpenStep& step) {
    return {{"title", step.title}, {"goal", write(step.goal)}, {"assumptions", list(step.assumptions)}};
  }
  Json write(const InductiveLemma& lemma) {
    return {{"formula", printer_.formula(lemma.formula)},
            {"variable", lemma.variable ? write(lemma.variable) : Json()},
            {"steps", list(lemma.steps)}};
  }
  Json write(const Snapshot& state) {
    return {{"step", state.step},
            {"arguments", list(state.arguments)},
            {"state", write(state.state)},
            {"observations", list(state.observations)}};
  }
  Json write(const Counterexample& found) {
    return {{"states", list(found.states)}, {"violated", write(found.violated)}, {"values", list(found.values)}};
  }
  Json write(const CaseTree& tree) {
    Json node = Json::object();
    if (tree.assumption.left) node["assumption"] = write(tree.assumption);
    if (!tree.branches.empty()) {
      node["branches"] = list(tree.branches);
      return node;
    }
    node["premises"] = list(tree.premises);
    node["by_arithmetic"] = tree.by_arithmetic;
    return node;
  }

  ProofPrinter printer_;
};

}  // namespace

std::string proof_json(const Verification& verification) {
  // Source text is bytes, which need not be UTF-8.
  return JsonWriter(*verification.module).write(verification).dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

}  // namespace doppio
