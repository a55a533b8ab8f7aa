"""Measures what a call from Python adds to a tiny model, and whether calls grow the process."""

import importlib
import os
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from benchmarks.tables import table, verdict
from devtools.driver import compile_model
from devtools.locations import INGOT

GRAPH = """<ir_version: 10, opset_import: ["" : 20]>
m (float[n, 8] a, float[n, 8] b) => (float[n, 8] y) { y = Add(a, b) }"""

LIMIT_MICROSECONDS = 10
CALLS = 10_000
ROUNDS = 15


def _time_in_turns(calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Returns the median microseconds of each call."""
    rounds = [[timeit.timeit(call, number=CALLS) for call in calls.values()] for _ in range(ROUNDS)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    return {name: 1e6 * seconds / CALLS for name, seconds in zip(calls, medians, strict=True)}


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def _measure_growth(call: Callable[[], object]) -> int:
    """Returns the bytes that a million calls add to the process, after some to warm it up."""
    timeit.timeit(call, number=CALLS)
    before = _resident_bytes()
    timeit.timeit(call, number=1_000_000)
    return _resident_bytes() - before


def main() -> int:
    sys.path.insert(0, str(INGOT.parents[1] / "python"))
    ingot = importlib.import_module("ingot")
    x = np.ones((1, 8), np.float32)
    feed = {"a": x, "b": x}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["INGOT_CACHE_DIR"] = folder
        path = Path(folder, "model.onnx")
        onnx.save(onnx.parser.parse_model(GRAPH), path)
        library = compile_model(path, Path(folder))
        native = 1000 * library.bench([x, x], threads=1, seconds=0.2)
        model = ingot.load(library.path)
        growth = _measure_growth(lambda: model(x, x))
        session, peer = ingot.InferenceSession(path), onnxruntime.InferenceSession(path)

    times = _time_in_turns(
        {
            "model(a, b)": lambda: model(x, x),
            "model(a=a, b=b)": lambda: model(a=x, b=x),
            "InferenceSession.run": lambda: session.run(None, feed),
            "ONNX Runtime": lambda: peer.run(None, feed),
        }
    )
    peer_time = times.pop("ONNX Runtime")
    met = {name: time - native < LIMIT_MICROSECONDS for name, time in times.items()}
    rows = [
        ["From C", f"{native:.2f}", ""],
        *([name, f"{time:.2f}", verdict(met[name])] for name, time in times.items()),
        ["ONNX Runtime's InferenceSession.run", f"{peer_time:.2f}", ""],
    ]
    print(table(["Call", "µs", f"Adds under {LIMIT_MICROSECONDS} µs"], rows))

    print(f"\nA million calls grew the process by {growth} bytes.")
    return 0 if all(met.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
