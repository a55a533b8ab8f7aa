"""ONNX Runtime's `InferenceSession`, so that a script switches by changing its import."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ingot._compile import compile
from ingot._errors import CompileError, InputError
from ingot._model import Model
from ingot._options import RunOptions, SessionOptions
from ingot._providers import CPU, Provider, choose
from ingot._tensors import Array, TensorInfo, TensorLike

_ONNX_TYPES = {"float32": "float", "float64": "double"}


@dataclass(frozen=True)
class NodeArg:
    """An input or an output."""

    name: str
    type: str
    """Such as "tensor(float)"."""
    shape: list[int | str | None]


def _as_node_arg(port: TensorInfo) -> NodeArg:
    element = _ONNX_TYPES.get(port.element_type, port.element_type.replace("_", ""))
    # Ingot makes up such a name for a dimension that has none.
    shape = [None if size == f"{port.name}.{i}" else size for i, size in enumerate(port.shape)]
    return NodeArg(port.name, f"tensor({element})", shape)


def _compile(
    model: str | os.PathLike[str] | bytes, options: SessionOptions, target: str, device: int
) -> Model:
    """Drops the override of a dimension that the model lacks, as ONNX Runtime does."""
    dims = dict(options._dimensions)
    threads = options.intra_op_num_threads
    while True:
        try:
            return compile(model, target=target, dims=dims, threads=threads, device=device)
        except CompileError as error:
            lacking = [n for n in dims if f"--dim {n}={dims[n]}: the model has no " in str(error)]
            if not lacking:
                raise
            del dims[lacking[0]]


class InferenceSession:
    """Compiles a model, or finds it in the cache. Threads may share a session."""

    def __init__(
        self,
        path_or_bytes: str | os.PathLike[str] | bytes,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
        **ignored: object,
    ) -> None:
        self._options = sess_options or SessionOptions()
        self._provider, target, device = choose(providers, provider_options)
        self._model = _compile(path_or_bytes, self._options, target, device)
        self._outputs = {port.name: index for index, port in enumerate(self._model.outputs)}

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, TensorLike],
        run_options: RunOptions | None = None,
    ) -> list[Array]:
        """Returns the outputs that are named, or all of them."""
        for name in output_names or ():
            if name not in self._outputs:
                known = ", ".join(map(repr, self._outputs))
                raise InputError(f"there is no output {name!r}; the model's outputs are {known}")
        results = self._model._call_by_name(input_feed)
        if not output_names:
            return list(results)
        return [results[self._outputs[name]] for name in output_names]

    def get_inputs(self) -> list[NodeArg]:
        return [_as_node_arg(port) for port in self._model.inputs]

    def get_outputs(self) -> list[NodeArg]:
        return [_as_node_arg(port) for port in self._model.outputs]

    def get_providers(self) -> list[str]:
        """Returns the provider in use and then, as ONNX Runtime does, the CPU's."""
        return list(dict.fromkeys([self._provider, CPU]))

    def get_session_options(self) -> SessionOptions:
        return self._options
