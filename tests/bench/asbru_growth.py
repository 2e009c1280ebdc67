"""Sizes of the direct and the compositional proof of proofscores/asbru/axilla.cafe as the hierarchy grows.

Usage: asbru_growth.py DOPPIO [MOST]. The two plans before 'cand are left out, and 'and gets from 0 to MOST parallel
subplans.
"""
import pathlib
import re
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
OTHER_PLANS = 5
DIRECT = """
sequent direct over State : [] runs('dwa, S, S'), fresh('dwa, S), [] kept('dwa, S', S'')
  |- [] (status(S, 'cand) == completed -> [] status(S, 'praoa) =/= activated) .
"""


def sizes(doppio: str, width: int) -> tuple[str, int]:
    """The nodes of the direct proof, and of all the others together."""
    names = [f"'part{i}" for i in range(width)]
    guideline = (ROOT / "specs/breast-cancer.cafe").read_text().replace("in asbru.cafe", f'in "{ROOT}/specs/asbru.cafe"')
    parts = "".join(f"eq asbru({name}) = plan(user, nil) with abort when manual(always) .\n" for name in names)
    guideline = re.sub(r"eq asbru\('and\).*", f"eq asbru('and) = plan(parallel, {' :: '.join([*names, 'nil'])}) .\n{parts}",
                       guideline)
    guideline = guideline.replace("'gppse :: 'asbSN :: ", "")
    score = re.sub(r"(?m)^in .*|passive\(P := '(gppse|asbSN)\), ", "", (ROOT / "proofscores/asbru/axilla.cafe").read_text())
    with tempfile.TemporaryDirectory() as folder:
        script = pathlib.Path(folder) / "growth.cafe"
        script.write_text(guideline + score + DIRECT)
        output = subprocess.run([doppio, script], capture_output=True, text=True).stdout
    parts, direct = output.split(": direct\n")
    if "verdict: unknown" in parts or not re.search("verdict: (proved|conditional)|has more than", direct):
        raise SystemExit(output)
    size = re.search(r"(?m)^\d+(?= nodes?,)|more than \d+", direct)
    return size[0] if size else "", sum(int(count) for count in re.findall(r"(?m)^(\d+) nodes?,", parts))


def main() -> None:
    print("plans           direct  compositional")
    for width in range(int(sys.argv[2]) + 1 if len(sys.argv) > 2 else 5):
        direct, parts = sizes(sys.argv[1], width)
        print(f"{OTHER_PLANS + width:5}  {direct:>15}  {parts:13}", flush=True)


if __name__ == "__main__":
    main()
