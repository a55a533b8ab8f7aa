"""The C interface of a GPU's model, against the executor and the HIP recorder."""

import ctypes.util
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from devtools.driver import RefusedError, ingot
from devtools.gpu import DRIVERS
from devtools.locations import INGOT, ROOT
from harness import missing_tool, require_tool

HERE = Path(__file__).parent
MODEL = HERE / "Inputs/gpu-lookup.mlir"
LIBRARIES = {"cuda": "libcuda.so.1", "amdgpu": "libamdhip64.so.6"}
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")

each_vendor = pytest.mark.parametrize("vendor", LIBRARIES)


def compile_c(vendor: str, *arguments: str | Path) -> None:
    options = [f"-I{ROOT}/include", f"-I{ROOT}/lib/Runtime/Gpu"]
    options += ["-DINGOT_GPU_HIP", "-D__HIP_PLATFORM_AMD__"] if vendor == "amdgpu" else []
    subprocess.run([require_tool("clang-22"), "-std=c11", *options, *arguments], check=True)


def run_with_stand_ins(*command: str | Path, **settings: object) -> subprocess.CompletedProcess:
    """A stand-in ends the process with status 70 after a wrong call or a leak."""
    variables = {f"INGOT_{name.upper()}": str(value) for name, value in settings.items()}
    environment = {**os.environ, "LD_LIBRARY_PATH": str(DRIVERS), **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@dataclass
class Caller:
    folder: Path

    def run(self, mode: str, **settings: object) -> list[str]:
        done = run_with_stand_ins(self.folder / "caller", mode, **settings)
        assert (done.returncode, done.stderr) == (0, ""), settings
        return done.stdout.splitlines()

    def record(self, mode: str, **settings: object) -> list[str]:
        self.run(mode, hip_calls=self.folder / "calls", **settings)
        return (self.folder / "calls").read_text().splitlines()


@pytest.fixture(scope="module")
def callers(tmp_path_factory) -> dict[str, Caller]:
    """For each vendor, a program with two models in it."""
    built = {}
    for vendor, library in LIBRARIES.items():
        if not (DRIVERS / library).exists():
            missing_tool(f"the stand-in {library}")
        folder = tmp_path_factory.mktemp(vendor)
        models = [folder / "first.o", folder / "second.o"]
        for model in [*models, folder / "library.so"]:
            ingot("compile", MODEL, "--target", vendor, "-o", model)
        sources = HERE / "gpu_caller.c", *models, DRIVERS / library
        compile_c(vendor, *STRICT, f"-I{folder}", *sources, "-o", folder / "caller")
        built[vendor] = Caller(folder)
    return built


def test_host_pointers(callers):
    assert callers["cuda"].run("host") == [
        "early replay: a required pointer is null",
        "run: success 2=400,1000 0=4,10",
        "run: success 2=400,1000 0=4,10",
        "run: success 2=400,1000 0=4,10 1=40,100",
        "run: success",
        "run: a dimension is out of range",
        "run: an index is out of range 3=400,1000",
        "run: success 1=40,100",
        "replay: success",
        "no inputs: a required pointer is null",
        "no dims: a required pointer is null",
        "second: success 1=40,100 0=4,10 1=40,100",
        "plain: success 1=40,100 0=4,10 1=40,100",
    ]


def test_device_pointers_in_a_graph(callers):
    assert callers["cuda"].run("device") == [
        "tensor: a tensor on the GPU is not aligned to 16 bytes",
        "small: the arena is too small",
        "misaligned: the arena is not aligned to 64 bytes",
        "no arena: a required pointer is null",
        "capture: success",
        "wait: an index is out of range -1=4,10 0=4,10 1=40,100",
        "wait: success 0=4,10 0=4,10 1=40,100",
    ]


def test_hip_enqueues_only_work(callers):
    calls = callers["amdgpu"].record("device")
    start = calls.index("hipStreamBeginCapture stream1 0")
    captured = "\n".join(calls[start + 1 : calls.index("hipStreamEndCapture graph0")])
    # buffer0 is the weights; then come the outputs, the input and the arena.
    assert re.fullmatch(
        r"hipGetDevice\n"
        r"hipMemsetAsync buffer5 0 4 stream1\n"
        r"hipModuleLaunchKernel \w+ 1 \d+ 3,buffer0,buffer4,buffer1,buffer5,0 stream1\n"
        r"hipModuleLaunchKernel \w+ 1 \d+ 3,buffer1,buffer2,0 stream1\n"
        r"hipMemcpyAsync buffer3 buffer4 12 stream1",
        captured,
    ), captured


def test_hip_captures_only_when_dims_change(callers):
    calls = callers["amdgpu"].record("host")
    first = calls.index("hipGraphLaunch replay0 stream0")
    second = calls.index("hipGraphLaunch replay0 stream0", first + 1)
    assert calls[first + 1 : second] == [
        "hipMemcpyDtoHAsync buffer3 32 stream0",
        "hipMemcpyDtoHAsync buffer4 8 stream0",
        "hipMemcpyDtoHAsync buffer5 8 stream0",
        "hipMemcpyDtoHAsync buffer6 4 stream0",
        "hipStreamSynchronize stream0",
        "hipGetDevice",
        "hipMemcpyHtoDAsync buffer2 8 stream0",
    ]
    assert "hipGraphExecDestroy replay0" in calls[second:]
    assert sum(call.startswith("hipMemcpyHtoDAsync buffer0 ") for call in calls) == 1


def test_hip_restores_the_device(callers):
    calls = callers["amdgpu"].record("1", gpu_devices=2)
    changes = [call for call in calls if call.startswith("hipSetDevice")]
    assert changes == ["hipSetDevice 1", "hipSetDevice 0"] * 4


def test_hip_loads_a_library_whose_file_is_gone(callers, tmp_path):
    library = shutil.copy(callers["amdgpu"].folder / "library.so", tmp_path)
    script = f"""if True:
      import os
      from ctypes import *
      model, context = CDLL("{library}"), c_void_p()
      os.remove("{library}")
      assert model.library_gpu_create(0, byref(context)) == 0
      model.library_gpu_destroy(context)"""
    done = run_with_stand_ins(sys.executable, "-c", script)
    assert done.returncode == 0, done.stderr


def test_a_count_beyond_the_grid_takes_several_launches(callers, tmp_path):
    (tmp_path / "model.mlir").write_text("""
      func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
        %y = tosa.abs %x : (tensor<?xf32>) -> tensor<?xf32>
        return %y : tensor<?xf32>
      }""")
    ingot("compile", tmp_path / "model.mlir", "--target", "amdgpu", "-o", tmp_path / "model.so")
    # No kernel runs, so the tensors need not exist.
    script = f"""if True:
      from ctypes import *
      model, context, tensor = CDLL("{tmp_path}/model.so"), c_void_p(), byref(c_void_p(16))
      assert model.model_gpu_create(0, byref(context)) == 0
      dims = byref(c_int64(1 << 38))
      assert model.model_gpu_enqueue(context, None, None, dims, tensor, tensor, None) == 0
      model.model_gpu_destroy(context)"""
    done = run_with_stand_ins(sys.executable, "-c", script, hip_calls=tmp_path / "calls")
    assert done.returncode == 0, done.stderr
    launches = re.findall(r"Kernel \w+ (\d+) \d+ \S+,(\d+) ", (tmp_path / "calls").read_text())
    assert len(launches) > 1
    tasks = 0
    for blocks, first in launches:
        assert int(first) == tasks
        tasks += int(blocks)
    assert (1 << 38) % tasks == 0


@each_vendor
def test_a_failure_of_any_call_leaks_nothing(callers, vendor):
    caller = callers[vendor]
    counts, calls = caller.folder / "counts.json", caller.folder / "calls"
    outcomes = []
    for number in itertools.count(1):
        settings = {"gpu_fail_call": number, "gpu_counts": counts, "hip_calls": calls}
        done = run_with_stand_ins(caller.folder / "caller", "0", **settings)
        if vendor == "cuda":
            name = json.loads(counts.read_text())["failed_call"]
        else:
            name = "".join(re.findall(r"^(\w+).* FAILS$", calls.read_text(), re.MULTILINE))
        if not name:
            break
        outcomes.append((name, done))
    assert len({name for name, _ in outcomes}) >= 22

    # Destroying a context starts by choosing its device. Without that, CUDA frees nothing.
    names = [name for name, _ in outcomes]
    choice = "cuCtxPushCurrent_v2" if vendor == "cuda" else "hipGetDevice"
    del outcomes[len(names) - 1 - names[::-1].index(choice)]
    for name, done in outcomes:
        assert (done.returncode, done.stderr) == (0, ""), name
        is_release = bool(re.search("Free|Destroy|Unload|Release|Pop", name))
        assert (done.stdout == "once: success\n") == is_release, name
        if "Alloc" in name or "Malloc" in name:
            assert done.stdout == "once: the GPU is out of memory\n"


@each_vendor
def test_no_such_device(callers, vendor):
    for ordinal, devices in (("0", 0), ("1", 1), ("-1", 1)):
        assert callers[vendor].run(ordinal, gpu_devices=devices) == ["once: no such GPU was found"]


@pytest.mark.parametrize("architecture", ["sm_100", "gfx1100"])
def test_a_device_of_another_architecture(callers, architecture):
    done = run_with_stand_ins(INGOT, "bench", MODEL, "--gpu-arch", architecture)
    assert done.returncode == 1
    assert re.search(f"the GPU cannot run the model, which needs .* {architecture}", done.stderr)


@each_vendor
def test_no_driver_or_an_old_one(callers, vendor, tmp_path, monkeypatch):
    library = callers[vendor].folder / "library.so"
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    if not ctypes.util.find_library("cuda" if vendor == "cuda" else "amdhip64"):
        with pytest.raises(RefusedError, match=r"cannot load .*\(lib"):
            ingot("bench", library)
    name = LIBRARIES[vendor].replace(".6", ".7")
    compile_c(vendor, "-shared", "-x", "c", os.devnull, "-o", tmp_path / name)
    with pytest.raises(RefusedError, match="is too old"):
        ingot("bench", library)


@pytest.mark.parametrize(
    ("architecture", "message"),
    [("gfx9-generic", "is a family"), ("gfx803", "no AMD"), ("sm_75", "no NVIDIA")],
)
def test_an_architecture_that_does_not_compile(architecture, message, tmp_path):
    with pytest.raises(RefusedError, match=message):
        ingot("compile", MODEL, "--gpu-arch", architecture, "-o", tmp_path / "model.o")


@pytest.mark.parametrize("vendor", LIBRARIES)
@pytest.mark.parametrize("call", [1, 8], ids=["opening", "loading"])
def test_a_failed_creation_gives_the_drivers_error(callers, vendor, call):
    library = callers[vendor].folder / "library.so"
    done = run_with_stand_ins(INGOT, "bench", library, gpu_fail_call=call)
    assert done.returncode == 1
    assert re.search(r"was compiled for \w+: .* \(the driver's error [1-9]\d*\)", done.stderr)


def test_a_library_keeps_its_architecture(callers):
    with pytest.raises(RefusedError, match="already compiled, for sm_80"):
        ingot("bench", callers["cuda"].folder / "library.so", "--gpu-arch", "sm_90")


def test_bench_times_the_device_alone_too(callers):
    library = callers["cuda"].folder / "library.so"
    done = run_with_stand_ins(INGOT, "bench", library, "--json", "--seconds=0")
    assert done.returncode == 0, done.stderr
    times = json.loads(done.stdout)
    assert 0 < times["min_ms"] <= times["median_ms"]
    assert 0 < times["device_min_ms"] <= times["device_median_ms"]


@pytest.mark.full
def test_a_program(callers, tmp_path):
    ingot("compile", MODEL, "--target", "cuda", "-o", tmp_path / "lookup.exe")
    np.save(tmp_path / "tokens.npy", np.array([2, 0], np.int32))
    done = run_with_stand_ins(tmp_path / "lookup.exe", "--input", tmp_path / "tokens.npy")
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[1].endswith("= 1000 10")


@pytest.mark.parametrize("language", [("-xc", "-std=c99"), ("-xc++", "-std=c++11")])
def test_the_header_is_c99_and_cxx(callers, language):
    compiler, header = require_tool("clang-22"), callers["cuda"].folder / "first.h"
    subprocess.run([compiler, *STRICT, "-fsyntax-only", *language, header], check=True)


@each_vendor
def test_declarations_match_the_vendors_header(vendor, tmp_path):
    variable, default, header = {
        "cuda": ("CUDA_HOME", "/usr/local/cuda", "cuda.h"),
        "amdgpu": ("ROCM_PATH", "/opt/rocm", "hip/hip_runtime_api.h"),
    }[vendor]
    folders = [Path(root, "include") for root in (os.environ.get(variable, default), "/usr")]
    folder = next((folder for folder in folders if (folder / header).exists()), None)
    if not folder and vendor == "cuda":
        pytest.skip("cuda.h is not installed, and no free package has it")
    if not folder:
        missing_tool(header)
    source = HERE / "gpu_declarations.c"
    compile_c(vendor, "-idirafter", folder, source, "-o", tmp_path / "check")
    done = subprocess.run([tmp_path / "check"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    declared = "".join(path.read_text() for path in (ROOT / "lib/Runtime/Gpu").glob("*.h"))
    assert set(done.stdout.split()) <= set(re.findall(r"\w+", declared))
