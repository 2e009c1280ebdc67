#include "explore/search_form.h"

namespace doppio {

SearchForm search_form_of(const Operator& op) {
  SearchForm form;
  std::size_t position = 0;
  for (std::size_t i = 1; i < op.form.size(); ++i) {
    if (!op.form[i].empty()) continue;
    ++position;
    const std::string_view before = op.form[i - 1].view();
    if (before == "(") {
      form.solutions = position;
    } else if (before == ",") {
      form.depth = position;
    } else if (before == "if") {
      form.guard = position;
    } else if (before == "suchThat") {
      form.such_that = position;
    } else if (before == "{") {
      form.shown = position;
    } else if (before == "withStateEq") {
      form.state_equality = position;
    } else {
      const char mark = before.back();
      form.pattern = position;
      form.one_solution = mark == '>' || mark == '1';
      form.reach = mark == '!'                  ? SearchForm::Reach::Final
                   : mark == '+' || mark == '1' ? SearchForm::Reach::OneOrMore
                                                : SearchForm::Reach::ZeroOrMore;
    }
  }
  return form;
}

}  // namespace doppio
