"""`export dot` after a search, a model check and a diagram."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SPECIFICATION = r"""
mod! M {
  pr(STRING)
  [State]
  op st : String -> State {constr}
  pred last : State
  eq last(st(T:String)) = (T == "c") .
  ctrans [go :just]: st(T:String) => st("b\"]; x -> y &lt;") if T == "a" .
  ctrans [on :just]: st(T:String) => st("c") if T =/= "a" and T =/= "c" .
}
select M .
"""


class PictureTest(unittest.TestCase):
    def draw(self, command):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.cafe").write_text(f'{SPECIFICATION}{command}\nexport dot "out.dot" .\n')
            subprocess.run([os.environ["DOPPIO"], "-batch", "in.cafe"], cwd=folder, capture_output=True, timeout=60)
            text = Path(folder, "out.dot").read_text()
        if shutil.which("dot"):
            plain = subprocess.run(["dot", "-Tplain"], input=text, capture_output=True, text=True, check=True).stdout
            self.assertEqual(plain.count("\nnode "), 3)
        return text

    def test_search(self):
        text = self.draw('red st("a") =(*,*)=>* S:State suchThat last(S) .')
        self.assertIn(r'n1 [label="st(\"b\\\"]; x -> y &amp;lt;\")"];', text)
        self.assertIn('n1 -> n2 [label="on"];', text)

    def test_a_long_label_is_cut_into_strings_that_dot_takes(self):
        text = self.draw(f'open M . trans st("") => st("{"z" * 40000}") . red st("") =(*,*)=>* S:State .')
        self.assertEqual(text.count("z"), 40000)
        self.assertLess(max(map(len, text.split('"'))), 16000)

    def test_trace_is_marked_in_the_graph(self):
        text = self.draw('modelcheck st("a") |= [] <> ~ last .')
        self.assertIn('n0 -> n1 [label="go", color=red, penwidth=2];', text)
        self.assertIn('n2 -> n2 [label="no step", color=red, penwidth=2];', text)

    def test_diagram(self):
        text = self.draw("""diagram chain D { claim st("a") |= <> last .
          node early : ~ last . { node first : S:State == st("a") . node second : S =/= st("a") . }
          terminal third : last . double [go]: first => second . double [on]: second => third . }""")
        self.assertIn("subgraph cluster1", text)
        self.assertIn('n0 -> n1 [label="go", color="black:invis:black"];', text)


if __name__ == "__main__":
    unittest.main()
