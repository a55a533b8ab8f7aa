"""Real models and TOSA's conformance cases, from the folder that INGOT_DATA names."""

import tarfile

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from devtools.compare import mismatch
from devtools.locations import DATA, unpacked
from harness import CUDA, RISCV, THREADS, run
from tflite_models import compare, interpret, random_array

pytestmark = pytest.mark.full

CONFORMANCE = "tosa-conformance/cases.tar.xz"
CONTROL_FLOW = ("cond_if", "while_loop")
CONFORMANCE_TOLERANCE = {"float16": 1e-2, "float32": 1e-4}


def outside(name):
    if not (DATA / name).exists():
        pytest.skip(f"{DATA / name} is absent; set INGOT_DATA")
    return DATA / name


def check_mobilebert(harness, tmp_path, *options, model="mobilebert_f32.mlirbc.xz"):
    folder = outside("models/mobilebert")
    library = harness.compile(unpacked(folder / model, tmp_path), *options)
    inputs = [
        np.load(folder / f"{name}.npy") for name in ("input_ids", "input_mask", "segment_ids")
    ]
    # Under qemu or the executor, each run takes long.
    is_emulated = harness.target in (RISCV, CUDA)
    results = library.run(inputs, 2, THREADS) if is_emulated else run(library, inputs, 2)
    for name, actual in zip(("start_logits", "end_logits"), results, strict=True):
        assert mismatch(actual, np.load(folder / f"{name}.npy"), absolute=2e-3) is None
    return library.report


@pytest.mark.emulated
@pytest.mark.executed
def test_mobilebert(harness, tmp_path):
    report = check_mobilebert(harness, tmp_path)
    assert report["fallback_kernels"] == 0
    assert report["kernels"] <= 24
    assert report["arena_bytes"] < 6_000_000
    if harness.target == RISCV:
        assert report["code_bytes"] <= 26_088
        assert report["table_bytes"] <= 24_000


@pytest.mark.native
def test_mobilebert_is_clean_under_address_sanitizer(harness, tmp_path):
    check_mobilebert(harness, tmp_path, "--sanitize", "address")


@pytest.mark.native
def test_mobilebert_from_tflite(harness, tmp_path):
    report = check_mobilebert(harness, tmp_path, model="mobilebert_f32.tflite.xz")
    assert report["fallback_kernels"] == 0
    assert report["kernels"] <= 24


TINY_F32 = ("resnet8_f32", "vww_f32", "anomaly_f32")
TINY_INT8 = ("resnet8_int8", "vww_int8", "anomaly_int8", "kws_int8")


@pytest.mark.parametrize(
    "name",
    [pytest.param(f"{name}.mlirbc", marks=pytest.mark.executed) for name in TINY_F32]
    + [f"{name}.tflite" for name in TINY_F32 + TINY_INT8],
)
def test_mlperf_tiny_matches_litert(harness, name):
    path = outside("models/mlperf-tiny") / name
    source = path.with_suffix(".tflite")
    (port,) = Interpreter(str(source)).get_input_details()
    library = harness.compile(path)
    for batch in (1, 5):
        x = random_array(np.random.default_rng(batch), (batch, *port["shape"][1:]), port["dtype"])
        compare(run(library, [x], 1), interpret(source, [x]), relative=1e-4)
    assert library.report["fallback_kernels"] == 0


def conformance_names():
    if not (DATA / CONFORMANCE).exists():
        return ["absent"]
    with tarfile.open(DATA / CONFORMANCE) as archive:
        return sorted(member.name for member in archive if member.isdir())


@pytest.fixture(scope="module")
def conformance_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conformance")
    with tarfile.open(outside(CONFORMANCE)) as archive:
        # Python has extraction filters only from 3.11.4.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


@pytest.mark.emulated
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.cpu] if name.startswith(CONTROL_FLOW) else [])
        for name in conformance_names()
    ],
)
def test_tosa_conformance(harness, conformance_folder, name):
    case = conformance_folder / name
    inputs = [np.load(path) for path in sorted(case.glob("input_*.npy"))]
    expected = np.load(case / "output_0.npy")
    (actual,) = harness.compile(case / "model.mlir").run(inputs, 1, THREADS)
    assert actual.dtype == expected.dtype
    assert (
        mismatch(actual, expected, relative=CONFORMANCE_TOLERANCE.get(expected.dtype.name)) is None
    )
