// Rewriting by hand: `start`, `choose`, `apply`, `match`, `unify` and `find`.
#include <fmt/format.h>

#include "logic/expr_unifier.h"
#include "module/builder.h"
#include "module/numbering.h"
#include "report/reduction_text.h"
#include "shell/command.h"
#include "shell/stepping.h"
#include "shell/subject.h"

namespace doppio {
namespace {

// `inside` is what stands between the brackets.
Selector parse_positions(Selector::Kind kind, TokenSpan inside, Span span) {
  Selector selector{kind, {}, span};
  for (const Token& token : inside) {
    for (std::string_view rest = token.view(); !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find_first_of(".,"));
      const std::optional<std::uint64_t> number = read_natural(word);
      if (!word.empty() && !number) throw Error(token.span, "expected the number of an argument");
      if (number) selector.numbers.push_back(*number);
      rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
  }
  if (kind != Selector::Kind::Arguments && selector.numbers.empty()) throw Error(span, "this selects nothing");
  if (kind == Selector::Kind::Range && selector.numbers.size() > 2) throw Error(span, "expected `[N]` or `[N .. M]`");
  return selector;
}

// `before` is the word that the selectors follow.
std::vector<Selector> parse_selectors(TokenSpan tokens, Span before) {
  constexpr std::string_view kExpected = "expected `top`, `subterm`, `(2 1)`, `[2 .. 3]` or `{1, 3}`";
  std::vector<Selector> selectors;
  for (;;) {
    if (tokens.empty()) throw Error(before.just_after(), std::string(kExpected));
    const Token& first = tokens[0];
    const std::size_t last = first.nesting() > 0 ? find_closing(tokens, 0) : 0;
    if (is_one_of(first.view(), {"top", "term", "subterm"})) {
      selectors.push_back({first.is("subterm") ? Selector::Kind::Chosen : Selector::Kind::Top});
    } else if (last == 0 || last == tokens.size()) {
      throw Error(first.span, std::string(kExpected));
    } else {
      using enum Selector::Kind;
      selectors.push_back(parse_positions(first.is("(")   ? Arguments
                                          : first.is("[") ? Range
                                                          : Subset,
                                          tokens.subspan(1, last - 1), span_of(tokens.first(last + 1))));
    }
    if (last + 1 == tokens.size()) return selectors;
    if (!tokens[last + 1].is("of")) throw Error(tokens[last + 1].span, "expected `of`, or the end of the command");
    before = tokens[last + 1].span;
    tokens = tokens.subspan(last + 2);
  }
}

// `X = t, Y = u`, for the variables of `rule`.
Substitution parse_instance(Session& session, Module& module, const Axiom& rule, TokenSpan tokens) {
  const Exprs variables = rule.variables();
  const auto starts_binding = [&](std::size_t at) { return at + 2 < tokens.size() && tokens[at + 1].is("="); };
  Substitution instance;
  for (std::size_t at = 0; at < tokens.size();) {
    if (!starts_binding(at)) throw Error(tokens[at].span, "expected `VARIABLE = TERM`");
    std::size_t end = find_outside_parentheses(tokens, ",", at + 3);
    while (end < tokens.size() && !starts_binding(end + 1)) end = find_outside_parentheses(tokens, ",", end + 1);
    const std::string_view name = tokens[at].view().substr(0, tokens[at].view().find(':'));
    const auto variable = std::ranges::find(variables, Name(name), &Expr::name);
    if (variable == variables.end())
      throw Error(tokens[at].span, fmt::format("the axiom has no variable {}", quote(name)));
    const TokenSpan text = tokens.subspan(at + 2, end - at - 2);
    const Signature& signature = module.signature();
    const Expr value = Builder(module, session).parse_term(text, signature.sort_of(*variable));
    if (!signature.sorts().leq(signature.sort_of(value), signature.sort_of(*variable))) {
      throw Error(span_of(text),
                  fmt::format("this term does not have the sort of {}", Printer(module).with_sort(*variable)));
    }
    instance.push_back({*variable, value});
    at = end + 1;
  }
  return instance;
}

Axiom reversed(Axiom axiom) {
  std::swap(axiom.lhs, axiom.rhs);
  return axiom;
}

void remember(Session& session, const FocusInModule& current) {
  current.module->bind(Name("$$term"), current.focus.term());
  current.module->bind(Name("$$subterm"), current.focus.chosen().part());
  session.term_module = current.module;
}

std::string term_and_sort(const Module& module, const Expr& term) {
  const Signature& signature = module.signature();
  return Printer(module).operand(term) + " : " + signature.sorts().display_name(signature.sort_of(term));
}

void conclude_step(Session& session, const FocusInModule& current) {
  Console& console = session.console();
  Focus& focus = current.focus;
  while (!focus.pending().empty()) {
    console.line(
        fmt::format("-- condition({}) {}", focus.pending().size(), term_and_sort(*current.module, focus.term())));
    const std::optional<bool> holds = focus.settle();
    if (!holds) break;
    console.line(*holds ? "-- condition is satisfied, applying rule"
                        : "-- condition is not satisfied, rule not applied");
  }
  if (focus.pending().empty()) console.line("result " + term_and_sort(*current.module, focus.term()));
  remember(session, current);
}

void start(Session& session, Reader& reader, const Token& keyword) {
  const Subject subject = read_subject(session, reader, keyword);
  auto& focus = session.state<Focus>();
  focus = Focus(subject.term);
  remember(session, {subject.module, focus});
}

void choose(Session& session, Reader& reader, const Token& keyword) {
  const std::vector<Selector> selectors = parse_selectors(reader.line(), keyword.span);
  const FocusInModule current = current_focus(session, keyword.span);
  std::vector<Selector> relative = selectors;
  if (selectors.back().kind != Selector::Kind::Top) relative.push_back({Selector::Kind::Chosen});
  current.focus.choose(current.focus.locate(current.module->signature(), relative));
  remember(session, current);
}

void reduce_part(Session& session, const FocusInModule& current, const Place& place, std::string_view action) {
  const Reduction reduction = session.engine().reduce(*current.module, place.part(),
                                                      {.transitions = action.starts_with("exec"),
                                                       .behavioural = action.starts_with("bred"),
                                                       .rewrite_limit = session.switches.rewrite_limit});
  current.focus.replace(place, reduction.result);
  session.console().write(describe_caveats(Printer(*current.module), reduction));
}

void apply_axiom(Session& session, const FocusInModule& current, const Place& place, TokenSpan action, bool within) {
  if (action.size() > 1 && (!action[1].is("with") || action.size() == 2))
    throw Error(action[1].span, "expected `with VARIABLE = TERM`, `at` or `within`");
  for (const Axiom& axiom : axioms_named(*current.module, action[0])) {
    const Substitution instance =
        parse_instance(session, *current.module, axiom, action.subspan(std::min<std::size_t>(action.size(), 2)));
    const Axiom rule = axiom.transformed([&](const Expr& part) { return substitute(part, instance); });
    const Focus::Applied applied =
        current.focus.apply(session.engine(), *current.module, rule, place, within, session.switches.reduce_conditions);
    if (applied == Focus::Applied::AwaitsCondition) session.console().line("shifting focus to condition");
    if (applied != Focus::Applied::No) return;
  }
  session.warn(action[0].span, "the axiom does not apply there");
}

// The period may be left out, so the command ends with the line that has `at` or `within`.
Tokens read_application(Reader& reader, const Token& keyword) {
  const auto is_range = [](const Token& token) { return token.is("at") || token.is("within"); };
  Tokens tokens = reader.line();
  while (std::ranges::none_of(tokens, is_range) || is_range(tokens.back()) || tokens.back().is("of")) {
    if (reader.lexer().after_period() || reader.lexer().awaits_input() || reader.peek().at_end() ||
        find_command(reader.peek().text)) {
      throw Error(keyword.span.through(reader.lexer().after_last()), "expected `at` or `within`, and a place",
                  "as in `apply .LABEL within top .`");
    }
    tokens.push_back(reader.next());
    std::ranges::copy(reader.line(), std::back_inserter(tokens));
  }
  return tokens;
}

void apply(Session& session, Reader& reader, const Token& keyword) {
  const Tokens tokens = read_application(reader, keyword);
  std::size_t range = tokens.size() - 1;
  while (!tokens[range].is("at") && !tokens[range].is("within")) --range;
  if (range == 0) throw Error(tokens[0].span, "expected an axiom, `reduce` or `print` before this");
  const std::vector<Selector> selectors = parse_selectors(TokenSpan(tokens).subspan(range + 1), tokens[range].span);
  const FocusInModule current = current_focus(session, keyword.span);
  const Place place = current.focus.locate(current.module->signature(), selectors);
  const std::string_view action = tokens[0].view();
  if (action == "print") {
    session.console().line("term " + term_and_sort(*current.module, place.part()));
    return session.console().write(term_tree(*current.module, place.part(), session.switches.verbose));
  }
  if (is_one_of(action, {"red", "reduce", "reduction", "bred", "breduce", "exec", "execute"})) {
    reduce_part(session, current, place, action);
  } else {
    apply_axiom(session, current, place, TokenSpan(tokens).first(range), tokens[range].is("within"));
  }
  conclude_step(session, current);
}

bool names_rules(TokenSpan words) {
  return !words.empty() && words.size() == (words[0].is("all") ? 2U : 1U) &&
         is_one_of(words.back().view(), {"rules", "+rules", "-rules", "rule", "+rule", "-rule"});
}

void list_matching_rules(Session& session, const Module& module, const Expr& term, TokenSpan which) {
  const Printer printer(module);
  session.console().line("== matching rules to term : " + printer.operand(term));
  const bool with_prelude = which[0].is("all") || session.switches.find_all_rules;
  std::size_t number = 0;
  for (const Axiom* axiom : numbered_axioms(module)) {
    ++number;
    if (axiom->from_prelude && !with_prelude) continue;
    for (const char direction : {'+', '-'}) {
      if (which.back().view().starts_with(direction == '+' ? '-' : '+')) continue;
      const auto match = match_rule(session.engine(), module, direction == '+' ? *axiom : reversed(*axiom), term);
      if (!match) continue;
      session.console().line(fmt::format("{}.{} is {}\n substitution : {}", direction, number, printer.axiom(*axiom),
                                         printer.substitution(match->bindings)));
    }
  }
}

// What `match` and `unify` compare: a term, and the words after `to`.
struct Comparison {
  ModulePtr module;
  Expr term;
  Tokens target;
};

Comparison read_comparison(Session& session, Reader& reader, const Token& keyword) {
  const Tokens tokens = reader.until_period(keyword);
  std::size_t middle = find_outside_parentheses(tokens, "to");
  if (middle >= tokens.size()) middle = find_outside_parentheses(tokens, "with");
  if (middle == 0 || middle + 1 >= tokens.size())
    throw Error(keyword.span, fmt::format("expected `{} TERM to PATTERN .`", keyword.view()));
  const TokenSpan after = TokenSpan(tokens).subspan(middle + 1);
  const Tokens target(after.begin(), after.end());
  if (middle == 1 && is_one_of(tokens[0].view(), {"top", "term", "subterm", "it"})) {
    const FocusInModule current = current_focus(session, keyword.span);
    const bool is_whole = tokens[0].is("top") || tokens[0].is("term");
    return {current.module, is_whole ? current.focus.term() : current.focus.chosen().part(), target};
  }
  const ModulePtr module = session.workspace().context(std::nullopt, keyword.span);
  return {module, Builder(*module, session).parse_term(TokenSpan(tokens).first(middle)), target};
}

void match(Session& session, Reader& reader, const Token& keyword) {
  const Comparison comparison = read_comparison(session, reader, keyword);
  const ModulePtr& module = comparison.module;
  const Expr& term = comparison.term;
  const TokenSpan target = comparison.target;
  if (names_rules(target)) return list_matching_rules(session, *module, term, target);
  const Expr pattern = Builder(*module, session).parse_term(target, module->signature().sort_of(term));
  bool found = false;
  session.engine().match(*module, pattern, term, [&](const Substitution& bindings) {
    if (!std::exchange(found, true)) session.console().line("-- match success.");
    session.console().line(" substitution : " + Printer(*module).substitution(bindings));
    return false;
  });
  session.console().line(found ? "-- No more match" : "-- no match");
}

void unify(Session& session, Reader& reader, const Token& keyword) {
  const auto [module, term, target] = read_comparison(session, reader, keyword);
  if (names_rules(target))
    throw Error(target[0].span, "`unify` takes two terms", "`match TERM to rules .` lists the axioms that apply");
  const Expr other = Builder(*module, session).parse_term(target, module->signature().sort_of(term));
  const logic::ExprUnifiers unifiers = logic::unify(module->signature(), term, other);
  Console& console = session.console();
  if (!unifiers.all.empty()) console.line("-- unify success.");
  if (unifiers.all.size() == 1 && unifiers.all[0].empty()) return console.line("-- given terms are equational equal.");
  for (const Substitution& unifier : unifiers.all)
    console.line(" substitution : " + Printer(*module).substitution(unifier));
  if (!unifiers.is_complete) return console.line("-- unifiers may be missing");
  console.line(unifiers.all.empty() ? "-- no unify" : "-- No more unify");
}

void find(Session& session, Reader& reader, const Token& keyword) {
  const Tokens which = reader.line();
  if (!names_rules(which)) throw Error(keyword.span, "expected `rules`, `+rules` or `-rules` after this");
  const FocusInModule current = current_focus(session, keyword.span);
  list_matching_rules(session, *current.module, current.focus.chosen().part(), which);
}

}  // namespace

FocusInModule current_focus(Session& session, Span where) {
  ModulePtr module = session.term_module;
  const Expr term = module ? module->lookup(Name("$$term")) : Expr();
  if (!term) throw Error(where, "there is no term to work on", "`start TERM .` gives one");
  if (session.workspace().has_context()) {
    const ModulePtr current = session.workspace().context(std::nullopt, where);
    if (current->includes(module.get())) module = current;
  }
  Focus& focus = session.state<Focus>();
  if (!focus.term().is(term)) focus = Focus(term);
  return {module, focus};
}

std::vector<Axiom> axioms_named(const Module& module, const Token& name) {
  std::string_view text = name.view();
  const bool backwards = text.starts_with('-');
  if (backwards || text.starts_with('+')) text.remove_prefix(1);
  const Module* owner = &module;
  if (const std::size_t dot = text.find('.'); dot != std::string_view::npos) {
    const std::string_view qualifier = text.substr(0, dot);
    const auto named = std::ranges::find_if(module.closure().rbegin(), module.closure().rend(),
                                            [&](const Module* part) { return part->name == qualifier; });
    if (named == module.closure().rend() && !qualifier.empty())
      throw Error(name.span, fmt::format("{} does not import a module {}", module.title, quote(qualifier)));
    if (!qualifier.empty()) owner = *named;
    text.remove_prefix(dot + 1);
  }
  const std::vector<const Axiom*> all = numbered_axioms(*owner);
  std::vector<Axiom> found;
  std::vector<std::string_view> labels;
  for (const Axiom* axiom : all) {
    if (axiom->has_label(text)) found.push_back(*axiom);
    for (const Name label : axiom->labels) labels.push_back(label.view());
  }
  if (const std::size_t number = read_natural(text).value_or(0); found.empty() && number >= 1 && number <= all.size())
    found.push_back(*all[number - 1]);
  if (found.empty())
    throw Error(name.span, fmt::format("{} has no axiom {}", owner->title, quote(text)),
                suggest_spelling(text, labels));
  if (backwards) std::ranges::transform(found, found.begin(), reversed);
  return found;
}

std::span<const Command> stepping_commands() {
  static constexpr auto kCommands = std::to_array<Command>({
      {"start", "start [in MODULE :] TERM .", "Gives `apply`, `choose` and `match` a term to work on.", start},
      {"choose", "choose PLACE .", "Picks a part of the term: `top`, `(2 1)`, `[2 .. 3]` or `{1, 3}`, joined by `of`.",
       choose},
      {"apply", "apply ACTION [with VARIABLE = TERM, ...] at|within PLACE .",
       "Rewrites a part of the term. ACTION is `reduce`, `exec`, `bred`, `print`, or an axiom: `.LABEL`, "
       "`MODULE.NUMBER`, and with `-` in front from right to left.",
       apply},
      {"match", "match TERM to PATTERN .",
       "Prints the ways in which a pattern matches. TERM may be `top` or `subterm`, and PATTERN may be `rules`.",
       match},
      {"unify", "unify TERM to TERM .",
       "Prints the most general unifiers of two terms, modulo `assoc`, `comm` and identities.", unify},
      {"find", "find [+|-]rules", "Lists the axioms that apply to the chosen part of the term.", find},
  });
  return kCommands;
}

}  // namespace doppio
