"""Runs the program on many specifications at once, and reads what it says."""
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .spec import Spec, Stage

PATIENT_SECONDS = 2  # For a command that is expected to end by itself.
HANG_SECONDS = 60
HANG = "the process hung"
Piece = tuple[str, str]  # A name, and commands whose output is filed under it.


@dataclass
class Output:
    pieces: dict[str, str]
    accident: str = ""  # How the process ended, if not by itself.


def script(spec: Spec, at_stage: Callable[[int, Stage], Iterator[Piece]]) -> list[Piece]:
    """Each stage comes straight after its module, so an importer is read after the proofs that it may spoil."""
    pieces = []
    for module in spec.modules:
        pieces.append((module.name, module.text()))
        for number, stage in enumerate(spec.stages):
            if stage.module == module.name:
                pieces += at_stage(number, stage)
    return pieces


def inside(stage: Stage, additions: list[str], pieces: list[Piece]) -> list[Piece]:
    # In a block a declaration ends with a period, which a module does not ask for, and an import does not.
    lines = [line if line.endswith((" .", "(RWL)")) else line + " ."
             for unit in stage.block + additions for line in unit.splitlines()]
    if not lines:
        return [("", f"select {stage.module} ."), *pieces]
    return [("", "\n".join([f"open {stage.module} .", *lines])), *pieces, ("", "close")]


def watch(command: list[str]) -> tuple[str, str]:
    """What it prints, and how it ended if not by itself. Hundreds of commands may each run into a limit, so only
    silence counts as a hang."""
    with tempfile.NamedTemporaryFile() as sink:
        process, log, size = subprocess.Popen(command, stdout=sink, stderr=subprocess.STDOUT), Path(sink.name), -1
        while size < (size := log.stat().st_size):
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(HANG_SECONDS)
                return log.read_text(), "" if status in (0, 1) else f"the process ended with status {status}"
        process.kill()
        process.wait()
        return "", HANG


def run(program: str, scripts: list[list[Piece]], most_rewrites: int, seconds: float) -> list[Output]:
    """One process runs them all. If it dies, each half is run again, to find the script to blame.

    `seconds` limits each command, unless it is 0.
    """
    text = [f"set rwt limit {most_rewrites}"]
    text += [f"--> @{number} {name}\n{commands}" for number, pieces in enumerate(scripts) for name, commands in pieces]
    with tempfile.NamedTemporaryFile("w", suffix=".cafe") as file:
        file.write("\n".join(text) + "\n")
        file.flush()
        command = [program, "-q", "-batch", *["--timeout", str(seconds)] * bool(seconds), "--memory", "1G", file.name]
        printed, accident = watch(command)
    if accident and len(scripts) == 1:
        return [Output({}, accident)]
    if accident:
        half = len(scripts) // 2
        outputs = [output for part in (scripts[:half], scripts[half:])
                   for output in run(program, part, most_rewrites, seconds)]
        if not any(output.accident for output in outputs):
            outputs[0].accident = f"{accident}, but only with the next {len(scripts) - 1} specifications after this one"
        return outputs
    outputs = [Output({}) for _ in scripts]
    parts = re.split(r"^--> @(\d+) ?(.*)\n", printed, flags=re.M)
    for number, name, said in zip(parts[1::3], parts[2::3], parts[3::3]):
        pieces = outputs[int(number)].pieces
        pieces[name] = pieces.get(name, "") + said
    return outputs


def first_error(said: str) -> str:
    """An error other than a limit: the program did not take its input."""
    found = re.search(r"error: (?!stopped at).*(\n.*)?", said)
    return found[0] if found else ""


def read_reductions(said: str) -> list[str]:
    """For each: "false", "true", or "open" if it is stuck, or was cut short by a limit or a search's depth."""
    return ["false" if "\n(false):Bool\n" in each else
            "true" if "\n(true):Bool\n" in each and "search depth" not in each else "open"
            for each in said.split("-- reduce in ")[1:]]


def read_verdict(said: str) -> str:
    """CITP and `cbred` have words of their own for the verdicts."""
    if "time limit" in said:
        return "timed out"
    if first_error(said):
        return "refused"
    if found := re.findall(r"^verdict: (proved|conditional|refuted|not inductive|unknown)", said, re.M):
        return str(found[-1])
    if found := re.findall(r"^\*\* (?:All goals are successfully discharged|Result: true)(.*)", said, re.M):
        return "unknown" if "NOT a proof" in found[-1] else "proved" if found[-1] in ("", ".") else "conditional"
    return "refuted" if "[solve] false in this goal" in said else "unknown"


def gives_no_reason(said: str) -> bool:
    """The heading, the counts and the open cases say where a proof stopped, and not why."""
    routine = re.compile(r"-- (lemma|verify|modelcheck) |verdict:|cases for|open:|\d+ states?$| ")
    return "verdict: unknown" in said and all(map(routine.match, said.splitlines()))
