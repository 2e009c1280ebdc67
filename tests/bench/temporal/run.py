#!/usr/bin/env python3
"""Times `modelcheck` against Maude's `modelCheck`: run.py DOPPIO [RUNS].

Every formula holds, so both programs see every state. The figures are the least CPU time and the peak memory.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple


class Measure(NamedTuple):
    seconds: float
    mebibytes: float
    output: str


def measure_once(command: list[str], expected: str) -> Measure:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    if expected not in output:
        sys.exit(f"{' '.join(command)} did not print {expected!r}:\n{output[:2000]}")
    return Measure(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    runs = int(sys.argv[2]) if len(sys.argv) == 3 else 3
    # Maude searches depth first, on its stack.
    resource.setrlimit(resource.RLIMIT_STACK, (resource.getrlimit(resource.RLIMIT_STACK)[1],) * 2)
    for problem in sorted(Path(__file__).parent.glob("*.cafe")):
        ours = min(measure_once([sys.argv[1], "-batch", str(problem)], "verdict: proved") for _ in range(runs))
        states = re.findall(r"^(\d+) states$", ours.output, re.MULTILINE)[0]
        line = f"{problem.stem:18} {states:>8} states  doppio {ours.seconds:5.2f} s {ours.mebibytes:4.0f} MiB"
        twin = problem.with_suffix(".maude")
        if twin.exists() and shutil.which("maude"):
            theirs = min(measure_once(["maude", "-no-banner", str(twin)], "result Bool: true") for _ in range(runs))
            line += f"  Maude {theirs.seconds:5.2f} s {theirs.mebibytes:4.0f} MiB  {theirs.seconds / ours.seconds:.1f}x"
        print(line, flush=True)


if __name__ == "__main__":
    main()
