"""Runs README.md's commands of `tools/dev`. Docs/readme.test runs those of `ingot`."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from devtools.locations import INGOT, ROOT
from harness import require_tool

README = (ROOT / "README.md").read_text()
FIRST, OWN_MODEL, *OTHERS = (
    block.splitlines() for block in re.findall(r"```sh\n(.*?)```", README, re.S)
)


@pytest.fixture
def shell(tmp_path):
    """Runs lines in a copy of the tools, which use the compiler under test and install nothing."""
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    variables = {**os.environ, "INGOT": str(INGOT), "INGOT_PYTHON": sys.executable}
    return lambda lines: subprocess.check_output(
        ["sh", "-ec", "\n".join(lines)], cwd=tmp_path, env=variables, text=True
    )


def test_the_first_screen(shell):
    demo, this_suite = FIRST
    assert this_suite.startswith("tools/dev test ")
    assert "matches float64 NumPy" in shell([demo])


@pytest.mark.full
def test_the_demo_of_a_downloaded_model(shell):
    require_tool("curl")
    printed = shell(OWN_MODEL)
    assert "sequence_length = 128" in printed
    assert "matches ONNX Runtime" in printed


def test_no_other_command_goes_untested():
    assert all(line.startswith("ingot ") for block in OTHERS for line in block)
