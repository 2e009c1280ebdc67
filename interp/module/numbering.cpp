#include "module/numbering.h"

namespace doppio {

std::vector<const Module*> layers_of(const Module& module) {
  std::vector<const Module*> layers;
  for (const Module* layer = &module; layer; layer = layer->base().get()) layers.push_back(layer);
  std::ranges::reverse(layers);
  return layers;
}

std::vector<const Axiom*> axioms_as_written(const Module& module) {
  std::vector<const Axiom*> axioms;
  for (const auto& axiom : module.own_axioms()) axioms.push_back(axiom.get());
  // A block keeps its latest batch first.
  if (module.base()) std::ranges::stable_sort(axioms, {}, [](const Axiom* axiom) { return axiom->span.begin; });
  std::stable_partition(axioms.begin(), axioms.end(), [](const Axiom* axiom) { return axiom->span.file != nullptr; });
  return axioms;
}

std::vector<const Axiom*> numbered_axioms(const Module& module) {
  std::vector<const Axiom*> numbered;
  const auto append = [&](std::span<const Module* const> parts) {
    const auto first = static_cast<std::ptrdiff_t>(numbered.size());
    for (const Module* part : parts) std::ranges::copy(axioms_as_written(*part), std::back_inserter(numbered));
    std::stable_partition(numbered.begin() + first, numbered.end(),
                          [](const Axiom* axiom) { return !axiom->is_transition(); });
  };
  const std::vector<const Module*> layers = layers_of(module);
  append(layers);
  for (auto part = module.closure().rbegin(); part != module.closure().rend(); ++part) {
    if (!contains(layers, *part)) append({&*part, 1});
  }
  return numbered;
}

}  // namespace doppio
