// Results as one web page that needs nothing beside it.
// Invariant: a page has no script and loads nothing, and text gets into it only through `escape_markup`.
#pragma once

#include "prove/verdict.h"

namespace doppio {

// A word such as "proved", in the colour of success or of failure.
std::string badge_html(std::string_view word, bool is_good);
// Nothing for an empty text.
std::string preformatted_html(std::string_view text);
// A part of a page: the verdict, what it takes on trust, and its exhibits. Graphviz is run for each drawing.
std::string outcome_html(const Outcome& outcome);
std::string drawing_html(const exhibit::Drawing& drawing);

// The CSS that these parts need.
std::string_view style_sheet();
// `body` is HTML.
std::string page_html(std::string_view title, std::string_view body);
std::string page_of(const Outcome& outcome);
std::string page_of(const exhibit::Drawing& drawing);

}  // namespace doppio
