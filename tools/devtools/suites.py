"""Runs the lit, unit and integration suites, and adds up their results."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from devtools.locations import INGOT, ROOT

BUILD = INGOT.parents[1]
TESTS = ROOT / "test"

SANITIZED = BUILD / "sanitized"
"""A build of the compiler itself with ASan and UBSan, which `--full` adds."""

# Between them, these reach every reader, every stage and every kind of kernel.
SANITIZED_TESTS = [
    "test_batch.py",
    "test_data_sizes.py",
    "test_indices.py",
    "test_inputs.py",
    "test_onnx_networks.py",
    "test_random.py",
]

Command = list[str | Path]
Suite = Callable[[Path, Path, bool], Command]
"""Given the tests to run, a JUnit file to write and --full, returns the command."""


def lit(path: Path, results: Path, full: bool, build: Path = BUILD) -> Command:
    program = shutil.which("lit", path="/usr/lib/llvm-22/bin") or "lit"
    mirrored = build / path.relative_to(ROOT)
    return [program, "-sv", "--show-unsupported", "--xunit-xml-output", results, mirrored]


def unit(path: Path, results: Path, full: bool) -> Command:
    program = BUILD / "bin/ingot-unit-tests"
    command: Command = [program, "--gtest_brief=1", f"--gtest_output=xml:{results}"]
    if path.is_dir():
        return command
    listing = results.with_suffix(".json")
    list_tests: Command = [program, "--gtest_list_tests", f"--gtest_output=json:{listing}"]
    subprocess.run(list_tests, stdout=subprocess.DEVNULL, check=True)
    names = [
        f"{suite['name']}.{test['name']}"
        for suite in json.loads(listing.read_text())["testsuites"]
        for test in suite["testsuite"]
        if Path(test["file"]).name == path.name
    ]
    return [*command, f"--gtest_filter={':'.join(names) or '-*'}"]


def _pytest(results: Path, *arguments: str | Path) -> Command:
    return [sys.executable, "-m", "pytest", "-q", "-n=auto", f"--junitxml={results}", *arguments]


def integration(path: Path, results: Path, full: bool) -> Command:
    selected = TESTS / "Integration" if path == TESTS else path
    return _pytest(results, selected, *(["--full"] if full else []))


def sanitized_lit(path: Path, results: Path, full: bool) -> Command:
    return lit(path, results, full, SANITIZED)


def sanitized_integration(path: Path, results: Path, full: bool) -> Command:
    files = [TESTS / "Integration" / name for name in SANITIZED_TESTS]
    # ASan ends the process at an absurd allocation, before the compiler can refuse it.
    selection = "-k=not v4 and not riscv64 and not cuda and not asks_for_all_memory"
    return [
        "env",
        f"INGOT={SANITIZED / 'bin/ingot'}",
        *_pytest(results, selection, *files),
    ]


def suites_for(path: Path, full: bool) -> list[Suite]:
    if path == TESTS:
        return [lit, unit, integration, *([sanitized_lit, sanitized_integration] if full else [])]
    if path.is_relative_to(TESTS / "Unit"):
        return [unit]
    return [integration if path.is_relative_to(TESTS / "Integration") else lit]


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"


def run_suite(suite: Suite, path: Path, full: bool) -> Counter[str]:
    """A suite that cannot start, breaks off or runs nothing counts as one failure."""
    print(f"== {suite.__name__}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.xml")
        try:
            status = subprocess.run(suite(path, results, full), check=False).returncode
            counts = Counter(map(outcome, ElementTree.parse(results).iter("testcase")))
        except (OSError, subprocess.CalledProcessError, ElementTree.ParseError) as error:
            print(f"{suite.__name__} gave no results: {error}")
            return Counter(failed=1)
    if not counts["failed"] and (status != 0 or not counts["passed"]):
        print(f"{suite.__name__} ran {counts['passed']} tests and ended with status {status}")
        counts["failed"] = 1
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev test", description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow tests and outside data")
    parser.add_argument("path", nargs="?", type=Path, default=TESTS, help="a file or folder")
    arguments = parser.parse_args()
    path = arguments.path.resolve()
    if not path.is_relative_to(TESTS) or not Path(str(path).partition("::")[0]).exists():
        parser.error(f"{arguments.path} is not a file or folder in {TESTS}")
    total: Counter[str] = Counter()
    for suite in suites_for(path, arguments.full):
        total += run_suite(suite, path, arguments.full)
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
