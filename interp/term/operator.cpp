#include "term/operator.h"

namespace doppio {

Name name_of_form(const Form& form) {
  if (form.size() == 1 && !form[0].empty()) return form[0];
  const auto is_word = [](Name token) {
    return !token.empty() && !is_one_of(token.view(), {"(", ")", "[", "]", "{", "}", ",", ";"});
  };
  std::string text;
  for (std::size_t i = 0; i < form.size(); ++i) {
    if (i > 0 && is_word(form[i]) && is_word(form[i - 1])) text += ' ';
    text += form[i].empty() ? "_" : form[i].view();
  }
  return Name(text);
}

void Operator::set_form(Form tokens) {
  form = std::move(tokens);
  name = name_of_form(form);
}

int Operator::default_precedence() const {
  constexpr int kPrefix = 15;
  constexpr int kOther = 41;
  if (!form.front().empty() && !form.back().empty()) return 0;
  return !form.front().empty() && arity() == 1 ? kPrefix : kOther;
}

}  // namespace doppio
