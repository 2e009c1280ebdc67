#include "report/module_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "module/numbering.h"
#include "report/term_text.h"
#include "rewrite/strategy.h"

namespace doppio {
namespace {

std::string_view mode_name(ImportMode mode) {
  static constexpr auto kNames = std::to_array<std::string_view>({"protecting", "extending", "including", "using"});
  return kNames[index_of(mode)];
}

// A parameter is a copy of its theory, and keeps the place of that module's name.
std::string theory_name(const Module& parameter) { return std::string(parameter.span.text()); }

// The declaration with its precedence, and with its strategy unless that is the eager one.
Operator with_defaults(const Signature& signature, const Operator& op, Strategies& strategies) {
  Operator shown = op;
  const std::optional<int> inherited = signature.symbol(signature.symbol_of(&op)).attributes.precedence;
  shown.attributes.precedence = op.attributes.precedence.value_or(inherited.value_or(op.default_precedence()));
  if (!shown.attributes.strategy) shown.attributes.strategy = strategies.computed(op);
  return shown;
}

std::string rank_text(const Printer& printer, const Operator& op) {
  std::string text;
  for (const Sort* argument : op.arguments) text += printer.sort(argument) + " ";
  return text + "-> " + printer.sort(op.result);
}

std::string place_of(Name module, Span span) {
  const bool in_prelude = !span.file || span.file->name.starts_with("<prelude");
  return fmt::format("declared in {}{}", module.view(), in_prelude ? "" : ", at " + location_of(span));
}

std::string block(std::string_view name, const std::string& body) {
  return body.empty() ? "" : fmt::format("  {} {{\n{}  }}\n", name, body);
}

Outline import_outline(const Module& module, std::string label, HashSet<const Module*>& seen) {
  Outline outline{std::move(label)};
  if (module.from_prelude) return outline;
  if (!seen.insert(&module).second) return {outline.label + " (see above)"};
  if (module.base()) outline.parts.push_back(import_outline(*module.base(), module.base()->title, seen));
  for (const Import& import : module.imports()) {
    const std::string_view relation = import.module->is_parameter ? "parameter" : mode_name(import.mode);
    outline.parts.push_back(import_outline(*import.module, fmt::format("{} {}", relation, import.module->title), seen));
  }
  return outline;
}

}  // namespace

ModuleText::ModuleText(const Module& module, Extent extent) : module_(module), parts_(layers_of(module)) {
  if (extent == Extent::Own) return;
  std::vector<const Module*> wider;
  std::ranges::copy_if(module.closure(), std::back_inserter(wider), [&](const Module* part) {
    return extent == Extent::All || !part->from_prelude || contains(parts_, part);
  });
  parts_ = std::move(wider);
}

std::vector<const Operator*> ModuleText::declared_operators() const {
  std::vector<const Operator*> all;
  for (const Module* part : parts_) {
    for (const auto& op : part->own_operators()) all.push_back(op.get());
  }
  return all;
}

std::string ModuleText::whole() const {
  const Denotation denotation = layers_of(module_).front()->denotation;
  const std::string_view mark = denotation == Denotation::Tight ? "!" : denotation == Denotation::Loose ? "*" : "";
  std::vector<std::string> formals;
  for (const Module* parameter : module_.parameters())
    formals.push_back(fmt::format("{} :: {}", parameter->name.view(), theory_name(*parameter)));
  constexpr std::string_view kMargin = "    ";
  return fmt::format("module{} {}{}\n{{\n{}{}{}}}\n", mark, module_.title,
                     formals.empty() ? "" : fmt::format(" ({})", fmt::join(formals, ", ")),
                     block("imports", imports(kMargin)), block("signature", signature(kMargin)),
                     block("axioms", variables(kMargin) + axioms(kMargin)));
}

std::string ModuleText::signature(std::string_view margin) const {
  const Printer printer(module_);
  std::string text;
  for (const Module* part : parts_) {
    for (const auto& sort : part->own_sorts())
      text += fmt::format("{0}{1}[ {2} ]{1}\n", margin, sort->hidden ? "*" : "", sort->name.view());
    for (const Subsort& edge : part->own_subsorts()) {
      text += fmt::format("{0}{1}[ {2} < {3} ]{1}\n", margin, edge.lower->hidden ? "*" : "", printer.sort(edge.lower),
                          printer.sort(edge.upper));
    }
  }
  Strategies strategies(module_);
  for (const Operator* op : declared_operators())
    text += fmt::format("{}{}\n", margin, printer.declaration(with_defaults(module_.signature(), *op, strategies)));
  return text;
}

std::string ModuleText::sorts() const {
  const Printer printer(module_);
  std::string text;
  for (const bool hidden : {false, true}) {
    std::string lines;
    for (const Module* part : parts_) {
      for (const auto& sort : part->own_sorts()) {
        if (sort->hidden != hidden) continue;
        lines += "  " + printer.sort(sort.get());
        for (const Module* other : module_.closure()) {
          for (const Subsort& edge : other->own_subsorts()) {
            if (edge.lower == sort.get() || edge.upper == sort.get())
              lines += fmt::format(", {} < {}", printer.sort(edge.lower), printer.sort(edge.upper));
          }
        }
        lines += "\n";
      }
    }
    if (!lines.empty()) text += fmt::format("* {} sorts :\n{}", hidden ? "hidden" : "visible", lines);
  }
  return text;
}

std::string ModuleText::sort(const Sort* sort) const {
  const SortOrder& order = module_.signature().sorts();
  const SortId id = order.id(sort);
  std::string below;
  std::string above;
  for (const Sort* declared : order.declared()) {
    const SortId other = order.id(declared);
    if (other != id && order.leq(other, id)) below += " " + order.display_name(other);
    if (other != id && order.leq(id, other)) above += " " + order.display_name(other);
  }
  return fmt::format("{} {} {}\n  - subsorts:{}\n  - supersorts:{}\n  - error sort: {}\n",
                     sort->hidden ? "Hidden sort" : "Sort", order.display_name(id), place_of(sort->module, sort->span),
                     below.empty() ? " none" : below, above.empty() ? " none" : above,
                     order.display_name(order.kind(id)));
}

std::string ModuleText::describe_operators(std::span<const Operator* const> operators) const {
  const Printer printer(module_);
  const Signature& signature = module_.signature();
  Strategies strategies(module_);
  HashMap<SymbolId, std::string> axioms;
  for (const Axiom* axiom : module_.all_axioms()) {
    if (axiom->lhs.is_application())
      axioms[signature.symbol_of(axiom->lhs)] += "      " + printer.axiom(*axiom, "\n         ") + "\n";
  }
  std::string text;
  HashSet<SymbolId> seen;
  for (const Operator* op : operators) {
    const SymbolId symbol = signature.symbol_of(op);
    if (!seen.insert(symbol).second) continue;
    const std::string title = "(" + spaced_form(op->form) + ")";
    const std::string dots((71 - std::min<std::size_t>(count_characters(title), 65)) / 2, '.');
    text += dots + title + dots + "\n";
    const std::vector<Rank>& ranks = signature.symbol(symbol).ranks;
    for (auto rank = ranks.rbegin(); rank != ranks.rend(); ++rank) {
      const std::string declaration = printer.declaration(with_defaults(signature, *rank->op, strategies));
      const std::string ranked = rank_text(printer, *rank->op);
      text += fmt::format("  * rank: {}\n    - attributes:  {}\n", ranked,
                          declaration.substr(declaration.find(ranked + " {") + ranked.size() + 1));
    }
    if (axioms.contains(symbol)) text += "    - axioms:\n" + axioms[symbol];
  }
  return text;
}

std::string ModuleText::operators() const { return describe_operators(declared_operators()); }

std::string ModuleText::operators_named(Name name) const {
  std::vector<const Operator*> named;
  std::ranges::copy_if(module_.signature().operators(), std::back_inserter(named),
                       [&](const Operator* op) { return op->name == name; });
  return describe_operators(named);
}

std::string ModuleText::laziness(Name name) const {
  const Printer printer(module_);
  Strategies strategies(module_);
  std::string text;
  for (const Operator* op : declared_operators()) {
    if (op->arity() == 0 || (!name.empty() && op->name != name)) continue;
    const std::vector<int> lazy = strategies.lazy_arguments(*op);
    text += fmt::format("op {} : {} is {}\n", spaced_form(op->form), rank_text(printer, *op),
                        lazy.empty()
                            ? "strict"
                            : fmt::format("lazy in argument{} {}", lazy.size() == 1 ? "" : "s", fmt::join(lazy, " ")));
  }
  return text;
}

std::string ModuleText::variables(std::string_view margin) const {
  const Printer printer(module_);
  std::string text;
  for (const Module* part : layers_of(module_)) {
    for (const Expr& variable : part->own_variables())
      text += fmt::format("{}var {} : {}\n", margin, variable.name().view(), printer.sort(variable.sort()));
  }
  return text;
}

std::string ModuleText::axioms(std::string_view margin, std::optional<AxiomKind> kind) const {
  const Printer printer(module_);
  std::string text;
  for (const Module* part : parts_) {
    for (const Axiom* axiom : axioms_as_written(*part)) {
      if (kind && axiom->kind != kind) continue;
      text += fmt::format("{}{} .\n", margin, printer.axiom(*axiom, fmt::format("\n{}   ", margin)));
    }
  }
  return text;
}

std::string ModuleText::rules() const {
  const Printer printer(module_);
  HashSet<const Axiom*> wanted;
  for (const Module* part : parts_) {
    for (const auto& axiom : part->own_axioms()) wanted.insert(axiom.get());
  }
  std::string text = fmt::format("-- rewrite rules in module : {}\n", module_.title);
  std::size_t number = 0;
  for (const Axiom* axiom : numbered_axioms(module_)) {
    ++number;
    if (wanted.contains(axiom)) text += fmt::format("{:>3} : {}\n", number, printer.axiom(*axiom, "\n        "));
  }
  return text;
}

std::string ModuleText::parameters() const {
  std::string text;
  for (const Module* parameter : module_.parameters())
    text += fmt::format("* argument {} : {}\n", parameter->name.view(), theory_name(*parameter));
  return text;
}

std::string ModuleText::imports(std::string_view margin) const {
  std::string text;
  for (const Module* part : layers_of(module_)) {
    for (const Import& import : part->imports()) {
      if (import.module->is_parameter) continue;
      text += fmt::format("{}{}{} ({})\n", margin, mode_name(import.mode),
                          import.alias.empty() ? "" : " as " + import.alias.str(), import.module->title);
    }
  }
  return text;
}

std::string ModuleText::import_tree() const {
  HashSet<const Module*> seen;
  return outline_text(import_outline(module_, module_.title, seen));
}

std::string ModuleText::origins(Name name) const {
  const Printer printer(module_);
  std::string text;
  for (const Module* part : module_.closure()) {
    if (part->is_parameter && part->name == name) text += "  - parameter of theory " + theory_name(*part) + "\n";
    for (const auto& sort : part->own_sorts()) {
      if (sort->name == name) text += "  - sort " + place_of(part->name, sort->span) + "\n";
    }
    for (const auto& op : part->own_operators()) {
      if (op->name == name)
        text += fmt::format("  - {}\n    {}\n", printer.declaration(*op), place_of(part->name, op->span));
    }
    for (const auto& axiom : part->own_axioms()) {
      if (axiom->has_label(name.view()))
        text += fmt::format("  - {}\n    {}\n", printer.axiom(*axiom), place_of(part->name, axiom->span));
    }
  }
  if (const Expr value = module_.lookup(name)) {
    text += fmt::format("  - {} {}\n", value.is_variable() && value.name() == name ? "variable" : "bound to",
                        printer.with_sort(value));
  }
  return text.empty() ? text : name.str() + "\n" + text;
}

std::string ModuleText::names() const {
  std::set<std::string_view> all;
  for (const Module* part : parts_) {
    if (part->is_parameter) all.insert(part->name.view());
    for (const auto& sort : part->own_sorts()) all.insert(sort->name.view());
    for (const auto& op : part->own_operators()) all.insert(op->name.view());
    for (const auto& axiom : part->own_axioms()) {
      for (const Name label : axiom->labels) all.insert(label.view());
    }
  }
  for (const std::string_view name : module_.names()) all.insert(name);
  std::string text;
  for (const std::string_view name : all) text += origins(Name(name));
  return text;
}

std::string view_text(const ViewDecl& view) {
  std::vector<std::string> entries;
  for (const Mapping::SortPair& pair : view.mapping.sorts)
    entries.push_back(fmt::format("  sort {} -> {}", pair.from.view(), pair.to.view()));
  for (const VarDecl& variables : view.mapping.variables)
    entries.push_back(fmt::format("  vars {} : {}", text_of(variables.names), variables.sort.view()));
  for (const Mapping::OpPair& pair : view.mapping.operators)
    entries.push_back(fmt::format("  op {} -> {}", text_of(pair.from), text_of(pair.to)));
  return fmt::format("view {} from {} to {} {{\n{}{}}}\n", view.name.view(), view.source.span.text(),
                     view.target.span.text(), fmt::join(entries, ",\n"), entries.empty() ? "" : "\n");
}

}  // namespace doppio
