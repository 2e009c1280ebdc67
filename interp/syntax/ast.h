// Declarations as they were written. Terms are still tokens: they can be parsed only once the signature is known.
#pragma once

#include <optional>
#include <variant>

#include "syntax/token.h"
#include "term/axiom.h"
#include "term/operator.h"

namespace doppio {

// `[A B < C, D]` is two chains; a chain is groups of names, each below the next.
struct SortDecl {
  std::vector<std::vector<Tokens>> chains;
  bool hidden = false;
  SortRole role = SortRole::None;
};

struct OpName {
  Form form;
  Span span;
};

struct OpDecl {
  std::vector<OpName> names;
  Tokens arguments;
  Token result;
  Attributes attributes;
  Tokens identity;
  std::optional<Span> bad_precedence{};  // A number that is out of range.
};

struct VarDecl {
  Tokens names;
  Token sort;
};

struct AxiomDecl {
  AxiomKind kind = AxiomKind::Equation;
  bool behavioural = false;
  bool otherwise = false;
  std::vector<Name> labels;
  Tokens lhs;
  Tokens rhs;
  Tokens condition;
  Span span;
};

struct LetDecl {
  Token name;
  Tokens term;
};

struct MacroDecl {
  Tokens lhs;
  Tokens rhs;
};

// `--> text` inside a module.
struct EchoDecl {
  std::string text;
};

// The body of a view or a renaming.
struct Mapping {
  struct SortPair {
    Token from;
    Token to;
  };
  struct OpPair {
    Tokens from;
    Tokens to;
  };
  std::vector<SortPair> sorts;
  std::vector<OpPair> operators;
  std::vector<VarDecl> variables;
};

struct ActualParameter;

struct ModuleExpr {
  enum class Kind { Named, Instance, Renaming, Sum };
  Kind kind = Kind::Named;
  Token name;
  std::vector<ModuleExpr> parts;  // The summands, or the one module that is instantiated or renamed.
  std::vector<ActualParameter> arguments;
  Mapping renaming;
  Span span;
};

struct ActualParameter {
  std::optional<Token> parameter;
  ModuleExpr target;  // Also the name of a view.
  Mapping mapping;
};

enum class ImportMode : std::uint8_t { Protecting, Extending, Including, Using };

struct ImportDecl {
  ImportMode mode = ImportMode::Protecting;
  ModuleExpr module;
  std::optional<Token> alias;
};

using Declaration = std::variant<SortDecl, OpDecl, VarDecl, AxiomDecl, LetDecl, MacroDecl, EchoDecl, ImportDecl>;

struct ParameterDecl {
  Token name;
  ModuleExpr theory;
};

enum class Denotation : std::uint8_t { Unspecified, Tight, Loose };  // `mod`, `mod!`, `mod*`

struct ModuleDecl {
  Token name;
  Denotation denotation = Denotation::Unspecified;
  std::vector<ParameterDecl> parameters;
  std::optional<Token> principal_sort;
  std::vector<Declaration> declarations;
  bool faulty = false;  // Part of it could not be read, which has been reported.
};

struct ViewDecl {
  Token name;
  ModuleExpr source;
  ModuleExpr target;
  Mapping mapping;
};

}  // namespace doppio
