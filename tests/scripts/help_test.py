"""Runs the example that `?` gives for each command, and the splits that `why` offers."""
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import textwrap
import unittest

DOPPIO = os.path.abspath(os.environ["DOPPIO"])
ROOT = pathlib.Path(os.environ["DOPPIO_ROOT"])


def run(text, *flags):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(ROOT / "specs/qlock.cafe", folder)
        return subprocess.run([DOPPIO, "-q", *flags], input=text, capture_output=True, text=True, timeout=120, cwd=folder)


class HelpTest(unittest.TestCase):
    def test_each_command_has_an_example_that_runs(self):
        commands = re.findall(r"^  (\S+)", run("? all\n").stdout, re.M)
        self.assertGreater(len(commands), 70)
        for command in commands:
            with self.subTest(command=command):
                described = run(f"? {command}\n").stdout
                self.assertIn("For example:\n", described)
                example = textwrap.dedent(described.split("For example:\n")[1])
                done = run(example, "--allow-shell")
                self.assertEqual((done.stderr, done.returncode), ("", 0), done.stdout)

    def test_the_overview_fits_on_a_screen_and_its_groups_hold_every_command(self):
        overview = run("?\n").stdout
        self.assertLessEqual(len(overview.splitlines()), 24)
        groups = re.findall(r"^  (\S+) +(.*(?:\n {3,}.*)*)", overview, re.M)
        forms = [run(f"? {group}\n").stdout for group, _ in groups]
        for (group, names), text in zip(groups, forms):
            with self.subTest(group=group):
                self.assertEqual(re.findall(r"^  ([^\s(]+)", text, re.M), names.split())
        self.assertEqual("".join(forms), run("? all\n").stdout)

    def test_the_man_page_has_every_option(self):
        page = (ROOT / "manual/doppio.1").read_text().replace("\\-", "-")
        for arguments in (["--help"], ["check", "--help"]):
            usage = subprocess.run([DOPPIO, *arguments], capture_output=True, text=True, timeout=120).stdout
            for option in re.findall(r"^  (--?[a-z-]+)", usage, re.M):
                self.assertIn(option, page)

    def test_pasted_splits_give_what_why_says(self):
        source = (ROOT / "tests/transcripts/explain/splits.cafe").read_text()
        blocks = re.findall(r"^open .*?^close\n", run(source).stdout, re.M | re.S)
        self.assertGreaterEqual(len(blocks), 10)
        done = run("".join(re.findall(r"^mod.*?^}\n", source, re.M | re.S) + blocks))
        self.assertEqual(done.stderr, "")
        promised = [re.search(r"-- gives (.*)", block)[1] for block in blocks]
        self.assertEqual(re.findall(r"^\((.*)\):Bool$", done.stdout, re.M), promised)


if __name__ == "__main__":
    unittest.main()
