"""How each peer loads a model and calls it, in the way that is fastest for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import files
from pathlib import Path

import numpy as np

from benchmarks.block_permute import load_baseline
from benchmarks.upstream import load_upstream, result_shape
from devtools.graph import Array


@dataclass(frozen=True)
class Job:
    model: Path
    inputs: list[Array]
    threads: int
    begin: Callable[[], None]
    """Called after the imports. Time and memory count from there."""


@dataclass(frozen=True)
class Session:
    """A model that has run once. Its buffers are bound, so that `invoke` copies nothing."""

    invoke: Callable[[], object]
    outputs: Callable[[], list[Array]]
    calls: int = 1
    """How often `invoke` runs the model."""
    own_time: Callable[[], float] | None = None
    """The milliseconds of the latest call by the peer's own clock, to leave its binding out."""


def _litert(job: Job, resolver: str = "AUTO") -> Session:
    """The default resolver hands the model to XNNPACK."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    job.begin()
    interpreter = Interpreter(
        str(job.model),
        num_threads=job.threads,
        experimental_op_resolver_type=OpResolverType[resolver],
    )
    interpreter.allocate_tensors()
    for details, x in zip(interpreter.get_input_details(), job.inputs, strict=True):
        interpreter.set_tensor(details["index"], x)
    interpreter.invoke()
    results = [details["index"] for details in interpreter.get_output_details()]
    return Session(interpreter.invoke, lambda: [interpreter.get_tensor(i) for i in results])


def _onnxruntime(job: Job) -> Session:
    import onnxruntime as ort

    job.begin()
    options = ort.SessionOptions()
    options.intra_op_num_threads = job.threads
    session = ort.InferenceSession(job.model, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for details, x in zip(session.get_inputs(), job.inputs, strict=True):
        # Its own allocations are aligned for its kernels, which NumPy's need not be.
        value = ort.OrtValue.ortvalue_from_shape_and_type(x.shape, x.dtype.type)
        value.update_inplace(x)
        binding.bind_ortvalue_input(details.name, value)
    for details in session.get_outputs():
        binding.bind_output(details.name)
    session.run_with_iobinding(binding)
    for details, value in zip(session.get_outputs(), binding.get_outputs(), strict=True):
        binding.bind_ortvalue_output(details.name, value)
    return Session(lambda: session.run_with_iobinding(binding), binding.copy_outputs_to_cpu)


def _openvino(job: Job) -> Session:
    import openvino

    job.begin()
    core = openvino.Core()
    model = core.read_model(job.model)
    model.reshape({index: list(x.shape) for index, x in enumerate(job.inputs)})
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": job.threads,
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    for tensor, x in zip(request.input_tensors, job.inputs, strict=True):
        tensor.data[...] = x
    invoke = partial(request.infer, share_outputs=True)
    invoke()
    return Session(
        invoke,
        lambda: [tensor.data for tensor in request.output_tensors],
        own_time=lambda: request.latency,
    )


def _iree(job: Job) -> Session:
    """The model is a module from `iree_cache`. IREE allocates the results of every call."""
    import iree.runtime as runtime

    job.begin()
    runtime.flags.parse_flags(f"--task_topology_group_count={job.threads}")
    config = runtime.Config("local-sync" if job.threads == 1 else "local-task")
    module = runtime.VmModule.mmap(config.vm_instance, str(job.model))
    inputs = [runtime.asdevicearray(config.device, x) for x in job.inputs]
    invoke = partial(runtime.load_vm_module(module, config).main, *inputs)
    first = invoke()
    results = first if isinstance(first, tuple) else (first,)
    return Session(invoke, lambda: [result.to_host() for result in results])


def _c_loop(job: Job) -> Session:
    """Has one thread. A call is too short to time from Python, so it repeats in C."""
    result, calls = np.empty_like(job.inputs[0]), 200
    invoke = load_baseline(job.model, job.inputs[0], result, calls)
    invoke()
    return Session(invoke, lambda: [result], calls)


def _upstream(job: Job) -> Session:
    """Has one thread."""
    result = np.empty(result_shape(job.model), job.inputs[0].dtype)
    invoke = load_upstream(job.model, job.inputs, result)
    invoke()
    return Session(invoke, lambda: [result])


def _copy(job: Job) -> Session:
    """Has one thread. A bytearray has ordinary pages, where NumPy asks for huge ones."""
    source, copy = (memoryview(bytearray(job.inputs[0].tobytes())) for _ in range(2))
    return Session(partial(copy.__setitem__, slice(None), source), list)


@dataclass(frozen=True)
class Peer:
    title: str
    load: Callable[[Job], Session]
    package: str | None = None
    runtime: tuple[str, ...] = ()
    """The files of the package that a program in C would ship."""

    def shipped_bytes(self, model_format: str) -> int:
        patterns = [pattern.format(model_format) for pattern in self.runtime]
        paths = (files(self.package) or []) if self.package else []
        return sum(Path(p.locate()).stat().st_size for p in paths if any(map(p.match, patterns)))


_OPENVINO_FILES = "libopenvino.so*", "*_cpu_plugin.so", "*_{}_frontend.so*", "libtbb.so*"
_IREE = Peer("IREE", _iree, "iree-base-runtime", ("_runtime_libs/iree-run-module",))

PEERS = {
    "onnxruntime": Peer("ONNX Runtime", _onnxruntime, "onnxruntime", ("libonnxruntime.so*",)),
    "openvino": Peer("OpenVINO", _openvino, "openvino", _OPENVINO_FILES),
    "litert": Peer("LiteRT", _litert, "ai-edge-litert", ("libLiteRt.so",)),
    "iree-O2": _IREE,
    "iree-O3": _IREE,
    "c-loop": Peer("C loop", _c_loop),
    "upstream": Peer("Upstream MLIR", _upstream),
    "litert-reference": Peer("LiteRT's reference", partial(_litert, resolver="BUILTIN_REF")),
    "copy": Peer("memcpy", _copy),
}
