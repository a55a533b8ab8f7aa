"""Threads, forks, exits and memory. Each script gets a process, which may crash alone."""

import subprocess
import sys
import textwrap

import pytest

from devtools.driver import compile_model
from devtools.locations import ROOT
from onnx_models import build, save

PRELUDE = """
import os, sys, threading, time
import numpy as np
import ingot
model = ingot.load(sys.argv[1], threads=3)
"""


@pytest.fixture(scope="module")
def cube(ingot, tmp_path_factory):
    """Has a result in its arena, and enough work for every thread."""
    folder = tmp_path_factory.mktemp("cube")
    graph = "(float[n, n] x) => (float[n, n] y) { square = MatMul(x, x) y = MatMul(square, x) }"
    return compile_model(save(build(graph), folder), folder).path


def execute(library, script):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script), library]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
    assert done.returncode == 0, done.stderr


def test_threads_share_a_model(cube):
    execute(
        cube,
        """
        from concurrent.futures import ThreadPoolExecutor
        def check(seed):
            x = np.random.default_rng(seed).integers(-3, 4, (seed % 90 + 1,) * 2)
            np.testing.assert_array_equal(model(x.astype("f")), x @ x @ x)
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(check, range(300)))
        """,
    )


def test_a_call_releases_the_gil(cube):
    execute(
        cube,
        """
        # Now the other thread runs only when this one lets go of its own accord.
        sys.setswitchinterval(1000)
        x, gate, seen = np.ones((300, 300), "f"), threading.Lock(), []
        gate.acquire()
        threading.Thread(target=lambda: seen.append(gate.acquire())).start()
        gate.release()
        for _ in range(2000):
            if not seen:
                model(x)
        assert seen
        """,
    )


def test_a_forked_child_has_threads_of_its_own(cube):
    execute(
        cube,
        """
        x = np.ones((64, 64), "f")
        model(x)
        if os.fork() == 0:
            is_right = (model(x) == 64**2).all() and len(os.listdir("/proc/self/task")) == 3
            del model
            sys.exit(0 if is_right else 1)
        assert os.wait()[1] == 0
        """,
    )


def test_exit_while_daemon_threads_call(cube):
    execute(
        cube,
        """
        def call():
            x = np.ones((32, 32), "f")
            while True:
                model(x)
        for _ in range(3):
            threading.Thread(target=call, daemon=True).start()
        time.sleep(0.05)
        """,
    )


@pytest.mark.parametrize("calls", [50_000, pytest.param(1_000_000, marks=pytest.mark.full)])
def test_memory_stays_flat(ingot, tmp_path, calls):
    """The smallest leak, a block of 32 bytes in each call, would be six times the allowance."""
    execute(
        compile_model(ROOT / "test/Driver/Inputs/grow.mlir", tmp_path).path,
        f"""
        inputs = np.ones(3, "f"), np.int64(1), np.int64(2)
        inside, outside = np.int64([1]), np.int64([2])
        def resident_after(calls):
            for i in range(calls):
                model(*inputs, inside)
                if i % 4 == 0:
                    try:
                        model(*inputs, outside)
                    except ingot.RunError:
                        pass
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
        before = resident_after(2000)
        growth = resident_after({calls}) - before
        assert growth < 256 << 10, growth
        """,
    )
