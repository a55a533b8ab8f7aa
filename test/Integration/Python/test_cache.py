"""When `compile` runs the compiler, and when it does not."""

import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from onnx_models import build

X = np.ones((1, 300), "f")


def write_model(folder, offset):
    """The model's own file is the same for any `offset`. Make must escape the other's name."""
    folder.mkdir(exist_ok=True)
    graph = "(float[n, 300] x) => (float[n, 300] y) { y = Add(x, w) }"
    model = build(graph, w=np.full(300, offset, "f"))
    data = folder / "the $ #weights"
    data.unlink(missing_ok=True)
    onnx.save(model, folder / "m.onnx", save_as_external_data=True, location=data.name)
    return folder / "m.onnx"


@pytest.fixture
def cache(ingot, tmp_path, monkeypatch):
    monkeypatch.setenv("INGOT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def compilations(cache, monkeypatch):
    """Grows by one for each run of the compiler."""
    commands, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda c, **kw: commands.append(c) or run(c, **kw))
    return commands


def test_the_key_is_content_and_options(ingot, compilations, tmp_path):
    def compile_and_count(path, **options):
        return ingot.compile(path, **options)(X)[0, 0], len(compilations)

    path = write_model(tmp_path / "a", 1)
    assert compile_and_count(path) == (2, 1)
    assert compile_and_count(path, threads=1) == (2, 1)
    assert compile_and_count(write_model(tmp_path / "elsewhere", 1)) == (2, 1)
    assert compile_and_count(path, dims={"n": 1}) == (2, 2)
    assert compile_and_count(write_model(tmp_path / "a", 5)) == (6, 3)
    assert compile_and_count(write_model(tmp_path / "a", 1)) == (2, 3)
    assert compile_and_count(path, cache=False) == (2, 4)


def test_another_version_compiles_anew(ingot, compilations, pair_path, monkeypatch):
    ingot.compile(pair_path)
    monkeypatch.setattr(ingot._native, "VERSION", "next")
    ingot.compile(pair_path)
    assert len(compilations) == 2


def test_a_model_that_changes_meanwhile_is_not_kept(ingot, cache, tmp_path, monkeypatch):
    path, run = write_model(tmp_path, 1), subprocess.run

    def compile_then_change(command, **options):
        done = run(command, **options)
        write_model(tmp_path, 2)
        return done

    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "run", compile_then_change)
        assert ingot.compile(path)(X)[0, 0] == 2
    assert ingot.compile(path)(X)[0, 0] == 3


@pytest.mark.parametrize("pattern", ["*.so", "*.json"])
def test_a_damaged_entry_is_replaced(ingot, cache, compilations, tmp_path, pattern):
    path = write_model(tmp_path, 1)
    ingot.compile(path)
    (entry,) = cache.glob(pattern)
    start = entry.read_bytes()[: entry.stat().st_size // 2]
    entry.unlink()
    entry.write_bytes(start)
    assert [ingot.compile(path)(X)[0, 0] for _ in range(2)] == [2, 2]
    assert len(compilations) == 2


def test_old_entries_make_room(ingot, cache, tmp_path, monkeypatch):
    ingot.compile(write_model(tmp_path, 1))
    (old,) = cache.glob("*.so")
    (cache / "mine.so").write_text("not the cache's")
    for path in old, cache / "mine.so":
        os.utime(path, (0, 0))
    monkeypatch.setenv("INGOT_CACHE_MB", "0")
    ingot.compile(write_model(tmp_path, 2))
    assert not old.exists()
    assert len(list(cache.glob("*.so"))) == 2


def test_a_cache_that_cannot_be_written(ingot, cache, tmp_path):
    cache.write_text("a file")
    with pytest.warns(UserWarning, match="not cached"):
        assert ingot.compile(write_model(tmp_path, 1))(X)[0, 0] == 2


def test_processes_at_once_compile_once(ingot, cache, tmp_path):
    script = """if True:
        import sys, ingot
        sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("compiled"))
        assert ingot.compile(sys.argv[1])([[1] * 300])[0, 0] == 8"""
    command = [sys.executable, "-c", script, write_model(tmp_path, 7)]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert "".join(child.communicate()[0] for child in children) == "compiled\n"
    assert [child.returncode for child in children] == [0, 0, 0]


def test_refusals_name_the_cause(ingot, cache, pair_path, tmp_path):
    alone = shutil.copy(write_model(tmp_path / "a", 1), tmp_path)
    ingot.compile(tmp_path / "a/m.onnx")
    for path, options, message in [
        (alone, {}, "the external data '.*' is missing"),
        (tmp_path / "absent.onnx", {}, r"absent\.onnx.*No such file"),
        (pair_path, {"target": "z80"}, "'z80' is not a target"),
        (pair_path, {"dims": {"rows": 1}}, "rows"),
    ]:
        with pytest.raises(ingot.CompileError, match=message):
            ingot.compile(path, **options)
    assert sorted(path.suffix for path in cache.iterdir()) == ["", ".json", ".so"]
