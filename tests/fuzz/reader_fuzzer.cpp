// The input is a source file. Its modules and views are read and built, and its other declarations are read.
#include "fuzzing.h"
#include "module/library.h"
#include "syntax/declaration_reader.h"
#include "syntax/module_expr_reader.h"

namespace doppio::fuzzing {
namespace {

void read_statement(Reader& reader, Library& library, DiagnosticSink& sink) {
  const Token keyword = reader.next();
  if (keyword.view().starts_with("mod")) {
    library.define(read_module(reader, keyword, sink));
  } else if (keyword.is("make")) {
    library.define(read_make(reader));
  } else if (keyword.is("view")) {
    library.define(read_view(reader));
  } else if (keyword.is("open")) {
    library.evaluate(read_module_expr_on_line(reader));
  } else if (is_declaration_keyword(keyword.view())) {
    read_declaration(reader, keyword);
  }
}

void read_source(const SourceFile& file) {
  CheckingSink sink;
  Library library(sink);
  Reader reader(file, library.vocabulary());
  for (;;) {
    try {
      if (reader.peek().at_end()) return;
      read_statement(reader, library, sink);
    } catch (const Error& error) {
      sink.report(error.diagnostic());
    }
  }
}

}  // namespace
}  // namespace doppio::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  doppio::fuzzing::read_source({"fuzz", doppio::fuzzing::as_text(data, size)});
  return 0;
}
