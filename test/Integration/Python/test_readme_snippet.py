"""The Python of README.md, on the model that it shows."""

import re
import subprocess
import sys

import numpy as np

from devtools.locations import ROOT


def test_it_prints_the_sigmoids(ingot, tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(), re.S))
    (tmp_path / "net.mlir").write_text(blocks["mlir"])
    command = [sys.executable, "-c", blocks["python"]]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    numbers = np.array(re.findall(r"[0-9.]+", printed), float)
    np.testing.assert_allclose(numbers, 1 / (1 + np.exp(-np.array([2, -1, 8, -1]))), atol=1e-6)
