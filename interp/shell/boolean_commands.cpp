// Looking into a Boolean normal form: `binspect`, `bshow`, `bresolve`, `bguess` and `bgrind`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "inspect/abstraction.h"
#include "report/reduction_text.h"
#include "shell/command.h"
#include "shell/inspection.h"
#include "shell/subject.h"
#include "term/expr_theory.h"

namespace doppio {
namespace {

using inspect::Abstraction;

struct Inspected {
  ModulePtr module;
  std::optional<Abstraction> abstraction;

  [[nodiscard]] std::string definition(std::size_t atom) const {
    return fmt::format("  {} = {}\n", Abstraction::name_of(atom), Printer(*module).operand(abstraction->atoms()[atom]));
  }
  [[nodiscard]] std::string definitions() const {
    std::string text;
    for (std::size_t atom = 0; atom < abstraction->atoms().size(); ++atom) text += definition(atom);
    return text.empty() ? text : "where\n" + text;
  }
};

Inspected& last_inspected(Session& session, const Token& keyword) {
  auto& inspected = session.state<Inspected>();
  if (!inspected.abstraction) throw Error(keyword.span, "no term has been inspected", "`binspect TERM .` gives one");
  return inspected;
}

// Each conjunction of the exclusive or, with an atom on each line.
std::string ground_text(const Module& module, const Expr& term) {
  Outline sum{"xor"};
  for (const Expr& product : flatten(module.signature(), SymbolId::Xor, term)) {
    Outline factors{"and"};
    for (const Expr& atom : flatten(module.signature(), SymbolId::And, product))
      factors.parts.push_back({Printer(module).term(atom)});
    sum.parts.push_back(factors.parts.size() == 1 ? factors.parts[0] : factors);
  }
  return outline_text(sum.parts.size() == 1 ? sum.parts[0] : sum);
}

void binspect(Session& session, Reader& reader, const Token& keyword) {
  const Subject subject = read_subject(session, reader, keyword);
  inspect_boolean(session, subject.module, subject.term, subject.span, keyword.is("bgrind"));
}

void show_abstraction(Session& session, Reader& reader, const Token& keyword) {
  const Tokens words = reader.line();
  const std::string shape = text_of(words);
  if (!is_one_of(shape, {"", "tree", "grind"})) throw Error(span_of(words), "expected `tree`, `grind` or nothing");
  const Inspected& inspected = last_inspected(session, keyword);
  const Module& module = *inspected.module;
  const Expr& skeleton = inspected.abstraction->skeleton();
  session.console().write(shape == "tree"    ? term_tree(module, skeleton)
                          : shape == "grind" ? ground_text(module, skeleton)
                                             : Printer(module).operand(skeleton) + "\n");
  session.console().write(inspected.definitions());
}

void print_assignments(Console& console, const Inspected& inspected, std::span<const Abstraction::Assignment> found) {
  console.line(fmt::format("** ({}) The following assignment(s) makes the term to be 'true'.", found[0].size()));
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::vector<std::string> choices;
    for (const Abstraction::Choice& choice : found[i]) {
      choices.push_back(fmt::format("{}:Bool |-> {}", Abstraction::name_of(choice.atom), choice.value));
      add_unique(used, choice.atom);
    }
    console.line(fmt::format("[{}] {{ {} }}", i + 1, fmt::join(choices, ", ")));
  }
  std::ranges::sort(used);
  console.line("where");
  for (const std::size_t atom : used) console.write(inspected.definition(atom));
}

void resolve(Session& session, Reader& reader, const Token& keyword) {
  constexpr std::size_t kMostShown = 1000;
  Tokens words = reader.line();
  const bool all = std::erase_if(words, [](const Token& word) { return word.is("all"); }) > 0;
  const std::optional<std::uint64_t> limit = read_natural(text_of(words));
  if (!words.empty() && !limit) throw Error(span_of(words), "expected a number of atoms, or `all`");
  Inspected& inspected = last_inspected(session, keyword);
  Abstraction& abstraction = *inspected.abstraction;
  Console& console = session.console();
  if (!abstraction.solutions(0, 1).empty()) return console.line("** The term is true as it is.");
  std::size_t shown = 0;
  const std::size_t largest = std::min<std::size_t>(limit.value_or(SIZE_MAX), abstraction.atoms().size());
  for (std::size_t size = 1; size <= largest && (all || shown == 0); ++size) {
    const std::vector<Abstraction::Assignment> found = abstraction.solutions(size, kMostShown - shown);
    if (!found.empty()) print_assignments(console, inspected, found);
    shown += found.size();
    if (shown == kMostShown) return console.line(fmt::format("-- note: only the first {} are shown", kMostShown));
  }
  if (shown == 0)
    console.line(limit ? "** No assignment of that size makes the term true."
                       : "** No assignment makes the term true.");
}

void guess(Session& session, Reader& reader, const Token& keyword) {
  using Relation = Abstraction::Relation;
  const Tokens words = reader.line();
  if (words.empty() || !is_one_of(words[0].view(), {"imply", "and", "or"}) ||
      (words.size() > 1 && (!words[1].is("with") || words.size() == 2))) {
    throw Error(keyword.span, "expected `imply`, `and` or `or`, and perhaps `with PREDICATE`");
  }
  const Relation relation = words[0].is("imply") ? Relation::Implies
                            : words[0].is("and") ? Relation::Excludes
                                                 : Relation::Covers;
  const std::string predicate = text_of(TokenSpan(words).subspan(std::min<std::size_t>(words.size(), 2)));
  Inspected& inspected = last_inspected(session, keyword);
  const Exprs& atoms = inspected.abstraction->atoms();
  const auto is_wanted = [&](const Expr& atom) {
    return predicate.empty() || (atom.is_application() && atom.op()->name == predicate);
  };
  const Printer printer(*inspected.module);
  std::size_t count = 0;
  for (const auto& [first, second] : inspected.abstraction->sufficient_pairs(relation)) {
    if (!is_wanted(atoms[first]) && !is_wanted(atoms[second])) continue;
    if (count == 0) session.console().line("** Each of these lemmas would make the term true.");
    const std::string p = printer.operand(atoms[first]);
    const std::string q = printer.operand(atoms[second]);
    session.console().line(fmt::format("[{}] {}", ++count,
                                       relation == Relation::Implies    ? p + " implies " + q
                                       : relation == Relation::Excludes ? "not (" + p + " and " + q + ")"
                                                                        : p + " or " + q));
  }
  if (count == 0) session.console().line("** No lemma of that form makes the term true.");
}

}  // namespace

void inspect_boolean(Session& session, const ModulePtr& module, const Expr& term, Span where, bool grind) {
  if (!module->signature().is_boolean(term)) throw Error(where, "expected a term of sort Bool");
  const Reduction reduction =
      session.engine().reduce(*module, term,
                              {.rewrite_limit = session.switches.rewrite_limit,
                               .symbol_limit = static_cast<double>(session.switches.print_limit)});
  if (reduction.omitted_size > 0) {
    throw Error(where,
                fmt::format("the normal form has {:.3g} symbols, which is too many to show", reduction.omitted_size),
                "`set print limit` sets the limit");
  }
  auto& inspected = session.state<Inspected>();
  inspected = {module, Abstraction(module->signature(), reduction.result)};
  const Printer printer(*module);
  Console& console = session.console();
  if (grind) {
    console.write(ground_text(*module, reduction.result));
  } else {
    console.write(fmt::format("{}\n--> {}\n** Abstracted boolean term:\n  {}\n{}", printer.with_sort(term),
                              printer.operand(reduction.result), printer.operand(inspected.abstraction->skeleton()),
                              inspected.definitions()));
  }
  console.write(describe_caveats(printer, reduction));
}

std::span<const Command> boolean_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"binspect", "binspect [in MODULE :] TERM .", "Reduces a Boolean term, and names the atoms of the result.",
       binspect},
      {"bgrind", "bgrind [in MODULE :] TERM .", "Reduces a Boolean term, and prints an atom on each line.", binspect},
      {"bshow :bshow", "bshow [tree|grind]", "Prints the inspected term again.", show_abstraction},
      {"bresolve :bresolve", "bresolve [NUMBER] [all]",
       "Lists the smallest assignments to atoms that make the inspected term true, or all up to a size.", resolve},
      {"bguess :bguess bg :bg", "bguess imply|and|or [with PREDICATE]",
       "Lists the lemmas on two atoms that would make the inspected term true.", guess},
  });
  return kCommands;
}

}  // namespace doppio
