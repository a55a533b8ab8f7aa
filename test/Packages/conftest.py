"""These need the network, root and minutes, so only `tools/dev test-packages` runs them."""

import os
import subprocess
import sys
from pathlib import Path

import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

from devtools.locations import INGOT


def _find_package(pattern: str) -> Path:
    (package,) = (INGOT.parents[1] / "dist").glob(pattern)
    return package


@pytest.fixture(scope="session")
def wheel():
    return _find_package("*.whl")


@pytest.fixture(scope="session")
def deb():
    return _find_package("*.deb")


@pytest.fixture(scope="session")
def minilm():
    return Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


@pytest.fixture(scope="session")
def reference(minilm):
    return onnxruntime.InferenceSession(minilm)


@pytest.fixture(scope="session")
def new_environment(tmp_path_factory):
    """Makes a virtual environment, and returns a shell in it that knows nothing of the checkout."""

    def create(requirement: str | Path):
        folder = tmp_path_factory.mktemp("environment")
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("INGOT", "PYTHON"))}
        variables["PATH"] = f"{folder}/venv/bin:{os.defpath}"
        variables["INGOT_CACHE_DIR"] = str(folder / "cache")

        def shell(script: str, cwd: Path = folder, **more: str | Path) -> str:
            command = ["sh", "-ec", script]
            return subprocess.check_output(command, cwd=cwd, env=variables | more, text=True)

        shell('pip install --quiet "$REQUIREMENT"', REQUIREMENT=requirement)
        return shell

    return create
