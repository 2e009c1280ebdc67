"""A folder of interp/ includes only from itself and the folders before it, and only the last two print."""
import os
import re
import unittest
from pathlib import Path

LAYERS = ["support", "term", "syntax", "module", "logic", "kernel", "rewrite", "explore", "solve", "prove", "inspect",
          "api", "report", "shell", "web"]
INTERP = Path(os.environ["DOPPIO_ROOT"], "interp")


def sources():
    return [(path, path.relative_to(INTERP).parts[0]) for path in INTERP.rglob("*") 
            if path.suffix in (".h", ".cpp") and "node_modules" not in path.parts]


class Layers(unittest.TestCase):
    def test_includes_go_up(self):
        self.assertGreater(len(sources()), len(LAYERS))
        for path, layer in sources():
            for included in re.findall(r'#include "(\w+)/', path.read_text()):
                self.assertLessEqual(LAYERS.index(included), LAYERS.index(layer), path)

    def test_only_report_and_shell_print(self):
        for path, layer in sources():
            if layer not in ("report", "shell"):
                self.assertNotRegex(path.read_text(), r"\b(fmt::print|printf|std::cout|std::cerr|stdout|stderr)\b", path)

    def test_the_system_is_behind_one_interface(self):
        particular = re.compile(r"__EMSCRIPTEN__|__linux__|\"/(proc|sys)/|\b(fork|mmap|dlopen|setitimer|prctl|pipe2)\(|"
                                r"<(malloc|sched|ucontext|emscripten/\w+)\.h>")
        users = {str(path.relative_to(INTERP)) for path, _ in sources() if particular.search(path.read_text())}
        self.assertEqual({user for user in users if not user.startswith(("support/linux/", "web/"))}, {"support/os.h"})

    def test_one_place_makes_a_theorem(self):
        makers = [layer for path, layer in sources() for _ in re.findall(r"new Theorem\(", path.read_text())]
        self.assertEqual(makers, ["kernel"])

    def test_only_a_theorem_gives_a_verdict_that_says_yes(self):
        # Elsewhere, and so in `report` and `shell`, such a verdict may only be tested for.
        # A CITP proof that the kernel cannot confirm is conditional on its own steps.
        def makers(verdict):
            made = re.compile(rf"(?<![=!]= )(?<!case )\bVerdict::{verdict}\b")
            return {str(path.relative_to(INTERP)) for path, _ in sources() if made.search(path.read_text())}

        self.assertEqual(makers("Proved"), {"prove/verdict.h"})
        self.assertEqual(makers("Conditional"), {"prove/verdict.h", "prove/citp/certification.cpp"})


unittest.main()
