// The input is a term, in a module that has every shape of operator. What is parsed can be printed.
#include "fuzzing.h"
#include "module/library.h"
#include "syntax/declaration_reader.h"
#include "syntax/printer.h"
#include "syntax/term_parser.h"

namespace doppio::fuzzing {
namespace {

constexpr const char* kModule = R"(mod! M {
  pr(RAT + STRING + QID + FLOAT)
  [Nat < E < L, B, S]
  ops a b : -> E  op a : -> B  op nil : -> L
  op __ : L L -> L {assoc id: nil}
  op _,_ : B B -> B {assoc comm}
  op _;_ : E L -> L {r-assoc prec: 50}
  op _#_ : E E -> E
  op _! : E -> E  op ~_ : E -> E
  op f : E -> E  op f : L -> L  op f : B E -> B
  op [_|_] : L B -> S  op _[_] : L Nat -> E  op {_} : E -> B
  op when_do_ : Bool S -> S  op when_do_else_ : Bool S S -> S
  var X : E  var Y : L
})";

struct Fixture {
  Fixture() {
    Reader reader(source, library.vocabulary());
    module = library.define(read_module(reader, reader.next(), sink));
    require(!module->faulty, "the module has no error");
  }

  CheckingSink sink;
  SourceFile source{"module", kModule};
  Library library{sink};
  ModulePtr module;
};

void parse_term(const SourceFile& file) {
  static Fixture fixture;
  try {
    Tokens tokens;
    for (Lexer lexer(file); !lexer.peek().at_end();) tokens.push_back(lexer.next());
    if (tokens.empty()) return;
    for (const Reading& reading : TermParser(*fixture.module).readings(tokens)) {
      require(!Printer(*fixture.module).with_sort(reading.term).empty(), "a term can be printed");
      if (reading.ambiguity) fixture.sink.report(*reading.ambiguity);
    }
  } catch (const Error& error) {
    fixture.sink.report(error.diagnostic());
  }
}

}  // namespace
}  // namespace doppio::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  doppio::fuzzing::parse_term({"fuzz", doppio::fuzzing::as_text(data, size)});
  return 0;
}
