"""The case studies of the libraries under specs/ pass `doppio check`."""
import os
import pathlib
import subprocess
import unittest

SCORES = pathlib.Path(os.environ["DOPPIO_ROOT"]) / "proofscores"
OBLIGATIONS = {"asbru": 12, "omega": 4, "prs": 16}


class LibrariesTest(unittest.TestCase):
    def test_case_studies(self):
        for folder, count in OBLIGATIONS.items():
            with self.subTest(folder):
                run = subprocess.run([os.environ["DOPPIO"], "check", SCORES / folder], capture_output=True, text=True,
                                     timeout=600)
                self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
                self.assertIn(f", {count} obligations:", run.stdout)


if __name__ == "__main__":
    unittest.main()
