#!/usr/bin/env python3
"""Runs random specifications on doppio and on CafeOBJ, and lists the commands whose results differ.

Terms are compared as multisets of tokens where they have a commutative operator, and as sequences otherwise.
"""
import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

Result = tuple[list[str], int]
COMMUTATIVE = {"&", "^", "+", "*", "and", "xor", "or", "sd"}


def results(program: list[str], script: Path) -> list[Result]:
    """For each reduction: the tokens of its result and sort, and the number of solutions."""
    output = subprocess.run([*program, "-batch", str(script)], capture_output=True, text=True, timeout=120).stdout
    found = []
    for part in output.split("-- reduce in")[1:]:
        value = re.search(r"^(\(.*\):\S+)\n+\([\d.]+ sec", part, re.M | re.S)
        text = value[1][value[1].rfind("\n(") + 1 :] if value else "nothing"
        tokens = re.findall(r"[^\s(),]+", text)
        found.append((sorted(tokens) if COMMUTATIVE & set(tokens) else tokens, part.count("** Found")))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--partial", action="store_true", help="specifications in which terms get stuck")
    options = parser.parse_args()
    compared = differing = 0
    for seed in range(options.first, options.first + options.seeds):
        generate = [str(options.build / "tests/random-script"), str(seed)] + ["partial"] * options.partial
        text = subprocess.run(generate, capture_output=True, text=True, check=True).stdout
        commands = [line for line in text.splitlines() if line.startswith("red ")]
        with tempfile.NamedTemporaryFile("w", suffix=".cafe") as script:
            script.write(text)
            script.flush()
            expected = results(["cafeobj"], Path(script.name))
            runs = [results([str(options.build / "doppio"), *flags], Path(script.name)) for flags in ([], ["--no-native"])]
        for index, wanted in enumerate(expected):
            compared += 1
            if any(run[index : index + 1] != [wanted] for run in runs):
                differing += 1
                print(f"seed {seed}: {commands[index]}\n  CafeOBJ: {wanted}\n  doppio:  {runs[0][index : index + 1]}")
    print(f"{compared} compared, {differing} differ")
    return 1 if differing or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
