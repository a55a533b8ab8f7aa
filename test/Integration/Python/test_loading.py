"""Which code `load` gives, and which files it refuses."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from devtools import driver
from onnx_models import build, save

X = np.float32([1, 2])


@pytest.fixture(scope="module")
def scalers(tmp_path_factory):
    """Libraries of one name and one size, which multiply by 2 and by 3."""
    libraries = []
    for factor in 2, 3:
        folder = tmp_path_factory.mktemp("scale")
        graph = build("(float[2] x) => (float[2] y) { y = Mul(x, w) }", w=np.float32([factor] * 2))
        libraries.append(driver.compile_model(save(graph, folder), folder).path)
    return libraries


def overwrite(source, path):
    shutil.copyfile(source, path)


def replace_read_only(source, path):
    staged = Path(shutil.copyfile(source, path.with_suffix(".new")))
    staged.chmod(0o444)
    staged.replace(path)


@pytest.mark.parametrize("install", [overwrite, replace_read_only])
def test_a_rebuilt_library_gives_the_new_code(ingot, scalers, tmp_path, monkeypatch, install):
    monkeypatch.chdir(tmp_path)
    models = []
    for library in *scalers, *scalers:
        install(library, tmp_path / "model.so")
        models.append(ingot.load("model.so"))
    assert [model(X).tolist() for model in models] == [[2, 4], [3, 6]] * 2


def test_a_dropped_model_is_unloaded(ingot, scalers, tmp_path):
    library = tmp_path / "dropped.so"
    replace_read_only(scalers[0], library)
    model = ingot.load(library)
    assert str(library) in Path("/proc/self/maps").read_text()
    del model
    assert str(library) not in Path("/proc/self/maps").read_text()


def test_a_library_on_a_noexec_mount_is_copied(ingot, scalers, tmp_path, monkeypatch):
    library = tmp_path / "forbidden.so"
    replace_read_only(scalers[0], library)
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_flag=os.ST_NOEXEC))
    model = ingot.load(library)
    assert model(X).tolist() == [2, 4]
    assert str(library) not in Path("/proc/self/maps").read_text()


def test_a_model_in_memory(ingot, pair_path):
    assert len(ingot.compile(memoryview(pair_path.read_bytes())).inputs) == 2
    with pytest.raises(ingot.CompileError, match=r"^the model: error: .*truncated"):
        ingot.compile(bytearray(pair_path.read_bytes()[:40]))


def test_every_truncation_is_refused(ingot, scalers, tmp_path):
    whole = scalers[0].read_bytes()
    for size in *range(0, len(whole), 97), len(whole) - 1:
        (tmp_path / "cut.so").write_bytes(whole[:size])
        with pytest.raises(ingot.LoadError, match=r"cut\.so: the library is truncated"):
            ingot.load(tmp_path / "cut.so")


def test_other_files_are_refused(ingot, pair_path, tmp_path):
    driver.ingot("compile", pair_path, "-o", tmp_path / "object.o")
    driver.ingot("compile", pair_path, "-o", tmp_path / "riscv.so", "--target=riscv64")
    for path, message in [
        (tmp_path / "absent.so", "No such file"),
        (tmp_path, "not a regular file"),
        (pair_path, "give a model to ingot.compile"),
        (tmp_path / "object.o", "only a shared library"),
        (tmp_path / "riscv.so", "RISC-V code"),
        (ingot._native.__file__, "one model that Ingot compiled, but it has 0"),
    ]:
        with pytest.raises(ingot.LoadError, match=message) as caught:
            ingot.load(path)
        assert str(caught.value).startswith(f"{path}: ")


def test_threads(ingot, scalers):
    assert ingot.load(scalers[0], threads=3).threads == 3
    with pytest.raises(ValueError, match="threads must be from 0"):
        ingot.load(scalers[0], threads=-1)


def test_the_module_runs_the_command(ingot):
    version = subprocess.check_output([sys.executable, "-m", "ingot", "--version"], text=True)
    assert version.startswith(f"ingot {ingot.__version__} (LLVM 22.")


def test_a_library_for_every_level_of_x86(ingot, pair_path):
    model = ingot.compile(pair_path, target="x86-64")
    a, b = np.float32([[1, 2, 3]]), np.float32([[3, 1, 0]])
    assert model.target == "x86-64"
    assert [y.tolist() for y in model(a, b)] == [[[4, 3, 3]], [[-2, 1, 3]]]
