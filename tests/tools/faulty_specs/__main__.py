"""Looks for wrong verdicts on random specifications. The status is 1 if it finds one, or if input is rejected."""
import argparse
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parent.parent)  # So that the folder can be run by its path.

from faulty_specs.campaign import QUICK_SECONDS, Tally, distinct_faults, results  # noqa: E402
from faulty_specs.shrink import reproduction  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(prog="faulty_specs", description=__doc__)
    parser.add_argument("--impl", required=True, help="the program to test")
    parser.add_argument("--from", dest="first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="the number of specifications")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write a minimal file here for each wrong verdict")
    parser.add_argument("--timeout", type=float, default=QUICK_SECONDS, metavar="SECONDS",
                        help="for each proof; with 0 there is none, and a proof that never ends is reported as a hang")
    options = parser.parse_args()
    tally, failures = Tally(), 0
    for result in results(options.impl, range(options.first, options.first + options.count), options.timeout):
        spec = result.spec
        tally.add(result)
        failures += bool(result.error or result.faults)
        if result.error:
            print(f"seed {spec.seed}: input rejected: {result.error}", flush=True)
        for number, fault in enumerate(distinct_faults(result)):
            print(f"seed {spec.seed}: {fault.prover}: {fault.law} [{', '.join(spec.slips)}]", flush=True)
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                path = options.keep / f"{spec.seed}-{number}.cafe"
                path.write_text(reproduction(options.impl, spec, fault))
                print(f"  {path}")
    print(tally.table())
    print(f"{failures} of {options.count} specifications failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
