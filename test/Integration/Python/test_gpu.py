"""A model for a GPU takes the same arrays. Without a device, the PTX executor runs it."""

import os
import subprocess
import sys

import pytest

from devtools.gpu import DRIVERS, cuda_environment, has_gpu
from harness import missing_tool

SCRIPT = """
import sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import ingot

session = ingot.InferenceSession(sys.argv[1], providers=ingot.get_available_providers())
assert session.get_providers() == ["CUDAExecutionProvider", "CPUExecutionProvider"]
model = ingot.compile(sys.argv[1], target="cuda")
assert model.target == "cuda"

def check(rows):
    a = np.arange(3 * rows, dtype="f").reshape(rows, 3)
    b = np.sqrt(a)
    np.testing.assert_array_equal(model(a, b), (a + b, a - b))
    np.testing.assert_array_equal(session.run(["sum"], {"a": a, "b": b}), [a + b])

check(1000)
with ThreadPoolExecutor(3) as threads:
    list(threads.map(check, range(1, 30)))
"""


def test_threads_share_a_context(ingot, pair_path):
    if not has_gpu() and not (DRIVERS / "libcuda.so.1").exists():
        missing_tool("the PTX executor")
    command = [sys.executable, "-c", SCRIPT, pair_path]
    subprocess.run(command, env=os.environ | cuda_environment(), check=True)


def test_a_missing_device_is_named(ingot, pair_path):
    with pytest.raises(ingot.LoadError, match=r"compiled for cuda: .*(driver|device|GPU)"):
        ingot.compile(pair_path, target="cuda", device=1000)
