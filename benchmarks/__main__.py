"""Checks Ingot's outputs against its peers', measures them in turns, and prints tables."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks import report
from benchmarks.cases import Case, load_cases
from benchmarks.contender import PROGRAM, ContenderError
from benchmarks.measure import Method, WrongResultError
from benchmarks.pages import write_pages
from benchmarks.results import Result, read_results, write_results
from devtools.driver import RefusedError
from devtools.locations import ROOT


def _parser(names: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"a suite or a case: {', '.join(names)}")
    add("--threads", type=int, action="append", help="repeatable; default 1 and 2")
    add("--rounds", type=int, default=11, help="turns for each contender; default 11")
    add("--seconds", type=float, default=0.1, help="least length of a turn; default 0.1")
    add("--results", type=Path, default=ROOT / "build/bench.json", help="default build/bench.json")
    add("--stored", action="store_true", help="measure nothing, and print the stored results")
    add("--write-docs", action="store_true", help="put all stored results into the docs")
    return parser


def _measure(case: Case, method: Method) -> Result | None:
    print(f"{case.name}: measuring", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        try:
            return method.measure(case, Path(folder))
        except (RefusedError, ContenderError, WrongResultError) as error:
            print(f"{case.name}: FAILED: {error}", file=sys.stderr)
            return None


def _is_present(case: Case) -> bool:
    if absent := case.absent_file():
        exported = case.exported.get("name")
        remedy = f"run `tools/dev models {exported}`" if exported else "set INGOT_DATA"
        print(f"{case.name}: skipped, as {absent} is absent; {remedy}", file=sys.stderr)
    return not absent


def main() -> int:
    cases = list(load_cases().values())
    names = [*dict.fromkeys(case.suite.name for case in cases), *(case.name for case in cases)]
    parser = _parser(names)
    arguments = parser.parse_args()
    method = Method(arguments.threads or [1, 2], arguments.rounds, arguments.seconds)
    if unknown := [name for name in arguments.names if name not in names]:
        parser.error(f"nothing is named {unknown[0]}; there are {', '.join(names)}")
    if min(*method.threads, method.rounds, method.seconds) <= 0:
        parser.error("--threads, --rounds and --seconds must be positive")
    if not arguments.stored and not PROGRAM.exists():
        parser.error(f"{PROGRAM} is absent; build it beside the compiler")
    try:
        results = read_results(arguments.results)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        parser.error(f"{arguments.results} is not a file of results: {error}")

    chosen = [c for c in cases if {c.name, c.suite.name} & set(arguments.names or names)]
    if not arguments.stored:
        chosen = list(filter(_is_present, chosen))
        for case in chosen:
            # An older result must not stand in for one that failed.
            results.pop(case.name, None)
            if result := _measure(case, method):
                results[case.name] = result
            write_results(arguments.results, results)

    measured = [(case, results[case.name]) for case in chosen if case.name in results]
    if not measured:
        print("There are no results.", file=sys.stderr)
        return 1
    print(report.everything(measured))
    if arguments.write_docs:
        if lacking := [case.name for case in cases if case.name not in results]:
            print(f"The docs need results for {', '.join(lacking)} too.", file=sys.stderr)
            return 1
        write_pages([(case, results[case.name]) for case in cases], ROOT / "docs")
    return 0 if arguments.stored or len(measured) == len(chosen) else 1


if __name__ == "__main__":
    # A stopped contender would outlive a parent that did not unwind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
