// `show`, `describe`, and the other commands that look at modules.
#include <fmt/format.h>

#include <charconv>
#include <ctime>

#include "module/builder.h"
#include "report/module_text.h"
#include "report/reduction_text.h"
#include "shell/citp_commands.h"
#include "shell/command.h"
#include "shell/stepping.h"
#include "syntax/declaration_reader.h"
#include "syntax/module_expr_reader.h"

namespace doppio {
namespace {

const Module& searched_module(Session& session, Span where) {
  if (!session.last_module || session.last_module->revision() != session.last_revision ||
      !session.searcher().last_graph()) {
    throw Error(where, "the last reduction made no search");
  }
  return *session.last_module;
}

// `k` or `d-k`.
StateName read_state_name(const Token& token) {
  const std::string_view text = token.view();
  StateName name;
  std::from_chars_result read = std::from_chars(text.data(), text.data() + text.size(), name.number);
  if (read.ec == std::errc() && read.ptr != text.data() + text.size() && *read.ptr == '-') {
    name.nesting = name.number;
    read = std::from_chars(read.ptr + 1, text.data() + text.size(), name.number);
  }
  if (read.ec != std::errc() || read.ptr != text.data() + text.size())
    throw Error(token.span, "expected the number of a state, such as `3` or `0-3`");
  return name;
}

void show_path(Session& session, const Tokens& words) {
  const Module& module = searched_module(session, span_of(words));
  const std::optional<Searcher::Place> place = session.searcher().find(read_state_name(words.back()));
  if (!place) throw Error(words.back().span, fmt::format("the last search has no state {}", words.back().view()));
  SearchPrinter printer(session.console(), module);
  if (words[0].is("state")) return printer.show_state(session.searcher(), *place);
  printer.show_path(session.searcher(), *place, words.size() > 2 && words[1].is("labels"));
}

void show_graph(Session& session, const Tokens& words) {
  const Module& module = searched_module(session, span_of(words));
  const SearchGraph& graph = *session.searcher().last_graph();
  if (graph.arcs.size() > SearchGraph::kMostArcs) {
    throw Error(span_of(words), fmt::format("only a graph of at most {} arcs can be shown", SearchGraph::kMostArcs));
  }
  SearchPrinter(session.console(), module).show_graph(session.searcher(), graph);
}

// What follows the word that says what to show.
struct Request {
  Session& session;
  Reader& reader;
  Token topic;
  Extent extent;

  [[nodiscard]] ModulePtr module() const { return read_module_or_current(session, reader, topic.span); }
  [[nodiscard]] ModulePtr current() const { return session.workspace().context(std::nullopt, topic.span); }
  [[nodiscard]] Tokens words(std::string_view what) const {
    Tokens tokens = reader.line();
    if (tokens.empty()) throw Error(topic.span, fmt::format("expected {} after this", what));
    return tokens;
  }
  void write(const std::string& text) const { session.console().write(text); }
};

template <auto Part, auto... Arguments>
void show_part(const Request& request) {
  const ModulePtr module = request.module();
  request.write((ModuleText(*module, request.extent).*Part)(Arguments...));
}

constexpr char kNoMargin[] = "";

void show_axioms(const Request& request) {
  const ModulePtr module = request.module();
  std::optional<AxiomKind> kind;
  if (!request.topic.is("axioms")) kind = request.topic.is("trans") ? AxiomKind::Transition : AxiomKind::Equation;
  request.write(ModuleText(*module, request.extent).axioms("", kind));
}

void show_module(const Request& request) {
  if (request.reader.accept_on_line("tree")) return show_part<&ModuleText::import_tree>(request);
  show_part<&ModuleText::whole>(request);
}

void show_sort(const Request& request) {
  const Token name = request.words("a sort").front();
  const ModulePtr module = request.current();
  request.write(ModuleText(*module, request.extent).sort(module->sort(name)));
}

void show_operator(const Request& request) {
  const Tokens words = request.words("an operator");
  const ModulePtr module = request.current();
  const std::string text = ModuleText(*module, request.extent).operators_named(name_of_form(form_of(words)));
  if (!text.empty()) return request.write(text);
  std::vector<std::string_view> known;
  for (const Operator* op : module->signature().operators()) known.push_back(op->name.view());
  throw Error(span_of(words), fmt::format("{} has no operator {}", module->title, quote(text_of(words))),
              suggest_spelling(text_of(words), known));
}

void show_rule(const Request& request) {
  const Token name = request.words("a label or a number").front();
  const ModulePtr module = request.current();
  for (const Axiom& axiom : axioms_named(*module, name)) request.write(Printer(*module).axiom(axiom, "\n   ") + "\n");
}

void show_parameter(const Request& request) {
  const Token name = request.reader.word("the name of a parameter");
  const ModulePtr module = request.module();
  for (const Module* parameter : module->parameters()) {
    if (parameter->name == name.text) return request.write(ModuleText(*parameter, request.extent).whole());
  }
  throw Error(name.span, fmt::format("{} has no parameter {}", module->title, quote(name.view())));
}

void show_import(const Request& request) {
  const Token number = request.reader.word("the number of an import");
  const ModulePtr module = request.module();
  std::size_t count = 0;
  for (const Import& import : (module->base() ? module->base() : module)->imports()) {
    if (!import.module->is_parameter && number.is(std::to_string(++count)))
      return request.write(ModuleText(*import.module, request.extent).whole());
  }
  throw Error(number.span, fmt::format("expected a number from 1 to {}", count));
}

void show_view(const Request& request) {
  const Token name = request.words("the name of a view").front();
  const ViewDecl* view = request.session.library().view(name.text);
  if (!view) throw Error(name.span, fmt::format("unknown view {}", quote(name.view())));
  request.write(view_text(*view));
}

void show_names(const Request& request) {
  request.reader.accept_on_line(".");
  const Library& library = request.session.library();
  std::vector<std::string_view> names;
  if (request.topic.is("features")) {
    for (const Name feature : request.session.features) names.push_back(feature.view());
  } else {
    for (const Name name : request.topic.is("views") ? library.view_names() : library.module_names())
      names.push_back(name.view());
  }
  if (request.topic.is("modules") && request.extent == Extent::All) {
    for (const PreludeFile& file : prelude_files()) add_unique(names, file.module);
  }
  std::ranges::sort(names);
  for (const std::string_view name : names) request.session.console().line(name);
}

void show_switches(const Request& request) {
  const Tokens words = request.reader.line();
  const std::string prefix = request.topic.is("limit") ? "rwt" : request.topic.is("stop") ? "stop" : text_of(words);
  const std::string text = describe_switches(request.session, prefix);
  if (text.empty()) throw Error(span_of(words), fmt::format("there is no switch {}", quote(prefix)));
  request.write(text);
}

// `term`, `subterm` or `tree`; after `term`, perhaps a name that `let` has bound.
void show_term(const Request& request) {
  Tokens words = request.reader.line();
  const bool with_tree = !words.empty() && is_one_of(words.back().view(), {"tree", "graph"});
  if (with_tree) words.pop_back();
  ModulePtr module;
  Expr term;
  if (words.empty()) {
    const FocusInModule current = current_focus(request.session, request.topic.span);
    module = current.module;
    term = is_one_of(request.topic.view(), {"term", "tree"}) ? current.focus.term() : current.focus.chosen().part();
  } else {
    module = request.current();
    term = module->lookup(words[0].text);
    if (!term) throw Error(words[0].span, fmt::format("{} is not bound by `let`", quote(words[0].view())));
  }
  const Switches& switches = request.session.switches;
  if (!request.topic.is("tree")) request.write(styled_term(*module, switches.style, term) + "\n");
  if (with_tree || request.topic.is("tree")) request.write(term_tree(*module, term, switches.verbose));
}

void show_bindings(const Request& request) {
  const ModulePtr module = request.module();
  if (request.topic.is("context")) request.write("-- current context : " + module->title + "\n");
  std::vector<std::string_view> names = module->names();
  names.erase(std::unique(names.begin(), names.end()), names.end());
  for (const std::string_view name : names) {
    const Expr value = module->lookup(Name(name));
    const bool is_declared_variable = value && value.is_variable() && value.name() == name;
    if (!value || is_declared_variable || (name.starts_with("$$") && !request.topic.is("context"))) continue;
    request.write(fmt::format("{} = {}\n", name, Printer(*module).with_sort(value)));
  }
}

void show_pending(const Request& request) {
  request.reader.accept_on_line(".");
  const FocusInModule current = current_focus(request.session, request.topic.span);
  const Printer printer(*current.module);
  if (current.focus.pending().empty()) request.write("no condition is pending\n");
  std::size_t number = 0;
  for (const Focus::Pending& step : current.focus.pending()) {
    request.write(fmt::format("{:>3}| in {}  at {}\n   | rule {}\n   | condition {}  replacement {}\n", ++number,
                              printer.term(step.place.whole), printer.term(step.place.part()), printer.axiom(step.rule),
                              printer.operand(step.condition), printer.operand(step.replacement)));
  }
}

void show_search(const Request& request) {
  Tokens words = request.reader.line();
  words.insert(words.begin(), request.topic);
  (request.topic.is("sch") ? show_graph : show_path)(request.session, words);
}

void show_time(const Request& request) {
  request.write(fmt::format("{:.3f} sec of processor time\n", static_cast<double>(std::clock()) / CLOCKS_PER_SEC));
}

void show_memo(const Request& request) { request.write("no memo table outlasts its reduction\n"); }

void show_proof(const Request& request) {
  Tokens words = request.reader.line();
  words.insert(words.begin(), request.topic);
  show_citp(request.session, words, request.extent != Extent::Own);
}

void show_topics(const Request& request);

struct Topic {
  std::string_view word;
  std::string_view usage;  // Empty for another spelling.
  void (*show)(const Request&);
};

constexpr auto kTopics = std::to_array<Topic>({
    {"module", "[all] [module [tree]] [MODULE]", show_module},
    {"sorts", "[all] sorts [MODULE]", show_part<&ModuleText::sorts>},
    {"ops", "[all] ops [MODULE]", show_part<&ModuleText::operators>},
    {"sign", "[all] sign [MODULE]", show_part<&ModuleText::signature, kNoMargin>},
    {"vars", "vars [MODULE]", show_part<&ModuleText::variables, kNoMargin>},
    {"axioms", "[all] axioms|eqs|trans [MODULE]", show_axioms},
    {"eqs", "", show_axioms},
    {"trans", "", show_axioms},
    {"rules", "[all] rules [MODULE]", show_part<&ModuleText::rules>},
    {"params", "params [MODULE]", show_part<&ModuleText::parameters>},
    {"subs", "subs [MODULE]", show_part<&ModuleText::imports, kNoMargin>},
    {"param", "param NAME [MODULE]", show_parameter},
    {"sub", "sub NUMBER [MODULE]", show_import},
    {"sort", "sort SORT", show_sort},
    {"op", "op OPERATOR", show_operator},
    {"rule", "rule [MODULE].LABEL", show_rule},
    {"view", "view VIEW", show_view},
    {"modules", "[all] modules | views | features", show_names},
    {"views", "", show_names},
    {"features", "", show_names},
    {"term", "term [NAME] [tree] | subterm [tree] | tree", show_term},
    {"subterm", "", show_term},
    {"selection", "", show_term},
    {"tree", "", show_term},
    {"context", "context | let", show_bindings},
    {"let", "", show_bindings},
    {"pending", "pending", show_pending},
    {"path", "path [labels] STATE | state STATE | sch graph", show_search},
    {"state", "", show_search},
    {"sch", "", show_search},
    {"switches", "switches [NAME] | limit | stop", show_switches},
    {"switch", "", show_switches},
    {"limit", "", show_switches},
    {"stop", "", show_switches},
    {"time", "time", show_time},
    {"memo", "", show_memo},
    {"proof", "proof | goal [GOAL] | unproved | discharged", show_proof},
    {"goal", "", show_proof},
    {"unproved", "", show_proof},
    {"discharged", "", show_proof},
    {"?", "", show_topics},
});

void show_topics(const Request& request) {
  for (const Topic& topic : kTopics) {
    if (!topic.usage.empty()) request.write(fmt::format("  show {}\n", topic.usage));
  }
}

void show(Session& session, Reader& reader, const Token& keyword) {
  const bool describes = keyword.view().starts_with("desc");
  const Extent usual = describes || session.switches.all_axioms ? Extent::Imported : Extent::Own;
  const Extent extent = reader.accept_on_line("all") ? Extent::All : usual;
  const auto topic =
      reader.line_continues() ? std::ranges::find(kTopics, reader.peek().view(), &Topic::word) : kTopics.end();
  if (topic == kTopics.end()) return show_module({session, reader, keyword, extent});
  topic->show({session, reader, reader.next(), extent});
}

void names(Session& session, Reader& reader, const Token& keyword) {
  show_part<&ModuleText::names>({session, reader, keyword, Extent::Imported});
}

void look_up(Session& session, Reader& reader, const Token& keyword) {
  const Request request{session, reader, reader.expect("up", "after `look`"), Extent::All};
  const std::optional<ModuleExpr> named = read_context(reader);
  const Tokens words = request.words("a name");
  const ModulePtr module = session.workspace().context(named, keyword.span);
  const std::string text = ModuleText(*module, Extent::All).origins(name_of_form(form_of(words)));
  request.write(text.empty() ? fmt::format("nothing in {} is called {}\n", module->title, quote(text_of(words)))
                             : text);
}

void inspect_module(Session& session, Reader& reader, const Token& keyword) {
  const Tokens tokens = reader.line();
  if (tokens.empty()) {
    const FocusInModule current = current_focus(session, keyword.span);
    return session.console().write(term_tree(*current.module, current.focus.term(), true));
  }
  const ModulePtr module = session.workspace().context(std::nullopt, keyword.span);
  session.console().write(term_tree(*module, Builder(*module, session).parse_term(tokens), true));
}

}  // namespace

ModulePtr read_module_or_current(Session& session, Reader& reader, Span where) {
  std::optional<ModuleExpr> named;
  if (reader.line_continues() && !reader.peek().is(".")) named = read_module_expr_on_line(reader);
  reader.accept_on_line(".");
  return session.workspace().context(named, where);
}

std::span<const Command> show_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"show sh", "show [TOPIC] [MODULE]",
       "Shows a module, a part of one, a term, a search or the switches. `show ?` lists the topics.", show},
      {"describe desc", "describe [TOPIC] [MODULE]", "Like `show`, with what the module imports.", show},
      {"names name", "names [MODULE]", "Lists what the module names, and where each is declared.", names},
      {"look", "look up [in MODULE :] NAME", "Says what a name means, and where it is declared.", look_up},
      {"inspect inspect-term", "inspect [TERM] .", "Draws a term as a tree, with the sort of each part.",
       inspect_module},
  });
  return kCommands;
}

}  // namespace doppio
