#include "shell/citp_reader.h"

#include <fmt/format.h>

#include "syntax/declaration_reader.h"

namespace doppio::citp {
namespace {

// The tokens between each two periods outside parentheses. The last period may be left out.
std::vector<Tokens> read_terms(Reader& reader, std::string_view purpose) {
  const Token open = reader.expect("(", purpose);
  const Tokens tokens = reader.until_closing(open);
  std::vector<Tokens> terms;
  for (TokenSpan rest = tokens; !rest.empty();) {
    const TokenSpan term = rest.first(find_outside_parentheses(rest, "."));
    if (term.empty()) throw Error(rest[0].span, "expected a term before this period");
    terms.emplace_back(term.begin(), term.end());
    rest = rest.subspan(std::min(term.size() + 1, rest.size()));
  }
  if (terms.empty()) throw Error(open.span, "expected a term after this");
  return terms;
}

Split read_split(Reader& reader, const Token& keyword) {
  Split split{.keeps_sentences = keyword.view().ends_with('-')};
  if (keyword.view().starts_with(":csp")) {
    split.cases = read_axioms(reader);
  } else if (reader.peek().is("[") || !keyword.view().starts_with(":ctf")) {
    const Token open = reader.expect("[", "before the sequence");
    split.kind = keyword.is(":cvs")   ? Split::Kind::ByFirstElement
                 : keyword.is(":csv") ? Split::Kind::ByLastElement
                                      : Split::Kind::ByConstructors;
    split.term = reader.until_closing(open);
    if (!split.term.empty() && split.term.back().is(".")) split.term.pop_back();
    if (split.term.empty()) throw Error(open.span, "expected a term after this");
  } else {
    split.kind = Split::Kind::ByTruth;
    split.cases = read_axioms(reader);
    if (split.cases.size() > 1) throw Error(split.cases[1].span, "`:ctf` takes one axiom", "`:csp` takes several");
  }
  return split;
}

// `{ X <- TERM ; ... }`. A term may have `;` in it, so an assignment ends only where the next one begins.
std::vector<Instantiation::Assignment> read_assignments(Reader& reader) {
  const Tokens tokens = reader.until_closing(reader.expect("{", "before the substitution"));
  const auto starts_assignment = [&](std::size_t at) { return at + 1 < tokens.size() && tokens[at + 1].is("<-"); };
  std::vector<Instantiation::Assignment> assignments;
  for (std::size_t at = 0; at < tokens.size();) {
    if (!starts_assignment(at)) throw Error(tokens[at].span, "expected `VARIABLE <- TERM ;`");
    std::size_t end = find_outside_parentheses(tokens, ";", at);
    while (end + 1 < tokens.size() && !starts_assignment(end + 1)) end = find_outside_parentheses(tokens, ";", end + 1);
    if (end == at + 2) throw Error(tokens[at + 1].span, "expected a term after this");
    const TokenSpan value = TokenSpan(tokens).subspan(at + 2, end - at - 2);
    assignments.push_back({tokens[at], {value.begin(), value.end()}});
    at = end + 1;
  }
  return assignments;
}

Instantiation read_instantiation(Reader& reader, const Token& keyword) {
  const Name label = reader.accept("as") ? reader.word("a label for the instance").text : Name();
  Instantiation instantiation{read_reference(reader)};
  instantiation.label = label;
  instantiation.as_premise = !keyword.is(":init");
  if (!reader.lexer().awaits_input() && reader.lexer().peek().is("by")) {
    reader.next();
    instantiation.assignments = read_assignments(reader);
  }
  return instantiation;
}

Scheme read_scheme(Reader& reader) {
  reader.expect("{", "or `on` after `:ind`");
  reader.expect("on", "before the variable");
  Scheme scheme{read_words(reader, "a variable")};
  reader.expect("base", "before the base cases");
  scheme.bases = read_terms(reader, "after `base`");
  if (reader.accept("hypo")) scheme.hypotheses = read_terms(reader, "after `hypo`");
  reader.expect("step", "before the step cases");
  scheme.steps = read_terms(reader, "after `step`");
  reader.expect("}", "at the end of the scheme");
  return scheme;
}

AxiomDecl read_one_axiom(Reader& reader) {
  if (!is_axiom_keyword(reader.peek().view())) reader.fail_expecting("an axiom, such as `eq ... = ... .`");
  return read_axiom(reader, reader.next());
}

}  // namespace

std::vector<AxiomDecl> read_axioms(Reader& reader) {
  reader.expect("{", "before the axioms");
  std::vector<AxiomDecl> axioms;
  do {
    axioms.push_back(read_one_axiom(reader));
  } while (!reader.accept("}"));
  return axioms;
}

Tokens read_words(Reader& reader, std::string_view what) {
  if (!reader.peek().is("(") && !reader.peek().is("[")) reader.fail_expecting(fmt::format("`(` and {}", what));
  const Token open = reader.next();
  Tokens words = reader.until_closing(open);
  std::erase_if(words, [](const Token& word) { return word.is(","); });
  if (words.empty()) throw Error(open.span, fmt::format("expected {} after this", what));
  return words;
}

AxiomReference read_reference(Reader& reader) {
  if (reader.accept("[")) {
    const Token label = reader.word("a label");
    reader.expect("]", "after the label");
    return label;
  }
  reader.expect("(", "and an axiom, or `[` and a label");
  AxiomDecl axiom = read_one_axiom(reader);
  reader.expect(")", "after the axiom");
  return axiom;
}

bool starts_tactic(const Token& keyword) {
  return is_one_of(keyword.view(),
                   {":ctf", ":ctf-", ":csp", ":csp-", ":cvs", ":csv", ":init", ":imp", ":imply", ":ind"});
}

Tactic read_tactic(Reader& reader, const Token& keyword) {
  const std::string name(keyword.view().substr(1));
  if (name == "ind") return {name, read_scheme(reader)};
  if (name.starts_with('i')) return {name, read_instantiation(reader, keyword)};
  return {name.substr(0, 3), read_split(reader, keyword)};
}

std::span<const Tactic> built_in_tactics() {
  static const Tactics tactics{
      {"si", Rule::Induction},         {"ca", Rule::CaseAnalysis},       {"tc", Rule::Constants},
      {"ip", Rule::Implication},       {"ip+", Rule::ImplicationAsTerm}, {"rd", Rule::Reduction},
      {"rd-", Rule::ReductionInPlace}, {"nf", Rule::NormalForm},         {"ct", Rule::Contradiction},
      {"solve", Rule::Solver},
  };
  return tactics;
}

}  // namespace doppio::citp
