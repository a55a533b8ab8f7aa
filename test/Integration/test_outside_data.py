"""Real models and TOSA's conformance cases, from the folder that INGOT_DATA names."""

import tarfile

import numpy as np
import pytest

from devtools.compare import mismatch
from devtools.locations import DATA, unpacked
from harness import RISCV, THREADS, missing_tool, run

pytestmark = pytest.mark.full

CONFORMANCE = "tosa-conformance/cases.tar.xz"
CONFORMANCE_TOLERANCE = {"float16": 1e-2, "float32": 1e-4}


def outside(name):
    if not (DATA / name).exists():
        pytest.skip(f"{DATA / name} is absent; set INGOT_DATA")
    return DATA / name


def check_mobilebert(harness, tmp_path, *options):
    folder = outside("models/mobilebert")
    model = unpacked(folder / "mobilebert_f32.mlirbc.xz", tmp_path)
    library = harness.compile(model, *options)
    inputs = [
        np.load(folder / f"{name}.npy") for name in ("input_ids", "input_mask", "segment_ids")
    ]
    # Under qemu, each run takes over a minute.
    is_emulated = harness.target == RISCV
    results = library.run(inputs, 2, THREADS) if is_emulated else run(library, inputs, 2)
    for name, actual in zip(("start_logits", "end_logits"), results, strict=True):
        assert mismatch(actual, np.load(folder / f"{name}.npy"), absolute=2e-3) is None
    return library.report


@pytest.mark.emulated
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


@pytest.mark.parametrize("name", ["resnet8", "vww", "anomaly"])
def test_mlperf_tiny_matches_litert(harness, name):
    folder = outside("models/mlperf-tiny")
    try:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType
    except ImportError:
        missing_tool("ai-edge-litert")
    oracle = Interpreter(
        str(folder / f"{name}_f32.tflite"), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    (source,), (result,) = oracle.get_input_details(), oracle.get_output_details()
    library = harness.compile(folder / f"{name}_f32.mlirbc")
    for batch in (1, 5):
        x = np.random.default_rng(batch).random((batch, *source["shape"][1:]), np.float32)
        oracle.resize_tensor_input(source["index"], x.shape)
        oracle.allocate_tensors()
        oracle.set_tensor(source["index"], x)
        oracle.invoke()
        (actual,) = run(library, [x], 1)
        assert mismatch(actual, oracle.get_tensor(result["index"]), relative=1e-4) is None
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
@pytest.mark.parametrize("name", conformance_names())
def test_tosa_conformance(harness, conformance_folder, name):
    case = conformance_folder / name
    inputs = [np.load(path) for path in sorted(case.glob("input_*.npy"))]
    expected = np.load(case / "output_0.npy")
    (actual,) = harness.compile(case / "model.mlir").run(inputs, 1, THREADS)
    assert actual.dtype == expected.dtype
    assert (
        mismatch(actual, expected, relative=CONFORMANCE_TOLERANCE.get(expected.dtype.name)) is None
    )
