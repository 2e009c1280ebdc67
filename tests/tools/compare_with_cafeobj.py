#!/usr/bin/env python3
"""Runs random specifications on doppio and on CafeOBJ, and lists the commands whose results differ.

Terms are compared as multisets of tokens where they have a commutative operator, and as sequences otherwise.
CafeOBJ sometimes stops short of a normal form, around a conditional. Such a result is counted apart, as unfinished, if
doppio reduces it to its own.
"""
import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

COMMUTATIVE = {"&", "^", "+", "*", "and", "xor", "or", "sd"}


@dataclass
class Result:
    tokens: list[str]
    solutions: int
    term: str = field(compare=False)


def results(program: list[str], text: str) -> list[Result]:
    with tempfile.NamedTemporaryFile("w", suffix=".cafe") as script:
        script.write(text)
        script.flush()
        output = subprocess.run([*program, "-batch", script.name], capture_output=True, text=True, timeout=20).stdout
    found = []
    for part in output.split("-- reduce in")[1:]:
        value = re.search(r"^(\(.*\):\S+)\n+\([\d.]+ sec", part, re.M | re.S)
        sorted_term = value[1][value[1].rfind("\n(") + 1 :] if value else "nothing"
        tokens = re.findall(r"[^\s(),]+", sorted_term)
        ordered = sorted(tokens) if COMMUTATIVE & set(tokens) else tokens
        found.append(Result(ordered, part.count("** Found"), sorted_term.rpartition(":")[0]))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--partial", action="store_true", help="specifications in which terms get stuck")
    options = parser.parse_args()
    doppio = [str(options.build / "doppio")]
    compared = unfinished = differing = 0
    for seed in range(options.first, options.first + options.seeds):
        generate = [str(options.build / "tests/random-script"), str(seed)] + ["partial"] * options.partial
        text = subprocess.run(generate, capture_output=True, text=True, check=True).stdout
        commands = [line for line in text.splitlines() if line.startswith("red ")]
        try:
            reference = results(["cafeobj"], text)
        except subprocess.TimeoutExpired:
            print(f"seed {seed}: left out, as CafeOBJ does not finish")
            continue
        portable = results([*doppio, "--no-native"], text)
        for command, wanted, ours, also in zip(commands, reference, results(doppio, text), portable):
            compared += 1
            if ours == also == wanted:
                continue
            if ours == also and results(doppio, f"{text.split('select M')[0]} red in M : {wanted.term} .") == [ours]:
                unfinished += 1
                continue
            differing += 1
            print(f"seed {seed}: {command}\n  CafeOBJ: {wanted}\n  doppio:  {ours}")
    print(f"{compared} compared, {unfinished} unfinished in CafeOBJ, {differing} differ")
    return 1 if differing or not compared else 0


if __name__ == "__main__":
    sys.exit(main())
