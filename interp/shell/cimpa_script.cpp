#include "shell/cimpa_script.h"

#include "prove/citp/replay.h"
#include "shell/cafeinmaude.h"

namespace doppio::citp {
namespace {

// From the keyword to the end of its proof, without comments.
Tokens words_of_script(const Token& goal) {
  Lexer lexer(*goal.span.file);
  lexer.rewind_to(goal);
  Tokens words;
  try {
    lexer.next();
    for (Token word = lexer.next(); !word.at_end() && !is_one_of(word.view(), {":goal", "close", "eof"});
         word = lexer.next()) {
      if (starts_comment(word.view())) {
        lexer.rest_of_line();
      } else {
        words.push_back(word);
      }
    }
  } catch (const Error&) {
    // It is reported when the commands are read.
  }
  return words;
}

// CITP names a constant after a variable of `:ind`, and CiMPA after its sort: `P#Pid`, `P0#Pid`.
bool is_named_after_sort(std::string_view word, const Module& module, const HashSet<std::string_view>& variables) {
  const std::size_t mark = word.find('#');
  if (mark == 0 || mark == std::string_view::npos || mark + 1 == word.size() || word[0] != word[mark + 1]) return false;
  const std::string_view initial = word.substr(0, 1);
  const auto is_its_stem = [&](std::string_view variable) {
    return variable.starts_with(initial) && word.starts_with(variable);
  };
  return word.find_first_not_of("0123456789", 1) == mark && std::ranges::none_of(variables, is_its_stem) &&
         !module.find_sorts(word.substr(mark + 1)).empty() && module.signature().named(Name(word)).empty();
}

// CITP starts an induction with the base cases, which have no new constants. Does the script split on one there?
bool starts_with_step(TokenSpan words, const Module& module) {
  const auto is_new_constant = [&](const Token& word) {
    const std::size_t mark = word.view().find('#');
    return mark != std::string_view::npos && !module.find_sorts(word.view().substr(mark + 1)).empty() &&
           module.signature().named(word.text).empty();
  };
  const auto is_command = [](const Token& word) { return word.view().starts_with(':') && word.starts_line; };
  std::vector<Name> splits;
  bool has_cases = false;
  for (auto next = std::ranges::find_if(words, is_command); next != words.end();) {
    const auto start = std::exchange(next, std::find_if(next + 1, words.end(), is_command));
    const TokenSpan command(start, next);
    if (command[0].is(":def") && command.size() > 1) {
      if (std::ranges::any_of(command, is_new_constant)) splits.push_back(command[1].text);
    } else if (command[0].is(":apply") && command.size() > 3 && command[3].is(")")) {
      if (contains(splits, command[2].text)) return has_cases;
      if (!command[2].is(has_cases ? "tc" : "si")) return false;
      has_cases = true;
    } else if (has_cases || !command[0].is(":ind") || command.size() < 2 || !command[1].is("on")) {
      return false;
    }
  }
  return false;
}

}  // namespace

bool is_cimpa_script(const Token& goal, const Module& module, const Flags& flags) {
  const Tokens words = words_of_script(goal);
  HashSet<std::string_view> variables;
  bool is_in_induction = false;
  for (const Token& word : words) {
    const std::string_view text = word.view();
    if (is_one_of(text, {":sel", ":postpone", ":cvs", ":csv"}) || text.starts_with("proven-goal")) return true;
    if (text.starts_with(':')) is_in_induction = text == ":ind";
    if (is_in_induction && !text.starts_with(':')) variables.insert(text.substr(0, text.find(':')));
  }
  return (!flags.spoiler && starts_with_step(words, module)) || std::ranges::any_of(words, [&](const Token& word) {
           return is_named_after_sort(word.view(), module, variables);
         });
}

std::optional<VerifyRequest> as_invariants(const std::shared_ptr<const Proof>& proof) {
  const Goal& root = proof->root();
  const Module& module = *proof->context();
  if (root.step.kind != Step::Kind::Induction || root.step.subjects.size() != 1) return std::nullopt;
  const Expr& state = root.step.subjects[0];
  VerifyRequest request{proof->context(), {}, initial_state_of(module, state.sort())};
  request.span = proof->span();
  const auto is_predicate = [&](const Axiom& axiom) {
    return !axiom.is_transition() && !axiom.condition && is_true(axiom.rhs) && is_general_call(module, axiom.lhs) &&
           std::ranges::count(axiom.lhs.op()->arguments, state.sort()) <= 1;
  };
  for (const Axiom& claim : proof->claims()) {
    if (!is_predicate(claim) || !contains(claim.lhs.args(), state)) return std::nullopt;
    add_unique(request.predicates, claim.lhs.op());
  }
  for (const Lemma& lemma : root.lemmas) {
    if (!is_predicate(lemma.axiom)) return std::nullopt;
    add_unique(request.assumed, lemma.axiom.lhs.op());
  }
  request.advice.emplace_back([proof](solve::Prover& prover, const solve::StepObligation& obligation) {
    return replay_step(prover, proof->root(), obligation);
  });
  return request.initial_state ? std::optional(std::move(request)) : std::nullopt;
}

}  // namespace doppio::citp
