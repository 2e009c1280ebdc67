"""A folder of interp/ includes only from itself and the folders before it, and only the last two print."""
import os
import re
import unittest
from pathlib import Path

LAYERS = ["support", "term", "syntax", "module", "rewrite", "explore", "prove", "report", "shell"]
INTERP = Path(os.environ["DOPPIO_ROOT"], "interp")


def sources():
    return [(path, path.relative_to(INTERP).parts[0]) for path in INTERP.rglob("*") if path.suffix in (".h", ".cpp")]


class Layers(unittest.TestCase):
    def test_includes_go_up(self):
        self.assertGreater(len(sources()), len(LAYERS))
        for path, layer in sources():
            for included in re.findall(r'#include "(\w+)/', path.read_text()):
                self.assertLessEqual(LAYERS.index(included), LAYERS.index(layer), path)

    def test_only_report_and_shell_print(self):
        for path, layer in sources():
            if layer not in LAYERS[-2:]:
                self.assertNotRegex(path.read_text(), r"\b(fmt::print|printf|std::cout|std::cerr|stdout|stderr)\b", path)


unittest.main()
