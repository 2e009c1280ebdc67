// What the analysis, the run and the check of a document have found, in the forms that a client shows.
#pragma once

#include "shell/lsp/documents.h"

namespace doppio::lsp {

// From the place to the end of its line. Nothing if it is not in the document.
std::optional<Stretch> stretch_at(const Document& document, const SourcePlace& place);
Json diagnostic_of(const Document& document, const Finding& finding);
Json diagnostics_of(Documents& documents, Document& document);
Json inlay_hints(const Document& document, Stretch wanted);
Json result_json(const Document& document, const Result& result);
// The document has a report. Its data is that of `doppio check --json`, with ranges.
Json report_json(const Document& document);
std::string report_page(const Document& document);

}  // namespace doppio::lsp
