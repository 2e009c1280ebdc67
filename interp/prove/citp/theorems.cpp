#include "prove/citp/theorems.h"

#include <fmt/format.h>

namespace doppio::citp {

void Theorems::update(const Proof& proof) {
  std::erase_if(theorems_, [&](const Theorem& theorem) {
    return theorem.proof.file == proof.span().file && theorem.proof.begin == proof.span().begin;
  });
  const Certification* certification = proof.certification();
  for (std::size_t index = 0; certification && index < proof.claims().size(); ++index) {
    theorems_.push_back(
        {proof.context(), proof.claims()[index], proof.span(), certification->theorems[index], *certification});
  }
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
    if (theorem.accepted && module.includes(theorem.context.get())) found.push_back(theorem);
  }
  return found;
}

std::vector<Hypothesis> Theorems::lemmas(const logic::Reading& reading) const {
  std::vector<Hypothesis> found;
  for (const Theorem& theorem : theorems_) {
    if (!theorem.accepted || !theorem.accepted->holds_in(reading)) continue;
    const Expr& formula = std::get<kernel::Implication>(theorem.accepted->statement()).goal;
    found.push_back({"an earlier goal", formula, variables_of(formula), theorem.accepted});
  }
  return found;
}

Lemmas Theorems::as_lemmas(const Selection& theorems) {
  Lemmas lemmas;
  for (const Theorem& theorem : theorems) {
    lemmas.axioms.push_back(theorem.sentence);
    Lemma& lemma = lemmas.grounds.emplace_back(Lemma{.axiom = theorem.sentence, .theorem = theorem.accepted});
    lemma.is_by_hand = theorem.certification.is_by_hand;
    if (theorem.accepted) continue;
    const std::string name = quoted(*theorem.context, theorem.sentence);
    const Certification& certification = theorem.certification;
    for (const Caveat& caveat : certification.caveats)
      lemma.caveats.push_back({caveat.kind, fmt::format("in the proof of {}, {}", name, caveat.text)});
    if (!certification.refuted.empty())
      lemma.caveats.push_back(
          {Caveat::Kind::Fault, fmt::format("in the proof of {}, a side condition is false", name)});
    if (lemma.caveats.empty())
      lemma.caveats.push_back({Caveat::Kind::Trusted, name + ", whose proof the kernel did not confirm"});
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
  for (Operator& op : operators) module->add_operator(std::move(op));
  module->add_axioms(std::move(axioms));
  module->restructure();
}

Caveats Theorems::embedded_in(const Module& module) const {
  Caveats all;
  for (const auto& [target, theorems] : embeddings_) {
    // A copy keeps the place of the original.
    const Span place = target->span;
    const auto is_there = [&](const Module* part) {
      return part->span.file == place.file && part->span.begin == place.begin;
    };
    if (std::ranges::none_of(module.closure(), is_there)) continue;
    for (const Lemma& lemma : as_lemmas(theorems).grounds) append(all, lemma.caveats);
  }
  return all;
}

}  // namespace doppio::citp
