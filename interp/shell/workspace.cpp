#include "shell/workspace.h"

#include <fmt/format.h>

#include "module/builder.h"
#include "module/hidden.h"

namespace doppio {

void Workspace::select(const ModuleExpr& expr) {
  if (expr.kind == ModuleExpr::Kind::Named && expr.name.is("%") && block_) {
    current_ = block_->module;
    return;
  }
  // If the module cannot be had, later commands must not run in the one that was selected before.
  if (!forgiving) current_ = nullptr;
  selected_name_ = Name();
  current_ = library_.evaluate(expr);
  if (expr.kind == ModuleExpr::Kind::Named) selected_name_ = expr.name.text;
}

void Workspace::open(const ModuleExpr& expr, Span where) {
  if (block_) {
    sink_.warn(where, fmt::format("{} is still open, and is closed now", block_->module->title.substr(1)));
    close(where);
  }
  const auto begin = [&](const ModulePtr& base) {
    block_ = Block{Module::open(base), current_, where};
    current_ = block_->module;
  };
  try {
    begin(expr.name.text.empty() && expr.parts.empty() ? context(std::nullopt, where) : library_.evaluate(expr));
  } catch (const Error&) {
    if (forgiving) throw;
    begin(library_.find(Name("BOOL")));
    block_->spoilt = true;
    throw;
  }
}

void Workspace::close(Span where) {
  if (!block_) return sink_.warn(where, "no module is open");
  complete_block();
  if (current_ == block_->module) current_ = block_->previous;
  block_.reset();
}

void Workspace::clear() {
  block_.reset();
  current_ = nullptr;
  selected_name_ = Name();
}

void Workspace::spoil_block() {
  if (block_ && !forgiving) block_->spoilt = true;
}

void Workspace::declare(const Declaration& declaration, Span where) {
  if (const auto* let = std::get_if<LetDecl>(&declaration))
    return Builder(*context(std::nullopt, where), sink_).define(*let);
  if (!block_)
    return sink_.warn(where, "no module is open, so this declaration has no effect",
                      "put it in a module, or between `open` and `close`");
  if (block_->spoilt) return;
  Module& module = *block_->module;
  Builder builder(module, sink_);
  std::visit(Overloaded{[&](const SortDecl& sorts) { builder.declare_sorts(sorts); },
                        [&](const OpDecl& operators) {
                          for (Operator* op : builder.declare_operators(operators))
                            block_->pending_identities.emplace_back(op, operators);
                          check_hidden_arguments(*module.own_operators().back());
                          if (operators.attributes.assoc || operators.attributes.comm || operators.attributes.idem)
                            builder.check_attributes();
                        },
                        [&](const VarDecl& variables) { builder.declare_variables(variables); },
                        [&](const AxiomDecl& axiom) { block_->pending.push_back(axiom); },
                        [&](const MacroDecl& macro) { builder.define(macro); },
                        [&](const ImportDecl& import) {
                          module.add_import({library_.evaluate(import.module), import.mode,
                                             import.alias ? import.alias->text : Name()});
                        },
                        [](const auto&) {}},
             declaration);
}

void Workspace::complete_block() {
  if (block_->spoilt) return;
  Builder builder(*block_->module, sink_);
  const auto attempt = [&](FunctionRef<void()> step) {
    try {
      step();
    } catch (const Error& error) {
      sink_.report(error.diagnostic());
      spoil_block();
    }
  };
  for (const auto& entry : std::exchange(block_->pending_identities, {})) {
    attempt([&] { builder.parse_identity(*entry.first, entry.second); });
    block_->module->restructure();
  }
  std::vector<Axiom> batch;
  for (const AxiomDecl& axiom : block_->pending) attempt([&] { batch.push_back(builder.parse_rule(axiom)); });
  block_->pending.clear();
  if (!batch.empty()) block_->module->add_axioms(std::move(batch));
}

ModulePtr Workspace::context(const std::optional<ModuleExpr>& named, Span where) {
  const bool means_block =
      block_ && (named ? named->name.is("%") || named->name.is(block_->module->title) : current_ == block_->module);
  if (means_block) {
    complete_block();
    if (block_->spoilt) throw Error::sequel(where, "this is not run, because its `open` block has an error");
    return block_->module;
  }
  if (named) return library_.evaluate(*named);
  if (!selected_name_.empty()) current_ = library_.find(selected_name_, where);
  if (!current_)
    throw Error(where, "no module is selected",
                "write `select M .` first, or name the module, as in `red in M : ... .`");
  return current_;
}

}  // namespace doppio
