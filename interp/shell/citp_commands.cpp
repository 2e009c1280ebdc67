// CITP's commands, which all start with a colon.
#include "shell/citp_commands.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>

#include "module/builder.h"
#include "prove/citp/cimpa.h"
#include "prove/citp/induction.h"
#include "prove/knowledge.h"
#include "report/citp_text.h"
#include "report/html.h"
#include "report/proof_text.h"
#include "report/reduction_text.h"
#include "shell/cafeinmaude.h"
#include "shell/cimpa_script.h"
#include "shell/citp_reader.h"
#include "shell/command.h"
#include "shell/inspection.h"
#include "shell/proof_commands.h"
#include "support/budget.h"
#include "syntax/declaration_reader.h"

namespace doppio {
namespace citp {
namespace {

struct Definition {
  Tactics tactics;
  std::string text;
};

struct CriticalPairs {
  ModulePtr module;  // Of the goal in which they hold.
  Lemmas pairs;
};

struct State {
  std::shared_ptr<Proof> proof;    // A page of it may be made after the next one has begun.
  std::size_t context_axioms = 0;  // How many axioms of its own the proof's module had when it was last looked at.
  Flags flags;
  bool verbose = false;
  bool shows_searches = false;
  bool prints_messages = true;
  std::map<std::string, Definition> definitions;
  std::optional<CriticalPairs> critical;
  Theorems theorems;
  Certifier certifier;
};

Tools tools_of(Session& session) {
  return {session.engine(),
          session,
          describe_doubt,
          describe_case,
          session.switches.rewrite_limit,
          session.state<State>().flags};
}

// An `open` block may have gained equations since the goal was stated, which the proof then assumes.
void follow_block(Session& session, State& state, Span where) {
  Proof& proof = *state.proof;
  if (!proof.context()->base() || !session.workspace().is_open()) return;
  if (session.workspace().context(std::nullopt, where) != proof.context()) return;
  const auto axioms = proof.context()->own_axioms();
  for (const auto& axiom : axioms.first(axioms.size() - std::exchange(state.context_axioms, axioms.size()))) {
    proof.inherit({{Caveat::Kind::Trusted, quoted(*proof.context(), *axiom) + ", which was declared after the goal"}});
  }
}

Proof& proof_of(Session& session, Span where) {
  auto& state = session.state<State>();
  if (!state.proof) throw Error(where, "no proof has been begun", "write `:goal { eq ... = ... . }` first");
  follow_block(session, state, where);
  return *state.proof;
}

Goal& goal_named(Session& session, const Token& name) {
  Goal* goal = proof_of(session, name.span).find(name.view());
  if (!goal) throw Error(name.span, fmt::format("there is no goal {}", quote(name.view())), "`:show proof` lists them");
  return *goal;
}

// Null, with a warning, if the proof is complete.
Goal* target_of(Session& session, Span where) {
  Goal* goal = proof_of(session, where).target();
  if (!goal) session.warn(where, "all goals have been discharged, so this has no effect");
  return goal;
}

void publish(Session& session) {
  auto& state = session.state<State>();
  state.theorems.update(*state.proof);
  if (state.proof->certification() && state.proof->certification()->is_faulty()) session.mark_failed();
  if (session.options().strict && state.proof->certification() && state.proof->verdict() != Verdict::Proved)
    session.mark_failed();
  session.exports = {{"html", [proof = state.proof] { return page_of(outcome_of(proof)); }}};
  if (session.listener) session.listener->on_outcome(outcome_of(state.proof));
}

// The kernel has a rule for these, which needs no list of the values of a loose sort and keeps track of what is
// assumed.
std::optional<VerifyRequest> invariants_of(const State& state) {
  const Proof& proof = *state.proof;
  return state.flags.is_cimpa && !proof.inherits_caveats() && proof.root().is_proved() ? as_invariants(state.proof)
                                                                                       : std::nullopt;
}

// Whether or not the change is completed, the listener learns where the proof stands.
void change_proof(Session& session, FunctionRef<void()> change) {
  session.last_module = nullptr;
  auto& state = session.state<State>();
  Proof& proof = *state.proof;
  proof.reopen();
  state.theorems.update(proof);
  try {
    change();
    proof.inherit(state.theorems.embedded_in(*proof.context()));
    if (!invariants_of(state))
      proof.certify(tools_of(session), state.certifier, [&](const logic::Reading& reading) {
        std::vector<Hypothesis> lemmas = session.state<Knowledge>().theorems().lemmas(reading);
        std::ranges::move(state.theorems.lemmas(reading), std::back_inserter(lemmas));
        return lemmas;
      });
  } catch (...) {
    budget::begin_command();
    publish(session);
    throw;
  }
  publish(session);
}

enum class Manner { Command, Tactic, Automatic };

void run_tactics(Session& session, Goal& goal, const Tactics& tactics, Manner manner) {
  auto& state = session.state<State>();
  Tools tools = tools_of(session);
  tools.flags.spoiler |= manner == Manner::Automatic;
  CapturingConsole silence;
  ProofPrinter printer(state.prints_messages ? session.console() : silence, state.verbose, manner != Manner::Command);
  SearchPrinter search_printer(session.console(), *goal.module);
  const ScopedValue<SearchListener*> listening(session.searcher().listener,
                                               state.shows_searches ? &search_printer : nullptr);
  change_proof(session, [&] { state.proof->apply(tools, printer, goal, tactics); });
  if (const std::optional<VerifyRequest> request = invariants_of(state)) {
    session.console().line("** All goals are discharged, so the kernel is asked for the invariants.");
    session.exports.clear();
    run_verify(session, *request);
    // The steps that follow the script have no cases to show.
    session.exports.erase("score");
    return;
  }
  if (manner != Manner::Command || !std::holds_alternative<Instantiation>(tactics[0].action))
    session.console().write(describe_progress(*state.proof));
  if (state.flags.is_cimpa && state.proof->certification()) {
    session.conclude(outcome_of(state.proof));
  }
}

Tactics tactics_named(const State& state, TokenSpan names) {
  Tactics tactics;
  for (const Token& name : names) {
    const std::string lower = boost::to_lower_copy(name.text.str(), std::locale::classic());
    if (const auto defined = state.definitions.find(name.text.str()); defined != state.definitions.end()) {
      tactics.insert(tactics.end(), defined->second.tactics.begin(), defined->second.tactics.end());
    } else if (const auto built_in = std::ranges::find(built_in_tactics(), lower, &Tactic::name);
               built_in != built_in_tactics().end()) {
      tactics.push_back(*built_in);
    } else {
      std::vector<std::string_view> known;
      for (const Tactic& tactic : built_in_tactics()) known.push_back(tactic.name);
      for (const auto& definition : state.definitions) known.push_back(definition.first);
      throw Error(name.span, fmt::format("there is no tactic {}", quote(name.view())), suggest_spelling(lower, known));
    }
  }
  return tactics;
}

void begin_proof(Session& session, Reader& reader, const Token& keyword) {
  auto& state = session.state<State>();
  // The tactics that follow a faulty goal must not go to the proof before it.
  state.proof.reset();
  const std::vector<AxiomDecl> written = read_axioms(reader);
  const Span span = keyword.span.through(reader.lexer().after_last());
  const ModulePtr context = current_or_last_module(session, span);
  state.flags.is_cimpa = !session.workspace().has_context() || is_cimpa_script(keyword, *context, state.flags);
  Axioms sentences;
  for (const AxiomDecl& decl : written) sentences.push_back(Builder(*context, session).parse_axiom(decl));
  state.proof = std::make_shared<Proof>(context, std::move(sentences), span);
  Goal& root = state.proof->root();
  if (state.flags.is_cimpa) cimpa::take_on_trust(root, session.state<CafeInMaude>().proven_in(*context));
  state.context_axioms = context->own_axioms().size();
  session.console().write(fmt::format("** Beginning a new proof in {}\n{}** Initial goal (root) is generated. **\n",
                                      context->title, describe_goal(root)));
  publish(session);
}

void apply_tactics(Session& session, Reader& reader, const Token& keyword) {
  std::optional<Token> name;
  if (reader.accept("to")) {
    name = reader.word("the name of a goal");
    reader.accept(":");
  }
  const Tokens names = read_words(reader, "a tactic");
  if (!name && reader.accept_on_line("to")) name = reader.word("the name of a goal");
  const Tactics tactics = tactics_named(session.state<State>(), names);
  // In CiMPA each tactic goes to the goal whose turn it is.
  const bool one_by_one = session.state<State>().flags.is_cimpa && !name;
  for (std::size_t index = 0; index < (one_by_one ? tactics.size() : 1); ++index) {
    Goal* goal = name ? &goal_named(session, *name) : target_of(session, keyword.span);
    if (!goal) return;
    run_tactics(session, *goal, one_by_one ? Tactics{tactics[index]} : tactics, Manner::Tactic);
  }
}

void apply_automatically(Session& session, Reader& /*reader*/, const Token& keyword) {
  const Tactics tactics{{"si", Rule::Induction},
                        {"ca", Rule::CaseAnalysis},
                        {"tc", Rule::Constants},
                        {"ip", Rule::Implication},
                        {"rd", Rule::Reduction}};
  if (Goal* goal = target_of(session, keyword.span)) run_tactics(session, *goal, tactics, Manner::Automatic);
}

void apply_command(Session& session, Reader& reader, const Token& keyword) {
  const Tactic tactic = read_tactic(reader, keyword);
  if (Goal* goal = target_of(session, keyword.span)) run_tactics(session, *goal, {tactic}, Manner::Command);
}

void set_induction(Session& session, Reader& reader, const Token& keyword) {
  if (!reader.accept("on")) return apply_command(session, reader, keyword);
  const Tokens names = read_words(reader, "a variable");
  Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  goal->induction_variables = find_variables(*goal, names);
  std::string text = "**> Induction will be conducted on";
  for (const Expr& variable : goal->induction_variables) text += " " + Printer(*goal->module).with_sort(variable);
  session.console().line(text);
}

void define_tactic(Session& session, Reader& reader, const Token& /*keyword*/) {
  auto& state = session.state<State>();
  const std::string name = reader.word("a name for the tactic").text.str();
  reader.expect("=", "after the name");
  const Token start = reader.peek();
  Definition definition;
  if (starts_tactic(start)) {
    definition.tactics = {{name, read_tactic(reader, reader.next()).action}};
  } else {
    if (!start.is("(")) reader.fail_expecting("`:ctf`, `:csp`, `:init`, `:imp`, `:ind`, or tactics in parentheses");
    definition.tactics = tactics_named(state, read_words(reader, "a tactic"));
  }
  definition.text = start.span.through(reader.lexer().after_last()).text();
  session.console().line(fmt::format("{} defined as {}", name, definition.text));
  state.definitions[name] = std::move(definition);
}

void select_goal(Session& session, Reader& reader, const Token& keyword) {
  if (reader.accept(".")) return proof_of(session, keyword.span).select(nullptr);
  const Token name = reader.word("the name of a goal");
  Goal& goal = goal_named(session, name);
  if (goal.is_proved()) session.warn(name.span, fmt::format("goal {} has already been discharged", goal.name));
  proof_of(session, keyword.span).select(&goal);
  session.console().line(fmt::format(">> setting next default goal to \"{}\"", goal.name));
}

void advance_goal(Session& session, Reader& reader, const Token& keyword) {
  const Tokens names = read_words(reader, "the name of a goal");
  if (names.size() > 1) throw Error(names[1].span, "expected `)` after the name of the goal");
  Goal& goal = goal_named(session, names[0]);
  if (goal.is_proved()) session.warn(names[0].span, fmt::format("goal {} has already been discharged", goal.name));
  proof_of(session, keyword.span).advance(goal);
  session.console().line(fmt::format(">> setting next default goal to \"{}\"", goal.name));
}

void postpone_goal(Session& session, Reader& /*reader*/, const Token& keyword) {
  Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  proof_of(session, keyword.span).postpone(*goal);
  session.console().line(fmt::format(">> postponing goal \"{}\"", goal->name));
}

void roll_back(Session& session, Reader& reader, const Token& keyword) {
  reader.expect("back", "after `:roll`");
  Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  if (!goal->parent) return session.warn(keyword.span, "the target is the root, so there is nothing to roll back");
  Proof& proof = proof_of(session, keyword.span);
  change_proof(session, [&] { proof.roll_back(*goal); });
  session.console().line(fmt::format("**> :roll back\n    next default target is \"{}\"", proof.target()->name));
}

struct TermInGoal {
  const Goal& goal;
  Expr term;
};

// `[in GOAL :] TERM .`
TermInGoal read_term_in_goal(Session& session, Reader& reader, const Token& keyword) {
  std::optional<Token> name;
  if (reader.accept("in")) {
    name = reader.word("the name of a goal");
    reader.expect(":", "after the name of the goal");
  }
  const Tokens tokens = reader.until_period(keyword);
  if (tokens.empty()) throw Error(keyword.span, fmt::format("expected a term after {}", quote(keyword.view())));
  const Proof& proof = proof_of(session, keyword.span);
  const Goal& goal = name ? goal_named(session, *name) : proof.target() ? *proof.target() : proof.root();
  return {goal, Builder(*goal.module, session).parse_term(tokens)};
}

void inspect_in_goal(Session& session, Reader& reader, const Token& keyword) {
  const auto [goal, term] = read_term_in_goal(session, reader, keyword);
  inspect_boolean(session, goal.module, term, keyword.span, keyword.is(":bgrind"));
}

void reduce_in_goal(Session& session, Reader& reader, const Token& keyword) {
  const auto [goal, term] = read_term_in_goal(session, reader, keyword);
  const Printer printer(*goal.module);
  const ReduceOptions options{.transitions = keyword.is(":exec"),
                              .behavioural = keyword.is(":bred"),
                              .rewrite_limit = session.switches.rewrite_limit,
                              .symbol_limit = static_cast<double>(session.switches.print_limit)};
  const std::string_view verb = options.transitions ? "execute" : options.behavioural ? "behavioural reduce" : "reduce";
  session.console().line(fmt::format("-- {} in #Goal-{} : {}", verb, goal.name, printer.with_sort(term)));
  SearchPrinter search_printer(session.console(), *goal.module);
  const ScopedValue<SearchListener*> listening(session.searcher().listener, &search_printer);
  session.last_module = goal.module;
  session.last_revision = goal.module->revision();
  const Reduction reduction = session.engine().reduce(*goal.module, term, options);
  session.console().write(printer.with_sort(reduction.result, reduction.sort) + "\n" +
                          describe_caveats(printer, reduction));
}

void find_critical_pairs(Session& session, Reader& reader, const Token& keyword) {
  auto& state = session.state<State>();
  state.critical.reset();
  const AxiomReference first = read_reference(reader);
  reader.expect("><", "between the two equations");
  const AxiomReference second = read_reference(reader);
  const Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  state.critical = {goal->module, critical_pairs(tools_of(session), *goal, first, second)};
  const Printer printer(*goal->module);
  session.console().line(state.critical->pairs.axioms.empty() ? "[cp] there is no critical pair" : "[cp] :");
  for (int number = 0; const Axiom& pair : state.critical->pairs.axioms) {
    session.console().line(fmt::format("  ({}) {}\n    => {}{}", ++number, printer.with_sort(pair.lhs),
                                       printer.with_sort(pair.rhs),
                                       pair.condition ? "\n    if " + printer.term(pair.condition) : ""));
  }
}

void add_lemmas(Session& session, Goal& goal, const Lemmas& lemmas, const std::string& heading) {
  change_proof(session, [&] { assume(goal, lemmas); });
  session.console().line(heading);
  for (const Axiom& axiom : lemmas.axioms) session.console().line("  " + Printer(*goal.module).axiom(axiom));
}

void add_critical_pairs(Session& session, Reader& reader, const Token& keyword) {
  const bool backward = keyword.is(":backward");
  if (backward && !reader.peek().is("equation") && !reader.peek().is("rule"))
    reader.fail_expecting("`equation` or `rule`");
  const std::string_view form = backward ? reader.next().view() : keyword.view().substr(1);
  Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  const std::optional<CriticalPairs>& critical = session.state<State>().critical;
  if (!critical || critical->pairs.axioms.empty() || !goal->module->includes(critical->module.get()))
    throw Error(keyword.span, fmt::format("no critical pair has been found in goal {}", goal->name),
                "`:cp` finds them");
  Lemmas lemmas = critical->pairs;
  for (Axiom& pair : lemmas.axioms) {
    if (backward) std::swap(pair.lhs, pair.rhs);
    if (form == "rule") pair.kind = AxiomKind::Transition;
  }
  add_lemmas(session, *goal, lemmas, fmt::format("[cp] added cp {} to goal \"{}\":", form, goal->name));
}

void use_theorems(Session& session, Reader& reader, const Token& keyword) {
  const Tokens labels = read_words(reader, "a label");
  Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  const Theorems& theorems = session.state<State>().theorems;
  add_lemmas(session, *goal, Theorems::as_lemmas(theorems.labelled(*goal->module, labels)),
             fmt::format("** In goal \"{}\", use the following sentences as new axioms:", goal->name));
}

std::optional<Attributes> read_laws(Reader& reader) {
  if (!reader.peek().is("{")) return std::nullopt;
  std::optional<Attributes> attributes;
  for (const Token& word : reader.until_closing(reader.next())) {
    if (!attributes) attributes.emplace();
    const bool assoc = word.is("assoc") || word.is("associative");
    if (!assoc && !word.is("comm") && !word.is("commutative")) throw Error(word.span, "expected `assoc` or `comm`");
    (assoc ? attributes->assoc : attributes->comm) = true;
  }
  return attributes;
}

void embed_theorems(Session& session, Reader& reader, const Token& keyword) {
  const Tokens labels = read_words(reader, "a label");
  const std::optional<Attributes> attributes = read_laws(reader);
  const bool existing = reader.accept("into");
  if (!existing) reader.expect("as", "or `into`, and the name of a module");
  const Token name = reader.word("the name of a module");
  Theorems& theorems = session.state<State>().theorems;
  const ModulePtr source =
      existing ? session.library().find(name.text, name.span) : proof_of(session, keyword.span).context();
  if (existing && source->from_prelude) throw Error(name.span, "a module of the prelude cannot be changed");
  const Theorems::Selection chosen = theorems.labelled(*source, labels);
  theorems.embed(tools_of(session), *source, chosen, attributes, span_of(labels), [&] {
    if (existing) return ModulePtr(source);
    session.console().line("-- defining module " + name.text.str());
    ModuleDecl decl;
    decl.name = name;
    ModulePtr module = session.library().define(std::move(decl));
    module->add_import({source});
    return module;
  });
  for (const Theorems::Theorem& theorem : chosen) {
    session.console().line(fmt::format("[:embed] adding {} into module {}\n  {}",
                                       attributes ? "operator theory" : "axiom", name.view(),
                                       Printer(*source).axiom(theorem.sentence)));
  }
  // The library renews the importers that have names; an `open` block or a selected sum has none.
  if (!existing || !session.workspace().has_context()) return;
  const ModulePtr current = session.workspace().context(std::nullopt, keyword.span);
  if (current != source && current->includes(source.get())) current->restructure();
}

void add_theory(Session& session, Reader& reader, const Token& keyword) {
  const auto decl = std::get<OpDecl>(read_declaration(reader, {Name("op"), keyword.starts_line, keyword.span}));
  Goal* goal = target_of(session, keyword.span);
  if (!goal) return;
  const Theorems& all = session.state<State>().theorems;
  const Lemmas theorems = Theorems::as_lemmas(all.valid_in(*goal->module));
  change_proof(session, [&] { assume_attributes(tools_of(session), *goal, decl, theorems); });
  session.console().line(fmt::format("** In goal \"{}\": {}", goal->name,
                                     Printer(*goal->module).declaration(*goal->module->own_operators().back())));
}

void set_order(Session& session, Reader& reader, const Token& keyword) {
  const Tokens tokens = reader.until_closing(reader.expect("(", "before the constructors"));
  const auto& proof = session.state<State>().proof;
  const ModulePtr module = proof ? proof->context() : session.workspace().context(std::nullopt, keyword.span);
  std::vector<Name> order;
  for (TokenSpan rest = tokens; !rest.empty();) {
    const TokenSpan written = rest.first(find_outside_parentheses(rest, ","));
    if (written.empty()) throw Error(rest[0].span, "expected a constructor before this comma");
    const Name name = order.emplace_back(name_of_form(form_of(written)));
    const auto is_it = [&](const Operator* op) { return op->name == name && op->attributes.constr; };
    if (std::ranges::none_of(module->signature().operators(), is_it))
      session.warn(span_of(written), fmt::format("{} is not a constructor, and is ignored", quote(name.view())));
    rest = rest.subspan(std::min(written.size() + 1, rest.size()));
  }
  session.state<State>().flags.constructor_order = std::move(order);
}

void change_flag(Session& session, const Token& name, const Token& value) {
  auto& state = session.state<State>();
  const std::map<std::string_view, bool*> flags{{"verbose", &state.verbose},
                                                {"show-rwl", &state.shows_searches},
                                                {"spoiler", &state.flags.spoiler},
                                                {"print-message", &state.prints_messages},
                                                {"normalize-init", &state.flags.normalise_instances},
                                                {"normalize-lhs", &state.flags.normalise_left_sides}};
  if (!name.is("all") && !flags.contains(name.view()))
    throw Error(name.span, fmt::format("there is no flag {}", quote(name.view())), "`:set(all, show)` lists them");
  if (!is_one_of(value.view(), {"on", "off", "show"})) throw Error(value.span, "expected `on`, `off` or `show`");
  for (const auto& [each, flag] : flags) {
    if (!name.is("all") && !name.is(each)) continue;
    if (value.is("show")) {
      session.console().line(fmt::format("- Flag {} is {}", each, *flag ? "on" : "off"));
    } else {
      *flag = value.is("on");
    }
  }
}

void set_flag(Session& session, Reader& reader, const Token& keyword) {
  const Tokens words = read_words(reader, "a flag");
  if (words.size() != 2) throw Error(keyword.span, "expected `(FLAG, on)`, `(FLAG, off)` or `(FLAG, show)` after this");
  change_flag(session, words[0], words[1]);
  if (!words[1].is("show"))
    session.console().line(fmt::format("-- setting flag {} to {}", words[0].view(), words[1].view()));
}

void switch_flag(Session& session, Reader& reader, const Token& keyword) {
  const Token name = keyword.is(":normalize") ? Token{Name("normalize-init"), false, keyword.span} : keyword.suffix(1);
  change_flag(session, name, reader.word("`on` or `off`"));
}

void reset(Session& session, Reader& /*reader*/, const Token& /*keyword*/) {
  session.state<State>().proof.reset();
  session.console().line("** !! Discarding the current proof...");
}

void show_goals(Session& session, Reader& reader, const Token& keyword) {
  Tokens words = reader.line();
  if (words.empty() && keyword.is(":desc")) words = {{Name("goal"), false, keyword.span}};
  if (words.empty() ||
      !is_one_of(words[0].view(), {"proof", "goal", "unproved", "unp", "discharged", "proved", "def", "defs"})) {
    throw Error(words.empty() ? keyword.span : words[0].span,
                "expected `proof`, `goal`, `unproved`, `discharged` or `def` after " + quote(keyword.view()));
  }
  show_citp(session, words, keyword.view().starts_with(":desc"));
}

}  // namespace
}  // namespace citp

void show_citp(Session& session, TokenSpan words, bool describe) {
  using namespace citp;
  const auto& state = session.state<State>();
  Console& console = session.console();
  const Token& topic = words[0];
  if (topic.is("discharged") || topic.is("proved")) return console.write(describe_theorems(state.theorems));
  if (topic.view().starts_with("def")) {
    for (const auto& [name, definition] : state.definitions) console.line(name + " = " + definition.text);
    return;
  }
  if (!state.proof) return session.warn(topic.span, "no proof has been begun");
  const Proof& proof = *state.proof;
  if (topic.is("proof")) return console.write(describe ? describe_proof(proof) : describe_tree(proof));
  if (topic.is("goal") && words.size() > 1) return console.write(describe_goal(goal_named(session, words[1])));
  if (topic.is("goal")) return console.write(describe_goal(proof.target() ? *proof.target() : proof.root()));
  for (const Goal* goal : proof.open_goals()) console.write(describe_goal(*goal));
  if (proof.root().is_proved()) console.line("** No goal is open.");
}

std::span<const Command> citp_commands() {
  using namespace citp;
  static constexpr auto kCommands = std::to_array<Command>({
      {":goal", ":goal { AXIOM . ... }", "Begins a CITP proof of the sentences in the current module.", begin_proof},
      {":apply", ":apply [to GOAL] (TACTIC ...)",
       "Applies SI, CA, TC, IP, IP+, RD, RD-, NF, CT, SOLVE or defined tactics, each to all goals that the last one "
       "made.",
       apply_tactics},
      {":auto", ":auto", "Applies (SI CA TC IP RD), with the spoiler on.", apply_automatically},
      {":ind",
       ":ind on (VARIABLE ...) | :ind { on (VARIABLE) base (TERM . ...) [hypo (TERM . ...)] step (TERM . ...) }",
       "Names the variables for SI, or applies a scheme of induction.", set_induction},
      {":ctf :ctf-", ":ctf { eq L = R . } | :ctf [TERM .]",
       "Splits the goal on whether an equation holds, or on the constructors of a term.", apply_command},
      {":csp :csp-", ":csp { eq L = R . ... }", "Splits the goal into one case for each equation.", apply_command},
      {":cvs :csv", ":cvs [TERM .] | :csv [TERM .]",
       "Splits on a sequence: it is empty, or has each kind of element first; with `:csv`, last.", apply_command},
      {":init", ":init [as LABEL] {[LABEL] | (AXIOM .)} [by { VARIABLE <- TERM ; ... }]",
       "Assumes an instance of an axiom in the goal.", apply_command},
      {":imp :imply", ":imp [LABEL] [by { VARIABLE <- TERM ; ... }]",
       "Makes an instance of an axiom a premise of the goal's sentences.", apply_command},
      {":def :define", ":def NAME = {:ctf ... | :csp ... | :init ... | :imp ... | :ind {...} | (TACTIC ...)}",
       "Names a tactic for `:apply`.", define_tactic},
      {":select", ":select GOAL", "Makes a goal the target of the next tactic.", select_goal},
      {":sel", ":sel(GOAL)", "Puts a goal, and those that will come of it, before the other open goals.", advance_goal},
      {":postpone", ":postpone .", "Puts the target after the other open goals.", postpone_goal},
      {":roll", ":roll back", "Undoes the step that made the target goal.", roll_back},
      {":red :lred :exec :bred", ":red [in GOAL :] TERM .", "Rewrites a term under the assumptions of a goal.",
       reduce_in_goal},
      {":binspect :bgrind", ":binspect [in GOAL :] TERM .", "Like `binspect` and `bgrind`, in a goal.",
       inspect_in_goal},
      {":cp", ":cp {[LABEL] | (AXIOM .)} >< {[LABEL] | (AXIOM .)}", "Finds the critical pairs of two equations.",
       find_critical_pairs},
      {":equation :rule :backward", ":equation | :rule | :backward {equation | rule}",
       "Assumes the last critical pairs in the goal.", add_critical_pairs},
      {":use", ":use (LABEL ...)", "Assumes sentences that earlier proofs discharged.", use_theorems},
      {":embed", ":embed (LABEL ...) [{assoc | comm}] {as | into} MODULE",
       "Puts discharged sentences into a module, as axioms or as attributes.", embed_theorems},
      {":theory", ":theory OPERATOR : SORT SORT -> SORT { ATTRIBUTE ... }",
       "Gives an operator equational attributes in the goal.", add_theory},
      {":order", ":order (CONSTRUCTOR, ...)", "Sets the order of the cases of SI and `:ctf`.", set_order},
      {":show :sh :describe :desc",
       ":show {proof | goal [GOAL] | unproved | discharged | def} | :describe proof | :desc .",
       "Shows the proof or a part of it.", citp::show_goals},
      {":set", ":set(FLAG, {on | off | show_goals})", "Sets or shows a flag of CITP; `all` names them all.", set_flag},
      {":verbose :spoiler :normalize", ":verbose {on | off} | :spoiler {on | off} | :normalize {on | off}",
       "Whether new goals are shown; are tried with RD; whether `:init` reduces its instance.", switch_flag},
      {":reset", ":reset", "Discards the proof.", citp::reset},
  });
  return kCommands;
}

}  // namespace doppio
