// The named modules and views of a session, and the prelude, whose modules are elaborated on first mention.
#pragma once

#include <deque>
#include <functional>

#include "module/module.h"
#include "syntax/reader.h"

namespace doppio {

struct PreludeFile {
  std::string_view module;
  std::string_view text;
};
// The files of `prelude/`, which the build embeds.
std::span<const PreludeFile> prelude_files();

class Library {
 public:
  explicit Library(DiagnosticSink& sink) : sink_(sink) {}

  bool include_bool = true;
  bool include_rwl = true;
  // Called for each sound module of the user's before anything can import it, also when it is built again.
  // It may add axioms.
  std::function<void(const ModulePtr&)> on_built;
  // Called for a name that is no module. It may define one.
  std::function<void(Name)> on_missing;

  // Reports every faulty declaration to the sink. A module that has one is kept, but cannot be used.
  ModulePtr define(ModuleDecl decl);
  void define(const ViewDecl& decl);
  // A module whose imports have been redefined is built again.
  ModulePtr evaluate(const ModuleExpr& expr);
  ModulePtr find(Name name, Span where = {});

  void set_protected(Name name, bool is_protected);
  // Forgets the user's modules and views.
  void clear();

  // Those of the user, in order of definition.
  [[nodiscard]] std::span<const Name> module_names() const { return module_names_; }
  [[nodiscard]] std::span<const Name> view_names() const { return view_names_; }
  // Null if there is no such view.
  [[nodiscard]] const ViewDecl* view(Name name) const;
  Vocabulary& vocabulary() { return vocabulary_; }

 private:
  // What a definition was built from: a name, and how often that name had been defined then.
  using Dependencies = std::vector<std::pair<Name, std::uint32_t>>;
  struct Definition {
    ModuleDecl decl;
    bool include_bool = true;
    ModulePtr module{};
    Dependencies dependencies{};
    bool building = false;
  };
  struct View {
    ViewDecl decl;
    ModulePtr target{};
    Dependencies dependencies{};
  };
  // The module that is being built: its parameters hide other modules of the same names.
  struct Context {
    Dependencies* dependencies = nullptr;
    const Module* module = nullptr;
    bool prelude = false;
  };

  void build(Definition& definition);
  void build(View& view);
  ModulePtr elaborate(const ModuleDecl& decl, bool with_bool);
  void elaborate_imports(const ModuleDecl& decl, Module& module, bool with_bool);
  void elaborate_body(const ModuleDecl& decl, Module& module);
  void attempt(Module& module, FunctionRef<void()> step);
  ModulePtr prelude_module(Name name);
  ModulePtr instantiate(const ModuleExpr& expr);
  ModulePtr sum(const ModuleExpr& expr);
  void depend_on(Name name, const Dependencies& inherited);
  [[nodiscard]] bool is_stale(const Dependencies& dependencies) const;

  DiagnosticSink& sink_;
  Vocabulary vocabulary_;
  HashMap<Name, std::shared_ptr<Definition>> modules_;
  HashMap<Name, std::shared_ptr<View>> views_;
  HashMap<Name, std::uint32_t> generations_;
  HashSet<Name> protected_;
  bool any_redefined_ = false;
  std::vector<Name> module_names_;
  std::vector<Name> view_names_;
  HashMap<Name, ModulePtr> prelude_;
  std::deque<SourceFile> prelude_sources_;
  Context context_;
};

}  // namespace doppio
