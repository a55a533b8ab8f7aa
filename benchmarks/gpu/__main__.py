"""Measures Ingot beside PyTorch on this machine's GPU, after checking each result."""

import argparse
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import torch

from benchmarks.gpu.cases import CASES, Case
from benchmarks.gpu.model import DeviceModel
from benchmarks.gpu.timing import kernel_microseconds, microseconds
from benchmarks.tables import table
from devtools.driver import compile_model

_HEADING = [
    "Case",
    "Launches",
    "Error",
    "Ingot µs",
    "Rate",
    "PyTorch graph µs",
    "Speedup",
    "PyTorch eager µs",
]


def _target_options() -> list[str]:
    if torch.version.hip:
        return ["--gpu-arch", torch.cuda.get_device_properties().gcnArchName.split(":")[0]]
    return ["--target", "cuda"]


def _measure(case: Case, folder: Path, list_kernels: bool) -> tuple[list[str], bool]:
    """Returns the cells of a row, and whether the result was right."""
    library = compile_model(case.model, folder, *_target_options())
    model = DeviceModel(library.path)
    result = torch.full_like(case.peer(*case.inputs), torch.nan).contiguous()

    def ours() -> None:
        model.enqueue(case.inputs, [result])

    def theirs() -> None:
        case.peer(*case.inputs)

    ours()
    wide = [x.double() if x.is_floating_point() else x for x in case.inputs]
    exact = (case.exact or case.peer)(*wide)
    error = float((result - exact).abs().max() / exact.abs().max())
    cells = [str(library.report["dispatches"]), f"{error:.0e}"]
    is_right = error <= case.tolerance
    if is_right:
        ingot, graph, eager = microseconds([(ours, True), (theirs, True), (theirs, False)])
        moved = sum(x.nbytes for x in [*case.inputs, result])
        rate = f"{case.flops / ingot / 1e6:.1f} TFLOP/s" if case.flops else ""
        if case.model.suffix == ".mlir" and not rate:
            rate = f"{moved / ingot / 1e3:,.0f} GB/s"
        cells += [f"{ingot:,.1f}", rate, f"{graph:,.1f}", f"{graph / ingot:.2f}x", f"{eager:,.1f}"]
    else:
        cells += ["WRONG", "", "", "", ""]
    if list_kernels:
        rows = [[name, str(n), f"{time:.1f}"] for name, n, time in kernel_microseconds(ours)]
        print(table(["Kernel", "Launches", "µs"], rows), file=sys.stderr)
    model.close()
    return cells, is_right


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev bench-gpu", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="a name, or a pattern of names")
    parser.add_argument("--kernels", action="store_true", help="list each kernel's time")
    options = parser.parse_args()
    patterns = options.cases or ["*"]
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no case matches {pattern}; there are {', '.join(CASES)}")
    if not torch.cuda.is_available():
        parser.exit(1, f"{parser.prog}: PyTorch finds no GPU\n")

    rows, all_right = [], True
    for name, make in CASES.items():
        if not any(fnmatch(name, pattern) for pattern in patterns):
            continue
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory() as folder, torch.no_grad():
            cells, is_right = _measure(make(Path(folder)), Path(folder), options.kernels)
        print(name, *cells, file=sys.stderr)
        rows.append([name, *cells])
        all_right &= is_right
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print(table(_HEADING, rows))
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
