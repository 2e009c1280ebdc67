// What the page's script can call; `Exports` in engine.ts describes it.
#include <emscripten/bind.h>

#include "shell/session.h"
#include "web/engine/host.h"

namespace doppio {
namespace {

// What `doppio -batch PATH` prints, on both streams.
std::string batch(const std::string& path, bool with_statistics) {
  CapturingConsole console;
  os::run_watched([&] {
    Session session(console, {});
    session.switches.statistics = with_statistics;
    try {
      session.load(path);
    } catch (const Stopped&) {
    } catch (const Quit&) {
    }
  });
  return console.text;
}

}  // namespace

EMSCRIPTEN_BINDINGS(doppio) { emscripten::function("batch", &batch); }

}  // namespace doppio
