"""Each way to install Ingot compiles and runs MiniLM, away from the checkout and its build."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from devtools.locations import ROOT

TOKENS = np.random.default_rng(0).integers(1000, 20000, (2, 19))
FEED = {
    "input_ids": TOKENS,
    "attention_mask": np.ones_like(TOKENS),
    "token_type_ids": np.zeros_like(TOKENS),
}

JOB = """
ingot --version | grep 'LLVM 22'
ingot compile model.onnx -o model.o
ingot compile model.onnx -o model.so
ingot run model.so --input inputs.npz --output command.npy
python3 -c '
import ingot, numpy
inputs = numpy.load("inputs.npz")
numpy.save("loaded.npy", ingot.load("model.so")(**inputs))
numpy.save("session.npy", ingot.InferenceSession("model.onnx").run(None, inputs)[0])
assert (ingot.get_cmake_dir() / "IngotConfig.cmake").exists()
'
"""


@pytest.fixture
def check_job(minilm, reference):
    """Has `shell` do the job in `folder`."""

    def check(folder: Path, shell) -> None:
        folder.mkdir()
        shutil.copyfile(minilm, folder / "model.onnx")
        np.savez(folder / "inputs.npz", **FEED)
        shell(JOB)
        assert (folder / "model.o").stat().st_size > minilm.stat().st_size / 2
        (expected,) = reference.run(None, FEED)
        for name in "command", "loaded", "session":
            np.testing.assert_allclose(np.load(folder / f"{name}.npy"), expected, atol=1e-4)

    return check


def inside(root: Path, script: str) -> None:
    variables = {"PATH": "/venv/bin:/usr/sbin:/usr/bin", "HOME": "/root"}
    command = [shutil.which("chroot"), root, "sh", "-ec", script]
    subprocess.run(command, env=variables, check=True)


@pytest.fixture
def debian(tmp_path):
    """Makes a root with the least of this system that has apt, and the packages that are named."""
    if os.geteuid() != 0:
        pytest.skip("a root file system needs root")
    root = tmp_path / "root"

    def create(packages: str) -> Path:
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        options = "--quiet", "--variant=apt", f"--include={packages}"
        subprocess.run(["mmdebstrap", *options, release, root], check=True)
        tools = [
            p.name for name in ("cc", "gcc*", "clang*", "ld") for p in root.glob(f"bin/{name}")
        ]
        assert not tools
        assert not list(root.glob("usr/lib/*/libLLVM*"))
        return root

    yield create
    shutil.rmtree(root, ignore_errors=True)


def test_the_wheel_where_there_is_only_python(debian, wheel, check_job):
    root = debian("python3-venv")
    (python,) = root.glob("usr/bin/python3.[0-9][0-9]")
    version = python.name.removeprefix("python")
    download = "download", "--quiet", "--only-binary=:all:", f"--python-version={version}"
    subprocess.run(
        [sys.executable, "-m", "pip", *download, "-d", root / "wheels", wheel], check=True
    )
    inside(root, "python3 -m venv /venv && pip install --quiet --no-index -f /wheels ingot")
    check_job(root / "job", lambda job: inside(root, f"cd /job\n{job}"))


def test_the_debian_package(debian, deb, check_job):
    root = debian("python3-numpy")
    shutil.copyfile(deb, root / "ingot.deb")
    inside(root, "apt-get install --yes /ingot.deb")
    check_job(root / "job", lambda job: inside(root, f"cd /job\n{job}"))


def test_a_git_url(new_environment, check_job, tmp_path):
    """Builds the latest commit from nothing."""
    shell = new_environment(f"git+{ROOT.as_uri()}")
    check_job(tmp_path / "job", lambda job: shell(job, tmp_path / "job"))
