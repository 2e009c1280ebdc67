#include "prove/citp/theorems.h"

#include <fmt/core.h>

namespace doppio::citp {

void Theorems::update(const Proof& proof) {
  std::erase_if(theorems_, [&](const Theorem& theorem) {
    return theorem.proof.file == proof.span().file && theorem.proof.begin == proof.span().begin;
  });
  if (!proof.root().is_proved()) return;
  const Caveats caveats = proof.caveats();
  Declarations known;
  known.add(*proof.context());
  for (const Axiom& claim : proof.claims()) theorems_.push_back({proof.context(), claim, caveats, proof.span(), known});
}

Theorems::Selection Theorems::labelled(const Module& module, TokenSpan labels) const {
  Selection found;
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
    found.push_back(*latest);
  }
  return found;
}

Theorems::Selection Theorems::valid_in(const Module& module) const {
  Selection found;
  for (const Theorem& theorem : theorems_) {
    if (theorem.caveats.empty() && module.includes(theorem.context.get())) found.push_back(theorem);
  }
  return found;
}

Lemmas Theorems::carried_to(const Tools& tools, const ModulePtr& module, const Selection& theorems) const {
  Lemmas lemmas;
  for (const Theorem& theorem : theorems) {
    lemmas.axioms.push_back(theorem.sentence);
    const std::string name = quoted(*theorem.context, theorem.sentence);
    for (const Caveat& caveat : theorem.caveats)
      lemmas.caveats.push_back({caveat.kind, fmt::format("in the proof of {}, {}", name, caveat.text)});
    const std::vector<std::string> changes =
        module->includes(theorem.context.get())
            ? growth(tools, module, theorem.known, embedded_)
            : std::vector<std::string>{"the renaming or the instance of " + theorem.context->title};
    for (const std::string& change : changes)
      add_unique(lemmas.caveats, Caveat{Caveat::Kind::Trusted, fmt::format("{} still holds with {}", name, change)});
  }
  return lemmas;
}

void Theorems::embed(const Tools& tools, const Module& source, const Selection& theorems,
                     const std::optional<Attributes>& attributes, Span where, FunctionRef<ModulePtr()> target) {
  Axioms axioms;
  std::vector<Operator> operators;
  for (const Theorem& each : theorems) {
    const Axiom& theorem = each.sentence;
    if (!attributes) {
      axioms.push_back(as_rule(source, theorem));
      continue;
    }
    if (!theorem.lhs.is_application()) throw Error(where, quoted(source, theorem) + " is not a law of an operator");
    operators.push_back(with_attributes(source, *theorem.lhs.op(), *attributes, where));
    for (const Axiom& law : laws_of(*theorem.lhs.op(), *attributes, {})) {
      if (!is_instance(tools, source, law, theorem))
        throw Error(where, fmt::format("{} does not state {}", quoted(source, theorem), quoted(source, law)));
    }
  }
  const ModulePtr module = embeddings_.emplace_back(target(), theorems).first;
  for (Operator& op : operators) embedded_.operators.insert(module->add_operator(std::move(op)));
  const std::size_t count = axioms.size();
  module->add_axioms(std::move(axioms));
  for (const auto& axiom : module->own_axioms().first(count)) embedded_.axioms.insert(axiom.get());
  module->restructure();
}

Caveats Theorems::embedded_in(const Tools& tools, const ModulePtr& module) const {
  Caveats all;
  for (const auto& [target, theorems] : embeddings_) {
    // A copy keeps the place of the original.
    const Span place = target->span;
    const auto is_there = [&](const Module* part) {
      return part->span.file == place.file && part->span.begin == place.begin;
    };
    if (std::ranges::any_of(module->closure(), is_there)) append(all, carried_to(tools, module, theorems).caveats);
  }
  return all;
}

}  // namespace doppio::citp
