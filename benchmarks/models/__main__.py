"""Exports full-size models with PyTorch, once, and compares Ingot with ONNX Runtime on them."""

import argparse
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.models.catalog import CATALOG, DEFAULT, Model, Size
from benchmarks.models.check import Result, check
from benchmarks.tables import table
from devtools.driver import RefusedError

_HEADING = ["Model", "File MB", "Compile CPU s", "Peak MB", "Fallbacks", "Against ONNX Runtime"]


def _provide(model: Model) -> bool:
    """Exports in a process of its own, which spares the others PyTorch's memory."""
    if model.quantizes and not _provide(CATALOG[model.quantizes]):
        return False
    if model.path.exists():
        return True
    print(f"{model.name}: writing {model.path}", file=sys.stderr)
    command = [sys.executable, "-m", "benchmarks.models.export", model.name]
    return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0


def _row(model: Model, result: Result) -> list[str]:
    size = sum(file.stat().st_size for file in model.path.parent.glob("*.onnx*"))
    return [
        model.name,
        f"{size / 1e6:.0f}",
        f"{result.compile_seconds:.1f}",
        f"{result.peak_bytes / 1e6:.0f}",
        str(result.fallback_kernels),
        "; ".join(f.text if f.passed else f"WRONG: {f.text}" for f in result.findings),
    ]


def batch_and_length(text: str) -> Size:
    batch, length = map(int, text.split("x"))
    if min(batch, length) < 1:
        raise ValueError(text)
    return Size(batch, length)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev models", description=__doc__)
    choices = f"any of {', '.join(CATALOG)}; by default the first {len(DEFAULT)}"
    parser.add_argument("models", nargs="*", metavar="MODEL", help=choices)
    parser.add_argument("--target", help="as for `ingot compile`")
    parser.add_argument(
        "--size",
        type=batch_and_length,
        action="append",
        default=[],
        metavar="BATCHxLENGTH",
        help="repeatable; in place of the usual calls, which an emulator is too slow for",
    )
    arguments = parser.parse_args()
    names = arguments.models or DEFAULT
    if unknown := [name for name in names if name not in CATALOG]:
        parser.error(f"no model is named {unknown[0]}; there are {', '.join(CATALOG)}")

    rows, passed = [], 0
    for model in (CATALOG[name] for name in names):
        if not _provide(model):
            print(f"{model.name}: FAILED: it could not be exported", file=sys.stderr)
            continue
        print(f"{model.name}: checking", file=sys.stderr)
        try:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                result = process.submit(check, model, arguments.target, arguments.size).result()
        except RefusedError as error:
            print(f"{model.name}: FAILED: {error}", file=sys.stderr)
            continue
        rows.append(_row(model, result))
        passed += all(finding.passed for finding in result.findings)
    print(table(_HEADING, rows))
    return 0 if passed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
