"""Compiles ONNX models with IREE, and keeps the results, since each takes up to a minute."""

import hashlib
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

from benchmarks.machine import processor
from devtools.locations import MODELS

FLAG_SETS = {
    "iree-O2": ["--iree-opt-level=O2"],
    "iree-O3": [
        "--iree-opt-level=O3",
        "--iree-opt-data-tiling",
        "--iree-llvmcpu-enable-ukernels=all",
        # Only then do convolutions reach those kernels, and ResNet-50 runs four times as fast.
        "--iree-global-opt-use-im2col-for-convs",
    ],
}
_FOR_THIS_CPU = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    # With data tiling, MiniLM's layer norm passes the default of 32 KB.
    "--iree-llvmcpu-stack-allocation-limit=262144",
]
_CACHE = MODELS / "iree"

Shapes = list[tuple[int, ...]]


class IreeError(Exception):
    pass


def compiled(model: Path, shapes: Shapes, flag_set: str) -> Path:
    """Returns the module for inputs of exactly these shapes. A refusal is kept too."""
    flags = [*_FOR_THIS_CPU, *FLAG_SETS[flag_set]]
    digest = hashlib.sha256(
        repr([version("iree-base-compiler"), processor(), flags, shapes]).encode()
    )
    for path in sorted(model.parent.glob(f"{model.name}*")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    module = _CACHE / f"{digest.hexdigest()}.vmfb"
    refusal = module.with_suffix(".error")
    if not module.exists() and not refusal.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
            try:
                _compile(model, shapes, flags, Path(folder)).rename(module)
            except IreeError as error:
                refusal.write_text(str(error))
    if refusal.exists():
        raise IreeError(refusal.read_text())
    return module


def _compile(model: Path, shapes: Shapes, flags: list[str], folder: Path) -> Path:
    source, module = folder / "model.mlirbc", folder / "model.vmfb"
    # The importer holds several copies of the weights, and never returns them.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(_import, model, shapes, source).result()
    compiler = Path(sys.executable).with_name("iree-compile")
    command: list[str | Path] = [compiler, source, *flags, "-o", module]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        errors = (line.partition("error: ")[2] for line in done.stderr.splitlines())
        raise IreeError(next(filter(None, errors), f"status {done.returncode}")[:200])
    return module


def _import(model: Path, shapes: Shapes, source: Path) -> None:
    """IREE does best on static shapes, so ONNX Runtime first folds away what computes them."""
    import onnx
    import onnxruntime as ort
    from iree.compiler.extras import onnx_importer
    from iree.compiler.ir import Context

    static = source.with_suffix(".onnx")
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(static)
    inputs = onnx.load(model, load_external_data=False).graph.input
    for port, shape in zip(inputs, shapes, strict=True):
        for dimension, size in zip(port.type.tensor_type.shape.dim, shape, strict=True):
            if dimension.dim_param:
                options.add_free_dimension_override_by_name(dimension.dim_param, size)
    ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    proto = onnx.load(static, load_external_data=False)
    onnx.load_external_data_for_model(proto, str(model.parent))
    del proto.graph.value_info[:]
    proto.graph.name = "main"
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(proto, data_prop=True))
    module = info.create_module(context=Context()).operation
    try:
        onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
    except onnx_importer.OnnxImportError as error:
        raise IreeError(str(error)[:200]) from None
    with source.open("wb") as file:
        module.write_bytecode(file)
