"""The pages of `export html` and `check --html`, as Chromium shows them."""
import fcntl
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
MARKUP = "</code></pre><script>document.title='run'</script><img src=x onerror=document.title='run'>&amp;"
LOCK = """mod! LOCK { pr(NAT + STRING)
  [Phase, Cell < State]
  ops idle busy : -> Phase {constr}
  op (pc[_]:_) : Nat Phase -> Cell {constr}
  op (name:_) : String -> Cell {constr}
  op __ : State State -> State {constr assoc comm}
  vars I J : Nat  var S : State
  trans [enter]: (pc[I]: idle) => (pc[I]: busy) .
  pred safe : State
  eq safe((pc[I]: busy) (pc[J]: busy) S) = false .
  eq safe(S) = true {owise} .
}
select LOCK .
"""
RACE = LOCK + f'modelcheck (pc[1]: idle) (pc[2]: idle) (name: "{MARKUP}") |= [] safe .\n'
LIGHT = """mod! LIGHT { pr(NAT)
  [Colour, Lamp]
  ops red green : -> Colour {constr}
  op lamp : Colour Nat -> Lamp {constr}
  var N : Nat  var C : Colour
  trans [go]: lamp(red, N) => lamp(green, N) .
  ctrans [halt]: lamp(green, N) => lamp(red, N + 1) if N < 5 .
  preds small fresh : Lamp
  eq small(lamp(C, N)) = N <= 5 .
  eq fresh(lamp(C, N)) = N = 0 .
}
select LIGHT .
"""
INDUCTION = """mod! PEANO { [N] op z : -> N {constr}  op s : N -> N {constr}  op add : N N -> N
  eq add(z, Y:N) = Y .  eq add(s(X:N), Y:N) = s(add(X, Y)) . }
select PEANO .
:goal { eq add(X:N, z) = X . }
:ind on (X:N)
:apply (si)
:apply (rd)
"""


class Browser:
    """Chromium, driven through the DevTools protocol on descriptors 3 and 4."""

    def __init__(self, profile):
        (commands, self.commands), (answers, their_answers) = os.pipe(), os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, their_answers)]
        self.process = subprocess.Popen(
            [shutil.which("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
             f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else []), "about:blank"],
            close_fds=False, preexec_fn=lambda: [os.dup2(end, number) for end, number in zip(ends, (3, 4))],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for end in (commands, their_answers, *ends):
            os.close(end)
        self.answers, self.pending, self.session = answers, b"", {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = {"sessionId": self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]}

    def call(self, method, **parameters):
        os.write(self.commands, json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode() + b"\0")
        while True:
            while b"\0" not in self.pending:
                more = os.read(self.answers, 1 << 20)
                assert more, "Chromium has ended"
                self.pending += more
            text, self.pending = self.pending.split(b"\0", 1)
            if "id" in (answer := json.loads(text)):
                return answer["result"]

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def show(self, path):
        self.call("Page.navigate", url=path.as_uri())
        self.value("document.readyState == 'complete' || new Promise(done => addEventListener('load', done))")

    def each(self, selector, expression="e.textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})")

    def click(self, selector):
        box = self.each(selector, "(e.scrollIntoView(), e.getBoundingClientRect().toJSON())")[0]
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + 5, y=box["y"] + 5, button="left", clickCount=1)

    def close(self):
        os.close(self.commands)
        self.process.wait(timeout=60)
        os.close(self.answers)


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cls.browser = Browser(cls.root / "profile")
        cls.addClassCleanup(cls.browser.close)

    def export(self, text, **environment):
        page = self.root / f"{self.id()}.html"
        done = subprocess.run([DOPPIO, "-q"], input=f'{text}\nexport html "{page}" .\n', capture_output=True, text=True,
                              env={**os.environ, **environment}, timeout=300)
        self.assertEqual(done.stderr, "")
        self.browser.show(page)

    def rows(self, selector):
        return self.browser.each(selector + " tr", "[...e.cells].map(cell => cell.textContent)")

    def drawn_text(self):
        return self.browser.each("img", "new DOMParser().parseFromString(decodeURIComponent(e.src.slice(e.src.indexOf(',') + 1)),"
                                        " 'image/svg+xml').documentElement.textContent")[0]

    def test_a_counterexample_has_its_changes_marked(self):
        self.export(RACE)
        self.assertEqual(self.browser.each("h3 .bad"), ["refuted"])
        self.assertEqual(self.browser.each(".path tbody tr", "[...e.querySelectorAll('mark')].map(m => m.textContent)")[:3],
                         [[], ["busy"], ["busy"]])

    def test_a_counterexample_to_an_invariant(self):
        self.export(LIGHT + "verify fresh from lamp(red, 0) .")
        self.assertEqual([row[1:] for row in self.rows(".path tbody")],
                         [["start", "lamp(red,0)"], ["go", "lamp(green,0)"], ["halt", "lamp(red,1)"]])
        self.assertEqual(self.browser.each("mark"), ["green", "red", "1"])

    def test_text_stays_text(self):
        self.export(RACE)
        self.assertIn(MARKUP, self.browser.each("h3")[0])
        self.assertIn(MARKUP, self.rows(".path tbody")[1][2])
        self.assertEqual(self.browser.each("script, [onerror], [src]:not([src^='data:']), link"), [])
        self.assertGreater(self.browser.each("img", "e.naturalWidth")[0], 100)
        self.assertIn(MARKUP, self.drawn_text())

    def test_a_wide_picture_fits_until_it_is_enlarged(self):
        self.export(RACE)
        self.assertEqual(self.browser.each("img", "e.width < innerWidth"), [True])
        self.browser.click("input")
        self.assertEqual(self.browser.each("img", "e.width > innerWidth"), [True])

    def test_a_diagram_is_drawn(self):
        self.export(LIGHT + "diagram invariance D { claim lamp(red, 0) |= [] small .  node within : small . }")
        self.assertEqual(self.browser.each("h3 .good"), ["proved"])
        self.assertIn("within", self.drawn_text())

    def test_a_search_is_drawn(self):
        self.export(LIGHT + "red lamp(red, 0) =(*,*)=>! L:Lamp .")
        self.assertGreater(self.browser.each("img", "e.naturalHeight")[0], 500)

    def test_without_graphviz_the_page_says_so(self):
        self.export(RACE, PATH=str(self.root))
        self.assertEqual(self.browser.each("img"), [])
        self.assertIn("Graphviz's `dot` could not be started", self.browser.each(".drawing p")[0])
        self.assertEqual(len(self.browser.each(".drawing details pre.dot")), len(self.browser.each(".drawing p")))

    def test_a_proof_tree_folds(self):
        self.export(LIGHT + "verify small from lamp(red, 0) .")
        self.assertEqual(self.browser.each("h3 .good"), ["proved"])
        steps = lambda: self.browser.each(".tree .tree .tree > summary", "e.checkVisibility()")
        self.assertEqual(set(steps()), {False})
        self.browser.click(".tree .tree > summary")
        self.assertEqual(steps()[0], True)
        self.browser.click(".tree > summary")
        self.assertEqual(set(steps()), {False})

    def test_an_open_goal_is_unfolded(self):
        self.export(INDUCTION)
        self.assertEqual(self.browser.each("h3 .bad"), ["unknown"])
        self.assertEqual(self.browser.each(".tree .tree", "[e.open, e.querySelector('.bad') != null]"), [[False, False], [True, True]])

    def test_the_cover_set_against_the_rules(self):
        self.export(LIGHT + "open LIGHT . op n : -> Nat .\ncover { lamp(red, n) . lamp(green, 0) . }")
        heading, *rows = self.rows(".table")
        self.assertEqual([dict(zip(heading, row)) for row in rows], [
            {"pattern": "lamp(red,n) .", "all states": "", "rule `go`": "matches", "rule `halt`": ""},
            {"pattern": "lamp(green,0) .", "all states": "", "rule `go`": "", "rule `halt`": "matches, with a condition"},
            {"pattern": "all the patterns", "all states": "1 pattern is missing", "rule `go`": "covered", "rule `halt`": "1 pattern is missing"}])

    def test_check(self):
        files = {"<i>&race.cafe": RACE, "hand.cafe": "open NAT .\nred 2 < 1 .\nred 1 < 2 .\nclose", "citp.cafe": INDUCTION + ":apply (rd)"}
        for name, text in files.items():
            (self.root / name).write_text(text)
        done = subprocess.run([DOPPIO, "check", "--html", "all.html", "--json", "all.json", *files], cwd=self.root, capture_output=True, timeout=300)
        self.assertEqual(done.returncode, 1)
        self.assertNotIn("html", json.loads((self.root / "all.json").read_text())["files"][0])
        self.browser.show(self.root / "all.html")
        self.assertEqual([row[:3] for row in self.rows("body > table tbody")],
                         [["<i>&race.cafe", "failed", "1"], ["hand.cafe", "failed", "2"], ["citp.cafe", "passed", "1"]])
        self.assertEqual(self.browser.each("h3 span"), ["refuted", "proved"])
        self.assertEqual(self.browser.each("#file1 td:first-child"), ["not met", "met"])
        self.assertIn("hand.cafe:2:1", self.browser.each("#file1 li")[0])
        self.assertEqual(self.browser.each("img", "e.naturalWidth > 0"), [True])
        self.assertEqual(self.browser.each("script, i, [onerror]"), [])


unittest.main()
