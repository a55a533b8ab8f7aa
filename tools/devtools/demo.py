"""Compiles a model, runs it, and prints its result, speed and size."""

import argparse
import os
import sys
import time
from pathlib import Path

import numpy as np

from devtools.compare import mismatch
from devtools.driver import Library, RefusedError, compile_model
from devtools.graph import Array, Graph
from devtools.graph.layers import transformer_block
from devtools.locations import ROOT
from devtools.onnx_sample import make_sample

FOLDER = ROOT / "build/demo"
TOKENS, WIDTH, HEADS = 128, 256, 4


def show(label: str, text: str) -> None:
    print(f"{label:<9}{text}", flush=True)


def compile_and_show(model: Path) -> Library:
    start = time.perf_counter()
    library = compile_model(model, FOLDER)
    show("compiled", f"{library.path} and its header, in {time.perf_counter() - start:.1f} s")
    report = library.report
    calls = f"{report['dispatches']} dispatches, {report['fallback_kernels']} on the generic path"
    show("kernels", f"{report['kernels']} distinct, {calls}")
    for part in ("code", "weight", "arena"):
        show(part, f"{report[f'{part}_bytes']:,} bytes")
    return library


def show_speed(library: Library, inputs: list[Array]) -> None:
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        milliseconds = library.bench(inputs, threads)
        show("speed", f"{milliseconds:.3f} ms on {threads} thread{'s' if threads > 1 else ''}")


def transformer_demo() -> int:
    g = Graph()
    x = g.random(1, TOKENS, WIDTH)
    padding = g.input(np.where(np.arange(TOKENS) < 100, 0, -1e4)[None, None])
    y = transformer_block(x, HEADS, padding)
    g.output("y", y)
    model = FOLDER / "transformer.mlir"
    model.write_text(g.mlir())
    show("model", f"{model}: a transformer block, {TOKENS} tokens by {WIDTH}, {HEADS} heads")

    library = compile_and_show(model)
    (actual,) = library.run(g.input_arrays(), 1, threads=2)
    if problem := mismatch(actual, y.data):
        show("result", f"WRONG: {problem}")
        return 1
    error = np.abs(actual - y.data).max()
    start = " ".join(f"{value:.4f}" for value in actual.ravel()[:4])
    show("result", f"{start} ... matches float64 NumPy to within {error:.1e}")
    show_speed(library, g.input_arrays())
    return 0


def onnx_demo(model: Path, dimensions: dict[str, int]) -> int:
    library = compile_and_show(model)
    sample = make_sample(model, dimensions)
    if sample.dimensions:
        show("sizes", ", ".join(f"{name} = {size}" for name, size in sample.dimensions.items()))
    results = library.run(sample.inputs, len(sample.outputs), threads=2)
    status = 0
    for (name, expected), actual in zip(sample.outputs.items(), results, strict=True):
        problem = mismatch(actual, expected, relative=1e-2 if actual.itemsize == 2 else 1e-4)
        start = " ".join(f"{value:.4g}" for value in actual.ravel()[:4])
        verdict = f"DIFFERS from ONNX Runtime: {problem}" if problem else "matches ONNX Runtime"
        show("result", f"{name} = {start} ... {verdict}")
        status |= bool(problem)
    show_speed(library, sample.inputs)
    return status


def dimension(text: str) -> tuple[str, int]:
    name, size = text.rsplit("=", 1)
    return name, int(size)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev demo", description=__doc__)
    parser.add_argument("model", nargs="?", type=Path, help="default: a small transformer block")
    parser.add_argument(
        "--dim",
        type=dimension,
        action="append",
        default=[],
        metavar="NAME=N",
        help="the size of a dynamic dimension in the call of an ONNX model",
    )
    arguments = parser.parse_args()
    model = arguments.model
    FOLDER.mkdir(parents=True, exist_ok=True)
    try:
        if model is None:
            return transformer_demo()
        if model.suffix.lower() == ".onnx":
            return onnx_demo(model, dict(arguments.dim))
        show_speed(compile_and_show(model), [])
    except RefusedError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
