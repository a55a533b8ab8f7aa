"""Checks Ingot's outputs against its peers', measures them in turns, and prints tables."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.cases import load_cases
from benchmarks.measure import Method, WrongResultError, peak_gigaflops
from benchmarks.tables import bandwidth_table, compile_table, speed_table
from devtools.driver import RefusedError


def main() -> int:
    cases = load_cases()
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(cases)}")
    parser.add_argument("--threads", type=int, action="append", help="repeatable; default 1 and 2")
    parser.add_argument("--rounds", type=int, default=15, help="turns for each; default 15")
    parser.add_argument("--seconds", type=float, default=0.3, help="length of a turn; default 0.3")
    arguments = parser.parse_args()
    method = Method(arguments.threads or [1, 2], arguments.rounds, arguments.seconds)
    if unknown := [name for name in arguments.cases if name not in cases]:
        parser.error(f"no case is named {unknown[0]}; there are {', '.join(cases)}")
    if min(*method.threads, method.rounds, method.seconds) <= 0:
        parser.error("--threads, --rounds and --seconds must be positive")

    results, failed = [], False
    for name in arguments.cases or cases:
        if absent := cases[name].absent_file():
            remedy = "run `tools/dev models`" if cases[name].exported else "set INGOT_DATA"
            print(f"{name}: skipped, as {absent} is absent; {remedy}", file=sys.stderr)
            continue
        print(f"{name}: measuring", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            try:
                results.append(method.measure(cases[name], Path(folder)))
            except (RefusedError, WrongResultError) as error:
                print(f"{name}: FAILED: {error}", file=sys.stderr)
                failed = True
    if not results:
        return 1

    with tempfile.TemporaryDirectory() as folder:
        peak = peak_gigaflops(Path(folder))
    print(f"One core peaks at {peak:.0f} GFLOP/s.", end="\n\n")
    print(speed_table(results, peak), end="\n\n")
    if streaming := [result for result in results if result.case.streams]:
        print(bandwidth_table(streaming), end="\n\n")
    print(compile_table(results))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
