#include "explore/temporal/rule_fairness.h"

#include <fmt/format.h>

#include "rewrite/rule_compiler.h"
#include "support/diagnostic.h"

namespace doppio::temporal {
namespace {

// `( I J )` at `at`, if it is there.
Exprs read_process(const Axiom& axiom, std::size_t& at) {
  const std::vector<Name>& words = axiom.labels;
  Exprs process;
  if (at == words.size() || words[at] != "(") return process;
  const Exprs variables = labelled_variables(axiom);
  for (++at; at < words.size() && words[at] != ")"; ++at) {
    const std::string_view word = words[at].view();
    const auto found = std::ranges::find(variables, Name(word.substr(0, word.find(':'))), &Expr::name);
    if (found == variables.end())
      throw Error(axiom.span, fmt::format("{} in the labels is not a variable of this rule", quote(word)));
    process.push_back(*found);
  }
  if (at++ == words.size()) throw Error(axiom.span, "a `(` in the labels of this rule is never closed");
  return process;
}

}  // namespace

RuleFairness::RuleFairness(const Module& module) {
  for (const Module* part : module.closure()) {
    std::vector<const Axiom*> axioms;
    for (const auto& axiom : part->own_axioms()) {
      if (axiom->is_transition() && !axiom->derived && !axiom->from_prelude) axioms.push_back(axiom.get());
    }
    std::ranges::stable_sort(axioms, {}, [](const Axiom* axiom) { return axiom->span.begin; });
    for (const Axiom* axiom : axioms) read_labels(*axiom);
  }
  for (LabelledRule& rule : rules_) {
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      const bool has_mark = std::ranges::count(rule.shares, label, &LabelledRule::Share::label) > 0;
      if (!has_mark && contains(rule.names, labels_[label].name))
        share(rule, labels_[label].name, labels_[label].strength, {});
    }
  }
}

void RuleFairness::read_labels(const Axiom& axiom) {
  LabelledRule rule{&axiom, {}, {}};
  struct Mark {
    std::size_t name;
    Strength strength;
    Exprs process;
  };
  std::vector<Mark> marks;
  for (std::size_t at = 0; at < axiom.labels.size();) {
    const std::string_view word = axiom.labels[at++].view();
    if (word == ":just" || word == ":compassionate") {
      marks.push_back({std::max<std::size_t>(rule.names.size(), 1) - 1,
                       word == ":just" ? Strength::Just : Strength::Compassionate, read_process(axiom, at)});
    } else if (!word.starts_with(':')) {
      rule.names.emplace_back(word);
    }
  }
  if (rule.names.empty()) rule.names.push_back(fmt::format("#{}", rules_.size() + 1));
  for (Mark& mark : marks) share(rule, rule.names[mark.name], mark.strength, std::move(mark.process));
  rules_.push_back(std::move(rule));
}

void RuleFairness::share(LabelledRule& rule, const std::string& name, Strength strength, Exprs process) {
  auto label = std::ranges::find(labels_, name, &FairLabel::name);
  if (label == labels_.end()) label = labels_.insert(label, {name, strength, process.size()});
  if (label->strength != strength || label->arity != process.size()) {
    throw Error(rule.axiom->span, fmt::format("the rules labelled {} disagree about its fairness", quote(name)),
                "give each of them the same mark, with the same number of variables");
  }
  rule.shares.push_back({static_cast<std::size_t>(label - labels_.begin()), std::move(process)});
}

const LabelledRule& RuleFairness::rule(const Axiom* axiom) const {
  return *std::ranges::find(rules_, axiom, &LabelledRule::axiom);
}

}  // namespace doppio::temporal
