#include "prove/citp/theorems.h"

#include <fmt/core.h>

namespace doppio::citp {
namespace {

void add(Lemmas& lemmas, const Theorems::Theorem& theorem, const Module& module) {
  lemmas.axioms.push_back(theorem.sentence);
  const std::string name = quoted(*theorem.context, theorem.sentence);
  for (const Caveat& caveat : theorem.caveats)
    lemmas.caveats.push_back({caveat.kind, fmt::format("in the proof of {}, {}", name, caveat.text)});
  // What was proved by induction or by cases need not hold of values that came later.
  for (const Module* later : module.closure()) {
    if (theorem.context->includes(later)) continue;
    for (const auto& op : later->own_operators()) {
      if (!op->attributes.constr || !theorem.context->signature().sorts().has(op->result)) continue;
      lemmas.caveats.push_back({Caveat::Kind::Trusted, fmt::format("{} still holds with the new constructor {}", name,
                                                                   quote(op->name.view()))});
    }
  }
}

}  // namespace

void Theorems::update(const Proof& proof) {
  std::erase_if(theorems_, [&](const Theorem& theorem) {
    return theorem.proof.file == proof.span().file && theorem.proof.begin == proof.span().begin;
  });
  if (!proof.root().is_proved()) return;
  const Caveats caveats = proof.caveats();
  for (const Axiom& claim : proof.claims()) theorems_.push_back({proof.context(), claim, caveats, proof.span()});
}

Lemmas Theorems::labelled(const Module& module, TokenSpan labels) const {
  Lemmas lemmas;
  for (const Token& label : labels) {
    const auto bears_label = [&](const Theorem& theorem) { return theorem.sentence.has_label(label.view()); };
    const auto latest = std::find_if(theorems_.rbegin(), theorems_.rend(), [&](const Theorem& theorem) {
      return bears_label(theorem) && module.includes(theorem.context.get());
    });
    if (latest == theorems_.rend()) {
      throw Error(label.span,
                  std::ranges::any_of(theorems_, bears_label)
                      ? fmt::format("{} was proved in a module that this one does not import", quote(label.view()))
                      : fmt::format("no sentence labelled {} has been discharged", quote(label.view())));
    }
    add(lemmas, *latest, module);
  }
  return lemmas;
}

Lemmas Theorems::valid_in(const Module& module) const {
  Lemmas lemmas;
  for (const Theorem& theorem : theorems_) {
    if (theorem.caveats.empty() && module.includes(theorem.context.get())) add(lemmas, theorem, module);
  }
  return lemmas;
}

void Theorems::embed(const Tools& tools, const Module& source, const Lemmas& lemmas,
                     const std::optional<Attributes>& attributes, Span where, FunctionRef<ModulePtr()> target) {
  Axioms axioms;
  std::vector<Operator> operators;
  for (Axiom theorem : lemmas.axioms) {
    if (!attributes) {
      axioms.push_back(as_rule(source, std::move(theorem)));
      continue;
    }
    if (!theorem.lhs.is_application()) throw Error(where, quoted(source, theorem) + " is not a law of an operator");
    operators.push_back(with_attributes(source, *theorem.lhs.op(), *attributes, where));
    for (const Axiom& law : laws_of(*theorem.lhs.op(), *attributes, {})) {
      if (!is_instance(tools, source, law, theorem))
        throw Error(where, fmt::format("{} does not state {}", quoted(source, theorem), quoted(source, law)));
    }
  }
  const ModulePtr module = embeddings_.emplace_back(target(), lemmas.caveats).first;
  for (Operator& op : operators) module->add_operator(std::move(op));
  module->add_axioms(std::move(axioms));
  module->restructure();
}

Caveats Theorems::embedded_in(const Module& module) const {
  Caveats all;
  for (const auto& [target, caveats] : embeddings_) {
    if (module.includes(target.get())) append(all, caveats);
  }
  return all;
}

}  // namespace doppio::citp
